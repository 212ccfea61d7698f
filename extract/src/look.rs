//! Decides what an entity looks like in the viewport: its mesh, or else an icon with a wire shape.

use glam::{Affine3A, Vec3, vec3};
use maquette_assets::AssetId;
use maquette_scene::components::{Camera, DirectionalLight, MeshRenderer, PointLight, Projection, Proxy, SpotLight};
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_snapshot::{Icon, Shape};

/// How much of a camera's frustum is drawn, in metres. All of it would be four lines that leave the screen.
const FRUSTUM_DEPTH: f32 = 3.0;
/// The aspect drawn for a camera that has none of its own.
const FRUSTUM_ASPECT: f32 = 16.0 / 9.0;
const SUN_RAYS: Vec3 = vec3(0.25, 0.25, 2.0);

/// How an icon's unit wire shape is fitted to its entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wire {
    /// Stretched in the entity's own space.
    Local(Vec3),
    /// Stretched in metres along the entity's axes, since lights and cameras ignore scale.
    Rigid(Vec3),
}

impl Wire {
    pub fn world_from_wire(self, world_from_local: Affine3A) -> Affine3A {
        match self {
            Self::Local(scale) => world_from_local * Affine3A::from_scale(scale),
            Self::Rigid(scale) => {
                let back = -forward(&world_from_local);
                let up = Vec3::from(world_from_local.y_axis).reject_from_normalized(back);
                let up = up.try_normalize().unwrap_or_else(|| back.any_orthonormal_vector());
                let [x, y, z] = [up.cross(back) * scale.x, up * scale.y, back * scale.z].map(Into::into);
                Affine3A::from_cols(x, y, z, world_from_local.translation)
            }
        }
    }
}

/// The direction in which a light shines or a camera looks.
pub(crate) fn forward(world_from_local: &Affine3A) -> Vec3 {
    (-Vec3::from(world_from_local.z_axis)).normalize_or(Vec3::NEG_Z)
}

/// A group is selected by a click on any of its parts, so it needs no icon; and one on every prop would litter a level.
#[inline]
pub(crate) fn is_bare_group(scene: &Scene, id: EntityId) -> bool {
    scene.flags(id).group
        && scene.first_child(Some(id)).is_some()
        && matches!(look(scene, id).0, Shape::Icon(Icon::Empty))
}

pub(crate) fn look(scene: &Scene, id: EntityId) -> (Shape, Option<Wire>) {
    if let Some(mesh) = scene.get::<MeshRenderer>(id) {
        return (Shape::Mesh { mesh: mesh.mesh.uuid(), material: mesh.material.map(AssetId::uuid) }, None);
    }
    let (icon, wire) = if let Some(proxy) = scene.get::<Proxy>(id) {
        (Icon::Proxy, Wire::Local(proxy.size / 2.0))
    } else if let Some(camera) = scene.get::<Camera>(id) {
        frustum(camera)
    } else if let Some(light) = scene.get::<SpotLight>(id) {
        let (sin, cos) = light.outer_angle.to_radians().sin_cos();
        (Icon::SpotLight, Wire::Rigid(vec3(sin, sin, cos) * light.range))
    } else if let Some(light) = scene.get::<PointLight>(id) {
        (Icon::PointLight, Wire::Rigid(Vec3::splat(light.range)))
    } else if scene.get::<DirectionalLight>(id).is_some() {
        (Icon::DirectionalLight, Wire::Rigid(SUN_RAYS))
    } else {
        return (Shape::Icon(Icon::Empty), None);
    };
    (Shape::Icon(icon), Some(wire))
}

fn frustum(camera: &Camera) -> (Icon, Wire) {
    let depth = camera.far.min(FRUSTUM_DEPTH);
    let (icon, half_height) = match camera.projection {
        Projection::Orthographic => (Icon::OrthographicCamera, camera.ortho_height / 2.0),
        _ => (Icon::Camera, depth * (camera.fov.to_radians() / 2.0).tan()),
    };
    (icon, Wire::Rigid(vec3(half_height * camera.aspect.unwrap_or(FRUSTUM_ASPECT), half_height, depth)))
}
