//! The session's parts, and the order in which a frame goes through them.
//!
//! Each part keeps its fields to its own folder. The methods of [`EditorSession`] in that folder are its public face,
//! and do only what takes more than one part.

use std::path::PathBuf;

use maquette_assets::{Asset, AssetId};
use maquette_history::History;
use maquette_interchange::Formats;
use maquette_picking::Answer;
use maquette_scene::Scene;
use maquette_selection::SelectionModel;
use maquette_snapshot::{Snapshot, Stamp};

use crate::brushes::ChosenFaces;
use crate::commands::Commands;
use crate::document::OpenDocument;
use crate::document::in_place::{InPlace, OuterScene};
use crate::environment::lights::DefaultSun;
use crate::followers::Followers;
use crate::game_types::LoadedTypes;
use crate::layout::repeat::LastAction;
use crate::outbox::Outbox;
use crate::picks::Picks;
use crate::play::Play;
use crate::problems::LiveProblems;
use crate::project::ProjectPlaces;
use crate::review::Review;
use crate::tasks::Tasks;
use crate::tools::{Toolbox, add_built_in_tools};
use crate::view::Views;
use crate::{Input, Interruption, Keymap, Preferences};

/// An open scene and all that is needed to edit it, with no window and no GPU.
///
/// A frame is [`input`](Self::input) for each event, [`answer`](Self::answer) for each pick readback,
/// [`update`](Self::update), and [`write_snapshot`](Self::write_snapshot). Edits, selections and commands can be made
/// at any time between those, and show in every accessor at once.
pub struct EditorSession {
    pub(crate) document: OpenDocument,
    pub(crate) in_place: InPlace,
    pub(crate) selection: SelectionModel,
    pub(crate) chosen_faces: ChosenFaces,
    pub(crate) followers: Followers,
    pub(crate) tools: Toolbox,
    pub(crate) last_action: Option<LastAction>,
    pub(crate) views: Views,
    pub(crate) picks: Picks,
    pub(crate) play: Play,
    pub(crate) review: Review,
    pub(crate) project: ProjectPlaces,
    pub(crate) game_types: LoadedTypes,
    pub(crate) problems: LiveProblems,
    pub(crate) default_sun: DefaultSun,
    pub(crate) tasks: Tasks,
    pub(crate) outbox: Outbox,
    pub(crate) preferences: Preferences,
    pub(crate) commands: Commands,
    pub(crate) keymap: Keymap,
    pub(crate) formats: Formats,
    /// Where the host wants it remembered what is hidden in each level.
    pub(crate) hiding_folder: Option<PathBuf>,
}

impl EditorSession {
    /// A session on an untitled `scene`, whose registry every later scene shares.
    pub fn new(scene: Scene) -> Self {
        let mut session = Self {
            document: OpenDocument::untitled(scene),
            in_place: InPlace::default(),
            selection: SelectionModel::new(),
            chosen_faces: ChosenFaces::default(),
            followers: Followers::default(),
            tools: Toolbox::default(),
            last_action: None,
            views: Views::default(),
            picks: Picks::default(),
            play: Play::default(),
            review: Review::default(),
            project: ProjectPlaces::default(),
            game_types: LoadedTypes::default(),
            problems: LiveProblems::default(),
            default_sun: DefaultSun::default(),
            tasks: Tasks::default(),
            outbox: Outbox::default(),
            preferences: Preferences::default(),
            commands: Commands::built_in().clone(),
            keymap: Keymap::default(),
            formats: Formats::new(),
            hiding_folder: None,
        };
        add_built_in_tools(&mut session).expect("their names differ");
        session.propagate();
        session
    }

    /// Queues an event for the next [`update`](Self::update).
    pub fn input(&mut self, input: Input) {
        self.tools.queue(input);
    }

