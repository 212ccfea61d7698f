//! A triple buffer in which the latest value wins, with acknowledgement.
