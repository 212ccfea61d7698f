//! The outside of a glTF file: the `.glb` envelope, the version, and the extensions that it needs.

use serde::de::DeserializeOwned;

use super::schema::{Document, Header};
use crate::error::{At, Flaw, Read, refuse};
use crate::input::{json_text, parse_json};
use crate::{other_formats, parallel};

pub const MAGIC: &[u8; 4] = b"glTF";
pub const JSON_CHUNK: &[u8; 4] = b"JSON";
pub const BINARY_CHUNK: &[u8; 4] = b"BIN\0";

const UPGRADE: &str = "Export it again, or convert glTF 1 with `npx gltf-pipeline -i FILE -o model.glb`";

const TEXT_WORTH_A_THREAD: usize = 1 << 20;

const SUPPORTED: [&str; 19] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// Parses a `.gltf` or a `.glb`, whatever its name says, into its JSON and its binary chunk.
pub fn parse<'a>(bytes: &'a [u8], warnings: &mut Vec<String>) -> Read<(Document, Option<&'a [u8]>)> {
    other_formats::refuse_archive(bytes)?;
    let (json, binary) = if bytes.starts_with(MAGIC) { split_chunks(bytes)? } else { (bytes, None) };
    let text = json_text(json)?;
    // Side by side, since each is a pass over all the text. A file of another version is refused as that.
    let (header, document) =
        parallel::join(text.len() > TEXT_WORTH_A_THREAD, || parse_leniently(&text), || parse_leniently(&text));
    let mut ignored = agree(&header?)?;
    let document: Document = document?;
    // We write these for other programs. Our record has the colliders themselves.
    if document.is_as_we_wrote_it() && document.scene_record().is_some() {
        ignored.retain(|name| !name.starts_with("OMI_physics_"));
    }
    warnings
        .extend(ignored.iter().map(|name| format!("the optional extension {name} is not supported and was ignored")));
    Ok((document, binary))
}

/// Of a key that an object has twice the last value counts, as glTF says.
fn parse_leniently<T: DeserializeOwned>(text: &str) -> Read<T> {
    match parse_json(text) {
        // A tree of values forgets the earlier one, but is too slow to be the usual way.
        Err(Flaw::Content { cause, .. }) if cause.starts_with("duplicate field") => {
            let tree: serde_json::Value = parse_json(text)?;
            T::deserialize(tree).map_err(|error| Flaw::new(format_args!("{:.300}", error.to_string())))
        }
        parsed => parsed,
    }
}

fn split_chunks(bytes: &[u8]) -> Read<(&[u8], Option<&[u8]>)> {
    let number = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let (Some(version), Some(length)) = (number(bytes, 4), number(bytes, 8)) else {
        refuse!("the file is cut short within its header");
    };
    if version != 2 {
        refuse!("this is binary glTF version {version}; only version 2 can be read. {UPGRADE}");
    }
    let Some(mut rest) = bytes.get(12..length) else {
        refuse!("the file is cut short: its header gives {length} bytes, but it has {}", bytes.len());
    };
    let (mut json, mut binary) = (None, None);
    while let (Some(size), Some(kind)) = (number(rest, 0), rest.get(4..8)) {
        let Some((chunk, after)) = rest[8..].split_at_checked(size) else {
            refuse!("the chunk at byte {} is cut short: it should have {size} bytes", length - rest.len());
        };
        json = json.or((kind == JSON_CHUNK).then_some(chunk));
        binary = binary.or((kind == BINARY_CHUNK).then_some(chunk));
        rest = after;
    }
    match json {
        Some(json) => Ok((json, binary)),
        None => refuse!("the file has no JSON chunk"),
    }
}

/// Refuses a file that we can't read, and gives the optional extensions that we don't know.
fn agree(header: &Header) -> Read<Vec<String>> {
    let Some(asset) = &header.asset else { refuse!("this is not glTF: it has no `asset`") };
    let version = asset.version.as_str().map_or_else(|| asset.version.to_string(), str::to_owned);
    if version.split('.').next() != Some("2") {
        refuse!("this is glTF {version}; only glTF 2 can be read. {UPGRADE}");
    }
    if let Some(least) = asset.min_version.as_ref().filter(|least| *least != "2.0") {
        refuse!("it needs glTF {least}; only 2.0 can be read");
    }
    let unknown = |names: &[String]| -> Vec<_> {
        names.iter().filter(|name| !SUPPORTED.contains(&name.as_str())).take(32).cloned().collect()
    };
    let required = unknown(&header.extensions_required);
    if !required.is_empty() {
        let cause = format!("it can't be read without {}, which is not supported", required.join(" and "));
        return Err(Flaw::new(cause)).at("extensionsRequired");
    }
    Ok(unknown(&header.extensions_used))
}
