//! Materials. The library gives each program's shader in physical terms; what it leaves open is settled as Blender
//! does. Above all, a texture takes the place of its colour or number, and is not multiplied by it.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use glam::{Affine2, Vec2, Vec3};
use maquette_assets::{AlphaMode, AssetId, ColorSpace, Material, Sampler, Texture, TextureSlot, Wrap};
use ufbx::{MaterialMap, ShaderType};

use super::file_search::FileSearch;
use super::images::{ChannelSource, Images, NamedImage};
use super::numbers::{vec3, vec4};
use super::{Import, name_of};
use crate::error::{At, Flaw, Read};

const RED: usize = 0;
const ALPHA: usize = 3;

/// The asset for each material that a mesh has, by the library's number for it.
pub type MaterialIds = HashMap<u32, AssetId>;

/// The textures of a material that we have a use for.
struct UsedTextures<'a> {
    color: Option<&'a ufbx::Texture>,
    opacity: Option<&'a ufbx::Texture>,
    roughness: Option<&'a ufbx::Texture>,
    glossiness: Option<&'a ufbx::Texture>,
    metal: Option<&'a ufbx::Texture>,
    normal: Option<&'a ufbx::Texture>,
    occlusion: Option<&'a ufbx::Texture>,
    emission: Option<&'a ufbx::Texture>,
}

impl<'a> UsedTextures<'a> {
    fn of(ufbx::Material { pbr, fbx, .. }: &'a ufbx::Material) -> Self {
        let first = |maps: &[&'a MaterialMap]| {
            let mut enabled = maps.iter().filter(|map| map.texture_enabled);
            enabled.find_map(|map| file_texture(map.texture.as_ref()?))
        };
        Self {
            color: first(&[&pbr.base_color, &fbx.diffuse_color]),
            opacity: first(&[&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor]),
            roughness: first(&[&pbr.roughness]),
            glossiness: first(&[&pbr.glossiness]),
            metal: first(&[&pbr.metalness]),
            normal: first(&[&pbr.normal_map, &fbx.normal_map, &fbx.bump]),
            occlusion: first(&[&pbr.ambient_occlusion]),
            emission: first(&[&pbr.emission_color]),
        }
    }

    fn image_numbers(&self) -> impl Iterator<Item = u32> + use<'a> {
        let Self { color, opacity, roughness, glossiness, metal, normal, occlusion, emission } = *self;
        let all = [color, opacity, roughness, glossiness, metal, normal, occlusion, emission];
        all.into_iter().flatten().map(|texture| texture.file_index)
    }
}

/// The texture itself, or the first image of a layered one or of a shader graph.
fn file_texture(texture: &ufbx::Texture) -> Option<&ufbx::Texture> {
    (&texture.file_textures).into_iter().find(|texture| texture.has_file)
}

struct MaterialReader<'a, 'b> {
    import: &'b mut Import<'a>,
    images: Images,
    textures: HashMap<(String, u128, Sampler, ColorSpace), AssetId>,
    /// The names that meshes give to their second set of texture coordinates, and none to its first.
    second_uv_sets: HashSet<&'a str>,
}

pub fn add_all(import: &mut Import, search: &FileSearch) -> Read<MaterialIds> {
    let scene = import.scene;
    // A list of materials often serves many models.
    let of_nodes = (&scene.nodes).into_iter().flat_map(|node| &node.materials);
    let in_use = BTreeSet::from_iter(of_nodes.map(|material| material.element.typed_id));
    let materials = Vec::from_iter(in_use.into_iter().map(|number| &scene.materials[number as usize]));

    let numbers = materials.iter().flat_map(|material| UsedTextures::of(material).image_numbers()).collect();
    let images = Images::read(import, numbers, search)?;
    let set_names = |set: usize| {
        let sets = (&scene.meshes).into_iter().filter_map(|mesh| mesh.uv_sets.get(set));
        sets.map(|set| &*set.name).collect::<HashSet<_>>()
    };
    let second_uv_sets = set_names(1).difference(&set_names(0)).copied().collect();

    let mut reader = MaterialReader { import, images, textures: HashMap::default(), second_uv_sets };
    let mut ids = MaterialIds::default();
    for described in materials {
        reader.import.advance(0.7)?;
        let name = material_name(described);
        let material = reader.read(described).at(format_args!("material {name}"))?;
        ids.insert(described.element.typed_id, reader.import.add_asset(name, material));
    }
    Ok(ids)
}

pub fn material_name(material: &ufbx::Material) -> &str {
    name_of(&material.element).unwrap_or("Material")
}

