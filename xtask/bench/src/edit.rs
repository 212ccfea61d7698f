//! The `edit` suite: the main thread's whole frame. That is the transaction with its recovery log, propagation, the
//! snapshot, and the fully expanded hierarchy and the inspector, laid out and tessellated. Nothing is drawn.

use std::hint::black_box;

use editor_app::panels::{HierarchyPanel, InspectorPanel};
use maquette_history::{DeletePolicy, Operation};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{EntityId, Place, Scene, SceneRead};
use maquette_session::{Command, EditorSession, Severity};
use maquette_snapshot::{Snapshot, Stamp};

use crate::city::{self, City};
use crate::measure::{Report, median, timed};
use crate::{Result, ensure};

const RUNS: usize = 50;
const BULK_RUNS: usize = 3;

#[derive(Default)]
struct Desk {
    session: EditorSession,
    context: egui::Context,
    hierarchy: HierarchyPanel,
    inspector: InspectorPanel,
    snapshot: Snapshot,
}

pub fn run(entities: usize) -> Result {
    let report = Report { suite: "edit", entities };
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("city.scene.ron");
    let mut desk = Desk::default();
    editor_app::theme::install(&desk.context);

    let mut scene = Scene::new();
    let mut city = City::build(&mut scene, entities, Some(MeshRenderer::default()))?;
    desk.frame(|session| Ok(session.open_untitled(scene)?))?;
    desk.session.keep_recovery_logs(folder.path().join("recovery"));
    report.once("save", || Ok(desk.session.save(Some(&path)).and_then(|()| desk.session.finish_tasks())?))?;
    desk.frame(|session| Ok(session.new_scene()?))?;
    report.once("open", || {
        desk.session.open(&path);
        Ok(desk.session.finish_tasks()?)
    })?;
    ensure(desk.session.scene().len() == entities, "the file lost entities")?;
    city.roots = desk.session.scene().roots().collect();

    desk.frame(|session| {
        session.with_rows(|rows, _, scene| rows.set_all_expanded(scene, true));
        session.select([city.middle()]);
        Ok(())
    })?;
    ensure(desk.session.hierarchy().len() == entities, "the hierarchy is not fully expanded")?;
    single_edits(&mut desk, &city, &report)?;
    bulk_edits(&mut desk, &city, &report)?;
    report.peak_memory();
    Ok(())
}

fn single_edits(desk: &mut Desk, city: &City, report: &Report) -> Result {
    let (scene, middle) = (desk.session.scene(), city.middle());
    let tower = scene.first_child(Some(city.roots[0])).ok_or("a block has towers")?;
    let is_leaf = |&id: &EntityId| scene.first_child(Some(id)).is_none();
    let leaves = Vec::from_iter(scene.descendants(middle).filter(is_leaf));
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
        Ok(())
    })?;
    case("delete_one", &|session, run| apply(session, deleting(session.scene(), &[leaves[run]])))
}

/// Each run is taken back, untimed unless that is a case too.
fn bulk_edits(desk: &mut Desk, city: &City, report: &Report) -> Result {
    type Step<'a> = &'a dyn Fn(&mut EditorSession) -> Result;
    let mut case = |name, work: Step, back: Step, back_name: Option<&str>| -> Result {
        let mut times = Vec::new();
        for _ in 0..BULK_RUNS {
            times.push([timed(|| desk.frame(work))?.1, timed(|| desk.frame(back))?.1]);
        }
        for (step, name) in [name].into_iter().chain(back_name).enumerate() {
            report.figure(name, median(BULK_RUNS, |run| Ok(times[run][step]))?, "ms");
        }
        Ok(())
    };
    let select_all = |session: &mut EditorSession| {
        session.run(Command::SelectAll)?;
        ensure(session.selection().len() == session.scene().len(), "not everything was selected")
    };
    let filter = |text| {
        move |session: &mut EditorSession| {
            session.filter_rows(text);
            ensure(!session.hierarchy().is_empty(), "the filter matched nothing")
        }
    };
    let tenth = city.every(10);
    let duplicate = |session: &mut EditorSession| {
        apply(session, Operation::Duplicate(tenth.iter().map(|&root| session.scene().uuid(root)).collect()))
    };
    // Undoing a deletion brings the blocks back under other ids.
    let delete = |session: &mut EditorSession| {
        apply(session, deleting(session.scene(), &Vec::from_iter(session.scene().roots().step_by(10))))
    };

    case("select_all", &select_all, &|session| Ok(session.run(Command::SelectNone)?), None)?;
    case("filter", &filter("77"), &filter(""), None)?;
    case("duplicate_10pct", &duplicate, &undo, None)?;
    case("delete_10pct", &delete, &undo, Some("undo_delete_10pct"))
}

fn deleting(scene: &Scene, ids: &[EntityId]) -> Operation {
    Operation::Delete { entities: ids.iter().map(|&id| scene.uuid(id)).collect(), policy: DeletePolicy::Subtree }
}

fn apply(session: &mut EditorSession, operation: Operation) -> Result {
    ensure(session.apply(operation)?.changed, "an edit changed nothing")
}

fn undo(session: &mut EditorSession) -> Result {
    ensure(session.undo()?.changed, "there was nothing to undo")
}

impl Desk {
    /// One frame that starts with `edit`, beside a render thread that keeps up.
    fn frame(&mut self, edit: impl FnOnce(&mut EditorSession) -> Result) -> Result {
        let Self { session, context, hierarchy, inspector, snapshot } = self;
        edit(session)?;
        session.update(1.0 / 60.0);

        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1920.0, 1080.0)));
        let mut output = context.run_ui(egui::RawInput { screen_rect, ..Default::default() }, |ui| {
            egui::Panel::left("hierarchy").exact_size(300.0).show(ui, |ui| hierarchy.ui(ui, session));
            egui::Panel::right("inspector").exact_size(340.0).show(ui, |ui| inspector.ui(ui, session));
        });
        output.textures_delta.clear();
        black_box(context.tessellate(output.shapes, output.pixels_per_point));

        let last = snapshot.stamp.sequence;
        black_box(session.write_snapshot(Stamp { sequence: last + 1, acknowledged: last }, snapshot));
        match session.take_notices().into_iter().find(|notice| notice.severity > Severity::Info) {
            Some(notice) => Err(notice.text.into()),
            None => Ok(()),
        }
    }
}
