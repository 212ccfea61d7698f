// glTF's metallic-roughness reflectance: a GGX lobe with height-correlated Smith masking over a Lambertian base.
//
// Light that bounces between microfacets is put back as in Fdez-Agüera, "A Multiple-Scattering Microfacet Model for
// Real-Time Image-based Lighting", so a white surface under a uniform sky gives back all that it gets.
#include "lighting.glsl"

// A dielectric's reflectance straight on.
const float DIELECTRIC = 0.04;

struct Surface {
    vec3 normal;
    vec3 to_eye;
    vec3 color;
    float metallic;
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
    float schlick = grazing2 * grazing2 * grazing;
    vec3 fresnel = mix(mix(vec3(DIELECTRIC), surface.color, surface.metallic), vec3(1.0), schlick);
    float entering = (1.0 - surface.metallic) * (1.0 - DIELECTRIC) * (1.0 - schlick);
    return (surface.color * entering / PI + fresnel * distribution * 0.5 / masking) * n_l;
}

// The shares of even light that a lobe reflects after one bounce, and after more.
void bounce(vec3 reflectance, vec2 integral, out vec3 once, out vec3 again) {
    float escaped = 1.0 - (integral.x + integral.y);
    vec3 mean_fresnel = reflectance + (1.0 - reflectance) / 21.0;
    once = max(reflectance * integral.x + integral.y, 0.0);
    again = escaped * once * mean_fresnel / (1.0 - mean_fresnel * escaped);
}

// The sky's light sent to the eye.
vec3 reflect_sky(Surface surface, float occlusion) {
    // Karis's fit of the lobe's integral, as a scale and a bias on the reflectance.
    float n_v = clamp(dot(surface.normal, surface.to_eye), 0.0, 1.0);
    vec4 fit = surface.roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    vec2 integral = vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * n_v)) * fit.x + fit.y) + fit.zw;

    vec3 coat_once, coat_again, metal_once, metal_again;
    bounce(vec3(DIELECTRIC), integral, coat_once, coat_again);
    bounce(surface.color, integral, metal_once, metal_again);
    vec3 sharp = mix(coat_once, metal_once, surface.metallic);
    vec3 scattered = mix(coat_again + surface.color * (1.0 - coat_once - coat_again), metal_again, surface.metallic);

    float blur = surface.roughness * surface.roughness;
    vec3 mirrored = normalize(mix(reflect(-surface.to_eye, surface.normal), surface.normal, blur));
    // The ground also sends some of the sun back up, which keeps undersides from going dull.
    vec3 ground = lighting.ground * (1.0 + min(lighting.sun_color / lighting.exposure * max(lighting.to_sun.y, 0.0), 3.0));
    return (sharp * sky(mirrored, blur, ground) + scattered * sky(surface.normal, 1.0, ground)) * occlusion;
}
