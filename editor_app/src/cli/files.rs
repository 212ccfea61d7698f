//! The commands that only read and write files.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use maquette_interchange::{Format, InterchangeError, Progress, faults, open, write};
use maquette_scene::Registry;
use maquette_scene::file::FileError;

use super::{Verdict, print_warnings};

pub(super) fn convert(registry: &Arc<Registry>, input: &Path, output: &Path) -> Verdict {
    Format::of(output)?;
    let opened = open(input, registry, &Progress::new())?;
    print_warnings(opened.warnings);
    print_warnings(write(&opened.scene, output)?);
    Ok(true)
}

pub(super) fn validate(registry: &Arc<Registry>, path: &Path) -> Verdict {
    let found: Vec<String> = match open(path, registry, &Progress::new()) {
        Ok(opened) => {
            let is_fault = |warning: &str| opened.mended.iter().any(|fault| warning.ends_with(fault));
            print_warnings(opened.warnings.iter().filter(|warning| !is_fault(warning)));
            let remaining = faults(&opened.scene).into_iter().map(|fault| fault.to_string());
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
