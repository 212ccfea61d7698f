//! Reading a `.luth`, in two passes: first the entities and their links, since a child may come before its parent
//! and a collider needs its world scale, and then the components. Only one entity is a tree of values at a time.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;
use glam::{Mat3A, Vec3};
use maquette_assets::{Asset, AssetId, Primitive, Source};
use maquette_scene::components::{
    Camera, CharacterController, DirectionalLight, MeshRenderer, PointLight, Residue, RigidBody, SpotLight,
};
use maquette_scene::{Component, EntityId, Flags, Row, Scene, SceneRead, Subtrees, Transform, Uuid, sanitize_name};
use serde_json::Value;
use serde_json::value::RawValue;

use super::components::{Shared, read_collider};
use super::fields::{Fields, parse_uuid};
use super::primitives::{self, Era, STOCK_MATERIALS};
use super::project::Project;
use super::residue::Difference;
use super::{FORMAT, OURS, material, write};
use crate::error::{At, Flaw, Read, advance, refuse};
use crate::input::{List, json_text, parse_json, read_file};
use crate::{AssetFile, InterchangeError, Opened, Progress, format};

type Object = serde_json::Map<String, Value>;

/// How many warnings are spelled out; each of a million entities may earn one.
const MAX_WARNINGS: usize = 200;

/// Fills an empty scene from the file at an absolute path.
pub fn read(path: &Path, opened: &mut Opened, progress: &Progress) -> Result<(), InterchangeError> {
    let bytes = read_file(path).map_err(InterchangeError::io(path))?;
    let mut read = || {
        if bytes.starts_with(b"LUTH") {
            refuse!("this is one of Luth's binary cache files, not a scene");
        }
        let text = json_text(&bytes)?;
        #[derive(serde::Deserialize)]
        #[serde(expecting = "an object")]
        struct File<'a> {
            #[serde(borrow)]
            entities: List<&'a RawValue>,
        }
        let File { entities } = parse_json(&text)?;
        let (project, models, meshes) = (Project::around(path), HashMap::default(), HashMap::default());
        let mut reader =
            Reader { path, opened, progress, project, models, meshes, era: Era::Current, asked: Default::default() };
        reader.keep_other_keys(&text)?;
        reader.run(&entities)
    };
    read().map_err(|flaw| flaw.in_file(path))
}

struct Reader<'a> {
    path: &'a Path,
    opened: &'a mut Opened,
    progress: &'a Progress,
    project: Project,
    era: Era,
    /// `None` for a model that can't be read.
    models: HashMap<Uuid, Option<AssetFile>>,
    meshes: HashMap<(Uuid, u32), AssetId>,
    /// The materials that have been looked for.
    asked: foldhash::HashSet<Uuid>,
}

/// What the first pass keeps of an entity.
struct Head {
    uuid: Uuid,
    name: String,
    parent: String,
    transform: Transform,
    flags: Flags,
}

fn residue(data: &impl serde::Serialize) -> Residue {
    let mut residue = Residue::default();
    residue.format = FORMAT.into();
    // Sorted, so that the order of the file's keys leaves no trace in ours.
    let mut data = serde_json::to_value(data).expect("it came from JSON");
    data.sort_all_objects();
    residue.data = data.to_string();
    residue
}

fn parse_entity(text: &RawValue) -> Read<Value> {
    match serde_json::from_str(text.get()).map_err(Flaw::new)? {
        entity @ Value::Object(_) => Ok(entity),
        _ => refuse!("an entity must be an object"),
    }
}

fn read_head(fields: Fields) -> Read<Head> {
    let transform = fields.within("transform", |fields| {
        let [position, rotation] = ["position", "rotation"].map(|key| fields.vector(key, Vec3::ZERO));
        Ok(Transform { position: position?, rotation: rotation?, scale: fields.vector("scale", Vec3::ONE)? })
    })?;
    let ours = Fields(&fields.0[OURS]);
    let flags = Flags::DEFAULT.with_active(fields.flag("active", true)?);
    Ok(Head {
        uuid: Some(fields.uuid("uuid")?).filter(|uuid| !uuid.is_nil()).unwrap_or_else(Uuid::new_v4),
        name: sanitize_name(fields.text("tag", "")?, "Entity").into_owned(),
        parent: fields.text("parent", "")?.to_owned(),
        transform: transform.unwrap_or_default(),
        flags: flags.with_locked(ours.flag("locked", false)?).with_group(ours.flag("group", false)?),
    })
}

