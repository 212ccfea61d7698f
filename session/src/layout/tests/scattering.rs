use maquette_history::DeletePolicy;

use super::*;

const ROCK: [f32; 3] = [0.2; 3];

/// A floor whose top is 20 m square and at a height of one, and the arguments to scatter rocks on it.
fn with_floor() -> (Workshop, Value) {
    let mut shop = Workshop::new();
    shop.cube("Floor", [0.0, 0.5, 0.0], [20.0, 1.0, 20.0]);
    let arguments = json!({ "paths": [shop.prefab("Rock", ROCK)], "on": ["Floor"], "count": 100, "seed": 3 });
    (shop, arguments)
}

fn with(mut arguments: Value, changes: Value) -> Value {
    arguments.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    arguments
}

fn least_distance(points: &[Vec3]) -> f32 {
    let pairs = points.iter().enumerate().flat_map(|(index, a)| points[..index].iter().map(move |b| a.distance(*b)));
    pairs.fold(f32::INFINITY, f32::min)
}

/// Users' pipelines depend on these numbers, so they must never be changed to make this pass.
#[test]
fn a_seed_gives_the_same_props_whatever_the_slots_the_order_and_the_threads() {
    for (threads, is_shuffled) in [(1, false), (3, true)] {
        let mut shop = Workshop::new();
        if is_shuffled {
            let entities = Vec::from_iter((0..5).map(|_| shop.cube("Gone", [0.0; 3], [1.0; 3])));
            shop.session.apply(Operation::Delete { entities, policy: DeletePolicy::Subtree }).unwrap();
        }
        let floor = shop.cube("Floor", [0.0, -0.5, 0.0], [10.0, 1.0, 10.0]);
        let slope = Transform::at(Vec3::X * 12.0).with_rotation(Vec3::Z * 20.0).with_scale(Vec3::splat(10.0));
        let ramp = shop.add(Kind::Mesh(Primitive::Plane), "Ramp", None, slope);
        let arguments = json!({
            "paths": [shop.prefab("Rock", ROCK), shop.prefab("Bush", [1.0; 3])], "weights": [1, 2],
            "on": if is_shuffled { vec![ramp, floor, ramp] } else { vec![floor, ramp] },
            "count": 40, "seed": 2024, "spacing": 1.5, "max_slope": 30, "yaw": [0, 360], "scale": [0.5, 2],
        });
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let props = pool.install(|| shop.op("scatter", arguments));
        let describe = |index: usize| {
            let Transform { position, rotation, scale } = shop.local(props[index]);
            format!("{} {position} {} {}", shop.name(props[index]), rotation.y, scale.x)
        };
        let pinned = [
            "Rock [7.5763, -1.6101, 0.0246] 349.675 0.53",
            "Rock [8.1241, -1.4107, -4.5411] 357.269 1.872",
            "Bush [14.8379, 1.0329, -2.9671] 326.199 1.61",
            "Bush [-1.0169, 0, -4.8548] 149.722 1.698",
        ];
        assert_eq!([0, 1, 2, 39].map(describe), pinned);
    }
}

#[test]
fn props_are_even_by_area_in_the_world_and_come_up_by_their_weights() {
    let mut shop = Workshop::new();
    let mirrored = shop.add(Kind::Empty, "Ground", None, Transform::IDENTITY.with_scale(Vec3::new(-2.0, 2.0, 2.0)));
    // Their areas are 1 to 3, and the second is a slope that covers less of the map.
    let level = Transform::at(Vec3::X * 10.0).with_scale(Vec3::new(2.0, 1.0, 5.0));
    let steep = Transform::at(Vec3::X * -10.0).with_rotation(Vec3::Z * 60.0).with_scale(Vec3::new(6.0, 1.0, 5.0));
    for pose in [level, steep] {
        shop.add(Kind::Mesh(Primitive::Plane), "Plane", Some(mirrored), pose);
    }
    let paths = [shop.prefab("Rock", ROCK), shop.prefab("Bush", ROCK)];
    let props =
        shop.op("scatter", json!({ "paths": paths, "weights": [4, 1], "on": ["Ground"], "count": 4000, "seed": 1 }));
    let count = |is_counted: &dyn Fn(Uuid) -> bool| props.iter().filter(|&&prop| is_counted(prop)).count();
    assert!((900..1100).contains(&count(&|prop| shop.position(prop).x < 0.0)));
    assert!((1880..2120).contains(&count(&|prop| shop.position(prop).z < 0.0)));
    assert!((700..900).contains(&count(&|prop| shop.name(prop) == "Bush")));
}

