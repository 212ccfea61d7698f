//! Works out, for each slot, which layer its entity is on and whether the user has hidden it.
//!
//! Both come from the entity itself or else from its parent's row. So a row is worked out again when the journal or a
//! choice names its entity, and its children's only if it has changed.

use foldhash::{HashMap, HashSet};
use maquette_extract::{Extractor, Mask};
use maquette_scene::components::Layer;
use maquette_scene::{Change, Changes, EntityId, Epoch, Scene, SceneRead};

use super::choices::{Choices, DEFAULT_LAYER};

/// The changes that can put an entity on another layer, or below something hidden.
const REGROUPING: Change = Change::CREATED.union(Change::PLACE).union(Change::COMPONENTS);

/// A vacant slot has the default row, and so has most of any level.
#[derive(Clone, Copy, Default, PartialEq)]
struct SlotRow {
    /// Indexes [`SightTable::layers`].
    layer: u32,
    /// Whether the layer is the entity's own, and not an ancestor's.
    names_layer: bool,
    /// Whether the user has hidden it or an ancestor.
    is_hidden: bool,
}

#[derive(Default)]
struct LayerRow {
    name: String,
    mask: Mask,
    /// The slots of the entities that name it.
    tops: HashSet<u32>,
    /// How many entities are on it. The default layer has all the rest, and is not counted.
    entities: usize,
    /// How many of them would be hidden even if the layer were shown.
    hidden_entities: usize,
}

#[derive(Default)]
pub(super) struct SightTable {
    epoch: Option<Epoch>,
    /// It ends at the last slot that has ever had another row than the default.
    rows: Vec<SlotRow>,
    /// The default layer, and then each that has been met in this epoch.
    layers: Vec<LayerRow>,
    layers_by_name: HashMap<String, u32>,
    /// How many entities it has looked at: a measure of work, for tests.
    visited: usize,
}

impl SightTable {
    pub fn update(&mut self, scene: &Scene, changes: &Changes, choices: &Choices, extractor: &mut Extractor) {
        let is_continued = self.epoch.is_some_and(|epoch| scene.continues(epoch));
        if !is_continued {
            *self = Self::default();
            self.index_of(DEFAULT_LAYER, choices);
        }
        self.epoch = Some(scene.epoch());

        for (slot, _) in changes.matching(Change::DESTROYED) {
            self.put(slot, SlotRow::default());
            extractor.set_mask(scene, slot, Mask::default());
        }
        // While every row is the default, only an entity that names a layer can change that.
        let is_plain = self.rows.is_empty() && !choices.masks_anything();
        let matters = |id: &EntityId| !is_plain || scene.has::<Layer>(*id);
        let stale = if is_continued {
            changes.matching(REGROUPING).filter_map(|(slot, _)| scene.entity_at(slot)).filter(matters).collect()
        } else {
            (0..scene.slot_count()).filter_map(|slot| scene.entity_at(slot)).filter(matters).collect()
        };
        self.refresh(scene, stale, choices, extractor);
    }

    /// Catches up with choices that have changed for these entities, or for any layers.
    pub fn follow_choices(&mut self, scene: &Scene, ids: Vec<EntityId>, choices: &Choices, extractor: &mut Extractor) {
        self.refresh(scene, ids, choices, extractor);
        for index in 0..self.layers.len() {
            let mask = layer_mask(&self.layers[index].name, choices);
            if std::mem::replace(&mut self.layers[index].mask, mask) == mask {
                continue;
            }
            for id in self.entities_at(scene, index as u32) {
                self.visited += 1;
                extractor.set_mask(scene, id.slot(), self.mask_of(id));
            }
        }
    }

    fn refresh(&mut self, scene: &Scene, mut pending: Vec<EntityId>, choices: &Choices, extractor: &mut Extractor) {
        // Parents tend to come before their children, and each is then looked at once.
        pending.reverse();
        while let Some(id) = pending.pop() {
            self.visited += 1;
            let above = scene.parent(id).map_or_else(SlotRow::default, |parent| self.row(parent.slot()));
            let own_layer = scene.get::<Layer>(id).map(|layer| self.index_of(&layer.name, choices));
            let row = SlotRow {
                layer: own_layer.unwrap_or(above.layer),
                names_layer: own_layer.is_some(),
                is_hidden: above.is_hidden || choices.hidden.contains(&scene.uuid(id)),
            };
            if self.put(id.slot(), row) {
                pending.extend(scene.children(id));
            }
            extractor.set_mask(scene, id.slot(), self.mask_of(id));
        }
    }

