//! Which files the open scene uses, and which of its entities use a file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use maquette_assets::{AssetId, PrefabData};
use maquette_project::{MissingFile, PathChange};
use maquette_scene::components::MeshRenderer;
use maquette_scene::file::Document;
use maquette_scene::{EntityId, Scene, SceneRead};

use crate::EditorSession;

impl EditorSession {
    /// The files that the scene uses and that are not on the disk, even if they are still loaded; and those that lack
    /// something that it wants of them. It costs a `stat` for each file in use.
    pub fn missing_files(&self) -> Vec<MissingFile> {
        let assets = self.scene().assets();
        let mut missing = Vec::new();
        for (path, ids) in self.used_files() {
            if path.exists() && ids.iter().all(|&id| assets.get(id).is_some()) {
                continue;
            }
            let items = BTreeSet::from_iter(ids.into_iter().filter_map(|id| Some(assets.source(id)?.item.clone())));
            missing.push(MissingFile::new(path, items.into_iter().collect()));
        }
        missing
    }

    /// Each file that the scene or a prefab in it uses, with the assets that are wanted of it. Those that only follow
    /// from another of the same file, as a mesh's materials do, are left out.
    pub(super) fn used_files(&self) -> BTreeMap<PathBuf, Vec<AssetId>> {
        let scene = self.scene();
        let assets = scene.assets();
        // Only a whole copy tells the level's own assets from those of its instances' members.
        let document = if scene.has_instances() { Document::of(scene) } else { Document::settings_of(scene) };
        let listed = BTreeSet::from_iter(document.assets.ids());
        let mut files = BTreeMap::<PathBuf, Vec<AssetId>>::new();
        for id in assets.with_dependencies(listed.iter().copied()) {
            let Some(source) = assets.source(id) else { continue };
            let is_wanted = listed.contains(&id) || assets.get(id).is_none() || source.item == PrefabData::ITEM;
            if is_wanted || !files.contains_key(&source.path) {
                files.entry(source.path.clone()).or_default().push(id);
            }
        }
        files
    }

    /// The entities that use a file, or anything in a folder, in document order. An instance of the file stands for
    /// all its members. It looks at every entity.
    pub fn entities_using(&self, path: &Path) -> Vec<EntityId> {
        let scene = self.scene();
        let assets = scene.assets();
        let itself = PathChange::new(path, path);
        let is_from_there = |id| assets.source(id).is_some_and(|source| itself.apply(&source.path).is_some());
        let mut verdicts = HashMap::<AssetId, bool>::default();
        let mut leads_there = |asset| {
            // What a prefab uses is for its members to answer for.
            let needed =
                || if assets.prefab(asset).is_some() { vec![asset] } else { assets.with_dependencies([asset]) };
            *verdicts.entry(asset).or_insert_with(|| needed().into_iter().any(is_from_there))
        };
        let mut users = Vec::new();
        let mut in_instances = HashSet::default();
        for id in scene.entities() {
            if scene.is_member(id) && scene.parent(id).is_some_and(|parent| in_instances.contains(&parent)) {
                in_instances.insert(id);
                continue;
            }
            let mut is_user = scene.prefab_of(id).is_some_and(&mut leads_there);
            if is_user {
                in_instances.insert(id);
            }
            for component in scene.components(id) {
                component.for_each_asset(|asset| is_user |= leads_there(asset));
            }
            if is_user {
                users.push(id);
            }
        }
        users
    }

    /// Selects what [uses](Self::entities_using) a file, and returns how many things that is. A placed model is
    /// selected as its group, as a click would select it.
    pub fn select_uses(&mut self, path: &Path) -> usize {
        let users = self.entities_using(path);
        let mut chosen = as_placed(self.scene(), &users);
        self.scene().reduce_to_roots(&mut chosen);
        let count = chosen.len();
        self.select(chosen);
        count
    }
}

/// Each of `users`, or in its place the nearest group above it if that shows nothing but them.
fn as_placed(scene: &Scene, users: &[EntityId]) -> Vec<EntityId> {
    let all = HashSet::from_iter(users.iter().copied());
    let shows_only_users = |group| scene.subtree(group).all(|id| all.contains(&id) || !scene.has::<MeshRenderer>(id));
    let mut verdicts = HashMap::default();
    let mut placed = Vec::new();
    for &user in users {
        let group = std::iter::successors(Some(user), |&id| scene.parent(id)).find(|&id| scene.flags(id).group);
        let whole = group.filter(|&group| *verdicts.entry(group).or_insert_with(|| shows_only_users(group)));
        placed.push(whole.unwrap_or(user));
    }
    placed.dedup();
    placed
}
