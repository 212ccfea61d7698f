//! Animated models on their way out. Luth takes the skeleton, the clips and the skinned meshes from one model, so that
//! goes whole: as the file that the project has, or else as a `.glb` among the sidecars.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;
use maquette_assets::{Asset, AssetId, Assets};
use maquette_scene::components::Animation;
use maquette_scene::{Scene, SceneRead, Uuid};
use serde_json::{Value, json};

use super::animation::clips_of;
use super::fields::uuid_at;
use super::project::{meta_of, uuid_in};
use super::sidecars::Sidecars;
use crate::asset_file::split_part;
use crate::error::Flaw;
use crate::{InterchangeError, Model, Reading, file_name, gltf};

/// A model as Luth will know it.
#[derive(Default)]
pub struct LuthRig {
    uuid: Uuid,
    /// The file that our assets come from.
    source: PathBuf,
    /// Luth's index for the first part of each mesh, by its item.
    meshes: HashMap<String, usize>,
    mesh_count: usize,
    /// The index of each clip, and the UUID of the file that Luth has extracted it to, by its item.
    clips: HashMap<String, (usize, Option<Uuid>)>,
}

/// The rigs of one export.
pub struct LuthRigs<'a> {
    reading: &'a Reading<'a>,
    /// The rig for each file that has been asked about, or why it has none.
    known: HashMap<PathBuf, Result<Rc<LuthRig>, String>>,
}

impl<'a> LuthRigs<'a> {
    pub fn new(reading: &'a Reading<'a>) -> Self {
        Self { reading, known: HashMap::default() }
    }

    /// The rig of the model that an animation's clips come from, if it has any clips. The inner error is why that model
    /// can't be had.
    pub fn provide(
        &mut self,
        animation: &Animation,
        assets: &Assets,
        sidecars: &mut Sidecars,
    ) -> Result<Option<Result<Rc<LuthRig>, String>>, InterchangeError> {
        let Some(clip) = animation.clip.or(animation.clips.first().copied()) else { return Ok(None) };
        let Some(source) = assets.source(clip) else { return Ok(Some(Err("its clip comes from no file".to_owned()))) };
        if !self.known.contains_key(&source.path) {
            let rig = match self.reading.model_at(&source.path) {
                Err(InterchangeError::Cancelled) => return Err(InterchangeError::Cancelled),
                Ok(model) => Ok(Rc::new(LuthRig::of(&model, sidecars)?)),
                Err(error) => Err(error.to_string()),
            };
            self.known.insert(source.path.clone(), rig);
        }
        Ok(Some(self.known[&source.path].clone()))
    }
}

impl LuthRig {
    fn of(model: &Model, sidecars: &mut Sidecars) -> Result<Self, InterchangeError> {
        let file = model.file();
        let in_project =
            |path: &Path| uuid_in(&meta_of(path)).ok().filter(|&uuid| sidecars.project.find(uuid).is_some());
        let Some(uuid) = in_project(file.path()) else { return Self::exported(model, sidecars) };
        let mut rig = Self { uuid, source: file.path().to_owned(), ..Self::default() };
        for item in &file.items {
            if let Some(Asset::Mesh(mesh)) = &item.asset {
                rig.add_mesh(&item.source.item, mesh.parts.len());
            }
        }
        for (index, (clip, extracted)) in clips_of(file).into_iter().enumerate() {
            rig.clips.insert(clip.source.item.clone(), (index, in_project(&extracted)));
        }
        Ok(rig)
    }

    /// Written anew and not copied, since the original may have files beside it, or compression that Luth can't read.
    fn exported(model: &Model, sidecars: &mut Sidecars) -> Result<Self, InterchangeError> {
        let (path, mut alone) = (model.file().path(), Scene::new());
        let blame = |flaw: Flaw| flaw.in_file(path);
        let nodes = model.instantiate(alone.assets_mut());
        let root = alone.restore(&nodes).map_err(|error| blame(error.into()))?[0];
        // Nodes go by name, and one of them often has the file's.
        let name = format!("{:.200} (model)", alone.name(root));
        alone.set_name(root, &name).map_err(|error| blame(error.into()))?;
        let packed = gltf::export::pack(&alone).map_err(blame)?;

        let mut rig = Self { source: path.to_owned(), ..Self::default() };
        let item = |id| &alone.assets().source(id).expect("it is from the model").item;
        for &mesh in &packed.meshes {
            rig.add_mesh(item(mesh), alone.assets().mesh_or_placeholder(mesh).parts.len());
        }
        for (index, &clip) in packed.clips.iter().enumerate() {
            rig.clips.insert(item(clip).clone(), (index, None));
        }
        let any_asset = model.file().items.first().map_or(AssetId::NIL, |item| item.id);
        let wanted = Uuid::new_v5(&any_asset.uuid(), b"model");
        rig.uuid =
            sidecars.settle(wanted, &file_name::stem(path), None, |sidecars| sidecars.model(Ok(packed.bytes)))?;
        Ok(rig)
    }

    fn add_mesh(&mut self, item: &str, parts: usize) {
        self.meshes.entry(item.to_owned()).or_insert(self.mesh_count);
        self.mesh_count += parts;
    }

    /// Points an `animation` at this model, and says whether the model has its clip. `fresh` is that object before its
    /// residue was laid over it.
    pub fn name_clip(&self, assets: &Assets, fresh: &Value, written: &mut Value) -> bool {
        let clip = AssetId::from_uuid(uuid_at(fresh, "clipUUID"));
        let is_same_model = uuid_at(written, "modelUUID") == self.uuid;
        let is_as_read = written["clipUUID"] != fresh["clipUUID"];
        if is_same_model && (is_as_read || clip.is_nil()) {
            return true;
        }
        written["modelUUID"] = json!(self.uuid);
        if clip.is_nil() {
            return true;
        }
        forget_clip(written);
        let Some(&(index, extracted)) = assets.source(clip).and_then(|source| self.clips.get(&source.item)) else {
            return false;
        };
        written["animationIndex"] = index.into();
        if let Some(uuid) = extracted {
            written["clipUUID"] = json!(uuid);
        }
        true
    }

    /// Points a `meshRenderer` at this model, and says whether its mesh is in there.
    pub fn name_mesh(&self, assets: &Assets, fresh: &Value, written: &mut Value) -> bool {
        let source = assets.source(AssetId::from_uuid(uuid_at(fresh, "modelUUID")));
        let Some(source) = source.filter(|source| source.path == self.source) else { return false };
        let own_part = fresh["meshIndex"].as_u64().unwrap_or(0) as usize;
        let (whole, part) = split_part(&source.item).unwrap_or((&source.item, own_part));
        let Some(first) = self.meshes.get(whole) else { return false };
        written["modelUUID"] = json!(self.uuid);
        written["meshIndex"] = (first + part).into();
        true
    }
}

/// For an `animation` whose model can't be had: takes out our asset ids, which would mean nothing to Luth.
pub fn forget_own_ids(fresh: &Value, written: &mut Value) {
    if written["clipUUID"] == fresh["clipUUID"]
        && let Some(object) = written.as_object_mut()
    {
        object.remove("clipUUID");
    }
    if written["modelUUID"] == fresh["modelUUID"] {
        written["modelUUID"] = json!(Uuid::nil());
    }
}

fn forget_clip(animation: &mut Value) {
    if let Some(object) = animation.as_object_mut() {
        object.remove("clipUUID");
        object.remove("animationIndex");
    }
}
