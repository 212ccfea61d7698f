//! Ops that play the level, and those that use physics to edit it.

use glam::Vec2;
use maquette_physics::{FitShape, Physics};
use maquette_runtime::Characters;
use maquette_scene::components::{CharacterController, Motion};
use maquette_scene::{EntityId, SceneRead};
use maquette_session::{EditorSession, PlayState, SessionError};
use serde_json::{Value, json};

use super::{Arguments, Op, Reply, Script, plain};

pub(super) const OPS: &[Op] = &[
    ("play", &[], play),
    ("pause", &[], pause),
    ("step", &["count"], step),
    ("stop", &["keep", "entities"], stop),
    ("controls", &["walk", "look", "jump"], controls),
    ("motion", &["entity"], motion),
    ("fit_collider", &["entities", "shape", "motion"], fit_collider),
    ("settle", &["entities"], settle),
];

/// A little over four hours of play.
const MAX_STEPS: u32 = 1_000_000;

pub(super) fn mode(session: &EditorSession) -> &'static str {
    match session.play_state() {
        PlayState::Editing => "edit",
        PlayState::Paused => "paused",
        _ => "play",
    }
}

fn playing(script: &mut Script) -> Result<&mut EditorSession, SessionError> {
    Some(script.session()).filter(|session| session.play_state() != PlayState::Editing).ok_or(SessionError::NotPlaying)
}

fn play(script: &mut Script, _: &Arguments) -> Reply {
    script.refresh_assets()?;
    script.session().play()?;
    Ok(Value::Null)
}

fn pause(script: &mut Script, _: &Arguments) -> Reply {
    playing(script)?.pause();
    Ok(Value::Null)
}

fn step(script: &mut Script, arguments: &Arguments) -> Reply {
    let count = arguments.get("count")?.unwrap_or(1);
    if count > MAX_STEPS {
        return Err(format!("\"count\" can be at most {MAX_STEPS}").into());
    }
    let (session, mut triggers) = (playing(script)?, Vec::new());
    for number in 1..=count {
        session.step()?;
        let (scene, Some(physics)) = (session.scene(), session.runtime().get::<Physics>()) else { continue };
        triggers.extend(physics.contacts().iter().filter(|contact| contact.is_trigger).map(|contact| {
            let [sensor, entity] = contact.entities.map(|id: EntityId| scene.is_alive(id).then(|| scene.uuid(id)));
            json!({ "step": number, "sensor": sensor, "entity": entity, "entered": contact.began })
        }));
    }
    Ok(json!({ "triggers": triggers }))
}

fn stop(script: &mut Script, arguments: &Arguments) -> Reply {
    let session = script.session();
    if arguments.get("keep")? == Some(true) {
        let entities = arguments.entities(session)?;
        session.stop_keeping(&entities)?;
    } else if arguments.has("entities") {
        return Err("\"entities\" says what to keep, so it needs \"keep\": true".into());
    } else {
        session.stop();
    }
    Ok(Value::Null)
}

fn controls(script: &mut Script, arguments: &Arguments) -> Reply {
    let pair = |name: &str| match arguments.get::<Vec2>(name)? {
        Some(pair) if !pair.is_finite() => Err(super::Refusal::from(format!("\"{name}\" must be finite"))),
        pair => Ok(pair),
    };
    let (walk, look, jump) = (pair("walk")?, pair("look")?, arguments.get::<bool>("jump")?);
    let controls = script.session().controls_mut().ok_or(SessionError::NotPlaying)?;
    controls.walk = walk.unwrap_or(controls.walk);
    controls.look += look.unwrap_or_default();
    controls.jump = jump.unwrap_or(controls.jump);
    Ok(Value::Null)
}

fn motion(script: &mut Script, arguments: &Arguments) -> Reply {
    let session = playing(script)?;
    let id = arguments.entity(session)?;
    if let Some(characters) =
        session.runtime().get::<Characters>().filter(|_| session.scene().has::<CharacterController>(id))
    {
        let motion = characters.get(id);
        return Ok(json!({ "velocity": plain(motion.velocity), "ground": motion.ground.name() }));
    }
    let velocities = session.runtime().get::<Physics>().and_then(|physics| physics.velocities(id));
    let (linear, angular) = velocities.ok_or_else(|| format!("\"{}\" has no body", session.scene().name(id)))?;
    Ok(json!({ "velocity": plain(linear), "angular_velocity": plain(angular) }))
}

fn fit_collider(script: &mut Script, arguments: &Arguments) -> Reply {
    let shapes = [
        ("box", FitShape::Box),
        ("sphere", FitShape::Sphere),
        ("capsule", FitShape::Capsule),
        ("hull", FitShape::Hull),
        ("mesh", FitShape::Mesh),
    ];
    let motions = [("static", Motion::Static), ("kinematic", Motion::Kinematic), ("dynamic", Motion::Dynamic)];
    let (shape, motion) = (arguments.need_choice("shape", shapes)?, arguments.choice("motion", motions)?);
    let entities = arguments.entities(script.session())?;
    script.refresh_assets()?;
    script.session().start_fitting_colliders(&entities, shape, motion)?;
    script.session().finish_tasks()?;
    Ok(Value::Null)
}

fn settle(script: &mut Script, arguments: &Arguments) -> Reply {
    let entities = arguments.entities(script.session())?;
    script.refresh_assets()?;
    script.session().settle(&entities)?;
    Ok(Value::Null)
}
