//! The environment in a diff and in a merge.

use crate::{merged, open, take_theirs, text_of};

/// A level with these fields in its environment. It may use `#1` and `#2` as sky images.
fn level(fields: &str) -> String {
    let skies = r#"#1: (path: "dawn.hdr", item: "sky/dawn"), #2: (path: "dusk.hdr", item: "sky/dusk")"#;
    text_of(&open(&format!("(version: 1, environment: ({fields}), assets: {{{skies}}})")))
}

#[test]
fn different_fields_merge_though_the_section_comes_or_goes() {
    for [base, ours, theirs, expected] in [
        ["", "exposure: 1", "sky_image: #1", "exposure: 1, sky_image: #1"],
        ["bloom: 1", "", "bloom: 1, fog: ()", "fog: ()"],
        ["bloom: 1, exposure: 2", "bloom: 1", "exposure: 2", ""],
        ["fog: ()", "fog: (density: 1)", "fog: (height: 2)", "fog: (density: 1, height: 2)"],
    ] {
        assert_eq!(merged([&level(base), &level(ours), &level(theirs)]), level(expected));
    }
}

#[test]
fn the_same_field_is_a_conflict_whose_stored_form_can_be_resolved() {
    const STORED: &str = include_str!("../fixtures/environment-conflicts.scene.ron");
    let [base, ours, theirs] =
        ["exposure: 1, fog: ()", "sky_image: #1, fog: (density: 0.5)", "exposure: 2, sky_image: #2"].map(level);
    assert_eq!(merged([&base, &ours, &theirs]), STORED);

    let mut scene = open(STORED);
    while scene.conflict(0).is_some() {
        take_theirs(&mut scene).unwrap();
    }
    assert_eq!(text_of(&scene), theirs);
}

#[test]
fn a_diff_names_each_field_with_its_default() {
    let changes = maquette_merge::diff(&open(&level("")), &open(&level("exposure: 1, sky_image: #2"))).unwrap();
    let summaries = Vec::from_iter(changes.iter().map(|change| change.summary.as_str()));
    assert_eq!(summaries, ["exposure 0.0 -> 1.0", "sky_image None -> \"dusk\""]);
}
