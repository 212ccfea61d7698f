//! Outlines, read from screenshots. Run with `MAQUETTE_BLESS=1` to write the reference images anew, and look at them.

use std::path::Path;

use glam::UVec2;
use image::RgbaImage;
use maquette_outline::{OutlineStyle, Stroke};
use maquette_snapshot::Quality;

use super::*;

struct Shot(RgbaImage);

impl Shot {
    fn of(editor: &mut Driver) -> Self {
        let shot = editor.editor().screenshot().unwrap();
        Self(RgbaImage::from_vec(shot.extent[0], shot.extent[1], shot.rgba).unwrap())
    }

    /// The pixels that have a stroke's own colour.
    fn stroked(&self, stroke: Stroke) -> Vec<UVec2> {
        let is_stroke = |pixel: [u8; 4]| pixel.iter().zip(stroke.color).all(|(a, b)| a.abs_diff(b) <= 6);
        self.0.enumerate_pixels().filter(|(.., pixel)| is_stroke(pixel.0)).map(|(x, y, _)| UVec2::new(x, y)).collect()
    }

    /// Checks the box round a stroke's pixels, as left, bottom, right and top in the stage's metres.
    #[track_caller]
    fn assert_spans(&self, stroke: Stroke, [left, bottom, right, top]: [f32; 4]) {
        let pixels = || self.stroked(stroke).into_iter().map(|pixel| pixel.as_vec2());
        let (min, max) =
            (pixels().reduce(Vec2::min).expect("there is no outline"), pixels().reduce(Vec2::max).unwrap());
        let (top_left, bottom_right) = (spot(left, top), spot(right, bottom));
        assert!(min.abs_diff_eq(top_left, 3.0) && max.abs_diff_eq(bottom_right, 3.0), "it spans {min} to {max}");
    }

    /// Drivers may move an edge by a pixel and smooth it otherwise, so each pixel of either image need only lie within
    /// the range of the other's nine round it.
    #[track_caller]
    fn assert_matches(&self, name: &str) {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/editor/selection/references/{name}.png"));
        if std::env::var_os("MAQUETTE_BLESS").is_some() {
            self.0.save(&path).unwrap();
        }
        let reference = image::open(&path).unwrap().into_rgba8();
        let strays = |one: &RgbaImage, other: &RgbaImage| {
            let is_stray = |&(x, y, pixel): &(u32, u32, &image::Rgba<u8>)| {
                let near = (0..9).filter_map(|at| {
                    other.get_pixel_checked((x + at % 3).wrapping_sub(1), (y + at / 3).wrapping_sub(1))
                });
                (0..3).any(|channel| {
                    let differences = near.clone().map(|near| i32::from(near[channel]) - i32::from(pixel[channel]));
                    differences.clone().all(|by| by > 32) || differences.clone().all(|by| by < -32)
                })
            };
            one.enumerate_pixels().filter(is_stray).count()
        };
        let count = strays(&self.0, &reference) + strays(&reference, &self.0);
        if count > 40 {
            let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
            self.0.save(&kept).unwrap();
            panic!("{count} pixels of {} differ from {}", kept.display(), path.display());
        }
    }
}

/// Compares at the quality of a software driver and at that of a GPU, whichever this is.
#[track_caller]
fn assert_looks_like(editor: &mut Driver, name: &str) {
    for quality in [Quality::BEST, Quality::FAST] {
        editor.editor().session.preferences_mut().shading.quality = Some(quality);
        Shot::of(editor).assert_matches(name);
    }
}

/// Puts a black wall behind the stage and paints `entities` a flat grey, so that lighting plays no part.
fn darken(editor: &mut Driver, entities: &[&str]) {
    editor.block("Backdrop", [0.0, 0.0, -9.0], [40.0, 40.0, 1.0]);
    editor.set("Backdrop", "locked", true);
    for (entities, grey) in [(&["Backdrop"][..], 0.0), (entities, 0.06)] {
        let value = json!({"unlit": true, "base_color": [grey, grey, grey, 1]});
        op!(editor, "create_material", "entities": entities, "name": "Flat", "value": value);
    }
}

