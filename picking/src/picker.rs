//! The main thread's queue of picks: request, poll, consume.

use std::collections::VecDeque;

use maquette_scene::{Epoch, SceneRead};
use maquette_snapshot::{DrawSlots, PickQuery, PickRequest, Snapshot};
use maquette_viewport::Viewport;

use crate::table::PickFrameTable;
use crate::{Answer, Discarded, Found, Outcome};

/// The picks in flight. Each carries a context `C`, such as the modifiers of its click, and ends in exactly one
/// [`Outcome`], in the order of the requests. Nothing here waits.
#[derive(Debug)]
pub struct Picker<C> {
    queue: VecDeque<Pick<C>>,
    last_id: u64,
}

#[derive(Debug)]
struct Pick<C> {
    request: PickRequest,
    view: usize,
    context: C,
    table: Option<PickFrameTable>,
    found: Option<Found>,
}

impl<C> Default for Picker<C> {
    fn default() -> Self {
        Self { queue: VecDeque::new(), last_id: 0 }
    }
}

impl<C> Picker<C> {
    /// Asks about the image that `viewport` shows of the scene instance `epoch`, in the first view.
    pub fn request(&mut self, query: PickQuery, epoch: Epoch, viewport: &Viewport, context: C) {
        self.request_in(0, query, epoch, viewport, context);
    }

    /// Like [`request`](Self::request), in the view with this number.
    pub fn request_in(&mut self, view: usize, query: PickQuery, epoch: Epoch, viewport: &Viewport, context: C) {
        self.last_id += 1;
        let request = PickRequest { id: self.last_id, query };
        let table = Some(PickFrameTable::new(epoch, viewport));
        self.queue.push_back(Pick { request, view, context, table, found: None });
    }

    /// Puts the requests that the render thread may not have seen into a snapshot whose `stamp` and views are set.
    pub fn write(&mut self, snapshot: &mut Snapshot) {
        snapshot.picks.clear();
        for view in &mut snapshot.other_views {
            view.picks.clear();
        }
        for pick in &mut self.queue {
            let Some(table) = &mut pick.table else { continue };
            if *table.sequence.get_or_insert(snapshot.stamp.sequence) <= snapshot.stamp.acknowledged {
                continue;
            }
            if pick.view == 0 {
                snapshot.picks.push(pick.request);
            } else if let Some(view) = snapshot.other_views.get_mut(pick.view - 1) {
                view.picks.push(pick.request);
            }
        }
    }

    /// Takes in the answers that have arrived, in any order. Those to picks that have ended are ignored.
    pub fn poll(&mut self, answers: impl IntoIterator<Item = Answer>) {
        for answer in answers {
            if let Ok(index) = self.queue.binary_search_by_key(&answer.id, |pick| pick.request.id) {
                self.queue[index].found = Some(answer.found);
            }
        }
    }

    /// Ends the oldest pick, if it has been answered or has gone stale. Call it until it gives `None`.
    pub fn consume(&mut self, scene: &impl SceneRead, viewport: &Viewport, slots: &DrawSlots) -> Option<(C, Outcome)> {
        self.consume_among(scene, std::slice::from_ref(viewport), slots)
    }

    /// Like [`consume`](Self::consume), given the viewport of each view. A pick in a view that has gone is stale.
    pub fn consume_among(
        &mut self,
        scene: &impl SceneRead,
        viewports: &[Viewport],
        slots: &DrawSlots,
    ) -> Option<(C, Outcome)> {
        let oldest = self.queue.front_mut()?;
        let outcome = match (oldest.table, viewports.get(oldest.view)) {
            (None, _) => Err(Discarded::Cancelled),
            (_, None) => Err(Discarded::ViewportChanged),
            (Some(table), Some(viewport)) => match table.check(scene.epoch(), viewport) {
                Ok(()) => table.resolve(oldest.request.query, oldest.found.take()?, scene, viewport, slots),
                Err(stale) => Err(stale),
            },
        };
        self.queue.pop_front().map(|pick| (pick.context, outcome))
    }

    /// Drops the frame tables of the picks whose context matches, so that they end as [`Discarded::Cancelled`].
    pub fn cancel(&mut self, mut matches: impl FnMut(&C) -> bool) {
        for pick in self.queue.iter_mut().filter(|pick| matches(&pick.context)) {
            pick.table = None;
        }
    }

    /// The contexts of the picks that have not been consumed, oldest first.
    pub fn pending(&self) -> impl ExactSizeIterator<Item = &C> {
        self.queue.iter().map(|pick| &pick.context)
    }

    /// Whether every pick has been consumed.
    pub fn is_idle(&self) -> bool {
        self.queue.is_empty()
    }

