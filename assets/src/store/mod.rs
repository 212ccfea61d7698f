//! The table of assets.
//!
//! An entry has a name, perhaps a source, and perhaps a value: one without a value is *missing*, and keeps its
//! source so that a scene can be saved without losing the reference.
//!
//! Nothing here costs the whole table unless it lists the whole table. Each write keeps the indices up to date, and
//! names the *suspects*: the entries that may have fallen out of use, which are all that a collection looks at.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::{HashMap, HashSet};

use crate::files::Files;
use crate::hold::Claims;
use crate::trail::Trail;
use crate::{
    Asset, AssetId, AssetNotes, Clip, Hold, Material, Mesh, Panorama, PrefabData, Skin, Source, Texture, primitive,
};

macro_rules! kinds {
    ($($kind:ident $data:ident $one:ident $all:ident),*) => {$(
        impl From<$data> for Asset {
            fn from(value: $data) -> Self {
                Self::$kind(Arc::new(value))
            }
        }

        impl From<Arc<$data>> for Asset {
            fn from(value: Arc<$data>) -> Self {
                Self::$kind(value)
            }
        }

        impl Assets {
            #[doc = concat!("The ", stringify!($one), " with this id, unless it is missing or of another kind.")]
            pub fn $one(&self, id: AssetId) -> Option<&Arc<$data>> {
                match self.get(id)? {
                    Asset::$kind(value) => Some(value),
                    _ => None,
                }
            }

            #[doc = concat!("Every loaded ", stringify!($one), " that is not [dormant](Self::is_dormant), in order of id.")]
            pub fn $all(&self) -> impl Iterator<Item = (AssetId, &Arc<$data>)> {
                self.ids().filter(|&id| !self.is_dormant(id)).filter_map(|id| Some((id, self.$one(id)?)))
            }
        }
    )*};
}

kinds!(
    Mesh Mesh mesh meshes,
    Material Material material materials,
    Texture Texture texture textures,
    Skin Skin skin skins,
    Clip Clip clip clips,
    Prefab PrefabData prefab prefabs,
    Panorama Panorama panorama panoramas
);

#[derive(Clone, Debug)]
struct Entry {
    name: String,
    source: Option<Source>,
    value: Option<Asset>,
    notes: Option<Arc<AssetNotes>>,
}

/// Every asset that a scene knows of. A clone shares the data and the holds of its original.
#[derive(Clone, Debug)]
pub struct Assets {
    entries: HashMap<AssetId, Entry>,
    /// The keys of `entries`, so that listing them is the same in every run.
    ordered_ids: BTreeSet<AssetId>,
    files: Files,
    missing: BTreeSet<AssetId>,
    /// How many references the values of other entries have to each id.
    dependents: HashMap<AssetId, usize>,
    changed: BTreeSet<AssetId>,
    written: Trail,
    /// How many of those writes were of derived assets.
    derived_writes: u64,
    claims: Arc<Claims>,
    suspects: BTreeSet<AssetId>,
    /// How many releases of a last hold the collections have seen.
    releases_seen: u64,
    visited: Arc<AtomicU64>,
}

impl Default for Assets {
    fn default() -> Self {
        Self::new()
    }
}

impl Assets {
    /// A table of the built-in assets alone. They are the first [changes](Self::take_changes).
    pub fn new() -> Self {
        let entry = |name: &str, value: &Asset| Entry {
            name: name.into(),
            source: None,
            value: Some(value.clone()),
            notes: None,
        };
        let entries: HashMap<_, _> =
            primitive::built_ins().iter().map(|(id, name, value)| (*id, entry(name, value))).collect();
        Self {
            changed: entries.keys().copied().collect(),
            ordered_ids: entries.keys().copied().collect(),
            entries,
            files: Files::default(),
            missing: BTreeSet::new(),
            dependents: HashMap::default(),
            written: Trail::default(),
            derived_writes: 0,
            claims: Arc::default(),
            suspects: BTreeSet::new(),
            releases_seen: 0,
            visited: Arc::default(),
        }
    }

