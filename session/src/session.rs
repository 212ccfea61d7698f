//! The session's state, and the order in which a frame changes it.

use std::collections::VecDeque;

use maquette_assets::{Asset, AssetId};
use maquette_extract::Extractor;
use maquette_gizmo::{Locator, Settings};
use maquette_hierarchy::Hierarchy;
use maquette_history::History;
use maquette_outline::Highlights;
use maquette_picking::Answer;
use maquette_scene::Scene;
use maquette_selection::SelectionModel;
use maquette_snapshot::{Snapshot, Stamp};

use crate::commands::Commands;
use crate::document::Document;
use crate::followers::names::NameIndex;
use crate::picks::Picks;
use crate::play::Play;
use crate::play::interpolation::Interpolation;
use crate::play::systems::Registered;
use crate::review::Review;
use crate::surfaces::Surfaces;
use crate::tasks::Tasks;
use crate::tools::placing::Placing;
use crate::tools::pointer::PointerState;
use crate::triangles::TriangleIndex;
use crate::view::View;
use crate::{Input, Keymap, Notice, PlayState, Preferences, Request};

const CHANGES_WORTH_A_THREAD: usize = 4096;

/// An open scene and all that is needed to edit it, with no window and no GPU.
///
/// A frame is [`input`](Self::input) for each event, [`answer`](Self::answer) for each pick readback,
/// [`update`](Self::update), and [`write_snapshot`](Self::write_snapshot). Edits, selections and commands can be made
/// at any time between those, and show in every accessor at once.
pub struct EditorSession {
    pub(crate) scene: Scene,
    pub(crate) history: History,
    pub(crate) document: Document,
    pub(crate) tasks: Tasks,
    pub(crate) review: Review,
    pub(crate) selection: SelectionModel,
    pub(crate) hierarchy: Hierarchy<Scene>,
    /// The filter that a task is listing the rows for.
    pub(crate) awaited_filter: Option<String>,
    pub(crate) names: NameIndex,
    pub(crate) view: View,
    pub(crate) pointer: PointerState,
    pub(crate) picks: Picks,
    pub(crate) placing: Option<Placing>,
    pub(crate) surfaces: Surfaces,
    pub(crate) triangles: TriangleIndex,
    pub(crate) locator: Locator,
    pub(crate) gizmo_settings: Settings,
    pub(crate) systems: Registered,
    pub(crate) play: Option<Play>,
    pub(crate) interpolation: Interpolation,
    pub(crate) extractor: Extractor,
    pub(crate) highlights: Highlights,
    pub(crate) preferences: Preferences,
    pub(crate) commands: Commands,
    pub(crate) keymap: Keymap,
    pub(crate) notices: Vec<Notice>,
    pub(crate) requests: Vec<Request>,
    inputs: VecDeque<Input>,
    /// Rises with each change to the scene or its assets.
    pub(crate) scene_revision: u64,
    assets_revision: u64,
}

impl EditorSession {
    /// A session on an untitled `scene`, whose registry every later scene shares.
    pub fn new(scene: Scene) -> Self {
        let mut session = Self {
            scene,
            history: History::default(),
            document: Document::default(),
            tasks: Tasks::default(),
            review: Review::default(),
            selection: SelectionModel::new(),
            hierarchy: Hierarchy::new(),
            awaited_filter: None,
            names: NameIndex::default(),
            view: View::default(),
            pointer: PointerState::default(),
            picks: Picks::default(),
            placing: None,
            surfaces: Surfaces::default(),
            triangles: TriangleIndex::default(),
            locator: Locator::default(),
            gizmo_settings: Settings::default(),
            systems: Registered::default(),
            play: None,
            interpolation: Interpolation::default(),
            extractor: Extractor::default(),
            highlights: Highlights::default(),
            preferences: Preferences::default(),
            commands: Commands::built_in().clone(),
            keymap: Keymap::default(),
            notices: Vec::new(),
            requests: Vec::new(),
            inputs: VecDeque::new(),
            scene_revision: 0,
            assets_revision: 0,
        };
        session.propagate();
        session
    }

    /// Queues an event for the next [`update`](Self::update).
    pub fn input(&mut self, input: Input) {
        self.inputs.push_back(input);
    }

    /// Queues the renderer's answer to a pick for the next [`update`](Self::update).
    pub fn answer(&mut self, answer: Answer) {
        self.picks.picker.poll([answer]);
    }