#[test]
fn props_stand_on_top_keep_their_distance_and_are_one_step() {
    let (mut shop, arguments) = with_floor();
    let before = shop.text();
    let props = shop.op("scatter", with(arguments, json!({ "spacing": 1.2, "yaw": [10, 20], "scale": [2, 3] })));
    assert_eq!((props.len(), shop.notices()), (100, String::new()));
    assert!(least_distance(&shop.positions(&props)) >= 1.2);
    for prop in props {
        let Transform { rotation, scale, .. } = shop.local(prop);
        assert!((shop.bounds(prop).min.y - 1.0).abs() < 1e-4);
        assert!((10.0..=20.0).contains(&rotation.y) && (2.0..=3.0).contains(&scale.x) && scale == Vec3::splat(scale.x));
    }
    shop.session.undo().unwrap();
    assert_eq!(shop.text(), before);
}

#[test]
fn a_hidden_ceiling_gets_no_props() {
    let (mut shop, arguments) = with_floor();
    let ceiling = shop.cube("Ceiling", [0.0, 4.0, 0.0], [20.0, 1.0, 20.0]);
    shop.session.set_hidden(&[ceiling], true);
    let props = shop.op("scatter", with(arguments, json!({ "on": ["Floor", "Ceiling"] })));
    assert_eq!(props.len(), 100);
    assert!(shop.positions(&props).iter().all(|position| position.y < 2.0));
}

#[test]
fn slopes_are_limited_and_props_can_lean_with_them() {
    let (mut shop, arguments) = with_floor();
    let ball = shop.add(Kind::Mesh(Primitive::Sphere), "Ball", None, Transform::IDENTITY.with_scale(Vec3::splat(50.0)));
    let props =
        shop.op("scatter", with(arguments, json!({ "on": [ball], "max_slope": 40, "lean": true, "yaw": [0, 90] })));
    let ups = Vec::from_iter(props.iter().map(|&prop| Vec3::from(shop.world(prop).y_axis)));
    let steepest = ups.iter().map(|up| up.angle_between(Vec3::Y).to_degrees()).fold(0.0, f32::max);
    assert!((30.0..=40.01).contains(&steepest), "{steepest}");
    assert!(ups.iter().zip(shop.positions(&props)).all(|(up, point)| up.angle_between(point) < 0.2));
}

#[test]
fn it_ends_and_warns_when_few_fit_or_none() {
    let (mut shop, arguments) = with_floor();
    let props = shop.op("scatter", with(arguments.clone(), json!({ "count": 5_000_000, "spacing": 100 })));
    assert_eq!((props.len(), shop.notices().as_str()), (1, "only 1 of 5000000 fit with a spacing of 100 m"));

    let depth = shop.undo_depth() + 1;
    shop.add(Kind::Mesh(Primitive::Plane), "Wall", None, Transform::IDENTITY.with_rotation(Vec3::X * 90.0));
    assert!(shop.op("scatter", with(arguments, json!({ "on": ["Wall"] }))).is_empty());
    assert!(shop.notices().starts_with("none of 100 fit"));
    assert_eq!(shop.undo_depth(), depth);
}

