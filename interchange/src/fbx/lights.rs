//! Lights and cameras. The library has turned their nodes so that they face along −Z, as ours do.

use std::f32::consts::PI;

use glam::Vec3;
use maquette_scene::components::{Camera, DirectionalLight, PointLight, Projection, SpotLight};
use ufbx::{Exporter, LightType};

use super::Import;
use super::numbers::vec3;
use crate::InterchangeError;
use crate::model_nodes::{FAR, light_range};

/// FBX gives a light's strength no unit. Blender writes watts, and for other programs 1 is an ordinary light.
pub fn add_light(import: &mut Import, row: usize, described: &ufbx::Light) -> Result<(), InterchangeError> {
    let is_in_watts = matches!(import.scene.metadata.exporter, Exporter::BlenderBinary | Exporter::BlenderAscii);
    let color = vec3(described.color).max(Vec3::ZERO);
    let strength = if described.cast_light { (described.intensity as f32).max(0.0) } else { 0.0 };
    let candela = strength * if is_in_watts { 1.0 / (4.0 * PI) } else { PointLight::default().intensity };
    match described.type_ {
        LightType::Directional => {
            let mut light = DirectionalLight::default();
            light.color = color;
            light.intensity = if is_in_watts { strength } else { strength * light.intensity };
            import.model.insert(row, light)
        }
        LightType::Spot => {
            let mut light = SpotLight::default();
            light.color = color;
            light.intensity = candela;
            light.range = light_range(candela);
            // The file's angles are across the whole cone, and ours from its axis.
            if described.outer_angle > 0.0 {
                light.outer_angle = (described.outer_angle as f32 / 2.0).min(90.0);
                light.inner_angle = (described.inner_angle as f32 / 2.0).clamp(0.0, light.outer_angle);
            }
            import.model.insert(row, light)
        }
        LightType::Point | LightType::Area | LightType::Volume => {
            if described.type_ != LightType::Point {
                import.warn("area and volume lights became point lights");
            }
            let mut light = PointLight::default();
            light.color = color;
            light.intensity = candela;
            light.range = light_range(candela);
            import.model.insert(row, light)
        }
    }
}

pub fn camera(described: &ufbx::Camera, metadata: &ufbx::Metadata) -> Camera {
    let positive = |number: f64| Some(number as f32).filter(|number| number.is_finite() && *number > 0.0);
    let mut camera = Camera::default();
    // The library converts lengths along with the meshes, so not where it has scaled the nodes in their place.
    let metres = |length: f64| positive(length * metadata.root_scale);
    camera.near = metres(described.near_plane).unwrap_or(camera.near);
    camera.far = metres(described.far_plane).filter(|far| *far > camera.near).unwrap_or(camera.near + FAR);
    camera.aspect = positive(described.aspect_ratio).map(|aspect| aspect.clamp(0.01, 100.0));
    if described.projection_mode == ufbx::ProjectionMode::Orthographic {
        camera.projection = Projection::Orthographic;
        camera.ortho_height = positive(described.orthographic_size.y).unwrap_or(camera.ortho_height).max(1e-4);
    } else {
        camera.fov = positive(described.field_of_view_deg.y).unwrap_or(camera.fov).clamp(0.01, 179.0);
    }
    camera
}
