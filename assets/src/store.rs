//! The table of assets.
//!
//! An entry has a name, perhaps a source, and perhaps a value: one without a value is *missing*, and keeps its
//! source so that a scene can be saved without losing the reference. Collection is mark and sweep from the holds.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use foldhash::HashSet;

use crate::hold::Claims;
use crate::{AssetId, Clip, Hold, Material, Mesh, Skin, Source, Texture, primitive};

/// Any asset. Cloning shares the data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Asset {
    /// Geometry.
    Mesh(Arc<Mesh>),
    /// A surface.
    Material(Arc<Material>),
    /// An image and how to sample it.
    Texture(Arc<Texture>),
    /// A skeleton's bind pose.
    Skin(Arc<Skin>),
    /// An animation.
    Clip(Arc<Clip>),
}

/// Which variant of [`Asset`] something is, or should be. It displays as `mesh`, `material` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AssetKind {
    /// [`Asset::Mesh`].
    Mesh,
    /// [`Asset::Material`].
    Material,
    /// [`Asset::Texture`].
    Texture,
    /// [`Asset::Skin`].
    Skin,
    /// [`Asset::Clip`].
    Clip,
}

impl fmt::Display for AssetKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mesh => "mesh",
            Self::Material => "material",
            Self::Texture => "texture",
            Self::Skin => "skin",
            Self::Clip => "clip",
        })
    }
}

impl Asset {
    /// Which variant it is.
    pub fn kind(&self) -> AssetKind {
        match self {
            Self::Mesh(_) => AssetKind::Mesh,
            Self::Material(_) => AssetKind::Material,
            Self::Texture(_) => AssetKind::Texture,
            Self::Skin(_) => AssetKind::Skin,
            Self::Clip(_) => AssetKind::Clip,
        }
    }

    /// Whether both are the same data in memory, which is quicker to tell than whether they are equal.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        self.address() == other.address()
    }

    fn address(&self) -> *const () {
        match self {
            Self::Mesh(value) => Arc::as_ptr(value).cast(),
            Self::Material(value) => Arc::as_ptr(value).cast(),
            Self::Texture(value) => Arc::as_ptr(value).cast(),
            Self::Skin(value) => Arc::as_ptr(value).cast(),
            Self::Clip(value) => Arc::as_ptr(value).cast(),
        }
    }

    /// The assets that this one refers to directly: a mesh's materials, a material's textures.
    pub fn dependencies(&self) -> Vec<AssetId> {
        match self {
            Self::Mesh(mesh) => mesh.parts.iter().filter_map(|part| part.material).collect(),
            Self::Material(material) => material.slots().into_iter().flatten().map(|slot| slot.texture).collect(),
            Self::Texture(_) | Self::Skin(_) | Self::Clip(_) => Vec::new(),
        }
    }

    /// Replaces each of [`Self::dependencies`]. Data that is shared is copied first.
    pub fn map_dependencies(&mut self, mut map: impl FnMut(AssetId) -> AssetId) {
        match self {
            Self::Mesh(mesh) => Arc::make_mut(mesh).materials_mut().for_each(|id| *id = map(*id)),
            Self::Material(material) => {
                for slot in Arc::make_mut(material).slots_mut().into_iter().flatten() {
                    slot.texture = map(slot.texture);
                }
            }
            Self::Texture(_) | Self::Skin(_) | Self::Clip(_) => {}
        }
    }
}

macro_rules! kinds {
    ($($kind:ident $one:ident $all:ident),*) => {$(
        impl From<$kind> for Asset {
            fn from(value: $kind) -> Self {
                Self::$kind(Arc::new(value))
            }
        }

        impl From<Arc<$kind>> for Asset {
            fn from(value: Arc<$kind>) -> Self {
                Self::$kind(value)
            }
        }

        impl Assets {
            #[doc = concat!("The ", stringify!($one), " with this id, unless it is missing or of another kind.")]
            pub fn $one(&self, id: AssetId) -> Option<&Arc<$kind>> {
                match self.get(id)? {
                    Asset::$kind(value) => Some(value),
                    _ => None,
                }
            }

            #[doc = concat!("Every loaded ", stringify!($one), ", in order of id.")]
            pub fn $all(&self) -> impl Iterator<Item = (AssetId, &Arc<$kind>)> {
                self.ids().filter_map(|id| Some((id, self.$one(id)?)))
            }
        }
    )*};
}

