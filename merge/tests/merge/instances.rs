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
