// The indirect records of a list.
#ifndef COMMANDS_GLSL
#define COMMANDS_GLSL

struct DrawCommand {
    uint index_count;
    uint instance_count;
    uint first_index;
    int vertex_offset;
    uint first_instance;
};

// The draw of the triangles that are kept of one part's fine instances.
struct SiftedCommand {
    uint vertex_count;
    uint instance_count;
    uint first_vertex;
    uint first_instance;
    // The most vertices that there is room for.
    uint capacity;
    // The index of the `DrawCommand` that holds the fine instances.
    uint source;
    // How many it held, if these triangles stand for them.
    uint replaced;
};

#endif
