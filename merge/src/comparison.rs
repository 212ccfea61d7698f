//! Which entities of a scene differ from a baseline, kept up to date from the scene's journal.
//!
//! Only the marks are stored; the fields that differ are worked out for the entities that someone asks about. The
//! siblings that are not marked as reordered are always in the baseline's order. So after a move it is enough to look
//! at the run of siblings between the nearest two that are known to be in place.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use maquette_assets::AssetId;
use maquette_scene::components::Foreign;
use maquette_scene::file::{AssetTable, Document};
use maquette_scene::prefab::{Attachment, Link};
use maquette_scene::{Changes, EntityId, Epoch, Grid, Scene, SceneRead, Uuid};

use crate::change::summary;
use crate::entity::{Entity, brief, quoted};
use crate::fields::Fields;
use crate::instance::{changed_overrides, find_stored, member_name};
use crate::order::longest_rising;
use crate::repointed::Repointed;
use crate::settings::{self, describe};
use crate::{Change, ChangeKind, MergeError};

/// How an entity differs from the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mark {
    /// Only the scene has it.
    Added,
    /// Both have it, with some other value or in another place.
    Changed,
    /// Only the baseline has it.
    Removed,
}

/// What changed from `before` to `after`: the settings, then the entities in document order, then those removed.
pub fn diff(before: &Scene, after: &Scene) -> Result<Vec<Change>, MergeError> {
    Marks::new(before, after).changes(before, after)
}

/// A diff that follows a scene while it is edited, at the cost of the edits.
#[derive(Debug)]
pub struct Comparison {
    baseline: Scene,
    marks: Marks,
}

impl Comparison {
    /// Compares `scene` with `baseline`, which takes linear time.
    pub fn new(baseline: Scene, scene: &Scene) -> Self {
        Self { marks: Marks::new(&baseline, scene), baseline }
    }

    /// Takes in a frame's changes. It must see every journal that is drained.
    pub fn update(&mut self, scene: &Scene, changes: &Changes) {
        self.marks.update(&self.baseline, scene, changes)
    }

    /// The scene that is compared with.
    pub fn baseline(&self) -> &Scene {
        &self.baseline
    }

    /// How the entity differs, if it does. An override marks the root of its instance.
    pub fn mark(&self, entity: Uuid) -> Option<Mark> {
        self.marks
            .present
            .get(&entity)
            .copied()
            .or_else(|| self.marks.removed.contains(&entity).then_some(Mark::Removed))
    }

    /// How many entities differ.
    pub fn len(&self) -> usize {
        self.marks.present.len() + self.marks.removed.len()
    }

    /// Whether no entity differs. The [settings](Self::settings) still may.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many entities were removed. They are the last that [`get`](Self::get) gives.
    pub fn removed_len(&self) -> usize {
        self.marks.removed.len()
    }

    /// One of the entities that differ. They start in document order, which edits disturb.
    pub fn get(&self, index: usize) -> Option<(Uuid, Mark)> {
        match index.checked_sub(self.marks.present.len()) {
            None => self.marks.present.get_index(index).map(|(&uuid, &mark)| (uuid, mark)),
            Some(index) => self.marks.removed.get_index(index).map(|&uuid| (uuid, Mark::Removed)),
        }
    }

    /// What differs outside the entities.
    pub fn settings(&self) -> &[Change] {
        &self.marks.settings
    }

    /// How many times an entity has been compared or ranked, for tests of the cost.
    #[doc(hidden)]
    pub fn visited(&self) -> u64 {
        self.marks.visited
    }

    /// Every difference, in the order of [`diff`].
    pub fn changes(&self, scene: &Scene) -> Result<Vec<Change>, MergeError> {
        self.marks.changes(&self.baseline, scene)
    }

    /// The differences of one entity.
    pub fn changes_of(&self, scene: &Scene, uuid: Uuid) -> Result<Vec<Change>, MergeError> {
        self.marks.changes_of(&self.baseline, scene, uuid)
    }
}

/// A comparison apart from its baseline, which a single diff only borrows.
#[derive(Debug)]
struct Marks {
    epoch: Epoch,
    /// By slot, since the journal does not say who was destroyed.
    tenants: Vec<Option<Uuid>>,
    present: IndexMap<Uuid, Mark, RandomState>,
    removed: IndexSet<Uuid, RandomState>,
    reordered: IndexSet<Uuid, RandomState>,
    repointed: Repointed,
    settings: Vec<Change>,
    /// The grid, the revision of the assets, the number of conflicts and the other sections that `settings` is for.
    settings_of: Option<(Grid, u64, usize, Foreign)>,
    visited: u64,
}