#[test]
fn active_selected_hovered_and_descendant_outlines_each_have_their_style() {
    let (mut editor, style) = (three_cubes(), OutlineStyle::default());
    op!(editor, "create", "name": "Child", "kind": "sphere", "parent": "A", "position": [0, 3, 0], "scale": [2, 2, 2]);
    op!(editor, "create", "name": "Ring", "kind": "torus", "position": [0, -3, 0], "rotation": [60, 0, 20], "scale": [4, 4, 4]);
    darken(&mut editor, &["A", "B", "C", "Child", "Ring"]);
    op!(editor, "select", "entities": ["A", "B"]);
    editor.pointer("move", spot(3.0, 0.0), &[]);
    let shot = Shot::of(&mut editor);
    shot.assert_spans(style.selected, [-3.5, -0.5, -2.5, 0.5]);
    shot.assert_spans(style.active, [-0.5, -0.5, 0.5, 0.5]);
    shot.assert_spans(style.hovered, [2.5, -0.5, 3.5, 0.5]);
    shot.assert_spans(style.descendant, [-4.0, 2.0, -2.0, 4.0]);

    op!(editor, "select", "entities": ["A", "Ring"]);
    assert_looks_like(&mut editor, "styles");
}

#[test]
fn the_width_follows_the_scale_factor() {
    let (mut editor, stroke) = (three_cubes(), OutlineStyle::default().active);
    op!(editor, "select", "entities": ["B"]);
    for scale in [1.0, 1.5, 2.0, 3.0] {
        op!(editor, "viewport", "size": [160, 120], "scale_factor": scale);
        let on_middle_row =
            Shot::of(&mut editor).stroked(stroke).into_iter().filter(|pixel| pixel.y == (60.0 * scale) as u32);
        assert_eq!(on_middle_row.count() as f32, 2.0 * stroke.width * scale);
    }
}

#[test]
fn a_curved_outline_has_smooth_edges() {
    let (mut editor, stroke) = (stage(), OutlineStyle::default().active);
    op!(editor, "create", "name": "Ball", "kind": "sphere", "scale": [6, 6, 6]);
    darken(&mut editor, &["Ball"]);
    op!(editor, "select", "entities": ["Ball"]);
    let shot = Shot::of(&mut editor);
    let outside =
        shot.0.enumerate_pixels().filter(|&(x, y, _)| vec2(x as f32, y as f32).distance(spot(0.0, 0.0)) > 61.5);
    let shades = std::collections::BTreeSet::from_iter(outside.map(|(.., pixel)| pixel[0] / 16));
    assert!(shades.range(2..14).count() >= 3 && !shot.stroked(stroke).is_empty(), "{shades:?}");
}

#[test]
fn what_is_behind_a_wall_has_no_outline_unless_xray_is_on() {
    let (mut editor, stroke) = (stage(), OutlineStyle::default().active);
    op!(editor, "create", "name": "Ball", "kind": "sphere", "position": [0, 0, -3], "scale": [4, 4, 4]);
    editor.block("Wall", [2.0, 0.0, 0.0], [4.0, 8.0, 1.0]);
    darken(&mut editor, &["Wall"]);
    let plain = Shot::of(&mut editor);
    op!(editor, "select", "entities": ["Ball"]);
    let outlined = Shot::of(&mut editor);
    outlined.assert_spans(stroke, [-2.0, -2.0, 0.0, 2.0]);
    let on_wall = |shot: &Shot| image::imageops::crop_imm(&shot.0, 160, 40, 80, 160).to_image();
    assert!(on_wall(&plain) == on_wall(&outlined), "the wall was drawn on");

    op!(editor, "view", "xray": true);
    Shot::of(&mut editor).assert_spans(stroke, [-2.0, -2.0, 2.0, 2.0]);
    op!(editor, "view", "xray": false);
    editor.set("Wall", "scale.x", 12);
    assert_eq!(Shot::of(&mut editor).stroked(stroke), []);
}

#[test]
fn of_meshes_in_one_place_the_selected_one_is_outlined_whichever_is_drawn() {
    let (mut editor, style) = (stage(), OutlineStyle::default());
    let names = ["First", "Second", "Third"];
    for name in names {
        editor.block(name, [0.0; 3], [2.0; 3]);
    }
    // It hovers whichever is drawn, which must not take the outline from the selected one.
    editor.pointer("move", spot(0.0, 0.0), &[]);
    for xray in [false, true] {
        op!(editor, "view", "xray": xray);
        for name in names {
            op!(editor, "select", "entities": [name]);
            editor.the("hovered");
            let shot = Shot::of(&mut editor);
            shot.assert_spans(style.active, [-1.0, -1.0, 1.0, 1.0]);
            assert_eq!(shot.stroked(style.hovered), []);

            op!(editor, "select", "entities": names.into_iter().filter(|other| *other != name).chain([name]).collect::<Vec<_>>());
            Shot::of(&mut editor).assert_spans(style.active, [-1.0, -1.0, 1.0, 1.0]);
        }
    }
}

