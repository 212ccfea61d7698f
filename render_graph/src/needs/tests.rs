//! Holds the lists of needs against the workspace's shaders and formats, and against devices that fall short.

use std::fs;
use std::path::{Path, PathBuf};

use vulkano::descriptor_set::layout::DescriptorType;
use vulkano::shader::spirv::{Capability, ExecutionMode, ExecutionModel, Instruction, Spirv, bytes_to_words};
use vulkano::shader::{EntryPointInfo, reflect};

use super::*;
use crate::{Gpu, GpuOptions};

/// The shaders that run only where the device has more than is required. The code that runs each must ask first.
const GUARDED_SHADERS: &[(&str, &[Extra])] = &[
    ("enqueue.comp", &[COMPUTE_RASTERISER]),
    ("raster.comp", &[COMPUTE_RASTERISER]),
    ("raster_textured.comp", &[COMPUTE_RASTERISER, TEXTURE_ARRAY]),
    ("resolve_textured.comp", &[COMPUTE_RASTERISER, TEXTURE_ARRAY]),
    ("show_samples.frag", &[COMPUTE_RASTERISER]),
];

/// The files with this extension in a folder of each crate, and below it.
fn workspace_files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut waiting = Vec::from_iter(entries(workspace).map(|member| member.join(folder)));
    let mut files = Vec::new();
    while let Some(path) = waiting.pop() {
        waiting.extend(entries(&path));
        if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    files
}

struct Shader {
    name: String,
    code: Spirv,
    entry: EntryPointInfo,
    /// What it may count on.
    features: DeviceFeatures,
    subgroup_operations: SubgroupFeatures,
}

fn shaders() -> Vec<Shader> {
    let shaders = Vec::from_iter(workspace_files("shaders", "spv").iter().map(|path| Shader::read(path)));
    assert!(shaders.len() > 50, "the shaders were not found");
    shaders
}

impl Shader {
    fn read(path: &Path) -> Self {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let code = Spirv::new(&bytes_to_words(&fs::read(path).unwrap()).unwrap()).unwrap();
        let (_, entry) = reflect::entry_points(&code).next().unwrap();
        let (mut features, mut subgroup_operations) = (FEATURES, SUBGROUP_OPERATIONS);
        for extra in GUARDED_SHADERS.iter().filter(|(guarded, _)| *guarded == name).flat_map(|(_, extras)| *extras) {
            features |= extra.features;
            subgroup_operations |= extra.subgroup_operations;
        }
        if entry.execution_model != ExecutionModel::GLCompute {
            subgroup_operations = SubgroupFeatures::empty();
        }
        Self { name, code, entry, features, subgroup_operations }
    }

    /// By the table of capabilities in Vulkan's specification.
    fn may_use(&self, capability: Capability) -> bool {
        use Capability::*;
        let has = |operations| self.subgroup_operations.contains(operations);
        match capability {
            Shader | ImageQuery | DerivativeControl | StorageImageExtendedFormats | ShaderNonUniform => true,
            GroupNonUniform => has(SubgroupFeatures::BASIC),
            GroupNonUniformVote => has(SubgroupFeatures::VOTE),
            GroupNonUniformBallot => has(SubgroupFeatures::BALLOT),
            GroupNonUniformShuffle => has(SubgroupFeatures::SHUFFLE),
            GroupNonUniformArithmetic => has(SubgroupFeatures::ARITHMETIC),
            Int64 => self.features.shader_int64,
            Int64Atomics => self.features.shader_buffer_int64_atomics,
            SampleRateShading => self.features.sample_rate_shading,
            SampledImageArrayNonUniformIndexing => self.features.shader_sampled_image_array_non_uniform_indexing,
            _ => false,
        }
    }

    /// How much it takes of one of the `LIMITS`.
    fn takes(&self, what: &str) -> u32 {
        use DescriptorType::*;
        let bindings = &self.entry.descriptor_binding_requirements;
        let kinds: &[DescriptorType] = match what {
            "descriptor sets" => return bindings.keys().map(|(set, _)| set + 1).max().unwrap_or(0),
            "threads in a workgroup" => return self.threads(),
            "storage buffers" => &[StorageBuffer],
            "uniform buffers" => &[UniformBuffer],
            "storage images" => &[StorageImage],
            "sampled images" => &[SampledImage, CombinedImageSampler],
            "samplers" => &[Sampler, CombinedImageSampler],
            _ => panic!("nothing counts {what}"),
        };
        let of_kind = bindings.values().filter(|binding| kinds.contains(&binding.descriptor_types[0]));
        let counts = of_kind.map(|binding| binding.descriptor_count.expect("no array is unbounded"));
        // The renderer holds the length of its array of textures against the device's limits itself.
        let has_texture_array = self.features.contains(&TEXTURE_ARRAY.features);
        counts.filter(|&count| count == 1 || !has_texture_array).sum()
    }

