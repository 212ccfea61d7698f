//! Operations that change the shape of the forest.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use glam::{Affine3A, DVec3, Vec3};
use maquette_scene::file::{Document, Progress};
use maquette_scene::{
    Anchor, ComponentValue, EntityId, Flags, Place, Row, Scene, SceneRead, Subtrees, Transform, Uuid, Warning,
    WarningKind,
};

use super::{DeletePolicy, label, layers, resolve};
use crate::HistoryError;
use crate::edit::Edit;
use crate::step::Property;

type Result<T = (), E = HistoryError> = std::result::Result<T, E>;

/// The text that [`Operation::Paste`](crate::Operation::Paste) takes: these subtrees as a small scene file, with
/// their roots in world space as they are saved, whatever poses them. To cut, copy and then delete.
pub fn copy(scene: &Scene, entities: &[Uuid]) -> Result<String> {
    let mut record = scene.capture(&resolve(scene, entities)?)?;
    record.set_anchors(|_| Anchor::default());
    let mut worlds = HashMap::default();
    for (row, _) in record.roots().collect::<Vec<_>>() {
        let id = scene.require(record.row(row).uuid)?;
        let world_from_parent = saved_parent_world(scene, id, &mut worlds);
        let local = Rehoming::default().local(row_of(scene, id), world_from_parent, Affine3A::IDENTITY);
        record.set_transform(row, local)?;
    }
    let record = layers::with_inherited(scene, record)?;
    Ok(Document::of_entities(record, scene.assets()).to_text(None, &Progress::new())?)
}

/// The parent's world matrix from transforms alone. `known` keeps the ancestors' own, so that each is worked out once.
fn saved_parent_world(scene: &Scene, id: EntityId, known: &mut HashMap<EntityId, Affine3A>) -> Affine3A {
    let unknown = Vec::from_iter(scene.ancestors(id).take_while(|above| !known.contains_key(above)));
    let nearest_known = scene.parent(unknown.last().copied().unwrap_or(id));
    let start = nearest_known.map_or(scene.world_from_scene(), |above| known[&above]);
    unknown.into_iter().rev().fold(start, |world_from_parent, above| {
        *known.entry(above).or_insert(world_from_parent * scene.transform(above).matrix())
    })
}

pub(super) fn create(
    edit: &mut Edit<'_>,
    name: &str,
    at: Anchor,
    transform: Transform,
    values: Vec<ComponentValue>,
) -> Result {
    let mut record = Subtrees::new();
    let row = record.push(Row::new(name).at(transform))?;
    values.into_iter().for_each(|value| record.insert(row, value));
    record.set_anchors(|_| at);
    let ids = edit.insert(record)?;
    label(edit, "Create", &ids);
    Ok(())
}

pub(super) fn add(edit: &mut Edit<'_>, record: Subtrees) -> Result {
    let ids = edit.insert(record)?;
    label(edit, "Add", &ids);
    Ok(())
}

pub(super) fn delete(edit: &mut Edit<'_>, entities: Vec<Uuid>, policy: DeletePolicy) -> Result {
    let mut ids = resolve(edit.scene, &entities)?;
    label(edit, "Delete", &ids);
    if policy == DeletePolicy::ReparentChildren {
        lift_children(edit, &mut ids)?;
    }
    edit.done.selection_before.get_or_insert(entities);
    Ok(edit.remove(&ids)?)
}

pub(super) fn duplicate(edit: &mut Edit<'_>, entities: Vec<Uuid>) -> Result {
    let ids = resolve(edit.scene, &entities)?;
    label(edit, "Duplicate", &ids);
    let copies = edit.insert(edit.scene.capture_copies(&ids)?)?;
    select(edit, &copies, Some(entities));
    Ok(())
}

pub(super) fn paste(edit: &mut Edit<'_>, text: &str, at: Anchor, scene_file: Option<&Path>) -> Result {
    let parent = edit.scene.resolve(at)?.parent;
    let (document, mut warnings) =
        Document::parse_typed(text, Path::new("clipboard"), edit.scene.registry(), &Progress::new())?;
    let Document { entities: mut record, mut assets, .. } = document;
    renew_uuids(&mut record, &mut warnings);
    record.set_anchors(|_| at);

    edit.scene.propagate();
    let mut rehoming = Rehoming::default();
    for (index, _) in record.roots().collect::<Vec<_>>() {
        let row = record.row(index);
        let local = rehoming.local(row, Affine3A::IDENTITY, world_of(edit.scene, parent));
        record.set_transform(index, local)?;
    }
    if let Some(scene_file) = scene_file {
        assets.prefer_own_project(scene_file);
    }
    assets.adopt(edit.scene.assets_mut(), &mut record);
    if let Some(scene_file) = scene_file {
        edit.scene.check_nesting(record.prefabs(), scene_file)?;
    }
    let ids = edit.insert(record)?;
    label(edit, "Paste", &ids);
    select(edit, &ids, None);
    edit.done.outcome.warn(warnings);
    rehoming.warn(edit);
    Ok(())
}

