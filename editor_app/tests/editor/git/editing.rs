//! Merges of what the editor itself writes, with real models.

use glam::Vec3;
use maquette_scene::SceneRead;
use maquette_scene::components::MeshRenderer;
use maquette_scene::file::uuids_in;

use super::{Checkout, LEVEL, SetUp};
use crate::driver::{Driver, assert_near, op};
use crate::workplace::Workplace;

fn open(checkout: &Checkout) -> Driver {
    let mut editor = Driver::new();
    op!(editor, "open", "path": checkout.path(LEVEL));
    editor
}

fn edit(checkout: &Checkout, work: impl FnOnce(&mut Driver)) {
    let mut editor = open(checkout);
    work(&mut editor);
    op!(editor, "save");
}

/// Both branches have a level with one tree. On `theirs` a rock has taken its place, and its asset's id.
fn with_tree_swapped_for_rock() -> Checkout {
    let checkout = Checkout::new(SetUp::Present);
    let mut levels = Vec::new();
    for (name, kind) in [("tree", "capsule"), ("rock", "cube")] {
        let (model, mut artist, mut designer) = (format!("{name}/export/model.glb"), Driver::new(), Driver::new());
        checkout.write(&model, "");
        op!(artist, "create", "name": "Body", "kind": kind);
        op!(artist, "save", "path": checkout.path(&model));
        op!(designer, "import", "path": checkout.path(&model));
        op!(designer, "save", "path": checkout.path(LEVEL), "overwrite": true);
        // Whatever the exporter calls the two meshes, they are to have one id.
        let text = checkout.read(LEVEL);
        let id = uuids_in(text.lines().find(|line| line.contains("\"mesh/")).unwrap()).next().unwrap();
        levels.push(text.replace(&id.to_string(), "a0000000-0000-4000-8000-000000000008"));
    }
    checkout.write(LEVEL, &levels[0]);
    checkout.commit();
    checkout.git("branch --force theirs");
    checkout.on_theirs(|| checkout.write(LEVEL, &levels[1]));
    checkout
}

fn plant_tree(editor: &mut Driver) {
    op!(editor, "select", "entities": ["model"]);
    op!(editor, "command", "name": "duplicate");
}

/// The height of each mesh that is drawn: the tree's is 2, and the rock's 1.
fn heights(editor: &mut Driver) -> Vec<f32> {
    editor.editor().session.finish_tasks().unwrap();
    let scene = editor.editor().session.scene();
    let meshes = scene.entities().filter_map(|id| scene.get::<MeshRenderer>(id));
    let mut heights: Vec<f32> = meshes
        .map(|renderer| (scene.assets().mesh(renderer.mesh).unwrap().bounds().half_extents().y * 2.0).round())
        .collect();
    heights.sort_by(f32::total_cmp);
    heights
}

#[test]
fn our_new_tree_and_their_rock_are_both_there_after_a_merge() {
    let checkout = with_tree_swapped_for_rock();
    edit(&checkout, plant_tree);
    checkout.commit();
    checkout.git("merge --no-edit theirs");
    assert_eq!(heights(&mut open(&checkout)), [1.0, 2.0]);
}

#[test]
fn they_are_if_the_tree_is_unsaved_when_the_rock_is_pulled() {
    let checkout = with_tree_swapped_for_rock();
    let mut editor = open(&checkout);
    plant_tree(&mut editor);
    checkout.git("merge theirs");
    op!(editor, "reload");
    assert_eq!(heights(&mut editor), [1.0, 2.0]);
    op!(editor, "undo");
    assert_eq!(heights(&mut editor), [1.0]);
    op!(editor, "redo");
    assert_eq!(heights(&mut editor), [1.0, 2.0]);
    op!(editor, "save");
    assert_eq!(heights(&mut open(&checkout)), [1.0, 2.0]);
}

#[test]
fn a_prop_that_we_group_and_they_move_is_grouped_and_stands_where_they_put_it() {
    let checkout = Checkout::new(SetUp::Present);
    edit(&checkout, |editor| {
        op!(editor, "set", "entities": ["Crate"], "field": "position", "value": [100.3, 0.7, -41.9]);
    });
    checkout.commit();
    checkout.git("branch --force theirs");
    checkout.on_theirs(|| {
        edit(&checkout, |editor| {
            _ = op!(editor, "set", "entities": ["Crate"], "field": "position", "value": [4, 5, 6])
        });
    });
    edit(&checkout, |editor| {
        op!(editor, "select", "entities": ["Crate", "Lamp"]);
        op!(editor, "command", "name": "group");
    });
    checkout.commit();
    checkout.git("merge --no-edit theirs");

    let scene = checkout.scene(LEVEL);
    let prop = scene.entities().find(|&id| scene.name(id) == "Crate").unwrap();
    assert!(scene.flags(scene.parent(prop).unwrap()).group);
    assert_near(Vec3::from(scene.world(prop).translation), [4.0, 5.0, 6.0]);
}
