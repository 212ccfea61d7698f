// The wire shape of a selected or hovered icon: a light's range, a camera's frustum, a proxy's box.
//
// There is no vertex data. Every six vertices are one segment of the unit shape, widened on screen into a quad.
#version 460

#include "icon_kinds.glsl"
#include "strokes.glsl"

layout(location = 0) in uint slot;

layout(location = 0) flat out vec4 v_color;
// Pixels from the middle of the line, and the line's half width.
layout(location = 1) noperspective out vec2 v_across;

// As in `wires.rs`.
const uint CIRCLE = 48;

vec2 on_circle(uint step, uint steps) {
    float angle = 6.2831853 * float(step) / float(steps);
    return vec2(cos(angle), sin(angle));
}

vec2 on_square(uint corner) {
    return vec2((corner + 1) & 2, corner & 2) - 1.0;
}

// Cycles the components, so that z ends up along `axis`.
vec3 along(uint axis, vec3 point) {
    return axis == 0 ? point.zxy : axis == 1 ? point.yzx : point;
}

// One end, 0 or 1, of a segment.
vec3 unit_point(uint segment, uint end) {
    switch (strokes.icon) {
    case ICON_PROXY:
    case ICON_ORTHOGRAPHIC_CAMERA: {
        vec3 corner = along(segment / 4, vec3(on_square(segment), end * 2.0 - 1.0));
        return strokes.icon == ICON_PROXY ? corner : vec3(corner.xy, min(corner.z, 0.0));
    }
    case ICON_CAMERA:
        return segment < 4 ? vec3(on_square(segment), -1.0) * end : vec3(on_square(segment + end), -1.0);
    case ICON_DIRECTIONAL_LIGHT:
        return segment < CIRCLE ? vec3(on_circle(segment + end, CIRCLE), 0.0) : vec3(on_circle(segment, 4), -float(end));
    case ICON_POINT_LIGHT:
        return along(segment / CIRCLE, vec3(on_circle(segment + end, CIRCLE), 0.0));
    case ICON_SPOT_LIGHT:
        return segment < CIRCLE ? vec3(on_circle(segment + end, CIRCLE), -1.0) : vec3(on_circle(segment, 4), -1.0) * end;
    default:
        return along(segment, vec3(0.0, 0.0, end - 0.5));
    }
}

void main() {
    uint stroke = stroke_of(slot), segment = gl_VertexIndex / 6, corner = gl_VertexIndex % 6;
    mat4 clip_from_unit = view.clip_from_eye * mat4(eye_from_instance(slot));
    vec4 from = clip_from_unit * vec4(unit_point(segment, 0), 1.0), to = clip_from_unit * vec4(unit_point(segment, 1), 1.0);

    // Cut at the near plane, behind which a point has no place on screen.
    float from_inside = from.w - from.z, to_inside = to.w - to.z;
    bool is_drawn = stroke < DESCENDANT && max(from_inside, to_inside) > 0.0;
    vec4 cut = mix(from, to, from_inside / (from_inside - to_inside));
    from = from_inside < 0.0 ? cut : from;
    to = to_inside < 0.0 ? cut : to;

    stroke = min(stroke, DESCENDANT);
    vec2 direction = (to.xy / to.w - from.xy / from.w) * view.extent;
    vec2 normal = vec2(-direction.y, direction.x) * inversesqrt(max(dot(direction, direction), 1e-12));
    float half_width = max(strokes.widths[stroke] * 0.3, 0.5);
    v_across = vec2((half_width + 0.5) * (corner >= 2 && corner <= 4 ? 1.0 : -1.0), half_width);
    v_color = stroke_color(stroke);

    vec4 position = (corner & 1) == 0 ? from : to;
    position.xy += normal * v_across.x * 2.0 / view.extent * position.w;
    gl_Position = is_drawn ? position : vec4(-2.0, -2.0, 0.0, 1.0);
}
