//! Split views, by script: where input goes, what each shows, and when each is drawn.

use crossbeam_channel::Sender;
use glam::{Vec2, Vec3, vec2};
use image::RgbaImage;
use maquette_renderer::graph::{Frame, Result};
use maquette_renderer::{Extension, Options, Picture, SceneFrame};
use maquette_session::EditorSession;
use serde_json::json;

use crate::driver::{Driver, assert_near, op, write_box_model};

/// The middles of the views of a 320×240 quad.
const MIDDLES: [Vec2; 4] = [vec2(80.0, 60.0), vec2(240.0, 60.0), vec2(80.0, 180.0), vec2(240.0, 180.0)];
const TOP: usize = 1;
const FRONT: usize = 2;

/// A cube at the origin, and one each above it, before it and to its right.
fn quad(mut editor: Driver) -> Driver {
    editor.cube("Middle", [0.0, 0.0, 0.0]);
    editor.cube("Above", [0.0, 3.0, 0.0]);
    editor.cube("Before", [0.0, 0.0, 3.0]);
    editor.cube("Right", [3.0, 0.0, 0.0]);
    op!(editor, "select", "entities": []);
    op!(editor, "views", "layout": "quad");
    editor
}

fn active(editor: &mut Driver) -> u64 {
    op!(editor, "views")["active"].as_u64().unwrap()
}

fn picture(editor: &mut Driver) -> RgbaImage {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("views.png");
    op!(editor, "screenshot", "path": path);
    image::open(path).unwrap().into_rgba8()
}

/// Which views of a quad differ between two pictures.
fn changed(before: &RgbaImage, after: &RgbaImage) -> [bool; 4] {
    let mut changed = [false; 4];
    for (x, y, pixel) in before.enumerate_pixels() {
        changed[(y / 120 * 2 + x / 160) as usize] |= pixel != after.get_pixel(x, y);
    }
    changed
}

#[test]
fn the_op_tiles_the_viewport_and_a_bad_line_changes_nothing() {
    let mut editor = Driver::new();
    op!(editor, "viewport", "origin": [10, 20], "size": [320, 240]);
    let places = |editor: &mut Driver| -> Vec<[Vec2; 2]> {
        let place = |view: &serde_json::Value| serde_json::from_value(json!([view["origin"], view["size"]])).unwrap();
        op!(editor, "views")["views"].as_array().unwrap().iter().map(place).collect()
    };
    assert_eq!(places(&mut editor), [[vec2(10.0, 20.0), vec2(320.0, 240.0)]]);
    op!(editor, "views", "layout": "side_by_side", "active": 1);
    let half = vec2(160.0, 240.0);
    assert_eq!(places(&mut editor), [[vec2(10.0, 20.0), half], [vec2(170.0, 20.0), half]]);

    let before = op!(editor, "views");
    assert!(editor.error(json!({"op": "views", "layout": "quad", "active": 4})).contains("no such view"));
    assert!(editor.error(json!({"op": "views", "layout": "triple"})).contains("side_by_side"));
    editor.error(json!({"op": "views", "active": -1}));
    assert_eq!(op!(editor, "views"), before);

    op!(editor, "key", "key": "1", "modifiers": ["alt"]);
    assert_eq!((places(&mut editor).len(), active(&mut editor)), (1, 0));
}

#[test]
fn a_position_goes_to_the_view_under_it_and_a_click_makes_that_active() {
    let mut editor = quad(Driver::new());
    for (view, name) in [(TOP, "Above"), (FRONT, "Before"), (3, "Right")] {
        let before = active(&mut editor);
        let picked = op!(editor, "pick", "at": MIDDLES[view])["entity"].take();
        editor.pointer("move", MIDDLES[view], &[]);
        assert_eq!(op!(editor, "selection")["hovered"], picked);
        assert_eq!(active(&mut editor), before);

        op!(editor, "click", "at": MIDDLES[view]);
        assert_eq!((editor.selected(), active(&mut editor)), (vec![name.to_owned()], view as u64));
        assert!(editor.project(Vec3::ZERO).abs_diff_eq(MIDDLES[view], 0.01));
    }

    // A key acts where the pointer is.
    editor.pointer("move", MIDDLES[TOP], &[]);
    op!(editor, "key", "key": "F");
    assert!(editor.project([3.0, 0.0, 0.0]).abs_diff_eq(MIDDLES[TOP], 0.01));
}

#[test]
fn a_marquee_stays_in_the_view_that_it_began_in() {
    let mut editor = quad(Driver::new());
    editor.pointer("down", MIDDLES[TOP] + vec2(20.0, -30.0), &[]);
    editor.pointer("move", vec2(319.0, 239.0), &[]);
    editor.pointer("up", vec2(319.0, 239.0), &[]);
    assert_eq!((editor.selected(), active(&mut editor)), (vec!["Right".to_owned()], TOP as u64));
}

