//! Gives the nodes of our own export back what their [records](super::record) say they were.
//!
//! The file may have been through other hands since. So where the record and glTF itself both speak of a thing, such as
//! a mesh or a light, the record counts only as far as it still describes what is in the file.

mod assets;
mod likeness;
mod nodes;

use std::collections::BTreeSet;

use foldhash::HashMap;
use maquette_assets::{Asset, AssetId, Assets, Mesh};
use maquette_scene::components::{
    Animation, Brush, Camera, Collider, DirectionalLight, Foreign, MeshRenderer, Morph, PointLight, Properties, Shape,
    SpotLight,
};
use maquette_scene::file::uuids_in;
use maquette_scene::{Component, ComponentValue, Registry};
use serde::Deserialize;

pub use self::assets::RecordedAssets;
use self::likeness::{Corners, is_near};
pub use self::nodes::NodeRecords;
use self::nodes::RecordedEntity;
use super::{export, optics, schema};
use crate::AssetFile;
use crate::error::Read;
use crate::model_nodes::light_range;

/// The components that a node has if the entity did, so that their absence is somebody's doing.
const OPTICS: [&str; 4] = [Camera::NAME, DirectionalLight::NAME, PointLight::NAME, SpotLight::NAME];
/// Past this many warnings, those that name one entity among thousands are not worth the room.
const MOST_WARNINGS: usize = 100;

pub struct Restorer<'a> {
    file: &'a AssetFile,
    recorded: &'a RecordedAssets,
    registry: &'a Registry,
    /// No other program has written the file again, so what it lacks was taken out on purpose.
    is_as_we_wrote_it: bool,
    /// The entities are to be a scene. A model's keep to the meshes of its file, so that they follow its changes.
    is_scene: bool,
    /// Made on first use, since most files have no records.
    built_in: Option<Assets>,
    /// Whether a mesh of the file looks like a recorded mesh with a recorded material.
    verdicts: HashMap<(AssetId, AssetId, Option<AssetId>), bool>,
}

fn find<T: Component>(components: &[ComponentValue]) -> Option<&T> {
    components.iter().find_map(ComponentValue::get)
}

fn remove<T: Component>(components: &mut Vec<ComponentValue>) {
    components.retain(|value| value.get::<T>().is_none());
}

fn warn(warnings: &mut BTreeSet<String>, text: String) {
    if warnings.len() < MOST_WARNINGS {
        warnings.insert(text);
    }
}

impl<'a> Restorer<'a> {
    pub fn new(
        file: &'a AssetFile,
        recorded: &'a RecordedAssets,
        registry: &'a Registry,
        is_as_we_wrote_it: bool,
        is_scene: bool,
    ) -> Self {
        Self { file, recorded, registry, is_as_we_wrote_it, is_scene, built_in: None, verdicts: HashMap::default() }
    }

    /// An entity's components, from its record and from those that its node gives by itself.
    pub fn restore(
        &mut self,
        RecordedEntity { entity, is_undrawn }: RecordedEntity,
        mut in_file: Vec<ComponentValue>,
        warnings: &mut BTreeSet<String>,
    ) -> Read<Vec<ComponentValue>> {
        let mut recorded = entity.components;
        self.restore_morph(&mut recorded, &mut in_file);
        if !self.restore_drawing(&mut recorded, &mut in_file, is_undrawn)? {
            warn(warnings, format!("\"{}\" is no longer a brush, since its mesh was changed in the file", entity.name));
        }
        for value in &mut in_file {
            let Some(last) = recorded.iter().find(|last| last.name() == value.name()) else { continue };
            if let (Some(last), Some(now)) = (last.get::<Properties>(), value.get::<Properties>()) {
                let all = last.iter().chain(now.iter()).map(|(name, value)| (name, value.clone()));
                *value = ComponentValue::new(Properties::from_iter(all))?;
            } else if let Some(merged) = self.merge_optics(last, value) {
                *value = merged;
            }
        }

        // What is left of the record is what glTF says nothing about.
        recorded.retain(|last| !OPTICS.contains(&last.name()) && !in_file.iter().any(|now| self.clash(last, now)));
        for value in &mut recorded {
            self.check_references(value, warnings)?;
        }
        recorded.append(&mut in_file);
        Ok(recorded)
    }

    fn clash(&self, one: &ComponentValue, other: &ComponentValue) -> bool {
        match (self.registry.get(one.name()), self.registry.get(other.name())) {
            (Ok(one), Ok(other)) => one.name() == other.name() || one.conflicts_with(other),
            _ => false,
        }
    }

    fn mesh(&self, id: AssetId) -> Option<&Mesh> {
        match self.file.asset(id).or_else(|| self.built_in.as_ref()?.get(id)) {
            Some(Asset::Mesh(mesh)) => Some(mesh),
            _ => None,
        }
    }

    /// A node has a weight for each target, where the entity may have left some or all to the mesh.
    /// A model has them all, like any other.
    fn restore_morph(&self, recorded: &mut Vec<ComponentValue>, in_file: &mut Vec<ComponentValue>) {
        let mesh = find::<MeshRenderer>(in_file).and_then(|renderer| self.mesh(renderer.mesh));
        let (Some(mesh), Some(now)) = (mesh, find::<Morph>(in_file)) else { return };
        let last = find::<Morph>(recorded).map_or(&[][..], |morph| &morph.weights);
        if self.is_scene && mesh.morph_weights(last) == now.weights {
            remove::<Morph>(in_file);
        } else {
            remove::<Morph>(recorded);
        }
    }

