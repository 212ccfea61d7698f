//! Random edits to a level and its prefabs, against a plain expander that reads the files afresh each time.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use maquette_history::{History, Operation, OverrideChoice};
use maquette_scene::file::{self, Compound, Document, Progress};
use maquette_scene::prefab::{Link, Patch, Unpack};
use maquette_scene::{Anchor, ComponentValue, Row, Scene, SceneRead, Subtrees, Uuid};
use serde_json::json;

use crate::model::random_operation;
use crate::prefabs::{load_prefabs, open, read};
use crate::recovery::Project;
use crate::{Editor, text_of};

/// An entity as text: each own field, and each field of each component, by its path.
#[derive(Clone, Debug, Default, PartialEq)]
struct Node {
    uuid: Uuid,
    values: BTreeMap<String, String>,
    children: Vec<Node>,
    key: Vec<Uuid>,
}

fn put_component(values: &mut BTreeMap<String, String>, name: &str, text: &str) {
    values.retain(|path, _| path.split('.').next() != Some(name));
    for (field, value) in Compound::split(text).map(|parts| parts.parts).unwrap_or_default() {
        values.insert(format!("{name}.{}", field.unwrap()), value.to_owned());
    }
}

fn values_of(row: Row<'_>, components: impl Iterator<Item = ComponentValue>) -> BTreeMap<String, String> {
    let vector = |vector: glam::Vec3| format!("{:?}", (vector + glam::Vec3::ZERO).to_array());
    let own = [
        format!("{:?}", row.name),
        vector(row.transform.position),
        vector(row.transform.rotation),
        vector(row.transform.scale),
        row.flags.active.to_string(),
        row.flags.locked.to_string(),
        row.flags.group.to_string(),
    ];
    let mut values = BTreeMap::from_iter(Patch::OWN_FIELDS.map(String::from).into_iter().zip(own));
    for value in components.filter(|value| !value.is_structural()) {
        put_component(&mut values, value.name(), &value.to_ron().unwrap());
    }
    values
}

impl Node {
    fn visit(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        for child in &mut self.children {
            child.visit(visit);
        }
    }

    fn patch(&mut self, link: &Link) {
        let patch_of = |node: &Self| link.patches.get(&node.key.iter().copied().collect());
        self.children.retain(|child| !patch_of(child).is_some_and(|patch| patch.deleted));
        for (path, text) in patch_of(self).into_iter().flat_map(|patch| &patch.fields) {
            if ["position", "rotation", "scale"].contains(&path.as_str()) {
                let numbers = text.trim_matches(['(', ')']).split(", ").map(|number| number.parse::<f32>().unwrap());
                self.values.insert(path.clone(), format!("{:?}", Vec::from_iter(numbers)));
            } else if let Some(value) = self.values.get_mut(path) {
                value.clone_from(text);
            } else if !path.contains('.') {
                put_component(&mut self.values, path, text);
            }
        }
    }
}

/// The entity in a row of a file, with all below it.
fn expand_row(document: &Document, index: usize, key: Vec<Uuid>) -> Node {
    let entities = &document.entities;
    let row = entities.row(index);
    let mut node =
        Node { uuid: row.uuid, values: values_of(row, entities.components(index).cloned()), ..Node::default() };
    if let Some(link) = entities.link(index) {
        let own = std::mem::take(&mut node.values);
        node = expand_prefab(&document.assets.source(link.prefab).unwrap().path);
        let mut renamed = Vec::new();
        node.visit(&mut |member| {
            let uuid = member.key.iter().fold(row.uuid, |owner, step| Uuid::new_v5(&owner, step.as_bytes()));
            renamed.push([std::mem::replace(&mut member.uuid, uuid), uuid].map(|uuid| format!("\"{uuid}\"")));
        });
        node.visit(&mut |member| {
            for text in member.values.values_mut() {
                if let Some([_, new]) = renamed.iter().find(|[old, _]| old == text) {
                    text.clone_from(new);
                }
            }
            member.patch(link);
        });
        node.values.extend(own);
    }
    // While keys still count from this entity.
    let mut hosts = Vec::new();
    node.visit(&mut |member| {
        hosts.push((member.key.clone(), member.uuid));
        member.key.splice(0..0, key.iter().copied());
    });
    for child in (0..entities.len()).filter(|&child| entities.row(child).parent == Some(index)) {
        let wanted = entities.attachment(child).map_or(&[][..], |key| key.steps());
        let host = hosts.iter().find(|(key, _)| key == wanted).map_or(row.uuid, |(_, uuid)| *uuid);
        let mut child = Some(expand_row(document, child, vec![entities.row(child).uuid]));
        node.visit(&mut |member| member.children.extend(child.take_if(|_| member.uuid == host)));
    }
    node
}

