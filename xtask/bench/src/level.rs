//! The `level` suite: a glTF level is opened as the editor opens it, and drawn from the air and from the street.
//!
//! The cameras suit a level of about 400 m square round the origin, with a street along Z.

use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3, vec3};
use maquette_assets::{AssetId, Mesh, MeshData};
use maquette_cache::Cache;
use maquette_history::Operation;
use maquette_interchange::Progress;
use maquette_scene::{Anchor, ComponentValue, Scene, SceneRead};
use maquette_session::{Command, EditorSession, ImportOptions};
use serde_json::Value;

use crate::measure::{Report, timed};
use crate::studio::{RUNS, SIZE, Settings, Studio};
use crate::{Result, ensure, sets};

/// Each one's name, eye and target.
const VIEWS: [(&str, Vec3, Vec3); 2] =
    [("aerial", vec3(0.0, 180.0, 260.0), Vec3::ZERO), ("street", vec3(0.0, 1.7, 0.0), vec3(2.0, 1.7, -20.0))];
const SHADOW_DISTANCE: f32 = 600.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb or .gltf file
    file: PathBuf,
    /// Adds four shadow cascades
    #[arg(value_parser = ["shadows"])]
    shadows: Option<String>,
    #[command(flatten)]
    settings: Settings,
    /// Saves each view as PREFIX-aerial.png and so on
    #[arg(long, value_name = "PREFIX")]
    screenshots: Option<String>,
    /// Also times the longest frame while this model is imported, reloaded and placed
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result {
    let folder = tempfile::tempdir()?;
    let cache_folder = folder.path().join("cache");
    let (studio, report) = first_frame(arguments, Cache::open(&cache_folder), "first_frame")?;
    // That ends the renderer and the cache's writes, so only the folder is left for the second time.
    time_frames(studio, &report, arguments, folder.path())?;

    let cache = Cache::open(&cache_folder);
    first_frame(arguments, cache.clone(), "first_frame_cached")?;
    report.figure("first_frame_cached/hits", cache.lookups().hits as f64, "entries");
    report.figure("first_frame_cached/misses", cache.lookups().misses as f64, "entries");
    Ok(())
}

/// Opens the level in a new editor, and waits for its whole picture.
fn first_frame(arguments: &Arguments, cache: Cache, case: &str) -> Result<(Studio, Report)> {
    let mut session = EditorSession::default();
    session.set_cache(cache);
    let mut studio = Studio::new(session, &arguments.settings)?;
    let ((), opening) = timed(|| open(&mut studio.editor.session, arguments))?;
    let (_, eye, target) = VIEWS[0];
    studio.aim(eye, target)?;
    let (_, drawing) = timed(|| Ok(studio.editor.screenshot()?))?;
    let report = Report { suite: "level", entities: studio.editor.session.scene().len() };
    report.figure(case, opening + drawing, "ms");
    report.figure(&format!("{case}/open"), opening, "ms");
    Ok((studio, report))
}

fn time_frames(mut studio: Studio, report: &Report, arguments: &Arguments, folder: &Path) -> Result {
    for (name, eye, target) in VIEWS {
        studio.aim(eye, target)?;
        report.figure(name, studio.frame_time(&[])?, "ms");
        if arguments.settings.passes {
            studio.time_passes(report, &format!("{name}/"))?;
        }
        if let Some(prefix) = &arguments.screenshots {
            studio.save_picture(format!("{prefix}-{name}.png").as_ref())?;
        }
    }
    report.peak_memory();
    time_changes(&mut studio, report, arguments, folder)
}

/// Each but the last is the longest frame from the change until it is drawn.
fn time_changes(studio: &mut Studio, report: &Report, arguments: &Arguments, folder: &Path) -> Result {
    let (_, eye, target) = VIEWS[0];
    studio.aim(eye, target)?;
    let (id, session) = (AssetId::random(), &mut studio.editor.session);
    let assign_to = session.selected();
    session.apply(Operation::CreateMaterial { id, name: "Own".into(), material: Box::default(), assign_to })?;
    let editing = longest_frame(studio, |session, run| {
        let value = Value::from(1.0 / (run + 1) as f32);
        session.apply(Operation::SetMaterialField { id, path: "metallic".into(), value })?;
        Ok(())
    })?;
    report.figure("edit_material", editing, "ms");

    if let Some(model) = &arguments.import {
        time_model(studio, report, model, &folder.join("model.glb"))?;
    }
    studio.editor.session.run(Command::SelectAll)?;
    report.figure("aerial_all_selected", studio.frame_time(&[])?, "ms");
    Ok(())
}

