//! One row of the tree: guides, a chevron, an icon, the name, and the lock and eye.

use egui::accesskit::Role;
use egui::{Align2, Color32, CornerRadius, Id, PointerButton, Rect, Sense, Ui, WidgetInfo, pos2, vec2};
use maquette_hierarchy::Row;
use maquette_scene::{SceneRead, Uuid, validate_name};
use maquette_session::EditorSession;

use super::instance_mark::InstanceMark;
use crate::panels::entry::{Drafts, Typed};
use crate::panels::{compare, entity_emblem, paint_chevron, paint_text};
use crate::theme;
use crate::widgets::{self, Icon};

const LEVEL: f32 = 14.0;
const CHEVRON: f32 = 18.0;
const EMBLEM: f32 = 20.0;
const SWITCH: f32 = 20.0;
/// Indentation never leaves less than this for the rest of a row.
const LEAST_ROOM: f32 = 150.0;

/// Something that the user did to a row.
pub(super) enum RowEvent {
    Hovered,
    Clicked,
    DoubleClicked,
    Menu,
    Grabbed,
    Folded { expanded: bool },
    Hide(bool),
    Lock(bool),
    RenameEnded(Option<String>),
}

/// Turns depth into distance. Far down a deep chain, the levels that are out of view are dropped from the left.
#[derive(Clone, Copy)]
pub(super) struct Indentation {
    left: f32,
    dropped: u32,
    step: f32,
}

impl Indentation {
    pub fn fitting(rows: &[Row], list: Rect) -> Self {
        let room = (list.width() - LEAST_ROOM).max(LEVEL);
        let depths = || rows.iter().map(|row| row.depth);
        let (least, most) = (depths().min().unwrap_or(0), depths().max().unwrap_or(0));
        let dropped = most.saturating_sub((room / LEVEL) as u32).min(least);
        Self { left: list.left(), dropped, step: LEVEL.min(room / (most - dropped).max(1) as f32) }
    }

    /// Where the chevron of a row at `depth` starts.
    pub fn x_of(&self, depth: u32) -> f32 {
        self.left + depth.saturating_sub(self.dropped) as f32 * self.step
    }

    /// The depth of a row whose icon is at `x`.
    pub fn depth_at(&self, x: f32) -> u32 {
        self.dropped + ((x - self.left - CHEVRON) / self.step) as u32
    }
}

pub(super) struct RowView<'a> {
    pub session: &'a EditorSession,
    pub row: Row,
    pub index: usize,
    pub rect: Rect,
    pub indentation: Indentation,
    pub list_id: Id,
}

