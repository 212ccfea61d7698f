// What glass lets through, by glTF's transmission and volume. Include it after `shade.glsl`.
//
// As in Khronos's own viewer, a volume bends the ray once, where it enters, and the ray then runs for the material's
// thickness. What is behind is looked up where it ends, by `behind_glass.glsl`.

struct Glass {
    // The share of the light from behind that comes through.
    vec3 passing;
    // How far the ray is moved, in pixels.
    vec2 shift;
    // The angle by which it is scattered, in radians.
    float spread;
};

// That of this fragment, once it has been lit.
Glass glass = Glass(vec3(0.0), vec2(0.0), 0.0);

vec2 pixel_of(vec3 position) {
    vec4 clip = view.clip_from_eye * vec4(position, 1.0);
    return clip.xy / max(clip.w, 1e-6) * 0.5 * view.extent;
}

// The ray's way through the volume, in eye space.
vec3 way_through(Fragment fragment, Surface surface) {
    vec3 direction = refract(-surface.to_eye, surface.normal, extensions.ior == 0.0 ? 0.0 : 1.0 / extensions.ior);
    // The thickness is in the mesh's units, so the instance stretches it as it does any length along this direction.
    float units_per_metre = length(inverse(mat3(eye_from_instance(fragment.token - 1))) * direction);
    float thickness = extensions.thickness * extension_texel(THICKNESS).g;
    // An instance that is scaled flat has no inverse, and no inside.
    return units_per_metre > 1e-12 ? direction * thickness / units_per_metre : vec3(0.0);
}

// The lights behind rough glass make it glow. The lobe is that of a mirror, seen from the eye's image on the far side.
vec3 light_from_behind(Fragment fragment, Surface surface, vec3 face_normal, float depth) {
    Surface far_side = surface;
    far_side.normal = -surface.normal;
    far_side.to_eye = reflect(surface.to_eye, surface.normal);
    far_side.color = vec3(1.0);
    far_side.metallic = 1.0;
    far_side.roughness = sqrt(max(glass.spread, 0.01));
    far_side.sheen_color = vec3(0.0);
    far_side.past_sheen = 1.0;
    far_side.coat = 0.0;
    fragment.is_front = !fragment.is_front;

    vec3 sun = lighting.sun_color * (HAS_SHADOWS ? sunlight(fragment.position, -face_normal, depth) : 1.0);
    vec3 light = sun * reflect_light(far_side, lighting.to_sun);
    return HAS_CLUSTERS ? light + clustered_lights(fragment, far_side, depth) : light;
}

vec3 light_through(Fragment fragment, Surface surface, float roughness, vec3 face_normal, float depth) {
    // Lines and points need not have normals.
    if (!HAS_TRANSMISSION || fragment.normal == vec3(0.0)) {
        return vec3(0.0);
    }
    glass.passing = let_through(surface);
    // Facets bend nothing at an index of 1, and from 1.5 up they count in full.
    glass.spread = roughness * roughness * clamp(2.0 * extensions.ior - 2.0, 0.0, 1.0);
    if (HAS_VOLUME) {
        vec3 way = way_through(fragment, surface);
        glass.passing *= exp(-extensions.absorption * length(way));
        glass.shift = pixel_of(fragment.position + way) - pixel_of(fragment.position);
    }
    // A light has no body that could be seen, so smooth glass must not show it as a dot.
    float glow = smoothstep(0.01, 0.06, glass.spread);
    return glow > 0.0 ? glow * glass.passing * light_from_behind(fragment, surface, face_normal, depth) : vec3(0.0);
}
