//! Has the user's Blender convert one file.
//!
//! Its command line is always the same. The paths go in its environment, where none can pass for an option or for code.

use std::fs::File;
use std::path::Path;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};
use std::{io, thread};

use maquette_scene::system::background_command;

use super::installed::VARIABLE;
use crate::error::{Flaw, Read, advance, refuse};
use crate::input::read_file;
use crate::{Progress, limits};

pub const SCRIPT: &str = include_str!("export.py");
/// No window, none of the user's add-ons or preferences, and none of the file's scripts or drivers.
const OPTIONS: [&str; 6] =
    ["--background", "--factory-startup", "--disable-autoexec", "--python-exit-code", "1", "--python-expr"];
const POLL: Duration = Duration::from_millis(20);

pub struct Conversion {
    pub glb: Vec<u8>,
    /// The other files that went into it, as the `.blend` names them.
    pub named_files: Vec<String>,
}

/// Waits until no other Blender of ours is running. Each takes hundreds of megabytes, and a level may use many files.
pub fn wait_for_turn(progress: &Progress) -> Read<MutexGuard<'static, ()>> {
    static TURN: Mutex<()> = Mutex::new(());
    loop {
        advance(progress, 0.0)?;
        match TURN.try_lock() {
            Ok(turn) => return Ok(turn),
            Err(TryLockError::Poisoned(turn)) => return Ok(turn.into_inner()),
            Err(TryLockError::WouldBlock) => thread::sleep(POLL),
        }
    }
}

pub fn convert(program: &Path, blend: &Path, progress: &Progress) -> Read<Conversion> {
    let no_scratch = |error: io::Error| Flaw::new(format_args!("there is no room for Blender to work in: {error}"));
    let scratch = tempfile::tempdir().map_err(no_scratch)?;
    let log_path = scratch.path().join("log.txt");
    let log = File::create(&log_path).map_err(no_scratch)?;
    let started = background_command(program)
        .args(OPTIONS)
        .arg(SCRIPT)
        .env("MAQUETTE_BLEND_IN", blend)
        .env("MAQUETTE_BLEND_OUT", scratch.path())
        .current_dir(scratch.path())
        .stdin(Stdio::null())
        .stdout(log.try_clone().map_err(no_scratch)?)
        .stderr(log)
        .spawn();
    let mut blender = match started {
        Ok(blender) => blender,
        Err(error) => refuse!(
            "a .blend file is converted by Blender, and `{}` could not be started ({error}). Install Blender and put \
             it on the PATH, or set {VARIABLE} to its program, or export the file from Blender as glTF (.glb)",
            program.display()
        ),
    };
    let status = wait(&mut blender, progress).inspect_err(|_| {
        _ = blender.kill();
        _ = blender.wait();
    })?;

    let glb = read_file(&scratch.path().join("model.glb")).ok().filter(|_| status.success());
    let listing = read_file(&scratch.path().join("files.json")).ok();
    match (glb, listing.and_then(|listing| serde_json::from_slice(&listing).ok())) {
        (Some(glb), Some(named_files)) => Ok(Conversion { glb, named_files }),
        _ => refuse!("Blender could not convert it ({status}): {}", last_error(&log_path)),
    }
}

fn wait(blender: &mut Child, progress: &Progress) -> Read<ExitStatus> {
    let started = Instant::now();
    loop {
        if let Some(status) = blender.try_wait().map_err(Flaw::new)? {
            return Ok(status);
        }
        // Blender does not say how far it is, so the bar creeps towards its middle.
        let seconds = started.elapsed().as_secs_f32();
        advance(progress, 0.5 * seconds / (seconds + 5.0))?;
        if started.elapsed() > limits::CONVERSION_TIME {
            let minutes = limits::CONVERSION_TIME.as_secs() / 60;
            refuse!("Blender took more than the limit of {minutes} minutes; export the file from it as glTF (.glb)");
        }
        thread::sleep(POLL);
    }
}

/// The line of Blender's output that is likeliest to say what went wrong.
fn last_error(log: &Path) -> String {
    let log = read_file(log).unwrap_or_default();
    let log = String::from_utf8_lossy(&log);
    // Its very last words are only that the script has failed.
    let mut lines = log.lines().map(str::trim).filter(|line| !line.is_empty() && !line.contains("script failed"));
    let line = lines.clone().rfind(|line| line.contains("Error")).or_else(|| lines.next_back());
    format!("{:.300}", line.unwrap_or("it gave no reason"))
}
