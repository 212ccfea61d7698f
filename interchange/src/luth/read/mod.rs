//! Reading a `.luth`, in three passes: first the entities and their links, since a child may come before its parent
//! and a collider needs its world scale; then the animations, which reach into their descendants; and then the other
//! components. Only one entity is a tree of values at a time.

mod references;
mod rigging;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use glam::{Mat3A, Vec3};
use maquette_assets::{AssetId, Primitive};
use maquette_scene::components::{
    Camera, CharacterController, DirectionalLight, PhysicsMaterial, PointLight, RigidBody, SpotLight,
};
use maquette_scene::environment::Environment;
use maquette_scene::{
    Component, EntityId, Flags, Row, Scene, SceneRead, Subtrees, Transform, Uuid, Warning, WarningKind, sanitize_name,
};
use serde_json::Value;
use serde_json::value::RawValue;

use self::references::LuthModel;
use self::rigging::Skeletons;
use super::components::{LuthComponent, read_collider};
use super::fields::{JsonFields, parse_uuid};
use super::primitives::{self, Era};
use super::project::LuthProject;
use super::residue::{JsonDifference, residue};
use super::{ENVIRONMENT, FOLLOWS, OURS, fog, write};
use crate::error::{At, Flaw, Read, advance, refuse};
use crate::input::{JsonList, json_text, parse_json, read_file};
use crate::{InterchangeError, Model, Opened, Progress, Reading, kept_settings};

type Object = serde_json::Map<String, Value>;

/// How many warnings are spelled out; each of a million entities may earn one.
const MAX_WARNINGS: usize = 200;

/// Fills an empty scene.
pub fn read(reading: &Reading, opened: &mut Opened) -> Result<(), InterchangeError> {
    let path = reading.path();
    let bytes = read_file(path).map_err(InterchangeError::io(path))?;
    let mut read = || {
        if bytes.starts_with(b"LUTH") {
            refuse!("this is one of Luth's binary cache files, not a scene");
        }
        let text = json_text(&bytes)?;
        #[derive(serde::Deserialize)]
        #[serde(expecting = "an object")]
        struct TopLevel<'a> {
            #[serde(borrow)]
            entities: JsonList<&'a RawValue>,
        }
        let TopLevel { entities } = parse_json(&text)?;
        let mut reader = LuthReader {
            path,
            opened,
            progress: reading.progress(),
            reading,
            project: LuthProject::around(path, reading.survey),
            era: Era::Current,
            models: HashMap::default(),
            animated_models: HashMap::default(),
            meshes: HashMap::default(),
            materials: HashMap::default(),
            physics_materials: HashMap::default(),
        };
        let environment = reader.keep_other_keys(&text)?;
        let mut entities = entities.0;
        let added_fog = fog::take_added(&mut entities);
        reader.run(&entities)?;
        fog::read_environment(reader.scene(), environment, added_fog)
    };
    read().map_err(|flaw| flaw.in_file(path))
}

struct LuthReader<'a> {
    path: &'a Path,
    opened: &'a mut Opened,
    progress: &'a Progress,
    reading: &'a Reading<'a>,
    project: LuthProject<'a>,
    era: Era,
    models: HashMap<Uuid, LuthModel>,
    /// `None` for a model that can't be read.
    animated_models: HashMap<Uuid, Option<Rc<Model>>>,
    meshes: HashMap<(Uuid, u32), AssetId>,
    materials: HashMap<Uuid, AssetId>,
    physics_materials: HashMap<Uuid, PhysicsMaterial>,
}

/// What the first pass keeps of an entity.
struct Head {
    uuid: Uuid,
    name: String,
    parent: String,
    transform: Transform,
    flags: Flags,
    animation: Option<Value>,
}

fn parse_entity(text: &RawValue) -> Read<Value> {
    match serde_json::from_str(text.get()).map_err(Flaw::new)? {
        Value::Object(mut entity) => {
            drop_followed_animation(&mut entity);
            Ok(entity.into())
        }
        _ => refuse!("an entity must be an object"),
    }
}

