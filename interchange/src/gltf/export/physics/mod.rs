//! Bodies and colliders in an export.
//!
//! Engines don't scale bodies or shapes. So each collider is [baked](shapes) to the size that it has in the world, and
//! becomes a node of its own with no scale, directly below its body's. `omi` and `avian` then say it in an engine's words.

pub(super) mod avian;
pub(super) mod bodies;
pub(super) mod omi;
pub(super) mod shapes;

use glam::{Affine3A, Vec3};
use maquette_assets::AssetId;
use maquette_scene::components::{Brush, RigidBody};
use maquette_scene::{EntityId, SceneRead};
use serde_json::{Value, json};

use super::GltfWriter;

impl GltfWriter<'_> {
    /// In a plain export, the node for an entity's collider, if it is a brush that has one. It is a static body by itself.
    pub(super) fn brush_collider(&mut self, id: EntityId) -> Option<Value> {
        let scene = self.scene;
        scene.get::<Brush>(id).filter(|brush| brush.collides && scene.inherited_flags(id).active)?;
        let axes = scene.precise_world(Some(id)).matrix3;
        let scale = Vec3::from([axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.length() as f32));
        let shape = self.shapes.bake(scene, id, Affine3A::from_scale(scale), false).ok()?;

        let nearest_body = [id].into_iter().chain(scene.ancestors(id)).find_map(|above| scene.get::<RigidBody>(above));
        let is_sensor = nearest_body.is_some_and(|body| body.is_sensor);
        let mut node = shape.node(scene.name(id), scale);
        let meshes_before = self.shapes.meshes_written();
        self.shapes.add_omi_shape(&mut self.glb, &mut node, &shape, is_sensor);
        if self.shapes.meshes_written() > meshes_before {
            // That list has an entry for each mesh of the file, and this one is no asset.
            self.surfaces.order.push(AssetId::random());
        }
        if !is_sensor {
            node["extensions"][omi::BODY]["motion"] = json!({"type": "static"});
        }
        Some(node)
    }
}
