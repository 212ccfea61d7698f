//! Undoable scene operations, transactions and the recovery log.