impl RowView<'_> {
    pub fn show(&self, ui: &mut Ui, drafts: &mut Drafts, to_rename: Option<Uuid>, emit: &mut impl FnMut(RowEvent)) {
        let (scene, selection, entity) = (self.session.scene(), self.session.selection(), self.row.entity);
        let (uuid, name) = (scene.uuid(entity), scene.name(entity));
        let id = self.list_id.with(uuid);
        let response = ui.interact(self.rect, id, Sense::CLICK | Sense::DRAG);
        let is_selected = selection.contains(entity);
        response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, is_selected, name));
        let is_pointed_at = response.contains_pointer() && ui.ctx().dragged_id().is_none();

        // Two quick clicks on different rows are no double click.
        let is_double = response.double_clicked()
            && super::click_modifiers(ui).is_none()
            && selection.active(scene) == Some(entity);
        let events = [
            (is_pointed_at, RowEvent::Hovered),
            (response.clicked() && !is_double, RowEvent::Clicked),
            (is_double, RowEvent::DoubleClicked),
            (response.secondary_clicked(), RowEvent::Menu),
            (response.drag_started_by(PointerButton::Primary), RowEvent::Grabbed),
        ];
        for (has_happened, event) in events {
            if has_happened {
                emit(event);
            }
        }

        self.paint_background(ui, is_selected, is_pointed_at);
        let left = self.indentation.x_of(self.row.depth);
        if scene.first_child(Some(entity)).is_some() {
            self.chevron(ui, id, left, emit);
        }
        let is_faint = !self.row.matches || !self.session.is_shown(entity);
        let tone = |color: Color32| if is_faint { color.gamma_multiply(0.45) } else { color };
        let (icon, color) = entity_emblem(scene, entity);
        let emblem_center = pos2(left + CHEVRON + 7.0, self.rect.center().y);
        widgets::paint_icon(ui.painter(), emblem_center, icon, 13.0, tone(color));
        let mark = InstanceMark::of(scene, entity);
        if let Some(mark) = mark {
            mark.show(ui, id.with("instance"), emblem_center, name);
        }

        let text = self.rect.with_min_x(left + CHEVRON + EMBLEM);
        let field = id.with("name");
        if to_rename == Some(uuid) {
            drafts.begin(ui, field, name.into());
        }
        if let Some(draft) = drafts.text(field) {
            let is_valid = validate_name(draft).is_ok();
            match drafts.show(ui, field, text.with_min_x(text.left() - 4.0), "New Name", is_valid) {
                Some(Typed::Changed(name)) => emit(RowEvent::RenameEnded(Some(name))),
                Some(Typed::Unchanged) => emit(RowEvent::RenameEnded(None)),
                None => {}
            }
            return;
        }
        let mut right = self.switches(ui, id, is_pointed_at, emit);
        let badge = compare::badge(self.session, entity);
        if let Some((icon, color, meaning)) = badge {
            right -= SWITCH;
            let rect = Rect::from_x_y_ranges(right..=right + SWITCH, self.rect.y_range());
            widgets::paint_icon(ui.painter(), rect.center(), icon, 12.0, color);
            ui.interact(rect, id.with("badge"), Sense::hover())
                .on_hover_text(meaning)
                .widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("{name}: {meaning}")));
        }
        let own_color = badge.map(|(_, color, _)| color).or(mark.map(InstanceMark::text_color));
        let color = tone(if is_selected { theme::TEXT_STRONG } else { own_color.unwrap_or(theme::TEXT) });
        if paint_text(ui, text.with_max_x(right), Align2::LEFT_CENTER, name, color) {
            response.on_hover_text(name);
        }
    }

    fn paint_background(&self, ui: &Ui, is_selected: bool, is_pointed_at: bool) {
        let (scene, selection) = (self.session.scene(), self.session.selection());
        if is_selected {
            // Selected neighbours join into one block.
            let corner = |neighbour: Option<usize>| {
                let row = neighbour.and_then(|index| self.session.hierarchy().row(index));
                if row.is_some_and(|row| selection.contains(row.entity)) { 0 } else { theme::RADIUS }
            };
            let (top, bottom) = (corner(self.index.checked_sub(1)), corner(Some(self.index + 1)));
            let is_active = selection.active(scene) == Some(self.row.entity);
            let fill = theme::PANEL.lerp_to_gamma(theme::SELECTED, if is_active { 1.0 } else { 0.6 });
            ui.painter().rect_filled(self.rect, CornerRadius { nw: top, ne: top, sw: bottom, se: bottom }, fill);
        } else if is_pointed_at || selection.hovered_entity(scene) == Some(self.row.entity) {
            ui.painter().rect_filled(self.rect, theme::RADIUS, theme::RAISED);
        }
        if self.indentation.step > LEVEL / 2.0 {
            for level in self.indentation.dropped..self.row.depth {
                let x = (self.indentation.x_of(level) + CHEVRON / 2.0).floor() + 0.5;
                ui.painter().vline(x, self.rect.y_range(), (1.0, Color32::from_white_alpha(12)));
            }
        }
    }

    fn chevron(&self, ui: &Ui, id: Id, left: f32, emit: &mut impl FnMut(RowEvent)) {
        let rows = self.session.hierarchy();
        let open = rows.shows_children(self.index);
        let rect = self.rect.with_min_x(left).with_max_x(left + CHEVRON);
        if rows.is_filtered() {
            if open {
                paint_chevron(ui, rect.center(), open, theme::HOVER);
            }
            return;
        }
        let response = ui.interact(rect, id.with("fold"), Sense::CLICK);
        response.widget_info(|| self.button_info(if open { "Collapse" } else { "Expand" }));
        paint_chevron(ui, rect.center(), open, if response.hovered() { theme::TEXT_STRONG } else { theme::TEXT_WEAK });
        if response.clicked() {
            emit(RowEvent::Folded { expanded: !open });
        }
    }

    /// The eye and the lock. They show under the pointer and when set, faintly if by an ancestor. Gives the left edge
    /// of those that show.
    fn switches(&self, ui: &Ui, id: Id, is_pointed_at: bool, emit: &mut impl FnMut(RowEvent)) -> f32 {
        let scene = self.session.scene();
        let (own, inherited) = (scene.flags(self.row.entity), scene.inherited_flags(self.row.entity));
        let is_hidden = self.session.is_hidden(self.row.entity);
        // Isolation and the level's own flag dim the row too, but the eye has no say in those.
        let is_out_of_sight = self.session.is_out_of_sight(self.row.entity);
        let switches = [
            (RowEvent::Hide(!is_hidden), is_hidden, is_out_of_sight, [(Icon::Eye, "Hide"), (Icon::EyeOff, "Show")]),
            (
                RowEvent::Lock(!own.locked),
                own.locked,
                inherited.locked,
                [(Icon::LockOpen, "Lock"), (Icon::Lock, "Unlock")],
            ),
        ];
        let mut left = self.rect.right() - 2.0;
        for (column, (event, is_set, applies, looks)) in switches.into_iter().enumerate() {
            if !is_pointed_at && !applies {
                continue;
            }
            left = self.rect.right() - 2.0 - SWITCH * (column + 1) as f32;
            let rect = Rect::from_min_size(pos2(left, self.rect.top()), vec2(SWITCH, self.rect.height()));
            let verb = looks[usize::from(is_set)].1;
            let response = ui.interact(rect, id.with(column), Sense::CLICK).on_hover_text(verb);
            response.widget_info(|| self.button_info(verb));
            let color = match () {
                () if response.hovered() => theme::TEXT_STRONG,
                () if is_set => theme::TEXT,
                () if applies => theme::TEXT_WEAK.gamma_multiply(0.5),
                () => theme::TEXT_WEAK,
            };
            widgets::paint_icon(ui.painter(), rect.center(), looks[usize::from(applies)].0, 12.5, color);
            if response.clicked() {
                emit(event);
            }
        }
        left
    }

    fn button_info(&self, verb: &str) -> WidgetInfo {
        WidgetInfo::labeled(Role::Button, true, format!("{verb} {}", self.session.scene().name(self.row.entity)))
    }
}
