// The light that leaves a point of a surface, for fragment shaders and compute shaders alike.
//
// Whoever includes this gives it `material`, `HAS_SHADOWS`, `HAS_CLUSTERS`, `HAS_AMBIENT_OCCLUSION` and `VIEW_MODE`,
// and defines the functions that are only declared here.
#include "brdf.glsl"
#include "color.glsl"
#include "fog.glsl"
#include "lamp_shadows.glsl"
#include "material_record.glsl"

const uint LIT = 0, WIREFRAME = 1, NORMALS = 2, IDS = 3, CASCADES = 4;

// A point of a surface in eye space, and how it changes from its pixel to the next across and the next down.
struct Fragment {
    uint token;
    vec2 pixel;
    bool is_front;
    vec3 position, position_dx, position_dy;
    // Of the front face; zero if the mesh has none.
    vec3 normal, normal_dx, normal_dy;
    vec4 tangent;
    vec4 uvs, uvs_dx, uvs_dy;
};

bool has_texture(uint which);
vec4 sample_texture(uint which, Fragment fragment);
void apply_extensions(inout Surface surface, Fragment fragment);
#ifdef SHADES_GLASS
vec3 light_through(Fragment fragment, Surface surface, float roughness, vec3 face_normal, float depth);
#endif

layout(set = 2, binding = 1, std430) readonly buffer Lights { Light lights[]; };
layout(set = 2, binding = 2, std430) readonly buffer Clusters {
    uvec2 used;
    uvec2 lists[MOST_CLUSTERS];
    uint pool[];
} clusters;
layout(set = 2, binding = 4) uniform sampler2D ambient_occlusion;

vec3 normalize_or_zero(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-36));
}

// Bends the front face's normal by a normal texture's texel, along the mesh's tangents or else those that its UVs imply.
// `u` and `v` are the rows of that texture's transform.
vec3 mapped_normal(Fragment fragment, vec4 u, vec4 v, vec3 texel, float scale) {
    vec3 normal = fragment.normal, dx = fragment.position_dx, dy = fragment.position_dy;
    // Both kinds of tangent are those of the mesh's own coordinates, before the texture's transform.
    vec2 uv_dx = u.w == 0.0 ? fragment.uvs_dx.xy : fragment.uvs_dx.zw;
    vec2 uv_dy = u.w == 0.0 ? fragment.uvs_dy.xy : fragment.uvs_dy.zw;
    float turn = uv_dx.x * uv_dy.y - uv_dx.y * uv_dy.x < 0.0 ? -1.0 : 1.0;
    vec3 along_u = (dx * uv_dy.y - dy * uv_dx.y) * turn, along_v = (dy * uv_dx.x - dx * uv_dy.x) * turn;

    bool given = abs(fragment.tangent.w) > 0.5;
    vec3 tangent = given ? fragment.tangent.xyz : along_u;
    tangent = normalize_or_zero(tangent - normal * dot(normal, tangent));
    vec3 bitangent = cross(normal, tangent);
    // The texture's +Y is up, which is towards smaller V.
    bitangent *= sign(given ? fragment.tangent.w : -dot(bitangent, along_v));

    // The bumps turn and flip with the picture of them. `across` is the texture's +X among the mesh's tangents.
    float flip = u.x * v.y - u.y * v.x < 0.0 ? -1.0 : 1.0;
    vec2 across = v.xy == vec2(0.0) ? vec2(1.0, 0.0) : normalize(v.yx) * flip;
    vec3 turned = tangent * across.x + bitangent * across.y;
    bitangent = (bitangent * across.x - tangent * across.y) * flip;
    tangent = turned;

    vec3 bent = texel * 2.0 - 1.0;
    return normalize_or_zero(mat3(tangent, bitangent, normal) * vec3(bent.xy * scale, max(bent.z, 1e-3)));
}

vec3 mapped_normal(Fragment fragment) {
    vec4 u = material.texture_from_mesh[NORMAL * 2], v = material.texture_from_mesh[NORMAL * 2 + 1];
    return mapped_normal(fragment, u, v, sample_texture(NORMAL, fragment).xyz, material.normal_scale);
}

// Widens the lobe by how fast the normal turns across the pixel, so that small highlights don't sparkle.
float filtered_roughness(float roughness, Fragment fragment) {
    vec3 dx = fragment.normal_dx, dy = fragment.normal_dy;
    float alpha = clamp(roughness * roughness, 0.002, 1.0);
    return sqrt(sqrt(min(alpha * alpha + min(0.25 * (dot(dx, dx) + dot(dy, dy)), 0.1), 1.0)));
}

