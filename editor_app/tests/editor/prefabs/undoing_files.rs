//! Undoing puts a prefab's file back, also when the edit has come through a crash or a merge.

use std::fs;

use serde_json::{Value, json};

use super::{LEVEL, Studio, TORCH, on};
use crate::driver::{Driver, op, program, run_script};
use crate::files::kill_after;
use crate::workplace::Workplace;

/// A's flame has a Kid that is saved, and not yet applied.
fn with_a_kid() -> Studio {
    let mut studio = Studio::new();
    op!(studio.editor, "create", "name": "Kid", "parent": studio.uuid("A/Flame"));
    op!(studio.editor, "save");
    studio
}

impl Studio {
    fn kill_after(&self, edits: &[Value]) {
        kill_after(self.folder(), &[&[json!({"op": "open", "path": LEVEL})], edits].concat());
    }

    /// Recovers the level in a new process and runs `op`. Returns its reply, and how many Kids there are then.
    fn recover_and(&self, op: &str) -> (Value, usize) {
        let lines = [json!({"op": "open", "path": LEVEL, "recover": true}), json!({"op": op}), json!({"op": "list"})];
        let (mut replies, _) = run_script(program(self.folder()), &lines);
        (replies[1].take(), replies[2].to_string().matches("Kid").count())
    }

    /// As a colleague would.
    fn change_level(&self, edit: Value) {
        let mut colleague = Driver::new();
        op!(colleague, "open", "path": self.path(LEVEL));
        colleague.ok(edit);
        op!(colleague, "save");
    }
}

fn move_b(axis: &str) -> Value {
    json!({"op": "set", "entities": ["B"], "field": format!("position.{axis}"), "value": 8})
}

#[test]
fn a_recovered_apply_is_undone_and_after_another_crash_redone() {
    let studio = with_a_kid();
    let before = studio.read(TORCH);
    studio.kill_after(&[on("apply", "A")]);
    let after = studio.read(TORCH);
    assert_eq!(studio.recover_and("undo"), (json!({"ok": true}), 1));
    assert_eq!(studio.read(TORCH), before);

    studio.kill_after(&[
        on("apply", "A"),
        move_b("y"),
        json!({"op": "save"}),
        json!({"op": "undo"}),
        json!({"op": "undo"}),
    ]);
    assert_eq!(studio.read(TORCH), before);
    assert_eq!(studio.recover_and("redo"), (json!({"ok": true}), 2));
    assert_eq!(studio.read(TORCH), after);
}

#[test]
fn recovering_writes_no_prefab_and_undoing_spares_one_that_has_changed_since() {
    let studio = with_a_kid();
    studio.kill_after(&[on("apply", "A")]);
    let theirs = studio.read(TORCH).replace("Stick", "Pole");
    fs::write(studio.path(TORCH), &theirs).unwrap();
    let (reply, _) = studio.recover_and("undo");
    assert!(reply["warnings"].to_string().contains("has been changed since"), "{reply}");
    assert_eq!(studio.read(TORCH), theirs);
}

#[test]
fn a_log_that_has_been_shortened_still_puts_the_file_back() {
    let studio = with_a_kid();
    let before = studio.read(TORCH);
    let long = json!({"op": "set", "entities": ["B"], "field": "properties.story", "value": "x".repeat(600_000)});
    studio.kill_after(&[on("apply", "A"), long]);
    assert_eq!(studio.recover_and("undo"), (json!({"ok": true}), 1));
    assert_eq!(studio.read(TORCH), before);
}

#[test]
fn so_does_an_apply_that_was_recovered_into_a_changed_level() {
    let studio = with_a_kid();
    let before = studio.read(TORCH);
    studio.kill_after(&[on("apply", "A")]);
    studio.change_level(move_b("y"));
    assert_eq!(studio.recover_and("undo"), (json!({"ok": true}), 1));
    assert_eq!(studio.read(TORCH), before);
}

#[test]
fn so_does_one_that_was_merged_on_reloading_as_its_own_step_or_with_the_others() {
    for ours in [json!({"op": "create", "name": "Rug"}), move_b("z")] {
        let mut studio = with_a_kid();
        let before = studio.read(TORCH);
        studio.editor.ok(ours);
        studio.editor.ok(on("apply", "A"));
        studio.change_level(move_b("y"));
        op!(studio.editor, "reload");
        assert_eq!(studio.children("B/Flame"), ["Kid"]);
        op!(studio.editor, "undo");
        assert_eq!((studio.children("A/Flame"), studio.read(TORCH)), (vec!["Kid".to_owned()], before));
    }
}

#[test]
fn a_recovered_relink_or_new_prefab_gives_a_file_its_old_contents() {
    let mut studio = Studio::new();
    let [old, new] = ["old.glb", "new.glb"].map(|name| studio.export_model(name, &[("Body", "cube", 0.0)]));
    op!(studio.editor, "instantiate", "path": old, "parent": "A");
    studio.editor.ok(on("apply", "A"));
    op!(studio.editor, "create", "name": "Rug");
    op!(studio.editor, "save");
    let before = studio.read(TORCH);
    for edit in
        [json!({"op": "relink", "from": old, "to": new}), json!({"op": "make_prefab", "entity": "Rug", "path": TORCH})]
    {
        studio.kill_after(&[edit]);
        assert_ne!(studio.read(TORCH), before);
        studio.recover_and("undo");
        assert_eq!(studio.read(TORCH), before);
    }
}
