//! A scrolling list of equal rows, of any length.
//!
//! egui's scroll area counts points in an `f32`, which moves in steps of two by a million rows. This one counts rows in
//! an `f64`, and places those in view from the top of the panel.

use std::ops::Range;

use egui::{Id, Rect, Sense, Ui, UiBuilder, pos2, vec2};

use crate::theme::{self, ROW_HEIGHT};

const BAR_WIDTH: f32 = 10.0;
const SHORTEST_THUMB: f32 = 28.0;
/// How near an edge, in points, a dragged row starts the list scrolling.
const EDGE: f32 = 26.0;
const ROWS_A_SECOND_AT_EDGE: f32 = 22.0;

#[derive(Default)]
pub(super) struct List {
    /// How many rows are above the top.
    scrolled: f64,
    /// Where the rows went in the last frame.
    rect: Option<Rect>,
    wanted: Option<usize>,
}

impl List {
    /// Scrolls, when the list is next shown, so that row `index` is in view.
    pub fn bring_into_view(&mut self, index: usize) {
        self.wanted = Some(index);
    }

    /// How many whole rows fit.
    pub fn page(&self) -> usize {
        (self.rect().height() / ROW_HEIGHT).max(1.0) as usize
    }

    pub fn rect(&self) -> Rect {
        self.rect.unwrap_or(Rect::ZERO)
    }

    pub fn row_rect(&self, index: usize) -> Rect {
        let top = self.rect().top() + ((index as f64 - self.scrolled) as f32 * ROW_HEIGHT).round();
        Rect::from_min_size(pos2(self.rect().left(), top), vec2(self.rect().width(), ROW_HEIGHT))
    }

    /// The row at height `y`, with how far down it that is as the fraction.
    pub fn row_at(&self, y: f32) -> f64 {
        self.scrolled + f64::from((y - self.rect().top()) / ROW_HEIGHT)
    }

    /// Scrolls while something is dragged near or past the top or bottom, the faster the further.
    pub fn follow_drag(&mut self, ui: &Ui, y: f32, count: usize) {
        let inner = self.rect().shrink(EDGE.min(self.rect().height() / 4.0));
        let urge = (y - y.clamp(inner.top(), inner.bottom())) / EDGE;
        let rows = urge * urge.abs().max(1.0) * ROWS_A_SECOND_AT_EDGE * ui.input(|input| input.stable_dt.min(0.1));
        let scrolled = (self.scrolled + f64::from(rows)).clamp(0.0, self.most_scrolled(count));
        if std::mem::replace(&mut self.scrolled, scrolled) != scrolled {
            ui.ctx().request_repaint();
        }
    }

    /// Takes the rest of `ui` for `count` rows. Gives a clipped place to draw them, and which are in view.
    pub fn show(&mut self, ui: &mut Ui, id: Id, count: usize) -> (Ui, Range<usize>) {
        let (_, whole) = ui.allocate_space(ui.available_size().max(vec2(0.0, ROW_HEIGHT)));
        self.rect = Some(whole);
        let fitting = f64::from(whole.height() / ROW_HEIGHT);
        if ui.rect_contains_pointer(whole) {
            self.scrolled -=
                f64::from(ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y)) / ROW_HEIGHT);
        }
        if let Some(index) = self.wanted.take().map(|index| index as f64) {
            let nearest = self.scrolled.max(index + 1.0 - fitting).min(index);
            // A step brings the row just into view. After a leap it is easier to find in the middle.
            self.scrolled = if (nearest - self.scrolled).abs() > fitting { index - fitting / 2.0 } else { nearest };
        }
        let most = self.most_scrolled(count);
        self.scrolled = self.scrolled.clamp(0.0, most);
        if most > 0.0 {
            let (rows, bar) = whole.split_left_right_at_x(whole.right() - BAR_WIDTH);
            self.rect = Some(rows);
            self.bar(ui, id.with("bar"), bar, most, fitting);
        }
        let mut rows = ui.new_child(UiBuilder::new().id_salt(id).max_rect(self.rect()));
        rows.shrink_clip_rect(self.rect());
        (rows, self.scrolled as usize..((self.scrolled + fitting).ceil() as usize).min(count))
    }

    /// A list that overflows gets an empty row after its last, to drop things on.
    fn most_scrolled(&self, count: usize) -> f64 {
        let hidden = count as f64 - f64::from(self.rect().height() / ROW_HEIGHT);
        if hidden > 0.0 { hidden + 1.0 } else { 0.0 }
    }

    fn bar(&mut self, ui: &Ui, id: Id, bar: Rect, most: f64, fitting: f64) {
        let length = (bar.height() * (fitting / (most + fitting)) as f32).max(SHORTEST_THUMB);
        let travel = (bar.height() - length).max(1.0);
        let thumb = |scrolled: f64| {
            Rect::from_min_size(bar.min + vec2(0.0, travel * (scrolled / most) as f32), vec2(bar.width(), length))
        };
        let response = ui.interact(bar, id, Sense::DRAG);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            let held = thumb(self.scrolled);
            let points = match response.drag_started() {
                true if held.y_range().contains(pointer.y) => 0.0,
                true => pointer.y - held.center().y,
                false => response.drag_delta().y,
            };
            self.scrolled = (self.scrolled + f64::from(points / travel) * most).clamp(0.0, most);
        }
        let (color, inset) =
            if response.hovered() || response.dragged() { (theme::TEXT_WEAK, 2.0) } else { (theme::HOVER, 3.0) };
        ui.painter().rect_filled(thumb(self.scrolled).shrink2(vec2(inset, 0.0)).translate(vec2(2.0, 0.0)), 3, color);
    }
}
