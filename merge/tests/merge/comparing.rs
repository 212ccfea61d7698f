//! Diffs, and comparisons that follow a scene.

use fastrand::Rng;
use maquette_merge::{ChangeKind, Comparison, Mark, diff};
use maquette_scene::{Place, Scene, SceneRead, Transform};
use serde_json::json;

use crate::random::{self, edit_freely};
use crate::{edited, open, text_of, uuid};

const BEFORE: &str = r#"(version: 1, materials: { #9: (name: "Brick", surface: (roughness: 0.9)) }, entities: [
    (uuid: #1, name: "Room"),
    (uuid: #2, name: "Wall", mesh: (material: #9)),
    (uuid: #3, name: "Lamp", point_light: (range: 8), quest: (stage: 1, giver: #1)),
    (uuid: #4, name: "Crate"),
    (uuid: #5, name: "Rug"),
    (uuid: #6, name: "Barrel"),
])"#;

#[test]
fn a_diff_names_each_kind_of_change_by_entity_and_field() {
    let after = edited(
        BEFORE,
        &[
            ("version: 1,", "version: 1, grid: (origin: (0, 1, 0)),"),
            ("0.9", "0.5"),
            ("(uuid: #6, name: \"Barrel\"),", "(uuid: #7, name: \"Keg\", parent: #4),"),
            ("(uuid: #5, name: \"Rug\"),", ""),
            ("(uuid: #1", "(uuid: #5, name: \"Rug\"), (uuid: #1"),
            ("\"Wall\",", "\"Door\", parent: #1, position: (1, 0, 0),"),
            ("range: 8", "range: 9"),
            ("giver: #1", "giver: #4"),
        ],
    );
    let changes = diff(&open(BEFORE), &open(&after)).unwrap();
    let lines: Vec<_> =
        changes.iter().map(|change| format!("{} {}: {}", change.kind, change.name, change.summary)).collect();
    assert_eq!(
        lines,
        [
            "changed grid: origin (0.0, 0.0, 0.0) -> (0.0, 1.0, 0.0)",
            "changed Brick: surface.roughness 0.9 -> 0.5",
            "moved Rug: among its siblings, from after \"Crate\" to first",
            "renamed Door: was \"Wall\"",
            "moved Door: from the top level to \"Room\"",
            "changed Door: position (0.0, 0.0, 0.0) -> (1.0, 0.0, 0.0)",
            "changed Lamp: point_light.range 8.0 -> 9.0",
            "changed Lamp: quest.giver \"Room\" -> \"Crate\"",
            "added Keg: new in \"Crate\"",
            "removed Barrel: was in the top level",
        ]
    );
    let moved =
        json!({"kind": "moved", "uuid": uuid(2), "name": "Door", "field": "parent", "before": null, "after": uuid(1)});
    assert_eq!(changes[4].to_json(), moved);
    assert_eq!(changes[8].to_json()["after"], json!({"name": "Keg", "parent": uuid(4)}));
}

#[test]
fn layout_and_the_order_of_fields_are_no_difference() {
    let reordered = [(
        "point_light: (range: 8), quest: (stage: 1, giver: #1)",
        "quest: (giver: #1,\r\n stage: 1), point_light: (range: 8.0)",
    )];
    assert_eq!(diff(&open(BEFORE), &open(&edited(BEFORE, &reordered))).unwrap(), []);
}

#[test]
fn a_comparison_that_follows_edits_agrees_with_a_fresh_one() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let base = text_of(&random::scene(&mut random, 10));
        let mut scene = open(&base);
        let mut comparison = Comparison::new(open(&base), &scene);
        for _ in 0..8 {
            edit_freely(&mut random, &mut scene, 2);
            let journal = scene.take_changes();
            comparison.update(&scene, &journal);

            // Which of two swapped siblings has moved is a matter of taste.
            let sorted = |changes: Vec<maquette_merge::Change>| {
                let (order, rest): (Vec<_>, Vec<_>) = changes.into_iter().partition(|change| change.field == "after");
                let parents = order.iter().map(|change| scene.parent(scene.find(change.entity.unwrap()).unwrap()));
                (parents.collect::<std::collections::BTreeSet<_>>(), rest)
            };
            let changes = comparison.changes(&scene).unwrap();
            let mut entities: Vec<_> = changes.iter().filter_map(|change| change.entity).collect();
            entities.dedup();
            assert_eq!(entities.len(), comparison.len(), "seed {seed}");
            assert_eq!(sorted(changes), sorted(diff(&open(&base), &scene).unwrap()), "seed {seed}");
        }
    }
}

#[test]
fn an_edit_costs_the_comparison_the_same_in_a_large_scene_and_undoing_it_clears_the_mark() {
    let mut scene = Scene::new();
    let ids: Vec<_> = (0..3000).map(|_| scene.create("Prop").unwrap()).collect();
    let mut comparison = Comparison::new(open(&text_of(&scene)), &scene);
    scene.take_changes();
    let (start, uuid) = (comparison.visited(), scene.uuid(ids[7]));
    let mut mark_after = |edit: &dyn Fn(&mut Scene)| {
        edit(&mut scene);
        let journal = scene.take_changes();
        comparison.update(&scene, &journal);
        (comparison.len(), comparison.mark(uuid))
    };
    let (changed, same) = ((1, Some(Mark::Changed)), (0, None));
    assert_eq!(mark_after(&|scene| scene.set_transform(ids[7], Transform::at([1.0; 3].into())).unwrap()), changed);
    assert_eq!(mark_after(&|scene| scene.set_transform(ids[7], Transform::IDENTITY).unwrap()), same);
    assert_eq!(mark_after(&|scene| scene.reorder(ids[7], Place::ROOT).unwrap()), changed);
    assert_eq!(mark_after(&|scene| scene.reorder(ids[7], Place { parent: None, before: Some(ids[8]) }).unwrap()), same);
    assert_eq!(mark_after(&|scene| scene.destroy(ids[7]).unwrap()), (1, Some(Mark::Removed)));
    assert!(comparison.visited() - start < 20, "{}", comparison.visited() - start);
    assert_eq!(comparison.changes(&scene).unwrap()[0].kind, ChangeKind::Removed);
}
