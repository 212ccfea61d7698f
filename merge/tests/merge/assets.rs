//! Assets are the same if their sources are, whatever their ids.

use std::fs;
use std::path::Path;

use maquette_assets::{AssetId, Source};
use maquette_merge::{Comparison, Mark, diff};
use maquette_scene::components::{Foreign, MeshRenderer};
use maquette_scene::file::{Document, Progress, uuids_in};
use maquette_scene::{Registry, Scene, SceneRead};

use crate::{PATH, edited, expand, merged, named, open, take_theirs, text_of, uuid};

const TREE: &str = "tree/export/model.glb";
const ROCK: &str = "rock/export/model.glb";

/// A scene with these files under these ids, and a `Prop N` for each pair of an entity's number and an id.
fn level(assets: &[(u8, &str)], props: &[(u8, u8)]) -> String {
    let assets: String =
        assets.iter().map(|(id, path)| format!("#{id}: (path: {path:?}, item: \"mesh/Body\"),")).collect();
    let props: String = props
        .iter()
        .map(|(prop, id)| format!("(uuid: #{prop}, name: \"Prop {prop}\", mesh: (mesh: #{id})),"))
        .collect();
    format!("(version: 1, assets: {{{assets}}}, entities: [{props}])")
}

fn file_of(scene: &Scene, id: AssetId) -> String {
    let path = &scene.assets().source(id).unwrap().path;
    path.strip_prefix(maquette_scene::file::normalize(PATH.as_ref()).parent().unwrap())
        .unwrap_or(path)
        .display()
        .to_string()
        .replace('\\', "/")
}

fn mesh_of(scene: &Scene, name: &str) -> AssetId {
    scene.get::<MeshRenderer>(named(scene, name)).unwrap().mesh
}

/// Each prop's file, in the order of their names.
fn models(scene: &Scene) -> Vec<String> {
    let mut names: Vec<&str> = scene.entities().map(|id| scene.name(id)).collect();
    names.sort_unstable();
    names.into_iter().map(|name| file_of(scene, mesh_of(scene, name))).collect()
}

#[track_caller]
fn assert_clean_both_ways([base, one, other]: [&str; 3], expected: &[&str]) {
    for (ours, theirs) in [(one, other), (other, one)] {
        let text = merged([base, ours, theirs]);
        let scene = open(&text);
        assert_eq!(scene.conflicts().len(), 0, "{text}");
        assert_eq!(models(&scene), expected, "{text}");
    }
}