#[test]
fn ties_are_settled_in_a_scene_so_heavy_that_hidden_triangles_are_dropped() {
    let mut options = maquette_renderer::Options::default();
    options.culling.least_triangles = 0;
    let (mut editor, stroke) = (Driver::with(EditorSession::default(), options), OutlineStyle::default().active);
    op!(editor, "camera", "eye": [0, 0, 20], "target": [0, 0, 0], "ortho_height": 12);
    op!(editor, "view", "grid": false, "gizmo": false);
    for name in ["One", "Other"] {
        op!(editor, "create", "name": name, "kind": "sphere", "scale": [2, 2, 2]);
    }
    let outlines = [["One", "Other"], ["Other", "One"]].map(|entities| {
        op!(editor, "select", "entities": entities);
        let shot = Shot::of(&mut editor);
        shot.assert_spans(stroke, [-1.0, -1.0, 1.0, 1.0]);
        shot.stroked(stroke)
    });
    assert_eq!(outlines[0], outlines[1]);
}

#[test]
fn a_fresh_copy_is_hidden_by_a_wall_like_anything_else() {
    let (mut editor, stroke) = (stage(), OutlineStyle::default().active);
    editor.block("Crate", [0.0; 3], [2.0; 3]);
    editor.block("Wall", [2.0, 0.0, 1.0], [4.0, 8.0, 0.02]);
    op!(editor, "duplicate", "entities": ["Crate"]);
    Shot::of(&mut editor).assert_spans(stroke, [-1.0, -1.0, 0.0, 1.0]);
    op!(editor, "view", "xray": true);
    Shot::of(&mut editor).assert_spans(stroke, [-1.0, -1.0, 1.0, 1.0]);
}

#[test]
fn a_tile_in_the_plane_of_a_floor_has_one_clean_outline() {
    let (mut editor, stroke) = (stage(), OutlineStyle::default().active);
    op!(editor, "create", "name": "Tile", "kind": "plane", "rotation": [0, 25, 0], "scale": [3, 1, 3]);
    op!(editor, "camera", "eye": [3, 2.5, 6], "target": [0, 0, 0]);
    op!(editor, "select", "entities": ["Tile"]);
    let alone = Shot::of(&mut editor).stroked(stroke).len();
    op!(editor, "create", "name": "Floor", "kind": "plane", "scale": [9, 1, 9]);
    let on_floor = Shot::of(&mut editor).stroked(stroke).len();
    // Where the two fight for pixels, there would be edges all over it.
    assert!(alone > 300 && on_floor.abs_diff(alone) < alone / 4, "{alone} pixels became {on_floor}");
}

#[test]
fn a_colliders_wireframe_shows_on_its_own_surface_and_through_a_wall_only_in_xray() {
    let mut editor = stage();
    editor.block("Crate", [0.0; 3], [3.0; 3]);
    editor.block("Wall", [0.0, 0.0, 3.0], [12.0, 12.0, 0.2]);
    op!(editor, "fit_collider", "entities": ["Crate"], "shape": "box", "motion": "static");
    darken(&mut editor, &["Crate", "Wall"]);
    op!(editor, "camera", "eye": [4, 4, 9], "target": [0, 0, 0]);
    op!(editor, "select", "entities": ["Crate"]);
    let near_edge = editor.project([1.5, 0.0, 1.5]).as_uvec2();
    let wire = |editor: &mut Driver| {
        let shot = Shot::of(editor).0;
        let green = shot.enumerate_pixels().filter(|(.., pixel)| pixel[1] > pixel[0].saturating_add(40));
        Vec::from_iter(green.map(|(x, y, _)| UVec2::new(x, y)))
    };
    assert_eq!(wire(&mut editor), []);
    op!(editor, "view", "xray": true);
    let whole = wire(&mut editor);
    assert!(whole.contains(&near_edge));

    op!(editor, "view", "xray": false);
    editor.set("Wall", "active", false);
    let in_front = wire(&mut editor);
    assert!(in_front.contains(&near_edge) && in_front.len() < whole.len());
}

