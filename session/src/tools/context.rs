//! What a tool can see and do.

use std::fmt::Display;
use std::path::Path;

use glam::{Vec2, Vec3};
use maquette_assets::{Aabb, AssetId, Hold};
use maquette_gizmo::{Gizmo, Settings, Snap};
use maquette_history::{FaceOf, Operation, Outcome};
use maquette_interchange::{Abilities, Model};
use maquette_picking::PickQuery;
use maquette_scene::prefab::Unpack;
use maquette_scene::{EntityId, Scene, Subtrees, Transform, Uuid};
use maquette_selection::{SelectMode, SelectionModel};
use maquette_viewport::{Ray, Viewport};

use super::{Press, Tool};
use crate::instances::placing;
use crate::picks::Purpose;
use crate::tasks::aside::Pass;
use crate::{Depth, EditorSession, Modifiers, Pointer, Preferences, SessionError, Severity, SurfacePoint, TaskKind};

/// The editor, as a [`Tool`] sees it.
///
/// A tool edits at once with [`apply`](Self::apply), or shows a [`preview`](Self::preview) that it later
/// [commits](Self::commit). The editor takes a preview back whenever it [interrupts](Tool::cancel) the tool.
pub struct ToolContext<'a> {
    pub(super) session: &'a mut EditorSession,
}

impl<'a> ToolContext<'a> {
    pub(super) fn new(session: &'a mut EditorSession) -> Self {
        Self { session }
    }

    /// The scene, with the tool's preview in it.
    pub fn scene(&self) -> &Scene {
        self.session.scene()
    }

    /// What is selected, and the entity that is highlighted under the pointer.
    pub fn selection(&self) -> &SelectionModel {
        self.session.selection()
    }

    /// See [`EditorSession::chosen_faces`].
    pub fn chosen_faces(&self) -> Vec<FaceOf> {
        self.session.chosen_faces()
    }

    /// See [`EditorSession::choose_faces`].
    pub fn choose_faces(&mut self, faces: Vec<FaceOf>) {
        self.session.choose_faces(faces);
    }

    /// The view that has the pointer, which turns window positions into rays and back.
    pub fn viewport(&self) -> &Viewport {
        self.session.views.viewport(self.session.views.pointed())
    }

    /// The user's settings.
    pub fn preferences(&self) -> &Preferences {
        self.session.preferences()
    }

    /// The toolbar's snapping, which all tools share.
    pub fn snap(&self) -> Snap {
        self.session.tools.snap()
    }

    /// The pointer, if it is over the view's image and no other tool has it.
    pub fn pointer(&self) -> Option<Pointer> {
        let pointer = self.session.tools.pointer();
        let is_free = pointer.is_over && !self.session.tools.is_busy();
        (is_free && self.is_in_view(pointer.latest.at)).then_some(pointer.latest)
    }

    /// The nearest mesh that is shown at a window position, locked or not.
    pub fn surface_at(&mut self, at: Vec2) -> Option<SurfacePoint> {
        self.surface_along(self.viewport().ray(at), |_| false)
    }

    /// The first mesh that is shown along a ray, passing through the entities for which `is_skipped` holds and all
    /// below them. Skip what the tool is previewing, or it will land on itself.
    pub fn surface_along(&mut self, ray: Ray, is_skipped: impl Fn(EntityId) -> bool) -> Option<SurfacePoint> {
        self.session.surface_along(ray, is_skipped)
    }

    /// Where something lands that is set down along a ray: on a [surface](Self::surface_along), or else on the grid, or
    /// failing both in mid-air.
    pub fn landing(&mut self, ray: Ray, is_skipped: impl Fn(EntityId) -> bool) -> SurfacePoint {
        self.session.landing(ray, is_skipped)
    }

    /// With snapping on, slides a position along a surface to the nearest step of the grid.
    pub fn snapped_along(&self, surface: SurfacePoint, position: Vec3) -> Vec3 {
        self.session.snapped_along(surface, position)
    }

    /// The point that a click at a window position means: on a surface or else on the grid, and snapped.
    pub fn spot_at(&mut self, at: Vec2) -> Option<Vec3> {
        self.session.spot_at(at)
    }

    /// The world bounds of what an entity and its descendants draw, if they draw anything.
    pub fn drawn_bounds(&self, root: EntityId) -> Option<Aabb> {
        self.session.drawn_bounds(root)
    }

    /// A name for a new last child of `parent`, or a new root: `stem`, with a number if its siblings call for one.
    pub fn numbered(&self, parent: Option<EntityId>, stem: &str) -> String {
        self.session.numbered(parent, stem)
    }