    /// Whether a request is still waiting for a snapshot to carry it.
    pub fn has_unsent(&self) -> bool {
        self.queue.iter().any(|pick| pick.table.is_some_and(|table| table.sequence.is_none()))
    }
}

#[cfg(test)]
mod tests {
    use glam::{UVec2, Vec3, uvec2};
    use maquette_scene::{EntityId, Scene};
    use maquette_snapshot::{Stamp, Tenant};
    use maquette_viewport::{Camera, Placement};

    use super::*;
    use crate::{Pickable, Picked, Sample, Token};

    const PIXEL: UVec2 = uvec2(200, 100);
    const POINT: PickQuery = PickQuery::Point { pixel: PIXEL, tolerance: 0 };
    const STACK: PickQuery = PickQuery::Stack { pixel: PIXEL, tolerance: 0 };
    const MARQUEE: PickQuery = PickQuery::Marquee { min: UVec2::ZERO, max: PIXEL, xray: false };

    #[derive(Default)]
    struct Rig {
        scene: Scene,
        viewport: Viewport,
        slots: DrawSlots,
        snapshot: Snapshot,
        picker: Picker<&'static str>,
    }

    impl Rig {
        fn create(&mut self) -> EntityId {
            let id = self.scene.create("Crate").unwrap();
            self.slots.bind(id.slot(), Tenant { generation: id.generation(), since: self.snapshot.stamp.sequence + 1 });
            id
        }

        fn publish(&mut self, acknowledged: u64) -> Vec<u64> {
            self.snapshot.stamp = Stamp { sequence: self.snapshot.stamp.sequence + 1, acknowledged };
            self.picker.write(&mut self.snapshot);
            self.snapshot.picks.iter().map(|request| request.id).collect()
        }

        fn ask(&mut self, query: PickQuery, context: &'static str) -> u64 {
            self.picker.request(query, self.scene.epoch(), &self.viewport, context);
            *self.publish(0).last().unwrap()
        }

        fn consume(&mut self) -> Option<(&'static str, Outcome)> {
            self.picker.consume(&self.scene, &self.viewport, &self.slots)
        }

        fn answer(&mut self, id: u64, found: Found) -> Outcome {
            self.picker.poll([Answer { id, found }]);
            self.consume().unwrap().1
        }
    }

    fn token(id: EntityId) -> Token {
        DrawSlots::of_entity(id.slot()) + 1
    }

    fn samples(tokens: &[Token]) -> Found {
        Found::Samples(tokens.iter().map(|&token| Sample { token, pixel: PIXEL, depth: 0.02 }).collect())
    }

    fn targets(outcome: Outcome) -> Vec<Pickable> {
        match outcome.unwrap() {
            Picked::Point(hit) => hit.iter().map(|hit| hit.target).collect(),
            Picked::Stack(hits) => hits.iter().map(|hit| hit.target).collect(),
            Picked::Marquee(ids) => ids.into_iter().map(Pickable::Entity).collect(),
        }
    }

    /// Picks a crate, with `meanwhile` happening before the answer comes.
    fn pick_while(meanwhile: impl FnOnce(&mut Rig, EntityId)) -> Outcome {
        let mut rig = Rig::default();
        let id = rig.create();
        let request = rig.ask(POINT, "");
        meanwhile(&mut rig, id);
        rig.answer(request, samples(&[token(id)]))
    }

    #[test]
    fn a_completed_pick_gives_the_entity_and_the_point_under_its_pixel() {
        let Ok(Picked::Point(Some(hit))) = pick_while(|_, _| ()) else { panic!("the pick should hit") };
        assert_eq!(hit.target.entity().map(EntityId::slot), Some(0));
        assert!(Viewport::default().project(hit.point).unwrap().abs_diff_eq(PIXEL.as_vec2() + 0.5, 0.05));
    }

    #[test]
    fn a_pick_delayed_for_many_frames_still_completes() {
        let outcome = pick_while(|rig, _| {
            for _ in 0..200 {
                rig.create();
                rig.publish(1);
                assert_eq!(rig.consume(), None);
            }
        });
        assert_eq!(targets(outcome).len(), 1);
    }

    #[test]
    fn each_stale_check_has_its_own_outcome() {
        assert_eq!(pick_while(|rig, _| rig.picker.cancel(|_| true)), Err(Discarded::Cancelled));
        assert_eq!(pick_while(|rig, _| rig.scene.raise_epoch()), Err(Discarded::SceneReplaced));
        let resize = |rig: &mut Rig, _| rig.viewport.set_placement(Placement::sized(300.0, 200.0)).unwrap();
        assert_eq!(pick_while(resize), Err(Discarded::ViewportChanged));
        let step = |rig: &mut Rig, _| rig.viewport.set_camera(Camera { position: Vec3::X, ..Camera::default() });
        assert_eq!(pick_while(step), Err(Discarded::CameraMoved));
        assert_eq!(pick_while(|rig, id| rig.scene.destroy(id).unwrap()), Err(Discarded::Dead));
    }

