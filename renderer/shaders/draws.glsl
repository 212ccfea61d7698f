// The tables that say what each batch draws. A batch has a run of draws: its parts at full detail, then the same
// parts at each coarser level.
#ifndef DRAWS_GLSL
#define DRAWS_GLSL

// Flags of a batch. An icon has only one of the last two, so that each view can choose whether it wants it.
const uint DEFORMED = 1, HAS_COMPUTED_PARTS = 2, HAS_OTHER_PARTS = 4, IS_ICON = 8, IS_GRID_MARKER = 16;

struct CullBatch {
    vec3 center;
    uint first_draw;
    vec3 half_size;
    // In logical pixels; zero for a mesh.
    float icon_size;
    uint part_count;
    uint level_count;
    // Zero for a batch that is not shown.
    uint flags;
    uint padding;
};

// Flags of a draw. A computed one can be rasterised and shaded by compute shaders. An open one casts a shadow from
// both sides, though it is seen from one.
const uint COMPUTED = 1, TWO_SIDED = 2, MIRRORED = 4, MASKED = 8, OPEN = 16;
// The bits from here up hold an icon's kind plus one.
const uint ICON_SHIFT = 8;

struct Draw {
    uint first_index;
    uint index_count;
    // Its indirect command is at this place within this bucket's.
    uint bucket;
    uint place;
    uint material;
    uint flags;
    // These two are of its level as a whole: how far it strays from the full mesh, in the mesh's own units, and how
    // many parts it has.
    float error;
    uint part_count;
};

#endif
