//! The brush card: a brush's size, its faces, and the look of the chosen ones.
//!
//! It is for all the brushes in and below the selection, so a flight of stairs is painted like one brush.

use egui::{Button, RichText, Ui};
use maquette_history::Operation;
use maquette_scene::Component;
use maquette_scene::brush::{describe_face, facing};
use maquette_scene::components::Brush;
use serde_json::Value;

use super::brush_sheet::{BrushSheet, LOOK, SIZE, SWITCHES};
use super::edits::Owner;
use super::form::FieldSlot;
use super::page::{Page, Wish};
use super::shapes::FieldSet;
use crate::panels::component_emblem;
use crate::theme;

/// The faces of a brush with more are chosen in the viewport.
const MOST_LISTED: usize = 40;

impl Page<'_> {
    /// `is_own` says that the selected entities have brushes themselves, and not only below them.
    pub(super) fn brush(&mut self, ui: &mut Ui, sheet: &BrushSheet, is_own: bool) {
        let marks = self.marks;
        let (mut verdict, mut resets, mut removes) = (None, false, false);
        let note = marks.touches(Brush::NAME).then_some("overridden");
        let open = self.state.cards.marked_header(ui, component_emblem(Brush::NAME), "Brush", note, |ui| {
            if note.is_some() {
                verdict = marks.menu_items(ui);
                ui.separator();
            }
            resets = ui.button("Reset Texture Mapping").clicked();
            removes = is_own && ui.button("Remove Component").clicked();
        });
        if let Some(verdict) = verdict {
            self.settle(verdict, Brush::NAME);
        }
        if resets {
            self.wishes.push(Wish::Command("reset_texture_mapping"));
        }
        if removes {
            self.run(|entities| Operation::RemoveComponent { entities, component: Brush::NAME.into() });
        }
        if !open {
            return;
        }

        let fields = |page: &mut Self, ui: &mut Ui, set: &FieldSet, value: &Value| {
            let slot = FieldSlot::root("", value, Some(&set.default));
            page.form(ui, Owner::Brushes, &sheet.mixed, None, |form, ui| form.body(ui, &set.schema, &slot));
        };
        if let Some(lone) = &sheet.lone {
            fields(self, ui, &SIZE, &lone.size);
        }
        fields(self, ui, &SWITCHES, &sheet.switches);
        ui.add_space(4.0);
        ui.label(RichText::new(sheet.caption()).font(theme::strong(12.5)).color(theme::TEXT_STRONG));
        self.face_buttons(ui, sheet);
        fields(self, ui, &LOOK, &sheet.look);
    }

    /// A click chooses one face, and with Ctrl or Shift adds it or takes it away.
    fn face_buttons(&mut self, ui: &mut Ui, sheet: &BrushSheet) {
        let listed = sheet.lone.as_ref().filter(|lone| lone.faces.len() <= MOST_LISTED);
        if listed.is_none() && sheet.chosen.is_empty() {
            return;
        }
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            if ui.add(Button::selectable(sheet.chosen.is_empty(), "All")).clicked() {
                self.wishes.push(Wish::ChooseFaces(Vec::new()));
            }
            let Some(lone) = listed else { return };
            for &(id, normal) in &lone.faces {
                let face = (lone.uuid, id);
                let is_chosen = sheet.chosen.contains(&face);
                let name = describe_face(id, normal);
                let button = ui.add(Button::selectable(is_chosen, facing(normal))).on_hover_text(&name);
                if button.accessible_name(&name).clicked() {
                    let adds = ui.input(|input| input.modifiers.command || input.modifiers.shift);
                    let mut faces = if adds { sheet.chosen.clone() } else { Vec::new() };
                    faces.retain(|&other| other != face);
                    if !(adds && is_chosen) {
                        faces.push(face);
                    }
                    self.wishes.push(Wish::ChooseFaces(faces));
                }
            }
        });
    }
}
