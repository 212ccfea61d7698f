//! The `animation` component as Luth spells it.
//!
//! Luth names a model, and one of its clips in either of two ways: by its index, or by the UUID of the `.anim` file that
//! Luth's importer extracted into the folder `MODEL_Animations`. We can't read those files, so they are matched with the
//! model's own clips by name.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use maquette_assets::{Asset, AssetId};
use maquette_scene::components::Animation;
use serde_json::{Value, json};

use super::fields::JsonFields;
use crate::AssetFile;
use crate::asset_file::Item;
use crate::error::Read;
use crate::gltf::export::number;

/// The component with no clips, since those depend on the model.
pub fn read_playback(fields: JsonFields) -> Read<Animation> {
    let mut animation = Animation::default();
    animation.speed = fields.number("speed", 1.0)?;
    animation.playing = fields.flag("playing", false)?;
    // Mode 2 goes through all the model's clips in turn. Looping the one is the nearest that we have.
    animation.looping = fields.integer("loopMode", fields.flag("loop", true)?.into())? != 0;
    Ok(animation)
}

/// The model goes by the asset id of its first clip, and the clip by its own, until the sidecars know better.
pub fn write(animation: &Animation) -> Value {
    let model = animation.clips.first().copied().or(animation.clip).unwrap_or(AssetId::NIL);
    let mut object = json!({
        "modelUUID": model.uuid(),
        "speed": number(animation.speed),
        "loopMode": u8::from(animation.looping),
        "playing": animation.playing,
    });
    if let Some(clip) = animation.clip {
        object["clipUUID"] = json!(clip.uuid());
        object["animationIndex"] = json!(animation.clips.iter().position(|&listed| listed == clip).unwrap_or(0));
    }
    object
}

/// A model's clips in order, each with the file that Luth extracts it to.
pub fn clips_of(model: &AssetFile) -> Vec<(&Item, PathBuf)> {
    let folder = extraction_folder(model.path());
    let (mut clips, mut taken) = (Vec::new(), HashSet::default());
    for item in model.items.iter().filter(|item| matches!(item.asset, Some(Asset::Clip(_)))) {
        let stem = item.name.replace([':', '/', '\\', '|', '?', '*', '<', '>', '"'], "_");
        let (mut name, mut repeat) = (stem.clone(), 0);
        while !taken.insert(name.clone()) {
            repeat += 1;
            name = format!("{stem}_{repeat}");
        }
        clips.push((item, folder.join(name + ".anim")));
    }
    clips
}

fn extraction_folder(model: &Path) -> PathBuf {
    model.with_file_name(format!("{}_Animations", model.file_stem().unwrap_or_default().to_string_lossy()))
}