#[test]
fn bad_arguments_are_refused() {
    let (mut shop, arguments) = with_floor();
    let cases = [
        (json!({ "count": 8_000_000 }), "limit of 16000000"),
        (json!({ "count": u64::MAX }), "limit of 16000000"),
        (json!({ "paths": [] }), "\"paths\""),
        (json!({ "paths": ["nowhere.scene.ron"] }), "nowhere.scene.ron"),
        (json!({ "weights": [1, 2] }), "\"weights\""),
        (json!({ "spacing": -1 }), "\"spacing\""),
        (json!({ "max_slope": 200 }), "\"max_slope\""),
        (json!({ "on": ["Nothing"] }), "Nothing"),
    ];
    for (changes, cause) in cases {
        let refusal = shop.refusal("scatter", with(arguments.clone(), changes));
        assert!(refusal.contains(cause), "{refusal}");
    }
}

fn brushing(settings: Value) -> Workshop {
    let (mut shop, arguments) = with_floor();
    shop.tool(
        "scatter",
        with(
            json!({ "props": arguments["paths"], "radius": 3, "density": 2, "spacing": 0, "keep_clear": false }),
            settings,
        ),
    );
    shop
}

#[test]
fn a_stroke_has_its_density_and_going_over_it_again_adds_nothing() {
    let mut shop = brushing(json!({}));
    let before = shop.text();
    shop.pull([-6.0, 1.0, 0.0], [6.0, 1.0, 0.0], Modifiers::NONE);
    assert!(!shop.instances().is_empty());
    shop.keys("Escape");
    shop.send(Input::PointerUp(shop.pointer(Vec3::ZERO, Modifiers::NONE)));
    assert_eq!(shop.text(), before);

    shop.drag([-6.0, 1.0, 0.0], [6.0, 1.0, 0.0], Modifiers::NONE);
    let points = shop.positions(&shop.instances());
    // The stroke covers 100 square metres.
    assert!((170..230).contains(&points.len()), "{}", points.len());
    assert!(points.iter().all(|point| point.y == 1.0 && point.z.abs() <= 3.0));
    shop.drag([-6.0, 1.0, 0.0], [6.0, 1.0, 0.0], Modifiers::NONE);
    assert_eq!((shop.instances().len(), shop.undo_depth()), (points.len(), 2));
}

#[test]
fn a_dab_puts_as_many_on_a_slope_as_on_a_floor() {
    for degrees in [0.0, 40.0, 50.0, 80.0] {
        let mut shop = brushing(json!({ "max_slope": 90, "density": 20, "lean": true }));
        let pose = Transform::at(Vec3::Y * 10.0).with_rotation(Vec3::new(degrees, 30.0, 0.0));
        shop.add(Kind::Mesh(Primitive::Plane), "Slope", None, pose.with_scale(Vec3::splat(8.0)));
        shop.drag([0.0, 10.0, 0.0], [0.0, 10.0, 0.0], Modifiers::NONE);
        // Twenty on each of 28 square metres.
        assert!((510..620).contains(&shop.instances().len()), "{degrees}: {}", shop.instances().len());
    }
}

#[test]
fn strokes_keep_their_spacing_from_earlier_props_and_stay_out_of_walls() {
    let mut shop = brushing(json!({ "spacing": 0.8, "density": 10 }));
    shop.cube("Wall", [0.0, 4.0, -1.5], [20.0, 6.0, 1.0]);
    for _ in 0..2 {
        shop.drag([-6.0, 1.0, 0.0], [6.0, 1.0, 0.0], Modifiers::NONE);
        shop.keys("R");
    }
    let points = shop.positions(&shop.instances());
    assert_eq!(shop.undo_depth(), 4);
    assert!(points.len() > 40 && least_distance(&points) >= 0.799);
    assert!(points.iter().all(|point| point.z > -1.02 && point.y == 1.0), "{points:?}");
}

