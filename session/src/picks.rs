//! Why the session asks what is under the pointer, and what it does with the answers.
//!
//! Each request carries its purpose, with the modifiers of its click, because the answer comes frames later. A pick
//! that can't be trusted changes nothing: it is not a click on the background.

use foldhash::HashSet;
use glam::Vec2;
use maquette_picking::{Answer, Discarded, Hit, MAX_TOLERANCE, Outcome, PickQuery, Pickable, Picked, Picker};
use maquette_scene::{EntityId, SceneRead};
use maquette_selection::{SelectMode, Target};
use maquette_snapshot::Snapshot;
use maquette_viewport::Rejection;

use crate::{Command, EditorSession, Input};

/// Answers that nobody collects are dropped beyond this many.
const KEPT_PROBES: usize = 64;
/// Two hover picks in flight keep up with a moving pointer; more would only queue behind a slow GPU.
const HOVERS_IN_FLIGHT: usize = 2;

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
    view: usize,
    query: PickQuery,
    viewport_generation: u64,
    camera_revision: u64,
    scene_revision: u64,
    selection_revision: u64,
}

#[derive(Default)]
pub(crate) struct Picks {
    picker: Picker<Purpose>,
    hovered_for: Option<HoverKey>,
    probes_made: u64,
    probed: Vec<(ProbeId, Result<Vec<Hit>, Discarded>)>,
}

impl Picks {
    pub fn take_in(&mut self, answer: Answer) {
        self.picker.poll([answer]);
    }

    /// Adds the requests to a snapshot whose views are set.
    pub fn write(&mut self, snapshot: &mut Snapshot) {
        self.picker.write(snapshot);
    }

    pub fn has_unsent(&self) -> bool {
        self.picker.has_unsent()
    }

    pub fn hover_is_stale(&mut self) {
        self.hovered_for = None;
    }

    pub fn cancel_selecting(&mut self) {
        self.picker.cancel(Purpose::selects);
    }

    pub fn cancel_all(&mut self) {
        self.picker.cancel(|_| true);
    }

    fn keep_probed(&mut self, id: ProbeId, hits: Result<Vec<Hit>, Discarded>) {
        let too_old = self.probed.len().saturating_sub(KEPT_PROBES);
        self.probed.drain(..too_old);
        self.probed.push((id, hits));
    }
}

impl EditorSession {
    /// Asks what the view at a window position shows there, leaving the selection alone and ignoring groups.
    pub fn probe(&mut self, at: Vec2, depth: Depth) -> Result<ProbeId, Rejection> {
        let view = self.view_at(at).unwrap_or(self.views.active());
        let query = self.query_at(view, at, depth)?;
        self.picks.probes_made += 1;
        let id = ProbeId(self.picks.probes_made);
        self.request_pick(view, query, Purpose::Probe(id));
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
        self.picks.cancel_all();
        self.resolve_picks();
        self.picks.hovered_for = self.hover_key();
    }

    pub(crate) fn query_at(&self, view: usize, at: Vec2, depth: Depth) -> Result<PickQuery, Rejection> {
        let viewport = self.views.viewport(view);
        let pixel = viewport.pixel_at(at)?;
        let tolerance = ((self.preferences.pick_tolerance * viewport.scale_factor()).round() as u32).min(MAX_TOLERANCE);
        Ok(match depth {
            Depth::Nearest => PickQuery::Point { pixel, tolerance },
            Depth::Stack => PickQuery::Stack { pixel, tolerance },
        })
    }

    pub(crate) fn request_pick(&mut self, view: usize, query: PickQuery, purpose: Purpose) {
        // A ray against the colliders needs no frame, so it is answered here and now.
        if let PickQuery::Point { pixel, .. } | PickQuery::Stack { pixel, .. } = query
            && self.preferences.select_by_collider
            && !matches!(purpose, Purpose::Probe(_))
        {
            let depth = if matches!(query, PickQuery::Stack { .. }) { Depth::Stack } else { Depth::Nearest };
            let hits = self.colliders_at(view, pixel, depth);
            self.resolve_pick(purpose, Ok(Picked::Stack(hits)));
        } else {
            let epoch = self.scene().epoch();
            self.picks.picker.request_in(view, query, epoch, self.views.viewport(view), purpose);
        }
    }

