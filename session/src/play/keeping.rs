//! Stopping, and keeping where Play has left some things.

use foldhash::HashMap;
use glam::Affine3A;
use maquette_history::{Operation, Outcome};
use maquette_scene::{EntityId, Scene, SceneError, SceneRead, Transform, Uuid};
use maquette_selection::SelectMode;

use crate::{EditorSession, SessionError};

impl EditorSession {
    /// Like [`stop`](Self::stop), and then puts `entities` where Play left them in the world, as one undo step, and
    /// selects them.
    pub fn stop_keeping(&mut self, entities: &[Uuid]) -> Result<Outcome, SessionError> {
        if !self.play.is_on() {
            return Err(SessionError::NotPlaying);
        }
        let authored = self.authored_scene();
        let (kept, new): (Vec<Uuid>, Vec<Uuid>) = entities.iter().partition(|&&uuid| authored.find(uuid).is_some());
        let transforms = kept_transforms(authored, self.document.scene(), &kept)?;
        let lost =
            new.iter().filter_map(|&uuid| self.document.scene().find(uuid)).map(|id| self.document.scene().name(id));
        let warnings: Vec<_> = lost.map(|name| format!("\"{name}\" was made in Play, so it can't be kept")).collect();
        self.stop();
        self.warn_all(warnings);
        self.selection.select_uuids(self.document.scene(), kept, SelectMode::Replace);
        let operations = vec![Operation::SetTransforms(transforms)];
        self.apply(Operation::Batch { label: "Keep simulated transforms".to_owned(), operations })
    }
}

/// The local transforms in `authored` that put `kept` where they are in `played`, even if a parent moved and is not kept.
/// One that only rode on a kept parent stays as it is, so that a clip's pose is not baked into what it moves.
fn kept_transforms(authored: &Scene, played: &Scene, kept: &[Uuid]) -> Result<Vec<(Uuid, Transform)>, SceneError> {
    let mut ids = kept.iter().map(|&uuid| authored.require(uuid)).collect::<Result<Vec<_>, _>>()?;
    authored.sort_document_order(&mut ids);
    let mut new_worlds = HashMap::<EntityId, Affine3A>::default();
    let mut transforms = Vec::new();
    // Parents come first, so each entity is solved under where its ancestors will be.
    for id in ids {
        let (uuid, parent) = (authored.uuid(id), authored.parent(id));
        let played_id = played.require(uuid)?;
        let kept_above = authored.ancestors(id).find(|above| new_worlds.contains_key(above));
        let world_from_parent = match kept_above {
            Some(above) if kept_above == parent => new_worlds[&above],
            Some(above) => new_worlds[&above] * authored.world(above).inverse() * authored.parent_world(id),
            None => authored.parent_world(id),
        };
        let (local, played_parent) = (played.transform(played_id), played.parent_world(played_id));
        let has_ridden = local == authored.transform(id)
            && kept_above == parent
            && played.parent(played_id).map(|id| played.uuid(id)) == parent.map(|id| authored.uuid(id));
        let solved = (!has_ridden && !world_from_parent.abs_diff_eq(played_parent, 1e-4))
            .then(|| local.split(world_from_parent.inverse() * played_parent * local.matrix()).transform);
        // Under a parent that is scaled to nothing, there is no solution.
        let transform = solved.filter(Transform::is_finite).unwrap_or(local);
        new_worlds.insert(id, world_from_parent * transform.matrix());
        transforms.push((uuid, transform));
    }
    Ok(transforms)
}