    fn index_of(&mut self, name: &str, choices: &Choices) -> u32 {
        if let Some(&index) = self.layers_by_name.get(name) {
            return index;
        }
        let index = self.layers.len() as u32;
        self.layers.push(LayerRow { name: name.to_owned(), mask: layer_mask(name, choices), ..LayerRow::default() });
        self.layers_by_name.insert(name.to_owned(), index);
        index
    }

    #[inline]
    fn row(&self, slot: u32) -> SlotRow {
        self.rows.get(slot as usize).copied().unwrap_or_default()
    }

    /// Stores a row and keeps the layers' counts. Says whether it is any different.
    fn put(&mut self, slot: u32, row: SlotRow) -> bool {
        let old = self.row(slot);
        if old == row {
            return false;
        }
        if self.rows.len() <= slot as usize {
            self.rows.resize(slot as usize + 1, SlotRow::default());
        }
        self.rows[slot as usize] = row;

        let left = &mut self.layers[old.layer as usize];
        left.entities -= usize::from(old.layer != 0);
        left.hidden_entities -= usize::from(old.is_hidden);
        if old.names_layer {
            left.tops.remove(&slot);
        }
        let joined = &mut self.layers[row.layer as usize];
        joined.entities += usize::from(row.layer != 0);
        joined.hidden_entities += usize::from(row.is_hidden);
        if row.names_layer {
            joined.tops.insert(slot);
        }
        true
    }

    pub fn mask_of(&self, id: EntityId) -> Mask {
        let row = self.row(id.slot());
        let of_layer = self.layers[row.layer as usize].mask;
        Mask::new(row.is_hidden || of_layer.is_hidden, of_layer.is_locked)
    }

    pub fn layer_of(&self, id: EntityId) -> &str {
        &self.layers[self.row(id.slot()).layer as usize].name
    }

    /// Each layer that has entities, with how many. The default layer comes first, and may have none.
    pub fn layers_in_use(&self, scene: &Scene) -> impl Iterator<Item = (&str, usize)> {
        let named = self.layers.iter().filter(|layer| layer.entities > 0).map(|layer| (&*layer.name, layer.entities));
        [(DEFAULT_LAYER, self.count_on_default_layer(scene))].into_iter().chain(named)
    }

    fn count_on_default_layer(&self, scene: &Scene) -> usize {
        scene.len().saturating_sub(self.layers.iter().map(|layer| layer.entities).sum())
    }

    pub fn hidden_count(&self, scene: &Scene) -> usize {
        let hidden_on = |layer: &LayerRow| match layer.mask.is_hidden {
            true if layer.name == DEFAULT_LAYER => self.count_on_default_layer(scene),
            true => layer.entities,
            false => layer.hidden_entities,
        };
        self.layers.iter().map(hidden_on).sum()
    }

    /// The entities on a layer, in no promised order.
    pub fn entities_on(&self, scene: &Scene, layer: &str) -> Vec<EntityId> {
        self.layers_by_name.get(layer).map_or_else(Vec::new, |&index| self.entities_at(scene, index))
    }

    fn entities_at(&self, scene: &Scene, layer: u32) -> Vec<EntityId> {
        let follows_its_parent = |id: &EntityId| !self.row(id.slot()).names_layer;
        let mut found: Vec<EntityId> = match layer {
            0 => scene.roots().filter(follows_its_parent).collect(),
            _ => self.layers[layer as usize].tops.iter().filter_map(|&slot| scene.entity_at(slot)).collect(),
        };
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(scene.children(id).filter(follows_its_parent));
            next += 1;
        }
        found
    }
}

fn layer_mask(name: &str, choices: &Choices) -> Mask {
    Mask::new(choices.layers.hidden.contains(name), choices.layers.locked.contains(name))
}

#[cfg(test)]
mod tests {
    use maquette_scene::{Place, Transform};

    use super::*;
    use crate::sight::Sight;
    use crate::sight::choices::{Choice, set_listed};

    const LAYERS: [&str; 3] = [DEFAULT_LAYER, "A", "B"];

    #[derive(Default)]
    struct Bench {
        scene: Scene,
        sight: Sight,
        extractor: Extractor,
    }

