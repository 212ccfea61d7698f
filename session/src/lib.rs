//! The editor without its window: selection, tools, transactions and snapshots.
