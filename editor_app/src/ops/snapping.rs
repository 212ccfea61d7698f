//! Ops that snap to things and measure them.

use maquette_scene::SceneRead;
use maquette_session::commands::{CommandEntry, Reply, Vector2};
use maquette_session::{EditorSession, SnapTo};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::choice::{Choice, Words};
use super::headless::refresh_assets;
use super::json::plain;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("snap_point", snap_point),
        CommandEntry::op("measure", measure),
        CommandEntry::op("selection_size", selection_size),
    ]
}

impl Words for SnapTo {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        [
            ("grid", Self::Grid),
            ("vertex", Self::Vertex),
            ("edge", Self::Edge),
            ("face", Self::Face),
            ("surface", Self::Surface),
        ]
    }
}

/// The part of a mesh that a point is sought on.
struct MeshFeature(SnapTo);

impl Words for MeshFeature {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        [("vertex", Self(SnapTo::Vertex)), ("edge", Self(SnapTo::Edge)), ("surface", Self(SnapTo::Surface))]
    }

    fn aliases() -> Vec<(&'static str, Self)> {
        vec![("face", Self(SnapTo::Surface))]
    }
}

/// Replies with the `point`, `entity` and `normal` that a window position [snaps to](snapping.md#what-is-found), and
/// the two ends of an `edge`. All are null if nothing is in reach.
#[derive(Deserialize, JsonSchema)]
struct SnapPointOp {
    at: Vector2,
    to: Choice<MeshFeature>,
}

fn snap_point(session: &mut EditorSession, op: SnapPointOp) -> Reply {
    refresh_assets(session)?;
    let Choice(MeshFeature(to)) = op.to;
    let snapped = session.snap_point(op.at.0, to);
    Ok(json!({
        "point": plain(snapped.map(|snapped| snapped.point)),
        "entity": snapped.and_then(|snapped| snapped.entity).map(|id| session.scene().uuid(id)),
        "normal": plain(snapped.map(|snapped| snapped.normal)),
        "edge": plain(snapped.and_then(|snapped| snapped.edge)),
    }))
}

/// Measures between two window positions, as the measure tool does: each is taken to a vertex near it, or else to the
/// surface or the grid. Replies with `distance`, `delta`, and the points `from` and `to`.
#[derive(Deserialize, JsonSchema)]
struct MeasureOp {
    from: Vector2,
    to: Vector2,
}

fn measure(session: &mut EditorSession, op: MeasureOp) -> Reply {
    refresh_assets(session)?;
    let mut point_at = |name: &str, at: Vector2| {
        let snapped = session.measuring_point(at.0);
        snapped.map(|snapped| snapped.point).ok_or_else(|| format!("there is nothing to measure at \"{name}\""))
    };
    let (from, to) = (point_at("from", op.from)?, point_at("to", op.to)?);
    Ok(json!({ "distance": plain(from.distance(to)), "delta": plain(to - from), "from": plain(from), "to": plain(to) }))
}

/// Replies with the `size` of the selection's meshes along the world's axes, or null, and whether that is `exact`.
#[derive(Deserialize, JsonSchema)]
struct SelectionSizeOp {}

fn selection_size(session: &mut EditorSession, _: SelectionSizeOp) -> Reply {
    refresh_assets(session)?;
    let measured = session.selection_size();
    Ok(json!({ "size": plain(measured.map(|it| it.size)), "exact": measured.map(|it| it.is_exact) }))
}
