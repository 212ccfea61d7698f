//! Drawing what a cull has kept. The CPU records one indirect call for each bucket, whatever it holds; and for a shader
//! that has no use for materials, one for each kind of surface.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::pod_collect_to_vec;
use crossbeam_channel::Sender;
use maquette_assets::Topology;
use maquette_render_graph::{Access, BindGroup, BufferHandle, Commands, Frame, PassBuilder, Result};
use maquette_snapshot::Icon;
use vulkano::buffer::Subbuffer;

use super::buckets::Run;
use super::{Look, SceneFrame};
use crate::SurfaceShader;
use crate::pipelines::Pipelines;
use crate::records::DrawCommand;

/// The instances that passed a cull, ready to be drawn by any number of passes.
#[derive(Clone)]
pub struct DrawList<'a> {
    pub(super) scene: SceneFrame<'a>,
    pub(super) projection: Subbuffer<[u8]>,
    /// None if there is nothing in the scene for it to hold.
    pub(super) buffers: Option<ListBuffers>,
    /// Whether it leaves the computed parts to the compute rasteriser.
    pub(super) omits_computed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct ListBuffers {
    pub commands: BufferHandle,
    pub visible: BufferHandle,
    /// Its first word is how many instances there are.
    pub counts: BufferHandle,
}

/// The highlighted icons whose wire shapes may be in view.
#[derive(Clone)]
pub struct IconList<'a> {
    pub(super) list: DrawList<'a>,
    pub(super) indices: BufferHandle,
}

/// Some of what the camera's culling kept.
#[derive(Default)]
pub(crate) struct Tally {
    pub instances: u64,
    pub triangles: u64,
}

impl<'a> DrawList<'a> {
    /// Declares the buffers that [`draw`](Self::draw) needs, the scene's included.
    pub fn declare(&self, pass: &mut PassBuilder<'_, '_>) {
        self.scene.declare(pass);
        if let Some(buffers) = self.buffers {
            pass.read(buffers.commands, Access::Indirect);
            pass.read(buffers.visible, Access::VertexInput);
        }
    }

    /// Draws every mesh and icon of the list through the camera, with its own winding, culling and pose. It binds
    /// descriptor sets 0 and 1. The shader sees only the base colour texture, and only if its alpha matters.
    pub fn draw(&self, commands: &mut Commands<'_>, shader: &SurfaceShader) -> Result {
        self.draw_shapes(commands, shader, |_| true)
    }

    /// Draws the wanted parts with a shader that only needs to know where surfaces are, and so has fewer variants.
    pub(crate) fn draw_shapes(
        &self,
        commands: &mut Commands<'_>,
        shader: &SurfaceShader,
        wanted: impl Fn(&Look) -> bool,
    ) -> Result {
        let buckets = &self.scene.stored.draws.buckets;
        let runs = self.held(if shader.reads_material { &buckets.runs } else { &buckets.shape_runs });
        self.draw_runs(commands, shader, runs.filter(|run| wanted(&run.look)).map(|run| (run, run.look.shape())))
    }

    /// Draws the parts that cast shadows, from the sides that they cast from.
    pub(crate) fn draw_casters(&self, commands: &mut Commands<'_>, shader: &SurfaceShader) -> Result {
        let runs = self.held(&self.scene.stored.draws.buckets.shape_runs).filter(|run| run.look.casts_shadow());
        self.draw_runs(commands, shader, runs.map(|run| (run, run.look.for_shadow())))
    }

    /// Draws the wanted parts with all their textures.
    pub(crate) fn draw_shaded(
        &self,
        commands: &mut Commands<'_>,
        shader: &SurfaceShader,
        wanted: impl Fn(&Look) -> bool,
    ) -> Result {
        let runs = self.held(&self.scene.stored.draws.buckets.runs);
        self.draw_runs(commands, shader, runs.filter(|run| wanted(&run.look)).map(|run| (run, run.look)))
    }

    /// Those of `runs` that this list draws. The computed ones come last, so leaving them out costs nothing.
    fn held(&self, runs: &'a [Run]) -> impl Iterator<Item = &'a Run> + use<'a> {
        let omits_computed = self.omits_computed;
        runs.iter().take_while(move |run| !(omits_computed && run.look.is_computed))
    }

