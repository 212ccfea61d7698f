//! Writes the source of the layout checks. Each struct in a crate's `records.rs` is paired with the GLSL struct or
//! block of the same name, in that crate's shaders or else the renderer's, as vulkano-shaders renders it in Rust.
//! Every GLSL member must then have a field of its name at its offset, and the sizes must agree.
//!
//! A record that no shader declares, such as a vertex, must say "Not a GLSL block" in its comment. Members whose names
//! begin with `_` or `pad` are padding.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use vulkano::shader::spirv::{Decoration, Id, Instruction, Spirv};

use crate::{Result, Shader, entries};

const EXEMPTION: &str = "Not a GLSL block";

struct Block {
    members: Vec<String>,
    /// The stride of an array of it, if there is one.
    stride: Option<u32>,
}

pub fn generate(crates: &[PathBuf], shaders: &[Shader]) -> Result<String> {
    let modules = shaders.iter().map(|shader| Spirv::new(&shader.words)).collect::<std::result::Result<Vec<_>, _>>()?;
    let (mut source, mut calls, mut unmatched) = (String::new(), String::new(), Vec::new());
    let mut used = std::collections::BTreeSet::new();
    let files =
        crates.iter().flat_map(|folder| record_files(&folder.join("src")).into_iter().map(move |file| (folder, file)));
    for (number, (folder, file)) in files.enumerate() {
        let text = std::fs::read_to_string(&file)?;
        writeln!(source, "mod records_{number} {{\n{text}\npub fn check(report: &mut crate::Report) {{")?;
        let home = if folder.join("shaders").is_dir() { folder.clone() } else { folder.with_file_name("renderer") };
        for name in record_names(&text) {
            let own = (0..shaders.len()).filter(|&index| shaders[index].output.starts_with(&home));
            // One shader for each distinct declaration is enough.
            let mut twins: Vec<(usize, Block)> =
                own.filter_map(|index| Some((index, find_block(&modules[index], name)?))).collect();
            twins.sort_by_key(|(_, block)| (block.members.clone(), block.stride));
            twins.dedup_by_key(|(_, block)| (block.members.clone(), block.stride));
            if twins.is_empty() {
                unmatched.push(format!("{name} in {}", file.display()));
            }
            for (index, Block { members, stride }) in twins {
                used.insert(index);
                let members = members.iter().map(|member| format!("r#{member}")).collect::<Vec<_>>().join(", ");
                writeln!(source, "compare!(report, {name}, crate::shader_{index}::{name}, {stride:?}, [{members}]);")?;
            }
        }
        writeln!(source, "}}\n}}")?;
        writeln!(calls, "records_{number}::check(report);")?;
    }
    if !unmatched.is_empty() {
        let list = unmatched.join("\n  ");
        return Err(format!("no shader declares these records, and they don't say \"{EXEMPTION}\":\n  {list}").into());
    }
    for index in used {
        writeln!(source, "mod shader_{index} {{ vulkano_shaders::shader! {{ bytes: {:?} }} }}", shaders[index].output)?;
    }
    Ok(format!("{source}fn check_all(report: &mut Report) {{\n{calls}}}\n"))
}

fn record_files(path: &Path) -> Vec<PathBuf> {
    if path.ends_with("records.rs") {
        vec![path.to_owned()]
    } else {
        entries(path).iter().flat_map(|entry| record_files(entry)).collect()
    }
}

/// The `#[repr(C)]` structs of a file that rustfmt has laid out, but for the exempt ones.
fn record_names(text: &str) -> Vec<&str> {
    let (mut names, mut is_record, mut is_exempt) = (Vec::new(), false, false);
    for line in text.lines() {
        is_record |= line.starts_with("#[repr(C");
        is_exempt |= line.contains(EXEMPTION);
        if !line.starts_with(['/', '#', ' ']) {
            let name = line.split_once("struct ").and_then(|(_, rest)| rest.split([' ', '(']).next());
            names.extend(name.filter(|_| is_record && !is_exempt));
            (is_record, is_exempt) = (false, false);
        }
    }
    names
}

fn find_block(spirv: &Spirv, wanted: &str) -> Option<Block> {
    let is_offset = |decoration: &Instruction| {
        matches!(decoration, Instruction::MemberDecorate { decoration: Decoration::Offset { .. }, .. })
    };
    // A struct that is also used for local variables appears twice, once with no layout.
    let id = spirv.names().iter().find_map(|instruction| match instruction {
        Instruction::Name { target, name } if name == wanted => {
            spirv.id(*target).members().first()?.decorations().iter().any(is_offset).then_some(*target)
        }
        _ => None,
    })?;
    let names = spirv.id(id).members().iter().flat_map(|member| member.names());
    let members = names.filter_map(|instruction| match instruction {
        Instruction::MemberName { name, .. } if !name.starts_with('_') && !name.starts_with("pad") => {
            Some(name.clone())
        }
        _ => None,
    });
    Some(Block { members: members.collect(), stride: array_stride(spirv, id) })
}

fn array_stride(spirv: &Spirv, element: Id) -> Option<u32> {
    let arrays = spirv.types().iter().filter_map(|instruction| match *instruction {
        Instruction::TypeArray { result_id, element_type, .. }
        | Instruction::TypeRuntimeArray { result_id, element_type } => (element_type == element).then_some(result_id),
        _ => None,
    });
    arrays.flat_map(|array| spirv.id(array).decorations()).find_map(|instruction| match *instruction {
        Instruction::Decorate { decoration: Decoration::ArrayStride { array_stride }, .. } => Some(array_stride),
        _ => None,
    })
}
