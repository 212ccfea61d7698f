//! The prefabs that a scene knows. Each is an asset, so it has a file, is freed with its last instance, and keeps
//! what it uses loaded.
//!
//! Cycles and sizes are checked on the files' own entities. Only then, and only for prefabs that have instances, are
//! templates made: a few small files can describe more entities than there is memory for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use maquette_assets::{AssetId, PrefabData, Source};
use uuid::Uuid;

use super::Instance;
use crate::file::{Document, MAX_ENTITIES, found_path, leads_to, path_in_project, real_path};
use crate::prefab::{Link, Prefab, ROOT, Template, TemplateRow, Values, name_of};
use crate::store::{Place, Scene, Subtrees};
use crate::{EntityId, Row, SceneError, SceneRead, Transform};

/// What is inside a [`PrefabData`].
struct Loaded {
    prefab: Arc<Prefab>,
    nesting: Nesting,
    /// How many entities an instance has.
    size: usize,
    template: OnceLock<Arc<Template>>,
}

/// What the size of a prefab follows from.
#[derive(Clone)]
struct Nesting {
    /// Its entities that are no instances, with the root that a file of several gets.
    plain: usize,
    /// How many instances it has of each other prefab.
    nested: BTreeMap<AssetId, usize>,
}

impl Nesting {
    fn of(entities: &Subtrees) -> Self {
        let mut nesting =
            Self { plain: entities.len() + usize::from(entities.roots().len() != 1), nested: BTreeMap::new() };
        for prefab in entities.prefabs() {
            nesting.plain -= 1;
            *nesting.nested.entry(prefab).or_default() += 1;
        }
        nesting
    }
}

/// Each prefab's size, or else some that contain each other in a ring.
fn measure(all: &BTreeMap<AssetId, &Nesting>) -> Result<HashMap<AssetId, usize>, Vec<AssetId>> {
    let mut sizes = HashMap::default();
    let mut entered = HashSet::default();
    for &start in all.keys() {
        let mut path = vec![(start, all[&start].nested.keys())];
        entered.insert(start);
        while let Some((id, unvisited)) = path.last_mut() {
            let id = *id;
            match unvisited.find(|inner| all.contains_key(inner) && !sizes.contains_key(*inner)) {
                Some(&inner) if entered.insert(inner) => path.push((inner, all[&inner].nested.keys())),
                Some(&inner) => return Err(path.iter().map(|(id, _)| *id).skip_while(|&id| id != inner).collect()),
                None => {
                    sizes.insert(id, total(&all[&id].nested, &sizes).saturating_add(all[&id].plain));
                    path.pop();
                }
            }
        }
    }
    Ok(sizes)
}

/// The entities of so many instances of each prefab. One that is not loaded has only its root.
fn total(counts: &BTreeMap<AssetId, usize>, sizes: &HashMap<AssetId, usize>) -> usize {
    let each = counts.iter().map(|(id, count)| count.saturating_mul(sizes.get(id).copied().unwrap_or(1)));
    each.fold(0, usize::saturating_add)
}

/// Looks each prefab up once.
#[derive(Default)]
pub(super) struct Templates(HashMap<AssetId, Arc<Template>>);

impl Templates {
    pub fn get(&mut self, scene: &Scene, prefab: AssetId) -> &Arc<Template> {
        self.0.entry(prefab).or_insert_with(|| scene.template(prefab))
    }
}

impl Scene {
    /// The id of the file at `path` as a prefab. If it is new here it is declared, and missing until it is set.
    pub fn declare_prefab(&mut self, path: &Path) -> AssetId {
        let path = crate::file::normalize(path);
        let real = real_path(found_path(&self.assets, &path));
        let source = Source::new(self.assets.spelling_of(&path, &real), PrefabData::ITEM);
        let id = match path_in_project(&real) {
            Some(key) => self.assets.id_preferring(&source, AssetId::of_item(&key, PrefabData::ITEM)),
            None => self.assets.id_for(&source),
        };
        self.assets.declare(id, source.clone());
        self.assets.note_real_path(&source.path, &real);
        id
    }