impl MaterialReader<'_, '_> {
    fn read(&mut self, described: &ufbx::Material) -> Read<Material> {
        let used = UsedTextures::of(described);
        self.warn_of_other_textures(described, &used);
        let mut material = untextured(described);
        self.add_color(&mut material, &used)?;
        self.add_roughness_and_metal(&mut material, &used)?;
        self.add_normals(&mut material, &used);
        material.occlusion_texture = used.occlusion.and_then(|texture| self.plain_slot(texture, ColorSpace::Linear));
        material.emissive_texture = used.emission.and_then(|texture| self.plain_slot(texture, ColorSpace::Srgb));
        if material.emissive_texture.is_some() {
            material.emissive_color = [1.0; 3];
        }
        maquette_scene::file::check_material(&material).map_err(Flaw::from)?;
        Ok(material)
    }

    fn warn_of_other_textures(&mut self, described: &ufbx::Material, used: &UsedTextures) {
        for given in &described.textures {
            let file = file_texture(&given.texture);
            if given.texture.file_textures.len() > 1 {
                self.import.warn("of a texture that mixes several images, only the first is used");
            }
            if file.is_some_and(|file| used.image_numbers().all(|number| number != file.file_index)) {
                self.import.warn(format!("textures for {:.60} are left out", &*given.material_prop));
            } else if given.texture.type_ == ufbx::TextureType::Procedural {
                self.import.warn("procedural textures are left out; bake them to images");
            }
        }
    }

    /// The texture, if its image could be read.
    fn readable<'t>(&self, texture: Option<&'t ufbx::Texture>) -> Option<&'t ufbx::Texture> {
        texture.filter(|texture| self.images.get(texture.file_index).is_some())
    }

    fn add_color(&mut self, material: &mut Material, used: &UsedTextures) -> Read<()> {
        let color = self.readable(used.color);
        if color.is_some() {
            material.base_color[..3].fill(1.0);
        }
        let Some(opacity) = self.readable(used.opacity) else {
            material.base_color_texture = color.and_then(|texture| self.plain_slot(texture, ColorSpace::Srgb));
            return Ok(());
        };

        material.base_color[ALPHA] = 1.0;
        let has_alpha = self.images.traits(opacity.file_index).has_alpha;
        let image = if color.is_some_and(|color| color.file_index == opacity.file_index) {
            self.images.get(opacity.file_index).expect("it is readable").clone()
        } else {
            let of_color =
                |channel| color.map_or(ChannelSource::Full, |c| ChannelSource::Copied(c.file_index, channel));
            let alpha = ChannelSource::Copied(opacity.file_index, if has_alpha { ALPHA } else { RED });
            self.images.pack([of_color(0), of_color(1), of_color(2), alpha], self.import.budget)?
        };
        material.alpha_mode = self.images.alpha_mode(&image);
        material.base_color_texture = Some(self.slot(&image, color.unwrap_or(opacity), ColorSpace::Srgb));
        Ok(())
    }

    fn add_roughness_and_metal(&mut self, material: &mut Material, used: &UsedTextures) -> Read<()> {
        let [roughness, glossiness, metal] = [used.roughness, used.glossiness, used.metal].map(|t| self.readable(t));
        let Some(placed_as) = roughness.or(glossiness).or(metal) else { return Ok(()) };
        let green = match (roughness, glossiness) {
            (Some(texture), _) => ChannelSource::Copied(texture.file_index, 1),
            (None, Some(texture)) => ChannelSource::Inverted(texture.file_index, 1),
            (None, None) => ChannelSource::Full,
        };
        // Each from its own channel, which suits grey images and one that is packed already.
        let blue = metal.map_or(ChannelSource::Full, |texture| ChannelSource::Copied(texture.file_index, 2));
        if green != ChannelSource::Full {
            material.roughness = 1.0;
        }
        if blue != ChannelSource::Full {
            material.metallic = 1.0;
        }
        let image = self.images.pack([ChannelSource::Full, green, blue, ChannelSource::Full], self.import.budget)?;
        material.metallic_roughness_texture = Some(self.slot(&image, placed_as, ColorSpace::Linear));
        Ok(())
    }

    fn add_normals(&mut self, material: &mut Material, used: &UsedTextures) {
        let Some(texture) = self.readable(used.normal) else { return };
        // Both formats have one place for maps of normals and maps of heights.
        if self.images.traits(texture.file_index).is_grey {
            self.import.warn("bump maps that hold heights are left out; bake them to normal maps");
            return;
        }
        material.normal_texture = self.plain_slot(texture, ColorSpace::Linear);
        material.normal_scale = number_in(&texture.element, "bm").unwrap_or(1.0);
    }

    fn plain_slot(&mut self, texture: &ufbx::Texture, color_space: ColorSpace) -> Option<TextureSlot> {
        let image = self.images.get(texture.file_index)?.clone();
        Some(self.slot(&image, texture, color_space))
    }

    /// A use of `image` that lies on the mesh as `placed_as` does.
    fn slot(&mut self, image: &NamedImage, placed_as: &ufbx::Texture, color_space: ColorSpace) -> TextureSlot {
        let is_clamped = number_in(&placed_as.element, "clamp") == Some(1.0);
        let wrap = [placed_as.wrap_u, placed_as.wrap_v]
            .map(|mode| if is_clamped || mode == ufbx::WrapMode::Clamp { Wrap::ClampToEdge } else { Wrap::Repeat });
        let sampler = Sampler { wrap, ..Sampler::default() };
        let key = (image.name.clone(), image.image.fingerprint(), sampler, color_space);
        let texture = *self.textures.entry(key).or_insert_with(|| {
            self.import.add_asset(&image.name, Texture::new(image.image.clone(), sampler, color_space))
        });

        // An OBJ's options `-s` and `-o`, or else FBX's transform.
        let transform = &placed_as.uv_transform;
        let option = |name| placed_as.element.props.find_prop(name).map(|prop| vec4(prop.value_vec4).truncate());
        let scale = option("s").unwrap_or(vec3(transform.scale)).truncate();
        let scale = Vec2::select(scale.cmpeq(Vec2::ZERO), Vec2::ONE, scale);
        let shift = option("o").unwrap_or(vec3(transform.translation)).truncate();
        let rotation = 2.0 * transform.rotation.z.atan2(transform.rotation.w) as f32;
        // The file's V runs up the image and ours down, so our origin is its (0, 1).
        let origin = Affine2::from_scale_angle_translation(scale, rotation, shift).transform_point2(Vec2::Y);
        TextureSlot {
            uv_set: self.second_uv_sets.contains(&*placed_as.uv_set).into(),
            offset: [origin.x, 1.0 - origin.y],
            rotation,
            scale: scale.into(),
            ..TextureSlot::new(texture)
        }
    }
}

