//! From declarations to a plan, in three stages: cull passes backwards from those with effects, measure each
//! resource's lifetime over what is left, and let transients of one shape share a slot where their lifetimes don't meet.

use vulkano::image::ImageUsage;

use super::{Graph, Handle, Intent, PassId, PlanError, ResourceShape};

/// One real image or buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub(crate) shape: ResourceShape,
    pub(crate) usage: ImageUsage,
    /// The imported resource that this is, or `None` for transient memory.
    pub(crate) import: Option<usize>,
    last_pass: usize,
}

/// The passes that will run, and the memory behind each resource.
#[derive(Debug)]
pub(crate) struct FramePlan {
    passes: Vec<PassId>,
    pub(crate) slots: Vec<Slot>,
    pub(crate) slot_of: Vec<Option<usize>>,
}

impl FramePlan {
    /// The passes that survived culling, in order.
    pub fn passes(&self) -> &[PassId] {
        &self.passes
    }

    /// Which real image or buffer stands behind a handle, or `None` if no surviving pass uses it.
    pub fn slot(&self, handle: impl Handle) -> Option<usize> {
        self.slot_of[handle.raw().resource]
    }
}

struct Lifetime {
    resource: usize,
    first_pass: usize,
    last_pass: usize,
    usage: ImageUsage,
}

impl Graph {
    /// Plans the frame, or reports the first faulty declaration.
    pub fn compile(&self) -> Result<FramePlan, PlanError> {
        if let Some(error) = &self.error {
            return Err(error.clone());
        }
        let passes = self.surviving_passes();
        let (slots, slot_of) = self.assign_slots(&self.lifetimes(&passes));
        Ok(FramePlan { passes, slots, slot_of })
    }

    pub(super) fn surviving_passes(&self) -> Vec<PassId> {
        let mut needed = vec![false; self.passes.len()];
        for (index, pass) in self.passes.iter().enumerate().rev() {
            let mut writes = pass.uses.iter().filter(|used| used.intent != Intent::Read);
            needed[index] |= pass.kept || writes.any(|used| self.resources[used.target.resource].imported);
            if !needed[index] {
                continue;
            }
            for used in &pass.uses {
                let target = used.target;
                let replaces_all = used.intent == Intent::Overwrite && target.mip.is_none() && target.layer.is_none();
                if !replaces_all && target.version > 0 {
                    needed[self.resources[target.resource].writers[target.version as usize - 1].0] = true;
                }
            }
        }
        (0..needed.len()).filter(|&index| needed[index]).map(PassId).collect()
    }

    /// Lifetimes in order of first use.
    fn lifetimes(&self, passes: &[PassId]) -> Vec<Lifetime> {
        let mut lifetimes = Vec::new();
        let mut position = vec![None; self.resources.len()];
        for &PassId(pass) in passes {
            for used in &self.passes[pass].uses {
                let resource = used.target.resource;
                let at = *position[resource].get_or_insert_with(|| {
                    lifetimes.push(Lifetime {
                        resource,
                        first_pass: pass,
                        last_pass: pass,
                        usage: ImageUsage::empty(),
                    });
                    lifetimes.len() - 1
                });
                lifetimes[at].last_pass = pass;
                if let (ResourceShape::Image(_), Some((_, usage))) =
                    (self.resources[resource].shape, used.access.for_image())
                {
                    lifetimes[at].usage |= usage;
                }
            }
        }
        lifetimes
    }

    fn assign_slots(&self, lifetimes: &[Lifetime]) -> (Vec<Slot>, Vec<Option<usize>>) {
        let mut slots: Vec<Slot> = Vec::new();
        let mut slot_of = vec![None; self.resources.len()];
        for life in lifetimes {
            let resource = &self.resources[life.resource];
            let import = resource.imported.then_some(life.resource);
            let shape = match resource.shape {
                // Size classes let a buffer whose size wavers from frame to frame keep its memory.
                ResourceShape::Buffer(size) if !resource.imported => {
                    ResourceShape::Buffer(size.max(256).next_power_of_two())
                }
                shape => shape,
            };
            let is_free =
                |slot: &Slot| slot.import.is_none() && slot.shape == shape && slot.last_pass < life.first_pass;
            let free = if resource.imported { None } else { slots.iter().position(is_free) };
            let index = free.unwrap_or_else(|| {
                slots.push(Slot { shape, usage: ImageUsage::empty(), import, last_pass: 0 });
                slots.len() - 1
            });
            slots[index].usage |= life.usage;
            slots[index].last_pass = life.last_pass;
            slot_of[life.resource] = Some(index);
        }
        (slots, slot_of)
    }
}
