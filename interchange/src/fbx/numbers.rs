//! The library's numbers as ours.

use glam::{Affine3A, Quat, Vec3, Vec4};
use maquette_scene::Transform;

pub fn vec3(vector: ufbx::Vec3) -> Vec3 {
    Vec3::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

pub fn vec4(vector: ufbx::Vec4) -> Vec4 {
    Vec4::new(vector.x as f32, vector.y as f32, vector.z as f32, vector.w as f32)
}

pub fn quat(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> Quat {
    Quat::from_vec4(vec4(ufbx::Vec4 { x, y, z, w }).normalize_or(Vec4::W))
}

pub fn transform(transform: &ufbx::Transform) -> Transform {
    Transform::at(vec3(transform.translation)).with_scale(vec3(transform.scale)).with_quat(quat(transform.rotation))
}

pub fn affine(m: &ufbx::Matrix) -> Affine3A {
    let columns = [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23];
    Affine3A::from_cols_array(&columns.map(|number| number as f32))
}
