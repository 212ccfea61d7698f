//! Draws egui's triangles as a graph pass on the render thread.
//!
//! The mailbox drops frames, so a frame can't carry egui's texture *changes*. The main thread applies those to its own
//! copies, and each frame holds shared pointers to the whole images that it uses; the painter uploads an image when it
//! meets a pointer that it doesn't know. That also lets a new device take over from a lost one.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use egui::epaint::{Primitive, Vertex};
use egui::{ClippedPrimitive, ColorImage, ImageData, Rect, TextureId, TexturesDelta};
use maquette_renderer::graph::vulkano::format::NumericFormat;
use maquette_renderer::graph::vulkano::image::sampler::{Filter, Sampler, SamplerCreateInfo};
use maquette_renderer::graph::vulkano::image::{Image, ImageUsage};
use maquette_renderer::graph::vulkano::pipeline::GraphicsPipeline;
use maquette_renderer::graph::{
    Access, Binding, Blend, Format, Frame, Gpu, GraphicsDesc, ImageDesc, ImageHandle, Load, Result, VertexLayout,
};

use crate::shell::view_of_texture;

/// The main thread's copies of egui's textures.
#[derive(Default)]
pub(super) struct InterfaceTextures(HashMap<TextureId, Arc<ColorImage>>);

enum PaintSource {
    Interface(Arc<ColorImage>),
    /// The picture of the view with this number.
    View(usize),
}

struct PanelDraw {
    source: PaintSource,
    clip: Rect,
    indices: Range<u32>,
}

/// All that the painter needs for one frame.
#[derive(Default)]
pub(super) struct UiFrame {
    extent: [u32; 2],
    pixels_per_point: f32,
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    draws: Vec<PanelDraw>,
}

impl InterfaceTextures {
    /// Applies a frame's changes, and makes its meshes into a [`UiFrame`].
    pub fn frame(
        &mut self,
        mut changes: TexturesDelta,
        meshes: Vec<ClippedPrimitive>,
        extent: [u32; 2],
        pixels_per_point: f32,
    ) -> UiFrame {
        for (id, patches) in changes.set.drain() {
            for patch in patches {
                let ImageData::Color(image) = patch.image;
                if let Some((at, whole)) = patch.pos.zip(self.0.get_mut(&id)) {
                    // This copies the image if a frame in flight still holds it.
                    paste(Arc::make_mut(whole), &image, at);
                } else {
                    self.0.insert(id, image);
                }
            }
        }
        let mut frame = UiFrame { extent, pixels_per_point, ..UiFrame::default() };
        for ClippedPrimitive { clip_rect, primitive } in meshes {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let source = match (view_of_texture(mesh.texture_id), self.0.get(&mesh.texture_id)) {
                (Some(view), _) => PaintSource::View(view),
                (None, Some(image)) => PaintSource::Interface(image.clone()),
                (None, None) => continue,
            };
            let first_vertex = frame.vertices.len() as u32;
            let first_index = frame.indices.len() as u32;
            frame.vertices.extend(mesh.vertices);
            frame.indices.extend(mesh.indices.iter().map(|index| index + first_vertex));
            frame.draws.push(PanelDraw { source, clip: clip_rect, indices: first_index..frame.indices.len() as u32 });
        }
        for id in changes.free.drain() {
            self.0.remove(&id);
        }
        frame
    }
}

fn paste(whole: &mut ColorImage, part: &ColorImage, [x, y]: [usize; 2]) {
    let width = whole.width();
    let rows = whole.pixels_mut().chunks_mut(width).skip(y);
    for (row, source) in rows.zip(part.pixels().chunks(part.resolution()[0].max(1))) {
        row[x..x + source.len()].copy_from_slice(source);
    }
}

struct UploadedTexture {
    source: Arc<ColorImage>,
    image: Arc<Image>,
    /// Set once a frame with its upload has been recorded, since a frame may fail before that.
    is_uploaded: bool,
}

struct Tools {
    sampler: Arc<Sampler>,
    /// For images whose format leaves sRGB encoded, and for those whose format decodes it.
    pipelines: [Arc<GraphicsPipeline>; 2],
}

#[derive(Default)]
pub(super) struct UiPainter {
    tools: Option<Tools>,
    resident: Vec<UploadedTexture>,
}

impl maquette_renderer::Painter<UiFrame> for UiPainter {
    fn window_extent(&self, ui: &UiFrame) -> [u32; 2] {
        ui.extent
    }

