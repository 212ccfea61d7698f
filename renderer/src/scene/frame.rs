//! The scene within one frame: what every pass over it declares and binds.

use glam::{Mat4, Vec2};
use maquette_render_graph::{Access, BufferHandle, Commands, Gpu, ImageHandle, PassBuilder, Result};
use maquette_snapshot::Snapshot;
use maquette_viewport::Viewport;
use vulkano::buffer::Subbuffer;

use super::GpuScene;
use crate::{Waker, records};

/// In logical pixels.
const POINT_SIZE: f32 = 3.0;

#[derive(Clone, Copy)]
pub(crate) struct Buffers {
    pub instances: BufferHandle,
    pub highlights: BufferHandle,
    pub batches: BufferHandle,
    pub draws: BufferHandle,
    pub buckets: BufferHandle,
    pub lights: BufferHandle,
    pub pose_starts: BufferHandle,
    pub poses: BufferHandle,
}

/// The scene on the GPU, up to date with this frame's snapshot. It is cheap to clone into a pass.
#[derive(Clone)]
pub struct SceneFrame<'a> {
    pub(crate) stored: &'a GpuScene,
    pub(crate) snapshot: &'a Snapshot,
    pub(super) view_index: usize,
    pub(crate) buffers: Buffers,
    pub(super) view: Subbuffer<[u8]>,
    pub(crate) shown: Option<(ImageHandle, ImageHandle)>,
}

impl<'a> SceneFrame<'a> {
    /// This frame's snapshot, whose viewport, options, overlay and picks are those of the view that is being drawn.
    pub fn snapshot(&self) -> &'a Snapshot {
        self.snapshot
    }

    /// The number of that view, which is 0 unless the window is split.
    pub fn view_index(&self) -> usize {
        self.view_index
    }

    /// The picture's [`tokens`](crate::Picture::tokens) and [`depth`](crate::Picture::depth), if it shows this snapshot,
    /// whether this frame or an earlier one drew it. Only read them.
    pub fn shown(&self) -> Option<(ImageHandle, ImageHandle)> {
        self.shown
    }

    /// Rouses the main thread. Call it from a readback, after sending the answer.
    pub fn waker(&self) -> Waker {
        self.stored.outbox.wake.clone()
    }

    /// Declares the buffers that [`bind`](Self::bind) needs.
    pub fn declare(&self, pass: &mut PassBuilder<'_, '_>) {
        let Buffers { instances, highlights, pose_starts, poses, .. } = self.buffers;
        for buffer in [instances, highlights, pose_starts, poses] {
            pass.read(buffer, Access::ShaderRead);
        }
    }

    /// Binds descriptor set 0, which `scene.glsl` describes.
    pub fn bind(&self, commands: &mut Commands<'_>) -> Result {
        // The view's record starts with its matrix.
        self.bind_projected(commands, &self.view)
    }

    /// Binds descriptor set 0, with the `clip_from_eye` that `projection` holds.
    pub(super) fn bind_projected(&self, commands: &mut Commands<'_>, projection: &Subbuffer<[u8]>) -> Result {
        let Buffers { instances, highlights, pose_starts, poses, .. } = self.buffers;
        let (view, projection) = (self.view.clone().into(), projection.clone().into());
        let bindings = [view, instances.into(), highlights.into(), pose_starts.into(), poses.into(), projection];
        commands.bind(0, &Vec::from_iter((0..).zip(bindings)))
    }
}

/// The camera's matrix for points that are given relative to it.
pub(super) fn clip_from_eye(viewport: &Viewport) -> Mat4 {
    let camera = viewport.camera();
    camera.clip_from_view(viewport.aspect()) * Mat4::from_quat(camera.rotation.conjugate())
}

pub(super) fn view_record(gpu: &Gpu, snapshot: &Snapshot, posed_slots: u32) -> records::View {
    let viewport = &snapshot.viewport;
    let camera = viewport.camera();
    let Mat4 { z_axis, w_axis, .. } = camera.clip_from_view(viewport.aspect());
    let has_large_points = gpu.device().enabled_features().large_points;
    records::View {
        clip_from_eye: clip_from_eye(viewport).to_cols_array_2d(),
        eye_from_view: Mat4::from_quat(camera.rotation).to_cols_array_2d(),
        depth_terms: [z_axis.z, w_axis.z, z_axis.w, w_axis.w],
        eye: camera.position.into(),
        orthographic: camera.is_orthographic().into(),
        extent: viewport.extent().as_vec2().max(Vec2::ONE).into(),
        half_size: (Vec2::new(viewport.aspect(), 1.0) * camera.projection.height_at(1.0) / 2.0).into(),
        scale_factor: viewport.scale_factor(),
        point_size: if has_large_points { (POINT_SIZE * viewport.scale_factor()).round().max(1.0) } else { 1.0 },
        highlight_words: snapshot.highlights.len,
        posed_slots,
    }
}
