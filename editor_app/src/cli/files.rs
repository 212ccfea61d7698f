//! The commands that only read and write files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use maquette_interchange::{Engine, ExportOptions, InterchangeError, Opened, Progress};
use maquette_scene::file::{FileError, real_path};
use maquette_scene::{Registry, Scene, SceneRead, Warning, WarningKind};
use maquette_session::{EditorSession, find_problems};

use super::{Verdict, print_warnings};

#[derive(clap::Args)]
pub(super) struct ConvertArguments {
    /// A scene or a model
    input: PathBuf,
    /// The file to write
    output: PathBuf,
    /// Shapes a glTF file for an engine: bevy or godot
    #[arg(long = "for", value_name = "ENGINE")]
    engine: Option<Engine>,
    /// Draws the brushes that never move as one mesh
    #[arg(long)]
    merge_brushes: bool,
    /// Writes the buffer and the images of a .gltf as files beside it
    #[arg(long)]
    separate_files: bool,
}

pub(super) fn convert(session: &EditorSession, arguments: &ConvertArguments) -> Verdict {
    let formats = session.formats();
    let mut options = ExportOptions::default();
    options.engine = arguments.engine;
    options.merge_brushes = arguments.merge_brushes;
    options.separate_files = arguments.separate_files;
    // Before the reading, which may take long.
    formats.check_export(&arguments.output, &options)?;
    let mut opened = formats.open(&arguments.input, &registry_for(session, &arguments.input), &Progress::new())?;
    print_warnings(opened.warnings);
    opened.scene.propagate();
    let output = &arguments.output;
    let is_over_a_model =
        output.exists() && real_path(output) != real_path(&arguments.input) && opened.scene.uses_file(output);
    print_warnings(formats.export(&opened.scene, output, &options, &Progress::new())?);
    if is_over_a_model {
        print_warnings([format!("{} was a model that the scene uses, and now holds this export", output.display())]);
    }
    Ok(true)
}

pub(super) fn validate(session: &EditorSession, path: &Path) -> Verdict {
    let found: Vec<String> = match session.formats().open(path, &registry_for(session, path), &Progress::new()) {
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

/// With the game's types that the file's project lists.
fn registry_for(session: &EditorSession, path: &Path) -> Arc<Registry> {
    let (registry, warnings) = session.registry_for(path);
    print_warnings(warnings);
    registry
}

/// Prints what is only a warning, and returns the rest.
fn warn_and_find_faults(opened: &Opened) -> Vec<Warning> {
    // A fault that was mended is among the warnings too, after the file's name.
    let is_mended = |warning: &str| opened.mended.iter().any(|fault| warning.ends_with(fault));
    print_warnings(opened.warnings.iter().filter(|warning| !is_mended(warning)));

    let problems = find_problems(&opened.scene).into_iter();
    let is_harmless = |problem: &Warning| matches!(problem.kind, WarningKind::NoEffect | WarningKind::UnknownData);
    let (harmless, faults): (Vec<_>, Vec<_>) = problems.partition(is_harmless);
    print_warnings(harmless);
    [opened.typed_mended.clone(), faults].concat()
}

/// The text, with the entity's UUID after its name. Many entities may share the name, and the file can be searched for this.
fn with_uuid(scene: &Scene, fault: &Warning) -> String {
    let Some(id) = fault.entity.and_then(|uuid| scene.find(uuid)) else { return fault.text.clone() };
    let name = format!("\"{}\"", scene.name(id));
    fault.text.replacen(&format!("{name}:"), &format!("{name} ({}):", scene.uuid(id)), 1)
}
