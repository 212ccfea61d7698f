//! The Maquette scene editor.

pub mod demo;
pub mod theme;
pub mod widgets;
