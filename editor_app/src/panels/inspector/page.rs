//! The inspector from top to bottom: the name and flags, the transform, each component, a button for adding
//! one, and then the materials, which other entities may share.

use std::collections::HashSet;

use egui::{Align2, Button, Color32, Key, Popup, PopupCloseBehavior, RichText, Ui, vec2};
use maquette_assets::{Asset, AssetId, AssetKind};
use maquette_hierarchy::NameFilter;
use maquette_history::{FaceOf, Operation, OverrideChoice};
use maquette_scene::components::{Brush, PointLight, SpotLight};
use maquette_scene::{Component, ComponentType, EntityId, Grid, Scene, Schema, Uuid, validate_name};
use maquette_session::{LayerState, MaterialVariants, Preview};
use serde_json::{Value, json};

use super::brush_sheet::BrushSheet;
use super::card::Cards;
use super::edits::Owner;
use super::form::uuid_in;
use super::form::{FieldChange, FieldEdit, FieldSlot, Form, FormState, join, within};
use super::marks::{OverrideMarks, Verdict};
use super::preview::Animated;
use super::shapes::{GRID, GridFields, TRANSFORM};
use super::sheet::{MOST_COMPARED, Sheet};
use crate::panels::{component_emblem, component_item, paint_text, title_case};
use crate::theme;
use crate::widgets::{self, Icon};

const MATERIAL_EMBLEM: (Icon, Color32) = (Icon::Palette, Color32::from_rgb(0xf0, 0x96, 0xb4));
const FLAGS: [(&str, &str); 3] = [
    ("active", "Drawn and simulated, with everything below it. Unlike hiding, this is saved in the level"),
    ("locked", "Drawn, but clicks pass through"),
    ("group", "A click on any part selects the whole"),
];

/// What the user asked for in a frame.
pub(super) enum Wish {
    FieldEdit(Owner, FieldEdit),
    /// A change to the preview of this entity's clip.
    Preview(EntityId, Preview),
    /// An operation on the selected entities.
    Run(Box<dyn FnOnce(Vec<Uuid>) -> Operation>),
    /// A command, by name.
    Command(&'static str),
    ChooseFaces(Vec<FaceOf>),
    /// The material variant for the selected models, or their own materials.
    MaterialVariant(Option<String>),
    /// Makes this component of the selected entities fit its changed type.
    FitToType(&'static str),
}

/// What the page remembers between frames.
#[derive(Default)]
pub(super) struct PageState {
    pub form: FormState,
    pub cards: Cards,
    /// The values last copied, with the title of their card.
    copied: Option<(String, Value)>,
    component_search: String,
}

pub(super) struct Page<'a> {
    pub scene: &'a Scene,
    pub marks: OverrideMarks<'a>,
    /// Whether some of the selected entities may lie below others.
    pub is_nested: bool,
    pub layers: Vec<LayerState>,
    pub animated: Option<Animated>,
    pub warning: Option<String>,
    pub state: &'a mut PageState,
    pub wishes: Vec<Wish>,
}

/// What can be chosen from a card's menu.
enum CardChoice {
    Assign(Value),
    Remove,
    Settle(Verdict),
}

impl Page<'_> {
    pub fn entities(&mut self, ui: &mut Ui, sheet: &Sheet, brushes: Option<&BrushSheet>, variants: &MaterialVariants) {
        self.identity(ui, sheet);
        if let Some(layer) = super::layer::show(ui, self.scene, &self.layers, sheet.active) {
            self.run(|entities| Operation::MoveToLayer(entities, layer));
        }
        self.wishes.extend(super::material_variant::show(ui, variants).map(Wish::MaterialVariant));
        self.transform(ui, sheet);
        self.preview(ui);
        let scene = self.scene;
        let type_of = |name| scene.component_types(sheet.active).find(|kind| kind.name() == name);
        let shared = Vec::from_iter(sheet.components.iter().filter_map(|(name, value)| Some((type_of(*name)?, value))));
        if let Some(brushes) = brushes {
            self.brush(ui, brushes, shared.iter().any(|(kind, _)| kind.name() == Brush::NAME));
        }
        for (kind, value) in shared.iter().filter(|(kind, _)| kind.name() != Brush::NAME) {
            if kind.is_game() {
                // Its title may be that of one of ours.
                ui.push_id(kind.name(), |ui| self.component(ui, sheet, kind, value));
            } else {
                self.component(ui, sheet, kind, value);
            }
        }
        self.removed_components(ui, sheet);
        // Below the fields, so that it does not move one that is being dragged.
        if let Some(warning) = &self.warning {
            ui.add_space(4.0);
            ui.colored_label(theme::WARNING, warning);
        }
        if !sheet.partial.is_empty() {
            let names: Vec<_> = sheet.partial.iter().map(|name| title_case(name)).collect();
            note(ui, &format!("Only some of the selected have: {}.", names.join(", ")));
        }
        self.add_component(ui, sheet);
        for (kind, value) in &shared {
            self.materials(ui, sheet, kind, value);
        }
        if let Some(material) = brushes.and_then(BrushSheet::shared_material) {
            // A mesh above the brushes may have a card with the same title.
            ui.push_id("faces", |ui| self.material(ui, Owner::Brushes, "material".into(), Some(material), &[]));
        }
    }

