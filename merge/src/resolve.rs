//! Turns their side of a conflict into edits of the scene as it is now, which may have changed since the merge.

use std::path::Path;
use std::sync::Arc;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use maquette_assets::{AssetId, Assets, Material, Source};
use maquette_scene::components::Foreign;
use maquette_scene::file::{Conflict, Dispute, Document, FileError, Progress, uuids_in};
use maquette_scene::prefab::{Attachment, MemberKey};
use maquette_scene::{Anchor, Grid, Scene, SceneError, SceneRead, Subtrees, Uuid};

use crate::entity::{self, Entity, NEXT_SIBLINGS};
use crate::fields::Fields;
use crate::instance::{find_stored, make_room_for};
use crate::{MergeError, settings};

/// One step of taking their side. An editor gives these to its undo history; anyone else can [`apply`](Self::apply)
/// them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Edit {
    /// Adds subtrees at their anchors.
    Add(Subtrees),
    /// Gives entities the name, transform, flags and components of the row with their UUID.
    Overwrite(Subtrees),
    /// Moves an entity, keeping its local transform.
    Move(Uuid, Anchor),
    /// Destroys entities and all below them.
    Remove(Vec<Uuid>),
    /// Moves the grid.
    Grid(Grid),
    /// Replaces the name and value of a material made in the editor.
    Material(AssetId, String, Arc<Material>),
    /// Says where an asset is.
    Source(AssetId, Source),
    /// Replaces what the scene holds outside its entities that this release does not know.
    Foreign(Foreign),
}

impl Edit {
    /// Makes the edit, with no way back.
    pub fn apply(self, scene: &mut Scene) -> Result<(), SceneError> {
        match self {
            Self::Add(record) => _ = scene.restore(&record)?,
            Self::Overwrite(record) => {
                for index in 0..record.len() {
                    let (row, id) = (record.row(index), scene.require(record.row(index).uuid)?);
                    scene.set_name(id, row.name)?;
                    scene.set_transform(id, row.transform)?;
                    scene.set_flags(id, row.flags)?;
                    if let Some(Attachment(key)) = record.components(index).find_map(|value| value.attachment()) {
                        let (parent, present) = scene.stored_parent(id);
                        if present != *key {
                            scene.move_to_stored(id, Anchor { parent, before: None }, key)?;
                        }
                    }
                    if record.link(index).is_none() || scene.link(id).is_none() {
                        if scene.link(id).is_some() {
                            scene.set_link(id, None)?;
                        }
                        let present: Vec<_> = scene.component_types(id).map(|kind| kind.name()).collect();
                        present.into_iter().try_for_each(|name| scene.remove_named(id, name))?;
                    }
                    match record.link(index) {
                        Some(link) => scene.set_link(id, Some(link.clone()))?,
                        None => record
                            .components(index)
                            .filter(|value| !value.is_structural())
                            .try_for_each(|value| scene.insert_value(id, value))?,
                    }
                }
            }
            Self::Move(entity, to) => scene.reorder(scene.require(entity)?, scene.resolve(to)?)?,
            Self::Remove(entities) => {
                entities.into_iter().try_for_each(|uuid| scene.find(uuid).map_or(Ok(()), |id| scene.destroy(id)))?;
            }
            Self::Grid(grid) => scene.set_grid(grid)?,
            Self::Material(id, name, material) => scene.assets_mut().insert(id, name, None, material),
            Self::Source(id, source) => scene.assets_mut().declare(id, source),
            Self::Foreign(foreign) => scene.set_foreign(foreign),
        }
        Ok(())
    }
}

/// The edits, in order, that give a scene their side of a conflict. `path` is the scene's file, if it has one.
///
/// They leave the conflict itself in the scene; see [`Scene::remove_conflict`].
pub fn their_edits(scene: &Scene, conflict: &Conflict, path: Option<&Path>) -> Result<Vec<Edit>, MergeError> {
    let (of_entities, of_settings): (Vec<_>, Vec<_>) = conflict.values.iter().partition(|value| value.entity.is_some());
    let edits = settings_edits(scene, &of_settings, path).and_then(|mut edits| {
        ResolutionPlan::new(scene, &of_entities)?.write(scene, &mut edits)?;
        Ok(edits)
    });
    edits.map_err(|Misfit(cause)| MergeError::Outdated { name: conflict.name.clone(), cause })
}