    /// The mutation phase, `seconds` after the last: finished picks, then input and the transactions that it drives,
    /// then propagation, and only then the systems. It costs next to nothing when nothing has happened.
    pub fn update(&mut self, seconds: f32) {
        self.resolve_picks();
        self.poll_tasks();
        self.follow_filtering();
        self.follow_watch();
        self.reload_if_due();
        self.sync_camera();
        while self.inputs.front().is_some_and(|input| !self.waits_for_picks(input))
            && let Some(input) = self.inputs.pop_front()
        {
            self.handle_input(input);
        }
        self.preview_drag();
        self.view.controller.update(seconds);
        self.advance_previews(seconds);
        self.propagate();
        self.run_systems(seconds);
        self.update_placing();
        // A ray is answered at once, so nobody need wait for a frame.
        if self.preferences.select_by_collider {
            self.request_hover();
        }
    }

    /// Fills the snapshot numbered `stamp`, and returns the assets that the renderer must load or (for `None`) free
    /// before it draws it. Every snapshot that is filled must be published.
    pub fn write_snapshot(&mut self, stamp: Stamp, snapshot: &mut Snapshot) -> Vec<(AssetId, Option<Asset>)> {
        self.propagate();
        self.request_hover();
        snapshot.stamp = stamp;
        snapshot.viewport = self.view.viewport;
        snapshot.options = self.preferences.view_options();
        snapshot.options.icons &= !self.is_player_view();
        snapshot.options.grid &= self.first_person().is_none();
        self.write_overlay(&mut snapshot.overlay);
        self.draw_between_steps();
        self.extractor.write(&self.scene, snapshot);
        self.highlights.write(snapshot);
        self.picks.picker.write(snapshot);
        self.extractor.asset_updates(&mut self.scene)
    }

    /// Makes the next snapshot carry the whole scene and all its assets, for a renderer that has just replaced another.
    pub fn resend_scene(&mut self) {
        self.cancel_gesture();
        self.cancel_picks();
        self.extractor = Extractor::default();
        self.scene.raise_epoch();
        self.propagate();
    }

    /// Whether another frame is needed even if no event comes.
    pub fn is_animating(&self) -> bool {
        let has_input = self.inputs.front().is_some_and(|input| !self.waits_for_picks(input));
        let is_moving = self.is_previewing() || self.play_state() == PlayState::Playing;
        let has_work = self.picks.picker.has_unsent() || has_input || self.can_reload_now();
        self.view.controller.is_easing() || is_moving || has_work || self.tasks.needs_slices() || self.is_in_any_pass()
    }

    /// Propagates the scene's changes, and hands them to everything that follows it.
    pub(crate) fn propagate(&mut self) {
        self.cancel_invalid_drag();
        self.scene.assets_mut().collect();
        self.systems.animator_mut().pose(&mut self.scene);
        let changes = self.scene.take_changes();
        let assets_revision = self.scene.assets().revision();
        if !changes.is_empty() || std::mem::replace(&mut self.assets_revision, assets_revision) != assets_revision {
            self.scene_revision += 1;
        }
        self.selection.repair(&self.scene, &changes);
        let Self { scene, selection, hierarchy, names, surfaces, locator, extractor, highlights, .. } = self;
        let mut follow = || {
            hierarchy.update(scene, &changes);
            names.update(scene, &changes);
            surfaces.update(scene, &changes);
            locator.update(selection, &changes);
            highlights.update(scene, &changes, selection);
        };
        if changes.len() < CHANGES_WORTH_A_THREAD {
            follow();
            extractor.update(scene, &changes);
        } else {
            rayon::join(|| extractor.update(scene, &changes), follow);
        }
        self.update_review(&changes);
        self.interpolate_changes(&changes);
        self.systems.runtime.observe(&self.scene, &changes);
        self.deform();
        self.sync_camera();
        // The changes may have been to a clip that is showing, or to what it moves.
        if self.systems.animator_mut().needs_posing() {
            self.propagate();
        }
    }

    /// The open scene, or in Play its copy. It changes only through [`apply`](Self::apply) and its kin, and by steps.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Rises whenever the scene, its grid or its assets change, so that a panel can keep what it has worked out.
    pub fn scene_revision(&self) -> u64 {
        self.scene_revision
    }

    /// The edits that can be undone and redone.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The user's settings.
    pub fn preferences(&self) -> &Preferences {
        &self.preferences
    }

    /// The user's settings, to change.
    pub fn preferences_mut(&mut self) -> &mut Preferences {
        self.picks.hover_is_stale();
        &mut self.preferences
    }

    /// The key bindings.
    pub fn keymap(&self) -> &Keymap {
        &self.keymap
    }

    /// The key bindings, to change.
    pub fn keymap_mut(&mut self) -> &mut Keymap {
        &mut self.keymap
    }

    /// Hands over what the user should be told.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    /// Hands over what only the host can do.
    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }
}

impl Default for EditorSession {
    fn default() -> Self {
        Self::new(Scene::new())
    }
}
