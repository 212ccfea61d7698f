// The background: the sky that also lights the scene.
#version 460

#include "lighting.glsl"

layout(location = 0) in vec2 v_ndc;

layout(location = 0) out vec4 out_color;

void main() {
    // Parallel rays would all see one colour, perhaps the horizon's glare; the ground's is a quieter backdrop.
    vec3 color = view.orthographic != 0 ? lighting.ground : sky(normalize(eye_from_ndc(v_ndc, 1.0)), 0.0, lighting.ground);
    out_color = vec4(color, 1.0);
}
