//! The Maquette scene editor.

pub mod theme;
pub mod widgets;
