//! Commands that reach over the whole scene keep to the rows that the hierarchy's filter lists.

use maquette_session::{Command, Request};

use super::*;

/// A Cellar that holds Barrel 1 and a Rat, then Barrel 2 and a Wall. The filter is "barrel".
fn cellar() -> Driver {
    let mut editor = stage();
    op!(editor, "create", "name": "Cellar");
    for (name, parent) in [("Barrel 1", Some("Cellar")), ("Rat", Some("Cellar")), ("Barrel 2", None), ("Wall", None)] {
        op!(editor, "create", "name": name, "kind": "cube", "parent": parent);
    }
    op!(editor, "filter", "text": "barrel");
    op!(editor, "row_click", "entity": "Barrel 2");
    editor
}

#[test]
fn select_all_and_delete_take_only_the_matches() {
    let mut editor = cellar();
    op!(editor, "key", "key": "a", "modifiers": ["ctrl"]);
    op!(editor, "key", "key": "Delete");
    op!(editor, "filter", "text": "");
    assert_eq!(editor.after("select_all"), ["Cellar", "Rat", "Wall"]);
}

#[test]
fn the_inverse_the_same_mesh_and_the_children_are_found_among_the_rows() {
    let mut editor = cellar();
    assert_eq!(editor.after("select_inverse"), ["Barrel 1"]);
    assert_eq!(editor.after("select_same_mesh"), ["Barrel 1", "Barrel 2"]);
    op!(editor, "row_click", "entity": "Cellar");
    assert_eq!(editor.after("select_children"), ["Barrel 1"]);
}

#[test]
fn show_all_shows_the_matches_and_what_leads_to_them() {
    let mut editor = cellar();
    op!(editor, "set", "entities": ["Cellar", "Barrel 1", "Rat", "Wall"], "field": "active", "value": false);
    op!(editor, "command", "name": "show_all");
    op!(editor, "filter", "text": "");
    assert_eq!(editor.after("select_all"), ["Cellar", "Barrel 1", "Barrel 2"]);
}

#[test]
fn deleting_asks_first_if_the_filter_hides_part_of_the_selection() {
    let mut editor = cellar();
    op!(editor, "select", "entities": ["Wall", "Barrel 2"]);
    let session = &mut editor.editor().session;
    session.run(Command::Delete).unwrap();
    assert!(matches!(session.take_requests()[..], [Request::Confirm { entities: 2, .. }]));
}
