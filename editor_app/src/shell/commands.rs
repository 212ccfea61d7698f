//! The commands that act on the window itself. They are entries of the session's registry like any others, and the
//! session hands them back to be carried out.

use maquette_session::commands::CommandEntry;
use maquette_session::{EditorSession, PlayState};

use super::arrangement::Arrangement;
use super::dock;
use super::keeping::KeepDialog;
use super::prefabs::{editable, lone_instance};
use super::preferences::PreferencesDialog;
use super::project_dialogs::GameTypesDialog;
use super::settings::Folders;
use super::workbench::{Departure, Dialog, FilePurpose, Workbench};
use crate::ops;
use crate::panels::Panel;

type WindowFunction = Box<dyn Fn(&mut Workbench, &mut EditorSession) + Send + Sync>;
type WindowTest = Box<dyn Fn(&Arrangement) -> bool + Send + Sync>;

/// The window's part of an entry.
pub(super) struct WindowCommand {
    pub run: WindowFunction,
    pub is_on: Option<WindowTest>,
}

impl WindowCommand {
    fn new(run: impl Fn(&mut Workbench, &mut EditorSession) + Send + Sync + 'static) -> Self {
        Self { run: Box::new(run), is_on: None }
    }

    fn switch(
        is_on: impl Fn(&Arrangement) -> bool + Send + Sync + 'static,
        toggle: impl Fn(&mut Arrangement) + Send + Sync + 'static,
    ) -> Self {
        Self { is_on: Some(Box::new(is_on)), ..Self::new(move |workbench, _| toggle(&mut workbench.settings.layout)) }
    }
}

/// Gives a session the window's commands and the script ops, unless it has them. The window and scripts both have all,
/// so that an entry can be a command and an op at once.
pub(crate) fn add_editor_commands(session: &mut EditorSession) {
    if session.commands().command("preferences").is_some() {
        return;
    }
    let panels = dock::built_in_panels(&Folders::default());
    let tabs = panels.iter().map(|panel| panel_command(&**panel));
    for entry in dialogs().into_iter().chain(prefab_dialogs()).chain(panes()).chain(tabs).chain(ops::entries()) {
        session.add_built_in_command(entry).expect("the editor's commands are valid");
    }
}

/// The command that shows or hides a tab of the dock.
pub(crate) fn panel_command(panel: &dyn Panel) -> CommandEntry {
    let name = panel.name();
    let switch = WindowCommand::switch(move |layout| layout.shows_tab(name), move |layout| layout.toggle_tab(name));
    show_or_hide(name, panel.label(), switch).summary("Brings its tab to the front, or closes the dock")
}

fn show_or_hide(name: &str, label: &str, switch: WindowCommand) -> CommandEntry {
    CommandEntry::new(format!("panel_{name}"), format!("Show or Hide {label}"))
        .menu_label(label)
        .menu("Window", 0)
        .for_host(switch)
}

fn panes() -> Vec<CommandEntry> {
    let hierarchy = WindowCommand::switch(|layout| layout.hierarchy.is_open, |layout| layout.hierarchy.is_open ^= true);
    let inspector = WindowCommand::switch(|layout| layout.inspector.is_open, |layout| layout.inspector.is_open ^= true);
    vec![
        CommandEntry::new("reset_layout", "Reset Layout")
            .summary("Gives the panels their first sizes")
            .menu("Window", 1)
            .for_host(WindowCommand::new(|workbench, _| workbench.settings.layout = Arrangement::default())),
        show_or_hide("hierarchy", "Hierarchy", hierarchy).summary("Opens or closes the left pane"),
        show_or_hide("inspector", "Inspector", inspector).summary("Opens or closes the right pane"),
    ]
}