impl Marks {
    fn new(baseline: &Scene, scene: &Scene) -> Self {
        let mut marks = Self {
            epoch: scene.epoch(),
            tenants: Vec::new(),
            present: IndexMap::default(),
            removed: IndexSet::default(),
            reordered: IndexSet::default(),
            repointed: Repointed::default(),
            settings: Vec::new(),
            settings_of: None,
            visited: 0,
        };
        marks.start(baseline, scene);
        marks
    }

    fn start(&mut self, baseline: &Scene, scene: &Scene) {
        (self.epoch, self.settings_of) = (scene.epoch(), None);
        self.tenants = (0..scene.slot_count()).map(|slot| scene.entity_at(slot).map(|id| scene.uuid(id))).collect();
        self.present.clear();
        self.reordered.clear();
        self.repointed.update(baseline, scene);
        for parent in [None].into_iter().chain(scene.entities().map(Some)) {
            let siblings: Vec<_> =
                std::iter::successors(scene.first_child(parent), |&id| scene.next_sibling(id)).collect();
            self.settle_order(baseline, scene, &siblings, [None, None]);
        }
        scene.entities().for_each(|id| self.refresh(baseline, scene, scene.uuid(id)));
        let old = baseline.entities().filter(|&id| !baseline.is_member(id)).map(|id| baseline.uuid(id));
        self.removed = old.filter(|&uuid| find_stored(scene, uuid).is_none()).collect();
        self.refresh_settings(baseline, scene);
    }

    fn update(&mut self, baseline: &Scene, scene: &Scene, changes: &Changes) {
        use maquette_scene::Change as Journalled;
        let has_other_assets =
            self.settings_of.as_ref().is_none_or(|&(_, revision, ..)| revision != scene.assets().authored_revision());
        // An id that comes to name another asset changes its users without touching them.
        if scene.epoch() != self.epoch || has_other_assets && self.repointed.update(baseline, scene) {
            return self.start(baseline, scene);
        }
        self.tenants.resize(scene.slot_count() as usize, None);
        let (mut touched, mut placed) = (Vec::new(), Vec::new());
        for (slot, change) in changes.matching(!Journalled::WORLD) {
            let tenant = scene.entity_at(slot).map(|id| scene.uuid(id));
            let last = std::mem::replace(&mut self.tenants[slot as usize], tenant);
            touched.extend(last.filter(|_| last != tenant).into_iter().chain(tenant));
            placed.extend(tenant.filter(|_| change.intersects(Journalled::STRUCTURE)));
        }
        if changes.kinds().intersects(Journalled::STRUCTURE) {
            // Moving one sibling can put others back in order.
            placed.extend(self.reordered.drain(..));
            self.settle_order_around(baseline, scene, &placed);
        }
        touched.into_iter().chain(placed).for_each(|uuid| self.refresh(baseline, scene, uuid));
        self.refresh_settings(baseline, scene);
    }

    fn changes(&self, baseline: &Scene, scene: &Scene) -> Result<Vec<Change>, MergeError> {
        let mut changes = self.settings.clone();
        let present = scene.entities().map(|id| scene.uuid(id)).filter(|uuid| self.present.contains_key(uuid));
        let removed = baseline.entities().map(|id| baseline.uuid(id)).filter(|uuid| self.removed.contains(uuid));
        for uuid in present.chain(removed) {
            changes.append(&mut self.changes_of(baseline, scene, uuid)?);
        }
        Ok(changes)
    }

