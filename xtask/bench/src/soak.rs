//! The `soak` suite: a long run of edits and undos, with the memory in use after each tenth of it.

use maquette_history::Operation;
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Place, Scene, SceneRead};

use crate::Result;
use crate::city::{self, City};
use crate::desk::{Desk, apply, deleting, undo};
use crate::measure::Report;

const EDITS: usize = 100_000;

pub fn run(entities: usize) -> Result {
    let report = Report { suite: "soak", entities };
    let mut scene = Scene::new();
    let city = City::build(&mut scene, entities, Some(MeshRenderer::default()))?;
    let blocks = Vec::from_iter(city.roots.iter().map(|&root| scene.uuid(root)));
    let (mut desk, mut random) = (Desk::new(scene)?, fastrand::Rng::with_seed(1));

    for edit in 1..=EDITS {
        let index = random.usize(1..blocks.len());
        desk.frame(|session| {
            let (scene, entity) = (session.scene(), blocks[index]);
            let (block, other) = (scene.require(entity)?, scene.require(blocks[random.usize(..index)])?);
            let operation = match edit % 5 {
                0 => city::turning(scene, &[block], edit),
                1 => Operation::Rename { entity, name: format!("Block {edit}") },
                2 => Operation::Duplicate(vec![entity]),
                3 => deleting(scene, &[block]),
                _ => {
                    let to = scene.anchor(Place::under(other));
                    Operation::Reparent { entities: vec![entity], to, keep_world: true }
                }
            };
            session.select([block]);
            apply(session, operation)
        })?;
        desk.frame(undo)?;
        if edit % (EDITS / 10) == 0 {
            report.memory(&format!("memory_after_{edit}"));
        }
    }
    report.figure("recovery_log", desk.logged_bytes()? as f64 / f64::from(1 << 20), "MiB");
    Ok(())
}
