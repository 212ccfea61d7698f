//! Starting and stopping Play, which takes in most parts of the session, and running the systems in each frame.

use glam::Affine3A;
use maquette_runtime::{Controls, Mode, Player};
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_selection::SelectMode;

use super::interpolation::BetweenSteps;
use super::{BeforePlay, PlayState, Tick};
use crate::view::MAIN_VIEW;
use crate::{EditorSession, Interruption, SessionError, TaskKind};

const PREPARING: &str = "Preparing to play";

/// A fork that another thread has made ready, so that its first step copies nothing.
struct PreparedFork {
    fork: Scene,
    interpolation: BetweenSteps,
    /// Of the scene that it is a fork of.
    scene_revision: u64,
}

impl EditorSession {
    /// Whether the level is being edited or played.
    pub fn play_state(&self) -> PlayState {
        self.play.state()
    }

    /// Starts playing a copy of the scene, seen through the player's camera; or resumes. The copy can be edited, with
    /// an undo history of its own. Bodies that can't be simulated become notices.
    pub fn play(&mut self) -> Result<(), SessionError> {
        self.play_prepared(None)
    }

    fn play_prepared(&mut self, mut prepared: Option<PreparedFork>) -> Result<(), SessionError> {
        if self.play.is_on() {
            self.play.resume();
            return Ok(());
        }
        if self.is_editing_prefab() {
            return Err(SessionError::PrefabIsOpen("playing"));
        }
        self.end_interactions();
        self.end_previews();
        self.play.systems.restart()?;
        // An edit since the fork was made is not in it.
        let copy = match prepared.take_if(|prepared| prepared.scene_revision == self.scene_revision()) {
            Some(PreparedFork { fork, interpolation, .. }) => {
                self.play.interpolation = interpolation;
                fork
            }
            None => self.document.scene_mut().fork(),
        };
        if let Some(outdated) = prepared {
            self.drop_aside(outdated);
        }

        let uuid = |id| self.scene().uuid(id);
        let before = BeforePlay {
            selected: self.selected(),
            active: self.selection.active(self.scene()).map(uuid),
            is_grid_selected: self.selection.is_grid_selected(),
            looking_through: self.looking_through_in(MAIN_VIEW).map(uuid),
        };
        self.document.open_copy(copy);
        self.play.begin(self.document.scene(), before);
        self.followers.note_change();
        self.tick(Tick::SetUp);
        self.play.systems.announce_entities(self.document.scene());
        self.look_through_player();
        Ok(())
    }

    /// Plays, once a task has waited for whatever [`play`](Self::play) would hold up the window for.
    pub(crate) fn play_when_ready(&mut self) -> Result<(), SessionError> {
        if self.play.is_on() || self.is_editing_prefab() || !self.tasks.takes_commands() {
            return self.play();
        }
        if self.tasks.any(|task| task.label() == PREPARING) {
            return Ok(());
        }
        self.end_previews();
        self.catch_up_systems();
        let shapes = self.deferred_shapes();
        if shapes.is_none() && !self.tasks.has_file_work() {
            return self.play_when_copied();
        }
        self.spawn_labeled(TaskKind::Compute, PREPARING.to_owned(), move |progress| {
            if let Some(shapes) = shapes {
                shapes.make(progress);
            }
            // An edit may have called for more shapes since.
            Ok(Self::play_when_ready)
        });
        Ok(())
    }

    /// Plays, once a task has made a large scene's copy.
    fn play_when_copied(&mut self) -> Result<(), SessionError> {
        if !self.works_aside() {
            return self.play();
        }
        self.propagate();
        let (mut fork, scene_revision) = (self.document.scene_mut().fork(), self.scene_revision());
        self.spawn_labeled(TaskKind::Compute, PREPARING.to_owned(), move |_| {
            fork.unshare();
            let prepared = PreparedFork { interpolation: BetweenSteps::of(&fork), fork, scene_revision };
            Ok(move |session: &mut Self| session.play_prepared(Some(prepared)))
        });
        Ok(())
    }

    /// Stops the clock, if the level is being played.
    pub fn pause(&mut self) {
        self.play.pause(self.document.scene(), self.followers.extractor_mut());
        self.sync_camera();
    }

    /// Takes one fixed step, whether or not Play is paused.
    pub fn step(&mut self) -> Result<(), SessionError> {
        if !self.play.is_on() {
            return Err(SessionError::NotPlaying);
        }
        self.tick(Tick::OnRequest);
        Ok(())
    }

