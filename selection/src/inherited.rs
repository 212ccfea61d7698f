//! A value that is passed down the forest, at a bounded cost for each entity that asks, however deep it lies.

use foldhash::HashMap;
use maquette_scene::{EntityId, SceneRead};

/// Only one ancestor in this many is remembered, since walking a few steps is quicker than hashing them.
const STRIDE: usize = 8;

pub(crate) struct Inherited<T, F> {
    above_roots: T,
    /// An entity's value, from its parent's.
    pass_down: F,
    known: HashMap<EntityId, T>,
    path: Vec<EntityId>,
    /// The parent that was last asked about, since siblings, and the links of a chain, mostly ask in a row.
    last: (Option<EntityId>, T),
}

impl<T: Copy, F: Fn(T, EntityId) -> T> Inherited<T, F> {
    pub fn new(above_roots: T, pass_down: F) -> Self {
        Self { above_roots, pass_down, known: HashMap::default(), path: Vec::new(), last: (None, above_roots) }
    }

    /// The value of the parent of `id`.
    #[inline]
    pub fn above(&mut self, scene: &impl SceneRead, id: EntityId) -> T {
        let parent = scene.parent(id);
        if parent != self.last.0 {
            self.last = (parent, self.work_out_above(scene, id));
        }
        self.last.1
    }

    fn work_out_above(&mut self, scene: &impl SceneRead, id: EntityId) -> T {
        let mut value = self.above_roots;
        for ancestor in scene.ancestors(id) {
            let was_last = (Some(ancestor) == self.last.0).then_some(&self.last.1);
            if let Some(&known) = was_last.or_else(|| self.known.get(&ancestor)) {
                value = known;
                break;
            }
            self.path.push(ancestor);
        }
        let is_far = self.path.len() >= STRIDE;
        while let Some(ancestor) = self.path.pop() {
            value = (self.pass_down)(value, ancestor);
            if is_far && self.path.len().is_multiple_of(STRIDE) {
                self.known.insert(ancestor, value);
            }
        }
        value
    }

    /// The value of `id` itself.
    pub fn of(&mut self, scene: &impl SceneRead, id: EntityId) -> T {
        let above = self.above(scene, id);
        (self.pass_down)(above, id)
    }
}
