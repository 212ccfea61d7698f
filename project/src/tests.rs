use std::collections::BTreeMap;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::channel;
use std::time::Duration;

use maquette_interchange::{Formats, Progress, write};
use maquette_scene::Scene;
use maquette_scene::components::MeshRenderer;
use maquette_scene::file::{PROJECT_FILE, path_in_project, project_root};

use crate::*;

/// A project in a temporary folder, beside a folder for journals.
struct Game {
    folder: tempfile::TempDir,
}

impl Game {
    fn new() -> Self {
        let game = Self { folder: tempfile::tempdir().unwrap() };
        ProjectFile::create(&game.at("")).unwrap();
        game
    }

    fn at(&self, name: &str) -> PathBuf {
        maquette_scene::file::normalize(&maquette_scene::file::real_path(self.folder.path()).join("game").join(name))
    }

    fn journals(&self) -> PathBuf {
        self.folder.path().join("journals")
    }

    fn put(&self, name: &str, text: &str) {
        fs::create_dir_all(self.at(name).parent().unwrap()).unwrap();
        fs::write(self.at(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.at(name)).unwrap()
    }

    fn put_scene(&self, name: &str, paths: &[&str]) {
        self.put(name, &scene_text(paths));
    }

    fn put_gltf(&self, name: &str, uris: &[&str]) {
        let images = Vec::from_iter(uris.iter().map(|uri| serde_json::json!({ "uri": uri })));
        self.put(name, &serde_json::json!({ "asset": { "version": "2.0" }, "images": images }).to_string());
    }

    /// A model whose one mesh is `mesh/Cube`.
    fn put_cube(&self, name: &str) {
        let mut scene = Scene::new();
        let block = scene.create("Block").unwrap();
        scene.insert(block, MeshRenderer::default()).unwrap();
        self.put(name, "");
        write(&scene, &self.at(name)).unwrap();
    }

    fn search(&self) -> ProjectSearch {
        ProjectSearch::around([self.at("").as_path()], Formats::new())
    }

    fn plan(&self, from: &str, to: &str) -> Result<MovePlan, ProjectError> {
        self.search().plan_move(&self.at(from), &self.at(to), &Progress::new())
    }

    fn move_file(&self, from: &str, to: &str) {
        self.plan(from, to).unwrap().carry_out(Some(&self.journals())).unwrap();
    }

    /// Why a move is refused, which must leave everything as it was.
    #[track_caller]
    fn refusal(&self, from: &str, to: &str) -> String {
        let before = self.everything();
        let error = self.plan(from, to).and_then(|plan| plan.carry_out(None)).unwrap_err();
        assert_eq!(self.everything(), before);
        error.to_string()
    }

    /// Every folder and file, hidden ones too, with what it holds.
    fn everything(&self) -> BTreeMap<PathBuf, Option<String>> {
        let mut found = BTreeMap::new();
        let mut pending = vec![self.at("")];
        while let Some(path) = pending.pop() {
            pending.extend(fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
            found.insert(path.clone(), fs::read_to_string(path).ok());
        }
        found
    }

    fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(self.at("")).unwrap().to_str().unwrap().replace('\\', "/")
    }

    /// The suggestions for each of these files, of which a scene wants `item`.
    fn suggestions(&self, missing: &[&str], item: &str) -> Vec<String> {
        let mut files = Vec::from_iter(missing.iter().map(|name| MissingFile::new(self.at(name), vec![item.into()])));
        self.search().suggest(&mut files, &Progress::new()).unwrap();
        let describe = |found: &Suggestion| format!("{} ({})", self.name_of(&found.path), found.evidence.label());
        files.iter().map(|file| Vec::from_iter(file.suggestions.iter().map(describe)).join(", ")).collect()
    }
}

/// As a person on Windows might have left it, so that any rewriting beyond the paths would show.
fn scene_text(paths: &[&str]) -> String {
    let mut text = "\u{FEFF}// kit/wall.glb\r\n(version: 1, later: [1,2],\r\n  assets: {\r\n".to_owned();
    for (index, path) in paths.iter().enumerate() {
        text += &format!("  \"b0000000-0000-4000-8000-{index:012}\" : (item:\"mesh/Cube\", path:\"{path}\"),\r\n");
    }
    text + "  }, entities: [\r\n(uuid: \"a0000000-0000-4000-8000-000000000001\", name: \"kit/wall.glb\"),\r\n])"
}

#[test]
fn the_first_project_file_is_what_is_written_and_unknown_keys_are_kept() {
    let game = Game::new();
    assert_eq!(game.read(PROJECT_FILE), include_str!("../fixtures/version1.project.json").replace("\r\n", "\n"));

    game.put(PROJECT_FILE, "\u{FEFF}{\r\n\"zoo\": [1],\r\n\"version\": 1}");
    ProjectFile::create(&game.at("")).unwrap().save().unwrap();
    assert_eq!(game.read(PROJECT_FILE), "{\n  \"zoo\": [\n    1\n  ],\n  \"version\": 1\n}\n");
}

#[test]
fn a_stored_project_file_keeps_its_types_and_its_export() {
    let game = Game::new();
    game.put(PROJECT_FILE, include_str!("../fixtures/types-and-export.project.json"));
    let project = ProjectFile::read(&game.at("")).unwrap().unwrap();
    assert_eq!(project.type_files().unwrap(), [game.at("game.types.json")]);
    let SaveExport { path, options, .. } = project.export_on_save(&game.at("l.scene.ron")).unwrap().unwrap();
    assert_eq!((path, options.engine), (game.at("godot/l.gltf"), Some(maquette_interchange::Engine::Godot)));
    assert!(options.merge_brushes && options.separate_files);
}

#[test]
fn an_export_is_found_replaced_and_ended_under_any_spelling_of_its_scene() {
    let game = Game::new();
    game.put_scene("levels/a.scene.ron", &[]);
    let (scene, other) = (game.at("levels/a.scene.ron"), game.at("a.scene.ron"));
    for key in ["./levels/a.scene.ron", r".\levels\a.scene.ron", "kit/..//levels/a.scene.ron", "Levels/A.scene.ron"] {
        let settings = serde_json::json!({"version": 1, "export_on_save": {key: {"path": "a.glb"}}});
        game.put(PROJECT_FILE, &settings.to_string());
        let project = ProjectFile::read(&game.at("")).unwrap().unwrap();
        let export = project.export_on_save(&scene).unwrap().expect(key);
        assert_eq!((&export.path, project.export_on_save(&other).unwrap()), (&game.at("a.glb"), None));

        let [mut replaced, mut ended] = [project.clone(), project];
        replaced.set_export_on_save(&scene, Some(&export)).unwrap();
        assert_eq!(replaced.settings["export_on_save"], serde_json::json!({"levels/a.scene.ron": {"path": "a.glb"}}));
        ended.set_export_on_save(&scene, None).unwrap();
        assert_eq!(ended.settings.get("export_on_save"), None);
    }
}

#[test]
fn a_damaged_project_file_is_explained_and_not_replaced() {
    let game = Game::new();
    for (text, cause) in [
        ("", "should be JSON"),
        ("{}", "needs a \"version\""),
        ("{\"version\": 2}", "newer"),
        ("{\n<<<<<<< ours\n", "line 2: this is a conflict marker"),
    ] {
        game.put(PROJECT_FILE, text);
        let error = ProjectFile::create(&game.at("")).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains(PROJECT_FILE), "{error}");
        assert_eq!(game.read(PROJECT_FILE), text);
    }
}

