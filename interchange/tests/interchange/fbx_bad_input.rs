//! FBX and OBJ files that are damaged or past a limit, and files of kinds that are not read.

use maquette_interchange::{InterchangeError, Model, Progress, faults, write};
use maquette_scene::Scene;

use crate::fbx_files::*;
use crate::support::*;

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, words: &[&str]) {
    let Err(error) = open_bytes(name, bytes) else { panic!("{name} was read, and not refused with {words:?}") };
    assert_mentions(&error, &[name]);
    assert_mentions(error, words);
}

#[test]
fn an_fbx_file_that_is_cut_anywhere_is_refused() {
    let binary = binary_fbx(WORKSHOP);
    // The last bytes of each only end a list that is whole.
    for (whole, end) in [(WORKSHOP.as_bytes(), WORKSHOP.len() - 1), (&binary, binary.len() - 26)] {
        for length in (200..end).step_by(23) {
            assert_refused("a.fbx", &whole[..length], &["cut short"]);
        }
    }
}

#[test]
fn a_fault_in_an_obj_file_is_named_with_its_line() {
    for (old, new, words) in [
        ("v 1 1.5 0", "v 1 1,5 0", ["line 7", "`1,5` is not a number"]),
        ("v 1 1.5 0", "v 1 1.5", ["line 7", "needs 3"]),
        ("v 1 1.5 0", "v 1 nan 0", ["mesh Front", "not finite"]),
        ("f 4 3 5", "f 4 3 6", ["line 16", "vertex 6"]),
        ("f 4 3 5", "f 4 3 five", ["line 16", "`five`"]),
        ("3/3 4/4", "3/3 4/9", ["line 14", "texture coordinate 9"]),
        ("o Wire", "<<<<<<< HEAD", ["line 23", "conflict"]),
    ] {
        assert_refused("a.obj", SHED.replace(old, new), &words);
    }
    for end in ["v 2 1 0\n", "f 1/1 2/2", "3/3 4", "f 4 3"] {
        assert_refused("a.obj", &SHED[..SHED.find(end).unwrap() + end.len()], &["cut short"]);
    }
}

#[test]
fn what_is_no_model_is_refused_as_what_it_is() {
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n", "a".repeat(64));
    for name in ["a.fbx", "a.obj", "a.blend", "a.glb"] {
        assert_refused(name, &pointer, &["LFS"]);
        assert_refused(name, b"PK\x03\x04\x14\0\0\0", &["zip", "unpack"]);
    }
    assert_refused("a.fbx", "", &["empty"]);
    assert_refused("a.fbx", WORKSHOP.replace("Objects", "\0Objects"), &["zero byte"]);
    assert_refused("a.fbx", SHED, &["not an FBX file"]);
    assert_refused("a.obj", b"\x64\x86\x03\0\0\0\0\0 from a compiler", &["not text"]);
    assert_refused("a.obj", "<html>Not found</html>", &["not an OBJ"]);
    assert_refused("a.blend", "import os", &["not a .blend file"]);
    assert_refused("a.gltf", r#"{"asset": {"version": "1.0"}}"#, &["glTF 1.0", "gltf-pipeline"]);
}

#[test]
fn another_format_is_refused_with_the_way_to_convert_it() {
    for (name, word) in [
        ("a.xyz", "its own program"),
        ("a.dae", "Assimp"),
        ("a.MAX", "3ds Max"),
        ("a.ma", "Maya"),
        ("a.usdz", "Blender"),
        ("a.zip", "unpack"),
    ] {
        assert_refused(name, "?", &[".fbx", word]);
        assert_mentions(Model::load(&Folder::new().put(name, "?"), &Progress::new()).unwrap_err(), &[word]);
    }
    let error = write(&Scene::new(), &Folder::new().path("a.dae")).unwrap_err();
    assert!(matches!(error, InterchangeError::Extension { advice: None, .. }));
}

#[test]
fn counts_that_a_file_only_claims_are_refused_before_the_memory_is_taken() {
    let mut binary = binary_fbx(WORKSHOP);
    let count = binary.windows(9).position(|bytes| bytes == b"Verticesd").unwrap() + 9;
    binary[count..count + 4].copy_from_slice(&400_000_000_u32.to_le_bytes());
    assert_refused("a.fbx", binary, &["limit"]);

    let folder = Folder::with_wood();
    let mut huge = png(WOOD);
    huge[16..24].copy_from_slice(&[0, 1, 0, 0, 0, 1, 0, 0]);
    folder.put("maps/wood.png", huge);
    assert_mentions(try_open(&folder.put("a.obj", SHED)).err().unwrap(), &["wood.png", "65536×65536", "limit"]);
}

#[test]
fn a_cancelled_reading_stops() {
    let progress = Progress::new();
    progress.cancel();
    for (name, text) in [("a.fbx", WORKSHOP), ("a.obj", SHED)] {
        assert!(matches!(Model::load(&Folder::new().put(name, text), &progress), Err(InterchangeError::Cancelled)));
    }
}

#[test]
fn random_damage_gives_an_error_or_a_sound_scene() {
    let (folder, mut random) = (Folder::with_wood(), fastrand::Rng::with_seed(7));
    let files = [("a.fbx", WORKSHOP.into()), ("a.fbx", binary_fbx(WORKSHOP)), ("a.obj", SHED.into())];
    let mut read = 0;
    for (name, mut bytes) in files.into_iter().cycle().take(900) {
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            // Another digit leaves the text sound, and so gets past the parser.
            bytes[at] = if bytes[at].is_ascii_digit() { random.u8(b'0'..=b'9') } else { random.u8(..) };
        }
        if let Ok(opened) = try_open(&folder.put(name, bytes)) {
            assert_eq!(faults(&opened.scene), []);
            read += 1;
        }
    }
    assert!((100..800).contains(&read), "{read} were read");
}
