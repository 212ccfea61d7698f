//! Stopping, and making some of Play's changes again in the authored scene.
//!
//! The chosen changes become one batch of ordinary operations, so undo, recovery and overrides need nothing more. The
//! batch is tried on a copy first: if it is refused, Play goes on and nothing has been lost.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use maquette_assets::{AssetId, Assets};
use maquette_history::{DeletePolicy, History, Operation, Outcome, read_field};
use maquette_scene::components::Layer;
use maquette_scene::file::AssetTable;
use maquette_scene::{Anchor, Component, ComponentValue, EntityId, Scene, SceneError, SceneRead, Subtrees, Uuid};

use super::changes::{PlayChange, PlayChangeKind};
use crate::document::share_loaded_assets;
use crate::{EditorSession, SessionError};

impl EditorSession {
    /// Like [`stop`](Self::stop), and then makes these [changes](Self::play_changes) again, as one undo step. What they
    /// can't do without comes along: a new parent, the children that left a deleted entity, a new material.
    ///
    /// If they can't all be kept, the level goes on being played.
    pub fn stop_keeping_changes(&mut self, changes: &[PlayChange]) -> Result<Outcome, SessionError> {
        if !self.play.is_on() {
            return Err(SessionError::NotPlaying);
        }
        self.lift_tool_preview();
        self.propagate();
        let mut trial = self.document.share_authored_scene();
        let played = self.document.scene_mut().share();
        let played_assets = played.assets().clone();
        let (operations, used_assets) = Keeping::plan(&trial, played, changes)?;
        let batch = Operation::Batch { label: "Keep changes from Play".to_owned(), operations };
        bring_assets(&played_assets, &used_assets, &mut trial);
        let tried = History::new().apply(&mut trial, batch.clone());
        self.drop_aside(trial);
        tried?;

        self.stop();
        bring_assets(&played_assets, &used_assets, self.document.scene_mut());
        let outcome = self.apply_as_it_is(batch)?;
        self.load_missing_assets();
        Ok(outcome)
    }
}

/// Gives a scene those of the assets that were made or loaded in Play.
fn bring_assets(played: &Assets, used: &[AssetId], scene: &mut Scene) {
    let lacking = Vec::from_iter(used.iter().copied().filter(|&id| !scene.assets().contains(id)));
    if !lacking.is_empty() {
        AssetTable::of(played, lacking).declare(scene.assets_mut());
        share_loaded_assets(played, scene.assets_mut());
        scene.follow_prefabs();
    }
}

/// The chosen changes, sorted by what must be done for them.
struct Keeping<'a> {
    authored: &'a Scene,
    played: Scene,
    /// The roots of new subtrees, and the entities that go to other places. Both are the played scene's.
    created: HashSet<EntityId>,
    moved: HashSet<EntityId>,
    deleted: Vec<Uuid>,
    /// For each component that stays, its chosen fields. With none, all of it is chosen.
    components: BTreeMap<(Uuid, &'a str), Vec<&'a str>>,
    /// They come first, since a component that goes may exclude one that comes.
    removals: Vec<Operation>,
    values: Vec<Operation>,
    used_assets: Vec<AssetId>,
}

impl<'a> Keeping<'a> {
    /// The operations, and the assets that they need.
    fn plan(
        authored: &'a Scene,
        played: Scene,
        changes: &'a [PlayChange],
    ) -> Result<(Vec<Operation>, Vec<AssetId>), SceneError> {
        let mut keeping = Self {
            authored,
            played,
            created: HashSet::default(),
            moved: HashSet::default(),
            deleted: Vec::new(),
            components: BTreeMap::new(),
            removals: Vec::new(),
            values: Vec::new(),
            used_assets: Vec::new(),
        };
        for change in changes {
            keeping.choose(change)?;
        }
        let components = keeping.component_values()?;
        let mut operations = keeping.structure()?;
        operations.append(&mut keeping.removals);
        operations.push(Operation::SetComponents(components));
        operations.append(&mut keeping.values);
        if !keeping.deleted.is_empty() {
            operations.push(Operation::Delete { entities: keeping.deleted, policy: DeletePolicy::Subtree });
        }
        Ok((operations, keeping.used_assets))
    }

    fn choose(&mut self, change: &'a PlayChange) -> Result<(), SceneError> {
        let PlayChange { kind, subject, field, after, .. } = change;
        let (head, part) = field.split_once('.').map_or((field.as_str(), None), |(head, part)| (head, Some(part)));
        let is_component = self.played.registry().get_for_data(head).is_ok();
        match kind {
            PlayChangeKind::Created => {
                self.created.insert(self.played.require(*subject)?);
            }
            PlayChangeKind::Place => self.choose_place(self.played.require(*subject)?),
            PlayChangeKind::Deleted => self.choose_deletion(self.authored.require(*subject)?),
            PlayChangeKind::RemovedComponent if head == Layer::NAME => {
                self.removals.push(Operation::MoveToLayer(vec![*subject], None));
            }
            PlayChangeKind::RemovedComponent => {
                self.removals.push(Operation::RemoveComponent { entities: vec![*subject], component: field.clone() });
            }
            PlayChangeKind::Field | PlayChangeKind::AddedComponent if is_component => {
                self.components.entry((*subject, head)).or_default().extend(part);
            }
            PlayChangeKind::Field | PlayChangeKind::AddedComponent => {
                // As it is now, if Play has gone on since the list was made.
                let value = read_field(&self.played, self.played.require(*subject)?, field).unwrap_or(after.clone());
                self.values.push(Operation::set([*subject], field, value));
            }
            PlayChangeKind::Material => {
                let id = AssetId::from_uuid(*subject);
                self.used_assets.extend(self.played.assets().with_dependencies([id]));
                self.values.push(Operation::SetMaterialField { id, path: field.clone(), value: after.clone() });
            }
            PlayChangeKind::Grid => self.values.push(Operation::SetGrid(self.played.grid())),
            PlayChangeKind::Layers => {
                // First, since it replaces all the sections, the environment among them.
                self.values
                    .insert(0, Operation::SetForeign(self.authored.foreign_listing(&self.played.listed_layers())));
            }
            PlayChangeKind::Environment => {
                self.used_assets.extend(self.played.environment().sky_image);
                self.values.push(Operation::SetEnvironmentField { path: field.clone(), value: after.clone() });
            }
        }
        Ok(())
    }