    fn changes_of(&self, baseline: &Scene, scene: &Scene, uuid: Uuid) -> Result<Vec<Change>, MergeError> {
        let scenes = [baseline, scene];
        let ids = scenes.map(|scene| find_stored(scene, uuid));
        let Some((home, id)) = ids[1].map(|id| (scene, id)).or(ids[0].map(|id| (baseline, id))) else {
            return Ok(Vec::new());
        };
        let change = |kind, field: &str, [before, after]: [Option<String>; 2], summary| {
            let (entity, name, field) = (Some(uuid), home.name(id).to_owned(), field.to_owned());
            Change { kind, entity, name, field, before, after, summary }
        };
        let [Some(old), Some(new)] = ids else {
            let (text, place) = (Some(brief(Entity::in_scene(home, id).fields()?)), place(home, id));
            return Ok(vec![match ids[1] {
                Some(_) => change(ChangeKind::Added, "", [None, text], format!("new in {place}")),
                None => change(ChangeKind::Removed, "", [text, None], format!("was in {place}")),
            }]);
        };

        let mut before = Entity::in_scene(baseline, old).bare().fields()?;
        let mut after = Entity::in_scene(scene, new).bare().fields()?;
        // Overrides are told member by member, further down.
        if let (Some(old), Some(new)) = (baseline.link(old), scene.link(new)) {
            before.put(Link::NAME, Some(Link::new(old.prefab).to_string()));
            after.put(Link::NAME, Some(Link::new(new.prefab).to_string()));
        }
        let mut changes = Vec::new();
        for (path, before, after) in self.repointed.differences(scenes, [&before, &after]) {
            let path = crate::fields::without_game_field(&path).to_owned();
            let (kind, words) = match path.as_str() {
                "name" => (ChangeKind::Renamed, format!("was \"{}\"", baseline.name(old))),
                Attachment::NAME if changes.iter().any(|change: &Change| change.field == "parent") => continue,
                "parent" | Attachment::NAME => {
                    (ChangeKind::Moved, format!("from {} to {}", place(baseline, old), place(scene, new)))
                }
                _ => {
                    let texts = [before.as_deref(), after.as_deref()];
                    let of_brush = crate::brush::describe_change(&path, texts, scenes, [old, new]);
                    (ChangeKind::Changed, of_brush.unwrap_or_else(|| summary(&path, texts, scenes)))
                }
            };
            changes.push(change(kind, &path, [before, after], words));
        }
        changes.extend(changed_overrides(scenes, [old, new], &self.repointed));
        if self.reordered.contains(&uuid) {
            let previous =
                [(baseline, old), (scene, new)].map(|(scene, id)| Some((scene, scene.previous_sibling(id)?)));
            let [was, now] = previous
                .map(|found| found.map_or("first".into(), |(scene, id)| format!("after \"{}\"", scene.name(id))));
            let texts = previous.map(|found| Some(found.map_or("None".into(), |(scene, id)| quoted(scene.uuid(id)))));
            changes.push(change(ChangeKind::Moved, "after", texts, format!("among its siblings, from {was} to {now}")));
        }
        Ok(changes)
    }

    fn refresh(&mut self, baseline: &Scene, scene: &Scene, uuid: Uuid) {
        self.visited += 1;
        let differs = |old, new| {
            let (old, new) = (Entity::in_scene(baseline, old).bare(), Entity::in_scene(scene, new).bare());
            self.repointed.entities_differ([baseline, scene], [&old, &new])
        };
        let mark = match (find_stored(baseline, uuid), find_stored(scene, uuid)) {
            (None, Some(_)) => Some(Mark::Added),
            (Some(_), None) => Some(Mark::Removed),
            (Some(old), Some(new)) if self.reordered.contains(&uuid) || differs(old, new) => Some(Mark::Changed),
            _ => None,
        };
        match mark.filter(|&mark| mark != Mark::Removed) {
            Some(mark) => self.present.insert(uuid, mark),
            None => self.present.swap_remove(&uuid),
        };
        _ = if mark == Some(Mark::Removed) { self.removed.insert(uuid) } else { self.removed.swap_remove(&uuid) };
    }

    /// The entity's place among its siblings in the baseline, if it has the same parent there.
    fn rank(&self, baseline: &Scene, scene: &Scene, id: EntityId) -> Option<u64> {
        let old = find_stored(baseline, scene.uuid(id)).filter(|_| !scene.is_member(id))?;
        let is_home = baseline.stored_parent(old) == scene.stored_parent(id);
        is_home.then(|| baseline.sibling_key(old))
    }

    fn settle_order_around(&mut self, baseline: &Scene, scene: &Scene, placed: &[Uuid]) {
        let found = placed.iter().filter_map(|&uuid| scene.find(uuid));
        let seeds: Vec<EntityId> = found.filter(|&id| self.rank(baseline, scene, id).is_some()).collect();
        let mut unsettled: HashSet<EntityId> = seeds.iter().copied().collect();
        for seed in seeds {
            if !unsettled.contains(&seed) {
                continue;
            }
            let mut run = vec![seed];
            let bounds = [Scene::previous_sibling, Scene::next_sibling].map(|step| {
                let mut siblings = std::iter::successors(step(scene, seed), |&id| step(scene, id));
                run.reverse();
                siblings.find_map(|id| {
                    let rank = self.rank(baseline, scene, id).filter(|_| !unsettled.contains(&id));
                    run.extend(rank.is_none().then_some(id));
                    rank
                })
            });
            run.iter().for_each(|id| _ = unsettled.remove(id));
            self.settle_order(baseline, scene, &run, bounds);
        }
    }

