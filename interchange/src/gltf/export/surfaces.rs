//! Meshes, materials, textures and images, each written once however often it is used.

use foldhash::{HashMap, HashSet};
use glam::Vec3;
use maquette_assets::{AlphaMode, AssetId, Assets, ColorSpace, Material, Mesh, TextureSlot};
use serde_json::{Value, json};

use super::encoded::{EncodedPart, Encodings, PartKey};
use super::glb::{Glb, number, numbers};
use super::material_extensions::{COAT_NORMALS, material_extensions};
use crate::gltf::codes::{ALPHA_MODES, FILTERS, WRAPS};
use crate::gltf::record::{self, AssetRecord, AssetRole};
use crate::losses::ExportWarnings;

pub struct SurfaceWriter<'a> {
    assets: &'a Assets,
    encodings: &'a Encodings,
    /// Whether each asset says which it was, for the records of nodes.
    is_recorded: bool,
    /// By mesh, overriding material, and whether it is skinned.
    meshes: HashMap<(AssetId, Option<AssetId>, bool), usize>,
    /// The meshes that have been written with their own materials.
    plain: HashSet<AssetId>,
    /// Those that have been written with their joints.
    skinned: HashSet<AssetId>,
    /// Primitives without their materials.
    geometry: HashMap<PartKey, Value>,
    materials: HashMap<Option<AssetId>, usize>,
    textures: HashMap<AssetId, usize>,
    images: HashMap<u128, usize>,
    /// Which asset each mesh of the file is.
    pub order: Vec<AssetId>,
}

impl<'a> SurfaceWriter<'a> {
    pub fn new(assets: &'a Assets, encodings: &'a Encodings, is_recorded: bool) -> Self {
        let (meshes, plain, skinned, geometry, materials, textures, images, order) = Default::default();
        Self { assets, encodings, is_recorded, meshes, plain, skinned, geometry, materials, textures, images, order }
    }

    /// Gives an asset's object the `extras` that it came with, and our record.
    pub fn add_extras(&self, object: &mut Value, record: AssetRecord) {
        let text = self.assets.notes(record.asset).and_then(|notes| notes.extras.as_deref());
        if let Some(extras) = text.and_then(|text| serde_json::from_str(text).ok()) {
            object["extras"] = extras;
        }
        // No component can name a mesh that was made from a brush, or only for this file.
        let can_be_named = record.asset.is_nil() || self.assets.contains(record.asset) && !record.asset.is_derived();
        if self.is_recorded && can_be_named {
            record::put(object, &record);
        }
    }

    /// Sees that the file has a mesh with its own materials, whether or not a node shows it so.
    pub fn hold_mesh(&mut self, glb: &mut Glb, id: AssetId, mesh: &Mesh) {
        if !self.plain.contains(&id) {
            let is_skinned = self.skinned.contains(&id);
            self.mesh(glb, id, mesh, None, is_skinned);
        }
    }

