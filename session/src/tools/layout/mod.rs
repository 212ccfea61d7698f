//! The tools of the Layout menu. What they do to the scene is worked out in `crate::layout`.

mod action;
mod forms;
mod kit;
mod paint;
mod scatter;

use self::action::ActionTool;
use self::forms::{AlignForm, ArrayForm, DistributeForm, MirrorForm, RandomizeForm, RingForm};
use super::ToolError;
use crate::EditorSession;
use crate::commands::{menu, tool_command};

const MENU: &str = "Layout";
/// A preview of more entities would hold up each change of a setting.
const MOST_PREVIEWED: u64 = 20_000;

pub(super) fn add_tools(session: &mut EditorSession) -> Result<(), ToolError> {
    let paint = paint::PaintTool::default();
    let summary = "Drags out lines and rectangles of a kit piece, or erases them";
    session.add_built_in_command(tool_command(&paint).summary(summary).menu(MENU, 0))?;
    session.tools.add(Box::new(paint));

    let scatter = scatter::ScatterTool::default();
    let summary = "Brushes props onto surfaces, or erases them";
    session.add_built_in_command(tool_command(&scatter).summary(summary).menu(MENU, 0))?;
    session.add_built_in_command(scatter::selection_command().menu(MENU, 0))?;
    session.tools.add(Box::new(scatter));

    add_action::<ArrayForm>(session, 1)?;
    add_action::<RingForm>(session, 1)?;
    add_action::<MirrorForm>(session, 1)?;
    add_action::<AlignForm>(session, 2)?;
    add_action::<DistributeForm>(session, 2)?;
    add_action::<RandomizeForm>(session, 2)
}

/// These are taken up for one job on the selection, so they stand in its menus and not in the toolbar.
fn add_action<F: action::ActionForm>(session: &mut EditorSession, group: u8) -> Result<(), ToolError> {
    // A submenu stands in the lowest group of its items, and this one belongs after those that group.
    const IN_CONTEXT_MENU: u8 = 3;
    let tool = ActionTool::<F>::default();
    let mut command = tool_command(&tool).summary(F::SUMMARY).needs_selection();
    command.menus.clear();
    let command = command.menu(MENU, group).menu(format!("{}/{MENU}", menu::VIEWPORT), IN_CONTEXT_MENU + group);
    session.add_built_in_command(command)?;
    session.tools.add(Box::new(tool));
    Ok(())
}
