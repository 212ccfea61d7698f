//! From the path in a source to the reader of its file.

use std::path::{Path, PathBuf};

use maquette_scene::file::normalize;

use crate::survey::Survey;
use crate::watch::Stamp;
use crate::{AssetFile, InterchangeError, Progress, format, gltf, luth, parallel, picture};

impl AssetFile {
    /// Reads the file that a [`Source`](maquette_assets::Source) names. This is slow, and can run on any thread.
    ///
    /// If it is only there in another letter case, or with its accents composed differently, that is a warning.
    pub fn load(path: &Path, progress: &Progress) -> Result<Self, InterchangeError> {
        Self::load_in(path, progress, &Survey::default())
    }

    /// [Loads](Self::load) several files on all cores, and gives the outcome for each in turn. Their folders are searched
    /// once for all of them, so this is much quicker than one at a time.
    pub fn load_all(paths: &[PathBuf], progress: &Progress) -> Vec<Result<Self, InterchangeError>> {
        Self::load_all_in(paths, progress, &Survey::default())
    }

    pub(crate) fn load_all_in(
        paths: &[PathBuf],
        progress: &Progress,
        survey: &Survey,
    ) -> Vec<Result<Self, InterchangeError>> {
        if let [only] = paths {
            return vec![Self::load_in(only, progress, survey)];
        }
        parallel::map(paths, |index, path| {
            progress.set_fraction(index as f32 / paths.len() as f32);
            Self::load_in(path, &progress.part(), survey)
        })
    }

    pub(crate) fn load_in(path: &Path, progress: &Progress, survey: &Survey) -> Result<Self, InterchangeError> {
        if progress.is_cancelled() {
            return Err(InterchangeError::Cancelled);
        }
        let path = normalize(path);
        let respelled = if path.exists() { None } else { survey.find_in_any_spelling(Path::new(""), &path) };
        let Some(found) = respelled else { return read(&path, progress, survey) };

        // The scene keeps its own spelling, which may be the right one on a teammate's machine.
        let absent = Stamp::of(&path);
        let mut file = read(&found, progress, survey)?;
        file.stamps.push(absent);
        file.warnings.push(format!(
            "{} was found as {}, which differs in letter case or in how accents are composed; other programs may miss it",
            path.display(),
            found.display()
        ));
        file.respell(&path);
        Ok(file)
    }
}

fn read(path: &Path, progress: &Progress, survey: &Survey) -> Result<AssetFile, InterchangeError> {
    match format::extension(path).as_str() {
        "gltf" | "glb" => Ok(gltf::read(path, progress, survey, false)?.assets),
        "mat" => luth::read_material(path, survey),
        "luth" => Ok(luth::fitted_primitives(path)),
        "png" | "jpg" | "jpeg" | "webp" | "ktx2" => picture::read_textures(path),
        _ => Err(InterchangeError::Extension {
            path: path.to_owned(),
            expected: ".gltf, .glb, .mat, .png, .jpg, .webp or .ktx2",
        }),
    }
}
