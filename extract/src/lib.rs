//! Turns a scene's change journal into render snapshots.
