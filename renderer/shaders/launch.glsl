// The work of one run of the compute rasteriser.

struct Launch {
    // Of the indirect dispatch.
    uint groups[3];
    // The triangles or the bands that it takes.
    uint first;
    uint end;
    // How many of the queue's triangles have been launched so far.
    uint launched;
};

// A triangle that is too large for one thread is cut into bands of rows, and a workgroup takes each band.
layout(set = 3, binding = 3, std430) buffer Bands {
    uint band_count;
    uint padding;
    uvec2 triangles_and_rows[];
};

const uint RASTER_THREADS = 64;
