//! Why the session asks what is under the pointer, and what it does with the answers.
//!
//! Each request carries its purpose, with the modifiers of its click, because the answer comes frames later. A pick
//! that can't be trusted changes nothing: it is not a click on the background.

use foldhash::HashSet;
use glam::Vec2;
use maquette_picking::{Discarded, Hit, MAX_TOLERANCE, Outcome, PickQuery, Pickable, Picked, Picker};
use maquette_scene::SceneRead;
use maquette_selection::{SelectMode, Target};
use maquette_viewport::Rejection;

use crate::{Command, EditorSession, Input};

/// Answers that nobody collects are dropped beyond this many.
const KEPT_PROBES: usize = 64;

/// Names a pick that was asked for with [`EditorSession::probe`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProbeId(u64);

/// How much a probe finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Depth {
    /// The nearest thing.
    Nearest,
    /// Everything, front to back.
    Stack,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    Hover,
    Click(SelectMode),
    DoubleClick(SelectMode),
    StepThrough(SelectMode),
    Marquee(SelectMode),
    Probe(ProbeId),
}

impl Purpose {
    fn selects(&self) -> bool {
        !matches!(self, Self::Hover | Self::Probe(_))
    }
}

/// All that decides what is under the pointer.
#[derive(Clone, Copy, PartialEq)]
struct HoverKey {
    query: PickQuery,
    viewport_generation: u64,
    camera_revision: u64,
    scene_revision: u64,
    selection_revision: u64,
}

#[derive(Default)]
pub(crate) struct Picks {
    pub picker: Picker<Purpose>,
    hovered_for: Option<HoverKey>,
    probes_made: u64,
    probed: Vec<(ProbeId, Result<Vec<Hit>, Discarded>)>,
}

impl Picks {
    pub fn hover_is_stale(&mut self) {
        self.hovered_for = None;
    }

    pub fn cancel_selecting(&mut self) {
        self.picker.cancel(Purpose::selects);
    }
}

impl EditorSession {
    /// Asks what is at a window position, leaving the selection alone and ignoring groups.
    pub fn probe(&mut self, at: Vec2, depth: Depth) -> Result<ProbeId, Rejection> {
        let query = self.query_at(at, depth)?;
        self.picks.probes_made += 1;
        let id = ProbeId(self.picks.probes_made);
        self.request_pick(query, Purpose::Probe(id));
        Ok(id)
    }

    /// What a probe found, once it has been answered. It is handed over once.
    pub fn take_probe(&mut self, id: ProbeId) -> Option<Result<Vec<Hit>, Discarded>> {
        let index = self.picks.probed.iter().position(|(answered, _)| *answered == id)?;
        Some(self.picks.probed.remove(index).1)
    }

    /// Whether a pick is in flight, or the next snapshot will start one.
    pub fn is_picking(&self) -> bool {
        !self.picks.picker.is_idle() || self.wanted_hover().is_some()
    }

    /// Whether a click or a marquee is waiting for its pick.
    pub fn is_selecting(&self) -> bool {
        self.picks.picker.pending().any(Purpose::selects)
    }

    /// A key that follows a click means the selection that the click makes, however late its pick is answered.
    pub(crate) fn waits_for_picks(&self, input: &Input) -> bool {
        let Input::Key(chord) = input else { return false };
        self.is_selecting() && self.command_for(chord).is_some_and(|entry| entry.name != Command::Cancel.id())
    }

    /// Drops every pick in flight, as when nothing can answer them.
    pub fn cancel_picks(&mut self) {
        self.picks.picker.cancel(|_| true);
        self.resolve_picks();
        self.picks.hovered_for = self.hover_key();
    }

    pub(crate) fn query_at(&self, at: Vec2, depth: Depth) -> Result<PickQuery, Rejection> {
        let viewport = &self.view.viewport;
        let pixel = viewport.pixel_at(at)?;
        let tolerance = ((self.preferences.pick_tolerance * viewport.scale_factor()).round() as u32).min(MAX_TOLERANCE);
        Ok(match depth {
            Depth::Nearest => PickQuery::Point { pixel, tolerance },
            Depth::Stack => PickQuery::Stack { pixel, tolerance },
        })
    }

    pub(crate) fn request_pick(&mut self, query: PickQuery, purpose: Purpose) {
        if let PickQuery::Point { pixel, .. } | PickQuery::Stack { pixel, .. } = query
            && self.preferences.select_by_collider
            && !matches!(purpose, Purpose::Probe(_))
        {
            let depth = if matches!(query, PickQuery::Stack { .. }) { Depth::Stack } else { Depth::Nearest };
            let hits = self.colliders_at(pixel, depth);
            return self.resolve_pick(purpose, Ok(Picked::Stack(hits)));
        }
        self.picks.picker.request(query, self.document.scene().epoch(), &self.view.viewport, purpose);
    }

