//! What the inspector shows only for a game's components, whose types are loaded from files.

use egui::{Button, RichText, Ui};
use maquette_hierarchy::NameFilter;
use maquette_scene::{ComponentType, Scene};

use super::sheet::Sheet;
use crate::panels::component_item;
use crate::theme;

/// A game may have thousands of types, and a menu lays out all of its rows in each frame.
const MOST_OFFERED: usize = 200;
const MOST_MISFITS: usize = 4;

/// The game's types that match a search, as items of a menu. Gives the one that was clicked, or with `takes_first`
/// the first.
pub(super) fn offer_types(
    ui: &mut Ui,
    scene: &Scene,
    search: &str,
    is_present: impl Fn(&str) -> bool,
    takes_first: bool,
) -> Option<&'static str> {
    let (filter, wanted) = (NameFilter::new(&search.replace(' ', "")), search.replace(' ', "").to_lowercase());
    let names = scene.registry().game_types().iter().map(ComponentType::name);
    let mut names = Vec::from_iter(names.filter(|name| !is_present(name) && filter.matches(&name.replace(' ', ""))));
    // An exact match first, and then the game's own before the hundreds that its engine brings.
    names.sort_by_cached_key(|name| {
        let is_exact = name.rsplit("::").next().is_some_and(|short| short.to_lowercase() == wanted);
        let is_engines = name.starts_with("bevy_") || name.starts_with("avian");
        (!is_exact, is_engines)
    });
    let mut chosen = names.first().copied().filter(|_| takes_first);
    for name in names.iter().take(MOST_OFFERED) {
        if component_item(ui, name, true).on_hover_text(*name).clicked() {
            chosen = Some(name);
        }
    }
    if names.len() > MOST_OFFERED {
        ui.colored_label(theme::TEXT_WEAK, format!("Type to search {} more", names.len() - MOST_OFFERED));
    }
    chosen
}

/// Says so if a component's type is not loaded, or its data does not fit. Returns whether the user wants it made to.
pub(super) fn show_misfits(ui: &mut Ui, scene: &Scene, sheet: &Sheet, kind: &ComponentType) -> bool {
    let warn = |ui: &mut Ui, text: String| ui.label(RichText::new(text).color(theme::WARNING));
    if kind.is_unloaded() {
        warn(ui, format!("The type {} is not loaded. Its data is kept.", kind.name()));
    }
    let value = kind.is_game().then(|| scene.component(sheet.active, kind.name())).flatten();
    let misfits = value.map(|value| kind.misfits(&value)).unwrap_or_default();
    if misfits.is_empty() {
        return false;
    }
    warn(ui, format!("This does not fit its type:\n• {}", misfits[..misfits.len().min(MOST_MISFITS)].join("\n• ")));
    let help = "Drops the fields that the type lacks, and resets those that do not fit";
    ui.add(Button::new("Fit to Type")).on_hover_text(help).clicked()
}