    fn threads(&self) -> u32 {
        let constant = |id| match self.code.id(id).instruction() {
            Instruction::Constant { value, .. } => value[0],
            other => panic!("{} has a workgroup of {other:?}", self.name),
        };
        let size = |instruction: &Instruction| match *instruction {
            Instruction::ExecutionModeId { mode: ExecutionMode::LocalSizeId { x_size, y_size, z_size }, .. } => {
                Some(constant(x_size) * constant(y_size) * constant(z_size))
            }
            _ => None,
        };
        let threads = self.code.execution_modes().iter().find_map(size);
        assert_eq!(threads.is_some(), self.entry.execution_model == ExecutionModel::GLCompute);
        threads.unwrap_or(0)
    }
}

#[test]
fn no_shader_needs_more_than_is_checked() {
    let mut unchecked = Vec::new();
    for shader in shaders() {
        let name = &shader.name;
        for instruction in shader.code.capabilities().iter().chain(shader.code.extensions()) {
            if !matches!(instruction, Instruction::Capability { capability } if shader.may_use(*capability)) {
                unchecked.push(format!("{name} has {instruction:?}"));
            }
        }
        for limit in LIMITS.iter().filter(|limit| shader.takes(limit.what) > limit.needed) {
            unchecked.push(format!("{name} takes {} {}", shader.takes(limit.what), limit.what));
        }
        for binding in shader.entry.descriptor_binding_requirements.values() {
            if binding.descriptors.values().any(|used| used.memory_write.contains(ShaderStages::VERTEX)) {
                unchecked.push(format!("{name} writes from a vertex shader"));
            }
            let is_stored = |&(format, uses): &(Format, FormatFeatures)| {
                binding.image_format == Some(format) && uses.contains(STORED)
            };
            if binding.descriptor_types[0] == DescriptorType::StorageImage && !IMAGE_FORMATS.iter().any(is_stored) {
                unchecked.push(format!("{name} stores to an image of {:?}", binding.image_format));
            }
        }
    }
    assert!(unchecked.is_empty(), "add these to needs/mod.rs, or do without them: {unchecked:#?}");
}

#[test]
fn no_format_is_used_that_is_not_checked() {
    let checked = IMAGE_FORMATS.iter().map(|(format, _)| format).chain(VERTEX_FORMATS);
    let checked = Vec::from_iter(checked.map(|format| format!("{format:?}")));
    // This crate names more, such as those that a window may have, but makes no image of its own.
    let sources = workspace_files("src", "rs").into_iter().filter(|path| !path.starts_with(env!("CARGO_MANIFEST_DIR")));
    let (mut uses, mut unchecked) = (0, Vec::new());
    for path in sources {
        for rest in fs::read_to_string(&path).unwrap().split("Format::").skip(1) {
            let name = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap();
            // Other types have the word in their names. A block format comes with its feature.
            if name.contains('_') && name == name.to_uppercase() && !name.starts_with("BC") {
                uses += 1;
                if !checked.iter().any(|format| format == name) {
                    unchecked.push(format!("{name} in {}", path.display()));
                }
            }
        }
    }
    assert!(uses > 15 && unchecked.is_empty(), "add these to needs/mod.rs: {unchecked:#?}");
}

fn present_offer() -> Offer {
    Offer::of(Gpu::new(GpuOptions::default()).unwrap().device().physical_device())
}

#[test]
fn a_device_that_falls_short_is_told_each_thing_that_it_lacks() {
    let mut offer = present_offer();
    assert_eq!(offer.lacks(), [""; 0]);
    offer.features.multi_draw_indirect = false;
    offer.properties.subgroup_supported_operations = Some(SUBGROUP_OPERATIONS - SubgroupFeatures::SHUFFLE);
    offer.properties.max_compute_work_group_invocations = 128;
    offer.format_gaps.push((Format::D32_SFLOAT, FormatFeatures::DEPTH_STENCIL_ATTACHMENT));
    let expected = [
        "multiDrawIndirect",
        "the subgroup operations SHUFFLE in compute shaders",
        "256 threads in a workgroup (it has 128)",
        "DEPTH_STENCIL_ATTACHMENT for D32_SFLOAT",
    ];
    assert_eq!(offer.lacks(), expected);

    offer.properties.subgroup_supported_stages = Some(ShaderStages::FRAGMENT);
    assert!(offer.lacks()[1].contains("BALLOT"));
    offer.version = Version::V1_2;
    assert_eq!(offer.lacks(), ["Vulkan 1.3 (it has 1.2.0)"]);
}

#[test]
fn a_device_with_only_what_is_required_is_taken_and_a_portable_one_needs_comparing_samplers() {
    let mut offer = present_offer();
    offer.features = FEATURES;
    offer.is_portability_subset = false;
    assert!(offer.lacks().is_empty() && offer.does_without().len() == EXTRAS.len());
    assert_eq!(offer.features_to_enable(), FEATURES);

    offer.is_portability_subset = true;
    assert_eq!(offer.lacks(), ["mutableComparisonSamplers"]);
    offer.features.mutable_comparison_samplers = true;
    assert!(offer.lacks().is_empty() && offer.features_to_enable().mutable_comparison_samplers);
}
