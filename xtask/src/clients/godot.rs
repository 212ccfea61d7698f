//! Godot, with no window. It imports the level as its editor would, then plays it.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::facts::Fact;
use super::{ExportedLevel, check_facts, home, source};
use crate::process::{Result, capture, execute, is_on_path};

pub fn check(level: &ExportedLevel) -> Result {
    let project = level.folder.join("godot");
    for name in ["project.godot", "report.gd"] {
        fs::copy(source("godot").join(name), project.join(name))?;
    }
    let in_project = || -> Result<Command> {
        let mut command = godot()?;
        // Its settings and caches stay out of the user's own.
        for variable in ["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"] {
            command.env(variable, level.folder.join(".godot_home"));
        }
        command.arg("--headless").arg("--path").arg(&project);
        Ok(command)
    };
    capture(in_project()?.arg("--import"))?;

    let mut expected = level.expected.in_an_engine();
    expected.extend([Fact::exact("characters", 1.0), Fact::exact("wheels", 0.0)]);
    // A script that fails never quits, so the frames are limited.
    check_facts(in_project()?.args(["--fixed-fps", "60", "--quit-after", "1000", "--script", "report.gd"]), &expected)
}

/// The user's own, or else Debian's newest, which is unpacked with its libraries and not installed.
fn godot() -> Result<Command> {
    if is_on_path("godot") {
        return Ok(Command::new("godot"));
    }
    let home = home("godot");
    let root = home.join("root");
    if !root.exists() {
        unpack_from_debian(&home, &root)?;
    }
    let libraries = root.join(format!("usr/lib/{}-linux-gnu", std::env::consts::ARCH));
    let mut files = libraries.read_dir()?.flatten();
    let loader = files.find(|file| file.file_name().to_string_lossy().starts_with("ld-linux"));
    let mut command = Command::new(loader.ok_or("Godot came without its C library".to_owned())?.path());
    let search = [libraries.join("pulseaudio"), libraries, root.join("usr/lib")];
    command.arg("--library-path").arg(std::env::join_paths(search).map_err(|error| error.to_string())?);
    command.arg(root.join("usr/bin/godot"));
    Ok(command)
}

fn unpack_from_debian(home: &Path, root: &Path) -> Result {
    let by_hand = || "put Godot 4.5 or later on the PATH, as `godot`".to_owned();
    if !is_on_path("apt-get") {
        return Err(by_hand().into());
    }
    let mut sources = Command::new("apt-get");
    let mirrors = capture(sources.args(["indextargets", "--no-release-info", "--format", "$(REPO_URI)"]))?;
    let mirror = mirrors.lines().find(|mirror| mirror.ends_with("/debian/")).ok_or_else(by_hand)?;

    // An apt of its own, which believes that nothing is installed, and so fetches all that Godot needs.
    let state = home.join("apt");
    for folder in ["lists/partial", "archives/partial"] {
        fs::create_dir_all(state.join(folder))?;
    }
    fs::write(state.join("status"), "")?;
    let keys = "/usr/share/keyrings/debian-archive-keyring.gpg";
    fs::write(state.join("sources.list"), format!("deb [signed-by={keys}] {mirror} sid main\n"))?;
    let at = state.display();
    let settings = format!(
        "Dir::Etc::SourceList \"{at}/sources.list\"; Dir::Etc::SourceParts \"-\"; Dir::Cache \"{at}\";\n\
         Dir::State::Lists \"{at}/lists\"; Dir::State::Status \"{at}/status\"; Debug::NoLocking \"true\";\n\
         #clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n"
    );
    fs::write(state.join("settings"), settings)?;
    eprintln!("Fetching Godot from Debian into {}", home.display());
    for arguments in [&["update"][..], &["install", "--download-only", "--no-install-recommends", "--yes", "godot"]] {
        execute(Command::new("apt-get").args(arguments).args(["-qq", "--config-file"]).arg(state.join("settings")))?;
    }

    // Under another name until it is whole.
    let unpacked = home.join("unpacking");
    for package in state.join("archives").read_dir()? {
        let package = package?.path();
        if package.extension().is_some_and(|ending| ending == "deb") {
            execute(Command::new("dpkg-deb").arg("--extract").arg(package).arg(&unpacked))?;
        }
    }
    fs::rename(unpacked, root)?;
    Ok(fs::remove_dir_all(state)?)
}
