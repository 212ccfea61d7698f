//! The commands that only read and write files.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use maquette_interchange::{Abilities, InterchangeError, Progress, faults};
use maquette_physics::{BadBody, bad_bodies, body_of};
use maquette_scene::components::Collider;
use maquette_scene::file::FileError;
use maquette_scene::{Scene, SceneRead};
use maquette_session::EditorSession;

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
        Ok(mut opened) => {
            opened.scene.propagate();
            let is_fault = |warning: &str| opened.mended.iter().any(|fault| warning.ends_with(fault));
            print_warnings(opened.warnings.iter().filter(|warning| !is_fault(warning)));
            print_warnings(idle_colliders(&opened.scene));
            let remaining = entity_faults(&opened.scene).into_iter();
            let remaining = remaining.chain(opened.scene.conflicts().map(|conflict| format!("conflict: {conflict}")));
            opened.mended.into_iter().chain(remaining).map(|fault| format!("{}: {fault}", path.display())).collect()
        }
        // Contents that can't be loaded are a fault of the file, and not a failure to look at it.
        Err(error @ (InterchangeError::Content { .. } | InterchangeError::SceneFile(FileError::Invalid { .. }))) => {
            vec![error.to_string()]
        }
        Err(error) => return Err(error.into()),
    };
    let mut output = io::stdout().lock();
    found.iter().try_for_each(|fault| writeln!(output, "{fault}"))?;
    if found.is_empty() {
        writeln!(output, "{}: no faults", path.display())?;
    }
    Ok(found.is_empty())
}

/// An entity that has another fault, such as a missing mesh, is not also blamed for the body that this costs it.
fn entity_faults(scene: &Scene) -> Vec<String> {
    let faults = faults(scene);
    let blamed: HashSet<_> = faults.iter().map(|fault| fault.entity).collect();
    let bodies = bad_bodies(scene).into_iter().filter(|body| !blamed.contains(&scene.uuid(body.entity)));
    let bodies = bodies
        .map(|BadBody { entity: id, reason, .. }| format!("\"{}\" ({}): {reason}", scene.name(id), scene.uuid(id)));
    faults.iter().map(ToString::to_string).chain(bodies).collect()
}

/// These are no fault, since a game's own systems may use them.
fn idle_colliders(scene: &Scene) -> impl Iterator<Item = String> {
    let idle = scene.entities().filter(|&id| scene.has::<Collider>(id) && body_of(scene, id).is_none());
    idle.map(|id| {
        format!("\"{}\" is not simulated: its collider needs a rigid body, on it or above it", scene.name(id))
    })
}
