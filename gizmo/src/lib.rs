//! Transform handles: pointer input in, deltas and shapes out.
