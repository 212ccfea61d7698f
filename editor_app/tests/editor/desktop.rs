//! A desktop of the test's own: an Xvfb on a free display, xdotool for hands, and its frame buffer for eyes.
//!
//! Nothing waits for a length of time, only for something to be seen, so a slow machine is merely slow.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use glam::IVec2;
use image::RgbImage;
use tempfile::TempDir;

use crate::compositor::Compositor;
use crate::driver::program;
use crate::process::{PATIENCE, Process};

/// The variable that names a Windows editor, to be run in place of ours.
const WINE_EDITOR: &str = "MAQUETTE_WINE_EDITOR";

pub struct Desktop {
    compositor: Option<Compositor>,
    _server: Process,
    display: String,
    folder: TempDir,
}

impl Desktop {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-screen", "0", "1100x700x24", "-nolisten", "tcp", "-noreset", "-fbdir"]);
        let server = server.arg(folder.path()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Process(server.expect("Xvfb is needed; `cargo xtask test` installs it"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start");
        Self { compositor: None, _server: server, display: format!(":{}", number.trim()), folder }
    }

    /// The same screen, filled by a Wayland compositor whose client the editor then is.
    pub fn with_wayland(mut self) -> Self {
        self.compositor = Some(Compositor::on(&self.display));
        self
    }

    pub fn compositor(&self) -> &Compositor {
        self.compositor.as_ref().expect("this desktop is X11")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The editor, with this desktop's folder as its home.
    pub fn editor(&self) -> Command {
        let mut command = under_wine_if_asked(program(self.folder.path()));
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1");
        command.env("XDG_CONFIG_HOME", self.path("config")).env("XDG_CACHE_HOME", self.path("cache"));
        if let Some(compositor) = &self.compositor {
            compositor.admit(&mut command);
        }
        command
    }

    /// Opens a file, and waits until the window shows its name and has the keyboard.
    pub fn open(&self, file: &str) -> Window<'_> {
        let log = File::create(self.path("log")).unwrap();
        let process = Process(self.editor().arg(file).stderr(log).spawn().unwrap());
        let mut window = Window { desktop: self, process, id: String::new() };
        if self.compositor.is_some() {
            window.wait_for_title(file);
            return window;
        }
        let find = || self.xdotool("search --onlyvisible --class maquette").filter(|id| !id.is_empty());
        window.id = window.wait_for("the window", |_| find());
        window.wait_for_title(file);
        window.act("windowfocus --sync WINDOW");
        window
    }

    fn xdotool(&self, words: &str) -> Option<String> {
        let output = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).output();
        let output = output.expect("xdotool is needed; `cargo xtask test` installs it");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// Xvfb keeps its screen as an XWD file: a header of big-endian words, a palette, then rows of BGRX.
    pub fn screen(&self) -> RgbImage {
        let bytes = fs::read(self.path("Xvfb_screen0")).unwrap();
        let word = |index: usize| u32::from_be_bytes(bytes[index * 4..][..4].try_into().unwrap());
        let (start, stride) = (word(0) + word(19) * 12, word(12));
        RgbImage::from_fn(word(4), word(5), |x, y| {
            let pixel = &bytes[(start + y * stride + x * 4) as usize..];
            [pixel[2], pixel[1], pixel[0]].into()
        })
    }
}

/// The same command for the Windows editor that [`WINE_EDITOR`] names, if that is set.
fn under_wine_if_asked(native: Command) -> Command {
    let Some(editor) = std::env::var_os(WINE_EDITOR) else { return native };
    let mut wine = Command::new("wine");
    wine.arg(editor).current_dir(native.get_current_dir().unwrap());
    wine.envs(native.get_envs().filter_map(|(name, value)| Some((name, value?))));
    // Wine hides the layers from its programs.
    wine.env_remove("MAQUETTE_VALIDATION");
    wine
}

/// A running editor. With no window manager, it sits at the screen's top left.
pub struct Window<'a> {
    desktop: &'a Desktop,
    process: Process,
    id: String,
}

impl Window<'_> {
    /// Runs xdotool commands, in which `WINDOW` stands for this window.
    #[track_caller]
    pub fn act(&self, words: &str) -> String {
        self.desktop.xdotool(&words.replace("WINDOW", &self.id)).unwrap_or_else(|| panic!("xdotool {words} failed"))
    }

    pub fn click(&self, at: IVec2) {
        self.act(&format!("mousemove {} {} click 1", at.x, at.y));
    }

    pub fn drag(&self, button: u8, from: IVec2, by: IVec2) {
        let [from, halfway, to] = [0, 1, 2].map(|halves| from + by * halves / 2).map(|at| format!("{} {}", at.x, at.y));
        self.act(&format!("mousemove {from} mousedown {button} mousemove {halfway} mousemove {to} mouseup {button}"));
    }

    #[track_caller]
    pub fn wait_for<T>(&mut self, what: &str, mut look: impl FnMut(&mut Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let has_ended = self.process.0.try_wait().unwrap().is_some();
            if let Some(found) = look(self) {
                return found;
            }
            assert!(!has_ended && start.elapsed() < PATIENCE, "{what} never came. The editor said: {}", self.log());
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    #[track_caller]
    pub fn wait_for_title(&mut self, name: &str) {
        let title = format!("{name} - Maquette");
        self.wait_for(&title, |window| (window.title()? == title).then_some(()));
    }

    fn title(&self) -> Option<String> {
        match &self.desktop.compositor {
            Some(compositor) => Some(compositor.editor_window()?["name"].as_str()?.to_owned()),
            None => Some(self.act("getwindowname WINDOW")),
        }
    }

    /// Waits until the editor has used no processor time for half a second, and wants none.
    #[track_caller]
    pub fn wait_until_asleep(&mut self) {
        let id = self.process.0.id().to_string();
        let threads = PathBuf::from(format!("/proc/{id}/task"));
        // Wine 8 never lets winit's loop sleep. There the other threads have to tell, by resting for longer.
        let is_wine = std::env::var_os(WINE_EDITOR).is_some();
        let (mut last_ticks, mut quiet_looks) = (Vec::new(), 0);
        self.wait_for("sleep", |_| {
            let (mut ticks, mut is_waiting) = (Vec::new(), true);
            for thread in threads.read_dir().ok()?.flatten() {
                if is_wine && thread.file_name() == id.as_str() {
                    continue;
                }
                let stat = fs::read_to_string(thread.path().join("stat")).unwrap_or_default();
                let fields = Vec::from_iter(stat.rsplit(") ").next()?.split(' '));
                is_waiting &= fields[0] == "S";
                ticks.push(fields.get(11..13).map(|times| times.join(" ")));
            }
            quiet_looks = if is_waiting && ticks == last_ticks { quiet_looks + 1 } else { 0 };
            last_ticks = ticks;
            (quiet_looks == if is_wine { 40 } else { 10 }).then_some(())
        });
    }

    /// Ends the editor with no warning.
    pub fn kill(mut self) {
        self.process.0.kill().unwrap();
    }

    /// How it ended, and what it logged.
    pub fn wait_for_exit(mut self) -> (ExitStatus, String) {
        (self.wait_for("the end", |window| window.process.0.try_wait().unwrap()), self.log())
    }

    fn log(&self) -> String {
        fs::read_to_string(self.desktop.path("log")).unwrap()
    }
}
