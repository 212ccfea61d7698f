//! The assets in one file, and how a scene finds them again after the file has changed.
//!
//! An asset's item is its kind and name, such as `mesh/Wall`, so the order within the file does not matter. Assets
//! that share a name are told apart by a hash of their contents and, should that have changed too, by their place
//! among those namesakes: `mesh/Wall#1f0c99a2:2of3`.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use maquette_assets::{Asset, AssetId, AssetKind, Assets, Source};
use maquette_scene::file::normalize;
use xxhash_rust::xxh3::Xxh3;

use crate::watch::Stamp;
use crate::{InterchangeError, Progress, format, gltf, luth};

/// An asset as its reader leaves it. Drafts refer to each other by [`Draft::id`].
pub(crate) struct Draft {
    pub kind: AssetKind,
    pub name: String,
    /// `None` for a texture whose image could not be read.
    pub asset: Option<Asset>,
}

impl Draft {
    pub fn new(name: &str, asset: impl Into<Asset>) -> Self {
        let asset = asset.into();
        Self { kind: asset.kind(), name: name.to_owned(), asset: Some(asset) }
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
    hash: u32,
}

/// The assets of a model, a Luth material or an image, read from disk but not yet in any scene.
#[derive(Clone, Debug)]
pub struct AssetFile {
    path: PathBuf,
    pub(crate) items: Vec<Item>,
    /// The items of each `kind/name`.
    namesakes: HashMap<String, Vec<usize>>,
    pub(crate) stamps: Vec<Stamp>,
    pub(crate) warnings: Vec<String>,
}

impl AssetFile {
    /// Reads the file that a [`Source`] names. This is slow, and can run on any thread.
    pub fn load(path: &Path, progress: &Progress) -> Result<Self, InterchangeError> {
        let path = normalize(path);
        match format::extension(&path).as_str() {
            "gltf" | "glb" => Ok(gltf::read(&path, progress, false)?.assets),
            "mat" => luth::read_material(&path),
            "luth" => Ok(luth::fitted_primitives(&path)),
            "png" | "jpg" | "jpeg" | "webp" | "ktx2" => crate::picture::read_textures(&path),
            _ => Err(InterchangeError::Extension { path, expected: ".gltf, .glb, .mat, .png, .jpg, .webp or .ktx2" }),
        }
    }

