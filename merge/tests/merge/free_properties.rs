//! An entity's free properties in a merge.

use maquette_scene::components::Properties;
use serde_json::json;

use crate::{merged, named, open, take_theirs};

fn level(properties: Option<&str>) -> String {
    let component = properties.map_or(String::new(), |entries| format!("_properties: {{{entries}}}"));
    format!("(version: 1, entities: [(uuid: #1, name: \"Door\", {component})])")
}

#[test]
fn properties_merge_key_by_key() {
    let cases = [
        ([None, Some(r#""a": 1"#), Some(r#""b.c": "x""#)], json!({"a": 1, "b.c": "x"})),
        ([Some(r#""a": 1, "b": 1"#), Some(r#""a": 2, "b": 1"#), Some(r#""a": 1"#)], json!({"a": 2})),
        ([Some(r#""a": 1"#), Some(""), Some(r#""a": 1, "b": [true]"#)], json!({"b": [true]})),
    ];
    for (sides, expected) in cases {
        let scene = open(&merged(sides.map(level).each_ref().map(String::as_str)));
        assert_eq!((json!(scene.get::<Properties>(named(&scene, "Door"))), scene.conflicts().len()), (expected, 0));
    }
}

#[test]
fn two_values_for_one_key_are_a_conflict_over_that_key_alone() {
    let sides = [r#""a.b": 1"#, r#""a.b": 2, "c": 0"#, r#""a.b": 3"#].map(|side| level(Some(side)));
    let mut scene = open(&merged(sides.each_ref().map(String::as_str)));
    assert_eq!(scene.conflicts().len(), 1);
    take_theirs(&mut scene).unwrap();
    assert_eq!(json!(scene.get::<Properties>(named(&scene, "Door"))), json!({"a.b": 3, "c": 0}));
}
