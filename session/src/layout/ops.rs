//! The script ops. The doc comments of their arguments are their rows in the manual.

use std::path::PathBuf;

use glam::IVec3;
use maquette_history::Outcome;
use maquette_scene::Uuid;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::scatter::{ScatterStyle, SurfaceScatter};
use super::{BoundsSide, LayoutAction, LayoutError, WorldAxis};
use crate::commands::{CommandEntry, Entities, EntityName, Refusal, Reply, Vector3};
use crate::{EditorSession, Severity, WeightedFile};

/// Whatever faces up at all.
const DEFAULT_MAX_SLOPE: f32 = 89.0;
const NO_TURN: [f32; 2] = [0.0; 2];
const SAME_SIZE: [f32; 2] = [1.0; 2];

pub(crate) fn entries() -> Vec<CommandEntry> {
    let repeat = CommandEntry::new("repeat", "Repeat Last Action")
        .summary("Does the last layout action, gizmo drag, or duplicate and its move again, to the selection")
        .keys(&["Shift+R"])
        .icon("repeat")
        .menu("Edit", 0)
        .menu("Layout", 9)
        .enabled(|session| session.last_action.is_some() && !session.selection().is_empty())
        .with_op(repeat);
    let entries = [
        CommandEntry::op("align", align),
        CommandEntry::op("distribute", distribute),
        CommandEntry::op("array", array),
        CommandEntry::op("ring", ring),
        CommandEntry::op("mirror", mirror),
        CommandEntry::op("randomize", randomize),
        CommandEntry::op("scatter", scatter),
        repeat,
    ];
    entries.map(|entry| entry.topic("layout")).into()
}

fn require(holds: bool, name: &'static str, allowed: &'static str) -> Result<(), LayoutError> {
    if holds { Ok(()) } else { Err(LayoutError::OutOfRange { name, allowed }) }
}

/// JSON has no infinity, but a number past the range of `f32` becomes one.
fn finite(name: &'static str, number: Option<f32>) -> Result<Option<f32>, LayoutError> {
    require(number.is_none_or(f32::is_finite), name, "finite")?;
    Ok(number)
}

fn check_ranges(yaw: [f32; 2], scale: [f32; 2]) -> Result<(), LayoutError> {
    let is_range = |[least, most]: [f32; 2]| least.is_finite() && most.is_finite() && least <= most;
    require(is_range(yaw), "yaw", "[least, most], both finite")?;
    require(is_range(scale) && scale[0] > 0.0, "scale", "[least, most], both finite and above zero")
}

fn entities_of(session: &mut EditorSession, entities: &Entities) -> Result<Vec<Uuid>, Refusal> {
    let listed = entities.or_selection(session)?;
    Ok(if entities.is_given() { listed } else { session.selected_ending_with_active() })
}

fn arrange(session: &mut EditorSession, entities: &Entities, action: LayoutAction) -> Reply {
    let entities = entities_of(session, entities)?;
    session.lay_out(&entities, action, false)?;
    Ok(Value::Null)
}

fn copy(session: &mut EditorSession, entities: &Entities, action: LayoutAction, numbered: Option<bool>) -> Reply {
    let entities = entities_of(session, entities)?;
    Ok(roots(&session.lay_out(&entities, action, numbered == Some(true))?))
}

fn roots(outcome: &Outcome) -> Value {
    json!({ "roots": outcome.created })
}

/// Lines up one side of each entity's bounds with that of the last entity, which stays.
#[derive(Deserialize, JsonSchema)]
struct AlignOp {
    entities: Entities,
    axis: WorldAxis,
    side: BoundsSide,
    /// metres past that side
    offset: Option<f32>,
}

fn align(session: &mut EditorSession, op: AlignOp) -> Reply {
    let offset = finite("offset", op.offset)?.unwrap_or(0.0);
    arrange(session, &op.entities, LayoutAction::Align { axis: op.axis, side: op.side, offset })
}

/// Makes the gaps between the entities' bounds equal. The outermost two stay.
#[derive(Deserialize, JsonSchema)]
struct DistributeOp {
    entities: Entities,
    axis: WorldAxis,
    /// in metres; then only the first along the axis stays
    gap: Option<f32>,
}

fn distribute(session: &mut EditorSession, op: DistributeOp) -> Reply {
    arrange(session, &op.entities, LayoutAction::Distribute { axis: op.axis, gap: finite("gap", op.gap)? })
}

/// Copies entities in rows along the world's axes, and leaves the selection alone. Replies with `roots`: the copies.
#[derive(Deserialize, JsonSchema)]
struct ArrayOp {
    entities: Entities,
    /// `[x, y, z]`, the original included
    count: [u64; 3],
    /// the size of their bounds
    step: Option<Vector3>,
    numbered: Option<bool>,
}

fn array(session: &mut EditorSession, op: ArrayOp) -> Reply {
    require(!op.count.contains(&0), "count", "at least 1 along each axis")?;
    // One that is too large to hold is past the limit either way.
    let count = IVec3::from(op.count.map(|count| i32::try_from(count).unwrap_or(i32::MAX)));
    copy(session, &op.entities, LayoutAction::Array { count, step: op.step.map(|step| step.0) }, op.numbered)
}

/// Copies entities, turned evenly about the vertical through `center`. Replies with `roots`: the copies.
#[derive(Deserialize, JsonSchema)]
struct RingOp {
    entities: Entities,
    /// the original included
    count: u64,
    center: Vector3,
    numbered: Option<bool>,
}

