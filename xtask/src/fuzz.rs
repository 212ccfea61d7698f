//! `cargo xtask fuzz`: runs libFuzzer on each parser in turn, with `xtask/fuzz`. It starts from the fixtures, and keeps
//! what it learns, and any input that fails, under `target/fuzz`.

use std::fs;
use std::process::Command;

use crate::process::{Result, capture, cargo, execute, program, root};
use crate::{dist, setup};

/// Each is named for the ending of its seeds, but for `merge`, which starts from scenes.
const PARSERS: &[&str] = &[
    "scene.ron",
    "merge",
    "clipboard.ron",
    "log.jsonl",
    "gltf",
    "glb",
    "luth",
    "mat",
    "map",
    "wad",
    "fbx",
    "obj",
    "mtl",
    "types.json",
    "http",
    "project.json",
    "script",
    "shortcut",
    "sum",
];
/// What cargo-fuzz passes, less the sanitisers, which need a nightly compiler.
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

pub fn run(seconds: &str, only: Option<&String>) -> Result {
    if only.is_some_and(|name| !PARSERS.contains(&name.as_str())) {
        return Err(format!("the parsers are {}", PARSERS.join(", ")).into());
    }
    setup::ensure(&[&[("g++", "building libFuzzer")]])?;
    let (home, host) = (root().join("target/fuzz"), dist::host()?);
    // With a target named, build scripts are spared the flags.
    let mut build = cargo("build", "xtask/fuzz");
    build.args(["--locked", "--features", "engine", "--target", &host, "--target-dir"]).arg(&home);
    execute(build.env("RUSTFLAGS", COVERAGE))?;

    let files =
        capture(Command::new("git").args(["ls-files", "*/fixtures/*", "xtask/fuzz/seeds"]).current_dir(root()))?;
    let mut outcome = Ok(());
    for parser in PARSERS.iter().filter(|&parser| only.is_none_or(|name| name == parser)) {
        let inputs = home.join("inputs").join(parser);
        fs::create_dir_all(&inputs)?;
        let ending = if *parser == "merge" { "scene.ron" } else { parser };
        for file in files.lines().filter(|file| file.ends_with(&format!(".{ending}"))) {
            fs::copy(root().join(file), inputs.join(file.replace('/', "-")))?;
        }
        let mut fuzzer = Command::new(home.join(&host).join("debug").join(program("maquette_fuzz")));
        fuzzer.args([format!("-max_total_time={seconds}"), format!("-artifact_prefix={parser}-")]);
        fuzzer.arg(format!("-dict={}", root().join("xtask/fuzz/words.dict").display()));
        fuzzer.arg("-timeout=20").arg(inputs).current_dir(&home).env("MAQUETTE_FUZZ", parser);
        // One parser's fault does not keep the others from their turns.
        outcome = outcome.and(execute(&mut fuzzer));
    }
    outcome
}
