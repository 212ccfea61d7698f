//! Ops that set up the viewport, point at it, press keys and take its picture.

use std::path::PathBuf;

use glam::{Vec2, Vec3};
use maquette_gizmo::{Mode, Pivot, Space};
use maquette_picking::{Hit, MAX_TOLERANCE, Pickable};
use maquette_scene::SceneRead;
use maquette_session::{Chord, Command, Depth, Input, Pointer, Severity};
use maquette_viewport::{Lens, Placement};
use serde_json::{Map, Value, json};

use super::{Arguments, Op, Reply, Script, plain};
use crate::picture;

pub(super) const OPS: &[Op] = &[
    ("viewport", &["size", "origin", "scale_factor", "aspect"], viewport),
    ("view", &["icons", "grid", "gizmo", "xray", "colliders", "select_by_collider", "pick_tolerance"], view),
    ("camera", &["eye", "target", "up", "fov", "ortho_height"], camera),
    ("project", &["point"], project),
    ("pick", &["at", "all"], pick),
    ("pointer", &["action", "at", "modifiers"], pointer),
    ("click", &["at", "modifiers"], |script, arguments| click(script, arguments, &[Input::PointerDown])),
    ("double_click", &["at", "modifiers"], |script, arguments| {
        click(script, arguments, &[Input::PointerDown, Input::PointerDownAgain])
    }),
    ("key", &["key", "modifiers"], key),
    ("command", &["name"], command),
    ("focus", &["focused"], focus),
    ("gizmo", &["mode", "space", "pivot", "snap", "absolute"], gizmo),
    ("screenshot", &["path"], screenshot),
];

fn viewport(script: &mut Script, arguments: &Arguments) -> Reply {
    script.session().place_viewport(Placement {
        origin: arguments.get("origin")?.unwrap_or(Vec2::ZERO),
        size: arguments.need("size")?,
        scale_factor: arguments.get("scale_factor")?.unwrap_or(1.0),
        aspect: arguments.get("aspect")?,
        ..Placement::default()
    })?;
    Ok(Value::Null)
}

fn view(script: &mut Script, arguments: &Arguments) -> Reply {
    let mut preferences = script.session().preferences().clone();
    let switches = [
        ("icons", &mut preferences.icons),
        ("grid", &mut preferences.grid),
        ("gizmo", &mut preferences.gizmo),
        ("xray", &mut preferences.xray),
        ("colliders", &mut preferences.colliders),
        ("select_by_collider", &mut preferences.select_by_collider),
    ];
    for (name, switch) in switches {
        *switch = arguments.get(name)?.unwrap_or(*switch);
    }
    preferences.pick_tolerance = arguments.get("pick_tolerance")?.unwrap_or(preferences.pick_tolerance);
    if preferences.pick_tolerance < 0.0 {
        return Err("\"pick_tolerance\" can't be below 0".into());
    }
    if preferences.pick_tolerance > MAX_TOLERANCE as f32 {
        preferences.pick_tolerance = MAX_TOLERANCE as f32;
        script.session().notify(Severity::Warning, format_args!("\"pick_tolerance\" is limited to {MAX_TOLERANCE}"));
    }
    *script.session().preferences_mut() = preferences;
    Ok(Value::Null)
}

fn camera(script: &mut Script, arguments: &Arguments) -> Reply {
    let lens = match (arguments.get("fov")?, arguments.get("ortho_height")?) {
        (Some(_), Some(_)) => return Err("give \"fov\" or \"ortho_height\", not both".into()),
        (_, Some(height)) => Lens::Orthographic { height },
        (fov, None) => Lens::Perspective { fov: fov.unwrap_or(45.0) },
    };
    let mut moved = *script.session().camera();
    moved.look_at(arguments.need("eye")?, arguments.need("target")?, arguments.get("up")?.unwrap_or(Vec3::Y), lens)?;
    script.session().move_camera(|camera, _| *camera = moved);
    Ok(Value::Null)
}

fn project(script: &mut Script, arguments: &Arguments) -> Reply {
    let point =
        Some(arguments.need::<Vec3>("point")?).filter(|point| point.is_finite()).ok_or("\"point\" must be finite")?;
    Ok(json!({ "at": plain(script.session().viewport().project(point)) }))
}

