//! From the UUIDs in a `.luth` to the assets that they name. Each file is looked for, and read, once.

use std::path::PathBuf;

use maquette_assets::{Asset, AssetId, Primitive, Source};
use maquette_scene::components::{MeshRenderer, PhysicsMaterial};
use maquette_scene::{Uuid, Warning, WarningKind};

use super::LuthReader;
use crate::error::{Flaw, Read};
use crate::luth::fields::JsonFields;
use crate::luth::primitives::{self, STOCK_MATERIALS};
use crate::luth::{material, physics_material};
use crate::{AssetFile, InterchangeError, file_name};

/// What a model's UUID leads to.
pub enum LuthModel {
    /// No `.meta` has it.
    Unknown,
    Unreadable(PathBuf),
    Loaded {
        file: Box<AssetFile>,
        /// Luth counts each part as a mesh. Each has the index of its item, and its own unless it is the only one.
        parts: Vec<(usize, Option<usize>)>,
    },
}

impl LuthModel {
    fn loaded(file: AssetFile) -> Self {
        let mut parts = Vec::new();
        for (index, item) in file.items.iter().enumerate() {
            match &item.asset {
                Some(Asset::Mesh(mesh)) if mesh.parts.len() == 1 => parts.push((index, None)),
                Some(Asset::Mesh(mesh)) => parts.extend((0..mesh.parts.len()).map(|part| (index, Some(part)))),
                _ => {}
            }
        }
        Self::Loaded { file: file.into(), parts }
    }
}

impl LuthReader<'_> {
    /// The file with a UUID, or else a warning that calls it `what`.
    fn locate(&mut self, what: &str, uuid: Uuid) -> Option<PathBuf> {
        if let Some(warning) = self.project.ambiguity(uuid) {
            self.warn(Warning::new(WarningKind::UncertainAsset, warning));
        }
        match self.project.require(uuid) {
            Ok(path) => Some(path.to_owned()),
            Err(cause) => {
                self.warn(Warning::new(WarningKind::MissingAsset, format!("the {what} {uuid} is missing: {cause}")));
                None
            }
        }
    }

    pub(super) fn mesh_renderer(&mut self, fields: JsonFields, ours: Option<Primitive>) -> Read<Option<MeshRenderer>> {
        let Some(mesh) = self.mesh(fields, ours)? else { return Ok(None) };
        let mut renderer = MeshRenderer::new(mesh);
        let uuid = fields.uuid("materialUUID")?;
        if !uuid.is_nil() && !STOCK_MATERIALS.contains(&uuid) {
            renderer.material = Some(self.material(uuid));
        }
        Ok(Some(renderer))
    }

    /// A material takes its UUID as its id, and so is written back under it.
    fn material(&mut self, uuid: Uuid) -> AssetId {
        if let Some(&known) = self.materials.get(&uuid) {
            return known;
        }
        let mut id = AssetId::from_uuid(uuid);
        if let Some(path) = self.locate("material", uuid) {
            // An earlier export may have given it the id of a material in a model that is here too.
            let source = Source::new(&path, format!("material/{}", file_name::stem(&path)));
            id = self.scene().assets().id_preferring(&source, id);
            self.scene().assets_mut().declare(id, source);
            self.opened.take_in(&path, material::read(&path, &self.project));
        }
        self.materials.insert(uuid, id);
        id
    }

    /// Real scenes hold UUIDs here that name nothing, which Luth takes for the defaults without a word.
    pub(super) fn physics_material(&mut self, uuid: Uuid) -> PhysicsMaterial {
        if let Some(&known) = self.physics_materials.get(&uuid) {
            return known;
        }
        let path = if uuid.is_nil() { None } else { self.project.find(uuid) };
        let material = match path.filter(|path| file_name::extension(path) == "physmat").map(physics_material::read) {
            Some(Ok(material)) => material,
            Some(Err(error)) => {
                self.mend(
                    WarningKind::BadValue,
                    None,
                    format!("a physics material is taken as the default one: {error}"),
                );
                PhysicsMaterial::default()
            }
            None => PhysicsMaterial::default(),
        };
        self.physics_materials.insert(uuid, material);
        material
    }

    /// The mesh that an object's `modelUUID` and `meshIndex` name. `ours` is the primitive that we wrote there.
    pub(super) fn mesh(&mut self, fields: JsonFields, ours: Option<Primitive>) -> Read<Option<AssetId>> {
        let (model, index) = (fields.uuid("modelUUID")?, fields.integer("meshIndex", 0)?);
        let stock = primitives::from_model(model);
        if let Some(primitive) = stock.filter(|stock| ours == Some(*stock) || !primitives::differs(*stock, self.era)) {
            return Ok(Some(primitive.id()));
        }
        if model.is_nil() {
            return Ok(None);
        }
        if let Some(&id) = self.meshes.get(&(model, index)) {
            return Ok(Some(id));
        }
        let id = match stock {
            Some(primitive) => {
                let fitted = primitives::fitted_primitives(self.path);
                let (item, _) =
                    fitted.find(&primitives::fitted_item(primitive, self.era)).expect("it differs from ours");
                fitted.add_item(self.scene().assets_mut(), &item)
            }
            // Our own export of a primitive that Luth lacks.
            None if Primitive::from_id(AssetId::from_uuid(model)).is_some() => AssetId::from_uuid(model),
            None => self.model_mesh(model, index)?,
        };
        Ok(Some(*self.meshes.entry((model, index)).or_insert(id)))
    }

    /// Makes sure that `self.models` has the model.
    pub(super) fn load_model(&mut self, model: Uuid) -> Read<()> {
        if self.models.contains_key(&model) {
            return Ok(());
        }
        let mut found = LuthModel::Unknown;
        if let Some(path) = self.locate("model", model) {
            let done = self.progress.fraction();
            let file = self.progress.stage(done..done, || self.reading.assets_at(&path));
            if let Err(InterchangeError::Cancelled) = file {
                return Err(Flaw::Cancelled);
            }
            if let Ok(file) = &file
                && (file.mesh_scale - 1.0).abs() > 1e-3
            {
                // Luth leaves the unit to the entities that it makes of a model's nodes.
                let scale = file.mesh_scale;
                let text = format!("its meshes are in metres here, so they are drawn at {scale} of their size in Luth");
                self.warn(file.warning(WarningKind::UncertainAsset, &text));
            }
            found = self.opened.take_in(&path, file).map_or(LuthModel::Unreadable(path), LuthModel::loaded);
        }
        self.models.insert(model, found);
        Ok(())
    }

    fn model_mesh(&mut self, model: Uuid, index: u32) -> Read<AssetId> {
        self.load_model(model)?;
        let unknown = AssetId::from_uuid(Uuid::new_v5(&model, &index.to_le_bytes()));
        let assets = self.opened.scene.assets_mut();
        let (file, parts) = match &self.models[&model] {
            LuthModel::Unknown => return Ok(unknown),
            LuthModel::Unreadable(path) => {
                let source = Source::new(path, format!("mesh/{index}"));
                let id = assets.id_preferring(&source, unknown);
                assets.declare(id, source);
                return Ok(id);
            }
            LuthModel::Loaded { file, parts } => (file, parts),
        };
        let item = parts.get(index as usize).and_then(|&(item, part)| match part {
            Some(part) => file.items[item].part(part),
            None => Some(file.items[item].clone()),
        });
        let Some(item) = item else {
            let warning = format!("{} has no mesh {index}", file.path().display());
            self.warn(Warning::new(WarningKind::MissingAsset, warning));
            return Ok(unknown);
        };
        Ok(file.add_item(assets, &item))
    }
}
