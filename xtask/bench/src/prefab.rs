//! The `prefab` suite: a level of instances of one ten-entity prefab, beside the same entities written flat.
//!
//! `follow_*` and `move_all` use the `scene` crate alone, as the `scene` suite does. The other cases go through the
//! editor's session, and each edit is a whole frame of the [`Desk`].

use std::path::{Path, PathBuf};

use glam::Vec3;
use maquette_history::{Operation, OverrideChoice};
use maquette_scene::components::{MeshRenderer, PointLight};
use maquette_scene::file::{self, Document};
use maquette_scene::prefab::Unpack;
use maquette_scene::{EntityId, Flags, Place, Scene, SceneRead, Transform};

use crate::city::{self, City};
use crate::desk::{Desk, apply};
use crate::measure::{Report, median, timed};
use crate::{Result, ensure};

const RUNS: usize = 5;
const EDIT_RUNS: usize = 50;
const PARTS: usize = 10;
const RANGE: &str = "point_light.range";

/// The files of the suite.
struct Levels {
    torch: PathBuf,
    linked: PathBuf,
    flat: PathBuf,
}

pub fn run(entities: usize) -> Result {
    let report = Report { suite: "prefab", entities };
    let folder = tempfile::tempdir()?;
    let [torch, linked, flat] = ["torch", "linked", "flat"].map(|name| folder.path().join(format!("{name}.scene.ron")));
    let levels = Levels { torch, linked, flat };

    let (mut torch, mut level) = write_levels(&levels, entities)?;
    follow(&mut torch, &mut level, &levels.torch, &report)?;
    drop(level);

    let megabytes = |path: &Path| std::fs::metadata(path).map(|metadata| metadata.len() as f64 / 1e6);
    let sizes = [megabytes(&levels.linked)?, megabytes(&levels.flat)?];
    compare(&report, "file", sizes, "MB");

    let mut desk = Desk::new(Scene::new())?;
    let flat = open_save_and_edit(&mut desk, &levels.flat, entities)?;
    let linked = open_save_and_edit(&mut desk, &levels.linked, entities)?;
    for (index, case) in ["open", "save", "edit"].into_iter().enumerate() {
        compare(&report, case, [linked[index], flat[index]], "ms");
    }
    change_the_prefab(&mut desk, &report)?;
    report.peak_memory();
    Ok(())
}

fn compare(report: &Report, case: &str, [linked, flat]: [f64; 2], unit: &str) {
    report.figure(case, linked, unit);
    report.figure(&format!("{case}_flat"), flat, unit);
    report.figure(&format!("{case}_over_flat"), linked / flat, "ratio");
}

/// Returns the prefab and the level of its instances.
fn write_levels(levels: &Levels, entities: usize) -> Result<(Scene, Scene)> {
    let mut torch = Scene::new();
    let root = torch.create("Torch")?;
    for part in 1..PARTS {
        let id = torch.create_at(Place::under(root), &format!("Part {part}"), Transform::at(Vec3::Y * part as f32))?;
        torch.insert(id, MeshRenderer::default())?;
    }
    torch.insert(flame_of(&torch, root), PointLight::default())?;
    file::save(&torch, &levels.torch)?;

    let mut level = Scene::new();
    let prefab = level.set_prefab(&levels.torch, Document::of(&torch))?;
    for index in 0..entities / PARTS {
        let position = Vec3::new((index % 300) as f32, 0.0, (index / 300) as f32) * 2.5;
        let root = level.instantiate(prefab, Place::ROOT, Transform::at(position))?;
        // As the window places them.
        level.set_name(root, &format!("Torch {}", index + 1))?;
        level.set_flags(root, Flags::DEFAULT.with_group(true))?;
    }
    file::save(&level, &levels.linked)?;

    let mut flat = Scene::new();
    flat.restore(&level.capture_unpacked(&Vec::from_iter(level.roots()), Unpack::All)?)?;
    file::save(&flat, &levels.flat)?;
    Ok((torch, level))
}

fn flame_of(scene: &Scene, torch: EntityId) -> EntityId {
    scene.last_child(Some(torch)).expect("a torch has parts")
}

