//! Meshes. Each primitive becomes a part: its indices are expanded to plain triangles, lines or points, and the
//! vertices that they use are gathered onto the end of the mesh's arrays.
//!
//! Gathering means that primitives which share one huge vertex buffer each pay only for their own share, and that
//! flat shading is only a different list of vertices.

use glam::{Vec2, Vec3, Vec4};
use maquette_assets::{AssetId, Mesh, MeshData, MorphTarget, Part, Topology};

use super::accessor::Accessor;
use super::buffers::GltfBuffers;
use super::draco::Draco;
use super::schema::{self, gl};
use super::variants::MeshVariants;
use crate::error::{At, Flaw, Read, refuse, require_finite};
use crate::input::Int;

/// Reads a mesh; `None` if it draws nothing. `material` gives the id for a primitive's material.
pub fn read(
    described: &schema::Mesh,
    buffers: &GltfBuffers,
    variant_names: &[String],
    mut material: impl FnMut(Option<Int>) -> Read<AssetId>,
    warn: &mut impl FnMut(&str),
) -> Read<Option<Mesh>> {
    let mut data = MeshData::default();
    let mut variants = MeshVariants::new(variant_names);
    for (index, primitive) in described.primitives.iter().enumerate() {
        let mut add = || {
            let Some(mut part) = add_primitive(&mut data, primitive, buffers, warn)? else { return Ok(()) };
            part.material = Some(material(primitive.material)?);
            variants
                .add_part(data.parts.len(), primitive, |index| material(Some(index)))
                .at("KHR_materials_variants")?;
            data.parts.push(part);
            Ok(())
        };
        add().at_index("primitives", index)?;
    }
    if data.parts.is_empty() {
        return Ok(None);
    }
    data.variants = variants.finish();
    finish(&mut data, described, buffers)?;
    Mesh::new(data).map(Some).map_err(Flaw::new)
}

/// A primitive's attributes, compressed or not.
struct VertexAttributes<'a> {
    primitive: &'a schema::Primitive,
    draco: Option<Draco<'a>>,
    buffers: &'a GltfBuffers<'a>,
}

impl<'a> VertexAttributes<'a> {
    fn get(&self, name: &str, widths: &[usize]) -> Read<Option<Accessor<'a>>> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(None) };
        let open = || {
            let described = self.buffers.document.accessors.item("accessors", index)?;
            let compressed = self.draco.as_ref().map(|draco| draco.attribute(name, described, widths, self.buffers));
            compressed.transpose()?.flatten().map_or_else(|| self.buffers.accessor(index, widths), Ok)
        };
        open().map(Some).at(name)
    }

    fn indices(&self, vertex_count: usize) -> Read<Vec<u32>> {
        let budget = &self.buffers.budget;
        // A strip is three times as long once it is expanded.
        let indices = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => draco.indices(),
            (None, Some(index)) => {
                let accessor = self.buffers.accessor(index, &[1])?;
                budget.spend(accessor.count, 16).and_then(|()| accessor.indices())?
            }
            (None, None) => budget.spend(vertex_count, 16).map(|()| (0..vertex_count as u32).collect())?,
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertex_count) {
            refuse!("index {index} is past the last of {vertex_count} vertices");
        }
        Ok(indices)
    }
}

/// Copies a primitive's vertices onto the end of the mesh's arrays.
struct Gather<'a> {
    /// The primitive's vertex for each new one.
    vertices: Vec<u32>,
    /// How many vertices the primitive has, and so each of its attributes must.
    count: usize,
    /// How many vertices the mesh had before.
    base: usize,
    buffers: &'a GltfBuffers<'a>,
}

impl Gather<'_> {
    fn read<const N: usize>(&self, name: &str, accessor: &Accessor) -> Read<Vec<[f32; N]>> {
        if accessor.count < self.count {
            refuse!("{name} has {} elements, but POSITION has {}", accessor.count, self.count);
        }
        self.buffers.budget.spend(self.vertices.len(), N * 4)?;
        let values: Vec<_> = self.vertices.iter().map(|&vertex| accessor.get(vertex as usize, 1.0)).collect();
        require_finite(name, values.as_flattened())?;
        Ok(values)
    }

    /// Appends an attribute if the primitive has it, giving `absent` to the earlier vertices that lack it.
    fn append<const N: usize, T: From<[f32; N]> + Clone>(
        &self,
        column: &mut Vec<T>,
        absent: T,
        name: &str,
        accessor: Option<Accessor>,
    ) -> Read<()> {
        if let Some(accessor) = accessor {
            pad(column, self.base, absent, self.buffers)?;
            column.extend(self.read(name, &accessor)?.into_iter().map(T::from));
        }
        Ok(())
    }
}

