//! The scene through its public API.
#![cfg(feature = "store")]

mod components;
mod forest;
mod model;
