//! The op that sets how the picture is made.

use std::fmt::Display;
use std::ops::RangeInclusive;

use maquette_session::EditorSession;
use maquette_session::commands::{CommandEntry, Refusal, Reply};
use maquette_snapshot::{Quality, Shading, Sky, ToneMapping, ViewMode};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::choice::{Choice, Words, chosen};

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![CommandEntry::op("shading", shading)]
}

/// Sets how the picture is made; see [Rendering](rendering.md#settings).
#[derive(Deserialize, JsonSchema)]
struct ShadingOp {
    mode: Option<Choice<ViewMode>>,
    /// stops
    exposure: Option<f32>,
    tone_mapping: Option<Choice<ToneMapping>>,
    sky_intensity: Option<f32>,
    anti_aliasing: Option<bool>,
    ambient_occlusion: Option<bool>,
    /// 0 is off
    shadow_resolution: Option<u32>,
    full_detail: Option<bool>,
}

impl Words for ViewMode {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        Self::ALL.iter().map(|&(mode, name)| (name, mode))
    }
}

impl Words for ToneMapping {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        Self::ALL.iter().map(|&(curve, name)| (name, curve))
    }
}

fn shading(session: &mut EditorSession, op: ShadingOp) -> Reply {
    check_range("exposure", op.exposure, Shading::EXPOSURES)?;
    check_range("sky_intensity", op.sky_intensity, Sky::INTENSITIES)?;
    check_range("shadow_resolution", op.shadow_resolution, 0..=Quality::MAX_SHADOW_RESOLUTION)?;

    let mut look = session.view_look();
    look.mode = chosen(op.mode).unwrap_or(look.mode);
    session.set_view_look(look);

    let shading = &mut session.preferences_mut().shading;
    shading.tone_mapping = chosen(op.tone_mapping).unwrap_or(shading.tone_mapping);
    shading.exposure = op.exposure.unwrap_or(shading.exposure);
    shading.sky.intensity = op.sky_intensity.unwrap_or(shading.sky.intensity);
    shading.full_detail = op.full_detail.unwrap_or(shading.full_detail);

    let quality = shading.quality.get_or_insert(Quality::BEST);
    quality.anti_aliasing = op.anti_aliasing.unwrap_or(quality.anti_aliasing);
    quality.ambient_occlusion = op.ambient_occlusion.unwrap_or(quality.ambient_occlusion);
    quality.shadow_resolution = op.shadow_resolution.unwrap_or(quality.shadow_resolution);
    Ok(Value::Null)
}

fn check_range<T: PartialOrd + Display>(name: &str, value: Option<T>, range: RangeInclusive<T>) -> Result<(), Refusal> {
    if value.is_some_and(|value| !range.contains(&value)) {
        return Err(format!("\"{name}\" must be from {} to {}", range.start(), range.end()).into());
    }
    Ok(())
}
