//! The Layers tab, and the label that says that something is hidden.

use super::Project;

#[test]
fn a_layer_is_named_filled_and_hidden_from_its_tab_and_stays_hidden_in_the_next_run() {
    let project = Project::new();
    let mut app = project.open();
    let table = app.session().find_by_name("Table")[0];
    app.session().select([table]);
    app.click("Layers");
    app.click("New Layer");
    app.enter("Furniture");
    app.click("Move the selection to Furniture");
    assert_eq!(app.session().layer_of(table), Some("Furniture"));
    app.press("Ctrl+S");

    app.click("Hide layer Furniture");
    assert!(!app.session().is_shown(table) && !app.session().is_dirty() && app.session().selection().is_empty());
    app.close();

    let mut app = project.open();
    assert!(app.session().hidden_count() > 0);
    app.click("Show all that is hidden");
    assert_eq!(app.session().hidden_count(), 0);
}