    pub fn grid(&mut self, ui: &mut Ui) {
        let value = json!(GridFields::from(self.scene.grid()));
        let mut reset = false;
        if self
            .state
            .cards
            .header(ui, (Icon::Grid3x3, theme::TEXT_WEAK), "Grid", |ui| reset = ui.button("Reset").clicked())
        {
            let slot = FieldSlot::root("", &value, Some(&GRID.default));
            self.form(ui, Owner::Grid, &HashSet::new(), None, |form, ui| form.body(ui, &GRID.schema, &slot));
        }
        if reset {
            self.run(|_| Operation::SetGrid(Grid::default()));
        }
    }

    pub(super) fn run(&mut self, operation: impl FnOnce(Vec<Uuid>) -> Operation + 'static) {
        self.wishes.push(Wish::Run(Box::new(operation)));
    }

    pub(super) fn form(
        &mut self,
        ui: &mut Ui,
        owner: Owner,
        mixed: &HashSet<String>,
        likely_material: Option<AssetId>,
        fields: impl FnOnce(&mut Form, &mut Ui),
    ) {
        let id = ui.scope_id().with(owner);
        let mut form = Form {
            scene: self.scene,
            state: &mut self.state.form,
            mixed,
            marks: if owner == Owner::Entities { self.marks } else { OverrideMarks::default() },
            is_nested: self.is_nested && owner == Owner::Entities,
            id,
            likely_material,
            takes_images: matches!(owner, Owner::Material(_) | Owner::Brushes | Owner::Environment),
            label_width: 0.0,
            edits: Vec::new(),
        };
        fields(&mut form, ui);
        self.wishes.extend(form.edits.into_iter().map(|edit| Wish::FieldEdit(owner, edit)));
    }

