//! Each operation, its selection outcome, and what it refuses.

use std::sync::Arc;

use glam::Vec3;
use maquette_assets::{AssetId, Material, Primitive, Source};
use maquette_history::{DeletePolicy, Operation, copy};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Anchor, Component, EntityRef, Grid, Registry, Scene, SceneRead, Transform, Uuid};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Editor, text_of, under};

fn reparent(entities: &[Uuid], to: Anchor) -> Operation {
    Operation::Reparent { entities: entities.into(), to, keep_world: true }
}

fn delete(entities: &[Uuid], policy: DeletePolicy) -> Operation {
    Operation::Delete { entities: entities.into(), policy }
}

const TILTED: Transform =
    Transform::at(Vec3::new(3.0, 1.0, -2.0)).with_rotation(Vec3::new(10.0, 70.0, 0.0)).with_scale(Vec3::splat(2.0));

#[test]
fn a_duplicate_follows_its_source_and_refers_to_its_own_parts() {
    #[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
    struct Door {
        hinge: EntityRef,
        switch: EntityRef,
    }
    impl Component for Door {
        const NAME: &'static str = "door";
    }
    let mut registry = Registry::new();
    registry.register::<Door>().unwrap();
    let mut editor = Editor { scene: Scene::with_registry(Arc::new(registry)), ..Editor::default() };
    let [door, switch, lamp] = editor.empties(None, ["Door", "Switch", "Lamp"]);
    let [hinge] = editor.empties(Some(door), ["Hinge"]);
    editor.add(door, "door", json!({ "hinge": hinge, "switch": switch }));

    let outcome = editor.apply(Operation::Duplicate(vec![lamp, hinge, door]));
    assert_eq!(editor.outline(), "Door .Hinge Door .Hinge Switch Lamp Lamp");
    assert_eq!(outcome.selection.as_ref(), Some(&outcome.created));
    let own_hinge = editor.scene.uuid(editor.scene.first_child(Some(editor.id(outcome.created[0]))).unwrap());
    assert_eq!(editor.field(outcome.created[0], "door"), json!({ "hinge": own_hinge, "switch": switch }));
    assert_eq!(editor.undo().selection, Some(vec![lamp, hinge, door]));
    assert_eq!(editor.redo().selection, outcome.selection);
}

#[test]
fn a_reparent_that_needs_shear_keeps_the_position_warns_and_undoes_exactly() {
    let mut editor = Editor::default();
    let parent = editor.create("Parent", None, Transform::IDENTITY.with_scale(Vec3::new(2.0, 1.0, 1.0)));
    let cube = editor.create("Cube", None, Transform::at(Vec3::new(4.0, 1.0, 0.0)).with_rotation(Vec3::Z * 45.0));
    let before = text_of(&editor.scene);
    let warnings = editor.apply(reparent(&[cube], under(parent))).warnings;
    assert!(warnings[0].contains("\"Cube\"") && warnings[0].contains("shear"), "{warnings:?}");
    assert_eq!(Vec3::from(editor.scene.world(editor.id(cube)).translation), Vec3::new(4.0, 1.0, 0.0));
    editor.undo();
    assert_eq!(text_of(&editor.scene), before);
}

#[test]
fn under_a_flat_parent_the_local_transform_is_kept_with_a_warning() {
    let mut editor = Editor::default();
    let flat = editor.create("Flat", None, Transform::IDENTITY.with_scale(Vec3::new(1.0, 0.0, 1.0)));
    let cube = editor.create("Cube", None, TILTED);
    assert!(editor.apply(reparent(&[cube], under(flat))).warnings[0].contains("scale of zero"));
    assert_eq!(editor.scene.transform(editor.id(cube)), TILTED);
}

#[test]
fn deleting_grouping_and_ungrouping_leave_survivors_where_they_were() {
    let mut editor = Editor::default();
    let top = editor.create("Top", None, TILTED);
    let middle = editor.create("Middle", Some(top), TILTED);
    let (a, b) = (editor.create("A", Some(middle), TILTED), editor.create("B", Some(top), Transform::at(Vec3::X)));
    let worlds = |editor: &Editor| [a, b].map(|entity| editor.scene.world(editor.id(entity)));
    let before = worlds(&editor);
    let check = |editor: &Editor, outline: &str| {
        assert_eq!(editor.outline(), outline);
        assert!(worlds(editor).iter().zip(before).all(|(now, before)| now.abs_diff_eq(before, 1e-4)));
    };

    let group = editor.apply(Operation::group(vec![b, a], "Pair")).selection.unwrap()[0];
    check(&editor, "Top .Middle ..Pair ...A ...B");
    let centre = (before[0].translation + before[1].translation) / 2.0;
    assert!(editor.scene.world(editor.id(group)).translation.abs_diff_eq(centre, 1e-4));
    assert_eq!(editor.field(group, "group"), true);

    assert!(editor.apply(delete(&[middle, top], DeletePolicy::ReparentChildren)).warnings.is_empty());
    check(&editor, "Pair .A .B");
    assert_eq!(editor.apply(Operation::Ungroup(vec![group])).selection, Some(vec![a, b]));
    check(&editor, "A B");
    assert_eq!((editor.undo().selection, editor.undo().selection), (Some(vec![group]), Some(vec![middle, top])));
}

