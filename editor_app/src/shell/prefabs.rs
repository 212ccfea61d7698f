//! The window's part in prefabs: making and placing them from a file, and the offer to link an older level's models.

use std::path::{Path, PathBuf};

use egui::Context;
use maquette_scene::{EntityId, SceneRead, Transform, sanitize_name};
use maquette_session::{EditorSession, ImportOptions, PlayState, Severity};

use super::dialog;
use super::file_names::{name_of, without_endings};
use super::notices::Suggestion;
use super::workbench::{Departure, Workbench};

/// Enough for the levels that one person has in hand, and few enough to keep the settings small.
const OFFERS_REMEMBERED: usize = 200;

/// The active entity, outside Play.
pub(super) fn editable(session: &EditorSession) -> Option<EntityId> {
    session.selection().active(session.scene()).filter(|_| session.play_state() == PlayState::Editing)
}

pub(super) fn lone_instance(session: &EditorSession) -> Option<EntityId> {
    editable(session).filter(|&id| session.selection().len() == 1 && session.scene().link(id).is_some())
}

/// What to call the file of a prefab that is made from the selection.
pub(super) fn suggested_name(session: &EditorSession) -> String {
    let name = editable(session).map_or("Prefab", |id| session.scene().name(id));
    let name = maquette_scene::system::portable_name(name);
    // A model's name is free, since its file has another ending.
    let base = lone_instance(session).and_then(|root| session.prefab_file(root));
    if base.is_some_and(|base| session.formats().is_scene_file(base)) { format!("{name} variant") } else { name }
}

pub(super) fn make_prefab(session: &mut EditorSession, path: &Path) {
    let file_name = name_of(path);
    // Or every "Torch" would be listed under the name of the model that the first was built from.
    let root_name = sanitize_name(without_endings(&file_name, session.formats()), "Prefab").into_owned();
    let result = session.make_prefab(session.selected(), path, Some(root_name));
    if session.report(result).is_some() {
        session.notify(Severity::Info, format_args!("Made {file_name}. Place more of it from the Assets tab"));
    }
}

/// Adds an instance where the camera looks.
pub(super) fn place_in_view(session: &mut EditorSession, path: &Path) {
    let mut options = ImportOptions::default();
    options.transform = session.local_transform(None, Transform::at(session.spot_in_view()));
    options.group = true;
    options.select = true;
    options.numbered = true;
    session.import_linked(path, options);
}

impl Workbench {
    /// A scene file that is dropped on the window may be a level or a prefab. Returns whether the question stays open.
    pub(super) fn ask_about_dropped(&mut self, context: &Context, session: &mut EditorSession, path: &Path) -> bool {
        let title = format!("Open or place {}?", name_of(path));
        let text = "Placing adds an instance of it to this scene, which follows the file.";
        let answers = [("Open", Some(false)), ("Cancel", None), ("Place", Some(true))];
        dialog::ask(context, &title, text, &answers).settle(|is_placed| {
            if is_placed {
                place_in_view(session, path);
            } else {
                self.leave(session, Departure::Open(path.to_owned()));
            }
        })
    }

    /// Offers to link the plain copies of models in a level that has just been opened, unless that was offered before.
    pub(super) fn offer_linking(&mut self, session: &EditorSession) {
        let Some(level) = session.path().map(PathBuf::from) else { return };
        let offered = &mut self.settings.offered_linking;
        if offered.contains(&level) || session.unlinked_models().is_empty() {
            return;
        }
        // The settings are JSON, which can't hold every path.
        if level.to_str().is_some() {
            offered.insert(0, level);
            offered.truncate(OFFERS_REMEMBERED);
        }
        let text = "This level has plain copies of models. Linked, they follow their files when nodes are moved, \
                    added or renamed, and keep your changes.";
        self.notices().suggest(text, Suggestion { label: "Link Them", command: "link_copies" });
    }
}
