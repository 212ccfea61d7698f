//! What the clients should find in the level.

use crate::process::Result;

/// In metres. Godot lets a body at rest sink in by a centimetre.
const SINKING: f64 = 0.011;
/// In metres or radians a second.
const STILLNESS: f64 = 0.001;
/// In kilograms.
const WEIGHING: f64 = 0.01;

/// A number that a client should print.
pub struct Fact {
    name: String,
    value: f64,
    tolerance: f64,
}

impl Fact {
    pub fn exact(name: &str, value: f64) -> Self {
        Self::near(name, value, 0.0)
    }

    fn near(name: &str, value: f64, tolerance: f64) -> Self {
        Self { name: name.to_owned(), value, tolerance }
    }
}

fn weighing(body: &str, kilograms: f64) -> Fact {
    Fact::near(&format!("{body}.mass"), kilograms, WEIGHING)
}

/// The body has stopped, with its middle at this height.
fn at_rest(body: &str, height: f64) -> [Fact; 3] {
    [
        Fact::near(&format!("{body}.height"), height, SINKING),
        Fact::near(&format!("{body}.speed"), 0.0, STILLNESS),
        Fact::near(&format!("{body}.spin"), 0.0, STILLNESS),
    ]
}

pub struct Expected {
    meshes: f64,
    lights: f64,
}

impl Expected {
    /// From the text of a scene file that has no instances.
    pub fn of_scene(text: &str) -> Self {
        let count = |components: &[&str]| {
            components.iter().map(|name| text.matches(&format!(", {name}: (")).count()).sum::<usize>() as f64
        };
        Self { meshes: count(&["mesh", "_brush"]), lights: count(&["directional_light", "point_light", "spot_light"]) }
    }

    pub fn in_a_viewer(&self) -> Vec<Fact> {
        vec![Fact::exact("meshes", self.meshes), Fact::exact("lights", self.lights), Fact::exact("spokes", 8.0)]
    }

    /// The crate is a scaled box that lands on the courtyard, and the ball lands on a mesh collider. The block and the
    /// drum are hulls of few points and of many, and land on round brushes.
    pub fn in_an_engine(&self) -> Vec<Fact> {
        let mut facts = self.in_a_viewer();
        for (name, value) in [("hp", 10.0), ("sensors", 1.0), ("hidden", 16.0)] {
            facts.push(Fact::exact(name, value));
        }
        let bodies = [("crate", 0.27, 125.0), ("ball", 1.25, 2.0), ("block", 1.25, 320.0), ("drum", 1.25, 249.716)];
        for (body, height, kilograms) in bodies {
            facts.extend(at_rest(body, height));
            facts.push(weighing(body, kilograms));
        }
        facts
    }
}

pub fn compare(printed: &str, expected: &[Fact]) -> Result {
    let mut faults = Vec::new();
    for Fact { name, value: wanted, tolerance } in expected {
        let prefix = format!("fact {name} ");
        match printed.lines().find_map(|line| line.strip_prefix(&prefix)?.trim().parse::<f64>().ok()) {
            Some(found) if (found - wanted).abs() <= *tolerance => println!("  {name} is {found}"),
            Some(found) => faults.push(format!("{name} is {found}, and should be {wanted}")),
            None => faults.push(format!("there is no {name}")),
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("; ").into()) }
}
