//! The sky image and the fog of one view, as `air.glsl` describes them.

use std::f32::consts::TAU;

use bytemuck::Zeroable;
use glam::Vec3;
use maquette_render_graph::{Binding, Frame, Result};
use maquette_snapshot::ViewMode;
use vulkano::buffer::Subbuffer;

use crate::{SceneFrame, records};

/// Fog that thins faster than this for each metre has a sharp top already.
const STEEPEST_FALLOFF: f32 = 1000.0;

/// Part of descriptor set 2 of the shading passes.
#[derive(Clone)]
pub(super) struct ViewAir {
    record: Subbuffer<[u8]>,
    pub has_sky_image: bool,
    pub has_fog: bool,
}

impl ViewAir {
    /// `exposure` is a factor.
    pub fn gather(frame: &mut Frame<'_>, scene: &SceneFrame<'_>, exposure: f32) -> Result<Self> {
        let (atmosphere, shading) = (&scene.snapshot.atmosphere, &scene.snapshot.options.shading);
        let camera = scene.snapshot.viewport.camera();
        let mut record = records::Air::zeroed();

        let maps = scene.stored.sky.maps.as_ref();
        if let Some(maps) = maps {
            record.sky_gain = (maps.unit * shading.sky.intensity * exposure).clamp(0.0, 1e30);
            record.sky_turn = (atmosphere.sky_turn / TAU).fract();
        }

        // An orthographic view is a plan, and how far away its camera stands means nothing.
        let shows_fog = shading.mode == ViewMode::Lit && !camera.is_orthographic();
        let fog = atmosphere.fog.filter(|fog| shows_fog && fog.density > 0.0);
        if let Some(fog) = fog {
            let eye_height = camera.world_from_view().w_axis.y;
            record.fog_color = (fog.color * exposure).clamp(Vec3::ZERO, Vec3::splat(6e4)).into();
            record.fog_falloff = fog.falloff.clamp(0.0, STEEPEST_FALLOFF);
            record.fog_log_density = fog.density.ln() - record.fog_falloff * (eye_height - fog.base_height);
        }
        Ok(Self { record: frame.stage(&[record])?, has_sky_image: maps.is_some(), has_fog: fog.is_some() })
    }

    /// With no sky image, any texture stands in for its maps.
    pub fn bindings(&self, scene: &SceneFrame<'_>) -> [(u32, Binding); 3] {
        let (sharp, blurred) = match &scene.stored.sky.maps {
            Some(maps) => (maps.sharp.clone(), maps.blurred.clone()),
            None => (scene.stored.resident.white(), scene.stored.resident.white()),
        };
        [(10, self.record.clone().into()), (11, sharp), (12, blurred)]
    }
}
