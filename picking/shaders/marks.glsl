// A bit for each token that a marquee has found.
#ifndef MARKS_GLSL
#define MARKS_GLSL

layout(set = 2, binding = 0, std430) buffer Marks { uint marks[]; };

void mark(uint found) {
    uint bit = 1u << (found % 32);
    // Most pixels belong to something that is marked already, and reading is far cheaper than an atomic.
    if (found != 0 && (marks[found / 32] & bit) == 0) {
        atomicOr(marks[found / 32], bit);
    }
}

#endif
