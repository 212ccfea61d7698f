//! Each kind of conflict, and its nearest neighbour that is none.

use maquette_scene::{Place, Scene, SceneRead, Transform};

use crate::{edited, merged, named, open, take_theirs, text_of, uuid};

const BASE: &str = r#"(version: 1, grid: (origin: (0, 0, 0), rotation: (0, 0, 0)), weather: (rain: 1, wind: 1),
    assets: { #8: (path: "../kit/wall.glb", item: "mesh/Wall") },
    materials: { #9: (name: "Brick", surface: (metallic: 0.0, roughness: 0.9)) },
    entities: [
        (uuid: #1, name: "Room"),
        (uuid: #2, name: "Wall", parent: #1, mesh: (mesh: #8, material: #9)),
        (uuid: #3, name: "Lamp", parent: #1, point_light: (intensity: 20, range: 8, hum: 1)),
        (uuid: #4, name: "Hall", position: (5, 0, 0)),
        (uuid: #5, name: "Eye", camera: (near: 0.1, far: 500), health: (now: 5, most: 10)),
        (uuid: #6, name: "Crate", collider: (shape: capsule(radius: 1, half_height: 1))),
    ])"#;

type Edits<'a> = &'a [(&'a str, &'a str)];

const DELETE_ROOM: Edits = &[("(uuid: #1", "//"), ("(uuid: #2", "//"), ("(uuid: #3", "//")];
const DELETE_HALL: Edits = &[("(uuid: #4", "//")];

fn plain(edits: Edits) -> String {
    text_of(&open(&edited(BASE, edits)))
}

fn merge(ours: Edits, theirs: Edits) -> String {
    merged([&plain(&[]), &plain(ours), &plain(theirs)])
}

#[track_caller]
fn assert_independent(ours: Edits, theirs: Edits) {
    let both = plain(&[ours, theirs].concat());
    assert_eq!(merge(ours, theirs), both);
    assert_eq!(merge(theirs, ours), both);
}

/// The sides' edits make one conflict, which comes up again if two branches settle it differently.
#[track_caller]
fn assert_conflict(ours: Edits, theirs: Edits, words: &[&str]) {
    assert_one_conflict(ours, theirs, words);
    assert_criss_cross_conflict(&merge(ours, theirs), [&plain(ours), &plain(theirs)]);
}

/// Dismissing it gives exactly ours, and taking theirs exactly theirs.
#[track_caller]
fn assert_one_conflict(ours: Edits, theirs: Edits, words: &[&str]) {
    let text = merge(ours, theirs);
    let (mut kept, mut taken) = (open(&text), open(&text));
    assert_eq!(kept.conflicts().len(), 1, "{text}");
    let message = kept.remove_conflict(0).unwrap().to_string();
    assert!(words.iter().all(|words| message.contains(words)), "{message}");
    assert_eq!(text_of(&kept), plain(ours));
    take_theirs(&mut taken).unwrap();
    assert_eq!(text_of(&taken), plain(theirs), "{text}");
}

/// Two branches have merged each other, and each has settled the conflict its own way. Git merges the two ancestors
/// to get the base, which therefore holds that conflict.
#[track_caller]
fn assert_criss_cross_conflict(base: &str, [one, other]: [&str; 2]) {
    for (ours, theirs) in [(one, other), (other, one)] {
        let text = merged([base, ours, theirs]);
        let (mut kept, mut taken) = (open(&text), open(&text));
        assert!(kept.conflicts().len() > 0, "{text}");
        while kept.remove_conflict(0).is_some() {
            take_theirs(&mut taken).unwrap();
        }
        assert_eq!([text_of(&kept), text_of(&taken)], [ours, theirs], "{text}");
        assert_eq!(merged([base, ours, ours]), ours);
    }
}

#[track_caller]
fn assert_conflict_both_ways(one: Edits, other: Edits, words: &[&str]) {
    assert_conflict(one, other, words);
    assert_conflict(other, one, words);
}

/// The files are never to be changed: users have such conflicts in their repositories.
#[test]
fn every_kind_of_version_1_conflict_can_still_be_taken() {
    let mut scene = open(include_str!("../fixtures/version1-conflicts.scene.ron"));
    assert_eq!(scene.conflicts().len(), 12);
    while scene.conflict(0).is_some() {
        take_theirs(&mut scene).unwrap();
    }
    assert_eq!(text_of(&scene), text_of(&open(include_str!("../fixtures/version1-theirs.scene.ron"))));
}

#[test]
fn different_fields_of_one_thing_merge_whether_or_not_they_are_known() {
    for (ours, theirs) in [
        (("\"Hall\"", "\"Foyer\""), ("(5, 0, 0)", "(6, 0, 0), locked: true")),
        (("range: 8", "range: 9"), ("intensity: 20", "intensity: 30")),
        (("range: 8", "range: 9"), ("hum: 1", "hum: 2")),
        (("radius: 1", "radius: 2"), ("half_height: 1", "half_height: 3")),
        (("now: 5", "now: 6"), ("most: 10", "most: 20, regain: 1")),
        (("\"Eye\",", "\"Eye\", proxy: (),"), (", health: (now: 5, most: 10)", "")),
        (("metallic: 0.0", "metallic: 1.0"), ("roughness: 0.9", "roughness: 0.1")),
        (("origin: (0, 0, 0)", "origin: (1, 0, 0)"), ("rotation: (0, 0, 0)", "rotation: (0, 45, 0)")),
        (("rain: 1", "rain: 2"), ("wind: 1", "wind: 3")),
        (("../kit/", "../new/"), ("mesh/Wall", "mesh/Tall")),
        (("\"Crate\",", "\"Crate\", parent: #4,"), ("radius: 1", "radius: 2")),
    ] {
        assert_independent(&[ours], &[theirs]);
    }
}

#[test]
fn the_same_change_on_both_sides_is_no_conflict() {
    let same = [DELETE_ROOM, &[("now: 5", "now: 6"), ("])", "(uuid: #7, name: \"New\")])")]].concat();
    let (ours, theirs) = ([("most: 10", "most: 11")], [("far: 500", "far: 600")]);
    assert_eq!(
        merge(&[&same[..], &ours].concat(), &[&same[..], &theirs].concat()),
        plain(&[&same[..], &ours, &theirs].concat())
    );
}

#[test]
fn one_field_changed_two_ways_is_a_conflict() {
    for (from, ours, theirs, words) in [
        ("(5, 0, 0)", "(6, 0, 0)", "(5, 0, 1)", ["\"Hall\"", "position"]),
        ("(5, 0, 0)", "(6, 0, 0)", "(0, 0, 0)", ["\"Hall\"", "position"]),
        ("\"Hall\"", "\"Ours\"", "\"Theirs \\\"é\\\"\"", [&*uuid(4), "name"]),
        ("range: 8", "range: 9", "range: 10", ["\"Lamp\"", "point_light.range"]),
        ("hum: 1", "hum: [2]", "hum: Loud", ["\"Lamp\"", "point_light.hum"]),
        ("now: 5", "now: 6", "now: 7", ["\"Eye\"", "health.now"]),
        (", health: (now: 5, most: 10)", "", ", health: (now: 1, most: 10)", ["\"Eye\"", "removed health"]),
        (
            "capsule(radius: 1, half_height: 1)",
            "sphere(radius: 1)",
            "capsule(radius: 2, half_height: 1)",
            ["\"Crate\"", "shape"],
        ),
        ("roughness: 0.9", "roughness: 0.1", "roughness: 0.2", ["\"Brick\"", "surface.roughness"]),
        ("origin: (0, 0, 0)", "origin: (1, 0, 0)", "origin: (2, 0, 0)", ["\"grid\"", "origin"]),
        ("../kit/", "../ours/", "../theirs/", ["mesh/Wall", "path"]),
        ("rain: 1", "rain: 2", "rain: 3", ["\"weather\"", "rain"]),
    ] {
        assert_conflict_both_ways(&[(from, ours)], &[(from, theirs)], &words);
    }
}

#[test]
fn changes_that_are_only_valid_apart_are_a_conflict() {
    assert_conflict_both_ways(
        &[("near: 0.1", "near: 100")],
        &[("far: 500", "far: 50")],
        &["\"Eye\"", "must be beyond"],
    );
    let adding = |component| [("\"Crate\",", component)];
    let (body, character) = (adding("\"Crate\", rigid_body: (),"), adding("\"Crate\", character_controller: (),"));
    assert_conflict_both_ways(&body, &character, &["\"Crate\"", "excludes"]);
}

#[test]
fn more_fields_between_the_sides_than_an_entity_may_have_are_a_conflict() {
    let fields =
        |prefix| (100..700).fold("\"Hall\",".to_owned(), |text, number| text + &format!(" {prefix}{number}: 1,"));
    assert_one_conflict(&[("\"Hall\",", &fields("a"))], &[("\"Hall\",", &fields("b"))], &["\"Hall\"", "don't fit"]);
}

#[test]
fn a_deletion_against_an_edit_keeps_the_whole_subtree_and_its_assets() {
    assert_conflict_both_ways(
        DELETE_ROOM,
        &[("range: 8", "range: 9")],
        &["\"Room\"", "deleted it", "changed \"Lamp\""],
    );
    let deepest = format!("hum: {}{}", "[".repeat(31), "]".repeat(31));
    assert_conflict(DELETE_ROOM, &[("hum: 1", &deepest)], &["changed \"Lamp\""]);
    assert_independent(DELETE_ROOM, &[("(5, 0, 0)", "(6, 0, 0)")]);
}

#[test]
fn a_deletion_against_a_new_child_is_a_conflict() {
    let child = [("])", "(uuid: #7, name: \"Rug\", parent: #4, position: (1, 2, 3))])")];
    assert_conflict_both_ways(DELETE_HALL, &child, &["\"Hall\"", "added \"Rug\""]);
    let moved = [("\"Lamp\", parent: #1,", "\"Lamp\", parent: #4, position: (-5, 0, 0),")];
    assert_conflict_both_ways(DELETE_HALL, &moved, &["\"Hall\"", "placed \"Lamp\" in it"]);
}

#[test]
fn a_deletion_against_a_new_reference_is_a_conflict() {
    for reference in ["door: (to: #4),", "animation: (targets: [(node: \"n\", entity: #4)]),"] {
        let edit = format!("\"Crate\", {reference}");
        let referring = [("\"Crate\",", &*edit)];
        let mut scene = open(&merge(DELETE_HALL, &referring));
        assert!(scene.conflict(0).unwrap().cause.contains("made \"Crate\" refer to \"Hall\""));
        take_theirs(&mut scene).unwrap();
        assert_eq!(text_of(&scene), plain(&referring));

        let mut scene = open(&merge(&referring, DELETE_HALL));
        scene.remove_conflict(0).unwrap();
        assert_eq!(text_of(&scene), plain(&referring));
    }
}

#[test]
fn crossed_reparents_that_would_make_a_cycle_are_a_conflict() {
    let ours = [("\"Room\"", "\"Room\", parent: #4, position: (-5, 0, 0)")];
    let theirs = [("\"Hall\", position: (5, 0, 0)", "\"Hall\", parent: #3, position: (5, 1, 0)")];
    assert_conflict_both_ways(&ours, &theirs, &["which ours moved below it"]);
}

#[test]
fn a_transform_goes_with_its_parent() {
    let under = |text| [("\"Crate\",", text)];
    let (in_hall, in_room) = (under("\"Crate\", parent: #4, position: (-5, 0, 0),"), under("\"Crate\", parent: #1,"));
    assert_conflict_both_ways(&in_hall, &in_room, &["\"Crate\"", "\"Hall\"", "\"Room\""]);
    let elsewhere_in_hall = under("\"Crate\", parent: #4, position: (-4, 0, 0),");
    let moved = under("\"Crate\", position: (0, 1, 0),");
    assert_conflict_both_ways(&elsewhere_in_hall, &moved, &["\"Crate\"", "the top level"]);
}

#[test]
fn one_sibling_moved_to_two_places_is_a_conflict() {
    let hall = "(uuid: #4, name: \"Hall\", position: (5, 0, 0)),";
    let (first, last) = (format!("{hall} (uuid: #1"), format!("{hall}])"));
    assert_conflict_both_ways(
        &[(hall, ""), ("(uuid: #1", &first)],
        &[(hall, ""), ("])", &last)],
        &["reordered", "\"Hall\""],
    );
}

#[test]
fn a_material_lives_while_either_side_uses_it_and_an_edit_to_it_is_never_dropped() {
    let delete_wall = [("(uuid: #2", "//")];
    assert_independent(&delete_wall, &[("\"Crate\",", "\"Crate\", mesh: (mesh: #8, material: #9),")]);
    assert!(!merge(&delete_wall, &[("now: 5", "now: 6")]).contains("Brick"));

    let scene = open(&merge(&delete_wall, &[("roughness: 0.9", "roughness: 0.25")]));
    assert!(scene.conflict(0).unwrap().to_string().starts_with("\"Brick\": ours stopped using it"));
    assert_eq!(scene.assets().material(uuid(9).parse().unwrap()).unwrap().roughness, 0.25);
}

#[test]
fn open_conflicts_pass_through_later_merges_until_one_side_resolves_them() {
    let base = merge(&[("range: 8", "range: 9")], &[("range: 8", "range: 10")]);
    let resolved = |theirs: bool| {
        let mut scene = open(&base);
        if theirs {
            take_theirs(&mut scene).unwrap()
        } else {
            drop(scene.remove_conflict(0))
        }
        text_of(&scene)
    };
    let (renamed, moved) = (edited(&base, &[("Hall", "Foyer")]), edited(&base, &[("now: 5", "now: 6")]));
    assert_eq!(merged([&base, &renamed, &moved]), edited(&renamed, &[("now: 5", "now: 6")]));
    assert_eq!(merged([&base, &renamed, &resolved(true)]), edited(&resolved(true), &[("Hall", "Foyer")]));

    let reopened = open(&merged([&base, &resolved(false), &resolved(true)]));
    assert!(reopened.conflict(0).unwrap().cause.contains("point_light.range"), "the sides chose differently");
}

#[test]
fn only_what_was_in_conflict_has_to_agree_after_a_criss_cross() {
    let ours = [("range: 8", "range: 9"), ("roughness: 0.9", "roughness: 0.1")];
    let base = merge(&ours, &[("range: 8", "range: 10"), ("roughness: 0.9", "roughness: 0.2")]);
    let later = [("intensity: 20", "intensity: 30"), ("metallic: 0.0", "metallic: 1.0")];
    let edited_since = plain(&[ours, later].concat());
    assert_eq!(merged([&base, &plain(&ours), &edited_since]), edited_since);
}

#[test]
fn taking_theirs_says_why_when_the_scene_has_moved_on() {
    let mut scene = open(&merge(&[("range: 8", "range: 9")], &[("range: 8", "range: 10")]));
    let lamp = named(&scene, "Lamp");
    scene.remove_named(lamp, "point_light").unwrap();
    assert!(take_theirs(&mut scene).unwrap_err().to_string().contains("no longer a place for point_light.range"));
    scene.destroy(lamp).unwrap();
    assert!(take_theirs(&mut scene).unwrap_err().to_string().contains("\"Lamp\": the entity has been deleted"));
}

#[test]
fn the_conflicts_of_the_version_1_fixture_can_be_taken() {
    let mut scene = open(&include_str!("../../../scene/tests/fixtures/version1.scene.ron").replace("Body#", "Body"));
    (0..3).for_each(|_| take_theirs(&mut scene).unwrap());
    assert_eq!(scene.next_sibling(named(&scene, "Shed")), Some(named(&scene, "Player")));
    assert_eq!(scene.component(named(&scene, "Crate"), "rigid_body").unwrap().to_json()["mass"], 30.0);
    assert_eq!(scene.grid().origin.y, 2.0);
}

#[test]
fn a_chain_of_any_depth_merges_and_comes_back_from_its_conflict() {
    use maquette_scene::file::Document;
    let mut scene = Scene::new();
    let link = |place, _| Place::under(scene.create_at(place, "Link", Transform::IDENTITY).unwrap());
    let last = (0..10_000).fold(Place::ROOT, link).parent.unwrap();
    let base = Document::of(&scene);
    scene.set_name(last, "End").unwrap();
    let theirs = Document::of(&scene);

    let merge = |ours: &Document| maquette_merge::merge(&base, ours, &theirs, scene.registry()).unwrap().document;
    assert!(merge(&base) == theirs);
    let mut result = merge(&Document::default()).into_scene(scene.registry()).unwrap();
    assert!(result.is_empty());
    take_theirs(&mut result).unwrap();
    assert_eq!(result.ancestors(named(&result, "End")).count(), 9_999);
}
