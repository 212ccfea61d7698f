//! What covers a whole large scene leaves the window free, and ends as it would have if done at once.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use glam::{Vec2, Vec3};
use maquette_hierarchy::Row;
use maquette_history::{DeletePolicy, Operation};
use maquette_scene::components::{Collider, MeshRenderer, RigidBody};
use maquette_scene::file::{self, Document, Progress};
use maquette_scene::{Actor, EntityMut, Place, Scene, SceneRead, Transform, Uuid};
use maquette_session::{Command, EditorSession, PlayState};
use maquette_snapshot::{Snapshot, Stamp};
use maquette_viewport::Placement;

use crate::long_commands::run_frames_until_idle;

/// Blocks in a row, each a root with 99 cubes stacked on it.
fn street(blocks: usize) -> Scene {
    let mut scene = Scene::new();
    for block in 0..blocks {
        let root = scene.create_at(Place::ROOT, "Block", Transform::at(Vec3::X * block as f32)).unwrap();
        for floor in 0..99 {
            let at = Transform::at(Vec3::Y * floor as f32);
            let id = scene.create_at(Place::under(root), &format!("Floor {floor}"), at).unwrap();
            scene.insert(id, MeshRenderer::default()).unwrap();
        }
    }
    scene
}

/// A window's session on a large scene, and a plain one on the same.
fn window_and_plain() -> [EditorSession; 2] {
    let mut scene = street(330);
    let mut sessions = [scene.fork(), scene].map(EditorSession::new);
    for session in &mut sessions {
        session.place_viewport(Placement::sized(800.0, 600.0)).unwrap();
    }
    sessions[0].run_long_commands_as_tasks();
    sessions
}

fn rows(session: &EditorSession) -> Vec<Row> {
    session.hierarchy().rows(0..session.hierarchy().len()).collect()
}

fn uuid_at(session: &EditorSession, slot: u32) -> Uuid {
    session.scene().uuid(session.scene().entity_at(slot).unwrap())
}

fn moving(entity: Uuid, to: Vec3) -> Operation {
    Operation::SetTransforms(vec![(entity, Transform::at(to))])
}

/// How many instances the next snapshot carries.
fn sent(session: &mut EditorSession, snapshot: &mut Snapshot) -> usize {
    let last = snapshot.stamp.sequence;
    session.write_snapshot(Stamp { sequence: last + 1, acknowledged: last }, snapshot);
    snapshot.instances.values.len()
}

#[test]
fn play_and_stop_list_and_send_only_what_play_touched() {
    let ([mut session, _], mut snapshot) = (window_and_plain(), Snapshot::default());
    assert!(sent(&mut session, &mut snapshot) > 33_000);
    session.select(session.scene().entity_at(3));
    let selected_at = session.selection().revision();
    let (before, listed) = (Document::of(session.scene()), session.hierarchy().rows_written());
    session.run(Command::Play).unwrap();
    assert_eq!(session.play_state(), PlayState::Editing);
    run_frames_until_idle(&mut session);
    assert_eq!(session.play_state(), PlayState::Playing);
    assert!(!std::ptr::eq(session.scene().ecs(), session.authored_scene().ecs()), "the task made the copy");
    assert_eq!((sent(&mut session, &mut snapshot), session.hierarchy().rows_written()), (0, listed));
    assert!(session.selection().changed_since(selected_at).unwrap().iter().all(|&slot| slot == 3));

    session.apply(moving(uuid_at(&session, 5), Vec3::Z)).unwrap();
    session.apply(Operation::Delete { entities: vec![uuid_at(&session, 9)], policy: DeletePolicy::Subtree }).unwrap();
    assert_eq!(sent(&mut session, &mut snapshot), 2);
    session.run(Command::Stop).unwrap();
    assert_eq!((sent(&mut session, &mut snapshot), session.hierarchy().rows_written()), (2, listed + 1));
    assert!(Document::of(session.scene()) == before);
}

#[test]
fn an_edit_made_while_play_is_prepared_is_played() {
    let [mut session, _] = window_and_plain();
    session.run(Command::Play).unwrap();
    session.apply(moving(uuid_at(&session, 5), Vec3::Z)).unwrap();
    run_frames_until_idle(&mut session);
    assert_eq!(session.play_state(), PlayState::Playing);
    assert!(Document::of(session.scene()) == Document::of(session.authored_scene()));
}

#[test]
fn after_random_edits_in_play_the_rows_and_names_are_as_before() {
    let (mut session, mut rng) = (EditorSession::new(street(3)), Rng::with_seed(2));
    for round in 0..60 {
        session.filter_rows(["", "7"][round % 2]);
        let before = (rows(&session), session.find_by_name("Floor 7"), Document::of(session.scene()));
        session.play().unwrap();
        for _ in 0..rng.usize(..12) {
            let all = Vec::from_iter(session.scene().entities());
            let [one, other] = [(); 2].map(|()| all[rng.usize(..all.len())]);
            let (entity, to) = (session.scene().uuid(one), session.scene().anchor(Place::under(other)));
            let operation = match rng.u8(..6) {
                0 => Operation::Delete { entities: vec![entity], policy: DeletePolicy::ReparentChildren },
                1 => Operation::Reparent { entities: vec![entity], to, keep_world: false },
                2 => Operation::Duplicate(vec![entity]),
                3 => Operation::set([session.scene().uuid(all[0])], "group", rng.bool()),
                _ => Operation::Rename { entity, name: format!("Floor {}", rng.u8(6..9)) },
            };
            // Some would make a cycle.
            session.apply(operation).ok();
        }
        session.stop();
        assert!((rows(&session), session.find_by_name("Floor 7"), Document::of(session.scene())) == before, "{round}");
    }
}

