//! Runs libFuzzer on the parser that `MAQUETTE_FUZZ` names. `cargo xtask fuzz` builds and starts it.

#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("MAQUETTE_FUZZ").expect("a parser is named"));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    maquette_fuzz::feed(&PARSER, input);
});
