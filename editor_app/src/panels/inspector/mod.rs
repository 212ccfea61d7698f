//! The fields of whatever is selected.
//!
//! Only a brush has a card of its own. Any other component is drawn from its schema in the registry, and edited by field path. A frame
//! draws a [`Sheet`] and collects what the user did; only then is the session changed.

mod arithmetic;
mod brush_card;
mod brush_edits;
mod brush_sheet;
mod card;
mod edits;
mod environment;
mod form;
mod game;
mod instance;
mod layer;
mod marks;
mod material_fields;
mod material_variant;
mod page;
mod preview;
mod shapes;
mod sheet;

use egui::{ScrollArea, Ui};
use maquette_physics::Physics;
use maquette_scene::{EntityId, SceneRead};
use maquette_session::{EditorSession, MaterialVariants};

use self::brush_edits::BrushTargets;
use self::brush_sheet::BrushSheet;
use self::edits::EditApplier;
pub(crate) use self::edits::ImageWanted;
use self::instance::InstanceHeader;
use self::marks::OverrideMarks;
use self::page::{Page, PageState, Wish};
use self::preview::Animated;
use self::sheet::{MOST_COMPARED, Sheet};
use crate::widgets::{self, Icon};

/// What a sheet was made for.
#[derive(Clone, Copy, PartialEq)]
struct Inspected {
    selection_revision: u64,
    active: Option<EntityId>,
    is_grid: bool,
}

/// The selection's transform, components and materials, or the grid. With nothing selected, the environment.
#[derive(Default)]
pub struct InspectorPanel {
    /// With the scene revision that it is as of.
    shown: Option<(Inspected, u64)>,
    sheet: Option<Sheet>,
    brushes: Option<BrushSheet>,
    variants: MaterialVariants,
    header: InstanceHeader,
    state: PageState,
    editor: EditApplier,
}

impl InspectorPanel {
    /// Fills the rest of `ui`, and scrolls.
    pub fn ui(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        self.header.show(ui, session);
        self.refresh(ui, session);
        let animated = Animated::around_selection(session);
        let warning = body_warning(session);
        let (scene, selection) = (session.scene(), session.selection());
        // Taking it for nested is never wrong, so a large selection is not searched for its roots.
        let is_nested = selection.len() > MOST_COMPARED || selection.roots(scene).len() < selection.len();
        let marks = selection.active(scene).map(|active| OverrideMarks::of(session, active)).unwrap_or_default();
        let layers = session.layers();
        let mut page =
            Page { scene, marks, is_nested, layers, animated, warning, state: &mut self.state, wishes: Vec::new() };
        let is_grid = self.shown.is_some_and(|(subject, _)| subject.is_grid);
        if self.sheet.is_none() && !is_grid && session.is_editing_prefab() {
            widgets::empty_state(ui, Icon::MousePointerClick, "Select something to see its fields");
        } else {
            ui.spacing_mut().scroll.floating_allocated_width = 8.0;
            ScrollArea::vertical().id_salt("inspector").auto_shrink(false).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                match &self.sheet {
                    Some(sheet) => page.entities(ui, sheet, self.brushes.as_ref(), &self.variants),
                    None if is_grid => page.grid(ui),
                    None => page.environment(ui),
                }
            });
        }

        for wish in page.wishes {
            match wish {
                Wish::FieldEdit(owner, edit) => self.editor.apply(session, owner, edit),
                Wish::Preview(root, change) => {
                    let result = session.preview_clip(root, change);
                    session.report(result);
                }
                Wish::FitToType(name) => {
                    let result = session.fit_to_types(&session.selected(), Some(name));
                    session.report(result);
                }
                Wish::Command(name) => {
                    let result = session.run_named(name);
                    session.report(result);
                }
                Wish::MaterialVariant(name) => {
                    let result = session.choose_material_variant(&session.selected(), name.as_deref());
                    session.report(result);
                }
                Wish::ChooseFaces(faces) => session.choose_faces(faces),
                Wish::Run(operation) => {
                    let result = session.apply(operation(session.selected()));
                    session.report(result);
                }
            }
            ui.ctx().request_repaint();
        }
        self.editor.settle(ui, session);
        self.state.form.drafts.sweep();
        if self.state.form.drafts.is_empty() {
            self.editor.addressed = None;
            self.editor.addressed_brushes = None;
        } else {
            self.editor.addressed.get_or_insert_with(|| session.selected());
            self.editor.addressed_brushes.get_or_insert_with(|| BrushTargets::of(session));
        }
    }

    /// What the user has asked to choose an image file for, once.
    pub(crate) fn take_image_request(&mut self) -> Option<ImageWanted> {
        self.editor.image_wanted.take()
    }

    fn refresh(&mut self, ui: &Ui, session: &EditorSession) {
        let (scene, selection) = (session.scene(), session.selection());
        let (active, is_grid) = (selection.active(scene), selection.is_grid_selected());
        let subject = Inspected { selection_revision: selection.revision(), active, is_grid };
        if self.shown.is_some_and(|(shown, _)| shown != subject) && !self.state.form.drafts.is_empty() {
            // The old sheet gets one more frame, in which the text goes to the entities that it was typed for.
            self.state.form.drafts.leave(ui);
            return ui.ctx().request_repaint();
        }
        let is_stale = self.shown.replace((subject, session.scene_revision())) != self.shown;
        if is_stale {
            self.sheet = active.map(|active| Sheet::new(scene, selection, active));
            self.variants = material_variant::survey(session);
        }
        let chosen = session.chosen_faces();
        if is_stale || self.brushes.as_ref().is_some_and(|brushes| brushes.chosen != chosen) {
            self.brushes = BrushSheet::new(session, chosen);
        }
    }
}

/// What Play would say about the active entity's body.
fn body_warning(session: &EditorSession) -> Option<String> {
    let active = session.selection().active(session.scene())?;
    Some(format!("\"{}\" {}.", session.scene().name(active), session.runtime().get::<Physics>()?.warning(active)?))
}
