//! Ops on prefabs and their instances. Each edit is one undo step.

use std::path::PathBuf;

use maquette_history::{Operation, OverrideChoice};
use maquette_scene::components::{Layer, Properties};
use maquette_scene::prefab::{Override, OverrideKind, Unpack};
use maquette_scene::{Anchor, Component, EntityId, Scene, SceneError, SceneRead, Warning, WarningKind};
use maquette_session::commands::{CommandEntry, Entities, EntityName, Refusal, Reply, Vector3};
use maquette_session::{EditorSession, Severity};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("instantiate", instantiate),
        CommandEntry::op("make_prefab", make_prefab),
        CommandEntry::op("overrides", overrides),
        CommandEntry::op("revert", revert),
        CommandEntry::op("apply", apply),
        CommandEntry::op("unpack", unpack),
        CommandEntry::op("replace", replace),
        CommandEntry::op("link_copies", link_copies),
    ]
}

/// What `get` says of an entity that is part of an instance.
pub(super) fn describe_instance(session: &EditorSession, id: EntityId) -> Value {
    let scene = session.scene();
    let Some(root) = scene.instance_of(id) else { return Value::Null };
    json!({
        "root": scene.uuid(root),
        "path": session.prefab_file(root).map(|path| path.to_string_lossy()),
        "member": id != root,
        "missing": scene.is_placeholder(root),
    })
}

/// Adds an instance of a scene or model file, as a group, and leaves the selection alone. Unlike those of `create`, its
/// `position`, `rotation` and `scale` are in the world. What is left out is as the prefab's root has it, relative to the
/// `parent`. Replies with `root`.
#[derive(Deserialize, JsonSchema)]
struct InstantiateOp {
    path: PathBuf,
    parent: Option<EntityName>,
    name: Option<String>,
    position: Option<Vector3>,
    rotation: Option<Vector3>,
    scale: Option<Vector3>,
}

fn instantiate(session: &mut EditorSession, op: InstantiateOp) -> Reply {
    let parent = EntityName::optional_uuid(op.parent, session)?;
    let prefab = session.load_prefab(&op.path)?;
    let scene = session.scene();
    let mut instance = scene.new_instance(prefab.id())?;
    let row = instance.row(0);
    let root = row.uuid;
    let name = op.name.unwrap_or_else(|| row.name.to_owned());
    let flags = row.flags.with_group(true);

    let mut transform = row.transform;
    let parent_id = parent.and_then(|parent| scene.find(parent));
    let world_from_parent = parent_id.map_or(scene.world_from_scene(), |id| scene.world(id));
    let parent_from_world = world_from_parent.inverse();
    let mut is_sheared = false;
    if op.rotation.is_some() || op.scale.is_some() {
        let mut in_world = transform.split(world_from_parent * transform.matrix()).transform;
        in_world.rotation = op.rotation.map_or(in_world.rotation, |given| given.0);
        in_world.scale = op.scale.map_or(in_world.scale, |given| given.0);
        let split = in_world.split(parent_from_world * in_world.matrix());
        transform = transform.with_rotation(split.transform.rotation).with_scale(split.transform.scale);
        is_sheared = split.sheared;
    }
    if let Some(Vector3(in_world)) = op.position {
        transform.position = parent_from_world.transform_point3(in_world);
    }
    instance.set_transform(0, transform)?;
    instance.set_flags(0, flags);
    instance.set_anchors(|_| Anchor { parent, before: None });

    let label = format!("Place {name}");
    let operations = vec![Operation::Add(instance), Operation::Rename { entity: root, name }];
    session.apply(Operation::Batch { label, operations })?;
    if is_sheared {
        let text = "its parent is scaled unevenly, so the instance has only the nearest rotation and scale";
        session.warn(Warning::new(WarningKind::Inexact, text).about(root));
    }
    Ok(json!({ "root": root }))
}

/// Writes an entity and all below it to a `.scene.ron` file, over whatever is there. An instance gives a variant.
/// Refused in Play. Replies with `root`: the instance that took its place, which is selected.
#[derive(Deserialize, JsonSchema)]
struct MakePrefabOp {
    entity: EntityName,
    path: PathBuf,
}

fn make_prefab(session: &mut EditorSession, op: MakePrefabOp) -> Reply {
    let entity = op.entity.uuid(session)?;
    let outcome = session.make_prefab(vec![entity], &op.path, None)?;
    Ok(json!({ "root": outcome.selection.unwrap_or_default().first() }))
}

/// Replies with `overrides`: `[{entity, name, field, kind, orphaned}]`. `kind` is `field`, `added_component`,
/// `removed_component`, `added_child` or `deleted_child`. `field` is as `set` names it, and is empty for the last two.
/// The root's own name, transform and flags are not among them.
#[derive(Deserialize, JsonSchema)]
struct OverridesOp {
    /// an instance's root
    entity: EntityName,
}

