//! A node's `extras`: the entity's properties, and those of its components that the engine has no object for.

use maquette_scene::components::{
    Animation, Brush, Camera, Collider, DirectionalLight, Foreign, Layer, MeshRenderer, Morph, PointLight, Properties,
    RigidBody, Skeleton, SpotLight,
};
use maquette_scene::{Component, EntityId, SceneRead};
use serde_json::{Map, Value, json};

use super::super::physics::omi;
use super::super::{number, numbers};
use super::EngineExport;
use crate::Engine;

/// These become the engine's own objects.
const NOT_DATA: &[&str] = &[
    Animation::NAME,
    Brush::NAME,
    Camera::NAME,
    Collider::NAME,
    DirectionalLight::NAME,
    MeshRenderer::NAME,
    Morph::NAME,
    PointLight::NAME,
    Properties::NAME,
    RigidBody::NAME,
    Skeleton::NAME,
    SpotLight::NAME,
];

impl EngineExport<'_, '_> {
    /// `skein` is what the node has for Skein so far. The game's components follow that, so they win.
    pub(super) fn add_extras(&mut self, id: EntityId, node: &mut Value, mut skein: Vec<Value>) {
        let scene = self.scene;
        let mut extras = Map::new();
        for (name, value) in scene.get::<Properties>(id).into_iter().flat_map(Properties::iter) {
            match value {
                // As a file from Blender may have brought it.
                Value::Array(list) if name == "skein" && self.engine == Engine::Bevy => skein.extend_from_slice(list),
                _ => _ = extras.insert(name.to_owned(), value.clone()),
            }
        }

        let mut components = Map::new();
        let kinds = scene.component_types(id).filter(|kind| !kind.is_internal() && !NOT_DATA.contains(&kind.name()));
        for (kind, value) in kinds.filter_map(|kind| Some((kind, scene.component(id, kind.name())?))) {
            if self.is_for_skein(id, value.name())
                && let Some(readable) = self.with_stand_ins(id, kind, &value)
            {
                skein.push(json!({value.name(): readable}));
            } else {
                components.insert(value.name().to_owned(), value.to_json());
            }
        }
        if self.engine == Engine::Godot && self.note_unread_fields(id) {
            components
                .extend(scene.component(id, RigidBody::NAME).map(|body| (body.name().to_owned(), body.to_json())));
        }
        self.add_unread_settings(id, &mut components);
        if scene.has::<Foreign>(id) {
            self.losses.note(id, "components and fields that this editor does not know are left out");
        }

        let uuid = scene.uuid(id);
        let is_referred = self.referred.contains(&uuid);
        let ours = [
            ("skein", (!skein.is_empty()).then(|| skein.into())),
            ("components", (!components.is_empty()).then(|| components.into())),
            ("uuid", is_referred.then(|| json!(uuid))),
            ("stand_in", (is_referred && self.engine == Engine::Bevy).then(|| self.stand_in(id).into())),
        ];
        for (key, value) in ours {
            if value.and_then(|value| extras.insert(key.to_owned(), value)).is_some() {
                self.losses.note(id, format!("the property \"{key}\" is left out, since the export needs that name"));
            }
        }
        if !extras.is_empty() {
            node["extras"] = extras.into();
        }
    }

    /// Notes what the engine won't make of a component.
    fn is_for_skein(&mut self, id: EntityId, name: &str) -> bool {
        if self.engine == Engine::Godot {
            // A game's own component is data there by nature, but these did something in Play.
            if ["character_controller", "sensor_switch"].contains(&name) {
                self.losses.note(id, format!("Godot has no {name}; its fields are in the node's metadata"));
            }
            return false;
        }
        if !name.contains("::") {
            self.losses.note(id, format!("Bevy has no type for {name}; its fields are in the node's GltfExtras"));
            return false;
        }
        true
    }

    /// Adds as data what the engine's importer passes over, so that a game can apply it.
    fn add_unread_settings(&mut self, id: EntityId, components: &mut Map<String, Value>) {
        let (scene, engine) = (self.scene, self.engine);
        if let Some(layer) = scene.get::<Layer>(id) {
            components.insert(Layer::NAME.to_owned(), json!({"name": layer.name}));
        }
        if let Some(animation) = scene.get::<Animation>(id).filter(|animation| animation.playing)
            && let Some(clip) = animation.clip.and_then(|clip| scene.assets().name(clip))
        {
            let settings = json!({"clip": clip, "looping": animation.looping, "speed": number(animation.speed)});
            components.insert(Animation::NAME.to_owned(), settings);
            self.losses.note(id, format!("{engine} starts no clip by itself; the one to play is in the node's extras"));
        }
        if let Some(mesh) = scene.get::<MeshRenderer>(id).and_then(|it| scene.assets().mesh(it.mesh)) {
            let weights = mesh.morph_weights(scene.get::<Morph>(id).map_or(&[], |morph| &morph.weights));
            let imported = match engine {
                Engine::Bevy => mesh.morph_weights(&[]),
                Engine::Godot => vec![0.0; weights.len()],
            };
            if weights != imported {
                components.insert(Morph::NAME.to_owned(), json!({"weights": numbers(weights)}));
                self.losses.note(id, format!("{engine} does not read a node's morph weights; they are in its extras"));
            }
        }
    }

    /// Returns whether a body has any fields that Godot won't read.
    fn note_unread_fields(&mut self, id: EntityId) -> bool {
        let mut has_any = false;
        for field in self.scene.get(id).into_iter().flat_map(omi::unread_fields) {
            self.losses.note(id, format!("Godot does not read rigid_body.{field}; it is in the node's metadata"));
            has_any = true;
        }
        has_any
    }
}
