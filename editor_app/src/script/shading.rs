//! The op that sets how the picture is made.

use std::fmt::Display;
use std::ops::RangeInclusive;

use maquette_snapshot::{Quality, Shading, Sky, ToneMapping, ViewMode};
use serde::Deserialize;
use serde_json::Value;

use super::{Arguments, Op, Refusal, Reply, Script};

pub(super) const OPS: &[Op] = &[(
    "shading",
    &[
        "mode",
        "exposure",
        "tone_mapping",
        "sky_intensity",
        "anti_aliasing",
        "ambient_occlusion",
        "shadow_resolution",
        "full_detail",
    ],
    shading,
)];

fn shading(script: &mut Script, arguments: &Arguments) -> Reply {
    let mut shading = script.session().preferences().shading;
    shading.mode =
        arguments.choice("mode", ViewMode::ALL.iter().map(|&(mode, name)| (name, mode)))?.unwrap_or(shading.mode);
    let curves = ToneMapping::ALL.iter().map(|&(curve, name)| (name, curve));
    shading.tone_mapping = arguments.choice("tone_mapping", curves)?.unwrap_or(shading.tone_mapping);
    shading.exposure = within(arguments, "exposure", Shading::EXPOSURES)?.unwrap_or(shading.exposure);
    shading.sky.intensity = within(arguments, "sky_intensity", Sky::INTENSITIES)?.unwrap_or(shading.sky.intensity);
    shading.full_detail = arguments.get("full_detail")?.unwrap_or(shading.full_detail);

    let quality = shading.quality.get_or_insert(Quality::BEST);
    quality.anti_aliasing = arguments.get("anti_aliasing")?.unwrap_or(quality.anti_aliasing);
    quality.ambient_occlusion = arguments.get("ambient_occlusion")?.unwrap_or(quality.ambient_occlusion);
    let resolution = within(arguments, "shadow_resolution", 0..=Quality::MAX_SHADOW_RESOLUTION)?;
    quality.shadow_resolution = resolution.unwrap_or(quality.shadow_resolution);

    script.session().preferences_mut().shading = shading;
    Ok(Value::Null)
}

fn within<'a, T: Deserialize<'a> + PartialOrd + Display>(
    arguments: &'a Arguments,
    name: &str,
    range: RangeInclusive<T>,
) -> Result<Option<T>, Refusal> {
    match arguments.get(name)? {
        Some(value) if !range.contains(&value) => {
            Err(format!("\"{name}\" must be from {} to {}", range.start(), range.end()).into())
        }
        value => Ok(value),
    }
}