    /// Starts a hover pick if the answer might differ from the last one's.
    pub(crate) fn request_hover(&mut self) {
        let in_flight = self.picks.picker.pending().filter(|purpose| **purpose == Purpose::Hover).count();
        if let Some(key) = self.wanted_hover().filter(|_| in_flight < HOVERS_IN_FLIGHT) {
            self.picks.hovered_for = Some(key);
            self.request_pick(key.view, key.query, Purpose::Hover);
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
        let view = self.views.pointed();
        let viewport = self.views.viewport(view);
        Some(HoverKey {
            view,
            query: self.query_at(view, self.tools.hovering_at()?, Depth::Nearest).ok()?,
            viewport_generation: viewport.generation(),
            camera_revision: viewport.camera_revision(),
            scene_revision: self.scene_revision(),
            selection_revision: self.selection.revision(),
        })
    }

    /// Acts on the picks that have been answered or have gone stale, in the order in which they were asked for.
    pub(crate) fn resolve_picks(&mut self) {
        let viewports = self.views.viewports();
        while let Some((purpose, outcome)) =
            self.picks.picker.consume_among(self.document.scene(), &viewports, self.followers.extractor().draw_slots())
        {
            self.resolve_pick(purpose, outcome);
        }
    }

    fn resolve_pick(&mut self, purpose: Purpose, outcome: Outcome) {
        match (purpose, outcome) {
            (Purpose::Probe(id), outcome) => self.picks.keep_probed(id, outcome.map(hits_of)),
            (_, Err(reason)) => tracing::debug!(?purpose, ?reason, "a pick was discarded"),
            (Purpose::Hover, Ok(picked)) => self.hover_over(nearest(picked)),
            (Purpose::Marquee(mode), Ok(Picked::Marquee(inside))) => self.select_inside(inside, mode),
            (Purpose::Click(mode) | Purpose::Marquee(mode), Ok(picked)) => {
                let target = nearest(picked).map(|target| self.click_target(target));
                self.select_picked(target, mode);
            }
            (Purpose::DoubleClick(mode), Ok(picked)) => {
                let target = nearest(picked).map(|target| self.double_click_target(target));
                self.select_picked(target, mode);
            }
            (Purpose::StepThrough(mode), Ok(picked)) => {
                let target = self.next_in_stack(&hits_of(picked));
                self.select_picked(target, mode);
            }
        }
    }

    fn hover_over(&mut self, target: Option<Pickable>) {
        let hovered = target.and_then(|target| match self.click_target(target).entity() {
            Some(id) => Target::entity(self.scene(), id),
            None => Some(Target::Grid),
        });
        self.selection.set_hovered(hovered);
    }

    /// What a click on something selects, which may be a group that it is in.
    fn click_target(&self, target: Pickable) -> Pickable {
        target.entity().map_or(target, |id| Pickable::Entity(self.selection.click_target(self.scene(), id)))
    }

    fn double_click_target(&self, target: Pickable) -> Pickable {
        target.entity().map_or(target, |id| Pickable::Entity(self.selection.double_click_target(self.scene(), id)))
    }

    /// What lies next behind the active thing, going round to the front again.
    fn next_in_stack(&self, hits: &[Hit]) -> Option<Pickable> {
        // The parts of one group count once, where the nearest of them is.
        let mut seen = HashSet::default();
        let targets = hits.iter().map(|hit| self.click_target(hit.target));
        let stack: Vec<Pickable> = targets.filter(|&target| seen.insert(target)).collect();

        let active = self.selection.active(self.scene()).map(Pickable::Entity);
        let present = active.or(self.selection.is_grid_selected().then_some(Pickable::Grid));
        let next = stack.iter().position(|&target| Some(target) == present).map_or(0, |index| index + 1);
        stack.get(next).or(stack.first()).copied()
    }

    fn select_picked(&mut self, target: Option<Pickable>, mode: SelectMode) {
        match target {
            Some(Pickable::Grid) => self.selection.select_grid(mode),
            _ => self.selection.select(self.document.scene(), target.and_then(Pickable::entity), mode),
        }
    }

    fn select_inside(&mut self, inside: Vec<EntityId>, mode: SelectMode) {
        let scene = self.document.scene();
        let targets = self.selection.click_targets(scene, inside);
        self.selection.select(scene, targets, mode);
    }
}

/// Front to back.
fn hits_of(picked: Picked) -> Vec<Hit> {
    match picked {
        Picked::Point(hit) => Vec::from_iter(hit),
        Picked::Stack(hits) => hits,
        _ => Vec::new(),
    }
}

fn nearest(picked: Picked) -> Option<Pickable> {
    hits_of(picked).first().map(|hit| hit.target)
}
