//! What is remembered between runs.

use std::fs;

use egui::{PointerButton, vec2};
use glam::Vec3;
use maquette_gizmo::{Pivot, Space};
use maquette_session::{Command, ConfirmDelete};
use serde_json::{Value, json};

use super::{App, LEVEL, Project};

const FILE: &str = ".settings/settings.json";

fn open_with(project: &Project, settings: &str) -> App {
    fs::create_dir_all(project.path(".settings")).unwrap();
    fs::write(project.path(FILE), settings).unwrap();
    project.open()
}

#[test]
fn layout_camera_and_preferences_come_back_and_never_touch_the_scene() {
    let project = Project::new();
    let (mut app, saved) = (project.open(), project.read(LEVEL));
    let edge = app.session().viewport().image_rect().min.x - 2.0;
    let edge = egui::pos2(edge, 300.0);
    app.drag(PointerButton::Primary, edge, edge + vec2(90.0, 0.0));
    app.run_command("hide inspector");
    for chord in ["3", "L", "X", "Ctrl+S"] {
        app.press(chord);
    }
    let (view, camera) = (app.session().viewport().image_rect(), *app.session().camera());
    assert!(view.min.x > edge.x + 80.0 && view.max.x > 1200.0, "{view:?} from {edge}");
    for size in [vec2(500.0, 300.0), vec2(1280.0, 800.0)] {
        app.0.set_size(size);
        app.settle();
    }
    app.close();

    let mut app = project.open();
    let session = app.session();
    assert_eq!((session.viewport().image_rect(), *session.camera()), (view, camera));
    assert!(session.gizmo_settings().space == Space::Local && session.preferences().xray);
    assert_eq!(project.read(LEVEL), saved);
}

/// This file is never to be changed: users have it.
#[test]
fn the_first_releases_settings_are_read_whole() {
    let project = Project::new();
    let stored = with_paths_in(&project, include_str!("settings-0.1.json"));
    let mut app = open_with(&project, &stored);
    assert!(!app.shows("settings") && !app.shows("Inspector") && app.0.ctx.zoom_factor() == 1.25);
    let session = app.session();
    let (gizmo, preferences) = (session.gizmo_settings(), session.preferences());
    assert_eq!((gizmo.pivot, gizmo.snap.meters), (Pivot::EachOrigin, 4.0));
    assert_eq!((preferences.confirm_delete, preferences.shading.exposure), (ConfirmDelete::Always, 1.5));
    assert_eq!(session.keymap().command(&"W".parse().unwrap()), Some(Command::Translate));
    assert_eq!(session.camera().camera().position, Vec3::new(1.0, 2.0, 9.0));
    assert_written_again(app, &project, &stored);
}

#[test]
fn the_settings_that_release_0_1_1_added_are_read_whole() {
    let project = Project::new();
    let stored = with_paths_in(&project, include_str!("settings-0.1.1.json"));
    assert_written_again(open_with(&project, &stored), &project, &stored);
}

fn with_paths_in(project: &Project, stored: &str) -> String {
    // An asset folder that is gone would be forgotten.
    fs::create_dir_all(project.path("kit")).unwrap();
    let quoted = |name| json!(project.path(name)).to_string();
    stored.replace("\"LEVEL\"", &quoted(LEVEL)).replace("\"kit\"", &quoted("kit"))
}

fn assert_written_again(app: App, project: &Project, stored: &str) {
    // With the old file gone, only what was really read can be written again.
    fs::remove_file(project.path(FILE)).unwrap();
    app.close();
    let [stored, written] = [stored, &project.read(FILE)].map(|text| serde_json::from_str(text).unwrap());
    assert_holds(&written, &stored, "");
}

fn assert_holds(whole: &Value, part: &Value, path: &str) {
    match part {
        Value::Object(fields) => {
            for (key, field) in fields.iter() {
                assert_holds(&whole[key], field, &format!("{path}/{key}"));
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                assert_holds(&whole[index], item, path);
            }
        }
        _ => assert_eq!(whole, part, "{path}"),
    }
}

