//! Draws all the stale faces of a frame in one pass.
//!
//! The CPU culls here, and not a compute shader: a face holds a few dozen instances that the grid finds at once, where
//! a dispatch would visit the whole level for each lamp. A face then takes one indirect call for each kind of surface.

use std::sync::Arc;

use glam::UVec2;
use maquette_render_graph::{BindGroup, Commands, Depth, Frame, GraphicsDesc, ImageHandle, Load, Result};
use vulkano::pipeline::graphics::depth_stencil::CompareOp;

use super::atlas::ShadowMap;
use super::casters::Casters;
use super::faces::each_face;
use crate::picture::depth_test;
use crate::records::{DrawCommand, LampFace};
use crate::scene::buckets::BucketKey;
use crate::scene::{Binder, Draws};
use crate::{Picture, SceneFrame, SurfaceShader};

/// A face that is being drawn.
struct Tile {
    corner: UVec2,
    texels: u32,
    record: LampFace,
}

impl Tile {
    fn enter(&self, commands: &mut Commands<'_>) -> Result {
        commands.push(&self.record);
        commands.set_viewport(self.corner.as_vec2().into(), [self.texels as f32; 2])?;
        commands.set_scissor(self.corner.into(), [self.texels; 2])
    }
}

/// One part of one instance in one face.
struct CastPart<'a> {
    key: BucketKey,
    group: &'a Arc<BindGroup>,
    tile: u32,
    draw: u32,
    slot: u32,
}

pub(super) fn draw_stale_faces<'a>(
    frame: &mut Frame<'a>,
    scene: &SceneFrame<'a>,
    casters: &Casters,
    maps: impl Iterator<Item = &'a ShadowMap>,
    atlas: ImageHandle,
) -> Result<ImageHandle> {
    let (mut tiles, mut parts) = (Vec::new(), Vec::new());
    for map in maps.filter(|map| map.stale != 0) {
        list_parts(scene, casters, map, tiles.len() as u32, &mut parts);
        tiles.extend(each_face(map.stale).map(|face| tile_of(map, face)));
    }
    if tiles.is_empty() {
        return Ok(atlas);
    }
    parts.sort_unstable_by_key(|part| (part.key, part.tile, part.draw));

    let scene = scene.clone();
    let mut pass = frame.pass("lamp shadows");
    scene.declare(&mut pass);
    let atlas = pass.depth(atlas, Load::Keep);
    pass.execute(move |commands| {
        clear(commands, &scene, &tiles)?;
        draw_parts(commands, &scene, &tiles, &parts)
    });
    Ok(atlas)
}

fn tile_of(map: &ShadowMap, face: usize) -> Tile {
    let clip_from_lamp = map.faces.clip_from_lamp(face).to_cols_array_2d();
    let record = LampFace { clip_from_lamp, lamp: map.faces.lamp.position.into(), padding: 0 };
    Tile { corner: map.corner_of(face), texels: map.faces.texels, record }
}

/// Adds what shows in a map's stale faces, whose tiles are numbered from `first_tile`.
fn list_parts<'a>(
    scene: &SceneFrame<'a>,
    casters: &Casters,
    map: &ShadowMap,
    first_tile: u32,
    parts: &mut Vec<CastPart<'a>>,
) {
    let (draws, lamp) = (&scene.stored.draws, &map.faces.lamp);
    for slot in casters.grid.near(lamp.reach()) {
        let (instance, bounds) = (&casters.instances[slot as usize], casters.bounds[slot as usize]);
        let seeing = map.faces.that_see(bounds, map.stale);
        let Some(batch) = instance.batch().filter(|_| seeing != 0 && !lamp.is_fixture(slot, bounds)) else { continue };

        let axes = instance.matrix().matrix3;
        let stretch = axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
        let texel = map.faces.texel_at(lamp.distance_to(bounds));
        let level = coarsest_level(draws, batch, scene.largest_error() * texel / stretch);
        for (draw, key) in (level..).zip(draws.part_keys(batch)).filter(|(_, key)| key.look.casts_shadow()) {
            let (key, group) = (key.for_shadow(), draws.buckets.group(key));
            for (tile, face) in (first_tile..).zip(each_face(map.stale)) {
                if seeing >> face & 1 != 0 {
                    parts.push(CastPart { key, group, tile, draw, slot });
                }
            }
        }
    }
}

/// The first draw of the coarsest level that strays less than `allowed`, in the mesh's own units.
fn coarsest_level(draws: &Draws, batch: u32, allowed: f32) -> u32 {
    let record = draws.batches.values()[batch as usize];
    let coarser = (1..record.level_count).map(|level| record.first_draw + level * record.part_count);
    let near_enough = coarser.take_while(|&draw| draws.draws.values()[draw as usize].error < allowed);
    near_enough.last().unwrap_or(record.first_draw)
}

/// Puts each tile on the far plane, and leaves the rest of the atlas as it is.
fn clear(commands: &mut Commands<'_>, scene: &SceneFrame<'_>, tiles: &[Tile]) -> Result {
    let depth = Some(Depth::new(Picture::DEPTH, CompareOp::Always, true));
    let desc = GraphicsDesc { vertex: crate::shaders::fullscreen(), depth, ..Default::default() };
    scene.stored.pipelines.bind_graphics(commands, &desc)?;
    for tile in tiles {
        tile.enter(commands)?;
        commands.draw(0..3, 0..1)?;
    }
    Ok(())
}

/// `parts` are sorted by key, tile and draw.
fn draw_parts(commands: &mut Commands<'_>, scene: &SceneFrame<'_>, tiles: &[Tile], parts: &[CastPart<'_>]) -> Result {
    if parts.is_empty() {
        return Ok(());
    }
    let (mut indirect, mut calls, mut first_instance) = (Vec::new(), Vec::new(), 0);
    for call in parts.chunk_by(|a, b| (a.key, a.tile) == (b.key, b.tile)) {
        let first_command = indirect.len() as u32;
        for copies in call.chunk_by(|a, b| a.draw == b.draw) {
            let draw = scene.stored.draws.draws.values()[copies[0].draw as usize];
            let (index_count, first_index, instance_count) = (draw.index_count, draw.first_index, copies.len() as u32);
            indirect.push(DrawCommand { index_count, instance_count, first_index, vertex_offset: 0, first_instance });
            first_instance += instance_count;
        }
        calls.push((&call[0], first_command..indirect.len() as u32));
    }
    let indirect = commands.stage(&indirect)?;
    let slots = commands.stage(&Vec::from_iter(parts.iter().map(|part| part.slot)))?;
    scene.bind(commands)?;
    scene.stored.resident.meshes().bind(commands)?;
    commands.bind_vertices(0, slots)?;

    let shader = SurfaceShader::new(crate::shaders::depth(), &[], depth_test(true));
    let shader = SurfaceShader { vertex: spirv!("lamp_face.vert"), ..shader };
    let mut binder = Binder::new(&scene.stored.pipelines, &shader);
    for (part, range) in calls {
        binder.bind(commands, part.key.look, part.group)?;
        tiles[part.tile as usize].enter(commands)?;
        commands.draw_indexed_indirect(indirect.clone(), range)?;
    }
    Ok(())
}
