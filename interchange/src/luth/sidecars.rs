//! The files that a written scene needs beside it. Whatever the project there already has is referred to; any other
//! mesh, model, material or texture goes into the folder `NAME_assets`, with a `.meta` that gives its asset id as its UUID.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use maquette_assets::{AssetId, Assets, Mesh};
use maquette_scene::Uuid;
use maquette_scene::components::PhysicsMaterial;
use maquette_scene::file::{found_path, real_path};
use serde_json::{Value, json};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::fields::uuid_at;
use super::outbox::{PendingFiles, holds, pretty, save};
use super::project::{LuthProject, meta_of};
use super::{material, physics_material, primitives};
use crate::error::Read;
use crate::survey::FolderSurvey;
use crate::{InterchangeError, file_name, gltf, picture};

type Result<T> = std::result::Result<T, InterchangeError>;

pub struct Sidecars<'a> {
    assets: &'a Assets,
    scene: PathBuf,
    pub project: LuthProject<'a>,
    folder: PathBuf,
    /// The UUID that each one which was wanted came to.
    settled: HashMap<Uuid, Uuid>,
    physics_materials: HashMap<Uuid, PhysicsMaterial>,
    outbox: PendingFiles,
}

/// A file, and what its `.meta` says beside its UUID.
pub struct Sidecar {
    extension: &'static str,
    bytes: Vec<u8>,
    settings: Value,
    dependencies: Vec<Uuid>,
}

impl Sidecar {
    pub fn new(extension: &'static str, bytes: Vec<u8>) -> Self {
        Self { extension, bytes, settings: Value::Null, dependencies: Vec::new() }
    }
}

impl<'a> Sidecars<'a> {
    pub fn new(assets: &'a Assets, scene: &'a Path, survey: &'a FolderSurvey) -> Self {
        let real = real_path(scene);
        Self {
            assets,
            project: LuthProject::around(scene, survey),
            folder: real.with_file_name(format!("{}_assets", file_name::stem(&real))),
            scene: real,
            settled: HashMap::default(),
            physics_materials: HashMap::default(),
            outbox: PendingFiles::default(),
        }
    }

    /// Makes a `modelUUID` and `meshIndex` resolve. `fresh` is their object before its residue was laid over it.
    pub fn provide_mesh(&mut self, fresh: &Value, written: &mut Value) -> Result<()> {
        let (ours, theirs) = (uuid_at(fresh, "modelUUID"), uuid_at(written, "modelUUID"));
        let id = AssetId::from_uuid(ours);
        let Some(mesh) = self.assets.mesh(id) else { return Ok(()) };
        if primitives::from_model(theirs).is_some() || (ours != theirs && self.project.find(theirs).is_some()) {
            return Ok(());
        }
        let uuid =
            self.settle_asset(id, |sidecars| sidecars.model(gltf::export::pack_parts(sidecars.assets, id, mesh)))?;
        written["modelUUID"] = json!(uuid);
        written["meshIndex"] = fresh["meshIndex"].clone();
        Ok(())
    }

    /// Gives the `meshRef` for a mesh that is no asset. Its UUID follows from its shape, so that copies share a file.
    pub fn provide_baked(&mut self, name: &str, mesh: &Mesh) -> Result<Value> {
        let shape = Uuid::from_u128(xxh3_128(bytemuck::cast_slice(&mesh.positions)));
        let wanted = Uuid::new_v5(&shape, &xxh3_128(bytemuck::cast_slice(&mesh.indices)).to_le_bytes());
        let pack = |sidecars: &mut Self| sidecars.model(gltf::export::pack_parts(sidecars.assets, AssetId::NIL, mesh));
        Ok(json!({"modelUUID": self.settle(wanted, &format!("{name} collider"), None, pack)?, "meshIndex": 0}))
    }

    /// Makes the `materialUUID` of a `meshRenderer` resolve.
    pub fn provide_material(&mut self, renderer: &mut Value) -> Result<()> {
        let (assets, id) = (self.assets, AssetId::from_uuid(uuid_at(renderer, "materialUUID")));
        let Some(material) = assets.material(id) else { return Ok(()) };
        let uuid = self.settle_asset(id, |sidecars| {
            let mut textures = [None; 5];
            for (uuid, slot) in textures.iter_mut().zip(material.slots()) {
                *uuid = slot.map(|slot| sidecars.texture(slot.texture)).transpose()?.flatten();
            }
            let dependencies: Vec<_> = textures.into_iter().flatten().collect();
            // A file without textures is copied as it is, which keeps what we don't model in it.
            let original = assets.source(id).filter(|source| file_name::extension(&source.path) == "mat");
            let original = original.filter(|_| dependencies.is_empty());
            let original = original.and_then(|source| fs::read(found_path(assets, &source.path)).ok());
            let bytes = original.unwrap_or_else(|| pretty(material::to_json(material, textures)));
            let settings = json!({"blend_mode": "Opaque", "shader": "Lit"});
            Ok(Sidecar { extension: "mat", bytes, settings, dependencies })
        })?;
        // A UUID that stays keeps its spelling.
        if uuid != id.uuid() {
            renderer["materialUUID"] = json!(uuid);
        }
        Ok(())
    }

