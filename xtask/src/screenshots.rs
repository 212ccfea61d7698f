//! `cargo xtask screenshots`: remakes the pictures in `docs/images`, by working the real editor on a virtual display.
//! The steps are in `screenshots.txt`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::process::{Result, built, cargo, execute, root};
use crate::setup;

const STEPS: &str = "xtask/src/screenshots.txt";
const SCREEN: &str = "1400x840x24";
const SETTINGS: &str = r#"{"editing": {"shading": {"quality": {}}}}"#;

/// Works `editor`, or else one that it builds.
pub fn run(editor: Option<&String>) -> Result {
    let camera: &[setup::Package] = &[("imagemagick", "taking the pictures")];
    setup::ensure(&[setup::VULKAN, setup::driver_if_absent(), setup::WINDOW, setup::TESTING, camera])?;
    let home = root().join("target/screenshots");
    let editor = match editor {
        Some(path) => fs::canonicalize(path).map_err(|error| format!("cannot find {path}: {error}"))?,
        None => {
            execute(cargo("build", ".").args(["--package", "editor_app"]))?;
            built("debug")?.join("editor_app")
        }
    };
    let steps = fs::read_to_string(root().join(STEPS))?;
    prepare(&home, &steps).map_err(|error| format!("cannot prepare {}: {error}", home.display()))?;

    let mut server = Command::new("Xvfb");
    server.args(["-displayfd", "1", "-screen", "0", SCREEN, "-nolisten", "tcp", "-noreset"]);
    let mut server = Process::start(server.stdout(Stdio::piped()))?;
    let number = server.0.stdout.take().and_then(|output| BufReader::new(output).lines().next()?.ok());
    let studio = Studio { home, display: format!(":{}", number.ok_or("Xvfb did not start".to_owned())?) };

    execute(studio.command(&editor).args(["script", "../steps.jsonl"]).stdout(Stdio::null()))?;
    let editor = Process::start(&mut studio.command(&editor))?;
    // With no window manager, nothing maximises the window.
    studio.xdotool("search --sync --onlyvisible --class maquette windowsize --sync 100% 100% windowfocus --sync")?;
    for step in steps.lines().filter(|line| !line.is_empty() && !line.starts_with(['#', '{'])) {
        editor.wait_until_asleep()?;
        studio.take(step)?;
    }
    Ok(())
}

fn prepare(home: &Path, steps: &str) -> std::io::Result<()> {
    _ = fs::remove_dir_all(home);
    for folder in [home.join("maquette"), home.join("levels"), root().join("docs/images")] {
        fs::create_dir_all(folder)?;
    }
    fs::write(home.join("maquette/settings.json"), SETTINGS)?;
    let script: Vec<_> = steps.lines().filter(|line| line.starts_with('{')).collect();
    fs::write(home.join("steps.jsonl"), script.join("\n"))
}

struct Studio {
    home: PathBuf,
    display: String,
}

impl Studio {
    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.home.join("levels")).env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command.env("MAQUETTE_DIALOGS", "own");
        command.envs(["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "MAQUETTE_STATE_DIR"].map(|name| (name, &self.home)));
        command
    }

    fn xdotool(&self, words: &str) -> Result {
        execute(self.command("xdotool").args(words.split(' ')))
    }

    fn take(&self, step: &str) -> Result {
        match step.split_once(' ').unwrap_or((step, "")) {
            ("picture", rest) => {
                let (name, area) = rest.split_once(' ').unwrap_or((rest, "+0+0"));
                let path = root().join("docs/images").join(name);
                let options = ["-window", "root", "-crop", area, "+repage", "-strip", "-quality", "95"];
                execute(self.command("import").args(options).arg(&path))?;
                println!("{}", path.display());
                Ok(())
            }
            ("command", name) => self.xdotool("key ctrl+p").and_then(|()| self.take(&format!("type {name}\r"))),
            ("type", text) => {
                let text = text.replace('⇥', "\t").replace('↵', "\r").replace('~', &self.home.to_string_lossy());
                execute(self.command("xdotool").args(["type", "--", &text]))
            }
            _ => self.xdotool(step),
        }
    }
}

/// Ends when it is dropped.
struct Process(Child);

impl Process {
    fn start(command: &mut Command) -> Result<Self> {
        let program = command.get_program().to_owned();
        Ok(Self(command.spawn().map_err(|error| format!("cannot start {}: {error}", program.display()))?))
    }

    /// The editor sleeps once it has drawn all that it was asked to.
    fn wait_until_asleep(&self) -> Result {
        let mut quiet_looks = 0;
        while quiet_looks < 25 {
            let threads = fs::read_dir(format!("/proc/{}/task", self.0.id())).into_iter().flatten().flatten();
            let states: String = threads.flat_map(|thread| fs::read_to_string(thread.path().join("status"))).collect();
            if states.is_empty() || states.contains("State:\tZ") {
                return Err("the editor has ended".to_owned().into());
            }
            quiet_looks = if states.contains("State:\tR") { 0 } else { quiet_looks + 1 };
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Xvfb only clears its socket away if it is asked to end.
        _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
        _ = self.0.wait();
    }
}
