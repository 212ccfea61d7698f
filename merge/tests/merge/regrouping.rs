//! One side changes a prop's parent and keeps its place, and the other moves it.

use fastrand::Rng;
use glam::{Affine3A, Vec3, vec3};
use maquette_scene::{Place, Scene, SceneRead, Transform};

use crate::{merged, named, open, text_of};

const BASE: &str = r#"(version: 1, entities: [
    (uuid: #1, name: "Room", position: (10, 0, 0)),
    (uuid: #2, name: "Prop", parent: #1, position: (1, 0, 2)),
    (uuid: #3, name: "Rug", parent: #1, position: (3, 0, 0)),
    (uuid: #4, name: "Hall", position: (0, 0, 7), rotation: (0, 90, 0), scale: (2, 2, 2)),
])"#;

fn side(base: &str, edit: impl FnOnce(&mut Scene)) -> String {
    let mut scene = open(base);
    edit(&mut scene);
    text_of(&scene)
}

fn world(scene: &mut Scene, name: &str) -> Affine3A {
    scene.propagate();
    scene.world(named(scene, name))
}

fn change(scene: &mut Scene, name: &str, edit: impl FnOnce(&mut Transform)) {
    let id = named(scene, name);
    let mut transform = scene.transform(id);
    edit(&mut transform);
    scene.set_transform(id, transform).unwrap();
}

/// As the editor does it.
fn reparent(scene: &mut Scene, name: &str, parent: Option<&str>) {
    let world_from_parent = parent.map_or(Affine3A::IDENTITY, |parent| world(scene, parent));
    let local = (world_from_parent.as_daffine3().inverse() * world(scene, name).as_daffine3()).as_affine3a();
    change(scene, name, |transform| *transform = transform.split(local).transform);
    scene.set_parent(named(scene, name), parent.map(|parent| named(scene, parent))).unwrap();
}

fn group(scene: &mut Scene) {
    scene.create_at(Place::under(named(scene, "Room")), "Group", Transform::at(vec3(2.0, 0.0, 1.0))).unwrap();
    reparent(scene, "Prop", Some("Group"));
    reparent(scene, "Rug", Some("Group"));
}

fn ungroup(scene: &mut Scene) {
    reparent(scene, "Prop", None);
    reparent(scene, "Rug", None);
    scene.destroy(named(scene, "Room")).unwrap();
}

fn move_prop(scene: &mut Scene) {
    change(scene, "Prop", |transform| transform.position = vec3(4.0, 1.0, 2.0));
}

/// Whichever side is ours, the merge is clean, and has the prop under `parent` at `expected` in the world.
#[track_caller]
fn assert_stands([base, one, other]: [&str; 3], parent: Option<&str>, expected: Affine3A) {
    for (ours, theirs) in [(one, other), (other, one)] {
        let text = merged([base, ours, theirs]);
        let mut scene = open(&text);
        assert_eq!(scene.conflicts().len(), 0, "{text}");
        assert_eq!(scene.parent(named(&scene, "Prop")).map(|id| scene.name(id)), parent, "{text}");
        let found = world(&mut scene, "Prop");
        assert!(found.abs_diff_eq(expected, 2e-3), "{found} is not {expected}\n{text}");
    }
}

#[track_caller]
fn assert_stands_where_they_put_it(regroup: impl FnOnce(&mut Scene), parent: Option<&str>, moves: fn(&mut Scene)) {
    let theirs = side(BASE, moves);
    assert_stands([BASE, &side(BASE, regroup), &theirs], parent, world(&mut open(&theirs), "Prop"));
}

#[test]
fn a_prop_that_is_grouped_reparented_or_ungrouped_stands_where_the_other_side_put_it() {
    let turn: fn(&mut Scene) = |scene| change(scene, "Prop", |transform| transform.rotation.x = 30.0);
    let stretch: fn(&mut Scene) = |scene| change(scene, "Prop", |transform| transform.scale.y = -3.0);
    for moves in [move_prop, turn, stretch] {
        assert_stands_where_they_put_it(group, Some("Group"), moves);
        assert_stands_where_they_put_it(|scene| reparent(scene, "Prop", Some("Hall")), Some("Hall"), moves);
        assert_stands_where_they_put_it(ungroup, None, moves);
    }
    let scene = open(&merged([BASE, &side(BASE, group), &side(BASE, move_prop)]));
    assert_eq!(scene.transform(named(&scene, "Prop")), Transform::at(vec3(2.0, 1.0, 1.0)));
}

#[test]
fn it_does_so_too_if_they_also_moved_either_parent() {
    assert_stands_where_they_put_it(
        |scene| reparent(scene, "Prop", Some("Hall")),
        Some("Hall"),
        |scene| {
            move_prop(scene);
            change(scene, "Hall", |transform| transform.position.y = 5.0);
            change(scene, "Room", |transform| transform.rotation.y = 45.0);
        },
    );
}

#[test]
fn the_members_of_a_dissolved_group_take_over_its_move() {
    assert_stands_where_they_put_it(ungroup, None, |scene| {
        change(scene, "Room", |transform| transform.rotation.y = 45.0)
    });
}

#[test]
fn what_else_the_regrouper_did_stays() {
    let theirs = side(BASE, move_prop);
    let moved = world(&mut open(&theirs), "Prop");
    let with_room_raised = side(BASE, |scene| {
        group(scene);
        change(scene, "Room", |transform| transform.position.y = 3.0);
    });
    assert_stands([BASE, &with_room_raised, &theirs], Some("Group"), Affine3A::from_translation(Vec3::Y * 3.0) * moved);
    let enlarged = side(BASE, |scene| {
        group(scene);
        change(scene, "Prop", |transform| transform.scale = Vec3::splat(2.0));
    });
    assert_stands([BASE, &enlarged, &theirs], Some("Group"), moved * Affine3A::from_scale(Vec3::splat(2.0)));
    let into_raised_hall = side(BASE, |scene| {
        change(scene, "Hall", |transform| transform.position.y = 3.0);
        reparent(scene, "Prop", Some("Hall"));
    });
    assert_stands([BASE, &into_raised_hall, &theirs], Some("Hall"), moved);
}

#[test]
fn it_is_a_conflict_if_both_moved_it_or_their_shape_can_not_be_had_under_the_new_parent() {
    let grouped_and_nudged = side(BASE, |scene| {
        group(scene);
        change(scene, "Prop", |transform| transform.position.x += 0.001);
    });
    let under_stretched = side(BASE, |scene| {
        scene.create_at(Place::ROOT, "Group", Transform::IDENTITY.with_scale(vec3(3.0, 1.0, 1.0))).unwrap();
        reparent(scene, "Prop", Some("Group"));
    });
    let turned = side(BASE, |scene| change(scene, "Prop", |transform| transform.rotation.y = 45.0));
    for (ours, theirs) in [(grouped_and_nudged, side(BASE, move_prop)), (under_stretched, turned)] {
        let mut scene = open(&merged([BASE, &ours, &theirs]));
        assert!(scene.remove_conflict(0).unwrap().cause.contains("both sides moved it"));
        assert_eq!(text_of(&scene), ours);
    }
}

#[test]
fn any_move_is_carried_between_any_two_parents() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let mut any = |reach: f32| {
            let mut vector = |most: f32| Vec3::from_array([(); 3].map(|()| (random.f32() * 2.0 - 1.0) * most));
            let (position, rotation) = (vector(reach), vector(180.0));
            Transform::at(position).with_rotation(rotation).with_scale(Vec3::splat(0.5 + random.f32() * 1.5))
        };
        let base = side(BASE, |scene| {
            for name in ["Room", "Prop", "Hall"] {
                change(scene, name, |transform| *transform = any(500.0));
            }
        });
        let ours = side(&base, |scene| reparent(scene, "Prop", Some("Hall")));
        let theirs = side(&base, |scene| change(scene, "Prop", |transform| *transform = any(50.0)));
        assert_stands([&base, &ours, &theirs], Some("Hall"), world(&mut open(&theirs), "Prop"));
    }
}