#[test]
fn a_drag_stays_with_its_view_while_the_others_show_it() {
    let mut editor = quad(Driver::new());
    op!(editor, "select", "entities": ["Middle"]);
    op!(editor, "views", "active": FRONT);
    let grip: Vec2 = serde_json::from_value(op!(editor, "gizmo")["handles"]["x"]["at"].take()).unwrap();
    let metre = editor.project(Vec3::X) - editor.project(Vec3::ZERO);
    let before = picture(&mut editor);

    // It ends over the view to the right.
    editor.pointer("down", MIDDLES[FRONT].lerp(grip, 0.6), &[]);
    let end = MIDDLES[FRONT].lerp(grip, 0.6) + metre * 8.0;
    editor.pointer("move", end, &[]);
    assert_eq!(changed(&before, &picture(&mut editor)), [true; 4]);
    editor.pointer("up", end, &[]);
    assert_near(editor.vector("Middle", "position"), [8.0, 0.0, 0.0]);
    assert_eq!(active(&mut editor), FRONT as u64);

    op!(editor, "undo");
    editor.pointer("down", MIDDLES[FRONT].lerp(grip, 0.6), &[]);
    editor.pointer("move", end, &[]);
    op!(editor, "views", "layout": "single");
    editor.pointer("up", end, &[]);
    assert_near(editor.vector("Middle", "position"), [0.0; 3]);
}

/// Reports the views whose scene is shaded.
struct Shaded(Sender<usize>);

impl Extension for Shaded {
    fn add_passes<'a>(&'a mut self, frame: &mut Frame<'a>, scene: &SceneFrame<'a>, _: Option<&mut Picture>) -> Result {
        if frame.find_image("radiance").is_some() {
            self.0.send(scene.view_index()).unwrap();
        }
        Ok(())
    }
}

#[test]
fn only_the_views_that_changed_are_shaded_again() {
    let (sender, shaded) = crossbeam_channel::unbounded();
    let mut options = Options::default();
    options.extensions.push(Box::new(Shaded(sender)));
    let mut editor = quad(Driver::with(EditorSession::default(), options));
    // The first use of this op settles the quality, which all views share.
    op!(editor, "shading");
    let mut last = picture(&mut editor);
    assert_eq!(Vec::from_iter(shaded.try_iter()), [0, 1, 2, 3]);

    let (none, all) = ([false; 4], [true; 4]);
    let only_top = [false, true, false, false];
    let flat = [false, true, true, true];
    // Each request, the views that it has shaded, and those whose picture it changes.
    let steps = [
        (json!({"op": "views", "active": TOP}), none, none),
        (json!({"op": "pick", "at": MIDDLES[FRONT]}), none, none),
        (json!({"op": "shading", "mode": "normals"}), only_top, only_top),
        (json!({"op": "shading", "mode": "ids"}), only_top, only_top),
        (json!({"op": "gizmo", "snap": 3}), flat, flat),
        (json!({"op": "view", "grid": false}), only_top, only_top),
        (json!({"op": "camera", "eye": [4, 5, 6], "target": [0, 0, 0]}), only_top, only_top),
        (json!({"op": "select", "entities": ["Middle"]}), none, all),
        (json!({"op": "shading", "exposure": 1}), all, [true, false, true, true]),
        (json!({"op": "set", "entities": ["Middle"], "field": "position", "value": [1, 1, 1]}), all, all),
    ];
    for (request, shades, changes) in steps {
        editor.ok(request.clone());
        let now = picture(&mut editor);
        let views = Vec::from_iter(shaded.try_iter());
        assert_eq!([0, 1, 2, 3].map(|view| views.contains(&view)), shades, "{request}");
        assert_eq!(changed(&last, &now), changes, "{request}");
        last = now;
    }
}

#[test]
fn a_model_lands_under_the_pointer_in_a_view_from_the_side() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("box.glb");
    write_box_model(&path, [1.0; 3]);
    let mut editor = Driver::new();
    op!(editor, "camera", "eye": [5, 8, 15], "target": [5, 0, 7]);
    op!(editor, "views", "layout": "quad", "active": FRONT);
    let at = editor.project([6.0, 2.0, 0.0]);
    op!(editor, "views", "active": 0);
    let root = op!(editor, "place", "path": path, "at": at)["root"].take();
    assert_near(editor.vector(root.as_str().unwrap(), "position"), [6.0, 2.5, 7.0]);
}

#[test]
fn the_player_is_seen_in_the_main_view_while_the_others_go_on_editing() {
    let mut editor = quad(Driver::new());
    op!(editor, "command", "name": "add_player");
    op!(editor, "select", "entities": []);
    op!(editor, "views", "active": TOP);
    let session = &mut editor.editor().session;
    session.play().unwrap();
    let is_player_view = Vec::from_iter(session.views().iter().map(|view| view.is_player_view));
    assert_eq!((is_player_view, session.active_view()), (vec![true, false, false, false], 0));

    op!(editor, "click", "at": MIDDLES[TOP]);
    assert_eq!(editor.selected(), ["Above"]);
    let session = &mut editor.editor().session;
    assert!(session.gizmo().is_some());
    session.stop();
    assert!(session.views().iter().all(|view| view.looking_through.is_none()));
}
