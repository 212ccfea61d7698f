//! Operations on layers, and what keeps an entity on its layer through other operations.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use maquette_scene::components::Layer;
use maquette_scene::prefab::MemberKey;
use maquette_scene::{
    Component, ComponentValue, EntityId, Scene, SceneError, SceneRead, Subtrees, Uuid, Warning, WarningKind,
    validate_name,
};

use super::{Operation, labelled, resolve};
use crate::HistoryError;
use crate::edit::Edit;
use crate::step::Property;

type Result<T = (), E = HistoryError> = std::result::Result<T, E>;

pub(super) fn create(edit: &mut Edit<'_>, name: &str) -> Result {
    check_new_name(edit.scene, name)?;
    edit.done.label = format!("Create layer {name}");
    change_list(edit, |listed| listed.insert(name.to_owned()))
}

pub(super) fn rename(edit: &mut Edit<'_>, from: &str, to: &str) -> Result {
    check_exists(edit.scene, from)?;
    if from == to {
        return Ok(());
    }
    check_new_name(edit.scene, to)?;
    edit.done.label = format!("Rename layer {from} to {to}");
    set_layer(edit, &entities_naming(edit.scene, from), Some(to))?;
    change_list(edit, |listed| listed.remove(from) && listed.insert(to.to_owned()))
}

pub(super) fn delete(edit: &mut Edit<'_>, name: &str) -> Result {
    check_exists(edit.scene, name)?;
    edit.done.label = format!("Delete layer {name}");
    set_layer(edit, &entities_naming(edit.scene, name), None)?;
    change_list(edit, |listed| listed.remove(name))
}

pub(super) fn move_to(edit: &mut Edit<'_>, entities: &[Uuid], layer: Option<&str>) -> Result {
    let named = resolve(edit.scene, entities)?;
    let scene = &*edit.scene;
    let mut roots = named.clone();
    scene.reduce_to_roots(&mut roots);
    let label = format!("{} to {}", labelled(scene, "Move", &roots), layer.unwrap_or("the default layer"));
    // All that is below goes along, but for what a prefab has put on a layer of its own and nobody has named.
    let below = roots.iter().flat_map(|&root| scene.descendants(root));
    let followers = Vec::from_iter(below.filter(|&id| scene.has::<Layer>(id) && !scene.is_member(id)));
    let members = Vec::from_iter(named.into_iter().filter(|&id| scene.is_member(id) && scene.has::<Layer>(id)));
    edit.done.label = label;
    set_layer(edit, &followers, None)?;
    set_layer(edit, &members, layer)?;
    set_layer(edit, &roots, layer)?;

    if let Some(layer) = layer {
        return change_list(edit, |listed| listed.insert(layer.to_owned()));
    }
    let scene = &*edit.scene;
    if let Some((id, layer)) = roots.iter().find_map(|&id| Some((id, scene.layer_of(id)?))) {
        let text = format!("\"{}\" stays on the layer {layer}, since its parent is on that", scene.name(id));
        let warning = Warning::new(WarningKind::Inexact, text).about(scene.uuid(id));
        edit.done.outcome.warn([warning]);
    }
    Ok(())
}

pub(super) fn run_on(edit: &mut Edit<'_>, layer: &str, operation: Operation) -> Result {
    let earlier = edit.done.outcome.created.len();
    operation.run(edit)?;
    let scene = &*edit.scene;
    let created = edit.done.outcome.created.iter().skip(earlier).filter_map(|&uuid| scene.find(uuid));
    let homeless = Vec::from_iter(created.filter(|&id| scene.layer_of(id).is_none() && !scene.is_placeholder(id)));
    set_layer(edit, &homeless, Some(layer))
}

/// Gives each entity this layer of its own, or none.
pub(crate) fn set_layer(edit: &mut Edit<'_>, ids: &[EntityId], layer: Option<&str>) -> Result {
    let value = layer.map(|name| ComponentValue::new(Layer::new(name))).transpose()?;
    for &id in ids {
        edit.set(id, Property::Component(Layer::NAME, value.clone()))?;
    }
    Ok(())
}

