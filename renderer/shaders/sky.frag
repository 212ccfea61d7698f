// The background: the sky that also lights the scene.
#version 460

#include "fog.glsl"
#include "sky.glsl"

layout(location = 0) in vec2 v_ndc;

layout(location = 0) out vec4 out_color;

void main() {
    vec3 direction = normalize(eye_from_ndc(v_ndc, 1.0));
    out_color = vec4(fogged_sky(sky_backdrop(direction), direction), 1.0);
}
