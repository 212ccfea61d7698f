//! `diff` and `merge` on the command line and as git's drivers, and comparing and resolving in the editor.

use std::fs;
use std::path::{Path, PathBuf};

use glam::Vec2;
use maquette_snapshot::Snapshot;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::driver::{Driver, assert_near, op, program, run_script};
use crate::workplace::Workplace;

pub const LEVEL: &str = "levels/my level.scene.ron";

/// A folder with a level: a Room with a Lamp and a Chair, and a Crate.
pub struct Project(TempDir);

fn set(entity: &str, field: &str, value: impl Into<Value>) -> Value {
    json!({"op": "set", "entities": [entity], "field": field, "value": value.into()})
}

fn delete(entity: &str) -> Value {
    json!({"op": "delete", "entities": [entity]})
}

impl Workplace for Project {
    fn folder(&self) -> &Path {
        self.0.path()
    }
}

impl Project {
    pub fn new() -> Self {
        let (project, mut editor) = (Self(tempfile::tempdir().unwrap()), Driver::new());
        op!(editor, "create", "name": "Room");
        op!(editor, "create", "name": "Lamp", "kind": "point_light", "parent": "Room", "position": [0, 2, 0]);
        op!(editor, "create", "name": "Chair", "kind": "cube", "parent": "Room", "position": [-2, 0, 0]);
        editor.cube("Crate", [0.0; 3]);
        op!(editor, "create_material", "entities": ["Crate"], "name": "Wood");
        fs::create_dir(project.path("levels")).unwrap();
        op!(editor, "save", "path": project.path(LEVEL));
        project
    }

