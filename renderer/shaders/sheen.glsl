// The fibres of cloth, as `KHR_materials_sheen` has them from Conty and Kulla, "Production Friendly Microfacet Sheen BRDF".
#include "lighting.glsl"

// Smoother fibres show only in a rim that is thinner than a pixel.
const float SMOOTHEST_SHEEN = 0.125;

// The weights that interpolate between eight values, which stand at 1/8, 2/8 and so on up to 1.
mat2x4 weights_of_eighths(float at) {
    float place = clamp(at * 8.0, 1.0, 8.0);
    return mat2x4(max(1.0 - abs(place - vec4(1, 2, 3, 4)), 0.0), max(1.0 - abs(place - vec4(5, 6, 7, 8)), 0.0));
}

float weighted(mat2x4 weights, mat2x4 values) {
    return dot(weights[0], values[0]) + dot(weights[1], values[1]);
}

// The share of even light that white fibres reflect: `sheen_lobe` summed over the hemisphere, and held to 1.
//
// The table has a row for each roughness, and a column for each square root of the cosine. It is weighted and not
// indexed, since a software driver takes many seconds to compile a look-up in an array of constants.
float sheen_albedo(float roughness, float cosine) {
    mat2x4 columns = weights_of_eighths(sqrt(max(cosine, 0.0)));
    return weighted(weights_of_eighths(roughness), mat2x4(
        weighted(columns, mat2x4(1.000, 0.782, 0.360, 0.110, 0.020, 0.001, 0.000, 0.000)),
        weighted(columns, mat2x4(0.833, 0.661, 0.436, 0.244, 0.114, 0.040, 0.008, 0.000)),
        weighted(columns, mat2x4(0.716, 0.610, 0.459, 0.310, 0.189, 0.099, 0.040, 0.006)),
        weighted(columns, mat2x4(0.691, 0.614, 0.494, 0.367, 0.253, 0.158, 0.084, 0.027)),
        weighted(columns, mat2x4(0.710, 0.646, 0.542, 0.426, 0.313, 0.214, 0.133, 0.062)),
        weighted(columns, mat2x4(0.744, 0.686, 0.591, 0.480, 0.367, 0.265, 0.179, 0.101)),
        weighted(columns, mat2x4(0.770, 0.714, 0.625, 0.520, 0.408, 0.303, 0.216, 0.137)),
        weighted(columns, mat2x4(0.763, 0.711, 0.628, 0.530, 0.424, 0.324, 0.240, 0.164))
    ));
}

// The paper's fit of the logarithm of `fibre_masking`, for cosines up to a half.
float fibre_masking_fit(float cosine, float alpha) {
    float smoothness = (1.0 - alpha) * (1.0 - alpha);
    vec3 curve = mix(vec3(21.5473, 3.82987, 0.19823), vec3(25.3245, 3.32435, 0.16801), smoothness);
    vec2 line = mix(vec2(-1.97760, -4.32054), vec2(-1.27393, -4.85967), smoothness);
    return curve.x / (1.0 + curve.y * pow(max(cosine, 1e-6), curve.z)) + line.x * cosine + line.y;
}

// Smith's lambda: how much of the fibres is hidden from a direction, for each part that is seen.
float fibre_masking(float cosine, float alpha) {
    if (cosine < 0.5) {
        return exp(fibre_masking_fit(cosine, alpha));
    }
    return exp(2.0 * fibre_masking_fit(0.5, alpha) - fibre_masking_fit(1.0 - cosine, alpha));
}

// The lobe of white fibres, times the cosine of the light.
float sheen_lobe(float roughness, float n_l, float n_v, float n_h) {
    float alpha = roughness * roughness;
    float distribution = (2.0 + 1.0 / alpha) * pow(max(1.0 - n_h * n_h, 1e-6), 0.5 / alpha) / (2.0 * PI);
    float masking = (1.0 + fibre_masking(n_v, alpha) + fibre_masking(n_l, alpha)) * 4.0 * n_v * n_l;
    return distribution * n_l / max(masking, 1.0);
}
