//! The commands that only read and write files.

use std::io::{self, Write};
use std::path::Path;

use maquette_interchange::{Abilities, InterchangeError, Opened, Progress};
use maquette_scene::file::FileError;
use maquette_scene::{Scene, SceneRead, Warning, WarningKind};
use maquette_session::{EditorSession, find_problems};

use super::{Verdict, print_warnings};

pub(super) fn convert(session: &EditorSession, input: &Path, output: &Path) -> Verdict {
    let formats = session.formats();
    // Before the reading, which may take long.
    formats.find(output, Abilities::WRITE)?;
    let opened = formats.open(input, session.scene().registry(), &Progress::new())?;
    print_warnings(opened.warnings);
    print_warnings(formats.write(&opened.scene, output, &Progress::new())?);
    Ok(true)
}

pub(super) fn validate(session: &EditorSession, path: &Path) -> Verdict {
    let found: Vec<String> = match session.formats().open(path, session.scene().registry(), &Progress::new()) {
        Ok(opened) => {
            let faults = warn_and_find_faults(&opened);
            faults.iter().map(|fault| format!("{}: {}", path.display(), with_uuid(&opened.scene, fault))).collect()
        }
        // Contents that can't be loaded are a fault of the file, and not a failure to look at it.
        Err(error @ (InterchangeError::Content { .. } | InterchangeError::SceneFile(FileError::Invalid { .. }))) => {
            vec![error.to_string()]
        }
        Err(error) => return Err(error.into()),
    };
    let mut output = io::stdout().lock();
    for fault in &found {
        writeln!(output, "{fault}")?;
    }
    if found.is_empty() {
        writeln!(output, "{}: no faults", path.display())?;
    }
    Ok(found.is_empty())
}

/// Prints what is only a warning, and returns the rest.
fn warn_and_find_faults(opened: &Opened) -> Vec<Warning> {
    // A fault that was mended is among the warnings too, after the file's name.
    let is_mended = |warning: &str| opened.mended.iter().any(|fault| warning.ends_with(fault));
    print_warnings(opened.warnings.iter().filter(|warning| !is_mended(warning)));

    let problems = find_problems(&opened.scene).into_iter();
    let (harmless, faults): (Vec<_>, Vec<_>) = problems.partition(|problem| problem.kind == WarningKind::NoEffect);
    print_warnings(harmless);
    [opened.typed_mended.clone(), faults].concat()
}

/// The text, with the entity's UUID after its name. Many entities may share the name, and the file can be searched for this.
fn with_uuid(scene: &Scene, fault: &Warning) -> String {
    let Some(id) = fault.entity.and_then(|uuid| scene.find(uuid)) else { return fault.text.clone() };
    let name = format!("\"{}\"", scene.name(id));
    fault.text.replacen(&format!("{name}:"), &format!("{name} ({}):", scene.uuid(id)), 1)
}
