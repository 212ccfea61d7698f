//! Instances of prefabs, in their stored form. No prefab is ever read: an instance is its root with a link, and its
//! members are only known by the link's lines.

use std::collections::BTreeSet;
use std::sync::Arc;

use maquette_scene::prefab::{Link, MemberKey, Patch};
use maquette_scene::{EntityId, Registry, Scene, SceneRead, Uuid};

use crate::change::summary;
use crate::fields::{Fields, without_game_field};
use crate::overrides::{Entanglement, untangle};
use crate::repointed::Repointed;
use crate::{BASE, Change, ChangeKind, OURS, THEIRS};

const MEMBERS: &str = "_prefab.members";
/// The fields of a member's line that describe it, and that no user has chosen.
const LABELS: [&str; 2] = ["name", "like"];

/// The entity with this UUID, unless it is a member of an instance.
pub(crate) fn find_stored(scene: &Scene, uuid: Uuid) -> Option<EntityId> {
    scene.find(uuid).filter(|&id| !scene.is_member(id))
}

/// The link without what only describes its members.
pub(crate) fn bare(link: &Link) -> Link {
    let mut bare = Link::new(link.prefab);
    for (key, patch) in link.changes() {
        let mut plain = Patch::default();
        plain.deleted = patch.deleted;
        plain.fields = patch.fields.clone();
        bare.patches.insert(key.clone(), Arc::new(plain));
    }
    bare
}

/// The lines of an entity's link, by key, if it has one.
fn members(entity: &Fields) -> Option<Fields> {
    entity.field(Link::NAME)?;
    Fields::parse(entity.get(MEMBERS).as_deref().unwrap_or("{}"))
}

/// The line of one member, with a place for overrides even if it has none.
fn line(members: &Fields, key: &str) -> Fields {
    let mut line = members.field(key).and_then(Fields::parse).unwrap_or_default();
    line.values.entry("set".to_owned()).or_insert_with(|| "{}".to_owned());
    line
}

/// The overrides in a member's line, by path.
fn overrides(line: &Fields) -> Fields {
    line.field("set").and_then(Fields::parse).unwrap_or_default()
}

fn changes_nothing(line: &Fields) -> bool {
    line.values.iter().all(|(name, value)| LABELS.contains(&name.as_str()) || value == "{}")
}

/// The key of the member that a path leads into, and the path within its line.
fn split(path: &str) -> Option<(&str, &str)> {
    path.strip_prefix(MEMBERS)?.strip_prefix('.')?.split_once('.')
}

/// Makes sure that there is a line for the member that `path` leads into, if it does.
pub(crate) fn make_room_for(entity: &mut Fields, path: &str) {
    if let (Some((key, _)), Some(mut members)) = (split(path), members(entity)) {
        members.put(key, Some(line(&members, key).to_string()));
        entity.set(MEMBERS, Some(&members.to_string()));
    }
}

/// Gives one version of an entity the value that another has at `path`, or lacks. A member's line comes or goes with it.
pub(crate) fn copy_value(from: &Fields, to: &mut Fields, path: &str) {
    make_room_for(to, path);
    to.set(path, from.get(path).as_deref());
    if let (Some((key, _)), Some(members)) = (split(path), members(to)) {
        let whole_line = format!("{MEMBERS}.{key}");
        if from.get(&whole_line).is_none() && changes_nothing(&line(&members, key)) {
            to.set(&whole_line, None);
        }
    }
}

/// The members of one instance in the three versions.
pub(crate) struct MemberVersions([Option<Fields>; 3]);

impl MemberVersions {
    /// Gives each side a line for every member that any has, with the same labels. A line that comes or goes is then
    /// only its overrides coming or going, and each of those merges by itself.
    pub fn align(sides: &mut [Fields; 3]) -> Self {
        let original = sides.each_ref().map(members);
        let keys = BTreeSet::from_iter(original.iter().flatten().flat_map(|members| members.values.keys()));
        for (side, own) in sides.iter_mut().zip(&original) {
            let Some(own) = own.as_ref().filter(|_| !keys.is_empty()) else { continue };
            let mut aligned = own.clone();
            for &key in &keys {
                let labelled = [OURS, THEIRS, BASE]
                    .into_iter()
                    .find_map(|side| Fields::parse(original[side].as_ref()?.field(key)?));
                let mut line = line(own, key);
                for label in LABELS {
                    line.put(label, labelled.as_ref().and_then(|line| line.field(label)).map(str::to_owned));
                }
                line.values.sort_keys();
                aligned.put(key, Some(line.to_string()));
            }
            aligned.values.sort_keys();
            side.set(MEMBERS, Some(&aligned.to_string()));
        }
        Self(original)
    }

