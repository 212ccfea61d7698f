// glTF's metallic-roughness reflectance: a GGX lobe with height-correlated Smith masking over a Lambertian base.
//
// Light that bounces between microfacets is put back as in Fdez-Agüera, "A Multiple-Scattering Microfacet Model for
// Real-Time Image-based Lighting", so a white surface under a uniform sky gives back all that it gets.
#include "lighting.glsl"

struct Surface {
    vec3 normal;
    vec3 to_eye;
    vec3 diffuse;
    // Reflectance straight on.
    vec3 specular;
    float roughness;
};

// The light sent to the eye for each unit that arrives from `to_light`.
vec3 reflect_light(Surface surface, vec3 to_light) {
    vec3 halfway = normalize(surface.to_eye + to_light + surface.normal * 1e-6);
    float n_l = max(dot(surface.normal, to_light), 0.0), n_v = max(dot(surface.normal, surface.to_eye), 1e-4);
    float n_h = clamp(dot(surface.normal, halfway), 0.0, 1.0);
    float alpha = surface.roughness * surface.roughness, alpha2 = alpha * alpha;

    float lobe = (1.0 - n_h * n_h) + n_h * n_h * alpha2;
    float distribution = alpha2 / (PI * lobe * lobe);
    float masking = n_l * sqrt(n_v * n_v * (1.0 - alpha2) + alpha2) + n_v * sqrt(n_l * n_l * (1.0 - alpha2) + alpha2);
    float grazing = 1.0 - clamp(dot(surface.to_eye, halfway), 0.0, 1.0), grazing2 = grazing * grazing;
    vec3 fresnel = mix(surface.specular, vec3(1.0), grazing2 * grazing2 * grazing);
    return mix(surface.diffuse / PI, vec3(distribution * 0.5 / masking), fresnel) * n_l;
}

// The sky's light sent to the eye.
vec3 reflect_sky(Surface surface, float occlusion) {
    // Karis's fit of the lobe's integral, as a scale and a bias on the reflectance.
    float n_v = clamp(dot(surface.normal, surface.to_eye), 0.0, 1.0);
    vec4 fit = surface.roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    vec2 integral = vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * n_v)) * fit.x + fit.y) + fit.zw;

    vec3 once = max(surface.specular * integral.x + integral.y, 0.0);
    float escaped = 1.0 - (integral.x + integral.y);
    vec3 mean_fresnel = surface.specular + (1.0 - surface.specular) / 21.0;
    vec3 again = escaped * once * mean_fresnel / (1.0 - mean_fresnel * escaped);
    vec3 diffuse = surface.diffuse * (1.0 - once - again);

    float blur = surface.roughness * surface.roughness;
    vec3 mirrored = normalize(mix(reflect(-surface.to_eye, surface.normal), surface.normal, blur));
    return (once * sky(mirrored, blur) + (again + diffuse) * sky(surface.normal, 1.0)) * occlusion;
}
