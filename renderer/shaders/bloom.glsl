// Which light glows. Tone mapping takes a share of it from each sample, and gives back as much of its blur.

// Light past this stays where it is, so that a glint of the sun doesn't flood the view as it comes and goes.
const float BRIGHTEST_GLOW = 64.0;

// The part of a colour that is brighter than white. Icons, the grid and unlit colours have none, and stay crisp.
vec3 glowing(vec3 color) {
    float peak = max(max(color.r, color.g), color.b);
    // One sample that is no number would spread over the whole picture.
    return peak > 1.0 && !any(isnan(color)) ? color * (min(peak - 1.0, BRIGHTEST_GLOW) / peak) : vec3(0.0);
}
