//! The Compare panel, and the marks in the hierarchy.

use maquette_history::Operation;
use maquette_scene::SceneRead;

use super::{LEVEL, Project};
use crate::merging;

#[test]
fn a_scene_with_conflicts_opens_on_them_and_the_buttons_resolve_them() {
    let (merged, project) = (merging::Project::with_conflicts(), Project::new());
    std::fs::copy(merged.path(merging::LEVEL), project.path(LEVEL)).unwrap();
    let mut app = project.open();
    assert!(app.shows("1 of 2") && app.shows("ours deleted it") && app.shows("Crate: In conflict"));

    app.click("In conflict: Crate");
    assert!(app.shows("2 of 2") && app.session().selection().len() == 1);
    app.click("Keep Ours");
    assert!(app.shows("1 of 1") && !app.shows("Crate: In conflict"));
    app.click("Take Theirs");
    assert_eq!((app.names(), app.session().history().undo_depth()), ("Room Lamp Chair Crate".to_owned(), 2));
    assert!(app.shows("Compare with Last Commit") && !app.shows("In conflict"));
}

#[test]
fn a_comparison_marks_rows_and_lists_what_was_removed() {
    let project = Project::new();
    let mut app = project.open();
    let session = app.session();
    let uuids: Vec<_> = session.scene().entities().map(|id| session.scene().uuid(id)).collect();
    session.apply(Operation::Delete { entities: vec![uuids[1]], policy: Default::default() }).unwrap();
    session.apply(Operation::set([uuids[0]], "position.x", 2)).unwrap();
    session.apply(Operation::create("Rug")).unwrap();
    session.compare_with_file(&project.path(LEVEL));
    app.settle();
    for text in ["3 differences from level.scene.ron", "Table: Changed", "Rug: Added", "Removed: Lamp"] {
        assert!(app.shows(text), "{text}");
    }

    app.click("Changed: Table");
    assert_eq!(app.session().selected(), [uuids[0]]);
    app.click("Stop Comparing");
    assert!(!app.shows("Table: Changed") && !app.shows("Removed: Lamp"));
}