/// A folder with these files, and how a scene spells its path.
fn kit(files: &[&str]) -> (tempfile::TempDir, impl Fn(&str) -> String + use<>) {
    let folder = tempfile::tempdir().unwrap();
    for file in files {
        let path = folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    let top = folder.path().display().to_string().replace('\\', "/");
    (folder, move |file: &str| format!("{top}/{file}"))
}

#[test]
fn two_models_that_were_added_under_one_id_both_stay_and_ours_keeps_the_id() {
    let versions = [level(&[], &[]), level(&[(8, TREE)], &[(1, 8)]), level(&[(8, ROCK)], &[(2, 8)])];
    let versions = versions.each_ref().map(String::as_str);
    assert_clean_both_ways(versions, &[TREE, ROCK]);
    assert_eq!(mesh_of(&open(&merged(versions)), "Prop 1").to_string(), uuid(8));
    assert_eq!(merged(versions), merged(versions));
}

#[test]
fn our_new_tree_stays_a_tree_when_their_rock_takes_its_id_and_later_merges_agree() {
    let base = level(&[(8, TREE)], &[(1, 8)]);
    let (ours, theirs) = (level(&[(8, TREE)], &[(1, 8), (2, 8)]), level(&[(8, ROCK)], &[(3, 8)]));
    assert_clean_both_ways([&base, &ours, &theirs], &[TREE, ROCK]);

    let more_rocks = level(&[(8, ROCK)], &[(3, 8), (4, 8)]);
    assert_clean_both_ways([&theirs, &merged([&base, &ours, &theirs]), &more_rocks], &[TREE, ROCK, ROCK]);
}

#[test]
fn another_item_of_one_file_is_another_model_unless_its_users_have_stayed() {
    let (base, ours) = (level(&[(8, TREE)], &[(1, 8)]), level(&[(8, TREE)], &[(1, 8), (2, 8)]));
    for (prop, expected) in [(1, "mesh/Trunk"), (3, "mesh/Body")] {
        let theirs = edited(&level(&[(8, TREE)], &[(prop, 8)]), &[("Body", "Trunk")]);
        let scene = open(&merged([&base, &ours, &theirs]));
        assert_eq!(scene.assets().source(mesh_of(&scene, "Prop 2")).unwrap().item, expected);
    }
}

#[test]
fn ids_stay_where_they_need_not_change() {
    let base = level(&[(8, TREE)], &[(1, 8)]);
    for side in [
        level(&[(8, ROCK)], &[(3, 8)]),
        level(&[(8, ROCK)], &[(1, 8)]),
        level(&[(9, TREE)], &[(1, 9)]),
        level(&[(8, ROCK), (9, TREE)], &[(1, 9), (2, 8)]),
        level(&[(8, TREE), (9, TREE)], &[(1, 9), (2, 8)]),
    ] {
        for texts in [[&base, &base, &side], [&base, &side, &base], [&base, &side, &side]] {
            assert_eq!(merged(texts.map(String::as_str)), text_of(&open(&side)));
        }
    }
}

#[test]
fn two_ids_for_one_source_make_no_conflict_and_no_change() {
    let base = level(&[(7, ROCK)], &[(1, 7)]);
    let [ours, theirs] = [8, 9].map(|id| level(&[(id, TREE)], &[(1, id)]));
    assert_eq!(merged([&base, &ours, &theirs]), text_of(&open(&ours)));
    assert_eq!(diff(&open(&ours), &open(&theirs)).unwrap(), []);
    // Another id is no edit that a deletion, or another model, could clash with.
    assert_clean_both_ways([&ours, &theirs, &level(&[], &[])], &[]);
    assert_clean_both_ways([&ours, &theirs, &base], &[ROCK]);

    let traded = [level(&[(8, TREE), (9, ROCK)], &[(1, 8), (2, 9)]), level(&[(9, TREE), (8, ROCK)], &[(1, 9), (2, 8)])];
    assert_eq!(diff(&open(&traded[0]), &open(&traded[1])).unwrap(), []);
}

#[test]
fn one_prop_given_two_models_under_one_id_is_a_conflict() {
    let [ours, theirs] = [TREE, ROCK].map(|path| level(&[(8, path)], &[(1, 8)]));
    let mut scene = open(&merged([&level(&[(7, "bush.glb")], &[(1, 7)]), &ours, &theirs]));
    assert_eq!((models(&scene), scene.conflicts().len()), (vec![TREE.to_owned()], 1));
    take_theirs(&mut scene).unwrap();
    assert_eq!(models(&scene), [ROCK]);
}

#[test]
fn a_new_id_reaches_materials_unknown_data_and_stored_conflicts() {
    let theirs = r#"(version: 1, sky: (image: #8),
        assets: { #8: (path: "rock/export/skin.png", item: "texture/skin", filter: sharp) },
        materials: { #9: (name: "Stone", surface: (base_color_texture: (texture: #8))) },
        entities: [(uuid: #2, name: "Rock", mesh: (material: #9), decal: (image: #8)),
            (uuid: #3, name: "Sign", residue: (format: "luth", data: "[\"a0000000-0000-4000-8000-000000000008\"]"))],
        conflicts: [(name: "Rock", cause: "both sides changed it", values: [(entity: #2, field: "banner", theirs: #8)])])"#;
    let ours = level(&[(8, TREE)], &[(1, 8)]);
    let text = merged(["(version: 1)", &ours, theirs]);
    let scene = open(&text);
    assert_eq!(file_of(&scene, mesh_of(&scene, "Prop 1")), TREE);

    let texture = scene.assets().material(uuid(9).parse().unwrap()).unwrap().base_color_texture.unwrap().texture;
    assert_eq!(file_of(&scene, texture), "rock/export/skin.png");
    let decal = &scene.get::<Foreign>(named(&scene, "Rock")).unwrap().entries[0].1;
    assert!(uuids_in(decal).eq([texture.uuid()]) && scene.conflict(0).unwrap().mentions().eq([texture.uuid()]));
    assert!(text.contains(&format!(r#"data: "[\"{texture}\"]""#)), "{text}");
    assert!(text.contains(&format!("sky: (image: \"{texture}\")")), "{text}");
    assert!(text.contains("item: \"texture/skin\", filter: sharp") && text.matches("filter").count() == 1, "{text}");
}

#[test]
fn a_swap_in_place_is_told_from_a_move_by_the_files_that_there_are() {
    for (files, expected) in [(&[TREE, ROCK][..], [ROCK, TREE]), (&[ROCK], [ROCK, ROCK])] {
        let (_folder, path) = kit(files);
        let [base, ours, theirs] = [(TREE, &[(1, 8)][..]), (TREE, &[(1, 8), (2, 8)]), (ROCK, &[(1, 8)])]
            .map(|(file, props)| level(&[(8, &path(file))], props));
        assert_clean_both_ways([&base, &ours, &theirs], &[&path(expected[0]), &path(expected[1])]);
    }
}

#[test]
fn where_nothing_tells_a_swap_from_a_move_a_new_use_is_a_conflict() {
    let (base, theirs) = (level(&[(8, TREE)], &[(1, 8)]), level(&[(8, ROCK)], &[(1, 8)]));
    let mut scene = open(&merged([&base, &level(&[(8, TREE)], &[(1, 8), (2, 8)]), &theirs]));
    assert_eq!(models(&scene), [ROCK, TREE]);
    take_theirs(&mut scene).unwrap();
    assert_eq!((models(&scene), scene.conflicts().len()), (vec![ROCK.to_owned(); 2], 0));
}

#[test]
fn new_uses_follow_a_relink_to_other_items_and_other_files_of_the_folder() {
    let (_folder, path) = kit(&["art/kit/wall.glb", "art/kit/door.glb", "props/jug.glb"]);
    let [wall, door, jug] = ["kit/wall.glb", "kit/door.glb", "props/jug.glb"].map(&path);
    let (moved_wall, moved_door) = (path("art/kit/wall.glb"), path("art/kit/door.glb"));
    let ours = level(&[(6, &wall), (7, &door), (8, &wall), (9, &jug)], &[(1, 8), (2, 8), (3, 6), (4, 7), (5, 9)]);
    let ours = edited(&ours, &[("mesh/Body", "mesh/Corner")]);
    assert_clean_both_ways(
        [&level(&[(8, &wall)], &[(1, 8)]), &ours, &level(&[(8, &moved_wall)], &[(1, 8)])],
        &[&moved_wall, &moved_wall, &moved_wall, &moved_door, &jug],
    );
}

#[test]
fn a_diff_shows_a_swapped_model_on_its_entity_and_a_relink_as_one_change() {
    let before = open(&level(&[(8, TREE)], &[(1, 8)]));
    for id in [8, 9] {
        let changes = diff(&before, &open(&level(&[(id, ROCK)], &[(1, id)]))).unwrap();
        let change = changes.last().unwrap();
        assert_eq!((&*change.name, &*change.field), ("Prop 1", "mesh.mesh"));
        assert_eq!(change.summary, format!("mesh.mesh \"{TREE}: Body\" -> \"{ROCK}: Body\""));
    }
    let changes = diff(&before, &open(&level(&[(8, "trees/model.glb")], &[(1, 8)]))).unwrap();
    assert_eq!(Vec::from_iter(changes.iter().map(|change| &change.field)), [&format!("assets.{}.path", uuid(8))]);
}

#[test]
fn a_comparison_notices_when_an_id_comes_to_name_another_model() {
    let text = level(&[(8, TREE)], &[(1, 8)]);
    let (mut scene, id) = (open(&text), uuid(8).parse().unwrap());
    let (mut comparison, tree) = (Comparison::new(open(&text), &scene), scene.assets().source(id).unwrap().clone());
    let rock = Source::new(Path::new(PATH).with_file_name(ROCK), "mesh/Body");
    for (source, mark) in [(rock, Some(Mark::Changed)), (tree, None)] {
        scene.assets_mut().declare(id, source);
        let journal = scene.take_changes();
        comparison.update(&scene, &journal);
        assert_eq!(comparison.mark(uuid(1).parse().unwrap()), mark);
    }
}

#[test]
fn a_merge_of_the_text_that_leaves_one_id_with_two_sources_is_refused_by_both_names() {
    let text = expand(&level(&[(8, TREE), (8, ROCK)], &[(1, 8), (2, 8)]));
    let error = Document::parse(&text, PATH.as_ref(), &Registry::new(), &Progress::new()).unwrap_err().to_string();
    assert!(error.contains(TREE) && error.contains(ROCK) && error.contains("git-setup"), "{error}");
}