    /// Starts a hover pick if the answer might differ from the last one's.
    pub(crate) fn request_hover(&mut self) {
        // Two in flight keep up with a moving pointer; more would only queue behind a slow GPU.
        let in_flight = self.picks.picker.pending().filter(|purpose| **purpose == Purpose::Hover).count();
        if let Some(key) = self.wanted_hover().filter(|_| in_flight < 2) {
            self.picks.hovered_for = Some(key);
            self.request_pick(key.query, Purpose::Hover);
        }
    }

    pub(crate) fn end_hover(&mut self) {
        self.picks.picker.cancel(|purpose| *purpose == Purpose::Hover);
        self.picks.hover_is_stale();
        self.selection.set_hovered(None);
    }

    fn wanted_hover(&self) -> Option<HoverKey> {
        self.hover_key().filter(|key| Some(*key) != self.picks.hovered_for)
    }

    fn hover_key(&self) -> Option<HoverKey> {
        Some(HoverKey {
            query: self.query_at(self.tools.hovering_at()?, Depth::Nearest).ok()?,
            viewport_generation: self.view.viewport.generation(),
            camera_revision: self.view.viewport.camera_revision(),
            scene_revision: self.scene_revision(),
            selection_revision: self.selection.revision(),
        })
    }

    pub(crate) fn resolve_picks(&mut self) {
        while let Some((purpose, outcome)) = self.picks.picker.consume(
            self.document.scene(),
            &self.view.viewport,
            self.followers.extractor().draw_slots(),
        ) {
            self.resolve_pick(purpose, outcome);
        }
    }

    fn resolve_pick(&mut self, purpose: Purpose, outcome: Outcome) {
        let (scene, selection) = (self.document.scene(), &mut self.selection);
        let hits = match (purpose, outcome) {
            (Purpose::Marquee(mode), Ok(Picked::Marquee(inside))) => {
                return selection.select(scene, selection.click_targets(scene, inside), mode);
            }
            (_, Ok(Picked::Point(hit))) => Ok(Vec::from_iter(hit)),
            (_, Ok(Picked::Stack(hits))) => Ok(hits),
            (_, Err(reason)) => Err(reason),
            (_, Ok(_)) => return,
        };
        let nearest = hits.as_ref().map(|hits| hits.first().map(|hit| hit.target));
        let for_click =
            |target: Pickable| target.entity().map_or(target, |id| Pickable::Entity(selection.click_target(scene, id)));
        let (target, mode) = match (purpose, nearest) {
            (Purpose::Probe(id), _) => {
                let probed = &mut self.picks.probed;
                probed.drain(..probed.len().saturating_sub(KEPT_PROBES));
                return probed.push((id, hits));
            }
            (_, Err(reason)) => return tracing::debug!(?purpose, ?reason, "a pick was discarded"),
            (Purpose::Hover, Ok(nearest)) => {
                let target =
                    |target: Pickable| target.entity().map_or(Some(Target::Grid), |id| Target::entity(scene, id));
                let hovered = nearest.map(for_click).and_then(target);
                return selection.set_hovered(hovered);
            }
            (Purpose::DoubleClick(mode), Ok(Some(Pickable::Entity(id)))) => {
                (Some(Pickable::Entity(selection.double_click_target(scene, id))), mode)
            }
            (Purpose::StepThrough(mode), Ok(_)) => {
                let mut seen = HashSet::default();
                let targets = hits.iter().flatten().map(|hit| for_click(hit.target));
                let stack: Vec<Pickable> = targets.filter(|&target| seen.insert(target)).collect();
                let present = selection
                    .active(scene)
                    .map(Pickable::Entity)
                    .or(selection.is_grid_selected().then_some(Pickable::Grid));
                let next = stack.iter().position(|&target| Some(target) == present).map_or(0, |index| index + 1);
                (stack.get(next).or(stack.first()).copied(), mode)
            }
            (Purpose::Click(mode) | Purpose::DoubleClick(mode) | Purpose::Marquee(mode), Ok(nearest)) => {
                (nearest.map(for_click), mode)
            }
        };
        match target {
            Some(Pickable::Grid) => selection.select_grid(mode),
            target => selection.select(scene, target.and_then(Pickable::entity), mode),
        }
    }
}