fn read_head(fields: JsonFields) -> Read<Head> {
    let transform = fields.within("transform", |fields| {
        let [position, rotation] = ["position", "rotation"].map(|key| fields.vector(key, Vec3::ZERO));
        Ok(Transform { position: position?, rotation: rotation?, scale: fields.vector("scale", Vec3::ONE)? })
    })?;
    let ours = JsonFields(&fields.0[OURS]);
    let flags = Flags::DEFAULT.with_active(fields.flag("active", true)?);
    Ok(Head {
        uuid: Some(fields.uuid("uuid")?).filter(|uuid| !uuid.is_nil()).unwrap_or_else(Uuid::new_v4),
        name: sanitize_name(fields.text("tag", "")?, "Entity").into_owned(),
        parent: fields.text("parent", "")?.to_owned(),
        transform: transform.unwrap_or_default(),
        flags: flags.with_locked(ours.flag("locked", false)?).with_group(ours.flag("group", false)?),
        animation: fields.within("animation", |animation| Ok(animation.0.clone()))?,
    })
}

/// Takes away the copy of an ancestor's animation that we write for Luth's sake, and will write afresh.
fn drop_followed_animation(entity: &mut Object) {
    let Some(Value::Object(ours)) = entity.get_mut(OURS) else { return };
    if ours.remove(FOLLOWS).is_some() {
        if ours.is_empty() {
            entity.remove(OURS);
        }
        entity.remove("animation");
    }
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

impl LuthReader<'_> {
    fn scene(&mut self) -> &mut Scene {
        &mut self.opened.scene
    }

    /// Tells the user of something, after the file's name.
    fn warn(&mut self, mut warning: Warning) {
        match self.opened.warnings.len() {
            ..MAX_WARNINGS => {}
            MAX_WARNINGS => warning = Warning::new(WarningKind::Other, "there are more warnings"),
            _ => return,
        }
        warning.text = format!("{}: {warning}", self.path.display());
        self.opened.warn(warning.in_file(self.path));
    }

    /// Warns of a fault that Luth tolerates, and that leaves no trace in the scene.
    fn mend(&mut self, kind: WarningKind, entity: Option<Uuid>, text: String) {
        let fault = Warning::new(kind, text).about(entity).in_file(self.path);
        if self.opened.mended.len() < MAX_WARNINGS {
            self.opened.note_mended(fault.clone());
        }
        self.warn(fault);
    }

    /// Later releases of Luth may add keys beside `entities`. Gives the environment that we put there.
    fn keep_other_keys(&mut self, text: &str) -> Read<Environment> {
        let mut others: BTreeMap<String, &RawValue> = parse_json(text)?;
        others.retain(|key, value| key != "entities" && !(key == "version" && value.get().parse() == Ok(1.0)));
        let mut kept = Object::new();
        for (key, value) in others {
            let value = parse_json(value.get()).at(format_args!("{key:.60}"))?;
            kept.insert(key, value);
        }
        let mut environment = Environment::default();
        if let Some(text) = kept.get(OURS).and_then(|ours| ours[ENVIRONMENT].as_str()) {
            match kept_settings::read(text, self.reading, self.opened) {
                Ok(settings) => environment = settings.foreign.environment(),
                Err(error) => self.mend(WarningKind::BadValue, None, format!("the environment is left out: {error}")),
            }
            kept.remove(OURS);
        }
        if !kept.is_empty() {
            self.scene().set_residue(&residue(&kept));
        }
        Ok(environment)
    }

    fn run(&mut self, entities: &[&RawValue]) -> Read<()> {
        let share = |index: usize| 0.5 * index as f32 / entities.len() as f32;
        let (mut heads, mut by_text) = (Vec::new(), HashMap::default());
        for (index, text) in entities.iter().enumerate() {
            advance(self.progress, share(index))?;
            let entity = parse_entity(text).at_index("entities", index)?;
            let head = read_head(JsonFields(&entity)).at_index("entities", index)?;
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

        let skeletons = self.add_animations(&heads)?;
        let scales = write::world_scales(self.scene());
        for (index, (text, head)) in entities.iter().zip(&heads).enumerate() {
            advance(self.progress, 0.5 + share(index))?;
            let id = self.scene().require(head.uuid)?;
            let (scale, skeletons) = (scales[id.slot() as usize], skeletons.get(&id).map(Rc::as_ref));
            parse_entity(text)
                .and_then(|entity| self.add_components(id, entity, scale, skeletons))
                .at_index("entities", index)?;
        }
        Ok(())
    }

    /// Returns, for each entity on or below an animation, the skeletons of the nearest.
    fn add_animations(&mut self, heads: &[Head]) -> Read<HashMap<EntityId, Rc<Skeletons>>> {
        let animated = heads.iter().filter(|head| head.animation.is_some());
        let owners: HashSet<_> = animated.filter_map(|head| self.opened.scene.find(head.uuid)).collect();
        let mut skeletons = HashMap::default();
        for (index, head) in heads.iter().enumerate() {
            if let Some(animation) = &head.animation {
                let id = self.scene().require(head.uuid)?;
                let own = self.add_animation(id, JsonFields(animation), &owners);
                skeletons.insert(id, own.at("animation").at_index("entities", index)?);
            }
        }
        let scene = &self.opened.scene;
        for id in scene.entities().filter(|id| !owners.contains(id)) {
            if let Some(inherited) = scene.parent(id).and_then(|parent| skeletons.get(&parent)).cloned() {
                skeletons.insert(id, inherited);
            }
        }
        Ok(skeletons)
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
                let text = format!(
                    "entities[{index}]: the parent of \"{}\", {text:.60}, is not in the scene; it is now a root",
                    head.name
                );
                self.mend(WarningKind::DanglingReference, Some(head.uuid), text);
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

    fn add_components(
        &mut self,
        id: EntityId,
        entity: Value,
        world_from_entity: Mat3A,
        skeletons: Option<&Skeletons>,
    ) -> Read<()> {
        let fields = JsonFields(&entity);
        let ours = entity[OURS]["mesh"].as_str().and_then(Primitive::from_name);
        let renderer = fields.within("meshRenderer", |fields| self.mesh_renderer(fields, ours))?;
        self.add(id, renderer.flatten());
        let skeleton = skeletons.and_then(|skeletons| self.skeleton(id, &entity["meshRenderer"], skeletons));
        self.add(id, skeleton);
        let collider = fields
            .within("collider", |fields| read_collider(fields, world_from_entity, |fields| self.mesh(fields, ours)))?;
        self.add(id, collider);
        self.add_shared::<Camera>(id, fields)?;
        self.add_shared::<DirectionalLight>(id, fields)?;
        self.add_shared::<PointLight>(id, fields)?;
        self.add_shared::<SpotLight>(id, fields)?;
        let body = fields.within(RigidBody::KEY, |fields| {
            let mut body = RigidBody::read(fields)?;
            body.material = self.physics_material(fields.uuid("materialUUID")?);
            Ok(body)
        })?;
        self.add(id, body);
        self.add_shared::<CharacterController>(id, fields)?;

        let (Value::Object(mut file), Value::Object(ours)) =
            (entity, write::entity(self.scene(), id, world_from_entity))
        else {
            unreachable!("entities are objects");
        };
        self.check(id, &file, &ours);
        file.retain(|key, _| key != "uuid" && key != "parent");
        let difference = JsonDifference::between(&file, &ours);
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
        let uuid = Some(self.scene().uuid(id));
        let target = text(file, "boneAttachment", "targetUUID").map(parse_uuid).filter(|target| !target.is_nil());
        if let Some(target) = target.filter(|&target| self.opened.scene.find(target).is_none()) {
            let fault = format!("\"{name}\" is attached to a bone of {target}, which is not in the scene");
            self.mend(WarningKind::DanglingReference, uuid, fault);
        }
        for (component, key) in [("collider", "type"), ("rigidBody", "motion"), ("rigidBody", "motionQuality")] {
            let (given, taken) = (text(file, component, key), text(ours, component, key));
            if let Some((given, taken)) = given.zip(taken).filter(|(given, taken)| given != taken) {
                let fault = format!("\"{name}\": the {key} \"{given:.60}\" is unknown, and is taken as {taken}");
                self.mend(WarningKind::BadValue, uuid, fault);
            }
        }
    }

    fn add_shared<T: LuthComponent>(&mut self, id: EntityId, fields: JsonFields) -> Read<()> {
        fields.within(T::KEY, T::read).map(|component| self.add(id, component))
    }

    /// Luth checks no ranges. A component that we refuse stays in the residue, and is written back as it was.
    fn add<T: Component>(&mut self, id: EntityId, component: Option<T>) {
        if let Some(Err(error)) = component.map(|component| self.scene().insert(id, component)) {
            let scene = &self.opened.scene;
            let fault = format!("\"{}\" has no working {}, though its data is kept: {error}", scene.name(id), T::NAME);
            self.mend(WarningKind::BadValue, Some(scene.uuid(id)), fault);
        }
    }
}