fn pick(script: &mut Script, arguments: &Arguments) -> Reply {
    let (at, all) = (arguments.pointer()?.at, arguments.get("all")?.unwrap_or(false));
    script.refresh_assets()?;
    let mut hits = Vec::new();
    if let Ok(probe) = script.session().probe(at, if all { Depth::Stack } else { Depth::Nearest }) {
        script.editor.settle()?;
        hits = script.session().take_probe(probe).and_then(Result::ok).unwrap_or_default();
    }
    let scene = script.session().scene();
    let describe = |hit: Option<&Hit>| {
        json!({
            "entity": hit.and_then(|hit| hit.target.entity()).map(|id| scene.uuid(id)),
            "point": plain(hit.map(|hit| hit.point)),
            "grid": hit.is_some_and(|hit| hit.target == Pickable::Grid),
        })
    };
    let mut reply = describe(hits.first());
    if all {
        reply["all"] = hits.iter().map(Some).map(describe).collect();
    }
    Ok(reply)
}

type PointerEvent = fn(Pointer) -> Input;

fn pointer(script: &mut Script, arguments: &Arguments) -> Reply {
    let actions: [(_, PointerEvent); 3] =
        [("move", Input::PointerMove), ("down", Input::PointerDown), ("up", Input::PointerUp)];
    let event = arguments.need_choice("action", actions)?(arguments.pointer()?);
    script.session().input(event);
    script.await_picks()?;
    Ok(Value::Null)
}

fn click(script: &mut Script, arguments: &Arguments, presses: &[PointerEvent]) -> Reply {
    let pointer = arguments.pointer()?;
    script.refresh_assets()?;
    for press in presses {
        [Input::PointerMove, *press, Input::PointerUp]
            .into_iter()
            .for_each(|event| script.session().input(event(pointer)));
        script.await_picks()?;
    }
    Ok(Value::Null)
}

fn key(script: &mut Script, arguments: &Arguments) -> Reply {
    let chord = Chord::new(arguments.need("key")?, arguments.modifiers()?)?;
    script.session().input(Input::Key(chord));
    script.await_clicks()?;
    script.editor.update_holding_picks();
    script.serve_requests()
}

fn command(script: &mut Script, arguments: &Arguments) -> Reply {
    let command = arguments.need_choice("name", Command::ALL.iter().map(|&command| (command.id(), command)))?;
    script.await_clicks()?;
    script.session().run(command)?;
    script.serve_requests()
}

fn focus(script: &mut Script, arguments: &Arguments) -> Reply {
    let focused = arguments.need("focused")?;
    script.session().input(Input::Focus(focused));
    Ok(Value::Null)
}

fn gizmo(script: &mut Script, arguments: &Arguments) -> Reply {
    let modes = [("translate", Mode::Translate), ("rotate", Mode::Rotate), ("scale", Mode::Scale)];
    let spaces = [("world", Space::World), ("local", Space::Local)];
    let pivots = [
        ("active", Pivot::Active),
        ("center", Pivot::Center),
        ("centre", Pivot::Center),
        ("each_origin", Pivot::EachOrigin),
        ("each", Pivot::EachOrigin),
        ("individual", Pivot::EachOrigin),
    ];
    let session = script.session();
    let mut settings = session.gizmo_settings();
    settings.mode = arguments.choice("mode", modes)?.unwrap_or(settings.mode);
    settings.space = arguments.choice("space", spaces)?.unwrap_or(settings.space);
    settings.pivot = arguments.choice("pivot", pivots)?.unwrap_or(settings.pivot);
    settings.snap.absolute = arguments.get("absolute")?.unwrap_or(settings.snap.absolute);
    if arguments.has("snap") {
        let step = arguments.get::<f32>("snap")?;
        if step.is_some_and(|step| !step.is_finite() || step <= 0.0) {
            return Err("\"snap\" must be above 0, or null for no snapping".into());
        }
        settings.snap.set_step(settings.mode, step);
    }
    session.set_gizmo_settings(settings);
    session.update(0.0);

    let gizmo = session.gizmo();
    let grips = gizmo.iter().flat_map(|gizmo| gizmo.grips(session.viewport()));
    let handles: Map<_, _> = grips
        .map(|grip| (grip.handle.name().to_owned(), json!({ "at": plain(grip.at), "world": plain(grip.world) })))
        .collect();
    Ok(json!({ "origin": plain(gizmo.map(|gizmo| gizmo.origin())), "handles": handles }))
}

fn screenshot(script: &mut Script, arguments: &Arguments) -> Reply {
    let path: PathBuf = arguments.need("path")?;
    script.refresh_assets()?;
    Ok(json!({ "size": picture::save(&mut script.editor, &path)? }))
}
