//! The header of an instance: its prefab, the list of its overrides, and what can be done to it as a whole.
//!
//! The list is a popup, so that a first override does not move the field that is being dragged.

use std::path::Path;

use egui::{Align, Atom, Button, Frame, Label, Layout, Popup, PopupCloseBehavior, RichText, ScrollArea, Ui, vec2};
use maquette_history::OverrideChoice;
use maquette_scene::prefab::{Override, OverrideKind};
use maquette_scene::{EntityId, SceneRead};
use maquette_session::EditorSession;

use super::marks::{CANT_APPLY, Verdict};
use crate::panels::{PREFAB, title_case};
use crate::widgets::{Icon, count, glyph, icon_button};
use crate::{menus, theme};

/// Listing overrides costs as much as the instance has entities, so past this many it waits for the popup to open.
const MOST_SURVEYED: usize = 2000;

#[derive(Default)]
pub(super) struct InstanceHeader {
    /// The instance and the scene revision that `lines` is for.
    subject: Option<(EntityId, u64)>,
    lines: Option<Vec<OverrideLine>>,
}

/// A line of the list: an entity, or one of its overrides below it.
struct OverrideLine {
    source: Override,
    is_heading: bool,
}

impl InstanceHeader {
    pub fn show(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        let scene = session.scene();
        let Some(active) = session.selection().active(scene) else { return };
        let Some(root) = scene.instance_of(active) else { return };
        let subject = Some((root, session.scene_revision()));
        if self.subject != subject {
            self.subject = subject;
            let is_small = scene.subtree(root).nth(MOST_SURVEYED).is_none();
            self.lines = is_small.then(|| lines_of(scene.overrides(root)));
        }

        let frame = Frame::new().fill(theme::RAISED).corner_radius(theme::RADIUS).inner_margin(vec2(6.0, 5.0));
        frame.show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
            ui.horizontal(|ui| title(ui, session, root, active));
            ui.horizontal(|ui| buttons(ui, session, root, active));
            ui.horizontal(|ui| self.overrides_button(ui, session, root));
        });
        ui.add_space(2.0);
    }

    fn overrides_button(&mut self, ui: &mut Ui, session: &mut EditorSession, root: EntityId) {
        let overrides = || self.lines.iter().flatten().filter(|line| !line.is_heading);
        let text = match overrides().count() {
            _ if self.lines.is_none() => "Overrides".to_owned(),
            0 => "No overrides".to_owned(),
            number => count(number, "override", "overrides"),
        };
        let has_orphans = overrides().any(|line| line.source.is_orphaned);
        let label = RichText::new(&text).color(if has_orphans { theme::WARNING } else { theme::TEXT });
        let size = vec2(ui.available_width(), theme::ROW_HEIGHT);
        let button = Button::new(label).right_text(glyph(Icon::ChevronDown)).min_size(size);
        let has_any = self.lines.as_ref().is_none_or(|lines| !lines.is_empty());
        let response = ui.add_enabled(has_any, button).accessible_name(&text);
        // A button above may have just replaced the instance.
        if !has_any || !session.scene().is_alive(root) {
            return Popup::close_id(ui.ctx(), Popup::default_response_id(&response));
        }

        let popup = Popup::menu(&response).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        popup.show(|ui| {
            ui.set_width(response.rect.width().max(300.0) - 12.0);
            let lines = self.lines.get_or_insert_with(|| lines_of(session.scene().overrides(root)));
            if let Some((verdict, choice)) = list(ui, session, root, lines) {
                let result = session.apply(verdict.operation(choice));
                session.report(result);
                ui.ctx().request_repaint();
            }
        });
    }
}

/// The prefab's file.
fn title(ui: &mut Ui, session: &EditorSession, root: EntityId, active: EntityId) {
    let scene = session.scene();
    let missing = scene.missing_prefab(root).and_then(|prefab| scene.assets().source(prefab));
    let path = missing.map(|source| source.path.as_path()).or(session.prefab_file(root)).unwrap_or(Path::new(""));
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_missing = scene.is_placeholder(root);
    let (icon, color) = if is_missing { (Icon::PackageX, theme::ERROR) } else { (Icon::Package, PREFAB) };
    let text = match (is_missing, active == root) {
        (true, _) => format!("{file_name} is missing"),
        (false, true) => file_name.into_owned(),
        (false, false) => format!("Part of {file_name}"),
    };

    ui.label(glyph(icon).color(color));
    let label = Label::new(RichText::new(text).color(color)).truncate().show_tooltip_when_elided(false);
    ui.add(label).on_hover_text(path.display().to_string());
}

