//! A merge's conflicts, and how the scene differs from another version: one list, with the current conflict beside it.

use std::path::{Path, PathBuf};

use egui::accesskit::Role;
use egui::{
    Align2, Button, Color32, Id, Label, Rect, Response, RichText, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo, vec2,
};
use maquette_merge::{Change, ChangeKind, Comparison, Mark, ron_to_json, with_names, with_sources};
use maquette_scene::file::{Conflict, Dispute};
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_session::{Command, EditorSession, PlayState};

use super::list::List;
use super::paint_text;
use super::panel::Panel;
use crate::menus;
use crate::theme::{self, ROW_HEIGHT};
use crate::widgets::{self, Icon, count, glyph, icon_button};

const DISPUTED: Color32 = Color32::from_rgb(0xcd, 0x82, 0xff);
/// How many of a conflict's values are listed, and how many removed entities show under the hierarchy at once.
const MAX_VALUES: usize = 50;
const REMOVED_ROWS: usize = 5;
/// How much of a value is laid out. A list of a thousand joints would not fit anyway.
const MAX_CHARS: usize = 400;
/// A panel that is narrower shows the current conflict alone. Its arrows lead to the others.
const ROOM_FOR_LIST_AND_CARD: f32 = 520.0;

/// The conflicts and the differences of the open scene.
#[derive(Default)]
pub struct ComparePanel {
    list: List,
    removed: List,
    /// The current conflict when the panel was last shown.
    shown: Option<usize>,
    /// What it was compared with, and the file with its current conflict, when [`Panel::has_news`] last looked.
    announced: (Option<String>, Option<(PathBuf, usize)>),
}

/// The sign that an entity's row wears while it is in conflict or differs, with its meaning.
pub(super) fn badge(session: &EditorSession, id: EntityId) -> Option<(Icon, Color32, &'static str)> {
    match session.is_in_conflict(id) {
        true => Some((Icon::GitMergeConflict, DISPUTED, "In conflict")),
        false => session.comparison()?.mark(session.scene().uuid(id)).map(face),
    }
}

fn face(mark: Mark) -> (Icon, Color32, &'static str) {
    match mark {
        Mark::Added => (Icon::Plus, theme::SUCCESS, "Added"),
        Mark::Removed => (Icon::Minus, theme::ERROR, "Removed"),
        _ => (Icon::Pencil, theme::WARNING, "Changed"),
    }
}

impl Panel for ComparePanel {
    fn name(&self) -> &'static str {
        "compare"
    }

    fn label(&self) -> &'static str {
        "Compare"
    }

    fn icon(&self) -> &'static str {
        "git-compare"
    }

    fn show(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        if session.play_state() != PlayState::Editing {
            return widgets::empty_state(ui, Icon::GitCompare, "Comparing rests during Play");
        }
        let area = ui.available_rect_before_wrap();
        let current = session.current_conflict();
        if let Some(index) = current.filter(|_| current != self.shown) {
            self.list.bring_into_view(index);
        }
        self.shown = current;

        let mut card = area;
        if current.is_none() || area.width() >= ROOM_FOR_LIST_AND_CARD {
            let (left, right) = area.split_left_right_at_fraction(if current.is_some() { 0.38 } else { 1.0 });
            self.list(&mut ui.new_child(UiBuilder::new().id_salt("list").max_rect(left)), session);
            card = right.with_min_x(right.left() + 12.0);
        }
        if let Some(index) = current {
            if card != area {
                ui.painter().vline(card.left() - 8.0, card.y_range(), (1.0, theme::BORDER));
            }
            let mut ui = ui.new_child(UiBuilder::new().id_salt("conflict").max_rect(card));
            ui.shrink_clip_rect(card.expand(2.0));
            if let Some(command) = conflict_card(&mut ui, session.scene(), index) {
                menus::run(&ui, session, command.id());
            }
        }
    }

    /// Whether the panel should come to the front: a comparison has begun, or another conflict has become the current one.
    fn has_news(&mut self, session: &EditorSession) -> bool {
        if session.play_state() != PlayState::Editing {
            return false;
        }
        let conflict =
            session.current_conflict().map(|index| (session.origin().map_or_else(PathBuf::new, Path::to_owned), index));
        let (with, last) =
            std::mem::replace(&mut self.announced, (session.compared_with().map(str::to_owned), conflict));
        let now = &self.announced;
        now.0.is_some() && now.0 != with || now.1.is_some() && now.1 != last
    }

    fn has_wide_header(&self) -> bool {
        true
    }

    fn header(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        let buttons = [
            (Command::StopComparing, Icon::CircleStop),
            (Command::CompareWithFile, Icon::FileDiff),
            (Command::CompareWithCommit, Icon::GitCommitHorizontal),
        ];
        for (command, icon) in buttons {
            if ui.add_enabled_ui(session.can_run(command), |ui| icon_button(ui, icon, command.label())).inner.clicked()
            {
                menus::run(ui, session, command.id());
            }
        }
        if let Some((comparison, with)) = session.comparison().zip(session.compared_with()) {
            let differences = count(comparison.len() + comparison.settings().len(), "difference", "differences");
            ui.add(Label::new(RichText::new(format!("{differences} from {with}")).color(theme::TEXT_WEAK)).truncate());
        }
    }
}

