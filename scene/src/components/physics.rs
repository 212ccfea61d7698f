//! What a physics system needs to know about an entity.

use glam::Vec3;
use maquette_assets::{AssetId, AssetKind};
use serde::{Deserialize, Serialize};

use crate::{Component, EntityRef, Hint};

const LAYER: Hint =
    Hint::new("layer").help("Layers 0 and 1 meet every layer. Two different higher ones pass through each other.");

/// The shape with which an entity collides. It follows the entity's world transform, scale included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Collider {
    /// The shape.
    pub shape: Shape,
    /// The shape's centre in the entity's space.
    pub offset: Vec3,
    /// The shape's rotation in the entity's space, in Euler degrees.
    pub rotation: Vec3,
}

/// The shape of a [`Collider`]. Sizes are in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// A box.
    Box {
        /// Half of each edge.
        half_extents: Vec3,
    },
    /// A ball.
    Sphere {
        /// Its radius.
        radius: f32,
    },
    /// A cylinder along Y with round caps.
    Capsule {
        /// Its radius.
        radius: f32,
        /// Half its height, without the caps.
        half_height: f32,
    },
    /// The convex hull of a mesh.
    Hull {
        /// The mesh; with none, what the entity and its descendants draw.
        mesh: Option<AssetId>,
    },
    /// A mesh's own triangles. Not for dynamic bodies.
    Mesh {
        /// The mesh; with none, what the entity and its descendants draw.
        mesh: Option<AssetId>,
    },
}

impl Default for Shape {
    fn default() -> Self {
        Self::Box { half_extents: Vec3::splat(0.5) }
    }
}

impl Component for Collider {
    const NAME: &'static str = "collider";
    const HINTS: &'static [Hint] = &[
        Hint::new("half_extents").at_least(0.0).initial(0.5).unit("m"),
        Hint::new("radius").at_least(0.0).initial(0.5).unit("m"),
        Hint::new("half_height").at_least(0.0).initial(0.5).unit("m").help("Half the height, without the caps."),
        Hint::new("mesh").asset(AssetKind::Mesh).help("With none, what the entity and its descendants draw."),
        Hint::new("offset").unit("m"),
        Hint::new("rotation").unit("°"),
    ];
}

/// Makes a simulated body of an entity's [`Collider`], and of those below it that have no nearer body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RigidBody {
    /// What moves it.
    pub motion: Motion,
    /// How carefully its collisions are found.
    pub motion_quality: MotionQuality,
    /// Its collision layer. Layers 0 and 1 meet every layer; two different higher ones pass through each other.
    pub layer: u8,
    /// It reports overlaps and blocks nothing.
    pub is_sensor: bool,
    /// Kilograms; 0 takes the material's density times the shape's volume.
    pub mass: f32,
    /// Its speed at the start, in metres a second.
    pub linear_velocity: Vec3,
    /// Its spin at the start, in radians a second.
    pub angular_velocity: Vec3,
    /// Scales gravity.
    pub gravity_factor: f32,
    /// How quickly it slows down, if it is dynamic.
    pub linear_damping: f32,
    /// How quickly it stops spinning, if it is dynamic.
    pub angular_damping: f32,
    /// What it is made of.
    pub material: PhysicsMaterial,
}

/// What moves a [`RigidBody`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Motion {
    /// Nothing does.
    Static,
    /// Its transform or its velocities do; it pushes others and is never pushed.
    Kinematic,
    /// Forces and collisions do.
    Dynamic,
}

/// How carefully the collisions of a [`RigidBody`] are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MotionQuality {
    /// Along its path for static bodies, and at each step's end for moving ones, which it can pass through if fast.
    Discrete,
    /// All along its path.
    Continuous,
}

/// The surface and density of a [`RigidBody`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PhysicsMaterial {
    /// 0 is ice.
    pub friction: f32,
    /// The share of its speed that it keeps in a bounce.
    pub restitution: f32,
    /// Kilograms a cubic metre.
    pub density: f32,
}

impl Default for PhysicsMaterial {
    fn default() -> Self {
        Self { friction: 0.5, restitution: 0.0, density: 1000.0 }
    }
}