#[test]
fn the_outline_follows_an_alpha_mask() {
    let mut editor = half_seen_quad(AlphaMode::Mask, [0, 255]);
    op!(editor, "select", "entities": ["Quad"]);
    for xray in [false, true] {
        op!(editor, "view", "xray": xray);
        Shot::of(&mut editor).assert_spans(OutlineStyle::default().active, [0.0, -2.0, 2.0, 2.0]);
    }
}

#[test]
fn one_of_a_hundred_instances_gets_one_outline_that_hovering_leaves_alone() {
    let (mut editor, style) = (stage(), OutlineStyle::default());
    for index in 0..100 {
        editor.cube(&format!("Crate {}", index + 1), [(index % 10) as f32 - 5.0, (index / 10) as f32 - 5.0, 0.0]);
    }
    op!(editor, "select", "entities": ["Crate 37"]);
    editor.pointer("move", spot(1.0, -2.0), &[]);
    assert_eq!(editor.the("hovered"), "Crate 37");
    let shot = Shot::of(&mut editor);
    shot.assert_spans(style.active, [0.5, -2.5, 1.5, -1.5]);
    assert_eq!(shot.stroked(style.hovered), []);
}

#[test]
fn a_floor_among_a_crowd_of_props_has_a_clear_rim_and_only_faint_lines_round_them() {
    let (mut editor, style) = (stage(), OutlineStyle::default());
    editor.block("Floor", [0.0, 0.0, -1.0], [14.0, 10.0, 1.0]);
    editor.block("Prop", [-6.0, -4.0, 0.0], [0.2; 3]);
    let inside = |shot: &Shot, stroke| {
        let is_inside = |pixel: &UVec2| (pixel.as_vec2() - spot(0.0, 0.0)).abs().cmplt(vec2(130.0, 90.0)).all();
        shot.stroked(stroke).into_iter().filter(is_inside).count()
    };
    editor.pointer("move", spot(6.7, 0.0), &[]);
    assert_eq!(editor.the("hovered"), "Floor");
    assert!(inside(&Shot::of(&mut editor), style.hovered) >= 16, "a lone prop has a full line round it");

    let props = op!(editor, "array", "entities": ["Prop"], "count": [31, 21, 1], "step": [0.4, 0.4, 1])["roots"].take();
    assert_eq!(editor.the("hovered"), "Floor");
    for (selected, stroke) in [(&[][..], style.hovered), (&["Floor"], style.active)] {
        op!(editor, "select", "entities": selected);
        let shot = Shot::of(&mut editor);
        shot.assert_spans(stroke, [-7.0, -5.0, 7.0, 5.0]);
        assert_eq!(inside(&shot, stroke), 0);
    }

    // The crowd's own outlines are what was asked for, however many they are.
    op!(editor, "select", "entities": props);
    assert!(inside(&Shot::of(&mut editor), style.selected) > 600 * 16);
}

#[test]
fn a_locked_entity_is_still_drawn_and_outlined_and_a_deleted_one_is_not() {
    let (mut editor, stroke) = (three_cubes(), OutlineStyle::default().active);
    editor.set("C", "locked", true);
    op!(editor, "row_click", "entity": "C");
    Shot::of(&mut editor).assert_spans(stroke, [2.5, -0.5, 3.5, 0.5]);
    op!(editor, "undo");
    op!(editor, "undo");
    editor.cube("In the same slot", [3.0, 0.0, 0.0]);
    assert_eq!(Shot::of(&mut editor).stroked(stroke), []);
}

#[test]
fn selected_icons_show_their_range_frustum_or_box() {
    let mut editor = stage();
    let kinds = ["point_light", "spot_light", "directional_light", "camera", "empty", "proxy"];
    for (index, name) in kinds.into_iter().enumerate() {
        let (position, kind) =
            ([index as i32 % 3 * 5 - 5, 3 - index as i32 / 3 * 6, 0], name.replace("proxy", "empty"));
        op!(editor, "create", "name": name, "kind": kind, "position": position, "rotation": [-20, -60, 0], "scale": [2, 2, 2]);
    }
    op!(editor, "add_component", "entities": ["proxy"], "component": "proxy");
    editor.set("point_light", "point_light.range", 2);
    editor.set("spot_light", "spot_light.range", 3);
    darken(&mut editor, &["Backdrop"]);
    assert_looks_like(&mut editor, "icons");
    op!(editor, "select", "entities": kinds);
    assert_looks_like(&mut editor, "wire_shapes");
}

