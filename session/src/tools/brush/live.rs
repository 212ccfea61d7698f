//! A preview that stays at the last shape which could be made, and knows why a later one could not.

use glam::Vec2;
use maquette_history::{Operation, Outcome};

use crate::{Severity, Sketch, ToolContext};

/// From the pointer to the reason for a refusal, which goes under the line of numbers.
const SECOND_LINE: Vec2 = Vec2::new(0.0, 28.0);

/// `A` is what the operation is made from, such as a distance.
pub(super) struct LivePreview<A> {
    asked: Option<A>,
    shown: Option<(A, Operation)>,
    refusal: Option<String>,
}

impl<A> Default for LivePreview<A> {
    fn default() -> Self {
        Self { asked: None, shown: None, refusal: None }
    }
}

impl<A: Copy + PartialEq> LivePreview<A> {
    /// Previews what `make` gives, which is `None` for an amount that changes nothing. Returns the outcome if that is
    /// now shown. It does nothing if `amount` is as it was last time.
    pub fn show(
        &mut self,
        amount: A,
        context: &mut ToolContext<'_>,
        make: impl FnOnce(&mut ToolContext<'_>) -> Result<Option<Operation>, String>,
    ) -> Option<Outcome> {
        if self.asked.replace(amount) == Some(amount) {
            return None;
        }
        self.refusal = None;
        match make(context) {
            Ok(None) => {
                self.shown = None;
                context.discard();
                return None;
            }
            Ok(Some(operation)) => match context.preview(operation.clone()) {
                Ok(outcome) => {
                    self.shown = Some((amount, operation));
                    return Some(outcome);
                }
                Err(error) => self.refusal = Some(error.to_string()),
            },
            Err(refusal) => self.refusal = Some(refusal),
        }
        // `make` may have taken the last preview back, to look at the scene without it.
        let (amount, operation) = self.shown.take()?;
        let outcome = context.preview(operation.clone()).ok()?;
        self.shown = Some((amount, operation));
        Some(outcome)
    }

    /// The amount that the scene shows, if it shows any.
    pub fn shown(&self) -> Option<A> {
        self.shown.as_ref().map(|(amount, _)| *amount)
    }

    /// If the latest amount was refused, says why in a notice, and returns true.
    pub fn warn_if_refused(&self, context: &mut ToolContext<'_>) -> bool {
        if let Some(refusal) = &self.refusal {
            context.notify(Severity::Warning, refusal);
        }
        self.refusal.is_some()
    }

    /// Red while the pointer asks for what can't be.
    pub fn color(&self) -> [u8; 4] {
        if self.refusal.is_some() { Sketch::REMOVED } else { Sketch::GUIDE }
    }

    /// Writes a line of numbers by the pointer, and under it the reason for a refusal.
    pub fn sketch_readout(&self, at: Vec2, numbers: String, sketch: &mut Sketch<'_>) {
        sketch.label_by_pointer(at, numbers);
        if let Some(refusal) = &self.refusal {
            sketch.label_by_pointer(at + SECOND_LINE, refusal);
        }
    }
}
