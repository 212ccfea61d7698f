//! The viewport's context menu, with the test in the GPU's place.

use maquette_history::Operation;
use maquette_picking::{Answer, Found, Sample};
use maquette_scene::EntityId;
use maquette_snapshot::{DrawSlots, Snapshot, Stamp};

use super::*;

/// Right-clicks the viewport, and answers that `stack` lies there. Returns what is then selected.
fn right_click(app: &mut App, sequence: u64, stack: &[EntityId]) -> Vec<EntityId> {
    let at = app.project(Vec3::ZERO);
    app.drag(PointerButton::Secondary, at, at);
    let (session, mut snapshot) = (app.session(), Snapshot::default());
    session.write_snapshot(Stamp { sequence, acknowledged: 0 }, &mut snapshot);
    let sample = |id: &EntityId| Sample::new(DrawSlots::of_entity(id.slot()) + 1, [0, 0].into(), 0.1);
    for request in snapshot.picks {
        session.answer(Answer { id: request.id, found: Found::Samples(stack.iter().map(sample).collect()) });
    }
    app.settle();
    assert!(app.shows("Add Here"));
    selected(app)
}

fn selected(app: &mut App) -> Vec<EntityId> {
    let session = app.session();
    session.selection().entities(session.scene()).collect()
}

#[test]
fn the_menu_selects_the_nearest_thing_and_lists_those_behind_it() {
    let project = Project::new();
    let mut app = project.open();
    let [table, lamp] = ["Table", "Lamp"].map(|name| app.session().find_by_name(name)[0]);
    assert_eq!(right_click(&mut app, 1, &[lamp, table]), [lamp]);
    app.click("Table");
    assert_eq!((selected(&mut app), app.shows("Add Here")), (vec![table], false));

    app.session().select([lamp]);
    assert_eq!(right_click(&mut app, 2, &[table, lamp]), [table], "what is selected lies behind");
}

#[test]
fn the_menu_keeps_a_selected_part_of_a_group() {
    let project = Project::new();
    let mut app = project.open();
    let [table, lamp] = ["Table", "Lamp"].map(|name| app.session().find_by_name(name)[0]);
    let uuid = app.session().scene().uuid(table);
    app.session().apply(Operation::set([uuid], "group", true)).unwrap();
    app.session().select([lamp]);
    assert_eq!(right_click(&mut app, 1, &[lamp]), [lamp]);
    app.press("Escape");
    app.session().select(None);
    assert_eq!(right_click(&mut app, 2, &[lamp]), [table]);
}

#[test]
fn what_the_menu_pastes_lands_under_the_pointer_and_what_the_key_pastes_in_place() {
    let project = Project::new();
    let mut app = project.open();
    let table = app.session().find_by_name("Table")[0];
    let uuid = app.session().scene().uuid(table);
    app.session().apply(Operation::set([uuid], "position.x", 9)).unwrap();
    let text = maquette_history::copy(app.session().scene(), &[uuid]).unwrap();

    right_click(&mut app, 1, &[]);
    app.click("Paste");
    app.0.event(Event::Paste(text.clone()));
    app.settle();
    app.press("Ctrl+V");
    app.0.event(Event::Paste(text));
    app.settle();
    for (name, x) in [("Table 2", 0.0), ("Table 3", 9.0)] {
        let copy = app.session().find_by_name(name)[0];
        crate::driver::assert_near(app.session().scene().transform(copy).position, [x, 0.5, 0.0]);
    }
}
