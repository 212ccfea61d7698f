//! Holding the pointer while the mouse turns the view, and measuring how far the mouse goes meanwhile.
//!
//! Where the pointer can be locked in place, the device's raw motion is the measure. X11 can only confine it to the
//! window, and then reports each raw motion twice. There the pointer's own moves are measured, and it is brought back
//! to the middle well before it meets an edge.

use egui::{Pos2, Vec2, pos2, vec2};
use winit::dpi::PhysicalPosition;
use winit::window::{CursorGrabMode, Window};

#[derive(Clone, Copy)]
struct HeldPointer {
    is_confined: bool,
    /// Where the pointer reappears.
    taken_at: Option<Pos2>,
    /// It has been sent to the middle, and moves from before that may still be on their way.
    is_returning: bool,
}

#[derive(Default)]
pub(super) struct PointerGrip {
    hold: Option<HeldPointer>,
    /// In physical pixels.
    latest: Option<Pos2>,
}

impl PointerGrip {
    pub fn is_held(&self) -> bool {
        self.hold.is_some()
    }

    pub fn uses_raw_motion(&self) -> bool {
        self.hold.is_some_and(|hold| !hold.is_confined)
    }

    pub fn take(&mut self, window: &Window) {
        let ways = [CursorGrabMode::Locked, CursorGrabMode::Confined];
        let way = ways.into_iter().find(|&way| window.set_cursor_grab(way).is_ok());
        if way.is_none() {
            tracing::warn!("the window system will not hold the pointer in place");
        }
        let is_confined = way == Some(CursorGrabMode::Confined);
        self.hold = Some(HeldPointer { is_confined, taken_at: self.latest, is_returning: false });
        window.set_cursor_visible(false);
        self.keep_from_edges(window);
    }

    pub fn release(&mut self, window: &Window) {
        if let Some(HeldPointer { is_confined: true, taken_at: Some(at), .. }) = self.hold.take() {
            warp(window, at);
        }
        // A platform that can't let the pointer go never took it.
        let _ = window.set_cursor_grab(CursorGrabMode::None);
        window.set_cursor_visible(true);
    }

    pub fn pointer_left(&mut self) {
        self.latest = None;
    }

    /// Follows the pointer, held or not. Gives how many points the mouse went, if this is the measure of that.
    pub fn pointer_moved(&mut self, window: &Window, to: PhysicalPosition<f64>) -> Option<Vec2> {
        let (to, middle) = (pos2(to.x as f32, to.y as f32), middle(window));
        let mut from = self.latest.replace(to).unwrap_or(to);
        let hold = self.hold.as_mut().filter(|hold| hold.is_confined)?;
        if hold.is_returning && to.distance(middle) < to.distance(from) {
            from = middle;
            hold.is_returning = false;
        }
        self.keep_from_edges(window);
        Some((to - from) / window.scale_factor() as f32)
    }

    fn keep_from_edges(&mut self, window: &Window) {
        let (Some(hold), Some(at)) = (&mut self.hold, self.latest) else { return };
        let middle = middle(window);
        if hold.is_confined && !hold.is_returning && ((at - middle).abs() / middle.to_vec2()).max_elem() > 0.5 {
            hold.is_returning = warp(window, middle);
        }
    }
}

fn middle(window: &Window) -> Pos2 {
    let size = window.inner_size();
    (vec2(size.width as f32, size.height as f32) / 2.0).floor().to_pos2()
}

fn warp(window: &Window, to: Pos2) -> bool {
    window.set_cursor_position(PhysicalPosition::new(to.x, to.y)).is_ok()
}
