//! What a sensor can do with no game code: show or hide an entity.

use foldhash::HashMap;
use maquette_runtime::{Access, Stage, System, WorldTick};
use maquette_scene::components::SensorSwitch;
use maquette_scene::{EntityId, SceneRead, Warning, WarningKind};

use crate::{Contact, Physics};

/// The system that gives each [`SensorSwitch`] its effect.
#[derive(Debug, Default)]
pub struct SensorSwitches {
    /// How many bodies are in each switch that is on. Those that stay on never count down.
    occupants: HashMap<EntityId, usize>,
}

impl System for SensorSwitches {
    fn access(&self) -> Access {
        Access::new(Stage::Physics).reads::<Physics>().reads::<SensorSwitch>().after::<Physics>()
    }

    fn tick(&mut self, tick: &mut WorldTick<'_>) {
        let (scene, Some(physics)) = (tick.scene(), tick.read::<Physics>()) else { return };
        for &Contact { entities: [sensor, _], began, .. } in
            physics.contacts().iter().filter(|contact| contact.is_trigger)
        {
            let Some(switch) = scene.get::<SensorSwitch>(sensor) else { continue };
            let occupants = self.occupants.entry(sensor).or_default();
            let was_on = *occupants > 0;
            if began {
                *occupants += 1;
            } else if !switch.once {
                *occupants = occupants.saturating_sub(1);
            }
            if was_on == (*occupants > 0) {
                continue;
            }
            match switch.target.and_then(|target| scene.find(target.0)) {
                Some(target) => tick.commands().push(move |scene| {
                    let flags = scene.entity(target).map(|entity| entity.flags()).unwrap_or_default();
                    scene.set_flags(target, flags.with_active(!flags.active))
                }),
                None => {
                    let text = format!("\"{}\" was tripped, but its switch has no target", scene.name(sensor));
                    tick.warn_typed(Warning::new(WarningKind::DanglingReference, text).about(scene.uuid(sensor)));
                }
            }
        }
    }
}