/// The material that the colours and numbers alone give.
fn untextured(described: &ufbx::Material) -> Material {
    let (pbr, plain) = (&described.pbr, Material::default());
    let color = color_of(&pbr.base_color)
        .map_or(Vec3::from_slice(&plain.base_color), |color| color * number_of(&pbr.base_factor).unwrap_or(1.0));
    let alpha = opacity(described).clamp(0.0, 1.0);
    let emission = color_of(&pbr.emission_color).unwrap_or(Vec3::ZERO);
    let brightest = emission.max_element().max(1.0);
    Material {
        base_color: color.clamp(Vec3::ZERO, Vec3::ONE).extend(alpha).into(),
        alpha_mode: if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
        metallic: number_of(&pbr.metalness).unwrap_or(0.0).clamp(0.0, 1.0),
        roughness: roughness(described).unwrap_or(plain.roughness).clamp(0.0, 1.0),
        emissive_color: (emission / brightest).into(),
        emissive_strength: brightest * number_of(&pbr.emission_factor).unwrap_or(1.0).max(0.0),
        double_sided: described.features.double_sided.enabled,
        unlit: described.features.unlit.enabled,
        ..plain
    }
}

fn roughness(described: &ufbx::Material) -> Option<f32> {
    // An OBJ's shininess goes up to 1000, where the library takes it to end at 100.
    if described.shader_type == ShaderType::WavefrontMtl && number_in(&described.element, "Pr").is_none() {
        return number_in(&described.element, "Ns").map(|shininess| 1.0 - (shininess.max(0.0) / 1000.0).sqrt());
    }
    number_of(&described.pbr.roughness)
}

fn opacity(described: &ufbx::Material) -> f32 {
    let stated = color_of(&described.pbr.opacity).map(|opacity| opacity.x);
    if let Some(opacity) = stated.or_else(|| number_in(&described.element, "Opacity")) {
        return opacity;
    }
    let fbx = &described.fbx;
    let tint = color_of(&fbx.transparency_color).map_or(1.0, |color| color.element_sum() / 3.0);
    let transparency =
        number_in(&described.element, "Tr").or(number_of(&fbx.transparency_factor)).unwrap_or(0.0) * tint;
    // Exporters disagree on which end is clear, and nobody means a material to be invisible.
    if transparency < 1.0 { 1.0 - transparency } else { 1.0 }
}

fn number_of(map: &MaterialMap) -> Option<f32> {
    map.has_value.then_some(map.value_vec4.x as f32)
}

fn color_of(map: &MaterialMap) -> Option<Vec3> {
    map.has_value.then(|| vec4(map.value_vec4).truncate().max(Vec3::ZERO))
}

fn number_in(element: &ufbx::Element, name: &str) -> Option<f32> {
    element.props.find_prop(name).map(|prop| prop.value_vec4.x as f32)
}