impl ComparePanel {
    /// Takes the bottom of `ui` for the entities that were removed, which have no rows in the hierarchy above.
    pub fn removed_rows(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        let Some(comparison) = session.comparison().filter(|comparison| comparison.removed_len() > 0) else { return };
        let (removed, id, mut chosen) = (comparison.removed_len(), ui.scope_id().with("removed"), None);
        let panel = egui::Panel::bottom(id).resizable(false).frame(egui::Frame::new());
        panel.exact_size(ROW_HEIGHT * (removed.min(REMOVED_ROWS) + 1) as f32 + 6.0).show(ui, |ui| {
            let (_, title) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
            let words = format!("{} removed", widgets::thousands(removed));
            paint_text(ui, title.shrink2(vec2(6.0, 0.0)), Align2::LEFT_CENTER, &words, theme::TEXT_WEAK);
            let (ui, rows) = self.removed.show(ui, id.with("rows"), removed);
            for (row, index) in rows.map(|row| (row, comparison.len() - removed + row)) {
                let baseline = comparison.baseline();
                let Some(old) = comparison.get(index).and_then(|(uuid, _)| baseline.find(uuid)) else { continue };
                let line = Line { face: face(Mark::Removed), name: baseline.name(old), detail: "", is_chosen: false };
                chosen = chosen.or(line.show(&ui, self.removed.row_rect(row), id.with(row)).clicked().then_some(index));
            }
        });
        if let Some(index) = chosen {
            session.show_difference(index);
        }
    }

    /// Conflicts, then settings, then entities.
    fn list(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        let (scene, comparison) = (session.scene(), session.comparison());
        let (conflicts, settings) = (scene.conflicts().len(), comparison.map_or(&[][..], Comparison::settings));
        let first_entity = conflicts + settings.len();
        let total = first_entity + comparison.map_or(0, Comparison::len);
        if total == 0 {
            return match session.compared_with() {
                Some(with) => widgets::empty_state(ui, Icon::CircleCheck, &format!("The scene is the same as {with}")),
                None => invitation(ui, session),
            };
        }

        let (id, mut chosen) = (ui.scope_id().with("differences"), None);
        let (ui, rows) = self.list.show(ui, id, total);
        for row in rows {
            let show = |line: Line| line.show(&ui, self.list.row_rect(row), id.with(row));
            let response = if let Some(conflict) = scene.conflict(row) {
                let face = (Icon::GitMergeConflict, DISPUTED, "In conflict");
                show(Line { face, name: &conflict.name, detail: &conflict.cause, is_chosen: self.shown == Some(row) })
            } else if let Some(change) = settings.get(row - conflicts) {
                show(Line { face: face(Mark::Changed), name: &change.name, detail: &phrase(change), is_chosen: false });
                continue;
            } else {
                let Some((comparison, (uuid, mark))) =
                    comparison.and_then(|it| Some((it, it.get(row - first_entity)?)))
                else {
                    continue;
                };
                let changes = comparison.changes_of(scene, uuid).unwrap_or_default();
                let detail = changes.iter().map(phrase).collect::<Vec<_>>().join(";   ");
                let name = changes.first().map_or("", |change| &change.name);
                let is_chosen = scene.find(uuid).is_some_and(|id| session.selection().contains(id));
                show(Line { face: face(mark), name, detail: &detail, is_chosen })
            };
            chosen = chosen.or(response.clicked().then_some(row));
        }
        match chosen {
            Some(row) if row < conflicts => {
                let result = session.show_conflict(row);
                session.report(result);
            }
            Some(row) => session.show_difference(row - first_entity),
            None => {}
        }
    }
}

