//! How a brush's faces are written: as a map from their ids, with what is at its default left out.
//!
//! A merge goes into a map key by key, and takes a tuple whole. So edits to different faces merge, as do a face's plane
//! and its material, while half of one plane never meets half of another.

use std::fmt;
use std::sync::Arc;

use compact_str::{CompactString, ToCompactString};
use glam::{DVec2, DVec3};
use maquette_assets::AssetId;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::brush::{Face, FaceId, MAX_FACES, Mapping, Plane};

/// Unknown fields inside a map would be dropped on saving. Refusing them has the whole brush kept as text instead.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenFace {
    /// The normal, and then the distance along it.
    plane: [f64; 4],
    #[serde(default = "grid", skip_serializing_if = "is_grid")]
    material: AssetId,
    #[serde(default, skip_serializing_if = "is_default")]
    offset: DVec2,
    #[serde(default, skip_serializing_if = "is_default")]
    rotation: f64,
    #[serde(default = "unscaled", skip_serializing_if = "is_unscaled")]
    scale: DVec2,
    #[serde(default, skip_serializing_if = "is_default")]
    axes: Option<[DVec3; 2]>,
}

fn grid() -> AssetId {
    AssetId::GRID_MATERIAL
}

fn is_grid(material: &AssetId) -> bool {
    *material == grid()
}

fn unscaled() -> DVec2 {
    DVec2::ONE
}

fn is_unscaled(scale: &DVec2) -> bool {
    *scale == unscaled()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The text of a face's field where the file leaves it out.
#[doc(hidden)]
pub fn default_of_face_field(field: &str) -> Option<String> {
    Some(match field {
        "material" => format!("\"{}\"", grid()),
        "offset" => "(0.0, 0.0)".to_owned(),
        "rotation" => "0.0".to_owned(),
        "scale" => "(1.0, 1.0)".to_owned(),
        "axes" => "None".to_owned(),
        _ => return None,
    })
}

impl WrittenFace {
    fn of(face: &Face<AssetId>) -> Self {
        let Mapping { offset, rotation, scale, axes, .. } = face.mapping;
        let plane = face.plane.normal.extend(face.plane.distance).to_array();
        Self { plane, material: face.material, offset, rotation, scale, axes }
    }

    fn into_face(self, id: FaceId) -> Face<AssetId> {
        let [x, y, z, distance] = self.plane;
        let mut face = Face::new(id, Plane { normal: DVec3::new(x, y, z), distance }, self.material);
        face.mapping.offset = self.offset;
        face.mapping.rotation = self.rotation;
        face.mapping.scale = self.scale;
        face.mapping.axes = self.axes;
        face
    }
}

pub(super) fn serialize<S: Serializer>(faces: &[Face<AssetId>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(faces.iter().map(|face| (face.id.0.to_compact_string(), WrittenFace::of(face))))
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<[Face<AssetId>]>, D::Error> {
    deserializer.deserialize_map(FacesVisitor)
}

struct FacesVisitor;

impl<'de> de::Visitor<'de> for FacesVisitor {
    type Value = Arc<[Face<AssetId>]>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map from the ids of faces to those faces")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut faces = Vec::with_capacity(6);
        while let Some((key, written)) = map.next_entry::<CompactString, WrittenFace>()? {
            let Ok(id) = key.parse() else {
                return Err(de::Error::custom(format!("the id of a face is a whole number, not \"{key}\"")));
            };
            if faces.len() == MAX_FACES {
                return Err(de::Error::custom(format!("a brush has at most {MAX_FACES} faces")));
            }
            faces.push(written.into_face(FaceId(id)));
        }
        faces.sort_by_key(|face| face.id);
        if let Some(twins) = faces.windows(2).find(|pair| pair[0].id == pair[1].id) {
            return Err(de::Error::custom(format!("face {} is given twice", twins[0].id)));
        }
        Ok(faces.into())
    }
}
