//! The main thread's whole frame: the transaction with its recovery log, propagation, the snapshot, and the hierarchy
//! and the inspector, laid out and tessellated. Nothing is drawn.

use std::hint::black_box;

use editor_app::panels::{HierarchyPanel, InspectorPanel};
use maquette_history::{DeletePolicy, Operation};
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_session::{EditorSession, Severity};
use maquette_snapshot::{Snapshot, Stamp};
use maquette_viewport::Placement;
use tempfile::TempDir;

use crate::{Result, ensure};

const RECOVERY: &str = "recovery";

pub struct Desk {
    pub session: EditorSession,
    /// Holds the recovery logs.
    pub folder: TempDir,
    context: egui::Context,
    hierarchy: HierarchyPanel,
    inspector: InspectorPanel,
    snapshot: Snapshot,
}

impl Desk {
    pub fn new(scene: Scene) -> Result<Self> {
        let mut desk = Self {
            session: EditorSession::default(),
            folder: tempfile::tempdir()?,
            context: egui::Context::default(),
            hierarchy: HierarchyPanel::default(),
            inspector: InspectorPanel::default(),
            snapshot: Snapshot::default(),
        };
        editor_app::theme::install(&desk.context);
        desk.session.keep_recovery_logs(desk.folder.path().join(RECOVERY));
        desk.session.open_untitled(scene);
        desk.frame(|session| Ok(session.place_viewport(Placement::sized(1280.0, 1080.0))?))?;
        Ok(desk)
    }

    /// The size of the recovery log.
    pub fn logged_bytes(&self) -> Result<u64> {
        self.folder.path().join(RECOVERY).read_dir()?.map(|entry| Ok(entry?.metadata()?.len())).sum()
    }

    /// One frame that starts with `edit`, beside a render thread that keeps up.
    pub fn frame(&mut self, edit: impl FnOnce(&mut EditorSession) -> Result) -> Result {
        let Self { session, context, hierarchy, inspector, snapshot, .. } = self;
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

pub fn deleting(scene: &Scene, ids: &[EntityId]) -> Operation {
    Operation::Delete { entities: ids.iter().map(|&id| scene.uuid(id)).collect(), policy: DeletePolicy::Subtree }
}

pub fn apply(session: &mut EditorSession, operation: Operation) -> Result {
    ensure(session.apply(operation)?.changed, "an edit changed nothing")
}

pub fn undo(session: &mut EditorSession) -> Result {
    ensure(session.undo()?.changed, "there was nothing to undo")
}
