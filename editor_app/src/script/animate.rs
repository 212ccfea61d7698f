//! The op that previews clips.

use maquette_assets::AssetId;
use maquette_scene::components::Animation;
use maquette_session::{Preview, SessionError};
use serde_json::json;

use super::{Arguments, Op, Reply, Script, plain};

pub(super) const OPS: &[Op] = &[("preview", &["entity", "clip", "time", "advance", "rest"], preview)];

fn preview(script: &mut Script, arguments: &Arguments) -> Reply {
    script.refresh_assets()?;
    let session = script.session();
    let id = arguments.entity(session)?;
    let (animation, assets) =
        (session.scene().get::<Animation>(id).ok_or(SessionError::NoClip)?, session.scene().assets());
    let name = |clip: &AssetId| assets.name(*clip).unwrap_or_default();
    let describe = |clip: &AssetId| json!({"id": clip, "name": name(clip), "duration": plain(assets.clip(*clip).map(|clip| clip.duration()))});
    let clips: Vec<_> = animation.clips.iter().map(describe).collect();
    let chosen = match arguments.get::<&str>("clip")?.and_then(|text| text.parse().ok()) {
        None => arguments.choice("clip", animation.clips.iter().map(|clip| (name(clip), *clip)))?,
        by_id => by_id,
    };
    let changes = [
        chosen.map(Preview::Choose),
        arguments.get("time")?.map(Preview::Seek),
        arguments.get("advance")?.map(Preview::Advance),
        (arguments.get("rest")? == Some(true)).then_some(Preview::Rest),
    ];
    changes.into_iter().flatten().try_for_each(|change| session.preview_clip(id, change))?;
    let playhead = session.playhead(id);
    Ok(json!({"clips": clips, "clip": playhead.map(|at| at.clip), "time": plain(playhead.map(|at| at.time))}))
}
