//! Ordered editor selection that survives scene changes.
