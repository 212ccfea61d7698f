//! What is wrong with the scene: once for `validate`, and live for the editor. Both run the same [checks](entity).
//!
//! The list has the missing assets, then each entity's other problems, and then the conflicts. Entities come in the
//! order of their slots, which is that of the file until there are edits, and which no reordering disturbs.

mod entity;
mod health;
mod links;
mod live;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use maquette_interchange::checks::{describe_missing, missing_for};
use maquette_physics::bad_bodies;
use maquette_scene::{Changes, Scene, SceneRead, Warning, WarningKind};

pub(crate) use self::live::LiveProblems;
use crate::EditorSession;

/// Everything that is wrong with a scene, which must be propagated: bad values, missing assets, dangling references,
/// bad bodies and conflicts. It looks at every entity and builds every collider, so it is slow.
///
/// Only the kind [`NoEffect`](maquette_scene::WarningKind::NoEffect) is no fault.
pub fn find_problems(scene: &Scene) -> Vec<Warning> {
    let bad_bodies: HashMap<_, _> = bad_bodies(scene).into_iter().map(|body| (body.entity, body.reason)).collect();
    let mut missing_by_asset = HashMap::default();
    let mut first_users = BTreeMap::new();
    let mut of_entities = Vec::new();
    for id in (0..scene.slot_count()).filter_map(|slot| scene.entity_at(slot)) {
        let mut lacks_assets = false;
        for asset in entity::references(scene, id).assets {
            for &missing in &*missing_by_asset.entry(asset).or_insert_with(|| missing_for(scene.assets(), asset)) {
                first_users.entry(missing).or_insert(id.slot());
                lacks_assets = true;
            }
        }
        of_entities.extend(entity::problems(scene, id, lacks_assets, || bad_bodies.get(&id).cloned()));
    }
    let missing = first_users.into_iter().map(|(asset, slot)| entity::missing_asset(scene, slot, asset));
    let conflicts = scene.conflicts().map(|conflict| entity::conflict(conflict));
    missing_sky(scene).into_iter().chain(missing).chain(of_entities).chain(conflicts).collect()
}

/// The one missing asset that is no entity's.
fn missing_sky(scene: &Scene) -> Option<Warning> {
    let assets = scene.assets();
    let id = scene.environment().sky_image.filter(|&id| assets.panorama(id).is_none())?;
    let mut warning = Warning::new(WarningKind::MissingAsset, format!("environment: {}", describe_missing(assets, id)));
    warning.file = assets.source(id).map(|source| source.path.clone());
    Some(warning)
}

impl EditorSession {
    /// How many [problems](Self::problems) there are.
    #[doc(hidden)]
    pub fn problem_count(&self) -> usize {
        self.problems.len(self.authored_scene())
    }

    /// Those in `rows` of the scene's problems: the faults that had to be mended to read its file, until it is saved,
    /// and then what [`find_problems`] would find. The list follows each edit at the cost of that edit.
    ///
    /// What concerns bodies is as of the last [`update`](Self::update), and the shape of a hidden collider is not
    /// looked at. In Play it is the list for the scene that Stop brings back.
    pub fn problems(&self, rows: Range<usize>) -> Vec<Warning> {
        self.problems.list(self.authored_scene(), rows)
    }

    /// For tests: how many times an entity has been checked for problems.
    #[doc(hidden)]
    pub fn entities_checked(&self) -> u64 {
        self.problems.checked
    }

    /// Takes in a drained journal.
    pub(crate) fn follow_problems(&mut self, changes: &Changes) {
        let scene = self.document.scene();
        if self.play.is_on() {
            return self.problems.wait_out(scene);
        }
        self.problems.follow(scene, changes, self.play.physics_mut().as_deref());
    }

    /// Takes in what physics has found in its last tick.
    pub(crate) fn follow_problems_of_bodies(&mut self) {
        if !self.play.is_on()
            && let Some(physics) = self.play.physics_mut()
        {
            let news = physics.take_news().collect();
            self.problems.check_again(self.document.scene(), news, Some(physics));
        }
    }
}
