//! The panels that show the scene: the hierarchy, the inspector, the history and the comparison.
//!
//! Each reads an [`EditorSession`](maquette_session::EditorSession) and calls its methods, and keeps only what is about
//! its own look, such as how far it is scrolled. None does work that grows with the scene.

mod compare;
mod entry;
mod hierarchy;
mod history;
mod inspector;
mod layers;
mod list;
mod panel;
mod problems;

pub use compare::ComparePanel;
use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Pos2, Rect, Ui};
pub use hierarchy::HierarchyPanel;
pub use history::HistoryPanel;
pub(crate) use inspector::ImageWanted;
pub use inspector::InspectorPanel;
pub(crate) use layers::{LayersPanel, layer_submenu};
use maquette_scene::{EntityId, Scene, SceneRead};
pub use panel::Panel;
pub(crate) use problems::ProblemsPanel;

use crate::theme;
use crate::widgets::{self, Icon};

const MESH: Color32 = Color32::from_rgb(0x8f, 0xb8, 0xe8);
const LIGHT: Color32 = Color32::from_rgb(0xf2, 0xcd, 0x6b);
const CAMERA: Color32 = Color32::from_rgb(0xc3, 0x9b, 0xf0);
const PHYSICS: Color32 = Color32::from_rgb(0x7f, 0xd3, 0xa8);
const GROUP: Color32 = Color32::from_rgb(0xe8, 0xa8, 0x70);
/// Instances, and the marks of their overrides.
const PREFAB: Color32 = Color32::from_rgb(0x6c, 0xc4, 0xff);

/// Icons by component name. An entity wears that of the first that it has.
const EMBLEMS: [(&str, Icon, Color32); 14] = [
    ("camera", Icon::Video, CAMERA),
    ("directional_light", Icon::Sun, LIGHT),
    ("point_light", Icon::Lightbulb, LIGHT),
    ("spot_light", Icon::LampCeiling, LIGHT),
    ("character_controller", Icon::PersonStanding, PHYSICS),
    ("mesh", Icon::Box, MESH),
    ("_brush", Icon::BrickWall, MESH),
    ("animation", Icon::Film, CAMERA),
    ("skeleton", Icon::Bone, CAMERA),
    ("morph", Icon::Blend, CAMERA),
    ("sensor_switch", Icon::ToggleRight, PHYSICS),
    ("rigid_body", Icon::Weight, PHYSICS),
    ("collider", Icon::Shield, PHYSICS),
    ("proxy", Icon::SquareDashed, MESH),
];

fn component_emblem(name: &str) -> (Icon, Color32) {
    EMBLEMS
        .iter()
        .find(|emblem| emblem.0 == name)
        .map_or((Icon::Puzzle, theme::TEXT_WEAK), |emblem| (emblem.1, emblem.2))
}

/// A menu item for a component type.
fn component_item(ui: &mut Ui, name: &str, enabled: bool) -> egui::Response {
    const LONGEST_ITEM: usize = 44;
    let ((icon, color), title) = (component_emblem(name), title_case(name));
    // A menu is as wide as its longest item, and the path of a game's generic type would fill the window.
    let shown = match title.char_indices().nth(LONGEST_ITEM) {
        Some((end, _)) => format!("{}…", &title[..end]),
        None => title.clone(),
    };
    ui.add_enabled(enabled, egui::Button::new((widgets::glyph(icon).color(color), shown))).accessible_name(&title)
}

fn entity_emblem(scene: &Scene, id: EntityId) -> (Icon, Color32) {
    let known = scene.component_types(id).filter_map(|kind| EMBLEMS.iter().position(|emblem| emblem.0 == kind.name()));
    match known.min() {
        _ if scene.is_placeholder(id) => (Icon::PackageX, theme::ERROR),
        _ if scene.prefab_of(id).is_some() => (Icon::Package, PREFAB),
        _ if scene.flags(id).group => (Icon::Boxes, GROUP),
        Some(first) => (EMBLEMS[first].1, EMBLEMS[first].2),
        None if scene.first_child(Some(id)).is_some() => (Icon::Folder, theme::TEXT_WEAK),
        None => (Icon::Axis3d, theme::TEXT_WEAK),
    }
}

/// `point_light` as "Point Light".
fn title_case(name: &str) -> String {
    // The last step of a game's type path says most, and must not be what is cut off: "Health (game)".
    let before_generics = name.split('<').next().unwrap_or(name);
    if let Some((module, _)) = before_generics.rsplit_once("::") {
        return format!("{} ({module})", &name[module.len() + 2..]);
    }
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        let title: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        if matches!(word, "fov" | "uv" | "id" | "ior") { word.to_uppercase() } else { title }
    };
    name.trim_start_matches('_').split('_').map(capitalised).collect::<Vec<_>>().join(" ")
}

/// Paints one line within `rect`, and says whether it had to be cut short.
pub(crate) fn paint_text(ui: &Ui, rect: Rect, align: Align2, text: &str, color: Color32) -> bool {
    paint_text_in(ui, rect, align, text, theme::body(), color)
}

fn paint_text_in(ui: &Ui, rect: Rect, align: Align2, text: &str, font: FontId, color: Color32) -> bool {
    if text.is_empty() || !ui.is_rect_visible(rect) {
        return false;
    }
    // With no colour of its own, the text is not shaped again when that changes.
    let mut job = LayoutJob::simple_singleline(text.into(), font, Color32::PLACEHOLDER);
    job.wrap = TextWrapping::truncate_at_width(rect.width());
    let galley = ui.painter().layout_job(job);
    let cut = galley.elided;
    ui.painter().galley(align.align_size_within_rect(galley.size(), rect).min, galley, color);
    cut
}

fn paint_chevron(ui: &Ui, center: Pos2, open: bool, color: Color32) {
    widgets::paint_icon(ui.painter(), center, if open { Icon::ChevronDown } else { Icon::ChevronRight }, 12.0, color);
}
