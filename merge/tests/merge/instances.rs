//! Instances of prefabs, merged and compared with their prefab at hand and without.

use std::path::Path;

use maquette_merge::{Comparison, Mark, diff};
use maquette_scene::{Scene, SceneRead};

use crate::{edited, expand, merged, named, open, parse, take_theirs, text_of};

const BASE: &str = r#"(version: 2, assets: {#9: (path: "torch.scene.ron", item: "prefab")}, entities: [
    (uuid: #1, name: "Torch", _prefab: (source: #9, members: {
        #5: (name: "Flame", set: {"point_light.range": 9.0}),
    })),
    (uuid: #2, name: "Smoke", parent: #1, _under: #5),
])"#;
const TORCH: &str = r#"(version: 1, entities: [
    (uuid: #4, name: "Torch"), (uuid: #5, name: "Flame", parent: #4, point_light: ()), (uuid: #6, name: "Bracket", parent: #4),
])"#;
const RANGE: &str = r#""point_light.range": 9.0"#;

fn expanded(text: &str) -> Scene {
    let mut scene = open(text);
    scene.set_prefab(Path::new("/game/levels/torch.scene.ron"), parse(TORCH)).unwrap();
    scene
}

fn with_overrides(set: &str) -> String {
    edited(BASE, &[(RANGE, set)])
}

