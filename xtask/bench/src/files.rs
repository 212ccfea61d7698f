//! The `files` and `materials` suites: what the number of files behind a level costs.
//!
//! Each case runs in a session of its own with the recovery log on, and lasts until its first snapshot is written.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};

use glam::Vec3;
use maquette_assets::{AssetId, Material};
use maquette_history::{Operation, copy};
use maquette_interchange::{Model, Progress, faults};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Place, Scene, SceneRead, Transform, Uuid};
use maquette_session::{EditorSession, ImportOptions, Severity};
use maquette_snapshot::{Snapshot, Stamp};
use maquette_viewport::Placement;
use serde_json::{Value, json};

use crate::measure::{Report, median, timed};
use crate::{Result, ensure};

const RUNS: usize = 3;
const FILES_PER_FOLDER: usize = 1000;

/// A session with no panels, as a script has.
struct Editor {
    session: EditorSession,
    snapshot: Snapshot,
}

impl Editor {
    fn new(logs: &Path) -> Result<Self> {
        let mut session = EditorSession::default();
        session.keep_recovery_logs(logs);
        session.new_scene();
        session.place_viewport(Placement::sized(1280.0, 1080.0))?;
        Ok(Self { session, snapshot: Snapshot::default() })
    }

    /// One frame that starts with `edit`, and waits for the tasks that it starts.
    fn frame(&mut self, edit: impl FnOnce(&mut EditorSession) -> Result) -> Result {
        let Self { session, snapshot } = self;
        edit(session)?;
        session.finish_tasks()?;
        session.update(1.0 / 60.0);
        let last = snapshot.stamp.sequence;
        black_box(session.write_snapshot(Stamp { sequence: last + 1, acknowledged: last }, snapshot));
        match session.take_notices().into_iter().find(|notice| notice.severity > Severity::Info) {
            Some(notice) => Err(notice.text.into()),
            None => Ok(()),
        }
    }

    fn open(&mut self, path: &Path) -> Result {
        self.frame(|session| {
            session.open(path);
            Ok(())
        })
    }
}

/// A project folder, and the level of `files` assets in it.
struct Project {
    report: Report,
    folder: tempfile::TempDir,
    files: usize,
}

impl Project {
    fn new(suite: &'static str, files: usize) -> Result<Self> {
        let project = Self { report: Report { suite, entities: files }, folder: tempfile::tempdir()?, files };
        // This is all that makes a folder a repository to the importers.
        fs::create_dir(project.folder.path().join(".git"))?;
        Ok(project)
    }

    /// A path in the project, whose folder is there.
    fn path(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().ok_or("the path has no folder")?)?;
        Ok(path)
    }

    /// Times `work` in a new editor with the logs of its run, and checks that it leaves the whole level there.
    fn time(&self, case: &str, logs: &str, work: impl Fn(&mut Editor) -> Result) -> Result {
        let time = median(RUNS, |run| {
            let mut editor = Editor::new(&self.path(&format!("logs/{logs} {run}"))?)?;
            let ((), time) = timed(|| work(&mut editor))?;
            let scene = editor.session.scene();
            ensure(scene.used_assets().count() >= self.files && faults(scene).is_empty(), "assets are missing")?;
            Ok(time)
        })?;
        self.report.figure(case, time, "ms");
        Ok(())
    }

    /// Each run goes to a folder of its own outside the project, so that every sidecar is written. Those of a `.luth`
    /// keep the disk busy long after, so that case should come last.
    fn time_export(&self, editor: &mut Editor, extension: &str) -> Result {
        let folders = (0..RUNS).map(|_| tempfile::tempdir()).collect::<std::io::Result<Vec<_>>>()?;
        self.report.repeated(&format!("export_{extension}"), RUNS, |run| {
            let path = folders[run].path().join("level").with_extension(extension);
            editor.frame(|session| Ok(session.save(Some(&path))?))
        })
    }

    /// The cases that start from a level which is open.
    fn time_writing(&self, editor: &mut Editor, level: &Path) -> Result {
        self.report.repeated("save", RUNS, |_| editor.frame(|session| Ok(session.overwrite(Some(level))?)))?;
        self.time_export(editor, "glb")?;
        self.time_export(editor, "gltf")?;
        let scene = editor.session.scene();
        self.report.repeated("validate", RUNS, |_| ensure(faults(scene).is_empty(), "the level has faults"))?;
        let roots = Vec::from_iter(scene.roots().map(|root| scene.uuid(root)));
        self.time("copy_and_paste", "paste", |other| {
            other.frame(|session| Ok(session.paste(&copy(scene, &roots)?).map(drop)?))
        })
    }
}

