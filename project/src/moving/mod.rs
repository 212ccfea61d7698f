//! Moving a file or a folder, and mending every scene that this concerns: all of it, or nothing.
//!
//! A *plan* is worked out first, with nothing written, and most refusals come then. It is a list of *steps* that can
//! each be taken back with no free space on the disk. A *journal* lists them while they run, in case of a kill.

mod companions;
mod journal;
mod plan;
mod step;

pub use self::journal::settle_interrupted_moves;
pub use self::plan::{MendedScene, MovePlan};
