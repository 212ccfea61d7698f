//! The least that a Bevy game needs to play a level that was exported with `--for bevy`. It has no window: each time
//! the level is loaded, it plays for a few seconds and prints what it finds. Run it as `game FOLDER`, where the folder
//! holds `level.glb`.

mod references;
mod report;

use std::time::Duration;

use avian3d::prelude::*;
use bevy::app::ScheduleRunnerPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_skein::SkeinPlugin;

/// The level's entities have this as `game::Health`.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
struct Health {
    hp: u32,
}

/// It refers to another entity of the level.
#[derive(Component, Reflect)]
#[reflect(Component, Default)]
struct Lever {
    #[entities]
    moves: Option<Entity>,
    seconds: f32,
}

impl Default for Lever {
    fn default() -> Self {
        Self { moves: None, seconds: 1.5 }
    }
}

fn main() -> AppExit {
    let folder = std::env::args().nth(1).unwrap_or_else(|| "assets".to_owned());
    let assets = AssetPlugin { file_path: folder, watch_for_changes_override: Some(true), ..default() };
    App::new()
        .add_plugins((DefaultPlugins.set(assets), SkeinPlugin::default(), PhysicsPlugins::default()))
        .add_systems(Startup, spawn_level)
        .add_observer(references::resolve::<Lever>)
        .add_plugins(report::plugin)
        // With no window to pace it, each frame is one step of the physics, however long that takes.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_plugins(ScheduleRunnerPlugin::run_loop(Duration::from_millis(2)))
        .run()
}

fn spawn_level(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset("level.glb"))));
}
