//! Gives assets other ids, wherever a document names them.

use std::sync::Arc;

use foldhash::HashMap;
use maquette_assets::AssetId;
use maquette_scene::ComponentValue;
use maquette_scene::components::{Foreign, Residue};
use maquette_scene::file::Document;

use crate::MergeError;
use crate::sources::{replace_ids, replace_ids_in_field};

/// Each old id's new one.
pub(super) type Renames = HashMap<AssetId, AssetId>;

/// All are renamed at once, so two assets can trade ids.
pub(super) fn rename_assets(document: &mut Document, renames: &Renames) -> Result<(), MergeError> {
    if renames.is_empty() {
        return Ok(());
    }
    let new_id = |id: AssetId| renames.get(&id).copied();
    let new_uuid = |id: AssetId| new_id(id).map(AssetId::uuid);

    let sources = std::mem::take(document.assets.sources_mut());
    for (id, source) in sources {
        document.assets.sources_mut().insert(new_id(id).unwrap_or(id), source);
    }
    for (_, material) in document.assets.materials_mut().values_mut() {
        for slot in Arc::make_mut(material).slots_mut().into_iter().flatten() {
            slot.texture = new_id(slot.texture).unwrap_or(slot.texture);
        }
    }

    // This reaches the list of assets that goes with unknown data, but not its text.
    document.entities.patch_assets(new_id);
    for row in 0..document.entities.len() {
        let unknown = document.entities.components(row).find_map(ComponentValue::get::<Foreign>);
        if let Some(mut unknown) = unknown.cloned() {
            rename_in_text(&mut unknown, renames);
            document.entities.insert(row, ComponentValue::new(unknown)?);
        }
        let residue = document.entities.components(row).find_map(ComponentValue::get::<Residue>);
        if let Some(mut residue) = residue.cloned() {
            residue.data = replace_ids(&residue.data, new_uuid);
            document.entities.insert(row, ComponentValue::new(residue)?);
        }
    }
    rename_in_text(&mut document.foreign, renames);

    for conflict in &mut document.conflicts {
        for dispute in &mut Arc::make_mut(conflict).values {
            dispute.field = replace_ids_in_field(&dispute.field, new_uuid);
            for text in [&mut dispute.base, &mut dispute.ours, &mut dispute.theirs].into_iter().flatten() {
                *text = replace_ids(text, new_uuid);
            }
        }
    }
    Ok(())
}

fn rename_in_text(unknown: &mut Foreign, renames: &Renames) {
    let new_uuid = |id: AssetId| renames.get(&id).map(|id| id.uuid());
    for (field, text) in &mut unknown.entries {
        *field = replace_ids_in_field(field, new_uuid);
        *text = replace_ids(text, new_uuid);
    }
}
