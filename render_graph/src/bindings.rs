//! What shaders see. A pass lists bindings by number; the descriptor set is made when a draw needs it, from just
//! those that the pipeline uses, so one list serves every pipeline of a family.

use std::sync::Arc;

use parking_lot::Mutex;
use vulkano::buffer::{Buffer, Subbuffer};
use vulkano::descriptor_set::layout::DescriptorSetLayout;
use vulkano::descriptor_set::{DescriptorSet, WriteDescriptorSet};
use vulkano::image::sampler::Sampler;
use vulkano::image::view::ImageView;

use crate::{BufferHandle, Gpu, GraphError, ImageHandle, Result};

/// A buffer of the graph, or one that needs no barrier, such as staged data.
#[derive(Clone, Debug)]
pub enum BufferRef {
    /// A buffer that the pass has declared.
    Declared(BufferHandle),
    /// A buffer that nothing in the frame writes.
    Direct(Subbuffer<[u8]>),
}

/// An image of the graph, or one that needs no barrier, such as an uploaded texture.
#[derive(Clone, Debug)]
pub enum ImageRef {
    /// An image that the pass has declared.
    Declared(ImageHandle),
    /// An image that has been left ready for sampling.
    Direct(Arc<ImageView>),
}

/// The value of one descriptor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Binding {
    /// A uniform or storage buffer.
    Buffer(BufferRef),
    /// A storage image, or a texture with no sampler.
    Image(ImageRef),
    /// An image with its sampler.
    Sampled(ImageRef, Arc<Sampler>),
    /// A sampler alone.
    Sampler(Arc<Sampler>),
    /// Every element of an array of images with their samplers. Each has been left ready for sampling.
    SampledArray(Vec<(Arc<ImageView>, Arc<Sampler>)>),
}

impl Binding {
    /// An image with its sampler.
    pub fn sampled(image: impl Into<ImageRef>, sampler: &Arc<Sampler>) -> Self {
        Self::Sampled(image.into(), sampler.clone())
    }
}

impl From<BufferHandle> for BufferRef {
    fn from(handle: BufferHandle) -> Self {
        Self::Declared(handle)
    }
}

impl<T: ?Sized> From<Subbuffer<T>> for BufferRef {
    fn from(buffer: Subbuffer<T>) -> Self {
        Self::Direct(buffer.into_bytes())
    }
}

impl From<Arc<Buffer>> for BufferRef {
    fn from(buffer: Arc<Buffer>) -> Self {
        Self::Direct(Subbuffer::new(buffer))
    }
}

impl From<ImageHandle> for ImageRef {
    fn from(handle: ImageHandle) -> Self {
        Self::Declared(handle)
    }
}

impl From<Arc<ImageView>> for ImageRef {
    fn from(view: Arc<ImageView>) -> Self {
        Self::Direct(view)
    }
}

impl<B: Into<BufferRef>> From<B> for Binding {
    fn from(buffer: B) -> Self {
        Self::Buffer(buffer.into())
    }
}

impl From<ImageHandle> for Binding {
    fn from(handle: ImageHandle) -> Self {
        Self::Image(handle.into())
    }
}

/// Bindings that last for many frames, such as a material's textures. Their descriptor sets are made once.
#[derive(Debug)]
pub struct BindGroup {
    writes: Vec<WriteDescriptorSet>,
    sets: Mutex<Vec<Arc<DescriptorSet>>>,
}

impl BindGroup {
    /// Groups direct bindings; a handle is refused, since it lasts for one frame.
    pub fn new(bindings: &[(u32, Binding)]) -> Result<Arc<Self>> {
        let refusal = || GraphError::Misuse("a bind group cannot hold a frame's handle".into());
        Self::resolve(bindings, |_| Err(refusal()), |_| Err(refusal()))
    }

    pub(crate) fn resolve(
        bindings: &[(u32, Binding)],
        buffer: impl Fn(BufferHandle) -> Result<Subbuffer<[u8]>>,
        image: impl Fn(ImageHandle) -> Result<Arc<ImageView>>,
    ) -> Result<Arc<Self>> {
        let view = |reference| match reference {
            ImageRef::Declared(handle) => image(handle),
            ImageRef::Direct(view) => Ok(view),
        };
        let write = |(number, binding): (u32, Binding)| {
            Ok(match binding {
                Binding::Buffer(BufferRef::Declared(handle)) => WriteDescriptorSet::buffer(number, buffer(handle)?),
                Binding::Buffer(BufferRef::Direct(buffer)) => WriteDescriptorSet::buffer(number, buffer),
                Binding::Image(image) => WriteDescriptorSet::image_view(number, view(image)?),
                Binding::Sampled(image, sampler) => {
                    WriteDescriptorSet::image_view_sampler(number, view(image)?, sampler)
                }
                Binding::SampledArray(elements) if elements.is_empty() => {
                    return Err(GraphError::Misuse(format!("the array at binding {number} is empty")));
                }
                Binding::SampledArray(elements) => WriteDescriptorSet::image_view_sampler_array(number, 0, elements),
                Binding::Sampler(sampler) => WriteDescriptorSet::sampler(number, sampler),
            })
        };
        let writes = bindings.iter().cloned().map(write).collect::<Result<_>>()?;
        Ok(Arc::new(Self { writes, sets: Mutex::default() }))
    }

    pub(crate) fn set(&self, gpu: &Gpu, number: u32, layout: &Arc<DescriptorSetLayout>) -> Result<Arc<DescriptorSet>> {
        let mut sets = self.sets.lock();
        if let Some(set) = sets.iter().find(|set| set.layout().is_compatible_with(layout)) {
            return Ok(set.clone());
        }
        let write = |&binding: &u32| {
            let found = self.writes.iter().find(|write| write.binding() == binding).cloned();
            found.ok_or_else(|| GraphError::Misuse(format!("nothing is bound to set {number}, binding {binding}")))
        };
        let writes = layout.bindings().keys().map(write).collect::<Result<Vec<_>>>()?;
        let set = DescriptorSet::new(gpu.descriptors.clone(), layout.clone(), writes, [])?;
        sets.push(set.clone());
        Ok(set)
    }
}
