//! The checks between a token and an entity.
//!
//! A frame's token-to-entity table is never copied. The live [`DrawSlots`] are stamped with when each tenant came, so
//! together with a constant-size header they say what any token meant in any frame still in flight.

use maquette_scene::{EntityId, Epoch, SceneRead};
use maquette_snapshot::{DrawSlots, PickQuery};
use maquette_viewport::Viewport;

use crate::{Discarded, Found, Hit, Outcome, Pickable, Picked, Sample, Token};

/// The state of the world in which a pick was asked for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PickFrameTable {
    epoch: Epoch,
    viewport_generation: u64,
    camera_revision: u64,
    /// The first snapshot that carried the request, once one has.
    pub sequence: Option<u64>,
}

impl PickFrameTable {
    pub fn new(epoch: Epoch, viewport: &Viewport) -> Self {
        let (viewport_generation, camera_revision) = (viewport.generation(), viewport.camera_revision());
        Self { epoch, viewport_generation, camera_revision, sequence: None }
    }

    /// Whether an answer could still be trusted. Once it can't, it never can again.
    pub fn check(&self, epoch: Epoch, viewport: &Viewport) -> Result<(), Discarded> {
        if self.epoch != epoch {
            Err(Discarded::SceneReplaced)
        } else if self.viewport_generation != viewport.generation() {
            Err(Discarded::ViewportChanged)
        } else if self.camera_revision != viewport.camera_revision() {
            Err(Discarded::CameraMoved)
        } else {
            Ok(())
        }
    }

    pub fn resolve(
        &self,
        query: PickQuery,
        found: Found,
        scene: &impl SceneRead,
        viewport: &Viewport,
        slots: &DrawSlots,
    ) -> Outcome {
        let target = |token| self.target(token, scene, slots);
        let hit = |sample: Sample| {
            Ok(Hit { target: target(sample.token)?, point: viewport.unproject_pixel(sample.pixel, sample.depth) })
        };
        match (query, found) {
            (PickQuery::Point { .. }, Found::Samples(samples)) => {
                samples.into_iter().next().map(hit).transpose().map(Picked::Point)
            }
            (PickQuery::Stack { .. }, Found::Samples(samples)) => {
                survivors(samples.into_iter().map(hit), Some).map(Picked::Stack)
            }
            (PickQuery::Marquee { .. }, Found::Tokens(tokens)) => {
                let mut entities = survivors(tokens.into_iter().map(target), Pickable::entity)?;
                scene.sort_document_order(&mut entities);
                Ok(Picked::Marquee(entities))
            }
            _ => Err(Discarded::NotDrawn),
        }
    }

    fn target(&self, token: Token, scene: &impl SceneRead, slots: &DrawSlots) -> Result<Pickable, Discarded> {
        let draw_slot = token.checked_sub(1).ok_or(Discarded::OutOfRange)?;
        let Some(slot) = DrawSlots::entity_slot(draw_slot) else { return Ok(Pickable::Grid) };
        let tenant = slots.tenant(slot).ok_or(Discarded::OutOfRange)?;
        if Some(tenant.since) > self.sequence {
            return Err(Discarded::Recycled);
        }
        let id = EntityId::new(slot, tenant.generation);
        if scene.is_alive(id) { Ok(Pickable::Entity(id)) } else { Err(Discarded::Dead) }
    }
}

/// What `wanted` makes of the results that are still valid. If none is, the pick fails rather than pass for a miss.
fn survivors<T, U>(
    results: impl ExactSizeIterator<Item = Result<T, Discarded>>,
    wanted: impl Fn(T) -> Option<U>,
) -> Result<Vec<U>, Discarded> {
    let (mut kept, mut is_any_valid, mut fault) = (Vec::with_capacity(results.len()), false, None);
    for result in results {
        is_any_valid |= result.is_ok();
        kept.extend(result.map_err(|why| fault = Some(why)).ok().and_then(&wanted));
    }
    fault.filter(|_| !is_any_valid).map_or(Ok(kept), Err)
}
