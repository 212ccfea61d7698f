//! The select tool: a press is a click if it is released where it began, and a marquee if not.

use glam::Vec2;

use crate::{Interruption, Press, SessionError, Sketch, Tool, ToolContext, ToolHint, ToolInput, ToolReply};

const MARQUEE_FILL: [u8; 4] = [90, 160, 255, 36];
const MARQUEE_BORDER: [u8; 4] = [130, 185, 255, 230];

#[derive(Default)]
pub(super) struct SelectTool {
    press: Option<Press>,
    /// The marquee's other corner, once the press has become one.
    corner: Option<Vec2>,
}

impl Tool for SelectTool {
    fn name(&self) -> &'static str {
        "select"
    }

    fn label(&self) -> &'static str {
        "Select"
    }

    fn icon(&self) -> &'static str {
        "mouse-pointer-2"
    }

    fn default_keys(&self) -> &'static [&'static str] {
        &["Q"]
    }

    fn hint(&self) -> ToolHint {
        if self.corner.is_some() {
            &[("Shift", "add"), ("Ctrl", "toggle"), ("Ctrl+Shift", "remove"), ("Esc", "cancel")]
        } else {
            &[("Click", "select"), ("Drag", "marquee")]
        }
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        match (input, self.press) {
            (ToolInput::Press(press), _) => self.press = Some(*press),
            (ToolInput::Move(pointer), Some(press)) if self.corner.is_some() || press.is_dragged_to(pointer.at) => {
                self.corner = Some(pointer.at);
            }
            (ToolInput::Release(pointer), Some(press)) => {
                match self.corner {
                    Some(_) => context.select_within(press, *pointer),
                    None => context.select_at(press),
                }
                *self = Self::default();
            }
            _ => return Ok(ToolReply::Passed),
        }
        Ok(ToolReply::Taken)
    }

    fn draw(&self, _context: &ToolContext<'_>, sketch: &mut Sketch<'_>) {
        if let (Some(press), Some(corner)) = (self.press, self.corner)
            && sketch.is_active_view()
        {
            sketch.in_image(|overlay, viewport| {
                let corners = [press.at, corner].map(|at| viewport.image_from_window(at));
                overlay.rectangle(corners, MARQUEE_FILL, viewport.scale_factor(), MARQUEE_BORDER);
            });
        }
    }

    fn cancel(&mut self, why: Interruption, _context: &mut ToolContext<'_>) {
        // A marquee holds nothing of the scene, so it outlasts an import that ends beneath it.
        if !matches!(why, Interruption::Edit | Interruption::SelectionChanged | Interruption::SettingsChanged) {
            *self = Self::default();
        }
    }

    fn is_busy(&self) -> bool {
        self.press.is_some()
    }
}