    /// Reads a scene or model file in a task, and hands it as a prefab to the tool of type `T`, whether or not that is
    /// still active. It stays loaded while the hold is kept, until the scene is reloaded or replaced. If it can't be
    /// read, the user is told instead.
    pub fn load_prefab<T: Tool>(
        &mut self,
        path: &Path,
        deliver: impl FnOnce(&mut T, Hold, &mut ToolContext<'_>) -> Result<(), SessionError> + Send + 'static,
    ) {
        self.session.measure_surfaces_ahead();
        self.session.start_loading_prefab(path, move |session, prefab| {
            session.use_tool(|tool: &mut T, context| deliver(tool, prefab, context));
            Ok(())
        });
    }

    /// The operation that adds an instance of a loaded prefab at a pose in the world, as the editor's own tools do: as
    /// a numbered root, which a click selects whole.
    pub fn instance_at(&self, prefab: AssetId, pose: Transform) -> Result<Operation, SessionError> {
        let mut instance = self.session.new_instance(prefab, true)?;
        instance.set_transform(0, pose)?;
        let name = self.numbered(None, instance.row(0).name);
        Ok(placing(instance, name))
    }

    /// Takes back the preview, if there is one, and runs an operation as one undo step.
    pub fn apply(&mut self, mut operation: Operation) -> Result<Outcome, SessionError> {
        self.discard();
        // A panel may have been left in the middle of an edit.
        if self.session.document.in_transaction() {
            self.session.commit();
        }
        self.session.localize(&mut operation);
        self.session.apply(operation)
    }

    /// Opens the tool's transaction, if it is not open. [`preview`](Self::preview) does this by itself. Until it ends,
    /// nothing that loads in the background changes the scene.
    pub fn begin(&mut self) -> Result<(), SessionError> {
        if self.session.tools.has_transaction() {
            return Ok(());
        }
        // An earlier click must not change the selection from under the tool, once its pick is answered.
        self.session.picks.cancel_selecting();
        if self.session.document.in_transaction() {
            self.session.commit();
        }
        self.session.document.begin()?;
        self.session.tools.set_has_transaction(true);
        Ok(())
    }

    /// Shows an operation in place of the last one previewed. If it is refused, the last one stays.
    pub fn preview(&mut self, mut operation: Operation) -> Result<Outcome, SessionError> {
        self.begin()?;
        self.session.localize(&mut operation);
        self.session.preview(operation)
    }

    /// The transform that puts a child of `parent`, or a root, at a pose in the world. It is for moving what is there:
    /// [`apply`](Self::apply) and [`preview`](Self::preview) take the transform of a new root for such a pose.
    pub fn local_transform(&self, parent: Option<EntityId>, in_world: Transform) -> Transform {
        self.session.local_transform(parent, in_world)
    }

    /// Makes the preview part of what later previews start from, so that several operations can be one undo step.
    pub fn keep_preview(&mut self) {
        if self.session.tools.has_transaction() {
            self.session.document.keep_preview();
        }
    }

    /// Records all that is previewed as one undo step, if it changed anything.
    pub fn commit(&mut self) {
        if self.session.tools.set_has_transaction(false) {
            self.session.commit();
        }
    }

    /// Takes back all that is previewed.
    pub fn discard(&mut self) {
        if self.session.tools.set_has_transaction(false) {
            self.session.cancel();
        }
    }

    /// Whether a preview that merely follows the pointer would be in nobody's way. Tasks wait for it to go, and a
    /// panel's edit would be cut short by it.
    pub fn can_preview(&self) -> bool {
        self.session.task().is_none() && !self.session.is_busy()
    }

    /// Makes these entities the selection, the last one active.
    pub fn select(&mut self, entities: impl IntoIterator<Item = Uuid>) {
        self.session.picks.cancel_selecting();
        self.session.select_with(|selection, scene| selection.select_uuids(scene, entities, SelectMode::Replace));
    }

    /// Selects as a click does, with its modifiers. The selection changes some frames later, once the pick is answered.
    pub fn select_at(&mut self, press: Press) {
        if press.viewport_generation != self.viewport().generation() {
            return;
        }
        let mode = select_mode(press.modifiers);
        let (depth, purpose) = match (press.modifiers.alt, press.is_double) {
            (true, _) => (Depth::Stack, Purpose::StepThrough(mode)),
            (false, true) => (Depth::Nearest, Purpose::DoubleClick(mode)),
            (false, false) => (Depth::Nearest, Purpose::Click(mode)),
        };
        let view = self.session.views.pointed();
        if let Ok(query) = self.session.query_at(view, press.at, depth) {
            self.session.request_pick(view, query, purpose);
        }
    }

    /// Like [`select_at`](Self::select_at), for the rectangle between a press and its release.
    pub fn select_within(&mut self, press: Press, release: Pointer) {
        if press.viewport_generation != self.viewport().generation() {
            return;
        }
        if let Some((min, max)) = self.viewport().pixels_between(press.at, release.at) {
            let query = PickQuery::Marquee { min, max, xray: self.preferences().xray };
            let mode = select_mode(press.modifiers | release.modifiers);
            self.session.request_pick(self.session.views.pointed(), query, Purpose::Marquee(mode));
        }
    }

    /// Tells the user something.
    pub fn notify(&mut self, severity: Severity, text: impl Display) {
        self.session.notify(severity, text);
    }

    /// Goes back to the tool that was active before this one, once this call has returned. A tool that leaves while it
    /// is being [changed for another](super::Interruption::ToolChanged) is not gone back to either.
    pub fn leave(&mut self) {
        if self.is_active() {
            self.session.tools.ask_to_leave();
        }
    }
}

/// What our own tools need besides. It is not public, since its form is not yet one to promise.
impl ToolContext<'_> {
    pub(super) fn is_active(&self) -> bool {
        self.session.tools.is_active_lent()
    }

