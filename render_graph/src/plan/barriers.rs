//! Barriers. Each mip level and layer remembers its last write, the reads since, and its layout. A write waits for
//! both; a read waits for the write unless an earlier barrier already covers it; a layout change counts as a write.
//! The state outlives the frame, so that hazards between frames in flight are covered by the same rules.

use vulkano::image::ImageLayout;
use vulkano::sync::{AccessFlags, PipelineStages};

use super::{FramePlan, Graph, PassId, ResourceShape};

type Scope = (PipelineStages, AccessFlags);
const NOTHING: Scope = (PipelineStages::empty(), AccessFlags::empty());

#[derive(Clone, Copy, Debug)]
struct Cell {
    layout: ImageLayout,
    write: Scope,
    /// The readers to which the write has been made visible.
    reads: Scope,
}

/// What has last happened to each mip level and layer of one real image, or to one real buffer.
#[derive(Clone, Debug)]
pub(crate) struct SlotState(Vec<Cell>);

impl SlotState {
    /// Contents undefined, and nothing to wait for but `stages`.
    pub(crate) fn undefined(shape: ResourceShape, stages: PipelineStages) -> Self {
        let (mips, layers) = shape.mips_and_layers();
        let cell = Cell { layout: ImageLayout::Undefined, write: (stages, AccessFlags::empty()), reads: NOTHING };
        Self(vec![cell; (mips * layers) as usize])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Barrier {
    pub(crate) slot: usize,
    pub(crate) mip: u32,
    pub(crate) layer: u32,
    pub(crate) source: Scope,
    pub(crate) destination: Scope,
    pub(crate) old_layout: ImageLayout,
    pub(crate) new_layout: ImageLayout,
}

/// All that one pass does to one cell.
struct CellDemand {
    place: (usize, u32, u32),
    scope: Scope,
    layout: ImageLayout,
    writes: bool,
}

impl Graph {
    /// The barriers that must come before `pass`. Call it for each planned pass in order; `states` is by slot.
    pub(crate) fn barriers(&self, plan: &FramePlan, pass: PassId, states: &mut [SlotState]) -> Vec<Barrier> {
        let mut barriers = Vec::new();
        for CellDemand { place: (slot, mip, layer), scope, layout, writes } in self.demands(plan, pass) {
            let (_, layers) = plan.slots[slot].shape.mips_and_layers();
            let cell = &mut states[slot].0[(mip * layers + layer) as usize];
            let old_layout = cell.layout;
            let mut source = cell.write;
            if writes || layout != old_layout {
                source.0 |= cell.reads.0;
                *cell = match writes {
                    true => Cell { layout, write: scope, reads: NOTHING },
                    false => Cell { layout, write: (scope.0, AccessFlags::empty()), reads: scope },
                };
            } else if cell.reads.0.contains(scope.0) && cell.reads.1.contains(scope.1) {
                continue;
            } else {
                cell.reads = (cell.reads.0 | scope.0, cell.reads.1 | scope.1);
            }
            if source != NOTHING || layout != old_layout {
                barriers.push(Barrier { slot, mip, layer, source, destination: scope, old_layout, new_layout: layout });
            }
        }
        barriers
    }

    fn demands(&self, plan: &FramePlan, pass: PassId) -> Vec<CellDemand> {
        let mut demands: Vec<CellDemand> = Vec::new();
        for used in &self.passes[pass.0].uses {
            let slot = plan.slot_of[used.target.resource].expect("a planned pass's resources have slots");
            let shape = plan.slots[slot].shape;
            let layout = match (shape, used.access.for_image()) {
                (ResourceShape::Image(_), Some((layout, _))) => layout,
                _ => ImageLayout::Undefined,
            };
            let (scope, writes) = (used.access.scope(), used.access.writes());
            let (mips, layers) = shape.mips_and_layers();
            for mip in used.target.mips(mips) {
                for place in used.target.layers(layers).map(|layer| (slot, mip, layer)) {
                    match demands.iter_mut().find(|demand| demand.place == place) {
                        Some(demand) => {
                            demand.scope = (demand.scope.0 | scope.0, demand.scope.1 | scope.1);
                            demand.writes |= writes;
                        }
                        None => demands.push(CellDemand { place, scope, layout, writes }),
                    }
                }
            }
        }
        demands
    }
}
