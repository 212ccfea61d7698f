//! The environment in a `.luth`. Luth has no fog but volumes, so a level's fog is a volume that holds the whole level.
//!
//! A file's own such volume stays an entity, with a mark in its residue, and writing gives it the level's fog. A level
//! with no marked entity gets one more, which reading takes away again. The rest of the environment is text under a key
//! that Luth ignores.

use glam::{Affine3A, Vec3};
use maquette_scene::components::{MeshRenderer, Residue};
use maquette_scene::environment::{Environment, LevelFog};
use maquette_scene::file::Document;
use maquette_scene::{EntityId, Scene, SceneRead, Uuid};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::fields::{JsonFields, uuid_at};
use super::residue::{JsonDifference, difference_of, residue};
use crate::error::Read;
use crate::gltf::export::numbers;
use crate::kept_settings;
use crate::losses::ExportWarnings;

const KEY: &str = "fogVolume";
/// That of the entity which we add. Unlike a key of ours, it outlasts a save in Luth.
const ADDED: Uuid = uuid::uuid!("6d617175-6574-4465-8066-6f6700000001");
/// How far that entity's volume reaches each way, in metres.
const ADDED_REACH: f32 = 5000.0;
/// A volume that reaches less far is a puff of smoke, even if the level is smaller still.
const LEAST_REACH: f32 = 10.0;

/// A `fogVolume`.
struct FogVolume {
    fog: LevelFog,
    entity_from_volume: Affine3A,
    half_extents: Vec3,
    is_sphere: bool,
}

impl FogVolume {
    /// None if it is malformed, or beyond what our fog can be. Its residue keeps it all the same.
    fn of(entity: &Value) -> Option<Self> {
        let volume = JsonFields(entity).within(KEY, Self::read).ok()??;
        let mut environment = Environment::default();
        environment.fog = Some(volume.fog);
        environment.check().is_ok().then_some(volume)
    }

    fn read(fields: JsonFields) -> Read<Self> {
        let mut fog = LevelFog::default();
        fog.color = fields.vector("color", Vec3::ONE)?;
        fog.density = fields.number("density", 0.1)?;
        let is_sphere = fields.text("type", "")? == "Sphere";
        let half_extents = if is_sphere {
            Vec3::splat(JsonFields(&fields.0["sphere"]).number("radius", 2.0)?)
        } else {
            JsonFields(&fields.0["box"]).vector("halfExtents", Vec3::splat(2.0))?
        };
        let (turn, offset) = (fields.rotation("localRotation")?, fields.vector("localOffset", Vec3::ZERO)?);
        Ok(Self { fog, entity_from_volume: Affine3A::from_rotation_translation(turn, offset), half_extents, is_sphere })
    }

    /// Whether it is wide, and the origin of every mesh is inside it.
    fn holds_the_level(&self, scene: &Scene, id: EntityId) -> bool {
        let world_from_unit = scene.world(id) * self.entity_from_volume * Affine3A::from_scale(self.half_extents);
        let axes = world_from_unit.matrix3;
        let mut holds = axes.x_axis.length().min(axes.z_axis.length()) >= LEAST_REACH;
        if holds {
            let unit_from_world = world_from_unit.inverse();
            scene.for_each::<MeshRenderer>(|mesh, _| {
                let point = unit_from_world.transform_point3a(scene.world(mesh).translation);
                let reach = if self.is_sphere { point.length() } else { point.abs().max_element() };
                holds &= reach <= 1.0;
            });
        }
        holds
    }
}

/// Takes out the entity that we added and gives its fog, unless someone has since hidden it or built upon it.
pub fn take_added(entities: &mut Vec<&RawValue>) -> Option<LevelFog> {
    let uuid = ADDED.to_string();
    let mentions = Vec::from_iter((0..entities.len()).filter(|&index| entities[index].get().contains(&uuid)));
    let [index] = mentions[..] else { return None };
    let entity: Value = serde_json::from_str(entities[index].get()).ok()?;
    let is_plain = |key: &String| ["uuid", "tag", "active", "parent", "transform", KEY].contains(&key.as_str());
    if uuid_at(&entity, "uuid") != ADDED || entity["active"] == false || !entity.as_object()?.keys().all(is_plain) {
        return None;
    }
    let volume = FogVolume::of(&entity)?;
    entities.remove(index);
    Some(volume.fog)
}