    fn is_new(&self, id: EntityId) -> bool {
        self.authored.find(self.played.uuid(id)).is_none()
    }

    fn choose_place(&mut self, id: EntityId) {
        self.moved.insert(id);
        let new_root = self.played.ancestors(id).take_while(|&above| self.is_new(above)).last();
        self.created.extend(new_root);
    }

    fn choose_deletion(&mut self, root: EntityId) {
        self.deleted.push(self.authored.uuid(root));
        // What outlived it in Play must get out first.
        let mut gone = vec![root];
        while let Some(id) = gone.pop() {
            for child in self.authored.children(id) {
                match self.played.find(self.authored.uuid(child)) {
                    Some(survivor) => self.choose_place(survivor),
                    None => gone.push(child),
                }
            }
        }
    }

    /// Each chosen component as it is to be: the authored one, with the chosen fields of the played one.
    fn component_values(&mut self) -> Result<Vec<(Uuid, ComponentValue)>, SceneError> {
        let mut values = Vec::new();
        for (&(entity, name), fields) in &self.components {
            let Some(mut value) = self.played.component(self.played.require(entity)?, name) else { continue };
            let original = self.authored.component(self.authored.require(entity)?, name);
            if let Some(original) = original.filter(|_| !fields.is_empty()) {
                let (mut mixed, played) = (original.to_json(), value.to_json());
                for &field in fields {
                    mixed[field] = played[field].clone();
                }
                if mixed != played {
                    value = self.played.registry().get_for_data(name)?.parse_json(mixed)?;
                }
            }
            value.for_each_asset(|asset| self.used_assets.push(asset));
            values.push((entity, value));
        }
        Ok(values)
    }

    /// Adds the new subtrees and then moves what has moved, so that a new parent is there in time.
    fn structure(&mut self) -> Result<Vec<Operation>, SceneError> {
        let mut placed = Vec::from_iter(self.created.union(&self.moved).copied());
        self.played.sort_document_order(&mut placed);
        let anchors = self.anchors(&placed);

        let mut moves = Vec::new();
        // The new ones are moved too, or they would all come before the others that share their anchor.
        for &id in placed.iter().filter(|_| !self.moved.is_empty()) {
            let uuid = self.played.uuid(id);
            moves.push(Operation::Reparent { entities: vec![uuid], to: anchors[&uuid], keep_world: false });
            let Some(original) = self.authored.find(uuid) else { continue };
            let old_parent = self.authored.parent(original).map(|id| self.authored.uuid(id));
            if old_parent != anchors[&uuid].parent {
                moves.push(Operation::SetTransforms(vec![(uuid, self.played.transform(id))]));
            }
        }

        placed.retain(|id| self.created.contains(id));
        let mut record = self.capture_new(&placed)?;
        let root_anchors = Vec::from_iter(record.roots().map(|(row, _)| (row, anchors[&record.row(row).uuid])));
        let root_anchors = HashMap::from_iter(root_anchors);
        record.set_anchors(|row| root_anchors[&row]);
        self.used_assets.extend(record.assets());
        Ok((!record.is_empty()).then_some(Operation::Add(record)).into_iter().chain(moves).collect())
    }

    /// Where each is to go: before the first of its later siblings that is there without being moved.
    fn anchors(&self, placed: &[EntityId]) -> HashMap<Uuid, Anchor> {
        let played = &self.played;
        let parent_of = |scene: &Scene, id| scene.parent(id).map(|parent| scene.uuid(parent));
        let has_stayed = |id: EntityId| match self.authored.find(played.uuid(id)) {
            Some(original) => parent_of(self.authored, original) == parent_of(played, id),
            // It comes with its new parent.
            None => played.parent(id).is_some_and(|parent| self.is_new(parent)),
        };
        let mut anchors = HashMap::<Uuid, Anchor>::default();
        // From the last, so that a long run of new siblings is walked once.
        for &id in placed.iter().rev() {
            let mut later = std::iter::successors(played.next_sibling(id), |&sibling| played.next_sibling(sibling));
            let before = later.find_map(|sibling| match anchors.get(&played.uuid(sibling)) {
                Some(anchor) => Some(anchor.before),
                None => has_stayed(sibling).then(|| Some(played.uuid(sibling))),
            });
            anchors.insert(played.uuid(id), Anchor { parent: parent_of(played, id), before: before.flatten() });
        }
        anchors
    }

    /// Records new subtrees without the old entities that were put into them. This rearranges the played scene.
    fn capture_new(&mut self, roots: &[EntityId]) -> Result<Subtrees, SceneError> {
        let (mut pending, mut adopted) = (roots.to_vec(), Vec::new());
        while let Some(id) = pending.pop() {
            for child in self.played.children(id) {
                if self.is_new(child) { pending.push(child) } else { adopted.push(child) }
            }
        }
        for id in adopted {
            self.played.set_parent(id, None)?;
        }
        self.played.capture(roots)
    }
}