    /// Takes `document` as what the scene file at `path` holds now, and returns the prefab's id. Every instance
    /// follows, and keeps its ids and overrides. Assets that are new to the scene are declared, for an importer to load.
    pub fn set_prefab(&mut self, path: &Path, document: Document) -> Result<AssetId, SceneError> {
        let id = self.declare_prefab(path);
        let path = self.assets.source(id).expect("it was just declared").path.clone();
        let mut all = Vec::new();
        for spelling in self.other_spellings_of(&path) {
            all.extend(self.as_prefabs(&spelling, document.clone()));
        }
        all.extend(self.as_prefabs(&path, document));
        self.set_prefabs(all).pop().map_or(Ok(id), Err)
    }

    /// The other paths by which the prefab at `path` has been loaded.
    fn other_spellings_of(&self, path: &Path) -> BTreeSet<PathBuf> {
        let real = self.assets.real_path_of(path).unwrap_or(path);
        let paths = self.assets.prefabs().filter_map(|(id, _)| Some(&self.assets.source(id)?.path));
        paths
            .filter(|&other| other != path && self.assets.real_path_of(other).unwrap_or(other) == real)
            .cloned()
            .collect()
    }

    /// `document` for each id of the prefab at `path`. Merged branches may each have given it one.
    fn as_prefabs(&mut self, path: &Path, document: Document) -> Vec<(AssetId, Option<Prefab>)> {
        let prefab = Prefab::of_document(path, document, &mut self.assets);
        let is_prefab = |id: &AssetId| self.assets.source(*id).is_some_and(|source| source.item == PrefabData::ITEM);
        self.assets.ids_from(path).filter(is_prefab).map(|id| (id, Some(prefab.clone()))).collect()
    }

    /// Gives declared prefabs their entities, or with `None` makes them missing, and has every instance follow.
    ///
    /// Returns why some were refused: they contain themselves, or are too large. Those stay as they were.
    #[doc(hidden)]
    pub fn set_prefabs(&mut self, prefabs: Vec<(AssetId, Option<Prefab>)>) -> Vec<SceneError> {
        let mut changed = HashSet::default();
        let mut offered = BTreeMap::new();
        for (id, prefab) in prefabs {
            if let Some(prefab) = prefab {
                offered.insert(id, (Nesting::of(&prefab.entities), Arc::new(prefab)));
            } else {
                self.assets.unload(id);
                changed.insert(id);
            }
        }
        let mut refusals = Vec::new();
        let sizes = self.sift(&mut offered, &mut refusals);
        changed.extend(offered.keys());

        // A template holds those of its nested prefabs, so it is outdated with them.
        let mut users = HashMap::<AssetId, Vec<AssetId>>::default();
        for (id, loaded) in self.loaded_prefabs() {
            for &inner in loaded.nesting.nested.keys() {
                users.entry(inner).or_default().push(id);
            }
        }
        let mut pending = Vec::from_iter(changed.iter().copied());
        while let Some(id) = pending.pop() {
            for &user in users.get(&id).into_iter().flatten().filter(|&&user| changed.insert(user)) {
                let loaded = self.loaded(user).expect("it was just listed");
                offered.insert(user, (loaded.nesting.clone(), Arc::clone(&loaded.prefab)));
                pending.push(user);
            }
        }

        for (id, (nesting, prefab)) in offered {
            let mut uses = prefab.entities.assets();
            uses.retain(|&used| self.assets.contains(used));
            let name = prefab.name.clone();
            let size = sizes.get(&id).copied().unwrap_or(1);
            let data = PrefabData::new(uses, Loaded { prefab, nesting, size, template: OnceLock::new() });
            self.assets.insert(id, name, self.assets.source(id).cloned(), data);
        }
        self.follow_prefabs();
        refusals
    }

