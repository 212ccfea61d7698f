//! Installs the system packages that a command needs. On Debian and its relatives that is apt: directly as root, and
//! otherwise through sudo, after saying what will be done. On another Linux the needs are listed and the command
//! goes on. Windows and macOS have none of these packages.

use std::path::Path;
use std::process::Command;

use crate::process::{Result, execute, is_on_path};

/// A Debian package, and what it is for.
pub type Package = (&'static str, &'static str);

pub const VULKAN: &[Package] = &[("libvulkan1", "the Vulkan loader")];

pub const SOFTWARE_DRIVER: &[Package] = &[("mesa-vulkan-drivers", "Mesa's Vulkan drivers, which need no GPU")];

pub const WINDOW: &[Package] = &[
    ("libx11-6", "X11 windows"),
    ("libx11-xcb1", "X11 windows"),
    ("libxcursor1", "X11 cursors"),
    ("libxi6", "X11 input"),
    ("libxkbcommon0", "keyboard layouts"),
    ("libxkbcommon-x11-0", "keyboard layouts on X11"),
    ("libwayland-client0", "Wayland windows"),
];

pub const TESTING: &[Package] = &[
    ("vulkan-validationlayers", "the Vulkan validation layers"),
    ("xvfb", "a virtual display for the window test"),
    ("xdotool", "input for the window test"),
    ("sway", "a Wayland compositor for the window test"),
    ("wl-clipboard", "the clipboard under that compositor"),
    ("desktop-file-utils", "checking the desktop entry"),
    ("git", "the tests of the merge driver"),
    ("git-lfs", "the tests of scenes in Git LFS"),
];

pub const SHADER_COMPILER: &[Package] = &[
    ("cmake", "building shaderc"),
    ("g++", "building shaderc"),
    ("make", "building shaderc"),
    ("git", "building shaderc"),
    ("python3", "building shaderc"),
];

/// Mesa's drivers, unless some Vulkan driver is installed already.
pub fn driver_if_absent() -> &'static [Package] {
    let lists_driver = |folder: &&str| Path::new(folder).read_dir().is_ok_and(|mut files| files.next().is_some());
    if ["/usr/share/vulkan/icd.d", "/etc/vulkan/icd.d"].iter().any(lists_driver) { &[] } else { SOFTWARE_DRIVER }
}

pub fn ensure(groups: &[&[Package]]) -> Result {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    let packages = groups.concat();
    if !is_on_path("dpkg-query") || !is_on_path("apt-get") {
        eprintln!(
            "This system has no apt, so nothing is installed for you. If a step fails, install its equivalents of:"
        );
        list(&packages);
        return Ok(());
    }
    let missing: Vec<Package> = packages.into_iter().filter(|(name, _)| !is_installed(name)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let names: Vec<&str> = missing.iter().map(|(name, _)| *name).collect();
    let by_hand = format!("as root, run: apt-get update && apt-get install {}", names.join(" "));
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout.trim_ascii() == b"0");
    if !is_root && !is_on_path("sudo") {
        return Err(format!("packages are missing and there is no sudo; {by_hand}").into());
    }
    eprintln!("Running apt-get update and apt-get install{} for:", if is_root { "" } else { " through sudo" });
    list(&missing);
    let apt = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]).stdout(std::io::stderr());
        command
    };
    // One broken source fails the update, yet the install may well succeed from the others.
    if execute(apt().arg("update")).is_err() {
        eprintln!("apt-get update failed; trying with the package lists as they are.");
    }
    execute(apt().args(["install", "--yes", "--no-install-recommends"]).args(&names))
        .map_err(|_| format!("the packages could not be installed; {by_hand}").into())
}

fn list(packages: &[Package]) {
    for (name, purpose) in packages {
        eprintln!("  {name:<26}{purpose}");
    }
}

fn is_installed(package: &str) -> bool {
    let query = Command::new("dpkg-query").args(["--show", "--showformat=${db:Status-Status}\n", package]).output();
    query.is_ok_and(|output| String::from_utf8_lossy(&output.stdout).lines().any(|line| line == "installed"))
}
