//! Blended surfaces, in the right order for each pixel.
//!
//! A *film* is one fragment of a blended surface, and a *pile* is all the films of a pixel. The surfaces are drawn in any
//! order, three times:
//!
//! 1. **Count** the films of each pixel. Each pile then gets that many slots of one pool, up to an allowance: the greatest
//!    with which all of them fit. So nothing depends on which fragment came first, as it would with linked lists.
//! 2. **Limit** each pile that is taller than its allowance: find the depth that parts its nearest films from the rest.
//! 3. **Fill** the slots with shaded films. The rest are summed into a *tail*, in a way that needs no order.
//!
//! One more pass sorts each pile and blends it. All but the surfaces' own passes run only on the tiles that have a film.
//! A film of glass also tints, moves and blurs what is behind the pile.
//! A large picture is done in strips of rows, so that the pool has eight slots a pixel on any device.

use glam::UVec2;
use maquette_render_graph::{
    Access, Blend, BufferHandle, Commands, Format, Frame, GraphicsDesc, ImageHandle, Load, PassBuilder, Result,
};
use maquette_snapshot::ViewMode;

use super::behind_glass;
use super::shading::{RADIANCE, SharedShading, depth_test, is_lit};
use crate::resident::Layer;
use crate::scene::Look;
use crate::{Picture, SurfaceShader, records};

/// As in `piles.glsl`.
const TILE_SIDE: u32 = 16;
const MOST_TILES: u64 = 16_384;
const MOST_FILMS: u64 = 32;
/// The words of `Survey` that come before its piles.
const SURVEY_WORDS: u64 = 9 + MOST_FILMS + 2 * MOST_TILES;
/// Where its two indirect commands are, in bytes.
const GROUPS_AT: u64 = 0;
const SQUARES_AT: u64 = 12;

/// Every device allows a storage buffer of this many keys.
const MOST_SLOTS: u32 = 1 << 24;
/// Enough for 1920 × 1080 to be one strip.
const STRIP_PIXELS: u32 = MOST_SLOTS / 8;
/// What a smaller picture gets at least.
const SLOTS_PER_PIXEL: u32 = 16;

/// The piles of one strip.
#[derive(Clone, Copy)]
struct Piles {
    strip: records::Strip,
    size: UVec2,
    survey: BufferHandle,
    /// The arrays of which a slot has one element each, in the order of their bindings.
    pool: [BufferHandle; 3],
    /// Those that follow, if there is glass.
    glass_pool: Option<[BufferHandle; 2]>,
}

/// Adds the blended surfaces to `radiance`, wherever they are in front of `depth`, and to the target's tokens and depth.
pub(super) fn draw<'a>(
    frame: &mut Frame<'a>,
    stage: &SharedShading<'a>,
    mut radiance: ImageHandle,
    depth: ImageHandle,
    target: &mut Picture,
) -> ImageHandle {
    let mut stage = stage.clone();
    // It is that of the opaque surface behind.
    stage.lighting.occlusion = None;
    let extent = stage.scene.snapshot.viewport.extent();
    let has_glass = is_lit(stage.mode) && stage.scene.stored.draws.buckets.has_glass();
    let behind_glass = has_glass.then(|| behind_glass::draw(frame, &stage.scene, radiance, frame.latest(depth)));
    for (first_row, size) in strips(extent) {
        // This may be the target's own depth, in which the strip before has written its rows.
        let depth = frame.latest(depth);
        let mut piles = Piles::new(frame, &stage, first_row, size, has_glass);
        piles.count(frame, &stage, depth);
        piles.place(frame, &stage);
        piles.limit(frame, &stage, depth);
        piles.fill(frame, &stage, depth);
        radiance = piles.blend(frame, &stage, radiance, depth, behind_glass);
        piles.draw_tokens(frame, &stage, target);
    }
    radiance
}

/// The first row and the size of each strip.
fn strips(extent: UVec2) -> impl Iterator<Item = (u32, UVec2)> {
    let rows = STRIP_PIXELS / extent.x;
    let first_rows = (0..extent.y).step_by(rows as usize);
    first_rows.map(move |first_row| (first_row, UVec2::new(extent.x, rows.min(extent.y - first_row))))
}

fn is_blended(look: &Look) -> bool {
    look.layer == Layer::Blended
}