fn invitation(ui: &mut Ui, session: &mut EditorSession) {
    ui.vertical_centered(|ui| {
        ui.add_space((ui.available_height() * 0.5 - 44.0).max(4.0));
        ui.label(
            RichText::new("See what was added, changed and removed, here and in the viewport").color(theme::TEXT_WEAK),
        );
        for command in [Command::CompareWithCommit, Command::CompareWithFile] {
            let button =
                ui.add_enabled(session.can_run(command), Button::new(command.label()).min_size(vec2(200.0, 0.0)));
            if button.on_disabled_hover_text("Save the scene in a git repository first").clicked() {
                menus::run(ui, session, command.id());
            }
        }
    });
}

struct Line<'a> {
    face: (Icon, Color32, &'static str),
    name: &'a str,
    detail: &'a str,
    is_chosen: bool,
}

impl Line<'_> {
    fn show(&self, ui: &Ui, rect: Rect, id: Id) -> Response {
        let (icon, color, meaning) = self.face;
        let response = ui.interact(rect, id, Sense::click());
        response.widget_info(|| {
            WidgetInfo::selected(Role::ListItem, true, self.is_chosen, format!("{meaning}: {}", self.name))
        });
        if self.is_chosen || response.hovered() || response.has_focus() {
            ui.painter().rect_filled(rect, theme::RADIUS, if self.is_chosen { theme::SELECTED } else { theme::RAISED });
        }
        widgets::paint_icon(ui.painter(), rect.left_center() + vec2(13.0, 0.0), icon, 12.5, color);
        let text = rect.with_min_x(rect.left() + 26.0).with_max_x(rect.right() - 4.0);
        let width = if self.detail.is_empty() { text.width() } else { (text.width() * 0.4).min(170.0) };
        let (name, detail) = text.split_left_right_at_x(text.left() + width);
        let name_color = if self.detail.is_empty() { color } else { theme::TEXT_STRONG };
        let detail_color = if self.is_chosen { theme::TEXT } else { theme::TEXT_WEAK };
        let is_cut = paint_text(ui, name.with_max_x(name.right() - 6.0), Align2::LEFT_CENTER, self.name, name_color)
            | paint_text(ui, detail, Align2::LEFT_CENTER, clipped(self.detail), detail_color);
        if is_cut {
            response.on_hover_text(format!("{}\n{}", self.name, clipped(self.detail)).trim_end())
        } else {
            response
        }
    }
}

fn phrase(change: &Change) -> String {
    match change.kind {
        ChangeKind::Renamed | ChangeKind::Moved => format!("{}, {}", change.kind, change.summary),
        _ => change.summary.replacen(" -> ", " → ", 1),
    }
}

fn clipped(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_CHARS)]
}

