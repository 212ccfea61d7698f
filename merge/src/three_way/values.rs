//! Merges one entity's own fields and its components.

use foldhash::HashSet;
use maquette_assets::AssetId;
use maquette_scene::components::{Brush, Foreign};
use maquette_scene::file::Conflict;
use maquette_scene::prefab::Attachment;
use maquette_scene::{Component, ComponentType, Registry, Row};

use super::ties::Ties;
use super::versions::{Node, Versions, dispute};
use crate::entity::{self, Components, Entity, OWN_FIELDS};
use crate::fields::{Fields, Unagreed, head, lies_within};
use crate::instance::{MemberVersions, copy_value, describe};
use crate::{BASE, MergeError, OURS, THEIRS, agreed};

pub(super) struct ValueMerger<'v, 'a> {
    pub versions: &'v Versions<'a>,
    pub ties: &'v Ties,
    pub registry: &'v Registry,
    /// The ids that any version's tables list.
    pub assets: &'v HashSet<AssetId>,
}

/// Fields that can only be taken together, and why they are in conflict.
type Clash = (Vec<String>, String);

fn both_changed(path: &str) -> Clash {
    (vec![path.to_owned()], format!("both sides changed {path}"))
}

impl<'a> ValueMerger<'_, 'a> {
    /// The merged entity, but for its parent. One that is `placed` already keeps our transform, and one that
    /// `is_pinned` where we have it also hangs from our member.
    pub fn merge(
        &self,
        node: Node,
        placed: bool,
        is_pinned: bool,
        conflicts: &mut Vec<Conflict>,
    ) -> Result<Entity<'a>, MergeError> {
        let versions = self.versions;
        let (ours, theirs) = match [OURS, THEIRS].map(|side| versions.entity(side, node)) {
            [Some(ours), Some(theirs)] => (ours, theirs),
            [ours, theirs] => return Ok(ours.or(theirs).expect("what is in the result is on one side")),
        };
        if (ours.row == theirs.row && ours.components == theirs.components) || self.ties.holds_entity(node) {
            return Ok(ours);
        }
        let (base, mut clashes) = (versions.entity(BASE, node), Vec::new());
        let row =
            self.merge_row(node, base.as_ref().map(|base| base.row), [ours.row, theirs.row], placed, &mut clashes);
        let base = base.filter(|_| versions.unagreed(node).is_none() && self.ties.held_fields(node).is_empty());
        let mut components = match agreed(base.map(|base| base.components), ours.components.clone(), theirs.components)
        {
            Some(components) => components,
            None => self.merge_components(node, &mut clashes)?.unwrap_or(ours.components),
        };

        if is_pinned {
            components.0.retain(|value| value.attachment().is_none());
            components.0.extend(versions.attachment(OURS, node).map(|key| Attachment(key.clone()).into()));
            clashes.retain(|(paths, _)| *paths != [Attachment::NAME]);
        }
        if !clashes.is_empty() {
            let fields = versions.fields(node)?;
            for (paths, cause) in clashes {
                let values = paths.iter().map(|path| dispute(Some(row.uuid), path, &fields)).collect();
                conflicts.push(Conflict::new(row.name, cause, values));
            }
        }
        Ok(Entity { row, parent: ours.parent, components })
    }

    fn merge_row(
        &self,
        node: Node,
        base: Option<Row<'a>>,
        [ours, theirs]: [Row<'a>; 2],
        placed: bool,
        clashes: &mut Vec<Clash>,
    ) -> Row<'a> {
        let mut merged = ours;
        macro_rules! merge {
            ($name:literal, $($field:ident).+) => {
                let old = base.filter(|_| self.versions.has_base(node, $name)).map(|base| base.$($field).+);
                match agreed(old, ours.$($field).+, theirs.$($field).+) {
                    Some(value) => merged.$($field).+ = value,
                    None => clashes.push(both_changed($name)),
                }
            };
        }
        merge!("name", name);
        if !placed {
            merge!("position", transform.position);
            merge!("rotation", transform.rotation);
            merge!("scale", transform.scale);
        }
        merge!("active", flags.active);
        merge!("locked", flags.locked);
        if !self.ties.held_fields(node).iter().any(|path| path == "group") {
            merge!("group", flags.group);
        }
        merged
    }

    /// Merges components that both sides changed, through their text. With none, all of ours stand.
    fn merge_components(&self, node: Node, clashes: &mut Vec<Clash>) -> Result<Option<Components>, MergeError> {
        let mut sides = self.versions.fields(node)?.map(Option::unwrap_or_default);
        sides.iter_mut().for_each(|side| side.values.retain(|name, _| !OWN_FIELDS.contains(&name.as_str())));
        // What is tied has its conflict already, so here the sides count as agreeing on ours.
        for path in self.ties.held_fields(node) {
            let [_, ours, theirs] = &mut sides;
            copy_value(ours, theirs, path);
        }
        let members = MemberVersions::align(&mut sides);
        let all_agreed = Unagreed::default();
        let (mut merged, paths) = Fields::merge(sides.each_ref(), self.versions.unagreed(node).unwrap_or(&all_agreed));
        let mut found: Vec<Clash> = paths.iter().map(|path| self.explain(path, &sides)).collect();
        for (wider, cause) in members.finish(&mut merged, self.registry) {
            found.retain(|(paths, _)| !wider.iter().any(|outer| lies_within(&paths[0], outer)));
            found.push((wider, cause));
        }

        // Two valid changes can add up to an invalid one, such as a camera's `near` beyond its `far`.
        let mut refuse = |merged: &mut Fields, names: &[&str], cause: String| {
            names.iter().for_each(|name| merged.put(name, sides[OURS].field(name).map(str::to_owned)));
            found.retain(|(paths, _)| !paths.iter().all(|path| names.contains(&head(path))));
            found.push((names.iter().map(|&name| name.to_owned()).collect(), cause));
        };
        // With no base, each side's faces would look like additions, and the brush would be only what they share.
        if let [None, Some(ours), Some(theirs)] = sides.each_ref().map(|side| side.field(Brush::NAME))
            && ours != theirs
        {
            refuse(&mut merged, &[Brush::NAME], "both sides made this brush, and not alike".to_owned());
        }
        for kind in self.registry.types() {
            let is_new = |text: &&str| sides.iter().all(|side| side.field(kind.name()) != Some(text));
            if let Some(Err(error)) = merged.field(kind.name()).filter(is_new).map(|text| kind.parse_ron(text)) {
                refuse(&mut merged, &[kind.name()], format!("the two sides' changes don't fit together: {error}"));
            }
        }
        for added in self.registry.types().iter().filter(|kind| sides[OURS].field(kind.name()).is_none()) {
            let excludes = |kind: &&ComponentType| kind.conflicts_with(added) && merged.field(kind.name()).is_some();
            let rivals: Vec<&str> = self.registry.types().iter().filter(excludes).map(ComponentType::name).collect();
            let is_wanted = merged.field(added.name()).is_some() || paths.iter().any(|path| path == added.name());
            if let Some(rival) = rivals.first().filter(|_| is_wanted) {
                let cause = format!("theirs has a {}, which excludes our {rival}", added.name());
                refuse(&mut merged, &[&rivals[..], &[added.name()]].concat(), cause);
            }
        }

        // The unknown fields of a component that was removed wait under `foreign`, so that goes with the component.
        let homeless = [OURS, THEIRS].map(|side| sides[side].field(Foreign::NAME));
        for (paths, _) in found.iter_mut().filter(|_| homeless[0] != homeless[1]) {
            let is_owner =
                |path: &String| homeless.iter().flatten().any(|text| text.contains(&format!("\"{}.", head(path))));
            if paths.iter().any(is_owner) {
                merged.put(Foreign::NAME, homeless[0].map(str::to_owned));
                paths.push(Foreign::NAME.to_owned());
            }
        }

        let uuid = self.versions.uuid(node);
        match entity::parse(uuid, merged, self.registry, |id| self.assets.contains(&id)) {
            Ok(record) => {
                clashes.append(&mut found);
                Ok(Some(Entity::in_record(&record, 0).components))
            }
            // Such as more fields, between the two, than one entity may have.
            Err(_) => {
                let paths = sides[OURS].differences(&sides[THEIRS]).into_iter().map(|(path, ..)| path);
                clashes.push((paths.collect(), "the two sides' components don't fit together".to_owned()));
                Ok(None)
            }
        }
    }

    fn explain(&self, path: &str, sides: &[Fields; 3]) -> Clash {
        let what = describe(path, &sides[OURS]);
        let cause = match [OURS, THEIRS].map(|side| sides[side].get(path).is_some()) {
            [false, _] => format!("ours removed {what}, but theirs changed it"),
            [_, false] => format!("theirs removed {what}, but ours changed it"),
            _ => format!("both sides changed {what}"),
        };
        (vec![path.to_owned()], cause)
    }
}
