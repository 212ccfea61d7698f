//! The Maquette scene editor.
