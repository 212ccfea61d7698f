//! The hierarchy's filter, as its search field spells it.

use std::collections::BTreeSet;

use maquette_hierarchy::{Hierarchy, NameFilter};
use maquette_scene::{Changes, Scene, SceneRead};

use crate::EditorSession;
use crate::tasks::aside::Pass;

impl EditorSession {
    /// Shows only the rows whose name contains `text`, or that have the component called `text`, with their
    /// ancestors. After `has:`, any part of a component's name will do, and entities' names don't count.
    pub fn filter_rows(&mut self, text: &str) {
        self.followers.awaited_filter = None;
        self.cancel_pass(Pass::Filtering);
        filter(self.followers.hierarchy_mut(), self.document.scene(), text);
    }

    /// Like [`filter_rows`](Self::filter_rows), for a keystroke. In a large scene it may go on as a
    /// [task](Self::run_long_commands_as_tasks), and the old rows stay until that ends or a command is run.
    #[doc(hidden)]
    pub fn start_filtering_rows(&mut self, text: &str) {
        if !self.works_aside() {
            return self.filter_rows(text);
        }
        let text = text.to_owned();
        let mut rows = self.followers.hierarchy().with_same_folds();
        let listed_from = self.rows_revision();
        self.followers.awaited_filter = Some(text.clone());
        self.begin_pass(Pass::Filtering, move |scene| {
            filter(&mut rows, scene, &text);
            // With no filter to set, nothing has been listed yet.
            rows.update(scene, &Changes::default());
            move |session: &mut Self| {
                session.propagate();
                // If anything has changed meanwhile, these rows are of no use and the filter is set afresh.
                if session.rows_revision() == listed_from {
                    std::mem::swap(session.followers.hierarchy_mut(), &mut rows);
                    session.followers.awaited_filter = None;
                }
                session.drop_aside(rows);
                session.finish_filtering();
            }
        });
    }

    /// Whether the rows have yet to show the filter that was [started](Self::start_filtering_rows).
    #[doc(hidden)]
    pub fn is_filtering_rows(&self) -> bool {
        self.followers.awaited_filter.is_some()
    }

    /// Sets the awaited filter here and now, if there is one.
    pub(crate) fn finish_filtering(&mut self) {
        if let Some(text) = self.followers.awaited_filter.take() {
            self.filter_rows(&text);
        }
    }

    /// The search field still shows a filter whose task was cancelled, so the rows must too.
    pub(crate) fn follow_filtering(&mut self) {
        if self.is_filtering_rows() && !self.is_in_pass(Pass::Filtering) {
            self.finish_filtering();
        }
    }

    /// Changes with each edit, and each row that is expanded or collapsed.
    fn rows_revision(&self) -> (u64, u64) {
        (self.scene_revision(), self.followers.hierarchy().rows_written())
    }
}

fn filter(rows: &mut Hierarchy<Scene>, scene: &Scene, text: &str) {
    let text = text.trim().to_lowercase();
    let (name, part) = match text.strip_prefix("has:") {
        Some(part) => (None, Some(part.trim().replace(' ', "_"))),
        None if text.is_empty() => return rows.clear_filter(scene),
        None => (Some(NameFilter::new(&text)), None),
    };
    let whole = text.replace(' ', "_");
    let offered = scene.registry().types().iter().filter(|kind| !kind.is_internal()).map(|kind| kind.name());
    // People never see the underscore that starts the name of a brush.
    let is_called = |kind: &str| kind == whole || kind.trim_start_matches('_') == whole;
    let mut wanted: Vec<&str> =
        offered.filter(|&kind| part.as_ref().map_or(is_called(kind), |part| kind.contains(part))).collect();
    let game_types =
        scene.game_component_owners().flat_map(|id| scene.component_types(id)).filter(|kind| kind.is_game());
    for kind in BTreeSet::from_iter(game_types.chain(scene.registry().game_types()).map(|kind| kind.name())) {
        // A game's type also answers to the last step of its path.
        let path = kind.to_lowercase().replace(' ', "_");
        let is_called = path == whole || path.rsplit("::").next() == Some(&whole);
        wanted.extend(part.as_ref().map_or(is_called, |part| path.contains(part)).then_some(kind));
    }
    rows.filter_by(scene, move |scene, id| {
        name.as_ref().is_some_and(|name| name.matches(scene.name(id)))
            || !wanted.is_empty() && scene.component_types(id).any(|kind| wanted.contains(&kind.name()))
    });
}
