// Compresses one mip of a texture to BC7, a thread for each block of 4 by 4.
//
// It tries the two modes that don't split a block. Mode 6 has one fine line through RGBA, which suits gradients. Mode 5
// has a coarse line through three channels and another for the fourth, which suits masks, normals and packed data.
#version 460
#extension GL_EXT_samplerless_texture_functions : require

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform texture2D source;
layout(set = 0, binding = 1, std430) writeonly buffer Blocks { uvec4 blocks[]; };
layout(push_constant) uniform Constants {
    int mip;
    uint first_block;
    uint is_srgb;
} constants;

const vec4 COLOR = vec4(1.0, 1.0, 1.0, 0.0);
const vec4 ALPHA = vec4(0.0, 0.0, 0.0, 1.0);

// From 0 to 255, as they are stored.
vec4 texels[16];

// The channels in `mask`, as steps between two ends.
struct Line {
    vec4 mask;
    vec4 from;
    vec4 to;
    uint index_bits;
};

struct Block {
    uvec4 words;
    uint filled;
    float error;
};

void put(inout Block block, uint value, uint bits) {
    uint word = block.filled / 32, shift = block.filled % 32;
    block.words[word] |= value << shift;
    if (shift + bits > 32) {
        block.words[word + 1] |= value >> (32 - shift);
    }
    block.filled += bits;
}

// The line along which the texels differ most, from the first of them to the last.
Line fit_line(vec4 mask, uint index_bits) {
    vec4 mean = vec4(0.0);
    for (uint at = 0; at < 16; at++) {
        mean += texels[at] * mask / 16.0;
    }
    mat4 covariance = mat4(0.0);
    vec4 axis = vec4(0.0);
    for (uint at = 0; at < 16; at++) {
        vec4 offset = texels[at] * mask - mean;
        covariance += outerProduct(offset, offset);
        axis = dot(offset, offset) > dot(axis, axis) ? offset : axis;
    }
    if (dot(axis, axis) < 0.01) {
        return Line(mask, mean, mean, index_bits);
    }
    for (uint turn = 0; turn < 4; turn++) {
        axis = normalize(covariance * axis);
    }
    float least = 0.0, most = 0.0;
    for (uint at = 0; at < 16; at++) {
        float along = dot(texels[at] * mask - mean, axis);
        least = min(least, along);
        most = max(most, along);
    }
    return Line(mask, clamp(mean + axis * least, 0.0, 255.0), clamp(mean + axis * most, 0.0, 255.0), index_bits);
}

uint last_index(Line line) {
    return (1u << line.index_bits) - 1;
}

uint index_of(Line line, vec4 texel) {
    vec4 way = (line.to - line.from) * line.mask;
    float share = dot(texel - line.from, way) / max(dot(way, way), 1.0);
    return uint(round(clamp(share, 0.0, 1.0) * float(last_index(line))));
}

// The first index has no top bit, so its texel must be nearer the start.
void orient(inout Line line) {
    if (index_of(line, texels[0]) > last_index(line) / 2) {
        line = Line(line.mask, line.to, line.from, line.index_bits);
    }
}

void put_indices(inout Block block, Line line) {
    for (uint at = 0; at < 16; at++) {
        uint bits = at == 0 ? line.index_bits - 1 : line.index_bits;
        uint index = min(index_of(line, texels[at]), (1u << bits) - 1);
        put(block, index, bits);
        float weight = round(float(index) * 64.0 / float(last_index(line))) / 64.0;
        vec4 miss = (round(mix(line.from, line.to, weight)) - texels[at]) * line.mask;
        block.error += dot(miss, miss);
    }
}

void put_ends(inout Block block, Line line, uint channel, uint bits) {
    put(block, uint(line.from[channel]) >> (8 - bits), bits);
    put(block, uint(line.to[channel]) >> (8 - bits), bits);
}

// An end's channels share their lowest bit. Alpha chooses it, so that opaque stays opaque and clear stays clear.
vec4 with_shared_bit(vec4 end) {
    float bit = mod(round(end.a), 2.0);
    return clamp(round((end - bit) / 2.0), 0.0, 127.0) * 2.0 + bit;
}

Block mode_6() {
    Line line = fit_line(vec4(1.0), 4);
    line.from = with_shared_bit(line.from);
    line.to = with_shared_bit(line.to);
    orient(line);

    Block block = Block(uvec4(0), 0, 0.0);
    put(block, 1u << 6, 7);
    for (uint channel = 0; channel < 4; channel++) {
        put_ends(block, line, channel, 7);
    }
    put(block, uint(line.from.a) & 1, 1);
    put(block, uint(line.to.a) & 1, 1);
    put_indices(block, line);
    return block;
}

// Seven bits, with the top one repeated below them.
vec4 with_seven_bits(vec4 end) {
    uvec4 seven = uvec4(round(end * 127.0 / 255.0));
    return vec4(seven << 1 | seven >> 6);
}

// A rotation of 1, 2 or 3 swaps alpha with red, green or blue. Twice is no change.
void rotate(uint rotation) {
    for (uint at = 0; at < 16; at++) {
        vec4 texel = texels[at];
        texels[at] = rotation == 1 ? texel.agbr : rotation == 2 ? texel.rabg : rotation == 3 ? texel.rgab : texel;
    }
}

Block mode_5(uint rotation) {
    rotate(rotation);
    Line color = fit_line(COLOR, 2), alpha = fit_line(ALPHA, 2);
    color.from = with_seven_bits(color.from);
    color.to = with_seven_bits(color.to);
    alpha.from = round(alpha.from);
    alpha.to = round(alpha.to);
    orient(color);
    orient(alpha);

    Block block = Block(uvec4(0), 0, 0.0);
    put(block, 1u << 5, 6);
    put(block, rotation, 2);
    for (uint channel = 0; channel < 3; channel++) {
        put_ends(block, color, channel, 7);
    }
    put_ends(block, alpha, 3, 8);
    put_indices(block, color);
    put_indices(block, alpha);
    rotate(rotation);
    return block;
}

vec3 srgb_from_linear(vec3 color) {
    return mix(color * 12.92, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, greaterThan(color, vec3(0.0031308)));
}

void main() {
    uvec2 extent = uvec2(textureSize(source, constants.mip)), block = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(block * 4, extent))) {
        return;
    }
    for (uint at = 0; at < 16; at++) {
        vec4 texel = texelFetch(source, ivec2(min(block * 4 + uvec2(at % 4, at / 4), extent - 1)), constants.mip);
        texels[at] = round(255.0 * vec4(constants.is_srgb != 0 ? srgb_from_linear(texel.rgb) : texel.rgb, texel.a));
    }
    Block best = mode_6();
    for (uint rotation = 0; rotation < 4; rotation++) {
        Block other = mode_5(rotation);
        if (other.error < best.error) {
            best = other;
        }
    }
    blocks[constants.first_block + block.y * ((extent.x + 3) / 4) + block.x] = best.words;
}
