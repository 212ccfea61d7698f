//! Random edits, dropped frames and late acknowledgements, against a plain walk over the scene.

use fastrand::Rng;
use maquette_scene::Grid;
use maquette_scene::components::SpotLight;

use super::*;

fn edit(rig: &mut Rig, random: &mut Rng) {
    let all: Vec<EntityId> = rig.scene.entities().collect();
    let [one, other] = [(); 2].map(|()| random.choice(all.iter().copied()));
    let position = [(); 3].map(|()| random.f32() * 9.0).into();
    let scale = [(); 3].map(|()| [1.0, 1.0, 0.5, -1.0][random.usize(..4)]).into();
    let mesh = [Primitive::Cube, Primitive::Sphere, Primitive::Cone][random.usize(..3)].id();
    let scene = &mut rig.scene;
    match (random.u8(..32), one) {
        (0..=1, Some(id)) => scene.destroy(id).unwrap(),
        (2..=4, Some(id)) => _ = scene.set_parent(id, other.filter(|_| random.bool())),
        (5..=9, Some(id)) => scene.set_transform(id, Transform { position, rotation: position * 40.0, scale }).unwrap(),
        (10..=12, Some(id)) => {
            scene.set_flags(id, Flags::DEFAULT.with_active(random.u8(..3) > 0).with_locked(random.bool())).unwrap();
        }
        (13..=14, Some(id)) => scene.insert(id, MeshRenderer::new(mesh)).unwrap(),
        (15..=16, Some(id)) => _ = scene.remove::<MeshRenderer>(id),
        (17..=18, Some(id)) => scene.insert(id, PointLight::default()).unwrap(),
        (19, Some(id)) => _ = scene.remove::<PointLight>(id),
        (20, Some(id)) => scene.insert(id, SpotLight::default()).unwrap(),
        (21, Some(id)) if all.len() < 100 => _ = scene.duplicate(id).unwrap(),
        (22, _) => scene.set_grid(Grid::new(position, Vec3::ZERO)).unwrap(),
        (23, _) => match random.u8(..12) {
            0 => *scene = Scene::new(),
            1 => scene.raise_epoch(),
            2..=4 => rig.extractor.isolate(scene, one.into_iter().chain(other)),
            _ => rig.extractor.end_isolation(),
        },
        _ => _ = rig.cube(one.filter(|_| random.bool())),
    }
}

fn fork_or_return(scene: &mut Scene, original: &mut Option<Scene>) {
    match original.take() {
        None => {
            let fork = scene.fork();
            *original = Some(std::mem::replace(scene, fork));
        }
        Some(original) => {
            let mut fork = std::mem::replace(scene, original);
            scene.take_over_from(&mut fork);
        }
    }
}

fn assert_mirrors_scene(rig: &Rig) {
    let scene = &rig.scene;
    assert_eq!(rig.instances.len() as u32, DrawSlots::of_entity(scene.slot_count()));
    assert_eq!(rig.instances[DrawSlots::GRID as usize].matrix(), scene.grid().world_from_grid());

    let (mut shown, mut lights) = (1, Vec::new());
    for id in scene.entities() {
        let flags: Vec<Flags> = scene.ancestors(id).chain([id]).map(|id| scene.flags(id)).collect();
        let (active, world) = (flags.iter().all(|flags| flags.active), scene.world(id));
        let (spot, point) = (scene.has::<SpotLight>(id), scene.has::<PointLight>(id));
        lights.extend([spot, point].into_iter().filter(|&has| has && active).map(|_| world.translation.to_array()));
        let is_let_in = !rig.extractor.is_isolating() || rig.extractor.is_shown(scene, id);
        assert_eq!(rig.batch(id).is_some(), active && is_let_in);
        let Some(batch) = rig.batch(id) else { continue };

        shown += 1;
        let instance = rig.instance(id);
        assert_eq!(instance.is_locked(), flags.iter().any(|flags| flags.locked));
        assert_eq!(instance.matrix().translation, world.translation);
        if let Some(mesh) = scene.get::<MeshRenderer>(id) {
            assert_eq!(batch.shape, Shape::Mesh { mesh: mesh.mesh.uuid(), material: None });
            assert_eq!((instance.matrix(), batch.mirrored), (world, world.matrix3.determinant() < 0.0));
        } else {
            let icon = if spot {
                Icon::SpotLight
            } else if point {
                Icon::PointLight
            } else {
                Icon::Empty
            };
            assert_eq!((batch.shape, batch.mirrored), (Shape::Icon(icon), false));
        }
    }

    let mut counts = vec![0; rig.batches.len()];
    rig.instances.iter().filter_map(Instance::batch).for_each(|batch| counts[batch as usize] += 1);
    assert_eq!(counts, rig.batches.iter().map(|batch| batch.instances).collect::<Vec<_>>());
    assert_eq!(counts.iter().sum::<u32>(), shown, "a dead entity is still drawn");

    let mut mirrored: Vec<_> = rig.lights.iter().map(|light| light.position.to_array()).collect();
    for list in [&mut lights, &mut mirrored] {
        list.sort_by(|a, b| a.partial_cmp(b).unwrap());
    }
    assert_eq!(mirrored, lights);
}

#[test]
fn the_mirror_equals_a_plain_rebuild_and_a_held_snapshot_never_changes() {
    for seed in 0..25 {
        println!("seed {seed}");
        let (mut rig, mut random) = (Rig::new(), Rng::with_seed(seed));
        let mut held = rig.subscriber.current().clone();
        let mut original = None;
        for _ in 0..120 {
            if random.u8(..8) == 0 {
                fork_or_return(&mut rig.scene, &mut original);
            }
            (0..random.u8(..6)).for_each(|_| edit(&mut rig, &mut random));
            rig.publish();
            let current = rig.subscriber.current();
            assert_eq!((&current.instances, &current.batches), (&held.instances, &held.batches));
            if random.bool() {
                rig.subscriber.acknowledge();
            }
            if random.u8(..3) == 0 {
                rig.receive();
                assert_mirrors_scene(&rig);
                held = rig.subscriber.current().clone();
            }
        }
    }
}
