// glTF's metallic-roughness reflectance: a GGX lobe with height-correlated Smith masking over a Lambertian base.
//
// Light that bounces between microfacets is put back as in Fdez-Agüera, "A Multiple-Scattering Microfacet Model for
// Real-Time Image-based Lighting", so a white surface under a uniform sky gives back all that it gets.
//
// Sheen lies over that, and a clear coat over both. Each takes from what is below it the share that it reflects.
// Whoever includes this gives it `HAS_SHEEN` and `HAS_CLEARCOAT`.
#include "sheen.glsl"
#include "sky.glsl"

// The reflectance straight on of a dielectric whose index of refraction is 1.5.
const float DIELECTRIC = 0.04;

struct Surface {
    vec3 normal;
    vec3 to_eye;
    vec3 color;
    float metallic;
    float roughness;
    // What its dielectric share mirrors straight on, and at a graze.
    vec3 reflectance;
    float specular;
    // The share of the light entering the dielectric that goes on through, and is not scattered back.
    float transmission;
    vec3 sheen_color;
    float sheen_roughness;
    // The share of the light that comes past the sheen.
    float past_sheen;
    vec3 coat_normal;
    float coat_roughness;
    // The share of the light that the coat mirrors.
    float coat;
};

float largest(vec3 color) {
    return max(color.r, max(color.g, color.b));
}

// How far Fresnel's reflectance has gone from its value straight on to that at a graze.
float schlick(float cosine) {
    float grazing = 1.0 - clamp(cosine, 0.0, 1.0), grazing2 = grazing * grazing;
    return grazing2 * grazing2 * grazing;
}

// The GGX lobe of a perfect mirror's facets, times the cosine of the light.
float mirror_lobe(vec3 normal, float roughness, vec3 to_eye, vec3 to_light, vec3 halfway) {
    float n_l = max(dot(normal, to_light), 0.0), n_v = max(dot(normal, to_eye), 1e-4);
    float n_h = clamp(dot(normal, halfway), 0.0, 1.0);
    float alpha = roughness * roughness, alpha2 = alpha * alpha;

    float lobe = (1.0 - n_h * n_h) + n_h * n_h * alpha2;
    float distribution = alpha2 / (PI * lobe * lobe);
    float masking = n_l * sqrt(n_v * n_v * (1.0 - alpha2) + alpha2) + n_v * sqrt(n_l * n_l * (1.0 - alpha2) + alpha2);
    return distribution * 0.5 / masking * n_l;
}

// The light sent to the eye for each unit that arrives from `to_light`.
vec3 reflect_light(Surface surface, vec3 to_light) {
    vec3 halfway = normalize(surface.to_eye + to_light + surface.normal * 1e-6);
    float n_l = max(dot(surface.normal, to_light), 0.0), graze = schlick(dot(surface.to_eye, halfway));
    vec3 dielectric = mix(surface.reflectance, vec3(surface.specular), graze);
    vec3 fresnel = mix(dielectric, mix(surface.color, vec3(1.0), graze), surface.metallic);
    float scattered = (1.0 - surface.metallic) * (1.0 - largest(dielectric)) * (1.0 - surface.transmission);
    vec3 light = surface.color * scattered * n_l / PI;
    light += fresnel * mirror_lobe(surface.normal, surface.roughness, surface.to_eye, to_light, halfway);

    if (HAS_SHEEN) {
        float lobe = sheen_lobe(surface.sheen_roughness, n_l, dot(surface.normal, surface.to_eye), dot(surface.normal, halfway));
        // The fibres shade the base on the light's way in, as they hide it on the way out.
        float past = min(surface.past_sheen, 1.0 - largest(surface.sheen_color) * sheen_albedo(surface.sheen_roughness, n_l));
        light = light * past + surface.sheen_color * lobe;
    }
    if (HAS_CLEARCOAT) {
        float lobe = mirror_lobe(surface.coat_normal, surface.coat_roughness, surface.to_eye, to_light, halfway);
        light = mix(light, vec3(lobe), surface.coat);
    }
    return light;
}

// Karis's fit of the GGX lobe's integral: the weights of the reflectance straight on, and of that at a graze.
vec2 lobe_integral(Surface surface) {
    float n_v = clamp(dot(surface.normal, surface.to_eye), 0.0, 1.0);
    vec4 fit = surface.roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    return vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * n_v)) * fit.x + fit.y) + fit.zw;
}

// The shares of even light that a lobe reflects after one bounce, and after more.
void bounce(vec3 reflectance, float at_graze, vec2 integral, out vec3 once, out vec3 again) {
    float escaped = 1.0 - (integral.x + integral.y);
    vec3 mean_fresnel = reflectance + (at_graze - reflectance) / 21.0;
    once = max(reflectance * integral.x + at_graze * integral.y, 0.0);
    again = escaped * once * mean_fresnel / (1.0 - mean_fresnel * escaped);
}

// The share of the light from behind the surface that comes through it to the eye.
vec3 let_through(Surface surface) {
    vec3 once, again;
    bounce(surface.reflectance, surface.specular, lobe_integral(surface), once, again);
    float entering = (1.0 - surface.metallic) * (1.0 - largest(once + again));
    return surface.color * entering * surface.transmission * surface.past_sheen * (1.0 - surface.coat);
}

// The sky as a lobe of perfect mirrors shows it.
vec3 mirrored_sky(vec3 normal, float roughness, vec3 to_eye) {
    float blur = roughness * roughness;
    return sky_light(normalize(mix(reflect(-to_eye, normal), normal, blur)), roughness);
}

// The sky's light sent to the eye.
vec3 reflect_sky(Surface surface, float occlusion) {
    vec2 integral = lobe_integral(surface);
    vec3 dielectric_once, dielectric_again, metal_once, metal_again;
    bounce(surface.reflectance, surface.specular, integral, dielectric_once, dielectric_again);
    bounce(surface.color, 1.0, integral, metal_once, metal_again);
    vec3 diffuse = surface.color * (1.0 - largest(dielectric_once + dielectric_again)) * (1.0 - surface.transmission);
    vec3 sharp = mix(dielectric_once, metal_once, surface.metallic);
    vec3 scattered = mix(dielectric_again + diffuse, metal_again, surface.metallic);
    if (HAS_SHEEN) {
        // Its lobe is wide, so it takes the same light as a matt surface.
        float albedo = sheen_albedo(surface.sheen_roughness, dot(surface.normal, surface.to_eye));
        sharp *= surface.past_sheen;
        scattered = scattered * surface.past_sheen + surface.sheen_color * albedo;
    }

    vec3 light = sharp * mirrored_sky(surface.normal, surface.roughness, surface.to_eye);
    light += scattered * sky_light(surface.normal, 1.0);
    if (HAS_CLEARCOAT) {
        light = mix(light, mirrored_sky(surface.coat_normal, surface.coat_roughness, surface.to_eye), surface.coat);
    }
    return light * occlusion;
}
