//! A game with no editor: it loads a saved level, walks its player forward for four seconds, and says what happens.
//!
//! `cargo run -p maquette_examples --example play_level [LEVEL]` takes any file that the editor opens. A real game would
//! fill the controls from its window, and hand each frame's changes to its renderer as `pick_and_outline.rs` does.

use std::error::Error;
use std::path::{Path, PathBuf};

use glam::Vec2;
use maquette_animation::Animator;
use maquette_physics::{Physics, SensorSwitches};
use maquette_runtime::{Access, Controls, Mode, PlayerController, Stage, System, Systems, WorldTick};
use maquette_scene::file::Progress;
use maquette_scene::{Registry, Scene, SceneRead};

const LEVEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/corridor.scene.ron");
const FRAMES_A_SECOND: u16 = 144;

/// The game's one rule of its own: it notes who enters each trigger.
#[derive(Default)]
struct Diary(Vec<String>);

impl System for Diary {
    fn access(&self) -> Access {
        Access::new(Stage::Late).reads::<Physics>()
    }

    fn tick(&mut self, tick: &mut WorldTick<'_>) {
        let Some(physics) = tick.read::<Physics>() else { return };
        for contact in physics.contacts().iter().filter(|contact| contact.is_trigger && contact.began) {
            let [sensor, visitor] = contact.entities.map(|id| tick.scene().name(id));
            self.0.push(format!("{visitor} entered {sensor}"));
        }
    }
}

fn play(level: &Path) -> Result<(Scene, Vec<String>), Box<dyn Error>> {
    let opened = maquette_interchange::open(level, &Registry::new().into(), &Progress::new())?;
    let (mut scene, mut warnings) = (opened.scene, opened.warnings);

    let mut systems = Systems::new();
    systems.add(PlayerController::default()).add(Physics::new()).add(SensorSwitches::default());
    systems.add(Animator::default()).add(Diary::default());
    let mut runtime = systems.build()?;

    for _ in 0..4 * FRAMES_A_SECOND {
        runtime.get_mut::<Controls>().expect("every runtime has controls").walk = Vec2::Y;
        for _ in 0..runtime.steps_due(1.0 / f32::from(FRAMES_A_SECOND)) {
            warnings.extend(runtime.tick(&mut scene, Mode::Play));
        }
        let changes = scene.take_changes();
        runtime.observe(&scene, &changes);
    }
    scene.detach_actors();
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok((scene, runtime.get_mut::<Diary>().map(std::mem::take).unwrap_or_default().0))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (scene, diary) = play(&std::env::args_os().nth(1).map_or(PathBuf::from(LEVEL), PathBuf::from))?;
    diary.iter().for_each(|line| println!("{line}"));
    for player in PlayerController::players(&scene) {
        println!("{} ends at {:.2}", scene.name(player.character), scene.world(player.character).translation);
    }
    Ok(())
}

#[test]
fn the_player_steps_on_the_mat_and_walks_through_the_door_that_it_opens() {
    let (scene, diary) = play(Path::new(LEVEL)).unwrap();
    assert_eq!(diary, ["Player entered Doormat"]);
    let ending = scene.world(PlayerController::players(&scene)[0].character).translation;
    assert!((ending.z + 20.0).abs() < 0.2, "{ending}");
}
