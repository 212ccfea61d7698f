//! The row that says which layer the selection is on, and moves it to another.

use egui::{ComboBox, Ui};
use maquette_scene::{EntityId, Scene};
use maquette_session::LayerState;

use crate::panels::layers::DEFAULT_LAYER;
use crate::theme;

/// It shows the active entity's layer. A scene that has no layers gets no row.
///
/// Returns the layer that the user has chosen, where the default one has no name.
pub(super) fn show(ui: &mut Ui, scene: &Scene, layers: &[LayerState], active: EntityId) -> Option<Option<String>> {
    let present = scene.layer_of(active);
    if present.is_none() && scene.listed_layers().is_empty() {
        return None;
    }
    let mut chosen = None;
    ui.horizontal(|ui| {
        ui.add_space(2.0);
        ui.colored_label(theme::TEXT_WEAK, "Layer");
        let choice = ComboBox::from_id_salt("layer").width(ui.available_width()).truncate();
        choice.selected_text(present.unwrap_or(DEFAULT_LAYER)).show_ui(ui, |ui| {
            for LayerState { name: layer, .. } in layers {
                if ui.selectable_label(layer.as_deref() == present, layer.as_deref().unwrap_or(DEFAULT_LAYER)).clicked()
                {
                    chosen = Some(layer.clone());
                }
            }
        });
    });
    chosen
}
