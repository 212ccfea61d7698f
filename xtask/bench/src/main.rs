//! The benchmarks behind `cargo xtask bench`. Each figure is one line of JSON on standard output.
//!
//! Every suite goes through the code that the editor itself runs, and checks that the work was done: a case that had
//! no effect is an error, not a fast time.

mod brush;
mod city;
mod desk;
mod edit;
mod export;
mod files;
mod frame;
mod lamps;
mod level;
mod map;
mod measure;
mod merge;
mod physics;
mod prefab;
mod scatter;
mod scene;
mod sets;
mod shapes;
mod snap;
mod soak;
mod studio;

use std::process::ExitCode;

use clap::Parser;

use crate::shapes::Shape;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench", about = "Times a suite, and prints one JSON line a figure")]
enum Suite {
    /// An edit and its propagation, with the scene crate alone
    Scene {
        #[arg(value_parser = city::parse_size)]
        entities: usize,
        #[arg(long, value_enum, default_value_t)]
        shape: Shape,
    },
    /// The main thread's whole frame, with history, recovery log, snapshot and panels
    Edit {
        #[arg(value_parser = city::parse_size)]
        entities: usize,
        #[arg(long, value_enum, default_value_t)]
        shape: Shape,
    },
    /// Snapping in a city and on a mesh of 300,000 triangles; hiding, layers and the selection's size
    Snap {
        #[arg(value_parser = city::parse_size)]
        entities: usize,
    },
    /// Memory in use over 100,000 edits and undos
    Soak {
        #[arg(value_parser = city::parse_size)]
        entities: usize,
    },
    /// Falling, sleeping and edited boxes, beside bare rapier
    Physics {
        #[arg(value_parser = city::parse_size)]
        entities: usize,
    },
    /// Merges and a diff of scene files, beside opening one
    Merge {
        #[arg(value_parser = city::parse_size)]
        entities: usize,
    },
    /// Instances of a ten-entity prefab, beside the same entities written flat
    Prefab {
        #[arg(value_parser = city::parse_size)]
        entities: usize,
    },
    /// Scattering props over a terrain with spacing, beside a tenth as many, and brushing more on among them
    Scatter {
        #[arg(value_parser = city::parse_size)]
        props: usize,
    },
    /// Opening a level of brushes, and the whole frame of dragging a face in it
    Brush(brush::Arguments),
    /// Exporting a level of props and brushes as `.glb`, beside a tenth of it, and again after one edit
    Export {
        #[arg(value_parser = city::parse_size)]
        entities: usize,
    },
    /// Importing, opening, recovering and exporting a level of many small model files
    Files {
        #[arg(value_parser = clap::value_parser!(u32).range(1..))]
        files: u32,
    },
    /// Opening, exporting and editing a Luth scene of many material files
    Materials {
        #[arg(value_parser = clap::value_parser!(u32).range(1..))]
        files: u32,
    },
    /// Opening a Quake map, beside opening the same geometry as `.glb`
    Map { file: std::path::PathBuf },
    /// Finished frames at 1920×1080, with an outline and a hover pick in each
    Frame(frame::Arguments),
    /// The same for a glTF level, from the air and from the street, with the time until its first frame
    Level(level::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Suite::parse() {
        Suite::Scene { entities, shape } => scene::run(entities, shape),
        Suite::Edit { entities, shape } => edit::run(entities, shape),
        Suite::Physics { entities } => physics::run(entities),
        Suite::Snap { entities } => snap::run(entities),
        Suite::Soak { entities } => soak::run(entities),
        Suite::Frame(arguments) => frame::run(&arguments),
        Suite::Level(arguments) => level::run(&arguments),
        Suite::Map { file } => map::run(&file),
        Suite::Merge { entities } => merge::run(entities),
        Suite::Prefab { entities } => prefab::run(entities),
        Suite::Scatter { props } => scatter::run(props),
        Suite::Brush(arguments) => brush::run(&arguments),
        Suite::Export { entities } => export::run(entities),
        Suite::Files { files } => files::run_models(files as usize),
        Suite::Materials { files } => files::run_materials(files as usize),
    };
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn ensure(condition: bool, otherwise: &str) -> Result {
    if condition { Ok(()) } else { Err(otherwise.into()) }
}