#[test]
fn every_choice_in_the_first_releases_settings_can_be_read() {
    let project = Project::new();
    for turn in 0..5 {
        let one_of = |words: &'static str| words.split(' ').cycle().nth(turn);
        let stored = json!({
            "layout": {"tab": one_of("assets history compare log frame")},
            "editing": {
                "confirm_delete": one_of("never with_children always"),
                "shading": {"mode": one_of("lit wireframe normals ids cascades"), "tone_mapping": one_of("neutral filmic linear")},
            },
            "gizmo": {"mode": one_of("translate rotate scale"), "space": one_of("world local"), "pivot": one_of("active center each_origin")},
        });
        assert!(!open_with(&project, &stored.to_string()).shows("can't be read"), "{stored}");
    }
}

#[test]
fn a_value_that_can_not_be_read_costs_only_itself_and_what_is_unknown_is_kept() {
    let project = Project::new();
    let stored = json!({
        "layout": {"tab": "timeline"},
        "editing": {"xray": true, "grid": "yes", "haptics": 3, "pick_tolerance": 1e300},
        "keys": {"rotate": ["E"], "scale": ["Hyper+S"], "bake": ["B"]},
        "recent": [7],
    });
    let mut app = open_with(&project, &format!("\u{feff}{stored:#}").replace('\n', "\r\n"));
    assert!(app.shows("layout.tab, editing.grid, editing.pick_tolerance, keys.scale, recent."));
    let session = app.session();
    assert!(session.preferences().xray && session.preferences().grid);
    assert!(session.keymap().is_rebound(Command::Rotate) && !session.keymap().is_rebound(Command::Scale));
    app.close();

    let written: Value = serde_json::from_str(&project.read(FILE)).unwrap();
    assert_eq!((&written["editing"]["haptics"], &written["keys"]["bake"]), (&json!(3), &json!(["B"])));
}

#[test]
fn a_file_that_is_not_json_is_set_aside_with_a_warning() {
    let project = Project::new();
    let mut app = open_with(&project, "{\"fly_speed\": 3,,");
    assert!(app.shows("settings.unreadable.json") && app.names() == "Table Lamp");
    assert_eq!(project.read(".settings/settings.unreadable.json"), "{\"fly_speed\": 3,,");
}

#[test]
fn absurd_numbers_leave_the_editor_usable() {
    let project = Project::new();
    for number in ["-1e30", "0", "1e30", "1e99"] {
        let stored =
            include_str!("settings-0.1.json").lines().map(|line| match line.trim_end_matches(',').split_once(": ") {
                Some((name, value)) if value.contains('.') && value.parse::<f32>().is_ok() => {
                    format!("{name}: {number}{}", if line.ends_with(',') { "," } else { "" })
                }
                _ => line.to_owned(),
            });
        let mut app = open_with(&project, &stored.collect::<String>());
        assert!(app.names() == "Table Lamp" && !app.session().viewport().is_empty(), "{number}");
    }
}

#[test]
fn whatever_values_the_settings_hold_the_editor_opens_and_saves_ones_that_it_can_read() {
    let odd = [json!(0), json!(-1), json!(1e-40), json!(3e38), json!(1e300), json!(u64::MAX), json!("+"), json!(null)];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..12 {
        let project = Project::new();
        let mut stored: Value = serde_json::from_str(include_str!("settings-0.1.json")).unwrap();
        stored["recent"][0]["path"] = json!(project.path(LEVEL));
        let mut pending = vec![&mut stored];
        while let Some(value) = pending.pop() {
            match value {
                Value::Object(fields) => pending.extend(fields.values_mut()),
                Value::Array(items) => pending.extend(items),
                leaf if random.u8(..6) == 0 => *leaf = random.choice(&odd).unwrap().clone(),
                _ => {}
            }
        }
        let mut app = open_with(&project, &stored.to_string());
        assert!(app.session().camera().camera().position.is_finite(), "{stored}");
        app.close();
        assert!(!project.open().shows("can't be read"), "{stored}\n{}", project.read(FILE));
    }
}