fn pad<T: Clone>(column: &mut Vec<T>, length: usize, absent: T, buffers: &GltfBuffers) -> Read<()> {
    buffers.budget.spend(length - column.len(), size_of::<T>())?;
    column.resize(length, absent);
    Ok(())
}

fn add_primitive(
    data: &mut MeshData,
    primitive: &schema::Primitive,
    buffers: &GltfBuffers,
    warn: &mut impl FnMut(&str),
) -> Read<Option<Part>> {
    warn_of_unread(primitive, warn);
    let draco = primitive.extensions.as_ref().and_then(|extensions| extensions.draco.as_ref());
    let draco = draco.map(|draco| Draco::decode(draco, buffers)).transpose().at("KHR_draco_mesh_compression")?;
    // Draco gives a list of triangles even for a strip.
    let mode = primitive.mode.filter(|_| draco.is_none()).map_or(gl::TRIANGLES, Int::get);
    let attributes = VertexAttributes { primitive, draco, buffers };
    let Some(positions) = attributes.get("POSITION", &[3])? else {
        warn("a primitive without positions was left out");
        return Ok(None);
    };
    let (topology, mut indices) = expand(mode, attributes.indices(positions.count).at("indices")?)?;
    if indices.is_empty() {
        warn("a primitive with too few vertices to draw was left out");
        return Ok(None);
    }
    let normals = attributes.get("NORMAL", &[3])?;
    let flat = normals.is_none() && topology == Topology::Triangles;
    let vertices = if flat { unshare(&mut indices) } else { compact(&mut indices, buffers)? };
    let gather = Gather { vertices, count: positions.count, base: data.positions.len(), buffers };

    gather.append(&mut data.positions, Vec3::ZERO, "POSITION", Some(positions))?;
    gather.append(&mut data.normals, Vec3::ZERO, "NORMAL", normals)?;
    if !flat {
        gather.append(&mut data.tangents, Vec4::ZERO, "TANGENT", attributes.get("TANGENT", &[4])?)?;
    }
    for (column, name) in data.uvs.iter_mut().zip(["TEXCOORD_0", "TEXCOORD_1"]) {
        gather.append(column, Vec2::ZERO, name, attributes.get(name, &[2])?)?;
    }
    let colors = attributes.get("COLOR_0", &[4, 3])?.map(Accessor::normalized);
    gather.append(&mut data.colors, Vec4::ONE, "COLOR_0", colors)?;
    add_influences(data, &attributes, &gather, warn)?;
    add_morph_targets(data, primitive, &gather)?;
    if topology == Topology::Triangles {
        fill_normals(data, gather.base, &indices, flat, buffers)?;
    }

    let (Ok(start), Ok(end), Ok(_)) = (
        u32::try_from(data.indices.len()),
        u32::try_from(data.indices.len() + indices.len()),
        u32::try_from(data.positions.len()),
    ) else {
        refuse!("the mesh has more than {} vertices or indices", u32::MAX);
    };
    data.indices.extend(indices.iter().map(|index| index + gather.base as u32));
    Ok(Some(Part::new(topology, start..end, None)))
}

/// Names what a mesh of ours has no place for.
fn warn_of_unread(primitive: &schema::Primitive, warn: &mut impl FnMut(&str)) {
    const MORPHED: [&str; 3] = ["POSITION", "NORMAL", "TANGENT"];
    for name in primitive.attributes.keys().map(String::as_str) {
        let is_influence = name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_");
        if !is_influence && !MORPHED.contains(&name) && !["TEXCOORD_0", "TEXCOORD_1", "COLOR_0"].contains(&name) {
            warn(&format!("the vertex attribute {name:.60} was left out"));
        }
    }
    for name in primitive.targets.iter().flat_map(|target| target.keys()) {
        if !MORPHED.contains(&name.as_str()) {
            warn(&format!("the morphing of {name:.60} was left out"));
        }
    }
    if primitive.extras.as_ref().is_some_and(|extras| extras.get() != "{}") {
        warn("the `extras` of a primitive were left out");
    }
}

