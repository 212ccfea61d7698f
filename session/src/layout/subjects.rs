//! The entities that an action is done to, and the room that they take.

use maquette_assets::Aabb;
use maquette_scene::{EntityId, Scene, SceneError, SceneRead, Uuid};
use rayon::prelude::*;

use super::error::{LayoutError, check_room};
use crate::EditorSession;
use crate::bounds::Extent;

#[derive(Clone, Copy)]
pub(crate) struct Subject {
    pub id: EntityId,
    pub bounds: Aabb,
}

pub(crate) struct Subjects {
    /// In document order. An entity that lies below another is left out, since it goes along with that.
    pub list: Vec<Subject>,
    /// The one that was named last, which may lie below one in the list.
    pub last: Option<Subject>,
    /// Round them all.
    pub bounds: Aabb,
    /// How many entities they have, with all below them.
    pub size: usize,
}

impl Subjects {
    pub fn measure(session: &EditorSession, entities: &[Uuid]) -> Result<Self, SceneError> {
        let (scene, lock) = (session.scene(), session.play.animator());
        let animator = &*lock;
        let measure = |&id: &EntityId| {
            let shown = scene.subtree(id).filter(|&id| scene.inherited_flags(id).active);
            let mut bounds = shown.map(|id| animator.tight_bounds(scene, id)).fold(Aabb::EMPTY, Aabb::union);
            // What draws nothing has hidden meshes, or a proxy, or at least an origin.
            if bounds.is_empty() {
                bounds = Extent::of(scene, animator, &Vec::from_iter(scene.subtree(id)), |_| false).solid();
            }
            Subject { id, bounds }
        };
        let mut roots = session.ids_of(entities)?;
        let last = roots.last().map(measure);
        scene.reduce_to_roots(&mut roots);
        let list: Vec<Subject> = roots.par_iter().map(measure).collect();
        let bounds = list.iter().map(|subject| subject.bounds).fold(Aabb::EMPTY, Aabb::union);
        let size = roots.iter().map(|&root| scene.subtree(root).count()).sum();
        Ok(Self { list, last, bounds, size })
    }

    pub(super) fn check_room(&self, scene: &Scene, copies: u64) -> Result<(), LayoutError> {
        check_room(scene.len(), copies, self.size)
    }

    /// The name of the only one, or else how many there are.
    pub(super) fn describe(&self, scene: &Scene) -> String {
        match self.list[..] {
            [only] => scene.name(only.id).to_owned(),
            _ => format!("{} entities", self.list.len()),
        }
    }
}

impl EditorSession {
    /// The selection, with the active entity last.
    pub(crate) fn selected_ending_with_active(&self) -> Vec<Uuid> {
        let active = self.selection.active(self.scene()).map(|id| self.scene().uuid(id));
        self.selection.uuids().filter(|&uuid| Some(uuid) != active).chain(active).collect()
    }
}