    /// Whether the view takes pointer input at a window position.
    pub(super) fn is_in_view(&self, at: Vec2) -> bool {
        self.session.views.is_enabled() && self.viewport().pixel_at(at).is_ok()
    }

    pub(super) fn gizmo(&self, settings: Settings) -> Option<Gizmo> {
        self.session.locate_gizmo(settings)
    }

    /// Ends the clips that pose the selection, since they would hide an edit to it. Says whether there were any.
    pub(super) fn rest_selection(&mut self) -> bool {
        self.session.rest_previews_of_selection()
    }

    /// Makes numbered copies as a [kept](Self::keep_preview) preview, and selects them.
    pub(super) fn preview_duplicates(&mut self, entities: Vec<Uuid>) -> Result<Outcome, SessionError> {
        self.begin()?;
        self.session.preview_copies(Operation::Duplicate(entities), true, None)
    }

    /// Reads a model in a task, and hands it to the tool of type `T`, whether or not that is still active.
    pub(super) fn load_model<T: Tool>(
        &mut self,
        path: &Path,
        deliver: impl FnOnce(&mut T, Model, &mut ToolContext<'_>) -> Result<(), SessionError> + Send + 'static,
    ) {
        // A model is loaded to be set down, so the surfaces can be measured meanwhile.
        self.session.measure_surfaces_ahead();
        let source = path.to_owned();
        let formats = self.session.formats.clone();
        let registry = self.session.document.scene().registry().clone();
        self.session.spawn(TaskKind::Load, ("Loading", path), move |progress| {
            let model = formats.load_model_for(&source, &registry, progress)?;
            Ok(move |session: &mut EditorSession| {
                session.warn_each(model.file().typed_warnings().to_vec());
                session.use_tool(|tool: &mut T, context| deliver(tool, model, context));
                Ok(())
            })
        });
    }

    /// Whether a file can be read as a model, or else only as a prefab.
    pub(super) fn is_model(&self, path: &Path) -> bool {
        self.session.formats.supports(path, Abilities::IMPORT)
    }

    pub(super) fn has_tasks(&self) -> bool {
        self.session.task().is_some()
    }

    /// Whether a ray would hold up the window, to do what another thread is doing already.
    pub(super) fn is_measuring_surfaces(&self) -> bool {
        self.session.is_in_pass(Pass::Measuring)
    }

    /// Adds a numbered copy of a model as a group and as a [kept](Self::keep_preview) preview. Gives its root, and that
    /// one's pose in the world.
    pub(super) fn preview_model(&mut self, model: &Model) -> Result<(Uuid, Transform), SessionError> {
        // First, since ending a panel's edit collects the assets that nothing holds yet.
        self.begin()?;
        let mut entities = model.instantiate(self.session.document.scene_mut().assets_mut());
        entities.set_flags(0, entities.row(0).flags.with_group(true));
        self.preview_numbered(entities)
    }

    /// The same for an instance of a prefab or, unless it `is_linked`, the plain entities that one would have.
    pub(super) fn preview_instance(
        &mut self,
        prefab: AssetId,
        is_linked: bool,
    ) -> Result<(Uuid, Transform), SessionError> {
        let (root, pose) = self.preview_numbered(self.session.new_instance(prefab, true)?)?;
        if !is_linked {
            self.preview(Operation::Unpack(vec![root], Unpack::All))?;
            self.keep_preview();
        }
        Ok((root, pose))
    }

    fn preview_numbered(&mut self, entities: Subtrees) -> Result<(Uuid, Transform), SessionError> {
        let root = entities.row(0).uuid;
        let pose = entities.row(0).transform;
        let name = self.numbered(None, entities.row(0).name);
        self.preview(placing(entities, name))?;
        self.keep_preview();
        Ok((root, pose))
    }

    /// Has a model reloaded when its file changes, now that the scene uses it.
    pub(super) fn watch_model(&mut self, model: &Model) {
        self.session.document.track(model.file());
    }
}

fn select_mode(Modifiers { ctrl, shift, .. }: Modifiers) -> SelectMode {
    match (ctrl, shift) {
        (false, false) => SelectMode::Replace,
        (true, false) => SelectMode::Toggle,
        (false, true) => SelectMode::Add,
        (true, true) => SelectMode::Remove,
    }
}
