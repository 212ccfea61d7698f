//! The selection over a real scene.

mod random;

use maquette_scene::{EntityId, Flags, Place, Scene};
use maquette_selection::SelectMode::{Add, Remove, Replace, Toggle};
use maquette_selection::{SelectionModel, Target};

/// Entities whose parents are given by their index among the others.
fn forest<const N: usize>(parents: [Option<usize>; N]) -> (Scene, [EntityId; N], SelectionModel) {
    let mut scene = Scene::new();
    let ids = parents.map(|_| scene.create("entity").unwrap());
    for (id, parent) in ids.into_iter().zip(parents) {
        scene.set_parent(id, parent.map(|parent| ids[parent])).unwrap();
    }
    let mut selection = SelectionModel::new();
    settle(&mut scene, &mut selection);
    (scene, ids, selection)
}

fn settle(scene: &mut Scene, selection: &mut SelectionModel) {
    scene.propagate();
    let changes = scene.take_changes();
    selection.repair(scene, &changes);
}

fn selected(scene: &Scene, selection: &SelectionModel) -> Vec<EntityId> {
    selection.entities(scene).collect()
}

#[test]
fn targets_keep_the_order_of_choosing_and_the_last_is_active() {
    let (scene, [a, b, c], mut selection) = forest([None; 3]);
    selection.select(&scene, [c], Replace);
    selection.select(&scene, [a], Toggle);
    selection.select(&scene, [b], Add);
    assert_eq!((selected(&scene, &selection), selection.active(&scene)), (vec![c, a, b], Some(b)));
    selection.select(&scene, [b], Toggle);
    assert_eq!((selected(&scene, &selection), selection.active(&scene)), (vec![c, a], Some(a)));
    selection.select(&scene, [b], Replace);
    assert_eq!(selected(&scene, &selection), [b]);
}

#[test]
fn the_revision_follows_membership_alone() {
    let (scene, [a, b, c], mut selection) = forest([None; 3]);
    selection.select(&scene, [a, b], Replace);
    let revision = selection.revision();
    selection.select(&scene, [a, b, b], Replace);
    selection.select(&scene, [a], Add);
    selection.select(&scene, [c], Remove);
    selection.set_hovered(Target::entity(&scene, c));
    assert_eq!((selection.revision(), selection.active(&scene)), (revision, Some(a)));
    selection.clear();
    selection.clear();
    assert_eq!(selection.revision(), revision + 1);
}

#[test]
fn the_grid_and_entities_exclude_each_other() {
    let (scene, [a], mut selection) = forest([None]);
    selection.select(&scene, [a], Replace);
    selection.select_grid(Add);
    assert!(selection.is_grid_selected() && selection.is_empty() && selection.active(&scene).is_none());
    selection.select(&scene, [a], Toggle);
    assert!(!selection.is_grid_selected() && selection.contains(a));
    selection.back(&scene);
    assert!(selection.is_grid_selected() && selection.is_empty());
    selection.select_grid(Toggle);
    assert!(!selection.is_grid_selected());
}

#[test]
fn a_parent_and_its_descendant_reduce_to_the_parent() {
    let (mut scene, [parent, _, leaf, other], mut selection) = forest([None, Some(0), Some(1), None]);
    selection.select(&scene, [other, leaf, parent], Replace);
    assert_eq!(*selection.roots(&scene), [other, parent]);
    assert!(std::sync::Arc::ptr_eq(&selection.roots(&scene), &selection.roots(&scene)));
    scene.set_parent(leaf, None).unwrap();
    assert_eq!(*selection.roots(&scene), [other, leaf, parent]);
}

#[test]
fn a_recycled_slot_is_neither_selected_nor_hovered() {
    let (mut scene, [a], mut selection) = forest([None]);
    selection.select(&scene, [a], Replace);
    selection.set_hovered(Target::entity(&scene, a));
    scene.destroy(a).unwrap();
    let heir = scene.create("heir").unwrap();
    assert_eq!(heir.slot(), a.slot());
    assert!(!selection.contains(heir) && selected(&scene, &selection).is_empty());
    assert_eq!((selection.active(&scene), selection.hovered_entity(&scene)), (None, None));
    settle(&mut scene, &mut selection);
    assert!(selection.is_empty() && selection.hovered().is_none() && selection.slots().is_clear());
}