    fn paint<'a>(
        &'a mut self,
        frame: &mut Frame<'a>,
        ui: &'a UiFrame,
        viewport: Option<ImageHandle>,
        window: ImageHandle,
    ) -> Result {
        self.paint_views(frame, ui, &[viewport], window)
    }

    fn paint_views<'a>(
        &'a mut self,
        frame: &mut Frame<'a>,
        ui: &'a UiFrame,
        views: &[Option<ImageHandle>],
        window: ImageHandle,
    ) -> Result {
        let target = frame.image_desc(window);
        if self.tools.is_none() {
            self.tools = Some(Tools::new(frame.gpu(), target.format)?);
        }
        // An image that nobody else holds will never be asked for again.
        self.resident.retain(|resident| resident.is_uploaded && Arc::strong_count(&resident.source) > 1);
        let mut draws = Vec::new();
        for draw in &ui.draws {
            let image = match &draw.source {
                PaintSource::Interface(source) => Some(self.import(frame, source)?),
                PaintSource::View(view) => views.get(*view).copied().flatten(),
            };
            if let Some(image) = image {
                draws.push((draw, image, is_srgb(frame.image_desc(image).format)));
            }
        }

        let vertices = frame.stage(&ui.vertices)?;
        let indices = frame.stage(&ui.indices)?;
        let mut pass = frame.pass("user interface");
        for &(_, image, _) in &draws {
            pass.read(image, Access::GraphicsRead);
        }
        let _ = pass.color(window, Load::Clear([0.0, 0.0, 0.0, 1.0].into()));
        pass.execute(move |commands| {
            let tools = self.tools.as_ref().expect("they were made above");
            commands.bind_vertices(0, vertices)?;
            commands.bind_indices(indices)?;
            commands.push(&target.extent.map(|side| side as f32 / ui.pixels_per_point));
            let mut bound = None;
            for (draw, image, decodes) in draws {
                if bound.replace(image) != Some(image) {
                    commands.bind_graphics(&tools.pipelines[usize::from(decodes)])?;
                    commands.bind(0, &[(0, Binding::sampled(image, &tools.sampler))])?;
                }
                let [min, max] = [draw.clip.min, draw.clip.max].map(|corner| {
                    [0, 1].map(|axis| ((corner[axis] * ui.pixels_per_point).round() as u32).min(target.extent[axis]))
                });
                commands.set_scissor(min, [0, 1].map(|axis| max[axis].saturating_sub(min[axis])))?;
                commands.draw_indexed(draw.indices.clone(), 0, 0..1)?;
            }
            for resident in &mut self.resident {
                resident.is_uploaded = true;
            }
            Ok(())
        });
        Ok(())
    }
}

impl UiPainter {
    fn import(&mut self, frame: &mut Frame<'_>, source: &Arc<ColorImage>) -> Result<ImageHandle> {
        const NAME: &str = "interface texture";
        if let Some(resident) = self.resident.iter().find(|resident| Arc::ptr_eq(&resident.source, source)) {
            return Ok(frame.import_image(NAME, &resident.image));
        }
        let desc = ImageDesc::new(Format::R8G8B8A8_UNORM, source.resolution().map(|side| side as u32));
        let image = frame.gpu().create_image(desc, ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST)?;
        let handle = frame.import_image(NAME, &image);
        self.resident.push(UploadedTexture { source: source.clone(), image, is_uploaded: false });
        frame.upload_image(handle, [0, 0], desc.extent, source.as_raw())
    }
}

impl Tools {
    fn new(gpu: &Gpu, target: Format) -> Result<Self> {
        let attributes = &[(Format::R32G32_SFLOAT, 0), (Format::R32G32_SFLOAT, 8), (Format::R8G8B8A8_UNORM, 16)];
        let pipeline = |image_decodes: bool| {
            gpu.graphics_pipeline(&GraphicsDesc {
                vertex: include_bytes!("../../shaders/spv/ui.vert.spv"),
                fragment: Some(include_bytes!("../../shaders/spv/ui.frag.spv")),
                constants: &[image_decodes.into(), is_srgb(target).into()],
                vertex_buffers: &[VertexLayout { stride: size_of::<Vertex>() as u32, per_instance: false, attributes }],
                colors: &[(target, Blend::Premultiplied)],
                ..Default::default()
            })
        };
        let smooth = SamplerCreateInfo { mag_filter: Filter::Linear, min_filter: Filter::Linear, ..Default::default() };
        Ok(Self {
            sampler: Sampler::new(gpu.device().clone(), smooth)?,
            pipelines: [pipeline(false)?, pipeline(true)?],
        })
    }
}

fn is_srgb(format: Format) -> bool {
    format.numeric_format_color() == Some(NumericFormat::SRGB)
}

#[cfg(test)]
mod tests {
    use egui::Color32;
    use egui::epaint::{ImageDelta, Mesh};

    use super::*;

    #[test]
    fn a_frame_holds_whole_textures_that_later_patches_leave_alone() {
        let (mut textures, id) = (InterfaceTextures::default(), TextureId::default());
        let mut frame = |change| {
            let mut changes = TexturesDelta::default();
            changes.push(id, change);
            let mesh =
                ClippedPrimitive { clip_rect: Rect::EVERYTHING, primitive: Primitive::Mesh(Mesh::with_texture(id)) };
            let draw = textures.frame(changes, vec![mesh], [1, 1], 1.0).draws.remove(0);
            let PaintSource::Interface(image) = draw.source else { panic!("it is no view") };
            image
        };
        let first = frame(ImageDelta::full(ColorImage::filled([2, 2], Color32::RED), Default::default()));
        let second = frame(ImageDelta::partial([1, 1], ColorImage::filled([1, 1], Color32::BLUE), Default::default()));
        assert_eq!(first.pixels(), [Color32::RED; 4]);
        assert_eq!(second.pixels(), [Color32::RED, Color32::RED, Color32::RED, Color32::BLUE]);
    }
}
