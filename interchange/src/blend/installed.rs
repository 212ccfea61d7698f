//! Finds the user's Blender.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use maquette_scene::file::real_path;

pub const VARIABLE: &str = "MAQUETTE_BLENDER";
const PROGRAM: &str = if cfg!(windows) { "blender.exe" } else { "blender" };
const IN_BUNDLE: &str = "Applications/Blender.app/Contents/MacOS/Blender";

/// The program that the environment names, or else the one on the `PATH`, or else one where its installer puts it.
pub fn find() -> OsString {
    if let Some(named) = env::var_os(VARIABLE).filter(|named| !named.is_empty()) {
        // It is started in another folder.
        let path = real_path(Path::new(&named));
        return if path.is_file() { path.into() } else { named };
    }
    let search_path = env::var_os("PATH").unwrap_or_default();
    let mut candidates = Vec::from_iter(env::split_paths(&search_path).map(|folder| folder.join(PROGRAM)));
    candidates.push(Path::new("/").join(IN_BUNDLE));
    candidates.extend(env::home_dir().map(|home| home.join(IN_BUNDLE)));
    for programs in ["ProgramFiles", "ProgramFiles(x86)"].into_iter().filter_map(env::var_os) {
        candidates.extend(newest_in(&Path::new(&programs).join("Blender Foundation")));
        candidates.push(Path::new(&programs).join("Steam/steamapps/common/Blender").join(PROGRAM));
    }
    // A relative entry would find a program in whatever folder is being edited.
    let found = candidates.into_iter().find(|path| path.is_absolute() && path.is_file());
    found.map_or(PROGRAM.into(), Into::into)
}

/// The program of the highest version, among folders such as `Blender 4.10`. Uninstalling leaves some without one.
fn newest_in(folder: &Path) -> Option<PathBuf> {
    let installed = fs::read_dir(folder).ok()?.flatten().filter(|entry| entry.path().join(PROGRAM).is_file());
    let newest = installed.max_by_key(|entry| {
        let name = entry.file_name();
        Vec::from_iter(name.to_string_lossy().split([' ', '.']).filter_map(|part| part.parse::<u32>().ok()))
    })?;
    Some(newest.path().join(PROGRAM))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_highest_version_that_is_still_installed_is_found() {
        let folder = tempfile::tempdir().unwrap();
        for version in ["Blender", "Blender 4.9", "Blender 4.10"] {
            fs::create_dir(folder.path().join(version)).unwrap();
            fs::write(folder.path().join(version).join(PROGRAM), "").unwrap();
        }
        fs::create_dir(folder.path().join("Blender 5.0")).unwrap();
        assert_eq!(newest_in(folder.path()), Some(folder.path().join("Blender 4.10").join(PROGRAM)));
    }
}