fn expand(mode: usize, mut indices: Vec<u32>) -> Read<(Topology, Vec<u32>)> {
    let (topology, mut indices): (_, Vec<u32>) = match mode {
        gl::POINTS => (Topology::Points, indices),
        gl::LINES => (Topology::Lines, indices),
        gl::LINE_LOOP | gl::LINE_STRIP => {
            if mode == gl::LINE_LOOP && indices.len() > 1 {
                indices.push(indices[0]);
            }
            (Topology::Lines, indices.windows(2).flatten().copied().collect())
        }
        gl::TRIANGLES => (Topology::Triangles, indices),
        gl::TRIANGLE_STRIP => {
            let triangle = |(at, run): (usize, &[u32])| [run[0], run[1 + at % 2], run[2 - at % 2]];
            (Topology::Triangles, indices.windows(3).enumerate().flat_map(triangle).collect())
        }
        gl::TRIANGLE_FAN => {
            (Topology::Triangles, indices.windows(3).flat_map(|run| [run[1], run[2], indices[0]]).collect())
        }
        _ => refuse!("{mode} is not a primitive mode"),
    };
    indices.truncate(indices.len() / topology.corners() * topology.corners());
    Ok((topology, indices))
}

/// Gives every corner a vertex of its own, and returns where each came from.
fn unshare(indices: &mut Vec<u32>) -> Vec<u32> {
    std::mem::replace(indices, (0..indices.len() as u32).collect())
}

/// Renumbers the indices to skip the vertices that none uses, and returns where each vertex came from.
fn compact(indices: &mut [u32], buffers: &GltfBuffers) -> Read<Vec<u32>> {
    let (first, last) = indices.iter().fold((u32::MAX, 0), |(low, high), &index| (low.min(index), high.max(index)));
    let span = (last - first) as usize + 1;
    buffers.budget.spend(span, 4)?;
    let mut renumbered = vec![u32::MAX; span];
    for index in &*indices {
        renumbered[(index - first) as usize] = 0;
    }
    let mut vertices = Vec::new();
    for (number, vertex) in renumbered.iter_mut().zip(first..=last).filter(|(number, _)| **number == 0) {
        *number = vertices.len() as u32;
        vertices.push(vertex);
    }
    for index in indices {
        *index = renumbered[(*index - first) as usize];
    }
    Ok(vertices)
}

/// Gives its face's normal to each corner that has none. On a flat-shaded part, morph targets turn it with the face.
fn fill_normals(data: &mut MeshData, base: usize, indices: &[u32], flat: bool, buffers: &GltfBuffers) -> Read<()> {
    let facing = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).normalize_or(Vec3::Y);
    let triangles = || indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| base + index as usize));
    let count = data.positions.len();
    pad(&mut data.normals, count, Vec3::ZERO, buffers)?;
    for corners in triangles() {
        for corner in corners {
            if data.normals[corner].length_squared() < 1e-12 {
                data.normals[corner] = facing(corners.map(|corner| data.positions[corner]));
            }
        }
    }
    for target in data.morph_targets.iter_mut().filter(|target| flat && target.positions.len() == count) {
        pad(&mut target.normals, count, Vec3::ZERO, buffers)?;
        for corners in triangles() {
            let morphed = facing(corners.map(|corner| data.positions[corner] + target.positions[corner]));
            for corner in corners {
                target.normals[corner] = morphed - data.normals[corner];
            }
        }
    }
    Ok(())
}