    #[test]
    fn a_recycled_slot_never_selects_its_new_tenant() {
        let bound = pick_while(|rig, id| {
            rig.scene.destroy(id).unwrap();
            assert_eq!(rig.create().slot(), id.slot());
        });
        assert_eq!(bound, Err(Discarded::Recycled));

        let not_yet_bound = pick_while(|rig, id| {
            rig.scene.destroy(id).unwrap();
            assert_eq!(rig.scene.create("Other").unwrap().slot(), id.slot());
        });
        assert_eq!(not_yet_bound, Err(Discarded::Dead));
    }

    #[test]
    fn tokens_out_of_range_and_undrawn_frames_are_not_misses() {
        let mut rig = Rig::default();
        let id = rig.create();
        for token in [0, token(id) + 1, Token::MAX] {
            let request = rig.ask(POINT, "");
            assert_eq!(rig.answer(request, samples(&[token])), Err(Discarded::OutOfRange));
        }
        let request = rig.ask(POINT, "");
        assert_eq!(rig.answer(request, Found::NotDrawn), Err(Discarded::NotDrawn));
    }

    #[test]
    fn outcomes_keep_the_order_and_contexts_of_their_requests() {
        let mut rig = Rig::default();
        let [first, second] = ["first", "second"].map(|context| rig.ask(POINT, context));
        rig.picker.poll([Answer { id: second, found: samples(&[]) }]);
        assert_eq!(rig.consume(), None);
        rig.picker.poll([Answer { id: first, found: samples(&[]) }, Answer { id: 99, found: Found::NotDrawn }]);
        assert_eq!([(); 2].map(|()| rig.consume().unwrap().0), ["first", "second"]);
        assert!(rig.picker.is_idle());
    }

    #[test]
    fn a_stale_pick_ends_without_its_answer() {
        let mut rig = Rig::default();
        rig.ask(POINT, "click");
        rig.viewport.set_placement(Placement::sized(0.0, 0.0)).unwrap();
        assert_eq!(rig.consume(), Some(("click", Err(Discarded::ViewportChanged))));
    }

    #[test]
    fn a_request_is_repeated_until_a_snapshot_with_it_is_acknowledged() {
        let mut rig = Rig::default();
        let [first, second] = ["", ""].map(|context| rig.ask(POINT, context));
        assert_eq!(rig.publish(0), [first, second]);
        assert_eq!(rig.publish(1), [second]);
        assert!(rig.publish(2).is_empty());
    }

    #[test]
    fn a_pick_goes_to_its_own_view_and_only_that_view_can_make_it_stale() {
        let mut rig = Rig::default();
        let mut viewports = [rig.viewport; 2];
        rig.snapshot.other_views.push(Default::default());
        for context in ["kept", "closed"] {
            rig.picker.request_in(1, POINT, rig.scene.epoch(), &viewports[1], context);
        }
        assert!(rig.publish(0).is_empty());
        rig.picker.poll([Answer { id: rig.snapshot.other_views[0].picks[0].id, found: samples(&[]) }]);

        viewports[0].set_camera(Camera { position: Vec3::X, ..Camera::default() });
        let kept = rig.picker.consume_among(&rig.scene, &viewports, &rig.slots);
        assert_eq!(kept, Some(("kept", Ok(Picked::Point(None)))));
        assert_eq!(rig.consume(), Some(("closed", Err(Discarded::ViewportChanged))));
    }

    #[test]
    fn a_stack_keeps_its_order_without_the_dead() {
        let mut rig = Rig::default();
        let [a, b, c] = [(); 3].map(|()| rig.create());
        let [first, second] = ["", ""].map(|context| rig.ask(STACK, context));
        rig.scene.destroy(b).unwrap();
        let outcome = rig.answer(first, samples(&[token(c), token(b), DrawSlots::GRID + 1, token(a)]));
        assert_eq!(targets(outcome), [Pickable::Entity(c), Pickable::Grid, Pickable::Entity(a)]);
        assert_eq!(rig.answer(second, samples(&[token(b)])), Err(Discarded::Dead));
    }

    #[test]
    fn a_marquee_gives_entities_alone_in_document_order() {
        let mut rig = Rig::default();
        let [a, b, c] = [(); 3].map(|()| rig.create());
        rig.scene.set_parent(a, Some(c)).unwrap();
        let request = rig.ask(MARQUEE, "");
        let outcome = rig.answer(request, Found::Tokens(vec![DrawSlots::GRID + 1, token(a), token(b), token(c)]));
        assert_eq!(outcome, Ok(Picked::Marquee(vec![b, c, a])));
    }
}