    /// Its level is the result of a merge with two conflicts: we deleted the Room, whose Chair they moved, and both
    /// moved the Crate.
    pub fn with_conflicts() -> Self {
        let project = Self::new();
        let ours = [set("Crate", "position.x", 1), delete("Room")];
        assert_eq!(project.merge(&ours, &[set("Crate", "position.x", 3), set("Chair", "position.y", 2)]).0, 1);
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn open(&self, name: &str) -> Driver {
        let mut editor = Driver::new();
        op!(editor, "open", "path": self.path(name));
        editor
    }

    /// Edits the level, and saves it as `name`.
    fn edit(&self, name: &str, edits: &[Value]) {
        let mut editor = self.open(LEVEL);
        for edit in edits.iter() {
            editor.ok(edit.clone());
        }
        op!(editor, "save", "path": self.path(name));
    }

    /// Merges two edits of the level into it.
    fn merge(&self, ours: &[Value], theirs: &[Value]) -> (i32, String) {
        self.edit("levels/base.scene.ron", &[]);
        self.edit("levels/theirs.scene.ron", theirs);
        self.edit(LEVEL, ours);
        self.run(&["merge", "levels/base.scene.ron", LEVEL, "levels/theirs.scene.ron"])
    }

    fn in_git() -> Self {
        let project = Self::new();
        project.git("init -b main");
        assert_eq!(project.run(&["git-setup", "levels"]).0, 0);
        project.git("add .");
        project.git("commit -m Start");
        project
    }

    /// Commits edits on a new branch `theirs` and on `main`, and merges.
    fn merge_branches(&self, ours: &[Value], theirs: &[Value]) -> (i32, String) {
        for (checkout, edits) in [("checkout -B theirs", theirs), ("checkout main", ours)] {
            self.git(checkout);
            self.edit(LEVEL, edits);
            self.git("commit -am Edit");
        }
        self.try_git("merge --no-edit theirs")
    }
}

fn summary(changes: &Value) -> Vec<String> {
    let words = |change: &Value| ["kind", "name", "field"].map(|key| change[key].as_str().unwrap_or("")).join(" ");
    changes["changes"].as_array().unwrap().iter().map(|change| words(change).trim().to_owned()).collect()
}

#[test]
fn diff_lists_changes_for_people_and_as_json_and_its_status_says_whether_there_are_any() {
    let project = Project::new();
    let edits = [set("Lamp", "point_light.range", 4), delete("Chair"), set("Crate", "name", "Box")];
    project.edit("new.scene.ron", &edits);
    assert_eq!(project.run(&["diff", LEVEL, LEVEL]), (0, String::new()));
    assert_eq!(project.run(&["diff", LEVEL, LEVEL, "--json"]), (0, "{\"changes\":[]}\n".to_owned()));

    let (status, text) = project.run(&["diff", LEVEL, "new.scene.ron"]);
    assert!(
        status == 1 && text.starts_with("changed \"Lamp\"") && text.contains("point_light.range 15.0 -> 4.0"),
        "{text}"
    );
    let (status, text) = project.run(&["diff", LEVEL, "new.scene.ron", "--json"]);
    let json: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(summary(&json), ["changed Lamp point_light.range", "renamed Box name", "removed Chair"]);
    assert_eq!((status, &json["changes"][0]["after"]), (1, &json!(4.0)));
}

#[test]
fn merge_writes_to_out_or_else_to_ours() {
    let project = Project::new();
    project.edit("ours.scene.ron", &[set("Crate", "position.x", 1)]);
    project.edit("theirs.scene.ron", &[set("Crate", "scale.y", 2)]);
    project.edit("both.scene.ron", &[set("Crate", "position.x", 1), set("Crate", "scale.y", 2)]);
    let (ours, merge) = (project.read("ours.scene.ron"), ["merge", LEVEL, "ours.scene.ron", "theirs.scene.ron"]);
    assert_eq!(project.run(&[&merge[..], &["-o", "out.scene.ron"]].concat()), (0, String::new()));
    assert_eq!((project.read("out.scene.ron"), project.read("ours.scene.ron")), (project.read("both.scene.ron"), ours));
    assert_eq!(project.run(&merge).0, 0);
    assert_eq!(project.read("ours.scene.ron"), project.read("both.scene.ron"));
}

#[test]
fn unreadable_input_gives_status_2_names_the_file_and_writes_nothing() {
    let project = Project::new();
    let level = project.read(LEVEL);
    fs::write(project.path("cut.scene.ron"), &level[..level.len() / 2]).unwrap();
    fs::write(project.path("newer.scene.ron"), level.replace("version: 1", "version: 9")).unwrap();
    for bad in ["cut.scene.ron", "newer.scene.ron", "absent.scene.ron", "levels"] {
        let merges = [["merge", bad, LEVEL, LEVEL], ["merge", LEVEL, bad, LEVEL], ["merge", LEVEL, LEVEL, bad]];
        let to_out = ["merge", LEVEL, LEVEL, bad, "-o", "out.scene.ron"];
        for arguments in
            merges.iter().map(|words| &words[..]).chain([&to_out[..], &["diff", bad, LEVEL], &["diff", LEVEL, bad]])
        {
            let (status, text) = project.run(arguments);
            assert!(status == 2 && text.contains(bad), "{arguments:?}: {text}");
        }
    }
    assert!(project.read(LEVEL) == level && !project.path("out.scene.ron").exists());
}

#[test]
fn a_file_in_another_format_is_named_as_such_with_what_to_do() {
    let project = Project::new();
    let (model, level) = (["a glTF model", "the scenes that it is placed in"], ["a Luth scene", "editor_app convert"]);
    for (name, words) in [("kit.glb", model), ("kit.GLTF", model), ("level.luth", level)] {
        assert_eq!(project.run(&["convert", LEVEL, name]).0, 0);
        let before = fs::read(project.path(name)).unwrap();
        let merge_into = ["merge", LEVEL, LEVEL, LEVEL, "-o", name];
        for arguments in [&["diff", LEVEL, name][..], &["merge", LEVEL, name, LEVEL], &merge_into] {
            let (status, message) = project.run(arguments);
            assert!(status == 2 && message.contains(name), "{message}");
            assert!(words.iter().all(|words| message.contains(words)), "{message}");
        }
        assert!(project.open(LEVEL).error(json!({"op": "compare", "path": project.path(name)})).contains(words[0]));
        assert_eq!(fs::read(project.path(name)).unwrap(), before);
    }
}

#[test]
fn conflicts_last_through_open_and_save_and_fail_validation_until_they_are_resolved() {
    let project = Project::with_conflicts();
    let (merged, mut editor) = (project.read(LEVEL), Driver::new());
    assert!(
        op!(editor, "open", "path": project.path(LEVEL))["warnings"][0].as_str().unwrap().contains("2 merge conflicts")
    );
    op!(editor, "save");
    assert_eq!(project.read(LEVEL), merged);
    let (status, text) = project.run(&["validate", LEVEL]);
    assert!(status == 1 && text.contains("\"Room\"") && text.contains("both sides changed position"), "{text}");

    let listed = op!(editor, "conflicts");
    let value = &listed["conflicts"][1]["values"][0];
    assert_eq!([&value["base"][0], &value["ours"][0], &value["theirs"][0]], [0.0, 1.0, 3.0]);
    assert_eq!(op!(editor, "resolve", "side": "ours", "conflict": 1)["remaining"], 1);
    assert_eq!(op!(editor, "resolve", "side": "theirs")["remaining"], 0);
    assert_near(editor.vector("Crate", "position"), [1.0, 0.0, 0.0]);
    assert_near(editor.vector("Chair", "position"), [-2.0, 2.0, 0.0]);
    assert!(editor.error(json!({"op": "resolve", "side": "ours"})).contains("no conflict"));
    op!(editor, "save");
    assert_eq!(project.run(&["validate", LEVEL]).0, 0);
    assert!(!project.read(LEVEL).contains("conflicts"));
}

#[test]
fn taking_every_kind_of_conflict_is_one_step_that_is_undone_and_recovered_exactly() {
    let project = Project::new();
    let mut editor = project.open(LEVEL);
    let components = op!(editor, "get", "entity": "Crate")["components"].take();
    let side = |number: u8, more: &[Value]| {
        let material = json!({"op": "set_material", "material": components["mesh"]["material"], "field": "normal_scale", "value": number});
        [&[material, json!({"op": "grid", "origin": [number, 0, 0]}), set("Crate", "position.x", number)], more]
            .concat()
    };
    let adding = |component: &str| json!({"op": "add_component", "entities": ["Crate"], "component": component});
    project.merge(
        &side(2, &[adding("rigid_body"), delete("Lamp"), set("Chair", "locked", true)]),
        &side(3, &[adding("character_controller"), set("Lamp", "name", "Torch"), delete("Chair")]),
    );
    let (merged, theirs) = (project.read(LEVEL), project.read("levels/theirs.scene.ron"));
    let (open, take) = (json!({"op": "open", "path": LEVEL}), json!({"op": "resolve", "side": "theirs", "all": true}));
    let save = |name: &str| json!({"op": "save", "path": format!("levels/{name}")});
    let (undo, redo) = (json!({"op": "undo"}), json!({"op": "redo"}));
    let script = |lines: &[Value]| {
        let (replies, output) = run_script(program(project.0.path()), lines);
        assert!(output.status.success(), "{replies:?}");
        replies
    };

    let replies = script(&[
        open.clone(),
        json!({"op": "conflicts"}),
        take.clone(),
        undo.clone(),
        json!({"op": "status"}),
        redo,
        save("taken.scene.ron"),
    ]);
    assert_eq!((replies[1]["conflicts"].as_array().unwrap().len(), &replies[4]["dirty"]), (6, &json!(false)));
    assert_eq!(project.read("levels/taken.scene.ron"), theirs);

    script(&[open, take]);
    script(&[
        json!({"op": "open", "path": LEVEL, "recover": true}),
        save("recovered.scene.ron"),
        undo,
        save("undone.scene.ron"),
    ]);
    assert_eq!((project.read("levels/recovered.scene.ron"), project.read("levels/undone.scene.ron")), (theirs, merged));
}

#[test]
fn a_conflict_over_an_assets_file_or_an_unknown_section_is_taken_and_undone() {
    let project = Project::new();
    for kind in ["cube", "capsule", "plane"] {
        let mut artist = Driver::new();
        op!(artist, "create", "name": "Prop", "kind": kind);
        op!(artist, "save", "path": project.path(&format!("{kind}.glb")));
    }
    project.edit(LEVEL, &[json!({"op": "import", "path": project.path("plane.glb")})]);
    let level = project.read(LEVEL);
    for (name, kind) in [("base", "plane"), ("ours", "cube"), ("theirs", "capsule")] {
        let mut viewer = Driver::new();
        op!(viewer, "import", "path": project.path(&format!("{kind}.glb")));
        let item = op!(viewer, "assets")["assets"].take();
        let mesh =
            item.as_array().unwrap().iter().find(|asset| asset["kind"] == "mesh" && !asset["path"].is_null()).unwrap();
        let line = level.lines().find(|line| line.contains("\"mesh/")).unwrap();
        let relinked = format!(
            "{} (path: \"../{kind}.glb\", item: \"mesh/{}\"),",
            line.split_once(" (").unwrap().0,
            mesh["name"].as_str().unwrap()
        );
        let text = level.replace(line, &relinked).replace("    assets:", &format!("    sky: {name},\n    assets:"));
        fs::write(project.path(&format!("levels/{name}")), text).unwrap();
    }
    // With the old file gone, each side has relinked the asset, and not swapped it for another.
    fs::remove_file(project.path("plane.glb")).unwrap();
    assert_eq!(project.run(&["merge", "levels/base", "levels/ours", "levels/theirs", "-o", LEVEL]).0, 1);

    let mut editor = project.open(LEVEL);
    let state = |editor: &mut Driver| {
        (op!(editor, "bounds", "entity": "Prop")["max"][1].take(), editor.text().contains("sky: theirs"))
    };
    op!(editor, "resolve", "side": "theirs", "all": true);
    assert_eq!(state(&mut editor), (json!(1.0), true));
    op!(editor, "undo");
    assert_eq!(state(&mut editor), (json!(0.5), false));
}

#[test]
fn git_merges_branches_through_the_driver_and_shows_diffs_by_entity() {
    let project = Project::in_git();
    let adding = |name: &str| json!({"op": "create", "name": name});
    let (status, text) = project
        .merge_branches(&[set("Crate", "position.x", 1), adding("A")], &[set("Crate", "name", "Box"), adding("B")]);
    assert_eq!(status, 0, "{text}");
    let mut editor = project.open(LEVEL);
    assert_near(editor.vector("Box", "position"), [1.0, 0.0, 0.0]);
    assert_eq!(op!(editor, "status")["entities"], 6);

    let text = project.git("diff HEAD~1 HEAD");
    assert!(text.contains("renamed \"Box\"") && text.contains("added   \"B\"") && !text.contains("uuid:"), "{text}");
    assert!(project.git("show --ext-diff HEAD~2").contains("added   \"Room\""));
    fs::rename(project.path(LEVEL), project.path("-moved.scene.ron")).unwrap();
    project.git("add .");
    assert!(project.git("diff --cached").contains("b/-moved.scene.ron\nno entity or setting differs"));
    fs::write(project.path("-moved.scene.ron"), "(version: 1, oops").unwrap();
    assert!(project.git("diff").contains("--no-ext-diff"));
}

#[test]
fn a_clone_that_the_first_release_set_up_still_merges_and_diffs() {
    let project = Project::in_git();
    let program = env!("CARGO_BIN_EXE_editor_app").replace('\\', "/");
    let drivers = format!(
        "[merge \"maquette\"]\ndriver = '{program}' merge %O %A %B\n[diff \"maquette\"]\ncommand = '{program}' git-diff --\n"
    );
    fs::write(project.path(".git/config"), drivers).unwrap();
    let (status, text) = project.merge_branches(&[set("Crate", "position.x", 1)], &[set("Crate", "name", "Box")]);
    assert_eq!(status, 0, "{text}");
    assert!(project.git("diff HEAD~1 HEAD").contains("renamed \"Box\""));
}

#[test]
fn a_conflict_stops_git_with_a_scene_that_opens_and_can_be_committed_once_resolved() {
    let project = Project::in_git();
    let (status, text) = project.merge_branches(&[delete("Room")], &[set("Lamp", "point_light.range", 4)]);
    assert!(status == 1 && text.contains("ours deleted it, but theirs changed \"Lamp\""), "{text}");
    assert!(project.git("status --short").starts_with("UU"));
    project.git("diff --cached");

    project.edit(LEVEL, &[json!({"op": "resolve", "side": "theirs"})]);
    project.git("commit -a --no-edit");
    assert_eq!(project.git("diff theirs"), "");
}

#[test]
fn setting_git_up_keeps_other_attributes_can_be_repeated_and_needs_a_repository() {
    let project = Project::new();
    let (status, text) = project.run(&["git-setup"]);
    assert!(status == 2 && text.contains("not a git repository") && !project.path(".gitattributes").exists(), "{text}");
    project.git("init");
    fs::write(project.path(".gitattributes"), "*.png binary\r\n*.glb binary").unwrap();
    for _ in 0..2 {
        assert_eq!(project.run(&["git-setup"]).0, 0);
    }
    assert_eq!(
        project.read(".gitattributes"),
        "*.png binary\r\n*.glb binary\r\n*.scene.ron merge=maquette diff=maquette\r\n"
    );
}

#[test]
fn a_comparison_with_the_last_commit_follows_edits_undo_and_play() {
    let project = Project::in_git();
    project.edit(LEVEL, &[delete("Chair")]);
    let mut editor = project.open(LEVEL);
    assert_eq!(summary(&op!(editor, "compare", "commit": "HEAD")), ["removed Chair"]);
    editor.ok(set("Crate", "position.y", 1));
    op!(editor, "create", "name": "Rug");
    assert_eq!(summary(&op!(editor, "compare")), ["changed Crate position", "added Rug", "removed Chair"]);
    op!(editor, "play");
    editor.ok(delete("Lamp"));
    op!(editor, "stop");
    op!(editor, "history", "position": 0);
    assert_eq!(summary(&op!(editor, "compare")), ["removed Chair"]);

    assert!(editor.error(json!({"op": "compare", "commit": "nowhere"})).contains("as of nowhere"));
    assert!(editor.error(json!({"op": "compare", "path": project.path("absent")})).contains("absent"));
    assert_eq!(op!(editor, "compare")["with"], "the last commit");
    op!(editor, "new");
    assert!(editor.error(json!({"op": "compare"})).contains("nothing is being compared"));
    assert!(editor.error(json!({"op": "compare", "commit": "HEAD"})).contains("no file"));
}

/// The colour of the overlay's triangle over a point of the world, if there is one.
fn overlay_at(editor: &mut Driver, point: [f32; 3]) -> Option<[u8; 3]> {
    let (at, mut snapshot) = (editor.project(point), Snapshot::default());
    editor.editor().session.write_snapshot(Default::default(), &mut snapshot);
    let covers = |corners: [Vec2; 3]| {
        let sides = [0, 1, 2].map(|edge| (corners[(edge + 1) % 3] - corners[edge]).perp_dot(at - corners[edge]));
        sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0)
    };
    let triangle = snapshot
        .overlay
        .vertices
        .as_chunks::<3>()
        .0
        .iter()
        .find(|triangle| covers(triangle.map(|vertex| vertex.position.into())))?;
    triangle[0].color.first_chunk().copied()
}

