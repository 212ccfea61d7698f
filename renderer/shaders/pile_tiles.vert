// A square over each tile that has a film.
#version 460

#include "piles.glsl"
#include "scene.glsl"

const uvec2 CORNERS[6] = {uvec2(0, 0), uvec2(1, 0), uvec2(0, 1), uvec2(0, 1), uvec2(1, 0), uvec2(1, 1)};

void main() {
    uint tile = survey.tiles[gl_InstanceIndex];
    uvec2 corner = uvec2(tile % strip.tiles_across, tile / strip.tiles_across) + CORNERS[gl_VertexIndex];
    vec2 pixel = min(vec2(corner * TILE_SIDE + uvec2(0, strip.first_row)), view.extent);
    gl_Position = vec4(pixel / view.extent * 2.0 - 1.0, 0.0, 1.0);
}