    fn draw_runs(
        &self,
        commands: &mut Commands<'_>,
        shader: &SurfaceShader,
        runs: impl Iterator<Item = (&'a Run, Look)>,
    ) -> Result {
        let Some(buffers) = self.buffers else { return Ok(()) };
        self.scene.bind_projected(commands, &self.projection)?;
        self.scene.stored.resident.meshes().bind(commands)?;
        commands.bind_vertices(0, buffers.visible)?;
        let mut binder = Binder::new(&self.scene.stored.pipelines, shader);
        for (run, look) in runs {
            binder.bind(commands, look, &run.group)?;
            commands.draw_indexed_indirect(buffers.commands, run.commands.clone())?;
        }
        Ok(())
    }

    /// Reads back how much the list holds.
    pub(crate) fn tally(&self, frame: &mut Frame<'_>, answer: &Sender<Tally>) {
        let Some(buffers) = self.buffers else { return };
        let (instances, triangles) = (answer.clone(), answer.clone());
        frame.read_back_buffer(buffers.counts, 0..4, move |bytes| {
            let count: u32 = bytemuck::pod_read_unaligned(bytes);
            instances.send(Tally { instances: count.into(), triangles: 0 }).ok();
        });
        let buckets = &self.scene.stored.draws.buckets;
        let of_triangles = self.held(&buckets.shape_runs).filter(|run| run.look.topology == Topology::Triangles);
        let ranges: Vec<Range<u32>> = of_triangles.map(|run| run.commands.clone()).collect();
        let size = u64::from(buckets.command_count) * size_of::<DrawCommand>() as u64;
        frame.read_back_buffer(buffers.commands, 0..size, move |bytes| {
            let commands = pod_collect_to_vec::<_, DrawCommand>(bytes);
            let drawn = ranges.into_iter().flatten().map(|index| commands[index as usize]);
            let count = drawn.map(|command| u64::from(command.index_count / 3) * u64::from(command.instance_count));
            triangles.send(Tally { instances: 0, triangles: count.sum() }).ok();
        });
    }
}

impl IconList<'_> {
    /// Declares the buffers that [`draw`](Self::draw) needs, the scene's included.
    pub fn declare(&self, pass: &mut PassBuilder<'_, '_>) {
        self.list.declare(pass);
        pass.read(self.indices, Access::VertexInput);
    }

    /// Draws with the pipeline that is bound, whose one vertex buffer is the draw slot, as a `uint` for each instance.
    /// It binds descriptor set 0, and calls `before` ahead of each kind of icon.
    pub fn draw(&self, commands: &mut Commands<'_>, mut before: impl FnMut(&mut Commands<'_>, Icon)) -> Result {
        let DrawList { scene, buffers: Some(buffers), .. } = &self.list else { return Ok(()) };
        scene.bind(commands)?;
        commands.bind_vertices(0, buffers.visible)?;
        commands.bind_indices(self.indices)?;
        for run in &scene.stored.draws.buckets.shape_runs {
            if let Some(icon) = run.icon {
                before(commands, icon);
                commands.draw_indexed_indirect(buffers.commands, run.commands.clone())?;
            }
        }
        Ok(())
    }
}

/// Binds what a run of draws needs, leaving out the pipeline that the one before has bound.
pub(crate) struct Binder<'a> {
    pipelines: &'a Pipelines,
    shader: &'a SurfaceShader,
    last: Option<Look>,
}

impl<'a> Binder<'a> {
    pub fn new(pipelines: &'a Pipelines, shader: &'a SurfaceShader) -> Self {
        Self { pipelines, shader, last: None }
    }

    pub fn bind(&mut self, commands: &mut Commands<'_>, look: Look, group: &Arc<BindGroup>) -> Result {
        if self.last.replace(look).is_none_or(|last| last.variant() != look.variant()) {
            self.pipelines.bind_surface(commands, self.shader, look.variant())?;
        }
        commands.bind_group(1, group);
        commands.set_culling(look.cull_mode(), look.front_face())
    }
}
