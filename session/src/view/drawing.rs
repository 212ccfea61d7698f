//! Each view's share of a snapshot. The renderer compares it with the last, so it must differ only if the picture does.

use maquette_snapshot::{Overlay, Snapshot, ViewOptions, ViewSnapshot};

use super::MAIN_VIEW;
use crate::EditorSession;

impl EditorSession {
    pub(crate) fn write_views(&mut self, snapshot: &mut Snapshot) {
        snapshot.viewport = *self.views.viewport(MAIN_VIEW);
        snapshot.atmosphere = self.atmosphere();
        snapshot.options = self.view_options(MAIN_VIEW);
        let mut has_all_wireframes = self.write_overlay(MAIN_VIEW, &mut snapshot.overlay);

        snapshot.other_views.resize_with(self.views.count() - 1, ViewSnapshot::default);
        for (index, view) in (1..).zip(&mut snapshot.other_views) {
            view.viewport = *self.views.viewport(index);
            view.options = self.view_options(index);
            has_all_wireframes &= self.write_overlay(index, &mut view.overlay);
        }
        self.report_missing_wireframes(!has_all_wireframes);
    }

    fn view_options(&self, view: usize) -> ViewOptions {
        let look = self.views.look(view, &self.preferences);
        let mut options = ViewOptions::default();
        let is_player_view = self.is_player_view_in(view);
        options.icons = self.preferences.icons && !is_player_view;
        options.grid = look.grid && !(is_player_view && self.first_person_in(view).is_some());
        options.xray = self.preferences.xray;
        options.shading = self.shading_in_level();
        options.shading.mode = look.mode;
        // Only where it shows, so that changing the step draws no other view again.
        if options.grid && self.views.viewport(view).camera().is_orthographic() {
            options.grid_step = Some(self.tools.snap().meters);
        }
        options
    }

    /// Draws from back to front, and says whether there was room for all the colliders' wireframes.
    fn write_overlay(&mut self, view: usize, overlay: &mut Overlay) -> bool {
        overlay.clear();
        let viewport = *self.views.viewport(view);
        let has_all_wireframes = self.draw_wireframes(view, overlay);
        self.draw_review(&viewport, overlay);
        // While someone edits in another view, the player's stays as the game would show it.
        if view == self.views.active() || !self.is_player_view_in(view) {
            self.draw_tools(viewport, view == self.views.pointed(), overlay);
        }
        has_all_wireframes
    }
}
