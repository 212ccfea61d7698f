//! A project as release 0.1.1 left it after a merge and a crash. Its files are never to be changed.

use std::fs;
use std::path::{Path, PathBuf};

use maquette_scene::Uuid;
use maquette_scene::file::real_path;
use maquette_session::EditorSession;
use serde_json::json;
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::driver::{Driver, op};

const LEVEL: &str = "level.scene.ron";
const TORCH: &str = "torch.scene.ron";

struct StoredProject {
    folder: PathBuf,
    /// Where the editor keeps its own files.
    state: TempDir,
    _copy: TempDir,
}

impl StoredProject {
    fn new() -> Self {
        let copy = tempfile::tempdir().unwrap();
        let folder = real_path(copy.path());
        let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/editor/promises/project-0.1.1");
        for file in fs::read_dir(stored).unwrap().map(Result::unwrap) {
            let text = fs::read_to_string(file.path()).unwrap();
            let text = text.replace("FOLDER", &folder.to_str().unwrap().replace('\\', "/"));
            fs::write(folder.join(file.file_name()), text).unwrap();
        }
        Self { folder, state: tempfile::tempdir().unwrap(), _copy: copy }
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.join(name)).unwrap()
    }

    /// Puts the records of a log, which are stored one a line, where that release kept the log of `scene`.
    fn put_log(&self, scene: &str, records: &str) {
        let mut log = Vec::new();
        for record in self.read(records).lines().map(str::as_bytes) {
            let length = (record.len() as u32).to_le_bytes();
            let checksum = crc32fast::hash(&[&length, record].concat()).to_le_bytes();
            log.extend([&length, &checksum, record].concat());
        }
        let hash = xxh3_64(self.folder.join(scene).as_os_str().as_encoded_bytes());
        fs::write(self.state.path().join(format!("{hash:016x}-1.log")), log).unwrap();
    }

    /// Puts a file where that release kept this kind of note on the level.
    fn put_note(&self, stored: &str, extension: &str) {
        let name = Uuid::new_v5(&Uuid::NAMESPACE_URL, self.folder.join(LEVEL).as_os_str().as_encoded_bytes());
        fs::write(self.state.path().join(format!("{name}.{extension}")), self.read(stored)).unwrap();
    }

    fn editor(&self) -> Driver {
        let mut session = EditorSession::default();
        session.keep_recovery_logs(self.state.path().to_owned());
        session.remember_hiding_in(self.state.path().to_owned());
        Driver::of(session)
    }
}

#[test]
fn its_logs_give_back_the_level_and_the_prefab_that_was_open_in_it() {
    let project = StoredProject::new();
    project.put_log(LEVEL, "level.log.jsonl");
    project.put_log(TORCH, "torch.log.jsonl");
    project.put_note("route.json", "route");

    let mut editor = project.editor();
    let reply = op!(editor, "open", "path": project.folder.join(LEVEL), "recover": true);
    assert_eq!(reply, json!({"ok": true, "recoverable": 10}));
    op!(editor, "close_prefab", "save": true);
    op!(editor, "save");
    assert_eq!(project.read(TORCH), project.read("torch-recovered.scene.ron"));
    assert_eq!(project.read(LEVEL), project.read("level-recovered.scene.ron"));
}

#[test]
fn its_conflicts_over_overrides_faces_layers_and_a_game_s_data_can_be_taken() {
    let project = StoredProject::new();
    let mut editor = project.editor();
    op!(editor, "open", "path": project.folder.join("conflicts.scene.ron"));
    assert_eq!(op!(editor, "conflicts")["conflicts"].as_array().unwrap().len(), 8);
    op!(editor, "resolve", "side": "theirs", "all": true);
    op!(editor, "save");
    assert_eq!(project.read("conflicts.scene.ron"), project.read("conflicts-theirs.scene.ron"));
}

#[test]
fn what_its_user_hid_locked_and_isolated_stays_so() {
    let project = StoredProject::new();
    project.put_note("hidden.jsonl", "jsonl");
    let mut editor = project.editor();
    op!(editor, "open", "path": project.folder.join(LEVEL));

    let hidden = op!(editor, "hidden")["entities"].take();
    assert_eq!(editor.names(&hidden), ["Crate"]);
    let layers = op!(editor, "layers")["layers"].take();
    assert_eq!([&layers[1]["hidden"], &layers[1]["locked"], &layers[2]["active"]], [true; 3], "{layers}");
    let shown = ["A", "B", "Wall"].map(|name| op!(editor, "get", "entity": name)["shown"].take());
    assert_eq!(shown, [true, false, true]);
}