/// Why a value can't be taken.
struct Misfit(String);

impl<E: Into<MergeError>> From<E> for Misfit {
    fn from(error: E) -> Self {
        match error.into() {
            // The place is in text that the user never sees.
            MergeError::File(FileError::Invalid { cause, .. }) => Self(cause),
            error => Self(error.to_string()),
        }
    }
}

fn set(fields: &mut Fields, Dispute { field, theirs, .. }: &Dispute) -> Result<(), Misfit> {
    make_room_for(fields, field);
    fields.set(field, theirs.as_deref()).ok_or_else(|| Misfit(format!("there is no longer a place for {field}")))
}

fn settings_edits(scene: &Scene, values: &[&Dispute], path: Option<&Path>) -> Result<Vec<Edit>, Misfit> {
    if values.is_empty() {
        return Ok(Vec::new());
    }
    let mut fields = settings::fields(&Document::settings_of(scene), path)?;
    values.iter().try_for_each(|value| set(&mut fields, value))?;
    let (theirs, _) = Document::parse(
        &fields.to_string(),
        path.unwrap_or(Path::new("untitled")),
        scene.registry(),
        &Progress::new(),
    )?;

    let mut assets = Assets::new();
    theirs.assets.declare(&mut assets);
    let mut edits = vec![Edit::Grid(theirs.grid), Edit::Foreign(theirs.foreign)];
    for id in values.iter().filter_map(|value| settings::entry_of(&value.field)?.1.parse().ok()) {
        edits.extend(assets.source(id).map(|source| Edit::Source(id, source.clone())));
        let material = assets.name(id).zip(assets.material(id));
        edits.extend(material.map(|(name, material)| Edit::Material(id, name.to_owned(), Arc::clone(material))));
    }
    Ok(edits)
}

/// What the entities of a conflict are to become.
#[derive(Default)]
struct ResolutionPlan {
    /// Those that come back are listed parents first.
    fields: IndexMap<Uuid, Fields, RandomState>,
    /// The siblings to go before, for each entity that gets a place.
    places: IndexMap<Uuid, Vec<Uuid>, RandomState>,
    removed: Vec<Uuid>,
}

impl ResolutionPlan {
    fn new(scene: &Scene, values: &[&Dispute]) -> Result<Self, Misfit> {
        let mut plan = Self::default();
        for (uuid, value) in values.iter().filter_map(|value| Some((value.entity?, value))) {
            match (value.field.as_str(), &value.theirs) {
                ("", None) => plan.removed.extend(find_stored(scene, uuid).map(|_| uuid)),
                ("", Some(text)) => {
                    let fields = Fields::parse(text).ok_or_else(|| Misfit(format!("{text} is not an entity")))?;
                    plan.fields.insert(uuid, fields);
                }
                (NEXT_SIBLINGS, None) => {}
                (NEXT_SIBLINGS, Some(text)) => _ = plan.places.insert(uuid, uuids_in(text).collect()),
                _ => {
                    if !plan.fields.contains_key(&uuid) {
                        let id = find_stored(scene, uuid)
                            .ok_or_else(|| Misfit("the entity has been deleted since".into()))?;
                        plan.fields.insert(uuid, Entity::in_scene(scene, id).fields()?);
                    }
                    set(&mut plan.fields[&uuid], value)?;
                }
            }
        }
        Ok(plan)
    }

    /// The parent that an entity will have, if the entity will be there. One whose parent is gone goes to the top level.
    fn parent(&self, scene: &Scene, uuid: Uuid) -> Option<Option<Uuid>> {
        let will_be_there = |uuid: &Uuid| self.fields.contains_key(uuid) || scene.find(*uuid).is_some();
        match self.fields.get(&uuid) {
            Some(fields) => Some(fields.field("parent").and_then(|text| uuids_in(text).find(will_be_there))),
            None => Some(scene.stored_parent(scene.find(uuid)?).0),
        }
    }

