//! Meshes, materials, textures and images, each written once however often it is used.

use std::ops::Range;

use bytemuck::cast_slice;
use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};
use maquette_assets::{AlphaMode, AssetId, Assets, Material, Mesh, Part, TextureSlot, Topology};
use serde_json::{Value, json};

use super::glb::{Glb, number, numbers};
use crate::gltf::codes::{ALPHA_MODES, FILTERS, WRAPS};
use crate::gltf::schema::gl;
use crate::picture;

pub struct SurfaceWriter<'a> {
    assets: &'a Assets,
    /// By mesh, overriding material, and whether it is skinned.
    meshes: HashMap<(AssetId, Option<AssetId>, bool), usize>,
    /// A primitive without its material, by mesh, part, number of UV sets, and whether it is skinned.
    geometry: HashMap<(AssetId, usize, usize, bool), Value>,
    materials: HashMap<Option<AssetId>, usize>,
    textures: HashMap<AssetId, usize>,
    images: HashMap<u128, usize>,
    /// Which asset each mesh of the file is.
    pub order: Vec<AssetId>,
}

impl<'a> SurfaceWriter<'a> {
    pub fn new(assets: &'a Assets) -> Self {
        let (meshes, geometry, materials, textures, images) = Default::default();
        Self { assets, meshes, geometry, materials, textures, images, order: Vec::new() }
    }

    pub fn mesh(&mut self, glb: &mut Glb, id: AssetId, mesh: &Mesh, material: Option<AssetId>, skinned: bool) -> usize {
        if let Some(&index) = self.meshes.get(&(id, material, skinned)) {
            return index;
        }
        let mut primitives = Vec::new();
        for (index, part) in mesh.parts.iter().enumerate() {
            let material = material.into_iter().chain(part.material).find(|id| self.assets.material(*id).is_some());
            // A primitive must have every set of coordinates that its material names.
            let slots =
                material.and_then(|id| self.assets.material(id)).into_iter().flat_map(|material| material.slots());
            let named = slots.flatten().map(|slot| usize::from(slot.uv_set.min(1)) + 1);
            let uv_sets =
                named.chain(mesh.uvs.iter().rposition(|set| !set.is_empty()).map(|set| set + 1)).max().unwrap_or(0);
            let key = (id, index, uv_sets, skinned);
            let mut primitive =
                self.geometry.entry(key).or_insert_with(|| geometry(glb, mesh, part, uv_sets, skinned)).clone();
            primitive["material"] = self.material(glb, material).into();
            primitives.push(primitive);
        }
        let mut object = json!({"name": self.assets.name(id).unwrap_or("Mesh"), "primitives": primitives});
        if !mesh.morph_targets.is_empty() {
            object["weights"] = numbers(mesh.morph_targets.iter().map(|target| target.default_weight));
            object["extras"]["targetNames"] = mesh.morph_targets.iter().map(|target| target.name.as_str()).collect();
        }
        self.order.push(id);
        *self.meshes.entry((id, material, skinned)).or_insert(glb.push("meshes", &object))
    }

    fn material(&mut self, glb: &mut Glb, id: Option<AssetId>) -> usize {
        if let Some(&index) = self.materials.get(&id) {
            return index;
        }
        let default = Material::default();
        let material = id.and_then(|id| self.assets.material(id)).map_or(&default, |material| material);
        let unit = |value: f32| value.clamp(0.0, 1.0);
        let mut object = json!({
            "name": id.and_then(|id| self.assets.name(id)).unwrap_or("Default"),
            "pbrMetallicRoughness": {
                "baseColorFactor": numbers(material.base_color.map(unit)),
                "metallicFactor": number(unit(material.metallic)),
                "roughnessFactor": number(unit(material.roughness)),
            },
            "alphaMode": ALPHA_MODES.code(material.alpha_mode),
            "doubleSided": material.double_sided,
        });
        if material.alpha_mode == AlphaMode::Mask {
            object["alphaCutoff"] = number(material.alpha_cutoff.max(0.0));
        }
        let (emissive, peak) = super::within_unit(material.emissive_color.into());
        if emissive != Vec3::ZERO {
            object["emissiveFactor"] = numbers(emissive.to_array());
            let strength = material.emissive_strength.max(0.0) * peak;
            if strength != 1.0 {
                glb.extend(
                    &mut object,
                    "KHR_materials_emissive_strength",
                    json!({"emissiveStrength": number(strength)}),
                );
            }
        }
        if material.unlit {
            glb.extend(&mut object, "KHR_materials_unlit", json!({}));
        }
        let [base_color, metallic_roughness, normal, occlusion, emissive] =
            material.slots().map(|slot| self.slot(glb, slot?));
        for (key, info) in [("baseColorTexture", base_color), ("metallicRoughnessTexture", metallic_roughness)] {
            if let Some(info) = info {
                object["pbrMetallicRoughness"][key] = info;
            }
        }
        if let Some(info) = emissive {
            object["emissiveTexture"] = info;
        }
        for (key, info, factor, value) in [
            ("normalTexture", normal, "scale", material.normal_scale),
            ("occlusionTexture", occlusion, "strength", unit(material.occlusion_strength)),
        ] {
            if let Some(info) = info {
                object[key] = info;
                object[key][factor] = number(value);
            }
        }
        *self.materials.entry(id).or_insert(glb.push("materials", &object))
    }

