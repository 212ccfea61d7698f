//! Declaring a pass: either as a closure, or as an object that persists from frame to frame.

use vulkano::format::ClearValue;

use crate::plan::{Graph, PassId};
use crate::{Access, BufferHandle, Commands, Gpu, Handle, ImageDesc, ImageHandle, Result};

/// A pass that persists, with its pipelines and caches. Each frame it registers; if it survives culling it is
/// prepared, before anything is recorded, and then executed. Add it with [`Frame::add`](crate::Frame::add).
pub trait Pass<Input> {
    /// The handles that later passes need.
    type Output;

    /// The name in errors, timings and dumps.
    fn name(&self) -> &str;

    /// Declares what the pass touches in this frame, and remembers the handles.
    fn register(&mut self, pass: &mut PassBuilder<'_, '_>, input: Input) -> Self::Output;

    /// Builds what recording will need, such as a pipeline on first use.
    fn prepare(&mut self, _gpu: &Gpu) -> Result {
        Ok(())
    }

    /// Records the pass.
    fn execute(&mut self, commands: &mut Commands<'_>) -> Result;
}

/// What an attachment holds when its pass begins.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Load {
    /// What earlier passes left.
    Keep,
    /// One value everywhere.
    Clear(ClearValue),
    /// Anything, since the pass covers every pixel.
    DontCare,
}

#[derive(Clone, Copy)]
pub(crate) struct DeclaredAttachment {
    pub(crate) image: ImageHandle,
    pub(crate) load: Load,
    pub(crate) resolve: Option<ImageHandle>,
}

pub(crate) trait PassBody {
    fn prepare(&mut self, gpu: &Gpu) -> Result;
    fn execute(self: Box<Self>, commands: &mut Commands<'_>) -> Result;
}

struct Closure<F>(F);

impl<F: FnOnce(&mut Commands<'_>) -> Result> PassBody for Closure<F> {
    fn prepare(&mut self, _: &Gpu) -> Result {
        Ok(())
    }

    fn execute(self: Box<Self>, commands: &mut Commands<'_>) -> Result {
        self.0(commands)
    }
}

/// A persistent pass with its input type erased.
pub(crate) struct Persistent<'a, P> {
    pub(crate) pass: &'a mut P,
    pub(crate) prepare: fn(&mut P, &Gpu) -> Result,
    pub(crate) execute: fn(&mut P, &mut Commands<'_>) -> Result,
}

impl<P> PassBody for Persistent<'_, P> {
    fn prepare(&mut self, gpu: &Gpu) -> Result {
        (self.prepare)(self.pass, gpu)
    }

    fn execute(self: Box<Self>, commands: &mut Commands<'_>) -> Result {
        (self.execute)(self.pass, commands)
    }
}

/// What a pass does, beside what the planner knows of it.
#[derive(Default)]
pub(crate) struct Work<'a> {
    pub(crate) colors: Vec<DeclaredAttachment>,
    pub(crate) depth: Option<DeclaredAttachment>,
    pub(crate) body: Option<Box<dyn PassBody + 'a>>,
}

/// Declares what one pass touches. Every write returns the handle that later passes must use.
pub struct PassBuilder<'f, 'a> {
    pub(crate) graph: &'f mut Graph,
    pub(crate) id: PassId,
    pub(crate) work: &'f mut Work<'a>,
}

impl<'a> PassBuilder<'_, 'a> {
    /// Declares an image that lives within the frame.
    pub fn create_image(&mut self, name: &str, desc: ImageDesc) -> ImageHandle {
        self.graph.create_image(name, desc)
    }

    /// Declares a buffer that lives within the frame. Its size is rounded up to whole words, and is never zero.
    pub fn create_buffer(&mut self, name: &str, size: u64) -> BufferHandle {
        self.graph.create_buffer(name, size.max(1).next_multiple_of(4))
    }

    /// The shape of an image.
    pub fn image_desc(&self, image: ImageHandle) -> ImageDesc {
        self.graph.image_desc(image)
    }

    /// Declares a read. A pass may declare several accesses to one buffer.
    pub fn read(&mut self, handle: impl Handle, access: Access) {
        self.graph.read(self.id, handle, access);
    }

    /// Declares a write, which may build on the present contents.
    #[must_use = "later passes need the new handle"]
    pub fn write<H: Handle>(&mut self, handle: H, access: Access) -> H {
        self.graph.write(self.id, handle, access)
    }

    /// Adds the next colour attachment.
    #[must_use = "later passes need the new handle"]
    pub fn color(&mut self, image: ImageHandle, load: Load) -> ImageHandle {
        self.work.colors.push(DeclaredAttachment { image, load, resolve: None });
        self.attach(image, load, Access::ColorAttachment)
    }

    /// Averages the samples of the colour attachment that was added last into `image`, when the pass ends.
    #[must_use = "later passes need the new handle"]
    pub fn resolve(&mut self, image: ImageHandle) -> ImageHandle {
        self.work.colors.last_mut().expect("a resolve follows its colour attachment").resolve = Some(image);
        self.attach(image, Load::DontCare, Access::ColorAttachment)
    }

    /// Sets the depth attachment, to be tested and written.
    #[must_use = "later passes need the new handle"]
    pub fn depth(&mut self, image: ImageHandle, load: Load) -> ImageHandle {
        self.work.depth = Some(DeclaredAttachment { image, load, resolve: None });
        self.attach(image, load, Access::DepthAttachment)
    }

    /// Sets the depth attachment, to be tested only.
    pub fn depth_test(&mut self, image: ImageHandle) {
        self.work.depth = Some(DeclaredAttachment { image, load: Load::Keep, resolve: None });
        self.read(image, Access::DepthAttachment);
    }

    /// Saves the pass from culling, because it has an effect that the graph can't see.
    pub fn keep(&mut self) {
        self.graph.keep(self.id);
    }

    /// Gives the pass its commands, which are recorded at submission unless the pass is culled.
    pub fn execute(self, record: impl FnOnce(&mut Commands<'_>) -> Result + 'a) {
        self.work.body = Some(Box::new(Closure(record)));
    }

    fn attach(&mut self, image: ImageHandle, load: Load, access: Access) -> ImageHandle {
        match load {
            Load::Keep => self.graph.write(self.id, image, access),
            Load::Clear(_) | Load::DontCare => self.graph.overwrite(self.id, image, access),
        }
    }
}
