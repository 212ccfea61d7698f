//! Drawing what a cull has kept. The CPU records one indirect draw for each part of each batch, and two more for a
//! part that is sifted, one of which the GPU has emptied.

use std::rc::Rc;

use bytemuck::pod_collect_to_vec;
use crossbeam_channel::Sender;
use maquette_assets::Topology;
use maquette_render_graph::{Access, BufferHandle, Commands, Frame, PassBuilder, Result};
use maquette_snapshot::Icon;
use vulkano::buffer::Subbuffer;

use super::{Draw, SceneFrame};
use crate::SurfaceShader;
use crate::pipelines::{Pipelines, Variant};
use crate::records::{DrawCommand, SiftedCommand};

/// The instances that passed a cull, ready to be drawn by any number of passes.
#[derive(Clone)]
pub struct DrawList<'a> {
    pub(super) scene: SceneFrame<'a>,
    pub(super) projection: Subbuffer<[u8]>,
    pub(super) commands: BufferHandle,
    pub(super) visible: BufferHandle,
    pub(super) sifted: Option<Sifted>,
}

/// The single triangles that stand for a list's fine instances.
#[derive(Clone, Copy)]
pub(super) struct Sifted {
    pub commands: BufferHandle,
    pub kept: BufferHandle,
}

/// The highlighted icons whose wire shapes may be in view.
#[derive(Clone)]
pub struct IconList<'a> {
    pub(super) list: DrawList<'a>,
    pub(super) indices: BufferHandle,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub instances: u64,
    pub visible_instances: u64,
    pub visible_triangles: u64,
}

