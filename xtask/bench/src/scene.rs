//! The `scene` suite: an edit, propagation and the draining of the journal, with the `scene` crate alone.

use std::hint::black_box;

use maquette_scene::{Scene, SceneRead};

use crate::measure::Report;
use crate::shapes::Shape;
use crate::{Result, city, ensure};

const RUNS: usize = 50;

pub fn run(entities: usize, shape: Shape) -> Result {
    let report = Report { suite: "scene", entities };
    let mut scene = Scene::new();
    let city = report.once("build", || edit(&mut scene, |scene| shape.build(scene, entities, None)))?;

    for (case, roots) in city.moves() {
        report.repeated(case, RUNS, |run| edit(&mut scene, |scene| city::turn(scene, &roots, run)))?;
    }

    let tower = scene.first_child(Some(city.roots[0])).unwrap_or(city.roots[0]);
    report.repeated("reparent_one", RUNS, |run| {
        edit(&mut scene, |scene| Ok(scene.set_parent(tower, Some(city.roots[1 + run % 2]))?))
    })?;

    let (tenth, before) = (Vec::from_iter(shape.blocks(&scene).into_iter().step_by(10)), scene.len());
    report.once("delete_10pct", || {
        edit(&mut scene, |scene| Ok(tenth.iter().try_for_each(|&root| scene.destroy(root))?))
    })?;
    ensure(scene.len() < before, "nothing was deleted")?;
    report.peak_memory();
    Ok(())
}

fn edit<T>(scene: &mut Scene, change: impl FnOnce(&mut Scene) -> Result<T>) -> Result<T> {
    let result = change(scene)?;
    scene.propagate();
    black_box(scene.take_changes());
    Ok(result)
}