    /// Names the drafts, which keep their order. A draft must come after those that it refers to.
    pub(crate) fn new(path: &Path, drafts: Vec<Draft>, stamps: Vec<Stamp>, mut warnings: Vec<String>) -> Self {
        if path.to_str().is_none() {
            warnings.push("the path is not UTF-8, so a saved scene may not find this file again; rename it".to_owned());
        }
        let mut namesakes = HashMap::<_, Vec<_>>::default();
        let stem = |draft: &Draft| format!("{}/{}", draft.kind, maquette_scene::sanitize_name(&draft.name, "Unnamed"));
        for (index, draft) in drafts.iter().enumerate() {
            namesakes.entry(stem(draft)).or_default().push(index);
        }
        let (mut items, unseen) = (Vec::<Item>::with_capacity(drafts.len()), Assets::new());
        for mut draft in drafts {
            let stem = stem(&draft);
            let hash = draft.asset.as_ref().map_or(0, |asset| hash_contents(asset, |id| items[Draft::index(id)].hash));
            if let Some(asset) = &mut draft.asset {
                asset.map_dependencies(|id| items[Draft::index(id)].id);
            }
            let group = &namesakes[&stem];
            let place = group.partition_point(|&index| index <= items.len());
            let name = Source::new("", &stem).name().to_owned();
            let item = if group.len() == 1 { stem } else { format!("{stem}#{hash:08x}:{place}of{}", group.len()) };
            let source = Source::new(path, item);
            items.push(Item { id: unseen.id_for(&source), source, name, asset: draft.asset, hash });
        }
        let warnings = warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect();
        Self { path: path.to_owned(), items, namesakes, stamps, warnings }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What was ignored or left out while reading it.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Adds all its assets, and returns their ids. Hold those to keep before the next [`Assets::collect`].
    pub fn add_to(&self, assets: &mut Assets) -> Vec<AssetId> {
        self.refresh(assets);
        let ids = self.items.iter().map(|item| assets.id_for(&item.source)).collect::<Vec<_>>();
        self.store(assets, ids.iter().copied().zip(&self.items));
        ids
    }

    /// Gives each asset that came from this file its present value, under the id that it has, so that every placement
    /// stays. One that the file no longer has becomes missing. Returns warnings about those.
    pub fn refresh(&self, assets: &mut Assets) -> Vec<String> {
        let ours = |id| Some((id, assets.source(id).filter(|source| source.path == self.path)?.clone()));
        let wanted: Vec<_> = assets.ids().filter_map(ours).collect();
        let (mut found, mut warnings) = (Vec::new(), Vec::new());
        for (id, source) in wanted {
            let mut warn = |what: &str| warnings.push(format!("{}: {} {what}", self.path.display(), source.item));
            match self.find(&source.item) {
                Some((item, certain)) => {
                    if !certain {
                        warn("shares its name with others and has changed, so it was matched by its place among them");
                    }
                    found.push((id, item));
                }
                None => {
                    warn("is no longer in the file");
                    assets.unload(id);
                }
            }
        }
        // Sources first, so that the references between these assets find the ids that they already have.
        found.iter().for_each(|(id, item)| assets.declare(*id, item.source.clone()));
        self.store(assets, found.iter().map(|(id, item)| (*id, item)));
        warnings
    }

    /// Adds one item and all that it refers to.
    pub(crate) fn add_item(&self, assets: &mut Assets, item: &Item) -> AssetId {
        let id = assets.id_for(&item.source);
        self.store(assets, [(id, item)].into_iter());
        id
    }

    /// Writes items under the given ids, and all that they refer to under theirs.
    fn store<'a>(&'a self, assets: &mut Assets, items: impl Iterator<Item = (AssetId, &'a Item)>) {
        let by_id: HashMap<_, _> = self.items.iter().map(|item| (item.id, item)).collect();
        let mut pending: Vec<_> = items.collect();
        let mut queued: foldhash::HashSet<_> = pending.iter().map(|(id, _)| *id).collect();
        while let Some((id, item)) = pending.pop() {
            let Some(mut asset) = item.asset.clone() else {
                assets.declare(id, item.source.clone());
                assets.unload(id);
                continue;
            };
            let renamed: HashMap<_, _> =
                asset.dependencies().into_iter().map(|old| (old, assets.id_for(&by_id[&old].source))).collect();
            pending.extend(renamed.iter().filter(|(_, new)| queued.insert(**new)).map(|(old, new)| (*new, by_id[old])));
            if renamed.iter().any(|(old, new)| old != new) {
                asset.map_dependencies(|old| renamed[&old]);
            }
            if assets.get(id).is_none_or(|present| !present.is_shared_with(&asset) && *present != asset) {
                assets.insert(id, &item.name, Some(item.source.clone()), asset);
            }
        }
    }

    /// The item that is now what `wanted` was, and whether that is certain.
    fn find(&self, wanted: &str) -> Option<(Item, bool)> {
        if let Some(group) = self.namesakes.get(wanted) {
            return Some((self.items[group[0]].clone(), group.len() == 1));
        }
        if let Some((whole, part)) = wanted.strip_suffix(']').and_then(|rest| rest.rsplit_once(" [part ")) {
            let (whole, certain) = self.find(whole)?;
            return Some((whole.part(part.parse().ok()?)?, certain));
        }
        let (stem, suffix) = wanted.rsplit_once('#')?;
        let (hash, place) = suffix.split_once(':')?;
        let (hash, (place, count)) = (u32::from_str_radix(hash, 16).ok()?, place.split_once("of")?);
        let group = self.namesakes.get(stem)?;
        let at_place = place.parse::<usize>().ok().and_then(|place| group.get(place.checked_sub(1)?));
        let unchanged =
            at_place.into_iter().chain(group).map(|&index| &self.items[index]).find(|item| item.hash == hash);
        let edited = at_place.filter(|_| count.parse() == Ok(group.len())).map(|&index| &self.items[index]);
        unchanged.map(|item| (item.clone(), true)).or_else(|| edited.map(|item| (item.clone(), false)))
    }
}

impl Item {
    /// One part of a mesh as a mesh of its own, which is how Luth counts them.
    pub fn part(&self, index: usize) -> Option<Self> {
        let Some(Asset::Mesh(mesh)) = &self.asset else { return None };
        let asset = Some(mesh.part_alone(index)?.into());
        let source = Source::new(&self.source.path, format!("{} [part {index}]", self.source.item));
        Some(Self { source, asset, name: self.name.clone(), ..*self })
    }
}

/// A hash of what makes an asset recognisable. It is saved in scenes, so what goes into it must stay as it is.
fn hash_contents(asset: &Asset, of_dependency: impl Fn(AssetId) -> u32) -> u32 {
    let mut hasher = Xxh3::new();
    let mut numbers = |numbers: &[f32]| hasher.update(bytemuck::cast_slice(numbers));
    match asset {
        Asset::Mesh(mesh) => {
            numbers(bytemuck::cast_slice(&mesh.positions));
            numbers(bytemuck::cast_slice(&mesh.uvs[0]));
            numbers(bytemuck::cast_slice(&mesh.colors));
            hasher.update(bytemuck::cast_slice(&mesh.indices));
        }
        Asset::Material(material) => {
            numbers(&material.base_color);
            numbers(&material.emissive_color);
            numbers(&[material.metallic, material.roughness]);
        }
        Asset::Texture(texture) => {
            hasher.update(&texture.image.fingerprint().to_le_bytes());
            hasher.update(&[texture.color_space as u8, texture.sampler.wrap[0] as u8, texture.sampler.wrap[1] as u8]);
        }
        Asset::Skin(skin) => skin.joints.iter().for_each(|joint| numbers(&joint.joint_from_mesh.to_cols_array())),
        Asset::Clip(clip) => clip.channels.iter().for_each(|channel| numbers(&channel.values)),
        _ => {}
    }
    asset.dependencies().into_iter().for_each(|id| hasher.update(&of_dependency(id).to_le_bytes()));
    hasher.digest() as u32
}
