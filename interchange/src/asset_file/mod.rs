//! The assets in one file, and how a scene finds them again after the file has changed.
//!
//! An asset's item is its kind and name, such as `mesh/Wall`, so the order within the file does not matter. Assets
//! that share a name are told apart by a hash of their contents and, should that have changed too, by their place
//! among those namesakes: `mesh/Wall#1f0c99a2:2of3`.

mod identity;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use maquette_assets::{Asset, AssetId, AssetKind, AssetNotes, Assets, MaterialVariant, Source};
use maquette_scene::file::real_path;
use maquette_scene::{Warning, WarningKind};

use self::identity::{file_key, hash_all};
use crate::file_name;
use crate::stamp::FileStamp;

/// An asset as its reader leaves it. Drafts refer to each other by [`AssetDraft::id`].
pub(crate) struct AssetDraft {
    pub kind: AssetKind,
    pub name: DraftName,
    /// `None` for a texture whose image could not be read.
    pub asset: Option<Asset>,
}

#[derive(Clone, Debug)]
pub(crate) enum DraftName {
    Own(String),
    /// The file's name and then this. It follows the spelling by which the file is reached.
    AfterFile(&'static str),
    /// Of an asset that release 0.1.0 did not read. It changes no other asset's item or id, since scenes have stored those.
    Newcomer(String),
}

impl DraftName {
    fn in_file(&self, kind: AssetKind, path: &Path) -> String {
        let name = match self {
            Self::Own(name) | Self::Newcomer(name) => name.clone(),
            Self::AfterFile(suffix) if kind == AssetKind::Material => file_name::stem(path) + suffix,
            Self::AfterFile(suffix) => format!("{}{suffix}", path.file_stem().unwrap_or_default().to_string_lossy()),
        };
        maquette_scene::sanitize_name(&name, "Unnamed").into_owned()
    }
}

impl AssetDraft {
    pub fn new(name: &str, asset: impl Into<Asset>) -> Self {
        let asset = asset.into();
        Self { kind: asset.kind(), name: DraftName::Own(name.to_owned()), asset: Some(asset) }
    }

    pub fn named_after_file(suffix: &'static str, asset: impl Into<Asset>) -> Self {
        Self { name: DraftName::AfterFile(suffix), ..Self::new("", asset) }
    }

    pub fn id(index: usize) -> AssetId {
        AssetId::from_uuid(uuid::Uuid::from_u128(index as u128 + 1))
    }

    fn index(id: AssetId) -> usize {
        id.uuid().as_u128() as usize - 1
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    /// The id that it takes in a scene that has not seen it before.
    pub id: AssetId,
    pub source: Source,
    pub name: String,
    pub asset: Option<Asset>,
    pub notes: Option<Arc<AssetNotes>>,
    kind: AssetKind,
    naming: DraftName,
    hash: u32,
}

/// The assets of a model, a Luth material or an image, read from disk but not yet in any scene.
#[derive(Clone, Debug)]
pub struct AssetFile {
    path: PathBuf,
    real_path: PathBuf,
    pub(crate) items: Vec<Item>,
    by_id: HashMap<AssetId, usize>,
    /// The items of each `kind/name`.
    namesakes: HashMap<String, Vec<usize>>,
    /// The first item with each `kind/name` and hash.
    by_contents: HashMap<(String, u32), usize>,
    pub(crate) stamps: Vec<FileStamp>,
    /// What the numbers of its meshes were multiplied by, to be in metres.
    pub(crate) mesh_scale: f32,
    warnings: Vec<String>,
    typed_warnings: Vec<Warning>,
}

impl AssetFile {
    /// Names the drafts, which keep their order. A draft must come after those that it refers to.
    pub(crate) fn new(path: &Path, drafts: Vec<AssetDraft>, stamps: Vec<FileStamp>, warnings: Vec<String>) -> Self {
        let mut items = Vec::<Item>::with_capacity(drafts.len());
        let hashes = hash_all(&Vec::from_iter(drafts.iter().map(|draft| draft.asset.as_ref())), AssetDraft::index);
        for (AssetDraft { kind, name: naming, asset }, hash) in drafts.into_iter().zip(hashes) {
            let source = Source::new("", "");
            items.push(Item { id: AssetId::NIL, source, name: String::new(), asset, notes: None, kind, naming, hash });
        }
        let mut file = Self {
            path: path.to_owned(),
            real_path: real_path(path),
            items,
            by_id: HashMap::default(),
            namesakes: HashMap::default(),
            by_contents: HashMap::default(),
            stamps,
            mesh_scale: 1.0,
            warnings: Vec::new(),
            typed_warnings: Vec::new(),
        };
        for warning in &warnings {
            file.warn(file.warning(WarningKind::LeftOut, warning));
        }
        if path.to_str().is_none() {
            let text = "the path is not UTF-8, so a saved scene may not find this file again; rename it";
            file.warn(file.warning(WarningKind::UncertainAsset, text));
        }
        // Ids come from the real file, so that every way to it gives the same ones.
        file.respell(&file.real_path.clone());
        file.assign_ids();
        if file.path != path {
            file.respell(path);
        }
        file
    }

