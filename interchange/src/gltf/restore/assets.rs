//! Which of a file's assets each recorded id now means.

use std::borrow::Cow;

use foldhash::HashMap;
use maquette_assets::{Asset, AssetId, Assets, Material};
use maquette_scene::components::Brush;
use maquette_scene::{ComponentValue, Uuid};

use super::likeness::is_near;
use crate::AssetFile;
use crate::error::Read;
use crate::gltf::record::{AssetRecord, AssetRole};

#[derive(Default)]
pub struct RecordedAssets {
    /// Each item that has a record, with the id that the recorded one has become.
    by_item: HashMap<usize, (AssetRecord, AssetId)>,
    /// The recorded ids that have become others.
    renamed: HashMap<AssetId, AssetId>,
    /// The materials of the file that are still copies of built-in ones. `None` is the default material.
    copies: HashMap<AssetId, Option<AssetId>>,
    /// The built-in materials whose copies have been edited, and those copies.
    edited: HashMap<AssetId, AssetId>,
    /// The materials that were the scene's own.
    pub own_materials: Vec<AssetId>,
}

impl RecordedAssets {
    /// `records` are by item. If `keeps_ids`, as when the file is to be the scene, those items take their old ids.
    pub fn new(file: &mut AssetFile, mut records: Vec<(usize, AssetRecord)>, keeps_ids: bool) -> Self {
        let mut found = Self::default();
        if records.is_empty() {
            return found;
        }
        // An id means the first item that has it. A repainted mesh must do if another program dropped the plain one.
        records.sort_by_key(|(_, record)| record.role == Some(AssetRole::Repainted));
        let mut items = HashMap::default();
        let mut old_ids = HashMap::default();
        for &(item, AssetRecord { asset: id, .. }) in &records {
            let is_free = !id.is_nil() && !id.is_built_in() && !id.is_derived();
            if is_free && *items.entry(id).or_insert(item) == item {
                old_ids.entry(item).or_insert(id);
            }
        }
        if keeps_ids {
            file.give_ids(&old_ids);
        }

        let built_in = Assets::new();
        for (index, record) in records {
            let item = &file.items[index];
            let now = items.get(&record.asset).map_or(record.asset, |&item| file.items[item].id);
            found.by_item.insert(index, (record, now));
            if now != record.asset {
                found.renamed.insert(record.asset, now);
            }
            let Some(Asset::Material(material)) = &item.asset else { continue };
            if record.asset.is_nil() {
                if is_copy(material, &Material::default(), file, &built_in) {
                    found.copies.insert(item.id, None);
                }
            } else if let Some(original) = built_in.material(record.asset) {
                if is_copy(material, original, file, &built_in) {
                    found.copies.insert(item.id, Some(record.asset));
                } else {
                    found.edited.entry(record.asset).or_insert(item.id);
                }
            } else if record.role == Some(AssetRole::Own) && !item.has_extras() {
                // One that has been given `extras` stays in the file, since a scene's own have no place for those.
                found.own_materials.push(item.id);
            }
        }
        // A copy that is untouched shows that the edited one was made from it, and is another material.
        for original in found.copies.values().flatten() {
            found.edited.remove(original);
        }
        found
    }

    /// A record's text with the ids that its assets have now. This reaches those in unknown components too.
    pub fn rename_in<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.renamed.is_empty() {
            return text.into();
        }
        let pieces = text.split('"').map(|piece| match piece.parse().ok().and_then(|id| self.renamed.get(&id)) {
            Some(now) => Cow::Owned(now.to_string()),
            None => Cow::Borrowed(piece),
        });
        Vec::from_iter(pieces).join("\"").into()
    }

    /// Points a component at the edited copies of the built-in materials that it uses.
    pub fn follow_edits(&self, value: &mut ComponentValue) -> Read<()> {
        if self.edited.is_empty() {
            return Ok(());
        }
        let copy_of = |id| self.edited.get(&id).copied();
        match value.get::<Brush>() {
            // A face does not name the grid's material, which is its default, so a search for ids would miss that.
            Some(brush) => {
                let solid = brush.solid().map_materials(|id| copy_of(id).unwrap_or(id));
                *value = ComponentValue::new(brush.with_solid(solid))?;
            }
            None => value.patch_assets(copy_of),
        }
        Ok(())
    }

    /// The built-in material that this one is a copy of, or else itself. `None` is the default material.
    pub fn material_meant_by(&self, id: AssetId) -> Option<AssetId> {
        self.copies.get(&id).copied().unwrap_or(Some(id))
    }

    /// What records call an item, once they are [renamed](Self::rename_in).
    pub fn stands_for(&self, item: usize) -> Option<AssetId> {
        self.by_item.get(&item).map(|(_, now)| *now)
    }

    pub fn player_of(&self, clip: usize) -> Option<Uuid> {
        self.by_item.get(&clip)?.0.player
    }
}

fn is_copy(material: &Material, original: &Material, file: &AssetFile, built_in: &Assets) -> bool {
    let mut material = material.clone();
    for (slot, wanted) in material.slots_mut().into_iter().zip(original.slots()) {
        if let (Some(slot), Some(wanted)) = (slot, wanted)
            && let (Some(Asset::Texture(ours)), Some(theirs)) =
                (file.asset(slot.texture), built_in.texture(wanted.texture))
            && ours.image == theirs.image
        {
            slot.texture = wanted.texture;
        }
    }
    let [material, original] = [&material, original].map(|it| serde_json::to_value(it).unwrap_or_default());
    is_near(&material, &original)
}