/// Gives pasted entities their own UUIDs, and points the warnings about them at those.
fn renew_uuids(record: &mut Subtrees, warnings: &mut [Warning]) {
    let named: HashSet<Uuid> = warnings.iter().filter_map(|warning| warning.entity).collect();
    let uuids = (0..record.len()).map(|row| (record.row(row).uuid, row));
    let rows: HashMap<Uuid, usize> = uuids.filter(|(uuid, _)| named.contains(uuid)).collect();
    record.renew_uuids();
    for warning in warnings {
        warning.entity = warning.entity.map(|old| record.row(rows[&old]).uuid);
    }
}

pub(super) fn reparent(edit: &mut Edit<'_>, entities: &[Uuid], to: Anchor, keep_world: bool) -> Result {
    let mut ids = resolve(edit.scene, entities)?;
    let mut place = edit.scene.resolve(to)?;
    edit.scene.reduce_to_roots(&mut ids);
    ids.iter().try_for_each(|&id| edit.scene.check_reorder(id, place))?;
    // Nothing can go before an entity that is itself moving, or before a member of an instance.
    let moving: HashSet<EntityId> = ids.iter().copied().collect();
    while let Some(sibling) = place.before.filter(|&sibling| moving.contains(&sibling) || edit.scene.is_member(sibling))
    {
        place.before = edit.scene.next_sibling(sibling);
    }
    let stays_with_parent = ids.iter().all(|&id| edit.scene.parent(id) == place.parent);
    label(edit, if stays_with_parent { "Reorder" } else { "Reparent" }, &ids);
    move_all(edit, &ids, place, keep_world)
}

pub(crate) fn group(edit: &mut Edit<'_>, entities: Vec<Uuid>, name: &str, origin: Option<Vec3>) -> Result {
    let mut ids = resolve(edit.scene, &entities)?;
    edit.scene.reduce_to_roots(&mut ids);
    let Some(&first) = ids.first() else { return Ok(()) };
    label(edit, "Group", &ids);

    edit.scene.propagate();
    let scene = &*edit.scene;
    let centre = ids.iter().map(|&id| scene.world(id).translation.as_dvec3()).sum::<DVec3>() / ids.len() as f64;
    let origin = origin.map_or(centre, |origin| origin.as_dvec3());
    let position = scene.parent_world(first).as_daffine3().inverse().transform_point3(origin).as_vec3();
    let transform = if position.is_finite() { Transform::at(position) } else { Transform::IDENTITY };
    let mut record = Subtrees::new();
    record.push(Row::new(name).at(transform).flagged(Flags::DEFAULT.with_group(true)))?;
    record.set_anchors(|_| scene.anchor(Place { parent: scene.parent(first), before: Some(first) }));

    let group = edit.insert(record)?;
    let layer = layers::shared_layer(edit.scene, &ids);
    layers::set_layer(edit, &group, layer.as_deref())?;
    select(edit, &group, Some(entities));
    move_all(edit, &ids, Place::under(group[0]), true)
}

pub(super) fn ungroup(edit: &mut Edit<'_>, entities: Vec<Uuid>) -> Result {
    let mut ids = resolve(edit.scene, &entities)?;
    ids.retain(|&id| edit.scene.first_child(Some(id)).is_some());
    if ids.is_empty() {
        return Ok(());
    }
    label(edit, "Ungroup", &ids);
    let mut freed = lift_children(edit, &mut ids)?;
    let (bare, useful): (Vec<_>, Vec<_>) =
        ids.into_iter().partition(|&id| edit.scene.component_types(id).all(|kind| kind.is_internal()));
    for id in useful {
        edit.set(id, Property::Flags(edit.scene.flags(id).with_group(false)))?;
    }
    edit.remove(&bare)?;
    freed.retain(|&id| edit.scene.is_alive(id));
    select(edit, &freed, Some(entities));
    Ok(())
}

