//! Conversions, by a program that stands in for Blender.

use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use super::*;
use crate::{Formats, Progress};

/// The stand-in gives all but the first line as the glTF.
const BLEND: &str = "BLENDER\n{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [{\"name\": \"Cube\"}]}";

fn with_program(name: &str) -> Formats {
    let mut formats = Formats::new();
    formats.add(BlendFile { program: Some(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/blend").join(name)) });
    formats
}

fn put(folder: &tempfile::TempDir, name: &str, contents: &str) -> PathBuf {
    let path = real_path(folder.path()).join(name);
    fs::write(&path, contents).unwrap();
    path
}

/// The first options and the number of arguments, for each time that the file was converted.
fn runs(blend: &Path) -> Vec<String> {
    fs::read_to_string(blend.with_added_extension("runs")).unwrap_or_default().lines().map(Into::into).collect()
}

#[test]
fn a_file_of_any_name_is_converted_with_its_scripts_off() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["--python=a.blend", "'); print(\"$(x)\"); ('.BLEND", "名前 1.blend"] {
        let path = put(&folder, name, BLEND);
        let model = with_program("stand_in.sh").load_model(&path, &Progress::new()).unwrap();
        assert_eq!((model.file().path(), model.entities.row(1).name), (&*path, "Cube"));
        assert_eq!(runs(&path), ["--background --factory-startup --disable-autoexec 7"]);
    }
}

#[test]
fn a_file_is_converted_again_only_if_it_or_a_file_that_it_names_has_changed() {
    let (folder, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    // Each has a cache of its own on the one folder, since dropping that waits for its writes.
    let load = |path: &Path| {
        let mut formats = with_program("stand_in.sh");
        formats.set_cache(Cache::open(cache.path()));
        assert_eq!(formats.named_files(path, &Progress::new()).unwrap(), [path.with_file_name("wood.png")]);
        runs(path).len()
    };
    let path = put(&folder, "a.blend", BLEND);
    assert_eq!([load(&path), load(&path), load(&put(&folder, "copy.blend", BLEND))], [1, 1, 0]);
    put(&folder, "wood.png", "now there");
    assert_eq!([load(&path), load(&path)], [2, 2]);
    put(&folder, "a.blend", &BLEND.replace("Cube", "Cone"));
    assert_eq!(load(&path), 3);
}

#[test]
fn a_failure_is_told_in_blenders_words_and_its_absence_with_what_to_do() {
    let folder = tempfile::tempdir().unwrap();
    let path = put(&folder, "a.blend", "BLENDER fail");
    let error = |program| with_program(program).load_model(&path, &Progress::new()).unwrap_err().to_string();
    assert!(error("stand_in.sh").ends_with("written by a newer Blender"));
    assert!(["a.blend", "Install Blender", "MAQUETTE_BLENDER"].iter().all(|word| error("absent").contains(word)));
}

#[test]
fn cancelling_ends_blender() {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::new());
    let path = put(&folder, "a.blend", "BLENDER hang");
    let pid = || fs::read_to_string(path.with_added_extension("pid")).unwrap_or_default();
    let outcome = thread::scope(|scope| {
        let loading = scope.spawn(|| with_program("stand_in.sh").load_model(&path, &progress).map(drop));
        while pid().is_empty() && !loading.is_finished() {
            thread::sleep(Duration::from_millis(5));
        }
        progress.cancel();
        loading.join().unwrap()
    });
    assert!(matches!(outcome, Err(InterchangeError::Cancelled)));
    let probe = Command::new("sh").args(["-c", "kill -0 $0", pid().trim()]).output().unwrap();
    assert!(!probe.status.success());
}
