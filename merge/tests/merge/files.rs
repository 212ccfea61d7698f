//! Merging files, wherever git or a user has put them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use maquette_merge::{diff_files, git, merge_files};
use maquette_scene::{Component, Registry};
use serde::{Deserialize, Serialize};

use crate::{edited, expand, open, text_of};

const BASE: &str = r#"(version: 1, assets: { #8: (path: "../kit/wall.glb", item: "mesh/Wall") }, entities: [
    (uuid: #1, name: "Wall", mesh: (mesh: #8)), // The north one.
    (uuid: #2, name: "Lamp"),
])"#;

fn write(folder: &Path, name: &str, text: &str) -> PathBuf {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, expand(text)).unwrap();
    path
}

fn merge_in(folder: &Path, texts: [&str; 3]) -> String {
    let [base, ours, theirs] = [0, 1, 2].map(|side| write(folder, &format!(".merge_file_{side}"), texts[side]));
    merge_files(&base, &ours, &theirs, &ours, &Registry::new()).unwrap();
    fs::read_to_string(ours).unwrap()
}

#[test]
fn the_only_side_that_changed_is_kept_with_its_comments_and_line_ends() {
    let (folder, side) = (tempfile::tempdir().unwrap(), format!("\u{FEFF}{}", BASE.replace('\n', "\r\n")));
    assert_eq!(merge_in(folder.path(), [BASE, BASE, &side]), expand(&side));
    assert_eq!(merge_in(folder.path(), [BASE, &side, BASE]), expand(&side));
}

#[test]
fn asset_paths_stay_as_spelled_though_gits_copies_lie_in_another_folder() {
    let folder = tempfile::tempdir().unwrap();
    let back_in = format!("../{}/wall.glb", folder.path().file_name().unwrap().display());
    for path in [&back_in, &format!("{}wall.glb", "../".repeat(40)), "/models/wall.glb"] {
        let base = edited(BASE, &[("../kit/wall.glb", path)]);
        let text = merge_in(folder.path(), [&base, &base.replace("Lamp", "Torch"), &base.replace("\"Wall", "\"Door")]);
        assert!([path, "Torch", "Door"].iter().all(|words| text.contains(&format!("\"{words}\""))), "{text}");
    }
}

#[test]
fn a_version_that_was_saved_to_another_folder_means_the_same_assets() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "kit/wall.glb", "");
    let base = write(folder.path(), "levels/room.scene.ron", BASE);
    let saved_as = write(folder.path(), "room.scene.ron", &edited(BASE, &[("../kit", "kit")]));
    let copied = write(folder.path(), "far/away/room.scene.ron", BASE);
    for other in [&saved_as, &copied] {
        assert_eq!(diff_files(other, &base, &Arc::default()).unwrap(), []);
    }
    let output = folder.path().join("far/away/out.scene.ron");
    merge_files(&base, &base, &saved_as, &output, &Registry::new()).unwrap();
    assert!(fs::read_to_string(output).unwrap().contains("\"../../kit/wall.glb\""));
}

#[cfg(target_os = "linux")]
#[test]
fn a_version_can_come_through_a_pipe() {
    let (folder, (reader, mut writer)) = (tempfile::tempdir().unwrap(), std::io::pipe().unwrap());
    std::io::Write::write_all(&mut writer, expand(&BASE.replace("Lamp", "Torch")).as_bytes()).unwrap();
    drop(writer);
    let piped = format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&reader));
    let changes = diff_files(Path::new(&piped), &write(folder.path(), "room", BASE), &Arc::default()).unwrap();
    assert_eq!(changes[0].summary, "was \"Torch\"");
}

/// A game's component whose check has a bug. It first notes what a process that died there would leave for git.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Trap {
    result: String,
}

impl Component for Trap {
    const NAME: &'static str = "trap";

    fn validate(&self) -> Result<(), String> {
        if self.result.is_empty() {
            return Ok(());
        }
        fs::write(format!("{}.seen", self.result), Path::new(&self.result).exists().to_string()).unwrap();
        panic!("a bug in the game");
    }
}

#[test]
fn the_driver_leaves_git_no_file_while_it_works_and_both_sides_if_it_panics() {
    let (folder, mut registry) = (tempfile::tempdir().unwrap(), Registry::new());
    registry.register::<Trap>().unwrap();
    let base = write(folder.path(), "base", BASE);
    let ours = write(folder.path(), "ours", &edited(BASE, &[("Lamp", "Torch")]));
    let trap = format!("\"Lamp\", trap: (result: {:?})", ours.to_str().unwrap());
    let theirs = write(folder.path(), "theirs", &edited(BASE, &[("\"Lamp\"", &trap)]));

    let error = git::merge_as_driver([&base, &ours, &theirs], &ours, &registry).unwrap_err();
    assert!(error.to_string().contains("crashed"), "{error}");
    assert_eq!(fs::read_to_string(folder.path().join("ours.seen")).unwrap(), "false");
    let text = fs::read_to_string(ours).unwrap();
    assert!(text.starts_with("<<<<<<<") && text.contains("Torch") && text.contains("trap"), "{text}");
}

#[test]
fn two_files_with_no_base_are_joined() {
    let (folder, theirs) = (tempfile::tempdir().unwrap(), edited(BASE, &[("#2, name: \"Lamp\"", "#3, name: \"Rug\"")]));
    let both = edited(BASE, &[("])", "(uuid: #3, name: \"Rug\")])")]);
    assert_eq!(merge_in(folder.path(), ["", BASE, &theirs]), text_of(&open(&both)));
}
