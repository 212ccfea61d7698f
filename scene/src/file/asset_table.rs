//! What a file says about assets: where to find those that have a source, and the materials made in the editor.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use maquette_assets::{AssetId, Assets, Material, Source};
use serde::{Deserialize, Serialize};

use super::Fingerprint;
use super::paths::{normalize, real_path, relative_path};
use super::project::{clone_root, path_in_project};
use super::spelling::found_path;
use crate::components::{Foreign, Residue};
use crate::{ComponentValue, SceneError, Subtrees};

/// Enough about some assets to find or rebuild them in another [`Assets`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AssetTable {
    /// Each one's absolute path and item.
    pub(super) sources: BTreeMap<AssetId, (PathBuf, String)>,
    /// Each one's name and value.
    pub(super) materials: BTreeMap<AssetId, (String, Arc<Material>)>,
}

impl AssetTable {
    /// The entries for `ids`, and for the textures of the editor-made materials among them.
    pub fn of(assets: &Assets, ids: impl IntoIterator<Item = AssetId>) -> Self {
        let mut table = Self::default();
        let mut pending: Vec<AssetId> = ids.into_iter().filter(|id| !id.is_built_in()).collect();
        while let Some(id) = pending.pop() {
            if let Some(source) = assets.source(id) {
                table.sources.insert(id, (source.path.clone(), source.item.clone()));
            } else if let (Some(material), Some(name)) = (assets.material(id), assets.name(id))
                && table.materials.insert(id, (name.to_owned(), Arc::clone(material))).is_none()
            {
                pending.extend(textures(material));
            }
        }
        table
    }

    /// Whether it has no entries.
    pub fn is_empty(&self) -> bool {
        self.sources.is_empty() && self.materials.is_empty()
    }

    /// The id of each entry.
    pub fn ids(&self) -> impl Iterator<Item = AssetId> {
        self.sources.keys().chain(self.materials.keys()).copied()
    }

    /// Where an asset is, if it is listed with a source.
    pub fn source(&self, id: AssetId) -> Option<Source> {
        self.sources.get(&id).map(|(path, item)| Source::new(path, item))
    }

    /// The name and the value of a listed material that was made in the editor.
    pub fn material(&self, id: AssetId) -> Option<(&str, &Arc<Material>)> {
        self.materials.get(&id).map(|(name, material)| (name.as_str(), material))
    }

    /// Replaces the file of each asset that has a source.
    #[doc(hidden)]
    pub fn map_paths(&mut self, mut map: impl FnMut(&Path) -> PathBuf) {
        for (path, _) in self.sources.values_mut() {
            *path = map(path);
        }
    }