    /// Queues the renderer's answer to a pick for the next [`update`](Self::update).
    pub fn answer(&mut self, answer: Answer) {
        self.picks.take_in(answer);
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
        self.handle_inputs();
        self.views.ease(seconds);
        self.play.advance_previews(self.document.scene(), seconds);
        // The tools see the camera and the poses of this frame, and the systems see the tools' previews.
        self.propagate();
        self.update_tools();
        self.forget_deselected_faces();
        self.run_systems(seconds);
        self.follow_problems_of_bodies();
        self.update_outer_scenes();
        // A ray is answered at once, so nobody need wait for a frame.
        if self.preferences.select_by_collider {
            self.request_hover();
        }
    }

    /// Fills the snapshot numbered `stamp`, and returns the assets that the renderer must load or (for `None`) free
    /// before it draws it. Every snapshot that is filled must be published.
    pub fn write_snapshot(&mut self, stamp: Stamp, snapshot: &mut Snapshot) -> Vec<(AssetId, Option<Asset>)> {
        self.propagate();
        self.update_outer_scenes();
        self.request_hover();
        snapshot.stamp = stamp;
        self.write_views(snapshot);
        self.play.draw_between_steps(self.document.scene(), self.followers.extractor_mut());
        self.followers.write(self.document.scene(), snapshot);
        for outer in &mut self.in_place.outer {
            outer.write(snapshot);
        }
        self.picks.write(snapshot);
        let behind = self.in_place.outer.iter_mut().map(OuterScene::scene_mut);
        self.followers.extractor_mut().asset_updates_with(self.document.scene_mut(), behind)
    }

    /// Makes the next snapshot carry the whole scene and all its assets, for a renderer that has just replaced another.
    pub fn resend_scene(&mut self) {
        self.interrupt(Interruption::Reloaded);
        self.cancel_picks();
        self.followers.forget_renderer();
        for outer in &mut self.in_place.outer {
            outer.forget_renderer();
        }
        self.document.scene_mut().raise_epoch();
        self.propagate();
    }

    /// Whether another frame is needed even if no event comes.
    pub fn is_animating(&self) -> bool {
        let has_work = self.picks.has_unsent() || self.has_input() || self.can_reload_now();
        self.views.is_easing()
            || self.play.is_moving()
            || has_work
            || self.tasks.needs_slices()
            || self.is_in_any_pass()
    }

    /// Propagates the scene's changes, and hands them to everything that follows it.
    pub(crate) fn propagate(&mut self) {
        // Taking a preview back is a change too, so it comes before the journal is drained.
        self.interrupt_invalid_tool();
        self.stand_at_instance();
        self.follow_sight();
        self.follow_types();
        let scene = self.document.scene_mut();
        scene.assets_mut().collect();
        self.play.pose(scene);
        let changes = scene.take_changes();

        self.selection.repair(scene, &changes);
        self.followers.update(scene, &changes, &mut self.selection);
        if !self.play.is_on() {
            self.review.update(scene, &changes);
        }
        self.play.observe(scene, &changes);
        // A morph can change what is drawn without any change to the scene.
        if self.play.deform(scene, self.followers.extractor_mut()) {
            self.followers.note_change();
        }
        self.follow_problems(&changes);
        self.follow_default_sun(&changes);
        self.note_changes_to_prefab(&changes);
        self.sync_camera();
        // The changes may have been to a clip that is showing, or to what it moves.
        if self.play.needs_posing() {
            self.propagate();
        }
    }

    /// The open scene, or in Play its copy. It changes only through [`apply`](Self::apply) and its kin, and by steps.
    pub fn scene(&self) -> &Scene {
        self.document.scene()
    }

    /// Rises whenever the scene, its grid or its assets change, so that a panel can keep what it has worked out.
    pub fn scene_revision(&self) -> u64 {
        self.followers.revision()
    }

    /// The edits that can be undone and redone.
    pub fn history(&self) -> &History {
        self.document.history()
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
}

impl Default for EditorSession {
    fn default() -> Self {
        Self::new(Scene::new())
    }
}