    /// A warning that starts with the file's path.
    pub(crate) fn warning(&self, kind: WarningKind, text: &str) -> Warning {
        Warning::new(kind, format!("{}: {text}", self.path.display())).in_file(&self.path)
    }

    pub(crate) fn warn(&mut self, warning: Warning) {
        self.warnings.push(warning.text.clone());
        self.typed_warnings.push(warning);
    }

    /// For a file that was asked for as `path`, and only `found` in another spelling. The scene keeps its own, which
    /// may be the right one on a teammate's machine.
    pub(crate) fn note_found_as(&mut self, path: &Path, found: PathBuf) {
        self.stamps.push(FileStamp::of(path));
        let text = format!(
            "{} was found as {}, which differs in letter case or in how accents are composed; other programs may miss it",
            path.display(),
            found.display()
        );
        self.warn(Warning::new(WarningKind::UncertainAsset, text).in_file(found));
        self.respell(path);
    }

    /// Gives each item the name and the source that it has when the file is reached by `path`.
    pub(crate) fn respell(&mut self, path: &Path) {
        self.path = path.to_owned();
        self.namesakes.clear();
        self.by_contents.clear();
        let mut old_stems = HashSet::default();
        for (index, item) in self.items.iter_mut().enumerate() {
            item.name = item.naming.in_file(item.kind, path);
            let mut stem = format!("{}/{}", item.kind, item.name);
            // Newcomers follow the others of their kind, so those are all known by now.
            if !item.is_newcomer() {
                old_stems.insert(stem.clone());
            } else if old_stems.contains(&stem) {
                stem += " [extension]";
            }
            self.by_contents.entry((stem.clone(), item.hash)).or_insert(index);
            self.namesakes.entry(stem).or_default().push(index);
        }
        for (stem, group) in &self.namesakes {
            for (place, &index) in (1..).zip(group) {
                let item = &mut self.items[index];
                item.source = match group.len() {
                    1 => Source::new(path, stem),
                    count => Source::new(path, format!("{stem}#{:08x}:{place}of{count}", item.hash)),
                };
            }
        }
    }

    fn assign_ids(&mut self) {
        let hashes = self.items.iter().filter(|item| !item.is_newcomer()).map(|item| item.hash);
        let key = file_key(&self.real_path, &Vec::from_iter(hashes));
        let ids = Vec::from_iter(self.items.iter().map(|item| AssetId::of_item(&key, &item.source.item)));
        for (index, item) in self.items.iter_mut().enumerate() {
            item.id = ids[index];
            self.by_id.insert(item.id, index);
            if let Some(asset) = &mut item.asset {
                asset.map_dependencies(|id| ids[AssetDraft::index(id)]);
            }
        }
    }

    /// Gives an item another value, which refers to others as a draft does. It keeps the hash of the first.
    pub(crate) fn amend(&mut self, index: usize, mut asset: Asset) {
        asset.map_dependencies(|id| self.items[AssetDraft::index(id)].id);
        self.items[index].asset = Some(asset);
    }

    /// Gives some items, by their places, other ids to take. No two of those may be the same.
    pub(crate) fn give_ids(&mut self, given: &HashMap<usize, AssetId>) {
        let taken = HashSet::from_iter(given.values());
        let mut renamed = HashMap::default();
        self.by_id.clear();
        for (index, item) in self.items.iter_mut().enumerate() {
            let mut id = given.get(&index).copied().unwrap_or(item.id);
            while !given.contains_key(&index) && taken.contains(&id) {
                id = AssetId::of_item(&id.to_string(), "displaced");
            }
            renamed.insert(item.id, id);
            item.id = id;
            self.by_id.insert(id, index);
            if let Some(asset) = &mut item.asset {
                asset.map_dependencies(|old| renamed[&old]);
            }
        }
    }

