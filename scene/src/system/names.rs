//! The names that Windows does not allow, and the spelling of paths by which it gets round that.

use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

/// After a colon comes the name of a hidden stream of the file. The others are wildcards and separators.
fn is_forbidden(letter: char) -> bool {
    letter < ' ' || r#"/\:*?"<>|"#.contains(letter)
}

/// Whether Windows takes this name for a device, whatever follows its first dot.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    match stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT")) {
        Some(number) => number.parse().is_ok_and(|digit: char| "123456789¹²³".contains(digit)),
        None => ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str()),
    }
}

/// Why Windows can't have a file of this name, if so.
fn fault_on_windows(name: &str) -> Option<String> {
    if let Some(letter) = name.chars().find(|&letter| is_forbidden(letter)) {
        Some(format!("Windows allows no {letter:?} in a name"))
    } else if name.ends_with(['.', ' ']) {
        Some("Windows allows no dot or space at the end of a name".to_owned())
    } else {
        is_device(name).then(|| format!("Windows keeps the name {name} for a device"))
    }
}

/// Refuses a path whose names this system would take for something other than files and folders.
pub fn check_name(path: &Path) -> io::Result<()> {
    if !cfg!(windows) {
        return Ok(());
    }
    match first_fault(path) {
        Some(fault) => Err(io::Error::new(io::ErrorKind::InvalidFilename, fault)),
        None => Ok(()),
    }
}

fn first_fault(path: &Path) -> Option<String> {
    path.components().find_map(|component| match component {
        Component::Normal(name) => fault_on_windows(&name.to_string_lossy()),
        // Making `C:\game\nul` absolute gives this.
        Component::Prefix(prefix) => match prefix.kind() {
            Prefix::DeviceNS(name) => fault_on_windows(&name.to_string_lossy()),
            _ => None,
        },
        _ => None,
    })
}

/// The nearest thing to `text` that every system allows as a file's name.
pub fn portable_name(text: &str) -> String {
    let name = text.replace(is_forbidden, "_");
    let name = name.trim_end_matches(['.', ' ']);
    if name.is_empty() || is_device(name) { format!("_{name}") } else { name.to_owned() }
}

/// `\\?\C:\game` as `C:\game`, and `\\?\UNC\server\share` as `\\server\share`.
///
/// Windows answers in the first form, which compares unequal to the second, and which git and Blender don't all read.
/// Rust puts the prefix back where a path is too long without it. A name that is only valid with it keeps it.
pub fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    let mut components = path.components();
    let Some(Component::Prefix(prefix)) = components.next() else { return path };
    let mut plain = PathBuf::from(match prefix.kind() {
        Prefix::VerbatimDisk(letter) => format!(r"{}:\", char::from(letter)),
        Prefix::VerbatimUNC(server, share) => format!(r"\\{}\{}\", server.display(), share.display()),
        _ => return path,
    });
    if first_fault(&path).is_some() {
        return path;
    }
    plain.extend(components);
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_portable_name_is_one_that_windows_allows() {
        let changed = [("Door: 1/2", "Door_ 1_2"), ("con", "_con"), ("Aux .old", "_Aux .old"), ("lpt1", "_lpt1")];
        for (text, name) in changed.into_iter().chain([("etc. ", "etc"), ("..", "_")]) {
            assert_eq!(portable_name(text), name);
            assert!(fault_on_windows(text).is_some() && fault_on_windows(name).is_none(), "{text}");
        }
        for name in ["console", "com10", "com", "壁.1", ".kit"] {
            assert_eq!((portable_name(name).as_str(), fault_on_windows(name)), (name, None));
        }
    }

    #[test]
    fn only_windows_refuses_its_reserved_names() {
        for path in ["game/nul.scene.ron", "aux/level.scene.ron", "game/door:1.glb"] {
            assert_eq!(check_name(Path::new(path)).is_err(), cfg!(windows), "{path}");
        }
        check_name(&std::env::temp_dir().join("../level.scene.ron")).unwrap();
    }

    #[cfg(windows)]
    #[test]
    fn verbatim_paths_are_spelled_plainly_where_that_means_the_same() {
        let plain = |path: &str| without_verbatim_prefix(path.into()).into_os_string();
        assert_eq!(plain(r"\\?\C:\game\a.glb"), r"C:\game\a.glb");
        assert_eq!(plain(r"\\?\UNC\server\share\a.glb"), r"\\server\share\a.glb");
        assert_eq!(plain(r"\\?\C:\game.\a.glb"), r"\\?\C:\game.\a.glb");
    }
}
