//! The places where a command can be offered.
//!
//! A menu of the bar is named by its title, such as `"Edit"`, and a submenu by a path, such as `"File/Compare"`. Naming
//! one is what makes it. The constants are the places outside the bar, and may have submenus too.

/// The viewport's context menu, while something is selected.
pub const VIEWPORT: &str = "@viewport";
/// The viewport's context menu, while nothing is selected.
pub const VIEWPORT_BACKGROUND: &str = "@viewport_background";
/// The menu of the label that names a view.
pub const VIEW_LABEL: &str = "@view_label";
/// The hierarchy's context menu, while something is selected.
pub const HIERARCHY: &str = "@hierarchy";
/// The hierarchy's context menu, while nothing is selected.
pub const HIERARCHY_BACKGROUND: &str = "@hierarchy_background";
/// The toolbar, from the left. A button there needs an icon.
pub const TOOLBAR: &str = "@toolbar";
/// The toolbar's group of tools.
pub const TOOLBAR_TOOLS: u8 = 2;
/// The toolbar's right end, which has the switches of what the viewport shows.
pub const TOOLBAR_SWITCHES: &str = "@toolbar_switches";

/// One place where a command is offered.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MenuPlace {
    /// The menu, and any submenus after slashes.
    pub path: String,
    /// Groups come in rising order, with a line between them. A submenu stands in the lowest group of its items.
    pub group: u8,
}
