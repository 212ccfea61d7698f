#version 460
// egui's triangles. Positions are in points and colours are premultiplied sRGB, which is also how they are blended.
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;

layout(location = 0) out vec2 out_uv;
layout(location = 1) out vec4 out_color;

layout(push_constant) uniform Push { vec2 window_points; };

void main() {
    gl_Position = vec4(position / window_points * 2.0 - 1.0, 0.0, 1.0);
    out_uv = uv;
    out_color = color;
}
