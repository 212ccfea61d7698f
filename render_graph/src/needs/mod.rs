//! What a device must have, and what is used only where it is present.
//!
//! The tests beside this file read every shader and every format in the workspace, and fail on a need that is not here.

use vulkano::Version;
use vulkano::device::physical::{PhysicalDevice, SubgroupFeatures};
use vulkano::device::{DeviceFeatures, DeviceProperties};
use vulkano::format::{Format, FormatFeatures};
use vulkano::shader::ShaderStages;

const NO_FEATURES: DeviceFeatures = DeviceFeatures::empty();

const FEATURES: DeviceFeatures = DeviceFeatures {
    // The graph itself.
    dynamic_rendering: true,
    synchronization2: true,
    timeline_semaphore: true,
    robust_buffer_access: true,
    // Each attachment of a pipeline has its own `Blend`.
    independent_blend: true,
    // Culling writes the draw commands.
    draw_indirect_first_instance: true,
    multi_draw_indirect: true,
    // Fragment shaders write to buffers, as those of picks do.
    fragment_stores_and_atomics: true,
    // What `local_size` and `discard` compile to.
    maintenance4: true,
    shader_terminate_invocation: true,
    ..NO_FEATURES
};

/// Culling uses these in compute shaders. It works with subgroups of any size.
const SUBGROUP_OPERATIONS: SubgroupFeatures = SubgroupFeatures::BASIC
    .union(SubgroupFeatures::VOTE)
    .union(SubgroupFeatures::BALLOT)
    .union(SubgroupFeatures::SHUFFLE);

/// A driver on top of another API, such as MoltenVK, lists parts of plain Vulkan as features. Shadows need this one.
const PORTABILITY_FEATURES: DeviceFeatures = DeviceFeatures { mutable_comparison_samplers: true, ..NO_FEATURES };

/// Switched on where the device has them, for the sake of other programs' passes.
const COURTESIES: DeviceFeatures = DeviceFeatures {
    depth_bias_clamp: true,
    depth_clamp: true,
    draw_indirect_count: true,
    shader_demote_to_helper_invocation: true,
    shader_draw_parameters: true,
    wide_lines: true,
    // The rest of the portability subset, which other drivers have without saying so.
    constant_alpha_color_blend_factors: true,
    image_view_format_reinterpretation: true,
    image_view_format_swizzle: true,
    multisample_array_image: true,
    point_polygons: true,
    sampler_mip_lod_bias: true,
    shader_sample_rate_interpolation_functions: true,
    triangle_fans: true,
    vertex_attribute_access_beyond_stride: true,
    ..NO_FEATURES
};

/// Something that is used only after asking `Device::enabled_features`.
struct Extra {
    purpose: &'static str,
    features: DeviceFeatures,
    subgroup_operations: SubgroupFeatures,
}

impl Extra {
    const fn new(purpose: &'static str, features: DeviceFeatures) -> Self {
        Self { purpose, features, subgroup_operations: SubgroupFeatures::empty() }
    }
}

const COMPUTE_RASTERISER: Extra = Extra {
    purpose: "the quicker path for heavy scenes",
    features: DeviceFeatures {
        sample_rate_shading: true,
        shader_buffer_int64_atomics: true,
        shader_int64: true,
        ..NO_FEATURES
    },
    subgroup_operations: SubgroupFeatures::ARITHMETIC,
};

const TEXTURE_ARRAY: Extra = Extra::new(
    "the quicker path for heavy scenes' textured surfaces",
    DeviceFeatures {
        shader_sampled_image_array_dynamic_indexing: true,
        shader_sampled_image_array_non_uniform_indexing: true,
        ..NO_FEATURES
    },
);

const EXTRAS: [Extra; 6] = [
    COMPUTE_RASTERISER,
    TEXTURE_ARRAY,
    Extra::new("the wireframe view", DeviceFeatures { fill_mode_non_solid: true, ..NO_FEATURES }),
    Extra::new("points larger than a pixel", DeviceFeatures { large_points: true, ..NO_FEATURES }),
    Extra::new("sharp textures at a slant", DeviceFeatures { sampler_anisotropy: true, ..NO_FEATURES }),
    Extra::new("compressed textures", DeviceFeatures { texture_compression_bc: true, ..NO_FEATURES }),
];

/// The most that one shader takes of something, and where a device says how much it has.
struct Limit {
    what: &'static str,
    needed: u32,
    offered: fn(&DeviceProperties) -> u32,
}

const LIMITS: [Limit; 7] = [
    Limit { what: "descriptor sets", needed: 4, offered: |device| device.max_bound_descriptor_sets },
    Limit { what: "storage buffers", needed: 24, offered: |device| device.max_per_stage_descriptor_storage_buffers },
    Limit { what: "uniform buffers", needed: 12, offered: |device| device.max_per_stage_descriptor_uniform_buffers },
    Limit { what: "sampled images", needed: 32, offered: |device| device.max_per_stage_descriptor_sampled_images },
    Limit { what: "samplers", needed: 16, offered: |device| device.max_per_stage_descriptor_samplers },
    Limit { what: "storage images", needed: 4, offered: |device| device.max_per_stage_descriptor_storage_images },
    Limit {
        what: "threads in a workgroup",
        needed: 256,
        offered: |device| device.max_compute_work_group_invocations.min(device.max_compute_work_group_size[0]),
    },
];

