//! Culling: from all the instances to a [`DrawList`].
//!
//! A list starts as a copy of the indirect commands with no instances. One compute thread for each draw slot tests its
//! box against the frustum, and appends the slot to its batch's range of a buffer that the vertex shader then reads
//! as a per-instance attribute.
//!
//! Where only the nearest surface matters and the scene is heavy, two more steps run: [`occluders`] finds what large
//! things hide, and [`sift`] finds the few triangles of small things that can be seen. Both keep whatever is in doubt
//! and remember nothing between frames, so the picture is the same without them, and any view can use them.

use glam::{Mat4, UVec2, Vec2, Vec4};
use maquette_render_graph::{Access, BufferHandle, Frame, Result};
use maquette_snapshot::{Icon, Instance};
use vulkano::buffer::Subbuffer;

use super::frame::clip_from_eye;
use super::table::WORKGROUP;
use super::{DrawList, IconList, SceneFrame, occluders, sift};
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
    Occluders,
    /// Icons whose wire shape looks larger than their symbol.
    Wires,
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
        Culler::new(frame, self, sight)?.list(frame, name, Test::Any, &self.stored.draws.commands)
    }

    /// Like [`cull`](Self::cull), for a pass that keeps only the nearest surface at each pixel's centre. In a heavy
    /// scene it leaves out most of what is hidden, which pays unless the region is only a few pixels.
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
        let culler = Culler::new(frame, self, Sight { region, filter, ..self.sight() })?;
        let list = culler.list(frame, name, Test::Crossing(enclosed), &self.stored.draws.commands)?;
        Ok((list, frame.latest(enclosed)))
    }

    /// Adds a pass that finds the highlighted icons whose box may be in view and looks larger than their symbol, to
    /// be drawn with a vertex shader that makes `vertices` of each. Returns `None` if the scene has no icons.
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
        let sight = Sight { filter: Filter::Highlighted, ..self.sight() };
        let list = Culler::new(frame, self, sight)?.list(frame, "cull icons", Test::Wires, &commands)?;
        let indices = frame.create_buffer("icon indices", u64::from(most_vertices) * 4);
        let indices = frame.upload_buffer(indices, 0, &Vec::from_iter(0..most_vertices))?;
        Ok(Some(IconList { list, indices }))
    }

    /// The whole viewport.
    pub(crate) fn sight(&self) -> Sight {
        Sight::new(clip_from_eye(&self.snapshot.viewport), self.snapshot.viewport.extent())
    }

    /// Whether [`cull_hidden`](Self::cull_hidden) looks further than the frustum.
    pub(crate) fn is_heavy(&self) -> bool {
        let (culling, draws) = (self.stored.culling, &self.stored.draws);
        (culling.occlusion || culling.sifting) && draws.triangles >= culling.least_triangles.max(1)
    }

    pub(crate) fn cull_hidden(&self, frame: &mut Frame<'a>, name: &str, sight: Sight) -> Result<DrawList<'a>> {
        let (draws, mut culler) = (&self.stored.draws, Culler::new(frame, self, sight)?);
        if !self.is_heavy() || sight.extent.min_element() == 0 {
            return culler.list(frame, name, Test::Any, &draws.commands);
        }
        culler.has_fine = !draws.sifted.is_empty() && sift::is_possible(frame.gpu(), &sight);
        let tiles = match self.stored.culling.occlusion {
            true => {
                let list = culler.list(frame, &format!("{name}: find occluders"), Test::Occluders, &draws.commands)?;
                occluders::draw(frame, name, list, &sight)
            }
            false => occluders::none(frame, &sight),
        };
        if !culler.has_fine {
            return culler.list(frame, name, Test::Unhidden(tiles), &draws.commands);
        }
        let for_fine = |&command: &DrawCommand| DrawCommand {
            first_instance: command.first_instance + draws.instance_count,
            ..command
        };
        let commands = Vec::from_iter(draws.commands.iter().copied().chain(draws.commands.iter().map(for_fine)));
        let list = culler.list(frame, name, Test::Unhidden(tiles), &commands)?;
        sift::run(frame, name, list, &sight, tiles)
    }
}

/// What the passes over one sight share.
struct Culler<'s, 'a> {
    scene: &'s SceneFrame<'a>,
    sight: Sight,
    projection: Subbuffer<[u8]>,
    /// Whether fine instances are told from the others.
    has_fine: bool,
}

impl<'s, 'a> Culler<'s, 'a> {
    fn new(frame: &mut Frame<'a>, scene: &'s SceneFrame<'a>, sight: Sight) -> Result<Self> {
        Ok(Self { scene, sight, projection: frame.stage(&[sight.clip_from_eye])?, has_fine: false })
    }

    /// `empty` has a command for each draw, and then one more for each if the test sets fine instances apart.
    fn list(&self, frame: &mut Frame<'a>, name: &str, test: Test, empty: &[DrawCommand]) -> Result<DrawList<'a>> {
        let (scene, filter) = (self.scene.clone(), self.sight.filter);
        let draws = &scene.stored.draws;
        let halves = empty.len() / draws.draws.len().max(1);
        let commands = frame.create_buffer("indirect commands", size_of_val(empty) as u64);
        let commands = frame.upload_buffer(commands, 0, empty)?;
        let visible = frame.create_buffer("visible slots", u64::from(draws.instance_count) * 4 * halves as u64);
        let mut list = DrawList { scene, projection: self.projection.clone(), commands, visible, sifted: None };
        if draws.draws.is_empty() {
            return Ok(list);
        }
        let cull = Cull {
            planes: self.sight.planes().map(Vec4::into),
            extent: self.sight.extent.into(),
            slot_count: list.scene.snapshot.instances.len,
            batch_count: draws.batches.len() as u32,
            skipped_bits: if filter == Filter::Unlocked { Instance::LOCKED } else { 0 },
            highlighted_only: (filter == Filter::Highlighted).into(),
            first_fine_draw: if self.has_fine { draws.draws.len() as u32 } else { 0 },
            first_fine_visible: draws.instance_count,
        };
        let (region, batches) = (frame.stage(&self.sight.region)?, list.scene.buffers.batches);

        let mut pass = frame.pass(name);
        list.scene.declare(&mut pass);
        pass.read(batches, Access::ComputeRead);
        let (shader, of_test) = match test {
            Test::Any => (spirv!("cull.comp"), None),
            Test::Wires => (spirv!("cull_wires.comp"), None),
            Test::Occluders => (spirv!("cull_occluders.comp"), None),
            Test::Unhidden(tiles) => {
                pass.read(tiles, Access::ComputeRead);
                (spirv!("cull_hidden.comp"), Some(tiles))
            }
            Test::Crossing(bits) => (spirv!("cull_crossing.comp"), Some(pass.write(bits, Access::ComputeWrite))),
        };
        list.commands = pass.write(commands, Access::ComputeWrite);
        list.visible = pass.write(visible, Access::ComputeWrite);
        let filled = list.clone();
        pass.execute(move |commands| {
            let buffers = [batches, filled.commands, filled.visible].into_iter().chain(of_test);
            filled.scene.stored.pipelines.bind_compute(commands, shader)?;
            filled.bind(commands)?;
            commands.bind(1, &Vec::from_iter((0..).zip(buffers.map(Into::into)).chain([(4, region.into())])))?;
            commands.push(&cull);
            commands.dispatch([cull.slot_count.div_ceil(WORKGROUP), 1, 1])
        });
        Ok(list)
    }
}
