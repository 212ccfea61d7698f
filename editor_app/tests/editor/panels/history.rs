use serde_json::json;

use super::Desk;

#[test]
fn clicking_a_step_goes_back_or_forward_to_it() {
    let mut desk = Desk::new("crate");
    desk.set("crate", "position.x", 1);
    desk.set("crate", "position.y", 2);
    desk.set("crate", "position.z", 3);
    desk.click("Start");
    assert_eq!((desk.get("crate", "position"), desk.session().history().is_dirty()), (json!([0.0, 0.0, 0.0]), false));
    let second = desk.session().history().label(1).unwrap().to_owned();
    desk.click(&second);
    assert_eq!((desk.get("crate", "position"), desk.session().history().redo_depth()), (json!([1.0, 2.0, 0.0]), 1));
}
