//! The example Bevy game. While it runs, the level is edited and saved, and the game must then have the new value.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use super::facts::Fact;
use super::{ExportedLevel, facts, home, run_script, source};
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
    edit(level)?;
    let mut expected = level.expected.in_a_viewer();
    expected.extend([Fact::exact("hp", 11.0), Fact::exact("lever.seconds", 1.5), Fact::exact("lever.moves.hp", 11.0)]);
    facts::compare(&next_report(&lines)?, &expected)
}

/// The script refers to the crate, whose UUID is new in each run.
fn edit(level: &ExportedLevel) -> Result {
    let scene = fs::read_to_string(level.folder.join("level.scene.ron"))?;
    let line = scene.lines().find(|line| line.contains("name: \"Falling crate\""));
    let uuid = line.and_then(|line| line.split('"').nth(1)).ok_or("the level has no crate".to_owned())?;
    let script = level.folder.join("edit.jsonl");
    fs::write(&script, fs::read_to_string(source("edit.jsonl"))?.replace("CRATE_UUID", uuid))?;
    run_script(&level.editor, &level.folder, &script)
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
