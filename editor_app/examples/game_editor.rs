//! The editor with a game's own components, a system and an actor.
//!
//! Run it with `cargo run -p editor_app --example game_editor`. In the inspector, add a Spinner to anything and a Jump
//! Pad to a sensor, such as the demo level's pavilion trigger, and press Play. Both are saved, undone and scripted like
//! the built-in components.

use std::process::ExitCode;

use editor_app::Builder;
use glam::Vec3;
use maquette_physics::Physics;
use maquette_runtime::{Access, Characters, Stage, System, WorldTick};
use maquette_scene::{Actor, Component, EntityMut, Hint};
use serde::{Deserialize, Serialize};

/// Makes a sensor throw whatever enters it into the air.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct JumpPad {
    impulse: f32,
}

impl Default for JumpPad {
    fn default() -> Self {
        Self { impulse: 80.0 }
    }
}

impl Component for JumpPad {
    const NAME: &'static str = "jump_pad";
    const HINTS: &'static [Hint] =
        &[Hint::new("impulse").at_least(0.0).unit("N·s").help("How hard it strikes a body.")];
}

/// A system sees the whole scene, and whatever else it declares.
struct JumpPads;

impl System for JumpPads {
    fn access(&self) -> Access {
        Access::new(Stage::Late).reads::<JumpPad>().writes::<Physics>().writes::<Characters>()
    }

    fn tick(&mut self, tick: &mut WorldTick<'_>) {
        let (Some(mut physics), Some(mut characters)) = (tick.write::<Physics>(), tick.write::<Characters>()) else {
            return;
        };
        let entered: Vec<_> =
            physics.contacts().iter().filter(|contact| contact.is_trigger && contact.began).copied().collect();
        for [sensor, visitor] in entered.into_iter().map(|contact| contact.entities) {
            if let Some(pad) = tick.scene().get::<JumpPad>(sensor) {
                physics.apply_impulse(visitor, Vec3::Y * pad.impulse);
                characters.get_mut(visitor).jump_queued = true;
            }
        }
    }
}

/// Turns its entity about the vertical.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Spinner {
    speed: f32,
}

impl Default for Spinner {
    fn default() -> Self {
        Self { speed: 90.0 }
    }
}

impl Component for Spinner {
    const NAME: &'static str = "spinner";
    const HINTS: &'static [Hint] = &[Hint::new("speed").unit("°/s")];
}

/// An actor fronts one entity. It reads its settings from the component, so they can be tuned during Play.
struct Spin;

impl Actor for Spin {
    fn tick(&mut self, mut entity: EntityMut<'_>, seconds: f32) {
        let Some(&Spinner { speed }) = entity.read().get() else { return };
        let mut transform = entity.read().transform();
        transform.rotation.y = (transform.rotation.y + speed * seconds) % 360.0;
        entity.set_transform(transform).expect("the angle is finite");
    }
}

fn editor() -> Builder {
    Builder::new().component::<JumpPad>().component::<Spinner>().systems(|systems| {
        systems.add(JumpPads).add_actor(|_: &Spinner| Spin);
    })
}

fn main() -> ExitCode {
    editor().run()
}

#[test]
fn the_pad_throws_a_crate_and_the_spinner_turns() {
    use serde_json::json;

    let mut script = editor_app::Script::new(editor().into_editor(Default::default()).unwrap());
    for request in [
        json!({"op": "demo"}),
        json!({"op": "add_component", "entities": ["Orb"], "component": "spinner"}),
        json!({"op": "add_component", "entities": ["Pavilion trigger"], "component": "jump_pad"}),
        json!({"op": "set", "entities": ["Crate 5"], "field": "position", "value": [0, 2, -3.4]}),
        json!({"op": "play"}),
        json!({"op": "step", "count": 10}),
    ] {
        assert_eq!(script.execute(request.clone())["ok"], true, "{request}");
    }
    let mut y =
        |entity: &str, field: &str| script.execute(json!({"op": "get", "entity": entity}))[field][1].as_f64().unwrap();
    assert!(y("Crate 5", "position") > 2.5);
    assert_eq!(y("Orb", "rotation").round(), 15.0);
}