fn look_from_the_front(editor: &mut Driver) {
    op!(editor, "camera", "eye": [0, 0, 10], "target": [0, 0, 0], "ortho_height": 8);
    op!(editor, "view", "gizmo": false);
}

#[test]
fn the_viewport_has_boxes_round_what_differs_and_ghosts_where_things_were() {
    let project = Project::new();
    let mut editor = project.open(LEVEL);
    op!(editor, "compare", "path": project.path(LEVEL));
    editor.ok(delete("Chair"));
    editor.ok(set("Crate", "position.y", -2));
    editor.cube("Keg", [3.0, 0.0, 0.0]);
    look_from_the_front(&mut editor);

    let (green, amber, red) = (Some([95, 207, 138]), Some([242, 184, 75]), Some([244, 106, 106]));
    let points =
        [[-1.8, 0.1, 0.0], [0.2, 0.1, 0.0], [0.5, -2.1, 0.0], [0.2, -2.1, 0.0], [3.5, 0.1, 0.0], [3.2, 0.1, 0.0]];
    assert_eq!(points.map(|point| overlay_at(&mut editor, point)), [red, amber, amber, None, green, None]);
    op!(editor, "command", "name": "stop_comparing");
    assert_eq!(points.map(|point| overlay_at(&mut editor, point)), [None; 6]);
}

