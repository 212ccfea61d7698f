//! A checkout on Windows or macOS has the same files, with the same bytes, as one on Linux.

use std::collections::BTreeSet;
use std::process::Command;

use crate::root;

/// The lines of `git ls-files` with this option: what it says of a file, and the file's path.
fn tracked(option: &str) -> Vec<(String, String)> {
    let output = Command::new("git").args(["ls-files", "-z", option]).current_dir(root()).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let lines = text.split('\0').filter_map(|line| line.split_once('\t'));
    let files = Vec::from_iter(lines.map(|(facts, path)| (facts.to_owned(), path.to_owned())));
    // A source archive has no repository, and so nothing that git could change.
    assert!(files.len() > 100 || !root().join(".git").exists());
    files
}

#[test]
fn no_file_is_a_link_and_none_has_a_name_that_another_system_cannot_hold() {
    let mut folded = BTreeSet::new();
    for (facts, path) in tracked("--stage") {
        assert!(!facts.starts_with("120000"), "{path} is a link, which Windows checks out as a line of text");
        assert!(!path.contains(['\\', ':', '*', '?', '"', '<', '>', '|']), "Windows does not allow {path}");
        assert!(folded.insert(path.to_lowercase()), "{path} differs from another file only in letter case");
    }
}

#[test]
fn no_setting_of_git_changes_a_files_line_ends() {
    for (facts, path) in tracked("--eol") {
        assert!(facts.contains("eol=lf") || facts.contains("attr/-text"), "{path}: {facts}");
    }
}
