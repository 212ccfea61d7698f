//! The ways in which a pass can touch a resource, and what each means to Vulkan.

use vulkano::image::{ImageLayout, ImageUsage};
use vulkano::sync::{AccessFlags, PipelineStages};

/// How a pass touches a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// The source of a copy or blit.
    TransferRead,
    /// The destination of a copy, blit or fill.
    TransferWrite,
    /// A buffer of indirect draw or dispatch records, or their count.
    Indirect,
    /// An index or vertex buffer.
    VertexInput,
    /// A buffer read, or an image sampled, by a vertex or fragment shader.
    GraphicsRead,
    /// A storage buffer or image that a fragment shader writes, and may read.
    GraphicsWrite,
    /// A buffer read, or an image sampled, by a compute shader.
    ComputeRead,
    /// A storage buffer or image that a compute shader writes, and may read.
    ComputeWrite,
    /// A buffer read, or an image sampled, by any shader.
    ShaderRead,
    /// A colour or resolve attachment.
    ColorAttachment,
    /// A depth attachment.
    DepthAttachment,
    /// A swapchain image that is handed to the window.
    Present,
}

impl Access {
    /// Whether later accesses must wait for this one's writes. A depth attachment that is only tested still counts,
    /// since its store operation writes.
    pub fn writes(self) -> bool {
        use Access::*;
        matches!(self, TransferWrite | GraphicsWrite | ComputeWrite | ColorAttachment | DepthAttachment)
    }

    pub(crate) fn scope(self) -> (PipelineStages, AccessFlags) {
        use {AccessFlags as A, PipelineStages as S};
        let graphics = S::VERTEX_SHADER | S::FRAGMENT_SHADER;
        let (read, write) = (A::SHADER_READ | A::UNIFORM_READ, A::SHADER_READ | A::SHADER_WRITE);
        match self {
            Self::TransferRead => (S::ALL_TRANSFER, A::TRANSFER_READ),
            Self::TransferWrite => (S::ALL_TRANSFER, A::TRANSFER_WRITE),
            Self::Indirect => (S::DRAW_INDIRECT, A::INDIRECT_COMMAND_READ),
            Self::VertexInput => (S::VERTEX_INPUT, A::INDEX_READ | A::VERTEX_ATTRIBUTE_READ),
            Self::GraphicsRead => (graphics, read),
            Self::GraphicsWrite => (graphics, write),
            Self::ComputeRead => (S::COMPUTE_SHADER, read),
            Self::ComputeWrite => (S::COMPUTE_SHADER, write),
            Self::ShaderRead => (graphics | S::COMPUTE_SHADER, read),
            Self::ColorAttachment => (S::COLOR_ATTACHMENT_OUTPUT, A::COLOR_ATTACHMENT_READ | A::COLOR_ATTACHMENT_WRITE),
            Self::DepthAttachment => (
                S::EARLY_FRAGMENT_TESTS | S::LATE_FRAGMENT_TESTS,
                A::DEPTH_STENCIL_ATTACHMENT_READ | A::DEPTH_STENCIL_ATTACHMENT_WRITE,
            ),
            Self::Present => (S::ALL_COMMANDS, A::empty()),
        }
    }

    /// The layout and usage that an image needs, or `None` where the access is for buffers only.
    pub(crate) fn for_image(self) -> Option<(ImageLayout, ImageUsage)> {
        use {ImageLayout as L, ImageUsage as U};
        Some(match self {
            Self::TransferRead => (L::TransferSrcOptimal, U::TRANSFER_SRC),
            Self::TransferWrite => (L::TransferDstOptimal, U::TRANSFER_DST),
            Self::GraphicsRead | Self::ComputeRead | Self::ShaderRead => (L::ShaderReadOnlyOptimal, U::SAMPLED),
            Self::GraphicsWrite | Self::ComputeWrite => (L::General, U::STORAGE),
            Self::ColorAttachment => (L::ColorAttachmentOptimal, U::COLOR_ATTACHMENT),
            Self::DepthAttachment => (L::DepthStencilAttachmentOptimal, U::DEPTH_STENCIL_ATTACHMENT),
            Self::Present => (L::PresentSrc, U::empty()),
            Self::Indirect | Self::VertexInput => return None,
        })
    }

    pub(crate) fn suits_buffers(self) -> bool {
        !matches!(self, Self::ColorAttachment | Self::DepthAttachment | Self::Present)
    }
}
