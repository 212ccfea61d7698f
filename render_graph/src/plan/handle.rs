//! Names for resources. A handle carries the version that it saw, so using it after a later write is an error rather
//! than a silent read of the wrong contents.

use std::ops::Range;

use vulkano::format::Format;

/// The shape of a two-dimensional image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ImageDesc {
    /// The texel format.
    pub format: Format,
    /// Width and height of the first mip level.
    pub extent: [u32; 2],
    /// The number of mip levels.
    pub mips: u32,
    /// The number of array layers.
    pub layers: u32,
    /// Samples per pixel.
    pub samples: u32,
}

impl ImageDesc {
    /// One mip level, one layer, one sample.
    pub fn new(format: Format, extent: [u32; 2]) -> Self {
        Self { format, extent, mips: 1, layers: 1, samples: 1 }
    }

    /// The same with this many mip levels, or as many as there can be.
    pub fn with_mips(self, mips: u32) -> Self {
        let most = self.extent[0].max(self.extent[1]).max(1).ilog2() + 1;
        Self { mips: mips.clamp(1, most), ..self }
    }

    /// The same as an array of layers.
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// The same, multisampled.
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// The size of one mip level.
    pub fn mip_extent(&self, mip: u32) -> [u32; 2] {
        self.extent.map(|side| side.checked_shr(mip).unwrap_or(0).max(1))
    }
}

/// One version of a resource, or of part of it. The fields are the graph's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(unnameable_types, reason = "this is what seals `Handle`")]
pub struct Versioned {
    pub(crate) resource: usize,
    pub(crate) version: u32,
    pub(crate) mip: Option<u32>,
    pub(crate) layer: Option<u32>,
}

impl Versioned {
    pub(crate) fn whole(resource: usize, version: u32) -> Self {
        Self { resource, version, mip: None, layer: None }
    }

    pub(crate) fn mips(&self, count: u32) -> Range<u32> {
        self.mip.map_or(0..count, |mip| mip..mip + 1)
    }

    pub(crate) fn layers(&self, count: u32) -> Range<u32> {
        self.layer.map_or(0..count, |layer| layer..layer + 1)
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: Option<u32>, b: Option<u32>| a.is_none() || b.is_none() || a == b;
        self.resource == other.resource && meet(self.mip, other.mip) && meet(self.layer, other.layer)
    }
}

/// An [`ImageHandle`] or a [`BufferHandle`]. Handles last for one frame.
pub trait Handle: Copy {
    #[doc(hidden)]
    fn raw(self) -> Versioned;
    #[doc(hidden)]
    fn from_raw(raw: Versioned) -> Self;
}

/// One version of an image, or of one mip level or layer of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageHandle(pub(crate) Versioned);

impl ImageHandle {
    /// Narrows the handle to one mip level.
    pub fn mip(self, mip: u32) -> Self {
        Self(Versioned { mip: Some(mip), ..self.0 })
    }

    /// Narrows the handle to one array layer.
    pub fn layer(self, layer: u32) -> Self {
        Self(Versioned { layer: Some(layer), ..self.0 })
    }
}

/// One version of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferHandle(pub(crate) Versioned);

impl Handle for ImageHandle {
    fn raw(self) -> Versioned {
        self.0
    }

    fn from_raw(raw: Versioned) -> Self {
        Self(raw)
    }
}

impl Handle for BufferHandle {
    fn raw(self) -> Versioned {
        self.0
    }

    fn from_raw(raw: Versioned) -> Self {
        Self(raw)
    }
}
