// Marks whatever has a fragment in the marquee, hidden or not.
#version 460

#include "marks.glsl"
#include "surface.glsl"

// Set when only vertices are drawn. Each is a point some pixels wide, which may reach in from outside.
layout(constant_id = 8) const bool IS_VERTEX = false;

// The marquee's first pixel and one past its last.
layout(push_constant) uniform Push { vec4 corners; };

void main() {
    discard_if_unseen();
    vec4 clip = view.clip_from_eye * vec4(v_position, 1.0);
    vec2 pixel = (clip.xy / clip.w * 0.5 + 0.5) * view.extent;
    if (!IS_VERTEX || all(greaterThanEqual(pixel, corners.xy)) && all(lessThan(pixel, corners.zw))) {
        mark(token);
    }
}
