//! The `merge` suite: whole merges and diffs from files to a file, beside opening the same scene in the editor.

use std::path::Path;

use glam::Vec3;
use maquette_merge::{diff_files, merge_files};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Place, Scene, SceneRead, Transform, file};
use maquette_session::EditorSession;

use crate::city::{self, City};
use crate::measure::{Report, median, timed};
use crate::{Result, ensure};

const RUNS: usize = 5;

pub fn run(entities: usize) -> Result {
    let (report, folder) = (Report { suite: "merge", entities }, tempfile::tempdir()?);
    let [base, ours, theirs, output] =
        ["base", "ours", "theirs", "out"].map(|name| folder.path().join(format!("{name}.scene.ron")));
    let mut scene = Scene::new();
    City::build(&mut scene, entities, Some(MeshRenderer::default()))?;
    file::save(&scene, &base)?;
    let registry = scene.registry().clone();
    let edit = |path: &Path, work: &dyn Fn(&mut Scene) -> Result| -> Result {
        let mut scene = file::load(&base, &registry, &Default::default())?.scene;
        work(&mut scene)?;
        Ok(file::save(&scene, path).map(drop)?)
    };

    let open = median(RUNS, |_| {
        let mut session = EditorSession::default();
        let ((), time) = timed(|| {
            session.open(&base);
            Ok(session.finish_tasks()?)
        })?;
        ensure(session.scene().len() == entities, "the file lost entities").map(|()| time)
    })?;
    report.figure("open", open, "ms");
    let merge = |case: &str, conflicts: usize| -> Result {
        let time = median(RUNS, |_| {
            let (merged, time) = timed(|| Ok(merge_files(&base, &ours, &theirs, &output, &registry)?))?;
            ensure(merged.conflicts().len() == conflicts, "the merge found other conflicts than were made")
                .map(|()| time)
        })?;
        report.figure(case, time, "ms");
        report.figure(&format!("{case}_over_open"), time / open, "ratio");
        Ok(())
    };

    edit(&ours, &|scene| days_work(scene, 0))?;
    edit(&theirs, &|scene| days_work(scene, 1))?;
    merge("merge", 0)?;
    report
        .repeated("diff", RUNS, |_| ensure(!diff_files(&base, &output, &registry)?.is_empty(), "the diff is empty"))?;

    let each = |step: usize, change: fn(Transform) -> Transform| {
        move |scene: &mut Scene| -> Result {
            let ids = Vec::from_iter(scene.entities().step_by(step));
            Ok(ids.into_iter().try_for_each(|id| scene.set_transform(id, change(scene.transform(id))))?)
        }
    };
    edit(&ours, &each(1, |transform| transform.with_scale(Vec3::splat(2.0))))?;
    edit(&theirs, &each(1, |transform| transform.with_rotation(Vec3::Y)))?;
    merge("merge_all_edited", 0)?;
    edit(&theirs, &each(100, |transform| transform.with_scale(Vec3::splat(3.0))))?;
    merge("merge_1pct_conflicts", entities / 100)?;
    report.peak_memory();
    Ok(())
}

/// In every tenth block, from the `first`: turns it, deletes a tower, moves one to the front and adds a child.
fn days_work(scene: &mut Scene, first: usize) -> Result {
    let blocks = Vec::from_iter(scene.roots().skip(first).step_by(10));
    city::turn(scene, &blocks, first)?;
    for block in blocks {
        let towers = Vec::from_iter(scene.children(block));
        scene.destroy(towers[3])?;
        scene.reorder(towers[6], Place { parent: Some(block), before: Some(towers[0]) })?;
        scene.create_at(Place::under(towers[1]), "Flag", Transform::IDENTITY)?;
    }
    Ok(())
}
