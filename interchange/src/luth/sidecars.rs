//! The files that a written scene needs beside it. Whatever the project there already has is referred to; any other
//! mesh, material or texture goes into the folder `NAME_assets`, with a `.meta` that gives its asset id as its UUID.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use maquette_assets::{AssetId, Assets};
use maquette_scene::Uuid;
use serde_json::{Value, json};

use super::fields::parse_uuid;
use super::project::{Project, meta_of};
use super::write::{pretty, save};
use super::{material, primitives};
use crate::{InterchangeError, format, gltf, picture};

pub struct Sidecars<'a> {
    assets: &'a Assets,
    scene: &'a Path,
    project: Project,
    folder: PathBuf,
    settled: HashSet<AssetId>,
}

impl<'a> Sidecars<'a> {
    pub fn new(assets: &'a Assets, scene: &'a Path) -> Self {
        let folder = scene.with_file_name(format!("{}_assets", format::stem(scene)));
        Self { assets, scene, project: Project::around(scene), folder, settled: HashSet::default() }
    }

    /// Makes an entity's references resolve. `fresh` is the entity before its residue was laid over it.
    pub fn provide(&mut self, fresh: &Value, entity: &mut Value) -> Result<(), InterchangeError> {
        let uuid = |value: &Value| parse_uuid(value.as_str().unwrap_or_default());
        for pointer in ["/meshRenderer", "/collider/meshRef"] {
            let (Some(fresh), Some(written)) = (fresh.pointer(pointer), entity.pointer_mut(pointer)) else { continue };
            let (ours, theirs) = (uuid(&fresh["modelUUID"]), uuid(&written["modelUUID"]));
            let id = AssetId::from_uuid(ours);
            let is_there =
                || primitives::from_model(theirs).is_some() || (ours != theirs && self.project.find(theirs).is_some());
            if let Some(mesh) = self.assets.mesh(id).filter(|_| written.is_object() && !is_there()) {
                ["modelUUID", "meshIndex"].into_iter().for_each(|key| written[key] = fresh[key].clone());
                if let Some(path) = self.claim(id, "glb", Value::Null, &[])? {
                    gltf::export::write_parts(self.assets, id, mesh, &path)?;
                }
            }
        }
        self.material(AssetId::from_uuid(uuid(&entity["meshRenderer"]["materialUUID"])))
    }

    fn material(&mut self, id: AssetId) -> Result<(), InterchangeError> {
        let Some(material) = self.assets.material(id).filter(|_| !self.settled.contains(&id)) else { return Ok(()) };
        let textures =
            material.slots().map(|slot| slot.map(|slot| slot.texture).filter(|id| self.assets.texture(*id).is_some()));
        let uuids = textures.map(|texture| texture.map(AssetId::uuid));
        let settings = json!({"blend_mode": "Opaque", "shader": "Lit"});
        let dependencies: Vec<_> = uuids.into_iter().flatten().collect();
        let Some(path) = self.claim(id, "mat", settings, &dependencies)? else { return Ok(()) };

        // A file without textures is copied as it is, which keeps what we don't model in it.
        let original =
            self.assets.source(id).filter(|source| format::extension(&source.path) == "mat" && dependencies.is_empty());
        let original = original.and_then(|source| fs::read(&source.path).ok());
        save(&path, &original.unwrap_or_else(|| pretty(material::to_json(material, uuids))))?;
        for (id, texture) in textures.into_iter().flatten().filter_map(|id| Some((id, self.assets.texture(id)?))) {
            let file = picture::encode(&texture.image);
            let extension = if file.mime_type == "image/png" { "png" } else { "jpg" };
            self.claim(id, extension, Value::Null, &[])?.map_or(Ok(()), |path| save(&path, &file.bytes))?;
        }
        Ok(())
    }

    /// Writes an asset's `.meta` and returns where the asset goes, unless it is written already or the project's own.
    fn claim(
        &mut self,
        id: AssetId,
        extension: &str,
        settings: Value,
        dependencies: &[Uuid],
    ) -> Result<Option<PathBuf>, InterchangeError> {
        if !self.settled.insert(id) {
            return Ok(None);
        }
        let path = match self.project.find(id.uuid()) {
            Some(earlier) if earlier.starts_with(&self.folder) => earlier.to_owned(),
            Some(_) => return Ok(None),
            None => {
                let portable = |c: char| if c.is_alphanumeric() || "-_ ".contains(c) { c } else { '_' };
                let name: String = self.assets.name(id).unwrap_or_default().chars().take(48).map(portable).collect();
                let tag = xxhash_rust::xxh3::xxh3_64(id.uuid().as_bytes()) as u32;
                self.folder.join(format!("{name}_{tag:08x}.{extension}"))
            }
        };
        // What was read from there may have been changed there since, and is not ours to overwrite.
        if self.assets.source(id).is_some_and(|source| source.path.starts_with(&self.folder)) && path.exists() {
            return Ok(None);
        }
        // Not `create_dir_all`: a scene whose own folder is absent should fail, and leave nothing behind.
        if !self.folder.is_dir() {
            fs::create_dir(&self.folder).map_err(InterchangeError::io(&self.folder))?;
        }
        describe(&path, id.uuid(), settings, dependencies).map(|()| Some(path))
    }

    /// Gives the scene a `.meta`, if it has none.
    pub fn describe_scene(&self) -> Result<(), InterchangeError> {
        if meta_of(self.scene).exists() { Ok(()) } else { describe(self.scene, Uuid::new_v4(), Value::Null, &[]) }
    }
}

fn describe(asset: &Path, uuid: Uuid, settings: Value, dependencies: &[Uuid]) -> Result<(), InterchangeError> {
    let meta = json!({"version": 1, "uuid": uuid, "dependencies": dependencies, "type_settings": settings});
    save(&meta_of(asset), &pretty(meta))
}
