use std::f32::consts::TAU;

use fastrand::Rng;

use super::*;

/// A cube with a child, under a parent that is turned, scaled evenly and perhaps mirrored. Gives the cube and the child.
fn family(shop: &mut Workshop, rng: &mut Rng) -> [Uuid; 2] {
    let mut pose = || {
        let mut random = || Vec3::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0));
        let pose = Transform::at(random() * 5.0).with_rotation(random() * 180.0);
        pose.with_scale(random().signum() * (0.5 + rng.f32()))
    };
    let parent = shop.add(Kind::Empty, "Parent", None, pose());
    let cube = shop.add(Kind::Mesh(Primitive::Cube), "Cube", Some(parent), pose());
    [cube, shop.add(Kind::Mesh(Primitive::Cube), "Child", Some(cube), pose())]
}

#[test]
fn each_action_is_in_world_space_under_any_parent_and_moves_a_child_once() {
    let mut rng = Rng::with_seed(11);
    for round in 0..30 {
        let mut shop = Workshop::new();
        let families = [(); 4].map(|()| family(&mut shop, &mut rng));
        let cubes = families.map(|[cube, _]| cube);
        let all = Vec::from_iter(families.iter().flat_map(|&[cube, child]| [child, cube]));
        let (index, original, depth) = (round % 3, shop.text(), shop.undo_depth());
        let axis = ["x", "y", "z"][index];
        let before = Vec::from_iter(all.iter().map(|&uuid| shop.world(uuid)));
        let undo = |shop: &mut Workshop| {
            assert_eq!((shop.undo_depth(), shop.notices()), (depth + 1, String::new()));
            shop.session.undo().unwrap();
            assert_eq!(shop.text(), original);
        };

        let goal = shop.bounds(cubes[3]).max[index];
        shop.op("align", json!({ "entities": all, "axis": axis, "side": "max" }));
        assert!(cubes.iter().all(|&cube| (shop.bounds(cube).max[index] - goal).abs() < 1e-3));
        undo(&mut shop);

        shop.op("mirror", json!({ "entities": all, "axis": axis, "at": 2 }));
        let normal = Vec3::AXES[index];
        let reflection = Affine3A::from_translation(normal * 4.0) * Affine3A::from_scale(Vec3::ONE - 2.0 * normal);
        for (&uuid, &world) in all.iter().zip(&before) {
            assert_same_pose(shop.world(uuid), reflection * world);
        }
        undo(&mut shop);

        let copies = shop.op("array", json!({ "entities": all, "count": [1, 2, 2], "step": [9, 3, 5] }));
        assert_eq!(copies.len(), 12);
        for (set, shift) in copies.chunks(4).zip([[0.0, 3.0, 0.0], [0.0, 0.0, 5.0], [0.0, 3.0, 5.0]]) {
            for (&copy, cube) in set.iter().zip(cubes) {
                assert_same_pose(shop.world(copy), Affine3A::from_translation(shift.into()) * shop.world(cube));
                assert_eq!(shop.session.scene().subtree(shop.id(copy)).count(), 2);
            }
        }
        undo(&mut shop);

        let copies = shop.op("ring", json!({ "entities": families[0], "count": 5, "center": [1, 7, 2] }));
        assert_eq!(copies.len(), 4);
        let center = Affine3A::from_translation(Vec3::new(1.0, 0.0, 2.0));
        for (place, copy) in (1..).zip(copies) {
            let turn = center * Affine3A::from_rotation_y(TAU * place as f32 / 5.0) * center.inverse();
            assert_same_pose(shop.world(copy), turn * shop.world(cubes[0]));
        }
        undo(&mut shop);

        shop.op("randomize", json!({ "entities": all, "seed": 1, "yaw": [40, 40], "scale": [2, 2] }));
        let origin = Affine3A::from_translation(before[1].translation.into());
        let change = Affine3A::from_rotation_y(40_f32.to_radians()) * Affine3A::from_scale(Vec3::splat(2.0));
        assert_same_pose(shop.world(all[0]), origin * change * origin.inverse() * before[0]);
        undo(&mut shop);
    }
}

