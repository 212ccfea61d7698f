//! The `scatter` suite: props over a tiled terrain with spacing on, and then a stroke of the brush among them.
//!
//! The terrain grows with the count, so that it ends up equally full.

use std::path::{Path, PathBuf};

use glam::Vec3;
use maquette_assets::Primitive;
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Place, Scene, Transform, file};
use maquette_session::{EditorSession, Input, Modifiers, Pointer};
use maquette_viewport::Placement;
use serde_json::json;

use crate::measure::{Report, median, middle_of, timed};
use crate::{Result, ensure};

const RUNS: usize = 5;
const SPACING_METRES: f32 = 1.0;
/// About a third of what could ever fit.
const SQUARE_METRES_A_PROP: f32 = 4.0;
const TILE_METRES: f32 = 20.0;
const STROKE_FRAMES: usize = 200;

pub fn run(props: usize) -> Result {
    let report = Report { suite: "scatter", entities: props };
    let folder = tempfile::tempdir()?;
    let paths = [write_prop(folder.path(), "Rock")?, write_prop(folder.path(), "Bush")?];

    let whole = median(RUNS, |_| scattering(&mut terrain(props)?, &paths, props))?;
    let tenth = median(RUNS, |_| scattering(&mut terrain(props.div_ceil(10))?, &paths, props.div_ceil(10)))?;
    report.figure("surfaces", whole, "ms");
    report.figure("surfaces_tenth", tenth, "ms");
    report.figure("surfaces_over_tenth", whole / tenth, "ratio");

    // The brush's props are of another kind, so that those which are there leave it room.
    let flower = write_prop(folder.path(), "Flower")?;
    let mut session = terrain(props)?;
    report.figure("stroke_frame_bare", stroking(&mut session, &flower)?, "ms");
    session.undo()?;
    scattering(&mut session, &paths, props)?;
    report.figure("stroke_frame", stroking(&mut session, &flower)?, "ms");
    report.peak_memory();
    Ok(())
}

/// A root and a mesh, as a small model has.
fn write_prop(folder: &Path, name: &str) -> Result<PathBuf> {
    let mut scene = Scene::new();
    let root = scene.create(name)?;
    let body = scene.create_at(Place::under(root), "Body", Transform::IDENTITY.with_scale(Vec3::splat(0.2)))?;
    scene.insert(body, MeshRenderer::new(Primitive::Cube.id()))?;
    let path = folder.join(format!("{name}.scene.ron"));
    file::save(&scene, &path)?;
    Ok(path)
}

fn terrain(props: usize) -> Result<EditorSession> {
    let side = ((props as f32 * SQUARE_METRES_A_PROP).sqrt() / TILE_METRES).ceil().max(1.0) as usize;
    let tile_metres = (props as f32 * SQUARE_METRES_A_PROP).sqrt().max(TILE_METRES) / side as f32;
    let mut scene = Scene::new();
    let root = scene.create("Terrain")?;
    for index in 0..side * side {
        let cell = Vec3::new((index % side) as f32, 0.0, (index / side) as f32) - (side - 1) as f32 / 2.0;
        let pose = Transform::at((cell * tile_metres).with_y(-0.5)).with_scale(Vec3::splat(tile_metres).with_y(1.0));
        let tile = scene.create_at(Place::under(root), "Tile", pose)?;
        scene.insert(tile, MeshRenderer::new(Primitive::Cube.id()))?;
    }
    Ok(EditorSession::new(scene))
}

/// The time of the op, through to the followers of the scene.
fn scattering(session: &mut EditorSession, paths: &[PathBuf], count: usize) -> Result<f64> {
    // Reading the files takes the same time for any count, and would flatter the ratio.
    let _loaded = paths.iter().map(|path| session.load_prefab(path)).collect::<std::result::Result<Vec<_>, _>>()?;
    let arguments = json!({
        "paths": paths, "on": ["Terrain"], "count": count, "seed": 7,
        "spacing": SPACING_METRES, "yaw": [0, 360], "scale": [0.8, 1.2], "numbered": true,
    });
    let (reply, time) = timed(|| session.call_op("scatter", arguments))?;
    ensure(reply["roots"].as_array().is_some_and(|roots| roots.len() == count), "not all the props fitted")?;
    Ok(time)
}

/// The median frame of one stroke across the view.
fn stroking(session: &mut EditorSession, prop: &Path) -> Result<f64> {
    session.place_viewport(Placement::sized(1280.0, 720.0))?;
    session.set_tool_settings("scatter", &json!({ "props": [prop], "density": 8, "spacing": 0.1 }))?;
    session.set_tool("scatter")?;
    session.update(0.0);
    session.finish_tasks()?;
    session.update(0.0);

    let before = session.scene().len();
    let viewport = *session.viewport();
    let pointer = |frame: usize| -> Result<Pointer> {
        let point = Vec3::X * (frame as f32 / STROKE_FRAMES as f32 - 0.5) * 8.0;
        Ok(Pointer::new(viewport.project(point).ok_or("the stroke is out of view")?, Modifiers::NONE))
    };
    session.input(Input::PointerDown(pointer(0)?));
    session.update(0.0);
    let mut frames = Vec::new();
    for frame in 1..=STROKE_FRAMES {
        session.input(Input::PointerMove(pointer(frame)?));
        let ((), time) = timed(|| {
            session.update(0.0);
            Ok(())
        })?;
        frames.push(time);
    }
    session.input(Input::PointerUp(pointer(STROKE_FRAMES)?));
    session.update(0.0);
    ensure(session.scene().len() > before + STROKE_FRAMES, "the stroke added too few props")?;
    Ok(middle_of(frames))
}
