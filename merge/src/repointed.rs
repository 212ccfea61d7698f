//! Lets a diff compare assets by their sources: two ids for one source are no change, and one id for two is.

use std::collections::BTreeMap;

use foldhash::HashSet;
use maquette_assets::{AssetId, Source};
use maquette_scene::{Scene, Uuid};

use crate::entity::Entity;
use crate::fields::{Difference, Fields};
use crate::sources::{Repointing, is_on_disk, replace_ids};

/// The ids that have one source in the baseline and another in the scene.
#[derive(Debug, Default)]
pub(crate) struct Repointed {
    /// Each one's source in the scene.
    sources: BTreeMap<AssetId, Source>,
    /// Those that name another asset, and not the same one in another place.
    replaced: HashSet<AssetId>,
    /// Those whose old source the scene has under another id.
    renumbered: HashSet<AssetId>,
}

impl Repointed {
    /// Takes in the scene's present assets, and says whether other ids count as replaced than before.
    pub fn update(&mut self, baseline: &Scene, scene: &Scene) -> bool {
        let (old, new) = (baseline.assets(), scene.assets());
        let repointed = |id| {
            let (before, after) = (old.source(id)?, new.source(id)?);
            (before != after).then(|| (id, after.clone()))
        };
        let sources: BTreeMap<AssetId, Source> = old.ids().filter_map(repointed).collect();
        // Judging asks the disk, which must not happen in every frame.
        if sources == self.sources {
            return false;
        }

        let listed: HashSet<&Source> = new.ids().filter_map(|id| new.source(id)).collect();
        let (mut replaced, mut renumbered) = (HashSet::default(), HashSet::default());
        for (&id, after) in &sources {
            let before = old.source(id).expect("it has a source in both");
            if listed.contains(before) {
                renumbered.insert(id);
                replaced.insert(id);
            } else if Repointing::judge(&before.path, &after.path, true, is_on_disk) != Repointing::Moved {
                replaced.insert(id);
            }
        }
        let has_changed = replaced != self.replaced;
        *self = Self { sources, replaced, renumbered };
        has_changed
    }

    /// Whether the difference between the id's two entries says nothing about any file.
    pub fn is_renumbered(&self, id: AssetId) -> bool {
        self.renumbered.contains(&id)
    }

    /// Whether any id names another asset than it did.
    pub fn has_replacements(&self) -> bool {
        !self.replaced.is_empty()
    }

    /// Whether the baseline's version of an entity and the scene's differ.
    pub fn entities_differ(&self, scenes: [&Scene; 2], [old, new]: [&Entity<'_>; 2]) -> bool {
        if (old.row, old.parent) != (new.row, new.parent) {
            return true;
        }
        if old.components == new.components && !self.has_replacements() {
            return false;
        }
        // Nearly always the ids tell as much as the sources, which are only compared through text.
        let (old_ids, new_ids) = (old.assets(), new.assets());
        if old_ids == new_ids && !old_ids.iter().any(|id| self.replaced.contains(id)) {
            return old.differs_from(new);
        }
        match (old.fields(), new.fields()) {
            (Ok(before), Ok(after)) => !self.differences(scenes, [&before, &after]).is_empty(),
            _ => true,
        }
    }

    /// Like [`Fields::differences`], for the baseline's fields and the scene's.
    pub fn differences(&self, scenes: [&Scene; 2], fields: [&Fields; 2]) -> Vec<Difference> {
        let [before, after] = [0, 1].map(|side| {
            let mut by_source = fields[side].clone();
            for text in by_source.values.values_mut() {
                *text = replace_ids(text, |id| self.stand_in(scenes[side], id));
            }
            by_source
        });
        let as_written = |(path, before, after): Difference| {
            // A path that leads through a map's replaced key is only found in the texts that were compared.
            let (before, after) = (fields[0].get(&path).or(before), fields[1].get(&path).or(after));
            (path, before, after)
        };
        before.differences(&after).into_iter().map(as_written).collect()
    }

    /// A UUID that only depends on an asset's source. An asset that was relinked has its new source in both scenes.
    fn stand_in(&self, scene: &Scene, id: AssetId) -> Option<Uuid> {
        let relinked = self.sources.get(&id).filter(|_| !self.replaced.contains(&id));
        let source = relinked.or(scene.assets().source(id))?;
        let name = [source.path.as_os_str().as_encoded_bytes(), source.item.as_bytes()].join(&0);
        Some(Uuid::new_v5(&Uuid::nil(), &name))
    }
}
