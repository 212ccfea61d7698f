//! The lines between split views, which can be dragged, and the frame round the active view.

use egui::{CursorIcon, Id, Painter, Pos2, Rect, Sense, StrokeKind, Ui, WidgetInfo, pos2, vec2};
use glam::{BVec2, Vec2};
use maquette_session::EditorSession;
use maquette_viewport::{Placement, Split, ViewLayout};

use crate::theme;

/// In points, as are the rest. The line covers the edges of the pictures, which meet beneath it.
const LINE_WIDTH: f32 = 2.0;
const GRIP_WIDTH: f32 = 7.0;

/// Where a divider can be grabbed.
struct DividerGrip {
    name: &'static str,
    rect: Rect,
    /// Whether it moves the divider between the columns, and that between the rows.
    moves: BVec2,
    cursor: CursorIcon,
}

pub(super) fn rect_of(placement: &Placement) -> Rect {
    Rect::from_min_size(pos2(placement.origin.x, placement.origin.y), vec2(placement.size.x, placement.size.y))
}

/// Lets the dividers be dragged, or centred by a double click, and returns the places where a press is theirs.
pub(super) fn drag(ui: &Ui, session: &mut EditorSession) -> Vec<Rect> {
    let area = *session.view_area();
    let grips = grips(session);
    let mut split = session.split();
    for grip in &grips {
        let response = ui.interact(grip.rect, Id::unique(grip.name), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(egui::accesskit::Role::Splitter, true, grip.name));
        if response.hovered() || response.dragged() {
            ui.ctx().set_cursor_icon(grip.cursor);
        }
        if response.double_clicked() {
            split.shares = Vec2::select(grip.moves, Split::default().shares, split.shares);
        } else if let Some(at) =
            response.interact_pointer_pos().filter(|_| response.dragged() || response.drag_stopped())
        {
            let shares = (Vec2::new(at.x, at.y) - area.origin) / area.size.max(Vec2::ONE);
            let shares = shares.map(|share| share.clamp(*Split::SHARES.start(), *Split::SHARES.end()));
            split.shares = Vec2::select(grip.moves, shares, split.shares);
        }
    }
    if split != session.split() {
        session.set_split(split);
    }
    grips.iter().map(|grip| grip.rect).collect()
}

pub(super) fn paint(painter: &Painter, session: &EditorSession) {
    let layout = session.split().layout;
    if layout == ViewLayout::Single {
        return;
    }
    let area = rect_of(session.view_area());
    let crossing = crossing(session);
    painter.vline(crossing.x, area.y_range(), (LINE_WIDTH, theme::BACKDROP));
    if layout == ViewLayout::Quad {
        painter.hline(area.x_range(), crossing.y, (LINE_WIDTH, theme::BACKDROP));
    }
    painter.rect_stroke(rect_of(session.viewport().placement()), 0, (1.0, theme::ACCENT), StrokeKind::Inside);
}

/// From the bottom up, so that the crossing wins over both lines.
fn grips(session: &EditorSession) -> Vec<DividerGrip> {
    let area = rect_of(session.view_area());
    let crossing = Rect::from_center_size(crossing(session), egui::Vec2::splat(GRIP_WIDTH));
    let columns = DividerGrip {
        name: "Divider between columns",
        rect: Rect::from_x_y_ranges(crossing.x_range(), area.y_range()),
        moves: BVec2::new(true, false),
        cursor: CursorIcon::ResizeHorizontal,
    };
    let rows = DividerGrip {
        name: "Divider between rows",
        rect: Rect::from_x_y_ranges(area.x_range(), crossing.y_range()),
        moves: BVec2::new(false, true),
        cursor: CursorIcon::ResizeVertical,
    };
    let both =
        DividerGrip { name: "Both dividers", rect: crossing.expand(3.0), moves: BVec2::TRUE, cursor: CursorIcon::Move };
    match session.split().layout {
        ViewLayout::SideBySide => vec![columns],
        ViewLayout::Quad => vec![columns, rows, both],
        _ => Vec::new(),
    }
}

/// The bottom right corner of the first view.
fn crossing(session: &EditorSession) -> Pos2 {
    rect_of(&session.split().placement(*session.view_area(), 0)).max
}
