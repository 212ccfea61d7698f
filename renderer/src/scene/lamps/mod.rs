//! The shadows of point and spot lights, in one atlas that all views share and that lasts from frame to frame.
//!
//! 1. [`casters`] turns a snapshot's updates into boxes, and the [`faces`] that see one become stale.
//! 2. [`budget`] decides which lamps in view get how many texels, and [`atlas`] finds them room.
//! 3. The first view that is shaded has [`draw`] bring the stale faces of those lamps up to date.
//!
//! While no lamp has shadows none of this exists, and a frame pays nothing for it.

mod atlas;
mod budget;
mod casters;
mod draw;
mod faces;
mod neighbors;

use std::cell::Cell;
use std::sync::Arc;

use bytemuck::Zeroable;
use maquette_assets::Aabb;
use maquette_render_graph::{BufferHandle, Frame, Gpu, ImageDesc, ImageHandle, RenderGraph, Result};
use maquette_snapshot::{Instance, Snapshot};
use maquette_viewport::Viewport;
use vulkano::image::{Image, ImageUsage};

use self::atlas::{AtlasLayout, AtlasSize};
use self::budget::Share;
use self::casters::Casters;
pub(crate) use self::faces::Lamp;
use super::{GpuScene, SceneFrame};
use crate::{Picture, records};

/// An edit of more instances than this is taken in groups, each by the box round it.
const MOST_CHANGES: usize = 1024;

/// How much the layout of the atlas may owe to earlier frames.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LampPlan {
    /// Maps stay where they are for as long as they will do.
    Steady,
    /// Nothing, so the picture is the one that a new renderer would draw.
    Reproducible,
}

/// What the shading passes read, as `lamp_shadows.glsl` describes.
#[derive(Clone, Copy)]
pub(crate) struct LampMaps {
    pub atlas: ImageHandle,
    pub records: BufferHandle,
}

#[derive(Default)]
pub(crate) struct LampShadows {
    casters: Option<Casters>,
    atlas: Option<(Arc<Image>, AtlasLayout)>,
    /// The lamps that have shadows in the pictures being drawn.
    shares: Vec<Share>,
    /// Whether the maps were drawn with no levels of detail.
    is_full_detail: bool,
    /// Whether the frame that is being declared draws their stale faces.
    is_drawing: Cell<bool>,
    /// How many faces have ever been drawn.
    pub faces_drawn: u64,
}

impl LampShadows {
    pub fn is_in_use(&self) -> bool {
        self.casters.is_some()
    }

    /// Frees the atlas.
    pub fn release(&mut self) {
        self.atlas = None;
        self.shares.clear();
    }

    /// Follows the submission of a frame.
    pub(super) fn commit(&mut self) {
        let Some((_, layout)) = self.atlas.as_mut().filter(|_| self.is_drawing.take()) else { return };
        for share in &self.shares {
            let map = layout.maps.get_mut(&share.light).expect("each share has a map");
            self.faces_drawn += u64::from(std::mem::take(&mut map.stale).count_ones());
        }
    }
}