const READ: FormatFeatures = FormatFeatures::SAMPLED_IMAGE;
const DRAWN: FormatFeatures = READ.union(FormatFeatures::COLOR_ATTACHMENT);
const STORED: FormatFeatures = READ.union(FormatFeatures::STORAGE_IMAGE);
const DEPTH: FormatFeatures = READ.union(FormatFeatures::DEPTH_STENCIL_ATTACHMENT);
const COLOR: FormatFeatures = DRAWN
    .union(FormatFeatures::COLOR_ATTACHMENT_BLEND)
    .union(FormatFeatures::SAMPLED_IMAGE_FILTER_LINEAR)
    .union(FormatFeatures::BLIT_SRC)
    .union(FormatFeatures::BLIT_DST);

const IMAGE_FORMATS: &[(Format, FormatFeatures)] = &[
    (Format::R8G8B8A8_SRGB, COLOR),
    (Format::R8G8B8A8_UNORM, COLOR),
    (Format::R16G16B16A16_SFLOAT, COLOR.union(STORED)),
    (Format::R32_SFLOAT, STORED),
    (Format::R32G32B32A32_SFLOAT, STORED),
    (Format::R8_UINT, DRAWN),
    (Format::R32_UINT, DRAWN),
    (Format::R32G32_UINT, DRAWN),
    (Format::D16_UNORM, DEPTH),
    (Format::D32_SFLOAT, DEPTH),
];

const VERTEX_FORMATS: &[Format] = &[
    Format::R8G8B8A8_UNORM,
    Format::R16G16B16A16_SNORM,
    Format::R16G16B16A16_UNORM,
    Format::R32_UINT,
    Format::R32_SFLOAT,
    Format::R32G32_SFLOAT,
    Format::R32G32B32_SFLOAT,
    Format::R32G32B32A32_SFLOAT,
];

/// What a device has, as plain data.
pub(crate) struct Offer {
    version: Version,
    features: DeviceFeatures,
    properties: DeviceProperties,
    is_portability_subset: bool,
    /// What each format that we use can't do and should.
    format_gaps: Vec<(Format, FormatFeatures)>,
}

impl Offer {
    pub(crate) fn of(device: &PhysicalDevice) -> Self {
        let abilities = |format| device.format_properties(format).unwrap_or_default();
        let mut format_gaps = Vec::new();
        for &(format, needed) in IMAGE_FORMATS {
            format_gaps.push((format, needed - abilities(format).optimal_tiling_features));
        }
        for &format in VERTEX_FORMATS {
            format_gaps.push((format, FormatFeatures::VERTEX_BUFFER - abilities(format).buffer_features));
        }
        format_gaps.retain(|(_, gap)| !gap.is_empty());
        Self {
            version: device.api_version(),
            features: *device.supported_features(),
            properties: device.properties().clone(),
            is_portability_subset: device.supported_extensions().khr_portability_subset,
            format_gaps,
        }
    }

    /// What it lacks of all that is required. Each fits after the word "lacks".
    pub(crate) fn lacks(&self) -> Vec<String> {
        // An older device lacks much else, which a newer driver would bring too.
        if self.version < Version::V1_3 {
            return vec![format!("Vulkan 1.3 (it has {})", self.version)];
        }
        let features = if self.is_portability_subset { FEATURES | PORTABILITY_FEATURES } else { FEATURES };
        let mut lacks = self.absent(features, SUBGROUP_OPERATIONS);
        for Limit { what, needed, offered } in LIMITS {
            let offered = offered(&self.properties);
            if offered < needed {
                lacks.push(format!("{needed} {what} (it has {offered})"));
            }
        }
        lacks.extend(self.format_gaps.iter().map(|(format, gap)| format!("{gap:?} for {format:?}")));
        lacks
    }

    /// What the user does without on this device, and why.
    pub(crate) fn does_without(&self) -> Vec<String> {
        let describe = |extra: &Extra| {
            let absent = self.absent(extra.features, extra.subgroup_operations);
            (!absent.is_empty()).then(|| format!("{} ({})", extra.purpose, absent.join(", ")))
        };
        EXTRAS.iter().filter_map(describe).collect()
    }

    pub(crate) fn features_to_enable(&self) -> DeviceFeatures {
        let mut wanted = FEATURES | PORTABILITY_FEATURES | COURTESIES;
        for extra in EXTRAS {
            wanted |= extra.features;
        }
        wanted & self.features
    }

    fn absent(&self, features: DeviceFeatures, subgroup_operations: SubgroupFeatures) -> Vec<String> {
        let features = (features - self.features).into_iter().filter(|&(_, is_absent)| is_absent);
        let mut absent = Vec::from_iter(features.map(|(name, _)| name.to_owned()));

        let stages = self.properties.subgroup_supported_stages.unwrap_or_default();
        let offered = self.properties.subgroup_supported_operations.filter(|_| stages.contains(ShaderStages::COMPUTE));
        let operations = subgroup_operations - offered.unwrap_or_default();
        if !operations.is_empty() {
            absent.push(format!("the subgroup operations {operations:?} in compute shaders"));
        }
        absent
    }
}

#[cfg(test)]
mod tests;
