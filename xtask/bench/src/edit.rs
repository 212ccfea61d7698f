//! The `edit` suite: each case is a whole frame of the [`Desk`], with the hierarchy fully expanded.

use std::time::Duration;

use glam::Vec2;
use maquette_history::{DeletePolicy, Operation};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{EntityId, Place, Scene, SceneRead};
use maquette_session::{Command, EditorSession, Input, PlayState};

use crate::city::{self, City};
use crate::desk::{Desk, apply, deleting, undo};
use crate::measure::{Report, median, middle_of, timed};
use crate::shapes::Shape;
use crate::{Result, ensure};

const RUNS: usize = 50;
/// With the runs that warm up.
const ALL_RUNS: usize = RUNS + RUNS / 5;
const BULK_RUNS: usize = 5;
const LEVEL: &str = "city.scene.ron";

pub fn run(entities: usize, shape: Shape) -> Result {
    let report = Report { suite: "edit", entities };
    let mut scene = Scene::new();
    let mut city = shape.build(&mut scene, entities, Some(MeshRenderer::default()))?;
    let mut desk = Desk::new(scene)?;

    desk.frame(|session| {
        session.with_rows(|rows, _, scene| rows.set_all_expanded(scene, true));
        session.select([city.middle()]);
        Ok(())
    })?;
    ensure(desk.session.hierarchy().len() == desk.session.scene().len(), "the hierarchy is not fully expanded")?;
    let logged = desk.logged_bytes()?;
    single_edits(&mut desk, &city, &report)?;
    ensure(desk.logged_bytes()? > logged, "the edits were not logged")?;
    bulk_edits(&mut desk, shape, &report)?;
    city.roots = shape.blocks(desk.session.scene());
    drags(&mut desk, &city, &report)?;
    files(&mut desk, &report)?;
    pauses(&mut desk, &report)?;
    report.peak_memory();
    Ok(())
}

fn single_edits(desk: &mut Desk, city: &City, report: &Report) -> Result {
    let (scene, middle) = (desk.session.scene(), city.middle());
    let tower = scene.first_child(Some(city.roots[0])).unwrap_or(city.roots[0]);
    let is_leaf = |&id: &EntityId| scene.first_child(Some(id)).is_none();
    let from_middle = city.roots[city.roots.len() / 2..].iter().flat_map(|&root| scene.subtree(root));
    let leaves = Vec::from_iter(from_middle.filter(is_leaf).take(ALL_RUNS));
    ensure(leaves.len() == ALL_RUNS, "the scene is too small for this shape")?;
    let mut case = |name, work: &dyn Fn(&mut EditorSession, usize) -> Result| {
        report.repeated(name, RUNS, |run| desk.frame(|session| work(session, run)))
    };

    case("idle", &|_, _| Ok(()))?;
    case("move_one", &|session, run| apply(session, city::turning(session.scene(), &[middle], run)))?;
    case("undo_move_one", &|session, _| undo(session))?;
    case("rename_one", &|session, run| {
        apply(session, Operation::Rename { entity: session.scene().uuid(middle), name: format!("Block {run}") })
    })?;
    case("reparent_one", &|session, run| {
        let scene = session.scene();
        let to = scene.anchor(Place::under(city.roots[1 + run % 2]));
        apply(session, Operation::Reparent { entities: vec![scene.uuid(tower)], to, keep_world: true })
    })?;
    case("select_one", &|session, run| {
        session.select([leaves[run]]);
        ensure(session.selection().contains(leaves[run]), "nothing was selected")
    })?;
    case("delete_one", &|session, run| apply(session, deleting(session.scene(), &[leaves[run]])))
}

/// Each run is taken back, untimed unless that is a case too.
fn bulk_edits(desk: &mut Desk, shape: Shape, report: &Report) -> Result {
    type Step<'a> = &'a dyn Fn(&mut EditorSession) -> Result;
    let tenth = Vec::from_iter(shape.blocks(desk.session.scene()).into_iter().step_by(10));
    let tenth = Vec::from_iter(tenth.into_iter().map(|id| desk.session.scene().uuid(id)));
    let mut case = |name, work: Step, back: Step, back_name: Option<&str>| -> Result {
        let mut times = Vec::new();
        for _ in 0..BULK_RUNS {
            times.push([timed(|| desk.frame(work))?.1, timed(|| desk.frame(back))?.1]);
        }
        for (step, name) in [name].into_iter().chain(back_name).enumerate() {
            report.figure(name, middle_of(times.iter().map(|pair| pair[step]).collect()), "ms");
        }
        Ok(())
    };
    let select_all = |session: &mut EditorSession| {
        session.run(Command::SelectAll)?;
        ensure(session.selection().len() == session.scene().len(), "not everything was selected")
    };
    let run = |command| move |session: &mut EditorSession| Ok(session.run(command)?);
    let duplicate = |session: &mut EditorSession| apply(session, Operation::Duplicate(tenth.clone()));
    let delete = |session: &mut EditorSession| {
        apply(session, Operation::Delete { entities: tenth.clone(), policy: DeletePolicy::Subtree })
    };

    case("select_all", &select_all, &run(Command::SelectNone), None)?;
    case("duplicate_10pct", &duplicate, &undo, None)?;
    case("delete_10pct", &delete, &undo, Some("undo_delete_10pct"))
}

/// The longest frame from one that starts with `work` until no task is left, and in the one after that.
fn longest_frame(desk: &mut Desk, work: impl FnOnce(&mut EditorSession) -> Result) -> Result<f64> {
    let mut longest = timed(|| desk.frame(work))?.1;
    loop {
        let is_done = desk.session.task().is_none();
        // A window sleeps between frames, and other threads have the cores then.
        std::thread::sleep(Duration::from_millis(16));
        longest = longest.max(timed(|| desk.frame(|_| Ok(())))?.1);
        if is_done {
            return Ok(longest);
        }
    }
}

