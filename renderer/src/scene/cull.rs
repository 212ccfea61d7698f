//! Culling, and drawing what it keeps.
//!
//! A list starts as a copy of the indirect commands with no instances. One compute thread for each draw slot tests its
//! box against the frustum, and appends the slot to its batch's range of a buffer that the vertex shader then reads
//! as a per-instance attribute. The CPU records one indirect draw for each part of each batch.

use std::rc::Rc;

use crossbeam_channel::Sender;
use glam::{Mat4, UVec2, Vec2, Vec4};
use maquette_assets::Topology;
use maquette_render_graph::{Access, BufferHandle, Commands, Frame, PassBuilder, Result};
use maquette_snapshot::{Icon, Instance};

use super::frame::clip_from_eye;
use super::table::WORKGROUP;
use super::{Draw, SceneFrame};
use crate::SurfaceShader;
use crate::pipelines::{Pipelines, Variant};
use crate::records::{Cull, DrawCommand};

/// Which instances a list may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// Any.
    All,
    /// Those that clicks don't pass through.
    Unlocked,
    /// Those with a highlight bit.
    Highlighted,
}

/// Six planes in eye space, facing inwards.
#[derive(Clone, Copy)]
pub(crate) struct Frustum([Vec4; 6]);

impl Frustum {
    /// What a projection shows between two corners in normalised device coordinates.
    pub fn new(clip_from_eye: Mat4, min: Vec2, max: Vec2) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_eye.row(row));
        let planes = [x - w * min.x, w * max.x - x, y - w * min.y, w * max.y - y, w - z, z];
        // An infinite far plane has no normal, and keeps everything.
        Self(planes.map(|plane| Some(plane / plane.truncate().length()).filter(|p| p.is_finite()).unwrap_or(Vec4::W)))
    }
}

/// The instances that passed a cull, ready to be drawn by any number of passes.
#[derive(Clone)]
pub struct DrawList<'a> {
    scene: SceneFrame<'a>,
    commands: BufferHandle,
    visible: BufferHandle,
}

/// The highlighted icons whose wire shapes may be in view.
#[derive(Clone)]
pub struct IconList<'a> {
    list: DrawList<'a>,
    indices: BufferHandle,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub instances: u64,
    pub visible_instances: u64,
    pub visible_triangles: u64,
}

impl<'a> SceneFrame<'a> {
    /// Adds a pass that finds what may cover the viewport's pixels from `min` up to `max`.
    pub fn cull(
        &self,
        frame: &mut Frame<'a>,
        name: &str,
        [min, max]: [UVec2; 2],
        filter: Filter,
    ) -> Result<DrawList<'a>> {
        self.cull_frustum(frame, name, self.frustum([min, max]), filter, &self.stored.draws.commands)
    }

    /// Adds a pass that finds the highlighted icons whose box may be in view, to be drawn with a vertex shader that
    /// makes `vertices` of each. Returns `None` if the scene has no icons.
    pub fn cull_highlighted_icons(
        &self,
        frame: &mut Frame<'a>,
        vertices: impl Fn(Icon) -> u32,
    ) -> Result<Option<IconList<'a>>> {
        let draws = &self.stored.draws;
        let commands = Vec::from_iter(
            draws
                .draws
                .iter()
                .zip(&draws.commands)
                .map(|(draw, &command)| DrawCommand { index_count: draw.icon.map_or(0, &vertices), ..command }),
        );
        let most = commands.iter().map(|command| command.index_count).max();
        let Some(most_vertices) = most.filter(|&most| most > 0) else { return Ok(None) };
        let frustum = self.frustum([UVec2::ZERO, self.snapshot.viewport.extent()]);
        let list = self.cull_frustum(frame, "cull icons", frustum, Filter::Highlighted, &commands)?;
        let indices = frame.create_buffer("icon indices", u64::from(most_vertices) * 4);
        let indices = frame.upload_buffer(indices, 0, &Vec::from_iter(0..most_vertices))?;
        Ok(Some(IconList { list, indices }))
    }

    fn frustum(&self, corners: [UVec2; 2]) -> Frustum {
        let viewport = &self.snapshot.viewport;
        let [min, max] = corners.map(|pixel| pixel.as_vec2() / viewport.extent().as_vec2().max(Vec2::ONE) * 2.0 - 1.0);
        Frustum::new(clip_from_eye(viewport), min, max)
    }

    pub(crate) fn cull_frustum(
        &self,
        frame: &mut Frame<'a>,
        name: &str,
        frustum: Frustum,
        filter: Filter,
        empty_commands: &[DrawCommand],
    ) -> Result<DrawList<'a>> {
        let draws = &self.stored.draws;
        let commands = frame.create_buffer("indirect commands", size_of_val(empty_commands) as u64);
        let commands = frame.upload_buffer(commands, 0, empty_commands)?;
        let visible = frame.create_buffer("visible slots", u64::from(draws.instance_count) * 4);
        if draws.draws.is_empty() {
            return Ok(DrawList { scene: self.clone(), commands, visible });
        }
        let cull = Cull {
            planes: frustum.0.map(Vec4::into),
            slot_count: self.snapshot.instances.len,
            batch_count: draws.batches.len() as u32,
            skipped_bits: if filter == Filter::Unlocked { Instance::LOCKED } else { 0 },
            highlighted_only: (filter == Filter::Highlighted).into(),
        };

        let mut pass = frame.pass(name);
        self.declare(&mut pass);
        pass.read(self.buffers.batches, Access::ComputeRead);
        let (commands, visible) =
            (pass.write(commands, Access::ComputeWrite), pass.write(visible, Access::ComputeWrite));
        let scene = self.clone();
        pass.execute(move |recorder| {
            scene.stored.pipelines.bind_compute(recorder, spirv!("cull.comp"))?;
            scene.bind(recorder)?;
            recorder.bind(1, &[(0, scene.buffers.batches.into()), (1, commands.into()), (2, visible.into())])?;
            recorder.push(&cull);
            recorder.dispatch([cull.slot_count.div_ceil(WORKGROUP), 1, 1])
        });
        Ok(DrawList { scene: self.clone(), commands, visible })
    }
}