    /// Marks as few of `run` as reordered as leaves the rest in order, between two ranks that are in place.
    fn settle_order(&mut self, baseline: &Scene, scene: &Scene, run: &[EntityId], [low, high]: [Option<u64>; 2]) {
        self.visited += run.len() as u64;
        let fits =
            |&(_, rank): &(EntityId, u64)| low.is_none_or(|low| low < rank) && high.is_none_or(|high| rank < high);
        let (inside, outside): (Vec<_>, Vec<_>) =
            run.iter().filter_map(|&id| Some((id, self.rank(baseline, scene, id)?))).partition(fits);
        let stays = longest_rising(&inside.iter().map(|&(_, rank)| rank).collect::<Vec<_>>());
        let strays = inside.into_iter().zip(stays).filter_map(|(sibling, stays)| (!stays).then_some(sibling));
        self.reordered.extend(strays.chain(outside).map(|(id, _)| scene.uuid(id)));
    }

    fn refresh_settings(&mut self, baseline: &Scene, scene: &Scene) {
        let state =
            Some((scene.grid(), scene.assets().authored_revision(), scene.conflicts().len(), scene.foreign().clone()));
        if self.settings_of != state {
            self.settings_of = state;
            // Settings that can't be written are reported when the scene is saved.
            self.settings = settings_changes(baseline, scene, &self.repointed).unwrap_or_default();
        }
    }
}

fn place(scene: &Scene, id: EntityId) -> String {
    let (Some(parent), key) = scene.stored_parent(id) else { return "the top level".to_owned() };
    let parent = scene.find(parent).expect("a parent is in the scene");
    match member_name(scene, parent, &key).filter(|_| !key.is_root()) {
        Some(member) => format!("\"{member}\" of \"{}\"", scene.name(parent)),
        None => format!("\"{}\"", scene.name(parent)),
    }
}

/// An asset or a material that only one scene lists shows in the entities that use it, and is not reported itself.
fn settings_changes(baseline: &Scene, scene: &Scene, repointed: &Repointed) -> Result<Vec<Change>, MergeError> {
    // Scrubbing one material must not write out all the others in every frame.
    let (old, new, has_other_unknowns) = (baseline.assets(), scene.assets(), baseline.foreign() != scene.foreign());
    let may_differ = |&id: &AssetId| {
        let is_own = old.source(id).is_none();
        has_other_unknowns
            || is_own && repointed.has_replacements()
            || old.source(id) != new.source(id)
            || is_own && (old.name(id), old.material(id)) != (new.name(id), new.material(id))
    };
    let suspects: Vec<AssetId> = old.ids().filter(|&id| new.contains(id)).filter(may_differ).collect();
    let [before, after] = [baseline, scene].map(|side| {
        let mut document = Document::default();
        (document.grid, document.foreign) = (side.grid(), side.foreign().clone());
        document.assets = AssetTable::of(side.assets(), suspects.iter().copied());
        settings::fields(&document, None)
    });
    let (before, after) = (before?, after?);
    let tables = settings::TABLES.map(|name| settings::table(&after, name));
    let mut differences = Vec::new();
    // An entry at a time, so that the ids which are the tables' keys stay as they are.
    for (name, new_table) in settings::TABLES.iter().zip(&tables).rev() {
        for (id, old_entry) in &settings::table(&before, name).values {
            let entries = (Fields::parse(old_entry), new_table.field(id).and_then(Fields::parse));
            let (Some(old_entry), Some(new_entry)) = entries else { continue };
            if id.parse().is_ok_and(|id| repointed.is_renumbered(id)) {
                continue;
            }
            for (field, before, after) in repointed.differences([baseline, scene], [&old_entry, &new_entry]) {
                differences.push((format!("{name}.{id}.{field}"), before, after));
            }
        }
    }
    let [before, after] = [before, after].map(|mut sections| {
        sections.values.retain(|name, _| !settings::TABLES.contains(&name.as_str()));
        sections
    });
    differences.splice(..0, repointed.differences([baseline, scene], [&before, &after]));
    if !baseline.conflicts().eq(scene.conflicts()) {
        let [before, after] = [baseline, scene].map(|scene| Some(scene.conflicts().len().to_string()));
        differences.push(("conflicts".to_owned(), before, after));
    }
    let change = |(path, before, after): crate::fields::Difference| {
        let (name, field) = describe(&path, |_, id| Fields::parse(tables.iter().find_map(|table| table.field(id))?));
        let summary = summary(field, [before.as_deref(), after.as_deref()], [baseline, scene]);
        Change { kind: ChangeKind::Changed, entity: None, name, field: path, before, after, summary }
    };
    Ok(differences.into_iter().map(change).collect())
}
