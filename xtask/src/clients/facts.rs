//! What the clients should find in the level.

use crate::process::Result;

/// In metres, kilograms, or metres a second. Engines let a resting body sink in a little.
const TOLERANCE: f64 = 0.05;

pub struct Expected {
    meshes: f64,
    lights: f64,
}

impl Expected {
    /// From the text of the scene's file.
    pub fn of_scene(text: &str) -> Self {
        let count = |components: &[&str]| {
            components.iter().map(|name| text.matches(&format!(", {name}: (")).count()).sum::<usize>() as f64
        };
        Self { meshes: count(&["mesh", "_brush"]), lights: count(&["directional_light", "point_light", "spot_light"]) }
    }

    pub fn in_a_viewer(&self) -> Vec<(&'static str, f64)> {
        vec![("meshes", self.meshes), ("lights", self.lights), ("spokes", 8.0)]
    }

    /// The crate is a scaled box that lands on the courtyard, the ball lands on a mesh collider, and the drum is a hull
    /// that lands on a brush.
    pub fn in_an_engine(&self) -> Vec<(&'static str, f64)> {
        let mut facts = self.in_a_viewer();
        facts.extend([("hp", 10.0), ("sensors", 1.0), ("hidden", 16.0)]);
        facts.extend([("crate.height", 0.27), ("crate.speed", 0.0), ("crate.mass", 125.0)]);
        facts.extend([("ball.height", 1.25), ("ball.speed", 0.0), ("ball.mass", 2.0)]);
        // Neither engine quite stills one hull on another.
        facts.push(("drum.height", 1.25));
        facts
    }
}

pub fn compare(printed: &str, expected: &[(&str, f64)]) -> Result {
    let mut faults = Vec::new();
    for (name, wanted) in expected {
        let prefix = format!("fact {name} ");
        match printed.lines().find_map(|line| line.strip_prefix(&prefix)?.trim().parse::<f64>().ok()) {
            Some(found) if (found - wanted).abs() <= TOLERANCE => println!("  {name} is {found}"),
            Some(found) => faults.push(format!("{name} is {found}, and should be {wanted}")),
            None => faults.push(format!("there is no {name}")),
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("; ").into()) }
}