    impl Bench {
        fn follow(&mut self) {
            let changes = self.scene.take_changes();
            self.sight.update(&self.scene, &changes, &mut self.extractor);
            self.extractor.update(&self.scene, &changes);
        }

        fn choose(&mut self, choice: Choice) {
            self.follow();
            self.sight.choose(&self.scene, choice, &mut self.extractor).unwrap();
        }

        fn mask_layer(&mut self, name: &str, mask: Mask) {
            let mut layers = self.sight.choices.layers.clone();
            set_listed(&mut layers.hidden, name, mask.is_hidden);
            set_listed(&mut layers.locked, name, mask.is_locked);
            self.choose(Choice::Layers(layers));
        }

        fn assert_as_a_walk_upwards_finds(&self) {
            let Self { scene, sight: Sight { choices, table, .. }, extractor } = self;
            let layer_of = |id| scene.layer_of(id).unwrap_or(DEFAULT_LAYER);
            let mut hidden = 0;
            for id in scene.entities() {
                let mut line = scene.ancestors(id).chain([id]);
                let is_hidden = line.any(|id| choices.hidden.contains(&scene.uuid(id)))
                    || choices.layers.hidden.contains(layer_of(id));
                assert_eq!(extractor.is_shown(scene, id), !is_hidden);
                assert_eq!(
                    extractor.is_pickable(scene, id),
                    !is_hidden && !choices.layers.locked.contains(layer_of(id))
                );
                hidden += usize::from(is_hidden);
            }
            assert_eq!(table.hidden_count(scene), hidden);
            for (name, count) in table.layers_in_use(scene) {
                assert_eq!(count, scene.entities().filter(|&id| layer_of(id) == name).count());
                assert_eq!(count, table.entities_on(scene, name).len());
            }
        }
    }

    #[test]
    fn through_random_edits_and_choices_it_agrees_with_a_walk_up_from_each_entity() {
        let (mut bench, mut rng, mut original) = (Bench::default(), fastrand::Rng::with_seed(11), None);
        for _ in 0..3000 {
            let scene = &mut bench.scene;
            let [one, other] = [(); 2].map(|()| scene.entity_at(rng.u32(..=scene.slot_count())));
            match (rng.u8(..16), one) {
                (0, Some(id)) => scene.destroy(id).unwrap(),
                (1 | 2, Some(id)) => drop(scene.set_parent(id, other)),
                (3 | 4, Some(id)) => scene.insert(id, Layer::new(LAYERS[rng.usize(1..3)])).unwrap(),
                (5, Some(id)) => drop(scene.remove::<Layer>(id)),
                (6, Some(id)) => bench.choose(Choice::Hide(vec![bench.scene.uuid(id)])),
                (7 | 8, Some(id)) => bench.choose(Choice::Show(vec![bench.scene.uuid(id)])),
                (9, _) => bench.mask_layer(LAYERS[rng.usize(..3)], Mask::new(rng.u8(..3) == 0, rng.bool())),
                (10, _) => {
                    bench.follow();
                    match original.take() {
                        None if rng.bool() => bench.scene.raise_epoch(),
                        None => {
                            let fork = bench.scene.fork();
                            original = Some(std::mem::replace(&mut bench.scene, fork));
                        }
                        Some(original) => {
                            let mut fork = std::mem::replace(&mut bench.scene, original);
                            bench.scene.take_over_from(&mut fork);
                        }
                    }
                    bench.follow();
                }
                (_, parent) => drop(scene.create_at(Place { parent, before: None }, "Thing", Transform::IDENTITY)),
            }
            if rng.bool() {
                bench.follow();
                bench.assert_as_a_walk_upwards_finds();
            }
        }
    }

    #[test]
    fn hiding_an_entity_or_a_layer_looks_only_at_what_it_hides() {
        let mut bench = Bench::default();
        let ids = Vec::from_iter((0..5000).map(|_| bench.scene.create("Thing").unwrap()));
        bench.scene.insert(ids[7], Layer::new("A")).unwrap();
        bench.follow();
        bench.choose(Choice::Hide(vec![bench.scene.uuid(ids[4000])]));
        bench.mask_layer("A", Mask::new(true, false));
        bench.scene.set_transform(ids[9], Transform::at(glam::Vec3::X)).unwrap();
        bench.follow();
        assert_eq!((bench.sight.table.visited, bench.sight.table.hidden_count(&bench.scene)), (3, 2));
    }
}