    /// Adds an asset, or replaces the one with this id. Hold it before the next [`collect`](Self::collect).
    /// The nil id and the built-in ids can't be written, and are left as they are.
    pub fn insert(&mut self, id: AssetId, name: impl Into<String>, source: Option<Source>, value: impl Into<Asset>) {
        self.write(id, Some(Entry { name: name.into(), source, value: Some(value.into()), notes: None }));
    }

    /// Records where an asset comes from without loading it: it is missing until it is inserted.
    /// An id that already has this source keeps its value.
    pub fn declare(&mut self, id: AssetId, source: Source) {
        if self.source(id) != Some(&source) {
            self.write(id, Some(Entry { name: source.name().into(), source: Some(source), value: None, notes: None }));
        }
    }

    /// Drops an asset's value and keeps its name and source, so that it is missing.
    pub fn unload(&mut self, id: AssetId) {
        if let Some(entry) = self.entry(id) {
            self.write(id, Some(Entry { value: None, ..entry.clone() }));
        }
    }

    /// Gives each source the path that `moved` has for it, if any. The values stay, since the files are the same.
    #[doc(hidden)]
    pub fn relocate(&mut self, moved: &dyn Fn(&Path) -> Option<PathBuf>) {
        let mut relocated = Vec::new();
        let mut real_paths = Vec::new();
        for (&id, entry) in &self.entries {
            if let Some(source) = &entry.source
                && let Some(path) = moved(&source.path)
            {
                // A file that was found in another spelling still has that one in its new folder.
                let real = self.files.real_path_of(&source.path);
                real_paths.extend(real.map(|real| (path.clone(), moved(real).unwrap_or_else(|| real.to_owned()))));
                relocated.push((id, Entry { source: Some(Source::new(path, &source.item)), ..entry.clone() }));
            }
        }
        for (id, entry) in relocated {
            self.write(id, Some(entry));
        }
        for (path, real) in real_paths {
            self.note_real_path(&path, &real);
        }
    }

    /// Forgets an asset, held or not.
    pub fn remove(&mut self, id: AssetId) {
        if self.contains(id) {
            self.write(id, None);
        }
    }

    /// The one place where an entry comes, changes or goes.
    fn write(&mut self, id: AssetId, new: Option<Entry>) {
        if id.is_nil() || id.is_built_in() {
            return;
        }
        let old = self.entries.remove(&id);
        self.ordered_ids.remove(&id);
        let [old_source, new_source] = [&old, &new].map(|entry| entry.as_ref()?.source.as_ref());
        self.files.replace(id, old_source, new_source);

        let [old_value, new_value] = [&old, &new].map(|entry| entry.as_ref()?.value.as_ref());
        if old_value.is_some() || new_value.is_some() {
            self.changed.insert(id);
        }
        self.count_references(id, old_value, new_value);

        self.missing.remove(&id);
        if let Some(entry) = new {
            if entry.value.is_none() {
                self.missing.insert(id);
            }
            self.entries.insert(id, entry);
            self.ordered_ids.insert(id);
            self.suspects.insert(id);
        }
        self.written.push(id, self.entries.len());
        self.derived_writes += u64::from(id.is_derived());
    }

    fn count_references(&mut self, id: AssetId, old: Option<&Asset>, new: Option<&Asset>) {
        // A damaged file can make a material its own texture, which must not keep it alive.
        let others = |value: Option<&Asset>| {
            value.map(Asset::dependencies).unwrap_or_default().into_iter().filter(move |&other| other != id)
        };
        for dependency in others(new) {
            *self.dependents.entry(dependency).or_default() += 1;
        }
        for dependency in others(old) {
            let count = self.dependents.get_mut(&dependency).expect("it was counted when it was written");
            *count -= 1;
            if *count == 0 {
                self.dependents.remove(&dependency);
                self.suspects.insert(dependency);
            }
        }
    }

