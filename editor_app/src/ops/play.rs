//! Ops that play the level, and those that use physics to edit it.

use maquette_physics::{FitShape, Physics};
use maquette_runtime::Characters;
use maquette_scene::components::{CharacterController, Motion};
use maquette_scene::{EntityId, SceneRead};
use maquette_session::commands::{CommandEntry, Entities, EntityName, Reply, Vector2};
use maquette_session::{EditorSession, PlayState, SessionError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::choice::{Choice, Words, chosen};
use super::headless::refresh_assets;
use super::json::plain;
use super::keeping::{ChangeFilter, stop_keeping};

/// A little over four hours of play.
const MAX_STEPS: u32 = 1_000_000;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("play", play),
        CommandEntry::op("pause", pause),
        CommandEntry::op("step", step),
        CommandEntry::op("stop", stop),
        CommandEntry::op("controls", controls),
        CommandEntry::op("motion", motion),
        CommandEntry::op("fit_collider", fit_collider),
        CommandEntry::op("settle", settle),
    ]
}

fn require_play(session: &EditorSession) -> Result<(), SessionError> {
    if session.play_state() == PlayState::Editing { Err(SessionError::NotPlaying) } else { Ok(()) }
}

/// Starts or resumes. Its `warnings` name the bodies that can't be simulated.
#[derive(Deserialize, JsonSchema)]
struct PlayOp {}

fn play(session: &mut EditorSession, _: PlayOp) -> Reply {
    refresh_assets(session)?;
    session.play()?;
    Ok(Value::Null)
}

/// Stops the clock.
#[derive(Deserialize, JsonSchema)]
struct PauseOp {}

fn pause(session: &mut EditorSession, _: PauseOp) -> Reply {
    require_play(session)?;
    session.pause();
    Ok(Value::Null)
}

/// Takes fixed steps of 1/60 s; refused while editing. Replies with `triggers`: `[{step, sensor, entity, entered}]`.
#[derive(Deserialize, JsonSchema)]
struct StepOp {
    /// 1; at most 1,000,000
    count: Option<u32>,
}

fn step(session: &mut EditorSession, op: StepOp) -> Reply {
    let count = op.count.unwrap_or(1);
    if count > MAX_STEPS {
        return Err(format!("\"count\" can be at most {MAX_STEPS}").into());
    }
    require_play(session)?;
    let mut triggers = Vec::new();
    for number in 1..=count {
        session.step()?;
        let scene = session.scene();
        let Some(physics) = session.runtime().get::<Physics>() else { continue };
        for contact in physics.contacts().iter().filter(|contact| contact.is_trigger) {
            // What has left a sensor may have done so by being destroyed.
            let [sensor, entity] = contact.entities.map(|id: EntityId| scene.is_alive(id).then(|| scene.uuid(id)));
            triggers.push(json!({ "step": number, "sensor": sensor, "entity": entity, "entered": contact.began }));
        }
    }
    Ok(json!({ "triggers": triggers }))
}

/// Gives back the authored scene. With `keep`, the entities stay where Play left them. With `changes`, those of
/// `play_changes` are kept. Either is one undo step.
#[derive(Deserialize, JsonSchema)]
struct StopOp {
    keep: Option<bool>,
    entities: Entities,
    /// `[{entity?, field?}]`, where what is left out matches all: `[{}]` keeps everything
    changes: Option<Vec<ChangeFilter>>,
}

fn stop(session: &mut EditorSession, op: StopOp) -> Reply {
    if let Some(filters) = &op.changes {
        if op.keep.is_some() || op.entities.is_given() {
            return Err("give \"changes\", or \"keep\" and \"entities\", but not both".into());
        }
        stop_keeping(session, filters)?;
    } else if op.keep == Some(true) {
        let entities = op.entities.or_selection(session)?;
        session.stop_keeping(&entities)?;
    } else if op.entities.is_given() {
        return Err("\"entities\" says what to keep, so it needs \"keep\": true".into());
    } else {
        session.stop();
    }
    Ok(Value::Null)
}

/// Sets the player's input. The next step uses up `look` and `jump`.
#[derive(Deserialize, JsonSchema)]
struct ControlsOp {
    /// `[right, forward]`, held until changed
    walk: Option<Vector2>,
    /// `[right, up]` in degrees
    look: Option<Vector2>,
    jump: Option<bool>,
}

fn controls(session: &mut EditorSession, op: ControlsOp) -> Reply {
    let controls = session.controls_mut().ok_or(SessionError::NotPlaying)?;
    controls.walk = op.walk.map_or(controls.walk, |walk| walk.0);
    controls.look += op.look.unwrap_or_default().0;
    controls.jump = op.jump.unwrap_or(controls.jump);
    Ok(Value::Null)
}

/// In Play, replies with `velocity`, and with a body's `angular_velocity` (a child collider gives its body's) or a
/// character's `ground` (`on_ground`, `on_steep_ground`, `in_air`).
#[derive(Deserialize, JsonSchema)]
struct MotionOp {
    entity: EntityName,
}

fn motion(session: &mut EditorSession, op: MotionOp) -> Reply {
    require_play(session)?;
    let id = op.entity.find(session)?;
    if session.scene().has::<CharacterController>(id)
        && let Some(characters) = session.runtime().get::<Characters>()
    {
        let motion = characters.get(id);
        return Ok(json!({ "velocity": plain(motion.velocity), "ground": motion.ground.name() }));
    }
    let velocities = session.runtime().get::<Physics>().and_then(|physics| physics.velocities(id));
    let (linear, angular) = velocities.ok_or_else(|| format!("\"{}\" has no body", session.scene().name(id)))?;
    Ok(json!({ "velocity": plain(linear), "angular_velocity": plain(angular) }))
}

/// Fits colliders as [the Play menu](play.md#physics-while-editing) does, as one undo step. With no `motion` they get
/// no rigid body, and so join the one above them.
#[derive(Deserialize, JsonSchema)]
struct FitColliderOp {
    entities: Entities,
    shape: Choice<FitShape>,
    motion: Option<Choice<Motion>>,
}

impl Words for FitShape {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        [
            ("box", Self::Box),
            ("sphere", Self::Sphere),
            ("capsule", Self::Capsule),
            ("hull", Self::Hull),
            ("mesh", Self::Mesh),
        ]
    }
}

impl Words for Motion {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        [("static", Self::Static), ("kinematic", Self::Kinematic), ("dynamic", Self::Dynamic)]
    }
}

fn fit_collider(session: &mut EditorSession, op: FitColliderOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    refresh_assets(session)?;
    session.start_fitting_colliders(&entities, op.shape.0, chosen(op.motion))?;
    session.finish_tasks()?;
    Ok(Value::Null)
}

/// Lets entities fall until they rest, as one undo step.
#[derive(Deserialize, JsonSchema)]
struct SettleOp {
    entities: Entities,
}

fn settle(session: &mut EditorSession, op: SettleOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    refresh_assets(session)?;
    session.settle(&entities)?;
    Ok(Value::Null)
}
