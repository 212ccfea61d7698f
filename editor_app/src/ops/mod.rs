//! The script ops.
//!
//! An op is a struct of arguments and a function. The struct's doc comments are the op's row in the manual and its
//! description in `ops`, so write them for the author of a script. The function takes the session, or [`Headless`] if
//! it needs the renderer or the clipboard. It checks all that it can before it changes anything, so that a failed
//! line changes nothing.

mod animate;
mod brushes;
mod choice;
mod compare;
mod edit;
mod environment;
mod exports;
mod files;
mod game_types;
mod headless;
mod in_place;
mod input;
mod json;
mod keeping;
mod layers;
mod materials;
mod play;
mod prefabs;
mod problems;
mod project;
mod query;
mod registry;
mod shading;
mod snapping;
mod viewport;
mod views;

use maquette_session::commands::CommandEntry;

pub(crate) use self::headless::Headless;
pub(crate) use self::problems::describe_warning;

type ListEntries = fn() -> Vec<CommandEntry>;

/// Each file's entries, with the table of `docs/scripting.md` that lists them.
const TOPICS: &[(&str, ListEntries)] = &[
    ("files", files::entries),
    ("files", exports::entries),
    ("project", project::entries),
    ("project", game_types::entries),
    ("editing", edit::entries),
    ("editing", materials::entries),
    ("editing", environment::entries),
    ("brushes", brushes::entries),
    ("prefabs", prefabs::entries),
    ("prefabs", in_place::entries),
    ("reading", query::entries),
    ("reading", problems::entries),
    ("comparing", compare::entries),
    ("animation", animate::entries),
    ("play", play::entries),
    ("play", keeping::entries),
    ("layers", layers::entries),
    ("viewport", viewport::entries),
    ("viewport", snapping::entries),
    ("viewport", views::entries),
    ("viewport", shading::entries),
    ("viewport", input::entries),
    ("commands", registry::entries),
];

pub(crate) fn entries() -> impl Iterator<Item = CommandEntry> {
    TOPICS.iter().flat_map(|&(topic, entries)| entries().into_iter().map(move |entry| entry.topic(topic)))
}
