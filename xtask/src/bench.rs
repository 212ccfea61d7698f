//! `cargo xtask bench`: the benchmarks in `xtask/bench`, optimised.

use crate::process::{Result, cargo, execute};
use crate::setup;

pub fn run(arguments: &[String]) -> Result {
    if arguments.first().is_some_and(|suite| suite == "frame" || suite == "level") {
        setup::ensure(&[setup::VULKAN, setup::driver_if_absent()])?;
    }
    execute(cargo("run", "xtask/bench").args(["--release", "--"]).args(arguments))
}
