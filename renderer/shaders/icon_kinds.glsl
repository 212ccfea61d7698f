// The variants of `maquette_snapshot::Icon`.
#ifndef ICON_KINDS_GLSL
#define ICON_KINDS_GLSL

const uint ICON_EMPTY = 0;
const uint ICON_PROXY = 1;
const uint ICON_CAMERA = 2;
const uint ICON_ORTHOGRAPHIC_CAMERA = 3;
const uint ICON_DIRECTIONAL_LIGHT = 4;
const uint ICON_POINT_LIGHT = 5;
const uint ICON_SPOT_LIGHT = 6;
const uint ICON_GRID_ORIGIN = 7;

#endif
