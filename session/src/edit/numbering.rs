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
        // That is where a new root of an open prefab ends up.
        Numbering::default().next(scene, parent.or(scene.fixed_root()), stem, 0)
    }
}

/// Names for many new entities, each of which goes last under its parent. It reads the siblings once for each stem.
#[derive(Default)]
pub(crate) struct Numbering {
    /// The highest number so far, by parent and stem. It is zero while there is no such name.
    highest: HashMap<Option<EntityId>, HashMap<String, u64>>,
}

impl Numbering {
    pub fn for_root(&mut self, scene: &Scene, stem: &str) -> String {
        self.next(scene, scene.fixed_root(), stem, 0)
    }

    pub fn for_copy(&mut self, scene: &Scene, original: EntityId) -> String {
        let (stem, number) = split(scene.name(original));
        self.next(scene, scene.parent(original), stem, number)
    }

    /// `taken` is a number that is known to be in use, or zero.
    fn next(&mut self, scene: &Scene, parent: Option<EntityId>, stem: &str, taken: u64) -> String {
        let by_stem = self.highest.entry(parent).or_default();
        let highest = by_stem.entry(stem.to_owned()).or_insert_with(|| highest_number(scene, parent, stem));
        *highest = taken.max(*highest) + 1;
        join(stem, *highest).filter(|_| *highest > 1).unwrap_or_else(|| stem.to_owned())
    }
}

fn highest_number(scene: &Scene, parent: Option<EntityId>, stem: &str) -> u64 {
    let number = |id| match split(scene.name(id)) {
        _ if scene.name(id) == stem => Some(1),
        (other, number) => (other == stem).then_some(number),
    };
    // New entities go last, so the highest number is most likely to be near the end.
    let latest_first = successors(scene.last_child(parent), |&id| scene.previous_sibling(id));
    latest_first.take(SIBLINGS_COMPARED).filter_map(number).max().unwrap_or(0)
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
