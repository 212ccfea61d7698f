//! Why a file could not be read or written.
//!
//! Readers raise a [`Flaw`], which gains its place on the way out and its file at the top.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InterchangeError {
    /// The system refused.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The contents are broken, past a limit, or need something that we lack.
    #[error("{}: {place}{}{cause}", path.display(), if place.is_empty() { "" } else { ": " })]
    #[non_exhaustive]
    Content {
        /// The file.
        path: PathBuf,
        /// Where in the file, such as `meshes[2].primitives[0]`; empty if it is the whole of it.
        place: String,
        /// What is wrong.
        cause: String,
    },
    /// The extension names no format that can be used here.
    #[error("{}: the name must end in {expected}{}", path.display(), advice.map_or(String::new(), |advice| format!(". {advice}")))]
    #[non_exhaustive]
    Extension {
        /// The file.
        path: PathBuf,
        /// The extensions that would do.
        expected: &'static str,
        /// How to convert the file, if it was to be read and is of a well-known kind.
        advice: Option<&'static str>,
    },
    /// A `.scene.ron` file could not be read or written.
    #[error(transparent)]
    SceneFile(#[from] maquette_scene::file::FileError),
    /// The [`Progress`](crate::Progress) was cancelled.
    #[error("cancelled")]
    Cancelled,
}

impl InterchangeError {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}

/// An [`InterchangeError`] that does not yet know its file.
#[derive(Clone, Debug)]
pub(crate) enum Flaw {
    Content { place: String, cause: String },
    Cancelled,
}

pub(crate) type Read<T> = Result<T, Flaw>;

impl Flaw {
    pub fn new(cause: impl Display) -> Self {
        Self::Content { place: String::new(), cause: cause.to_string() }
    }

    /// For a list whose entry `stray` has no root above it.
    pub fn cycle(list: &str, parents: &[Option<usize>], stray: usize) -> Self {
        // It is on a cycle or below one, and as many steps up as there are entries end on the cycle.
        let on_cycle = parents.iter().fold(stray, |entry, _| parents[entry].unwrap_or(entry));
        Self::Content { place: format!("{list}[{on_cycle}]"), cause: "it is its own ancestor, which is a cycle".into() }
    }

    pub fn in_file(self, path: &Path) -> InterchangeError {
        match self {
            Self::Content { place, cause } => InterchangeError::Content { path: path.to_owned(), place, cause },
            Self::Cancelled => InterchangeError::Cancelled,
        }
    }
}

impl From<maquette_scene::SceneError> for Flaw {
    fn from(error: maquette_scene::SceneError) -> Self {
        Self::new(error)
    }
}

/// Adds an outer step to a flaw's place.
pub(crate) trait At: Sized {
    fn at(self, outer: impl Display) -> Self;

    fn at_index(self, list: &str, index: usize) -> Self {
        self.at(format_args!("{list}[{index}]"))
    }
}

impl<T> At for Read<T> {
    fn at(mut self, outer: impl Display) -> Self {
        if let Err(Flaw::Content { place, .. }) = &mut self {
            *place = if place.is_empty() { outer.to_string() } else { format!("{outer} > {place}") };
        }
        self
    }
}

/// Returns a [`Flaw`] with a formatted cause.
macro_rules! refuse {
    ($($cause:tt)*) => {
        return Err($crate::error::Flaw::new(format_args!($($cause)*)))
    };
}
pub(crate) use refuse;

pub(crate) fn require_finite<'a>(what: &str, numbers: impl IntoIterator<Item = &'a f32>) -> Read<()> {
    if !numbers.into_iter().all(|number| number.is_finite()) {
        refuse!("{what} holds a number that is not finite");
    }
    Ok(())
}

/// Reports how far along the work is, and stops it if that was asked for.
pub(crate) fn advance(progress: &crate::Progress, fraction: f32) -> Read<()> {
    progress.set_fraction(fraction);
    if progress.is_cancelled() { Err(Flaw::Cancelled) } else { Ok(()) }
}