/// Nothing in a scene says which built-in models it was made with, but one that was scaled to a hundredth to match
/// its collider shows that they were the old, large ones.
fn shows_old_primitives(entity: &Value, transform: Transform) -> bool {
    let model = entity["meshRenderer"]["modelUUID"].as_str().map(parse_uuid).and_then(primitives::from_model);
    let collider = &entity["collider"];
    let size = collider["box"]["halfExtents"][0].as_f64().or(collider["sphere"]["radius"].as_f64());
    let ratio = size.map(|size| size as f32 / transform.scale.x.abs());
    let is_solid = model.is_some_and(|model| model != Primitive::Plane);
    is_solid && transform.scale.abs().max_element() < 0.5 && ratio.is_some_and(|ratio| (25.0..=200.0).contains(&ratio))
}

impl Reader<'_> {
    fn scene(&mut self) -> &mut Scene {
        &mut self.opened.scene
    }

    fn warn(&mut self, warning: impl std::fmt::Display) {
        match self.opened.warnings.len() {
            ..MAX_WARNINGS => self.opened.warnings.push(format!("{}: {warning}", self.path.display())),
            MAX_WARNINGS => self.opened.warnings.push(format!("{}: there are more warnings", self.path.display())),
            _ => {}
        }
    }

    /// Warns of a fault that Luth tolerates, and that leaves no trace in the scene.
    fn mend(&mut self, fault: impl std::fmt::Display) {
        if self.opened.mended.len() < MAX_WARNINGS {
            self.opened.mended.push(fault.to_string());
        }
        self.warn(fault);
    }

    /// Later releases of Luth may add keys beside `entities`.
    fn keep_other_keys(&mut self, text: &str) -> Read<()> {
        let mut others: BTreeMap<String, &RawValue> = parse_json(text)?;
        others.retain(|key, value| key != "entities" && !(key == "version" && value.get().parse() == Ok(1.0)));
        let mut kept = Object::new();
        for (key, value) in others {
            let value = parse_json(value.get()).at(format_args!("{key:.60}"))?;
            kept.insert(key, value);
        }
        if !kept.is_empty() {
            self.scene().set_residue(&residue(&kept));
        }
        Ok(())
    }

    fn run(&mut self, entities: &[&RawValue]) -> Read<()> {
        let share = |index: usize| 0.5 * index as f32 / entities.len() as f32;
        let (mut heads, mut by_text) = (Vec::new(), HashMap::default());
        for (index, text) in entities.iter().enumerate() {
            advance(self.progress, share(index))?;
            let entity = parse_entity(text).at_index("entities", index)?;
            let head = read_head(Fields(&entity)).at_index("entities", index)?;
            if shows_old_primitives(&entity, head.transform) {
                self.era = Era::Before316;
            }
            // Luth links by text, so an id that is no UUID can still be a parent.
            if let Some(text) = entity["uuid"].as_str().filter(|text| parse_uuid(text).is_nil()) {
                by_text.insert(text.to_owned(), index);
            }
            heads.push(head);
        }
        let record = self.link(&heads, &by_text)?;
        self.scene().restore(&record)?;

        let scales = write::world_scales(self.scene());
        for (index, (text, head)) in entities.iter().zip(&heads).enumerate() {
            advance(self.progress, 0.5 + share(index))?;
            let id = self.scene().require(head.uuid)?;
            parse_entity(text)
                .and_then(|entity| self.add_components(id, entity, scales[id.slot() as usize]))
                .at_index("entities", index)?;
        }
        Ok(())
    }

    /// The entities with parents before children.
    fn link(&mut self, heads: &[Head], by_text: &HashMap<String, usize>) -> Read<Subtrees> {
        let mut by_uuid = HashMap::default();
        for (index, head) in heads.iter().enumerate() {
            if let Some(first) = by_uuid.insert(head.uuid, index) {
                let cause = format_args!("duplicate UUID {}: entities[{first}] has it too", head.uuid);
                return Err(Flaw::new(cause)).at_index("entities", index);
            }
        }
        let (mut parents, mut children, mut pending) = (Vec::new(), vec![Vec::new(); heads.len()], Vec::new());
        for (index, head) in heads.iter().enumerate() {
            let named = Some(&head.parent).filter(|text| !text.is_empty());
            let parent = named.and_then(|text| by_uuid.get(&parse_uuid(text)).or_else(|| by_text.get(text))).copied();
            if let (Some(text), None) = (named, parent) {
                self.mend(format_args!(
                    "entities[{index}]: the parent of \"{}\", {text:.60}, is not in the scene; it is now a root",
                    head.name
                ));
            }
            match parent {
                Some(parent) => children[parent].push(index),
                None => pending.push((index, None)),
            }
            parents.push(parent);
        }
        pending.reverse();
        let (mut record, mut placed) = (Subtrees::new(), vec![false; heads.len()]);
        while let Some((index, parent)) = pending.pop() {
            let Head { uuid, name, transform, flags, .. } = &heads[index];
            let row = record.push(Row::with_uuid(*uuid, name).under(parent).at(*transform).flagged(*flags))?;
            pending.extend(children[index].iter().rev().map(|&child| (child, Some(row))));
            placed[index] = true;
        }
        match placed.iter().position(|placed| !placed) {
            Some(stray) => Err(Flaw::cycle("entities", &parents, stray)),
            None => Ok(record),
        }
    }

    fn add_components(&mut self, id: EntityId, entity: Value, world_from_entity: Mat3A) -> Read<()> {
        let fields = Fields(&entity);
        let ours = entity[OURS]["mesh"].as_str().and_then(Primitive::from_name);
        let renderer = fields.within("meshRenderer", |fields| self.mesh_renderer(fields, ours))?;
        self.add(id, renderer.flatten());
        let collider = fields
            .within("collider", |fields| read_collider(fields, world_from_entity, |fields| self.mesh(fields, ours)))?;
        self.add(id, collider);
        self.add_shared::<Camera>(id, fields)?;
        self.add_shared::<DirectionalLight>(id, fields)?;
        self.add_shared::<PointLight>(id, fields)?;
        self.add_shared::<SpotLight>(id, fields)?;
        self.add_shared::<RigidBody>(id, fields)?;
        self.add_shared::<CharacterController>(id, fields)?;

        let (Value::Object(mut file), Value::Object(ours)) =
            (entity, write::entity(self.scene(), id, world_from_entity))
        else {
            unreachable!("entities are objects");
        };
        self.check(id, &file, &ours);
        file.retain(|key, _| key != "uuid" && key != "parent");
        let difference = Difference::between(&file, &ours);
        if !difference.is_empty() {
            self.add(id, Some(residue(&difference)));
        }
        Ok(())
    }

    /// Finds the faults that Luth passes over, given an entity as the file has it and as we would write it.
    fn check(&mut self, id: EntityId, file: &Object, ours: &Object) {
        fn text<'a>(entity: &'a Object, component: &str, key: &str) -> Option<&'a str> {
            entity.get(component)?[key].as_str()
        }
        let name = self.scene().name(id).to_owned();
        let target = text(file, "boneAttachment", "targetUUID").map(parse_uuid).filter(|target| !target.is_nil());
        if let Some(target) = target.filter(|&target| self.opened.scene.find(target).is_none()) {
            self.mend(format_args!("\"{name}\" is attached to a bone of {target}, which is not in the scene"));
        }
        for (component, key) in [("collider", "type"), ("rigidBody", "motion"), ("rigidBody", "motionQuality")] {
            let (given, taken) = (text(file, component, key), text(ours, component, key));
            if let Some((given, taken)) = given.zip(taken).filter(|(given, taken)| given != taken) {
                self.mend(format_args!("\"{name}\": the {key} \"{given:.60}\" is unknown, and is taken as {taken}"));
            }
        }
    }

    fn add_shared<T: Shared>(&mut self, id: EntityId, fields: Fields) -> Read<()> {
        fields.within(T::KEY, T::read).map(|component| self.add(id, component))
    }

    /// Luth checks no ranges. A component that we refuse stays in the residue, and is written back as it was.
    fn add<T: Component>(&mut self, id: EntityId, component: Option<T>) {
        if let Some(Err(error)) = component.map(|component| self.scene().insert(id, component)) {
            let name = self.scene().name(id).to_owned();
            self.mend(format_args!("\"{name}\" has no working {}, though its data is kept: {error}", T::NAME));
        }
    }

    fn mesh_renderer(&mut self, fields: Fields, ours: Option<Primitive>) -> Read<Option<MeshRenderer>> {
        let Some(mesh) = self.mesh(fields, ours)? else { return Ok(None) };
        let mut renderer = MeshRenderer::new(mesh);
        let uuid = fields.uuid("materialUUID")?;
        if !uuid.is_nil() && !STOCK_MATERIALS.contains(&uuid) {
            renderer.material = Some(AssetId::from_uuid(uuid));
            if self.asked.insert(uuid) {
                self.load_material(uuid);
            }
        }
        Ok(Some(renderer))
    }

    /// A material takes its UUID as its id, and so is written back under it.
    fn load_material(&mut self, uuid: Uuid) {
        let Some(path) = self.project.find(uuid).map(Path::to_owned) else {
            return self.warn(format_args!("the material {uuid} is missing: no .meta file nearby has that UUID"));
        };
        let source = Source::new(&path, format!("material/{}", format::stem(&path)));
        self.scene().assets_mut().declare(AssetId::from_uuid(uuid), source);
        self.opened.take_in(&path, material::read_in(&path, &self.project));
    }

    /// The mesh that an object's `modelUUID` and `meshIndex` name. `ours` is the primitive that we wrote there.
    fn mesh(&mut self, fields: Fields, ours: Option<Primitive>) -> Read<Option<AssetId>> {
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
                let id = self.declare(primitives::fitted_source(self.path, primitive, self.era));
                primitives::fitted_primitives(self.path).refresh(self.scene().assets_mut());
                id
            }
            // Our own export of a primitive that Luth lacks.
            None if Primitive::from_id(AssetId::from_uuid(model)).is_some() => AssetId::from_uuid(model),
            None => self.model_mesh(model, index)?,
        };
        Ok(Some(*self.meshes.entry((model, index)).or_insert(id)))
    }

    fn declare(&mut self, source: Source) -> AssetId {
        let assets = self.scene().assets_mut();
        let id = assets.id_for(&source);
        assets.declare(id, source);
        id
    }

    fn model_mesh(&mut self, model: Uuid, index: u32) -> Read<AssetId> {
        let unknown = AssetId::from_uuid(Uuid::new_v5(&model, &index.to_le_bytes()));
        let Some(path) = self.project.find(model).map(Path::to_owned) else {
            if self.models.insert(model, None).is_none() {
                self.warn(format_args!("the model {model} is missing: no .meta file nearby has that UUID"));
            }
            return Ok(unknown);
        };
        if !self.models.contains_key(&model) {
            let done = self.progress.fraction();
            let file = self.progress.stage(done..done, || AssetFile::load(&path, self.progress));
            if let Err(InterchangeError::Cancelled) = file {
                return Err(Flaw::Cancelled);
            }
            self.models.insert(model, self.opened.take_in(&path, file));
        }
        let Some(file) = &self.models[&model] else {
            return Ok(self.declare(Source::new(path, format!("mesh/{index}"))));
        };
        // Luth counts each part as a mesh.
        let mut parts = file.items.iter().flat_map(|item| {
            let count = if let Some(Asset::Mesh(mesh)) = &item.asset { mesh.parts.len() } else { 0 };
            (0..count).map(move |part| (item, part, count))
        });
        let found = parts
            .nth(index as usize)
            .and_then(|(item, part, count)| if count == 1 { Some(item.clone()) } else { item.part(part) });
        let Some(item) = found else {
            self.warn(format_args!("{} has no mesh {index}", path.display()));
            return Ok(unknown);
        };
        Ok(file.add_item(self.opened.scene.assets_mut(), &item))
    }
}
