//! Finds the images and lists of materials that a model names. The names are mostly paths on the artist's machine, so
//! they are taken as hints: `C:\art\maps\Wood.TGA` is found as `maps/wood.tga` or `wood.tga` beside the model.

use std::path::{Path, PathBuf};

use maquette_scene::file::{normalize, real_path};

use crate::survey::FolderSurvey;
use crate::{Reading, file_name};

/// How many steps from the end of a foreign path may be the same here.
const LONGEST_TAIL: usize = 3;
/// Real models have their lists of materials in one folder, and every image is searched for from each.
const MOST_FOLDERS: usize = 8;

pub struct FileSearch<'a> {
    folders: Vec<PathBuf>,
    /// Where, from those folders, exporters and people put images.
    usual_places: [String; 3],
    survey: &'a FolderSurvey,
}

impl<'a> FileSearch<'a> {
    pub fn around(reading: &Reading<'a>) -> Self {
        // The real file's folder, and then that of the link to it, as for glTF.
        let model = reading.path();
        let mut folders = vec![real_path(model).with_file_name(""), model.with_file_name("")];
        folders.dedup();
        let usual_places = [format!("{}.fbm", file_name::stem(model)), "textures".into(), "../textures".into()];
        Self { folders, usual_places, survey: reading.survey }
    }

    pub fn look_first_beside(&mut self, file: &Path) {
        let folder = file.with_file_name("");
        if !self.folders.contains(&folder) && self.folders.len() < MOST_FOLDERS {
            self.folders.insert(0, folder);
        }
    }

    /// The file that has one of these names, the likeliest first. The error is where it would be best put.
    pub fn find(&self, names: &[&str]) -> Result<PathBuf, PathBuf> {
        let names = names.iter().map(|name| name.trim().trim_matches('"').replace('\\', "/"));
        let names = Vec::from_iter(names.filter(|name| !name.is_empty()));

        let mut candidates = Vec::from_iter(names.iter().filter(|name| !is_absolute(name)).cloned());
        for name in &names {
            let steps = Vec::from_iter(name.split('/').filter(|step| !step.is_empty() && !step.contains(':')));
            for length in (1..=steps.len().min(LONGEST_TAIL)).rev() {
                candidates.push(steps[steps.len() - length..].join("/"));
            }
            candidates.extend(self.usual_places.iter().map(|place| format!("{place}/{}", last_step(name))));
        }
        for candidate in &candidates {
            if let Some(found) = self.folders.iter().find_map(|folder| self.file_at(folder, candidate)) {
                return Ok(normalize(&found));
            }
        }
        // Last, since a copy that came with the model is the one that the whole team has. Two slashes start the name
        // of another machine, which is never asked.
        let mut on_this_machine = names.iter().filter(|name| !name.starts_with("//")).map(Path::new);
        if let Some(found) = on_this_machine.find(|path| path.is_absolute() && path.is_file()) {
            return Ok(normalize(found));
        }

        let name = names.first().map_or("", String::as_str);
        Err(normalize(&self.folders[0].join(if is_absolute(name) { last_step(name) } else { name })))
    }

    fn file_at(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let exact = Some(folder.join(name)).filter(|path| path.exists());
        exact.or_else(|| self.survey.find_in_any_spelling(folder, Path::new(name))).filter(|path| path.is_file())
    }
}

/// On any system, and not only on this one.
fn is_absolute(name: &str) -> bool {
    name.starts_with('/') || name.contains(':')
}

/// The file's own name, in a path from any system.
pub fn last_step(name: &str) -> &str {
    name.rsplit(['/', '\\', ':']).next().unwrap_or(name).trim_matches('"')
}