pub(crate) fn select(edit: &mut Edit<'_>, after: &[EntityId], before: Option<Vec<Uuid>>) {
    if !after.is_empty() {
        edit.done.outcome.selection = Some(after.iter().map(|&id| edit.scene.uuid(id)).collect());
        edit.done.selection_before = edit.done.selection_before.take().or(before);
    }
}

fn row_of(scene: &Scene, id: EntityId) -> Row<'_> {
    Row::with_uuid(scene.uuid(id), scene.name(id)).at(scene.transform(id))
}

fn world_of(scene: &Scene, parent: Option<EntityId>) -> Affine3A {
    parent.map_or(scene.world_from_scene(), |parent| scene.world(parent))
}

pub(crate) fn move_all(edit: &mut Edit<'_>, ids: &[EntityId], place: Place, keep_world: bool) -> Result {
    edit.scene.propagate();
    let mut rehoming = Rehoming::default();
    for &id in ids {
        if keep_world {
            rehoming.keep_world(edit, id, place.parent)?;
        }
        edit.set(id, Property::Place(edit.scene.anchor(place)))?;
    }
    rehoming.warn(edit);
    Ok(())
}

/// Moves the children of each entity to just before it, and returns them.
fn lift_children(edit: &mut Edit<'_>, ids: &mut Vec<EntityId>) -> Result<Vec<EntityId>> {
    // From the top down, so that each child moves once, straight to the ancestor that keeps it. Nothing propagates
    // meanwhile, so every world matrix is still the one from before.
    edit.scene.propagate();
    edit.scene.sort_document_order(ids);
    let (mut rehoming, mut lifted) = (Rehoming::default(), Vec::new());
    for &id in &*ids {
        layers::hand_down(edit, id)?;
        let place = Place { parent: edit.scene.parent(id), before: Some(id) };
        while let Some(child) = edit.scene.first_child(Some(id)) {
            rehoming.keep_world(edit, child, place.parent)?;
            edit.set(child, Property::Place(edit.scene.anchor(place)))?;
            lifted.push(child);
        }
    }
    rehoming.warn(edit);
    Ok(lifted)
}

/// Works out the local transforms that keep entities where they are, and notes those that can't quite stay.
#[derive(Default)]
struct Rehoming {
    sheared: Option<Affected>,
    flattened: Option<Affected>,
}

/// The first entity that something happened to, and how many it happened to.
struct Affected {
    uuid: Uuid,
    name: String,
    count: usize,
}

impl Rehoming {
    fn keep_world(&mut self, edit: &mut Edit<'_>, id: EntityId, parent: Option<EntityId>) -> Result {
        let scene = &*edit.scene;
        let local = self.local(row_of(scene, id), scene.parent_world(id), world_of(scene, parent));
        Ok(edit.set(id, Property::Transform(local))?)
    }

    fn local(&mut self, entity: Row<'_>, world_from_old: Affine3A, world_from_new: Affine3A) -> Transform {
        let present = entity.transform;
        if world_from_old == world_from_new {
            return present;
        }
        // In `f64`, or two parents far from the origin would cost the child its precision.
        let new_from_old = world_from_new.as_daffine3().inverse() * world_from_old.as_daffine3();
        let new_from_local = (new_from_old * present.matrix().as_daffine3()).as_affine3a();
        let split = new_from_local.is_finite().then(|| present.split(new_from_local));
        let note = |list: &mut Option<Affected>| {
            let first = || Affected { uuid: entity.uuid, name: entity.name.to_owned(), count: 0 };
            list.get_or_insert_with(first).count += 1;
        };
        match split.filter(|split| split.transform.is_finite()) {
            Some(split) => {
                if split.sheared {
                    note(&mut self.sheared);
                }
                split.transform
            }
            None => {
                note(&mut self.flattened);
                present
            }
        }
    }

    fn warn(self, edit: &mut Edit<'_>) {
        let reasons = [
            (self.sheared, "that needs shear, so the position is kept and the shape is the nearest possible"),
            (self.flattened, "the new parent has a scale of zero, so the local transform is kept instead"),
        ];
        for (list, reason) in reasons {
            let Some(Affected { uuid, name, count }) = list else { continue };
            let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
            let text = format!("\"{name}\"{others} can't keep the same world transform: {reason}");
            edit.done.outcome.warn([Warning::new(WarningKind::Inexact, text).about(uuid)]);
        }
    }
}
