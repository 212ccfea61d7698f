//! The planner: declarations in, an ordered list of passes with their barriers out. It never touches a device.
//!
//! Passes run in the order in which they were declared. Each write makes a new version of its resource, and a pass is
//! kept only if it has an effect outside the frame or makes a version that a kept pass uses.

mod access;
mod barriers;
mod compile;
mod dot;
mod handle;
#[cfg(test)]
mod tests;

pub use access::Access;
pub(crate) use barriers::{Barrier, SlotState};
pub(crate) use compile::FramePlan;
pub(crate) use compile::Slot;
pub(crate) use handle::Versioned;
pub use handle::{BufferHandle, Handle, ImageDesc, ImageHandle};

/// A pass, by its place in the order of declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PassId(pub(crate) usize);

/// A declaration that can't be honoured.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("pass \"{pass}\" uses \"{resource}\" {fault}")]
#[non_exhaustive]
pub struct PlanError {
    /// The name of the pass.
    pub pass: String,
    /// The name of the resource.
    pub resource: String,
    /// What is wrong.
    pub fault: Fault,
}

/// What is wrong with a pass's use of a resource.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The named pass has written the resource since the handle was made.
    #[error("through an outdated handle: pass \"{0}\" has written it since")]
    Outdated(String),
    /// A transient resource is read before anything has written it.
    #[error("before anything has written it")]
    Unwritten,
    /// The access is for the other kind of resource, or reads where a write was declared, or the reverse.
    #[error("as {0:?}, which does not suit it")]
    Unsuitable(Access),
    /// The image has no such mip level or layer.
    #[error("at a mip level or layer that it does not have")]
    OutOfRange,
    /// One pass needs the same texels in two layouts.
    #[error("both as {0:?} and as {1:?}")]
    Conflict(Access, Access),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResourceShape {
    Image(ImageDesc),
    Buffer(u64),
}

impl ResourceShape {
    pub(crate) fn mips_and_layers(&self) -> (u32, u32) {
        match self {
            Self::Image(desc) => (desc.mips, desc.layers),
            Self::Buffer(_) => (1, 1),
        }
    }
}

#[derive(Debug)]
pub(crate) struct DeclaredResource {
    pub(crate) name: String,
    pub(crate) shape: ResourceShape,
    pub(crate) imported: bool,
    /// `writers[v]` made version `v + 1`.
    writers: Vec<PassId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Intent {
    Read,
    Modify,
    Overwrite,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub(crate) target: Versioned,
    access: Access,
    intent: Intent,
}

#[derive(Debug)]
pub(crate) struct PassNode {
    pub(crate) name: String,
    pub(crate) uses: Vec<Use>,
    kept: bool,
}

/// One frame's resources and passes, as declared. The first faulty declaration is reported by [`Graph::compile`].
#[derive(Debug, Default)]
pub(crate) struct Graph {
    pub(crate) resources: Vec<DeclaredResource>,
    pub(crate) passes: Vec<PassNode>,
    error: Option<PlanError>,
}

impl Graph {
    /// Declares an image that lives within the frame.
    pub fn create_image(&mut self, name: &str, desc: ImageDesc) -> ImageHandle {
        ImageHandle(self.add_resource(name, ResourceShape::Image(desc), false))
    }

    /// Declares a buffer of `size` bytes that lives within the frame.
    pub fn create_buffer(&mut self, name: &str, size: u64) -> BufferHandle {
        BufferHandle(self.add_resource(name, ResourceShape::Buffer(size), false))
    }

    /// Declares an image that outlives the frame, so that a pass that writes it is never culled.
    pub fn import_image(&mut self, name: &str, desc: ImageDesc) -> ImageHandle {
        ImageHandle(self.add_resource(name, ResourceShape::Image(desc), true))
    }

    /// Declares a buffer that outlives the frame, so that a pass that writes it is never culled.
    pub fn import_buffer(&mut self, name: &str, size: u64) -> BufferHandle {
        BufferHandle(self.add_resource(name, ResourceShape::Buffer(size), true))
    }

