//! glTF 2.0. Reading goes in stages: the container, the node tree, each kind of asset, and last the entities, which
//! refer to the assets by the ids that naming them gave.

mod accessor;
mod bearing;
mod buffers;
mod codes;
mod container;
mod contents;
mod draco;
mod entities;
pub mod export;
mod extras;
mod format;
mod material;
mod material_extensions;
mod mesh;
mod meshopt;
mod motion;
mod named_files;
mod optics;
mod record;
mod restore;
mod schema;
mod tree;
mod uri;
mod variants;

use std::collections::BTreeSet;

use maquette_assets::{AssetId, AssetKind, ColorSpace, Material};
use maquette_cache::Cache;
use maquette_scene::{Subtrees, WarningKind};
use serde_json::value::RawValue;

use self::buffers::GltfBuffers;
pub use self::contents::GltfContents;
use self::extras::FileNotes;
pub use self::format::GltfFile;
use self::material::{Wanted, WantedTextures};
use self::record::{AssetRecord, AssetRole};
use self::restore::RecordedAssets;
use self::tree::Tree;
use self::uri::ModelFolders;
use crate::asset_file::{AssetDraft, DraftName};
use crate::error::{At, Read, advance};
use crate::input::{Int, read_file};
use crate::stamp::FileStamp;
use crate::{AssetFile, InterchangeError, Model, Progress, Reading, parallel};

/// Reading this many elements of accessors takes several times as long as starting a thread.
const ELEMENTS_WORTH_A_THREAD: usize = 100_000;
/// A file can name any number of attributes, and each earns a warning.
const MOST_WARNINGS: usize = 200;

/// What a file is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Its entities are left out.
    Assets,
    /// It is to be added to scenes.
    Model,
    /// It is to be the scene.
    Scene,
}

fn read(reading: &Reading, purpose: Purpose) -> Result<GltfContents, InterchangeError> {
    let path = reading.path();
    let stamp = FileStamp::of(path);
    let bytes = read_file(path).map_err(InterchangeError::io(path))?;
    read_bytes(reading, &bytes, vec![stamp], purpose)
}

/// Like [`read`], for glTF that stands for the file being read. `stamps` are of the files that it was made from.
pub fn read_bytes(
    reading: &Reading,
    bytes: &[u8],
    stamps: Vec<FileStamp>,
    purpose: Purpose,
) -> Result<GltfContents, InterchangeError> {
    let (path, progress, survey) = (reading.path(), reading.progress(), reading.survey);
    let read = || {
        let mut warnings = Vec::new();
        advance(progress, 0.05)?;
        let (document, binary_chunk) = container::parse(bytes, &mut warnings)?;
        let buffers = GltfBuffers::new(&document, binary_chunk, ModelFolders::of(path, survey));
        buffers.budget.earn(bytes.len());
        let tree = Tree::new(&document, &mut warnings)?;

        let mut reader = GltfReader {
            buffers: &buffers,
            progress,
            drafts: Vec::new(),
            extras: Vec::new(),
            extended: Vec::new(),
            warnings,
        };
        let materials = reader.materials(survey.cache.as_ref())?;
        let meshes = reader.meshes(&materials)?;
        let (skins, clips) = reader.motion(&tree)?;

        let stamps = stamps.into_iter().chain(buffers.stamps()).collect();
        let mut assets = AssetFile::new(path, reader.drafts, stamps, reader.warnings);
        for (index, material) in reader.extended {
            assets.amend(index, material.into());
        }
        let notes = FileNotes::in_file(&document);
        extras::annotate(&mut assets, &reader.extras, &notes);

        let (mut entities, mut own_materials) = (Subtrees::new(), Vec::new());
        if purpose != Purpose::Assets {
            let is_scene = purpose == Purpose::Scene;
            let records = reader.extras.iter().filter_map(|&(item, extras)| Some((item, record::find(Some(extras))?)));
            let recorded = RecordedAssets::new(&mut assets, records.collect(), is_scene);
            let found = entities::NamedAssets { file: &assets, meshes, skins, clips, recorded: &recorded };
            let destination = entities::Destination { registry: reading.registry(), is_scene, notes: &notes };
            let mut warnings = BTreeSet::new();
            entities = entities::build(&tree, &found, &buffers, &destination, progress, &mut warnings)?;
            for warning in warnings {
                assets.warn(assets.warning(WarningKind::LeftOut, &warning));
            }
            own_materials = recorded.own_materials;
        }
        advance(progress, 1.0)?;
        let model = Model { assets, entities };
        Read::Ok(GltfContents { model, notes, record: document.scene_record(), own_materials })
    };
    read().map_err(|flaw| flaw.in_file(path))
}

