//! `cargo xtask corpus DIR`: checks the importers and exporters against files from outside the project.
//!
//! Each model that an `expected.json` or a `measured.json` lists is imported and measured, then measured again after a
//! trip through `.scene.ron` and through `.glb`. Each `.luth` scene must come back from `.scene.ron` with every value
//! that it had. Each Quake map that a `measured.json` lists makes the same trips as a model. Last, the Khronos
//! validator reads all the exports.
//!
//! Every type of a Bevy registry must load, and the values beside it must come back from `.scene.ron` as they were.

mod bevy_types;
mod luth;
mod maps;
mod measured_models;
mod models;
mod validator;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use maquette_interchange::{Opened, Progress};
use maquette_scene::Registry;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let outcome = match arguments.as_slice() {
        [folder] => run(Path::new(folder)),
        _ => Err("usage: cargo xtask corpus DIR".into()),
    };
    match outcome {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

/// Returns how many checks failed.
fn run(folder: &Path) -> Result<usize> {
    let (files, scratch) = (files_below(folder)?, tempfile::tempdir()?);
    let (mut exports, mut failures) = (Vec::new(), 0);
    let mut check = |path: &Path, check: &dyn Fn(&Path) -> Result| {
        // A folder for each, since an export is found beside its scene and named after it.
        let out = scratch.path().join(exports.len().to_string());
        if let Err(error) = fs::create_dir(&out).map_err(Into::into).and_then(|()| check(&out)) {
            println!("FAILED {}: {error}", path.display());
            failures += 1;
        }
        exports.push((path.to_owned(), out.join("export.glb")));
    };
    let mut model_count = 0;
    let mut map_count = 0;
    for list in files.iter().filter(|path| path.ends_with("measured.json")) {
        for (name, measured) in measured_models::measurements(list)? {
            let path = list.with_file_name(name);
            check(&path, &|out| measured_models::check(&path, &measured, out));
            model_count += 1;
        }
        for (name, measured) in maps::measurements(list)? {
            let path = list.with_file_name(name);
            check(&path, &|out| maps::check(&path, &measured, out));
            map_count += 1;
        }
    }
    for list in files.iter().filter(|path| path.ends_with("expected.json")) {
        for (name, expected) in models::expectations(list)? {
            let path = list.with_file_name(name);
            check(&path, &|out| models::check(&path, &expected, out));
            model_count += 1;
        }
    }
    let scenes: Vec<_> = files.iter().filter(|path| path.extension().is_some_and(|found| found == "luth")).collect();
    scenes.iter().for_each(|path| check(path, &|out| luth::check(path, out)));
    let (registries, failed_registries) = bevy_types::check_all(&files, scratch.path())?;
    failures += failed_registries;
    if exports.is_empty() && registries == 0 {
        return Err(format!(
            "{} has no expected.json, no measured.json, no .luth scene and no Bevy registry",
            folder.display()
        )
        .into());
    }
    exports.retain(|(_, export)| export.exists());
    failures += validator::check(&exports)?;
    println!(
        "{model_count} models, {map_count} maps, {} Luth scenes, {registries} Bevy registries, {} exports validated: {failures} failed",
        scenes.len(),
        exports.len()
    );
    Ok(failures)
}

fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(&folder).map_err(|error| format!("{}: {error}", folder.display()))? {
            let entry = entry?;
            if entry.file_type()?.is_dir() { pending.push(entry.path()) } else { files.push(entry.path()) }
        }
    }
    files.sort();
    Ok(files)
}

fn open(path: &Path) -> Result<Opened> {
    Ok(maquette_interchange::open(path, &Registry::new().into(), &Progress::new())?)
}

/// Writes a scene and opens what was written.
fn reopen(opened: &Opened, path: &Path) -> Result<Opened> {
    maquette_interchange::write(&opened.scene, path)?;
    open(path)
}