    fn identity(&mut self, ui: &mut Ui, sheet: &Sheet) {
        let slot = |path: &str| FieldSlot { label: title_case(path), ..FieldSlot::root(path, &sheet.own[path], None) };
        if sheet.count > 1 {
            let count = format!("{} entities", widgets::thousands(sheet.count));
            ui.label(RichText::new(count).font(theme::strong(12.5)).color(theme::TEXT_STRONG));
        }
        self.form(ui, Owner::Entities, &sheet.mixed, None, |form, ui| {
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW_HEIGHT + 4.0));
            name_field(form, ui, rect, &slot("name"));
            form.mark(ui, rect, &slot("name"));
            let (_, row) = ui.allocate_space(vec2(ui.available_width(), theme::ROW_HEIGHT));
            for (column, (path, help)) in FLAGS.into_iter().enumerate() {
                let width = (row.width() / 3.0).min(84.0);
                let left = row.left() + 2.0 + width * column as f32;
                let slot = slot(path);
                let mut on = slot.value == true;
                let checkbox = egui::Checkbox::new(&mut on, &slot.label).indeterminate(form.is_mixed(&slot));
                if within(ui, row.with_min_x(left), form.id_of(&slot)).add(checkbox).on_hover_text(help).clicked() {
                    form.set(&slot, (on || form.is_mixed(&slot)).into());
                }
                form.mark(ui, row.with_min_x(left - 3.0).with_max_x(left + width - 4.0), &slot);
            }
        });
        if sheet.count > MOST_COMPARED {
            note(
                ui,
                &format!(
                    "Values are compared among {} of them. Edits reach them all.",
                    widgets::thousands(MOST_COMPARED)
                ),
            );
        }
    }

    /// A card's header, whose menu resets, copies and pastes `value`. Says whether it is open, and what was chosen.
    fn card(
        &mut self,
        ui: &mut Ui,
        emblem: (Icon, Color32),
        title: &str,
        [value, default]: [&Value; 2],
        component: Option<&str>,
    ) -> (bool, Option<CardChoice>) {
        let PageState { cards, copied, .. } = self.state;
        let marks = self.marks;
        let note = marks.whole_components().any(|name| Some(name) == component).then_some("added");
        let mut choice = None;
        let open = cards.marked_header(ui, emblem, title, note, |ui| {
            if component.is_some_and(|name| marks.touches(name)) {
                choice = marks.menu_items(ui).map(CardChoice::Settle);
                ui.separator();
            }
            if ui.button("Reset").clicked() {
                choice = Some(CardChoice::Assign(default.clone()));
            }
            if ui.button("Copy Values").clicked() {
                *copied = Some((title.into(), value.clone()));
            }
            let pasteable = copied.as_ref().filter(|(from, _)| from == title);
            if ui.add_enabled(pasteable.is_some(), Button::new("Paste Values")).clicked() {
                choice = pasteable.map(|(_, value)| CardChoice::Assign(value.clone()));
            }
            if component.is_some() {
                ui.separator();
                if ui.button("Remove Component").clicked() {
                    choice = Some(CardChoice::Remove);
                }
            }
        });
        (open, choice)
    }

    fn transform(&mut self, ui: &mut Ui, sheet: &Sheet) {
        let (open, choice) =
            self.card(ui, (Icon::Move3d, theme::TEXT), "Transform", [&sheet.own, &TRANSFORM.default], None);
        if open {
            let slot = FieldSlot::root("", &sheet.own, Some(&TRANSFORM.default));
            self.form(ui, Owner::Entities, &sheet.mixed, None, |form, ui| form.body(ui, &TRANSFORM.schema, &slot));
        }
        if let Some(CardChoice::Assign(value)) = choice {
            self.run(move |entities| {
                let set = |path: &str| Operation::set(entities.clone(), path, value[path].clone());
                Operation::Batch {
                    label: "Set the transform".into(),
                    operations: ["position", "rotation", "scale"].map(set).into(),
                }
            });
        }
    }

    fn preview(&mut self, ui: &mut Ui) {
        let Some(animated) = self.animated else { return };
        let mut rest = false;
        let menu = |ui: &mut Ui| rest = ui.button("End Preview").clicked();
        let open = self.state.cards.header(ui, component_emblem("animation"), "Clip Preview", menu);
        let change = open.then(|| animated.ui(ui, self.scene)).flatten().or(rest.then_some(Preview::Rest));
        self.wishes.extend(change.map(|change| Wish::Preview(animated.root, change)));
    }

    fn component(&mut self, ui: &mut Ui, sheet: &Sheet, kind: &ComponentType, value: &Value) {
        let (name, default) = (kind.name(), kind.default_value().to_json());
        let (open, choice) = self.card(ui, component_emblem(name), &title_case(name), [value, &default], Some(name));

        if open {
            let slot = FieldSlot::root(name, value, Some(&default));
            let likely = self.inherited_materials(kind.schema(), value).first().copied();
            self.form(ui, Owner::Entities, &sheet.mixed, likely, |form, ui| form.body(ui, kind.schema(), &slot));
            if super::game::show_misfits(ui, self.scene, sheet, kind) {
                self.wishes.push(Wish::FitToType(name));
            }
        }
        match choice {
            Some(CardChoice::Assign(value)) => {
                self.wishes.push(Wish::FieldEdit(
                    Owner::Entities,
                    FieldEdit { path: name.into(), action: FieldChange::Set(value), live: false },
                ));
            }
            Some(CardChoice::Remove) => {
                self.run(move |entities| Operation::RemoveComponent { entities, component: name.into() })
            }
            Some(CardChoice::Settle(verdict)) => self.settle(verdict, name),
            None => {}
        }
    }

    /// A card with no fields for each component that the prefab has and this instance has not.
    fn removed_components(&mut self, ui: &mut Ui, sheet: &Sheet) {
        let marks = self.marks;
        let is_present =
            |name| sheet.components.iter().any(|(shared, _)| *shared == name) || sheet.partial.contains(&name);
        let is_shown = |name: &str| self.scene.registry().get_for_data(name).is_ok_and(|kind| !kind.is_internal());
        for name in Vec::from_iter(marks.whole_components().filter(|&name| is_shown(name) && !is_present(name))) {
            let mut verdict = None;
            let emblem = (component_emblem(name).0, theme::TEXT_WEAK);
            let menu = |ui: &mut Ui| verdict = marks.menu_items(ui);
            self.state.cards.marked_header(ui, emblem, &title_case(name), Some("removed"), menu);
            if let Some(verdict) = verdict {
                self.settle(verdict, name);
            }
        }
    }

    pub(super) fn settle(&mut self, verdict: Verdict, component: &str) {
        let component = component.to_owned();
        self.run(move |entities| verdict.operation(OverrideChoice::of(entities).at(component)));
    }

    fn materials(&mut self, ui: &mut Ui, sheet: &Sheet, kind: &ComponentType, value: &Value) {
        for field in fields_of(kind.schema()).iter().filter(|field| field.hint.asset == Some(AssetKind::Material)) {
            let path = join(kind.name(), field.name);
            if !sheet.mixed.contains(&path) {
                self.material(
                    ui,
                    Owner::Entities,
                    path,
                    uuid_in(&value[field.name]).map(AssetId::from_uuid),
                    &self.inherited_materials(kind.schema(), value),
                );
            }
        }
    }

    /// The materials that a component's other assets come with, as a mesh does.
    fn inherited_materials(&self, schema: &Schema, value: &Value) -> Vec<AssetId> {
        let assets = self.scene.assets();
        let used =
            fields_of(schema).iter().filter_map(|field| assets.get(AssetId::from_uuid(uuid_in(&value[field.name])?)));
        let shown = used.flat_map(|asset| match asset {
            // Its dependencies would include the materials of its other variants.
            Asset::Mesh(mesh) => mesh.parts.iter().filter_map(|part| part.material).collect(),
            other => other.dependencies(),
        });
        let mut materials: Vec<_> = shown.filter(|&id| assets.material(id).is_some()).collect();
        materials.dedup();
        materials
    }

    /// The material at field `path`. One that the scene owns is edited in place; any other can be copied into one.
    fn material(&mut self, ui: &mut Ui, owner: Owner, path: String, assigned: Option<AssetId>, inherited: &[AssetId]) {
        let assets = self.scene.assets();
        let like = assigned.or(inherited.first().copied());
        let mut copy = false;
        let open =
            self.state.cards.header(ui, MATERIAL_EMBLEM, "Material", |ui| copy = ui.button("Assign a Copy").clicked());
        let is_own = |id: &AssetId| !id.is_built_in() && assets.source(*id).is_none();
        match assigned.filter(is_own).and_then(|id| Some((id, assets.material(id)?))) {
            _ if !open => {}
            Some((id, material)) => {
                let name = assets.name(id).unwrap_or_default().into();
                self.form(ui, Owner::Material(id), &HashSet::new(), None, |form, ui| {
                    let slot = FieldSlot { label: "Material Name".into(), ..FieldSlot::root("name", &name, None) };
                    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW_HEIGHT));
                    name_field(form, ui, rect, &slot);
                    super::material_fields::show(form, ui, material);
                });
            }
            None => {
                let (_, row) = ui.allocate_space(vec2(ui.available_width(), theme::ROW_HEIGHT));
                let (text, corner) = row.split_left_right_at_x(row.right() - 96.0);
                let source = like.and_then(|like| assets.source(like));
                let is_from_prefab = source.is_some_and(|source| source.path.extension().is_some_and(|it| it == "ron"));
                let name = match like.filter(|like| !like.is_built_in()).and_then(|like| assets.name(like)) {
                    _ if assigned.is_none() && inherited.len() > 1 => "Several, from the model".into(),
                    Some(name) if is_from_prefab => format!("{name}, from the prefab"),
                    Some(name) => format!("{name}, from the model"),
                    None if like == Some(AssetId::GRID_MATERIAL) => "Grid, built in".into(),
                    None => "Default".into(),
                };
                paint_text(ui, text.shrink2(vec2(4.0, 0.0)), Align2::LEFT_CENTER, &name, theme::TEXT_WEAK);
                let button =
                    Button::new((egui::Atom::grow(), "Edit a Copy", egui::Atom::grow())).min_size(corner.size());
                copy |= within(ui, corner, ui.scope_id().with(&path)).add(button).clicked();
            }
        }
        if copy {
            self.wishes
                .push(Wish::FieldEdit(owner, FieldEdit { path, action: FieldChange::NewMaterial(like), live: false }));
        }
    }

    fn add_component(&mut self, ui: &mut Ui, sheet: &Sheet) {
        ui.add_space(10.0);
        let label = (egui::Atom::grow(), widgets::glyph(Icon::Plus), "Add Component", egui::Atom::grow());
        let button =
            ui.add(Button::new(label).min_size(vec2(ui.available_width(), 26.0))).accessible_name("Add Component");
        ui.add_space(6.0);
        if button.clicked() {
            self.state.component_search.clear();
        }
        let popup =
            Popup::menu(&button).width(button.rect.width()).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        popup.show(widgets::fitted(|ui| {
            let field = widgets::search_field(ui, &mut self.state.component_search, "Search components");
            let mut take_first =
                field.lost_focus() && ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, Key::Enter));
            field.request_focus();
            let filter = NameFilter::new(&self.state.component_search.replace('_', " "));
            let registry = self.scene.registry();
            let is_shared = |name: &str| sheet.components.iter().any(|(shared, _)| *shared == name);
            let present = || {
                registry.types().iter().filter(|kind| is_shared(kind.name()) || sheet.partial.contains(&kind.name()))
            };
            for kind in registry.types().iter().filter(|kind| !kind.is_internal() && !is_shared(kind.name())) {
                let (name, title) = (kind.name(), title_case(kind.name()));
                if !filter.matches(&title) {
                    continue;
                }
                let rival = present().find(|other| other.conflicts_with(kind));
                let item = component_item(ui, name, rival.is_none());
                if let Some(rival) = rival {
                    item.on_disabled_hover_text(format!(
                        "It can't share an entity with a {}.",
                        title_case(rival.name())
                    ));
                } else if item.clicked() || std::mem::take(&mut take_first) {
                    // A value would replace the lights that some of the selection has already.
                    let is_new_lamp =
                        [PointLight::NAME, SpotLight::NAME].contains(&name) && !sheet.partial.contains(&name);
                    let value = is_new_lamp.then(|| json!({"cast_shadows": true}));
                    self.run(move |entities| Operation::AddComponent { entities, component: name.into(), value });
                    ui.close();
                }
            }
            let search = &self.state.component_search;
            if let Some(name) = super::game::offer_types(ui, self.scene, search, is_shared, take_first) {
                self.run(move |entities| Operation::AddComponent { entities, component: name.into(), value: None });
                ui.close();
            }
        }));
    }
}

fn fields_of(schema: &Schema) -> &[maquette_scene::Field] {
    if let Schema::Struct(fields) = schema { fields } else { &[] }
}

fn name_field(form: &mut Form, ui: &mut Ui, rect: egui::Rect, slot: &FieldSlot) {
    if let Some(name) =
        form.text(ui, rect, slot, slot.value.as_str().unwrap_or_default(), |name| validate_name(name).is_ok())
    {
        form.set(slot, name.into());
    }
}

pub(super) fn note(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.label(RichText::new(text).small().color(theme::TEXT_WEAK));
}
