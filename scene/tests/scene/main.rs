//! The scene through its public API.
#![cfg(feature = "store")]

mod brushes;
mod components;
mod environment;
mod file;
mod forest;
mod fork;
mod game;
mod model;
#[cfg(unix)]
mod places;
mod prefabs;
