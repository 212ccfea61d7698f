//! `cargo xtask`: set-up, tests, benchmarks and packaging. It has no dependencies, so it builds in seconds on a bare machine;
//! whatever needs more is a helper crate in a folder below this one.

mod alone;
mod bench;
mod clients;
mod compat;
mod corpus;
mod cycles;
mod dist;
mod foreign;
mod fuzz;
mod macos;
mod portable;
mod process;
mod run;
mod screenshots;
mod setup;
mod shaders;
mod test;
mod windows;
mod workflow;

use std::process::ExitCode;

const USAGE: &str = "usage: cargo xtask COMMAND

  run [ARGUMENTS]       install what is missing, build the editor and start it
  test                  install what is missing, then run every check that CI runs
  compat                check that the public API still serves programs written against the last release
  shaders [--check]     compile the GLSL to SPIR-V and check the GPU records against it
  screenshots [EDITOR]  remake the pictures in docs/images
  bench SUITE N         run a benchmark suite, such as edit or files, on N entities or files
  corpus DIR            check the models and scenes in a folder
  fuzz SECONDS [PARSER] fuzz each parser, or one, for so long
  clients [NAME]        load the demo level in godot, bevy, blender or three, or in all of them
  cycles                draw the shading's test scenes with Blender's Cycles too, and measure them
  windows               build for Windows, and test that under Wine
  macos                 check that the editor compiles for macOS
  workflow              check the GitHub workflow with actionlint
  dist                  build the editor and pack it into an archive under target/dist";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.split_first().map(|(command, rest)| (command.as_str(), rest)) {
        Some(("run", rest)) => run::run(rest),
        Some(("test", [])) => test::run(),
        Some(("compat", [])) => compat::run(),
        Some(("shaders", [])) => shaders::run(shaders::Mode::Write),
        Some(("shaders", [flag])) if flag == "--check" => shaders::run(shaders::Mode::Check),
        Some(("screenshots", editor @ ([] | [_]))) => screenshots::run(editor.first()),
        Some(("bench", rest)) => bench::run(rest),
        Some(("corpus", rest)) => corpus::run(rest),
        Some(("fuzz", [seconds, only @ ..])) if only.len() < 2 => fuzz::run(seconds, only.first()),
        Some(("clients", only @ ([] | [_]))) => clients::run(only.first()),
        Some(("cycles", [])) => cycles::run(),
        Some(("windows", [])) => windows::run(),
        Some(("macos", [])) => macos::run(),
        Some(("workflow", [])) => workflow::run(),
        Some(("dist", [])) => dist::run(),
        Some(("help" | "--help" | "-h", _)) => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    outcome.map_or_else(
        |failure| {
            eprintln!("error: {}", failure.message);
            ExitCode::from(failure.status)
        },
        |()| ExitCode::SUCCESS,
    )
}
