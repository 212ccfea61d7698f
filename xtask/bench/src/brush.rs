//! The `brush` suite: opening a level of brushes, and the whole frame of dragging one face in it.
//!
//! No two of the generated brushes are alike, so that none shares a mesh with another.

use std::path::{Path, PathBuf};

use glam::{DVec3, Vec2, Vec3};
use maquette_assets::AssetId;
use maquette_history::{BrushEdit, FaceOf};
use maquette_scene::brush::BrushShape;
use maquette_scene::components::Brush;
use maquette_scene::{Place, Scene, SceneRead};
use maquette_session::{EditorSession, Input, Pointer};
use maquette_viewport::Lens;

use crate::desk::Desk;
use crate::measure::{Report, timed};
use crate::studio::{Settings, Studio};
use crate::{Result, ensure};

const FRAMES: usize = 200;
const DRAWN_FRAMES: usize = 30;
/// From one brush to the next, in metres.
const SPACING: f64 = 5.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// How many brushes to generate, or a file that has some, such as a .map
    level: String,
    /// Also times frames that are drawn, which needs a GPU
    #[arg(long)]
    draw: bool,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(arguments: &Arguments) -> Result {
    let folder = tempfile::tempdir()?;
    let mut path = PathBuf::from(&arguments.level);
    if !path.is_file() {
        path = folder.path().join("brushes.scene.ron");
        let count =
            arguments.level.replace(['_', ','], "").parse().map_err(|_| "give a number of brushes, or a file")?;
        let mut session = EditorSession::new(generate(count)?);
        session.save(Some(&path))?;
        session.finish_tasks()?;
    }

    let mut desk = Desk::new(Scene::new())?;
    let ((), opening) = timed(|| desk.frame(|session| open(session, &path)))?;
    let mut brushes = 0;
    desk.session.scene().for_each::<Brush>(|_, _| brushes += 1);
    let report = Report { suite: "brush", entities: brushes };
    report.figure("open", opening, "ms");

    let face = choose_a_face(&mut desk.session)?;
    let assets_before = desk.session.scene().assets().ids().count();
    report.repeated("drag_face", FRAMES, |run| desk.frame(|session| drag(session, face, run)))?;
    ensure(desk.session.scene().assets().ids().count() <= assets_before + 2, "the drag has left meshes behind")?;
    report.once("commit", || {
        desk.frame(|session| {
            session.commit();
            Ok(())
        })
    })?;
    time_edit_tool(&report, &mut desk, face)?;
    report.peak_memory();
    drop(desk);

    if arguments.draw {
        time_drawn_frames(&report, &path, &arguments.settings)?;
    }
    Ok(())
}

/// The same drag as a user makes it: the pointer finds a face, and then pulls it.
fn time_edit_tool(report: &Report, desk: &mut Desk, (brush, face): FaceOf) -> Result {
    let scene = desk.session.scene();
    let solid = scene.brush_in_world(scene.require(brush)?).ok_or("the brush has gone")?;
    let target = solid.polygon(face)?.center().as_vec3();
    let (eye, lens) = (target + Vec3::new(6.0, 12.0, 6.0), Lens::Perspective { fov: 45.0 });
    desk.session.move_camera(|camera, _| camera.look_at(eye, target, Vec3::Y, lens))?;
    let middle = desk.session.viewport().project(target).ok_or("the face is out of view")?;
    let mut point = |event: fn(Pointer) -> Input, pixels_up: f32| {
        desk.frame(|session| {
            session.set_tool("edit_brush")?;
            session.input(event((middle - Vec2::Y * pixels_up).into()));
            Ok(())
        })
    };

    report.once("first_hover", || point(Input::PointerMove, 0.0))?;
    report.repeated("hover_face", FRAMES, |run| point(Input::PointerMove, run as f32))?;
    point(Input::PointerDown, 0.0)?;
    report.repeated("pull_face", FRAMES, |run| point(Input::PointerMove, 5.0 + run as f32))?;
    let steps = desk.session.history().undo_depth();
    desk.frame(|session| {
        session.input(Input::Key("Enter".parse()?));
        Ok(())
    })?;
    ensure(desk.session.history().undo_depth() == steps + 1, "the pointer has pulled no face")
}

/// The camera is close to the brush, as it is for someone who drags a face.
fn time_drawn_frames(report: &Report, path: &Path, settings: &Settings) -> Result {
    let mut studio = Studio::new(EditorSession::default(), settings)?;
    report.once("first_frame", || {
        open(&mut studio.editor.session, path)?;
        Ok(studio.editor.screenshot()?)
    })?;
    let face = choose_a_face(&mut studio.editor.session)?;
    let scene = studio.editor.session.scene();
    let target = Vec3::from(scene.world(scene.require(face.0)?).translation);
    studio.aim(target + Vec3::new(6.0, 12.0, 6.0), target)?;

    report.repeated("drag_face_drawn", DRAWN_FRAMES, |run| {
        drag(&mut studio.editor.session, face, run)?;
        studio.orbit(&[], run)
    })?;
    studio.editor.session.cancel();
    // What drawing this level costs with no edit, to tell that from the drag's own cost.
    report.repeated("orbit_drawn", DRAWN_FRAMES, |run| studio.orbit(&[], run))?;
    if settings.passes {
        studio.time_passes(report, "")?;
    }
    Ok(())
}

/// Boxes on a square, with every tenth a wedge.
fn generate(count: usize) -> Result<Scene> {
    let (mut scene, mut rng) = (Scene::new(), fastrand::Rng::with_seed(1));
    let side = count.isqrt().max(1);
    for index in 0..count {
        let min = DVec3::new((index % side) as f64, 0.0, (index / side) as f64) * SPACING;
        let size = DVec3::from_array([(); 3].map(|()| f64::from(rng.u32(1000..4000)) / 1000.0));
        let shape = if index % 10 == 9 { BrushShape::Wedge } else { BrushShape::Box };
        for solid in shape.solids(min, min + size, AssetId::GRID_MATERIAL)? {
            let (transform, brush) = Brush::placed(solid);
            let id = scene.create_at(Place::ROOT, "Brush", transform)?;
            scene.insert(id, brush)?;
        }
    }
    Ok(scene)
}

fn open(session: &mut EditorSession, path: &Path) -> Result {
    session.open(path);
    session.finish_tasks()?;
    // A map's missing textures are no fault of the benchmark.
    session.take_notices();
    Ok(())
}

/// Selects a box from the middle of the level, and chooses its top.
fn choose_a_face(session: &mut EditorSession) -> Result<FaceOf> {
    let scene = session.scene();
    let top_of = |id| {
        let brush = scene.get::<Brush>(id).filter(|brush| brush.drawn && brush.is_box())?;
        Some((id, brush.faces().iter().find(|face| face.plane.normal == DVec3::Y)?.id))
    };
    let boxes = Vec::from_iter(scene.entities().filter_map(top_of));
    let &(id, top) = boxes.get(boxes.len() / 2).ok_or("the level has no brush that is a box")?;
    let face = (scene.uuid(id), top);
    session.select([id]);
    session.choose_faces(vec![face]);
    Ok(face)
}

fn drag(session: &mut EditorSession, face: FaceOf, run: usize) -> Result {
    let pull = BrushEdit::MoveFaces { faces: vec![face], distance: 0.01 * (run + 1) as f64 };
    ensure(session.preview(pull.into())?.changed, "the face did not move")
}
