//! Names that tell new entities from their siblings: `Crate`, then `Crate 2`, `Crate 3` and so on.

use std::iter::successors;

use foldhash::{HashMap, HashSet};
use maquette_history::Operation;
use maquette_scene::{EntityId, Scene, SceneRead, validate_name};

use crate::EditorSession;

/// Names need not be unique, so numbering one is not worth reading a million others.
const SIBLINGS_COMPARED: usize = 2000;

impl EditorSession {
    /// A name for a new last child of `parent`, or a new root: `stem`, with a number if its siblings call for one.
    pub(crate) fn numbered(&self, parent: Option<EntityId>, stem: &str) -> String {
        let scene = self.scene();
        let number = |id| match split(scene.name(id)) {
            _ if scene.name(id) == stem => Some(1),
            (other, number) => (other == stem).then_some(number),
        };
        // That is where a new root of an open prefab ends up.
        let parent = parent.or(scene.fixed_root());
        // New entities go last, so the highest number is most likely to be near the end.
        let latest_first = successors(scene.last_child(parent), |&id| scene.previous_sibling(id));
        let highest = latest_first.take(SIBLINGS_COMPARED).filter_map(number).max();
        highest.and_then(|highest| join(stem, highest + 1)).unwrap_or_else(|| stem.to_owned())
    }
}

/// Gives the next free number to each copy whose name one of its older siblings has. So what is cut and pasted keeps
/// its name.
pub(crate) fn renames(scene: &Scene, copies: &[EntityId]) -> Vec<Operation> {
    let is_copy: HashSet<EntityId> = copies.iter().copied().collect();
    let mut taken = HashSet::default();
    let mut highest = HashMap::default();
    for &copy in copies {
        let parent = scene.parent(copy);
        // Each walk ends at the next copy, whose own walk goes on from there.
        let near = |step: fn(&Scene, EntityId) -> Option<EntityId>| {
            let siblings = successors(step(scene, copy), move |&id| step(scene, id));
            siblings.take_while(|id| !is_copy.contains(id)).take(SIBLINGS_COMPARED)
        };
        for id in near(Scene::previous_sibling).chain(near(Scene::next_sibling)).chain([copy]) {
            let (stem, number) = split(scene.name(id));
            let so_far = highest.entry((parent, stem)).or_insert(number);
            *so_far = number.max(*so_far);
            if id != copy {
                taken.insert((parent, scene.name(id)));
            }
        }
    }

    // Only now, when the highest number under each parent is known.
    let mut renames = Vec::new();
    for &copy in copies {
        let (parent, name) = (scene.parent(copy), scene.name(copy));
        if taken.contains(&(parent, name)) {
            let stem = split(name).0;
            let number = highest.entry((parent, stem)).or_default();
            *number += 1;
            renames.extend(join(stem, *number).map(|name| Operation::Rename { entity: scene.uuid(copy), name }));
        }
    }
    renames
}

/// `Crate 3` is the third `Crate`, and a name with no number is the first of its kind.
fn split(name: &str) -> (&str, u64) {
    if let Some((stem, digits)) = name.rsplit_once(' ')
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && let Ok(number) = digits.parse::<u32>()
    {
        return (stem, number.into());
    }
    (name, 1)
}

/// `None` if the number would make the name too long.
fn join(stem: &str, number: u64) -> Option<String> {
    Some(format!("{stem} {number}")).filter(|name| validate_name(name).is_ok())
}
