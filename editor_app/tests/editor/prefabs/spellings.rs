//! Prefabs that the level names in one way, and the disk has in another letter case or with other accents.

use std::fs;

use serde_json::json;

use super::{LEVEL, Studio, TORCH, on};
use crate::driver::op;

const ON_DISK: &str = "Torch.scene.ron";

impl Studio {
    /// Renames a file behind the level's back, and opens the level again.
    fn respell(&mut self, old: &str, new: &str) {
        op!(self.editor, "save");
        fs::rename(self.path(old), self.path(new)).unwrap();
        op!(self.editor, "open", "path": self.path(LEVEL));
    }

    fn scene_files(&self) -> usize {
        let names = fs::read_dir(self.path("")).unwrap().map(|entry| entry.unwrap().file_name());
        names.filter(|name| name.to_string_lossy().ends_with(".ron")).count()
    }
}

#[test]
fn neither_a_save_nor_a_new_prefab_goes_over_one_that_it_holds() {
    for (in_level, on_disk) in [("lamp.scene.ron", "Lamp.scene.ron"), ("\u{439}.scene.ron", "\u{438}\u{306}.scene.ron")]
    {
        let mut studio = Studio::new();
        op!(studio.editor, "make_prefab", "entity": "A", "path": studio.path(in_level));
        studio.respell(in_level, on_disk);
        let prefab = studio.read(on_disk);
        for name in [in_level, on_disk, &on_disk.to_uppercase()] {
            let path = studio.path(name);
            studio.editor.error(json!({"op": "save", "path": path}));
            studio.editor.error(json!({"op": "make_prefab", "entity": "A", "path": path}));
        }
        assert_eq!((studio.read(on_disk), studio.scene_files()), (prefab, 3));
    }
}

#[test]
fn the_level_can_not_be_placed_in_itself_under_another_spelling() {
    let mut studio = Studio::new();
    let error = studio.editor.error(json!({"op": "instantiate", "path": studio.path("Level.scene.ron")}));
    assert!(error.contains("itself"), "{error}");
}

#[test]
fn applying_and_editing_in_place_reach_the_file_that_was_found() {
    let mut studio = Studio::new();
    studio.respell(TORCH, ON_DISK);
    op!(studio.editor, "instantiate", "path": studio.path(ON_DISK), "name": "C");
    let before = studio.read(ON_DISK);
    studio.set("A/Flame", "point_light.range", 9);
    studio.editor.ok(on("apply", "A"));
    assert_eq!([studio.range("B"), studio.range("C")], [9.0; 2]);
    op!(studio.editor, "undo");
    assert_eq!((studio.read(ON_DISK), studio.range("B")), (before, 5.0));

    op!(studio.editor, "edit_prefab", "entity": "B");
    studio.set("Flame", "point_light.range", 7);
    op!(studio.editor, "close_prefab");
    assert_eq!([studio.range("B"), studio.range("C")], [7.0; 2]);

    assert_eq!(op!(studio.editor, "save").get("warnings"), None);
    assert!(studio.read(LEVEL).contains(TORCH) && !studio.read(LEVEL).contains(ON_DISK));
    assert_eq!(studio.scene_files(), 2);
}

#[test]
fn instances_under_two_spellings_follow_together() {
    let mut studio = Studio::new();
    op!(studio.editor, "instantiate", "path": studio.path(ON_DISK), "name": "C");
    studio.reopen();
    studio.set("C/Flame", "point_light.range", 9);
    studio.editor.ok(on("apply", "C"));
    assert_eq!((studio.range("B"), studio.scene_files()), (9.0, 2));
}

#[test]
fn a_relink_mends_the_file_that_was_found() {
    let mut studio = Studio::new();
    let [old, new] = ["old.glb", "new.glb"].map(|name| studio.export_model(name, &[("Body", "cube", 0.0)]));
    op!(studio.editor, "instantiate", "path": old, "parent": "A");
    studio.editor.ok(on("apply", "A"));
    studio.respell(TORCH, ON_DISK);
    op!(studio.editor, "relink", "from": old, "to": new);
    assert!(studio.read(ON_DISK).contains("new.glb"));
}
