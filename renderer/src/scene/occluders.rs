//! Occlusion culling. The instances that look large are drawn to a depth image of their own, which is reduced to the
//! farthest depth in each tile, as `tiles.glsl` describes. A box that lies behind all the tiles under it is hidden.

use glam::UVec2;
use maquette_assets::Topology;
use maquette_render_graph::{Access, BufferHandle, Frame, ImageDesc, Load};

use super::{DrawList, Look, Sight};
use crate::picture::{FAR, depth_test};
use crate::resident::Layer;
use crate::{Picture, SurfaceShader};

/// As in `tiles.glsl`.
const LARGE_TILE: u32 = 64;
const SMALL_TILES_IN_LARGE: u64 = 64;

/// Draws the opaque surfaces of `list`, and returns their tiles.
pub(super) fn draw<'a>(frame: &mut Frame<'a>, name: &str, list: DrawList<'a>, sight: &Sight) -> BufferHandle {
    let (samples, pipelines, groups) = (sight.samples, &list.scene.stored.pipelines, large_tiles(sight));
    let mut pass = frame.pass(&format!("{name}: draw occluders"));
    list.declare(&mut pass);
    let desc = ImageDesc::new(Picture::DEPTH, sight.extent.into()).with_samples(samples);
    let depth = pass.create_image(&format!("{name}: occluders"), desc);
    let depth = pass.depth(depth, Load::Clear(FAR));
    pass.execute(move |commands| {
        let shader = SurfaceShader { samples, ..SurfaceShader::new(crate::shaders::depth(), &[], depth_test(true)) };
        let hides = |look: &Look| look.layer == Layer::Opaque && look.topology == Topology::Triangles;
        list.draw_shapes(commands, &shader.shapes_only(), hides)
    });

    let mut pass = frame.pass(&format!("{name}: reduce depth"));
    pass.read(depth, Access::ComputeRead);
    let tiles = pass.create_buffer("occluder tiles", size_of_tiles(sight));
    let tiles = pass.write(tiles, Access::ComputeWrite);
    pass.execute(move |commands| {
        let shader = if samples > 1 { spirv!("reduce_depth_samples.comp") } else { spirv!("reduce_depth.comp") };
        pipelines.bind_compute(commands, shader)?;
        commands.bind(0, &[(0, depth.into()), (1, tiles.into())])?;
        commands.dispatch(groups.extend(1).into())
    });
    tiles
}

pub(super) fn large_tiles(sight: &Sight) -> UVec2 {
    sight.extent.map(|side| side.div_ceil(LARGE_TILE))
}

pub(super) fn size_of_tiles(sight: &Sight) -> u64 {
    u64::from(large_tiles(sight).element_product()) * (SMALL_TILES_IN_LARGE + 1) * 4
}
