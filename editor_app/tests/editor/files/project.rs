//! Moving, relinking and finding the uses of files, with a level open.

use std::fs;
use std::path::PathBuf;

use maquette_history::Operation;
use maquette_scene::file::{normalize, real_path};
use maquette_scene::{SceneRead, Uuid};
use maquette_session::EditorSession;
use serde_json::{Value, json};

use crate::driver::{Driver, op, write_box_model};

const LEVEL: &str = "levels/crypt.scene.ron";
const OTHER: &str = "hall.scene.ron";

/// A project with two levels that each have a wall from the kit.
struct Game(tempfile::TempDir);

impl Game {
    fn new() -> Self {
        let game = Self(tempfile::tempdir().unwrap());
        let mut editor = Driver::new();
        op!(editor, "create_project", "folder": game.at(""));
        for folder in ["kit", "levels"] {
            fs::create_dir(game.at(folder)).unwrap();
        }
        write_box_model(&game.at("kit/wall.glb"), [4.0, 3.0, 0.2]);
        write_box_model(&game.at("kit/door.glb"), [1.0, 2.0, 0.1]);
        op!(editor, "import", "path": game.at("kit/wall.glb"), "group": true);
        op!(editor, "save", "path": game.at(OTHER));
        op!(editor, "save", "path": game.at(LEVEL));
        game
    }

    fn at(&self, name: &str) -> PathBuf {
        normalize(&real_path(self.0.path()).join(name))
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.at(name)).unwrap()
    }

    /// An editor that keeps recovery logs, on a level with any edits that were left.
    fn open(&self, name: &str) -> Driver {
        let mut session = EditorSession::default();
        session.keep_recovery_logs(self.at(".state"));
        let mut editor = Driver::of(session);
        op!(editor, "open", "path": self.at(name), "recover": true);
        editor
    }
}

fn is_whole(editor: &mut Driver) -> bool {
    editor.editor().session.scene().assets().missing().next().is_none()
        && op!(editor, "missing_files")["files"] == json!([])
}

fn is_dirty(editor: &mut Driver) -> bool {
    editor.editor().session.is_dirty()
}

fn paths(list: &Value) -> Vec<PathBuf> {
    list.as_array().unwrap().iter().map(|entry| entry["path"].as_str().unwrap().into()).collect()
}

#[test]
fn moving_a_folder_keeps_the_open_levels_edits_and_all_its_undo_steps() {
    let game = Game::new();
    let mut editor = game.open(LEVEL);
    editor.cube("Saved", [0.0; 3]);
    op!(editor, "save");
    op!(editor, "import", "path": game.at("kit/door.glb"));
    op!(editor, "delete", "entities": ["wall"]);
    let before = game.read(LEVEL);

    let moved = op!(editor, "move_file", "from": game.at("kit"), "to": game.at("art/kit"));
    assert_eq!(moved["scenes"], json!([game.at(OTHER), game.at(LEVEL)]));
    assert_eq!(game.read(LEVEL), before.replace("../kit/", "../art/kit/"));
    op!(editor, "reload");
    assert!(editor.undo_depth() == 3 && is_dirty(&mut editor) && is_whole(&mut editor));

    op!(editor, "undo");
    op!(editor, "undo");
    assert!(!is_dirty(&mut editor) && is_whole(&mut editor));
    op!(editor, "save");
    assert_eq!(game.read(LEVEL), before.replace("../kit/", "../art/kit/"));
    op!(editor, "redo");
    assert!(is_whole(&mut editor) && is_whole(&mut game.open(OTHER)));
}

#[test]
fn edits_are_recovered_after_the_level_and_its_models_have_both_moved() {
    let game = Game::new();
    let mut editor = game.open(LEVEL);
    op!(editor, "import", "path": game.at("kit/door.glb"));
    op!(editor, "move_file", "from": game.at("kit/door.glb"), "to": game.at("gate.glb"));
    op!(editor, "move_file", "from": game.at(LEVEL), "to": game.at("tomb.scene.ron"));
    assert_eq!(editor.editor().session.path(), Some(&*game.at("tomb.scene.ron")));
    editor.cube("Later", [0.0; 3]);
    let text = editor.text();
    drop(editor);

    let mut editor = game.open("tomb.scene.ron");
    assert!(editor.text() == text && editor.undo_depth() == 2 && is_whole(&mut editor));
    op!(editor, "save");
    assert!(game.read("tomb.scene.ron").contains("\"gate.glb\"") && !game.at(LEVEL).exists());
}

