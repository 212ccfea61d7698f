//! Meshes and images in the form that a file holds them, kept from one export to the next.
//!
//! Assets never change in place: an edit makes a new one. So an entry is good for as long as its asset lives.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use bytemuck::cast_slice;
use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};
use maquette_assets::{AssetId, Encoded, Image, Mesh, Topology};
use serde_json::{Value, json};

use super::glb::{EncodedAccessor, Glb};
use crate::gltf::schema::gl;
use crate::picture;

/// Which part of a mesh to write, and with which attributes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PartKey {
    pub mesh: AssetId,
    pub part: usize,
    pub uv_sets: usize,
    pub is_skinned: bool,
}

#[derive(Default)]
pub struct Encodings(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    parts: HashMap<PartKey, (Weak<Mesh>, Arc<EncodedPart>)>,
    /// By fingerprint. Only images that came from no PNG or JPEG file need encoding.
    images: HashMap<u128, (Weak<Image>, Arc<Encoded>)>,
    /// How many parts and how many images have ever been encoded.
    #[cfg(test)]
    work: [usize; 2],
}

impl Encodings {
    /// The lock is never held while encoding, so two exports don't wait for each other.
    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn part(&self, mesh: &Arc<Mesh>, key: PartKey) -> Arc<EncodedPart> {
        if let Some((source, part)) = self.kept().parts.get(&key)
            && source.as_ptr() == Arc::as_ptr(mesh)
        {
            return Arc::clone(part);
        }
        let part = Arc::new(EncodedPart::new(mesh, key));
        let mut kept = self.kept();
        kept.parts.insert(key, (Arc::downgrade(mesh), Arc::clone(&part)));
        #[cfg(test)]
        {
            kept.work[0] += 1;
        }
        part
    }

    pub fn image(&self, image: &Arc<Image>) -> Arc<Encoded> {
        if let Some((source, file)) = self.kept().images.get_mut(&image.fingerprint()) {
            // It may have been read again since, and the older one be about to go.
            *source = Arc::downgrade(image);
            return Arc::clone(file);
        }
        let file = Arc::new(picture::encode(image));
        let mut kept = self.kept();
        kept.images.insert(image.fingerprint(), (Arc::downgrade(image), Arc::clone(&file)));
        #[cfg(test)]
        {
            kept.work[1] += 1;
        }
        file
    }

    /// Frees what was encoded from assets that are gone.
    pub fn prune(&self) {
        let mut kept = self.kept();
        kept.parts.retain(|_, (source, _)| source.strong_count() > 0);
        kept.images.retain(|_, (source, _)| source.strong_count() > 0);
    }
}

