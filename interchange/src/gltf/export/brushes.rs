//! The colliders of brushes, in the extensions `OMI_physics_body` and `OMI_physics_shape`, which Godot reads.
//!
//! Each is a child of its brush's node, since Godot drops the mesh of a node that has physics too.

use glam::Vec3;
use maquette_assets::{AssetId, Mesh, MeshData};
use maquette_scene::components::{Brush, RigidBody};
use maquette_scene::{EntityId, SceneRead};
use serde_json::{Value, json};

use super::{GltfWriter, numbers};

impl GltfWriter<'_> {
    /// The node for an entity's collider, if it is a brush that has one. `drawn` is the index of its mesh, if it has that.
    pub(super) fn brush_collider(&mut self, id: EntityId, drawn: Option<u64>) -> Option<Value> {
        let scene = self.scene;
        let brush = scene.get::<Brush>(id).filter(|brush| brush.collides && scene.inherited_flags(id).active)?;
        // Engines don't scale bodies. So the node undoes the scale that it inherits, and the shape has that baked in.
        let axes = scene.precise_world(Some(id)).matrix3;
        let scale = Vec3::from([axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.length() as f32));
        if !scale.is_finite() || !scale.recip().is_finite() {
            return None;
        }
        let mut node = json!({"name": format!("{} collider", scene.name(id))});
        if scale != Vec3::ONE {
            node["scale"] = numbers(scale.recip().to_array());
        }

        let mesh = brush.mesh();
        let shape = if brush.is_box() {
            node["translation"] = numbers(mesh.bounds().center().to_array());
            json!({"type": "box", "box": {"size": numbers((mesh.bounds().half_extents() * 2.0 * scale).to_array())}})
        } else {
            let index = match drawn.filter(|_| scale == Vec3::ONE) {
                Some(drawn) => drawn as usize,
                None => self.scaled_hull(&mesh, scale)?,
            };
            json!({"type": "convex", "convex": {"mesh": index}})
        };
        let reference = json!({"shape": self.glb.physics_shapes.len()});
        self.glb.physics_shapes.push(shape);

        let nearest_body = [id].into_iter().chain(scene.ancestors(id)).find_map(|above| scene.get::<RigidBody>(above));
        let body = match nearest_body.is_some_and(|body| body.is_sensor) {
            true => json!({"trigger": reference}),
            false => json!({"motion": {"type": "static"}, "collider": reference}),
        };
        self.glb.extend(&mut node, "OMI_physics_body", body);
        Some(node)
    }

    fn scaled_hull(&mut self, mesh: &Mesh, scale: Vec3) -> Option<usize> {
        let mut data = MeshData::clone(mesh);
        for position in &mut data.positions {
            *position *= scale;
        }
        // The writer tells meshes apart by their ids, and this one is no asset.
        Some(self.surfaces.mesh(&mut self.glb, AssetId::random(), &Mesh::new(data).ok()?, None, false))
    }
}
