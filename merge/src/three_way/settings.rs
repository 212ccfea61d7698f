//! Merges what lies outside the entities.
//!
//! A file lists only the assets and materials that it uses. So an entry that one side lacks was not deleted: the other
//! side may have given it a new use. The tables are joined, and then cut down to what the result uses.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
use maquette_assets::AssetId;
use maquette_scene::file::{Conflict, Dispute, Document, LAYERS_SECTION, Progress};
use maquette_scene::{Registry, Subtrees, Uuid};

use super::versions::{dispute, settled_disputes};
use crate::fields::{Fields, Unagreed, head};
use crate::settings::{self, MATERIALS, TABLES, describe, entry_of, table};
use crate::{BASE, MergeError, OURS, THEIRS};

const NO_LAYERS: &str = "{}";

pub(super) struct MergedSettings {
    merged: Fields,
    /// The materials that one side changed and the other stopped using.
    forsaken: Vec<(Uuid, Conflict)>,
}

impl MergedSettings {
    pub fn merge(documents: [&Document; 3], conflicts: &mut Vec<Conflict>) -> Result<Self, MergeError> {
        let [base, ours, theirs] = documents.map(|document| settings::fields(document, None));
        let mut sides = [base?, ours?, theirs?];
        let forsaken = forsaken(&sides.each_ref().map(|side| table(side, MATERIALS)));
        let unagreed = unagreed(documents);
        for name in TABLES {
            let base = table(&sides[BASE], name);
            for side in [OURS, THEIRS] {
                let mut joined = base.clone();
                joined.values.extend(table(&sides[side], name).values);
                sides[side].put(name, Some(joined.to_string()));
            }
        }

        // A side that has deleted its last layer has an empty list, to which the other may have added.
        for side in sides.iter_mut().filter(|side| side.field(LAYERS_SECTION).is_none()) {
            side.put(LAYERS_SECTION, Some(NO_LAYERS.to_owned()));
        }

        let (mut merged, clashes) = Fields::merge(sides.each_ref(), &unagreed);
        if merged.field(LAYERS_SECTION) == Some(NO_LAYERS) {
            merged.put(LAYERS_SECTION, None);
        }
        let tables = TABLES.map(|name| sides.each_ref().map(|side| table(side, name)));
        let sides = sides.map(Some);
        for path in clashes {
            // Through the tables that are parsed already, or many clashes in a large one would take quadratic time.
            let entries = entry_of(&path).map(|(name, id, _)| {
                tables[usize::from(name != MATERIALS)].each_ref().map(|table| Fields::parse(table.field(id)?))
            });
            let (name, field) = describe(&path, |_, _| entries.as_ref()?[OURS].clone());
            let mut value =
                entries.map_or_else(|| dispute(None, &path, &sides), |entries| dispute(None, field, &entries));
            value.field.clone_from(&path);
            let cause = format!("both sides changed {}", if field.is_empty() { head(&path) } else { field });
            conflicts.push(Conflict::new(name, cause, vec![value]));
        }
        Ok(Self { merged, forsaken })
    }

    /// The ids that the joined tables list.
    pub fn assets(&self) -> HashSet<AssetId> {
        TABLES.iter().flat_map(|name| table(&self.merged, name).values.into_keys()).flat_map(|id| id.parse()).collect()
    }

    /// The document with these settings. A changed material that nothing uses would vanish, so it adds a conflict.
    pub fn into_document(
        mut self,
        entities: Subtrees,
        mut conflicts: Vec<Arc<Conflict>>,
        registry: &Registry,
    ) -> Result<Document, MergeError> {
        let mut used: HashSet<Uuid> = entities.assets().into_iter().map(AssetId::uuid).collect();
        used.extend(conflicts.iter().flat_map(|conflict| conflict.mentions()));
        for (id, conflict) in self.forsaken {
            if !used.contains(&id) {
                used.extend(conflict.mentions());
                conflicts.push(Arc::new(conflict));
            }
        }
        settings::prune(&mut self.merged, used);
        let text = self.merged.to_string();
        let mut document = Document::parse_detached(&text, Path::new("the merged scene"), registry, &Progress::new())?;
        (document.entities, document.conflicts) = (entities, conflicts);
        Ok(document)
    }
}

/// The settings whose conflict in the base both sides have settled. A side that no longer lists an entry has no say in it.
fn unagreed(documents: [&Document; 3]) -> Unagreed<'_> {
    let both_list = |id: AssetId| {
        let tables = [OURS, THEIRS].map(|side| &documents[side].assets);
        tables.iter().all(|table| table.sources().contains_key(&id) || table.materials().contains_key(&id))
    };
    let mut unagreed = Unagreed::default();
    for dispute in settled_disputes(documents).filter(|dispute| dispute.entity.is_none()) {
        if entry_of(&dispute.field).is_none_or(|(_, id, field)| !field.is_empty() && id.parse().is_ok_and(both_list)) {
            unagreed.insert(&dispute.field);
        }
    }
    unagreed
}

fn forsaken(materials: &[Fields; 3]) -> Vec<(Uuid, Conflict)> {
    let conflict = |id: &String| {
        let texts = materials.each_ref().map(|table| table.field(id));
        let (changed, cause) = match texts {
            [base, Some(ours), None] if base != Some(ours) => (ours, "theirs stopped using it, but ours changed it"),
            [base, None, Some(theirs)] if base != Some(theirs) => {
                (theirs, "ours stopped using it, but theirs changed it")
            }
            _ => return None,
        };
        let path = format!("{MATERIALS}.{id}");
        let (name, _) = describe(&path, |_, _| Fields::parse(changed));
        let value = Dispute::new(None, &path, texts.map(|text| text.map(str::to_owned)));
        let cause = format!("{cause}; give the material to something to keep it");
        Some((id.parse().ok()?, Conflict::new(name, cause, vec![value])))
    };
    materials[BASE].values.keys().filter_map(conflict).collect()
}
