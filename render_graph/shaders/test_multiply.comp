#version 460
// For the executor's tests: multiplies each number in place.
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Numbers { uint numbers[]; };
layout(push_constant) uniform Push { uint factor; };

void main() {
    numbers[gl_GlobalInvocationID.x] *= factor;
}