    /// The file of each asset that has a source.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.sources.values().map(|(path, _)| path.as_path())
    }

    /// Each source's path and item, for merging.
    #[doc(hidden)]
    pub fn sources(&self) -> &BTreeMap<AssetId, (PathBuf, String)> {
        &self.sources
    }

    /// See [`sources`](Self::sources).
    #[doc(hidden)]
    pub fn sources_mut(&mut self) -> &mut BTreeMap<AssetId, (PathBuf, String)> {
        &mut self.sources
    }

    /// Each material's name and value, for merging.
    #[doc(hidden)]
    pub fn materials(&self) -> &BTreeMap<AssetId, (String, Arc<Material>)> {
        &self.materials
    }

    /// See [`materials`](Self::materials).
    #[doc(hidden)]
    pub fn materials_mut(&mut self) -> &mut BTreeMap<AssetId, (String, Arc<Material>)> {
        &mut self.materials
    }

    /// For a [detached](super::Document::parse_detached) table whose relative paths count from the folder `from`: makes them
    /// count from `to`, or absolute for `None`.
    pub fn rebase(&mut self, from: &Path, to: Option<&Path>) {
        for (path, _) in self.sources.values_mut().filter(|(path, _)| path.is_relative()) {
            let absolute = normalize(&from.join(&*path));
            *path = to.map(|to| relative_path(&normalize(to), &absolute).into()).unwrap_or(absolute);
        }
    }

    /// For entities that were copied in another clone: points each source at the file in the same place of the project
    /// that holds `scene_file`, if that has the same bytes. Without that test, it might be another game's namesake.
    #[doc(hidden)]
    pub fn prefer_own_project(&mut self, scene_file: &Path) {
        let scene_file = real_path(scene_file);
        let Some(root) = clone_root(&scene_file) else { return };
        let mut twins = BTreeMap::new();
        for (path, _) in self.sources.values_mut() {
            if let Some(twin) = twins.entry(path.clone()).or_insert_with(|| twin_in(root, path)) {
                path.clone_from(twin);
            }
        }
    }

    /// Adds the entries that `assets` lacks, under the same ids. Those with a source are missing until loaded.
    ///
    /// An id that `assets` is using keeps its meaning there, so entities from another scene need [`adopt`](Self::adopt).
    pub fn declare(&self, assets: &mut Assets) {
        for (&id, (path, item)) in &self.sources {
            // An entry that only awaits collection must not pass its file off as this one.
            if !assets.contains(id) || !assets.is_in_use(id) {
                assets.declare(id, Source::new(path, item));
            }
        }
        for (&id, (name, material)) in &self.materials {
            if !assets.contains(id) {
                assets.insert(id, name, None, Arc::clone(material));
            }
        }
    }

    /// Like [`declare`](Self::declare) for entities from another scene, which may know a source under another id or
    /// by another spelling, or use an id for another source. The references in `entities` are changed to match.
    pub fn adopt(mut self, assets: &mut Assets, entities: &mut Subtrees) {
        let renamed = self.adopt_sources(assets);
        self.declare(assets);
        rename(entities, &renamed);
    }

    /// Like [`adopt`](Self::adopt) for the table of the prefab at `path`, whose materials become items of that file.
    pub(crate) fn adopt_for_prefab(mut self, path: &Path, assets: &mut Assets, entities: &mut Subtrees) {
        let mut renamed = self.adopt_sources(assets);
        for (id, (name, material)) in self.materials {
            let source = Self::prefab_material(path, id);
            let local = assets.id_preferring(&source, AssetId::of_item("prefab", &source.item));
            if assets.material(local) != Some(&material) || assets.name(local) != Some(&name) {
                assets.insert(local, name, Some(source), material);
            }
            renamed.insert(id, local);
        }
        rename(entities, &renamed);
    }

    /// The source, in other scenes, of the material that the scene file at `path` has under `id`.
    #[doc(hidden)]
    pub fn prefab_material(path: &Path, id: AssetId) -> Source {
        Source::new(path, format!("material/{id}"))
    }

    /// Moves the sources into `assets`, and gives the ids that are others there. The materials follow.
    fn adopt_sources(&mut self, assets: &mut Assets) -> BTreeMap<AssetId, AssetId> {
        let (mut renamed, empty) = (BTreeMap::new(), Assets::new());
        for (id, (path, item)) in std::mem::take(&mut self.sources) {
            let source = Source::new(path, item);
            if assets.source(id) == Some(&source) {
                continue;
            }
            let real = real_path(found_path(assets, &source.path));
            // An id that was made from names alone may be another file's in another branch, so it spreads no further.
            let is_weak = id == empty.id_for(&source);
            let key = if is_weak { path_in_project(&real) } else { None };
            let preferred = key.map_or(id, |key| AssetId::of_item(&key, &source.item));

            let source = Source::new(assets.spelling_of(&source.path, &real), source.item.as_str());
            let local = assets.id_preferring(&source, preferred);
            assets.declare(local, source.clone());
            assets.note_real_path(&source.path, &real);
            if local != id {
                renamed.insert(id, local);
            }
        }
        for (_, material) in self.materials.values_mut() {
            for slot in Arc::make_mut(material).slots_mut().into_iter().flatten() {
                slot.texture = renamed.get(&slot.texture).copied().unwrap_or(slot.texture);
            }
        }
        renamed
    }

    pub(super) fn contains(&self, id: AssetId) -> bool {
        self.sources.contains_key(&id) || self.materials.contains_key(&id)
    }
}

/// The file below `root` that is the same as one in another project, in its place and in its bytes.
fn twin_in(root: &Path, path: &Path) -> Option<PathBuf> {
    let real = real_path(path);
    let their_root = clone_root(&real).filter(|&theirs| theirs != root)?;
    let twin = root.join(real.strip_prefix(their_root).ok()?);
    let contents = |path: &Path| Fingerprint::of_file(path).ok().flatten();
    (twin.is_file() && real.is_file() && contents(&twin)? == contents(&real)?).then_some(twin)
}

