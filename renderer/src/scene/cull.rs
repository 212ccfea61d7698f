//! Culling: from all the instances to a [`DrawList`].
//!
//! One compute thread for each draw slot tests its box against the frustum, chooses its level of detail and counts it.
//! Each level that has instances then gets its indirect commands and a range of slots, which the vertex shader reads as
//! a per-instance attribute. The CPU's part is the same for any number of meshes.
//!
//! Where only the nearest surface matters and the scene is heavy, [`occluders`] first finds what large things hide. It
//! keeps whatever is in doubt and remembers nothing between frames, so the picture is the same without it.

use bytemuck::Zeroable;
use glam::{Mat4, UVec2, Vec2, Vec4};
use maquette_render_graph::{Access, BufferHandle, Frame, Result};
use maquette_snapshot::{Icon, Instance};

use super::draws::{HAS_COMPUTED_PARTS, HAS_OTHER_PARTS, IS_GRID_MARKER, IS_ICON, flag};
use super::frame::clip_from_eye;
use super::list::ListBuffers;
use super::table::WORKGROUP;
use super::{DrawList, IconList, SceneFrame, occluders};
use crate::records::{Cull, DrawCommand, Placing};

/// How many pixels a level of detail may stray from the full mesh. It is half of one, since the simplifier's measure
/// is a mean over a few triangles and not a bound.
const LARGEST_ERROR: f32 = 0.5;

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

/// What a list is for: the image that it will be drawn to, and the part of it that matters.
#[derive(Clone, Copy)]
pub(crate) struct Sight {
    pub clip_from_eye: Mat4,
    pub extent: UVec2,
    /// In each pixel: one or four.
    pub samples: u32,
    /// The first pixel, and one past the last.
    pub region: [UVec2; 2],
    pub filter: Filter,
}

impl Sight {
    pub fn new(clip_from_eye: Mat4, extent: UVec2) -> Self {
        Self { clip_from_eye, extent, samples: 1, region: [UVec2::ZERO, extent], filter: Filter::All }
    }

    /// The six planes round the region in eye space, facing inwards.
    fn planes(&self) -> [Vec4; 6] {
        let [min, max] = self.region.map(|pixel| pixel.as_vec2() / self.extent.as_vec2().max(Vec2::ONE) * 2.0 - 1.0);
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.clip_from_eye.row(row));
        let planes = [x - w * min.x, w * max.x - x, y - w * min.y, w * max.y - y, w - z, z];
        // An infinite far plane has no normal, and keeps everything.
        planes.map(|plane| Some(plane / plane.truncate().length()).filter(|p| p.is_finite()).unwrap_or(Vec4::W))
    }
}

/// Which of the instances in a frustum a pass keeps.
#[derive(Clone, Copy)]
enum Test {
    Any,
    /// Any, for the parts that the compute rasteriser leaves.
    NotComputed,
    Occluders,
    /// Icons whose wire shape looks larger than their symbol, with how many indices each kind of shape has.
    Wires([u32; 8]),
    /// Those that the occluders' tiles don't hide.
    Unhidden(BufferHandle),
    /// Those that are not wholly inside the region. The others get a bit in this buffer.
    Crossing(BufferHandle),
}