    /// Keeps the recorded mesh or brush if it looks like the node's mesh, and else that. False if a brush is lost.
    fn restore_drawing(
        &mut self,
        recorded: &mut Vec<ComponentValue>,
        in_file: &mut Vec<ComponentValue>,
        is_undrawn: bool,
    ) -> Read<bool> {
        let shown = find::<MeshRenderer>(in_file).map(|renderer| renderer.mesh);
        let is_unchanged = match (shown, find::<Brush>(recorded), find::<MeshRenderer>(recorded)) {
            (None, ..) => is_undrawn,
            (Some(shown), Some(brush), _) => self.looks_like(shown, &brush.mesh(), None, brush.texture_lock),
            (Some(shown), None, Some(&renderer)) => self.is_scene && self.looks_like_renderer(shown, renderer),
            (Some(_), None, None) => false,
        };
        if is_unchanged {
            remove::<MeshRenderer>(in_file);
            return Ok(true);
        }

        let brush_collided = find::<Brush>(recorded).map(|brush| brush.collides);
        remove::<Brush>(recorded);
        remove::<MeshRenderer>(recorded);
        // A wall that has been reshaped must still be in the way.
        if brush_collided == Some(true) && shown.is_some() && find::<Collider>(recorded).is_none() {
            let mut collider = Collider::default();
            collider.shape = Shape::Mesh { mesh: shown };
            recorded.push(ComponentValue::new(collider)?);
        }
        Ok(brush_collided.is_none())
    }

    fn looks_like_renderer(&mut self, shown: AssetId, renderer: MeshRenderer) -> bool {
        if (shown, None) == (renderer.mesh, renderer.material) {
            return true;
        }
        let key = (shown, renderer.mesh, renderer.material);
        if let Some(&verdict) = self.verdicts.get(&key) {
            return verdict;
        }
        self.built_in.get_or_insert_with(Assets::new);
        let verdict =
            self.mesh(renderer.mesh).is_some_and(|mesh| self.looks_like(shown, mesh, renderer.material, true));
        self.verdicts.insert(key, verdict);
        verdict
    }

    /// `has_own_uvs` is false for a mesh whose texture coordinates follow from where it stands.
    fn looks_like(&self, shown: AssetId, mesh: &Mesh, material: Option<AssetId>, has_own_uvs: bool) -> bool {
        let Some(shown) = self.mesh(shown) else { return false };
        // A material that was missing has been passed over in writing.
        let present = |id: Option<AssetId>| id.filter(|&id| id.is_built_in() || self.file.asset(id).is_some());
        let meaning = |id: Option<AssetId>| self.recorded.material_meant_by(id?);
        let wanted = Corners::of(mesh, |own| meaning(present(material).or(present(own))));
        wanted.matches(&Corners::of(shown, meaning), has_own_uvs)
    }

    /// A recorded camera or light, with each field that has been changed in the file since.
    fn merge_optics(&self, last: &ComponentValue, now: &ComponentValue) -> Option<ComponentValue> {
        // What the file would give, had nobody touched it.
        let untouched = match last.get::<Camera>() {
            Some(camera) => optics::camera(&schema::Camera::deserialize(export::lens(camera)).ok()?),
            None => optics::light(&schema::Light::deserialize(export::light(last)?).ok()?),
        };
        let untouched = untouched.ok()?;
        if untouched == *now {
            return Some(last.clone());
        }
        let [untouched, changed, mut merged] = [&untouched, now, last].map(ComponentValue::to_json);
        let differs = |field: &str| !is_near(&untouched[field], &changed[field]);
        for (field, value) in changed.as_object()? {
            let is_changed = match field.as_str() {
                // A bright colour is written as a dimmer one with more intensity.
                "color" | "intensity" => differs("color") || differs("intensity"),
                // Blender drops a light's range.
                "range" if !self.is_as_we_wrote_it => {
                    let endless = light_range(changed["intensity"].as_f64()? as f32);
                    differs(field) && !is_near(value, &endless.into())
                }
                _ => differs(field),
            };
            if is_changed {
                merged[field] = value.clone();
            }
        }
        self.registry.get(last.name()).ok()?.parse_json(merged).ok()
    }

    /// Warns of what can't be understood or found, and ties unknown data to the assets that it names.
    fn check_references(&self, value: &mut ComponentValue, warnings: &mut BTreeSet<String>) -> Read<()> {
        if let Some(foreign) = value.get::<Foreign>() {
            let mut foreign = foreign.clone();
            for (path, text) in &foreign.entries {
                warn(warnings, format!("unknown component or field `{path:.100}`; it is kept as it is"));
                let named = uuids_in(text).map(AssetId::from_uuid);
                foreign.assets.extend(named.filter(|&id| self.file.asset(id).is_some()));
            }
            *value = ComponentValue::new(foreign)?;
        }
        // An animation's clips are yet to be filled in.
        if value.name() != Animation::NAME {
            value.for_each_asset(|id| {
                if !id.is_nil() && !id.is_built_in() && self.file.asset(id).is_none() {
                    warn(warnings, format!("a `{}` component uses an asset that is not in the file", value.name()));
                }
            });
        }
        Ok(())
    }
}