#[test]
fn overrides_of_different_fields_and_members_merge_even_where_a_line_comes_or_goes() {
    let bracket = |set: &str| format!(r#"#6: (name: "Bracket", set: {{{set}}}), #5:"#);
    let ours = edited(BASE, &[(RANGE, ""), ("#5:", &bracket(r#""active": false"#))]);
    let theirs = edited(
        &with_overrides(r#""point_light.range": 9.0, "point_light.intensity": 2.0"#),
        &[("#5:", &bracket(r#""locked": true"#)), ("\"Flame\"", "\"Fire\"")],
    );
    let text = merged([BASE, &ours, &theirs]);
    assert!(!text.contains("conflicts"), "{text}");
    assert!(text.contains(r#"(name: "Flame", set: {"point_light.intensity": 2.0})"#), "{text}");
    assert!(text.contains(r#"(name: "Bracket", set: {"active": false, "locked": true})"#), "{text}");
}

#[test]
fn a_clash_of_overrides_names_its_member_and_can_be_resolved() {
    let theirs = with_overrides(r#""point_light.range": 2.0"#);
    let reverted = edited(BASE, &[(r#"#5: (name: "Flame", set: {"point_light.range": 9.0}),"#, "")]);
    let deleted = edited(BASE, &[("\"Flame\",", "\"Flame\", deleted: true,")]);
    for ours in [with_overrides(r#""point_light.range": 1.0"#), reverted, deleted] {
        let text = merged([BASE, &ours, &theirs]);
        for mut scene in [open(&text), expanded(&text)] {
            assert_eq!(scene.conflicts().len(), 1, "{text}");
            assert!(scene.conflict(0).unwrap().cause.contains("\"Flame\""), "{text}");
            take_theirs(&mut scene).unwrap();
            assert!(diff(&open(&theirs), &scene).unwrap().is_empty(), "{}", text_of(&scene));
        }
    }
}

#[test]
fn deleting_a_member_clashes_with_hanging_a_child_from_it() {
    let deleted = edited(BASE, &[("members: {", r#"members: {#6: (name: "Bracket", deleted: true),"#)]);
    let hung = edited(BASE, &[("members: {", r#"members: {#6: (name: "Bracket"),"#), ("_under: #5", "_under: #6")]);
    assert_eq!(open(&merged([BASE, &hung, &deleted])).conflicts().len(), 1);

    let mut scene = expanded(&merged([BASE, &deleted, &hung]));
    assert!(scene.conflict(0).unwrap().cause.contains("ours deleted \"Bracket\""));
    take_theirs(&mut scene).unwrap();
    assert_eq!(scene.parent(named(&scene, "Smoke")), Some(named(&scene, "Bracket")));
}

#[test]
fn a_child_that_both_sides_moved_can_go_to_their_member() {
    let theirs = edited(BASE, &[("_under: #5", "_under: #6")]);
    for ours in [edited(BASE, &[(", _under: #5", "")]), edited(BASE, &[(", parent: #1, _under: #5", "")])] {
        let mut scene = expanded(&merged([BASE, &ours, &theirs]));
        take_theirs(&mut scene).unwrap();
        assert_eq!(scene.parent(named(&scene, "Smoke")), Some(named(&scene, "Bracket")));
    }
}

#[test]
fn a_diff_names_members_and_does_not_depend_on_the_prefab_being_loaded() {
    let after = with_overrides(r#""point_light.range": 2.0"#);
    assert_eq!(diff(&open(BASE), &expanded(BASE)).unwrap(), []);
    for scene in [open(&after), expanded(&after)] {
        let changes = diff(&open(BASE), &scene).unwrap();
        assert_eq!((changes.len(), &*changes[0].name, &*changes[0].field), (1, "Flame", "point_light.range"));
        assert!(changes[0].summary.contains("\"Torch\", override point_light.range 9.0 -> 2.0"), "{}", changes[0]);
    }

    let mut scene = expanded(BASE);
    let mut comparison = Comparison::new(open(BASE), &scene);
    let (root, key) = (named(&scene, "Torch"), expand("#6").trim_matches('"').parse().unwrap());
    scene.set_patch(root, &key, std::sync::Arc::new(r#"(deleted: true)"#.parse().unwrap())).unwrap();
    let changes = scene.take_changes();
    comparison.update(&scene, &changes);
    assert_eq!((comparison.len(), comparison.mark(scene.uuid(root))), (1, Some(Mark::Changed)));
}

/// With either side as ours there is one conflict, and each answer gives that side's overrides. Another that only
/// one side has made stays.
#[track_caller]
fn assert_overrides_clash([base, one, other]: [&str; 3], cause: &str) {
    let and_locked = |set: &str| with_overrides(&format!(r#""locked": true, {set}"#));
    for [ours, theirs] in [[one, other], [other, one]] {
        let text = merged([&with_overrides(base), &and_locked(ours), &with_overrides(theirs)]);
        let mut scene = open(&text);
        assert_eq!(scene.conflicts().len(), 1, "{text}");
        assert!(scene.conflict(0).unwrap().cause.contains(cause), "{text}");
        let mut kept = open(&text);
        kept.remove_conflict(0);
        assert_eq!(diff(&open(&and_locked(ours)), &kept).unwrap(), [], "{text}");
        take_theirs(&mut scene).unwrap();
        assert_eq!(diff(&open(&and_locked(theirs)), &scene).unwrap(), [], "{text}");
    }
}

#[test]
fn removing_a_member_s_component_or_face_clashes_with_editing_it() {
    for sets in [
        ["", r#""point_light": None"#, r#""point_light.intensity": 1.0, "point_light.range": 2.0"#],
        [RANGE, r#""point_light": None"#, r#""point_light.range": 2.0"#],
        [RANGE, r#""point_light": None"#, r#""point_light.intensity": 1.0, "point_light.range": 9.0"#],
        ["", r#""game::Health": None"#, r#""game::Health.hp": 1"#],
        ["", r#""_brush.faces.3": None"#, r#""_brush.faces.3.rotation": 9.0"#],
        ["", r#""_brush": None"#, r#""_brush.faces.3": None"#],
    ] {
        assert_overrides_clash(sets, "of \"Flame\", but");
    }
    for [base, ours, theirs] in
        [[RANGE, r#""point_light": None"#, ""], ["", r#""_brush.faces.3": None"#, r#""_brush.faces.30.rotation": 9.0"#]]
    {
        let text = merged([base, ours, theirs].map(with_overrides).each_ref().map(String::as_str));
        assert!(!text.contains("conflicts") && text.contains(ours) && text.contains(theirs), "{text}");
    }
}

#[test]
fn a_member_is_not_given_components_that_exclude_each_other() {
    let (controller, body) = (r#""character_controller": ()"#, r#""rigid_body": (mass: 1.0)"#);
    let swapped = r#""character_controller": (), "rigid_body": None"#;
    for sets in [
        ["", controller, body],
        [body, controller, r#""rigid_body": (mass: 2.0)"#],
        ["", swapped, r#""rigid_body.mass": 2.0"#],
        [r#""rigid_body": None"#, swapped, ""],
    ] {
        assert_overrides_clash(sets, "excludes");
    }
}

#[test]
fn changes_to_a_member_s_added_component_must_be_valid_together() {
    let camera = |near: f32, far: f32| format!(r#""camera": (near: {near:?}, far: {far:?})"#);
    assert_overrides_clash([&camera(1.0, 100.0), &camera(50.0, 100.0), &camera(1.0, 10.0)], "don't fit together");
}
