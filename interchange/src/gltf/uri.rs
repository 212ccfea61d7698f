//! The URIs of buffers and images: embedded data, or a file. Nothing is ever fetched from a network.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use maquette_scene::file::real_path;
use percent_encoding::percent_decode_str;

use crate::error::{Flaw, Read, refuse};
use crate::survey::FolderSurvey;

pub enum Uri {
    Data(Vec<u8>),
    /// The file that was found, or where it should have been.
    File(PathBuf),
}

/// Where a model's files are looked for.
pub struct ModelFolders<'a> {
    /// The folder of the real file. Then that of the link, if it was reached by one: git-annex and DVC link each file
    /// into a store, where it has no neighbours.
    folders: Vec<PathBuf>,
    survey: &'a FolderSurvey,
}

impl<'a> ModelFolders<'a> {
    pub fn of(model: &Path, survey: &'a FolderSurvey) -> Self {
        let mut folders = vec![real_path(model).with_file_name(""), model.with_file_name("")];
        folders.dedup();
        Self { folders, survey }
    }
}

pub fn resolve(uri: &str, ModelFolders { folders, survey }: &ModelFolders) -> Read<Uri> {
    // One letter before the colon is a Windows drive.
    let is_scheme = |text: &str| text.len() > 1 && text.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let path = match uri.trim_start().split_once(':').filter(|(scheme, _)| is_scheme(scheme)) {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("data") => return embedded(rest).map(Uri::Data),
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("file") && rest.starts_with("///") => Some(&rest[2..]),
        Some(_) => None,
        None => Some(uri),
    };
    // Exporters differ on whether they escape names, so try both. Those on Windows may write backslashes.
    let literal = path.map(|path| [percent_decode_str(path).decode_utf8_lossy(), path.into()]);
    let spellings = literal.as_ref().map(|literal| literal.each_ref().map(|text| text.replace('\\', "/")));
    let Some(spellings) = spellings.filter(|spellings| !spellings[0].starts_with("//")) else {
        refuse!("`{uri:.200}` is a network address, and those are never fetched; put the file beside the model");
    };
    let [escaped, raw] = spellings.each_ref().map(Path::new);
    // An absolute path is usually from the artist's machine, and the file came along beside the model.
    let is_absolute = escaped.has_root() || spellings[0].get(1..2) == Some(":");
    let beside = escaped.file_name().filter(|_| is_absolute).map(Path::new);
    let candidates = || [escaped, raw].into_iter().chain(beside);
    // On Unix a backslash may also be part of a name.
    let literal = literal.iter().flatten().map(|text| Path::new(&**text)).filter(|_| cfg!(unix));
    for folder in folders {
        let exact = candidates().chain(literal.clone()).map(|path| folder.join(path)).find(|path| path.exists());
        if let Some(found) = exact.or_else(|| candidates().find_map(|path| survey.find_in_any_spelling(folder, path))) {
            return Ok(Uri::File(found));
        }
    }
    Ok(Uri::File(folders[0].join(escaped)))
}

fn embedded(rest: &str) -> Read<Vec<u8>> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    let Some((kind, data)) = rest.split_once(',') else { refuse!("the data URI has no comma") };
    if !kind.to_ascii_lowercase().ends_with(";base64") {
        return Ok(percent_decode_str(data).collect());
    }
    let tidied = || percent_decode_str(data).filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>();
    let bytes = LENIENT.decode(data).or_else(|_| LENIENT.decode(tidied()));
    bytes.map_err(|error| Flaw::new(format_args!("the data URI is not base64: {error}")))
}
