//! Asynchronous GPU picking with validated tokens.