/// Changes the prefab, and takes that through every instance, propagation and the journal.
fn follow(torch: &mut Scene, level: &mut Scene, path: &Path, report: &Report) -> Result {
    let move_all = moving_all(report.entities)?;
    report.figure("move_all", move_all, "ms");

    let root = torch.first_child(None).ok_or("the prefab is empty")?;
    let flame = flame_of(torch, root);
    let instances = level.instances().count();
    level.take_changes();
    let mut case = |name: &str, change: &dyn Fn(&mut Scene, f32) -> Result| -> Result {
        let time = median(RUNS, |run| {
            let (changes, time) = timed(|| {
                change(torch, run as f32 + 100.0)?;
                level.set_prefab(path, Document::of(torch))?;
                level.propagate();
                Ok(level.take_changes())
            })?;
            ensure(changes.len() >= instances, "the change did not reach every instance").map(|()| time)
        })?;
        report.figure(name, time, "ms");
        report.figure(&format!("{name}_over_move_all"), time / move_all, "ratio");
        Ok(())
    };
    case("follow_field", &|torch, range| Ok(torch.update(flame, |light: &mut PointLight| light.range = range)?))?;
    case("follow_move", &|torch, height| Ok(torch.set_transform(flame, Transform::at(Vec3::Y * height))?))?;
    case("follow_new_child", &|torch, _| {
        Ok(torch.create_at(Place::under(root), "New", Transform::IDENTITY).map(drop)?)
    })
}

/// The `scene` suite's `move_all`, in the same run.
fn moving_all(entities: usize) -> Result<f64> {
    let mut scene = Scene::new();
    let city = City::build(&mut scene, entities, None)?;
    median(EDIT_RUNS, |run| {
        let (_, time) = timed(|| {
            city::turn(&mut scene, &city.roots, run)?;
            scene.propagate();
            Ok(scene.take_changes())
        })?;
        Ok(time)
    })
}

/// The times to open a level, to save it, and to set a field of one flame, which in an instance is an override.
fn open_save_and_edit(desk: &mut Desk, path: &Path, entities: usize) -> Result<[f64; 3]> {
    let open = median(RUNS, |_| {
        desk.session.abandon_edits();
        desk.session.new_scene();
        desk.frame(|_| Ok(()))?;
        let ((), time) = timed(|| {
            desk.session.open(path);
            Ok(desk.session.finish_tasks()?)
        })?;
        ensure(desk.session.scene().len() == entities, "the file lost entities").map(|()| time)
    })?;
    let save = median(RUNS, |_| {
        let ((), time) = timed(|| {
            desk.session.save(None)?;
            Ok(desk.session.finish_tasks()?)
        })?;
        Ok(time)
    })?;

    let scene = desk.session.scene();
    let flames = Vec::from_iter(scene.roots().take(2 * EDIT_RUNS).map(|root| flame_of(scene, root)));
    let edit = median(EDIT_RUNS, |run| {
        let flame = flames[run % flames.len()];
        desk.frame(|session| {
            session.select([flame]);
            Ok(())
        })?;
        let operation = Operation::set([desk.session.scene().uuid(flame)], "point_light.intensity", run as f64 + 50.0);
        Ok(timed(|| desk.frame(|session| apply(session, operation)))?.1)
    })?;
    Ok([open, save, edit])
}

/// The two ways in which the editor changes a prefab, in the level of instances that is open.
fn change_the_prefab(desk: &mut Desk, report: &Report) -> Result {
    let scene = desk.session.scene();
    let [first, last] = [scene.first_child(None), scene.last_child(None)].map(|root| root.expect("there are torches"));
    let [edited, watched] = [first, last].map(|root| scene.uuid(flame_of(scene, root)));
    let has_followed = |desk: &Desk, range: f32| {
        let scene = desk.session.scene();
        let light = scene.get::<PointLight>(scene.require(watched)?);
        ensure(light.is_some_and(|light| light.range == range), "the last instance did not follow")
    };

    let applying = median(RUNS, |run| {
        let range = run as f32 + 20.0;
        desk.frame(|session| apply(session, Operation::set([edited], RANGE, range)))?;
        let operation = Operation::ApplyOverrides(OverrideChoice::of([edited]).at(RANGE));
        let ((), time) = timed(|| desk.frame(|session| apply(session, operation)))?;
        has_followed(desk, range).map(|()| time)
    })?;
    report.figure("apply_field", applying, "ms");

    report.once("enter", || {
        desk.frame(|session| {
            session.edit_prefab(edited)?;
            Ok(session.finish_tasks()?)
        })
    })?;
    let scene = desk.session.scene();
    let flame = scene.uuid(flame_of(scene, scene.first_child(None).ok_or("the prefab is empty")?));
    let mut range = 40.0;
    report.repeated("edit_in_place", RUNS, |_| {
        range += 1.0;
        desk.frame(|session| apply(session, Operation::set([flame], RANGE, range)))
    })?;
    report.once("leave", || desk.frame(|session| Ok(session.close_prefab(true)?)))?;
    has_followed(desk, range)
}
