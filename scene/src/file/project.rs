//! Which project a file belongs to, and what every clone of that project calls it.

use std::fs;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

/// The name of the file that marks the top folder of a project.
pub const PROJECT_FILE: &str = "maquette.project.json";

/// The top folder of the project that holds a [real](super::real_path) path: the nearest in its git repository that has
/// a [`PROJECT_FILE`], or else that of the repository. A submodule is part of the repository that lists it.
pub fn project_root(path: &Path) -> Option<&Path> {
    let repository = repository_root(path);
    path.ancestors().find(|&folder| Some(folder) == repository || folder.join(PROJECT_FILE).is_file())
}

/// The folder that every clone has whole. Ids and spellings count from here, so that marking a project inside a
/// repository changes none of them.
pub(super) fn clone_root(path: &Path) -> Option<&Path> {
    repository_root(path).or_else(|| project_root(path))
}

fn repository_root(path: &Path) -> Option<&Path> {
    // `.git` is a file in a submodule or a linked worktree.
    let mut repositories = path.ancestors().filter(|folder| folder.join(".git").exists());
    let mut root = repositories.next()?;
    for outer in repositories {
        if !lists_submodule(outer, root) {
            break;
        }
        root = outer;
    }
    Some(root)
}

fn lists_submodule(outer: &Path, inner: &Path) -> bool {
    let text = fs::read_to_string(outer.join(".gitmodules")).unwrap_or_default();
    let mut settings = text.lines().filter_map(|line| line.split_once('='));
    settings.any(|(key, value)| key.trim() == "path" && outer.join(value.trim().trim_matches('"')) == inner)
}

/// The path of a file from the top of its git repository, or outside any from the [root](project_root) of its project,
/// as in `/kit/wall.glb`, given its real path.
/// It is the same text on every system, so it can be the key for [`AssetId::of_item`](maquette_assets::AssetId::of_item).
#[doc(hidden)]
pub fn path_in_project(real: &Path) -> Option<String> {
    let mut text = String::new();
    for name in real.strip_prefix(clone_root(real)?).ok()? {
        text.push('/');
        // macOS may hand back a name with its accents apart from their letters.
        text.extend(name.to_string_lossy().nfc());
    }
    Some(text)
}