#[test]
fn a_field_edit_leaves_each_entitys_other_fields_alone() {
    let mut editor = Editor::default();
    let lamps = [Vec3::X, Vec3::new(5.0, 0.0, 2.0)].map(|at| editor.create("Lamp", None, Transform::at(at)));
    editor.add(lamps[0], "point_light", json!({ "range": 1 }));
    editor.add(lamps[1], "point_light", json!({ "range": 2 }));
    editor.apply(Operation::set(lamps, "position.y", 3));
    editor.apply(Operation::set(lamps, "point_light.color.g", 0.1));
    editor.apply(Operation::set(lamps, "point_light", json!({ "intensity": 7 })));
    assert_eq!(lamps.map(|lamp| editor.field(lamp, "position")), [json!([1.0, 3.0, 0.0]), json!([5.0, 3.0, 2.0])]);
    let expected =
        |range: f64| json!({ "color": [1.0, 0.1, 1.0], "intensity": 7.0, "range": range, "cast_shadows": false });
    assert_eq!(lamps.map(|lamp| editor.field(lamp, "point_light")), [expected(1.0), expected(2.0)]);
    assert_eq!(editor.history.label(4), Some("Set position.y of 2 entities"));
}

#[test]
fn a_variant_is_chosen_by_name_and_keeps_its_values_when_chosen_again() {
    let mut editor = Editor::default();
    let [ball] = editor.empties(None, ["Ball"]);
    editor.add(ball, "collider", json!({}));
    editor.apply(Operation::set([ball], "collider.shape", "sphere"));
    editor.apply(Operation::set([ball], "collider.shape.sphere.radius", 2));
    assert!(!editor.apply(Operation::set([ball], "collider.shape", "sphere")).changed);
    assert_eq!(editor.field(ball, "collider.shape"), json!({ "sphere": { "radius": 2.0 } }));
}

#[test]
fn an_operation_that_changes_nothing_records_nothing_and_keeps_redo() {
    let mut editor = Editor::default();
    let [a, b, _] = editor.empties(None, ["A", "B", "C"]);
    editor.undo();
    let idle = [
        Operation::Rename { entity: a, name: "A".into() },
        Operation::set([a, b], "position.x", -0.0),
        reparent(&[a, b], Anchor::default()),
        reparent(&[a], Anchor { parent: None, before: Some(a) }),
        delete(&[], DeletePolicy::Subtree),
        Operation::Duplicate(Vec::new()),
        Operation::Ungroup(vec![a]),
        Operation::RemoveComponent { entities: vec![a], component: "camera".into() },
        Operation::SetGrid(Grid::default()),
    ];
    for operation in idle {
        assert!(!editor.apply(operation.clone()).changed, "{operation:?}");
        assert_eq!(
            (editor.outline().as_str(), editor.history.undo_depth(), editor.history.redo_depth()),
            ("A B", 2, 1)
        );
    }
}

#[test]
fn bad_input_is_refused_with_the_reason_and_changes_nothing() {
    let mut editor = Editor::default();
    let [a, b] = editor.empties(None, ["A", "B"]);
    let [child] = editor.empties(Some(b), ["Child"]);
    editor.add(a, "point_light", json!({}));
    editor.add(b, "rigid_body", json!({}));
    let add =
        |component: &str| Operation::AddComponent { entities: vec![a, b], component: component.into(), value: None };
    let cases = [
        (Operation::SetTransforms(vec![(a, TILTED), (b, Transform::at(Vec3::NAN))]), "position must be finite"),
        (Operation::SetGrid(Grid::new(Vec3::INFINITY, Vec3::ZERO)), "finite"),
        (Operation::set([a], "scale.x", 1e39), "scale must be finite"),
        (Operation::set([a], "position.x", "NaN"), "not a finite number"),
        (Operation::set([a], "position", json!([1, 2])), "three numbers"),
        (Operation::set([a], "position.w", 1), "unknown field \"position.w\""),
        (Operation::set([a], "active", 1), "boolean"),
        (Operation::set([], "colour", 1), "unknown field \"colour\""),
        (Operation::set([a], "point_light.radius", 1), "point_light has color, intensity, range"),
        (Operation::set([a], "point_light.range", -1), "range must be at least 0"),
        (Operation::set([a, b], "point_light.range", 3), "\"B\" has no point_light"),
        (Operation::set([b], "rigid_body.motion", "flying"), "flying"),
        (Operation::set([a, Uuid::nil()], "locked", true), "there is no entity"),
        (Operation::Rename { entity: a, name: "two\nlines".into() }, "invalid name"),
        (Operation::group(vec![a], " "), "invalid name"),
        (reparent(&[a, b], under(child)), "cycle"),
        (reparent(&[a], Anchor { parent: None, before: Some(child) }), "not a child"),
        (add("character_controller"), "can't have both"),
        (add("foreign"), "unknown component"),
        (Operation::paste("a shopping list", Anchor::default()), "not a Maquette scene"),
        (
            Operation::SetMaterialField { id: AssetId::PLACEHOLDER_MATERIAL, path: "unlit".into(), value: json!(true) },
            "copy",
        ),
        (Operation::Batch { label: "Both".into(), operations: vec![Operation::create("C"), add("fog")] }, "fog"),
    ];
    let before = (text_of(&editor.scene), editor.history.undo_depth());
    for (operation, words) in cases {
        let message = editor.history.apply(&mut editor.scene, operation).unwrap_err().to_string();
        assert!(message.contains(words), "{words}: {message}");
        assert_eq!((text_of(&editor.scene), editor.history.undo_depth()), before, "{words}");
    }
}

