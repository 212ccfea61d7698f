//! From a file's bytes to ufbx's scene: what we ask of that library, and its errors in our words.
//!
//! It is given bytes and never opens a file, so all that is read keeps to the limits and is watched.

use std::borrow::Cow;

use memchr::memmem;
use ufbx::{ErrorType, LoadOpts, ProgressResult};

use super::file_search::FileSearch;
use super::obj_text;
use super::text::plain_text;
use crate::error::{Flaw, Read, refuse};
use crate::limits::DecodeBudget;
use crate::{InterchangeError, Reading, other_formats};

const BINARY_MAGIC: &[u8] = b"Kaydara FBX Binary";
/// The header, which names the program that wrote the file, lies within this many bytes.
const HEADER_BYTES: usize = 4096;
/// The share of the progress bar that parsing takes.
const PARSING_SHARE: f32 = 0.4;

/// How much of a file is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Everything,
    /// Enough to tell which other files it names.
    Materials,
}

enum Syntax<'a> {
    Fbx,
    Obj { materials: &'a [u8] },
}

pub struct ParsedFile<'a> {
    pub scene: ufbx::SceneRoot,
    pub budget: DecodeBudget,
    pub search: FileSearch<'a>,
    pub warnings: Vec<String>,
}

pub fn fbx<'a>(reading: &'a Reading<'a>, extent: Extent) -> Result<ParsedFile<'a>, InterchangeError> {
    let bytes = reading.bytes()?;
    let budget = DecodeBudget::default();
    budget.earn(bytes.len());
    let parse = || {
        refuse_what_is_no_model(&bytes)?;
        let is_binary = bytes.starts_with(BINARY_MAGIC);
        let contents = if is_binary { Cow::Borrowed(&*bytes) } else { plain_text(&bytes)? };
        if !is_binary {
            require_whole_text(&contents)?;
        }
        load(&contents, Syntax::Fbx, extent, reading, &budget)
    };
    let scene = parse().map_err(|flaw| flaw.in_file(reading.path()))?;
    Ok(ParsedFile { scene, budget, search: FileSearch::around(reading), warnings: Vec::new() })
}

pub fn obj<'a>(reading: &'a Reading<'a>, extent: Extent) -> Result<ParsedFile<'a>, InterchangeError> {
    let bytes = reading.bytes()?;
    let (mut search, mut warnings) = (FileSearch::around(reading), Vec::new());
    let budget = DecodeBudget::default();
    budget.earn(bytes.len());
    let mut parse = || {
        refuse_what_is_no_model(&bytes)?;
        let text = plain_text(&bytes)?;
        obj_text::require_whole(&text)?;
        let materials = obj_text::read_materials(&text, reading, &mut search, &budget, &mut warnings)?;
        let scene = match load(&text, Syntax::Obj { materials: &materials }, extent, reading, &budget) {
            // The library does not say where it stopped.
            Err(flaw @ Flaw::Content { .. }) => return Err(obj_text::first_bad_line(&text).unwrap_or(flaw)),
            outcome => outcome?,
        };
        if extent == Extent::Everything && scene.meshes.is_empty() {
            refuse!("it has no faces, so it is cut short or is not an OBJ model");
        }
        // The library marks a number that is too large just as it does one that a face may rightly leave out.
        if scene.meshes.iter().any(|mesh| has_gaps(mesh))
            && let Some(flaw) = obj_text::first_bad_line(&text)
        {
            return Err(flaw);
        }
        let mut in_use = (&scene.meshes).into_iter().flat_map(|mesh| &mesh.materials);
        let is_blank =
            |material: &ufbx::Material| material.element.props.props.is_empty() && material.textures.is_empty();
        // A list that could not be read has its warning already.
        if let Some(blank) = in_use.find(|material| is_blank(material)).filter(|_| warnings.is_empty()) {
            warnings
                .push(format!("no .mtl file describes the material {:.60}, so it is plain grey", &*blank.element.name));
        }
        Ok(scene)
    };
    let scene = parse().map_err(|flaw| flaw.in_file(reading.path()))?;
    Ok(ParsedFile { scene, budget, search, warnings })
}

fn has_gaps(mesh: &ufbx::Mesh) -> bool {
    let lists = [&mesh.vertex_indices, &mesh.vertex_uv.indices, &mesh.vertex_normal.indices];
    lists.iter().any(|indices| indices.contains(&u32::MAX))
}

fn refuse_what_is_no_model(bytes: &[u8]) -> Read<()> {
    if bytes.trim_ascii().is_empty() {
        refuse!("the file is empty");
    }
    other_formats::refuse_archive(bytes)
}

