//! Cameras, lights and physics, both ways. Each type lists its plain fields once, as a table that is read or written.
//!
//! Luth's boxes, spheres and capsules ignore their entity's scale and ours follow it, so sizes and offsets are
//! divided by the world scale on the way in and multiplied on the way out.

use glam::{Mat3A, Quat, Vec3};
use maquette_assets::AssetId;
use maquette_scene::components::{
    Camera, CharacterController, Collider, DirectionalLight, Motion, MotionQuality, PointLight, Projection, RigidBody,
    Shape, SpotLight,
};
use maquette_scene::{Component, Transform};
use serde_json::{Value, json};

use super::fields::JsonFields;
use super::physics_material;
use crate::error::Read;
use crate::gltf::export::{number, numbers};

/// One of our fields, and Luth's default for it.
pub enum LuthField<'a> {
    Number(&'a mut f32, f32),
    Vector(&'a mut Vec3, Vec3),
    Flag(&'a mut bool, bool),
    Layer(&'a mut u8),
}
use LuthField::{Flag, Layer, Number, Vector};

/// A component that Luth has too.
pub trait LuthComponent: Component + Copy {
    const KEY: &'static str;

    /// The fields that differ only by name. Which they are may depend on what [`Self::read_rest`] has read.
    fn table(&mut self) -> Vec<(&'static str, LuthField<'_>)>;

    fn read_rest(&mut self, _: JsonFields) -> Read<()> {
        Ok(())
    }

    fn write_rest(&self) -> Value {
        json!({})
    }

    /// Limits the values that Luth stores as they are and limits when it uses them.
    fn clamp(&mut self) {}

    fn read(fields: JsonFields) -> Read<Self> {
        let mut component = Self::default();
        component.read_rest(fields)?;
        for (key, field) in component.table() {
            match field {
                Number(value, default) => *value = fields.number(key, default)?,
                Vector(value, default) => *value = fields.vector(key, default)?,
                Flag(value, default) => *value = fields.flag(key, default)?,
                Layer(value) => *value = fields.integer(key, 1)?.min(u8::MAX.into()) as u8,
            }
        }
        component.clamp();
        Ok(component)
    }

    fn write(mut self) -> Value {
        let mut object = self.write_rest();
        for (key, field) in self.table() {
            object[key] = match field {
                Number(value, _) => number(*value),
                Vector(value, _) => numbers(value.to_array()),
                Flag(value, _) => (*value).into(),
                Layer(value) => (*value).into(),
            };
        }
        object
    }
}

impl LuthComponent for Camera {
    const KEY: &'static str = "camera";

    fn table(&mut self) -> Vec<(&'static str, LuthField<'_>)> {
        let (near, far) = match self.projection {
            Projection::Orthographic => (("orthographicNear", -1.0), ("orthographicFar", 1.0)),
            _ => (("nearClip", 0.01), ("farClip", 1000.0)),
        };
        vec![
            ("verticalFOV", Number(&mut self.fov, 45.0)),
            ("orthographicSize", Number(&mut self.ortho_height, 10.0)),
            (near.0, Number(&mut self.near, near.1)),
            (far.0, Number(&mut self.far, far.1)),
        ]
    }

    fn read_rest(&mut self, fields: JsonFields) -> Read<()> {
        let is_orthographic = fields.integer("projection", 0)? == 1;
        self.projection = if is_orthographic { Projection::Orthographic } else { Projection::Perspective };
        Ok(())
    }

    fn write_rest(&self) -> Value {
        json!({"projection": u8::from(self.projection == Projection::Orthographic)})
    }
}

fn glow<'a>(color: &'a mut Vec3, intensity: &'a mut f32) -> Vec<(&'static str, LuthField<'a>)> {
    vec![("color", Vector(color, Vec3::ONE)), ("intensity", Number(intensity, 1.0))]
}

impl LuthComponent for DirectionalLight {
    const KEY: &'static str = "directionalLight";

    fn table(&mut self) -> Vec<(&'static str, LuthField<'_>)> {
        let mut table = glow(&mut self.color, &mut self.intensity);
        table.extend([
            ("castShadows", Flag(&mut self.cast_shadows, true)),
            ("shadowDistance", Number(&mut self.shadow_distance, 200.0)),
            ("splitLambda", Number(&mut self.split_lambda, 0.5)),
        ]);
        table
    }

    fn read_rest(&mut self, fields: JsonFields) -> Read<()> {
        // One number, or one for each cascade.
        self.shadow_bias = match fields.0["shadowBias"].is_array() {
            true => fields.array("shadowBias")?.map_or(0.005, |[first]| first),
            false => fields.number("shadowBias", 0.005)?,
        };
        Ok(())
    }

    fn write_rest(&self) -> Value {
        json!({"shadowBias": number(self.shadow_bias)})
    }

    fn clamp(&mut self) {
        self.split_lambda = self.split_lambda.clamp(0.0, 1.0);
    }
}

impl LuthComponent for PointLight {
    const KEY: &'static str = "pointLight";

    fn table(&mut self) -> Vec<(&'static str, LuthField<'_>)> {
        let mut table = glow(&mut self.color, &mut self.intensity);
        table.push(("range", Number(&mut self.range, 350.0)));
        table
    }
}

impl LuthComponent for SpotLight {
    const KEY: &'static str = "spotLight";

    fn table(&mut self) -> Vec<(&'static str, LuthField<'_>)> {
        let mut table = glow(&mut self.color, &mut self.intensity);
        table.extend([
            ("range", Number(&mut self.range, 350.0)),
            ("innerCone", Number(&mut self.inner_angle, 25.0)),
            ("outerCone", Number(&mut self.outer_angle, 45.0)),
        ]);
        table
    }

    fn clamp(&mut self) {
        for angle in [&mut self.inner_angle, &mut self.outer_angle] {
            *angle = angle.clamp(0.0, 90.0);
        }
    }
}

const MOTIONS: [(&str, Motion); 3] =
    [("Static", Motion::Static), ("Kinematic", Motion::Kinematic), ("Dynamic", Motion::Dynamic)];

impl LuthComponent for RigidBody {
    const KEY: &'static str = "rigidBody";

    fn table(&mut self) -> Vec<(&'static str, LuthField<'_>)> {
        vec![
            ("layer", Layer(&mut self.layer)),
            ("isSensor", Flag(&mut self.is_sensor, false)),
            ("linearVelocity", Vector(&mut self.linear_velocity, Vec3::ZERO)),
            ("angularVelocity", Vector(&mut self.angular_velocity, Vec3::ZERO)),
            ("gravityFactor", Number(&mut self.gravity_factor, 1.0)),
            ("linearDamping", Number(&mut self.linear_damping, 0.05)),
            ("angularDamping", Number(&mut self.angular_damping, 0.05)),
        ]
    }

    fn read_rest(&mut self, fields: JsonFields) -> Read<()> {
        let motion = fields.text("motion", "")?;
        self.motion = MOTIONS.iter().find(|(name, _)| *name == motion).map_or(Motion::Dynamic, |(_, motion)| *motion);
        let sweeps = fields.text("motionQuality", "")? == "LinearCast";
        self.motion_quality = if sweeps { MotionQuality::Continuous } else { MotionQuality::Discrete };
        self.mass = fields.number("mass", 0.0)?.max(0.0);
        Ok(())
    }

    fn write_rest(&self) -> Value {
        json!({
            "motion": MOTIONS.iter().find(|(_, motion)| *motion == self.motion).map(|(name, _)| name),
            "motionQuality": if self.motion_quality == MotionQuality::Continuous { "LinearCast" } else { "Discrete" },
            "mass": number(self.mass),
            "startActive": true,
            "materialUUID": physics_material::uuid_of(self.material),
        })
    }
}

impl LuthComponent for CharacterController {
    const KEY: &'static str = "characterController";

    fn table(&mut self) -> Vec<(&'static str, LuthField<'_>)> {
        vec![
            ("maxSlopeAngleDeg", Number(&mut self.max_slope_angle, 45.0)),
            ("mass", Number(&mut self.mass, 70.0)),
            ("maxStrength", Number(&mut self.max_strength, 100.0)),
            ("characterPadding", Number(&mut self.padding, 0.02)),
            ("predictiveContactDistance", Number(&mut self.predictive_contact_distance, 0.1)),
            ("penetrationRecoverySpeed", Number(&mut self.penetration_recovery_speed, 1.0)),
            ("layer", Layer(&mut self.layer)),
            ("gravityFactor", Number(&mut self.gravity_factor, 1.0)),
            ("moveSpeed", Number(&mut self.move_speed, 5.0)),
            ("jumpSpeed", Number(&mut self.jump_speed, 6.0)),
        ]
    }
}

/// How much the entity stretches each axis of a frame within it. A collapsed axis counts as unscaled.
fn stretch(world_from_entity: Mat3A, entity_from_frame: Quat) -> Vec3 {
    let length = |axis: Vec3| (world_from_entity * (entity_from_frame * axis)).length();
    Vec3::from(Vec3::AXES.map(length)).map(|length| if length > 1e-12 && length.is_finite() { length } else { 1.0 })
}

/// The collider with its sizes and offset passed through `apply`, each with the scale that acts on it.
fn rescaled(mut collider: Collider, world_from_entity: Mat3A, apply: fn(f32, f32) -> f32) -> Collider {
    let each = |value: Vec3, scale: Vec3| Vec3::from([0, 1, 2].map(|axis| apply(value[axis], scale[axis])));
    let scale = stretch(world_from_entity, Transform::IDENTITY.with_rotation(collider.rotation).quat());
    collider.offset = each(collider.offset, stretch(world_from_entity, Quat::IDENTITY));
    match &mut collider.shape {
        Shape::Box { half_extents } => *half_extents = each(*half_extents, scale),
        Shape::Sphere { radius } => *radius = apply(*radius, scale.max_element()),
        Shape::Capsule { radius, half_height } => {
            (*radius, *half_height) = (apply(*radius, scale.x.max(scale.z)), apply(*half_height, scale.y));
        }
        _ => {}
    }
    collider
}

pub fn read_collider(
    fields: JsonFields,
    world_from_entity: Mat3A,
    mesh: impl FnOnce(JsonFields) -> Read<Option<AssetId>>,
) -> Read<Collider> {
    let size = |shape, key| Read::Ok(fields.within(shape, |shape| shape.number(key, 0.5))?.unwrap_or(0.5).max(0.0));
    let mut collider = Collider::default();
    collider.offset = fields.vector("localOffset", Vec3::ZERO)?;
    collider.rotation = Transform::IDENTITY.with_quat(fields.rotation("localRotation")?).rotation;
    collider.shape = match fields.text("type", "Box")? {
        "Sphere" => Shape::Sphere { radius: size("sphere", "radius")? },
        "Capsule" => Shape::Capsule { radius: size("capsule", "radius")?, half_height: size("capsule", "halfHeight")? },
        "ConvexHullRef" => Shape::Hull { mesh: fields.within("meshRef", mesh)?.flatten() },
        "MeshRef" => Shape::Mesh { mesh: fields.within("meshRef", mesh)?.flatten() },
        _ => {
            let half = Vec3::splat(0.5);
            let half_extents = fields.within("box", |shape| shape.vector("halfExtents", half))?.unwrap_or(half);
            Shape::Box { half_extents: half_extents.max(Vec3::ZERO) }
        }
    };
    Ok(rescaled(collider, world_from_entity, |size, scale| size / scale))
}

/// `mesh_ref` names a shape's mesh, or for `None` the one that the entity draws.
pub fn write_collider(
    collider: Collider,
    world_from_entity: Mat3A,
    mesh_ref: impl FnOnce(Option<AssetId>) -> Value,
) -> Option<Value> {
    let collider = rescaled(collider, world_from_entity, |size, scale| size * scale);
    let (kind, key, shape) = match collider.shape {
        Shape::Box { half_extents } => ("Box", "box", json!({"halfExtents": numbers(half_extents.to_array())})),
        Shape::Sphere { radius } => ("Sphere", "sphere", json!({"radius": number(radius)})),
        Shape::Capsule { radius, half_height } => {
            ("Capsule", "capsule", json!({"radius": number(radius), "halfHeight": number(half_height)}))
        }
        Shape::Hull { mesh } => ("ConvexHullRef", "meshRef", mesh_ref(mesh)),
        Shape::Mesh { mesh } => ("MeshRef", "meshRef", mesh_ref(mesh)),
        _ => return None,
    };
    let [x, y, z, w] = Transform::IDENTITY.with_rotation(collider.rotation).quat().to_array();
    Some(
        json!({"type": kind, key: shape, "localOffset": numbers(collider.offset.to_array()), "localRotation": numbers([w, x, y, z])}),
    )
}