    fn texture(&mut self, id: AssetId) -> Result<Option<Uuid>> {
        let Some(texture) = self.assets.texture(id) else { return Ok(None) };
        let encode = |_: &mut Self| {
            let file = picture::encode(&texture.image);
            Ok(Sidecar::new(if file.mime_type == "image/png" { "png" } else { "jpg" }, file.bytes))
        };
        self.settle_asset(id, encode).map(Some)
    }

    /// Makes the `materialUUID` of a `rigidBody` resolve to `material`.
    pub fn provide_physics_material(&mut self, material: PhysicsMaterial, body: &mut Value) -> Result<()> {
        if material == PhysicsMaterial::default() {
            return Ok(());
        }
        // Bodies that were read from one file at different times may differ under its UUID.
        let mut wanted = uuid_at(body, "materialUUID");
        if *self.physics_materials.entry(wanted).or_insert(material) != material {
            wanted = physics_material::uuid_of(material);
        }
        let contents = |_: &mut Self| Ok(Sidecar::new("physmat", pretty(physics_material::to_json(material))));
        body["materialUUID"] = json!(self.settle(wanted, "Physics", None, contents)?);
        Ok(())
    }

    /// Blames the folder for a model that could not be packed.
    pub fn model(&self, bytes: Read<Vec<u8>>) -> Result<Sidecar> {
        Ok(Sidecar::new("glb", bytes.map_err(|flaw| flaw.in_file(&self.folder))?))
    }

    fn settle_asset(&mut self, id: AssetId, contents: impl FnOnce(&mut Self) -> Result<Sidecar>) -> Result<Uuid> {
        let (name, source) = (self.assets.name(id).unwrap_or_default(), self.assets.source(id));
        self.settle(id.uuid(), name, source.map(|source| found_path(self.assets, &source.path)), contents)
    }

    /// Sees to it that the project has an asset, which was read from `source`, and returns its UUID there. That is
    /// `wanted`, unless another scene's export has given that to something else.
    pub fn settle(
        &mut self,
        wanted: Uuid,
        name: &str,
        source: Option<&Path>,
        contents: impl FnOnce(&mut Self) -> Result<Sidecar>,
    ) -> Result<Uuid> {
        if let Some(&uuid) = self.settled.get(&wanted) {
            return Ok(uuid);
        }
        let is_projects_own = self.project.find(wanted).is_some_and(|path| {
            let is_exported = path.starts_with(&self.folder) || file_name::stem(path).ends_with(&tag(wanted));
            // What was read from an export may have been changed there since, and is not ours to overwrite.
            !is_exported || source.is_some_and(|source| path.exists() && real_path(source) == real_path(path))
        });
        let mut uuid = wanted;
        if !is_projects_own {
            let contents = contents(self)?;
            uuid = self.write(wanted, name, contents)?;
        }
        self.settled.insert(wanted, uuid);
        Ok(uuid)
    }

    fn write(&mut self, mut uuid: Uuid, name: &str, contents: Sidecar) -> Result<Uuid> {
        let path = loop {
            match self.project.find(uuid) {
                Some(earlier) if earlier.starts_with(&self.folder) => break earlier.to_owned(),
                Some(anothers) if holds(anothers, &contents.bytes) => return Ok(uuid),
                Some(_) => uuid = Uuid::new_v5(&uuid, b"next"),
                None => {
                    let portable = |c: char| if c.is_alphanumeric() || "-_ ".contains(c) { c } else { '_' };
                    let name: String = name.chars().take(48).map(portable).collect();
                    break self.folder.join(format!("{name}{}.{}", tag(uuid), contents.extension));
                }
            }
        };
        // Not `create_dir_all`: a scene whose own folder is absent should fail, and leave nothing behind.
        if !self.folder.is_dir() {
            fs::create_dir(&self.folder).map_err(InterchangeError::io(&self.folder))?;
        }
        self.outbox.put(meta_of(&path), meta(uuid, contents.settings, &contents.dependencies))?;
        self.outbox.put(path, contents.bytes)?;
        Ok(uuid)
    }

    /// Writes the scene's own file, after all that it refers to, and gives it a `.meta` if it has none.
    pub fn finish(mut self, path: &Path, text: &[u8]) -> Result<()> {
        self.outbox.flush()?;
        save(path, text)?;
        let described = meta_of(&self.scene);
        if described.exists() { Ok(()) } else { save(&described, &meta(Uuid::new_v4(), Value::Null, &[])) }
    }
}

/// How the name of a file that we export ends. It keeps namesakes apart, and tells such files from the project's own.
fn tag(uuid: Uuid) -> String {
    format!("_{:08x}", xxh3_64(uuid.as_bytes()) as u32)
}

fn meta(uuid: Uuid, settings: Value, dependencies: &[Uuid]) -> Vec<u8> {
    pretty(json!({"version": 1, "uuid": uuid, "dependencies": dependencies, "type_settings": settings}))
}
