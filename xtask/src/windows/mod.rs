//! `cargo xtask windows`: builds for Windows with MinGW, and tests that build under Wine.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::process::{Result, cache_folder, cargo, execute, root};
use crate::test::{PANELS, step};
use crate::{foreign, portable, setup};

const TARGET: &str = "x86_64-pc-windows-gnu";
const TOOLS: &[setup::Package] = &[
    ("gcc-mingw-w64-x86-64-win32", "linking for Windows"),
    ("wine", "running Windows programs"),
    ("wine64", "running Windows programs"),
];
/// Parts of the names of the tests that start git, of which Wine has none. The workflow runs them on Windows itself.
const NEEDING_GIT: &[&str] = &[
    "git::editing::",
    "git::failures::",
    "git::histories::",
    "git::lfs::",
    "git::moves::",
    "git::upgrades::",
    "brushes::merging::",
    "a_clone_that_the_first_release_set_up",
    "a_comparison_with_the_last_commit",
    "a_conflict_stops_git",
    "git_merges_branches",
    "merge_in_git",
    "setting_git_up",
    "what_git_remembers",
];
/// Asked to change only the letter case of a name, Wine 8 reports success and does nothing. The workflow runs this too.
const NEEDING_WINDOWS: &[&str] = &["a_change_of_letter_case_shows_on_the_disk"];

pub fn run() -> Result {
    if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        return Err("this needs Linux on x86-64. On Windows itself, run `cargo xtask test`".to_owned().into());
    }
    setup::ensure(&[TOOLS, setup::VULKAN, setup::SOFTWARE_DRIVER, setup::WINDOW, setup::TESTING])?;
    foreign::add_target(TARGET)?;
    let wine = Wine::set_up()?;
    let cargo_test = || {
        let mut command = wine.surround(foreign::cargo_for("test", TARGET));
        command.arg("--features=editor_app/no-console").env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", "wine");
        command
    };
    let left_out = [NEEDING_GIT, NEEDING_WINDOWS].concat();
    let files = step("files, history and merging under Wine", || portable::run(cargo_test, &left_out));
    files.and(step("the window under Wine", || work_the_window(&wine)))
}

/// Runs a Linux test, whose hands are xdotool's, on the Windows editor that was built with the other tests.
fn work_the_window(wine: &Wine) -> Result {
    // Wine stays with the display that it started on, which so far is none.
    wine.wait_until_stopped()?;
    let mut test = wine.surround(cargo("test", "."));
    test.args(["--locked", "--workspace", PANELS, "--test", "editor", "window_job::"]);
    execute(test.env("MAQUETTE_WINE_EDITOR", foreign::build_folder().join(TARGET).join("debug/maquette.exe")))
}

/// A Windows installation of our own, apart from the user's.
struct Wine {
    prefix: PathBuf,
}

impl Wine {
    fn set_up() -> Result<Self> {
        let wine = Self { prefix: cache_folder().join("wine") };
        fs::create_dir_all(&wine.prefix)?;
        let random = wine.prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
        if !random.exists() {
            execute(wine.surround(Command::new("wine")).arg("wineboot"))?;
        }
        // A Wine that has this library has just installed it.
        if !random.exists() {
            let mut compile = Command::new("x86_64-w64-mingw32-gcc");
            execute(compile.arg("-shared").arg(root().join("xtask/src/windows/random.c")).arg("-o").arg(random))?;
        }
        // The editor's settings from the last run.
        for user in wine.prefix.join("drive_c/users").read_dir()? {
            fs::remove_dir_all(user?.path().join("AppData/Roaming/maquette")).ok();
        }
        Ok(wine)
    }

    fn surround(&self, mut command: Command) -> Command {
        command.env("WINEPREFIX", &self.prefix).env("WINEDEBUG", "-all").env("LC_ALL", "C.UTF-8");
        // It would offer to download .NET and a browser, and add to the user's menus.
        command.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=");
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    fn wait_until_stopped(&self) -> Result {
        execute(self.surround(Command::new("wineserver")).arg("--wait"))
    }
}