fn rename(entities: &mut Subtrees, renamed: &BTreeMap<AssetId, AssetId>) {
    if !renamed.is_empty() {
        entities.patch_assets(|id| renamed.get(&id).copied());
        rename_in_text(entities, renamed);
    }
}

/// Renames the assets in the data that entities keep as text, where an id is whatever parses as one between quotes.
fn rename_in_text(entities: &mut Subtrees, renamed: &BTreeMap<AssetId, AssetId>) {
    let rename = |text: &mut String| {
        let pieces = text.split('"').map(|piece| match piece.parse().ok().and_then(|id| renamed.get(&id)) {
            Some(local) => local.to_string(),
            None => piece.to_owned(),
        });
        *text = pieces.collect::<Vec<_>>().join("\"");
    };
    for row in 0..entities.len() {
        let foreign = entities.components(row).find_map(ComponentValue::get::<Foreign>).cloned();
        if let Some(mut foreign) = foreign {
            foreign.entries.iter_mut().for_each(|(_, text)| rename(text));
            entities.insert(row, ComponentValue::trusted(foreign));
        }
        let residue = entities.components(row).find_map(ComponentValue::get::<Residue>).cloned();
        if let Some(mut residue) = residue {
            rename(&mut residue.data);
            entities.insert(row, ComponentValue::trusted(residue));
        }
    }
}

pub(super) fn textures(material: &Material) -> impl Iterator<Item = AssetId> {
    material.slots().into_iter().flatten().map(|slot| slot.texture)
}

/// Checks that a material can be saved and drawn: its numbers are finite, and its factors are in range.
pub fn check_material(material: &Material) -> Result<(), SceneError> {
    let slots = material.slots().into_iter().flatten();
    let placements: Vec<f32> = slots.flat_map(|slot| [slot.offset, slot.scale, [slot.rotation; 2]]).flatten().collect();
    let (fraction, positive, any) =
        ((0.0..=1.0, "from 0 to 1"), (0.0..=f32::MAX, "finite and at least 0"), (f32::MIN..=f32::MAX, "finite"));
    let (index, above_zero) =
        ((1.0..=f32::MAX, "0, or finite and at least 1"), (f32::MIN_POSITIVE..=f32::MAX, "finite and above 0"));
    // An index of refraction of 0 has a meaning of its own.
    let ior = (material.ior != 0.0).then_some(material.ior);
    let rules: [(&str, &[f32], _); _] = [
        ("base_color", &material.base_color, &positive),
        ("metallic", &[material.metallic], &fraction),
        ("roughness", &[material.roughness], &fraction),
        ("emissive_color", &material.emissive_color, &positive),
        ("emissive_strength", &[material.emissive_strength], &positive),
        ("alpha_cutoff", &[material.alpha_cutoff], &positive),
        ("normal_scale", &[material.normal_scale], &any),
        ("occlusion_strength", &[material.occlusion_strength], &fraction),
        ("ior", ior.as_slice(), &index),
        ("specular", &[material.specular], &fraction),
        ("specular_color", &material.specular_color, &positive),
        ("transmission", &[material.transmission], &fraction),
        ("thickness", &[material.thickness], &positive),
        ("attenuation_color", &material.attenuation_color, &fraction),
        ("attenuation_distance", material.attenuation_distance.as_slice(), &above_zero),
        ("clearcoat", &[material.clearcoat], &fraction),
        ("clearcoat_roughness", &[material.clearcoat_roughness], &fraction),
        ("clearcoat_normal_scale", &[material.clearcoat_normal_scale], &any),
        ("sheen_color", &material.sheen_color, &fraction),
        ("sheen_roughness", &[material.sheen_roughness], &fraction),
        ("a texture's offset, rotation and scale", &placements, &any),
    ];
    for (field, numbers, (range, rule)) in rules {
        if let Some(number) = numbers.iter().find(|number| !range.contains(number)) {
            let reason = format!("{field} must be {rule}, not {number}");
            return Err(SceneError::InvalidComponent { component: "material", reason });
        }
    }
    Ok(())
}
