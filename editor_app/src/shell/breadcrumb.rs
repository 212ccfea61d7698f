//! The bar over the viewport that says which prefab is being edited, and leads back out of it.

use egui::{Button, Frame, Margin, RichText, Ui};
use maquette_session::{EditorSession, OpenScene};

use super::file_names::without_endings;
use crate::theme;
use crate::widgets::{Icon, glyph, icon_button};

/// Returns how many prefabs are to stay open, if the user has asked to leave some.
pub(super) fn show(ui: &mut Ui, session: &EditorSession, untitled: &str) -> Option<usize> {
    let scenes = session.open_scenes();
    let (edited, outer) = scenes.split_last().filter(|(_, outer)| !outer.is_empty())?;
    let name_of = |scene: &OpenScene<'_>| {
        let file =
            scene.origin.and_then(|path| path.file_name()).map_or(untitled.into(), |name| name.to_string_lossy());
        format!("{}{}", without_endings(&file, session.formats()), if scene.is_dirty { " •" } else { "" })
    };

    let mut wanted = None;
    let frame = Frame::new().fill(theme::SELECTED).inner_margin(Margin::symmetric(6, 3));
    let bar = egui::Panel::top("breadcrumb").frame(frame).resizable(false).show_separator_line(false);
    bar.show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            if icon_button(ui, Icon::ArrowLeft, "Leave the prefab").clicked() {
                wanted = Some(outer.len() - 1);
            }
            for (depth, scene) in outer.iter().enumerate() {
                if ui.add(Button::new(name_of(scene)).frame_when_inactive(false)).clicked() {
                    wanted = Some(depth);
                }
                ui.label(glyph(Icon::ChevronRight));
            }
            ui.label(glyph(Icon::Package).color(theme::TEXT_STRONG));
            ui.label(RichText::new(name_of(edited)).font(theme::strong(13.0)).color(theme::TEXT_STRONG));
        });
    });
    wanted
}
