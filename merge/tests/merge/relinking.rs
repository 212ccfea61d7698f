//! One side unpacks an instance or makes one, and the other works on the same things in their old form.

use std::path::Path;

use maquette_scene::Scene;
use maquette_scene::prefab::MemberKey;

use crate::{edited, merged, open, parse, take_theirs, text_of, uuid};

/// The room as it was built. Lamp and Crate stay in the level in every form.
const PLAIN: &str = r#"(version: 1, entities: [
    (uuid: #1, name: "Room", proxy: ()),
    (uuid: #4, name: "Wall", parent: #1),
    (uuid: #5, name: "Door", parent: #1, point_light: (range: 5.0)),
    (uuid: #6, name: "Knob", parent: #5),
    (uuid: #2, name: "Lamp", _game: {"Switch": {"on": true, "target": #5}}),
    (uuid: #3, name: "Crate"),
])"#;
const PREFAB: &str = r#"(version: 1, entities: [
    (uuid: #1, name: "Room", proxy: ()),
    (uuid: #4, name: "Wall", parent: #1),
    (uuid: #5, name: "Door", parent: #1, point_light: (range: 5.0)),
    (uuid: #6, name: "Knob", parent: #5),
])"#;
/// `@5` stands for the UUID of the member whose key is `#5`.
const LINKED: &str = r#"(version: 2, assets: {#9: (path: "prefab.scene.ron", item: "prefab")}, entities: [
    (uuid: #1, name: "Room", _prefab: (source: #9, members: {#5: (name: "Door"),})),
    (uuid: #2, name: "Lamp", _game: {"Switch": {"on": true, "target": @5}}),
    (uuid: #3, name: "Crate"),
])"#;
const UNPACKED: &str = r#"(version: 1, entities: [
    (uuid: #1, name: "Room", proxy: ()),
    (uuid: @4, name: "Wall", parent: #1),
    (uuid: @5, name: "Door", parent: #1, point_light: (range: 5.0)),
    (uuid: @6, name: "Knob", parent: @5),
    (uuid: #2, name: "Lamp", _game: {"Switch": {"on": true, "target": @5}}),
    (uuid: #3, name: "Crate"),
])"#;

type Edits<'a> = &'a [(&'a str, &'a str)];

const OVERRIDE: (&str, &str) = (r#"(name: "Door")"#, r#"(name: "Door", set: {"point_light.range": 1.0})"#);

fn version(text: &str, edits: Edits<'_>) -> String {
    (4..7).fold(edited(text, edits), |text, number| {
        let member = uuid(number).parse::<MemberKey>().unwrap().uuid_in(uuid(1).parse().unwrap());
        text.replace(&format!("@{number}"), &format!("\"{member}\""))
    })
}

fn expanded(text: &str) -> Scene {
    let mut scene = open(text);
    scene.set_prefab(Path::new("/game/levels/prefab.scene.ron"), parse(PREFAB)).unwrap();
    scene
}

/// The part of a scene's file that has its entities.
fn entities(scene: &Scene) -> String {
    let text = text_of(scene);
    text[text.find("entities: [").unwrap()..text.find("\n    ],").unwrap()].to_owned()
}

/// Whichever side is ours, there is one conflict, and each answer to it gives just what that side had.
#[track_caller]
fn assert_one_whole_conflict(base: &str, one: &str, other: &str, cause: &str) {
    for [ours, theirs] in [[one, other], [other, one]] {
        let text = merged([base, ours, theirs]);
        for load in [open, expanded] {
            let mut scene = load(&text);
            assert_eq!(scene.conflicts().len(), 1, "{text}");
            assert!(scene.conflict(0).unwrap().cause.contains(cause), "{text}");
            assert_eq!(entities(&scene), entities(&load(ours)));
            take_theirs(&mut scene).unwrap_or_else(|error| panic!("{error}\n{text}"));
            assert_eq!(entities(&scene), entities(&load(theirs)), "{text}");
            assert_eq!(scene.len(), load(theirs).len(), "{text}");
        }
    }
}

#[track_caller]
fn assert_clean(base: &str, one: &str, other: &str, expected: &str) {
    for [ours, theirs] in [[one, other], [other, one]] {
        assert_eq!(text_of(&open(&merged([base, ours, theirs]))), text_of(&open(expected)));
    }
}

#[test]
fn unpacking_against_any_change_to_the_instance_is_one_conflict() {
    let changes: [Edits<'_>; 5] = [
        &[OVERRIDE],
        &[("members: {", r#"members: {#4: (name: "Wall", deleted: true), "#)],
        &[("members: {", r#"members: {"root": (name: "Room", set: {"proxy": None}), "#)],
        &[("\"Crate\"", "\"Crate\", parent: #1, _under: #5")],
        &[("(uuid: #2", "(uuid: #7, parent: #1, _under: #5), (uuid: #8, parent: #1, _under: #5), (uuid: #2")],
    ];
    for change in changes {
        let [base, changed, unpacked] = [version(LINKED, &[]), version(LINKED, change), version(UNPACKED, &[])];
        assert_one_whole_conflict(&base, &changed, &unpacked, "unpacked it");
    }
}

#[test]
fn what_was_done_after_unpacking_goes_with_it() {
    let changes: [Edits<'_>; 4] = [
        &[("(uuid: #2", "(uuid: #7, parent: @5), (uuid: #2")],
        &[("\"Crate\"", "\"Crate\", parent: @6")],
        &[("\"Door\", parent: #1", "\"Door\"")],
        &[
            ("(uuid: #1, name: \"Room\", proxy: ()),", ""),
            ("(uuid: @4, name: \"Wall\", parent: #1),", ""),
            (", parent: #1", ""),
        ],
    ];
    for change in changes {
        let [base, changed] = [version(LINKED, &[]), version(LINKED, &[OVERRIDE])];
        assert_one_whole_conflict(&base, &changed, &version(UNPACKED, change), "unpacked it");
    }
}

#[test]
fn added_children_keep_their_members_and_their_order_in_either_form() {
    let hang = |place: &str| format!("(uuid: #7, name: \"A\", {place}), (uuid: #8, name: \"B\", {place}), (uuid: #2");
    let [under_member, under_entity] = ["parent: #1, _under: #5", "parent: @5"].map(hang);
    let base = version(LINKED, &[("(uuid: #2", &under_member)]);
    let unpacked = version(UNPACKED, &[("(uuid: #2", &under_entity)]);
    assert_one_whole_conflict(&base, &edited(&base, &[OVERRIDE]), &unpacked, "unpacked it");

    let rename = |text: &str| edited(text, &[("\"A\"", "\"Smoke\"")]);
    assert_clean(&base, &rename(&base), &unpacked, &rename(&unpacked));
}

#[test]
fn making_a_prefab_against_any_change_to_its_entities_is_one_conflict() {
    let changes: [Edits<'_>; 9] = [
        &[("range: 5.0", "range: 1.0")],
        &[(", proxy: ()", "")],
        &[("(uuid: #6, name: \"Knob\", parent: #5),", "")],
        &[
            ("(uuid: #4, name: \"Wall\", parent: #1),", ""),
            ("(uuid: #2", "(uuid: #4, name: \"Wall\", parent: #1), (uuid: #2"),
        ],
        &[("\"Door\", parent: #1", "\"Door\"")],
        &[("(uuid: #2", "(uuid: #7, parent: #6), (uuid: #2")],
        &[("\"Crate\"", "\"Crate\", parent: #5")],
        &[("\"target\": #5", "\"target\": #4")],
        &[("\"Crate\"", r#""Crate", _game: {"Switch": {"target": #6}}"#)],
    ];
    for change in changes {
        assert_one_whole_conflict(PLAIN, &version(PLAIN, change), &version(LINKED, &[]), "made it an instance");
    }
}

#[test]
fn work_that_suits_both_forms_merges_cleanly() {
    let changes: [Edits<'_>; 3] = [
        &[("\"Room\"", "\"Hall\", position: (1.0, 0.0, 0.0)")],
        &[("\"on\": true", "\"on\": false")],
        &[("(uuid: #2", "(uuid: #7, name: \"Rug\", parent: #1), (uuid: #2")],
    ];
    for (change, [before, after]) in
        changes.into_iter().flat_map(|it| [(it, [PLAIN, LINKED]), (it, [LINKED, UNPACKED])])
    {
        let [base, changed, relinked] = [version(before, &[]), version(before, change), version(after, &[])];
        for [ours, theirs] in [[&changed, &relinked], [&relinked, &changed]] {
            let scene = open(&merged([&base, ours, theirs]));
            assert_eq!(scene.conflicts().len(), 0);
            // Where both sides add children, ours come first.
            let lines =
                |scene: &Scene| std::collections::BTreeSet::from_iter(text_of(scene).lines().map(str::to_owned));
            assert_eq!(lines(&scene), lines(&open(&version(after, change))));
        }
    }
    // A reference to a member holds for the entity that it is unpacked to.
    let refer = ("\"target\": @5", "\"target\": @4");
    let referring = version(LINKED, &[refer, ("#5: (name: \"Door\")", "#4: (name: \"Wall\")")]);
    assert_clean(&version(LINKED, &[]), &referring, &version(UNPACKED, &[]), &version(UNPACKED, &[refer]));
}

#[test]
fn work_outside_the_conflict_stays_whichever_side_is_taken() {
    let outside = [("\"Room\"", "\"Hall\""), ("\"on\": true", "\"on\": false")];
    let changed = version(PLAIN, &[("range: 5.0", "range: 1.0"), outside[0], outside[1]]);
    let mut scene = expanded(&merged([PLAIN, &changed, &version(LINKED, &[])]));
    take_theirs(&mut scene).unwrap();
    assert_eq!(entities(&scene), entities(&expanded(&version(LINKED, &outside))));
}

#[test]
fn where_both_unpack_neither_side_s_deletion_is_lost() {
    let changes: [Edits<'_>; 2] =
        [&[("(uuid: @4, name: \"Wall\", parent: #1),", "")], &[(", point_light: (range: 5.0)", "")]];
    let [base, unpacked] = [version(LINKED, &[]), version(UNPACKED, &[])];
    for change in changes {
        assert_one_whole_conflict(&base, &version(UNPACKED, change), &unpacked, "both sides unpacked \"Room\"");
    }
    assert_clean(&base, &unpacked, &unpacked, &unpacked);
}

#[test]
fn making_a_variant_against_a_change_to_a_child_that_it_takes_in_is_one_conflict() {
    let base = version(LINKED, &[("\"Crate\"", "\"Crate\", parent: #1")]);
    let variant = version(
        LINKED,
        &[("#9", "#8"), ("#9", "#8"), ("prefab.scene", "variant.scene"), ("(uuid: #3, name: \"Crate\"),", "")],
    );
    assert_one_whole_conflict(&base, &edited(&base, &[("Crate", "Box")]), &variant, "another prefab");
}

#[test]
fn two_answers_to_the_conflict_are_a_conflict_again() {
    let [overridden, unpacked] = [version(LINKED, &[OVERRIDE]), version(UNPACKED, &[])];
    for [ours, theirs] in [[&overridden, &unpacked], [&unpacked, &overridden]] {
        let base = merged([&version(LINKED, &[]), ours, theirs]);
        assert_one_whole_conflict(&base, ours, theirs, "it");
    }
}
