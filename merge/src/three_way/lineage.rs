//! What one side has done with the base's assets: which it still has, under whatever id, and which files it has moved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use maquette_assets::{AssetId, Source};
use maquette_scene::Uuid;
use maquette_scene::file::{Document, uuids_in};

use crate::settings::entry_of;
use crate::sources::{Repointing, folded};

/// A version's assets that come from files.
pub(super) type Sources = BTreeMap<AssetId, Source>;

pub(super) fn sources_of(document: &Document) -> Sources {
    document.assets.sources().iter().map(|(&id, (path, item))| (id, Source::new(folded(path), item))).collect()
}

/// Pairs ids of `later` with ids of `earlier` that have the same source, each at most once. Equal ids go first.
pub(super) fn pair_by_source(earlier: &Sources, later: &Sources) -> HashMap<AssetId, AssetId> {
    let mut pairs = HashMap::default();
    let mut unpaired = HashMap::<&Source, Vec<AssetId>>::default();
    for (&id, source) in earlier {
        if later.get(&id) == Some(source) {
            pairs.insert(id, id);
        } else {
            unpaired.entry(source).or_default().push(id);
        }
    }
    for (&id, source) in later {
        if !pairs.contains_key(&id)
            && let Some(partner) = unpaired.get_mut(source).and_then(Vec::pop)
        {
            pairs.insert(id, partner);
        }
    }
    pairs
}

#[derive(Default)]
pub(super) struct Lineage {
    /// The base's id for each of the side's that is the same asset.
    pub ancestors: HashMap<AssetId, AssetId>,
    /// The ids that count as naming another asset than in the base, though their file may only have moved.
    pub unclear: Vec<AssetId>,
    moved_files: HashMap<PathBuf, PathBuf>,
    /// The folders that may have moved as a whole, to judge by those files.
    moved_folders: HashMap<PathBuf, PathBuf>,
}

impl Lineage {
    /// Takes the base and then the side. `exists` answers for the side.
    pub fn trace(documents: [&Document; 2], [base, side]: [&Sources; 2], exists: impl Fn(&Path) -> bool) -> Self {
        let mut lineage = Self { ancestors: pair_by_source(base, side), ..Self::default() };
        let inherited: HashSet<AssetId> = lineage.ancestors.values().copied().collect();
        let is_repointed =
            |id: &AssetId| base.contains_key(id) && !inherited.contains(id) && !lineage.ancestors.contains_key(id);
        let repointed: Vec<AssetId> = side.keys().copied().filter(is_repointed).collect();
        if repointed.is_empty() {
            return lineage;
        }

        let disputed = with_disputed_source(documents[0]);
        let listed: HashSet<&Path> = side.values().map(|source| source.path.as_path()).collect();
        let with_same_users = still_used(documents);
        for id in repointed {
            let (old, new) = (&base[&id].path, &side[&id].path);
            // Choosing one side of a conflict about a path says nothing about which files there are.
            let repointing = if disputed.contains(&id) {
                Repointing::Moved
            } else {
                Repointing::judge(old, new, with_same_users.contains(&id), &exists)
            };
            match repointing {
                Repointing::Moved => {
                    lineage.ancestors.insert(id, id);
                    if !listed.contains(old.as_path()) {
                        lineage.note_move(old, new);
                    }
                }
                Repointing::Unclear => lineage.unclear.push(id),
                Repointing::Replaced => {}
            }
        }
        lineage
    }

    fn note_move(&mut self, mut old: &Path, mut new: &Path) {
        self.moved_files.entry(old.to_owned()).or_insert_with(|| new.to_owned());
        while old.file_name().is_some()
            && old.file_name() == new.file_name()
            && let (Some(old_folder), Some(new_folder)) = (old.parent(), new.parent())
        {
            (old, new) = (old_folder, new_folder);
            self.moved_folders.entry(old.to_owned()).or_insert_with(|| new.to_owned());
        }
    }

    /// Where the side has moved a file that the other side knows at `path`, if it has.
    pub fn new_home(&self, path: &Path, exists: impl Fn(&Path) -> bool) -> Option<PathBuf> {
        if let Some(new) = self.moved_files.get(path) {
            return Some(new.clone());
        }
        let (old_folder, new_folder) = path.ancestors().find_map(|folder| self.moved_folders.get_key_value(folder))?;
        let new = folded(&new_folder.join(path.strip_prefix(old_folder).ok()?));
        // A file that the other side has added is in neither place yet. Git takes it along if its folder is gone.
        let has_moved = !exists(path) && (exists(&new) || !exists(old_folder) && exists(new_folder));
        has_moved.then_some(new)
    }
}

/// The assets whose path or item is in conflict.
fn with_disputed_source(document: &Document) -> HashSet<AssetId> {
    let disputes = document.conflicts.iter().flat_map(|conflict| &conflict.values);
    let of_settings = disputes.filter(|dispute| dispute.entity.is_none());
    of_settings.filter_map(|dispute| entry_of(&dispute.field)?.1.parse().ok()).collect()
}

/// The ids that some entity, material or setting uses in both versions.
fn still_used([base, side]: [&Document; 2]) -> HashSet<AssetId> {
    uses(base).intersection(&uses(side)).map(|&(_, id)| id).collect()
}

/// Each user with each id that it names. The settings and the conflicts count as one user.
fn uses(document: &Document) -> HashSet<(Uuid, AssetId)> {
    let mut uses = HashSet::default();
    for row in 0..document.entities.len() {
        let user = document.entities.row(row).uuid;
        for value in document.entities.components(row) {
            value.for_each_asset(|id| _ = uses.insert((user, id)));
        }
    }
    for (id, (_, material)) in document.assets.materials() {
        uses.extend(material.slots().into_iter().flatten().map(|slot| (id.uuid(), slot.texture)));
    }
    let in_settings = document.foreign.entries.iter().flat_map(|(_, text)| uuids_in(text));
    let in_conflicts = document.conflicts.iter().flat_map(|conflict| conflict.mentions());
    uses.extend(in_settings.chain(in_conflicts).map(|uuid| (Uuid::nil(), AssetId::from_uuid(uuid))));
    uses
}
