//! Set-up, tests and benchmarks for Maquette.
