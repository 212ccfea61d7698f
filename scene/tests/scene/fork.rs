//! Shared copies and forks, against copies that are made the plain way.

use fastrand::Rng;
use glam::Vec3;
use maquette_assets::Primitive;
use maquette_scene::components::{MeshRenderer, PointLight};
use maquette_scene::file::Document;
use maquette_scene::{Change, ComponentValue, EntityId, Flags, Place, Scene, SceneRead, Transform};

fn edit(scene: &mut Scene, rng: &mut Rng) {
    let all = Vec::from_iter(scene.entities());
    let [one, other] = [(); 2].map(|()| rng.choice(all.iter().copied()));
    let spot = Transform::at(Vec3::splat(rng.f32()));
    match (rng.u8(..14), one) {
        (0, Some(id)) => scene.destroy(id).unwrap(),
        (1, Some(id)) => _ = scene.set_parent(id, other.filter(|_| rng.bool())),
        (2, Some(id)) => scene.set_transform(id, spot).unwrap(),
        (3, Some(id)) => scene.set_name(id, &rng.u32(..).to_string()).unwrap(),
        (4, Some(id)) => scene.set_flags(id, Flags::DEFAULT.with_active(rng.bool())).unwrap(),
        (5, Some(id)) => scene.insert(id, MeshRenderer::new(Primitive::Cone.id())).unwrap(),
        (6, Some(id)) => scene.insert(id, PointLight::default()).unwrap(),
        (7, Some(id)) => _ = scene.remove::<MeshRenderer>(id),
        (8, _) => _ = scene.take_changes(),
        _ => _ = scene.create_at(Place { parent: one.filter(|_| rng.bool()), before: None }, "New", spot).unwrap(),
    }
}

fn edited(mut scene: Scene, edits: usize, rng: &mut Rng) -> Scene {
    (0..edits).for_each(|_| edit(&mut scene, rng));
    scene.propagate();
    scene
}

#[test]
fn no_write_to_a_scene_or_its_copy_reaches_the_other() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let mut scene = edited(Scene::new(), 80, &mut rng);
        let (before, ids) = (Document::of(&scene), Vec::from_iter(scene.entities()));
        let (kept, mut fork) = (scene.share(), scene.fork());
        if seed % 2 == 0 {
            fork.unshare();
        }
        assert_eq!((Document::of(&fork), Vec::from_iter(fork.entities())), (before.clone(), ids));
        let fork = edited(fork, 40, &mut rng);
        let played = Document::of(&fork);
        assert_eq!(Document::of(&scene), before);

        let scene = edited(scene, 40, &mut rng);
        assert_ne!(Document::of(&scene), before);
        assert_eq!((Document::of(&kept), Document::of(&fork)), (before, played));
        let mut lights = 0;
        fork.for_each::<PointLight>(|id, _| lights += usize::from(fork.has::<PointLight>(id)));
        assert_eq!(lights, fork.entities().filter(|&id| fork.has::<PointLight>(id)).count());
    }
}

#[test]
fn a_copy_shares_what_has_not_been_written() {
    let mut scene = Scene::new();
    let id = scene.create("Lamp").unwrap();
    scene.insert(id, PointLight::default()).unwrap();
    let mut fork = scene.fork();
    fork.set_transform(id, Transform::at(Vec3::X)).unwrap();
    fork.take_changes();
    let shares = |fork: &Scene| [std::ptr::eq(scene.name(id), fork.name(id)), std::ptr::eq(scene.ecs(), fork.ecs())];
    assert_eq!(shares(&fork), [true; 2]);
    fork.unshare();
    assert_eq!(shares(&fork), [false; 2]);
}

#[test]
fn taking_over_from_a_fork_journals_every_difference_and_changes_nothing() {
    type Read = fn(&Scene, EntityId) -> String;
    let aspects: [(Change, Read); 6] = [
        (Change::NAME, |scene, id| scene.name(id).to_owned()),
        (Change::PLACE, |scene, id| format!("{:?}", scene.parent(id))),
        (Change::FLAGS, |scene, id| format!("{:?}", scene.flags(id))),
        (Change::TRANSFORM, |scene, id| format!("{:?}", scene.transform(id))),
        (Change::WORLD, |scene, id| format!("{:?}", (scene.world(id), scene.inherited_flags(id)))),
        (Change::COMPONENTS, |scene, id| format!("{:?}", Vec::<ComponentValue>::from_iter(scene.components(id)))),
    ];
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let mut scene = edited(Scene::new(), 80, &mut rng);
        scene.take_changes();
        let (before, mut untouched, first_epoch) = (Document::of(&scene), scene.share(), scene.epoch());
        let mut fork = edited(scene.fork(), 30, &mut rng);
        assert!(fork.epoch() != first_epoch && fork.continues(first_epoch));
        scene.take_over_from(&mut fork);
        assert!(scene.epoch() > fork.epoch() && scene.continues(fork.epoch()) && !scene.continues(first_epoch));
        assert_eq!((Document::of(&scene), scene.slot_count()), (before, fork.slot_count()));

        let changes = scene.take_changes();
        for slot in 0..scene.slot_count() {
            let told = changes.entries().iter().find(|entry| entry.0 == slot).map_or(Change::empty(), |entry| entry.1);
            match (scene.entity_at(slot), fork.entity_at(slot)) {
                (Some(id), tenant) if tenant == Some(id) => {
                    for (kind, read) in aspects {
                        assert!(told.contains(kind) || read(&scene, id) == read(&fork, id), "{seed}: {kind:?}");
                    }
                }
                (now, then) => {
                    assert_eq!(told.contains(Change::CREATED), now.is_some());
                    assert!(told.contains(Change::DESTROYED) || then.is_none());
                }
            }
        }
        for _ in 0..40 {
            assert_eq!(scene.create("Later").unwrap(), untouched.create("Later").unwrap());
        }
    }
}

#[test]
fn only_a_fork_of_the_scene_is_continued() {
    let (mut scene, mut stranger) = (Scene::new(), Scene::new().fork());
    scene.take_over_from(&mut stranger);
    assert!(!scene.continues(stranger.epoch()));
    let mut fork = scene.fork();
    fork.raise_epoch();
    assert!(!fork.continues(scene.epoch()));
}