#[test]
fn props_that_keep_clear_stay_out_of_each_other_and_of_walls_by_op_and_by_brush() {
    for is_by_brush in [false, true] {
        let (mut shop, arguments) = with_floor();
        let paths = [shop.prefab("Barrel", [1.6; 3]), shop.prefab("Candle", [0.3; 3])];
        let slanted = Transform::at(Vec3::Y * 2.0).with_rotation(Vec3::Y * 45.0).with_scale(Vec3::new(30.0, 2.0, 1.0));
        shop.add(Kind::Mesh(Primitive::Cube), "Wall", None, slanted);
        if is_by_brush {
            shop.tool("scatter", json!({ "props": paths, "radius": 4, "density": 3, "scale": [1, 1], "spacing": 0 }));
            shop.drag([-7.0, 1.0, 0.0], [7.0, 1.0, 0.0], Modifiers::NONE);
            shop.drag([-7.0, 1.0, 3.0], [7.0, 1.0, 3.0], Modifiers::NONE);
        } else {
            shop.op("scatter", with(arguments, json!({ "paths": paths, "count": 300, "keep_clear": true })));
        }
        let mut props = shop.instances();
        props.retain(|&prop| shop.position(prop).y == 1.0);
        let radius = |prop| if shop.name(prop).starts_with("Barrel") { 0.8 } else { 0.15 };
        assert!(props.len() > 100, "{}", props.len());
        for (index, &prop) in props.iter().enumerate() {
            let from_wall = shop.position(prop).dot(Vec3::new(1.0, 0.0, 1.0).normalize()).abs() - 0.5;
            assert!(from_wall > radius(prop) - 1e-3, "{from_wall}");
            for &other in &props[..index] {
                assert!(shop.position(prop).distance(shop.position(other)) > radius(prop) + radius(other) - 1e-3);
            }
        }
    }
}

#[test]
fn a_frame_of_a_stroke_leaves_the_props_of_earlier_frames_alone() {
    let mut shop = brushing(json!({}));
    shop.pull([-6.0, 1.0, 0.0], [0.0, 1.0, 0.0], Modifiers::NONE);
    let early = shop.session.ids_of(&shop.instances()).unwrap();
    shop.send(Input::PointerMove(shop.pointer([1.0, 1.0, 0.0], Modifiers::NONE)));
    assert!(shop.instances().len() > early.len() && early.iter().all(|&id| shop.session.scene().is_alive(id)));

    let revision = shop.session.scene_revision();
    shop.session.update(0.0);
    assert_eq!(shop.session.scene_revision(), revision);
}

#[test]
fn the_eraser_takes_only_the_brushs_own_props_and_keeps_the_selection() {
    let mut shop = brushing(json!({}));
    shop.drag([-6.0, 1.0, 0.0], [6.0, 1.0, 0.0], Modifiers::NONE);
    let barrel = shop.instance(&shop.prefab("Barrel", ROCK), Transform::at(Vec3::new(4.0, 1.0, 2.0)));
    shop.select(&[barrel]);
    let (before, depth) = (shop.text(), shop.undo_depth());
    shop.pull([6.0, 1.0, 0.0], [3.0, 1.0, 0.0], Modifiers::CTRL);
    shop.keys("Ctrl+Escape");
    shop.send(Input::PointerUp(shop.pointer(Vec3::ZERO, Modifiers::NONE)));
    assert_eq!((shop.text(), shop.session.selected()), (before, vec![barrel]));

    shop.keys("E 4 Enter");
    shop.drag([6.0, 1.0, 0.0], [3.0, 1.0, 0.0], Modifiers::NONE);
    let east = Vec::from_iter(shop.instances().into_iter().filter(|&prop| shop.position(prop).x > 0.5));
    assert_eq!((east, shop.session.selected(), shop.undo_depth()), (vec![barrel], vec![barrel], depth + 1));
    assert!(shop.instances().len() > 50);
}

#[test]
fn the_command_previews_a_typed_count_on_the_selection() {
    let mut shop = brushing(json!({}));
    let floor = shop.session.find_by_name("Floor");
    shop.session.select(floor);
    shop.session.run_named("scatter_on_selection").unwrap();
    shop.keys("2 0 0");
    let previewed = shop.positions(&shop.instances());
    assert_eq!((previewed.len(), shop.undo_depth()), (200, 1));
    shop.keys("Enter");
    assert_eq!((shop.positions(&shop.session.selected()), shop.undo_depth()), (previewed, 2));
    assert_eq!((shop.name(shop.instances()[199]), shop.session.tool().name()), ("Rock 200", "transform"));
}