impl Piles {
    fn new(frame: &mut Frame<'_>, stage: &SharedShading<'_>, first_row: u32, size: UVec2, has_glass: bool) -> Self {
        let tiles = size.map(|side| side.div_ceil(TILE_SIDE));
        let pile_count = u64::from(tiles.element_product() * TILE_SIDE.pow(2));
        // Every strip has the same pool, which the graph then uses again for the next.
        let pixels = stage.scene.snapshot.viewport.extent().element_product().min(STRIP_PIXELS);
        let slots = (pixels * SLOTS_PER_PIXEL).next_power_of_two().min(MOST_SLOTS);
        let strip = records::Strip {
            first_row,
            tiles_across: tiles.x,
            slots,
            keeps_clear_films: (stage.mode == ViewMode::Wireframe).into(),
            place: (stage.samples > 1).into(),
        };
        let survey = frame.create_zeroed_buffer("piles", (SURVEY_WORDS + pile_count) * 4);
        let mut array = |(name, bytes): (&str, u64)| frame.create_buffer(name, u64::from(slots) * bytes);
        let pool = [("film keys", 8), ("film colours", 8), ("film slopes", 4)].map(&mut array);
        let glass_pool = has_glass.then(|| [("film tints", 8), ("film shifts", 4)].map(array));
        Self { strip, size, survey, pool, glass_pool }
    }