    #[inline]
    fn entry(&self, id: AssetId) -> Option<&Entry> {
        self.count_visit();
        self.entries.get(&id)
    }

    #[inline]
    fn count_visit(&self) {
        // Threads that describe a million entities would fight over the counter.
        if cfg!(debug_assertions) {
            self.visited.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// For tests: how often an entry of this table or its clones was looked up or listed. Only debug builds count.
    #[doc(hidden)]
    pub fn visited(&self) -> u64 {
        self.visited.load(Ordering::Relaxed)
    }

    /// The id that this source has here, or else a free one made from the item, the file's name and its folder's name.
    ///
    /// Those names may be another file's too, so the built-in importers make their ids from more of the file.
    pub fn id_for(&self, source: &Source) -> AssetId {
        self.id_preferring(source, source.id_by_names())
    }

    /// The id that this source has here; or else `preferred`; or, if another asset has that, a free one.
    #[doc(hidden)]
    pub fn id_preferring(&self, source: &Source, preferred: AssetId) -> AssetId {
        if let Some(known) = self.files.id_of(source) {
            return known;
        }
        // Each try takes in one more folder, so that a thousand namesakes don't all queue for the same ids.
        let mut folders = source.path.iter().rev().skip(1);
        let mut id = preferred;
        while id.is_nil() || id.is_built_in() || id.is_derived() || self.contains(id) {
            id = id.successor(folders.next().unwrap_or_default());
        }
        id
    }

    /// The ids whose source is in the file at `path`, spelled exactly so, in order of item.
    pub fn ids_from(&self, path: &Path) -> impl Iterator<Item = AssetId> {
        self.files.ids_from(path).inspect(|_| self.count_visit())
    }

    /// Records that the sources at `path` are in the file at `real`, as when `path` goes through a symbolic link.
    #[doc(hidden)]
    pub fn note_real_path(&mut self, path: &Path, real: &Path) {
        self.files.note_real_path(path, real);
    }

    /// What was [noted](Self::note_real_path) for `path`, if that is another path.
    #[doc(hidden)]
    pub fn real_path_of(&self, path: &Path) -> Option<&Path> {
        self.files.real_path_of(path)
    }

    /// How the sources here spell the file that `path` leads to, which is at `real`. If they lack it, that is `path`.
    #[doc(hidden)]
    pub fn spelling_of<'a>(&'a self, path: &'a Path, real: &'a Path) -> &'a Path {
        self.files.spelling_of(path, real)
    }

    /// The asset with this id, unless it is missing or unknown.
    pub fn get(&self, id: AssetId) -> Option<&Asset> {
        self.entry(id)?.value.as_ref()
    }

    /// The id of the mesh to draw for `id`: itself if it is a loaded mesh, else the placeholder.
    pub fn drawn_mesh_id(&self, id: AssetId) -> AssetId {
        if self.mesh(id).is_some() { id } else { AssetId::PLACEHOLDER_MESH }
    }

    /// The mesh with this id, or else the placeholder.
    pub fn mesh_or_placeholder(&self, id: AssetId) -> &Arc<Mesh> {
        self.mesh(self.drawn_mesh_id(id)).expect("the placeholder is built in")
    }

    /// Whether the id is loaded or declared.
    pub fn contains(&self, id: AssetId) -> bool {
        self.entry(id).is_some()
    }

    /// The name to show.
    pub fn name(&self, id: AssetId) -> Option<&str> {
        Some(&self.entry(id)?.name)
    }

    /// Where the asset is on disk. Built-in assets, and materials made in the editor, have no source.
    pub fn source(&self, id: AssetId) -> Option<&Source> {
        self.entry(id)?.source.as_ref()
    }

    /// What the asset's file says about it.
    #[doc(hidden)]
    pub fn notes(&self, id: AssetId) -> Option<&AssetNotes> {
        self.entry(id)?.notes.as_deref()
    }