fn prefab_dialogs() -> Vec<CommandEntry> {
    vec![
        CommandEntry::new("make_prefab", "Make Prefab…")
            .summary("Saves the selection as a scene file, and puts an instance of that in its place")
            .icon("package-plus")
            .in_prefab_menus(0)
            .enabled(|session| editable(session).is_some_and(|id| !session.scene().is_member(id)))
            .for_host(WindowCommand::new(|workbench, session| workbench.choose_file(session, FilePurpose::MakePrefab))),
        CommandEntry::new("make_variant", "Make Variant…")
            .summary(
                "Saves the selected instance with its overrides, as a prefab that follows the one that it came from",
            )
            .icon("git-branch")
            .in_prefab_menus(0)
            .enabled(|session| lone_instance(session).is_some())
            .for_host(WindowCommand::new(|workbench, session| workbench.choose_file(session, FilePurpose::MakePrefab))),
        CommandEntry::new("replace_with_prefab", "Replace with Prefab…")
            .summary("Puts an instance of a scene or model file in the place of each selected entity")
            .icon("replace")
            .in_prefab_menus(0)
            .needs_selection()
            .for_host(WindowCommand::new(|workbench, session| workbench.choose_file(session, FilePurpose::Replace))),
    ]
}

fn dialogs() -> Vec<CommandEntry> {
    let preferences_at = |page: fn() -> PreferencesDialog| {
        WindowCommand::new(move |workbench, _| workbench.dialog = Some(Dialog::Preferences(page())))
    };
    vec![
        CommandEntry::new("open_demo", "Open Demo Level")
            .summary("Opens the level that comes with the editor")
            .menu("File", 0)
            .for_host(WindowCommand::new(|workbench, session| workbench.leave(session, Departure::Demo))),
        CommandEntry::new("choose_asset_folder", "Choose Asset Folder…")
            .summary("Chooses the folder whose models the Assets tab lists")
            .icon("folder-search")
            .menu("File", 2)
            .for_host(WindowCommand::new(|workbench, session| {
                workbench.choose_file(session, FilePurpose::AssetFolder)
            })),
        CommandEntry::new("new_project", "Create Project…")
            .summary("Marks a folder as the root of a project")
            .icon("folder-root")
            .menu("File", 2)
            .for_host(WindowCommand::new(|workbench, session| {
                workbench.choose_file(session, FilePurpose::ProjectRoot)
            })),
        CommandEntry::new("game_types", "Game Types…")
            .summary("Loads the game's component types from a file, or fetches them from the running game")
            .icon("braces")
            .menu("File", 2)
            .for_host(WindowCommand::new(|workbench, _| {
                workbench.dialog = Some(Dialog::GameTypes(GameTypesDialog::new()));
            })),
        CommandEntry::new("relink_missing_files", "Relink Missing Files…")
            .summary("Lists the files that the scene misses, with where they may be now")
            .icon("link")
            .menu("File", 2)
            .for_host(WindowCommand::new(Workbench::offer_relinking)),
        CommandEntry::new("edit_environment", "Edit Environment")
            .summary("Shows the level's exposure, sky and fog in the inspector")
            .icon("cloud-sun")
            .menu("Edit/Lighting", 5)
            .enabled(|session| !session.is_editing_prefab())
            .for_host(WindowCommand::new(|workbench, session| {
                session.select(None);
                workbench.settings.layout.inspector.is_open = true;
            })),
        CommandEntry::new("stop_and_keep", "Stop and Keep Changes…")
            .summary("Lists all that Play has changed, to choose what stays")
            .keys(&["Ctrl+F8"])
            .key_rules(|rules| rules.while_walking = true)
            .menu("Play", 0)
            .enabled(|session| session.play_state() != PlayState::Editing)
            .for_host(WindowCommand::new(|workbench, session| {
                workbench.dialog = KeepDialog::open(session).map(Dialog::Keep);
            })),
        CommandEntry::new("preferences", "Preferences…")
            .summary("Opens the settings")
            .icon("settings")
            .menu("Edit", 99)
            .for_host(preferences_at(PreferencesDialog::default)),
        CommandEntry::new("shortcuts", "Keyboard Shortcuts…")
            .summary("Lists every command's keys, to change them")
            .icon("keyboard")
            .menu("Window", 9)
            .for_host(preferences_at(PreferencesDialog::at_keys)),
    ]
}