/// Gathers a file's assets. Its methods return places in `drafts`.
struct GltfReader<'a> {
    buffers: &'a GltfBuffers<'a>,
    progress: &'a Progress,
    drafts: Vec<AssetDraft>,
    /// The `extras` of those drafts that have any.
    extras: Vec<(usize, &'a RawValue)>,
    /// The whole of those materials that have extensions. Their drafts, by which scenes know them, have none.
    extended: Vec<(usize, Material)>,
    warnings: Vec<String>,
}

fn name_or<'a>(name: &'a Option<String>, fallback: &'a str) -> &'a str {
    name.as_deref().filter(|name| !name.trim().is_empty()).unwrap_or(fallback)
}

impl<'a> GltfReader<'a> {
    fn add(&mut self, draft: AssetDraft, extras: Option<&'a RawValue>) -> usize {
        self.extras.extend(extras.map(|extras| (self.drafts.len(), extras)));
        self.drafts.push(draft);
        self.drafts.len() - 1
    }

    fn warn_once(&mut self, warning: &str) {
        if self.warnings.len() < MOST_WARNINGS && !self.warnings.iter().any(|known| known == warning) {
            self.warnings.push(warning.to_owned());
        }
    }

    /// Reads the textures, which become the first drafts, and the materials. The last is the default one.
    fn materials(&mut self, cache: Option<&Cache>) -> Read<Vec<AssetId>> {
        let document = self.buffers.document;
        let mut textures = WantedTextures::default();
        let default = schema::Material { name: Some("Default".into()), ..Default::default() };
        let mut materials = Vec::new();
        for (index, described) in document.materials.iter().chain([&default]).enumerate() {
            let texture = |index, space| Ok(AssetDraft::id(textures.place_of(Wanted::new(document, index, space)?)));
            let material = material::read(described, texture, &mut |warning| self.warn_once(warning));
            materials.push((name_or(&described.name, "Material"), material.at_index("materials", index)?));
        }
        // Our exports also hold the textures that only components use.
        for (index, described) in (0..).zip(document.textures.iter()) {
            let Some(extras) = described.extras.as_deref() else { continue };
            if let Some(AssetRecord { role, .. }) = record::find(Some(extras)) {
                let color_space = if role == Some(AssetRole::Data) { ColorSpace::Linear } else { ColorSpace::Srgb };
                self.extras.push((textures.place_of(Wanted::new(document, Int::from(index), color_space)?), extras));
            }
        }

        // The extensions' textures come last, so that the others keep their places among their namesakes.
        let first_newcomer = textures.wanted.len();
        let mut extended = Vec::new();
        for (index, described) in document.materials.iter().enumerate() {
            let Some(extensions) = &described.extensions else { continue };
            let texture = |index, how| Ok(AssetDraft::id(textures.place_of(Wanted::used_as(document, index, how)?)));
            let mut whole = materials[index].1.clone();
            material_extensions::read(&mut whole, extensions, texture, &mut |warning| self.warn_once(warning))
                .at_index("materials", index)?;
            extended.push((index, whole));
        }

        let used: BTreeSet<_> = textures.wanted.iter().filter_map(|wanted| wanted.image.map(Int::get)).collect();
        let step = |done: f32| _ = advance(self.progress, 0.15 + done * 0.45);
        let images = material::decode_images(used, self.buffers, cache, self.progress, step, &mut self.warnings)?;
        let made = material::make_textures(&textures.wanted, &images, self.buffers)?;
        for (place, (texture, name)) in made.into_iter().zip(textures.names).enumerate() {
            let name = if place < first_newcomer { DraftName::Own(name) } else { DraftName::Newcomer(name) };
            self.add(AssetDraft { kind: AssetKind::Texture, name, asset: texture.map(Into::into) }, None);
        }
        self.extended = extended.into_iter().map(|(index, whole)| (self.drafts.len() + index, whole)).collect();
        let materials = materials.into_iter().map(|(name, material)| AssetDraft::new(name, material));
        let extras = document.materials.iter().map(|described| described.extras.as_deref()).chain([None]);
        Ok(materials.zip(extras).map(|(draft, extras)| AssetDraft::id(self.add(draft, extras))).collect())
    }