    fn slot(&mut self, glb: &mut Glb, slot: TextureSlot) -> Option<Value> {
        let mut info = json!({"index": self.texture(glb, slot.texture)?, "texCoord": slot.uv_set.min(1)});
        if (slot.offset, slot.rotation, slot.scale) != ([0.0; 2], 0.0, [1.0; 2]) {
            let transform = json!({"offset": numbers(slot.offset), "rotation": number(slot.rotation), "scale": numbers(slot.scale)});
            glb.extend(&mut info, "KHR_texture_transform", transform);
        }
        Some(info)
    }

    fn texture(&mut self, glb: &mut Glb, id: AssetId) -> Option<usize> {
        let texture = self.assets.texture(id)?;
        let source = *self.images.entry(texture.image.fingerprint()).or_insert_with(|| {
            let file = picture::encode(&texture.image);
            glb.image(self.assets.name(id), file.mime_type, &file.bytes)
        });
        Some(*self.textures.entry(id).or_insert_with(|| {
            let sampler = texture.sampler;
            let sampler = json!({
                "magFilter": FILTERS.code((sampler.magnify, None)),
                "minFilter": FILTERS.code((sampler.minify, sampler.mipmap)),
                "wrapS": WRAPS.code(sampler.wrap[0]),
                "wrapT": WRAPS.code(sampler.wrap[1]),
            });
            let sampler = glb.push("samplers", &sampler);
            glb.push("textures", &json!({"source": source, "sampler": sampler}))
        }))
    }
}

/// A part as a primitive, with the run of vertices that it uses.
fn geometry(glb: &mut Glb, mesh: &Mesh, part: &Part, uv_sets: usize, skinned: bool) -> Value {
    let indices = mesh.indices_of(part);
    let (first, last) = indices.iter().fold((u32::MAX, 0), |(low, high), &index| (low.min(index), high.max(index)));
    let run = first as usize..last as usize + 1;
    fn or_zeros<T: Clone + Default>(column: &[T], run: &Range<usize>) -> Vec<T> {
        column.get(run.clone()).map_or_else(|| vec![T::default(); run.len()], <[T]>::to_vec)
    }
    let mut attribute = |values: &[f32], width| Value::from(glb.floats(values, width, Some(gl::ARRAY_BUFFER)));

    let mut attributes = json!({"POSITION": attribute(cast_slice(&mesh.positions[run.clone()]), 3)});
    // Zeros stand for what a part lacks, and may not be written.
    let normals = mesh.normals.get(run.clone()).filter(|normals| normals.iter().all(|normal| normal.is_normalized()));
    let is_unit = |tangent: &Vec4| tangent.w.abs() == 1.0 && tangent.truncate().is_normalized();
    let tangents = mesh.tangents.get(run.clone()).filter(|tangents| normals.is_some() && tangents.iter().all(is_unit));
    if let Some(normals) = normals {
        attributes["NORMAL"] = attribute(cast_slice(normals), 3);
    }
    if let Some(tangents) = tangents {
        attributes["TANGENT"] = attribute(cast_slice(tangents), 4);
    }
    for (set, uvs) in mesh.uvs.iter().enumerate().take(uv_sets) {
        attributes[format!("TEXCOORD_{set}")] = attribute(cast_slice(&or_zeros::<Vec2>(uvs, &run)), 2);
    }
    if let Some(colors) = mesh.colors.get(run.clone()) {
        let colors: Vec<_> = colors.iter().map(|color| color.clamp(Vec4::ZERO, Vec4::ONE)).collect();
        attributes["COLOR_0"] = attribute(cast_slice(&colors), 4);
    }
    let mut targets = Vec::new();
    for target in &mesh.morph_targets {
        let mut offsets = json!({"POSITION": attribute(cast_slice(&or_zeros::<Vec3>(&target.positions, &run)), 3)});
        for (name, column) in
            [("NORMAL", normals.and(Some(&target.normals))), ("TANGENT", tangents.and(Some(&target.tangents)))]
        {
            if let Some(values) = column.and_then(|column| column.get(run.clone())) {
                offsets[name] = attribute(cast_slice(values), 3);
            }
        }
        targets.push(offsets);
    }
    if skinned {
        attributes["WEIGHTS_0"] = attribute(cast_slice(&mesh.weights[run.clone()]), 4);
        attributes["JOINTS_0"] = glb.integers(mesh.joints[run.clone()].as_flattened(), 4, gl::ARRAY_BUFFER).into();
    }

    let rebased = indices.iter().map(|index| index - first);
    // 65535 is reserved for restarting a strip.
    let indices = if run.len() <= usize::from(u16::MAX) {
        glb.integers(&rebased.map(|index| index as u16).collect::<Vec<_>>(), 1, gl::ELEMENT_ARRAY_BUFFER)
    } else {
        glb.integers(&rebased.collect::<Vec<_>>(), 1, gl::ELEMENT_ARRAY_BUFFER)
    };
    let mode = match part.topology {
        Topology::Triangles => gl::TRIANGLES,
        Topology::Lines => gl::LINES,
        Topology::Points => gl::POINTS,
    };
    let mut primitive = json!({"attributes": attributes, "indices": indices, "mode": mode});
    if !targets.is_empty() {
        primitive["targets"] = targets.into();
    }
    primitive
}
