//! One brush of a map as one of ours.

use glam::{DAffine3, DVec2, DVec3};
use maquette_scene::brush::{BrushError, BrushSolid, Face, FaceId, Mapping, Plane};

use super::materials::Materials;
use super::parse::{MapBrush, MapFace};
use super::space::{MapSpace, direction};

/// Its faces are numbered in the order of the file.
pub fn solid_of(brush: &MapBrush<'_>, materials: &Materials<'_>, space: MapSpace) -> Result<BrushSolid, BrushError> {
    BrushSolid::new(brush.faces.iter().zip(0..).map(|(face, id)| {
        let [a, b, c] = face.points;
        let normal = (a - b).cross(c - b);
        let plane = Plane::through(space.point(a), direction(normal));
        match materials.get(face.texture) {
            Some(look) => {
                let mapping = mapping_of(face, normal.normalize_or_zero(), look.size, space);
                Face::new(FaceId(id), plane, look.material).with_mapping(mapping)
            }
            None => Face::new(FaceId(id), plane, Materials::UNTEXTURED),
        }
    }))
}

/// `normal` is in the map's space, and `size` is the picture's in texels.
fn mapping_of(face: &MapFace<'_>, normal: DVec3, size: DVec2, space: MapSpace) -> Mapping {
    // Quake's tools take a scale of 0 for 1.
    let scale = DVec2::select(face.scale.abs().cmplt(DVec2::splat(1e-6)), DVec2::ONE, face.scale);
    // A quarter turn in the editor leaves 2e-16 where 0 belongs.
    let without_noise = |axis: DVec3| DVec3::select(axis.abs().cmplt(DVec3::splat(1e-12)), DVec3::ZERO, axis);

    let mut mapping = Mapping::default();
    mapping.axes = Some(face.axes.unwrap_or_else(|| base_axes(normal)).map(|axis| without_noise(direction(axis))));
    mapping.rotation = if face.axes.is_some() { 0.0 } else { face.rotation };
    mapping.offset = face.offset / size;
    mapping.scale = scale * size / space.units_per_metre;
    // This moves nothing, but leaves out axes that are our default ones.
    mapping.locked(direction(normal), DAffine3::IDENTITY)
}

/// The standard format's axes before they are turned. A tie goes to the floor, and then to a wall that faces along X.
fn base_axes(normal: DVec3) -> [DVec3; 2] {
    let size = normal.abs();
    if size.z >= size.x.max(size.y) {
        [DVec3::X, DVec3::NEG_Y]
    } else if size.x >= size.y {
        [DVec3::Y, DVec3::NEG_Z]
    } else {
        [DVec3::X, DVec3::NEG_Z]
    }
}