#[test]
fn a_colleagues_change_that_was_not_yet_taken_in_outlasts_a_move() {
    let game = Game::new();
    let mut editor = game.open(LEVEL);
    fs::write(game.at(LEVEL), game.read(LEVEL).replace("name: \"wall\"", "name: \"rampart\"")).unwrap();
    op!(editor, "move_file", "from": game.at("kit"), "to": game.at("art"));
    op!(editor, "reload");
    assert!(editor.text().contains("rampart") && is_whole(&mut editor));
}

#[test]
fn a_renamed_image_is_still_the_texture_of_its_material() {
    let game = Game::new();
    image::RgbImage::new(2, 2).save(game.at("brick.png")).unwrap();
    let slot = r#"(texture: "b0000000-0000-4000-8000-000000000001")"#;
    let level = format!(
        r#"(version: 1, assets: {{"b0000000-0000-4000-8000-000000000001": (path: "brick.png", item: "texture/brick (data)")}},
        materials: {{"b0000000-0000-4000-8000-000000000002": (name: "Brick", surface: (normal_texture: {slot}))}},
        entities: [(uuid: "a0000000-0000-4000-8000-000000000001", name: "Wall", mesh: (material: "b0000000-0000-4000-8000-000000000002"))])"#
    );
    fs::write(game.at(OTHER), level).unwrap();
    op!(game.open(LEVEL), "move_file", "from": game.at("brick.png"), "to": game.at("stone.png"));
    let mut editor = game.open(OTHER);
    assert!(is_whole(&mut editor) && editor.text().contains("texture/stone (data)"));
    let uses = op!(editor, "uses", "path": game.at("stone.png"));
    assert_eq!(editor.names(&uses["entities"]), ["Wall"]);
}

#[test]
fn one_relink_mends_a_moved_folder_and_the_likely_file_is_suggested() {
    let game = Game::new();
    let mut editor = game.open(LEVEL);
    op!(editor, "import", "path": game.at("kit/door.glb"));
    op!(editor, "save");
    fs::rename(game.at("kit"), game.at("dungeon")).unwrap();
    let mut editor = game.open(LEVEL);
    let missing = op!(editor, "missing_files")["files"].take();
    assert_eq!(paths(&missing), [game.at("kit/door.glb"), game.at("kit/wall.glb")]);
    assert_eq!(missing[1]["suggestions"], json!([{ "path": game.at("dungeon/wall.glb"), "reason": "folder moved" }]));

    for (from, to, cause) in [
        ("kit", "nowhere", "there is no"),
        ("kit", "dungeon/wall.glb", "both folders"),
        ("kit/wall.glb", "dungeon", "both folders"),
        ("kit", "levels", "has nothing"),
        ("props", "dungeon", "uses nothing"),
    ] {
        let error = editor.error(json!({ "op": "relink", "from": game.at(from), "to": game.at(to) }));
        assert!(error.contains(cause), "{error}");
    }
    op!(editor, "relink", "from": game.at("kit"), "to": game.at("dungeon"));
    assert!(editor.undo_depth() == 1 && is_whole(&mut editor));
    op!(editor, "undo");
    assert!(!is_dirty(&mut editor) && !is_whole(&mut editor) && !is_whole(&mut game.open(OTHER)));

    let mended = op!(editor, "relink", "from": game.at("kit"), "to": game.at("dungeon"), "everywhere": true);
    assert_eq!(mended["scenes"], json!([game.at(OTHER)]));
    // The step that relinked follows a later move.
    op!(editor, "move_file", "from": game.at("dungeon"), "to": game.at("art"));
    op!(editor, "undo");
    op!(editor, "redo");
    op!(editor, "reload");
    assert!(is_whole(&mut editor) && is_whole(&mut game.open(OTHER)));
}

#[test]
fn uses_are_listed_in_the_open_level_and_in_the_project_and_selected_as_placed() {
    let game = Game::new();
    let mut editor = game.open(LEVEL);
    let uses = op!(editor, "uses", "path": game.at("kit/wall.glb"), "select": true);
    assert_eq!(editor.names(&uses["entities"]), ["Box"]);
    assert_eq!(paths(&uses["files"]), [game.at(OTHER), game.at(LEVEL)]);
    assert_eq!(editor.selected(), ["wall"]);
    assert_eq!(op!(editor, "uses", "path": game.at("kit/door.glb"))["files"], json!([]));
}

#[test]
fn a_damaged_project_file_is_a_warning_and_still_marks_the_root() {
    let game = Game::new();
    fs::write(game.at("maquette.project.json"), "{").unwrap();
    let mut editor = Driver::new();
    assert!(op!(editor, "open", "path": game.at(LEVEL))["warnings"].to_string().contains("maquette.project.json"));
    assert_eq!(op!(editor, "project_root")["root"].as_str().map(PathBuf::from), Some(game.at("")));
}

