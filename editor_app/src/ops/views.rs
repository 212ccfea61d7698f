//! The op that splits the viewport.

use maquette_session::EditorSession;
use maquette_session::commands::{CommandEntry, Reply};
use maquette_viewport::{ViewError, ViewLayout};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::choice::{Choice, Words, chosen};
use super::json::plain;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![CommandEntry::op("views", views)]
}

/// Splits the viewport into [views](editor.md#split-views). Replies with `layout`, `active` and `views`:
/// `[{origin, size}]`, from the top left. `camera`, `project`, `gizmo`, the grid, the shading's `mode` and commands use
/// the active view. An `at` goes to the view under it, and a press there makes that the active one.
#[derive(Deserialize, JsonSchema)]
struct ViewsOp {
    layout: Option<Choice<ViewLayout>>,
    /// an index, from 0
    active: Option<usize>,
}

impl Words for ViewLayout {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        [("single", Self::Single), ("side_by_side", Self::SideBySide), ("quad", Self::Quad)]
    }
}

fn views(session: &mut EditorSession, op: ViewsOp) -> Reply {
    let layout = chosen(op.layout).unwrap_or(session.split().layout);
    // Before the layout changes, so that a refusal changes nothing.
    if op.active.is_some_and(|active| active >= layout.view_count()) {
        return Err(ViewError::NoSuchView(layout.view_count()).into());
    }
    session.set_view_layout(layout);
    if let Some(active) = op.active {
        session.activate_view(active)?;
    }
    let mut views: Vec<Value> = Vec::new();
    for view in session.views() {
        let placement = view.viewport.placement();
        views.push(json!({ "origin": plain(placement.origin), "size": plain(placement.size) }));
    }
    Ok(json!({ "layout": layout, "active": session.active_view(), "views": views }))
}
