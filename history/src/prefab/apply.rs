//! Moves overrides into their prefab.
//!
//! The prefab's file is opened as a scene of its own and edited like any other. So what is applied to a nested
//! instance or to a variant becomes an override in that file.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use maquette_assets::{AssetId, Source};
use maquette_scene::file::{AssetTable, Document, Progress, found_path, real_path, uuids_in};
use maquette_scene::prefab::{MemberKey, Override, Patch};
use maquette_scene::{Anchor, EntityId, Scene, SceneRead, Subtrees, Uuid, Warning, WarningKind};

use super::choice::Chosen;
use super::make::{Departure, is_scene_file};
use super::{OverrideChoice, Result, Rewrite, file};
use crate::HistoryError;
use crate::edit::Edit;
use crate::operation::resolve;

pub(crate) fn apply(edit: &mut Edit<'_>, choice: &OverrideChoice) -> Result {
    let label = choice.label("Apply", edit.scene);
    for (root, chosen) in choice.find(edit.scene)? {
        // It may have gone into the prefab of an instance that it was added to.
        if let Some(root) = edit.scene.find(root) {
            apply_to_prefab(edit, root, chosen)?;
        }
    }
    edit.done.label = label;
    Ok(())
}

fn apply_to_prefab(edit: &mut Edit<'_>, root: EntityId, mut chosen: Chosen) -> Result {
    let level = &*edit.scene;
    let missing = || HistoryError::MissingPrefab(level.name(root).to_owned());
    let source = level.prefab_of(root).and_then(|prefab| level.assets().source(prefab));
    let spelled = source.filter(|_| !level.is_placeholder(root)).ok_or_else(missing)?.path.clone();
    let path = found_path(level.assets(), &spelled).to_owned();
    if !is_scene_file(&path) {
        return Err(HistoryError::NotASceneFile(path));
    }
    let before = file::read(&path)?.ok_or_else(missing)?;
    let mut opened = OpenPrefab::new(level, root, spelled.clone(), &before)?;

    let mut added = resolve(level, &chosen.added)?;
    added.retain(|&child| level.parent(child).is_some_and(|parent| opened.host(parent).is_some()));
    let mut departure = Departure::default();
    for &child in &added {
        departure.add(level, child, level.uuid(root));
    }
    departure.note_references(level, |uuid| opened.uuid_in_file(uuid).is_some());
    let mut left = chosen.added.len() - added.len();
    for &child in &added {
        opened.add_child(child, &departure)?;
    }
    // Deletions last, since they may take the members that other overrides are for.
    let mut patches = Vec::from_iter(chosen.patches.iter_mut());
    patches.sort_by_key(|(_, part)| part.deleted);
    for (key, part) in patches {
        let count = |part: &Patch| part.fields.len() + usize::from(part.deleted);
        let offered = count(part);
        opened.take(key, part, &departure)?;
        left += offered - count(part);
    }

    let after = Document::of(&opened.scene).to_text(Some(&path), &Progress::new())?;
    if left > 0 {
        let name = level.name(root);
        let warning = format!(
            "\"{name}\" keeps {left} of its overrides, which refer to the level or have no place in the prefab"
        );
        edit.done.outcome.warn([Warning::new(WarningKind::Inexact, warning).about(level.uuid(root))]);
    }
    if added.is_empty() && chosen.patches.values().all(Patch::is_empty) {
        return Ok(());
    }
    edit.remove(&added)?;
    edit.rewrite(Rewrite { path, before: Some(before), after: Some(after) })?;
    for (key, part) in &chosen.patches {
        edit.drop_overrides(root, key, part)?;
    }
    chosen.restore_other_properties(edit, |split| split.own)?;
    if added.is_empty() { Ok(()) } else { departure.mend_references(edit, &spelled) }
}

/// A prefab's file as a scene, beside the instance whose overrides it is taking.
struct OpenPrefab<'a> {
    level: &'a Scene,
    root: EntityId,
    /// As the level spells it.
    path: PathBuf,
    scene: Scene,
    orphans: Vec<Override>,
}

impl<'a> OpenPrefab<'a> {
    fn new(level: &'a Scene, root: EntityId, path: PathBuf, text: &str) -> Result<Self> {
        let scene = file::parse(text, found_path(level.assets(), &path), level)?.into_scene(level.registry())?;
        let orphans = level.orphans(root);
        let mut opened = Self { level, root, path, scene, orphans };
        opened.share_prefabs();
        Ok(opened)
    }