/// The layer that an entity names itself.
pub(crate) fn own_layer(scene: &Scene, id: EntityId) -> Option<String> {
    scene.get::<Layer>(id).map(|layer| layer.name.clone())
}

/// The layer that all these entities name themselves, if there is one.
pub(super) fn shared_layer(scene: &Scene, ids: &[EntityId]) -> Option<String> {
    let first = scene.get::<Layer>(*ids.first()?)?;
    ids.iter().all(|&id| scene.get::<Layer>(id) == Some(first)).then(|| first.name.clone())
}

/// Gives an entity's layer to those of its children that follow it, before they leave.
pub(super) fn hand_down(edit: &mut Edit<'_>, parent: EntityId) -> Result {
    let Some(layer) = own_layer(edit.scene, parent) else { return Ok(()) };
    let scene = &*edit.scene;
    let heirs =
        Vec::from_iter(scene.children(parent).filter(|&id| !scene.has::<Layer>(id) && !scene.is_placeholder(id)));
    set_layer(edit, &heirs, Some(&layer))
}

/// A record of subtrees, in which each root names the layer that it has from an ancestor in the scene.
pub(super) fn with_inherited(scene: &Scene, record: Subtrees) -> Result<Subtrees, SceneError> {
    if scene.layers().is_empty() {
        return Ok(record);
    }
    // Written out anew, since adding a component to an early row shifts those of all the later ones.
    let (mut written, mut known) = (Subtrees::new(), HashMap::default());
    for index in 0..record.len() {
        let row = record.row(index);
        written.push(row)?;
        for value in record.components(index) {
            written.insert(index, value.clone());
        }
        let root = scene.find(row.uuid).filter(|&id| row.parent.is_none() && !scene.has::<Layer>(id));
        let Some(layer) = root.and_then(|id| inherited_layer(scene, id, &mut known)) else { continue };
        let value = ComponentValue::new(layer.clone())?;
        match record.link(index).cloned() {
            // An instance stores its root's components as overrides.
            Some(mut link) => {
                let patch = link.patches.entry(MemberKey::default()).or_default();
                Arc::make_mut(patch).note_component(None, &value, scene.registry())?;
                written.insert(index, link.into());
            }
            None => written.insert(index, value),
        }
    }
    Ok(written)
}

/// `known` keeps the ancestors' layers, so that each is looked at once.
fn inherited_layer<'a>(
    scene: &'a Scene,
    id: EntityId,
    known: &mut HashMap<EntityId, Option<&'a Layer>>,
) -> Option<&'a Layer> {
    let unknown = Vec::from_iter(scene.ancestors(id).take_while(|above| !known.contains_key(above)));
    let nearest_known = scene.parent(unknown.last().copied().unwrap_or(id));
    let mut layer = nearest_known.and_then(|above| known[&above]);
    for above in unknown.into_iter().rev() {
        layer = scene.get::<Layer>(above).or(layer);
        known.insert(above, layer);
    }
    layer
}

fn entities_naming(scene: &Scene, layer: &str) -> Vec<EntityId> {
    let mut ids = Vec::new();
    scene.for_each::<Layer>(|id, own| {
        if own.name == layer {
            ids.push(id);
        }
    });
    ids
}

/// `change` says whether it has changed anything.
fn change_list(edit: &mut Edit<'_>, change: impl FnOnce(&mut BTreeSet<String>) -> bool) -> Result {
    let mut listed = edit.scene.listed_layers();
    if change(&mut listed) {
        edit.set_foreign(edit.scene.foreign_listing(&listed))?;
    }
    Ok(())
}

fn check_exists(scene: &Scene, name: &str) -> Result {
    if scene.layers().contains(name) { Ok(()) } else { Err(HistoryError::UnknownLayer(name.to_owned())) }
}

fn check_new_name(scene: &Scene, name: &str) -> Result {
    validate_name(name)?;
    if scene.layers().contains(name) { Err(HistoryError::LayerTaken(name.to_owned())) } else { Ok(()) }
}
