//! A program that a test has started.
#![cfg(target_os = "linux")]

use std::process::{Child, Command};
use std::time::Duration;

/// Only a hang takes this long.
pub const PATIENCE: Duration = Duration::from_secs(300);

/// Ends with the test, however that ends.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        // Xvfb only clears its socket away if it is asked to end.
        if matches!(self.0.try_wait(), Ok(None)) {
            _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
            _ = self.0.wait();
        }
    }
}
