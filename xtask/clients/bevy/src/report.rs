//! Prints what became of the level, one fact a line, for `cargo xtask clients` to check.

use avian3d::prelude::*;
use bevy::ecs::entity::EntityHashMap;
use bevy::gltf::GltfExtras;
use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;

use crate::{Health, Lever};

/// Long enough for what falls to come to rest.
const STEPS: u32 = 200;

#[derive(Resource, Default)]
struct IsLoaded(bool);

type AnyLight = Or<(With<PointLight>, With<SpotLight>, With<DirectionalLight>)>;

pub fn plugin(app: &mut App) {
    app.init_resource::<IsLoaded>()
        .add_observer(|_: On<WorldInstanceReady>, mut loaded: ResMut<IsLoaded>| loaded.0 = true)
        .add_systems(Last, (report_contents, report_levers, report_bodies).chain().run_if(is_due));
}

fn is_due(loaded: Res<IsLoaded>, mut taken: Local<u32>) -> bool {
    *taken = if loaded.is_changed() { 0 } else { *taken + 1 };
    loaded.0 && *taken == STEPS
}

fn report_contents(
    meshes: Query<(&ChildOf, &InheritedVisibility), (With<Mesh3d>, Without<Collider>)>,
    lights: Query<(), AnyLight>,
    healths: Query<&Health>,
    extras: Query<&GltfExtras>,
) {
    // A node has a child for each material of its mesh.
    let nodes = EntityHashMap::from_iter(meshes.iter().map(|(child, visibility)| (child.parent(), visibility.get())));
    println!("fact meshes {}", nodes.len());
    println!("fact hidden {}", nodes.values().filter(|&&is_visible| !is_visible).count());
    println!("fact lights {}", lights.iter().count());
    for health in &healths {
        println!("fact hp {}", health.hp);
    }
    for extras in &extras {
        let properties: serde_json::Value = serde_json::from_str(&extras.value).unwrap_or_default();
        if let Some(spokes) = properties.get("spokes") {
            println!("fact spokes {spokes}");
        }
    }
}

fn report_levers(levers: Query<&Lever>, healths: Query<&Health>) {
    for lever in &levers {
        println!("fact lever.seconds {}", lever.seconds);
        if let Some(health) = lever.moves.and_then(|moved| healths.get(moved).ok()) {
            println!("fact lever.moves.hp {}", health.hp);
        }
    }
}

fn report_bodies(
    bodies: Query<(&Name, &GlobalTransform, &LinearVelocity, &AngularVelocity, &ComputedMass)>,
    sensors: Query<&Sensor>,
) {
    println!("fact sensors {}", sensors.iter().count());
    for (name, transform, velocity, spin, mass) in &bodies {
        if let Some(name) = name.strip_prefix("Falling ") {
            println!("fact {name}.height {}", transform.translation().y);
            println!("fact {name}.speed {}", velocity.length());
            println!("fact {name}.spin {}", spin.length());
            println!("fact {name}.mass {}", mass.value());
        }
    }
    println!("done");
}