pub fn run_models(files: usize) -> Result {
    let project = Project::new("files", files)?;
    let models = (0..files).map(|number| write_model(&project, number)).collect::<Result<Vec<_>>>()?;
    let import_all = |editor: &mut Editor| {
        for path in &models {
            let model = Model::load(path, &Progress::new())?;
            editor.frame(|session| Ok(session.add_model(&model, ImportOptions::default()).map(drop)?))?;
        }
        Ok(())
    };
    project.time("import", "unsaved", import_all)?;
    // Each run of the imports has left its log, as a crash would.
    project.time("recover", "unsaved", |editor| {
        editor.frame(|session| {
            session.find_unsaved();
            session.recover();
            Ok(())
        })
    })?;

    let (mut editor, level) = (Editor::new(&project.path("logs/level")?)?, project.path("levels/level.scene.ron")?);
    import_all(&mut editor)?;
    project.time_writing(&mut editor, &level)?;
    project.time("open", "open", |editor| editor.open(&level))?;
    project.time_export(&mut editor, "luth")?;
    project.report.peak_memory();
    Ok(())
}

/// A cube with a material of its own.
fn write_model(project: &Project, number: usize) -> Result<PathBuf> {
    let (mut scene, paint) = (Scene::new(), AssetId::random());
    let roughness = number as f32 / project.files as f32;
    scene.assets_mut().insert(paint, "Paint", None, Material { roughness, ..Material::default() });
    let body = scene.create_at(Place::ROOT, "Body", Transform::at(Vec3::X * number as f32))?;
    scene.insert(body, MeshRenderer::default().with_material(paint))?;
    let path = project.path(&format!("kit/{}/prop {number}.glb", number / FILES_PER_FOLDER))?;
    maquette_interchange::write(&scene, &path)?;
    Ok(path)
}

pub fn run_materials(files: usize) -> Result {
    const LUTH_CUBE: &str = "fd7f6b5d-9d15-4112-9a9f-b682bf62ca40";
    let project = Project::new("materials", files)?;
    let describe = |name: &str| -> Result<Uuid> {
        let uuid = Uuid::new_v4();
        fs::write(project.path(&format!("{name}.meta"))?, json!({"version": 1, "uuid": uuid}).to_string())?;
        Ok(uuid)
    };
    image::RgbaImage::new(4, 4).save(project.path("assets/grain.png")?)?;
    let grain = describe("assets/grain.png")?;
    let mut entities = Vec::new();
    for number in 0..files {
        let name = format!("assets/materials/{}/paint {number}.mat", number / FILES_PER_FOLDER);
        let material = json!({"roughness": number as f32 / files as f32, "textures": [{"type": 0, "uuid": grain}]});
        fs::write(project.path(&name)?, material.to_string())?;
        entities.push(json!({"meshRenderer": {"modelUUID": LUTH_CUBE, "materialUUID": describe(&name)?}}));
    }
    let (luth, level) = (project.path("assets/scenes/level.luth")?, project.path("levels/level.scene.ron")?);
    fs::write(&luth, json!({"version": 1, "entities": entities}).to_string())?;
    project.time("open_luth", "luth", |editor| editor.open(&luth))?;

    let mut editor = Editor::new(&project.path("logs/level")?)?;
    editor.open(&luth)?;
    project.time_writing(&mut editor, &level)?;
    project.time("open", "open", |editor| editor.open(&level))?;
    time_one_edit(&project.report, &mut editor)?;
    project.time_export(&mut editor, "luth")?;
    project.report.peak_memory();
    Ok(())
}

/// Only a material that was made in the editor can be edited, so one entity is given such a material first.
fn time_one_edit(report: &Report, editor: &mut Editor) -> Result {
    const EDITS: usize = 200;
    let (id, scene) = (AssetId::random(), editor.session.scene());
    let assign_to = Vec::from_iter(scene.roots().take(1).map(|root| scene.uuid(root)));
    let create = Operation::CreateMaterial { id, name: "Own".into(), material: Box::default(), assign_to };
    editor.frame(|session| crate::desk::apply(session, create))?;
    report.repeated("edit_one", EDITS, |run| {
        let edit =
            Operation::SetMaterialField { id, path: "metallic".into(), value: Value::from(1.0 / (run + 1) as f32) };
        editor.frame(|session| crate::desk::apply(session, edit))
    })
}
