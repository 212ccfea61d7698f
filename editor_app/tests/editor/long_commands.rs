//! Commands that go on as tasks in a window: they can be cancelled, and lose no edit that is made meanwhile.

use std::time::{Duration, Instant};

use glam::Vec3;
use maquette_assets::{AssetId, Mesh, MeshData, Part, Topology};
use maquette_history::Operation;
use maquette_physics::{Filter, FitShape, Physics};
use maquette_scene::components::{Collider, MeshRenderer, Motion};
use maquette_scene::{Place, Scene, SceneRead, Transform, Uuid};
use maquette_session::{Command, EditorSession, PlayState, TaskKind};

/// A window's session on level ground of 45,000 triangles, with `props` selected cubes 3 m above it.
fn field(props: u16) -> (EditorSession, Uuid, Vec<Uuid>) {
    const SIDE: u32 = 151;
    let corner = |index: u32| Vec3::new((index % SIDE) as f32 - 75.0, 0.0, (index / SIDE) as f32 - 75.0);
    let squares = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE != SIDE - 1);
    let indices = Vec::from_iter(squares.flat_map(|at| [at, at + SIDE, at + 1, at + 1, at + SIDE, at + SIDE + 1]));
    let data = MeshData {
        positions: (0..SIDE * SIDE).map(corner).collect(),
        normals: vec![Vec3::Y; (SIDE * SIDE) as usize],
        parts: vec![Part::new(Topology::Triangles, 0..indices.len() as u32, None)],
        indices,
        ..Default::default()
    };
    let (mut scene, mesh) = (Scene::new(), AssetId::random());
    scene.assets_mut().insert(mesh, "Ground", None, Mesh::new(data).unwrap());
    let mut add = |name: &str, position: Vec3, renderer: MeshRenderer| {
        let id = scene.create_at(Place::ROOT, name, Transform::at(position)).unwrap();
        scene.insert(id, renderer).unwrap();
        scene.uuid(id)
    };
    let ground = add("Ground", Vec3::NEG_Y, MeshRenderer::new(mesh));
    let spot = |index: u16| Vec3::new(f32::from(index % 50) * 1.4, 2.0, f32::from(index / 50) * 1.4);
    let props = Vec::from_iter((0..props).map(|index| add("Prop", spot(index), MeshRenderer::default())));

    let mut session = EditorSession::new(scene);
    session.run_long_commands_as_tasks();
    session.select(Vec::from_iter(props.iter().filter_map(|&uuid| session.scene().find(uuid))));
    (session, ground, props)
}

fn height(session: &EditorSession, entity: Uuid) -> f32 {
    session.scene().transform(session.scene().find(entity).unwrap()).position.y
}

pub fn run_frames_until_idle(session: &mut EditorSession) {
    let start = Instant::now();
    while session.task().is_some() {
        assert!(start.elapsed() < Duration::from_secs(300), "the task never ended");
        std::thread::sleep(Duration::from_millis(2));
        session.update(0.0);
    }
}

/// Each with enough props that it can't be done at once on any machine.
const FALLS: [(Command, u16); 2] = [(Command::Settle, 3), (Command::DropToFloor, 2000)];

#[test]
fn a_fall_is_one_undo_step_that_leaves_alone_what_is_moved_or_deleted_meanwhile() {
    for (command, count) in FALLS {
        let (mut session, _, props) = field(count);
        session.run(command).unwrap();
        assert_eq!(session.task().map(|task| task.kind()), Some(TaskKind::Compute));
        session.apply(Operation::set([props[0]], "position.y", 7)).unwrap();
        session.apply(Operation::Delete { entities: vec![props[1]], policy: Default::default() }).unwrap();
        session.apply(Operation::Rename { entity: props[2], name: "Renamed".to_owned() }).unwrap();
        run_frames_until_idle(&mut session);

        assert_eq!((height(&session, props[0]), session.history().undo_depth()), (7.0, 4));
        assert!((height(&session, props[2]) + 0.5).abs() < 0.01 && session.find_by_name("Renamed").len() == 1);
        assert!(session.take_notices()[0].text.contains("moved meanwhile"));
    }
}

#[test]
fn escape_cancels_a_fall_with_nothing_changed_and_the_selection_kept() {
    for (command, count) in FALLS {
        let (mut session, _, props) = field(count);
        session.run(command).unwrap();
        session.run(Command::Cancel).unwrap();
        session.update(0.0);
        assert!(session.task().is_none() && !session.is_dirty());
        assert_eq!((height(&session, props[0]), session.selected()), (2.0, props));
    }
}

#[test]
fn saving_does_not_wait_for_a_settle_and_a_new_scene_cancels_it() {
    let (mut session, ground, props) = field(1);
    let folder = tempfile::tempdir().unwrap();
    session.run(Command::Settle).unwrap();
    session.apply(Operation::Delete { entities: vec![ground], policy: Default::default() }).unwrap();
    session.save(Some(&folder.path().join("field.scene.ron"))).unwrap();
    assert_eq!((session.task().unwrap().kind(), height(&session, props[0])), (TaskKind::Write, 2.0));
    session.new_scene();
    session.update(0.0);
    assert!(session.task().is_none() && session.history().undo_depth() == 0);
    assert!(session.take_notices().iter().any(|notice| notice.text.contains("Settling was cancelled")));
}

#[test]
fn without_the_hosts_leave_a_command_is_done_when_it_returns() {
    let mut session = EditorSession::default();
    session.create(maquette_session::Kind::Mesh(maquette_assets::Primitive::Plane), Some(Vec3::ZERO)).unwrap();
    session.create(maquette_session::Kind::Mesh(maquette_assets::Primitive::Cube), Some(Vec3::Y)).unwrap();
    session.run(Command::Settle).unwrap();
    assert!(session.task().is_none() && (height(&session, session.selected()[0]) - 0.5).abs() < 0.01);
}

#[test]
fn a_large_collider_is_built_by_a_task_once_and_play_waits_for_it() {
    let (mut session, ground, _) = field(0);
    let is_solid = |session: &EditorSession| {
        let physics = session.runtime().get::<Physics>().unwrap();
        physics.cast_ray(Vec3::new(0.3, 5.0, 0.4), Vec3::NEG_Y, 10.0, Filter::default()).is_some()
    };
    session.fit_colliders(&[ground], FitShape::Mesh, Motion::Static).unwrap();
    session.run(Command::Play).unwrap();
    assert_eq!((session.play_state(), session.task().unwrap().label()), (PlayState::Editing, "Preparing to play"));
    run_frames_until_idle(&mut session);
    assert!(session.play_state() == PlayState::Playing && is_solid(&session));

    // Neither Stop nor the next Play makes it again.
    for command in [Command::Stop, Command::Play, Command::Stop] {
        session.run(command).unwrap();
        session.update(0.0);
        assert!(session.task().is_none() && is_solid(&session));
    }

    session.apply(Operation::set([ground], "scale.x", 2)).unwrap();
    session.update(0.0);
    assert_eq!((session.task().unwrap().kind(), is_solid(&session)), (TaskKind::Derive, false));
    run_frames_until_idle(&mut session);
    assert!(is_solid(&session) && session.scene().has::<Collider>(session.scene().find(ground).unwrap()));
    assert_eq!(session.take_notices(), []);
}
