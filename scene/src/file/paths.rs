//! The paths between a scene file and its assets.
//!
//! They count from the folder that really holds the scene, however it was reached. An asset's own path keeps the links
//! that it was spelled with, since each teammate may point `kit` somewhere else.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};

use foldhash::HashMap;

use super::project::clone_root;
use crate::system::without_verbatim_prefix;

/// Makes `path` absolute and folds its `.` and `..` away, without asking the disk: the file may be missing.
pub fn normalize(path: &Path) -> PathBuf {
    let absolute = without_verbatim_prefix(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    let mut folded = PathBuf::new();
    for component in absolute.components() {
        match component {
            Component::ParentDir => drop(folded.pop()),
            component => folded.push(component),
        }
    }
    folded
}

/// The way from `folder` to `path`, with forward slashes on every system. A path on another drive stays absolute.
pub(super) fn relative_path(folder: &Path, path: &Path) -> String {
    if is_foreign_share(path) {
        return path.to_string_lossy().into_owned();
    }
    let path = normalize(path);
    let shared = shared_components(folder, &path);
    if shared == 0 {
        return path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    }
    // Where there are no drives, `D:/kit` has been read as a folder beside the scene.
    if let Some(drive) = path.iter().skip(shared).position(is_drive).filter(|_| !path.exists()) {
        return PathBuf::from_iter(path.iter().skip(shared + drive)).to_string_lossy().into_owned();
    }
    let up = folder.components().skip(shared).map(|_| "..".into());
    let down = path.components().skip(shared).map(|component| component.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

fn is_drive(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes(), [letter, b':'] if letter.is_ascii_alphabetic())
}

/// Whether this is a Windows teammate's `//server/share/..`, which leads nowhere here and must be saved as it came.
fn is_foreign_share(path: &Path) -> bool {
    !cfg!(windows) && path.as_os_str().as_encoded_bytes().starts_with(b"//") && !path.exists()
}

/// Where `path` really is: absolute, with every symbolic link followed. What is not there stays as it is spelled.
pub fn real_path(path: &Path) -> PathBuf {
    if let Ok(real) = fs::canonicalize(path).map(without_verbatim_prefix) {
        return real;
    }
    let path = normalize(path);
    for above in path.ancestors() {
        if let Ok(mut real) = fs::canonicalize(above).map(without_verbatim_prefix) {
            real.extend(path.components().skip(above.components().count()));
            return real;
        }
    }
    path
}

/// The folder that really holds the file at `path`.
pub(super) fn folder_of(path: &Path) -> PathBuf {
    let mut folder = real_path(path);
    folder.pop();
    folder
}

fn shared_components(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(ours, theirs)| ours == theirs).count()
}

/// Makes the paths in a scene file absolute.
pub(super) struct PathReader {
    folder: PathBuf,
    /// The folder that the file seems to be in, if it was reached through a link.
    apparent: Option<PathBuf>,
    has_strayed: Cell<bool>,
}

impl PathReader {
    pub fn for_file(path: &Path) -> Self {
        let folder = folder_of(path);
        let mut apparent = normalize(path);
        apparent.pop();
        Self { apparent: (apparent != folder).then_some(apparent), folder, has_strayed: Cell::new(false) }
    }

    pub fn absolute(&self, spelled: &str) -> PathBuf {
        if is_foreign_share(Path::new(spelled)) {
            return spelled.into();
        }
        let path = normalize(&self.folder.join(spelled));
        // Release 0.1.0 counted from the link, and its files must still find their models.
        if let Some(apparent) = self.apparent.as_ref().filter(|_| !path.exists()) {
            let beside_link = normalize(&apparent.join(spelled));
            if beside_link.exists() {
                self.has_strayed.set(true);
                return beside_link;
            }
        }
        path
    }

    pub fn warning(&self) -> Option<String> {
        let apparent = self.apparent.as_ref().filter(|_| self.has_strayed.get())?;
        Some(format!(
            "some assets are only found from {}, where the link to the scene is; saving writes their paths from {}",
            apparent.display(),
            self.folder.display()
        ))
    }
}

/// Makes paths relative, for a scene file.
pub(super) struct PathWriter {
    folder: PathBuf,
    /// Paths below this are written as they are spelled.
    home: PathBuf,
    real_paths: HashMap<PathBuf, PathBuf>,
}

impl PathWriter {
    pub fn for_file(path: &Path) -> Self {
        let folder = folder_of(path);
        let home = clone_root(&folder).unwrap_or(&folder).to_owned();
        Self { folder, home, real_paths: HashMap::default() }
    }

    pub fn relative(&mut self, path: &Path) -> String {
        if is_foreign_share(path) {
            return relative_path(&self.folder, path);
        }
        let path = normalize(path);
        if path.starts_with(&self.home) {
            return relative_path(&self.folder, &path);
        }
        // It may only seem far away, as when the whole project was reached through a link. So follow links from the
        // top down, but only those that bring it nearer.
        let mut nearest = path.clone();
        for above in Vec::from_iter(path.ancestors()).into_iter().rev() {
            let mut followed = self.real_paths.entry(above.to_owned()).or_insert_with(|| real_path(above)).clone();
            followed.extend(path.components().skip(above.components().count()));
            if shared_components(&self.folder, &followed) > shared_components(&self.folder, &nearest) {
                nearest = followed;
            }
        }
        relative_path(&self.folder, &nearest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths_lead_from_the_folder_to_the_file() {
        let folder = normalize(Path::new("game/levels"));
        assert_eq!(relative_path(&folder, Path::new("game/levels/./door.glb")), "door.glb");
        assert_eq!(relative_path(&folder, Path::new("game/levels/../kit/壁.glb")), "../kit/壁.glb");
    }

    #[cfg(windows)]
    #[test]
    fn a_path_is_relative_on_the_same_drive_or_share_however_that_is_spelled() {
        let cases = [
            (r"C:\game\levels", r"c:/game\kit/a.glb", "../kit/a.glb"),
            (r"C:\game\levels", r"\\?\C:\game\kit\a.glb", "../kit/a.glb"),
            (r"\\server\share\levels", r"\\?\UNC\server\share\kit\a.glb", "../kit/a.glb"),
            (r"C:\game\levels", r"\\?\D:\kit\a.glb", "D:/kit/a.glb"),
            (r"C:\game\levels", r"\\?\UNC\server\share\a.glb", "//server/share/a.glb"),
        ];
        for (folder, path, spelled) in cases {
            assert_eq!(relative_path(Path::new(folder), Path::new(path)), spelled);
        }
    }
}