#[test]
fn stepping_through_conflicts_selects_each_and_shows_theirs_as_a_ghost() {
    let project = Project::with_conflicts();
    let mut editor = project.open(LEVEL);
    let ghosts = |editor: &mut Driver| {
        look_from_the_front(editor);
        [[-1.8, 2.1, 0.0], [3.2, 0.1, 0.0]].map(|point| overlay_at(editor, point).is_some())
    };
    assert_eq!(ghosts(&mut editor), [true, false]);
    op!(editor, "key", "key": "n");
    assert_eq!((editor.selected(), ghosts(&mut editor)), (vec!["Crate".to_owned()], [false, true]));
    op!(editor, "command", "name": "take_theirs");
    assert_near(editor.vector("Crate", "position"), [3.0, 0.0, 0.0]);
    assert_eq!((op!(editor, "conflicts")["current"].take(), ghosts(&mut editor)), (json!(0), [true, false]));
    op!(editor, "command", "name": "keep_ours");
    assert_eq!(ghosts(&mut editor), [false, false]);
}

#[test]
fn the_marks_of_a_frame_are_capped_however_much_differs() {
    let (project, mut editor) = (Project::new(), Driver::new());
    op!(editor, "compare", "path": project.path(LEVEL));
    look_from_the_front(&mut editor);
    editor.cube("Keg", [0.0; 3]);
    let mut vertices_after_doubling = |times| {
        for name in ["select_all", "duplicate"].repeat(times).into_iter().chain(["select_none"]) {
            op!(editor, "command", "name": name);
        }
        let mut snapshot = Snapshot::default();
        editor.editor().session.write_snapshot(Default::default(), &mut snapshot);
        snapshot.overlay.vertices.len()
    };
    let (few, many) = (vertices_after_doubling(2), vertices_after_doubling(7));
    assert!(few < many && many == vertices_after_doubling(2));
}
