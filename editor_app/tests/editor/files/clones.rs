//! Levels and models that are reached through links, or lie in another clone.

use std::fs;
use std::path::Path;

use maquette_history::copy;
use maquette_scene::SceneRead;
use maquette_session::{EditorSession, ImportOptions};

use crate::driver::write_box_model;

/// A session on the saved level of a repository, which shows these models of its kit.
fn level_with(repository: &Path, models: &[&str]) -> EditorSession {
    let mut session = EditorSession::default();
    for model in models {
        session.import(&repository.join("kit").join(model), ImportOptions::default());
    }
    session.save(Some(&repository.join("level.scene.ron"))).unwrap();
    session.finish_tasks().unwrap();
    session
}

fn saved_paths(level: &Path) -> Vec<String> {
    let text = fs::read_to_string(level).unwrap();
    let mut paths =
        Vec::from_iter(text.split("(path: \"").skip(1).map(|rest| rest.split('"').next().unwrap().to_owned()));
    paths.sort();
    paths
}

#[test]
fn what_is_pasted_from_another_clone_uses_this_clones_files_where_they_are_the_same() {
    let folder = tempfile::tempdir().unwrap();
    write_box_model(&folder.path().join("wall.glb"), [4.0, 3.0, 0.2]);
    write_box_model(&folder.path().join("floor.glb"), [4.0, 0.2, 4.0]);
    let [ann, bo] = [("ann", 1.0), ("bo", 2.0)].map(|(name, door_height)| {
        let clone = folder.path().join(name);
        for name in [".git", "kit"] {
            fs::create_dir_all(clone.join(name)).unwrap();
        }
        for name in ["wall.glb", "floor.glb"] {
            fs::copy(folder.path().join(name), clone.join("kit").join(name)).unwrap();
        }
        write_box_model(&clone.join("kit/door.glb"), [1.0, door_height, 0.1]);
        clone
    });
    let theirs = level_with(&bo, &["wall.glb", "floor.glb", "door.glb"]);
    let scene = theirs.scene();
    let text = copy(scene, &Vec::from_iter(scene.roots().map(|root| scene.uuid(root)))).unwrap();

    let mut ours = level_with(&ann, &["wall.glb", "door.glb"]);
    ours.paste(&text).unwrap();
    ours.save(None).unwrap();
    ours.finish_tasks().unwrap();
    let expected = ["../bo/kit/door.glb", "kit/door.glb", "kit/floor.glb", "kit/wall.glb"];
    assert_eq!(saved_paths(&ann.join("level.scene.ron")), expected);
    assert_eq!(ours.scene().assets().missing().count(), 0);
}

#[cfg(unix)]
#[test]
fn a_level_behind_a_link_opens_saves_converts_and_validates() {
    use serde_json::json;

    let folder = tempfile::tempdir().unwrap();
    let (game, desk) = (folder.path().join("game"), folder.path().join("home/desk"));
    for folder in [&game.join("kit"), &desk] {
        fs::create_dir_all(folder).unwrap();
    }
    write_box_model(&game.join("kit/wall.glb"), [4.0, 3.0, 0.2]);
    level_with(&game, &["wall.glb"]);
    std::os::unix::fs::symlink(game.join("level.scene.ron"), desk.join("latest.scene.ron")).unwrap();
    std::os::unix::fs::symlink(&game, desk.join("game")).unwrap();

    let import = json!({"op": "import", "path": "game/kit/wall.glb"});
    let save_as = json!({"op": "save", "path": "game/copy.scene.ron"});
    super::run(&desk, &[super::open("latest.scene.ron"), import, json!({"op": "save"}), save_as]);
    for arguments in
        [&["convert", "latest.scene.ron", "game/converted.scene.ron"][..], &["validate", "latest.scene.ron"]]
    {
        let output = crate::driver::program(&desk).args(arguments).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
    let mut session = EditorSession::default();
    session.open(&desk.join("latest.scene.ron"));
    session.finish_tasks().unwrap();
    session.compare_with_file(&game.join("copy.scene.ron"));
    session.finish_tasks().unwrap();
    let baseline = session.comparison().unwrap().baseline();
    let mesh = baseline.used_assets().next().unwrap();
    assert_eq!(baseline.assets().source(mesh), session.scene().assets().source(mesh));

    for name in ["level", "copy", "converted"] {
        assert_eq!(saved_paths(&game.join(format!("{name}.scene.ron"))), ["kit/wall.glb"], "{name}");
    }
}