#[test]
fn aligning_keeps_the_last_entity_and_takes_what_draws_nothing_by_its_origin() {
    let mut shop = Workshop::new();
    let room = shop.cube("Room", [0.0; 3], [1.0; 3]);
    let shelf = shop.add(Kind::Mesh(Primitive::Cube), "Shelf", Some(room), Transform::at(Vec3::Y * 3.0));
    let lamp = shop.add(Kind::PointLight, "Lamp", None, Transform::at(Vec3::new(4.0, 9.0, 1.0)));
    shop.select(&[lamp, room, shelf]);
    shop.op("align", json!({ "axis": "y", "side": "max" }));
    assert_eq!(shop.positions(&[lamp, shelf]), [Vec3::new(4.0, 3.5, 1.0), Vec3::Y * 3.0]);

    let depth = shop.undo_depth();
    shop.op("align", json!({ "axis": "y", "side": "max" }));
    assert_eq!(shop.undo_depth(), depth);
    shop.op("align", json!({ "entities": [lamp], "axis": "x", "side": "min" }));
    assert!(shop.notices().contains("needs 2"));
}

#[test]
fn distributing_evens_the_gaps_whatever_the_order_of_the_list() {
    let mut shop = Workshop::new();
    let [c, a, d, b] = [(5.0, 3.0), (0.0, 2.0), (14.0, 2.0), (2.0, 1.0)]
        .map(|(x, width)| shop.cube("Cube", [x, x, 0.0], [width, 1.0, 1.0]));
    shop.op("distribute", json!({ "entities": [b, d, c, a], "axis": "x" }));
    let gap = (13.0 - 1.0 - 4.0) / 3.0;
    for (cube, [x, y]) in [(a, [0.0, 0.0]), (b, [1.5 + gap, 2.0]), (c, [3.5 + 2.0 * gap, 5.0]), (d, [14.0, 14.0])] {
        assert_near(shop.position(cube), [x, y, 0.0]);
    }
    shop.op("distribute", json!({ "entities": [b, d, c, a], "axis": "x", "gap": 0 }));
    assert_eq!([a, b, c, d].map(|cube| shop.position(cube).x), [0.0, 1.5, 3.5, 6.0]);
}

#[test]
fn an_array_steps_by_the_bounds_and_its_copies_of_instances_stay_linked() {
    let mut shop = Workshop::new();
    let wall = shop.instance(&shop.prefab("Wall", [4.0, 3.0, 1.0]), Transform::IDENTITY);
    let copies = shop.op("array", json!({ "entities": [wall], "count": [3.0, 1, 1], "numbered": true }));
    assert_eq!(shop.positions(&copies), [Vec3::X * 4.0, Vec3::X * 8.0]);
    assert_eq!([shop.name(copies[0]), shop.name(copies[1])], ["Wall 2", "Wall 3"]);
    assert_eq!(shop.instances().len(), 3);

    let marker = shop.add(Kind::Empty, "Marker", None, Transform::IDENTITY);
    let copies = shop.op("array", json!({ "entities": [marker], "count": [1, 1, 2] }));
    assert_eq!((shop.position(copies[0]), shop.name(copies[0])), (Vec3::Z, "Marker"));
}

#[test]
fn copies_stay_on_their_originals_layer_and_new_props_go_to_the_active_one() {
    let mut shop = Workshop::new();
    let floor = shop.cube("Floor", [0.0; 3], [1.0; 3]);
    shop.session.create_layer("Props").unwrap();
    shop.session.set_active_layer(Some("Props")).unwrap();
    let copy = shop.op("array", json!({ "entities": [floor], "count": [2, 1, 1] }))[0];
    let rock = shop.prefab("Rock", [0.1; 3]);
    let prop = shop.op("scatter", json!({ "paths": [rock], "on": [floor], "count": 1, "seed": 1 }))[0];
    assert_eq!([copy, prop].map(|uuid| shop.session.layer_of(shop.id(uuid))), [None, Some("Props")]);
}

