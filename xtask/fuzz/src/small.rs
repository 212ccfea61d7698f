//! The parsers that give no scene.
//!
//! Those that are private to the editor are compiled here from their files, which spares the fuzzer a build of Vulkan,
//! the panels and physics.

#[path = "../../../editor_app/src/panels/inspector/arithmetic.rs"]
mod arithmetic;
#[path = "../../../session/src/input.rs"]
#[expect(dead_code, unnameable_types, reason = "only its chords are wanted")]
mod input;
#[path = "../../../editor_app/src/script/lines.rs"]
mod lines;
#[path = "../../../game_types/tests/game_types/mock_game.rs"]
#[expect(dead_code, reason = "the whole reply is the input")]
mod mock_game;

use std::fs;
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use maquette_game_types::{GameTypes, fetch_bevy_registry};
use maquette_project::ProjectFile;
use maquette_scene::file::PROJECT_FILE;

/// The lines are never run, since an op could write to any file.
pub fn script(input: &[u8]) -> bool {
    let lines = lines::read(input).expect("it is in memory").map(|line| line.expect("it is in memory"));
    let faults = lines.filter_map(|line| line.and_then(|text| lines::parse(&text)).err());
    faults.count() == 0
}

pub fn sum(text: &str) -> bool {
    let Ok(amount) = arithmetic::Amount::parse(text, "m") else { return false };
    assert!(amount.applied_to(1.0).is_finite());
    true
}

pub fn shortcut(text: &str) -> bool {
    let Ok(chord) = text.trim_end_matches('\n').parse::<input::Chord>() else { return false };
    assert_eq!(chord.to_string().parse(), Ok(chord));
    true
}

pub fn project_file(input: &[u8], folder: &Path) -> bool {
    fs::write(folder.join(PROJECT_FILE), input).expect("the input can be written");
    let Ok(Some(mut project)) = ProjectFile::read(folder) else { return false };
    let scene = folder.join("l.scene.ron");
    let is_sound = project.type_files().is_ok() & project.export_on_save(&scene).is_ok();
    if project.set_export_on_save(&scene, None).is_ok() {
        assert!(matches!(project.export_on_save(&scene), Ok(None)));
    }
    project.follow_moved_exports(&|path| Some(folder.join("moved").join(path.file_name()?)));
    project.save().expect("it can be saved");
    assert_eq!(ProjectFile::read(folder).expect("what was saved opens"), Some(project));
    is_sound
}

/// A mock of a game gives this reply to every request. Its lines end in LF, as any seed's do in git.
pub fn bevy_reply(text: &str) -> bool {
    static REPLY: Mutex<String> = Mutex::new(String::new());
    static ADDRESS: LazyLock<String> =
        LazyLock::new(|| mock_game::mock(|_| REPLY.lock().expect("no holder panics").clone()));
    *REPLY.lock().expect("no holder panics") = text.replace('\n', "\r\n");
    fetch_bevy_registry(&ADDRESS, &|| false).is_ok_and(|registry| GameTypes::parse(&registry, "Untitled").is_ok())
}
