//! Dragging rows to another place in the tree.
//!
//! Grabbing a selected row takes the whole selection. Grabbing another takes it alone and selects nothing, so that it
//! can be carried to a field of whatever the inspector is showing.

use egui::{Align2, Color32, CursorIcon, DragAndDrop, Id, LayerId, Order, Pos2, StrokeKind, Ui, pos2, vec2};
use maquette_hierarchy::{DropIndicator, DropIntent};
use maquette_history::Operation;
use maquette_scene::{EntityId, Place, SceneRead, Uuid};
use maquette_session::EditorSession;

use super::HierarchyPanel;
use super::row::Indentation;
use crate::{theme, widgets};

/// How long dragged rows rest on a collapsed one before it opens.
const SECONDS_TO_OPEN: f64 = 0.7;

/// The payload of a drag that began on a row.
pub(in crate::panels) struct DraggedRows {
    pub grabbed: Uuid,
    pub with_selection: bool,
}

impl HierarchyPanel {
    pub(super) fn drag_and_drop(&mut self, ui: &Ui, session: &mut EditorSession, indentation: Indentation) {
        let dragged = DragAndDrop::payload::<DraggedRows>(ui.ctx());
        let Some((dragged, pointer)) = dragged.zip(ui.ctx().pointer_latest_pos()) else { return };
        let (scene, selection) = (session.scene(), session.selection());
        let Some(grabbed) = scene.find(dragged.grabbed) else { return DragAndDrop::clear_payload(ui.ctx()) };
        let is_dragged = |id| id == grabbed || (dragged.with_selection && selection.contains(id));
        let intent = self.list.rect().contains(pointer).then(|| {
            session.hierarchy().drop_intent(
                scene,
                is_dragged,
                self.list.row_at(pointer.y),
                indentation.depth_at(pointer.x),
            )
        });

        let caption = match selection.len() {
            count if dragged.with_selection && count > 1 => format!("{} entities", widgets::thousands(count)),
            _ => scene.name(grabbed).into(),
        };
        // Every drag starts on the dragged row itself, which is no mistake yet.
        let row = session.hierarchy().row(self.list.row_at(pointer.y) as usize);
        let is_at_home = row.is_some_and(|row| is_dragged(row.entity));
        let refusal = intent.and_then(Result::err).filter(|_| !is_at_home);
        match refusal {
            Some(refusal) => paint_caption(ui, pointer, format!("{caption}: {refusal}"), theme::ERROR),
            None => paint_caption(ui, pointer, caption, theme::TEXT_STRONG),
        }
        ui.set_cursor_icon(if refusal.is_some() { CursorIcon::NoDrop } else { CursorIcon::Grabbing });

        let intent = intent.and_then(Result::ok);
        if ui.input(|input| input.pointer.any_released()) {
            match (intent, refusal) {
                (Some(intent), _) => drop_rows(session, &dragged, grabbed, intent),
                (_, Some(refusal)) => _ = session.report(Err::<(), _>(format!("Nothing was moved: {refusal}"))),
                _ => {}
            }
            return ui.ctx().request_repaint();
        }
        if let Some(intent) = intent {
            self.paint_indicator(ui, intent.indicator, indentation);
        }
        let into = intent.filter(|intent| matches!(intent.indicator, DropIndicator::Into(_)));
        self.open_after_a_rest(ui, session, into.and_then(|intent| intent.parent));
        if self.list.rect().x_range().contains(pointer.x) {
            self.list.follow_drag(ui, pointer.y, session.hierarchy().len());
        }
    }

    fn paint_indicator(&self, ui: &Ui, indicator: DropIndicator, indentation: Indentation) {
        match indicator {
            DropIndicator::Into(index) => {
                let fill = theme::ACCENT.gamma_multiply(0.15);
                ui.painter().rect(
                    self.list.row_rect(index),
                    theme::RADIUS,
                    fill,
                    (1.5, theme::ACCENT),
                    StrokeKind::Inside,
                );
            }
            DropIndicator::Gap { above, depth } => {
                let row = self.list.row_rect(above);
                let start = pos2(indentation.x_of(depth) + 14.0, row.top().max(self.list.rect().top() + 1.0));
                ui.painter().hline(start.x + 3.0..=row.right() - 2.0, start.y, (2.0, theme::ACCENT));
                ui.painter().circle(start, 3.0, theme::PANEL, (1.5, theme::ACCENT));
            }
        }
    }

    fn open_after_a_rest(&mut self, ui: &Ui, session: &mut EditorSession, target: Option<EntityId>) {
        let now = ui.input(|input| input.time);
        let target = target.filter(|&id| !session.hierarchy().is_expanded(session.scene(), id));
        self.resting.take_if(|(id, _)| Some(*id) != target);
        let Some(target) = target else { return };
        let left = SECONDS_TO_OPEN - (now - self.resting.get_or_insert((target, now)).1);
        if left <= 0.0 {
            session.with_rows(|rows, _, scene| rows.set_expanded(scene, target, true));
        }
        ui.ctx().request_repaint_after_secs(left.max(0.0) as f32);
    }
}

fn drop_rows(session: &mut EditorSession, dragged: &DraggedRows, grabbed: EntityId, intent: DropIntent) {
    let entities = if dragged.with_selection { session.selected() } else { vec![dragged.grabbed] };
    let to = session.scene().anchor(Place { parent: intent.parent, before: intent.before });
    let result = session.apply(Operation::Reparent { entities, to, keep_world: true });
    if session.report(result).is_some() {
        if !dragged.with_selection {
            session.select([grabbed]);
        }
        session.with_rows(|rows, _, scene| rows.reveal(scene, grabbed));
    }
}

fn paint_caption(ui: &Ui, pointer: Pos2, text: String, color: Color32) {
    let painter = ui.ctx().layer_painter(LayerId::new(Order::Tooltip, Id::unique("dragged rows")));
    let galley = painter.layout_no_wrap(text, theme::body(), color);
    let rect = Align2::LEFT_TOP.anchor_size(pointer + vec2(22.0, 16.0), galley.size());
    painter.rect(rect.expand2(vec2(7.0, 3.0)), theme::RADIUS, theme::CONTROL, (1.0, theme::HOVER), StrokeKind::Inside);
    painter.galley(rect.min, galley, color);
}
