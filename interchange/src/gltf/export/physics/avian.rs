//! Bodies and shapes as components of Avian, the physics engine for Bevy. Skein knows each by its type's full path.

use glam::Vec3;
use maquette_scene::components::{Motion, MotionQuality, RigidBody};
use serde_json::{Value, json};

use super::super::glb::{Glb, number, numbers};
use super::shapes::{BakedForm, BakedMesh, BakedShape, ShapeBaker};

/// A hull of more points than this is a mesh of the file, which copies share, and not a list in each node.
const MOST_LISTED_POINTS: usize = 64;

const CONSTRUCTOR: &str = "collision::collider::constructor::ColliderConstructor";

fn component(path: &str, value: impl Into<Value>) -> Value {
    json!({format!("avian3d::{path}"): value.into()})
}

/// Bevy's loader ignores `KHR_node_visibility`.
pub fn hidden() -> Value {
    json!({"bevy_camera::visibility::Visibility": "Hidden"})
}

/// The components of a body's own node.
pub fn body(settings: &RigidBody, is_active: bool) -> Vec<Value> {
    let motion = match settings.motion {
        Motion::Static => "Static",
        Motion::Kinematic => "Kinematic",
        Motion::Dynamic => "Dynamic",
    };
    let mut list = Vec::new();
    let mut add = |name: &str, value: Value| list.push(component(&format!("dynamics::{name}"), value));
    add("rigid_body::RigidBody", motion.into());
    if !is_active {
        add("rigid_body::RigidBodyDisabled", json!({}));
    }
    let velocities = [("LinearVelocity", settings.linear_velocity), ("AngularVelocity", settings.angular_velocity)];
    for (name, velocity) in velocities {
        if velocity != Vec3::ZERO && settings.motion != Motion::Static {
            add(&format!("rigid_body::{name}"), numbers(velocity.to_array()));
        }
    }
    if settings.motion == Motion::Dynamic {
        add("rigid_body::GravityScale", number(settings.gravity_factor));
        add("rigid_body::LinearDamping", number(settings.linear_damping));
        add("rigid_body::AngularDamping", number(settings.angular_damping));
        if settings.mass > 0.0 {
            add("rigid_body::mass_properties::components::Mass", number(settings.mass));
            // Or the colliders' masses would be added to it.
            add("rigid_body::mass_properties::components::NoAutoMass", json!({}));
        }
        if settings.motion_quality == MotionQuality::Continuous {
            add("ccd::SweptCcd", json!({}));
        }
    }

    // Colliders take these from their body. The rules of combining are those of Play.
    let friction = number(settings.material.friction);
    add(
        "rigid_body::physics_material::Friction",
        json!({"dynamic_coefficient": friction, "static_coefficient": friction, "combine_rule": "GeometricMean"}),
    );
    add(
        "rigid_body::physics_material::Restitution",
        json!({"coefficient": number(settings.material.restitution), "combine_rule": "Max"}),
    );
    list
}

/// What a collider has besides its shape.
fn collider_settings(settings: &RigidBody, is_active: bool) -> Vec<Value> {
    let mut list = Vec::new();
    if settings.motion == Motion::Dynamic {
        let density = number(settings.material.density);
        list.push(component("dynamics::rigid_body::mass_properties::components::collider::ColliderDensity", density));
    }
    if settings.is_sensor {
        list.push(component("collision::collider::Sensor", json!({})));
        list.push(component("collision::collision_events::CollisionEventsEnabled", json!({})));
    }
    // By default a collider is on the first bit and meets all, as our layers 0 and 1 do.
    if settings.layer > 1 {
        let own = 1_u32 << settings.layer.min(31);
        let layers = json!({"memberships": own, "filters": own | 1});
        list.push(component("collision::collider::layers::CollisionLayers", layers));
    }
    if !is_active {
        list.push(component("collision::collider::ColliderDisabled", json!({})));
    }
    list
}

impl ShapeBaker {
    pub fn add_avian_shape(
        &mut self,
        glb: &mut Glb,
        node: &mut Value,
        shape: &BakedShape,
        settings: &RigidBody,
        is_active: bool,
    ) {
        let mut list = collider_settings(settings, is_active);
        let constructor = match &shape.form {
            BakedForm::Box { size } => {
                json!({"Cuboid": {"x_length": number(size.x), "y_length": number(size.y), "z_length": number(size.z)}})
            }
            BakedForm::Sphere { radius } => json!({"Sphere": {"radius": number(*radius)}}),
            BakedForm::Capsule { radius, length } => {
                json!({"Capsule": {"radius": number(*radius), "height": number(*length)}})
            }
            BakedForm::Hull(mesh) if mesh.points.len() <= MOST_LISTED_POINTS => {
                let points: Value = mesh.points.iter().map(|point| numbers(point.to_array())).collect();
                json!({"ConvexHull": {"points": points}})
            }
            BakedForm::Hull(mesh) => return self.add_avian_mesh(glb, node, mesh, "ConvexHullFromMesh", list),
            BakedForm::Triangles(mesh) => return self.add_avian_mesh(glb, node, mesh, "TrimeshFromMesh", list),
        };
        list.push(component(CONSTRUCTOR, constructor));
        node["extras"] = json!({"skein": list});
    }

    /// Bevy makes a child of the node for the mesh. The collider has to be on that, so its components go on the mesh.
    fn add_avian_mesh(
        &mut self,
        glb: &mut Glb,
        node: &mut Value,
        mesh: &BakedMesh,
        constructor: &str,
        mut list: Vec<Value>,
    ) {
        list.push(component(CONSTRUCTOR, constructor));
        let index = self.write_mesh(glb, mesh, Some(json!({"skein": list})));
        node["mesh"] = index.into();
        node["extras"] = json!({"skein": [hidden()]});
        glb.extend(node, "KHR_node_visibility", json!({"visible": false}));
    }
}