/// The library takes the end of a text for the end of every open block, and would give a part of the model.
fn require_whole_text(text: &[u8]) -> Read<()> {
    if memmem::find(text, b"FBXHeaderExtension").is_none() {
        refuse!("this is not an FBX file");
    }
    // It also takes a zero byte for the end. Some exporters pad the file with those.
    if memchr::memchr(0, text).is_some_and(|first| text[first..].iter().any(|&byte| byte != 0)) {
        refuse!("the file is damaged: its text has a zero byte in it; export it again");
    }
    let mut open_blocks = 0_isize;
    let mut bytes = text.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'{' => open_blocks += 1,
            b'}' => open_blocks -= 1,
            // Braces in names and in comments don't count.
            b'"' => _ = bytes.find(|&&byte| byte == b'"'),
            b';' => _ = bytes.find(|&&byte| byte == b'\n'),
            _ => {}
        }
    }
    // The connections, which put the objects into the scene, come after them.
    if open_blocks > 0 || memmem::rfind(text, b"Connections:").is_none() {
        refuse!("the file is cut short");
    }
    Ok(())
}

fn fbx_options<'a>(contents: &[u8]) -> LoadOpts<'a> {
    // Blender writes meshes in metres, and scales its top nodes by 100 to suit a file in centimetres. Others write
    // meshes in the file's unit. Undoing each in its own way leaves nodes with the scale that the artist gave them.
    let header = &contents[..contents.len().min(HEADER_BYTES)];
    let space_conversion = match memmem::find(header, b"Blender (stable FBX IO)") {
        Some(_) => ufbx::SpaceConversion::AdjustTransforms,
        None => ufbx::SpaceConversion::ModifyGeometry,
    };
    let y_up = ufbx::CoordinateAxes::right_handed_y_up();
    LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_unit_meters: 1.0,
        target_axes: y_up,
        target_camera_axes: y_up,
        target_light_axes: y_up,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        space_conversion,
        // An entity has one plain transform. What FBX has besides goes into the mesh, or else into an extra node.
        pivot_handling: ufbx::PivotHandling::AdjustToRotationPivot,
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        ..LoadOpts::default()
    }
}

/// An allocator that fails rather than pass the limit.
pub fn allocator_within(budget: &DecodeBudget) -> ufbx::AllocatorOpts {
    // Zero would mean no limit.
    let memory_limit = usize::try_from(budget.left()).unwrap_or(usize::MAX).max(1);
    ufbx::AllocatorOpts { memory_limit, ..ufbx::AllocatorOpts::default() }
}

fn load(
    contents: &[u8],
    syntax: Syntax,
    extent: Extent,
    reading: &Reading,
    budget: &DecodeBudget,
) -> Read<ufbx::SceneRoot> {
    let progress = reading.progress();
    let mut report = |state: &ufbx::Progress| {
        progress.set_fraction(PARSING_SHARE * (state.bytes_read as f32 / contents.len() as f32).min(1.0));
        if progress.is_cancelled() { ProgressResult::Cancel } else { ProgressResult::Continue }
    };
    let options = match syntax {
        Syntax::Fbx => fbx_options(contents),
        Syntax::Obj { materials } => LoadOpts {
            file_format: ufbx::FileFormat::Obj,
            obj_mtl_data: materials.into(),
            index_error_handling: ufbx::IndexErrorHandling::NoIndex,
            ..LoadOpts::default()
        },
    };
    let options = LoadOpts {
        ignore_geometry: extent == Extent::Materials,
        ignore_animation: extent == Extent::Materials,
        generate_missing_normals: true,
        temp_allocator: allocator_within(budget),
        result_allocator: allocator_within(budget),
        progress_cb: ufbx::ProgressCb::Mut(&mut report),
        ..options
    };
    ufbx::load_memory(contents, options).map_err(|error| explain(&error, budget))
}

pub fn explain(error: &ufbx::Error, budget: &DecodeBudget) -> Flaw {
    match error.type_ {
        ErrorType::Cancelled => Flaw::Cancelled,
        ErrorType::TruncatedFile | ErrorType::EmptyFile => Flaw::new("the file is cut short"),
        ErrorType::MemoryLimit | ErrorType::AllocationLimit | ErrorType::OutOfMemory => Flaw::new(format_args!(
            "it would pass the limit of {} MiB decoded for a file of this size",
            budget.left() >> 20
        )),
        ErrorType::UnsupportedVersion => Flaw::new("this version of FBX can't be read; export it as FBX 2020"),
        ErrorType::Unknown if error.description == "Failed to load" => {
            Flaw::new("the file is damaged or cut short; export it again")
        }
        _ => Flaw::new(format_args!("the file is damaged or cut short ({}); export it again", error.description)),
    }
}
