//! The scene's problems as a list. Clicking one goes to its entity.

use std::path::Path;

use egui::accesskit::Role;
use egui::{Align2, Button, Color32, Rect, Response, Sense, Ui, WidgetInfo, vec2};
use maquette_scene::{SceneRead, Warning, WarningKind};
use maquette_session::EditorSession;

use super::list::List;
use super::paint_text;
use super::panel::Panel;
use crate::widgets::{self, Icon};
use crate::{menus, theme};

const RELINK_WIDTH: f32 = 70.0;

/// What `validate` would find, kept up to date by the session.
#[derive(Default)]
pub(crate) struct ProblemsPanel {
    list: List,
}

impl Panel for ProblemsPanel {
    fn name(&self) -> &'static str {
        "problems"
    }

    fn label(&self) -> &'static str {
        "Problems"
    }

    fn icon(&self) -> &'static str {
        "circle-alert"
    }

    fn show(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        let count = session.problem_count();
        if count == 0 {
            return widgets::empty_state(ui, Icon::CircleCheck, "The scene has no problems");
        }
        let id = ui.scope_id().with("problems");
        let (mut ui, rows) = self.list.show(ui, id, count);
        let active = session.selection().active(session.scene()).map(|active| session.scene().uuid(active));
        let folder = session.project_root().or_else(|| Some(session.origin()?.parent()?.to_owned()));
        let mut chosen = None;
        let mut wants_relinking = false;
        for (index, mut problem) in rows.clone().zip(session.problems(rows)) {
            shorten_path(&mut problem, folder.as_deref());
            let mut rect = self.list.row_rect(index);
            if problem.kind == WarningKind::MissingAsset && problem.file.is_some() {
                let (text, button) = rect.split_left_right_at_x(rect.right() - RELINK_WIDTH);
                wants_relinking |= ui.place(button.shrink(1.0), Button::new("Relink…").small()).clicked();
                rect = text;
            }
            let response = ui.interact(rect, id.with(index), Sense::click());
            if response.clicked() {
                chosen = problem.entity;
            }
            paint_row(&ui, rect, response, &problem, active.is_some() && problem.entity == active);
        }
        if wants_relinking {
            menus::run(&ui, session, "relink_missing_files");
        }
        if let Some(entity) = chosen {
            session.show_entity(entity);
            ui.ctx().request_repaint();
        }
    }
}

/// Has a problem name its file from the project's `folder`, or a row would be mostly the same long path.
fn shorten_path(problem: &mut Warning, folder: Option<&Path>) {
    if let (Some(file), Some(folder)) = (&problem.file, folder)
        && let Ok(short) = file.strip_prefix(folder)
    {
        problem.text = problem.text.replace(&*file.to_string_lossy(), &short.to_string_lossy());
    }
}

fn paint_row(ui: &Ui, rect: Rect, response: Response, problem: &Warning, is_active: bool) {
    response.widget_info(|| WidgetInfo::selected(Role::ListItem, true, is_active, &problem.text));
    // Only a row that leads somewhere lights up.
    let is_inviting = problem.entity.is_some() && (response.hovered() || response.has_focus());
    if is_active || is_inviting {
        ui.painter().rect_filled(rect, theme::RADIUS, if is_active { theme::SELECTED } else { theme::RAISED });
    }
    let (icon, color) = face(problem.kind);
    widgets::paint_icon(ui.painter(), rect.left_center() + vec2(14.0, 0.0), icon, 14.0, color);
    let is_cut = paint_text(ui, rect.with_min_x(rect.left() + 28.0), Align2::LEFT_CENTER, &problem.text, theme::TEXT);
    if is_cut {
        response.on_hover_text(&problem.text);
    }
}

fn face(kind: WarningKind) -> (Icon, Color32) {
    match kind {
        WarningKind::MissingAsset => (Icon::PackageX, theme::ERROR),
        WarningKind::DanglingReference => (Icon::Unlink, theme::ERROR),
        WarningKind::Conflict => (Icon::GitMergeConflict, theme::ERROR),
        // The one kind that `validate` lets pass.
        WarningKind::NoEffect => (Icon::TriangleAlert, theme::WARNING),
        _ => (Icon::CircleAlert, theme::ERROR),
    }
}
