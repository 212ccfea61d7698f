//! Two people's edits to one brush, through real git.

use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{RIGHT, TOP};
use crate::driver::{Driver, assert_near, op};
use crate::workplace::Workplace;

const LEVEL: &str = "level.scene.ron";

/// A repository whose level has a Wall, 6 by 3 by 1 m.
struct Repository(TempDir);

impl Workplace for Repository {
    fn folder(&self) -> &Path {
        self.0.path()
    }
}

impl Repository {
    /// Commits each side's edits on a branch, and merges. Gives git's exit status too.
    fn merging(ours: &[Value], theirs: &[Value]) -> (Self, i32) {
        let (repository, mut editor) = (Self(tempfile::tempdir().unwrap()), Driver::new());
        editor.box_brush("Wall", [0.0; 3], [6.0, 3.0, 1.0]);
        op!(editor, "save", "path": repository.folder().join(LEVEL));
        repository.git("init -b main");
        assert_eq!(repository.run(&["git-setup"]).0, 0);
        repository.git("add .gitattributes level.scene.ron");
        repository.git("commit -m Start");
        for (checkout, edits) in [("checkout -B theirs", theirs), ("checkout main", ours)] {
            repository.git(checkout);
            let mut editor = repository.open();
            for edit in edits {
                editor.ok(edit.clone());
            }
            op!(editor, "save");
            repository.git("commit -am Edit");
        }
        let (status, _) = repository.try_git("merge --no-edit theirs");
        (repository, status)
    }

    fn open(&self) -> Driver {
        let mut editor = Driver::new();
        op!(editor, "open", "path": self.folder().join(LEVEL));
        editor
    }

    fn causes(&self) -> Vec<String> {
        let conflicts = op!(self.open(), "conflicts")["conflicts"].take();
        conflicts.as_array().unwrap().iter().map(|conflict| conflict["cause"].as_str().unwrap().to_owned()).collect()
    }
}

fn pull(face: u32, distance: f64) -> Value {
    json!({"op": "move_face", "entity": "Wall", "face": face, "distance": distance})
}

fn bevel(point: [f64; 3], normal: [f64; 3]) -> Value {
    json!({"op": "clip", "entities": ["Wall"], "point": point, "normal": normal})
}

#[test]
fn different_faces_merge_as_do_a_plane_and_its_material_and_the_diff_names_them() {
    let paint = [
        json!({"op": "create_material", "name": "Brick", "entities": []}),
        json!({"op": "set_face", "entity": "Wall", "face": TOP, "material": "Brick"}),
        pull(RIGHT, -1.0),
    ];
    let (repository, status) = Repository::merging(&[pull(TOP, 0.5)], &paint);
    assert_eq!(status, 0);
    assert_near(repository.open().drawn_max("Wall"), [5.0, 3.5, 1.0]);

    let diff = repository.git("diff main~2 main");
    for line in [
        "face 1 (+X) moved in by 1 m",
        "face 3 (top) moved out by 0.5 m",
        "face 3 (top): material \"Grid\" -> \"Brick\"",
    ] {
        assert!(diff.contains(line), "{diff}");
    }
}

#[test]
fn two_bevels_merge() {
    let (ours, theirs) = (bevel([5.0, 3.0, 0.0], [1.0, 1.0, 0.0]), bevel([1.0, 3.0, 0.0], [-1.0, 1.0, 0.0]));
    let (repository, status) = Repository::merging(&[ours], &[theirs]);
    let volume = op!(repository.open(), "faces", "entity": "Wall")["volume"].as_f64().unwrap();
    assert!(status == 0 && (volume - 17.0).abs() < 1e-6, "{status} {volume}");
}

#[test]
fn one_face_moved_twice_is_a_conflict_about_that_face_alone() {
    let (repository, status) = Repository::merging(&[pull(TOP, 1.0)], &[pull(TOP, 2.0), pull(RIGHT, 1.0)]);
    assert_eq!((status, repository.causes()), (1, vec!["both sides changed the plane of face 3 (top)".to_owned()]));
    let mut editor = repository.open();
    assert_near(editor.drawn_max("Wall"), [7.0, 4.0, 1.0]);
    op!(editor, "resolve", "side": "theirs");
    assert_near(editor.drawn_max("Wall"), [7.0, 5.0, 1.0]);
}

#[test]
fn faces_that_would_pass_each_other_are_a_conflict() {
    let (repository, status) = Repository::merging(&[pull(RIGHT, -4.0)], &[pull(0, -4.0)]);
    assert!(status == 1 && repository.causes()[0].contains("no volume"), "{:?}", repository.causes());
    let mut editor = repository.open();
    assert_near(editor.drawn_max("Wall"), [2.0, 3.0, 1.0]);
    op!(editor, "resolve", "side": "theirs");
    assert_near(editor.drawn_max("Wall"), [6.0, 3.0, 1.0]);
}

#[test]
fn two_doors_in_one_wall_are_a_conflict_and_never_fill_each_other() {
    let door = |left: f64| {
        [
            json!({"op": "brush", "name": "Door", "min": [left, 0, -1], "max": [left + 1.0, 2, 2]}),
            json!({"op": "subtract", "entities": ["Wall"], "cutter": "Door"}),
        ]
    };
    let (repository, status) = Repository::merging(&door(1.0), &door(4.0));
    assert_eq!(status, 1);
    for (side, door_at) in [("ours", 1.5), ("theirs", 4.5)] {
        let mut editor = repository.open();
        op!(editor, "resolve", "side": side, "all": true);
        let scene = editor.editor().session.scene();
        let solids =
            Vec::from_iter(maquette_scene::SceneRead::entities(scene).filter_map(|id| scene.brush_in_world(id)));
        assert_eq!(solids.iter().map(|solid| solid.volume()).sum::<f64>().round(), 16.0, "{side}");
        assert!(!solids.iter().any(|solid| solid.contains([door_at, 1.0, 0.5].into())), "{side}");
    }
}
