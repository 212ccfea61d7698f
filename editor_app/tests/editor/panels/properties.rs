//! The inspector's card of free properties.

use serde_json::json;

use super::Desk;

#[test]
fn properties_are_added_edited_and_removed_for_all_that_are_selected() {
    let mut desk = Desk::new("a b");
    desk.set("a", "properties", json!({"speed": "100", "team": "red"}));
    desk.set("b", "properties", json!({"speed": "100", "open": true}));
    desk.select("b a");
    assert_eq!(desk.shown("speed"), "100");

    desk.enter("speed", "250");
    desk.enter("New Property", "health");
    desk.enter("health", "40");
    assert_eq!(desk.get("b", "properties"), json!({"speed": "250", "open": true, "health": 40}));
    desk.click("Remove speed");
    assert_eq!(desk.get("a", "properties"), json!({"team": "red", "health": 40}));

    desk.select("b");
    desk.click("open");
    assert_eq!(desk.get("b", "properties.open"), false);
}
