//! Searches against a plain, slow one, and the work that they do.

use fastrand::Rng;
use glam::{Vec2, Vec3};
use maquette_assets::{AssetId, Mesh, MeshData, Part, Primitive, Topology};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Place, Scene, SceneRead, Transform};
use maquette_viewport::Lens;

use super::search::Search;
use super::*;

fn add(scene: &mut Scene, mesh: AssetId, transform: Transform) -> EntityId {
    let id = scene.create_at(Place::ROOT, "Thing", transform).unwrap();
    scene.insert(id, MeshRenderer::new(mesh)).unwrap();
    id
}

fn look(session: &mut EditorSession, eye: Vec3, target: Vec3, lens: Lens) {
    session.move_camera(|camera, _| camera.look_at(eye, target, Vec3::Y, lens).unwrap());
    session.update(0.0);
}

fn looking_at_the_origin(scene: Scene, eye: Vec3) -> EditorSession {
    let mut session = EditorSession::new(scene);
    look(&mut session, eye, Vec3::ZERO, Lens::Perspective { fov: 45.0 });
    session
}

fn snap_near(session: &mut EditorSession, point: Vec3, nudge: Vec2, to: SnapTo) -> Option<Vec3> {
    let at = session.viewport().project(point).unwrap() + nudge;
    session.snap_point(at, to).map(|snapped| snapped.point)
}

/// A square from −1 to 1 that faces up, with `side` vertices each way at the heights that `height` gives.
fn ground(side: u32, mut height: impl FnMut() -> f32) -> Mesh {
    let across = |step: u32| step as f32 / (side - 1) as f32 * 2.0 - 1.0;
    let positions =
        Vec::from_iter((0..side * side).map(|at| Vec3::new(across(at % side), height(), across(at / side))));
    let squares = (0..side * (side - 1)).filter(|at| at % side != side - 1);
    let indices = Vec::from_iter(squares.flat_map(|at| [at, at + side, at + 1, at + 1, at + side, at + side + 1]));
    let parts = vec![Part::new(Topology::Triangles, 0..indices.len() as u32, None)];
    let normals = vec![Vec3::Y; positions.len()];
    Mesh::new(MeshData { positions, normals, parts, indices, ..Default::default() }).unwrap()
}

fn add_ground(scene: &mut Scene, mesh: Mesh) {
    let asset = AssetId::random();
    scene.assets_mut().insert(asset, "Ground", None, mesh);
    add(scene, asset, Transform::IDENTITY);
}

#[test]
fn a_corner_is_found_from_beside_the_mesh_and_not_from_behind_it_or_from_afar() {
    let mut scene = Scene::new();
    add(&mut scene, Primitive::Cube.id(), Transform::IDENTITY);
    let mut session = looking_at_the_origin(scene, Vec3::new(2.0, 3.0, 5.0));
    let outermost = Vec3::new(0.5, 0.5, -0.5);
    assert_eq!(snap_near(&mut session, outermost, Vec2::new(8.0, -8.0), SnapTo::Vertex), Some(outermost));
    assert_eq!(snap_near(&mut session, outermost, Vec2::new(8.0, -8.0), SnapTo::Surface), None);
    assert_eq!(snap_near(&mut session, outermost, Vec2::new(12.0, -12.0), SnapTo::Vertex), None);
    assert_eq!(snap_near(&mut session, Vec3::splat(-0.5), Vec2::ZERO, SnapTo::Vertex), None);

    // From the front, each far corner lies exactly behind a near one.
    look(&mut session, Vec3::Z * 5.0, Vec3::ZERO, Lens::Orthographic { height: 4.0 });
    assert_eq!(snap_near(&mut session, outermost, Vec2::new(3.0, -2.0), SnapTo::Vertex), Some(Vec3::splat(0.5)));
}

#[test]
fn an_edge_is_a_crease_or_a_border_and_never_a_line_across_a_flat_face() {
    let mut scene = Scene::new();
    add(&mut scene, Primitive::Cube.id(), Transform::at(Vec3::X * 2.0));
    add_ground(&mut scene, ground(20, || 0.0));
    let mut session = looking_at_the_origin(scene, Vec3::new(1.0, 4.0, 5.0));
    for flat in [Vec3::new(2.0, 0.5, 0.0), Vec3::new(2.0, 0.0, 0.5), Vec3::new(0.2, 0.0, 0.1)] {
        assert_eq!(snap_near(&mut session, flat, Vec2::ZERO, SnapTo::Edge), None);
    }
    for on_edge in [Vec3::new(2.2, 0.5, 0.5), Vec3::new(1.5, 0.5, -0.2), Vec3::new(0.33, 0.0, 1.0)] {
        let found = snap_near(&mut session, on_edge, Vec2::ZERO, SnapTo::Edge).unwrap();
        assert!(found.abs_diff_eq(on_edge, 1e-4), "{found} is not {on_edge}");
    }
}

