//! Makes the three versions agree on their assets' ids, so that the rest of the merge can compare ids alone.
//!
//! The versions' entries are matched by source. Each asset then gets one id, which merges like any value; where two
//! assets would have the same, ours keeps it and the other gets a new one. If the result turns out not to use the
//! first, the second gets its own back.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;
use maquette_assets::{AssetId, Source};
use maquette_scene::Uuid;
use maquette_scene::file::{Conflict, Dispute, Document};

use super::lineage::{Lineage, Sources, pair_by_source, sources_of};
use super::rename::{Renames, rename_assets};
use crate::sources::{Finder, tail};
use crate::{BASE, MergeError, OURS, THEIRS, agreed};

/// One asset's id in each version that lists it.
type Ids = [Option<AssetId>; 3];

pub(super) struct Identities {
    renames: [Renames; 3],
    /// For each version, the new paths of the files that the other side has moved.
    followed: [Vec<(AssetId, PathBuf)>; 3],
    /// The assets that had to give way: the id that each was given, and its own.
    displaced: Vec<(AssetId, AssetId)>,
    doubts: Vec<Doubt>,
}

/// An asset whose id a side uses for another path, where nothing tells whether the file was moved or replaced.
struct Doubt {
    id: AssetId,
    side: usize,
    old: Source,
    new: PathBuf,
}

impl Identities {
    pub fn find(documents: [&Document; 3], finder: Finder<'_>) -> Self {
        let mut sources = documents.map(sources_of);
        let trace = |side: usize| {
            Lineage::trace([documents[BASE], documents[side]], [&sources[BASE], &sources[side]], |path| {
                finder(side, path)
            })
        };
        let lineages = [Lineage::default(), trace(OURS), trace(THEIRS)];

        let mut followed = [const { Vec::new() }; 3];
        for (side, mover) in [(OURS, THEIRS), (THEIRS, OURS)] {
            let kept_by_mover: HashSet<&AssetId> = lineages[mover].ancestors.values().collect();
            for (&id, source) in &mut sources[side] {
                // The path of an asset that both sides have from the base merges like any field.
                if lineages[side].ancestors.get(&id).is_some_and(|ancestor| kept_by_mover.contains(ancestor)) {
                    continue;
                }
                if let Some(path) = lineages[mover].new_home(&source.path, |path| finder(mover, path)) {
                    source.path.clone_from(&path);
                    followed[side].push((id, path));
                }
            }
        }

        let mut identities = Self { renames: Default::default(), followed, displaced: Vec::new(), doubts: Vec::new() };
        identities.give_ids(match_assets(&sources, &lineages), documents, &sources);
        for side in [OURS, THEIRS] {
            for &id in &lineages[side].unclear {
                let (old, new) = (sources[BASE][&id].clone(), sources[side][&id].path.clone());
                let id = identities.renames[BASE].get(&id).copied().unwrap_or(id);
                identities.doubts.push(Doubt { id, side, old, new });
            }
        }
        identities
    }

    fn give_ids(&mut self, mut assets: Vec<Ids>, documents: [&Document; 3], sources: &[Sources; 3]) {
        assets.sort_by_key(|ids| (ids[OURS].is_none(), ids[THEIRS].is_none()));
        let mut taken: HashSet<AssetId> =
            documents.iter().flat_map(|document| document.assets.materials().keys()).copied().collect();
        for ids in assets {
            let own = merged_id(ids);
            let mut given = own;
            if !taken.insert(own) {
                let source = [OURS, THEIRS, BASE].into_iter().find_map(|side| sources[side].get(&ids[side]?));
                let source = source.expect("some version lists each asset");
                let is_free = |id: &AssetId| !taken.contains(id) && sources.iter().all(|table| !table.contains_key(id));
                given = (0..).map(|attempt| new_id(own, source, attempt)).find(is_free).expect("the tables are finite");
                taken.insert(given);
                self.displaced.push((given, own));
            }
            for (renames, id) in self.renames.iter_mut().zip(ids) {
                if let Some(id) = id.filter(|&id| id != given) {
                    renames.insert(id, given);
                }
            }
        }
    }