    fn geometry(&mut self, glb: &mut Glb, mesh: &Mesh, key: PartKey) -> Value {
        let asset = self.assets.mesh(key.mesh).filter(|asset| std::ptr::eq(&***asset, mesh));
        let primitive = self.geometry.entry(key).or_insert_with(|| match asset {
            Some(asset) => self.encodings.part(asset, key).write(glb),
            // It was made for this file, and will not be seen again.
            None => EncodedPart::new(mesh, key).write(glb),
        });
        primitive.clone()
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
            let mut primitive =
                self.geometry(glb, mesh, PartKey { mesh: id, part: index, uv_sets, is_skinned: skinned });
            primitive["material"] = self.material(glb, material).into();
            primitives.push(primitive);
        }
        let mut object = json!({"name": self.assets.name(id).unwrap_or("Mesh"), "primitives": primitives});
        self.add_extras(
            &mut object,
            AssetRecord { role: material.and(Some(AssetRole::Repainted)), ..AssetRecord::of(id) },
        );
        if !mesh.morph_targets.is_empty() {
            object["weights"] = numbers(mesh.morph_targets.iter().map(|target| target.default_weight));
            if object.get("extras").is_none_or(Value::is_object) {
                object["extras"]["targetNames"] =
                    mesh.morph_targets.iter().map(|target| target.name.as_str()).collect();
            }
        }
        if material.is_none() {
            self.plain.insert(id);
        }
        if skinned {
            self.skinned.insert(id);
        }
        self.order.push(id);
        *self.meshes.entry((id, material, skinned)).or_insert(glb.push("meshes", &object))
    }

    pub fn material(&mut self, glb: &mut Glb, id: Option<AssetId>) -> usize {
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
        let [base_color, metallic_roughness, normal, occlusion, emissive, ..] = material.slots();
        let [base_color, metallic_roughness, normal, occlusion, emissive] =
            [base_color, metallic_roughness, normal, occlusion, emissive].map(|slot| self.slot(glb, slot?));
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
        self.add_extensions(glb, material, &mut object);
        let is_own = id.is_some_and(|id| !id.is_built_in() && self.assets.source(id).is_none());
        let record = AssetRecord { role: is_own.then_some(AssetRole::Own), ..AssetRecord::of(id.unwrap_or_default()) };
        self.add_extras(&mut object, record);
        *self.materials.entry(id).or_insert(glb.push("materials", &object))
    }

    fn add_extensions(&mut self, glb: &mut Glb, material: &Material, object: &mut Value) {
        for extension in material_extensions(material) {
            let mut fields = Value::Object(extension.factors);
            for (key, slot) in extension.textures {
                let Some(mut info) = self.slot(glb, slot) else { continue };
                if key == COAT_NORMALS {
                    // glTF takes the coat's tangents from the base's normal texture, so there must be one, if only a flat one.
                    if object.get("normalTexture").is_none() {
                        object["normalTexture"] = info.clone();
                        object["normalTexture"]["scale"] = 0.into();
                    }
                    info["scale"] = number(material.clearcoat_normal_scale);
                }
                fields[key] = info;
            }
            glb.extend(object, extension.name, fields);
        }
    }

    /// Notes the variants that are not in the file.
    pub fn note_lost_variants(&self, warnings: &mut ExportWarnings) {
        if self.order.iter().filter_map(|&id| self.assets.mesh(id)).any(|mesh| !mesh.variants.is_empty()) {
            warnings.note_about_scene("models are written with their chosen material variants, and without the others");
        }
    }

    fn slot(&mut self, glb: &mut Glb, slot: TextureSlot) -> Option<Value> {
        let mut info = json!({"index": self.texture(glb, slot.texture)?, "texCoord": slot.uv_set.min(1)});
        if (slot.offset, slot.rotation, slot.scale) != ([0.0; 2], 0.0, [1.0; 2]) {
            let transform = json!({"offset": numbers(slot.offset), "rotation": number(slot.rotation), "scale": numbers(slot.scale)});
            glb.extend(&mut info, "KHR_texture_transform", transform);
        }
        Some(info)
    }

    pub fn texture(&mut self, glb: &mut Glb, id: AssetId) -> Option<usize> {
        let texture = self.assets.texture(id)?;
        if let Some(&index) = self.textures.get(&id) {
            return Some(index);
        }
        let source = *self.images.entry(texture.image.fingerprint()).or_insert_with(|| {
            let name = self.assets.name(id);
            if let Some(file) = texture.image.encoded() {
                return glb.image(name, file.mime_type, &file.bytes);
            }
            let file = self.encodings.image(&texture.image);
            glb.image(name, file.mime_type, &file.bytes)
        });
        let sampler = texture.sampler;
        let sampler = json!({
            "magFilter": FILTERS.code((sampler.magnify, None)),
            "minFilter": FILTERS.code((sampler.minify, sampler.mipmap)),
            "wrapS": WRAPS.code(sampler.wrap[0]),
            "wrapT": WRAPS.code(sampler.wrap[1]),
        });
        let mut object = json!({"source": source, "sampler": glb.push("samplers", &sampler)});
        let role = (texture.color_space == ColorSpace::Linear).then_some(AssetRole::Data);
        self.add_extras(&mut object, AssetRecord { role, ..AssetRecord::of(id) });
        Some(*self.textures.entry(id).or_insert(glb.push("textures", &object)))
    }
}