    /// Gives it the nested prefabs, which the level has loaded.
    fn share_prefabs(&mut self) {
        for id in Vec::from_iter(self.scene.assets().missing()) {
            let Some(source) = self.scene.assets().source(id).cloned() else { continue };
            let (assets, real) = (self.level.assets(), real_path(&source.path));
            let in_level = Source::new(assets.spelling_of(&source.path, &real), &source.item);
            if let Some(data) = assets.prefab(assets.id_for(&in_level)) {
                self.scene.assets_mut().insert(id, "", Some(source), Arc::clone(data));
            }
        }
        self.scene.follow_prefabs();
    }

    /// What the file calls the member under `key`. It has no name for the root that a file of several roots gets.
    fn uuid_of_key(&self, key: &MemberKey) -> Option<Uuid> {
        let (stored, within) = self.level.origin_in_prefab(self.root, key)?;
        (!stored.is_nil()).then(|| within.uuid_in(stored))
    }

    fn uuid_in_file(&self, uuid: Uuid) -> Option<Uuid> {
        let id = self.level.find(uuid).filter(|&id| self.level.instance_of(id) == Some(self.root))?;
        self.uuid_of_key(&self.level.member_key(id)?)
    }

    /// Where the children of a member go in the file.
    fn host(&self, member: EntityId) -> Option<Anchor> {
        match self.uuid_in_file(self.level.uuid(member)) {
            Some(parent) => self.scene.find(parent).map(|_| Anchor { parent: Some(parent), before: None }),
            None => (member == self.root).then(Anchor::default),
        }
    }

    /// Lists one of the level's assets in the file, and gives its id there.
    fn carry_asset(&mut self, id: AssetId) -> AssetId {
        let Some(source) = self.level.assets().source(id) else {
            AssetTable::of(self.level.assets(), [id]).adopt(self.scene.assets_mut(), &mut Subtrees::new());
            return id;
        };
        let is_own_material = |own: &AssetId| AssetTable::prefab_material(&self.path, *own) == *source;
        if let Some(own) = source.name().parse().ok().filter(is_own_material) {
            return own;
        }
        let id = self.scene.assets().id_preferring(source, id);
        self.scene.assets_mut().declare(id, source.clone());
        id
    }

    fn add_child(&mut self, child: EntityId, departure: &Departure) -> Result {
        let mut record = self.level.capture(&[child])?;
        departure.clear_references(&mut record);
        record.edit_components(|value| value.patch_entities(|uuid| self.uuid_in_file(uuid)));
        let assets = HashMap::from_iter(record.assets().into_iter().map(|id| (id, self.carry_asset(id))));
        record.patch_assets(|id| assets.get(&id).copied());
        let anchor = self.level.parent(child).and_then(|parent| self.host(parent)).expect("its parent was checked");
        record.set_anchors(|_| anchor);
        self.scene.restore(&record)?;
        self.share_prefabs();
        Ok(())
    }

    /// Takes what it can of a patch, and leaves just that in `part`.
    fn take(&mut self, key: &MemberKey, part: &mut Patch, departure: &Departure) -> Result {
        let Some(target) = self.uuid_of_key(key).and_then(|uuid| self.scene.find(uuid)) else {
            *part = Patch::default();
            return Ok(());
        };
        if part.deleted {
            return Edit::run(&mut self.scene, |edit| Ok(edit.remove(&[target])?)).map(drop);
        }

        let uuid = key.uuid_in(self.level.uuid(self.root));
        let is_orphaned = |path: &str| self.orphans.iter().any(|it| it.entity == uuid && it.field == path);
        let stays_behind = |uuid: Uuid| {
            self.level.find(uuid).is_some()
                && self.uuid_in_file(uuid).is_none()
                && !departure.new_uuids.contains_key(&uuid)
        };
        part.fields.retain(|path, text| !is_orphaned(path) && !uuids_in(text).any(stays_behind));

        let mut in_file = HashMap::default();
        for uuid in part.fields.values().flat_map(|text| uuids_in(text)) {
            let translated =
                self.uuid_in_file(uuid).unwrap_or_else(|| self.carry_asset(AssetId::from_uuid(uuid)).uuid());
            in_file.insert(uuid, translated);
        }
        let mut patch = part.clone();
        patch.replace_uuids(&|uuid| in_file.get(&uuid).copied());

        let (Some(instance), Some(key)) = (self.scene.instance_of(target), self.scene.member_key(target)) else {
            return Ok(self.scene.apply_patch(target, &patch)?);
        };
        // The name, transform and flags of an instance's root are its own.
        if key.is_root() {
            let mut own = patch.clone();
            own.fields.retain(|path, _| Patch::OWN_FIELDS.contains(&path.as_str()));
            patch.fields.retain(|path, _| !own.fields.contains_key(path));
            self.scene.apply_patch(target, &own)?;
        }
        let mut merged = self.scene.patch_to_edit(instance, &key);
        Arc::make_mut(&mut merged).overlay(&patch);
        Ok(self.scene.set_patch(instance, &key, merged)?)
    }
}