    /// Drops the lines that were only there for aligning. Returns the paths at which one side deleted a member that
    /// the other changed, and those of overrides that can't both hold, with the cause; ours stands there.
    pub fn finish(&self, merged: &mut Fields, registry: &Registry) -> Vec<(Vec<String>, String)> {
        let (Some(mut all), [base, Some(ours), Some(theirs)]) = (members(merged), &self.0) else { return Vec::new() };
        let none = Fields::default();
        let sides = [base.as_ref().unwrap_or(&none), ours, theirs];
        let mut clashes = Vec::new();
        for key in Vec::from_iter(all.values.keys().cloned()) {
            let mut result = line(&all, &key);
            let lines = sides.map(|side| line(side, &key));
            let name = result.field("name").unwrap_or(&key).to_owned();
            let mut set = overrides(&result);
            for Entanglement { paths, cause } in untangle(&lines.each_ref().map(overrides), &mut set, &name, registry) {
                clashes.push((paths.iter().map(|path| format!("{MEMBERS}.{key}.set.{path}")).collect(), cause));
                result.put("set", Some(set.to_string()));
            }

            let is_deleted = |side: usize| lines[side].field("deleted").is_some();
            let has_line = |side: usize| sides[side].field(&key).is_some();
            // A member also gets a line when something is hung from it or refers to it.
            let is_changed = |side: usize| {
                lines[side].field("set") != lines[BASE].field("set") || (has_line(side) && !has_line(BASE))
            };
            for (deleter, changer, cause) in [
                (OURS, THEIRS, "ours deleted {}, but theirs changed it"),
                (THEIRS, OURS, "theirs deleted {}, but ours changed it"),
            ] {
                if is_deleted(deleter) && !is_deleted(changer) && !is_deleted(BASE) && is_changed(changer) {
                    result.put("deleted", lines[OURS].field("deleted").map(str::to_owned));
                    clashes.push((vec![format!("{MEMBERS}.{key}.deleted")], cause.replace("{}", &name)));
                }
            }
            // A line with no overrides is there because something refers to its member.
            let only_names = |side: usize| has_line(side) && changes_nothing(&lines[side]);
            let is_wanted = if only_names(BASE) {
                has_line(OURS) && has_line(THEIRS)
            } else {
                only_names(OURS) || only_names(THEIRS)
            };
            let is_kept = is_wanted || !changes_nothing(&result);
            all.put(&key, is_kept.then(|| result.to_string()));
        }
        merged.set(MEMBERS, Some(&all.to_string()));
        clashes
    }
}

/// A path in words: `position of "Flame"` for one that leads into a member's line.
pub(crate) fn describe(path: &str, entity: &Fields) -> String {
    let named = split(path).and_then(|(key, field)| Some((entity.get(&format!("{MEMBERS}.{key}.name"))?, field)));
    match named {
        Some((name, field)) => format!("the override of {} of {name}", field.strip_prefix("set.").unwrap_or(field)),
        None if path == "_prefab.source" => "its prefab".to_owned(),
        None => crate::brush::describe_path(path, entity).unwrap_or_else(|| without_game_field(path).to_owned()),
    }
}

/// What the member under `key` of the instance at `root` is called, whether it is in the scene or not.
pub(crate) fn member_name<'a>(scene: &'a Scene, root: EntityId, key: &MemberKey) -> Option<&'a str> {
    let present = scene.member(root, key).map(|id| scene.name(id));
    present.or_else(|| Some(&scene.link(root)?.patches.get(key)?.name)).filter(|name| !name.is_empty())
}

/// How the overrides of an instance differ between a baseline and a scene. Each change names its member.
pub(crate) fn changed_overrides(scenes: [&Scene; 2], roots: [EntityId; 2], repointed: &Repointed) -> Vec<Change> {
    let [Some(old), Some(new)] = [0, 1].map(|side| scenes[side].link(roots[side])) else { return Vec::new() };
    let instance = scenes[1].name(roots[1]);
    let mut changes = Vec::new();
    for key in BTreeSet::from_iter(old.changes().chain(new.changes()).map(|(key, _)| key)) {
        let name =
            [1, 0].into_iter().find_map(|side| member_name(scenes[side], roots[side], key)).unwrap_or("A member");
        let entity = Some(key.uuid_in(scenes[1].uuid(roots[1])));
        let mut report = |kind, field: String, [before, after]: [Option<String>; 2], summary| {
            changes.push(Change { kind, entity, name: name.to_owned(), field, before, after, summary });
        };
        let patches = [old, new].map(|link| link.patches.get(key).cloned().unwrap_or_default());
        match patches.each_ref().map(|patch| patch.deleted) {
            [false, true] => report(
                ChangeKind::Removed,
                String::new(),
                [None, None],
                format!("deleted from the instance \"{instance}\""),
            ),
            [true, false] => {
                report(ChangeKind::Added, String::new(), [None, None], format!("back in the instance \"{instance}\""))
            }
            _ => {}
        }
        let fields = patches.map(|patch| {
            let mut fields = Fields::default();
            fields.values.extend(patch.fields.clone());
            fields
        });
        for (path, before, after) in repointed.differences(scenes, fields.each_ref()) {
            let words = summary(&path, [before.as_deref(), after.as_deref()], scenes);
            let kind = if path == "name" { ChangeKind::Renamed } else { ChangeKind::Changed };
            report(kind, path, [before, after], format!("in the instance \"{instance}\", override {words}"));
        }
    }
    changes
}