#[test]
fn pasting_into_another_scene_brings_world_place_materials_and_asset_paths() {
    let (mut from, mut to) = (Editor::default(), Editor::default());
    let source = Source::new(std::env::temp_dir().join("kit.glb"), "mesh/Wall");
    let (their_id, our_id, paint) = (AssetId::random(), AssetId::random(), AssetId::random());
    from.scene.assets_mut().declare(their_id, source.clone());
    to.scene.assets_mut().declare(our_id, source);
    let room = from.create("Room", None, TILTED);
    let wall = from.create("Wall", Some(room), Transform::at(Vec3::Y));
    from.empties(Some(wall), ["Torch"]);
    from.add(wall, "mesh", json!({ "mesh": their_id }));
    from.apply(Operation::CreateMaterial {
        id: paint,
        name: "Paint".into(),
        material: Box::default(),
        assign_to: vec![wall],
    });
    from.apply(Operation::SetMaterialField { id: paint, path: "base_color.r".into(), value: json!(0.25) });

    let hall = to.create("Hall", None, Transform::at(Vec3::Z));
    let pasted = to.apply(Operation::paste(copy(&from.scene, &[wall]).unwrap(), under(hall))).created[0];
    assert_eq!(to.outline(), "Hall .Wall ..Torch");
    assert_ne!(pasted, wall);
    assert!(to.scene.world(to.id(pasted)).abs_diff_eq(from.scene.world(from.id(wall)), 1e-5));
    assert_eq!(to.scene.get(to.id(pasted)), Some(&MeshRenderer::new(our_id).with_material(paint)));
    assert_eq!(to.scene.assets().material(paint).unwrap().base_color[0], 0.25);
}

#[test]
fn the_history_holds_the_assets_that_it_may_restore_and_no_longer() {
    let mut editor = Editor::default();
    let [prop] = editor.empties(None, ["Prop"]);
    let paint = AssetId::random();
    editor.scene.assets_mut().insert(paint, "Paint", None, Material::default());
    editor.scene.insert(editor.id(prop), MeshRenderer::new(Primitive::Cube.id()).with_material(paint)).unwrap();
    editor.apply(delete(&[prop], DeletePolicy::Subtree));
    assert_eq!(editor.scene.assets_mut().collect(), 0);

    editor.empties(None, ["Later"]);
    editor.history.set_budget(0);
    assert_eq!((editor.scene.assets_mut().collect(), editor.history.undo_depth()), (1, 1));
}

#[test]
fn memory_levels_off_at_the_budget_and_the_latest_entries_still_undo() {
    let mut editor = Editor::default();
    editor.history.set_budget(10_000);
    let [prop] = editor.empties(None, ["Prop"]);
    for x in 1..=500 {
        editor.apply(Operation::set([prop], "position.x", x));
        assert!(editor.history.size_in_bytes() <= 10_000);
    }
    let depth = editor.history.undo_depth();
    editor.history.jump_to(&mut editor.scene, 0).unwrap();
    assert!((10..500).contains(&depth) && editor.history.is_dirty());
    assert_eq!(editor.field(prop, "position.x"), (500 - depth) as f64);
}

#[test]
fn an_edit_to_one_leaf_touches_only_that_leaf() {
    let mut editor = Editor::default();
    let leaves: Vec<_> = (0..2000).map(|_| editor.scene.create("Leaf").unwrap()).collect();
    let [leaf, other] = [700, 1500].map(|index| editor.scene.uuid(leaves[index]));
    editor.scene.take_changes();
    let operations = [
        Operation::Rename { entity: leaf, name: "One".into() },
        Operation::set([leaf], "position.x", 1),
        reparent(&[leaf], under(other)),
        delete(&[leaf], DeletePolicy::Subtree),
    ];
    for operation in operations {
        editor.apply(operation);
        assert_eq!(editor.scene.take_changes().len(), 1);
    }
    assert!(editor.history.size_in_bytes() < 4000);
}
