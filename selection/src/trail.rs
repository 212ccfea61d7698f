//! The selections before and after this one, for back and forward.
//!
//! A step holds only the difference from its neighbour, so toggling one entity in a huge selection stays cheap. Taking
//! a step gives the step that leads back.

use std::collections::VecDeque;

use crate::EntityTarget;
use crate::members::Member;

const MOST_STEPS: usize = 64;
/// Keeps a trail of million-entity selections to about 80 MB.
const MOST_MEMBERS: usize = 1 << 21;

/// How to get from one selection to a neighbouring one.
#[derive(Debug, Default)]
pub(crate) struct TrailStep {
    /// Start from nothing.
    pub clear: bool,
    pub remove: Vec<Member>,
    pub restore: Vec<Option<Member>>,
    pub active: Option<EntityTarget>,
    pub grid: bool,
}

#[derive(Debug, Default)]
pub(crate) struct SelectionTrail {
    pub back: VecDeque<TrailStep>,
    pub forward: VecDeque<TrailStep>,
}

impl SelectionTrail {
    /// Notes the way back from a new selection, which has nothing ahead of it.
    pub fn record(&mut self, way_back: TrailStep) {
        self.forward.clear();
        self.back.push_back(way_back);
        let members =
            |steps: &VecDeque<TrailStep>| steps.iter().map(|step| step.remove.len() + step.restore.len()).sum();
        while self.back.len() > MOST_STEPS || (self.back.len() > 1 && MOST_MEMBERS < members(&self.back)) {
            self.back.pop_front();
        }
    }
}