    /// For importers: replaces the [`notes`](Self::notes) of an asset, which last until it is inserted again.
    #[doc(hidden)]
    pub fn set_notes(&mut self, id: AssetId, notes: Option<Arc<AssetNotes>>) {
        if let Some(entry) = self.entries.get_mut(&id) {
            entry.notes = notes;
        }
    }

    /// Every loaded or declared id, in order.
    pub fn ids(&self) -> impl Iterator<Item = AssetId> {
        self.ordered_ids.iter().copied().inspect(|_| self.count_visit())
    }

    /// The ids that are declared but not loaded, in order.
    pub fn missing(&self) -> impl Iterator<Item = AssetId> {
        self.missing.iter().copied().inspect(|_| self.count_visit())
    }

    /// The files of the [missing](Self::missing) assets, each once, in order.
    pub fn missing_files(&self) -> Vec<PathBuf> {
        let paths: BTreeSet<_> = self.missing().filter_map(|id| Some(&self.source(id)?.path)).collect();
        paths.into_iter().cloned().collect()
    }

    /// These ids and all that they refer to, directly or not.
    pub fn with_dependencies(&self, ids: impl IntoIterator<Item = AssetId>) -> Vec<AssetId> {
        let mut seen = HashSet::default();
        let mut found: Vec<_> = ids.into_iter().filter(|id| seen.insert(*id)).collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(self.get(id).into_iter().flat_map(Asset::dependencies).filter(|id| seen.insert(*id)));
            next += 1;
        }
        found
    }

    /// Keeps an asset from being collected. The id need not be known yet.
    pub fn hold(&self, id: AssetId) -> Hold {
        self.claims.hold(id)
    }

    /// Whether the id is held, or another asset refers to it.
    #[doc(hidden)]
    pub fn is_in_use(&self, id: AssetId) -> bool {
        self.dependents.contains_key(&id) || self.claims.is_held(id)
    }

    /// Whether this is the grid's material or texture, and nothing uses that. Lists leave it out until something does,
    /// so that a level with no brushes has only the textures of its own files.
    #[doc(hidden)]
    pub fn is_dormant(&self, id: AssetId) -> bool {
        let is_of_grid = id == AssetId::GRID_MATERIAL || id == AssetId::GRID_TEXTURE;
        is_of_grid && !self.is_in_use(id) && !self.is_in_use(AssetId::GRID_MATERIAL)
    }

    /// Frees what nothing holds, directly or through another asset, and returns how many assets went.
    /// It costs only what was written or let go of since the last call, so it can run every frame.
    pub fn collect(&mut self) -> usize {
        match self.claims.take_released(&mut self.releases_seen) {
            Some(released) => self.suspects.extend(released),
            None => self.suspects = self.ids().collect(),
        }
        let mut freed = 0;
        // Removing an asset makes suspects of those that it referred to.
        while let Some(id) = self.suspects.pop_first() {
            if !id.is_built_in() && self.contains(id) && !self.is_in_use(id) {
                self.remove(id);
                freed += 1;
            }
        }
        freed
    }

    /// The ids whose value was added, replaced or dropped since the last call, each once.
    /// [`get`](Self::get) gives the present value, or `None` for one to free.
    pub fn take_changes(&mut self) -> Vec<AssetId> {
        std::mem::take(&mut self.changed).into_iter().collect()
    }

    /// Grows with every write, for caches of anything read from the table.
    pub fn revision(&self) -> u64 {
        self.written.end()
    }

    /// Grows with every write but those of [derived](AssetId::is_derived) assets, of which a drag makes one in each frame.
    #[doc(hidden)]
    pub fn authored_revision(&self) -> u64 {
        self.written.end() - self.derived_writes
    }

    /// The ids that were written or removed since an earlier [`revision`](Self::revision), some perhaps more than once.
    /// `None` if that was more writes ago than there are assets, and looking at them all is as quick.
    #[doc(hidden)]
    pub fn written_since(&self, revision: u64) -> Option<impl Iterator<Item = AssetId>> {
        self.written.since(revision)
    }
}

#[cfg(test)]
mod tests;