/// Keeps the four strongest joints of each vertex, from however many sets there are.
fn add_influences(
    data: &mut MeshData,
    attributes: &VertexAttributes,
    gather: &Gather,
    warn: &mut impl FnMut(&str),
) -> Read<()> {
    let mut sets = Vec::new();
    loop {
        let [joints_name, weights_name] = ["JOINTS", "WEIGHTS"].map(|kind| format!("{kind}_{}", sets.len()));
        let (Some(joints), Some(weights)) = (attributes.get(&joints_name, &[4])?, attributes.get(&weights_name, &[4])?)
        else {
            break;
        };
        sets.push((gather.read::<4>(&joints_name, &joints)?, gather.read::<4>(&weights_name, &weights.normalized())?));
    }
    if sets.is_empty() {
        return Ok(());
    }
    pad(&mut data.joints, gather.base, [0; 4], gather.buffers)?;
    pad(&mut data.weights, gather.base, Vec4::X, gather.buffers)?;
    let mut influences: Vec<(f32, f32)> = Vec::new();
    let mut dropped = false;
    for vertex in 0..gather.vertices.len() {
        influences.clear();
        let given = sets.iter().flat_map(|(joints, weights)| joints[vertex].into_iter().zip(weights[vertex]));
        for (joint, weight) in given.filter(|(_, weight)| *weight > 0.0) {
            match influences.iter_mut().find(|(known, _)| *known == joint) {
                Some((_, total)) => *total += weight,
                None => influences.push((joint, weight)),
            }
        }
        influences.sort_by(|a, b| b.1.total_cmp(&a.1));
        dropped |= influences.len() > 4;
        if influences.is_empty() {
            influences.push((0.0, 1.0));
        }
        influences.resize(4, (0.0, 0.0));
        let weights = Vec4::from_array(std::array::from_fn(|at| influences[at].1));
        data.joints.push(std::array::from_fn(|at| influences[at].0 as u16));
        data.weights.push(weights / weights.element_sum());
    }
    if dropped {
        warn("some vertices follow more than four joints; the four strongest were kept");
    }
    Ok(())
}

fn add_morph_targets(data: &mut MeshData, primitive: &schema::Primitive, gather: &Gather) -> Read<()> {
    let count = data.morph_targets.len().max(primitive.targets.len());
    pad(&mut data.morph_targets, count, MorphTarget::default(), gather.buffers)?;
    for (index, (target, described)) in data.morph_targets.iter_mut().zip(primitive.targets.iter()).enumerate() {
        let columns = [&mut target.positions, &mut target.normals, &mut target.tangents];
        for (column, name) in columns.into_iter().zip(["POSITION", "NORMAL", "TANGENT"]) {
            let accessor = described.get(name).map(|&accessor| gather.buffers.accessor(accessor, &[3, 4])).transpose();
            accessor
                .and_then(|accessor| gather.append(column, Vec3::ZERO, name, accessor))
                .at_index("targets", index)?;
        }
    }
    Ok(())
}

/// Lengthens the arrays that the last parts lacked, and tidies what quantisation left slightly off.
fn finish(data: &mut MeshData, described: &schema::Mesh, buffers: &GltfBuffers) -> Read<()> {
    let count = data.positions.len();
    fn complete<T: Clone>(column: &mut Vec<T>, count: usize, absent: T, buffers: &GltfBuffers) -> Read<()> {
        if column.is_empty() { Ok(()) } else { pad(column, count, absent, buffers) }
    }
    pad(&mut data.normals, count, Vec3::ZERO, buffers)?;
    complete(&mut data.tangents, count, Vec4::ZERO, buffers)?;
    data.uvs.iter_mut().try_for_each(|set| complete(set, count, Vec2::ZERO, buffers))?;
    complete(&mut data.colors, count, Vec4::ONE, buffers)?;
    complete(&mut data.joints, count, [0; 4], buffers)?;
    complete(&mut data.weights, count, Vec4::X, buffers)?;
    for normal in &mut data.normals {
        *normal = normal.normalize_or_zero();
    }
    for tangent in &mut data.tangents {
        *tangent = tangent.truncate().try_normalize().map_or(Vec4::ZERO, |unit| unit.extend(tangent.w.signum()));
    }

    let extras = described.extras.as_ref().and_then(|extras| serde_json::from_str(extras.get()).ok());
    let schema::MeshExtras { target_names } = extras.unwrap_or_default();
    for (index, target) in data.morph_targets.iter_mut().enumerate() {
        target.name = target_names.get(index).cloned().unwrap_or_default();
        target.default_weight = described.weights.get(index).copied().unwrap_or(0.0);
        for column in [&mut target.positions, &mut target.normals, &mut target.tangents] {
            complete(column, count, Vec3::ZERO, buffers)?;
        }
    }
    Ok(())
}
