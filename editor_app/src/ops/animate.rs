//! The op that previews clips.

use maquette_assets::AssetId;
use maquette_scene::components::Animation;
use maquette_session::commands::{CommandEntry, EntityName, Reply};
use maquette_session::{EditorSession, Preview, SessionError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::choice::choose;
use super::headless::refresh_assets;
use super::json::plain;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![CommandEntry::op("preview", preview)]
}

/// Shows a clip without changing the scene. Replies with `clips`: `[{id, name, duration}]`, and with `clip` and `time`,
/// which are null at rest.
#[derive(Deserialize, JsonSchema)]
struct PreviewOp {
    entity: EntityName,
    /// a name or an asset id
    clip: Option<String>,
    /// seconds
    time: Option<f32>,
    /// seconds to run on, by the component's speed and looping
    advance: Option<f32>,
    /// returns to the saved pose
    rest: Option<bool>,
}

fn preview(session: &mut EditorSession, op: PreviewOp) -> Reply {
    refresh_assets(session)?;
    let id = op.entity.find(session)?;
    let animation = session.scene().get::<Animation>(id).ok_or(SessionError::NoClip)?;
    let assets = session.scene().assets();
    let name = |clip: AssetId| assets.name(clip).unwrap_or_default();

    let mut clips = Vec::new();
    for &clip in &animation.clips {
        let duration = assets.clip(clip).map(|clip| clip.duration());
        clips.push(json!({ "id": clip, "name": name(clip), "duration": plain(duration) }));
    }
    let mut changes = Vec::new();
    if let Some(text) = &op.clip {
        let by_name = || choose(text, animation.clips.iter().map(|&clip| (name(clip), clip)));
        let clip = text.parse().or_else(|_| by_name()).map_err(|error| format!("\"clip\" {error}"))?;
        changes.push(Preview::Choose(clip));
    }
    changes.extend(op.time.map(Preview::Seek));
    changes.extend(op.advance.map(Preview::Advance));
    if op.rest == Some(true) {
        changes.push(Preview::Rest);
    }

    for change in changes {
        session.preview_clip(id, change)?;
    }
    let playhead = session.playhead(id);
    Ok(json!({ "clips": clips, "clip": playhead.map(|at| at.clip), "time": plain(playhead.map(|at| at.time)) }))
}