#[test]
fn a_member_is_moved_by_an_override_and_copied_into_its_instance() {
    let mut shop = Workshop::new();
    let pose = Transform::at(Vec3::X * 10.0).with_rotation(Vec3::Y * 90.0);
    let wall = shop.instance(&shop.prefab("Wall", [4.0, 2.0, 1.0]), pose);
    let body = shop.session.scene().uuid(shop.session.scene().first_child(Some(shop.id(wall))).unwrap());
    let hook = shop.add(Kind::Empty, "Hook", Some(body), Transform::IDENTITY);
    shop.op("mirror", json!({ "entities": [body], "axis": "x", "at": [0, 5, 5] }));
    assert!(shop.session.scene().is_overridden(shop.id(body), "position"));
    let hooks = shop.op("array", json!({ "entities": [hook], "count": [1, 3, 1] }));
    let bodies = shop.op("array", json!({ "entities": [body], "count": [1, 1, 2] }));

    let level = shop.folder.path().join("level.scene.ron");
    shop.session.save(Some(&level)).unwrap();
    shop.session.finish_tasks().unwrap();
    shop.session.open(&level);
    shop.session.finish_tasks().unwrap();
    assert_near(shop.position(hooks[1]), [-10.0, 3.0, 0.0]);
    assert_eq!(shop.session.scene().parent(shop.id(hooks[1])), Some(shop.id(body)));
    assert_near(shop.position(bodies[0]), [-10.0, 1.0, 4.0]);
    assert_eq!(shop.session.scene().parent(shop.id(bodies[0])), Some(shop.id(wall)));
}

#[test]
fn mirroring_twice_changes_nothing_and_a_lamp_keeps_a_positive_scale() {
    let mut shop = Workshop::new();
    let pose = Transform::at(Vec3::new(3.0, 1.0, 0.0)).with_rotation(Vec3::Y * 30.0);
    let cube = shop.add(Kind::Mesh(Primitive::Cube), "Cube", None, pose);
    let lamp = shop.add(Kind::SpotLight, "Lamp", None, pose);
    let arguments = json!({ "entities": [cube, lamp], "axis": "x", "at": 0 });
    shop.op("mirror", arguments.clone());
    let mirrored = Transform::at(Vec3::new(-3.0, 1.0, 0.0)).with_rotation(Vec3::Y * -30.0);
    assert_eq!([shop.local(cube), shop.local(lamp)], [mirrored.with_scale(Vec3::new(-1.0, 1.0, 1.0)), mirrored]);
    shop.op("mirror", arguments);
    assert_eq!([shop.local(cube), shop.local(lamp)], [pose; 2]);
}

#[test]
fn what_a_parent_does_not_allow_is_warned_of() {
    let mut shop = Workshop::new();
    let [stretched, flat] = [2.0, 0.0].map(|width| {
        let parent = shop.add(Kind::Empty, "Parent", None, Transform::IDENTITY.with_scale(Vec3::ONE.with_x(width)));
        shop.add(Kind::Mesh(Primitive::Cube), "Cube", Some(parent), Transform::at(Vec3::X))
    });
    let copies = shop.op("ring", json!({ "entities": [stretched], "count": 8, "center": [0, 0, 0] }));
    assert_near(shop.position(copies[1]), [0.0, 0.0, -2.0]);
    assert!(shop.notices().starts_with("\"Cube\" would need shear"));
    shop.op("mirror", json!({ "entities": [flat], "axis": "x", "at": 5 }));
    assert!(shop.notices().contains("scale of zero"));
}

#[test]
fn a_seed_always_turns_and_resizes_alike() {
    let mut shop = Workshop::new();
    let cubes = [0.0, 2.0, 4.0].map(|x| shop.cube("Cube", [x, 0.0, 0.0], [1.0; 3]));
    let [a, b, c] = cubes;
    shop.op("randomize", json!({ "entities": [c, a, b], "seed": 7, "yaw": [0, 90], "scale": [1, 2] }));
    let looks = cubes.map(|cube| (shop.local(cube).rotation.y, shop.local(cube).scale.z));
    assert_eq!(looks, [(54.846, 1.409), (39.398, 1.157), (45.624, 1.858)]);
    assert_eq!(shop.position(c), Vec3::X * 4.0);
}

#[test]
fn bad_arguments_and_counts_past_the_limit_are_refused() {
    let mut shop = Workshop::new();
    let cube = shop.cube("Cube", [0.0; 3], [1.0; 3]);
    shop.select(&[cube]);
    let cases = [
        ("array", json!({ "count": [1000, 1000, 1000] }), "limit of 16000000"),
        ("array", json!({ "count": [u64::MAX, u64::MAX, u64::MAX] }), "limit of 16000000"),
        ("array", json!({ "count": [2, 0, 1] }), "\"count\" must be at least 1"),
        ("array", json!({ "count": [3, 1, 1], "step": [3e38, 0, 0] }), "finite"),
        ("ring", json!({ "count": 1e12, "center": [0, 0, 0] }), "limit of 16000000"),
        ("ring", json!({ "count": 0, "center": [0, 0, 0] }), "\"count\""),
        ("mirror", json!({ "axis": "w" }), "\"axis\""),
        ("mirror", json!({ "axis": "x", "at": 1e99 }), "\"at\" must be finite"),
        ("randomize", json!({ "seed": 1, "yaw": [9, 1] }), "\"yaw\""),
        ("randomize", json!({ "seed": 1, "scale": [0, 1] }), "\"scale\""),
    ];
    for (op, arguments, cause) in cases {
        let refusal = shop.refusal(op, arguments);
        assert!(refusal.contains(cause), "{op}: {refusal}");
    }
}