impl DrawList<'_> {
    /// Declares the buffers that [`draw`](Self::draw) needs, the scene's included.
    pub fn declare(&self, pass: &mut PassBuilder<'_, '_>) {
        self.scene.declare(pass);
        if !self.scene.stored.draws.draws.is_empty() {
            pass.read(self.commands, Access::Indirect);
            pass.read(self.visible, Access::VertexInput);
        }
    }

    /// Draws every mesh and icon of the list through the camera, with its own winding, culling and pose. It binds
    /// descriptor sets 0 and 1. The shader sees only the base colour texture, and only if its alpha matters.
    pub fn draw(&self, commands: &mut Commands<'_>, shader: &SurfaceShader) -> Result {
        self.scene.bind(commands)?;
        self.draw_shapes(commands, shader, |_| true)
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

    /// Draws the parts to which `variant_of` gives a variant. Set 0 must be bound.
    pub(crate) fn draw_where(
        &self,
        commands: &mut Commands<'_>,
        shader: &SurfaceShader,
        variant_of: impl Fn(&Draw) -> Option<Variant>,
    ) -> Result {
        let stored = self.scene.stored;
        if !stored.draws.draws.is_empty() {
            commands.bind_vertices(0, self.visible)?;
        }
        let mut binder = Binder::new(&stored.pipelines, shader);
        for &index in &stored.draws.order {
            let draw = &stored.draws.draws[index as usize];
            if let Some(variant) = variant_of(draw) {
                binder.bind(commands, draw, variant)?;
                commands.draw_indexed_indirect(self.commands, index..index + 1)?;
            }
        }
        Ok(())
    }

    /// Reads back how much the list holds.
    pub(crate) fn tally(&self, frame: &mut Frame<'_>, answer: Sender<Tally>) {
        let draws = &self.scene.stored.draws;
        if draws.draws.is_empty() {
            return;
        }
        let firsts =
            Vec::from_iter(draws.batches.iter().filter(|batch| batch.draw_count > 0).map(|batch| batch.first_draw));
        let is_triangles = Vec::from_iter(draws.draws.iter().map(|draw| draw.variant.topology == Topology::Triangles));
        let instances = draws.instance_count.into();
        frame.read_back_buffer(self.commands, 0..size_of_val(&draws.commands[..]) as u64, move |bytes| {
            let commands: Vec<DrawCommand> = bytemuck::pod_collect_to_vec(bytes);
            let triangles =
                |command: &DrawCommand| u64::from(command.index_count / 3) * u64::from(command.instance_count);
            _ = answer.send(Tally {
                instances,
                visible_instances: firsts.iter().map(|&first| u64::from(commands[first as usize].instance_count)).sum(),
                visible_triangles: commands
                    .iter()
                    .zip(is_triangles)
                    .filter(|pair| pair.1)
                    .map(|pair| triangles(pair.0))
                    .sum(),
            });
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
        let DrawList { scene, commands: indirect, visible } = &self.list;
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
