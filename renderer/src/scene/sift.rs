//! Sifting: finding which triangles of far or dense meshes can be seen, so that the rasteriser gets only those.
//!
//! A rasteriser takes about one triangle a clock, however small, and shades four pixels for each that it covers. A
//! compute shader gets through tiny triangles many times faster, as in Karis's "Nanite". But it can't cover exactly the
//! samples that the hardware would, and picks must agree with the picture. So `sift.comp` only decides what is surely
//! unseen, and the rest, about one triangle for each sample, is drawn in the ordinary way with any fragment shader.
//!
//! Each part has a share of a fixed room for what is kept. One that outgrows it has its instances drawn whole.

use bytemuck::Zeroable;
use maquette_render_graph::{Access, BufferHandle, Commands, Frame, Gpu, Result};
use vulkano::pipeline::graphics::rasterization::{CullMode, FrontFace};

use super::list::Sifted;
use super::table::WORKGROUP;
use super::{DrawList, Draws, Sight};
use crate::records::{Sift, SiftedCommand};

/// The room for kept triangles, of which each takes eight bytes.
const KEPT_PER_SAMPLE: u64 = 2;
const MOST_KEPT: u64 = 4 << 20;
/// A dispatch's three counts, and padding.
const LAUNCH_BYTES: u64 = 16;

pub(super) fn is_possible(gpu: &Gpu, sight: &Sight) -> bool {
    let limits = gpu.device().physical_device().properties();
    (sight.samples == 1 || limits.standard_sample_locations)
        && sample_count(sight) * 4 <= limits.max_storage_buffer_range.into()
}

/// Replaces the fine instances of `list` with those of their triangles that may be seen.
pub(super) fn run<'a>(
    frame: &mut Frame<'a>,
    name: &str,
    mut list: DrawList<'a>,
    sight: &Sight,
    tiles: BufferHandle,
) -> Result<DrawList<'a>> {
    let empty = share_room(&list.scene.stored.draws, (sample_count(sight) * KEPT_PER_SAMPLE).min(MOST_KEPT));
    let room = empty.iter().map(|command| u64::from(command.capacity / 3)).sum::<u64>();
    let mut kept = frame.create_buffer("kept triangles", room * 8);
    let mut depths = frame.create_zeroed_buffer("sifted depths", sample_count(sight) * 4);
    let sifted = frame.create_buffer("sifted commands", size_of_val(&empty[..]) as u64);
    let mut sifted = frame.upload_buffer(sifted, 0, &empty)?;
    let (pipelines, groups) = (&list.scene.stored.pipelines, [(empty.len() as u32).div_ceil(WORKGROUP), 1, 1]);
    let (whole, visible) = (list.commands, list.visible);

    let mut pass = frame.pass(&format!("{name}: launch sift"));
    [whole, sifted].into_iter().for_each(|buffer| pass.read(buffer, Access::ComputeRead));
    let launches = pass.create_buffer("sift launches", empty.len() as u64 * LAUNCH_BYTES);
    let launches = pass.write(launches, Access::ComputeWrite);
    pass.execute(move |commands| {
        pipelines.bind_compute(commands, spirv!("sift_launch.comp"))?;
        bind(commands, &[whole, sifted, launches])?;
        commands.dispatch(groups)
    });

    let (extent, samples, snap) = (sight.extent.into(), sight.samples, snap(frame.gpu(), sight));
    for (is_second_run, step) in (0..).zip(["sift depths", "sift triangles"]) {
        let mut pass = frame.pass(&format!("{name}: {step}"));
        list.scene.declare(&mut pass);
        pass.read(launches, Access::Indirect);
        [whole, visible, tiles].into_iter().for_each(|buffer| pass.read(buffer, Access::ComputeRead));
        [sifted, depths, kept] = [sifted, depths, kept].map(|buffer| pass.write(buffer, Access::ComputeWrite));
        let (list, sift) = (list.clone(), Sift { extent, samples, snap, is_second_run, ..Zeroable::zeroed() });
        pass.execute(move |commands| {
            pipelines.bind_compute(commands, spirv!("sift.comp"))?;
            list.bind(commands)?;
            bind(commands, &[whole, sifted, visible, tiles, depths, kept])?;
            dispatch_parts(commands, &list.scene.stored.draws, launches, sift)
        });
    }

    let mut pass = frame.pass(&format!("{name}: end sift"));
    let [whole, sifted] = [whole, sifted].map(|buffer| pass.write(buffer, Access::ComputeWrite));
    pass.execute(move |commands| {
        pipelines.bind_compute(commands, spirv!("sift_choose.comp"))?;
        bind(commands, &[whole, sifted])?;
        commands.dispatch(groups)
    });
    (list.commands, list.sifted) = (whole, Some(Sifted { commands: sifted, kept }));
    Ok(list)
}

fn dispatch_parts(commands: &mut Commands<'_>, draws: &Draws, launches: BufferHandle, sift: Sift) -> Result {
    for (index, part) in (0..).zip(&draws.sifted) {
        let draw = &draws.draws[part.draw as usize];
        // A masked surface is not sure to hide anything.
        if draw.variant.has_alpha && sift.is_second_run == 0 {
            continue;
        }
        // The image's y points down.
        let facing = if draw.front_face == FrontFace::CounterClockwise { -1.0 } else { 1.0 };
        commands.bind_group(1, &draw.group);
        commands.push(&Sift { index, facing, double_sided: (draw.cull_mode == CullMode::None).into(), ..sift });
        commands.dispatch_indirect(launches, u64::from(index) * LAUNCH_BYTES)?;
    }
    Ok(())
}

/// Gives each part room for the same share of its triangles. So one that outgrows it was not worth sifting anyway.
fn share_room(draws: &Draws, room: u64) -> Vec<SiftedCommand> {
    let share = (room as f64 / draws.sifted.iter().map(|part| part.triangles as f64).sum::<f64>()).min(1.0);
    let mut end = 0;
    Vec::from_iter(draws.sifted.iter().map(|part| {
        let (first_vertex, capacity) = (end, (part.triangles as f64 * share) as u32 * 3);
        end += capacity;
        SiftedCommand {
            instance_count: 1,
            first_vertex,
            capacity,
            source: draws.fine_command(part),
            ..Zeroable::zeroed()
        }
    }))
}

/// How far the rasteriser may move a corner, in pixels: a step of its grid, and the rounding of a large coordinate.
fn snap(gpu: &Gpu, sight: &Sight) -> f32 {
    let bits = gpu.device().physical_device().properties().sub_pixel_precision_bits;
    0.5_f32.powi(bits as i32) + sight.extent.max_element() as f32 * 2.0 * f32::EPSILON
}

fn sample_count(sight: &Sight) -> u64 {
    sight.extent.as_u64vec2().element_product() * u64::from(sight.samples)
}

fn bind(commands: &mut Commands<'_>, buffers: &[BufferHandle]) -> Result {
    commands.bind(2, &Vec::from_iter((0..).zip(buffers.iter().map(|&buffer| buffer.into()))))
}