    /// The file as `assets` spell it, which is otherwise than it was read if they know it through a link.
    fn as_known_to(&self, assets: &Assets) -> Cow<'_, Self> {
        let mut file = Cow::Borrowed(self);
        let spelling = assets.spelling_of(&self.path, &self.real_path);
        if spelling != self.path {
            file.to_mut().respell(spelling);
        }
        file
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where it was found, with every link followed.
    pub(crate) fn real_path(&self) -> &Path {
        &self.real_path
    }

    /// What was ignored or left out while reading it.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The same [`warnings`](Self::warnings), each with its kind and its file.
    pub fn typed_warnings(&self) -> &[Warning] {
        &self.typed_warnings
    }

    /// Adds all its assets, and returns their ids. Hold those to keep before the next [`Assets::collect`].
    pub fn add_to(&self, assets: &mut Assets) -> Vec<AssetId> {
        let file = self.as_known_to(assets);
        file.refresh(assets);
        let ids = file.items.iter().map(|item| item.id_in(assets)).collect::<Vec<_>>();
        file.store(assets, ids.iter().copied().zip(&file.items));
        ids
    }

    /// Gives each asset that came from this file its present value, under the id that it has, so that every placement
    /// stays. One that the file no longer has becomes missing. Returns warnings about those.
    pub fn refresh(&self, assets: &mut Assets) -> Vec<String> {
        Warning::texts(&self.refresh_typed(assets))
    }

    /// Like [`refresh`](Self::refresh), with warnings that know their kind and their file.
    pub fn refresh_typed(&self, assets: &mut Assets) -> Vec<Warning> {
        let file = self.as_known_to(assets);
        let mut found = Vec::new();
        let mut warnings = Vec::new();
        for id in Vec::from_iter(assets.ids_from(&file.path)) {
            let wanted = &assets.source(id).expect("it is from this file").item;
            if wanted == maquette_assets::PrefabData::ITEM {
                continue;
            }
            let mut warn = |kind, what: &str| {
                warnings.push(file.warning(kind, &format!("{} {what}", crate::checks::describe_item(wanted))));
            };
            match file.find(wanted) {
                Some((item, certain)) => {
                    if !certain {
                        let what =
                            "shares its name with others and has changed, so it was matched by its place among them";
                        warn(WarningKind::UncertainAsset, what);
                    }
                    found.push((id, item));
                }
                None => {
                    warn(WarningKind::MissingAsset, "is no longer in the file");
                    assets.unload(id);
                }
            }
        }
        // Sources first, so that the references between these assets find the ids that they already have.
        for (id, item) in &found {
            assets.declare(*id, item.source.clone());
        }
        file.store(assets, found.iter().map(|(id, item)| (*id, item)));
        warnings
    }

    /// Adds one item and all that it refers to.
    pub(crate) fn add_item(&self, assets: &mut Assets, item: &Item) -> AssetId {
        let id = item.id_in(assets);
        self.store(assets, [(id, item)].into_iter());
        id
    }

    /// The item that has this id in a scene that has not seen it before.
    pub(crate) fn item(&self, id: AssetId) -> &Item {
        &self.items[self.by_id[&id]]
    }

    /// What that item holds, if there is one and it could be read.
    pub(crate) fn asset(&self, id: AssetId) -> Option<&Asset> {
        self.items[*self.by_id.get(&id)?].asset.as_ref()
    }

    /// The hash of what that item holds, if there is one.
    pub(crate) fn content_hash(&self, id: AssetId) -> Option<u32> {
        Some(self.items[*self.by_id.get(&id)?].hash)
    }

    /// Writes items under the given ids, and all that they refer to under theirs.
    fn store<'a>(&'a self, assets: &mut Assets, items: impl Iterator<Item = (AssetId, &'a Item)>) {
        let mut pending: Vec<_> = items.collect();
        let mut queued: HashSet<_> = pending.iter().map(|(id, _)| *id).collect();
        while let Some((id, item)) = pending.pop() {
            let Some(mut asset) = item.asset.clone() else {
                assets.declare(id, item.source.clone());
                assets.unload(id);
                continue;
            };
            let mut renamed = HashMap::default();
            for old in asset.dependencies() {
                let new = self.item(old).id_in(assets);
                renamed.insert(old, new);
                if queued.insert(new) {
                    pending.push((new, self.item(old)));
                }
            }
            if renamed.iter().any(|(old, new)| old != new) {
                asset.map_dependencies(|old| renamed[&old]);
            }
            if assets.get(id).is_none_or(|present| !present.is_shared_with(&asset) && *present != asset) {
                assets.insert(id, &item.name, Some(item.source.clone()), asset);
            }
            assets.set_notes(id, item.notes.clone());
        }
        assets.note_real_path(&self.path, &self.real_path);
    }