#[test]
fn among_random_meshes_it_finds_the_vertex_that_trying_them_all_does() {
    let (mut rng, mut found) = (Rng::with_seed(5), 0);
    for round in 0..12 {
        let middle = if round % 3 == 2 { Vec3::new(3000.0, 0.0, -2000.0) } else { Vec3::ZERO };
        let mut random = || Vec3::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0));
        let mut scene = Scene::new();
        for index in 0..14 {
            let shape = if index == 0 { Primitive::Cylinder } else { Primitive::Cube };
            let place = Transform::at(middle + random() * 2.0).with_rotation(random() * 180.0);
            add(&mut scene, shape.id(), place.with_scale(random().signum() + random() * 0.5));
        }
        let mut session = EditorSession::new(scene);
        let lens = if round % 2 == 0 { Lens::Perspective { fov: 60.0 } } else { Lens::Orthographic { height: 9.0 } };
        look(&mut session, middle + random().normalize() * 8.0, middle, lens);

        let (viewport, scene) = (*session.viewport(), session.scene());
        let vertices_of = |id| {
            let mesh = scene.assets().mesh_or_placeholder(scene.get::<MeshRenderer>(id).unwrap().mesh);
            mesh.positions.iter().map(move |&vertex| scene.world(id).transform_point3(vertex))
        };
        let vertices = Vec::from_iter(scene.entities().flat_map(vertices_of));
        // How far behind the first surface each is. What is barely behind may count either way.
        let mut sunk = |vertex: Vec3| {
            let hit = session.surface_along(viewport.ray(viewport.project(vertex).unwrap()), |_| false);
            hit.map_or(0.0, |hit| viewport.camera().depth(vertex) - viewport.camera().depth(hit.point))
        };
        let vertices = Vec::from_iter(vertices.into_iter().map(|vertex| (vertex, sunk(vertex))));
        for _ in 0..40 {
            let near = vertices[rng.usize(..vertices.len())].0;
            let at = viewport.project(near).unwrap() + Vec2::new(rng.f32() - 0.5, rng.f32() - 0.5) * 24.0;
            let distance = |vertex| viewport.project(vertex).unwrap().distance(at);
            let in_sight = vertices.iter().filter(|(_, sunk)| *sunk < 1e-4);
            let least = in_sight.map(|&(vertex, _)| distance(vertex)).fold(f32::INFINITY, f32::min);
            let Some(snapped) = session.snap_point(at, SnapTo::Vertex) else {
                assert!(least > 13.9, "round {round} missed one at {least}");
                continue;
            };
            let &(_, sunk) = vertices.iter().find(|(vertex, _)| *vertex == snapped.point).unwrap();
            assert!(sunk < 0.15 && distance(snapped.point) < least + 0.1, "round {round}: {sunk} {least}");
            found += 1;
        }
    }
    assert!(found > 150, "{found}");
}

#[test]
fn a_dense_mesh_costs_few_triangles_in_sight_from_afar_and_behind_a_wall() {
    let (mut scene, mut rng) = (Scene::new(), Rng::with_seed(2));
    add_ground(&mut scene, ground(160, || rng.f32() * 0.01));
    let wall = add(&mut scene, Primitive::Cube.id(), Transform::at(Vec3::Y * 2.0));
    let mut session = EditorSession::new(scene);
    for (height, has_wall) in [(4.0, false), (200.0, false), (4.0, true)] {
        look(&mut session, Vec3::new(0.0, height, 0.2), Vec3::ZERO, Lens::Perspective { fov: 45.0 });
        let viewport = *session.viewport();
        let is_skipped = |id| id == wall && !has_wall;
        let scenes = [session.followers.solids(session.document.scene(), &is_skipped)];
        for to in [SnapTo::Vertex, SnapTo::Edge] {
            let mut search = Search::new(&scenes, &viewport, viewport.project(Vec3::ZERO).unwrap() + 0.7);
            assert_eq!(search.nearest(to, &|_| true).is_none(), has_wall);
            assert!(search.triangles_tried < 600, "{} from {height} m", search.triangles_tried);
        }
    }
}
