//! Draws small scenes on the real render thread, under the validation layers, and checks their pixels.

mod blending;
mod bloom;
mod culling;
mod deformation;
mod detail;
mod fog;
mod glass;
mod instances;
mod lamp_shadows;
mod lamp_upkeep;
mod lights;
mod material_extensions;
mod materials;
mod memory;
mod references;
mod residence;
mod shadows;
mod sky;
mod split;
mod studio;
mod thread;
mod view;
