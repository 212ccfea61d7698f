//! What the executor records around a pass's own commands: its barriers, and the rendering scope of its attachments.

use vulkano::command_buffer::{
    RecordingCommandBuffer, RenderingAttachmentInfo, RenderingAttachmentResolveInfo, RenderingInfo,
};
use vulkano::image::ImageSubresourceRange;
use vulkano::render_pass::{AttachmentLoadOp, AttachmentStoreOp};
use vulkano::sync::{AccessFlags, DependencyInfo, ImageMemoryBarrier, MemoryBarrier, PipelineStages};

use crate::pass::{DeclaredAttachment, Work};
use crate::plan::Barrier;
use crate::resources::{FrameResources, ResourceMemory};
use crate::{Commands, Load, Result};

/// Buffers get global barriers: drivers treat the two kinds alike.
pub(crate) fn place_barriers(
    raw: &mut RecordingCommandBuffer,
    resolved: &FrameResources,
    barriers: &[Barrier],
) -> Result {
    let mut info = DependencyInfo::default();
    for &Barrier { slot, mip, layer, source, destination, old_layout, new_layout } in barriers {
        let ((src_stages, src_access), (dst_stages, dst_access)) = (source, destination);
        match &resolved.slots[slot] {
            ResourceMemory::Buffer(_) => {
                info.memory_barriers.push(MemoryBarrier {
                    src_stages,
                    src_access,
                    dst_stages,
                    dst_access,
                    ..Default::default()
                });
            }
            ResourceMemory::Image(image) => info.image_memory_barriers.push(ImageMemoryBarrier {
                src_stages,
                src_access,
                dst_stages,
                dst_access,
                old_layout,
                new_layout,
                subresource_range: ImageSubresourceRange {
                    aspects: image.format().aspects(),
                    mip_levels: mip..mip + 1,
                    array_layers: layer..layer + 1,
                },
                ..ImageMemoryBarrier::image(image.clone())
            }),
        }
    }
    if !barriers.is_empty() {
        // SAFETY: the images stay with the frame, and each old layout is the one that the last barrier left.
        unsafe { raw.pipeline_barrier(&info) }?;
    }
    Ok(())
}

pub(crate) fn show_copies_to_host(raw: &mut RecordingCommandBuffer) -> Result {
    let barrier = MemoryBarrier {
        src_stages: PipelineStages::ALL_TRANSFER,
        src_access: AccessFlags::TRANSFER_WRITE,
        dst_stages: PipelineStages::HOST,
        dst_access: AccessFlags::HOST_READ,
        ..Default::default()
    };
    let mut info = DependencyInfo::default();
    info.memory_barriers.push(barrier);
    // SAFETY: a global barrier outside any rendering scope names no resource.
    unsafe { raw.pipeline_barrier(&info) }?;
    Ok(())
}

impl Commands<'_> {
    pub(crate) fn record(&mut self, work: Work<'_>) -> Result {
        if let Some(first) = work.colors.first().or(work.depth.as_ref()) {
            let extent = self.graph.image_desc(first.image).mip_extent(first.image.0.mip.unwrap_or(0));
            let colors = work.colors.iter().map(|color| self.attachment(color).map(Some));
            let info = RenderingInfo {
                render_area_extent: extent,
                layer_count: 1,
                color_attachments: colors.collect::<Result<_>>()?,
                depth_attachment: work.depth.as_ref().map(|depth| self.attachment(depth)).transpose()?,
                ..Default::default()
            };
            // SAFETY: the views stay with the frame, and the pass's barriers put them in the attachment layouts.
            unsafe { self.raw.begin_rendering(&info) }?;
            self.state.is_rendering = true;
            self.set_viewport([0.0; 2], extent.map(|side| side as f32))?;
            self.set_scissor([0; 2], extent)?;
        }
        if let Some(body) = work.body {
            body.execute(self)?;
        }
        if self.state.is_rendering {
            // SAFETY: rendering was begun above, and passes have no way to end it.
            unsafe { self.raw.end_rendering() }?;
        }
        Ok(())
    }

    fn attachment(&self, attachment: &DeclaredAttachment) -> Result<RenderingAttachmentInfo> {
        let (load_op, clear_value) = match attachment.load {
            Load::Keep => (AttachmentLoadOp::Load, None),
            Load::Clear(value) => (AttachmentLoadOp::Clear, Some(value)),
            Load::DontCare => (AttachmentLoadOp::DontCare, None),
        };
        let resolve = attachment.resolve.map(|image| self.view(image)).transpose()?;
        Ok(RenderingAttachmentInfo {
            load_op,
            clear_value,
            store_op: AttachmentStoreOp::Store,
            resolve_info: resolve.map(RenderingAttachmentResolveInfo::image_view),
            ..RenderingAttachmentInfo::image_view(self.view(attachment.image)?)
        })
    }
}