type Attributes = Vec<(&'static str, EncodedAccessor)>;

/// A part as a primitive, with the run of vertices that it uses.
pub struct EncodedPart {
    attributes: Attributes,
    targets: Vec<Attributes>,
    indices: EncodedAccessor,
    mode: usize,
}

fn or_zeros<T: Clone + Default>(column: &[T], run: &Range<usize>) -> Vec<T> {
    column.get(run.clone()).map_or_else(|| vec![T::default(); run.len()], <[T]>::to_vec)
}

impl EncodedPart {
    pub fn new(mesh: &Mesh, PartKey { part, uv_sets, is_skinned, .. }: PartKey) -> Self {
        let part = &mesh.parts[part];
        let indices = mesh.indices_of(part);
        let (first, last) = indices.iter().fold((u32::MAX, 0), |(low, high), &index| (low.min(index), high.max(index)));
        let run = first as usize..last as usize + 1;
        let attribute = |values: &[f32], width| EncodedAccessor::floats(values, width, Some(gl::ARRAY_BUFFER));

        let mut attributes = vec![("POSITION", attribute(cast_slice(&mesh.positions[run.clone()]), 3))];
        // Zeros stand for what a part lacks, and may not be written.
        let normals =
            mesh.normals.get(run.clone()).filter(|normals| normals.iter().all(|normal| normal.is_normalized()));
        let is_unit = |tangent: &Vec4| tangent.w.abs() == 1.0 && tangent.truncate().is_normalized();
        let tangents =
            mesh.tangents.get(run.clone()).filter(|tangents| normals.is_some() && tangents.iter().all(is_unit));
        if let Some(normals) = normals {
            attributes.push(("NORMAL", attribute(cast_slice(normals), 3)));
        }
        if let Some(tangents) = tangents {
            attributes.push(("TANGENT", attribute(cast_slice(tangents), 4)));
        }
        for (name, uvs) in ["TEXCOORD_0", "TEXCOORD_1"].into_iter().zip(&mesh.uvs).take(uv_sets) {
            attributes.push((name, attribute(cast_slice(&or_zeros::<Vec2>(uvs, &run)), 2)));
        }
        if let Some(colors) = mesh.colors.get(run.clone()) {
            let colors: Vec<_> = colors.iter().map(|color| color.clamp(Vec4::ZERO, Vec4::ONE)).collect();
            attributes.push(("COLOR_0", attribute(cast_slice(&colors), 4)));
        }
        if is_skinned {
            let joints = EncodedAccessor::integers(mesh.joints[run.clone()].as_flattened(), 4, gl::ARRAY_BUFFER);
            attributes.push(("WEIGHTS_0", attribute(cast_slice(&mesh.weights[run.clone()]), 4)));
            attributes.push(("JOINTS_0", joints));
        }

        let mut targets = Vec::new();
        for target in &mesh.morph_targets {
            let mut offsets = vec![("POSITION", attribute(cast_slice(&or_zeros::<Vec3>(&target.positions, &run)), 3))];
            for (name, column) in
                [("NORMAL", normals.and(Some(&target.normals))), ("TANGENT", tangents.and(Some(&target.tangents)))]
            {
                if let Some(values) = column.and_then(|column| column.get(run.clone())) {
                    offsets.push((name, attribute(cast_slice(values), 3)));
                }
            }
            targets.push(offsets);
        }

        let rebased = indices.iter().map(|index| index - first);
        // 65535 is reserved for restarting a strip.
        let indices = if run.len() <= usize::from(u16::MAX) {
            EncodedAccessor::integers(&Vec::from_iter(rebased.map(|index| index as u16)), 1, gl::ELEMENT_ARRAY_BUFFER)
        } else {
            EncodedAccessor::integers(&Vec::from_iter(rebased), 1, gl::ELEMENT_ARRAY_BUFFER)
        };
        let mode = match part.topology {
            Topology::Triangles => gl::TRIANGLES,
            Topology::Lines => gl::LINES,
            Topology::Points => gl::POINTS,
        };
        Self { attributes, targets, indices, mode }
    }

    /// Adds its data to a file, and gives the primitive, which has no material yet.
    pub fn write(&self, glb: &mut Glb) -> Value {
        let mut write = |attributes: &Attributes| -> Value {
            attributes.iter().map(|(name, accessor)| (*name, glb.accessor(accessor))).collect()
        };
        let attributes = write(&self.attributes);
        let targets = Vec::from_iter(self.targets.iter().map(write));
        let mut primitive =
            json!({"attributes": attributes, "indices": glb.accessor(&self.indices), "mode": self.mode});
        if !targets.is_empty() {
            primitive["targets"] = targets.into();
        }
        primitive
    }
}

#[cfg(test)]
mod tests {
    use std::any::Any;

    use glam::DVec3;
    use maquette_scene::Scene;
    use maquette_scene::brush::BrushSolid;
    use maquette_scene::components::Brush;

    use super::*;
    use crate::gltf::GltfFile;
    use crate::{Abilities, Formats, Progress};

    fn block(width: f64) -> Brush {
        Brush::placed(BrushSolid::cuboid(DVec3::ZERO, DVec3::new(width, 1.0, 1.0), AssetId::GRID_MATERIAL).unwrap()).1
    }

    #[test]
    fn an_export_after_one_edit_encodes_only_what_that_changed() {
        let folder = tempfile::tempdir().unwrap();
        let (path, formats) = (folder.path().join("level.glb"), Formats::new());
        let format: &dyn Any = formats.find(&path, Abilities::WRITE).unwrap();
        let encodings = &format.downcast_ref::<GltfFile>().unwrap().encodings;
        let export = |formats: &Formats, scene: &mut Scene| {
            scene.propagate();
            scene.assets_mut().collect();
            formats.write(scene, &path, &Progress::new()).unwrap();
            std::fs::read(&path).unwrap()
        };

        let mut scene = Scene::new();
        let walls = Vec::from_iter((0..20).map(|_| scene.create("Wall").unwrap()));
        for (width, &wall) in (1..).zip(&walls) {
            scene.insert(wall, block(width.into())).unwrap();
        }
        export(&formats, &mut scene);
        assert_eq!(encodings.kept().work, [20, 1]);

        scene.insert(walls[7], block(0.5)).unwrap();
        let reused = export(&formats.clone(), &mut scene);
        assert_eq!(encodings.kept().work, [21, 1]);
        assert_eq!(encodings.kept().parts.len(), 20, "the old shape is let go");
        assert!(reused == export(&Formats::new(), &mut scene), "reuse changes no byte");
    }
}
