//! Ops that set up the viewport, look into it and take its picture.

use std::path::PathBuf;

use glam::Vec3;
use maquette_gizmo::{Mode, Pivot, SnapTo, Space};
use maquette_picking::{Hit, MAX_TOLERANCE, Pickable};
use maquette_scene::SceneRead;
use maquette_session::commands::{CommandEntry, OpHost, Reply, Vector2, Vector3};
use maquette_session::{Depth, EditorSession, Severity};
use maquette_viewport::{Lens, Placement};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::choice::{Choice, Words, chosen};
use super::headless::{Headless, refresh_assets};
use super::json::{given, plain};
use crate::picture;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("viewport", viewport),
        CommandEntry::op("view", view),
        CommandEntry::op("camera", camera),
        CommandEntry::op("project", project),
        CommandEntry::op("pick", pick),
        CommandEntry::op("gizmo", gizmo),
        CommandEntry::op("screenshot", screenshot),
    ]
}

/// Places the viewport in the window, in logical pixels. What is left out returns to its default.
#[derive(Deserialize, JsonSchema)]
struct ViewportOp {
    size: Vector2,
    origin: Option<Vector2>,
    scale_factor: Option<f32>,
    /// letterbox
    aspect: Option<f32>,
}

fn viewport(session: &mut EditorSession, op: ViewportOp) -> Reply {
    session.place_viewport(Placement {
        origin: op.origin.unwrap_or_default().0,
        size: op.size.0,
        scale_factor: op.scale_factor.unwrap_or(1.0),
        aspect: op.aspect,
        ..Placement::default()
    })?;
    Ok(Value::Null)
}

/// Switches what the viewport shows. What is off is neither drawn nor picked. The two about colliders are described in
/// [Play](play.md#physics-while-editing).
#[derive(Deserialize, JsonSchema)]
struct ViewOp {
    icons: Option<bool>,
    grid: Option<bool>,
    gizmo: Option<bool>,
    xray: Option<bool>,
    colliders: Option<bool>,
    select_by_collider: Option<bool>,
    /// pixels; 0 is exact, and 32 the most
    pick_tolerance: Option<f32>,
}

fn view(session: &mut EditorSession, op: ViewOp) -> Reply {
    let tolerance = op.pick_tolerance.unwrap_or(session.preferences().pick_tolerance);
    if tolerance < 0.0 {
        return Err("\"pick_tolerance\" can't be below 0".into());
    }
    if tolerance > MAX_TOLERANCE as f32 {
        session.notify(Severity::Warning, format_args!("\"pick_tolerance\" is limited to {MAX_TOLERANCE}"));
    }
    let mut look = session.view_look();
    look.grid = op.grid.unwrap_or(look.grid);
    session.set_view_look(look);

    let preferences = session.preferences_mut();
    preferences.pick_tolerance = tolerance.min(MAX_TOLERANCE as f32);
    preferences.icons = op.icons.unwrap_or(preferences.icons);
    preferences.gizmo = op.gizmo.unwrap_or(preferences.gizmo);
    preferences.xray = op.xray.unwrap_or(preferences.xray);
    preferences.colliders = op.colliders.unwrap_or(preferences.colliders);
    preferences.select_by_collider = op.select_by_collider.unwrap_or(preferences.select_by_collider);
    Ok(Value::Null)
}

/// Places the active view's camera. Give `fov` or `ortho_height`, not both.
#[derive(Deserialize, JsonSchema)]
struct CameraOp {
    eye: Vector3,
    target: Vector3,
    up: Option<Vector3>,
    /// vertical degrees, 45
    fov: Option<f32>,
    ortho_height: Option<f32>,
}

fn camera(session: &mut EditorSession, op: CameraOp) -> Reply {
    let lens = match (op.fov, op.ortho_height) {
        (Some(_), Some(_)) => return Err("give \"fov\" or \"ortho_height\", not both".into()),
        (_, Some(height)) => Lens::Orthographic { height },
        (fov, None) => Lens::Perspective { fov: fov.unwrap_or(45.0) },
    };
    // On a copy, since moving the camera at all stops looking through the scene's.
    let mut moved = *session.camera();
    moved.look_at(op.eye.0, op.target.0, op.up.map_or(Vec3::Y, |up| up.0), lens)?;
    session.move_camera(|camera, _| *camera = moved);
    Ok(Value::Null)
}

/// Replies with `at`: where a point of the world is in the window; null behind the camera.
#[derive(Deserialize, JsonSchema)]
struct ProjectOp {
    point: Vector3,
}

