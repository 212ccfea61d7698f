//! `.mat` files.

use std::path::Path;

use maquette_assets::{AlphaMode, AssetKind, ColorSpace, Material, Sampler, Texture, TextureSlot};
use maquette_scene::Uuid;
use serde_json::{Value, json};

use super::fields::JsonFields;
use super::project::LuthProject;
use crate::asset_file::{AssetDraft, DraftName};
use crate::error::{At, Read, refuse};
use crate::gltf::export::{number, numbers};
use crate::input::read_json;
use crate::stamp::FileStamp;
use crate::{AssetFile, InterchangeError};

const LIT_SHADER: &str = "dce001da-6901-4c29-bfd5-0ba5df122c23";

/// Luth's number, a name and the colour space for each of [`Material::slots`].
const SLOTS: [(u32, &str, ColorSpace); 5] = [
    (0, "diffuse", ColorSpace::Srgb),
    (3, "metalness", ColorSpace::Linear),
    (2, "normal", ColorSpace::Linear),
    (6, "occlusion", ColorSpace::Linear),
    (7, "emissive", ColorSpace::Srgb),
];

/// A material and its textures. The material is the last item.
pub fn read(path: &Path, project: &LuthProject) -> Result<AssetFile, InterchangeError> {
    let mut stamps = vec![FileStamp::of(path)];
    let file = read_json(path)?;
    let (mut material, textures) = parse(JsonFields(&file)).map_err(|flaw| flaw.in_file(path))?;
    let (mut drafts, mut warnings) = (Vec::new(), Vec::new());
    for ((slot, texture), (_, name, color_space)) in material.slots_mut().into_iter().zip(textures).zip(SLOTS) {
        let Some((uuid, uv_set)) = texture else { continue };
        let image = project.require(uuid).map_err(|cause| format!("it is {uuid}, and {cause}")).and_then(|file| {
            let (stamp, image) = project.image(file);
            stamps.push(stamp);
            image
        });
        let image = image.map_err(|cause| warnings.push(format!("the {name} texture is left out: {cause}"))).ok();
        let asset = image.map(|image| Texture::new(image, Sampler::default(), color_space).into());
        *slot = Some(TextureSlot { uv_set, ..TextureSlot::new(AssetDraft::id(drafts.len())) });
        drafts.push(AssetDraft { kind: AssetKind::Texture, name: DraftName::Own(name.into()), asset });
    }
    drafts.push(AssetDraft::named_after_file("", material));
    Ok(AssetFile::new(path, drafts, stamps, warnings))
}

/// The UUID and the set of coordinates for each slot.
type SlotTextures = [Option<(Uuid, u8)>; 5];

fn parse(fields: JsonFields) -> Read<(Material, SlotTextures)> {
    if !fields.0.is_object() {
        refuse!("a material must be a JSON object");
    }
    let mut textures = SlotTextures::default();
    for (index, texture) in fields.0["textures"].as_array().into_iter().flatten().map(JsonFields).enumerate() {
        let mut read = || {
            let (kind, uuid) = (texture.integer("type", 0)?, texture.uuid("uuid")?);
            let slot = SLOTS.iter().position(|(known, ..)| *known == kind).filter(|_| !uuid.is_nil());
            if let (Some(slot), true) = (slot, texture.flag("useTexture", true)?) {
                textures[slot] = Some((uuid, (texture.integer("uv", 0)? == 1).into()));
            }
            Read::Ok(())
        };
        read().at_index("textures", index)?;
    }
    let old = JsonFields(&fields.0["uniforms"]);
    let glow = if textures[4].is_some() { 1.0 } else { 0.0 };
    let [red, green, blue, emissive_strength] = fields.array("emissive")?.unwrap_or([glow, glow, glow, 1.0]);
    let material = Material {
        base_color: fields.array("color")?.or(old.array("u_AlbedoColor")?).unwrap_or([1.0; 4]),
        metallic: fields.number("metalness", old.number("u_Metalness", 0.0)?)?.clamp(0.0, 1.0),
        roughness: fields.number("roughness", old.number("u_Roughness", 0.5)?)?.clamp(0.0, 1.0),
        emissive_color: [red, green, blue],
        emissive_strength,
        alpha_mode: match fields.integer("render_mode", 0)? {
            0 => AlphaMode::Opaque,
            1 => AlphaMode::Mask,
            _ => AlphaMode::Blend,
        },
        alpha_cutoff: fields.number("alpha_cutoff", 0.5)?,
        double_sided: fields.integer("cull_mode", 0)? != 0,
        ..Material::default()
    };
    maquette_scene::file::check_material(&material)?;
    Ok((material, textures))
}

/// A material as Luth writes it, given the UUID of each slot's texture.
pub fn to_json(material: &Material, textures: [Option<Uuid>; 5]) -> Value {
    let slots = material.slots().into_iter().zip(textures).zip(SLOTS).filter_map(|((slot, uuid), (kind, ..))| {
        Some(json!({"type": kind, "uuid": uuid?, "uv": slot?.uv_set, "useTexture": true}))
    });
    json!({
        "shader": LIT_SHADER,
        "color": numbers(material.base_color),
        "metalness": number(material.metallic),
        "roughness": number(material.roughness),
        "emissive": numbers(material.emissive_color.into_iter().chain([material.emissive_strength])),
        "render_mode": match material.alpha_mode {
            AlphaMode::Mask => 1,
            AlphaMode::Blend => 2,
            _ => 0,
        },
        "alpha_cutoff": number(material.alpha_cutoff),
        "alpha_from_diffuse": u8::from(material.alpha_mode != AlphaMode::Opaque),
        "cull_mode": if material.double_sided { 2 } else { 0 },
        "blend_src": 2,
        "blend_dst": 3,
        "textures": slots.collect::<Value>(),
        "uniforms": null,
    })
}
