//! Finds the overrides of one member that lie at different paths, and yet can't both hold.
//!
//! A plain entity's component is one value with fields inside it. A member's overrides are a flat map, in which
//! `"point_light": None` and `"point_light.range": 2.0` would merge as if they had nothing to do with each other.

use maquette_scene::Registry;

use crate::fields::{Fields, head, lies_within};
use crate::{BASE, OURS, THEIRS};

/// The value of a component or a face that was removed.
const REMOVED: &str = "None";

/// Overrides that can only be taken together.
pub(crate) struct Entanglement {
    /// Ours come first, so that taking theirs clears the way before it fills it.
    pub paths: Vec<String>,
    pub cause: String,
}

/// Puts ours back wherever the sides' overrides of the member `name` clash in `merged`, and says where that is.
pub(crate) fn untangle(sets: &[Fields; 3], merged: &mut Fields, name: &str, registry: &Registry) -> Vec<Entanglement> {
    let mut clashes = rivals(sets, name, registry);
    clashes.extend(undercut(sets, name));
    clashes.extend(invalid(sets, merged, name, registry));

    let [_, ours, theirs] = sets;
    let mut found: Vec<Entanglement> = Vec::new();
    for (scopes, cause) in clashes {
        let is_in_scope = |path: &&String| scopes.iter().any(|scope| lies_within(path, scope));
        let differing = ours.names(theirs).filter(is_in_scope).filter(|path| ours.field(path) != theirs.field(path));
        let mut paths = Vec::from_iter(differing.cloned());
        for path in &paths {
            merged.put(path, ours.field(path).map(str::to_owned));
        }
        // Each path belongs to one conflict.
        match found.iter_mut().find(|earlier| earlier.paths.iter().any(|path| paths.contains(path))) {
            Some(earlier) => {
                paths.retain(|path| !earlier.paths.contains(path));
                earlier.paths.append(&mut paths);
                earlier.paths.sort_by_key(|path| ours.field(path).is_none());
            }
            None => found.push(Entanglement { paths, cause }),
        }
    }
    found
}

/// The components or faces that a clash covers, and its cause.
type Clash<'a> = (Vec<&'a str>, String);

/// The overrides that a side has made or changed.
fn written(sets: &[Fields; 3], side: usize) -> impl Iterator<Item = (&str, &str)> {
    let all = sets[side].values.iter().map(|(path, text)| (path.as_str(), text.as_str()));
    all.filter(|&(path, text)| sets[BASE].field(path) != Some(text))
}

/// The components that a side has added, edited or brought back.
fn wanted(sets: &[Fields; 3], side: usize) -> Vec<&str> {
    let edited = written(sets, side).map(|(path, _)| head(path));
    let removed = sets[BASE].values.iter().filter(|(_, text)| *text == REMOVED).map(|(path, _)| path.as_str());
    edited.chain(removed).filter(|name| sets[side].field(name) != Some(REMOVED)).collect()
}

/// Each side wants a component that excludes the other's.
fn rivals<'a>(sets: &'a [Fields; 3], name: &str, registry: &Registry) -> Vec<Clash<'a>> {
    let [ours, theirs] = [OURS, THEIRS].map(|side| wanted(sets, side));
    let mut clashes = Vec::new();
    for (our, our_kind) in ours.into_iter().filter_map(|our| Some((our, registry.get(our).ok()?))) {
        for &their in theirs.iter().filter(|their| registry.get(their).is_ok_and(|it| it.conflicts_with(our_kind))) {
            clashes.push((vec![our, their], format!("theirs gives {name} a {their}, which excludes our {our}")));
        }
    }
    clashes
}

/// One side removed or replaced a component or a face, and the other changed a field of it.
fn undercut<'a>(sets: &'a [Fields; 3], name: &str) -> Vec<Clash<'a>> {
    let mut clashes = Vec::new();
    for (remover, changer, [one, other]) in [(OURS, THEIRS, ["ours", "theirs"]), (THEIRS, OURS, ["theirs", "ours"])] {
        for (whole, text) in written(sets, remover).filter(|&(path, _)| sets[changer].field(path).is_none()) {
            if written(sets, changer).any(|(path, _)| lies_within(path, whole) && sets[remover].field(path).is_none()) {
                let verb = if text == REMOVED { "removed" } else { "replaced" };
                clashes.push((vec![whole], format!("{one} {verb} {whole} of {name}, but {other} changed it")));
            }
        }
    }
    clashes
}

/// Two valid changes to an added component make an invalid one.
fn invalid<'a>(sets: &'a [Fields; 3], merged: &Fields, name: &str, registry: &Registry) -> Vec<Clash<'a>> {
    let check = |(path, _): (&'a str, &str)| {
        let text = merged.field(path).filter(|&text| sets.iter().all(|set| set.field(path) != Some(text)))?;
        let error = registry.get(path).ok()?.parse_ron(text).err()?;
        Some((vec![path], format!("the two sides' changes to {name} don't fit together: {error}")))
    };
    written(sets, OURS).filter_map(check).collect()
}
