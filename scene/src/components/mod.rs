//! The built-in components. They are plain data; the crates that draw and simulate give them their effect.

mod animation;
mod brush;
mod brush_faces;
mod camera;
mod foreign;
mod layer;
mod light;
mod mesh;
mod physics;
mod properties;

pub use animation::{Animation, Binding, Morph, Skeleton};
pub use brush::Brush;
#[doc(hidden)]
pub use brush_faces::default_of_face_field;
pub use camera::{Camera, Projection};
pub use foreign::{Foreign, Residue};
pub use layer::Layer;
pub use light::{DirectionalLight, PointLight, SpotLight};
pub use mesh::{MeshRenderer, Proxy};
pub use physics::{
    CharacterController, Collider, Motion, MotionQuality, PhysicsMaterial, RigidBody, SensorSwitch, Shape,
};
pub use properties::Properties;
pub(crate) use properties::nests_within;

use crate::{RegisterError, Registry};

pub(crate) fn register(registry: &mut Registry) -> Result<(), RegisterError> {
    registry.register::<MeshRenderer>()?.register::<Proxy>()?.register::<Camera>()?;
    registry.register::<DirectionalLight>()?.register::<PointLight>()?.register::<SpotLight>()?;
    registry.register::<Collider>()?.register::<RigidBody>()?.register::<CharacterController>()?;
    registry.register::<SensorSwitch>()?;
    registry.register::<Animation>()?.register::<Skeleton>()?.register::<Morph>()?;
    registry.register::<Residue>()?.register::<Foreign>()?;
    registry.register_built_in::<Layer>()?;
    registry.register_built_in::<Properties>()?;
    registry.register_built_in::<Brush>()?;
    Ok(())
}