    fn meshes(&mut self, materials: &[AssetId]) -> Read<Vec<Option<usize>>> {
        let (buffers, document) = (self.buffers, self.buffers.document);
        // A mesh without a name goes by that of a node that shows it: the least, since their order may change.
        let mut borrowed_names = vec![None::<&str>; document.meshes.len()];
        for node in document.nodes.iter() {
            let slot = node.mesh.and_then(|mesh| borrowed_names.get_mut(mesh.get()));
            if let (Some(slot), name @ Some(_)) = (slot, node.name.as_deref().filter(|name| !name.trim().is_empty())) {
                *slot = (*slot).min(name).or(name);
            }
        }
        let material = |index: Option<Int>| match index {
            Some(index) => document.materials.item("materials", index).map(|_| materials[index.get()]),
            None => Ok(materials[document.materials.len()]),
        };
        let elements = document.accessors.iter().map(|accessor| accessor.count.get()).fold(0, usize::saturating_add);
        let threads = parallel::threads_for(elements / ELEMENTS_WORTH_A_THREAD);
        let (progress, variant_names) = (self.progress, variants::names(document));
        let read = parallel::try_map_on(threads, &document.meshes, |index, described| {
            advance(progress, 0.6 + 0.3 * index as f32 / document.meshes.len() as f32)?;
            let mut warnings = BTreeSet::new();
            let mesh = mesh::read(described, buffers, &variant_names, material, &mut |warning| {
                warnings.insert(warning.to_owned());
            });
            Read::Ok((mesh.at_index("meshes", index)?, warnings))
        })?;

        let mut meshes = Vec::new();
        for (index, (mesh, warnings)) in read.into_iter().enumerate() {
            for warning in warnings {
                self.warn_once(&warning);
            }
            let name = name_or(&document.meshes[index].name, borrowed_names[index].unwrap_or("Mesh"));
            let extras = document.meshes[index].extras.as_deref();
            meshes.push(mesh.map(|mesh| self.add(AssetDraft::new(name, mesh), extras)));
        }
        Ok(meshes)
    }

    fn motion(&mut self, tree: &Tree) -> Read<(Vec<usize>, Vec<usize>)> {
        let document = self.buffers.document;
        let (mut skins, mut clips) = (Vec::new(), Vec::new());
        for (index, described) in document.skins.iter().enumerate() {
            let skin = motion::read_skin(described, self.buffers, &tree.keys).at_index("skins", index)?;
            skins.push(self.add(AssetDraft::new(name_or(&described.name, "Skin"), skin), described.extras.as_deref()));
        }
        for (index, described) in document.animations.iter().enumerate() {
            advance(self.progress, 0.9)?;
            let clip = motion::read_clip(described, self.buffers, &tree.keys, &mut |warning| self.warn_once(warning));
            let clip = clip.at_index("animations", index)?;
            clips.push(self.add(AssetDraft::new(name_or(&described.name, "Clip"), clip), described.extras.as_deref()));
        }
        Ok((skins, clips))
    }
}