fn expand_roots(document: &Document) -> Vec<Node> {
    let entities = &document.entities;
    entities.roots().map(|(row, _)| expand_row(document, row, vec![entities.row(row).uuid])).collect()
}

fn expand_prefab(path: &Path) -> Node {
    let document = read(path);
    if document.entities.roots().len() == 1 {
        return expand_row(&document, 0, Vec::new());
    }
    Node { uuid: Uuid::max(), children: expand_roots(&document), ..Node::default() }
}

/// A line for each entity, in document order.
fn lines(mut roots: Vec<Node>) -> Vec<String> {
    let mut lines = Vec::new();
    for root in &mut roots {
        root.visit(&mut |node| {
            let mut children = Vec::from_iter(node.children.iter().map(|child| child.uuid));
            children.sort();
            // A prefab's materials have other ids in a level.
            node.values.entry("mesh.material".into()).and_modify(|id| id.truncate(1));
            lines.push(format!("{} {:?} {children:?}", node.uuid, node.values));
        });
    }
    lines
}

fn lines_of(scene: &Scene) -> Vec<String> {
    fn node(scene: &Scene, id: maquette_scene::EntityId) -> Node {
        let row = Row::with_uuid(scene.uuid(id), scene.name(id)).at(scene.transform(id)).flagged(scene.flags(id));
        let children = scene.children(id).map(|child| node(scene, child)).collect();
        Node { uuid: row.uuid, values: values_of(row, scene.components(id)), children, key: Vec::new() }
    }
    lines(scene.roots().map(|root| node(scene, root)).collect())
}

/// The saved text, without what only describes members.
fn meaning(scene: &Scene) -> String {
    let mut document = Document::of(scene);
    document.entities.edit_components(|value| {
        let Some(link) = value.link() else { return };
        let mut bare = Link::new(link.prefab);
        for (key, patch) in link.changes() {
            let mut patch = Patch::clone(patch);
            patch.name.clear();
            bare.patches.insert(key.clone(), Arc::new(patch));
        }
        *value = bare.into();
    });
    document.to_text(None, &Progress::new()).unwrap()
}

fn random_edit(scene: &mut Scene, prefabs: &[&Path], random: &mut Rng) -> Operation {
    let all = Vec::from_iter(scene.entities().map(|id| scene.uuid(id)));
    let (Some(&entity), Some(&other)) = (random.choice(&all), random.choice(&all)) else {
        return Operation::create("First");
    };
    let prefab = random.choice(prefabs).map(|path| scene.declare_prefab(path));
    load_prefabs(scene);
    match (random.u8(..20), prefab) {
        (0..3, Some(prefab)) if all.len() < 30 => {
            Operation::instantiate(prefab, Anchor { parent: random.bool().then_some(entity), before: None }, None, None)
        }
        (3, Some(prefab)) if all.len() < 60 => Operation::Replace(vec![entity], prefab),
        (4, _) => Operation::Unpack(vec![entity], if random.bool() { Unpack::All } else { Unpack::OneLevel }),
        (5, _) => Operation::RevertOverrides(OverrideChoice::below([entity])),
        (6, _) => Operation::set([entity], "point_light.intensity", random.u8(1..4)),
        (7 | 8, _) => Operation::AddComponent {
            entities: vec![entity],
            component: "sensor_switch".into(),
            value: Some(json!({ "target": other })),
        },
        _ => random_operation(scene, random),
    }
}

#[track_caller]
fn assert_same(found: &[String], expected: &[String], context: &str) {
    let first = found.iter().zip(expected).find(|(found, expected)| found != expected);
    assert!(found == expected, "{context}\n{first:#?}");
}

fn check(editor: &Editor, path: &Path, context: &str) {
    let text = text_of(&editor.scene);
    let document = Document::parse(&text, path, editor.scene.registry(), &Progress::new()).unwrap().0;
    let mut expected = lines(expand_roots(&document));
    let mut reopened = document.into_scene(editor.scene.registry()).unwrap();
    assert_eq!(text_of(&reopened), text, "{context}: without its prefabs");
    load_prefabs(&mut reopened);
    assert_eq!(text_of(&reopened), text, "{context}");
    assert_same(&lines_of(&reopened), &expected, &format!("{context}, reopened\n{text}"));

    // Children that wait for a member are in the order in which they lost it.
    let mut found = lines_of(&editor.scene);
    let mut overrides = editor.scene.instances().flat_map(|root| editor.scene.overrides(root));
    if overrides.any(|found| found.is_orphaned && found.field.is_empty()) {
        found.sort();
        expected.sort();
    }
    assert_same(&found, &expected, &format!("{context}\n{text}"));
}

