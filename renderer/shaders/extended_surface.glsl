// Gives a surface what its material's extensions say. Include it after `light_surface.glsl`.

void apply_extensions(inout Surface surface, Fragment fragment) {
    if (HAS_SPECULAR) {
        // An index of 0 gives a reflectance of 1, as an infinite one does.
        float root = (extensions.ior - 1.0) / (extensions.ior + 1.0);
        vec3 tint = extensions.specular_color * extension_texel(SPECULAR_COLOR).rgb;
        surface.specular = extensions.specular * extension_texel(SPECULAR).a;
        surface.reflectance = min(root * root * tint, 1.0) * surface.specular;
    }
    if (HAS_TRANSMISSION) {
        surface.transmission = extensions.transmission * extension_texel(TRANSMISSION).r;
    }
    if (HAS_SHEEN) {
        surface.sheen_color = extensions.sheen_color * extension_texel(SHEEN_COLOR).rgb;
        surface.sheen_roughness = max(extensions.sheen_roughness * extension_texel(SHEEN_ROUGHNESS).a, SMOOTHEST_SHEEN);
        float albedo = sheen_albedo(surface.sheen_roughness, dot(surface.normal, surface.to_eye));
        surface.past_sheen = 1.0 - largest(surface.sheen_color) * albedo;
    }
    if (HAS_CLEARCOAT) {
        vec3 normal = fragment.normal;
        if (has_texture(CLEARCOAT_NORMAL)) {
            uint row = (CLEARCOAT_NORMAL - SPECULAR) * 2;
            vec4 u = extensions.texture_from_mesh[row], v = extensions.texture_from_mesh[row + 1];
            normal = mapped_normal(fragment, u, v, extension_texel(CLEARCOAT_NORMAL).xyz, extensions.clearcoat_normal_scale);
        }
        surface.coat_normal = fragment.is_front ? normal : -normal;
        float roughness = extensions.clearcoat_roughness * extension_texel(CLEARCOAT_ROUGHNESS).g;
        surface.coat_roughness = filtered_roughness(roughness, fragment);
        float fresnel = mix(DIELECTRIC, 1.0, schlick(dot(surface.coat_normal, surface.to_eye)));
        surface.coat = extensions.clearcoat * extension_texel(CLEARCOAT).r * fresnel;
    }
}