fn ring(session: &mut EditorSession, op: RingOp) -> Reply {
    require(op.count > 0, "count", "at least 1")?;
    let count = u32::try_from(op.count).unwrap_or(u32::MAX);
    copy(session, &op.entities, LayoutAction::Ring { count, center: op.center.0 }, op.numbered)
}

/// Reflects entities in a plane that is square to an axis. Replies with `roots`: the copies, if it makes any.
#[derive(Deserialize, JsonSchema)]
struct MirrorOp {
    entities: Entities,
    axis: WorldAxis,
    /// where the plane crosses the axis, or a point of it; the middle of their bounds
    at: Option<MirrorPlace>,
    /// reflect copies, and keep the originals
    copy: Option<bool>,
    numbered: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "it must be a number, or a point of three finite numbers")]
enum MirrorPlace {
    Coordinate(f32),
    Point(Vector3),
}

fn mirror(session: &mut EditorSession, op: MirrorOp) -> Reply {
    let at = op.at.map(|place| match place {
        MirrorPlace::Coordinate(at) => at,
        MirrorPlace::Point(point) => point.0[op.axis.index()],
    });
    let action = LayoutAction::Mirror { axis: op.axis, at: finite("at", at)?, copy: op.copy == Some(true) };
    copy(session, &op.entities, action, op.numbered)
}

/// Turns each entity about the vertical through its origin, and resizes it, by amounts that the seed picks. With
/// neither range given, it turns them any way.
#[derive(Deserialize, JsonSchema)]
struct RandomizeOp {
    entities: Entities,
    seed: u64,
    /// `[least, most]` degrees to turn by
    yaw: Option<[f32; 2]>,
    /// `[least, most]` to multiply by
    scale: Option<[f32; 2]>,
}

fn randomize(session: &mut EditorSession, op: RandomizeOp) -> Reply {
    let yaw = op.yaw.unwrap_or(if op.scale.is_some() { NO_TURN } else { [-180.0, 180.0] });
    let scale = op.scale.unwrap_or(SAME_SIZE);
    check_ranges(yaw, scale)?;
    arrange(session, &op.entities, LayoutAction::Randomize { seed: op.seed, yaw, scale })
}

/// [Stands instances](layout.md#scattering) on the surfaces of entities and all below them, evenly by area. A seed
/// always gives the same result. Warns if fewer fit. Replies with `roots`.
#[derive(Deserialize, JsonSchema)]
struct ScatterOp {
    /// scene or model files
    paths: Vec<PathBuf>,
    on: Vec<EntityName>,
    count: u64,
    seed: u64,
    /// the least distance between two; 0
    spacing: Option<f32>,
    /// in degrees; 89
    max_slope: Option<f32>,
    /// `[least, most]` degrees; no turn
    yaw: Option<[f32; 2]>,
    /// `[least, most]`; their own size
    scale: Option<[f32; 2]>,
    /// how often each path comes up; all alike
    weights: Option<Vec<f32>>,
    /// also keep them out of each other, walls and furniture
    keep_clear: Option<bool>,
    /// tilt them with the surface
    lean: Option<bool>,
    /// metres into the surface
    sink: Option<f32>,
    numbered: Option<bool>,
}

fn scatter(session: &mut EditorSession, op: ScatterOp) -> Reply {
    let style = ScatterStyle {
        seed: op.seed,
        spacing: finite("spacing", op.spacing)?.unwrap_or(0.0),
        max_slope: op.max_slope.unwrap_or(DEFAULT_MAX_SLOPE),
        yaw: op.yaw.unwrap_or(NO_TURN),
        scale: op.scale.unwrap_or(SAME_SIZE),
        keep_clear: op.keep_clear == Some(true),
        lean: op.lean == Some(true),
        sink: finite("sink", op.sink)?.unwrap_or(0.0),
    };
    require(style.spacing >= 0.0, "spacing", "zero or more")?;
    require((0.0..=180.0).contains(&style.max_slope), "max_slope", "from 0 to 180")?;
    check_ranges(style.yaw, style.scale)?;
    require(!op.paths.is_empty(), "paths", "a list of at least one file")?;
    let weights = op.weights.unwrap_or_else(|| vec![1.0; op.paths.len()]);
    let are_usable = weights.iter().all(|&weight| weight > 0.0 && weight.is_finite());
    require(are_usable && weights.len() == op.paths.len(), "weights", "a number above zero for each path")?;

    let on: Vec<Uuid> = op.on.iter().map(|name| name.uuid(session)).collect::<Result<_, _>>()?;
    let files = op.paths.into_iter().zip(weights).map(|(path, weight)| WeightedFile::new(path, weight)).collect();
    let scatter = SurfaceScatter { files, count: op.count, style, is_numbered: op.numbered == Some(true) };
    Ok(roots(&session.scatter_over(&on, scatter)?))
}

/// Does the [last action](layout.md#repeating) again, to the selection. Replies with `roots`: what it has made.
#[derive(Deserialize, JsonSchema)]
struct RepeatOp {}

fn repeat(session: &mut EditorSession, _: RepeatOp) -> Reply {
    let outcome = session.repeat_last_action()?;
    if session.selection().is_empty() {
        session.notify(Severity::Warning, "no entity is selected, so nothing was repeated");
    }
    Ok(roots(&outcome))
}