/// A row of equal buttons. A member gets a way to its root, since that is what is unpacked or replaced.
fn buttons(ui: &mut Ui, session: &mut EditorSession, root: EntityId, active: EntityId) {
    let is_model = session.prefab_file(root).is_some_and(|path| !session.formats().is_scene_file(path));
    let mut commands = Vec::new();
    if session.scene().is_placeholder(root) {
        commands.push(("Relink…", "relink_missing_files"));
    } else if !is_model {
        commands.push(("Open", "edit_prefab"));
    } else if active == root {
        // A model can't be opened, but a variant of it can.
        commands.push(("Variant…", "make_variant"));
    }
    if active == root {
        commands.extend([("Unpack", "unpack_prefab"), ("Replace…", "replace_with_prefab")]);
    }
    let columns = (commands.len() + usize::from(active != root)) as f32;
    let width = (ui.available_width() - ui.spacing().item_spacing.x * (columns - 1.0)) / columns;
    let mut is_clicked = |label: &str, is_enabled: bool| {
        let button = Button::new((Atom::grow(), label, Atom::grow())).min_size(vec2(width.floor(), theme::ROW_HEIGHT));
        ui.add_enabled(is_enabled, button).accessible_name(label).clicked()
    };

    let mut chosen = None;
    for (label, name) in commands {
        if is_clicked(label, session.commands().command(name).is_some_and(|entry| entry.is_enabled(session))) {
            chosen = Some(name);
        }
    }
    if active != root && is_clicked("Select Instance", true) {
        session.select([root]);
        ui.ctx().request_repaint();
    }
    if let Some(name) = chosen {
        menus::run(ui, session, name);
    }
}

/// Puts a heading before the fields and components of each entity.
fn lines_of(overrides: Vec<Override>) -> Vec<OverrideLine> {
    let mut lines = Vec::<OverrideLine>::new();
    for source in overrides {
        let is_first = lines.last().is_none_or(|last| last.source.entity != source.entity);
        if is_first && !source.field.is_empty() {
            lines.push(OverrideLine { source: source.clone(), is_heading: true });
        }
        lines.push(OverrideLine { source, is_heading: false });
    }
    lines
}

fn list(
    ui: &mut Ui,
    session: &EditorSession,
    root: EntityId,
    lines: &[OverrideLine],
) -> Option<(Verdict, OverrideChoice)> {
    let can_apply = session.can_apply_overrides(root);
    let mut chosen = None;
    ui.spacing_mut().interact_size.y = theme::ROW_HEIGHT;
    ui.spacing_mut().scroll.floating_allocated_width = 8.0;
    ScrollArea::vertical().max_height(320.0).show_rows(ui, theme::ROW_HEIGHT, lines.len(), |ui, shown| {
        for line in &lines[shown] {
            if let Some(verdict) = ui.horizontal(|ui| line.show(ui, can_apply)).inner {
                chosen = Some((verdict, line.choice()));
            }
        }
    });
    ui.separator();
    ui.horizontal(|ui| {
        let all = || OverrideChoice::below([session.scene().uuid(root)]);
        let button = |text: &'static str| Button::new(text).fill(theme::CONTROL);
        if ui.add(button("Revert All")).clicked() {
            chosen = Some((Verdict::Revert, all()));
        }
        if ui.add_enabled(can_apply, button("Apply All")).on_disabled_hover_text(CANT_APPLY).clicked() {
            chosen = Some((Verdict::Apply, all()));
        }
    });
    chosen
}

impl OverrideLine {
    fn is_whole_entity(&self) -> bool {
        self.is_heading || self.source.field.is_empty()
    }

    fn choice(&self) -> OverrideChoice {
        let Override { entity, field, kind, .. } = &self.source;
        match kind {
            OverrideKind::AddedChild => OverrideChoice::additions([*entity]),
            _ if self.is_whole_entity() => OverrideChoice::of([*entity]),
            _ => OverrideChoice::of([*entity]).at(field),
        }
    }

    fn text(&self) -> String {
        let Override { name, field, kind, .. } = &self.source;
        let field = Vec::from_iter(field.split('.').map(title_case)).join(" › ");
        match kind {
            _ if self.is_heading => name.clone(),
            OverrideKind::AddedChild => format!("{name} (added)"),
            OverrideKind::DeletedMember => format!("{name} (deleted)"),
            OverrideKind::AddedComponent => format!("{field} (added)"),
            OverrideKind::RemovedComponent => format!("{field} (removed)"),
            _ => field,
        }
    }

    fn show(&self, ui: &mut Ui, can_apply: bool) -> Option<Verdict> {
        let text = self.text();
        let is_orphan = self.source.is_orphaned && !self.is_heading;
        let mut verdict = None;
        ui.add_space(if self.is_whole_entity() { 4.0 } else { 18.0 });
        if is_orphan {
            let tip = "The prefab has no place for this now. It is kept, and works again if the place returns.";
            ui.label(glyph(Icon::TriangleAlert).color(theme::WARNING)).accessible_name("Orphaned").on_hover_text(tip);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let apply = |ui: &mut Ui| icon_button(ui, Icon::ArrowUpFromLine, &format!("Apply {text}"));
            if ui.add_enabled_ui(can_apply && !is_orphan, apply).inner.clicked() {
                verdict = Some(Verdict::Apply);
            }
            if icon_button(ui, Icon::RotateCcw, &format!("Revert {text}")).clicked() {
                verdict = Some(Verdict::Revert);
            }
            let color = if self.is_whole_entity() { theme::TEXT_STRONG } else { theme::TEXT };
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(&text).color(color)).truncate());
            });
        });
        verdict
    }
}