/// Gives a scene that has been read its environment: what was `kept` for us, with the fog as Luth has it now.
pub fn read_environment(scene: &mut Scene, mut kept: Environment, added: Option<LevelFog>) -> Read<()> {
    let in_luth = match added {
        Some(fog) => Some(fog),
        None => mark_own_volume(scene)?,
    };
    kept.fog = in_luth.map(|in_luth| {
        let mut fog = kept.fog.unwrap_or_default();
        fog.color = in_luth.color;
        fog.density = in_luth.density;
        fog
    });
    Ok(scene.set_environment(kept)?)
}

/// Finds the first volume that holds the level, and gives its fog.
fn mark_own_volume(scene: &mut Scene) -> Read<Option<LevelFog>> {
    scene.propagate();
    let has_volume = |&id: &EntityId| scene.get::<Residue>(id).is_some_and(|residue| residue.data.contains(KEY));
    let found = scene.entities().filter(has_volume).find_map(|id| {
        let difference = difference_of(scene, id)?;
        let volume = FogVolume::of(&json!({ KEY: difference.in_file(KEY)? }))?;
        (scene.inherited_flags(id).active && volume.holds_the_level(scene, id)).then_some((id, difference, volume.fog))
    });
    let Some((id, mut difference, fog)) = found else { return Ok(None) };
    difference.is_level_fog = true;
    scene.insert(id, residue(&difference))?;
    Ok(Some(fog))
}

/// Puts a level's fog into the entities that are written.
pub struct FogWriter {
    fog: Option<LevelFog>,
    is_written: bool,
}

impl FogWriter {
    pub fn new(scene: &Scene) -> Self {
        Self { fog: scene.environment().fog, is_written: false }
    }

    /// Brings the first marked volume up to date. What has not changed keeps the exact value that the file had.
    pub fn update(&mut self, difference: &JsonDifference, is_active: bool, entity: &mut Value) {
        if !difference.is_level_fog || !is_active || self.is_written {
            return;
        }
        let Some(FogVolume { fog: in_file, .. }) = FogVolume::of(entity) else { return };
        self.is_written = true;
        let Some(fog) = self.fog else {
            entity.as_object_mut().expect("it has a volume").remove(KEY);
            return;
        };
        if fog.color != in_file.color {
            entity[KEY]["color"] = numbers(fog.color.to_array());
        }
        if fog.density != in_file.density {
            entity[KEY]["density"] = numbers([fog.density])[0].take();
        }
    }

    /// The entity to add after all the others, if none of those has taken the fog.
    pub fn added_entity(&self, scene: &Scene) -> Option<Value> {
        let fog = self.fog.filter(|_| !self.is_written)?;
        // One that was built upon in Luth has come back as an ordinary entity.
        let mut uuid = ADDED;
        while scene.find(uuid).is_some() {
            uuid = Uuid::new_v5(&uuid, KEY.as_bytes());
        }
        Some(json!({
            "uuid": uuid,
            "tag": "Fog",
            "active": true,
            "parent": "",
            "transform": {"position": [0, 0, 0], "rotation": [0, 0, 0], "scale": [1, 1, 1]},
            KEY: {
                "type": "Box",
                "box": {"halfExtents": numbers([ADDED_REACH; 3])},
                "color": numbers(fog.color.to_array()),
                "density": numbers([fog.density])[0],
                "falloffStart": 0.9,
                "falloffEnd": 1,
            },
        }))
    }
}

/// The environment as text, if it has more than a volume can say. That is also a warning.
pub fn text_to_keep(scene: &Scene, path: &std::path::Path, losses: &mut ExportWarnings) -> Option<String> {
    let mut rest = *scene.environment();
    rest.fog.take_if(|fog| fog.falloff == 0.0 && fog.height == 0.0);
    if rest == Environment::default() {
        return None;
    }
    losses.note_about_scene(
        "of the environment, Luth shows only the fog's colour and density; the rest is kept until Luth saves the file",
    );
    let mut settings = Document::default();
    settings.foreign = settings.foreign.with_environment(*scene.environment()).expect("a scene's is valid");
    Some(kept_settings::to_text(settings, scene, path))
}
