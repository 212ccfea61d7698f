//! Cameras and lights into components.

use glam::Vec3;
use maquette_scene::ComponentValue;
use maquette_scene::components::{Camera, DirectionalLight, PointLight, Projection, SpotLight};

use super::schema;
use crate::error::{Read, refuse, require_finite};
use crate::model_nodes::{FAR, light_range};

pub fn camera(described: &schema::Camera) -> Read<ComponentValue> {
    let mut camera = Camera::default();
    let aspect = match (&described.perspective, &described.orthographic) {
        (Some(lens), _) => {
            require_finite("yfov", [&lens.yfov])?;
            camera.fov = lens.yfov.to_degrees().clamp(0.01, 179.0);
            camera.near = if lens.znear > 0.0 { lens.znear } else { camera.near };
            camera.far = lens.zfar.filter(|far| *far > camera.near).unwrap_or(camera.near + FAR);
            lens.aspect_ratio
        }
        (None, Some(lens)) => {
            camera.projection = Projection::Orthographic;
            camera.ortho_height = (lens.ymag.abs() * 2.0).max(1e-4);
            camera.near = lens.znear;
            camera.far = lens.zfar;
            Some((lens.xmag / lens.ymag).abs())
        }
        (None, None) => refuse!("it is neither perspective nor orthographic"),
    };
    camera.aspect = aspect.filter(|aspect| *aspect > 0.0).map(|aspect| aspect.clamp(0.01, 100.0));
    Ok(ComponentValue::new(camera)?)
}

pub fn light(described: &schema::Light) -> Read<ComponentValue> {
    let color = described.color.map_or(Vec3::ONE, Vec3::from);
    let intensity = described.intensity.unwrap_or(1.0);
    let range = described.range.filter(|range| *range > 0.0).unwrap_or(light_range(intensity));
    let value = match described.r#type.as_str() {
        "directional" => {
            let mut light = DirectionalLight::default();
            light.color = color;
            light.intensity = intensity;
            ComponentValue::new(light)
        }
        "point" => {
            let mut light = PointLight::default();
            light.color = color;
            light.intensity = intensity;
            light.range = range;
            ComponentValue::new(light)
        }
        "spot" => {
            let mut light = SpotLight::default();
            light.color = color;
            light.intensity = intensity;
            light.range = range;
            let degrees = |angle: Option<f32>, default| angle.map_or(default, f32::to_degrees).clamp(0.0, 90.0);
            light.inner_angle = degrees(described.spot.as_ref().and_then(|cone| cone.inner_cone_angle), 0.0);
            light.outer_angle = degrees(described.spot.as_ref().and_then(|cone| cone.outer_cone_angle), 45.0);
            ComponentValue::new(light)
        }
        other => refuse!("{other:.20} is not a type of light"),
    };
    Ok(value?)
}