#[test]
fn each_tool_previews_and_then_leaves_no_trace_on_escape_or_one_step_on_enter() {
    for name in ["array", "ring", "mirror", "align", "distribute", "randomize"] {
        let mut shop = Workshop::new();
        let cubes = [0.0, 2.0, 9.0].map(|x| shop.cube("Cube", [x, 0.0, x], [1.0; 3]));
        shop.select(&cubes);
        let (before, depth) = (shop.text(), shop.undo_depth());
        shop.tool(name, json!({}));
        assert_ne!(shop.text(), before, "{name}");
        shop.keys("4 Escape");
        assert_eq!((shop.text(), shop.undo_depth(), shop.session.tool().name()), (before.clone(), depth, "transform"));

        shop.tool(name, json!({}));
        let previewed = (shop.session.scene().len(), cubes.map(|cube| shop.local(cube)));
        shop.keys("Enter");
        assert_eq!((shop.session.scene().len(), cubes.map(|cube| shop.local(cube))), previewed, "{name}");
        assert_eq!((shop.undo_depth(), shop.session.tool().name()), (depth + 1, "transform"));
        shop.keys("Ctrl+Z");
        assert_eq!((shop.text(), shop.notices()), (before, String::new()));
    }
}

#[test]
fn the_array_tool_takes_a_drag_or_typed_counts_and_numbers_its_copies() {
    let mut shop = Workshop::new();
    let tile = shop.cube("Tile", [0.0, 0.5, 0.0], [2.0, 1.0, 2.0]);
    shop.select(&[tile]);
    shop.keys("Shift+A");
    shop.drag([0.0; 3], [-6.2, 0.0, 3.9], Modifiers::NONE);
    assert_eq!(shop.session.tool().settings().unwrap()["count"], json!([-4, 1, 3]));
    assert_eq!(shop.session.scene().len(), 12);

    shop.keys("9 9 9 9 9");
    assert_eq!(shop.session.scene().len(), 1);
    shop.keys("Backspace Backspace Backspace Backspace Backspace 2 Tab Tab 2 - Enter");
    let selected = shop.session.selected();
    assert_eq!(Vec::from_iter(selected.iter().map(|&uuid| shop.name(uuid))), ["Tile 2", "Tile 3", "Tile 4", "Tile"]);
    assert_eq!(shop.position(selected[2]), Vec3::new(2.0, 0.5, -2.0));
}

#[test]
fn in_a_prefab_that_is_edited_in_place_all_is_still_in_world_space() {
    let mut shop = Workshop::new();
    let (rock, pose) = (shop.prefab("Rock", [1.0; 3]), Transform::at(Vec3::X * 5.0).with_rotation(Vec3::Y * 90.0));
    let room = shop.instance(&shop.prefab("Room", [8.0, 1.0, 8.0]), pose.with_scale(Vec3::splat(2.0)));
    shop.session.edit_prefab(room).unwrap();
    shop.session.finish_tasks().unwrap();
    let floor = shop.session.find_by_name("Body")[0];
    let floor = shop.session.scene().uuid(floor);

    let copies = shop.op("array", json!({ "entities": [floor], "count": [2, 1, 1] }));
    assert_near(shop.position(copies[0]), [21.0, 1.0, 0.0]);
    let rocks = shop.op("scatter", json!({ "paths": [rock], "on": [floor], "count": 20, "seed": 1 }));
    assert_eq!(rocks.len(), 20);
    for rock in rocks {
        let bounds = shop.bounds(rock);
        assert_near(bounds.max - bounds.min, [1.0; 3]);
        assert!((bounds.min.y - 2.0).abs() < 1e-3 && (bounds.center().x - 5.0).abs() <= 8.0, "{bounds:?}");
    }
    assert_eq!(shop.session.scene().roots().count(), 1);
}
