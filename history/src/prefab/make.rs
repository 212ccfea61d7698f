//! Moving entities from a scene into a prefab, with the references to them and from them kept.

use std::path::Path;

use foldhash::HashMap;
use glam::Vec3;
use maquette_assets::AssetId;
use maquette_scene::file::{AssetTable, Document, Progress, found_path, normalize, real_path};
use maquette_scene::prefab::{Link, MemberKey};
use maquette_scene::{
    ComponentValue, EntityId, Row, Scene, SceneError, SceneRead, Subtrees, Transform, Uuid, sanitize_name,
};

use super::{Result, Rewrite, file};
use crate::HistoryError;
use crate::edit::Edit;
use crate::operation::{group, own_layer, resolve, select, set_layer};
use crate::step::Property;

pub(crate) fn make(edit: &mut Edit<'_>, entities: Vec<Uuid>, path: &Path, scene_file: Option<&Path>) -> Result {
    // The scene may know the file by this name, though the disk has it in another letter case.
    let path = found_path(edit.scene.assets(), &normalize(path)).to_owned();
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    if !is_scene_file(&path) {
        return Err(HistoryError::NotASceneFile(path));
    }
    if scene_file.is_some_and(|own| real_path(own) == real_path(&path)) {
        return Err(SceneError::PrefabCycle(format!("{file_name} > {file_name}")).into());
    }
    let mut ids = resolve(edit.scene, &entities)?;
    edit.scene.reduce_to_roots(&mut ids);
    let root = match ids[..] {
        [] => return Ok(()),
        [only] if edit.scene.is_member(only) => {
            return Err(SceneError::InsideInstance(edit.scene.name(only).to_owned()).into());
        }
        [only] => only,
        _ => {
            let name = file_name.split('.').next().unwrap_or_default();
            group(edit, entities.clone(), &sanitize_name(name, "Prefab"), None)?;
            edit.scene.parent(ids[0]).expect("it was just grouped")
        }
    };

    // The layer belongs to this instance, and not to all that are to come.
    let layer = own_layer(edit.scene, root);
    set_layer(edit, &[root], None)?;

    let scene = &*edit.scene;
    let mut departure = Departure::default();
    departure.add(scene, root, scene.uuid(root));
    departure.note_references(scene, |_| false);
    let mut contents = scene.capture(&[root])?;
    scene.check_nesting(contents.prefabs(), &path)?;
    departure.clear_references(&mut contents);
    contents.set_anchors(|_| Default::default());
    contents.set_transform(0, Transform { position: Vec3::ZERO, ..scene.transform(root) })?;
    let text = Document::of_entities(contents, scene.assets()).to_text(Some(&path), &Progress::new())?;

    let mut instance = Subtrees::new();
    let row = Row::with_uuid(scene.uuid(root), scene.name(root)).at(scene.transform(root)).flagged(scene.flags(root));
    instance.push(row)?;
    let (anchor, key) = scene.stored_place(root);
    instance.set_anchors(|_| anchor);
    instance.attach(0, key);
    let prefab = edit.scene.declare_prefab(&path);
    let spelled = edit.scene.assets().source(prefab).expect("it was just declared").path.clone();
    instance.insert(0, Link::new(prefab).into());

    edit.remove(&[root])?;
    edit.rewrite(Rewrite { before: file::read(&path)?, after: Some(text), path: path.clone() })?;
    edit.done.outcome.created.clear();
    let roots = edit.insert(instance)?;
    departure.mend_references(edit, &spelled)?;
    set_layer(edit, &roots, layer.as_deref())?;
    edit.done.label = format!("Make a prefab of {}", edit.scene.name(roots[0]));
    select(edit, &roots, Some(entities));
    Ok(())
}

pub(super) fn is_scene_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

/// Entities that leave a scene for a prefab, and come back as members of an instance.
#[derive(Default)]
pub(super) struct Departure {
    /// The UUID that each has as a member.
    pub new_uuids: HashMap<Uuid, Uuid>,
    /// What they refer to that stays behind, where the prefab can't refer to it.
    left_behind: foldhash::HashSet<Uuid>,
    /// Their components that do so.
    referring: Vec<(Uuid, ComponentValue)>,
}

impl Departure {
    /// Adds a subtree that is to become part of the instance with the UUID `instance`.
    pub fn add(&mut self, scene: &Scene, top: EntityId, instance: Uuid) {
        for id in scene.subtree(top) {
            let stored = scene.uuid(scene.instance_of(id).unwrap_or(id));
            let owner = if stored == instance { instance } else { MemberKey::from_iter([stored]).uuid_in(instance) };
            self.new_uuids.insert(scene.uuid(id), scene.member_key(id).unwrap_or_default().uuid_in(owner));
        }
    }

    /// Finds the references to entities that neither go along nor are in the prefab already.
    pub fn note_references(&mut self, scene: &Scene, is_in_prefab: impl Fn(Uuid) -> bool) {
        for id in self.new_uuids.keys().filter_map(|&uuid| scene.find(uuid)) {
            for value in scene.components(id) {
                let mut refers_out = false;
                value.for_each_entity(|target| {
                    if scene.find(target).is_some() && !self.new_uuids.contains_key(&target) && !is_in_prefab(target) {
                        self.left_behind.insert(target);
                        refers_out = true;
                    }
                });
                self.referring.extend(refers_out.then(|| (scene.uuid(id), value)));
            }
        }
    }

    /// Unsets those references in what goes into the file.
    pub fn clear_references(&self, record: &mut Subtrees) {
        record.edit_components(|value| value.clear_entities(|target| self.left_behind.contains(&target)));
    }

    /// Once they are members: brings those references back as overrides, and points the scene's own at the members.
    pub fn mend_references(self, edit: &mut Edit<'_>, path: &Path) -> Result {
        let renamed = |old: Uuid| self.new_uuids.get(&old).copied().filter(|&new| new != old);
        let scene = &*edit.scene;
        let mut writes = retargeted_components(scene, renamed);
        // A material that was made in the editor is the prefab's own now, which must not count as an override.
        let in_prefab = |id: AssetId| {
            Some(scene.assets().id_for(&AssetTable::prefab_material(path, id)))
                .filter(|&id| scene.assets().contains(id))
        };
        for (old, mut value) in self.referring {
            value.patch_entities(renamed);
            value.patch_assets(in_prefab);
            writes.extend(scene.find(self.new_uuids[&old]).map(|id| (id, value)));
        }
        for (id, value) in writes {
            edit.set(id, Property::Component(value.name(), Some(value)))?;
        }
        Ok(())
    }
}

/// Each component that refers to an entity for which `renamed` gives a new UUID, as it is to be.
pub(super) fn retargeted_components(
    scene: &Scene,
    renamed: impl Fn(Uuid) -> Option<Uuid>,
) -> Vec<(EntityId, ComponentValue)> {
    let mut retargeted = Vec::new();
    for id in scene.entities() {
        let kinds = scene.component_types(id).filter(|kind| kind.may_refer_to_entities());
        for present in kinds.filter_map(|kind| scene.component(id, kind.name())) {
            let mut value = present.clone();
            value.patch_entities(&renamed);
            if value != present {
                retargeted.push((id, value));
            }
        }
    }
    retargeted
}
