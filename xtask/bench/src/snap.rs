//! The `snap` suite: finding what to snap to, and whole frames that hide things.

use glam::{Vec2, Vec3};
use maquette_assets::{AssetId, Mesh, MeshData, Part, Topology};
use maquette_history::Operation;
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Scene, SceneRead};
use maquette_session::{EditorSession, SnapTo};
use maquette_viewport::Lens;

use crate::city::City;
use crate::desk::{Desk, apply};
use crate::measure::Report;
use crate::{Result, ensure};

const RUNS: usize = 100;
/// Vertices each way, for 300,000 triangles.
const TERRAIN_SIDE: u32 = 389;
const LAYER: &str = "Block";

pub fn run(entities: usize) -> Result {
    let report = Report { suite: "snap", entities };
    let mut scene = Scene::new();
    let city = City::build(&mut scene, entities, Some(MeshRenderer::default()))?;
    let mut desk = Desk::new(scene)?;
    let middle = Vec3::from(desk.session.scene().world(city.middle()).translation);
    searches(&mut desk.session, "city_near", middle, 25.0, &report)?;
    searches(&mut desk.session, "city_far", middle, 500.0, &report)?;
    hiding(&mut desk, &city, &report)?;

    let mut session = EditorSession::new(terrain()?);
    searches(&mut session, "terrain_near", Vec3::ZERO, 10.0, &report)?;
    searches(&mut session, "terrain_far", Vec3::ZERO, 400.0, &report)
}

/// The first search of all also builds the trees.
fn searches(session: &mut EditorSession, case: &str, target: Vec3, distance: f32, report: &Report) -> Result {
    let mut camera = *session.camera();
    camera.look_at(target + Vec3::new(0.4, 0.6, 0.7) * distance, target, Vec3::Y, Lens::Perspective { fov: 45.0 })?;
    session.move_camera(|present, _| *present = camera);
    let middle = session.viewport().project(target).ok_or("the target is out of view")?;
    report.once(&format!("{case}_first"), || Ok(session.snap_point(middle, SnapTo::Vertex)))?;
    for (name, to) in [("vertex", SnapTo::Vertex), ("edge", SnapTo::Edge), ("surface", SnapTo::Surface)] {
        let mut found = 0;
        report.repeated(&format!("{case}_{name}"), RUNS, |run| {
            let at = middle + Vec2::from_angle(run as f32) * run as f32 * 0.5;
            found += usize::from(session.snap_point(at, to).is_some());
            Ok(())
        })?;
        ensure(found > 0, "nothing was snapped to")?;
    }
    Ok(())
}

/// Each case is of one block of 100 entities.
fn hiding(desk: &mut Desk, city: &City, report: &Report) -> Result {
    let block = desk.session.scene().uuid(city.middle());
    desk.frame(|session| apply(session, Operation::MoveToLayer(vec![block], Some(LAYER.to_owned()))))?;
    let mut toggled = |case, set_hidden: &dyn Fn(&mut EditorSession, bool) -> Result| {
        report.repeated(case, RUNS, |run| {
            desk.frame(|session| set_hidden(session, run % 2 == 0))?;
            ensure((desk.session.hidden_count() > 0) == (run % 2 == 0), "nothing was hidden or shown")
        })
    };
    toggled("hide_block", &|session, is_hidden| {
        session.set_hidden(&[block], is_hidden);
        Ok(())
    })?;
    toggled("hide_layer", &|session, is_hidden| Ok(session.set_layer_hidden(Some(LAYER), is_hidden)?))?;

    desk.session.select(city.roots.iter().copied());
    let mut measure = || ensure(desk.session.selection_size().is_some(), "the selection has no size");
    report.once("size_of_all_first", &mut measure)?;
    report.repeated("size_of_all_again", RUNS, |_| measure())
}

/// Rolling ground, 100 m across.
fn terrain() -> Result<Scene> {
    let side = TERRAIN_SIDE;
    let corner = |at: u32| {
        let [x, z] = [at % side, at / side].map(|step| step as f32 / side as f32 * 100.0 - 50.0);
        Vec3::new(x, (x * 0.9).sin() * (z * 0.7).cos(), z)
    };
    let positions = Vec::from_iter((0..side * side).map(corner));
    let squares = (0..side * (side - 1)).filter(|at| at % side != side - 1);
    let indices = Vec::from_iter(squares.flat_map(|at| [at, at + side, at + 1, at + 1, at + side, at + side + 1]));
    let parts = vec![Part::new(Topology::Triangles, 0..indices.len() as u32, None)];
    let normals = vec![Vec3::Y; positions.len()];
    let mesh = Mesh::new(MeshData { positions, normals, parts, indices, ..Default::default() })?;

    let (mut scene, asset) = (Scene::new(), AssetId::random());
    scene.assets_mut().insert(asset, "Terrain", None, mesh);
    let id = scene.create("Terrain")?;
    scene.insert(id, MeshRenderer::new(asset))?;
    Ok(scene)
}
