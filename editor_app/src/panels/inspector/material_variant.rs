//! The row that says which material variant the selected models show, and chooses another.

use egui::{ComboBox, Ui};
use maquette_scene::SceneRead;
use maquette_session::{EditorSession, MaterialVariants};

use super::form::MIXED;
use crate::theme;

/// The row is made anew after each edit, so only this many entities are looked at for it. A choice reaches them all.
const MOST_SURVEYED: usize = 2000;
const OWN_MATERIALS: &str = "Default";

/// The variants in and below the selection.
pub(super) fn survey(session: &EditorSession) -> MaterialVariants {
    let scene = session.scene();
    let below = session.selection().entities(scene).flat_map(|id| scene.subtree(id));
    MaterialVariants::of(scene, below.take(MOST_SURVEYED))
}

/// Returns the variant that the user has chosen, where the model's own materials have no name.
pub(super) fn show(ui: &mut Ui, variants: &MaterialVariants) -> Option<Option<String>> {
    if variants.names.is_empty() {
        return None;
    }
    let present = match &variants.shown[..] {
        [] => OWN_MATERIALS,
        [only] => only,
        _ => MIXED,
    };
    let mut chosen = None;
    ui.horizontal(|ui| {
        ui.add_space(2.0);
        let label = ui.colored_label(theme::TEXT_WEAK, "Material Variant");
        let choice = ComboBox::from_id_salt("material variant").width(ui.available_width()).truncate();
        let list = choice.selected_text(present).show_ui(ui, |ui| {
            if ui.selectable_label(variants.shown.is_empty(), OWN_MATERIALS).clicked() {
                chosen = Some(None);
            }
            for name in &variants.names {
                if ui.selectable_label(variants.shown.contains(name), name).clicked() {
                    chosen = Some(Some(name.clone()));
                }
            }
        });
        list.response.labelled_by(label.id);
    });
    chosen
}