    /// Whether a scene that refers to this [item](Source::item) would find it here.
    #[doc(hidden)]
    pub fn has_item(&self, item: &str) -> bool {
        self.find(item).is_some()
    }

    /// The item that is named after the file, and that `wanted` was when the file had another name.
    fn find_renamed(&self, wanted: &str) -> Option<&Item> {
        let (kind, name) = wanted.split_once('/')?;
        let fit = |item: &Item| match item.naming {
            DraftName::AfterFile(suffix) if item.kind.to_string() == kind && name.ends_with(suffix) => {
                Some(suffix.len())
            }
            _ => None,
        };
        self.items.iter().filter(|item| fit(item).is_some()).max_by_key(|item| fit(item))
    }

    /// The item that is now what `wanted` was, and whether that is certain.
    pub(crate) fn find(&self, wanted: &str) -> Option<(Item, bool)> {
        if let Some(group) = self.namesakes.get(wanted) {
            return Some((self.items[group[0]].clone(), group.len() == 1));
        }
        if let Some(renamed) = self.find_renamed(wanted) {
            return Some((renamed.clone(), true));
        }
        if let Some((whole, part)) = split_part(wanted) {
            let (whole, certain) = self.find(whole)?;
            return Some((whole.part(part)?, certain));
        }
        if let Some((plain, variant)) = MaterialVariant::split_item(wanted) {
            let (plain_item, certain) = self.find(plain)?;
            return Some((plain_item.in_variant(variant, &wanted[plain.len()..])?, certain));
        }
        let (stem, suffix) = wanted.rsplit_once('#')?;
        let (hash, place) = suffix.split_once(':')?;
        let (hash, (place, count)) = (u32::from_str_radix(hash, 16).ok()?, place.split_once("of")?);
        let group = self.namesakes.get(stem)?;
        let at_place = place.parse::<usize>().ok().and_then(|place| group.get(place.checked_sub(1)?));
        let unmoved = at_place.filter(|&&index| self.items[index].hash == hash);
        if let Some(&unchanged) = unmoved.or(self.by_contents.get(&(stem.to_owned(), hash))) {
            return Some((self.items[unchanged].clone(), true));
        }
        let &edited = at_place.filter(|_| count.parse() == Ok(group.len()))?;
        Some((self.items[edited].clone(), false))
    }
}

/// The whole mesh's item and the index, for the item of a [part](Item::part).
pub(crate) fn split_part(item: &str) -> Option<(&str, usize)> {
    let (whole, part) = item.strip_suffix(']')?.rsplit_once(" [part ")?;
    Some((whole, part.parse().ok()?))
}

impl Item {
    fn id_in(&self, assets: &Assets) -> AssetId {
        assets.id_preferring(&self.source, self.id)
    }

    pub fn has_extras(&self) -> bool {
        self.notes.as_ref().is_some_and(|notes| notes.extras.is_some())
    }

    fn is_newcomer(&self) -> bool {
        matches!(self.naming, DraftName::Newcomer(_))
    }

    /// A mesh with a variant's materials, or with its own if that variant has gone. `suffix` says so in its item.
    fn in_variant(&self, name: &str, suffix: &str) -> Option<Self> {
        let Some(Asset::Mesh(mesh)) = &self.asset else { return None };
        let source = Source::new(&self.source.path, format!("{}{suffix}", self.source.item));
        let id = AssetId::of_item(&self.id.to_string(), &source.item);
        Some(Self { id, source, asset: Some(mesh.in_variant(Some(name)).into()), ..self.clone() })
    }

    /// One part of a mesh as a mesh of its own, which is how Luth counts them.
    pub fn part(&self, index: usize) -> Option<Self> {
        let Some(Asset::Mesh(mesh)) = &self.asset else { return None };
        let asset = Some(mesh.part_alone(index)?.into());
        let source = Source::new(&self.source.path, format!("{} [part {index}]", self.source.item));
        let id = AssetId::of_item(&self.id.to_string(), &format!("part/{index}"));
        Some(Self { id, source, asset, ..self.clone() })
    }
}