#[test]
fn marking_a_project_inside_a_repository_moves_its_root_and_changes_no_id() {
    let game = Game::new();
    let wall = game.at("content/kit/wall.glb");
    game.put(".git/HEAD", "");
    fs::remove_file(game.at(PROJECT_FILE)).unwrap();
    assert_eq!(project_root(&wall), Some(&*game.at("")));
    ProjectFile::create(&game.at("content")).unwrap();
    assert_eq!(project_root(&wall), Some(&*game.at("content")));
    assert_eq!(path_in_project(&wall).unwrap(), "/content/kit/wall.glb");
}

#[test]
fn a_listing_is_sorted_by_folder_and_leaves_out_what_is_hidden_or_built() {
    let game = Game::new();
    for name in ["kit/walls/b.glb", "kit 2/a.glb", "Kit.glb", "kit/a.png", ".git/old.glb", "target/copy.glb"] {
        game.put(name, "");
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(game.at(""), game.at("kit/loop")).unwrap();
    let listing = Listing::of(&game.at(""), &|path| path.extension().is_some_and(|ending| ending == "glb"));
    let names = |paths: &[PathBuf]| Vec::from_iter(paths.iter().map(|path| game.name_of(path)));
    assert_eq!(names(&listing.folders), ["kit", "kit/walls", "kit 2"]);
    assert_eq!(names(&listing.files), ["kit/walls/b.glb", "kit 2/a.glb", "Kit.glb"]);
}

#[test]
fn a_live_listing_follows_files_into_folders_that_are_new() {
    let game = Game::new();
    let (wake, woken) = channel();
    let mut live = LiveListing::start(game.at(""), |_| true, move || wake.send(()).unwrap_or_default());
    let mut wait_for = |count: usize| {
        while live.listing().is_none_or(|listing| listing.files.len() != count) {
            woken.recv_timeout(Duration::from_secs(120)).unwrap();
            live.poll();
        }
    };
    wait_for(1);
    game.put("kit/a.glb", "");
    wait_for(2);
    game.put("kit/b.glb", "");
    wait_for(3);
    fs::remove_dir_all(game.at("kit")).unwrap();
    wait_for(1);
}

#[test]
fn uses_are_found_through_prefabs_and_models_and_an_unreadable_scene_is_named() {
    let game = Game::new();
    game.put("kit/stone.png", "");
    game.put_gltf("kit/wall.gltf", &["stone.png"]);
    game.put_scene("room.scene.ron", &["kit/wall.gltf", "level.scene.ron"]);
    game.put_scene("level.scene.ron", &["room.scene.ron"]);
    game.put_scene("other.scene.ron", &["kit/door.gltf"]);
    game.put("newer.scene.ron", &scene_text(&["kit/stone.png"]).replace("version: 1", "version: 99"));
    game.put("settings.ron", "Settings(icon: \"kit/stone.png\")");

    let found = game.search().users_of(&game.at("kit/stone.png"), &Progress::new()).unwrap();
    let describe = |user: &FileUser| (game.name_of(&user.path), user.through.as_ref().map(|path| game.name_of(path)));
    let expected = [
        ("kit/wall.gltf".to_owned(), None),
        ("room.scene.ron".to_owned(), Some("kit/wall.gltf".to_owned())),
        ("level.scene.ron".to_owned(), Some("room.scene.ron".to_owned())),
    ];
    assert_eq!(Vec::from_iter(found.users.iter().map(describe)), expected);
    assert!(matches!(&found.unreadable[..], [only] if only.to_string().contains("newer.scene.ron")));
}

#[test]
fn a_table_is_found_however_long_it_is() {
    let game = Game::new();
    let paths = Vec::from_iter((0..5000).map(|number| format!("kit/壁{number}.glb")));
    game.put_scene("level.scene.ron", &Vec::from_iter(paths.iter().map(String::as_str)));
    assert_eq!(game.search().users_of(&game.at(&paths[4999]), &Progress::new()).unwrap().users.len(), 1);
}

#[test]
fn a_move_changes_only_the_paths_that_would_lead_astray_and_moving_back_restores_them() {
    let game = Game::new();
    game.put_gltf("kit/wall.glb", &[]);
    game.put_scene("levels/a.scene.ron", &["../kit/wall.glb", "./../kit 2/wall.glb", "../KIT/Wall.glb"]);
    game.put_scene("kit/room.scene.ron", &["wall.glb", "../levels/a.scene.ron"]);

    game.move_file("kit", "art/dungeon");
    let wall = "../art/dungeon/wall.glb";
    assert_eq!(game.read("levels/a.scene.ron"), scene_text(&[wall, "./../kit 2/wall.glb", "../art/dungeon/Wall.glb"]));
    assert_eq!(game.read("art/dungeon/room.scene.ron"), scene_text(&["wall.glb", "../../levels/a.scene.ron"]));

    let before = game.everything();
    game.move_file("art/dungeon/room.scene.ron", "hall.scene.ron");
    assert_eq!(game.read("hall.scene.ron"), scene_text(&["art/dungeon/wall.glb", "levels/a.scene.ron"]));
    game.move_file("hall.scene.ron", "art/dungeon/room.scene.ron");
    assert_eq!(game.everything(), before);
    assert!(!before.keys().any(|path| game.name_of(path).contains(".maquette")));
}

#[cfg(unix)]
#[test]
fn a_use_by_way_of_a_link_is_mended_too() {
    let game = Game::new();
    game.put_gltf("art/kit/wall.glb", &[]);
    std::os::unix::fs::symlink(game.at("art/kit"), game.at("kit")).unwrap();
    game.put_scene("a.scene.ron", &["kit/wall.glb"]);
    game.move_file("art/kit/wall.glb", "art/kit/fence.glb");
    assert_eq!(game.read("a.scene.ron"), scene_text(&["art/kit/fence.glb"]));
}

#[test]
fn a_scene_that_cannot_be_mended_stops_a_move_only_if_it_is_concerned() {
    let sound = scene_text(&["door.glb"]);
    for (text, cause) in [
        (sound.replace("version: 1", "version: 99"), "newer"),
        (sound.replace("  assets: {\r\n", "  assets: {\r\n<<<<<<< ours\r\n"), "conflict marker"),
        (sound.replace("entities: [\r\n", "entities: [\r\n<<<<<<< ours\r\n"), "conflict marker"),
        (sound.clone(), "read-only"),
    ] {
        let game = Game::new();
        game.put_gltf("door.glb", &[]);
        game.put_gltf("chair.glb", &[]);
        game.put("a.scene.ron", &sound);
        game.put("z.scene.ron", &text);
        let mut permissions = fs::metadata(game.at("z.scene.ron")).unwrap().permissions();
        permissions.set_readonly(cause == "read-only");
        fs::set_permissions(game.at("z.scene.ron"), permissions).unwrap();

        let error = game.refusal("door.glb", "kit/door.glb");
        assert!(error.contains(cause) && error.contains("z.scene.ron"), "{error}");
        game.move_file("chair.glb", "stool.glb");
    }
}

#[test]
fn a_move_that_makes_no_sense_is_refused() {
    let game = Game::new();
    game.put_gltf("kit/wall.glb", &[]);
    game.put_gltf("kit/door.glb", &[]);
    for (from, to, cause) in [
        ("kit/wall.glb", "kit/door.glb", "exists already"),
        ("kit/wall.glb", "kit/wall.glb", "exists already"),
        ("kit/gate.glb", "gate.glb", "there is no"),
        ("kit", "kit/inner", "into itself"),
        ("kit/wall.glb", "kit/wall", "another ending"),
        ("kit/wall.glb", "kit/door.glb/wall.glb", "can't move"),
    ] {
        let error = game.refusal(from, to);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_gltf_takes_its_own_files_along_and_copies_those_that_it_shares() {
    let game = Game::new();
    for name in ["kit/wall data.bin", "kit/maps/stone.png", "kit/wall.gltf.meta", "shared.png"] {
        game.put(name, name);
    }
    game.put_gltf("kit/wall.gltf", &["wall%20data.bin", "maps/stone.png", "data:,x", "absent.png"]);
    game.put_gltf("kit/door.gltf", &["maps/stone.png"]);
    game.put_gltf("props/chair.gltf", &["../shared.png"]);

    game.move_file("kit/wall.gltf", "walls/wall.gltf");
    assert!(!game.at("kit/wall data.bin").exists() && game.at("kit/maps/stone.png").exists());
    for name in ["wall data.bin", "maps/stone.png", "wall.gltf.meta"] {
        assert_eq!(game.read(&format!("walls/{name}")), format!("kit/{name}"));
    }

    game.put("doors/maps/stone.png", "another");
    assert!(game.refusal("kit/door.gltf", "doors/door.gltf").contains("another file is there"));
    for (from, to) in [("props/chair.gltf", "a/b/chair.gltf"), ("props", "a/props"), ("shared.png", "b.png")] {
        assert!(game.refusal(from, to).contains("would no longer find it"));
    }
    game.move_file("props", "furniture");
}

/// A move with every kind of step.
fn game_to_interrupt() -> (Game, MovePlan) {
    let game = Game::new();
    game.put("kit/wall.bin", "own");
    game.put("kit/stone.png", "shared");
    game.put_gltf("kit/wall.gltf", &["wall.bin", "stone.png"]);
    game.put_gltf("kit/door.gltf", &["stone.png"]);
    game.put_scene("a.scene.ron", &["kit/wall.gltf"]);
    game.put_scene("b.scene.ron", &["kit/wall.gltf"]);
    let plan = game.plan("kit/wall.gltf", "art/walls/wall.gltf").unwrap();
    (game, plan)
}

/// Two folders, two scenes, a copy and two renames.
const STEPS: usize = 7;

#[test]
fn a_disk_that_fills_at_any_step_leaves_everything_as_it_was() {
    for failing in 0..STEPS {
        let (game, plan) = game_to_interrupt();
        let before = game.everything();
        let outcome = plan.carry_out_with(Some(&game.journals()), &|index, step| {
            if index == failing {
                return Err(ProjectError::io("write", Path::new("it"))(std::io::ErrorKind::StorageFull.into()));
            }
            step.run()
        });
        assert!(matches!(outcome, Err(ProjectError::Io { .. })), "at step {failing}");
        assert_eq!(game.everything(), before, "at step {failing}");
        assert_eq!(fs::read_dir(game.journals()).unwrap().count(), 0);
    }
}

#[test]
fn a_scene_that_is_saved_between_the_plan_and_the_move_keeps_what_was_saved() {
    let (game, plan) = game_to_interrupt();
    game.put_scene("b.scene.ron", &["kit/door.gltf"]);
    let before = game.everything();
    assert!(plan.carry_out(None).unwrap_err().to_string().contains("changed by another program"));
    assert_eq!(game.everything(), before);
}

#[test]
fn the_stored_journal_of_a_killed_move_is_taken_back() {
    let game = Game::new();
    game.put("art/wall.gltf", "moved");
    game.put("art/stone.png", "shared");
    game.put("stone.png", "shared");
    game.put("level.scene.ron", "mended");
    game.put(".maquette-1.backup", "as it was");
    game.put("wall.bin", "not yet moved");
    let folder = game.at("").to_str().unwrap().replace('\\', "/");
    fs::create_dir(game.journals()).unwrap();
    fs::write(game.journals().join("1.move"), include_str!("../fixtures/killed.move").replace("FOLDER", &folder))
        .unwrap();

    assert_eq!(settle_interrupted_moves(&game.journals()).len(), 1);
    assert_eq!([game.read("level.scene.ron"), game.read("wall.gltf")], ["as it was", "moved"]);
    assert!(!game.at("art").exists());
}

#[test]
fn a_move_that_is_killed_after_any_step_is_settled_as_all_or_nothing() {
    for last in 0..STEPS {
        let (game, plan) = game_to_interrupt();
        let before = game.everything();
        let run = || {
            plan.carry_out_with(Some(&game.journals()), &|index, step| {
                step.run()?;
                assert!(settle_interrupted_moves(&game.journals()).is_empty(), "a move that is running was touched");
                // Unwinding tidies nothing, just as a kill does not.
                if index == last { std::panic::resume_unwind(Box::new("killed")) } else { Ok(()) }
            })
        };
        assert_eq!(catch_unwind(AssertUnwindSafe(run)).unwrap_err().downcast_ref(), Some(&"killed"));

        let sentences = settle_interrupted_moves(&game.journals());
        if last < STEPS - 1 {
            assert_eq!((game.everything(), sentences.len()), (before, 1), "after step {last}");
        } else {
            assert_eq!(game.read("b.scene.ron"), scene_text(&["art/walls/wall.gltf"]));
            assert!(!game.everything().keys().any(|path| game.name_of(path).contains(".maquette")));
        }
        assert_eq!(fs::read_dir(game.journals()).unwrap().count(), 0);
    }
}

#[test]
fn a_folder_that_has_moved_whole_outranks_a_lone_namesake() {
    let game = Game::new();
    for name in ["a/wall.glb", "art/dungeon/wall.glb", "art/dungeon/DOOR.glb"] {
        game.put_cube(name);
    }
    let expected =
        ["art/dungeon/wall.glb (folder moved), a/wall.glb (same name)", "art/dungeon/DOOR.glb (folder moved)"];
    assert_eq!(game.suggestions(&["kit/wall.glb", "kit/door.glb"], "mesh/Cube"), expected);
}

#[test]
fn a_renamed_model_is_known_by_its_items_or_by_what_git_remembers() {
    let game = Game::new();
    game.put_cube("kit/block.glb");
    game.put_gltf("a/block.glb", &[]);
    assert_eq!(game.suggestions(&["kit/box.glb"], "mesh/Cube"), ["kit/block.glb (same items)"]);
    assert_eq!(game.suggestions(&["kit/box.glb"], "mesh/Sphere"), [""]);
    assert!(game.suggestions(&["block.glb"], "mesh/Cube")[0].starts_with("kit/block.glb"));

    game.put("maps/old.png", "pixels");
    game.put("maps/other.png", "PIXELS");
    let git = |arguments: &str| {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
        let run = Command::new("git").args(identity).args(arguments.split(' ')).current_dir(game.at("")).output();
        assert!(run.unwrap().status.success(), "{arguments}");
    };
    for arguments in ["init", "add .", "commit -m first", "mv maps/old.png new.png", "commit -m second"] {
        git(arguments);
    }
    assert_eq!(game.suggestions(&["maps/old.png"], "texture/old"), ["new.png (same contents)"]);
}

#[test]
fn a_renamed_prefab_is_hinted_at_by_the_words_of_its_name() {
    let game = Game::new();
    for name in ["kit/Wall v2.glb", "kit/wall_corner_low.glb", "kit/wallet.glb", "kit/floor.glb"] {
        game.put_cube(name);
    }
    game.put("kit/wall.png", "pixels");
    let walls = "kit/Wall v2.glb (similar name), kit/wall_corner_low.glb (similar name)";
    let found = game.suggestions(&["kit/wall.glb", "kit/old_floor.glb"], "prefab");
    assert_eq!(found, [walls, "kit/floor.glb (similar name)"]);
}

#[test]
fn with_no_project_a_folder_is_sought_beside_where_it_was() {
    let game = Game::new();
    fs::remove_file(game.at(PROJECT_FILE)).unwrap();
    game.put_scene("levels/a.scene.ron", &["../kit/wall.glb"]);
    game.put_cube("dungeon/wall.glb");
    let search = ProjectSearch::around([game.at("levels/a.scene.ron").as_path()], Formats::new());
    let mut missing = [MissingFile::new(game.at("kit/wall.glb"), Vec::new())];
    search.suggest(&mut missing, &Progress::new()).unwrap();
    assert_eq!(missing[0].suggestions[0].path, game.at("dungeon/wall.glb"));
}