#[test]
fn a_range_that_looks_smaller_than_its_icon_is_not_drawn() {
    let mut editor = stage();
    op!(editor, "create", "name": "Lamp", "kind": "point_light");
    op!(editor, "select", "entities": ["Lamp"]);
    let [tiny, small, large] = [0.2, 0.6, 0.8].map(|range| {
        editor.set("Lamp", "point_light.range", range);
        Shot::of(&mut editor).0
    });
    assert!(tiny == small && small != large);
}

#[test]
fn the_selected_grid_is_outlined_at_its_marker_and_not_over_its_plane() {
    let mut editor = stage();
    op!(editor, "view", "grid": true);
    op!(editor, "grid", "origin": [2, 1, 0], "rotation": [90, 0, 0]);
    op!(editor, "select", "grid": true);
    Shot::of(&mut editor).assert_spans(OutlineStyle::default().active, [1.5, 0.5, 2.5, 1.5]);
}

#[test]
fn outlines_cost_no_pass_without_a_selection_and_the_same_passes_for_any_selection() {
    let mut editor = three_cubes();
    let mut passes = |entities: &[&str]| {
        op!(editor, "select", "entities": entities);
        let editor = editor.editor();
        editor.start_renderer().unwrap();
        editor.renderer().unwrap().inspect(Some(Default::default()));
        // A capture follows its frame's screenshot, so it is certain only after the next.
        editor.screenshot().and_then(|_| editor.screenshot()).unwrap();
        Vec::from_iter(editor.take_capture().unwrap().report.passes.into_iter().map(|pass| pass.name))
    };
    let (none, one, all) = (passes(&[]), passes(&["A"]), passes(&["A", "B", "C"]));
    assert!(!none.iter().any(|name| name.contains("outline")) && one.iter().any(|name| name == "outline"));
    assert_eq!(one, all);
}

#[test]
fn a_blended_surface_has_an_outline_and_hides_others_just_where_it_can_be_clicked() {
    let (mut editor, stroke) = (half_seen_quad(AlphaMode::Blend, [20, 31]), OutlineStyle::default().active);
    editor.block("Crate", [0.0; 3], [3.0, 1.0, 1.0]);
    for (name, span) in [("Quad", [0.0, -2.0, 2.0, 2.0]), ("Crate", [-1.5, -0.5, 0.0, 0.5])] {
        op!(editor, "select", "entities": [name]);
        Shot::of(&mut editor).assert_spans(stroke, span);
    }
}

#[test]
fn an_outline_outlasts_a_new_epoch_of_its_scene_and_goes_with_another_scene() {
    let (mut editor, stroke) = (three_cubes(), OutlineStyle::default().active);
    op!(editor, "select", "entities": ["C"]);
    let epoch = op!(editor, "status")["epoch"].take();
    editor.editor().session.resend_scene();
    assert_ne!(op!(editor, "status")["epoch"], epoch);
    Shot::of(&mut editor).assert_spans(stroke, [2.5, -0.5, 3.5, 0.5]);

    op!(editor, "new");
    op!(editor, "create", "name": "Camera", "kind": "camera");
    op!(editor, "select", "entities": ["Camera"]);
    assert_ne!(Shot::of(&mut editor).stroked(stroke), []);
    op!(editor, "new");
    op!(editor, "create", "name": "In the same slot", "kind": "camera");
    assert_eq!(Shot::of(&mut editor).stroked(stroke), []);
}

#[test]
fn the_parts_of_a_selected_group_are_outlined_as_it_is_and_those_of_a_plain_parent_dimly() {
    let (mut editor, style) = (three_cubes(), OutlineStyle::default());
    op!(editor, "view", "icons": false);
    op!(editor, "group", "entities": ["A", "B"], "name": "Pair");
    op!(editor, "select", "entities": ["Pair"]);
    Shot::of(&mut editor).assert_spans(style.active, [-3.5, -0.5, 0.5, 0.5]);
    op!(editor, "select", "entities": ["Pair", "C"]);
    Shot::of(&mut editor).assert_spans(style.selected, [-3.5, -0.5, 0.5, 0.5]);
    editor.set("Pair", "group", false);
    Shot::of(&mut editor).assert_spans(style.descendant, [-3.5, -0.5, 0.5, 0.5]);
}
