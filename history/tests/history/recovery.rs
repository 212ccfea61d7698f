//! Saving, and getting back what was not saved. Dropping a history leaves its log just as a crash does.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use maquette_assets::{AssetId, Source};
use maquette_history::{Base, FileVersion, Operation, Recovered, Recovery, SaveJob};
use maquette_scene::components::PointLight;
use maquette_scene::file::{self, Document, Progress};
use maquette_scene::{Row, Scene, SceneRead, Subtrees};
use serde_json::json;

use crate::model::random_operation;
use crate::{Editor, text_of};

pub struct Project {
    pub folder: tempfile::TempDir,
    pub path: PathBuf,
    pub recovery: Recovery,
}

impl Project {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("level.scene.ron");
        file::save(&Scene::new(), &path).unwrap();
        Self { recovery: Recovery::new(folder.path().join("logs")), folder, path }
    }

    pub fn load(&self) -> (Scene, FileVersion) {
        let loaded = file::load(&self.path, &Arc::default(), &Progress::new()).unwrap();
        (loaded.scene, FileVersion { path: self.path.clone(), fingerprint: loaded.fingerprint })
    }

    pub fn open(&self) -> Editor {
        let (scene, version) = self.load();
        Editor { history: self.recovery.start(Base::File(&version), &scene), scene }
    }

    pub fn recoverable(&self) -> usize {
        self.recovery.find(Some(&self.load().1)).first().map_or(0, |unsaved| unsaved.edits())
    }

    pub fn recover(&self) -> Editor {
        let (scene, version) = self.load();
        let Some(unsaved) = self.recovery.find(Some(&version)).into_iter().next() else { return self.open() };
        let Recovered { scene, history, warnings, .. } = unsaved.recover(scene).unwrap();
        assert_eq!(warnings, [""; 0]);
        Editor { scene, history }
    }

    fn begin_save(&self, editor: &Editor) -> SaveJob {
        editor.history.begin_save(&editor.scene, &self.path, None).unwrap()
    }

    pub fn save(&self, editor: &mut Editor) {
        let saved = self.begin_save(editor).run(&Progress::new()).unwrap();
        editor.history.finish_save(saved);
    }

    /// Windows may list a deleted file until the thread that syncs has closed it.
    #[track_caller]
    fn wait_until_no_log_is_left(&self) {
        let deadline = Instant::now() + Duration::from_secs(if cfg!(windows) { 60 } else { 0 });
        while !self.logs().is_empty() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        assert_eq!(self.logs(), [] as [PathBuf; 0]);
    }

    /// Every file in the folder of logs.
    pub fn logs(&self) -> Vec<PathBuf> {
        fs::read_dir(self.folder.path().join("logs")).unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

pub fn work(editor: &mut Editor, random: &mut Rng, count: usize) {
    for _ in 0..count {
        match random.u8(..6) {
            0 | 1 => _ = editor.undo(),
            2 => _ = editor.redo(),
            _ => {
                let operation = random_operation(&editor.scene, random);
                editor.history.apply(&mut editor.scene, operation).ok();
            }
        }
        editor.scene.propagate();
        editor.scene.assets_mut().collect();
    }
}

#[test]
fn a_crash_at_any_stage_of_editing_and_saving_loses_nothing() {
    for seed in 0..6 {
        let (project, mut random) = (Project::new(), Rng::with_seed(seed));
        let mut editor = project.open();
        for _ in 0..10 {
            work(&mut editor, &mut random, 12);
            let stages = random.u8(..4);
            let job = (stages > 0).then(|| project.begin_save(&editor));
            work(&mut editor, &mut random, 3);
            let saved = job.filter(|_| stages > 1).map(|job| job.run(&Progress::new()).unwrap());
            work(&mut editor, &mut random, 3);
            saved.filter(|_| stages > 2).map(|saved| editor.history.finish_save(saved));
            work(&mut editor, &mut random, 6);

            let expected = text_of(&editor.scene);
            drop(editor);
            editor = project.recover();
            assert_eq!(text_of(&editor.scene), expected, "seed {seed}, after {stages} stages");
        }
    }
}

#[test]
fn recovered_edits_are_unsaved_and_can_be_undone_and_redone() {
    let project = Project::new();
    let mut editor = project.open();
    editor.empties(None, ["A", "B"]);
    project.save(&mut editor);
    assert!(!editor.history.is_dirty());
    project.wait_until_no_log_is_left();
    editor.undo();
    editor.empties(None, ["C", "D"]);
    editor.undo();
    drop(editor);

    assert_eq!(project.recoverable(), 4);
    let mut editor = project.recover();
    assert!(editor.history.is_dirty());
    editor.redo();
    assert_eq!((editor.outline().as_str(), editor.history.label(1)), ("A C D", Some("Create D")));
    editor.history.jump_to(&mut editor.scene, 0).unwrap();
    assert_eq!(editor.outline(), "A");
}

#[test]
fn edits_made_during_a_save_stay_unsaved() {
    let project = Project::new();
    let mut editor = project.open();
    editor.empties(None, ["A"]);
    let job = project.begin_save(&editor);
    editor.empties(None, ["B"]);
    editor.history.finish_save(std::thread::spawn(|| job.run(&Progress::new())).join().unwrap().unwrap());
    assert!(editor.history.is_dirty());
    editor.undo();
    assert!(!editor.history.is_dirty());
}

#[test]
fn a_failed_save_leaves_the_scene_dirty_and_its_edits_recoverable() {
    let project = Project::new();
    let mut editor = project.open();
    editor.empties(None, ["A"]);
    let job = editor.history.begin_save(&editor.scene, &project.folder.path().join("no/such/folder"), None).unwrap();
    assert!(job.run(&Progress::new()).unwrap_err().to_string().starts_with("can't save"));
    assert!(editor.history.is_dirty());
    drop(editor);
    assert_eq!(project.recover().outline(), "A");
}

#[test]
fn an_untitled_scene_comes_back_with_what_it_started_as_and_its_asset_paths() {
    let (project, mut scene) = (Project::new(), Scene::new());
    scene.create("Floor").unwrap();
    let mut editor = Editor { history: project.recovery.start(Base::Untitled, &scene), scene };
    let ([wall], mesh) = (editor.empties(None, ["Wall"]), AssetId::random());
    editor.scene.assets_mut().declare(mesh, Source::new(project.folder.path().join("kit.glb"), "mesh/Wall"));
    editor.add(wall, "mesh", json!({ "mesh": mesh }));
    let expected = text_of(&editor.scene);
    assert!(project.recovery.find(None).is_empty(), "its editor is still running");
    drop(editor);

    let recovered = project.recovery.find(None).remove(0).recover(Scene::new()).unwrap();
    assert_eq!(text_of(&recovered.scene), expected);
    assert!(project.recovery.find(None).is_empty(), "it is in use again");
}

#[test]
fn find_only_gives_the_logs_of_its_own_version_of_its_own_file() {
    let project = Project::new();
    project.open().empties(None, ["A"]);
    let (_, version) = project.load();
    let elsewhere = FileVersion { path: project.folder.path().join("copy.scene.ron"), ..version };
    assert!(project.recovery.find(Some(&elsewhere)).is_empty() && project.recovery.find(None).is_empty());

    let original = fs::read_to_string(&project.path).unwrap();
    fs::write(&project.path, format!("{original}// changed")).unwrap();
    assert_eq!(project.recoverable(), 0);
    fs::write(&project.path, original).unwrap();
    assert_eq!(project.recoverable(), 1);
}

#[test]
fn looking_declining_and_discarding_leave_no_log() {
    let (project, mut scene) = (Project::new(), Scene::new());
    scene.create("Floor").unwrap();
    drop(project.recovery.start(Base::Untitled, &scene));
    let mut editor = project.open();
    editor.empties(None, ["A"]);
    editor.history.discard_log();
    project.open().empties(None, ["B"]);
    project.recovery.find(Some(&project.load().1)).remove(0).discard();
    project.wait_until_no_log_is_left();
}

#[test]
fn a_torn_or_damaged_log_gives_the_edits_before_the_damage_and_goes_on() {
    let (project, mut random) = (Project::new(), Rng::with_seed(3));
    let mut editor = project.open();
    let mut states = vec![text_of(&editor.scene)];
    while states.len() < 15 {
        work(&mut editor, &mut random, 1);
        states.push(text_of(&editor.scene));
        states.dedup();
    }
    drop(editor);
    let path = project.logs().into_iter().find(|path| path.extension().unwrap() == "log").unwrap();
    let sound = fs::read(&path).unwrap();
    for _ in 0..60 {
        let (mut bytes, at) = (sound.clone(), random.usize(..sound.len()));
        let is_cut = random.bool();
        if is_cut {
            bytes.truncate(at)
        } else {
            bytes[at] ^= random.u8(1..)
        }
        project.logs().iter().for_each(|log| fs::remove_file(log).unwrap());
        fs::write(&path, bytes).unwrap();

        let (scene, version) = project.load();
        let mut found = project.recovery.search(Some(&version), &Document::of(&scene));
        let count = found.unsaved.first().map_or(0, |unsaved| unsaved.edits());
        let mut editor = match found.unsaved.pop() {
            Some(unsaved) => {
                let Recovered { scene, history, warnings, .. } = unsaved.recover(scene).unwrap();
                found.warnings.extend(warnings);
                Editor { scene, history }
            }
            None => project.open(),
        };
        // Damage to the last edit's length looks like a write that was cut off, whose edit was never reported done.
        let must_be_told = !is_cut && count < states.len() - 2;
        assert!(!must_be_told || found.warnings[0].contains(".unapplied"), "damage at {at}");
        assert!(count < states.len() - 1 && text_of(&editor.scene) == states[count], "damage at {at}");
        editor.empties(None, ["After"]);
        drop(editor);
        assert_eq!(project.recoverable(), count + 1);
    }
}

#[test]
fn a_log_that_cannot_be_written_warns_once_and_editing_goes_on() {
    let project = Project::new();
    fs::write(project.folder.path().join("logs"), "in the way").unwrap();
    let mut editor = project.open();
    let warnings = ["A", "B"].map(|name| editor.apply(Operation::create(name)).warnings.len());
    assert_eq!((warnings, editor.scene.len()), ([1, 0], 2));

    fs::remove_file(project.folder.path().join("logs")).unwrap();
    project.save(&mut editor);
    editor.empties(None, ["C"]);
    drop(editor);
    assert_eq!(project.recover().outline(), "A B C");
}

#[test]
fn a_log_that_could_not_be_written_catches_up_at_the_next_edit() {
    let project = Project::new();
    fs::write(project.folder.path().join("logs"), "in the way").unwrap();
    let mut editor = project.open();
    editor.empties(None, ["A", "B"]);
    fs::remove_file(project.folder.path().join("logs")).unwrap();
    editor.empties(None, ["C", "D"]);
    drop(editor);
    assert_eq!((project.recoverable(), project.recover().outline().as_str()), (4, "A B C D"));
}

#[test]
fn undoing_and_redoing_a_large_edit_for_long_keeps_the_log_within_a_few_times_the_scene() {
    let (project, mut scene) = (Project::new(), Scene::new());
    let props: Vec<_> = (0..3000).map(|index| scene.create(&format!("Prop {index}")).unwrap()).collect();
    props.iter().for_each(|&prop| scene.insert(prop, PointLight::default()).unwrap());
    file::save(&scene, &project.path).unwrap();
    let scene_bytes = fs::metadata(&project.path).unwrap().len();

    let mut editor = project.open();
    let entities = props[1..].iter().map(|&prop| scene.uuid(prop)).collect();
    editor.apply(Operation::Delete { entities, policy: Default::default() });
    for round in 0..20 {
        editor.undo();
        editor.redo();
        // There a log that has been replaced may be listed until the thread that syncs has closed it.
        if cfg!(windows) {
            editor.history.sync_log();
        }
        let logged: u64 = project.logs().iter().filter_map(|path| Some(fs::metadata(path).ok()?.len())).sum();
        assert!(logged < 5 * scene_bytes, "{logged} bytes for a scene of {scene_bytes}, in round {round}");
    }
    editor.empties(None, ["Last"]);
    drop(editor);
    assert_eq!(project.recoverable(), 42);
    let editor = project.recover();
    assert_eq!((editor.outline().as_str(), editor.history.is_dirty()), ("Prop 0 Last", true));
}

#[test]
fn a_log_that_is_shortened_again_and_again_still_gives_the_scene() {
    for seed in 0..4 {
        let (project, mut random) = (Project::new(), Rng::with_seed(seed));
        let mut editor = project.open();
        for round in 0..4 {
            work(&mut editor, &mut random, 40);
            if round == 1 {
                project.save(&mut editor);
            }
            // Enough bytes to pass the limit, in an edit that leaves no trace.
            let mut filler = Subtrees::new();
            (0..1200).for_each(|_| _ = filler.push(Row::new(&"x".repeat(200))).unwrap());
            editor.apply(Operation::Add(filler));
            editor.undo();
            work(&mut editor, &mut random, 3);
            editor.history.jump_to(&mut editor.scene, editor.history.undo_depth().saturating_sub(5)).unwrap();
        }
        let expected = text_of(&editor.scene);
        drop(editor);
        assert_eq!(text_of(&project.recover().scene), expected, "seed {seed}");
    }
}

#[test]
fn the_log_of_an_editor_that_is_still_dying_is_waited_for() {
    let project = Project::new();
    let mut editor = project.open();
    work(&mut editor, &mut Rng::with_seed(1), 10);
    drop(editor);
    let edits = project.recoverable();

    // Under the name that another process would have given it, and with that one's lock.
    let log = project.logs().into_iter().find(|path| path.extension().unwrap() == "log").unwrap();
    let (scene_part, _) = log.file_name().unwrap().to_str().unwrap().split_once('-').unwrap();
    let others = log.with_file_name(format!("{scene_part}-1.log"));
    fs::rename(&log, &others).unwrap();
    let dying = fs::File::open(&others).unwrap();
    dying.lock().unwrap();
    assert_eq!(project.recoverable(), 0);
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(50));
        drop(dying);
    });
    assert!(edits > 0 && project.recoverable() == edits);
}
