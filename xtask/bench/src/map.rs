//! The `map` suite: opening a Quake map, beside opening the same geometry as `.glb`.
//!
//! Each opening is in a session of its own with the recovery log on, and lasts until its first snapshot is written.

use std::hint::black_box;
use std::path::Path;

use maquette_interchange::Progress;
use maquette_scene::components::{Brush, MeshRenderer};
use maquette_scene::{Registry, Scene};
use maquette_session::EditorSession;
use maquette_snapshot::{Snapshot, Stamp};
use maquette_viewport::Placement;

use crate::measure::{Report, median, timed};
use crate::{Result, ensure};

const RUNS: usize = 7;

pub fn run(map: &Path) -> Result {
    let folder = tempfile::tempdir()?;
    let [glb, saved] = ["level.glb", "level.scene.ron"].map(|name| folder.path().join(name));
    let scene = maquette_interchange::open(map, &Registry::new().into(), &Progress::new())?.scene;
    maquette_interchange::write(&scene, &glb)?;
    maquette_interchange::write(&scene, &saved)?;

    let mut report = Report { suite: "map", entities: 0 };
    scene.for_each::<Brush>(|_, _| report.entities += 1);
    ensure(report.entities > 0, "the map has no brushes")?;

    let time_of = |path: &Path| median(RUNS, |_| time_opening(path, folder.path(), triangles(&scene)));
    let (as_map, as_glb) = (time_of(map)?, time_of(&glb)?);
    report.figure("open_map", as_map, "ms");
    report.figure("open_glb", as_glb, "ms");
    report.figure("open_saved_scene", time_of(&saved)?, "ms");
    report.figure("map_over_glb", as_map / as_glb, "times");
    Ok(())
}

fn time_opening(path: &Path, scratch: &Path, expected_triangles: usize) -> Result<f64> {
    let mut session = EditorSession::default();
    session.keep_recovery_logs(scratch.join("logs"));
    session.place_viewport(Placement::sized(1280.0, 1080.0))?;
    let mut snapshot = Snapshot::default();
    let ((), time) = timed(|| {
        session.open(path);
        session.finish_tasks()?;
        session.update(1.0 / 60.0);
        black_box(session.write_snapshot(Stamp { sequence: 1, acknowledged: 0 }, &mut snapshot));
        Ok(())
    })?;
    ensure(triangles(session.scene()) == expected_triangles, "the geometry is not the map's")?;
    Ok(time)
}

fn triangles(scene: &Scene) -> usize {
    let mut count = 0;
    scene.for_each::<MeshRenderer>(|_, renderer| {
        count += scene.assets().mesh_or_placeholder(renderer.mesh).triangle_count();
    });
    count
}
