//! The real memory behind a frame's handles: a pool of transients, and the remembered state of imports.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

use vulkano::buffer::{Buffer, Subbuffer};
use vulkano::image::view::{ImageView, ImageViewCreateInfo, ImageViewType};
use vulkano::image::{Image, ImageSubresourceRange, ImageUsage};
use vulkano::sync::PipelineStages;

use crate::plan::{FramePlan, Graph, ResourceShape, Slot, SlotState, Versioned};
use crate::{BufferHandle, Gpu, ImageHandle, Result};

/// Long enough to bridge the frames between two picks; short enough that dragging a window's edge, which makes new
/// sizes every frame, doesn't pile them up.
const IDLE_FRAMES: u64 = 4;

#[derive(Clone, Debug)]
pub(crate) enum ResourceMemory {
    Image(Arc<Image>),
    Buffer(Arc<Buffer>),
}

impl ResourceMemory {
    pub(crate) fn address(&self) -> usize {
        match self {
            Self::Image(image) => Arc::as_ptr(image).addr(),
            Self::Buffer(buffer) => Arc::as_ptr(buffer).addr(),
        }
    }

    fn downgrade(&self) -> Weak<dyn Any + Send + Sync> {
        match self {
            Self::Image(image) => Arc::downgrade(image) as _,
            Self::Buffer(buffer) => Arc::downgrade(buffer) as _,
        }
    }
}

struct Transient {
    memory: ResourceMemory,
    shape: ResourceShape,
    usage: ImageUsage,
    last_frame: u64,
}

/// What outlives a frame.
#[derive(Default)]
pub(crate) struct ResourcePool {
    transients: Vec<Transient>,
    /// By address. The weak pointer keeps the address from being reused while the entry stands.
    states: HashMap<usize, (Weak<dyn Any + Send + Sync>, SlotState)>,
    frame: u64,
}

impl ResourcePool {
    /// Finds memory for each slot of a plan. `imports` is by resource.
    pub(crate) fn resolve(
        &mut self,
        gpu: &Gpu,
        graph: &Graph,
        plan: &FramePlan,
        imports: &Imports,
    ) -> Result<FrameResources> {
        self.frame += 1;
        self.transients.retain(|transient| transient.last_frame + IDLE_FRAMES >= self.frame);
        self.states.retain(|_, (owner, _)| owner.strong_count() > 0);
        let memory = |slot: &Slot| match slot.import {
            Some(resource) => Ok(imports[&resource].clone()),
            None => self.transient(gpu, slot),
        };
        Ok(FrameResources {
            slots: plan.slots.iter().map(memory).collect::<Result<_>>()?,
            resources: plan
                .slot_of
                .iter()
                .zip(&graph.resources)
                .map(|(&slot, resource)| (slot, resource.shape))
                .collect(),
            views: RefCell::default(),
        })
    }

    pub(crate) fn state(&self, memory: &ResourceMemory, shape: ResourceShape) -> SlotState {
        let known = self.states.get(&memory.address()).map(|(_, state)| state.clone());
        known.unwrap_or_else(|| SlotState::undefined(shape, PipelineStages::empty()))
    }

    /// Called only once a frame is submitted: one that failed has changed nothing.
    pub(crate) fn remember(&mut self, resolved: &FrameResources, states: Vec<SlotState>) {
        for (memory, state) in resolved.slots.iter().zip(states) {
            self.states.insert(memory.address(), (memory.downgrade(), state));
        }
    }

    fn transient(&mut self, gpu: &Gpu, slot: &Slot) -> Result<ResourceMemory> {
        let fits = |transient: &&mut Transient| {
            transient.last_frame < self.frame && transient.shape == slot.shape && transient.usage.contains(slot.usage)
        };
        if let Some(transient) = self.transients.iter_mut().find(fits) {
            transient.last_frame = self.frame;
            return Ok(transient.memory.clone());
        }
        let memory = match slot.shape {
            ResourceShape::Image(desc) => ResourceMemory::Image(gpu.create_image(desc, slot.usage)?),
            ResourceShape::Buffer(size) => ResourceMemory::Buffer(gpu.create_buffer(size)?),
        };
        let Slot { shape, usage, .. } = *slot;
        self.transients.push(Transient { memory: memory.clone(), shape, usage, last_frame: self.frame });
        Ok(memory)
    }
}

pub(crate) type Imports = HashMap<usize, ResourceMemory>;

/// One frame's memory and views.
pub(crate) struct FrameResources {
    pub(crate) slots: Vec<ResourceMemory>,
    resources: Vec<(Option<usize>, ResourceShape)>,
    views: RefCell<HashMap<Versioned, Arc<ImageView>>>,
}

impl FrameResources {
    fn memory(&self, resource: usize) -> &ResourceMemory {
        &self.slots[self.resources[resource].0.expect("a declared resource has a slot")]
    }

    pub(crate) fn buffer(&self, handle: BufferHandle) -> Subbuffer<[u8]> {
        match (self.memory(handle.0.resource), self.resources[handle.0.resource].1) {
            (ResourceMemory::Buffer(buffer), ResourceShape::Buffer(size)) => {
                Subbuffer::new(buffer.clone()).slice(..size)
            }
            _ => panic!("a buffer handle was kept from another frame"),
        }
    }

    pub(crate) fn image(&self, resource: usize) -> &Arc<Image> {
        match self.memory(resource) {
            ResourceMemory::Image(image) => image,
            ResourceMemory::Buffer(_) => panic!("an image handle was kept from another frame"),
        }
    }

    pub(crate) fn view(&self, handle: ImageHandle) -> Result<Arc<ImageView>> {
        let key = Versioned { version: 0, ..handle.0 };
        if let Some(view) = self.views.borrow().get(&key) {
            return Ok(view.clone());
        }
        let image = self.image(key.resource);
        let array_layers = key.layers(image.array_layers());
        let info = ImageViewCreateInfo {
            view_type: if array_layers.len() > 1 { ImageViewType::Dim2dArray } else { ImageViewType::Dim2d },
            subresource_range: ImageSubresourceRange {
                aspects: image.format().aspects(),
                mip_levels: key.mips(image.mip_levels()),
                array_layers,
            },
            ..ImageViewCreateInfo::from_image(image)
        };
        let view = ImageView::new(image.clone(), info)?;
        self.views.borrow_mut().insert(key, view.clone());
        Ok(view)
    }
}