kinds!(Mesh mesh meshes, Material material materials, Texture texture textures, Skin skin skins, Clip clip clips);

#[derive(Clone, Debug)]
struct Entry {
    name: String,
    source: Option<Source>,
    value: Option<Asset>,
}

/// Every asset that a scene knows of. A clone shares the data and the holds of its original.
#[derive(Clone, Debug)]
pub struct Assets {
    entries: BTreeMap<AssetId, Entry>,
    by_source: BTreeMap<Source, AssetId>,
    changed: BTreeSet<AssetId>,
    claims: Arc<Claims>,
    /// The release count at the last collection, unless the table was written since.
    collected_at: Option<u64>,
    revision: u64,
}

impl Default for Assets {
    fn default() -> Self {
        Self::new()
    }
}

impl Assets {
    /// A table of the built-in assets alone. They are the first [changes](Self::take_changes).
    pub fn new() -> Self {
        let entry = |name: &str, value: &Asset| Entry { name: name.into(), source: None, value: Some(value.clone()) };
        let entries: BTreeMap<_, _> =
            primitive::built_ins().iter().map(|(id, name, value)| (*id, entry(name, value))).collect();
        Self {
            changed: entries.keys().copied().collect(),
            entries,
            by_source: BTreeMap::new(),
            claims: Arc::default(),
            collected_at: None,
            revision: 0,
        }
    }

    /// Adds an asset, or replaces the one with this id. Hold it before the next [`collect`](Self::collect).
    /// The nil id and the built-in ids can't be written, and are left as they are.
    pub fn insert(&mut self, id: AssetId, name: impl Into<String>, source: Option<Source>, value: impl Into<Asset>) {
        self.write(id, Entry { name: name.into(), source, value: Some(value.into()) });
    }

    /// Records where an asset comes from without loading it: it is missing until it is inserted.
    /// An id that already has this source keeps its value.
    pub fn declare(&mut self, id: AssetId, source: Source) {
        if self.source(id) != Some(&source) {
            self.write(id, Entry { name: source.name().into(), source: Some(source), value: None });
        }
    }

    /// Drops an asset's value and keeps its name and source, so that it is missing.
    pub fn unload(&mut self, id: AssetId) {
        if let Some(entry) = self.entries.get(&id) {
            self.write(id, Entry { value: None, ..entry.clone() });
        }
    }

    /// Forgets an asset, held or not.
    pub fn remove(&mut self, id: AssetId) {
        if id.is_built_in() {
            return;
        }
        let Some(entry) = self.entries.remove(&id) else { return };
        if let Some(source) = entry.source.filter(|source| self.by_source.get(source) == Some(&id)) {
            self.by_source.remove(&source);
        }
        if entry.value.is_some() {
            self.changed.insert(id);
        }
        self.touch();
    }

    fn write(&mut self, id: AssetId, entry: Entry) {
        if id.is_nil() || id.is_built_in() {
            return;
        }
        self.remove(id);
        if let Some(source) = &entry.source {
            self.by_source.entry(source.clone()).or_insert(id);
        }
        if entry.value.is_some() {
            self.changed.insert(id);
        }
        self.entries.insert(id, entry);
        self.touch();
    }

    fn touch(&mut self) {
        self.collected_at = None;
        self.revision += 1;
    }

    /// The id that this source has here, or else a free one that any clone of the project would also choose.
    pub fn id_for(&self, source: &Source) -> AssetId {
        self.by_source.get(source).copied().unwrap_or_else(|| {
            let free = |id: &AssetId| self.entries.get(id).is_none_or(|entry| entry.source.as_ref() == Some(source));
            (0..).map(|attempt| source.derive_id(attempt)).find(free).expect("the table is finite")
        })
    }

    /// The asset with this id, unless it is missing or unknown.
    pub fn get(&self, id: AssetId) -> Option<&Asset> {
        self.entries.get(&id)?.value.as_ref()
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
        self.entries.contains_key(&id)
    }

    /// The name to show.
    pub fn name(&self, id: AssetId) -> Option<&str> {
        Some(&self.entries.get(&id)?.name)
    }

    /// Where the asset is on disk. Built-in assets, and materials made in the editor, have no source.
    pub fn source(&self, id: AssetId) -> Option<&Source> {
        self.entries.get(&id)?.source.as_ref()
    }

    /// Every loaded or declared id, in order.
    pub fn ids(&self) -> impl Iterator<Item = AssetId> {
        self.entries.keys().copied()
    }