#[test]
fn a_level_plays_the_same_whatever_slots_its_edits_left_it_in() {
    struct Caller(Arc<Mutex<Vec<Uuid>>>);
    impl Actor for Caller {
        fn tick(&mut self, entity: EntityMut<'_>, _: f32) {
            self.0.lock().unwrap().push(entity.read().uuid());
        }
    }
    let (mut scene, mut rng) = (Scene::new(), Rng::with_seed(6));
    let floor =
        scene.create_at(Place::ROOT, "Floor", Transform::IDENTITY.with_scale(Vec3::new(20.0, 1.0, 20.0))).unwrap();
    scene.insert(floor, Collider::default()).unwrap();
    for index in 1..12 {
        let place = Place { parent: None, before: rng.choice(Vec::from_iter(scene.roots())) };
        let id =
            scene.create_at(place, "Box", Transform::at(Vec3::new(rng.f32(), index as f32 * 1.1, rng.f32()))).unwrap();
        scene.insert(id, Collider::default()).unwrap();
        scene.insert(id, RigidBody::default()).unwrap();
    }
    let (start, reloaded) = (Document::of(&scene), Document::of(&scene).into_scene(scene.registry()).unwrap());
    let [edited, reloaded] = [scene, reloaded].map(|scene| {
        let (mut session, calls) = (EditorSession::new(scene), Arc::new(Mutex::new(Vec::new())));
        let shared = Arc::clone(&calls);
        let set_up = move |systems: &mut maquette_runtime::Systems| {
            let shared = Arc::clone(&shared);
            systems.add_actor(move |_: &RigidBody| Caller(Arc::clone(&shared)));
        };
        session.set_systems(set_up).unwrap();
        session.play().unwrap();
        for _ in 0..90 {
            session.step().unwrap();
        }
        (Document::of(session.scene()), calls.lock().unwrap().clone())
    });
    assert!(edited.0 != start && edited.1.len() == 11 * 90);
    assert!(edited == reloaded);
}

#[test]
fn a_typed_filter_is_listed_by_a_task_and_misses_no_edit() {
    let [mut window, mut plain] = window_and_plain();
    let unfiltered = rows(&window);
    window.start_filtering_rows("7");
    window.start_filtering_rows("77");
    assert!(window.is_filtering_rows() && window.is_animating() && rows(&window) == unfiltered);
    run_frames_until_idle(&mut window);
    plain.filter_rows("77");
    assert!(!window.is_filtering_rows() && rows(&window) == rows(&plain));
    assert_eq!(window.hierarchy().rows_written(), 660, "these are the task's rows");

    window.start_filtering_rows("");
    run_frames_until_idle(&mut window);
    assert!(rows(&window) == unfiltered);

    window.start_filtering_rows("attic");
    window.apply(Operation::Rename { entity: uuid_at(&window, 5), name: "Attic".to_owned() }).unwrap();
    run_frames_until_idle(&mut window);
    assert_eq!(window.hierarchy().len(), 2);

    // A command needs the whole answer at once, and so does a search field whose task is cancelled.
    window.start_filtering_rows("77");
    window.run(Command::SelectAll).unwrap();
    assert_eq!(window.selection().len(), 330);
    window.start_filtering_rows("attic");
    window.cancel_tasks();
    window.update(0.0);
    assert_eq!((window.hierarchy().len(), window.is_filtering_rows()), (2, false));
}

#[test]
fn frame_all_by_a_task_ends_where_it_does_at_once() {
    let mut sessions = window_and_plain();
    let start = *sessions[0].viewport().camera();
    for session in &mut sessions {
        session.apply(Operation::set([uuid_at(session, 32_900)], "active", false)).unwrap();
        session.run(Command::FrameAll).unwrap();
    }
    assert_eq!(sessions.each_ref().map(|session| session.task().is_some()), [true, false]);
    let [window, plain] = sessions.map(|mut session| {
        run_frames_until_idle(&mut session);
        session.move_camera(|camera, _| camera.finish_easing());
        *session.viewport().camera()
    });
    assert!(window == plain && window != start);
}

#[test]
fn a_click_that_waits_for_the_surfaces_lands_on_what_has_moved_meanwhile() {
    let folder = tempfile::tempdir().unwrap();
    let (model, mut prop) = (folder.path().join("crate.glb"), Scene::new());
    let body = prop.create("Crate").unwrap();
    prop.insert(body, MeshRenderer::default()).unwrap();
    maquette_interchange::write(&prop, &model).unwrap();

    let middle = Vec2::new(400.0, 300.0);
    let [window, plain] = window_and_plain().map(|mut session| {
        session.start_placing(&model);
        let in_the_way = session.viewport().ray(middle).at(2.0);
        session.apply(moving(uuid_at(&session, 5), in_the_way)).unwrap();
        session.place_at(middle);
        run_frames_until_idle(&mut session);
        session.update(0.0);
        let placed = session.scene().transform(session.scene().last_child(None).unwrap());
        assert!(placed.position.distance(in_the_way) < 2.0, "{placed:?}");
        placed
    });
    assert_eq!(window, plain);
}

#[test]
fn a_save_holds_the_scene_as_it_was_asked_for() {
    let (folder, mut session) = (tempfile::tempdir().unwrap(), EditorSession::new(street(30)));
    let (path, before) = (folder.path().join("street.scene.ron"), Document::of(session.scene()));
    session.save(Some(&path)).unwrap();
    session
        .apply(Operation::Delete { entities: vec![uuid_at(&session, 2900)], policy: DeletePolicy::Subtree })
        .unwrap();
    session.finish_tasks().unwrap();
    let saved = file::load(&path, session.scene().registry(), &Progress::new()).unwrap().scene;
    assert!(Document::of(&saved) == before && session.is_dirty());
}
