// The blurred sky is one image with an equirectangular layer for each of several roughnesses, one below the other.
// The last is of roughness 1, whose lobe is the cosine: it is also the light on a matt surface.
#ifndef SKY_LAYERS_GLSL
#define SKY_LAYERS_GLSL

const ivec2 SKY_LAYER = ivec2(256, 128);
const int SKY_LAYERS = 7;

// From 0.16, whose lobe is about two texels wide. They are closest where the lobe grows fastest.
float roughness_of_layer(float layer) {
    float root = 0.4 + 0.1 * layer;
    return root * root;
}

float layer_of_roughness(float roughness) {
    return (sqrt(roughness) - 0.4) / 0.1;
}

#endif
