//! Layers in a merge.

use crate::{merged, named, open};

/// A level that lists `layers`, with a wall that has the fields `wall`.
fn level(layers: &[&str], wall: &str) -> String {
    let entries = Vec::from_iter(layers.iter().map(|name| format!("\"{name}\": ()")));
    let section = if layers.is_empty() { String::new() } else { format!("layers: {{{}}},", entries.join(", ")) };
    format!("(version: 1, {section} entities: [(uuid: #1, name: \"Wall\", {wall})])")
}

#[test]
fn layers_that_each_side_makes_or_deletes_merge_cleanly() {
    let cases: [[&[&str]; 4]; 4] = [
        [&[], &["A"], &["v1.2"], &["A", "v1.2"]],
        [&["A"], &[], &["A", "B"], &["B"]],
        [&["A", "B"], &["A"], &["B"], &[]],
        [&[], &["A"], &["A"], &["A"]],
    ];
    for [base, ours, theirs, expected] in cases {
        let text = merged([&level(base, ""), &level(ours, ""), &level(theirs, "")]);
        let scene = open(&text);
        assert_eq!(Vec::from_iter(scene.layers()), expected);
        assert_eq!((scene.conflicts().len(), text.contains("layers")), (0, !expected.is_empty()));
    }
}

#[test]
fn an_entity_is_moved_and_put_on_a_layer_but_two_layers_are_a_conflict() {
    let base = level(&[], "");
    let ours = level(&["A"], "_layer: (name: \"A\")");
    let scene = open(&merged([&base, &ours, &level(&[], "position: (1, 0, 0)")]));
    assert_eq!((scene.layer_of(named(&scene, "Wall")), scene.conflicts().len()), (Some("A"), 0));

    let scene = open(&merged([&base, &ours, &level(&["B"], "_layer: (name: \"B\")")]));
    assert_eq!(scene.conflicts().len(), 1);
}