    /// Adds a pass after all the others.
    pub fn add_pass(&mut self, name: &str) -> PassId {
        self.passes.push(PassNode { name: name.to_owned(), uses: Vec::new(), kept: false });
        PassId(self.passes.len() - 1)
    }

    /// Saves a pass from culling, because it has an effect that the graph can't see.
    pub fn keep(&mut self, pass: PassId) {
        self.passes[pass.0].kept = true;
    }

    /// Declares a read.
    pub fn read(&mut self, pass: PassId, handle: impl Handle, access: Access) {
        self.declare(pass, Use { target: handle.raw(), access, intent: Intent::Read });
    }

    /// Declares a write that builds on the present contents, and returns the whole resource's next version.
    #[must_use = "later passes need the new handle"]
    pub fn write<H: Handle>(&mut self, pass: PassId, handle: H, access: Access) -> H {
        H::from_raw(self.declare(pass, Use { target: handle.raw(), access, intent: Intent::Modify }))
    }

    /// Declares a write that replaces all that the handle covers, and returns the whole resource's next version.
    #[must_use = "later passes need the new handle"]
    pub fn overwrite<H: Handle>(&mut self, pass: PassId, handle: H, access: Access) -> H {
        H::from_raw(self.declare(pass, Use { target: handle.raw(), access, intent: Intent::Overwrite }))
    }

    pub(crate) fn latest(&self, resource: usize) -> Versioned {
        Versioned::whole(resource, self.resources[resource].writers.len() as u32)
    }

    pub(crate) fn image_desc(&self, image: ImageHandle) -> ImageDesc {
        match self.resources[image.0.resource].shape {
            ResourceShape::Image(desc) => desc,
            ResourceShape::Buffer(_) => panic!("an image handle was kept from another frame"),
        }
    }

    fn add_resource(&mut self, name: &str, shape: ResourceShape, imported: bool) -> Versioned {
        self.resources.push(DeclaredResource { name: name.to_owned(), shape, imported, writers: Vec::new() });
        Versioned::whole(self.resources.len() - 1, 0)
    }

    fn declare(&mut self, pass: PassId, used: Use) -> Versioned {
        let index = used.target.resource;
        if let Err(fault) = self.check(pass, &used) {
            let (pass, resource) = (self.passes[pass.0].name.clone(), self.resources[index].name.clone());
            self.error.get_or_insert(PlanError { pass, resource, fault });
        }
        if used.intent != Intent::Read {
            self.resources[index].writers.push(pass);
        }
        self.passes[pass.0].uses.push(used);
        self.latest(index)
    }

    fn check(&self, pass: PassId, used: &Use) -> Result<(), Fault> {
        let Use { target, access, intent } = *used;
        let resource = &self.resources[target.resource];
        if let Some(writer) = resource.writers.iter().skip(target.version as usize).find(|writer| **writer != pass) {
            return Err(Fault::Outdated(self.passes[writer.0].name.clone()));
        }
        if intent == Intent::Read && !resource.imported && target.version == 0 {
            return Err(Fault::Unwritten);
        }
        let suits_intent = access.writes() == (intent != Intent::Read) || access == Access::DepthAttachment;
        let suits_shape = match resource.shape {
            ResourceShape::Image(_) => access.for_image().is_some(),
            ResourceShape::Buffer(_) => access.suits_buffers(),
        };
        if !suits_intent || !suits_shape {
            return Err(Fault::Unsuitable(access));
        }
        let ResourceShape::Image(desc) = resource.shape else { return Ok(()) };
        if target.mips(desc.mips).end > desc.mips || target.layers(desc.layers).end > desc.layers {
            return Err(Fault::OutOfRange);
        }
        let clash = |other: &&Use| other.target.overlaps(&target) && other.access.for_image() != access.for_image();
        match self.passes[pass.0].uses.iter().find(clash) {
            Some(other) => Err(Fault::Conflict(other.access, access)),
            None => Ok(()),
        }
    }
}