    fn count<'a>(&mut self, frame: &mut Frame<'a>, stage: &SharedShading<'a>, depth: ImageHandle) {
        self.draw_shapes(frame.pass("count films"), stage, depth, spirv!("pile_count.frag"));
    }

    fn place<'a>(&mut self, frame: &mut Frame<'a>, stage: &SharedShading<'a>) {
        let pipelines = &stage.scene.stored.pipelines;
        let steps = [("measure piles", spirv!("pile_measure.comp")), ("place piles", spirv!("pile_place.comp"))];
        for (name, shader) in steps {
            let mut pass = frame.pass(name);
            pass.read(self.survey, Access::Indirect);
            let piles = self.declare_writes(&mut pass, Access::ComputeWrite);
            pass.execute(move |commands| {
                pipelines.bind_compute(commands, shader)?;
                piles.bind(commands)?;
                commands.dispatch_indirect(piles.survey, GROUPS_AT)
            });
        }
    }

    fn limit<'a>(&mut self, frame: &mut Frame<'a>, stage: &SharedShading<'a>, depth: ImageHandle) {
        self.draw_shapes(frame.pass("limit piles"), stage, depth, spirv!("pile_limit.frag"));
    }

    /// Draws the blended surfaces with a shader that only needs to know where they are.
    fn draw_shapes<'a>(
        &mut self,
        mut pass: PassBuilder<'_, 'a>,
        stage: &SharedShading<'a>,
        depth: ImageHandle,
        fragment: &'static [u8],
    ) {
        stage.list.declare(&mut pass);
        pass.depth_test(depth);
        let (piles, stage) = (self.declare_writes(&mut pass, Access::GraphicsWrite), stage.clone());
        pass.execute(move |commands| {
            let shader = SurfaceShader { constants: Vec::new(), ..film_shader(commands, &stage, fragment) };
            piles.bind(commands)?;
            piles.confine(commands)?;
            stage.list.draw_shapes(commands, &shader.shapes_only(), is_blended)
        });
    }

    fn fill<'a>(&mut self, frame: &mut Frame<'a>, stage: &SharedShading<'a>, depth: ImageHandle) {
        let mut pass = frame.pass("shade films");
        stage.list.declare(&mut pass);
        stage.lighting.declare(&mut pass);
        pass.depth_test(depth);
        let (piles, stage) = (self.declare_writes(&mut pass, Access::GraphicsWrite), stage.clone());
        pass.execute(move |commands| {
            let shader = film_shader(commands, &stage, spirv!("pile_fill.frag"));
            stage.bind(commands)?;
            piles.bind(commands)?;
            piles.confine(commands)?;
            stage.list.draw_shaded(commands, &shader, is_blended)
        });
    }

    fn blend<'a>(
        mut self,
        frame: &mut Frame<'a>,
        stage: &SharedShading<'a>,
        radiance: ImageHandle,
        depth: ImageHandle,
        behind_glass: Option<ImageHandle>,
    ) -> ImageHandle {
        let (scene, samples) = (stage.scene.clone(), stage.samples);
        let fragment = if samples > 1 { spirv!("pile_blend_samples.frag") } else { spirv!("pile_blend.frag") };
        let mut pass = frame.pass("blend piles");
        scene.declare(&mut pass);
        self.declare_reads(&mut pass);
        for image in behind_glass.into_iter().chain([depth]) {
            pass.read(image, Access::GraphicsRead);
        }
        let radiance = pass.color(radiance, Load::Keep);
        pass.execute(move |commands| {
            let desc = GraphicsDesc {
                vertex: tiles_shader(),
                fragment: Some(fragment),
                constants: &[behind_glass.is_some().into()],
                colors: &[(RADIANCE, Blend::Premultiplied)],
                samples,
                ..Default::default()
            };
            scene.stored.pipelines.bind_graphics(commands, &desc)?;
            scene.bind(commands)?;
            let behind_glass = behind_glass.map_or_else(|| scene.stored.resident.white_image(), Into::into);
            commands.bind(1, &[(0, depth.into()), (1, behind_glass)])?;
            self.bind(commands)?;
            self.confine(commands)?;
            // A draw for each sample, since not every device can shade by sample.
            for _ in 0..samples {
                commands.push(&self.strip);
                commands.draw_indirect(self.survey, SQUARES_AT)?;
                self.strip.place += 1;
            }
            Ok(())
        });
        radiance
    }

    fn draw_tokens<'a>(self, frame: &mut Frame<'a>, stage: &SharedShading<'a>, target: &mut Picture) {
        const COLORS: [(Format, Blend); 1] = [(Picture::TOKENS, Blend::Replace)];
        let (scene, list) = (stage.scene.clone(), stage.at_centres.clone());
        let mut pass = frame.pass("blended tokens");
        list.declare(&mut pass);
        self.declare_reads(&mut pass);
        target.tokens = pass.color(target.tokens, Load::Keep);
        target.depth = pass.depth(target.depth, Load::Keep);
        pass.execute(move |commands| {
            self.confine(commands)?;
            let shader = SurfaceShader::new(crate::shaders::token(), &COLORS, depth_test(true));
            list.draw_shapes(commands, &shader.shapes_only(), is_blended)?;

            let ties = GraphicsDesc {
                vertex: tiles_shader(),
                fragment: Some(spirv!("pile_ties.frag")),
                colors: &COLORS,
                depth: depth_test(false),
                ..Default::default()
            };
            scene.stored.pipelines.bind_graphics(commands, &ties)?;
            scene.bind(commands)?;
            self.bind(commands)?;
            commands.draw_indirect(self.survey, SQUARES_AT)
        });
    }

    /// Returns the piles as the pass leaves them.
    fn declare_writes(&mut self, pass: &mut PassBuilder<'_, '_>, access: Access) -> Self {
        self.survey = pass.write(self.survey, access);
        self.pool = self.pool.map(|array| pass.write(array, access));
        self.glass_pool = self.glass_pool.map(|arrays| arrays.map(|array| pass.write(array, access)));
        *self
    }

    fn declare_reads(&self, pass: &mut PassBuilder<'_, '_>) {
        pass.read(self.survey, Access::Indirect);
        for buffer in self.buffers() {
            pass.read(buffer, Access::GraphicsRead);
        }
    }

    fn buffers(&self) -> impl Iterator<Item = BufferHandle> {
        std::iter::once(self.survey).chain(self.pool).chain(self.glass_pool.into_iter().flatten())
    }

    fn bind(&self, commands: &mut Commands<'_>) -> Result {
        commands.push(&self.strip);
        // Without glass its arrays are never touched, and the slopes, which are written and read when they would be, stand in.
        let [.., slopes] = self.pool;
        let buffers = self.buffers().chain(std::iter::repeat(slopes));
        commands.bind(3, &Vec::from_iter((0..6).zip(buffers.map(Into::into))))
    }

    /// Keeps drawing to the strip.
    fn confine(&self, commands: &mut Commands<'_>) -> Result {
        commands.set_scissor([0, self.strip.first_row], self.size.into())
    }
}

/// Covers just the samples that shading would, and draws to no attachment.
fn film_shader(commands: &Commands<'_>, stage: &SharedShading<'_>, fragment: &'static [u8]) -> SurfaceShader {
    SurfaceShader { fragment, colors: Vec::new(), ..stage.shader(commands, Blend::Replace, false) }
}

fn tiles_shader() -> &'static [u8] {
    spirv!("pile_tiles.vert")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_strips_of_any_picture_cover_it_and_fit_their_buffers() {
        for extent in [[1, 1], [1920, 1080], [3840, 2160], [1, 32_768], [65, 32_768], [32_768, 32_768], [32_767, 70]] {
            let mut next_row = 0;
            for (first_row, size) in strips(extent.into()) {
                assert_eq!((first_row, size.x), (next_row, extent[0]));
                assert!(size.element_product() <= STRIP_PIXELS);
                assert!(u64::from(size.map(|side| side.div_ceil(TILE_SIDE)).element_product()) <= MOST_TILES);
                next_row += size.y;
            }
            assert_eq!(next_row, extent[1]);
        }
        assert_eq!(strips(UVec2::new(1920, 1080)).count(), 1);
    }
}