impl DrawList<'_> {
    /// Declares the buffers that [`draw`](Self::draw) needs, the scene's included.
    pub fn declare(&self, pass: &mut PassBuilder<'_, '_>) {
        self.scene.declare(pass);
        if !self.scene.stored.draws.draws.is_empty() {
            pass.read(self.commands, Access::Indirect);
            pass.read(self.visible, Access::VertexInput);
        }
        if let Some(sifted) = self.sifted {
            pass.read(sifted.commands, Access::Indirect);
            pass.read(sifted.kept, Access::GraphicsRead);
        }
    }

    /// Draws every mesh and icon of the list through the camera, with its own winding, culling and pose. It binds
    /// descriptor sets 0 and 1. The shader sees only the base colour texture, and only if its alpha matters.
    pub fn draw(&self, commands: &mut Commands<'_>, shader: &SurfaceShader) -> Result {
        self.draw_shapes(commands, shader, |_| true)
    }

    /// Binds descriptor set 0 for this list.
    pub(super) fn bind(&self, commands: &mut Commands<'_>) -> Result {
        self.scene.bind_projected(commands, &self.projection, self.sifted.map(|sifted| sifted.kept))
    }

    /// Like `draw_where`, for a shader that only needs to know where surfaces are, and so has fewer variants.
    pub(crate) fn draw_shapes(
        &self,
        commands: &mut Commands<'_>,
        shader: &SurfaceShader,
        wanted: impl Fn(&Draw) -> bool,
    ) -> Result {
        self.draw_where(commands, shader, |draw| {
            let textures = draw.variant.textures & u32::from(draw.variant.has_alpha);
            wanted(draw).then_some(Variant { textures, ..draw.variant })
        })
    }

    /// Draws the parts to which `variant_of` gives a variant.
    pub(crate) fn draw_where(
        &self,
        commands: &mut Commands<'_>,
        shader: &SurfaceShader,
        variant_of: impl Fn(&Draw) -> Option<Variant>,
    ) -> Result {
        let stored = self.scene.stored;
        if stored.draws.draws.is_empty() {
            return Ok(());
        }
        self.bind(commands)?;
        commands.bind_vertices(0, self.visible)?;
        let mut binder = Binder::new(&stored.pipelines, shader);
        for &index in &stored.draws.order {
            let draw = &stored.draws.draws[index as usize];
            if let Some(variant) = variant_of(draw) {
                binder.bind(commands, draw, variant)?;
                commands.draw_indexed_indirect(self.commands, index..index + 1)?;
            }
        }
        let Some(sifted) = self.sifted else { return Ok(()) };
        for is_sifted in [false, true] {
            for (index, part) in stored.draws.sifted.iter().enumerate() {
                let (draw, fine) = (&stored.draws.draws[part.draw as usize], stored.draws.fine_command(part));
                let Some(variant) = variant_of(draw) else { continue };
                binder.bind(commands, draw, Variant { is_sifted, ..variant })?;
                match is_sifted {
                    true => commands.draw_indirect(sifted.commands, (index * size_of::<SiftedCommand>()) as u64)?,
                    false => commands.draw_indexed_indirect(self.commands, fine..fine + 1)?,
                }
            }
        }
        Ok(())
    }

    /// Reads back how much the list holds.
    pub(crate) fn tally(&self, frame: &mut Frame<'_>, answer: Sender<Tally>) {
        let draws = &self.scene.stored.draws;
        let (count, instances) = (draws.draws.len(), draws.instance_count.into());
        if count == 0 {
            return;
        }
        // An instance counts with its first part.
        let mut is_first = vec![false; count];
        for batch in draws.batches.iter().filter(|batch| batch.draw_count > 0) {
            is_first[batch.first_draw as usize] = true;
        }
        let is_triangles = Vec::from_iter(draws.draws.iter().map(|draw| draw.variant.topology == Topology::Triangles));

        // Readbacks are delivered in the order in which they were added.
        let (sender, sifted) = crossbeam_channel::bounded::<Vec<SiftedCommand>>(1);
        if let Some(Sifted { commands, .. }) = self.sifted {
            let size = (draws.sifted.len() * size_of::<SiftedCommand>()) as u64;
            frame.read_back_buffer(commands, 0..size, move |bytes| _ = sender.send(pod_collect_to_vec(bytes)));
        }
        let size = size_of_val(&draws.commands[..]) as u64 * if self.sifted.is_some() { 2 } else { 1 };
        frame.read_back_buffer(self.commands, 0..size, move |bytes| {
            let mut tally = Tally { instances, ..Tally::default() };
            let mut add = |index: usize, instances: u32, triangles: u64| {
                tally.visible_instances += if is_first[index % count] { instances.into() } else { 0 };
                tally.visible_triangles += if is_triangles[index % count] { triangles } else { 0 };
            };
            for (index, whole) in pod_collect_to_vec::<_, DrawCommand>(bytes).into_iter().enumerate() {
                add(index, whole.instance_count, u64::from(whole.index_count / 3) * u64::from(whole.instance_count));
            }
            for kept in sifted.try_recv().unwrap_or_default() {
                add(kept.source as usize, kept.replaced, (kept.vertex_count / 3).into());
            }
            _ = answer.send(tally);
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
        let DrawList { scene, commands: indirect, visible, .. } = &self.list;
        scene.bind(commands)?;
        commands.bind_vertices(0, *visible)?;
        commands.bind_indices(self.indices)?;
        for (index, draw) in (0..).zip(&scene.stored.draws.draws) {
            if let Some(icon) = draw.icon {
                before(commands, icon);
                commands.draw_indexed_indirect(*indirect, index..index + 1)?;
            }
        }
        Ok(())
    }
}

/// Binds what a run of draws needs, leaving out what the one before has bound.
pub(crate) struct Binder<'a> {
    pipelines: &'a Pipelines,
    shader: &'a SurfaceShader,
    last: Option<(&'a Draw, Variant)>,
}

impl<'a> Binder<'a> {
    pub fn new(pipelines: &'a Pipelines, shader: &'a SurfaceShader) -> Self {
        Self { pipelines, shader, last: None }
    }

    pub fn bind(&mut self, commands: &mut Commands<'_>, draw: &'a Draw, variant: Variant) -> Result {
        let last = self.last.replace((draw, variant));
        if last.is_none_or(|(_, last)| last != variant) {
            self.pipelines.bind_surface(commands, self.shader, variant)?;
        }
        if last.is_none_or(|(last, _)| !Rc::ptr_eq(&last.mesh, &draw.mesh)) {
            draw.mesh.bind(commands)?;
        }
        commands.bind_group(1, &draw.group);
        commands.set_culling(draw.cull_mode, draw.front_face)
    }
}
