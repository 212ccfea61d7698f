//! Operations on instances of prefabs.
//!
//! No step ever names a member. What is done to one is a change to its patch, which belongs to the instance's root. So
//! undo, redo and the recovery log hold whatever has become of the prefab since, and need no prefab at all.

mod apply;
mod choice;
mod copies;
mod file;
mod in_place;
mod make;
mod one_property;
mod recording;

use std::sync::Arc;

use maquette_assets::AssetId;
use maquette_scene::prefab::{Link, MemberKey, Unpack};
use maquette_scene::{Anchor, EntityId, SceneError, SceneRead, Transform, Uuid, validate_name};

pub(crate) use self::apply::apply;
pub use self::choice::OverrideChoice;
pub(crate) use self::copies::link_copies;
pub(crate) use self::file::{Rewrite, Rewrites, rewrite};
pub(crate) use self::in_place::run_keeping_root;
pub(crate) use self::make::make;
use crate::HistoryError;
use crate::edit::Edit;
use crate::operation::{label, own_layer, resolve, select, set_layer};
use crate::step::Property;

type Result<T = (), E = HistoryError> = std::result::Result<T, E>;

pub(crate) fn instantiate(
    edit: &mut Edit<'_>,
    prefab: AssetId,
    at: Anchor,
    name: Option<String>,
    transform: Option<Transform>,
) -> Result {
    let mut record = edit.scene.new_instance(prefab)?;
    if let Some(transform) = transform {
        record.set_transform(0, transform)?;
    }
    record.set_anchors(|_| at);
    let roots = edit.insert(record)?;
    if let Some(name) = name {
        edit.set(roots[0], Property::Name(name))?;
    }
    label(edit, "Place", &roots);
    Ok(())
}

pub(crate) fn revert(edit: &mut Edit<'_>, choice: &OverrideChoice) -> Result {
    edit.done.label = choice.label("Revert", edit.scene);
    let chosen = choice.find(edit.scene)?;
    let added = resolve(edit.scene, chosen.values().flat_map(|overrides| &overrides.added))?;
    for (root, overrides) in chosen {
        let root = edit.scene.require(root)?;
        for (key, part) in &overrides.patches {
            edit.drop_overrides(root, key, part)?;
        }
        overrides.restore_other_properties(edit, |split| split.reverted)?;
    }
    Ok(edit.remove(&added)?)
}

pub(crate) fn unpack(edit: &mut Edit<'_>, entities: &[Uuid], depth: Unpack) -> Result {
    let mut ids = resolve(edit.scene, entities)?;
    let first = ids.first().copied();
    ids.retain(|&id| edit.scene.link(id).is_some());
    if let Some(id) = first.filter(|_| ids.is_empty()) {
        let name = edit.scene.name(id).to_owned();
        let is_member = edit.scene.is_member(id);
        return Err(if is_member { SceneError::InsideInstance(name) } else { SceneError::NotAnInstance(name) }.into());
    }
    label(edit, "Unpack", &ids);
    edit.scene.sort_document_order(&mut ids);
    // By UUID, since an instance that was added to another gets a new id when that one is unpacked.
    for uuid in Vec::from_iter(ids.iter().map(|&id| edit.scene.uuid(id))) {
        let scene = &*edit.scene;
        let Some(root) = scene.find(uuid).filter(|&id| scene.link(id).is_some()) else { continue };
        let reach = if depth == Unpack::All { usize::MAX } else { 1 };
        if let Some(missing) = scene.subtree(root).take(reach).find(|&id| scene.is_placeholder(id)) {
            return Err(HistoryError::MissingPrefab(scene.name(missing).to_owned()));
        }
        let record = scene.capture_unpacked(&[root], depth)?;
        edit.remove(&[root])?;
        edit.insert(record)?;
    }
    // They are the same entities to the user.
    edit.done.outcome.created.clear();
    edit.done.outcome.selection = Some(entities.to_vec());
    edit.done.selection_before.get_or_insert_with(|| entities.to_vec());
    Ok(())
}

pub(crate) fn replace(edit: &mut Edit<'_>, entities: Vec<Uuid>, prefab: AssetId) -> Result {
    let mut ids = resolve(edit.scene, &entities)?;
    edit.scene.reduce_to_roots(&mut ids);
    label(edit, "Replace", &ids);
    let mut roots = Vec::new();
    for id in ids {
        roots.push(if edit.scene.link(id).is_some() {
            relink(edit, id, prefab)?
        } else {
            substitute(edit, id, prefab)?
        });
    }
    edit.done.outcome.created = roots.iter().map(|&id| edit.scene.uuid(id)).collect();
    select(edit, &roots, Some(entities));
    Ok(())
}

/// Gives an instance another prefab. It keeps its added children, and the overrides that the new prefab has a place for.
fn relink(edit: &mut Edit<'_>, root: EntityId, prefab: AssetId) -> Result<EntityId> {
    let mut link = edit.scene.link(root).expect("it is an instance").clone();
    let old_name = edit.scene.new_instance(link.prefab).map(|record| record.row(0).name.to_owned());
    let new_name = edit.scene.new_instance(prefab)?.row(0).name.to_owned();
    // A name that the designer chose stays. One from the old prefab gives way, and hands on its number.
    let number = old_name.ok().and_then(|name| edit.scene.name(root).strip_prefix(&name));
    let number =
        number.filter(|rest| rest.is_empty() || rest.strip_prefix(' ').is_some_and(|it| it.parse::<u32>().is_ok()));
    if let Some(name) = number.map(|number| new_name + number).filter(|name| validate_name(name).is_ok()) {
        edit.set(root, Property::Name(name))?;
    }
    link.prefab = prefab;
    edit.set(root, Property::Link(Some(Arc::new(link))))?;
    if edit.scene.is_placeholder(root) {
        return Ok(root);
    }

    let uuid = edit.scene.uuid(root);
    let mut link = Link::clone(edit.scene.link(root).expect("it is an instance"));
    for orphan in edit.scene.orphans(root) {
        let key = link.patches.keys().find(|key| key.uuid_in(uuid) == orphan.entity).cloned();
        if let Some(patch) = key.and_then(|key| link.patches.get_mut(&key)).map(Arc::make_mut) {
            patch.deleted = false;
            patch.fields.remove(&orphan.field);
        } else {
            let child = edit.scene.require(orphan.entity)?;
            edit.set(child, Property::place((Anchor { parent: Some(uuid), before: None }, MemberKey::default())))?;
        }
    }
    link.patches.retain(|key, _| edit.scene.prefab_has(root, key));
    edit.set(root, Property::Link(Some(Arc::new(link))))?;
    Ok(root)
}

/// Puts an instance in the place of an entity and all below it.
fn substitute(edit: &mut Edit<'_>, id: EntityId, prefab: AssetId) -> Result<EntityId> {
    let scene = &*edit.scene;
    let mut record = scene.new_instance(prefab)?;
    record.set_transform(0, scene.transform(id))?;
    // It stays hidden or locked, and a click takes all of it.
    record.set_flags(0, scene.flags(id).with_group(true));
    // What refers to the entity then refers to the instance. A member's UUID must stay free for its return.
    if !scene.is_member(id) {
        record.replace_uuids(|_| scene.uuid(id));
    }
    let (anchor, key) = scene.stored_place(id);
    record.set_anchors(|_| anchor);
    record.attach(0, key);
    let layer = own_layer(scene, id);
    edit.remove(&[id])?;
    let root = edit.insert(record)?[0];
    if layer.is_some() && !edit.scene.is_placeholder(root) {
        set_layer(edit, &[root], layer.as_deref())?;
    }
    Ok(root)
}