    /// Ends Play, if it is on, and gives back the scene, the history and the selection as they were before it.
    pub fn stop(&mut self) {
        if self.play.is_on() {
            self.end_interactions();
        }
        let Some(before) = self.end_run() else { return };
        let BeforePlay { selected, active, is_grid_selected, looking_through } = before;
        self.followers.note_change();
        self.propagate();
        let (scene, selection) = (self.document.scene(), &mut self.selection);
        if is_grid_selected {
            selection.select_grid(SelectMode::Replace);
        } else {
            selection.select_uuids(scene, selected, SelectMode::Replace);
        }
        if let Some(active) = active.and_then(|uuid| scene.find(uuid)) {
            selection.set_active(scene, active);
        }
        self.look_through_in(MAIN_VIEW, looking_through.and_then(|uuid| self.document.scene().find(uuid)));
    }

    /// The first character that the [controls](Self::controls_mut) steer, in Play.
    pub fn player(&self) -> Option<Player> {
        self.play.player(self.scene())
    }

    /// The player's input for the coming steps, in Play.
    pub fn controls_mut(&mut self) -> Option<&mut Controls> {
        if self.play.is_on() { self.play.systems.runtime.get_mut() } else { None }
    }

    /// Shows what the player sees in the main view and makes that the active one, if the player has a camera.
    pub fn look_through_player(&mut self) {
        if let Some(camera) = self.player().and_then(|player| player.camera) {
            self.activate_main_view();
            self.look_through(Some(camera));
        }
    }

    /// Whether the level is running and the active view shows it as its player sees it, with no icons or gizmo.
    pub fn is_player_view(&self) -> bool {
        self.is_player_view_in(self.views.active())
    }

    pub(crate) fn is_player_view_in(&self, view: usize) -> bool {
        let camera = self.player().and_then(|player| player.camera);
        self.play_state() == PlayState::Playing && camera.is_some() && camera == self.looking_through_in(view)
    }

    /// The player's character, if the view is from within it, whether or not Play is paused.
    pub(crate) fn first_person_in(&self, view: usize) -> Option<EntityId> {
        let Player { character, camera, .. } = self.player()?;
        camera
            .filter(|&camera| self.looking_through_in(view) == Some(camera))
            .filter(|&camera| camera == character || self.scene().is_descendant_of(camera, character))
            .map(|_| character)
    }

    /// Takes the steps that `seconds` make due; or else lets the systems that run while editing catch up.
    pub(crate) fn run_systems(&mut self, seconds: f32) {
        if self.play_state() == PlayState::Playing {
            for _ in 0..self.play.systems.runtime.steps_due(seconds) {
                self.tick(Tick::ByTheClock);
            }
            // The view moves on between steps too.
            self.sync_camera();
        } else {
            self.catch_up_systems();
            self.make_deferred_shapes();
        }
    }

    /// Brings bodies up to date with edits. While the clock runs, the next step does that.
    pub(crate) fn catch_up_systems(&mut self) {
        if self.play_state() != PlayState::Playing {
            self.limit_shapes();
            let warnings = self.play.systems.runtime.tick_typed(self.document.scene_mut(), Mode::Edit);
            // A body that is half set up is no fault until Play, whose fresh systems will say so again.
            if self.play.is_on() {
                self.warn_each(warnings);
            }
        }
    }

    fn tick(&mut self, tick: Tick) {
        let warnings = self.play.tick(self.document.scene_mut(), tick, self.followers.extractor_mut());
        self.warn_each(warnings);
        self.propagate();
    }

    /// Where the picture has a living entity.
    pub(crate) fn drawn_world(&self, id: EntityId) -> Affine3A {
        self.play.drawn_world(self.scene(), id)
    }

    /// Ends Play with no care for the selection or the view, since the scene is about to be replaced.
    pub(crate) fn abandon_play(&mut self) {
        self.end_run();
    }

    /// Swaps the authored scene back in, under a new epoch, and drops the copy.
    fn end_run(&mut self) -> Option<BeforePlay> {
        let (before, interpolation) = self.play.end()?;
        let copy = self.document.close_copy();
        self.drop_aside((copy, interpolation));
        let restarted = self.play.systems.restart();
        self.report(restarted);
        Some(before)
    }

    /// Ends all that was begun on this scene and would otherwise finish on the other.
    fn end_interactions(&mut self) {
        self.interrupt(Interruption::SceneReplaced);
        self.cancel();
        self.drain_tasks();
        self.cancel_picks();
    }
}