    /// Takes out of `offered` what can't be accepted, and gives the sizes that all prefabs then have.
    fn sift(
        &self,
        offered: &mut BTreeMap<AssetId, (Nesting, Arc<Prefab>)>,
        refusals: &mut Vec<SceneError>,
    ) -> HashMap<AssetId, usize> {
        let mut counts = BTreeMap::new();
        let mut plain = self.len();
        for run in self.instances.by_root.all().chunk_by(Instance::is_made_like) {
            *counts.entry(run[0].link.prefab).or_default() += run.len();
            plain = plain.saturating_sub(run.len() * run[0].members.len());
        }
        loop {
            let mut all = BTreeMap::from_iter(self.loaded_prefabs().map(|(id, loaded)| (id, &loaded.nesting)));
            all.extend(offered.iter().map(|(&id, (nesting, _))| (id, nesting)));
            let (mut refused, error) = match measure(&all) {
                Err(ring) => {
                    let error = self.cycle_error(&ring);
                    (ring, error)
                }
                Ok(sizes) => {
                    let size = |id: &AssetId| sizes.get(id).copied().unwrap_or(1);
                    let weight = |id: &&AssetId| size(id).saturating_mul(counts.get(*id).copied().unwrap_or(1));
                    let is_too_many = total(&counts, &sizes).saturating_add(plain) > MAX_ENTITIES;
                    let mut refused = Vec::from_iter(offered.keys().copied().filter(|id| size(id) > MAX_ENTITIES));
                    let heaviest = offered.keys().max_by_key(weight).copied();
                    let Some(heaviest) = heaviest.filter(|_| is_too_many || !refused.is_empty()) else { return sizes };
                    refused.push(heaviest);
                    (refused, SceneError::TooManyEntities(self.file_name(heaviest)))
                }
            };
            // A file may have several ids, which must not come to differ.
            let sources = Vec::from_iter(refused.iter().filter_map(|&id| self.assets.source(id)));
            refused
                .extend(offered.keys().filter(|&&id| self.assets.source(id).is_some_and(|it| sources.contains(&it))));
            refused.retain(|id| offered.remove(id).is_some());
            refusals.push(error);
            // Only assets copied in from other scenes can have made a ring without any of these.
            if refused.is_empty() {
                offered.clear();
                return HashMap::default();
            }
        }
    }

    fn cycle_error(&self, ring: &[AssetId]) -> SceneError {
        let names = ring.iter().chain(ring.first()).map(|&id| self.file_name(id));
        SceneError::PrefabCycle(Vec::from_iter(names).join(" > "))
    }

    fn file_name(&self, prefab: AssetId) -> String {
        let name = self.assets.source(prefab).and_then(|source| source.path.file_name());
        name.map_or_else(|| prefab.to_string(), |name| name.to_string_lossy().into_owned())
    }

    /// Refuses if one of `prefabs` is the file at `path` or has an instance of it, so that it can't go into that file.
    #[doc(hidden)]
    pub fn check_nesting(&self, prefabs: impl IntoIterator<Item = AssetId>, path: &Path) -> Result<(), SceneError> {
        let mut reached_from: HashMap<AssetId, Option<AssetId>> = prefabs.into_iter().map(|id| (id, None)).collect();
        let mut pending = Vec::from_iter(reached_from.keys().copied());
        pending.sort_unstable();
        while let Some(id) = pending.pop() {
            if self.assets.source(id).is_some_and(|source| leads_to(&self.assets, &source.path, path)) {
                let mut ring = Vec::from_iter(std::iter::successors(Some(id), |id| reached_from[id]));
                ring[1..].reverse();
                return Err(self.cycle_error(&ring));
            }
            for &inner in self.loaded(id).into_iter().flat_map(|loaded| loaded.nesting.nested.keys()) {
                reached_from.entry(inner).or_insert_with(|| {
                    pending.push(inner);
                    Some(id)
                });
            }
        }
        Ok(())
    }

    /// Refuses if the scene uses the file at `path` as a prefab, so that it can't be saved there.
    #[doc(hidden)]
    pub fn check_saving_to(&self, path: &Path) -> Result<(), SceneError> {
        self.check_nesting(self.instances.by_root.all().iter().map(|instance| instance.link.prefab), path)
    }

    /// Whether any entity has an asset from the file at `path`.
    #[doc(hidden)]
    pub fn uses_file(&self, path: &Path) -> bool {
        let used = self.assets.with_dependencies(self.used_assets());
        let files = HashSet::from_iter(used.into_iter().filter_map(|id| Some(&self.assets.source(id)?.path)));
        files.into_iter().any(|file| leads_to(&self.assets, file, path))
    }

    /// Refuses instances of `prefabs` that would pass the limit, if they take the place of `replaced` entities.
    pub(in crate::store) fn check_growth(
        &self,
        prefabs: impl Iterator<Item = AssetId>,
        replaced: usize,
    ) -> Result<(), SceneError> {
        let mut count = self.len().saturating_sub(replaced);
        for prefab in prefabs {
            count = count.saturating_add(self.loaded(prefab).map_or(1, |loaded| loaded.size));
            if count > MAX_ENTITIES {
                return Err(SceneError::TooManyEntities(self.file_name(prefab)));
            }
        }
        Ok(())
    }

