//! The tools that draw, reshape and clip brushes. All their geometry is in `f64` and in world space, as a brush's is.
//!
//! `draw`, `edit` and `clip` are the tools. `aim` finds what the pointer is on, `canvas` is a plane to draw on and
//! `start` chooses one, `pull` and `slide` turn the pointer into a distance or an offset, `steps` snaps those, and `live`
//! keeps a preview good.

mod access;
mod aim;
mod canvas;
mod clip;
mod draft;
mod draw;
mod edit;
mod grips;
mod live;
mod pull;
mod reshaping;
mod slide;
mod start;
mod steps;
#[cfg(test)]
mod tests;

use glam::{DVec3, Vec3};
use maquette_scene::brush::{BrushSolid, FaceId};

use crate::commands::tool_command;
use crate::{EditorSession, Sketch, Tool, ToolError};

pub(super) fn add_tools(session: &mut EditorSession) -> Result<(), ToolError> {
    let tools: [Box<dyn Tool>; 3] =
        [Box::<draw::DrawTool>::default(), Box::<edit::EditTool>::default(), Box::<clip::ClipTool>::default()];
    for tool in tools {
        session.add_built_in_command(tool_command(&*tool).menu("Brush", 0))?;
        session.tools.add(tool);
    }
    Ok(())
}

/// The corners of a face, for drawing. There are none if the solid has lost that face.
fn corners_of(solid: &BrushSolid, face: FaceId) -> Vec<Vec3> {
    solid.polygon(face).map(|polygon| polygon.corners().map(DVec3::as_vec3).collect()).unwrap_or_default()
}

fn sketch_edges(solid: &BrushSolid, color: [u8; 4], sketch: &mut Sketch<'_>) {
    for edge in solid.edges() {
        sketch.line(&edge.map(|vertex| solid.vertices()[vertex].as_vec3()), color);
    }
}
