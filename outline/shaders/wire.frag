// Fades a wire's last pixel on either side.
#version 460

layout(location = 0) flat in vec4 v_color;
layout(location = 1) noperspective in vec2 v_across;

layout(location = 0) out vec4 out_color;

void main() {
    out_color = v_color * clamp(v_across.y + 0.5 - abs(v_across.x), 0.0, 1.0);
}
