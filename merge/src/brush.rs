//! Puts changes to a brush's faces into words. Faces need nothing more to be merged, since they are a map.

use glam::DVec3;
use maquette_scene::brush::{FaceId, describe_face};
use maquette_scene::components::{Brush, default_of_face_field};
use maquette_scene::{EntityId, Scene};

use crate::change::summary;
use crate::fields::Fields;
use crate::ron_to_json;

const FACES: &str = "_brush.faces";

/// The face that a path leads to, and the field of it if the path goes on.
fn split(path: &str) -> Option<(FaceId, Option<&str>)> {
    let within = path.strip_prefix(FACES)?.strip_prefix('.')?;
    let (id, field) = within.split_once('.').map_or((within, None), |(id, field)| (id, Some(field)));
    Some((FaceId(id.parse().ok()?), field))
}

/// What happened at `path` between an entity's two versions, if that is in a brush or the whole of one.
pub(crate) fn describe_change(
    path: &str,
    texts: [Option<&str>; 2],
    scenes: [&Scene; 2],
    ids: [EntityId; 2],
) -> Option<String> {
    let brushes = [0, 1].map(|side| scenes[side].get::<Brush>(ids[side]));
    // The text of a whole brush would fill the screen.
    match (path, brushes) {
        ("_brush", [None, Some(new)]) if texts[0].is_none() => {
            return Some(format!("is now a brush of {} faces", new.faces().len()));
        }
        ("_brush", [Some(_), None]) if texts[1].is_none() => return Some("is no longer one brush".to_owned()),
        _ => {}
    }
    let (face, field) = split(path)?;
    let planes = brushes.map(|brush| Some(brush?.faces().iter().find(|it| it.id == face)?.plane));
    let name = describe_face(face, planes[0].or(planes[1])?.normal);
    Some(match (field, planes) {
        (None, [None, _]) => format!("{name} added"),
        (None, _) => format!("{name} removed"),
        (Some("plane"), [Some(old), Some(new)]) if old.normal == new.normal => {
            let distance = ((new.distance - old.distance) * 1e6).round() / 1e6;
            format!("{name} moved {} by {} m", if distance > 0.0 { "out" } else { "in" }, distance.abs())
        }
        (Some("plane"), [Some(old), Some(new)]) => {
            format!("{name} tilted by {:.1}°", old.normal.angle_between(new.normal).to_degrees())
        }
        (Some(field), _) => {
            let default = default_of_face_field(field);
            format!("{name}: {}", summary(field, texts.map(|text| text.or(default.as_deref())), scenes))
        }
    })
}

/// What a path into the faces of an entity's brush leads to.
pub(crate) fn describe_path(path: &str, entity: &Fields) -> Option<String> {
    let (face, field) = split(path)?;
    let plane = entity.get(&format!("{FACES}.{face}.plane")).map(|text| ron_to_json(&text));
    let normal = plane.and_then(|plane| Some(DVec3::new(plane[0].as_f64()?, plane[1].as_f64()?, plane[2].as_f64()?)));
    let name = normal.map_or_else(|| format!("face {face}"), |normal| describe_face(face, normal));
    Some(match field {
        Some(field) => format!("the {field} of {name}"),
        None => name,
    })
}