vec3 clustered_lights(Fragment fragment, Surface surface, float depth) {
    vec3 counts = vec3(lighting.clusters);
    uvec3 cell = uvec3(clamp(vec3(fragment.pixel / view.extent * counts.xy, slice_at(depth)), vec3(0.0), counts - 1.0));
    uvec2 list = clusters.lists[cluster_index(cell)];
    vec3 total = vec3(0.0);
    for (uint i = 0; i < list.y; i++) {
        uint index = clusters.pool[list.x + i];
        Light light = lights[index];
        vec3 to_light = -light.direction;
        float strength = 1.0;
        if (light.range > 0.0) {
            vec3 offset = light.position - view.eye - fragment.position;
            float distance2 = max(dot(offset, offset), 1e-4);
            float share2 = distance2 / (light.range * light.range);
            to_light = offset * inversesqrt(distance2);
            float cone = clamp(dot(light.direction, -to_light) * light.cone_scale + light.cone_offset, 0.0, 1.0);
            float window = max(1.0 - share2 * share2, 0.0);
            strength = cone * cone * window * window / distance2;
            if (HAS_LAMP_SHADOWS && strength > 0.0 && dot(surface.normal, to_light) > 0.0) {
                strength *= lamplight(index, light.direction, -offset, fragment.is_front ? fragment.normal : -fragment.normal);
            }
        }
        if (strength > 0.0 && dot(surface.normal, to_light) > 0.0) {
            total += light.color * strength * reflect_light(surface, to_light);
        }
    }
    return total * lighting.exposure;
}

vec3 lit_color(Fragment fragment, vec3 base, vec3 face_normal, vec3 normal) {
    vec2 rough_metal = vec2(material.roughness, material.metallic);
    if (has_texture(METALLIC_ROUGHNESS)) {
        rough_metal *= sample_texture(METALLIC_ROUGHNESS, fragment).gb;
    }
    float occlusion = 1.0;
    if (has_texture(OCCLUSION)) {
        occlusion = mix(1.0, sample_texture(OCCLUSION, fragment).r, material.occlusion_strength);
    }
    if (HAS_AMBIENT_OCCLUSION) {
        occlusion = min(occlusion, texelFetch(ambient_occlusion, ivec2(fragment.pixel), 0).r);
    }
    vec3 emitted = material.emissive * lighting.exposure;
    if (has_texture(EMISSIVE)) {
        emitted *= sample_texture(EMISSIVE, fragment).rgb;
    }

    Surface surface;
    surface.normal = normal;
    surface.to_eye = view.orthographic != 0 ? -view_forward() : normalize(-fragment.position);
    surface.color = clamp(base, 0.0, 1.0);
    surface.metallic = rough_metal.y;
    surface.roughness = filtered_roughness(rough_metal.x, fragment);
    surface.reflectance = vec3(DIELECTRIC);
    surface.specular = 1.0;
    surface.transmission = 0.0;
    surface.past_sheen = 1.0;
    surface.coat = 0.0;
    apply_extensions(surface, fragment);
    // The glow comes from under the coat.
    emitted *= 1.0 - surface.coat;

    float depth = dot(fragment.position, view_forward());
    vec3 sun = lighting.sun_color * (HAS_SHADOWS ? sunlight(fragment.position, face_normal, depth) : 1.0);
    vec3 color = emitted + reflect_sky(surface, occlusion) + sun * reflect_light(surface, lighting.to_sun);
    if (HAS_CLUSTERS) {
        color += clustered_lights(fragment, surface, depth);
    }
#ifdef SHADES_GLASS
    color += light_through(fragment, surface, rough_metal.x, face_normal, depth);
#endif
    if (VIEW_MODE == CASCADES) {
        const vec3 TINTS[5] = {vec3(1.0, 0.2, 0.2), vec3(0.2, 1.0, 0.2), vec3(0.2, 0.3, 1.0), vec3(1.0, 1.0, 0.2), vec3(1.0)};
        color = TINTS[cascade_at(depth)] * (0.1 + dot(color, vec3(0.3)));
    }
    return color;
}

// Dark and nearly grey, so that whatever is being edited stands out, and with enough left to find the way by.
vec3 dimmed(uint token, vec3 color) {
    if (token <= lighting.last_bright_token) {
        return color;
    }
    float grey = dot(color, vec3(0.2126, 0.7152, 0.0722));
    return mix(vec3(grey), color, 0.15) * 0.22;
}

// Linear colour, for a surface whose own is `base`.
vec3 light_surface(Fragment fragment, vec3 base) {
    float side = fragment.is_front ? 1.0 : -1.0;
    vec3 normal = side * (has_texture(NORMAL) ? mapped_normal(fragment) : fragment.normal);
    vec3 color = base;
    if (VIEW_MODE == NORMALS) {
        color = linear_from_srgb(normal * 0.5 + 0.5);
    } else if (VIEW_MODE == IDS) {
        color = color_from_id(fragment.token);
    } else if (material.unlit == 0) {
        vec3 lit = lit_color(fragment, base, side * fragment.normal, normal);
        // Lines and points need not have normals.
        color = fragment.normal == vec3(0.0) ? base + material.emissive : lit;
    }
    // Half floats end at 65,504.
    return fogged(dimmed(fragment.token, clamp(color, 0.0, 6e4)), fragment.position);
}