/// The buttons, the cause and each side's values. Gives the command that was chosen.
fn conflict_card(ui: &mut Ui, scene: &Scene, index: usize) -> Option<Command> {
    let (conflict, mut chosen) = (scene.conflict(index)?, None);
    let mut offer = |response: Response, command| chosen = chosen.or(response.clicked().then_some(command));
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        offer(icon_button(ui, Icon::ChevronLeft, Command::PreviousConflict.label()), Command::PreviousConflict);
        ui.label(format!("{} of {}", widgets::thousands(index + 1), widgets::thousands(scene.conflicts().len())));
        offer(icon_button(ui, Icon::ChevronRight, Command::NextConflict.label()), Command::NextConflict);
        ui.add_space(6.0);
        offer(ui.button(Command::KeepOurs.label()).on_hover_text("Leaves the scene as it is now"), Command::KeepOurs);
        let label = Command::TakeTheirs.label();
        let theirs = ui.button((glyph(Icon::Ghost).color(DISPUTED), label)).accessible_name(label);
        offer(theirs.on_hover_text("The violet ghost shows where theirs would be"), Command::TakeTheirs);
        ui.menu_button("All", |ui| {
            for command in [Command::KeepAllOurs, Command::TakeAllTheirs] {
                offer(ui.button(command.label()), command);
            }
        });
    });
    ScrollArea::vertical().id_salt(index).auto_shrink(false).show(ui, |ui| {
        ui.add(
            Label::new(RichText::new(format!("{}: {}", conflict.name, conflict.cause)).color(theme::TEXT_STRONG))
                .wrap(),
        );
        ui.spacing_mut().item_spacing.y = 0.0;
        let colors = [theme::TEXT_WEAK, theme::TEXT_WEAK, theme::TEXT, DISPUTED];
        table_row(ui, ["", "Base", "Ours", "Theirs"].map(str::to_owned), [theme::TEXT_WEAK; 4]);
        for value in conflict.values.iter().take(MAX_VALUES) {
            if let Some(cells) = cells(scene, conflict, value) {
                table_row(ui, cells, colors);
            }
        }
        if conflict.values.len() > MAX_VALUES {
            ui.weak(format!("and {} more", widgets::thousands(conflict.values.len() - MAX_VALUES)));
        }
    });
    chosen
}

/// What a value is, then each version of it; or nothing, if another row says it all.
fn cells(
    scene: &Scene,
    conflict: &Conflict,
    Dispute { entity, field, base, ours, theirs, .. }: &Dispute,
) -> Option<[String; 4]> {
    let name = entity.and_then(|uuid| scene.find(uuid)).map(|id| scene.name(id).to_owned());
    if field.is_empty() {
        let state = |text: &Option<String>| match (text, base) {
            (None, None) => "",
            (None, Some(_)) => "deleted",
            (Some(_), None) => "added",
            _ if text == base => "unchanged",
            _ => "changed",
        };
        let name = name.or_else(|| Some(ron_to_json(theirs.as_ref().or(ours.as_ref())?)["name"].as_str()?.to_owned()));
        return Some([
            name.unwrap_or_default(),
            base.as_ref().map_or("", |_| "present").into(),
            state(ours).into(),
            state(theirs).into(),
        ]);
    }
    let is_deletion = conflict.values[0].field.is_empty();
    if is_deletion && *entity == conflict.entity() {
        return None;
    }
    let field =
        field.split('.').filter(|step| step.parse::<maquette_scene::Uuid>().is_err()).collect::<Vec<_>>().join(".");
    let label =
        name.filter(|_| *entity != conflict.entity()).map_or_else(|| field.clone(), |name| format!("{name}: {field}"));
    let shown = |naming: fn(&str, &Scene) -> String| {
        [base, ours, theirs].map(|text| text.as_ref().map_or("none".to_owned(), |text| naming(clipped(text), scene)))
    };
    let [base, ours, theirs] = match shown(with_names) {
        // Many models call their mesh the same.
        [_, ours, theirs] if ours == theirs => shown(with_sources),
        texts => texts,
    };
    Some([label, base, ours, theirs])
}

fn table_row(ui: &mut Ui, cells: [String; 4], colors: [Color32; 4]) {
    let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT - 4.0), Sense::hover());
    let (width, mut is_cut) = (row.width() / 4.0, false);
    for (column, (text, color)) in cells.iter().zip(colors).enumerate() {
        let cell = Rect::from_min_size(row.min + vec2(width * column as f32, 0.0), vec2(width - 8.0, row.height()));
        is_cut |= paint_text(ui, cell, Align2::LEFT_CENTER, text, color);
    }
    if is_cut {
        let [label, base, ours, theirs] = &cells;
        response.on_hover_text(format!("{label}\nBase: {base}\nOurs: {ours}\nTheirs: {theirs}"));
    }
}
