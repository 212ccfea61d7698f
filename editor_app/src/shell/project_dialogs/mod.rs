//! The dialogs that are about the project's files.

mod background;
mod game_types;
mod relink;
mod uses;

pub(super) use self::game_types::GameTypesDialog;
pub(super) use self::relink::RelinkDialog;
pub(super) use self::uses::UsesDialog;