    /// A new instance of a prefab in its stored form: one row, named, placed and flagged as the prefab's root is.
    pub fn new_instance(&self, prefab: AssetId) -> Result<Subtrees, SceneError> {
        self.check_growth([prefab].into_iter(), 0)?;
        let template = self.template(prefab);
        let root = &template.row(ROOT).values;
        let name = match self.assets.source(prefab) {
            _ if !template.is_placeholder => root.name.to_string(),
            Some(source) if source.item == PrefabData::ITEM => name_of(&source.path),
            _ => return Err(SceneError::UnknownPrefab(prefab.uuid())),
        };
        let mut record = Subtrees::new();
        let row = record.push(Row::new(&name).at(root.transform).flagged(root.flags))?;
        record.insert(row, Link::new(prefab).into());
        Ok(record)
    }

    /// Adds an instance of a prefab, and returns its root.
    pub fn instantiate(&mut self, prefab: AssetId, place: Place, transform: Transform) -> Result<EntityId, SceneError> {
        self.check_place(place)?;
        let mut record = self.new_instance(prefab)?;
        record.set_transform(0, transform)?;
        record.set_anchors(|_| self.anchor(place));
        Ok(self.restore(&record)?[0])
    }

    fn loaded(&self, prefab: AssetId) -> Option<&Loaded> {
        self.assets.prefab(prefab)?.contents()
    }

    fn loaded_prefabs(&self) -> impl Iterator<Item = (AssetId, &Loaded)> {
        self.assets.prefabs().filter_map(|(id, data)| Some((id, data.contents()?)))
    }

    /// The template of a prefab, which is made now if need be, or the placeholder.
    pub(super) fn template(&self, prefab: AssetId) -> Arc<Template> {
        // The nested ones first, with no recursion on their depth.
        let mut entered = HashSet::default();
        let mut pending = vec![prefab];
        while let Some(id) = pending.pop() {
            let Some(loaded) = self.loaded(id).filter(|loaded| loaded.template.get().is_none()) else { continue };
            if entered.insert(id) {
                pending.push(id);
                pending.extend(loaded.nesting.nested.keys());
            } else {
                // Not `get_or_init`: making one uses the thread pool, whose threads must not wait for each other here.
                loaded.template.set(self.make_template(loaded)).ok();
            }
        }
        self.loaded(prefab).and_then(|loaded| loaded.template.get().cloned()).unwrap_or_else(Template::placeholder)
    }

    /// Opens the prefab as a scene of its own, which expands what is nested in it, and lists that scene's entities.
    fn make_template(&self, loaded: &Loaded) -> Arc<Template> {
        let mut opened = Self::with_registry(Arc::clone(&self.registry));
        for &inner in loaded.nesting.nested.keys() {
            let is_ready = self.loaded(inner).is_some_and(|inner| inner.template.get().is_some());
            if let Some(data) = self.assets.prefab(inner).filter(|_| is_ready) {
                opened.assets.insert(inner, "", None, Arc::clone(data));
            }
        }
        let prefab = &*loaded.prefab;
        let Ok(roots) = opened.restore(&prefab.entities) else { return Template::placeholder() };

        let mut template = Template::default();
        if roots.len() != 1 {
            template.push(TemplateRow::new(Values::named(&prefab.name), Uuid::nil()));
        }
        let mut rows = vec![ROOT; opened.slot_count() as usize];
        for id in opened.entities() {
            let mut row = TemplateRow::new(Values::of(&opened, id), opened.uuid(id));
            row.parent = opened.parent(id).map_or(ROOT, |parent| rows[parent.index()]);
            row.likeness = prefab.likenesses.get(&row.uuid).copied().unwrap_or_default();
            row.prefab = opened.prefab_of(id);
            row.missing = opened.missing_prefab(id);
            match opened.instances.locate(id.slot()) {
                Some((instance, ROOT)) => row.link = Some(Box::new(instance.link.clone())),
                Some((instance, inner_row)) => {
                    let inner = instance.template.row(inner_row);
                    let owner = instance.members[inner.owner as usize].expect("an owner is an ancestor");
                    row.owner = rows[owner.index()];
                    row.step = instance
                        .patched
                        .get(&inner_row)
                        .and_then(|key| key.steps().last())
                        .map_or(inner.step, |&step| step);
                    row.likeness = inner.likeness;
                    row.linked_by = Some(rows[instance.root.index()]);
                }
                None => {}
            }
            rows[id.index()] = template.push(row);
        }
        Arc::new(template.finish())
    }
}