    /// The member of that parent's instance that an entity will hang from.
    fn attachment(&self, scene: &Scene, uuid: Uuid) -> MemberKey {
        let key = match self.fields.get(&uuid) {
            Some(fields) => fields.field(Attachment::NAME).and_then(|text| text.trim_matches('"').parse().ok()),
            None => scene.find(uuid).map(|id| scene.stored_parent(id).1),
        };
        key.unwrap_or_default()
    }

    fn write(mut self, scene: &Scene, edits: &mut Vec<Edit>) -> Result<(), Misfit> {
        let (mut added, mut changed, mut rows) = (Subtrees::new(), Subtrees::new(), HashMap::default());
        let mut reparented = Vec::new();
        for (&uuid, fields) in &self.fields {
            let record = entity::parse(uuid, fields.clone(), scene.registry(), |id| scene.assets().contains(id))?;
            let (mut entity, parent) = (Entity::in_record(&record, 0), self.parent(scene, uuid).flatten());
            match find_stored(scene, uuid) {
                None => {
                    _ = rows
                        .insert(uuid, entity.push(&mut added, parent.and_then(|parent| rows.get(&parent).copied()))?)
                }
                Some(id) => {
                    let (present_parent, present_key) = scene.stored_parent(id);
                    if !present_key.is_root() && self.attachment(scene, uuid).is_root() {
                        entity.components.0.push(Attachment(MemberKey::default()).into());
                    }
                    entity.push(&mut changed, None)?;
                    reparented.extend((present_parent != parent).then_some(uuid));
                }
            }
        }
        let homes: HashMap<usize, _> =
            added.roots().map(|(row, _)| (row, self.parent(scene, added.row(row).uuid).flatten())).collect();
        added.set_stored_anchors(|row| Anchor { parent: homes[&row], before: None });

        // By way of the top level, so that no cycle arises half way, and none goes with a parent that it is leaving.
        for uuid in reparented {
            edits.push(Edit::Move(uuid, Anchor::default()));
            self.places.entry(uuid).or_default();
        }
        // An unpacked entity and its member have one UUID, so the one must have gone before the other comes.
        let removed = std::mem::take(&mut self.removed);
        edits.extend((!removed.is_empty()).then_some(Edit::Remove(removed)));
        edits.extend((!changed.is_empty()).then_some(Edit::Overwrite(changed)));
        edits.extend((!added.is_empty()).then_some(Edit::Add(added)));
        self.write_places(scene, edits)
    }

    fn write_places(&self, scene: &Scene, edits: &mut Vec<Edit>) -> Result<(), Misfit> {
        let mut waiting = Vec::new();
        // From the last, so that each finds the sibling that it goes before in its place.
        let mut unplaced: HashSet<Uuid> = self.places.keys().copied().collect();
        for (&uuid, next) in self.places.iter().rev() {
            let Some(parent) = self.parent(scene, uuid) else { continue };
            let key = self.attachment(scene, uuid);
            let is_ready = |sibling: &Uuid| {
                !unplaced.contains(sibling)
                    && self.parent(scene, *sibling) == Some(parent)
                    && self.attachment(scene, *sibling) == key
            };
            let before = next.iter().copied().find(is_ready);
            let member = parent.filter(|_| !key.is_root()).and_then(|root| scene.member(scene.find(root)?, &key));
            if key.is_root() || member.is_some() {
                edits.push(Edit::Move(uuid, Anchor { parent: member.map(|id| scene.uuid(id)).or(parent), before }));
            } else if let Some(fields) = self.fields.get(&uuid) {
                waiting.push((uuid, parent, fields));
            }
            unplaced.remove(&uuid);
        }
        // An anchor can't name a member that is not there, so each goes last among those that wait for it.
        for (uuid, parent, fields) in waiting.into_iter().rev() {
            let record = entity::parse(uuid, fields.clone(), scene.registry(), |id| scene.assets().contains(id))?;
            edits.extend([Edit::Move(uuid, Anchor { parent, before: None }), Edit::Overwrite(record)]);
        }
        Ok(())
    }
}
