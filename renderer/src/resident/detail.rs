//! Levels of detail: coarser triangles over a mesh's own vertices, made by meshoptimizer's edge collapses.
//!
//! A level is of the whole mesh, and open edges never move. So no crack can open between two parts, or between two
//! pieces of a kit that meet, whichever levels they are drawn at. Leaf cards are all edge, and keep every triangle.

use std::ops::Range;

use foldhash::HashMap;
use glam::Vec4;
use maquette_assets::{Mesh, Topology};
use meshoptimizer_rs::{
    Attributes, Limits, Positions, SimplifyOptions, SimplifySettings, Workspace, simplify_with_attributes,
};

/// Each level aims at this share of the triangles of the one before. All of them then add half to a mesh's indices.
pub(super) const REDUCTION: usize = 3;
/// A level that is not this much smaller than the one before ends the chain.
const LEAST_GAIN: f32 = 0.8;
/// Below this, drawing a part costs more than its triangles do.
const FEWEST_TRIANGLES: usize = 32;
/// How much a change in the normal, the first texture coordinates and the colour counts, beside one in position.
const WEIGHTS: [f32; 9] = [0.3, 0.3, 0.3, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0];

/// One way of drawing a mesh.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Level {
    /// About how far it strays from the full mesh, in the mesh's own units.
    pub error: f32,
    /// The indices of each part.
    pub parts: Vec<Range<u32>>,
}

/// Whether [`build`] tries to simplify a mesh at all.
pub(super) fn may_have_levels(mesh: &Mesh) -> bool {
    // A pose can stretch what was too small to see.
    let is_deformed = !mesh.joints.is_empty() || !mesh.morph_targets.is_empty();
    !is_deformed && mesh.indices.len() >= FEWEST_TRIANGLES * 3
}

/// A mesh's own indices followed by those of its coarser levels, and the levels from the full one down.
pub(super) fn build(mesh: &Mesh) -> (Vec<u32>, Vec<Level>) {
    let mut indices = mesh.indices.clone();
    let mut levels = vec![Level { error: 0.0, parts: mesh.parts.iter().map(|part| part.indices.clone()).collect() }];
    if !may_have_levels(mesh) {
        return (indices, levels);
    }
    let mut simplifier = Simplifier::new(mesh);
    loop {
        let (finer, end) = (levels.last().expect("the full mesh is a level"), indices.len());
        let mut level = finer.clone();
        for (part, range) in mesh.parts.iter().zip(&mut level.parts) {
            if part.topology == Topology::Triangles
                && let Some((coarser, error)) = simplifier.simplify(&indices[range.start as usize..range.end as usize])
            {
                *range = indices.len() as u32..(indices.len() + coarser.len()) as u32;
                indices.extend(coarser);
                // Each is measured against the level before, so the errors add up.
                level.error = level.error.max(finer.error + error);
            }
        }
        if size_of(&level) > size_of(finer) * LEAST_GAIN {
            indices.truncate(end);
            return (indices, levels);
        }
        levels.push(level);
    }
}

/// Takes away the `count` finest levels, and renumbers the vertices that the others use. Returns their old numbers.
pub(super) fn drop_finest(count: usize, indices: &mut Vec<u32>, levels: &mut Vec<Level>) -> Vec<u32> {
    levels.drain(..count);
    let old_indices = std::mem::take(indices);
    let (mut vertices, mut numbers) = (Vec::new(), HashMap::default());
    // A part that can't be simplified has one range in all the levels.
    let mut moved: HashMap<Range<u32>, Range<u32>> = HashMap::default();
    for range in levels.iter_mut().flat_map(|level| &mut level.parts) {
        let new_range = moved.entry(range.clone()).or_insert_with(|| {
            let start = indices.len() as u32;
            for &vertex in &old_indices[range.start as usize..range.end as usize] {
                indices.push(*numbers.entry(vertex).or_insert_with(|| {
                    vertices.push(vertex);
                    vertices.len() as u32 - 1
                }));
            }
            start..indices.len() as u32
        });
        *range = new_range.clone();
    }
    vertices
}

fn size_of(level: &Level) -> f32 {
    level.parts.iter().map(|range| range.len() as f32).sum()
}

struct Simplifier<'a> {
    mesh: &'a Mesh,
    attributes: Vec<f32>,
    /// How many of the [`WEIGHTS`] each vertex has.
    width: usize,
    workspace: Workspace,
}

impl<'a> Simplifier<'a> {
    fn new(mesh: &'a Mesh) -> Self {
        let width = if mesh.colors.is_empty() { 5 } else { WEIGHTS.len() };
        let mut attributes = Vec::with_capacity(mesh.positions.len() * width);
        for (vertex, normal) in mesh.normals.iter().enumerate() {
            attributes.extend(normal.to_array());
            attributes.extend(mesh.uvs[0].get(vertex).copied().unwrap_or_default().to_array());
            attributes.extend(mesh.colors.get(vertex).into_iter().flat_map(Vec4::to_array));
        }
        // The importers have limits of their own, and a mesh that passed those must not go without levels.
        let limits = Limits { max_bytes: usize::MAX, max_work: u64::MAX };
        Self { mesh, attributes, width, workspace: Workspace::new(limits) }
    }

    /// Fewer triangles in place of these, and their error; none if that would gain little.
    fn simplify(&mut self, indices: &[u32]) -> Option<(Vec<u32>, f32)> {
        if indices.len() < FEWEST_TRIANGLES * 3 {
            return None;
        }
        // Only the part's own vertices are handed over, or a mesh of many parts would cost their square.
        let (&first, &last) = indices.iter().min().zip(indices.iter().max())?;
        let vertices = first as usize..last as usize + 1;
        let local = Vec::from_iter(indices.iter().map(|index| index - first));
        let positions = Positions::from_packed(bytemuck::cast_slice(&self.mesh.positions[vertices.clone()]));
        let attributes = &self.attributes[vertices.start * self.width..vertices.end * self.width];
        let attributes = Attributes::from_interleaved(attributes, vertices.len(), self.width, self.width, 0).ok()?;
        let settings = SimplifySettings {
            target_index_count: indices.len() / REDUCTION,
            // Half the mesh's size: past that it is drawn in under a pixel.
            target_error: self.mesh.bounds().half_extents().max_element(),
            options: SimplifyOptions::LOCK_BORDER | SimplifyOptions::SPARSE | SimplifyOptions::ERROR_ABSOLUTE,
        };
        let weights = &WEIGHTS[..self.width];
        let mut result =
            simplify_with_attributes(&local, positions, attributes, weights, None, settings, &mut self.workspace)
                .ok()?;
        if result.indices.is_empty() || result.indices.len() as f32 > indices.len() as f32 * LEAST_GAIN {
            return None;
        }
        for index in &mut result.indices {
            *index += first;
        }
        Some((result.indices, result.error))
    }
}