impl GpuScene {
    /// Takes in a snapshot's updates, once the draws, lights and poses have. It can be repeated.
    pub(super) fn follow_casters(&mut self, graph: &mut RenderGraph, snapshot: &Snapshot) -> Result {
        let rejoined = std::mem::take(&mut self.draws.rejoined);
        let are_shadows_off = snapshot.options.shading.quality.is_some_and(|quality| quality.shadow_resolution == 0);
        if self.lights.lamps.is_empty() || are_shadows_off {
            self.lamps.casters = None;
            self.lamps.release();
            return Ok(());
        }
        self.lamps.is_drawing.set(false);
        let is_full_detail = snapshot.options.shading.full_detail;
        if std::mem::replace(&mut self.lamps.is_full_detail, is_full_detail) != is_full_detail {
            self.lamps.release();
        }
        let Some(casters) = &mut self.lamps.casters else {
            // Until now only the GPU had the instances that this snapshot doesn't carry.
            let is_complete = snapshot.instances.values.len() == snapshot.instances.len as usize;
            let mut instances = if is_complete { Vec::new() } else { self.tables.instances.read::<Instance>(graph)? };
            snapshot.instances.apply(&mut instances);
            self.lamps.casters = Some(Casters::new(instances, &self.poses.posed, &self.draws));
            return Ok(());
        };
        casters.follow_instances(&snapshot.instances);
        casters.follow_batches(&rejoined, &self.draws);
        casters.follow_poses(&snapshot.poses);

        let mut changed = std::mem::take(&mut casters.changed);
        let Some((_, layout)) = &mut self.lamps.atlas else { return Ok(()) };
        let reach = layout.maps.values().fold(Aabb::EMPTY, |all, map| all.union(map.faces.lamp.reach()));
        changed.retain(|bounds| bounds.min.cmple(reach.max).all() && bounds.max.cmpge(reach.min).all());
        for group in changed.chunks(changed.len() / MOST_CHANGES + 1) {
            layout.outdate(group.iter().copied().fold(Aabb::EMPTY, Aabb::union));
        }
        Ok(())
    }

    /// Gives maps to the lamps that these views see.
    pub fn plan_lamps(&mut self, gpu: &Gpu, views: &[&Viewport], resolution: u32, plan: LampPlan) -> Result {
        if !self.lamps.is_in_use() {
            return Ok(());
        }
        let size = AtlasSize::new(resolution, gpu.device().physical_device().properties().max_image_dimension2_d);
        let shares = budget::share_out(&self.lights.lamps, views, size);
        let lamps = &mut self.lamps;
        lamps.shares.clear();
        if shares.is_empty() {
            return Ok(());
        }
        // An atlas of another size goes first, to make room.
        lamps.atlas.take_if(|(_, layout)| layout.size != size);
        let (_, layout) = match &mut lamps.atlas {
            Some(atlas) => atlas,
            None => {
                let usage = ImageUsage::DEPTH_STENCIL_ATTACHMENT | ImageUsage::SAMPLED;
                let image = gpu.create_image(ImageDesc::new(Picture::DEPTH, size.extent().into()), usage)?;
                lamps.atlas.insert((image, AtlasLayout::new(size)))
            }
        };
        match plan {
            LampPlan::Steady => layout.adjust(&shares),
            LampPlan::Reproducible => layout.lay_out_afresh(&shares),
        }
        lamps.shares = shares;
        Ok(())
    }
}

impl<'a> SceneFrame<'a> {
    /// Adds the passes that bring the planned maps up to date. Returns `None` if no lamp in view has shadows.
    pub(crate) fn lamp_maps(&self, frame: &mut Frame<'a>) -> Result<Option<LampMaps>> {
        let LampShadows { casters: Some(casters), atlas: Some((image, layout)), shares, is_drawing, .. } =
            &self.stored.lamps
        else {
            return Ok(None);
        };
        if shares.is_empty() {
            return Ok(None);
        }
        let maps = shares.iter().map(|share| &layout.maps[&share.light]);
        let atlas = frame.import_image("lamp shadows", image);
        let atlas = draw::draw_stale_faces(frame, self, casters, maps.clone(), atlas)?;
        is_drawing.set(true);

        let mut by_light = vec![records::LampShadow::zeroed(); self.stored.lights.all.len()];
        for (share, map) in shares.iter().zip(maps) {
            let corner = map.corner_of(0);
            by_light[share.light as usize] = records::LampShadow {
                corner: corner.y << 16 | corner.x,
                texels: map.faces.texels as f32,
                cone_tangent: map.faces.cone_tangent,
                strength: share.strength,
            };
        }
        // Every lit pixel reads these, so they are copied to the GPU's own memory.
        let records = frame.create_buffer("lamp records", size_of_val(&by_light[..]).next_power_of_two() as u64);
        Ok(Some(LampMaps { atlas, records: frame.upload_buffer(records, 0, &by_light)? }))
    }
}