    /// A version with the common ids. It is only copied if something has to change.
    pub fn align<'a>(&self, side: usize, document: &'a Document) -> Result<Cow<'a, Document>, MergeError> {
        if self.renames[side].is_empty() && self.followed[side].is_empty() {
            return Ok(Cow::Borrowed(document));
        }
        let mut document = document.clone();
        for (id, new_path) in &self.followed[side] {
            if let Some((path, _)) = document.assets.sources_mut().get_mut(id) {
                path.clone_from(new_path);
            }
        }
        rename_assets(&mut document, &self.renames[side])?;
        Ok(Cow::Owned(document))
    }

    /// Adds the conflicts about paths that may have gone stale, and gives back the ids that have come free.
    pub fn finish(self, merged: &mut Document) -> Result<(), MergeError> {
        if !self.doubts.is_empty() {
            let materials = merged.assets.materials().values();
            let textures = materials.flat_map(|(_, material)| material.slots()).flatten().map(|slot| slot.texture);
            let used: HashSet<AssetId> = merged.entities.assets().into_iter().chain(textures).collect();
            for doubt in self.doubts.iter().filter(|doubt| used.contains(&doubt.id)) {
                merged.conflicts.push(Arc::new(doubt.conflict()));
            }
        }

        let table = &merged.assets;
        let mut taken: HashSet<AssetId> = table.sources().keys().chain(table.materials().keys()).copied().collect();
        let mut restored = Renames::default();
        for (given, own) in self.displaced {
            if taken.contains(&given) && taken.insert(own) {
                restored.insert(given, own);
            }
        }
        rename_assets(merged, &restored)
    }
}

impl Doubt {
    fn conflict(&self) -> Conflict {
        let [old, new] = [&self.old.path, &self.new].map(|path| {
            let spelled = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            ron::to_string(&spelled).expect("a string can be written")
        });
        let (repointer, user) = if self.side == OURS { ("ours", "theirs") } else { ("theirs", "ours") };
        let cause = format!(
            "{repointer} has {new} in place of {old}, for which {user} has a new use; \
             keep ours if they are two files, and take theirs if the file was moved"
        );
        let value = Dispute::new(None, format!("assets.{}.path", self.id), [Some(old.clone()), Some(old), Some(new)]);
        Conflict::new(&self.old.item, cause, vec![value])
    }
}

/// Every asset that any version lists.
fn match_assets(sources: &[Sources; 3], lineages: &[Lineage; 3]) -> Vec<Ids> {
    let mut inherited: BTreeMap<AssetId, Ids> = sources[BASE].keys().map(|&id| (id, [Some(id), None, None])).collect();
    let mut added = [const { Sources::new() }; 3];
    for side in [OURS, THEIRS] {
        for (&id, source) in &sources[side] {
            match lineages[side].ancestors.get(&id).and_then(|ancestor| inherited.get_mut(ancestor)) {
                Some(ids) => ids[side] = Some(id),
                None => _ = added[side].insert(id, source.clone()),
            }
        }
    }

    let mut assets: Vec<Ids> = inherited.into_values().collect();
    let partners = pair_by_source(&added[THEIRS], &added[OURS]);
    for &id in added[OURS].keys() {
        assets.push([None, Some(id), partners.get(&id).copied()]);
    }
    let shared: HashSet<&AssetId> = partners.values().collect();
    for &id in added[THEIRS].keys().filter(|id| !shared.contains(id)) {
        assets.push([None, None, Some(id)]);
    }
    assets
}

/// Which of two ids an asset has is no matter for a conflict.
fn merged_id([base, ours, theirs]: Ids) -> AssetId {
    match (ours, theirs) {
        (Some(ours), Some(theirs)) => agreed(base, ours, theirs).unwrap_or(ours),
        _ => ours.or(theirs).or(base).expect("some version lists each asset"),
    }
}

/// An id that anyone who makes the same merge also gets.
fn new_id(own: AssetId, source: &Source, attempt: u32) -> AssetId {
    let name = format!("{}\0{}\0{attempt}", tail(&source.path), source.item);
    AssetId::from_uuid(Uuid::new_v5(&own.uuid(), name.as_bytes()))
}
