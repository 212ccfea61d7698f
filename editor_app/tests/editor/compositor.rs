//! A Wayland compositor of the test's own. It is sway, whose one screen is a window on the test's Xvfb, so the same
//! hands and eyes serve.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use crate::process::{PATIENCE, Process};

const NOBODY: u32 = 65534;
const SETTINGS: &str = "xwayland disable\nswaybg_command -\ndefault_border none\noutput * mode 1100x700\n";

pub struct Compositor {
    _sway: Process,
    /// It holds the sockets.
    folder: TempDir,
}

impl Compositor {
    pub fn on(display: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [settings, log, control] = ["settings", "log", "control"].map(|name| folder.path().join(name));
        fs::write(&settings, SETTINGS).unwrap();
        let mut sway = Command::new("sway");
        // Without the flag it refuses any machine that has NVIDIA's driver, though it draws in software here.
        sway.args(["--unsupported-gpu", "--config"]).arg(&settings).stderr(File::create(&log).unwrap());
        sway.env("DISPLAY", display).env_remove("WAYLAND_DISPLAY").env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        sway.env("WLR_BACKENDS", "x11").env("WLR_RENDERER", "pixman");
        sway.env("XDG_RUNTIME_DIR", folder.path()).env("SWAYSOCK", control);
        // sway does not run as root, and CI does.
        if settings.metadata().unwrap().uid() == 0 {
            for path in [folder.path(), &settings] {
                chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
            }
            sway.uid(NOBODY).gid(NOBODY).current_dir(folder.path());
        }
        let mut sway = Process(sway.spawn().expect("sway is needed; `cargo xtask test` installs it"));

        let start = Instant::now();
        while ask(&folder, &["--type", "get_outputs"]).is_none_or(|outputs| outputs[0]["rect"]["width"] != 1100) {
            let is_starting = sway.0.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE;
            assert!(is_starting, "sway did not start: {}", fs::read_to_string(&log).unwrap());
            std::thread::sleep(Duration::from_millis(50));
        }
        Self { _sway: sway, folder }
    }

    /// Makes a program its client, with no X server to fall back on.
    pub fn admit(&self, program: &mut Command) {
        program.env("XDG_RUNTIME_DIR", self.folder.path()).env("WAYLAND_DISPLAY", "wayland-1").env_remove("DISPLAY");
    }

    /// Runs one of sway's commands.
    #[track_caller]
    pub fn order(&self, command: &str) {
        assert!(ask(&self.folder, &[command]).is_some(), "sway refused {command}");
    }

    /// What sway knows of the window with our app id.
    pub fn editor_window(&self) -> Option<Value> {
        let mut nodes = vec![ask(&self.folder, &["--type", "get_tree"])?];
        while let Some(node) = nodes.pop() {
            if node["app_id"] == "maquette" {
                return Some(node);
            }
            nodes
                .extend(["nodes", "floating_nodes"].iter().filter_map(|list| node[list].as_array()).flatten().cloned());
        }
        None
    }
}

fn ask(folder: &TempDir, words: &[&str]) -> Option<Value> {
    let mut command = Command::new("swaymsg");
    command.args(["--raw", "--socket"]).arg(folder.path().join("control")).args(words).stderr(Stdio::null());
    let reply = command.output().unwrap();
    serde_json::from_slice(&reply.stdout).ok().filter(|_| reply.status.success())
}
