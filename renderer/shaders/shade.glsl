// Shades a fragment of a mesh or an icon. Constants leave out of each pipeline what its material and frame don't use.
#include "brdf.glsl"
#include "color.glsl"
#include "shadows.glsl"
#include "surface.glsl"

layout(constant_id = 8) const bool HAS_SHADOWS = false;
layout(constant_id = 9) const bool HAS_CLUSTERS = false;
layout(constant_id = 10) const uint VIEW_MODE = 0;
layout(constant_id = 11) const bool HAS_AMBIENT_OCCLUSION = false;

const uint LIT = 0, WIREFRAME = 1, NORMALS = 2, IDS = 3, CASCADES = 4;

layout(set = 1, binding = 2) uniform sampler2D metallic_roughness_texture;
layout(set = 1, binding = 3) uniform sampler2D normal_texture;
layout(set = 1, binding = 4) uniform sampler2D occlusion_texture;
layout(set = 1, binding = 5) uniform sampler2D emissive_texture;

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

// Bends the front face's normal by the normal texture, along the mesh's tangents or else those that its UVs imply.
vec3 mapped_normal(vec3 normal) {
    vec2 uv = texture_uv(NORMAL);
    vec3 dx = dFdx(v_position), dy = dFdy(v_position);
    vec2 uv_dx = dFdx(uv), uv_dy = dFdy(uv);
    float turn = uv_dx.x * uv_dy.y - uv_dx.y * uv_dy.x < 0.0 ? -1.0 : 1.0;
    vec3 along_u = (dx * uv_dy.y - dy * uv_dx.y) * turn, along_v = (dy * uv_dx.x - dx * uv_dy.x) * turn;

    bool given = abs(v_tangent.w) > 0.5;
    vec3 tangent = given ? v_tangent.xyz : along_u;
    tangent = normalize_or_zero(tangent - normal * dot(normal, tangent));
    vec3 bitangent = cross(normal, tangent);
    // The texture's +Y is up, which is towards smaller V.
    bitangent *= sign(given ? v_tangent.w : -dot(bitangent, along_v));

    vec3 bent = texture(normal_texture, uv).xyz * 2.0 - 1.0;
    return normalize_or_zero(mat3(tangent, bitangent, normal) * vec3(bent.xy * material.normal_scale, max(bent.z, 1e-3)));
}

// Widens the lobe by how fast the normal turns across the pixel, so that small highlights don't sparkle.
float filtered_roughness(float roughness, vec3 normal) {
    vec3 dx = dFdx(normal), dy = dFdy(normal);
    float alpha = clamp(roughness * roughness, 0.002, 1.0);
    return sqrt(sqrt(min(alpha * alpha + min(0.25 * (dot(dx, dx) + dot(dy, dy)), 0.1), 1.0)));
}

vec3 clustered_lights(Surface surface, float depth) {
    vec3 counts = vec3(lighting.clusters);
    uvec3 cell = uvec3(clamp(vec3(gl_FragCoord.xy / view.extent * counts.xy, slice_at(depth)), vec3(0.0), counts - 1.0));
    uvec2 list = clusters.lists[cluster_index(cell)];
    vec3 total = vec3(0.0);
    for (uint i = 0; i < list.y; i++) {
        Light light = lights[clusters.pool[list.x + i]];
        vec3 to_light = -light.direction;
        float strength = 1.0;
        if (light.range > 0.0) {
            vec3 offset = light.position - view.eye - v_position;
            float distance2 = max(dot(offset, offset), 1e-4);
            float share2 = distance2 / (light.range * light.range);
            to_light = offset * inversesqrt(distance2);
            float cone = clamp(dot(light.direction, -to_light) * light.cone_scale + light.cone_offset, 0.0, 1.0);
            float window = max(1.0 - share2 * share2, 0.0);
            strength = cone * cone * window * window / distance2;
        }
        if (strength > 0.0 && dot(surface.normal, to_light) > 0.0) {
            total += light.color * strength * reflect_light(surface, to_light);
        }
    }
    return total * lighting.exposure;
}

vec3 lit_color(vec3 base, vec3 face_normal, vec3 normal) {
    vec2 rough_metal = vec2(material.roughness, material.metallic);
    if (has_texture(METALLIC_ROUGHNESS)) {
        rough_metal *= texture(metallic_roughness_texture, texture_uv(METALLIC_ROUGHNESS)).gb;
    }
    float occlusion = 1.0;
    if (has_texture(OCCLUSION)) {
        occlusion = mix(1.0, texture(occlusion_texture, texture_uv(OCCLUSION)).r, material.occlusion_strength);
    }
    if (HAS_AMBIENT_OCCLUSION && material.blended == 0) {
        occlusion = min(occlusion, texelFetch(ambient_occlusion, ivec2(gl_FragCoord.xy), 0).r);
    }
    vec3 emitted = material.emissive * lighting.exposure;
    if (has_texture(EMISSIVE)) {
        emitted *= texture(emissive_texture, texture_uv(EMISSIVE)).rgb;
    }

    Surface surface;
    surface.normal = normal;
    surface.to_eye = view.orthographic != 0 ? -view_forward() : normalize(-v_position);
    surface.color = clamp(base, 0.0, 1.0);
    surface.metallic = rough_metal.y;
    surface.roughness = filtered_roughness(rough_metal.x, face_normal);

    float depth = dot(v_position, view_forward());
    vec3 sun = lighting.sun_color * (HAS_SHADOWS ? sunlight(v_position, face_normal, depth) : 1.0);
    vec3 color = emitted + reflect_sky(surface, occlusion) + sun * reflect_light(surface, lighting.to_sun);
    if (HAS_CLUSTERS) {
        color += clustered_lights(surface, depth);
    }
    if (VIEW_MODE == CASCADES) {
        const vec3 TINTS[5] = {vec3(1.0, 0.2, 0.2), vec3(0.2, 1.0, 0.2), vec3(0.2, 0.3, 1.0), vec3(1.0, 1.0, 0.2), vec3(1.0)};
        color = TINTS[cascade_at(depth)] * (0.1 + dot(color, vec3(0.3)));
    }
    return color;
}

// Linear colour, multiplied by alpha.
vec4 shade() {
    vec4 base = surface_color();
    bool blended = HAS_ALPHA && material.blended != 0;
    vec3 front = normalize_or_zero(v_normal);
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 normal = side * (has_texture(NORMAL) ? mapped_normal(front) : front);

    vec3 color = base.rgb;
    if (IS_ICON) {
        // Icons write depth, so their rim has to end somewhere.
        if (base.a < 0.1) {
            discard;
        }
        return vec4(color * base.a, base.a);
    } else if (VIEW_MODE == WIREFRAME) {
        return vec4(vec3(0.75), 1.0);
    } else if (VIEW_MODE == NORMALS) {
        color = linear_from_srgb(normal * 0.5 + 0.5);
    } else if (VIEW_MODE == IDS) {
        color = color_from_id(token);
    } else if (material.unlit == 0) {
        vec3 lit = lit_color(base.rgb, side * front, normal);
        // Lines and points need not have normals.
        color = front == vec3(0.0) ? base.rgb + material.emissive : lit;
    }
    // Last, since derivatives need the neighbours alive.
    if (HAS_ALPHA && !blended && base.a < material.alpha_cutoff) {
        discard;
    }
    float alpha = blended ? clamp(base.a, 0.0, 1.0) : 1.0;
    // Half floats end at 65,504.
    return vec4(clamp(color, 0.0, 6e4) * alpha, alpha);
}
