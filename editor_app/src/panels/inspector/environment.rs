//! The level's environment, which the inspector shows while nothing is selected.

use std::collections::HashSet;
use std::sync::LazyLock;

use egui::{Button, Color32, Ui};
use maquette_history::Operation;
use maquette_scene::Schema;
use maquette_scene::environment::{Environment, Preset};
use serde_json::json;

use super::edits::Owner;
use super::form::FieldSlot;
use super::page::{Page, Wish, note};
use super::shapes::FieldSet;
use crate::widgets::Icon;

const EMBLEM_COLOR: Color32 = Color32::from_rgb(0x7c, 0xc4, 0xf0);

static FIELDS: LazyLock<FieldSet> = LazyLock::new(|| FieldSet::of(Environment::default(), Environment::HINTS));

/// A card, and the fields that it has.
type Card = (Icon, &'static str, &'static [&'static str]);

const PICTURE: Card = (Icon::Aperture, "Picture", &["exposure", "tone_mapping", "bloom"]);
const COLORED_SKY: Card =
    (Icon::CloudSun, "Sky and Fog", &["sky_intensity", "sky_image", "zenith", "horizon", "ground", "fog"]);
const IMAGE_SKY: Card = (Icon::CloudSun, "Sky and Fog", &["sky_intensity", "sky_image", "sky_turn", "fog"]);

impl Page<'_> {
    pub fn environment(&mut self, ui: &mut Ui) {
        let present = *self.scene.environment();
        let mut chosen = None;
        let menu = |ui: &mut Ui| {
            if ui.button("Reset").clicked() {
                chosen = Some(Environment::default());
            }
        };
        if self.state.cards.header(ui, (Icon::Mountain, EMBLEM_COLOR), "Environment", menu) {
            chosen = presets(ui, present).or(chosen);
        }
        if let Some(environment) = chosen {
            self.run(move |_| Operation::SetEnvironment(environment));
        }

        if self.environment_card(ui, PICTURE) && ui.button("Fit Exposure").clicked() {
            self.wishes.push(Wish::Command("fit_exposure"));
        }
        // Only the fields that show in the picture. A missing image leaves the colours.
        let has_image = present.sky_image.is_some_and(|id| self.scene.assets().panorama(id).is_some());
        self.environment_card(ui, if has_image { IMAGE_SKY } else { COLORED_SKY });
        note(ui, "This is saved with the level. Select something to see its fields.");
    }

    /// Says whether the card is open.
    fn environment_card(&mut self, ui: &mut Ui, (icon, title, names): Card) -> bool {
        let mut reset = false;
        let open = self.state.cards.header(ui, (icon, EMBLEM_COLOR), title, |ui| reset = ui.button("Reset").clicked());
        if open {
            let value = json!(self.scene.environment());
            let schema = Schema::Struct(names.iter().filter_map(|name| FIELDS.schema.field(name).cloned()).collect());
            let slot = FieldSlot::root("", &value, Some(&FIELDS.default));
            self.form(ui, Owner::Environment, &HashSet::new(), None, |form, ui| form.body(ui, &schema, &slot));
        }
        if reset {
            let reset = |&name: &&str| Operation::SetEnvironmentField {
                path: name.into(),
                value: FIELDS.default[name].clone(),
            };
            let operations = names.iter().map(reset).collect();
            self.run(move |_| Operation::Batch { label: format!("Reset the {}", title.to_lowercase()), operations });
        }
        open
    }
}

/// A button for each preset. Gives the environment that was chosen, if any.
fn presets(ui: &mut Ui, present: Environment) -> Option<Environment> {
    let mut chosen = None;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for &(preset, name) in Preset::ALL {
            let environment = present.with_preset(preset);
            if ui.add(Button::new(name).selected(environment == present)).clicked() {
                chosen = Some(environment);
            }
        }
    });
    chosen
}
