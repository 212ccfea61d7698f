//! Keeps a user's choices for each level in a file of their own, far from the project.
//!
//! The file has a line of JSON for each change. So hiding one more entity costs one short line, however many are hidden,
//! and a crash loses nothing. It is written anew when it is read and has grown long.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use maquette_scene::Uuid;
use maquette_scene::file::{real_path, write_atomically};

use super::choices::{Choice, Choices};

const MOST_LINES: usize = 16;

pub(super) fn file_for(folder: &Path, level: &Path) -> PathBuf {
    let name = Uuid::new_v5(&Uuid::NAMESPACE_URL, real_path(level).as_os_str().as_encoded_bytes());
    folder.join(format!("{name}.jsonl"))
}

/// A line that can't be read costs only itself. At worst something is shown that was hidden.
pub(super) fn recall(file: &Path) -> Choices {
    let bytes = fs::read(file).unwrap_or_default();
    let (mut choices, mut lines) = (Choices::default(), 0);
    for line in bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
        lines += 1;
        if let Ok(choice) = serde_json::from_slice(line) {
            choices.take(choice);
        }
    }
    if lines > MOST_LINES {
        // The long form is as good, if this fails.
        rewrite(file, &choices).ok();
    }
    choices
}

pub(super) fn append(file: &Path, choice: &Choice) -> io::Result<()> {
    create_folder(file)?;
    OpenOptions::new().create(true).append(true).open(file)?.write_all(&line_of(choice)?)
}

pub(super) fn rewrite(file: &Path, choices: &Choices) -> io::Result<()> {
    if *choices == Choices::default() {
        return if file.exists() { fs::remove_file(file) } else { Ok(()) };
    }
    create_folder(file)?;
    write_atomically(file, |out| choices.summary().iter().try_for_each(|choice| out.write_all(&line_of(choice)?)))
}

/// The break comes first, so that a line which a crash cut short does not spoil the next.
fn line_of(choice: &Choice) -> io::Result<Vec<u8>> {
    let mut line = vec![b'\n'];
    serde_json::to_writer(&mut line, choice)?;
    Ok(line)
}

fn create_folder(file: &Path) -> io::Result<()> {
    fs::create_dir_all(file.parent().expect("it was joined to a folder"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_come_back_from_a_long_or_damaged_file_which_is_then_short() {
        let folder = tempfile::tempdir().unwrap();
        let file = file_for(&folder.path().join("levels"), Path::new("/game/level.scene.ron"));
        let mut expected = Choices::default();
        for number in 0..40 {
            let entities = vec![Uuid::from_u128(number % 7)];
            let choice = if number % 3 == 0 { Choice::Show(entities) } else { Choice::Hide(entities) };
            append(&file, &choice).unwrap();
            OpenOptions::new().append(true).open(&file).unwrap().write_all(b"\n{\"hide\": [\"\xff").unwrap();
            expected.take(choice);
        }
        assert_eq!(recall(&file), expected);
        assert!(fs::read_to_string(&file).unwrap().lines().count() < 5);
        assert_eq!(recall(&file), expected);
    }
}
