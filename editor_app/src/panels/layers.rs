//! The scene's layers as a list, and the menu that moves the selection to one.

use egui::accesskit::Role;
use egui::{Align, Align2, Button, Id, Layout, Rect, Sense, Ui, UiBuilder, WidgetInfo, vec2};
use maquette_history::Operation;
use maquette_scene::validate_name;
use maquette_selection::SelectMode;
use maquette_session::{EditorSession, LayerState, SessionError};

use super::entry::{Drafts, Typed};
use super::list::List;
use super::paint_text;
use super::panel::Panel;
use crate::widgets::{self, Icon};
use crate::{menus, theme};

/// What people call the layer of the entities that name none.
pub(super) const DEFAULT_LAYER: &str = "Default";
/// In a wide dock, a row's buttons stay within reach of its name.
const WIDEST_ROW: f32 = 620.0;
const SWITCH: f32 = 24.0;
/// A row that is narrower has no room for words on its buttons.
const ROOMY_ROW: f32 = 480.0;

/// Something that the user did to a layer's row.
enum LayerWish {
    Activate,
    Hide(bool),
    Lock(bool),
    Select(SelectMode),
    TakeSelection,
    BeginRename,
    Rename(String),
    Delete,
}

#[derive(Default)]
pub(crate) struct LayersPanel {
    list: List,
    drafts: Drafts,
    /// The layer whose name is about to be typed over.
    to_rename: Option<String>,
}

impl Panel for LayersPanel {
    fn name(&self) -> &'static str {
        "layers"
    }

    fn label(&self) -> &'static str {
        "Layers"
    }

    fn icon(&self) -> &'static str {
        "layers"
    }

    fn has_wide_header(&self) -> bool {
        true
    }

    fn header(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        if ui.add(Button::new((widgets::glyph(Icon::Plus), "New Layer"))).accessible_name("New Layer").clicked() {
            let name = unused_name(session);
            let result = session.create_layer(&name);
            self.to_rename = session.report(result).map(|()| name);
            ui.ctx().request_repaint();
        }
    }

    fn show(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        let layers = session.layers();
        // A field that began in the frame of a click elsewhere would lose the keyboard at once.
        let wanted = self.to_rename.take_if(|_| !ui.input(|input| input.pointer.any_click()));
        let to_rename = wanted.and_then(|name| layers.iter().position(|layer| layer.name.as_ref() == Some(&name)));
        if let Some(index) = to_rename {
            self.list.bring_into_view(index);
        }
        let id = ui.scope_id().with("layers");
        let (mut ui, in_view) = self.list.show(ui, id, layers.len());
        let mut wishes = Vec::new();
        for index in in_view {
            let rect = self.list.row_rect(index);
            let layer = &layers[index];
            let row = LayerRow {
                layer,
                id: id.with(&layer.name),
                rect: rect.with_max_x(rect.right().min(rect.left() + WIDEST_ROW)),
                has_selection: !session.selection().is_empty(),
            };
            if to_rename == Some(index) {
                self.drafts.begin(&ui, row.id.with("name"), row.label().to_owned());
            }
            wishes.extend(row.show(&mut ui, &mut self.drafts).map(|wish| (layer, wish)));
        }
        self.drafts.sweep();
        if layers.len() == 1 {
            let hint = "Add a layer, and then hide, lock or select all that is on it at once.";
            paint_text(&ui, self.list.row_rect(1).shrink2(vec2(6.0, 0.0)), Align2::LEFT_CENTER, hint, theme::TEXT_WEAK);
        }
        for (layer, wish) in wishes {
            let result = self.grant(session, layer.name.as_deref(), wish);
            session.report(result);
            ui.ctx().request_repaint();
        }
    }
}

impl LayersPanel {
    fn grant(&mut self, session: &mut EditorSession, layer: Option<&str>, wish: LayerWish) -> Result<(), SessionError> {
        let name = layer.unwrap_or_default();
        match wish {
            LayerWish::Activate => session.set_active_layer(layer)?,
            LayerWish::Hide(is_hidden) => session.set_layer_hidden(layer, is_hidden)?,
            LayerWish::Lock(is_locked) => session.set_layer_locked(layer, is_locked)?,
            LayerWish::Select(mode) => session.select_layer(layer, mode)?,
            LayerWish::TakeSelection => move_selection(session, layer),
            LayerWish::BeginRename => self.to_rename = layer.map(str::to_owned),
            LayerWish::Rename(new_name) => session.rename_layer(name, new_name.trim())?,
            LayerWish::Delete => {
                session.apply(Operation::DeleteLayer(name.to_owned()))?;
            }
        }
        Ok(())
    }
}

struct LayerRow<'a> {
    layer: &'a LayerState,
    id: Id,
    rect: Rect,
    has_selection: bool,
}

