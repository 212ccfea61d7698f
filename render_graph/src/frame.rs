//! One frame while it is being declared. Nothing reaches the GPU before [`Frame::submit`].

use std::sync::Arc;

use bytemuck::NoUninit;
use vulkano::buffer::{Buffer, Subbuffer};
use vulkano::image::Image;

use crate::executor::Readback;
use crate::pass::{Persistent, Work};
use crate::plan::{Graph, ResourceShape, Versioned};
use crate::resources::{Imports, ResourceMemory};
use crate::{
    Access, BufferHandle, Gpu, Handle, ImageDesc, ImageHandle, Pass, PassBuilder, RenderGraph, Result, SwapchainImage,
};

/// A frame's resources and passes. Passes may borrow anything that outlives it.
pub struct Frame<'a> {
    pub(crate) executor: &'a mut RenderGraph,
    pub(crate) graph: Graph,
    pub(crate) imports: Imports,
    pub(crate) work: Vec<Work<'a>>,
    pub(crate) readbacks: Vec<Readback>,
    pub(crate) swapchain: Option<(ImageHandle, SwapchainImage)>,
}

impl<'a> Frame<'a> {
    /// The device.
    pub fn gpu(&self) -> &Arc<Gpu> {
        self.executor.gpu()
    }

    /// Declares an image that lives within the frame. Its usage follows from the passes that touch it.
    pub fn create_image(&mut self, name: &str, desc: ImageDesc) -> ImageHandle {
        self.graph.create_image(name, desc)
    }

    /// Declares a buffer that lives within the frame. Its size is rounded up to whole words, and is never zero.
    pub fn create_buffer(&mut self, name: &str, size: u64) -> BufferHandle {
        self.graph.create_buffer(name, size.max(1).next_multiple_of(4))
    }

    /// Brings in a lasting image, whose layout the graph remembers between frames. Importing it again gives its
    /// latest version.
    pub fn import_image(&mut self, name: &str, image: &Arc<Image>) -> ImageHandle {
        let [width, height, _] = image.extent();
        let desc = ImageDesc::new(image.format(), [width, height])
            .with_mips(image.mip_levels())
            .with_layers(image.array_layers())
            .with_samples(image.samples().into());
        ImageHandle(self.import(ResourceMemory::Image(image.clone()), |graph| graph.import_image(name, desc).0))
    }

    /// Brings in a lasting buffer. Importing it again gives its latest version.
    pub fn import_buffer(&mut self, name: &str, buffer: &Arc<Buffer>) -> BufferHandle {
        BufferHandle(
            self.import(ResourceMemory::Buffer(buffer.clone()), |graph| graph.import_buffer(name, buffer.size()).0),
        )
    }

    /// Brings in the window's next image, which is presented when the frame is submitted.
    pub fn import_swapchain(&mut self, image: SwapchainImage) -> ImageHandle {
        let handle = self.import_image("window", &image.image);
        self.swapchain = Some((handle, image));
        handle
    }

    /// The shape of an image.
    pub fn image_desc(&self, image: ImageHandle) -> ImageDesc {
        self.graph.image_desc(image)
    }

    /// The latest version of the image with this name.
    pub fn find_image(&self, name: &str) -> Option<ImageHandle> {
        let mut resources = self.graph.resources.iter();
        let index = resources
            .position(|resource| resource.name == name && matches!(resource.shape, ResourceShape::Image(_)))?;
        Some(ImageHandle(self.graph.latest(index)))
    }

    /// The latest version of a resource, for a caller that means whatever has been written so far.
    pub fn latest<H: Handle>(&self, handle: H) -> H {
        H::from_raw(self.graph.latest(handle.raw().resource))
    }

    /// Copies data to where the GPU can read it during this frame, as any kind of buffer, with no declaration.
    pub fn stage<T: NoUninit>(&mut self, data: &[T]) -> Result<Subbuffer<[u8]>> {
        self.executor.staging.stage(&[bytemuck::cast_slice(data)])
    }

    /// Like [`stage`](Self::stage), for several pieces that go end to end in one buffer. For many, it is much quicker.
    #[doc(hidden)]
    pub fn stage_all(&mut self, pieces: &[&[u8]]) -> Result<Subbuffer<[u8]>> {
        self.executor.staging.stage(pieces)
    }

    /// Starts declaring a pass, which runs after those declared before it.
    pub fn pass(&mut self, name: &str) -> PassBuilder<'_, 'a> {
        let id = self.graph.add_pass(name);
        self.work.push(Work::default());
        PassBuilder { graph: &mut self.graph, id, work: &mut self.work[id.0] }
    }

    /// Registers a persistent pass.
    pub fn add<Input, P: Pass<Input>>(&mut self, pass: &'a mut P, input: Input) -> P::Output {
        let mut builder = self.pass(pass.name());
        let output = pass.register(&mut builder, input);
        builder.work.body = Some(Box::new(Persistent { pass, prepare: P::prepare, execute: P::execute }));
        output
    }

    /// Leaves an imported resource ready for `access`, so that passes of this frame and later ones can read it that
    /// way without declaring it, until it is next written.
    pub fn settle(&mut self, handle: impl Handle, access: Access) {
        let mut pass = self.pass("settle");
        pass.read(handle, access);
        pass.keep();
    }

    /// The frame so far in Graphviz's `dot` language.
    pub fn to_dot(&self) -> String {
        self.graph.to_dot()
    }

    /// Plans, records, submits and presents, without waiting. If that fails before submission nothing has run, and
    /// the frame's readbacks are dropped uncalled.
    pub fn submit(mut self) -> Result {
        if let Some(&(image, _)) = self.swapchain.as_ref() {
            let image = self.latest(image);
            let mut pass = self.pass("present");
            pass.read(image, Access::Present);
            pass.keep();
        }
        RenderGraph::run(self)
    }

    fn import(&mut self, memory: ResourceMemory, declare: impl FnOnce(&mut Graph) -> Versioned) -> Versioned {
        if let Some((&resource, _)) = self.imports.iter().find(|(_, known)| known.address() == memory.address()) {
            return self.graph.latest(resource);
        }
        let handle = declare(&mut self.graph);
        self.imports.insert(handle.resource, memory);
        handle
    }
}
