//! Scene files that are reached through links, belong to someone else, or lie in a repository.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use maquette_assets::{AssetId, Source};
use maquette_scene::components::MeshRenderer;
use maquette_scene::file::{self, Loaded, Progress, path_in_project, real_path};
use maquette_scene::{Scene, SceneRead};

struct Disk {
    top: PathBuf,
    _folder: tempfile::TempDir,
}

impl Disk {
    fn with(files: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let disk = Self { top: real_path(folder.path()), _folder: folder };
        files.iter().for_each(|name| disk.put(name, ""));
        disk
    }

    fn at(&self, name: &str) -> PathBuf {
        let path = self.top.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn put(&self, name: &str, text: &str) {
        fs::write(self.at(name), text).unwrap();
    }

    fn link(&self, name: &str, target: &str) {
        symlink(self.at(target), self.at(name)).unwrap();
    }

    fn load(&self, name: &str) -> Loaded {
        file::load(&self.at(name), &Arc::default(), &Progress::new()).unwrap()
    }

    /// Saves a scene, and gives the path that it writes for its one asset.
    fn saved_path(&self, scene: &Scene, name: &str) -> String {
        file::save(scene, &self.at(name)).unwrap();
        let text = fs::read_to_string(self.at(name)).unwrap();
        text.split_once("(path: \"").unwrap().1.split_once('"').unwrap().0.to_owned()
    }
}

fn showing(model: &Path) -> Scene {
    let (mut scene, mesh) = (Scene::new(), AssetId::random());
    scene.assets_mut().declare(mesh, Source::new(model, "mesh/Wall"));
    let wall = scene.create("Wall").unwrap();
    scene.insert(wall, MeshRenderer::new(mesh)).unwrap();
    scene
}

#[test]
fn paths_count_from_the_real_file_by_whatever_link_it_is_opened_or_saved() {
    let disk = Disk::with(&["game/kit/wall.glb"]);
    let scene = showing(&disk.at("game/kit/wall.glb"));
    assert_eq!(disk.saved_path(&scene, "game/levels/a.scene.ron"), "../kit/wall.glb");
    disk.link("desk/top/latest.scene.ron", "game/levels/a.scene.ron");
    disk.link("desk/top/levels", "game/levels");

    for name in ["desk/top/latest.scene.ron", "desk/top/levels/a.scene.ron"] {
        let Loaded { scene, warnings, .. } = disk.load(name);
        assert_eq!((scene.assets().missing_files(), warnings), (vec![disk.at("game/kit/wall.glb")], vec![]));
        assert_eq!(disk.saved_path(&scene, name), "../kit/wall.glb");
    }
    assert_eq!(disk.saved_path(&scene, "desk/top/levels/new.scene.ron"), "../kit/wall.glb");
    assert!(disk.at("desk/top/latest.scene.ron").is_symlink());
}

#[test]
fn a_link_into_the_project_is_followed_and_one_out_of_it_is_kept() {
    for marker in ["game/.git/HEAD", "game/README"] {
        let disk = Disk::with(&[marker, "game/kit/wall.glb", "drive/art/rock.glb"]);
        disk.link("home/game", "game");
        disk.link("home/wall.glb", "game/kit/wall.glb");
        disk.link("game/art", "drive/art");
        for (model, written) in [
            ("home/game/kit/wall.glb", "../kit/wall.glb"),
            ("home/wall.glb", "../kit/wall.glb"),
            ("game/art/rock.glb", "../art/rock.glb"),
            ("home/game/art/rock.glb", "../art/rock.glb"),
        ] {
            assert_eq!(disk.saved_path(&showing(&disk.at(model)), "home/game/levels/a.scene.ron"), written);
            let again = disk.load("game/levels/a.scene.ron").scene;
            assert_eq!(disk.saved_path(&again, "game/levels/a.scene.ron"), written);
        }
    }
}

#[test]
fn paths_that_were_saved_from_the_links_folder_are_still_found_and_then_mended() {
    let disk = Disk::with(&["game/kit/wall.glb"]);
    disk.saved_path(&showing(&disk.at("game/kit/wall.glb")), "game/a.scene.ron");
    fs::rename(disk.at("game/a.scene.ron"), disk.at("store/a.scene.ron")).unwrap();
    disk.link("game/a.scene.ron", "store/a.scene.ron");

    let Loaded { scene, warnings, .. } = disk.load("game/a.scene.ron");
    assert_eq!(scene.assets().missing_files(), [disk.at("game/kit/wall.glb")]);
    assert!(matches!(&warnings[..], [only] if only.contains("where the link")), "{warnings:?}");
    assert_eq!(disk.saved_path(&scene, "game/a.scene.ron"), "../game/kit/wall.glb");
}

#[test]
fn a_windows_teammates_drive_or_share_is_saved_as_it_came_in_any_folder() {
    let disk = Disk::with(&["game/wall.glb"]);
    disk.saved_path(&showing(&disk.at("game/wall.glb")), "game/a.scene.ron");
    let text = fs::read_to_string(disk.at("game/a.scene.ron")).unwrap();
    for foreign in ["D:/kit/wall.glb", "//server/share/wall.glb"] {
        disk.put("game/b.scene.ron", &text.replace("wall.glb", foreign));
        let scene = disk.load("game/b.scene.ron").scene;
        for name in ["game/b.scene.ron", "game/levels/b.scene.ron", "other/b.scene.ron"] {
            assert_eq!(disk.saved_path(&scene, name), foreign);
        }
    }
}

/// An administrator can test the owner and the group; anyone else only a group of their own.
#[test]
fn saving_keeps_the_owner_and_the_group() {
    let disk = Disk::with(&["a.scene.ron"]);
    let path = disk.at("a.scene.ron");
    if chown(&path, Some(4321), Some(8765)).is_err() {
        let groups = String::from_utf8(std::process::Command::new("id").arg("-G").output().unwrap().stdout).unwrap();
        chown(&path, None, groups.split_whitespace().last().map(|group| group.parse().unwrap())).unwrap();
    }
    fs::set_permissions(&path, fs::Permissions::from_mode(0o664)).unwrap();
    let access = || fs::metadata(&path).map(|file| (file.uid(), file.gid(), file.mode())).unwrap();
    let before = access();
    file::save(&Scene::new(), &path).unwrap();
    assert_eq!(access(), before);
}

#[test]
fn a_project_takes_in_its_submodules_but_no_other_repository() {
    let disk = Disk::with(&["game/.git/HEAD", "game/art/kit/.git", "game/worktrees/fix/.git"]);
    disk.put("game/.gitmodules", "[submodule \"kit\"]\r\n\tpath = art/kit\r\n\turl = ../kit.git\r\n");
    for (file, path) in [
        ("game/cafe\u{301}/a.glb", Some("/caf\u{e9}/a.glb")),
        ("game/art/kit/a.glb", Some("/art/kit/a.glb")),
        ("game/worktrees/fix/a.glb", Some("/a.glb")),
        ("loose/a.glb", None),
    ] {
        assert_eq!(path_in_project(&disk.at(file)).as_deref(), path);
    }
}

#[test]
fn declaring_replaces_an_entry_that_only_awaits_collection() {
    let mut scene = showing(Path::new("/tree/model.glb"));
    let id = scene.used_assets().next().unwrap();
    let mut other = Scene::new();
    other.assets_mut().declare(id, Source::new("/rock/model.glb", "mesh/Wall"));
    let rock = file::AssetTable::of(other.assets(), [id]);

    rock.declare(scene.assets_mut());
    assert_eq!(scene.assets().missing_files(), [Path::new("/tree/model.glb")]);
    let wall = scene.roots().next().unwrap();
    scene.destroy(wall).unwrap();
    rock.declare(scene.assets_mut());
    assert_eq!(scene.assets().missing_files(), [Path::new("/rock/model.glb")]);
}