impl Default for RigidBody {
    fn default() -> Self {
        Self {
            motion: Motion::Dynamic,
            motion_quality: MotionQuality::Discrete,
            layer: 1,
            is_sensor: false,
            mass: 0.0,
            linear_velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            gravity_factor: 1.0,
            linear_damping: 0.05,
            angular_damping: 0.05,
            material: PhysicsMaterial::default(),
        }
    }
}

impl Component for RigidBody {
    const NAME: &'static str = "rigid_body";
    const HINTS: &'static [Hint] = &[
        Hint::new("mass").at_least(0.0).unit("kg").help("0 takes the density times the shape's volume."),
        LAYER,
        Hint::new("linear_velocity").unit("m/s"),
        Hint::new("angular_velocity").unit("rad/s"),
        Hint::new("linear_damping").at_least(0.0).help("Only a dynamic body slows down."),
        Hint::new("angular_damping").at_least(0.0).help("Only a dynamic body slows down."),
        Hint::new("friction").at_least(0.0),
        Hint::new("restitution").range(0.0, 1.0),
        Hint::new("density").at_least(0.0).unit("kg/m³"),
    ];
}

/// Makes an entity with a capsule [`Collider`] walk, climb and jump.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CharacterController {
    /// The steepest slope that it can walk up, in degrees.
    pub max_slope_angle: f32,
    /// Kilograms.
    pub mass: f32,
    /// The most force with which it pushes bodies, in newtons.
    pub max_strength: f32,
    /// The gap that it keeps to other shapes, in metres.
    pub padding: f32,
    /// How far beyond its padding it looks for contacts, in metres, so as to give way before a moving body hits it.
    pub predictive_contact_distance: f32,
    /// The share of an overlap that it backs out of in one step.
    pub penetration_recovery_speed: f32,
    /// The highest ledge that it walks up, or down without leaving the ground, in metres.
    pub step_height: f32,
    /// Its collision layer, as for a [`RigidBody`].
    pub layer: u8,
    /// Scales gravity.
    pub gravity_factor: f32,
    /// Metres a second.
    pub move_speed: f32,
    /// Its upward speed at the start of a jump, in metres a second.
    pub jump_speed: f32,
}

impl Default for CharacterController {
    fn default() -> Self {
        Self {
            max_slope_angle: 45.0,
            mass: 70.0,
            max_strength: 100.0,
            padding: 0.02,
            predictive_contact_distance: 0.1,
            penetration_recovery_speed: 1.0,
            step_height: 0.35,
            layer: 1,
            gravity_factor: 1.0,
            move_speed: 5.0,
            jump_speed: 6.0,
        }
    }
}

impl Component for CharacterController {
    const NAME: &'static str = "character_controller";
    const EXCLUDES: &'static [&'static str] = &[RigidBody::NAME];
    const HINTS: &'static [Hint] = &[
        Hint::new("max_slope_angle").range(0.0, 90.0).unit("°"),
        Hint::new("mass").at_least(0.0).unit("kg"),
        Hint::new("max_strength").at_least(0.0).unit("N"),
        Hint::new("padding").at_least(0.0).unit("m"),
        Hint::new("predictive_contact_distance")
            .at_least(0.0)
            .unit("m")
            .help("How far off it sees a moving wall coming, and gives way."),
        Hint::new("penetration_recovery_speed").at_least(0.0),
        Hint::new("step_height").at_least(0.0).unit("m").help("The highest ledge that it walks up or down."),
        LAYER,
        Hint::new("move_speed").at_least(0.0).unit("m/s"),
        Hint::new("jump_speed").at_least(0.0).unit("m/s"),
    ];
}

/// Makes a sensor show a hidden entity, or hide a shown one, while any body or character is in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SensorSwitch {
    /// The entity whose `active` flag is flipped.
    pub target: Option<EntityRef>,
    /// It stays flipped when the sensor is empty again.
    pub once: bool,
}

impl Component for SensorSwitch {
    const NAME: &'static str = "sensor_switch";
    const HINTS: &'static [Hint] = &[
        Hint::new("target").help("Shown if it is hidden, or else hidden, while something is in this sensor."),
        Hint::new("once").help("The target stays that way when the sensor is empty again."),
    ];
}
