//! Random operations against a plain model: a list of rows in document order, each with its depth.

use fastrand::Rng;
use glam::Vec3;
use maquette_assets::AssetId;
use maquette_history::{DeletePolicy, Operation, copy};
use maquette_scene::components::PointLight;
use maquette_scene::{Anchor, Grid, Scene, SceneRead, Transform, Uuid};
use serde_json::json;

use crate::{Editor, text_of};

/// An operation on a few of the scene's entities. Its values come from small sets, so that states recur. It may be
/// one that has to be refused.
pub fn random_operation(scene: &Scene, random: &mut Rng) -> Operation {
    let all: Vec<_> = scene.entities().collect();
    let mut entities: Vec<Uuid> =
        (0..random.usize(1..4)).filter_map(|_| Some(scene.uuid(*random.choice(&all)?))).collect();
    let target = random.choice(&all).copied();
    let at = match (target, random.u8(..3)) {
        (Some(id), 0) => Anchor { parent: Some(scene.uuid(id)), before: None },
        (Some(id), 1) => {
            Anchor { parent: scene.parent(id).map(|parent| scene.uuid(parent)), before: Some(scene.uuid(id)) }
        }
        _ => Anchor::default(),
    };
    let (name, number) = (format!("N{}", random.u8(..3)), f32::from(random.u8(1..3)));
    let transform =
        Transform::at(Vec3::X * number).with_rotation(Vec3::Y * 30.0 * number).with_scale(Vec3::new(1.0, 1.0, number));
    let material = scene.used_assets().filter(|id| !id.is_built_in()).min();
    match random.u8(if all.len() > 30 {
        7..9
    } else if all.is_empty() {
        0..1
    } else {
        0..20
    }) {
        0..3 => Operation::create_at(at, name, transform, Vec::new()),
        3 => Operation::Duplicate(entities),
        4 => Operation::paste(copy(scene, &entities).unwrap(), at),
        5 => Operation::group(entities, name),
        6 => Operation::Ungroup(entities),
        7 => Operation::Delete { entities, policy: DeletePolicy::Subtree },
        8 => Operation::Delete { entities, policy: DeletePolicy::ReparentChildren },
        9..12 => Operation::Reparent { entities, to: at, keep_world: random.bool() },
        12 => Operation::Rename { entity: entities.remove(0), name },
        13 => Operation::SetTransforms(entities.into_iter().map(|entity| (entity, transform)).collect()),
        14 => Operation::set(entities, "active", random.bool()),
        15 => Operation::AddComponent {
            entities,
            component: "point_light".into(),
            value: Some(json!({ "range": number })),
        },
        16 => Operation::RemoveComponent { entities, component: "point_light".into() },
        17 if random.bool() => Operation::SetEnvironmentField { path: "exposure".into(), value: json!(number) },
        17 => Operation::SetGrid(Grid::new(Vec3::Y * number, Vec3::ZERO)),
        18 if let Some(id) = material => {
            Operation::SetMaterialField { id, path: "metallic".into(), value: json!(number / 2.0) }
        }
        _ => {
            let id = AssetId::from_uuid(Uuid::from_u128(random.u128(..)));
            let mesh = Operation::AddComponent { entities: entities.clone(), component: "mesh".into(), value: None };
            let paint = Operation::CreateMaterial { id, name, material: Box::default(), assign_to: entities };
            Operation::Batch { label: "Paint".into(), operations: vec![mesh, paint] }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Row {
    /// Nil for an entity that the operation made.
    uuid: Uuid,
    depth: usize,
    name: String,
    hidden: bool,
    range: Option<f32>,
    has_mesh: bool,
}

fn rows_of(scene: &Scene) -> Vec<Row> {
    let row = |id| Row {
        uuid: scene.uuid(id),
        depth: scene.ancestors(id).count(),
        name: scene.name(id).into(),
        hidden: !scene.flags(id).active,
        range: scene.get::<PointLight>(id).map(|light| light.range),
        has_mesh: scene.component(id, "mesh").is_some(),
    };
    scene.entities().map(row).collect()
}

fn end_of(rows: &[Row], start: usize) -> usize {
    start + 1 + rows[start + 1..].iter().take_while(|row| row.depth > rows[start].depth).count()
}

/// Cuts out the subtrees of `entities`, with their roots at depth 0.
fn cut(rows: &mut Vec<Row>, entities: &[Uuid]) -> Vec<Row> {
    let mut taken = Vec::new();
    while let Some(start) = rows.iter().position(|row| entities.contains(&row.uuid)) {
        let (depth, end) = (rows[start].depth, end_of(rows, start));
        taken.extend(rows.drain(start..end).map(|row| Row { depth: row.depth - depth, ..row }));
    }
    taken
}

fn put(rows: &mut Vec<Row>, at: Anchor, new: Vec<Row>) -> Option<()> {
    let find = |uuid| rows.iter().position(|row| row.uuid == uuid);
    let (index, depth) = match (at.parent, at.before) {
        (_, Some(before)) => (find(before)?, rows[find(before)?].depth),
        (Some(parent), None) => (end_of(rows, find(parent)?), rows[find(parent)?].depth + 1),
        (None, None) => (rows.len(), 0),
    };
    rows.splice(index..index, new.into_iter().map(|row| Row { depth: row.depth + depth, ..row }));
    Some(())
}

fn anonymous(rows: &[Row]) -> Vec<Row> {
    rows.iter().map(|row| Row { uuid: Uuid::nil(), ..row.clone() }).collect()
}

/// Lifts the children of a row to just before it, and returns where it is then.
fn lift_children(rows: &mut [Row], start: usize) -> usize {
    let end = end_of(rows, start);
    rows[start + 1..end].iter_mut().for_each(|row| row.depth -= 1);
    rows[start..end].rotate_left(1);
    end - 1
}

/// What `operation` makes of `rows`, or `None` if it must be refused.
fn predict(mut rows: Vec<Row>, operation: &Operation) -> Option<Vec<Row>> {
    let mut each = |entities: &[Uuid], change: &dyn Fn(&mut Row)| {
        rows.iter_mut().filter(|row| entities.contains(&row.uuid)).for_each(change)
    };
    match operation {
        Operation::Rename { entity, name } => each(&[*entity], &|row| row.name = name.clone()),
        Operation::SetField { entities, value, .. } => each(entities, &|row| row.hidden = value == false),
        Operation::AddComponent { entities, value: None, .. } => each(entities, &|row| row.has_mesh = true),
        Operation::AddComponent { entities, value: Some(value), .. } => {
            each(entities, &|row| row.range = value["range"].as_f64().map(|range| range as f32))
        }
        Operation::RemoveComponent { entities, .. } => each(entities, &|row| row.range = None),
        Operation::Batch { operations, .. } => return operations.iter().try_fold(rows, predict),
        Operation::Create { name, at, .. } => put(&mut rows, *at, vec![Row { name: name.clone(), ..Row::default() }])?,
        Operation::Paste { text, at, .. } => {
            let copied: Vec<_> =
                rows.iter().map(|row| row.uuid).filter(|uuid| text.contains(&uuid.to_string())).collect();
            let new = anonymous(&cut(&mut rows.clone(), &copied));
            put(&mut rows, *at, new)?;
        }
        Operation::Duplicate(entities) => {
            let mut next = 0;
            while let Some(start) = (next..rows.len()).find(|&index| entities.contains(&rows[index].uuid)) {
                next = end_of(&rows, start);
                rows.splice(next..next, anonymous(&rows[start..next]));
            }
        }
        Operation::Delete { entities, policy: DeletePolicy::Subtree } => drop(cut(&mut rows, entities)),
        Operation::Delete { entities, .. } => {
            while let Some(start) = rows.iter().position(|row| entities.contains(&row.uuid)) {
                let emptied = lift_children(&mut rows, start);
                rows.remove(emptied);
            }
        }
        Operation::Ungroup(entities) => {
            let is_target =
                |rows: &[Row], index: usize| entities.contains(&rows[index].uuid) && end_of(rows, index) > index + 1;
            while let Some(start) = (0..rows.len()).find(|&index| is_target(&rows, index)) {
                let emptied = lift_children(&mut rows, start);
                if rows[emptied].range.is_none() && !rows[emptied].has_mesh {
                    rows.remove(emptied);
                }
            }
        }
        Operation::Group { entities, name, .. } => {
            let first = rows.iter().position(|row| entities.contains(&row.uuid))?;
            rows.insert(first, Row { name: name.clone(), depth: rows[first].depth, ..Row::default() });
            let members = cut(&mut rows, entities);
            put(&mut rows, Anchor { parent: Some(Uuid::nil()), before: None }, members)?;
        }
        Operation::Reparent { entities, to, .. } => {
            // A marker holds the place. If it is cut out with the rest, the move would be a cycle.
            put(&mut rows, *to, vec![Row::default()])?;
            let moved = cut(&mut rows, entities);
            put(&mut rows, Anchor { parent: None, before: Some(Uuid::nil()) }, moved)?;
            rows.retain(|row| !row.uuid.is_nil());
        }
        _ => {}
    }
    Some(rows)
}

#[test]
fn random_operations_match_the_model_and_undo_and_redo_to_the_byte() {
    for seed in 0..12 {
        let (mut editor, mut random) = (Editor::default(), Rng::with_seed(seed));
        let mut states = vec![text_of(&editor.scene)];
        for _ in 0..100 {
            if random.u8(..8) == 0 {
                editor
                    .history
                    .jump_to(&mut editor.scene, random.usize(states.len().saturating_sub(4)..states.len()))
                    .unwrap();
            }
            editor.scene.propagate();
            let (depth, before) = (editor.history.undo_depth(), rows_of(&editor.scene));
            let operation = random_operation(&editor.scene, &mut random);
            let expected = predict(before.clone(), &operation);
            let outcome = editor.history.apply(&mut editor.scene, operation.clone());
            editor.scene.assets_mut().collect();

            let mut after = rows_of(&editor.scene);
            after
                .iter_mut()
                .filter(|row| before.iter().all(|old| old.uuid != row.uuid))
                .for_each(|row| row.uuid = Uuid::nil());
            assert_eq!(outcome.is_ok().then_some(after), expected, "seed {seed}: {operation:?}");
            let text = text_of(&editor.scene);
            assert_eq!(
                outcome.is_ok_and(|outcome| outcome.changed),
                text != states[depth],
                "seed {seed}: {operation:?}"
            );
            if text != states[depth] {
                states.truncate(depth + 1);
                states.push(text);
            }
        }
        for position in (0..states.len()).rev().chain(0..states.len()) {
            editor.history.jump_to(&mut editor.scene, position).unwrap();
            editor.scene.assets_mut().collect();
            assert_eq!(text_of(&editor.scene), states[position], "seed {seed}, position {position}");
        }
    }
}

#[test]
fn the_scene_is_dirty_exactly_when_it_differs_from_the_saved_one() {
    let mut came_back = 0;
    for seed in 0..500 {
        let (mut editor, mut random) = (Editor::default(), Rng::with_seed(seed));
        for name in ["N0", "N1"] {
            editor.scene.create(name).unwrap();
        }
        editor.scene.propagate();
        let saved = text_of(&editor.scene);
        for _ in 0..10 {
            let operation = random_operation(&editor.scene, &mut random);
            // A material that nothing uses any more is not saved, but is still an edit.
            if !matches!(operation, Operation::Batch { .. }) {
                let changed = editor.history.apply(&mut editor.scene, operation).is_ok_and(|outcome| outcome.changed);
                editor.scene.propagate();
                assert_eq!(editor.history.is_dirty(), text_of(&editor.scene) != saved, "seed {seed}");
                came_back += usize::from(changed && !editor.history.is_dirty());
            }
        }
    }
    assert!(came_back >= 5, "only {came_back} edits led back to the saved state");
}
