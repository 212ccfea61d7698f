use std::sync::{Arc, Mutex};

use glam::Vec3;
use maquette_scene::*;

fn names(scene: &Scene) -> Vec<&str> {
    scene.entities().map(|id| scene.name(id)).collect()
}

fn child(scene: &mut Scene, parent: EntityId, name: &str) -> EntityId {
    scene.create_at(Place::under(parent), name, Transform::at(Vec3::Y)).unwrap()
}

#[test]
fn a_reused_slot_does_not_revive_the_old_id() {
    let mut scene = Scene::new();
    let old = scene.create("Old").unwrap();
    let uuid = scene.uuid(old);
    scene.destroy(old).unwrap();
    let new = scene.create("New").unwrap();
    assert_eq!(new.slot(), old.slot());
    assert!(!scene.is_alive(old) && scene.find(uuid).is_none() && scene.entity(old).is_none());
    assert_eq!(scene.set_name(old, "Ghost"), Err(SceneError::Dead));
}

#[test]
fn refused_edits_change_nothing() {
    let mut scene = Scene::new();
    let a = scene.create("A").unwrap();
    let b = child(&mut scene, a, "B");
    let c = child(&mut scene, b, "C");
    scene.take_changes();
    let version = scene.hierarchy_version();

    assert!(matches!(scene.set_parent(a, Some(a)), Err(SceneError::Cycle(_))));
    assert!(matches!(scene.set_parent(a, Some(c)), Err(SceneError::Cycle(_))));
    assert!(matches!(scene.reorder(c, Place { parent: None, before: Some(b) }), Err(SceneError::NotASibling(_))));
    assert_eq!(scene.set_transform(a, Transform::at(Vec3::NAN)), Err(SceneError::NotFinite("position")));
    for name in ["", "  ", "two\nlines", &"x".repeat(257)] {
        assert!(matches!(scene.set_name(a, name), Err(SceneError::InvalidName(_))));
        assert!(validate_name(&sanitize_name(name, "Entity")).is_ok());
    }
    assert!(scene.take_changes().is_empty());
    assert_eq!(scene.hierarchy_version(), version);
}

#[test]
fn a_duplicate_follows_its_source_with_new_uuids() {
    let mut scene = Scene::new();
    let [table, _] = ["Table", "Chair"].map(|name| scene.create(name).unwrap());
    child(&mut scene, table, "Leg");
    let copy = scene.duplicate(table).unwrap();
    assert_eq!(names(&scene), ["Table", "Leg", "Table", "Leg", "Chair"]);
    assert_ne!(scene.uuid(copy), scene.uuid(table));
    assert_eq!(scene.previous_sibling(copy), Some(table));
}

#[test]
fn clearing_empties_the_scene_and_raises_the_epoch() {
    let mut scene = Scene::new();
    let root = scene.create("Root").unwrap();
    child(&mut scene, root, "Child");
    let epoch = scene.epoch();
    scene.clear();
    assert!(scene.is_empty() && scene.epoch() > epoch && !scene.is_alive(root));
}

#[test]
fn a_chain_a_hundred_thousand_deep_propagates_duplicates_and_dies() {
    let mut scene = Scene::new();
    let root = scene.create("Root").unwrap();
    let tip = (1..100_000).fold(root, |parent, _| child(&mut scene, parent, "Link"));
    scene.duplicate(root).unwrap();
    assert_eq!(scene.propagate(), 200_000);
    assert_eq!(scene.world(tip).translation.y, 99_999.0);
    scene.destroy(root).unwrap();
    assert_eq!(scene.len(), 100_000);
}

#[test]
fn propagation_visits_only_what_lies_below_a_change_and_that_once() {
    let mut scene = Scene::new();
    let roots: Vec<_> = (0..1000).map(|_| scene.create("Block").unwrap()).collect();
    let leaves: Vec<_> = roots.iter().flat_map(|&root| [(); 9].map(|()| child(&mut scene, root, "Leaf"))).collect();
    assert_eq!((scene.propagate(), scene.propagate()), (10_000, 0));
    assert!(leaves.iter().all(|&leaf| scene.world(leaf).translation.y == 1.0));

    scene.take_changes();
    scene.set_transform(leaves[0], Transform::IDENTITY).unwrap();
    scene.set_transform(roots[0], Transform::at(Vec3::X)).unwrap();
    assert_eq!(scene.propagate(), 10);
    assert_eq!(scene.take_changes().len(), 10);
}

#[test]
fn a_propagation_that_threads_share_reaches_and_journals_everyone_once() {
    // Wide, bushy and stringy.
    for reach in [usize::MAX, 1000, 3] {
        let (mut scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(1));
        let mut ids = vec![(scene.create("Root").unwrap(), 0.0)];
        for count in 1..70_000_usize {
            let index = if reach == usize::MAX { 0 } else { random.usize(count.saturating_sub(reach)..count) };
            let (parent, depth) = ids[index];
            ids.push((child(&mut scene, parent, "Twig"), depth + 1.0));
        }
        scene.take_changes();
        scene.set_transform(ids[0].0, Transform::at(Vec3::X)).unwrap();
        assert_eq!(scene.propagate(), ids.len());
        assert!(ids.iter().all(|&(id, depth)| scene.world(id).translation.to_array() == [1.0, depth, 0.0]));
        let mut slots = Vec::from_iter(scene.take_changes().entries().iter().map(|&(slot, _)| slot));
        slots.sort_unstable();
        assert!(slots.into_iter().eq(0..70_000));
        assert!(scene.take_changes().is_empty());
    }
}

#[test]
fn a_pose_moves_the_subtree_and_leaves_the_transform() {
    let mut scene = Scene::new();
    let arm = scene.create("Arm").unwrap();
    let hand = child(&mut scene, arm, "Hand");
    for (pose, x) in [(Some(Transform::at(Vec3::X).matrix()), 1.0), (None, 0.0)] {
        scene.set_pose(arm, pose).unwrap();
        scene.propagate();
        assert_eq!((scene.world(hand).translation.x, scene.transform(arm)), (x, Transform::IDENTITY));
    }
}

struct Riser(Arc<Mutex<Vec<String>>>);

impl Actor for Riser {
    fn create(&mut self, entity: EntityMut<'_>) {
        self.0.lock().unwrap().push(format!("create {}", entity.read().name()));
    }

    fn tick(&mut self, mut entity: EntityMut<'_>, seconds: f32) {
        entity.set_transform(Transform::at(entity.read().transform().position + Vec3::Y * seconds)).unwrap();
    }

    fn destroy(&mut self, entity: Entity<'_>) {
        self.0.lock().unwrap().push(format!("destroy {}", entity.name()));
    }
}

#[test]
fn actors_tick_while_active_and_end_children_first() {
    let (mut scene, log) = (Scene::new(), Arc::default());
    let lift = scene.create("Lift").unwrap();
    let rider = child(&mut scene, lift, "Rider");
    for id in [lift, rider] {
        scene.attach_actor(id, Box::new(Riser(Arc::clone(&log)))).unwrap();
    }
    scene.set_flags(rider, Flags::DEFAULT.with_active(false)).unwrap();
    scene.tick_actors(2.0);
    assert_eq!([lift, rider].map(|id| scene.transform(id).position.y), [2.0, 1.0]);
    scene.destroy(lift).unwrap();
    assert_eq!(*log.lock().unwrap(), ["create Lift", "create Rider", "destroy Rider", "destroy Lift"]);
}
