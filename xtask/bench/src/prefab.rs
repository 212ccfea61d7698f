//! The `prefab` suite: a level of instances of one ten-entity prefab, beside the same entities written flat.

use std::path::Path;

use glam::Vec3;
use maquette_history::{History, Operation};
use maquette_interchange::{Progress, open};
use maquette_scene::components::{MeshRenderer, PointLight};
use maquette_scene::file::{self, Document};
use maquette_scene::prefab::Unpack;
use maquette_scene::{Place, Scene, SceneRead, Transform};

use crate::measure::{Report, median, timed};
use crate::{Result, ensure};

const RUNS: usize = 5;
const PARTS: usize = 10;
const EDITS: usize = 1000;

pub fn run(entities: usize) -> Result {
    let report = Report { suite: "prefab", entities };
    let folder = tempfile::tempdir()?;
    let [torch_path, linked_path, flat_path] =
        ["torch", "linked", "flat"].map(|name| folder.path().join(format!("{name}.scene.ron")));
    let instances = entities.div_ceil(PARTS);

    let mut torch = Scene::new();
    let root = torch.create("Torch")?;
    for part in 1..PARTS {
        let id = torch.create_at(Place::under(root), &format!("Part {part}"), Transform::at(Vec3::Y * part as f32))?;
        torch.insert(id, MeshRenderer::default())?;
    }
    let flame = torch.last_child(Some(root)).ok_or("the torch has no parts")?;
    torch.insert(flame, PointLight::default())?;
    file::save(&torch, &torch_path)?;

    let mut level = Scene::new();
    let prefab = level.set_prefab(&torch_path, Document::of(&torch))?;
    for index in 0..instances {
        let position = Vec3::new((index % 300) as f32, 0.0, (index / 300) as f32) * 2.5;
        level.instantiate(prefab, Place::ROOT, Transform::at(position))?;
    }
    file::save(&level, &linked_path)?;
    let mut flat = Scene::new();
    flat.restore(&level.capture_unpacked(&Vec::from_iter(level.roots()), Unpack::All)?)?;
    file::save(&flat, &flat_path)?;

    let pair = |case: &str, [linked, flat]: [f64; 2], unit: &str| {
        report.figure(case, linked, unit);
        report.figure(&format!("{case}_flat"), flat, unit);
        report.figure(&format!("{case}_over_flat"), linked / flat, "ratio");
    };
    let megabytes = |path: &Path| std::fs::metadata(path).map(|metadata| metadata.len() as f64 / 1e6);
    pair("file", [megabytes(&linked_path)?, megabytes(&flat_path)?], "MB");
    pair("open", [opening(&linked_path, level.len())?, opening(&flat_path, level.len())?], "ms");
    pair("save", [saving(&level, &linked_path)?, saving(&flat, &flat_path)?], "ms");
    pair("edit", [editing(&mut level)?, editing(&mut flat)?], "ms");
    drop(flat);

    // Each through to the journal, as a frame of editing the prefab in place would.
    let mut follow = |case: &str, change: &dyn Fn(&mut Scene, f32) -> Result| {
        report.repeated(case, RUNS, |run| {
            change(&mut torch, run as f32 + 100.0)?;
            level.set_prefab(&torch_path, Document::of(&torch))?;
            ensure(
                level.take_changes().len() >= instances.saturating_sub(EDITS),
                "the change did not reach every instance",
            )
        })
    };
    follow("follow_field", &|torch, range| Ok(torch.update(flame, |light: &mut PointLight| light.range = range)?))?;
    follow("follow_move", &|torch, height| Ok(torch.set_transform(flame, Transform::at(Vec3::Y * height))?))?;
    follow("follow_new_child", &|torch, _| {
        Ok(torch.create_at(Place::under(root), "New", Transform::IDENTITY).map(drop)?)
    })?;
    report.peak_memory();
    Ok(())
}

fn opening(path: &Path, entities: usize) -> Result<f64> {
    median(RUNS, |_| {
        let (opened, time) = timed(|| Ok(open(path, &Default::default(), &Progress::new())?))?;
        ensure(opened.scene.len() == entities, "the file lost entities").map(|()| time)
    })
}

fn saving(scene: &Scene, path: &Path) -> Result<f64> {
    median(RUNS, |_| Ok(timed(|| Ok(file::save(scene, path)?))?.1))
}

/// The time to set one field of one torch's flame, which in an instance is an override.
fn editing(scene: &mut Scene) -> Result<f64> {
    let flames = Vec::from_iter(scene.roots().filter_map(|root| scene.last_child(Some(root))).take(EDITS));
    let mut history = History::new();
    scene.take_changes();
    median(flames.len(), |run| {
        let operation =
            Operation::set([scene.uuid(flames[run % flames.len()])], "point_light.intensity", run as f64 + 50.0);
        let (changes, time) = timed(|| {
            history.apply(scene, operation)?;
            Ok(scene.take_changes())
        })?;
        ensure(!changes.is_empty(), "the edit changed nothing").map(|()| time)
    })
}
