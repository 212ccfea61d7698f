//! The example Bevy game. While it runs, the level is edited and saved, and the game must then have the new value.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use super::{ExportedLevel, facts, home, run_script};
use crate::process::{Result, cargo, execute, program};

const PATIENCE: Duration = Duration::from_secs(180);

pub fn check(level: &ExportedLevel) -> Result {
    let target = std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| home("bevy"), Into::into);
    // Bevy asks for a newer compiler than it needs.
    let mut build = cargo("build", "xtask/clients/bevy");
    execute(build.args(["--locked", "--ignore-rust-version", "--target-dir"]).arg(&target))?;

    let mut command = Command::new(target.join("debug").join(program("game")));
    let mut game = command.arg(level.folder.join("bevy")).stdout(Stdio::piped()).spawn()?;
    let outcome = watch(level, &mut game);
    game.kill()?;
    game.wait()?;
    outcome
}

fn watch(level: &ExportedLevel, game: &mut Child) -> Result {
    let output = BufReader::new(game.stdout.take().expect("it is piped"));
    let (sender, lines) = channel();
    std::thread::spawn(move || output.lines().map_while(std::io::Result::ok).try_for_each(|line| sender.send(line)));

    facts::compare(&next_report(&lines)?, &level.expected.in_an_engine())?;
    println!("  after an edit and a save:");
    run_script(&level.editor, &level.folder, "edit.jsonl")?;
    let mut expected = level.expected.in_a_viewer();
    expected.push(("hp", 11.0));
    facts::compare(&next_report(&lines)?, &expected)
}

fn next_report(lines: &Receiver<String>) -> Result<String> {
    let mut report = String::new();
    loop {
        let line = lines.recv_timeout(PATIENCE).map_err(|_| "the game did not report on the level".to_owned())?;
        if line == "done" {
            return Ok(report);
        }
        report += &line;
        report.push('\n');
    }
}
