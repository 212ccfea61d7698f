//! The editor as its users meet it: through scripts, the command line and the window.

mod animation;
mod bodies;
mod cameras;
mod command_line;
mod conversion;
mod copies;
mod desktop;
mod driver;
mod editing;
mod files;
mod git;
mod gizmo;
mod grouping;
mod large_scenes;
mod long_commands;
mod merging;
mod panels;
mod placing;
mod play;
mod promises;
mod selection;
mod shading;
mod shell;
mod window;
mod workplace;