impl<'a> SceneFrame<'a> {
    /// Adds a pass that finds what may cover the viewport's pixels from `min` up to `max`, at any depth.
    pub fn cull(
        &self,
        frame: &mut Frame<'a>,
        name: &str,
        [min, max]: [UVec2; 2],
        filter: Filter,
    ) -> Result<DrawList<'a>> {
        let sight = Sight { region: [min, max], filter, ..self.sight() };
        self.list(frame, name, &sight, Test::Any)
    }

    /// Like [`cull`](Self::cull), for a pass that keeps only the nearest surface at each pixel's centre. In a heavy
    /// scene it leaves out most of what is hidden, which pays unless the region is only a few pixels.
    ///
    /// All of the list goes through the rasteriser. Where tokens and depth will do, [`nearest`](Self::nearest) is quicker.
    pub fn cull_nearest(
        &self,
        frame: &mut Frame<'a>,
        name: &str,
        region: [UVec2; 2],
        filter: Filter,
    ) -> Result<DrawList<'a>> {
        self.cull_hidden(frame, name, Sight { region, filter, ..self.sight() })
    }

    /// Like [`cull`](Self::cull), but what lies wholly inside the region is not listed. It gets a bit instead, at the
    /// index of its token, in the buffer that is returned. That has a bit for every token, zero included, in whole words.
    pub fn cull_crossing(
        &self,
        frame: &mut Frame<'a>,
        name: &str,
        region: [UVec2; 2],
        filter: Filter,
    ) -> Result<(DrawList<'a>, BufferHandle)> {
        let words = (self.snapshot.instances.len + 1).div_ceil(u32::BITS);
        let enclosed = frame.create_zeroed_buffer("enclosed tokens", u64::from(words) * 4);
        let list = self.list(frame, name, &Sight { region, filter, ..self.sight() }, Test::Crossing(enclosed))?;
        Ok((list, frame.latest(enclosed)))
    }

    /// Adds a pass that finds the highlighted icons whose box may be in view and looks larger than their symbol, to
    /// be drawn with a vertex shader that makes `vertices` of each. Returns `None` if the scene has no icons.
    pub fn cull_highlighted_icons(
        &self,
        frame: &mut Frame<'a>,
        vertices: impl Fn(Icon) -> u32,
    ) -> Result<Option<IconList<'a>>> {
        let mut counts = [0; 8];
        for icon in self.stored.draws.buckets.shape_runs.iter().filter_map(|run| run.icon) {
            counts[icon as usize] = vertices(icon);
        }
        let Some(most_vertices) = counts.into_iter().max().filter(|&most| most > 0) else { return Ok(None) };
        let sight = Sight { filter: Filter::Highlighted, ..self.sight() };
        let list = self.list(frame, "cull icons", &sight, Test::Wires(counts))?;
        let indices = frame.create_buffer("icon indices", u64::from(most_vertices) * 4);
        let indices = frame.upload_buffer(indices, 0, &Vec::from_iter(0..most_vertices))?;
        Ok(Some(IconList { list, indices }))
    }

    /// The whole viewport.
    pub(crate) fn sight(&self) -> Sight {
        Sight::new(clip_from_eye(&self.snapshot.viewport), self.snapshot.viewport.extent())
    }

    /// Whether the scene has enough triangles to be worth more than a test against the frustum.
    pub(crate) fn is_heavy(&self) -> bool {
        self.stored.draws.totals.triangles >= self.stored.culling.least_triangles.max(1)
    }

    /// Whether [`cull_hidden`](Self::cull_hidden) looks further than the frustum.
    pub(crate) fn finds_occluders(&self) -> bool {
        self.stored.culling.occlusion && self.is_heavy()
    }

    pub(crate) fn cull_hidden(&self, frame: &mut Frame<'a>, name: &str, sight: Sight) -> Result<DrawList<'a>> {
        if !self.finds_occluders() || sight.extent.min_element() == 0 {
            return self.list(frame, name, &sight, Test::Any);
        }
        let large = self.list(frame, &format!("{name}: find occluders"), &sight, Test::Occluders)?;
        let tiles = occluders::draw(frame, name, large, &sight);
        self.list(frame, name, &sight, Test::Unhidden(tiles))
    }

    /// The parts in a sight that [`rasterise`](Self::rasterise) leaves to be drawn.
    pub(crate) fn cull_not_computed(&self, frame: &mut Frame<'a>, name: &str, sight: Sight) -> Result<DrawList<'a>> {
        self.list(frame, name, &sight, Test::NotComputed)
    }

    pub(super) fn cull_record(&self, sight: &Sight, wanted_flags: u32) -> Cull {
        Cull {
            planes: sight.planes().map(Vec4::into),
            extent: sight.extent.into(),
            slot_count: self.snapshot.instances.len,
            batch_count: self.stored.draws.batches.len() as u32,
            skipped_bits: if sight.filter == Filter::Unlocked { Instance::LOCKED } else { 0 },
            highlighted_only: (sight.filter == Filter::Highlighted).into(),
            wanted_flags,
            largest_error: self.largest_error(),
        }
    }

    /// How many pixels or texels a level of detail may stray.
    pub(super) fn largest_error(&self) -> f32 {
        if self.snapshot.options.shading.full_detail { 0.0 } else { LARGEST_ERROR }
    }

    fn list(&self, frame: &mut Frame<'a>, name: &str, sight: &Sight, test: Test) -> Result<DrawList<'a>> {
        let omits_computed = matches!(test, Test::NotComputed | Test::Wires(_));
        let projection = frame.stage(&[sight.clip_from_eye])?;
        let mut list = DrawList { scene: self.clone(), projection, buffers: None, omits_computed };
        let first_run = self.stored.draws.buckets.runs.first();
        if first_run.is_some_and(|run| !(omits_computed && run.look.is_computed)) {
            let (counts, ranks) = self.count(frame, name, &list, sight, test)?;
            let (counts, commands) = self.place_commands(frame, name, counts, test);
            let visible = self.place_slots(frame, name, counts, ranks);
            list.buffers = Some(ListBuffers { commands, visible, counts });
        }
        Ok(list)
    }

    /// Returns the count of each level's instances, and each slot's level and rank.
    fn count(
        &self,
        frame: &mut Frame<'a>,
        name: &str,
        list: &DrawList<'a>,
        sight: &Sight,
        test: Test,
    ) -> Result<(BufferHandle, BufferHandle)> {
        let options = &self.snapshot.options;
        let meshes = HAS_OTHER_PARTS | flag(!list.omits_computed, HAS_COMPUTED_PARTS);
        let icons = flag(options.icons, IS_ICON) | flag(options.grid, IS_GRID_MARKER);
        let cull = self.cull_record(sight, meshes | icons);
        let counts = frame.create_zeroed_buffer("instance counts", room_for::<u32>(self.stored.draws.draws.len() + 1));
        let (region, tables) = (frame.stage(&sight.region)?, self.buffers);

        let mut pass = frame.pass(name);
        self.declare(&mut pass);
        pass.read(tables.batches, Access::ComputeRead);
        pass.read(tables.draws, Access::ComputeRead);
        let (shader, of_test) = match test {
            Test::Any | Test::NotComputed => (spirv!("cull.comp"), None),
            Test::Wires(_) => (spirv!("cull_wires.comp"), None),
            Test::Occluders => (spirv!("cull_occluders.comp"), None),
            Test::Unhidden(tiles) => {
                pass.read(tiles, Access::ComputeRead);
                (spirv!("cull_hidden.comp"), Some(tiles))
            }
            Test::Crossing(bits) => (spirv!("cull_crossing.comp"), Some(pass.write(bits, Access::ComputeWrite))),
        };
        let ranks = pass.create_buffer("instance ranks", room_for::<[u32; 2]>(cull.slot_count as usize));
        let [counts, ranks] = [counts, ranks].map(|buffer| pass.write(buffer, Access::ComputeWrite));
        let (scene, projection) = (self.clone(), list.projection.clone());
        pass.execute(move |commands| {
            let mut bindings = vec![(0, tables.batches.into()), (1, tables.draws.into()), (4, region.into())];
            bindings.extend(of_test.map(|buffer| (3, buffer.into())));
            scene.stored.pipelines.bind_compute(commands, shader)?;
            scene.bind_projected(commands, &projection)?;
            commands.bind(1, &bindings)?;
            commands.bind(2, &[(0, counts.into()), (1, ranks.into())])?;
            commands.push(&cull);
            commands.dispatch([cull.slot_count.div_ceil(WORKGROUP), 1, 1])
        });
        Ok((counts, ranks))
    }

    /// Returns the counts, which have become the start of each level's slots, and the indirect commands.
    fn place_commands(
        &self,
        frame: &mut Frame<'a>,
        name: &str,
        counts: BufferHandle,
        test: Test,
    ) -> (BufferHandle, BufferHandle) {
        let (draws, pipelines, tables) = (&self.stored.draws, &self.stored.pipelines, self.buffers);
        let mut placing = Placing { draw_count: draws.draws.len() as u32, ..Zeroable::zeroed() };
        if let Test::Wires(wire_indices) = test {
            placing = Placing { draws_wires: 1, wire_indices, ..placing };
        }
        let size = room_for::<DrawCommand>(draws.buckets.command_count as usize);
        let indirect = frame.create_zeroed_buffer("indirect commands", size);
        let mut pass = frame.pass(&format!("{name}: commands"));
        pass.read(tables.draws, Access::ComputeRead);
        pass.read(tables.buckets, Access::ComputeRead);
        let [counts, indirect] = [counts, indirect].map(|buffer| pass.write(buffer, Access::ComputeWrite));
        pass.execute(move |commands| {
            pipelines.bind_compute(commands, spirv!("place_commands.comp"))?;
            let buffers = [tables.draws, tables.buckets, counts, indirect];
            commands.bind(0, &Vec::from_iter((0..).zip(buffers.map(Into::into))))?;
            commands.push(&placing);
            commands.dispatch([placing.draw_count.div_ceil(WORKGROUP), 1, 1])
        });
        (counts, indirect)
    }

    fn place_slots(
        &self,
        frame: &mut Frame<'a>,
        name: &str,
        starts: BufferHandle,
        ranks: BufferHandle,
    ) -> BufferHandle {
        let (pipelines, slot_count) = (&self.stored.pipelines, self.snapshot.instances.len);
        let mut pass = frame.pass(&format!("{name}: slots"));
        pass.read(ranks, Access::ComputeRead);
        pass.read(starts, Access::ComputeRead);
        let visible = pass.create_buffer("visible slots", room_for::<u32>(slot_count as usize));
        let visible = pass.write(visible, Access::ComputeWrite);
        pass.execute(move |commands| {
            pipelines.bind_compute(commands, spirv!("place_slots.comp"))?;
            commands.bind(0, &[(0, ranks.into()), (1, starts.into()), (2, visible.into())])?;
            commands.push(&slot_count);
            commands.dispatch([slot_count.div_ceil(WORKGROUP), 1, 1])
        });
        visible
    }
}

/// The size of a transient buffer. It is rounded up, since one is only used again at the same size.
fn room_for<T>(count: usize) -> u64 {
    (count.max(1).next_multiple_of(1024) * size_of::<T>()) as u64
}