fn overrides(session: &mut EditorSession, op: OverridesOp) -> Reply {
    let id = op.entity.find(session)?;
    let scene = session.scene();
    let name = scene.name(id);
    match scene.instance_of(id) {
        None => Err(SceneError::NotAnInstance(name.to_owned()).into()),
        Some(root) if root != id => {
            Err(format!("\"{name}\" is a member of \"{}\", so ask for that one's overrides", scene.name(root)).into())
        }
        Some(root) => {
            let overrides = Vec::from_iter(scene.overrides(root).iter().map(|found| describe_override(scene, found)));
            Ok(json!({ "overrides": overrides }))
        }
    }
}

/// The components that scripts know by another name than they are stored under.
const SCRIPT_NAMES: [(&str, &str); 2] = [("properties", Properties::NAME), ("layer", Layer::NAME)];

/// A game's component of the plain name keeps that name.
fn script_names(scene: &Scene) -> impl Iterator<Item = (&'static str, &'static str)> {
    SCRIPT_NAMES.into_iter().filter(|(plain, _)| scene.registry().get(plain).is_err())
}

/// A field's path with its component renamed, if `names` has a pair that starts with that.
fn renamed<'a>(field: &str, mut names: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let (component, rest) = field.split_at(field.find('.').unwrap_or(field.len()));
    let name = names.find(|&(old, _)| old == component).map_or(component, |(_, new)| new);
    format!("{name}{rest}")
}

fn describe_override(scene: &Scene, found: &Override) -> Value {
    let kind = match found.kind {
        OverrideKind::AddedComponent => "added_component",
        OverrideKind::RemovedComponent => "removed_component",
        OverrideKind::AddedChild => "added_child",
        OverrideKind::DeletedMember => "deleted_child",
        _ => "field",
    };
    json!({
        "entity": found.entity,
        "name": found.name,
        "field": renamed(&found.field, script_names(scene).map(|(plain, stored)| (stored, plain))),
        "kind": kind,
        "orphaned": found.is_orphaned,
    })
}

/// Drops the overrides of entities and their descendants. The UUIDs that `overrides` gives for deleted children and
/// orphans work too.
#[derive(Deserialize, JsonSchema)]
struct RevertOp {
    entities: Entities,
    /// only those of this field or component
    field: Option<String>,
}

fn revert(session: &mut EditorSession, op: RevertOp) -> Reply {
    let choice = choose_overrides(session, &op.entities, op.field)?;
    settle(session, Operation::RevertOverrides(choice))
}

/// Like `revert`, but writes them into the prefab's file, so that every instance has them. Undoing puts the file back.
/// Refused in Play, and for a model.
#[derive(Deserialize, JsonSchema)]
struct ApplyOp {
    entities: Entities,
    /// only those of this field or component
    field: Option<String>,
}

fn apply(session: &mut EditorSession, op: ApplyOp) -> Reply {
    let choice = choose_overrides(session, &op.entities, op.field)?;
    settle(session, Operation::ApplyOverrides(choice))
}

/// A misspelt field matches no override, and would otherwise go unnoticed.
fn settle(session: &mut EditorSession, operation: Operation) -> Reply {
    let outcome = session.apply(operation)?;
    if !outcome.changed && outcome.warnings.is_empty() {
        session.notify(Severity::Warning, "there is no such override, so nothing was changed");
    }
    Ok(Value::Null)
}

fn choose_overrides(
    session: &mut EditorSession,
    entities: &Entities,
    field: Option<String>,
) -> Result<OverrideChoice, Refusal> {
    let choice = OverrideChoice::below(entities.or_selection_even_if_absent(session)?);
    Ok(match field {
        Some(field) => choice.at(renamed(&field, script_names(session.scene()))),
        None => choice,
    })
}

/// Turns instances into plain entities with the same UUIDs.
#[derive(Deserialize, JsonSchema)]
struct UnpackOp {
    entities: Entities,
    /// nested ones too
    all: Option<bool>,
}

fn unpack(session: &mut EditorSession, op: UnpackOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    let depth = if op.all == Some(true) { Unpack::All } else { Unpack::OneLevel };
    session.apply(Operation::Unpack(entities, depth))?;
    Ok(Value::Null)
}

/// Puts an instance of a scene or model file in the place of each entity, and selects them. One that was an instance
/// keeps its added children, and the overrides that fit. Replies with `roots`.
#[derive(Deserialize, JsonSchema)]
struct ReplaceOp {
    entities: Entities,
    path: PathBuf,
}

fn replace(session: &mut EditorSession, op: ReplaceOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    let prefab = session.load_prefab(&op.path)?;
    let outcome = session.apply(Operation::Replace(entities, prefab.id()))?;
    Ok(json!({ "roots": outcome.created }))
}

/// Turns every [plain copy](prefabs.md#older-levels) of a model into an instance. Replies with `roots`.
#[derive(Deserialize, JsonSchema)]
struct LinkCopiesOp {}

fn link_copies(session: &mut EditorSession, _: LinkCopiesOp) -> Reply {
    Ok(json!({ "roots": session.link_copies()? }))
}