#[test]
fn a_new_epoch_keeps_the_targets_that_it_has_under_their_new_ids() {
    let (scene, [a, b, c], mut selection) = forest([None; 3]);
    selection.select(&scene, [c, a, b], Replace);
    let mut reloaded = Scene::new();
    let mut record = scene.capture(&[b, c]).unwrap();
    record.set_anchors(|_| reloaded.anchor(Place::default()));
    let ids = reloaded.restore(&record).unwrap();
    assert_eq!(selected(&reloaded, &selection), [ids[1], ids[0]]);
    settle(&mut reloaded, &mut selection);
    assert_eq!((selection.len(), selection.active(&reloaded)), (2, Some(ids[0])));
    assert!(selection.contains(ids[1]));
    settle(&mut Scene::new(), &mut selection);
    assert!(selection.is_empty());
}

#[test]
fn small_edits_to_a_huge_selection_report_only_themselves() {
    let (mut scene, [], mut selection) = forest([]);
    let ids: Vec<_> = (0..20_000).map(|_| scene.create("entity").unwrap()).collect();
    settle(&mut scene, &mut selection);
    selection.select_all(&scene);
    assert_eq!(selection.changed_since(0), None);
    let revision = selection.revision();
    selection.select(&scene, [ids[7]], Toggle);
    scene.destroy(ids[9]).unwrap();
    settle(&mut scene, &mut selection);
    assert_eq!(selection.changed_since(revision), Some(&[ids[7].slot(), ids[9].slot()][..]));
    assert_eq!(selection.len(), 19_998);
}

#[test]
fn a_reader_that_falls_far_behind_is_told_to_start_again() {
    let (scene, [a], mut selection) = forest([None]);
    (0..10_000).for_each(|_| selection.select(&scene, [a], Toggle));
    assert_eq!(selection.changed_since(1), None);
    assert_eq!(selection.changed_since(selection.revision() - 2), Some(&[a.slot(); 2][..]));
}

#[test]
fn the_roots_of_a_very_deep_chain_are_found_without_recursion() {
    let (mut scene, [top], mut selection) = forest([None]);
    let mut chain = vec![top];
    for _ in 0..50_000 {
        let link = scene.create("link").unwrap();
        scene.set_parent(link, chain.last().copied()).unwrap();
        chain.push(link);
    }
    selection.select(&scene, chain.iter().rev().step_by(2).copied(), Replace);
    assert_eq!(*selection.roots(&scene), [top]);
    assert_eq!(selection.click_targets(&scene, chain.iter().copied()), chain);
}

#[test]
fn all_and_inverse_pass_over_what_is_hidden_or_locked() {
    let (mut scene, [a, hidden, _, locked, b], mut selection) = forest([None, None, Some(1), None, None]);
    scene.set_flags(hidden, Flags::DEFAULT.with_active(false)).unwrap();
    scene.set_flags(locked, Flags::DEFAULT.with_locked(true)).unwrap();
    settle(&mut scene, &mut selection);
    selection.select(&scene, [a], Replace);
    selection.select_all(&scene);
    assert_eq!((selected(&scene, &selection), selection.active(&scene)), (vec![a, b], Some(a)));
    selection.select(&scene, [b], Remove);
    selection.invert(&scene);
    assert_eq!(selected(&scene, &selection), [b]);
}

#[test]
fn parents_and_children_are_selected_in_document_order() {
    let (scene, [root, left, right, leaf, lone], mut selection) = forest([None, Some(0), Some(0), Some(1), None]);
    selection.select(&scene, [lone, right, left], Replace);
    selection.select_parents(&scene);
    assert_eq!(selected(&scene, &selection), [root, lone]);
    selection.select_children(&scene);
    assert_eq!(selected(&scene, &selection), [left, right, lone]);
    selection.select_descendants(&scene);
    assert_eq!(selected(&scene, &selection), [left, leaf, right, lone]);
}

#[test]
fn a_click_takes_the_group_and_each_double_click_goes_one_further_in() {
    let (mut scene, [room, chair, leg, stool, seat, rug], mut selection) =
        forest([None, Some(0), Some(1), Some(0), Some(3), None]);
    [room, chair, stool].into_iter().for_each(|id| scene.set_flags(id, Flags::DEFAULT.with_group(true)).unwrap());
    assert_eq!(selection.click_targets(&scene, [leg, seat, rug]), [room, rug]);

    selection.select(&scene, [room], Replace);
    assert_eq!((selection.click_target(&scene, leg), selection.double_click_target(&scene, leg)), (room, chair));
    selection.select(&scene, [chair], Replace);
    assert_eq!((selection.click_target(&scene, seat), selection.double_click_target(&scene, leg)), (stool, leg));
    selection.select(&scene, [leg], Replace);
    assert_eq!(selection.click_target(&scene, leg), chair);
}
