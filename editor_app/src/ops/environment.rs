//! The op that reads and sets the level's environment.

use std::path::PathBuf;

use maquette_scene::environment::{Environment, Preset, ToneCurve};
use maquette_session::EditorSession;
use maquette_session::commands::{CommandEntry, Reply, Vector3};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::choice::{Choice, Words, chosen};
use super::json::{given, plain};

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![CommandEntry::op("environment", environment)]
}

/// Sets [the level's look](lighting.md#the-environment), as one undo step. Replies with every argument but `preset`.
#[derive(Deserialize, JsonSchema)]
struct EnvironmentOp {
    /// comes before the other arguments
    preset: Option<Choice<Option<Preset>>>,
    /// stops
    exposure: Option<f32>,
    tone_mapping: Option<Choice<ToneCurve>>,
    bloom: Option<f32>,
    sky_intensity: Option<f32>,
    /// the path of an .hdr or .exr file, or null
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    sky_image: Option<Option<PathBuf>>,
    /// degrees
    sky_turn: Option<f32>,
    zenith: Option<Vector3>,
    horizon: Option<Vector3>,
    ground: Option<Vector3>,
    /// any of `{color, density, falloff, height}`, or null
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    fog: Option<Option<FogArgument>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct FogArgument {
    color: Option<Vector3>,
    density: Option<f32>,
    falloff: Option<f32>,
    height: Option<f32>,
}

impl Words for Option<Preset> {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        Preset::ALL.iter().map(|&(preset, name)| (name, Some(preset))).chain([("None", None)])
    }
}

impl Words for ToneCurve {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        [("Neutral", Self::Neutral), ("Filmic", Self::Filmic), ("Linear", Self::Linear)]
    }
}

fn environment(session: &mut EditorSession, op: EnvironmentOp) -> Reply {
    let sky_file = op.sky_image.clone().flatten();
    let edited = edited(*session.environment(), op);
    edited.check()?;
    if let Some(path) = sky_file {
        session.import_sky(&path, Some(edited))?;
        session.finish_tasks()?;
    } else if edited != *session.environment() {
        session.set_environment(edited)?;
    }
    Ok(describe(session))
}

/// With all the arguments but a new sky image.
fn edited(present: Environment, op: EnvironmentOp) -> Environment {
    let color = |given: Option<Vector3>, present| given.map_or(present, |given| given.0);
    let mut edited = match chosen(op.preset) {
        Some(Some(preset)) => present.with_preset(preset),
        Some(None) => Environment::default(),
        None => present,
    };
    edited.exposure = op.exposure.unwrap_or(edited.exposure);
    edited.tone_mapping = chosen(op.tone_mapping).unwrap_or(edited.tone_mapping);
    edited.bloom = op.bloom.unwrap_or(edited.bloom);
    edited.sky_intensity = op.sky_intensity.unwrap_or(edited.sky_intensity);
    edited.sky_turn = op.sky_turn.unwrap_or(edited.sky_turn);
    edited.zenith = color(op.zenith, edited.zenith);
    edited.horizon = color(op.horizon, edited.horizon);
    edited.ground = color(op.ground, edited.ground);
    if op.sky_image == Some(None) {
        edited.sky_image = None;
    }
    match op.fog {
        Some(Some(given)) => {
            let fog = edited.fog.get_or_insert_default();
            fog.color = color(given.color, fog.color);
            fog.density = given.density.unwrap_or(fog.density);
            fog.falloff = given.falloff.unwrap_or(fog.falloff);
            fog.height = given.height.unwrap_or(fog.height);
        }
        Some(None) => edited.fog = None,
        None => {}
    }
    edited
}

fn describe(session: &EditorSession) -> Value {
    let mut reply = plain(session.environment());
    reply["sky_image"] = session.sky_image_file().map(|path| path.to_string_lossy()).into();
    // Even fog is no more than a colour and a density.
    if let Some(fog) = reply["fog"].as_object_mut() {
        fog.retain(|name, value| name == "density" || *value != 0.0);
    }
    reply
}