impl LayerRow<'_> {
    fn label(&self) -> &str {
        self.layer.name.as_deref().unwrap_or(DEFAULT_LAYER)
    }

    fn show(&self, ui: &mut Ui, drafts: &mut Drafts) -> Option<LayerWish> {
        let LayerState { is_active, is_hidden, is_locked, .. } = *self.layer;
        let response = ui.interact(self.rect, self.id, Sense::CLICK);
        response.widget_info(|| WidgetInfo::selected(Role::ListItem, true, is_active, self.label()));
        if is_active || response.contains_pointer() {
            ui.painter().rect_filled(self.rect, theme::RADIUS, if is_active { theme::SELECTED } else { theme::RAISED });
        }
        let mut wish = response.clicked().then_some(LayerWish::Activate);
        if response.double_clicked() {
            wish = Some(LayerWish::BeginRename);
        }

        let eye = if is_hidden { (Icon::EyeOff, "Show") } else { (Icon::Eye, "Hide") };
        let lock = if is_locked { (Icon::Lock, "Unlock") } else { (Icon::LockOpen, "Lock") };
        if self.switch(ui, 0, eye, is_hidden) {
            wish = Some(LayerWish::Hide(!is_hidden));
        }
        if self.switch(ui, 1, lock, is_locked) {
            wish = Some(LayerWish::Lock(!is_locked));
        }

        let layout = Layout::right_to_left(Align::Center);
        let mut right_end = ui.new_child(UiBuilder::new().id_salt(self.id).max_rect(self.rect).layout(layout));
        wish = self.buttons(&mut right_end).or(wish);
        let text =
            self.rect.with_min_x(self.rect.left() + SWITCH * 2.0 + 8.0).with_max_x(right_end.min_rect().left() - 8.0);
        let field = self.id.with("name");
        if let Some(is_valid) = drafts.text(field).map(|draft| validate_name(draft).is_ok()) {
            let typed = drafts.show(ui, field, text.with_min_x(text.left() - 6.0), "Layer Name", is_valid);
            return if let Some(Typed::Changed(name)) = typed { Some(LayerWish::Rename(name)) } else { wish };
        }
        let color = if is_active { theme::TEXT_STRONG } else { theme::TEXT };
        paint_text(
            ui,
            text,
            Align2::LEFT_CENTER,
            self.label(),
            color.gamma_multiply(if is_hidden { 0.5 } else { 1.0 }),
        );
        response.on_hover_text(if is_active {
            "New entities go on this layer"
        } else {
            "Click to put new entities here"
        });
        wish
    }

    /// Says whether it was clicked.
    fn switch(&self, ui: &Ui, column: u8, (icon, verb): (Icon, &str), is_set: bool) -> bool {
        let corner = self.rect.min + vec2(2.0 + SWITCH * f32::from(column), 0.0);
        let rect = Rect::from_min_size(corner, vec2(SWITCH, self.rect.height()));
        let response =
            ui.interact(rect, self.id.with(column), Sense::CLICK).on_hover_text(format!("{verb}, for you alone"));
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} layer {}", self.label())));
        let color = match (response.hovered(), is_set) {
            (true, _) => theme::TEXT_STRONG,
            (false, true) => theme::WARNING,
            (false, false) => theme::TEXT_WEAK,
        };
        widgets::paint_icon(ui.painter(), rect.center(), icon, 13.0, color);
        response.clicked()
    }

    /// From the right.
    fn buttons(&self, ui: &mut Ui) -> Option<LayerWish> {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.y = 1.0;
        let is_roomy = self.rect.width() >= ROOMY_ROW;
        let mut button = |icon, text: &str, purpose: &str, is_enabled| {
            let button = match text {
                _ if text.is_empty() || !is_roomy => Button::new(widgets::glyph(icon)),
                _ => Button::new((widgets::glyph(icon), text)),
            };
            let purpose = format!("{purpose} {}", self.label());
            ui.add_enabled(is_enabled, button.frame_when_inactive(false))
                .accessible_name(&purpose)
                .on_hover_text(purpose)
                .clicked()
        };
        let is_named = self.layer.name.is_some();
        let deletes = button(Icon::Trash, "", "Delete layer", is_named);
        let takes = button(Icon::ArrowDownToLine, "Move here", "Move the selection to", self.has_selection);
        let selects = button(Icon::MousePointer2, "Select", "Select all on", self.layer.entities > 0);
        ui.add_space(8.0);
        ui.colored_label(theme::TEXT_WEAK, widgets::thousands(self.layer.entities));

        let mode = if ui.input(|input| input.modifiers.shift) { SelectMode::Add } else { SelectMode::Replace };
        let wishes =
            [(deletes, LayerWish::Delete), (takes, LayerWish::TakeSelection), (selects, LayerWish::Select(mode))];
        wishes.into_iter().find_map(|(is_clicked, wish)| is_clicked.then_some(wish))
    }
}

/// The submenu of a context menu that moves the selection to a layer. Its rows are the scene's, so no command makes it.
pub(crate) fn layer_submenu(ui: &mut Ui, session: &mut EditorSession) {
    let Some(active) = session.selection().active(session.scene()) else { return };
    ui.separator();
    menus::submenu(ui, "Move to Layer", |ui| {
        let present = session.layer_of(active).map(str::to_owned);
        for LayerState { name, .. } in session.layers() {
            let tick = (name == present).then_some(Icon::Check);
            if menus::row(ui, tick, name.as_deref().unwrap_or(DEFAULT_LAYER), "", false).clicked() {
                move_selection(session, name.as_deref());
            }
        }
        ui.separator();
        if menus::row(ui, Some(Icon::Plus), "New Layer", "", false).clicked() {
            move_selection(session, Some(&unused_name(session)));
        }
    });
}

fn move_selection(session: &mut EditorSession, layer: Option<&str>) {
    let result = session.apply(Operation::MoveToLayer(session.selected(), layer.map(str::to_owned)));
    session.report(result);
}

fn unused_name(session: &EditorSession) -> String {
    let layers = session.layers();
    let mut names = (1..).map(|number| format!("Layer {number}"));
    names.find(|name| layers.iter().all(|layer| layer.name.as_ref() != Some(name))).expect("the numbers never end")
}