/// Imports a copy of `model`, writes the copy again at twice the size as an artist might, and then places it.
fn time_model(studio: &mut Studio, report: &Report, model: &Path, copy: &Path) -> Result {
    write_scaled(model, 1.0, copy)?;
    let entities = studio.editor.session.scene().len();
    studio.editor.session.import(copy, ImportOptions::default());
    report.figure("import", longest_frame(studio, |_, _| Ok(()))?, "ms");
    ensure(studio.editor.session.scene().len() > entities, "nothing was imported")?;

    write_scaled(model, 2.0, copy)?;
    let revision = studio.editor.session.scene().assets().revision();
    studio.editor.session.reload_changed_assets();
    report.figure("reload", longest_frame(studio, |_, _| Ok(()))?, "ms");
    ensure(studio.editor.session.scene().assets().revision() > revision, "nothing was reloaded")?;

    // The search alone, which a frame's time would hide. The first ray builds the index.
    let session = &mut studio.editor.session;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut search = || {
        let at = SIZE * (0.3 + 0.4 * Vec2::new(rng.f32(), rng.f32()));
        ensure(session.spot_at(at).is_some(), "there is nothing under the pointer")
    };
    report.once("surface_first", &mut search)?;
    report.repeated("surface", 10_000, |_| search())?;

    let entities = session.scene().len();
    session.start_placing(copy);
    session.place_at(SIZE / 2.0);
    let (mut longest, mut frames) = (0.0_f64, 0);
    while frames < RUNS || studio.editor.session.task().is_some() {
        longest = longest.max(timed(|| studio.frame())?.1);
        frames += 1;
    }
    studio.editor.session.stop_placing();
    report.figure("place", longest, "ms");
    ensure(studio.editor.session.scene().len() > entities, "nothing was placed")
}

fn write_scaled(model: &Path, scale: f32, copy: &Path) -> Result {
    let mut scene = maquette_interchange::open(model, Scene::new().registry(), &Progress::new())?.scene;
    let assets = scene.assets_mut();
    for id in Vec::from_iter(assets.ids()) {
        let (Some(mesh), Some(source)) = (assets.mesh(id), assets.source(id).cloned()) else { continue };
        let positions = mesh.positions.iter().map(|position| position * scale).collect();
        let scaled = Mesh::new(MeshData { positions, ..MeshData::clone(mesh) })?;
        assets.insert(id, source.name(), Some(source.clone()), scaled);
    }
    maquette_interchange::write(&scene, copy)?;
    Ok(())
}

/// Of a run of frames that lasts until a good while after the session's tasks have ended.
fn longest_frame(studio: &mut Studio, mut change: impl FnMut(&mut EditorSession, usize) -> Result) -> Result<f64> {
    let mut longest = 0.0_f64;
    let mut quiet_frames = 0;
    for run in 0.. {
        let ((), time) = timed(|| {
            change(&mut studio.editor.session, run)?;
            studio.orbit(&[], run % RUNS)
        })?;
        longest = longest.max(time);
        quiet_frames += usize::from(studio.editor.session.task().is_none());
        if quiet_frames == RUNS {
            break;
        }
    }
    Ok(longest)
}

/// Opens the level, gives it a sun, and selects one of its props so that there is an outline to draw.
fn open(session: &mut EditorSession, arguments: &Arguments) -> Result {
    session.open(&arguments.file);
    session.finish_tasks()?;
    let (transform, light) = sets::sun(arguments.shadows.is_some(), SHADOW_DISTANCE);
    session.apply(Operation::create_at(Anchor::default(), "Sun", transform, vec![ComponentValue::new(light)?]))?;
    let scene = session.scene();
    let prop = scene.entities().nth(scene.len() / 2);
    session.select(prop);
    Ok(())
}