    /// The ids that are declared but not loaded, in order.
    pub fn missing(&self) -> impl Iterator<Item = AssetId> {
        self.entries.iter().filter(|(_, entry)| entry.value.is_none()).map(|(id, _)| *id)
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

    /// Frees what nothing holds, directly or through another asset, and returns how many assets went.
    /// It costs nothing unless a last hold was dropped or the table was written, so it can run every frame.
    pub fn collect(&mut self) -> usize {
        let releases = Some(self.claims.releases());
        if self.collected_at == releases {
            return 0;
        }
        let live: HashSet<_> = self.with_dependencies(self.claims.held()).into_iter().collect();
        let dead: Vec<_> = self.ids().filter(|id| !id.is_built_in() && !live.contains(id)).collect();
        dead.iter().for_each(|id| self.remove(*id));
        self.collected_at = releases;
        dead.len()
    }

    /// The ids whose value was added, replaced or dropped since the last call, each once.
    /// [`get`](Self::get) gives the present value, or `None` for one to free.
    pub fn take_changes(&mut self) -> Vec<AssetId> {
        std::mem::take(&mut self.changed).into_iter().collect()
    }

    /// Grows with every write, for caches of anything read from the table.
    pub fn revision(&self) -> u64 {
        self.revision
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ColorSpace, Image, Primitive, Sampler, TextureSlot};

    /// A mesh that uses a material that uses a texture.
    fn chain(assets: &mut Assets) -> [AssetId; 3] {
        let [mesh, material, texture] = [(); 3].map(|()| AssetId::random());
        let image = Arc::new(Image::new(1, 1, vec![255; 4], None).unwrap());
        assets.insert(
            texture,
            "t",
            None,
            Texture { image, sampler: Sampler::default(), color_space: ColorSpace::Srgb },
        );
        let base_color_texture = Some(TextureSlot::new(texture));
        assets.insert(material, "m", None, Material { base_color_texture, ..Material::default() });
        let mut cube = assets.get(AssetId::PLACEHOLDER_MESH).unwrap().clone();
        cube.map_dependencies(|_| material);
        assets.insert(mesh, "c", None, cube);
        [mesh, material, texture]
    }

    #[test]
    fn a_hold_reaches_through_mesh_and_material_to_the_texture() {
        let mut assets = Assets::new();
        let [mesh, material, texture] = chain(&mut assets);
        let (mesh_hold, material_hold) = (assets.hold(mesh), assets.hold(material));
        let copy = mesh_hold.clone();
        drop(mesh_hold);
        assert_eq!(assets.collect(), 0);
        assets.take_changes();

        drop(copy);
        assert_eq!(assets.collect(), 1);
        assert_eq!(assets.take_changes(), [mesh]);
        assert!(assets.texture(texture).is_some());

        drop(material_hold);
        assert_eq!(assets.collect(), 2);
        assert!(!assets.contains(texture));
    }

    #[test]
    fn built_in_assets_outlive_collection_and_refuse_writes() {
        let mut assets = Assets::new();
        let cube = Primitive::Cube.id();
        assets.declare(cube, Source::new("/a.glb", "mesh/Cube"));
        assets.remove(cube);
        assert_eq!(assets.collect(), 0);
        assert!(assets.mesh(cube).is_some() && assets.source(cube).is_none());
        assert!(assets.take_changes().contains(&cube));
    }

    #[test]
    fn a_missing_mesh_keeps_its_source_and_draws_as_the_placeholder() {
        let mut assets = Assets::new();
        let (id, source) = (AssetId::random(), Source::new("/kit/wall.glb", "mesh/Wall"));
        assets.declare(id, source.clone());
        assert_eq!(assets.missing().collect::<Vec<_>>(), [id]);
        assert_eq!((assets.name(id), assets.id_for(&source)), (Some("Wall"), id));
        assert_eq!(assets.drawn_mesh_id(id), AssetId::PLACEHOLDER_MESH);
    }

    #[test]
    fn clones_of_a_project_choose_the_same_id_and_namesakes_differ() {
        let mut assets = Assets::new();
        let [ours, theirs] = ["/ann", "/bo/work"].map(|root| Source::new(format!("{root}/kit/wall.glb"), "mesh/Wall"));
        let id = assets.id_for(&ours);
        assert_eq!(assets.id_for(&theirs), id);
        assets.declare(id, ours);
        assert_ne!(assets.id_for(&theirs), id);
    }
}
