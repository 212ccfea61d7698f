//! The drivers under real git: each way of merging, and each way in which that can go wrong.

mod editing;
mod failures;
mod histories;
mod lfs;
mod moves;
#[path = "../../../../merge/tests/merge/team.rs"]
mod team;
mod upgrades;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use maquette_scene::components::MeshRenderer;
use maquette_scene::file::{self, Progress};
use maquette_scene::{Scene, SceneRead};
use tempfile::TempDir;

use crate::workplace::{Workplace, isolated, outcome};

const PROGRAM: &str = env!("CARGO_BIN_EXE_editor_app");
const LEVEL: &str = "level.scene.ron";
const WALL: &str = "kit/wall.glb";

/// In these texts `#7` stands for a UUID. It is long enough for git to recognise it once it is edited and renamed.
const START: &str = r#"(version: 1,
    grid: (origin: (0, 0, 0)),
    assets: {
        #8: (path: "kit/wall.glb", item: "mesh/Body"),
    },
    materials: {
        #9: (name: "Brick", surface: (roughness: 0.9)),
    },
    entities: [
        (uuid: #1, name: "Wall", mesh: (mesh: #8, material: #9)),
        (uuid: #2, name: "Lamp", point_light: (range: 8)),
        (uuid: #3, name: "Crate", position: (0, 0, 0)),
    ],
)
"#;

/// Pairs of some text and what replaces it.
type Edits<'a> = &'a [(&'a str, &'a str)];

const RENAME_LAMP: Edits = &[("\"Lamp\"", "\"Torch\"")];
const RENAME_CRATE: Edits = &[("\"Crate\"", "\"Barrel\"")];

/// Which release's `git-setup` a clone has had.
#[derive(Clone, Copy, Debug, PartialEq)]
enum SetUp {
    Present,
    First,
}

const SET_UPS: [SetUp; 2] = [SetUp::Present, SetUp::First];

/// A repository on the branch `main`, with a level and its model. The branch `theirs` starts at the same commit.
struct Checkout(TempDir);

impl Workplace for Checkout {
    fn folder(&self) -> &Path {
        self.0.path()
    }
}

impl Checkout {
    fn new(set_up: SetUp) -> Self {
        let checkout = Self(tempfile::tempdir().unwrap());
        checkout.git("init -b main");
        match set_up {
            SetUp::Present => assert_eq!(checkout.run(&["git-setup"]).0, 0),
            SetUp::First => checkout.set_up_as_first_release(PROGRAM.as_ref()),
        }
        checkout.write(WALL, "a wall");
        checkout.write(LEVEL, &expand(START));
        checkout.commit();
        checkout.git("branch theirs");
        checkout
    }

    fn set_up_as_first_release(&self, program: &Path) {
        let program = program.display().to_string().replace('\\', "/");
        self.write(".gitattributes", "*.scene.ron merge=maquette diff=maquette\n");
        self.configure("merge.maquette.driver", &format!("'{program}' merge %O %A %B"));
        self.configure("diff.maquette.command", &format!("'{program}' git-diff --"));
    }

    fn configure(&self, key: &str, value: &str) {
        assert_eq!(outcome(isolated(&mut Command::new("git"), self.0.path()).args(["config", key, value])).0, 0);
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    #[track_caller]
    fn edit(&self, name: &str, edits: Edits) {
        let mut text = self.read(name);
        for (from, to) in edits {
            assert!(text.contains(&expand(from)), "{from} is not in {text}");
            text = text.replacen(&expand(from), &expand(to), 1);
        }
        self.write(name, &text);
    }

    fn commit(&self) {
        self.git("add --all");
        self.git("commit --allow-empty -m Edit");
    }

    /// Commits some work on `theirs`, and comes back to `main`.
    fn on_theirs(&self, work: impl FnOnce()) {
        self.git("checkout theirs");
        work();
        self.commit();
        self.git("checkout main");
    }

    /// Commits edits of the level on both branches.
    fn diverge(&self, ours: Edits, theirs: Edits) {
        self.on_theirs(|| self.edit(LEVEL, theirs));
        self.edit(LEVEL, ours);
        self.commit();
    }

    #[track_caller]
    fn scene(&self, name: &str) -> Scene {
        file::load(&self.path(name), &Arc::default(), &Progress::new()).unwrap().scene
    }

    #[track_caller]
    fn names(&self) -> String {
        let scene = self.scene(LEVEL);
        scene.entities().map(|id| scene.name(id)).collect::<Vec<_>>().join(" ")
    }

    /// What the file of each entity's model holds, which fails if a path is broken.
    #[track_caller]
    fn models(&self, name: &str) -> Vec<String> {
        let (scene, mut models) = (self.scene(name), Vec::new());
        for renderer in scene.entities().filter_map(|id| scene.get::<MeshRenderer>(id)) {
            let model = fs::read_to_string(&scene.assets().source(renderer.mesh).unwrap().path);
            models.push(model.unwrap_or_else(|error| panic!("{error}\n{}", self.read(name))));
        }
        models.sort();
        models
    }

    /// Git has stopped, and the level is no scene but holds both these texts between markers.
    #[track_caller]
    fn assert_shows_both_sides(&self, [ours, theirs]: [&str; 2]) {
        let text = self.read(LEVEL);
        let (above, below) = text.split_once("\n=======\n").unwrap_or_else(|| panic!("{text}"));
        assert!(above.starts_with("<<<<<<<") && above.contains(ours) && below.contains(theirs), "{text}");
        assert!(self.run(&["validate", LEVEL]).1.contains("conflict marker"));
        assert_eq!(self.git("status --short"), format!("UU {LEVEL}\n"));
    }
}

fn expand(text: &str) -> String {
    let uuid = |number| format!("\"a0000000-0000-4000-8000-{number:012}\"");
    (0..10).fold(text.to_owned(), |text, number| text.replace(&format!("#{number}"), &uuid(number)))
}
