//! Overrides of a brush's faces.
//!
//! Other components are overridden a field at a time, and all of a brush's faces are one field. These paths go further:
//! `_brush.faces.3.material` is one field of one face, and `_brush.faces.3` a whole face that was added, or removed with
//! `None`. So an instance that paints one wall still follows its prefab when that wall is moved.

use std::collections::BTreeMap;

use super::patch::{REMOVED, parts_of};
use crate::components::default_of_face_field;
use crate::file::Compound;

/// The field of the component.
pub(super) const FIELD: &str = "faces";
/// How each path starts.
pub(super) const PREFIX: &str = "_brush.faces.";

/// The text of each face, by its id.
fn faces_of(text: &str) -> Option<BTreeMap<&str, &str>> {
    let map = Compound::split(text).filter(|value| value.bracket == '{')?;
    map.parts.into_iter().map(|(key, face)| Some((key?.trim_matches('"'), face))).collect()
}

/// Records how two texts of a brush's faces differ.
pub(super) fn note(overrides: &mut BTreeMap<String, String>, before: &str, after: &str) -> Option<()> {
    let (before, after) = (faces_of(before)?, faces_of(after)?);
    for id in before.keys().chain(after.keys()).filter(|&id| before.get(id) != after.get(id)) {
        let path = format!("{PREFIX}{id}");
        match (before.get(id), after.get(id)) {
            (Some(old), Some(new)) if !overrides.contains_key(&path) => {
                let (old, new) = (parts_of(old)?, parts_of(new)?);
                for field in old.keys().chain(new.keys()).filter(|&field| old.get(field) != new.get(field)) {
                    // A field at its default is not written, and yet must win over the prefab's.
                    let text =
                        new.get(field).map_or_else(|| default_of_face_field(field), |&text| Some(text.to_owned()));
                    overrides.insert(format!("{path}.{field}"), text?);
                }
            }
            (_, new) => {
                let inside = format!("{path}.");
                overrides.retain(|known, _| !known.starts_with(&inside));
                overrides.insert(path, new.copied().unwrap_or(REMOVED).to_owned());
            }
        }
    }
    Some(())
}

/// The text of a brush's faces with some overrides, unless one is for a field of a face that is not there.
pub(super) fn apply(faces: &str, changes: &[(&str, &str)]) -> Option<String> {
    let mut faces: BTreeMap<&str, BTreeMap<&str, &str>> =
        faces_of(faces)?.into_iter().map(|(id, face)| Some((id, parts_of(face)?))).collect::<Option<_>>()?;
    for &(path, text) in changes {
        let within = path.strip_prefix(PREFIX)?;
        match within.split_once('.') {
            Some((id, field)) => _ = faces.get_mut(id)?.insert(field, text),
            None if text == REMOVED => _ = faces.remove(within),
            None => _ = faces.insert(within, parts_of(text)?),
        }
    }
    let mut written = Vec::new();
    for (id, fields) in faces {
        let fields = Vec::from_iter(fields.iter().map(|(field, text)| format!("{field}: {text}")));
        written.push(format!("\"{id}\": ({})", fields.join(", ")));
    }
    Some(format!("{{{}}}", written.join(", ")))
}