fn project(session: &mut EditorSession, op: ProjectOp) -> Reply {
    Ok(json!({ "at": plain(session.viewport().project(op.point.0)) }))
}

/// Replies with the `entity` (or null), `point` and `grid` at a window position; with `all`, also a list of those from
/// front to back. Ignores groups and leaves the selection alone. Of surfaces in one plane it takes any, or after a
/// `screenshot` the one shown.
#[derive(Deserialize, JsonSchema)]
struct PickOp {
    at: Vector2,
    all: Option<bool>,
}

fn pick(host: &mut Headless, op: PickOp) -> Reply {
    let depth = if op.all == Some(true) { Depth::Stack } else { Depth::Nearest };
    refresh_assets(host.session())?;
    let mut hits = Vec::new();
    // A position outside the picture hits nothing, which is no failure.
    if let Ok(probe) = host.session().probe(op.at.0, depth) {
        host.editor.settle()?;
        hits = host.session().take_probe(probe).and_then(Result::ok).unwrap_or_default();
    }
    let scene = host.session().scene();
    let describe = |hit: Option<&Hit>| {
        json!({
            "entity": hit.and_then(|hit| hit.target.entity()).map(|id| scene.uuid(id)),
            "point": plain(hit.map(|hit| hit.point)),
            "grid": hit.is_some_and(|hit| hit.target == Pickable::Grid),
        })
    };
    let mut reply = describe(hits.first());
    if op.all == Some(true) {
        reply["all"] = hits.iter().map(Some).map(describe).collect();
    }
    Ok(reply)
}

/// Sets up the gizmo. Replies with `origin`, and `handles`: for each visible one of `x y z xy yz xz view uniform`,
/// `{at, world}`, a point that grabs it.
#[derive(Deserialize, JsonSchema)]
struct GizmoOp {
    mode: Option<Choice<Mode>>,
    space: Option<Choice<Space>>,
    pivot: Option<Choice<Pivot>>,
    /// this mode's step, or null
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    snap: Option<Option<f32>>,
    absolute: Option<bool>,
    /// what a move [snaps to](snapping.md)
    snap_to: Option<Choice<SnapTo>>,
    /// on a `surface`
    turn: Option<bool>,
}

impl Words for Mode {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        [("translate", Self::Translate), ("rotate", Self::Rotate), ("scale", Self::Scale)]
    }
}

impl Words for Space {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        [("world", Self::World), ("local", Self::Local)]
    }
}

impl Words for Pivot {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        [("active", Self::Active), ("center", Self::Center), ("each_origin", Self::EachOrigin)]
    }

    fn aliases() -> Vec<(&'static str, Self)> {
        vec![("centre", Self::Center), ("each", Self::EachOrigin), ("individual", Self::EachOrigin)]
    }
}

fn gizmo(session: &mut EditorSession, op: GizmoOp) -> Reply {
    let mut settings = session.gizmo_settings();
    settings.mode = chosen(op.mode).unwrap_or(settings.mode);
    settings.space = chosen(op.space).unwrap_or(settings.space);
    settings.pivot = chosen(op.pivot).unwrap_or(settings.pivot);
    settings.snap.absolute = op.absolute.unwrap_or(settings.snap.absolute);
    settings.snap.to = chosen(op.snap_to).unwrap_or(settings.snap.to);
    settings.snap.turns_to_surface = op.turn.unwrap_or(settings.snap.turns_to_surface);
    if let Some(step) = op.snap {
        if step.is_some_and(|step| !step.is_finite() || step <= 0.0) {
            return Err("\"snap\" must be above 0, or null for no snapping".into());
        }
        settings.snap.set_step(settings.mode, step);
    }
    session.set_gizmo_settings(settings);
    session.update(0.0);

    let gizmo = session.gizmo();
    let mut handles = Map::new();
    for grip in gizmo.iter().flat_map(|gizmo| gizmo.grips(session.viewport())) {
        handles.insert(grip.handle.name().to_owned(), json!({ "at": plain(grip.at), "world": plain(grip.world) }));
    }
    Ok(json!({ "origin": plain(gizmo.map(|gizmo| gizmo.origin())), "handles": handles }))
}

/// Writes the viewport as a PNG at its physical size, with every view and any letterbox bars. Replies with `size`.
#[derive(Deserialize, JsonSchema)]
struct ScreenshotOp {
    path: PathBuf,
}

fn screenshot(host: &mut Headless, op: ScreenshotOp) -> Reply {
    refresh_assets(host.session())?;
    Ok(json!({ "size": picture::save(&mut host.editor, &op.path)? }))
}