/// What covers the whole scene, and must not hold up the window for that.
fn pauses(desk: &mut Desk, report: &Report) -> Result {
    desk.session.run_long_commands_as_tasks();
    let run = |command| move |session: &mut EditorSession| Ok(session.run(command)?);
    let filter = |text| {
        move |session: &mut EditorSession| {
            session.start_filtering_rows(text);
            Ok(())
        }
    };
    let mut pause = |name, work: &dyn Fn(&mut Desk) -> Result<f64>| -> Result {
        report.figure(name, median(BULK_RUNS, |_| work(desk))?, "ms");
        Ok(())
    };
    let play = |desk: &mut Desk| {
        let longest = longest_frame(desk, run(Command::Play))?;
        ensure(desk.session.play_state() == PlayState::Playing, "Play did not start").map(|()| longest)
    };

    pause("filter", &|desk| {
        let typing = longest_frame(desk, filter("77"))?;
        let matches = desk.session.hierarchy().len();
        let clearing = longest_frame(desk, filter(""))?;
        ensure((1..desk.session.hierarchy().len()).contains(&matches), "the filter matched nothing, or all")?;
        Ok(typing.max(clearing))
    })?;
    pause("frame_all", &|desk| longest_frame(desk, run(Command::FrameAll)))?;
    pause("play", &|desk| {
        let longest = play(desk)?;
        longest_frame(desk, run(Command::Stop)).map(|_| longest)
    })?;
    pause("stop", &|desk| {
        play(desk)?;
        // So that there is something to take back.
        desk.frame(|session| {
            let block = session.scene().first_child(None).ok_or("the scene is empty")?;
            apply(session, city::turning(session.scene(), &[block], 7))
        })?;
        longest_frame(desk, run(Command::Stop))
    })?;
    pause("save_pause", &|desk| {
        let path = desk.folder.path().join(LEVEL);
        longest_frame(desk, |session| Ok(session.save(Some(&path))?))
    })?;
    pause("place_first", &place_first)
}

/// Opens the level, and at once sets a model down in the middle of the view.
fn place_first(desk: &mut Desk) -> Result<f64> {
    let (level, model) = (desk.folder.path().join(LEVEL), desk.folder.path().join("crate.glb"));
    let mut prop = Scene::new();
    let body = prop.create("Crate")?;
    prop.insert(body, MeshRenderer::default())?;
    maquette_interchange::write(&prop, &model)?;
    desk.frame(|session| {
        session.open_abandoning_edits(&level);
        session.finish_tasks()?;
        session.frame_meshes();
        Ok(())
    })?;
    let entities = desk.session.scene().len();
    let longest = longest_frame(desk, |session| {
        session.start_placing(&model);
        session.place_at(Vec2::new(640.0, 540.0));
        Ok(())
    })?;
    desk.session.stop_placing();
    ensure(desk.session.scene().len() > entities, "nothing was placed").map(|()| longest)
}

/// Selects every block, moves them by the middle of the gizmo, and turns them by a ring.
fn drags(desk: &mut Desk, city: &City, report: &Report) -> Result {
    desk.frame(|session| {
        session.select(city.roots.iter().copied());
        Ok(session.run(Command::Frame)?)
    })?;
    desk.session.update(10.0);
    for (case, tool, label) in [("drag_all", Command::Translate, "Move"), ("turn_all", Command::Rotate, "Rotate")] {
        desk.frame(|session| Ok(session.run(tool)?))?;
        let (gizmo, viewport) = (desk.session.gizmo().ok_or("there is no gizmo")?, desk.session.viewport());
        let middle = viewport.project(gizmo.origin()).ok_or("the gizmo is out of view")?;
        let mut outwards = (0..200).map(|step| middle + Vec2::X * step as f32);
        let at = outwards.find(|&at| gizmo.hit(viewport, at).is_some()).ok_or("no handle was found")?;
        let depth = desk.session.history().undo_depth();
        let mut input = |input| {
            desk.frame(|session| {
                session.input(input);
                Ok(())
            })
        };
        let along = |run: usize| at - Vec2::splat(5.0 + run as f32);
        report.once(&format!("{case}_press"), || input(Input::PointerDown(at.into())))?;
        report.repeated(case, 10, |run| input(Input::PointerMove(along(run).into())))?;
        report.once(&format!("{case}_release"), || input(Input::PointerUp(along(11).into())))?;
        ensure(desk.session.history().label(depth).is_some_and(|done| done.starts_with(label)), "nothing was dragged")?;
        desk.frame(undo)?;
    }
    Ok(())
}

fn files(desk: &mut Desk, report: &Report) -> Result {
    let (path, entities) = (desk.folder.path().join(LEVEL), desk.session.scene().len());
    let mut save = || Ok(desk.session.save(Some(&path)).and_then(|()| desk.session.finish_tasks())?);
    report.figure("save", median(BULK_RUNS, |_| Ok(timed(&mut save)?.1))?, "ms");
    let open = |_| {
        desk.session.new_scene();
        desk.frame(|_| Ok(()))?;
        let open = || {
            desk.session.open(&path);
            Ok(desk.session.finish_tasks()?)
        };
        Ok(timed(open)?.1)
    };
    report.figure("open", median(BULK_RUNS, open)?, "ms");
    ensure(desk.session.scene().len() == entities, "the file lost entities")
}
