//! Random edits against a plain, slow scene.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};
use maquette_scene::*;

#[derive(Default)]
struct Model {
    children: HashMap<Option<Uuid>, Vec<Uuid>>,
    nodes: HashMap<Uuid, (Option<Uuid>, Transform, Flags)>,
}

impl Model {
    fn order(&self, parent: Option<Uuid>) -> Vec<Uuid> {
        let children = self.children.get(&parent).into_iter().flatten();
        children.flat_map(|&child| [vec![child], self.order(Some(child))].concat()).collect()
    }

    fn derived(&self, uuid: Option<Uuid>) -> (Affine3A, Flags) {
        let Some((parent, transform, flags)) = uuid.map(|uuid| self.nodes[&uuid]) else { return Default::default() };
        let (world, inherited) = self.derived(parent);
        (world * transform.matrix(), flags.under(inherited))
    }

    fn unlink(&mut self, uuid: Uuid) {
        self.children.values_mut().for_each(|list| list.retain(|&child| child != uuid));
    }

    fn link(&mut self, uuid: Uuid, anchor: Anchor) {
        let list = self.children.entry(anchor.parent).or_default();
        list.insert(list.iter().position(|&sibling| Some(sibling) == anchor.before).unwrap_or(list.len()), uuid);
        self.nodes.entry(uuid).or_default().0 = anchor.parent;
    }
}

fn edit(scene: &mut Scene, model: &mut Model, rng: &mut fastrand::Rng) {
    let all: Vec<_> = scene.entities().collect();
    let parent = rng.choice(all.iter().copied()).filter(|_| rng.u8(..5) > 0);
    let place = match parent {
        Some(sibling) if rng.bool() => Place { parent: scene.parent(sibling), before: Some(sibling) },
        parent => Place { parent, before: None },
    };
    let transform = Transform::at(Vec3::splat(rng.f32())).with_rotation(Vec3::Y * rng.f32() * 360.0);
    let Some(id) = rng.choice(all.iter().copied()).filter(|_| rng.u8(..5) > 1) else {
        let id = scene.create_at(place, "Entity", transform).unwrap();
        model.link(scene.uuid(id), scene.anchor(place));
        model.nodes.get_mut(&scene.uuid(id)).unwrap().1 = transform;
        return;
    };
    let uuid = scene.uuid(id);
    match rng.u8(..10) {
        0 => {
            scene.destroy(id).unwrap();
            model.unlink(uuid);
        }
        1 => {
            let doomed: Vec<_> = all.iter().copied().filter(|_| rng.u8(..4) == 0).collect();
            let record = scene.capture(&doomed).unwrap();
            doomed.into_iter().for_each(|id| _ = scene.destroy(id));
            scene.restore(&record).unwrap();
        }
        2 | 3 => {
            let flags = Flags::DEFAULT.with_active(rng.bool()).with_locked(rng.bool());
            scene.set_flags(id, flags).unwrap();
            model.nodes.get_mut(&uuid).unwrap().2 = flags;
        }
        4..=6 => {
            let anchor = scene.anchor(place);
            let cycle = anchor.parent.is_some_and(|parent| parent == uuid || model.order(Some(uuid)).contains(&parent));
            assert_eq!(scene.reorder(id, place).is_err(), cycle);
            if !cycle && anchor.before != Some(uuid) {
                model.unlink(uuid);
                model.link(uuid, anchor);
            }
        }
        _ => {
            scene.set_transform(id, transform).unwrap();
            model.nodes.get_mut(&uuid).unwrap().1 = transform;
        }
    }
}

#[test]
fn the_scene_and_a_mirror_fed_by_its_journal_match_a_plain_model() {
    for seed in 0..12 {
        let (mut scene, mut model, mut rng) = (Scene::new(), Model::default(), fastrand::Rng::with_seed(seed));
        let mut mirror = HashMap::new();
        for _ in 0..60 {
            (0..rng.u8(1..8)).for_each(|_| edit(&mut scene, &mut model, &mut rng));
            for &(slot, _) in scene.take_changes().entries() {
                match scene.entity_at(slot) {
                    Some(id) => mirror.insert(slot, (scene.world(id), scene.inherited_flags(id))),
                    None => mirror.remove(&slot),
                };
            }
            assert_eq!(scene.entities().map(|id| scene.uuid(id)).collect::<Vec<_>>(), model.order(None));
            assert_eq!((mirror.len(), scene.entities().count()), (scene.len(), scene.len()));
            for id in scene.entities() {
                let ((world, flags), expected) = (mirror[&id.slot()], model.derived(Some(scene.uuid(id))));
                assert!(world.abs_diff_eq(expected.0, 1e-4) && flags == expected.1, "seed {seed}");
            }
        }
    }
}

#[test]
fn few_or_many_entities_sort_into_document_order() {
    let (mut scene, mut model, mut rng) = (Scene::new(), Model::default(), fastrand::Rng::with_seed(3));
    while scene.len() < 200 {
        edit(&mut scene, &mut model, &mut rng);
    }
    let all: Vec<_> = scene.entities().collect();
    for count in (0..40).chain([150, 400]) {
        let chosen: Vec<_> = (0..count).map(|_| all[rng.usize(..all.len())]).collect();
        let mut expected: Vec<_> = all.iter().copied().filter(|id| chosen.contains(id)).collect();
        let (mut sorted, mut roots) = (chosen.clone(), chosen.clone());
        scene.sort_document_order(&mut sorted);
        assert_eq!(sorted, expected);
        scene.reduce_to_roots(&mut roots);
        expected.retain(|&id| !scene.ancestors(id).any(|above| chosen.contains(&above)));
        assert_eq!(roots, expected);
    }
}
