// Sizes the next run of the compute rasteriser: over the triangles that have joined the queue, or over their bands.
#version 460

#include "launch.glsl"
#include "queue.glsl"

layout(local_size_x = 1) in;

layout(set = 3, binding = 4, std430) buffer LaunchBlock { Launch launch; };
layout(push_constant) uniform Push { uint takes_bands; };

const uint MOST_GROUPS = 65535;

void main() {
    uint groups;
    if (takes_bands != 0) {
        launch.first = 0;
        launch.end = min(band_count, triangles_and_rows.length());
        groups = launch.end;
        band_count = 0;
    } else {
        launch.first = launch.launched;
        launch.end = queued_triangles();
        launch.launched = launch.end;
        groups = (launch.end - launch.first + RASTER_THREADS - 1) / RASTER_THREADS;
    }
    launch.groups = uint[](min(groups, MOST_GROUPS), 1, 1);
}
