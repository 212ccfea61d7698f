//! Bodies and shapes in the extensions `OMI_physics_body` and `OMI_physics_shape`, as Godot reads them.

use glam::Vec3;
use maquette_scene::components::{Motion, RigidBody};
use serde_json::{Value, json};

use super::super::glb::{Glb, number, numbers};
use super::bodies::ExportedBody;
use super::shapes::{BakedForm, BakedShape, ShapeBaker};

pub const BODY: &str = "OMI_physics_body";

/// Godot refuses a mass of zero.
const LEAST_KILOGRAMS: f32 = 0.001;

impl ShapeBaker {
    pub fn add_omi_shape(&mut self, glb: &mut Glb, node: &mut Value, shape: &BakedShape, is_sensor: bool) {
        let (kind, fields) = match &shape.form {
            BakedForm::Box { size } => ("box", json!({"size": numbers(size.to_array())})),
            BakedForm::Sphere { radius } => ("sphere", json!({"radius": number(*radius)})),
            // Godot takes the whole height, whatever the extension's text says.
            BakedForm::Capsule { radius, length } => {
                ("capsule", json!({"radius": number(*radius), "height": number(length + 2.0 * radius)}))
            }
            BakedForm::Hull(mesh) => ("convex", json!({"mesh": self.write_mesh(glb, mesh, None)})),
            BakedForm::Triangles(mesh) => ("trimesh", json!({"mesh": self.write_mesh(glb, mesh, None)})),
        };
        let object = json!({"type": kind, kind: fields});
        let index = *self.omi_shapes.entry(object.to_string()).or_insert_with(|| {
            glb.physics_shapes.push(object);
            glb.physics_shapes.len() - 1
        });
        let role = if is_sensor { "trigger" } else { "collider" };
        glb.extend(node, BODY, json!({role: {"shape": index}}));
    }
}

/// The extension of a body's own node. `shape_nodes` are the indices of the nodes of `shapes`.
pub fn body(body: &ExportedBody, shapes: &[&BakedShape], shape_nodes: &[usize]) -> Value {
    let settings = &body.settings;
    if settings.is_sensor {
        return json!({"trigger": {"nodes": shape_nodes}});
    }
    let motion = match settings.motion {
        // Godot's own addition to the extension, which gives a `CharacterBody3D`.
        _ if body.is_character => json!({"type": "character"}),
        Motion::Static => json!({"type": "static"}),
        Motion::Kinematic => json!({"type": "kinematic"}),
        Motion::Dynamic => dynamic_motion(settings, shapes),
    };
    json!({"motion": motion})
}

/// Godot works out neither the mass nor its centre for a body that it imports.
fn dynamic_motion(settings: &RigidBody, shapes: &[&BakedShape]) -> Value {
    let (mut volume, mut moment) = (0.0, Vec3::ZERO);
    for (part, center) in shapes.iter().map(|shape| shape.bulk()) {
        volume += part;
        moment += center * part;
    }
    let mass = if settings.mass > 0.0 { settings.mass } else { volume * settings.material.density };
    let center = Some(moment / volume).filter(|center| center.is_finite()).unwrap_or_default();
    json!({
        "type": "dynamic",
        "mass": number(mass.clamp(LEAST_KILOGRAMS, f32::MAX)),
        "centerOfMass": numbers(center.to_array()),
        "linearVelocity": numbers(settings.linear_velocity.to_array()),
        "angularVelocity": numbers(settings.angular_velocity.to_array()),
    })
}

/// The fields of a body that are not at their defaults, and that the extension has no place for.
pub fn unread_fields(settings: &RigidBody) -> impl Iterator<Item = &'static str> {
    let default = RigidBody::default();
    let is_simulated = settings.motion == Motion::Dynamic && !settings.is_sensor;
    let fields = [
        ("motion", settings.is_sensor && settings.motion == Motion::Dynamic),
        ("motion_quality", settings.motion_quality != default.motion_quality),
        ("layer", settings.layer > 1),
        ("linear_velocity", !is_simulated && settings.linear_velocity != Vec3::ZERO),
        ("angular_velocity", !is_simulated && settings.angular_velocity != Vec3::ZERO),
        ("gravity_factor", settings.gravity_factor != default.gravity_factor),
        ("linear_damping", settings.linear_damping != default.linear_damping),
        ("angular_damping", settings.angular_damping != default.angular_damping),
        ("material.friction", settings.material.friction != default.material.friction),
        ("material.restitution", settings.material.restitution != default.material.restitution),
    ];
    fields.into_iter().filter(|(_, is_unread)| *is_unread).map(|(field, _)| field)
}
