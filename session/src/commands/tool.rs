//! The command that each tool gets when it is added.

use super::entry::CommandEntry;
use super::menu;
use super::registry::CommandError;
use crate::Tool;

/// The tool that has the gizmo.
pub(super) const TRANSFORM: &str = "transform";

/// Makes the tool the active one. It is named `tool_` and then as the tool is.
pub(crate) fn tool_command(tool: &dyn Tool) -> CommandEntry {
    let name = tool.name();
    let entry = CommandEntry::new(format!("tool_{name}"), format!("{} Tool", tool.label()))
        .summary("Makes it the active tool")
        .keys(tool.default_keys())
        .key_rules(|rules| rules.viewport_only = true)
        .icon(tool.icon())
        .menu_label(tool.label())
        .menu("Edit/Tool", 5)
        .on(move |session| session.tool().name() == name)
        .try_run(move |session| session.set_tool(name).map_err(|error| CommandError::Failed(error.to_string()).into()));
    // Move, Rotate and Scale are that tool's buttons.
    if name == TRANSFORM { entry } else { entry.menu(menu::TOOLBAR, menu::TOOLBAR_TOOLS) }
}