const ROOM: &str = "prefabs/room.scene.ron";

/// The level has an instance of a room, which holds a plain wall and an instance of the door's model.
fn with_room() -> (Game, Driver) {
    let game = Game::new();
    let door = r#"(version: 2, assets: {"b0000000-0000-4000-8000-000000000001": (path: "../kit/door.glb", item: "prefab")},
        entities: [(uuid: "a0000000-0000-4000-8000-000000000001", name: "Door", _prefab: (source: "b0000000-0000-4000-8000-000000000001"))])"#;
    fs::write(game.at(LEVEL), door).unwrap();
    let mut editor = game.open(LEVEL);
    op!(editor, "import", "path": game.at("kit/wall.glb"));
    let session = &mut editor.editor().session;
    let roots = Vec::from_iter(session.scene().roots().map(|root| session.scene().uuid(root)));
    session.apply(Operation::make_prefab(Some(&game.at(LEVEL)), roots, game.at(ROOM))).unwrap();
    op!(editor, "save");
    (game, editor)
}

fn uuids(editor: &mut Driver) -> Vec<Uuid> {
    let scene = editor.editor().session.scene();
    scene.entities().map(|id| scene.uuid(id)).collect()
}

#[test]
fn instances_keep_their_members_when_their_prefab_and_its_models_move() {
    let (game, mut editor) = with_room();
    let before = uuids(&mut editor);
    let uses = op!(editor, "uses", "path": game.at("kit/door.glb"));
    assert_eq!(editor.names(&uses["entities"]), ["Door"]);
    assert_eq!(uses["files"][1], json!({ "path": game.at(LEVEL), "through": game.at(ROOM) }));

    for (from, to) in [(ROOM, "cell.scene.ron"), ("kit/door.glb", "kit/gate.glb"), ("kit", "art/kit")] {
        let moved = op!(editor, "move_file", "from": game.at(from), "to": game.at(to));
        assert!(moved["warnings"].as_array().is_none_or(Vec::is_empty), "{moved}");
        assert!(uuids(&mut editor) == before && is_whole(&mut editor) && !is_dirty(&mut editor), "after {from}");
        let mut colleague = game.open(LEVEL);
        assert!(uuids(&mut colleague) == before && is_whole(&mut colleague), "after {from}");
    }
    // The step that wrote the prefab knows its file again.
    op!(editor, "undo");
    let redone = op!(editor, "redo");
    assert!(redone["warnings"].as_array().is_none_or(Vec::is_empty), "{redone}");
    assert!(uuids(&mut editor) == before && is_whole(&mut editor) && !game.at(ROOM).exists());
}

#[test]
fn one_relink_reaches_into_prefabs_and_one_undo_puts_their_files_back() {
    let (game, mut editor) = with_room();
    let (before, room) = (uuids(&mut editor), game.read(ROOM));
    fs::rename(game.at("kit"), game.at("art")).unwrap();
    let mut editor = game.open(LEVEL);
    assert_eq!(paths(&op!(editor, "missing_files")["files"]), [game.at("kit/door.glb"), game.at("kit/wall.glb")]);

    op!(editor, "relink", "from": game.at("kit"), "to": game.at("art"));
    assert!(uuids(&mut editor) == before && is_whole(&mut editor) && editor.undo_depth() == 1);
    assert_eq!(game.read(ROOM), room.replace("../kit/", "../art/"));
    op!(editor, "undo");
    assert!(game.read(ROOM) == room && uuids(&mut editor).len() < before.len());
    op!(editor, "redo");
    op!(editor, "save");

    fs::rename(game.at("prefabs"), game.at("rooms")).unwrap();
    let mut editor = game.open(LEVEL);
    op!(editor, "relink", "from": game.at(ROOM), "to": game.at("rooms/room.scene.ron"));
    assert!(uuids(&mut editor) == before && is_whole(&mut editor));
}

#[test]
fn a_file_that_lacks_what_is_wanted_of_it_can_be_relinked_again() {
    let game = Game::new();
    fs::write(game.at("empty.gltf"), r#"{"asset": {"version": "2.0"}}"#).unwrap();
    let mut editor = game.open(LEVEL);
    let relinked = op!(editor, "relink", "from": game.at("kit/wall.glb"), "to": game.at("empty.gltf"));
    assert!(relinked["warnings"].to_string().contains("no longer in the file"), "{relinked}");
    let missing = op!(editor, "missing_files")["files"].take();
    assert_eq!(paths(&missing), [game.at("empty.gltf")]);
    assert!(paths(&missing[0]["suggestions"]).contains(&game.at("kit/wall.glb")));
}