fn edit_prefab(path: &Path, below: &[&Path], random: &mut Rng) {
    let mut scene = open(path);
    let operation = random_edit(&mut scene, below, random);
    if History::new().apply(&mut scene, operation).is_ok() && scene.len() < 14 {
        file::save(&scene, path).unwrap();
    }
}

#[test]
fn a_level_is_always_what_its_files_expand_to_and_undo_and_recovery_hold_while_prefabs_change() {
    let mut instances_seen = 0;
    for seed in 0..std::env::var("SEEDS").map_or(4, |count| count.parse().unwrap()) {
        let (project, mut random) = (Project::new(), Rng::with_seed(seed));
        let files = ["inner", "outer"].map(|name| project.folder.path().join(format!("{name}.scene.ron")));
        let prefabs = [files[0].as_path(), files[1].as_path()];
        for (depth, path) in prefabs.iter().enumerate() {
            let mut start = Subtrees::new();
            start.push(Row::new("Root")).unwrap();
            start.push(Row::new("Arm").under(Some(0))).unwrap();
            start.push(Row::new("Hand").under(Some(1))).unwrap();
            let mut scene = Scene::new();
            scene.restore(&start).unwrap();
            file::save(&scene, path).unwrap();
            for _ in 0..8 {
                edit_prefab(path, &prefabs[..depth], &mut random);
            }
        }

        let mut editor = project.open();
        let mut states = vec![meaning(&editor.scene)];
        for step in 0..80 {
            let mut context = format!("seed {seed}, step {step}");
            match random.u8(..10) {
                0 | 1 => {
                    let depth = random.usize(..2);
                    edit_prefab(prefabs[depth], &prefabs[..depth], &mut random);
                    editor.scene.set_prefab(prefabs[depth], read(prefabs[depth])).unwrap();
                    load_prefabs(&mut editor.scene);
                    context += ": a prefab changed";
                }
                2 => {
                    editor.history.jump_to(&mut editor.scene, random.usize(..states.len())).unwrap();
                    editor.history.jump_to(&mut editor.scene, states.len().saturating_sub(random.usize(1..3))).unwrap();
                    context += ": undo";
                }
                _ => {
                    let operation = random_edit(&mut editor.scene, &prefabs, &mut random);
                    context += &format!(": {operation:?}");
                    let is_unpacking = matches!(operation, Operation::Unpack(..));
                    let mut before = lines_of(&editor.scene);
                    if editor.history.apply(&mut editor.scene, operation).is_ok_and(|outcome| outcome.changed) {
                        states.truncate(editor.history.undo_depth());
                        states.push(meaning(&editor.scene));
                    }
                    if is_unpacking {
                        let mut after = lines_of(&editor.scene);
                        before.sort();
                        after.sort();
                        assert_same(&after, &before, &context);
                    }
                }
            }
            let state = meaning(&editor.scene);
            assert_eq!(state, states[editor.history.undo_depth()], "{context}");
            // A material that is no longer used counts as a change, although no file would hold it.
            let assets = editor.scene.assets();
            let has_materials = assets.materials().any(|(id, _)| !id.is_built_in() && assets.source(id).is_none());
            assert!(
                editor.history.is_dirty() == (state != states[0]) || (has_materials && state == states[0]),
                "{context}"
            );
            check(&editor, &project.path, &context);
            instances_seen += editor.scene.instances().count();
        }

        // Going back to the file is a difference between two documents, which must also lead from there to here.
        let last = meaning(&editor.scene);
        editor.history.revert(&mut editor.scene).unwrap();
        assert_eq!(meaning(&editor.scene), states[0], "seed {seed}");
        if last != states[0] {
            editor.undo();
        }
        editor.history.sync_log();
        drop(editor);
        let mut recovered = project.recover();
        assert_eq!(meaning(&recovered.scene), last, "seed {seed}");
        load_prefabs(&mut recovered.scene);
        check(&recovered, &project.path, "recovered");

        // From one state with instances to another.
        project.save(&mut recovered);
        for _ in 0..12 {
            let operation = random_edit(&mut recovered.scene, &prefabs, &mut random);
            recovered.history.apply(&mut recovered.scene, operation).ok();
        }
        recovered.history.revert(&mut recovered.scene).unwrap();
        assert_eq!(meaning(&recovered.scene), last, "seed {seed}: back to the saved state");
        check(&recovered, &project.path, &format!("seed {seed}: reverted"));
    }
    assert!(instances_seen > 500, "only {instances_seen}");
}
