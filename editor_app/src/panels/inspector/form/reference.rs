//! Fields that point at an asset or an entity: a button with its name, which opens a list to search.
//!
//! An entity field also takes a row dropped from the hierarchy.

use egui::{Button, Id, Key, Popup, PopupCloseBehavior, Rect, RichText, ScrollArea, StrokeKind, Ui};
use maquette_assets::{AssetId, AssetKind};
use maquette_hierarchy::NameFilter;
use maquette_scene::{Scene, SceneRead, Schema, Uuid};
use serde_json::Value;

use super::{FieldChange, FieldSlot, Form, MIXED, dropdown};
use crate::panels::hierarchy::DraggedRows;
use crate::theme;
use crate::widgets::{self, Icon};

/// The list stops here, and asks for more of the name.
const MOST_OFFERED: usize = 100;

/// The open list. It is worked out when its text changes, not every frame.
#[derive(Default)]
pub(crate) struct Search {
    field: Option<Id>,
    text: String,
    offered: Vec<(Uuid, String)>,
}

impl Search {
    fn run(&mut self, scene: &Scene, schema: &Schema, kind: Option<AssetKind>) {
        let filter = NameFilter::new(&self.text);
        if *schema == Schema::Entity {
            let matching = scene.entities().filter(|&id| filter.matches(scene.name(id))).take(MOST_OFFERED + 1);
            self.offered = matching.map(|id| (scene.uuid(id), scene.name(id).into())).collect();
        } else {
            let assets = scene.assets();
            let suits =
                |id: &AssetId| assets.get(*id).is_some_and(|asset| kind.is_none_or(|kind| asset.kind() == kind));
            let named = assets
                .ids()
                .filter(|id| !id.is_derived())
                .filter(suits)
                .filter_map(|id| Some((id.uuid(), assets.name(id)?.to_owned())));
            self.offered = named.filter(|(_, name)| filter.matches(name)).collect();
            self.offered.sort_by_cached_key(|(uuid, name)| (name.to_lowercase(), *uuid));
        }
    }
}

impl Form<'_> {
    pub fn reference(&mut self, ui: &mut Ui, rect: Rect, schema: &Schema, slot: &FieldSlot, optional: bool) {
        let target = uuid_in(slot.value);
        let (text, color) = match target.map(|uuid| self.name_of(schema, uuid)) {
            _ if self.is_mixed(slot) => (MIXED.into(), theme::TEXT),
            None => ("None".into(), theme::TEXT_WEAK),
            Some(Ok(name)) => (name.into(), theme::TEXT),
            Some(Err(name)) => (format!("Missing: {name}"), theme::WARNING),
        };
        let icon = match (schema, slot.hint.asset) {
            (Schema::Entity, _) => Icon::Link,
            (_, Some(AssetKind::Mesh)) => Icon::Box,
            (_, Some(AssetKind::Material)) => Icon::Palette,
            (_, Some(AssetKind::Texture)) => Icon::Image,
            (_, Some(AssetKind::Panorama)) => Icon::CloudSun,
            (_, Some(AssetKind::Clip)) => Icon::Film,
            _ => Icon::Package,
        };
        let response = dropdown(ui, rect, self.id_of(slot), &slot.label, Some(icon), &text, color);
        if *schema == Schema::Entity {
            if response.dnd_hover_payload::<DraggedRows>().is_some() {
                ui.painter().rect_stroke(rect, theme::RADIUS, (1.5, theme::ACCENT), StrokeKind::Inside);
            }
            if let Some(rows) = response.dnd_release_payload::<DraggedRows>() {
                self.set(slot, rows.grabbed.to_string().into());
            }
        }
        if response.clicked() {
            self.state.search = Search::default();
        }
        let popup = Popup::menu(&response).width(rect.width().max(220.0));
        popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            if let Some(action) = self.picker(ui, schema, slot, optional) {
                self.act(slot, action, false);
                ui.close();
            }
        });
    }

    /// The target's name, or what is known of it if it is missing.
    fn name_of(&self, schema: &Schema, uuid: Uuid) -> Result<&str, &str> {
        let (assets, asset) = (self.scene.assets(), AssetId::from_uuid(uuid));
        match schema {
            Schema::Entity => self.scene.find(uuid).map(|id| self.scene.name(id)).ok_or("entity"),
            _ if assets.get(asset).is_some() => Ok(assets.name(asset).unwrap_or_default()),
            _ => Err(assets.name(asset).unwrap_or("asset")),
        }
    }

    fn picker(&mut self, ui: &mut Ui, schema: &Schema, slot: &FieldSlot, optional: bool) -> Option<FieldChange> {
        let (id, target) = (self.id_of(slot), uuid_in(slot.value));
        let search = &mut self.state.search;
        let field = widgets::search_field(ui, &mut search.text, "Search");
        if search.field.replace(id) != Some(id) || field.changed() {
            search.run(self.scene, schema, slot.hint.asset);
        }
        let choose = |uuid: &Uuid| FieldChange::Set(uuid.to_string().into());
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            return search.offered.first().map(|(uuid, _)| choose(uuid));
        }
        field.request_focus();

        let mut action = None;
        if slot.hint.asset == Some(AssetKind::Material) {
            let like = target.map(AssetId::from_uuid).or(self.likely_material);
            if ui.button((widgets::glyph(Icon::Plus), "New Material")).clicked() {
                action = Some(FieldChange::NewMaterial(like));
            }
        }
        if self.takes_images
            && ui.button((widgets::glyph(Icon::FolderOpen), "Image File…")).accessible_name("Image File…").clicked()
        {
            action = Some(FieldChange::ChooseImage);
        }
        if optional && ui.selectable_label(target.is_none(), "None").clicked() {
            action = Some(FieldChange::Set(Value::Null));
        }
        ScrollArea::vertical().max_height(260.0).min_scrolled_height(260.0).show(ui, |ui| {
            for (uuid, name) in search.offered.iter().take(MOST_OFFERED) {
                if ui.add(Button::selectable(target == Some(*uuid), name).truncate()).clicked() {
                    action = Some(choose(uuid));
                }
            }
            match search.offered.len() {
                0 if search.text.is_empty() => {}
                0 => _ = ui.label(RichText::new("Nothing has that name").weak()),
                1..=MOST_OFFERED => {}
                _ => _ = ui.label(RichText::new("Type to find the rest").weak()),
            }
        });
        action
    }
}

/// What a reference points at, if anything.
pub(crate) fn uuid_in(value: &Value) -> Option<Uuid> {
    Uuid::try_parse(value.as_str()?).ok().filter(|uuid| !uuid.is_nil())
}
