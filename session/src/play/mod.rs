//! Play, Pause, Step and Stop.
//!
//! Play sets the authored scene aside with its history, and opens a copy whose history has no recovery log. Nothing
//! that happens in Play can reach what was set aside, so Stop is exact by construction: it drops the copy.
//!
//! The copy is a [fork](Scene::fork), which keeps every slot. So at Play the rows, the extractor and the GPU have nothing
//! to hear, and at Stop only what Play changed.

pub(crate) mod animate;
pub(crate) mod bodies;
pub(crate) mod interpolation;
pub(crate) mod systems;
pub(crate) mod wireframes;

use foldhash::HashMap;
use glam::Affine3A;
use maquette_history::{History, Operation, Outcome};
use maquette_runtime::{Controls, Mode, Player, PlayerController};
use maquette_scene::{EntityId, Scene, SceneError, SceneRead, Transform, Uuid};
use maquette_selection::SelectMode;

use crate::play::interpolation::Interpolation;
use crate::{EditorSession, SessionError, TaskKind};

const PREPARING: &str = "Preparing to play";

/// Whether the level is being edited or played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlayState {
    /// The scene is the authored one, and nothing steps.
    Editing,
    /// The scene is a copy, which steps with the clock.
    Playing,
    /// The scene is a copy, which steps only when told to.
    Paused,
}

/// What the user had chosen before Play.
pub(crate) struct Before {
    selected: Vec<Uuid>,
    active: Option<Uuid>,
    is_grid_selected: bool,
    looking_through: Option<Uuid>,
}

/// What Stop gives back.
pub(crate) struct Play {
    scene: Scene,
    history: History,
    before: Before,
    is_paused: bool,
    /// As of the last step.
    player: Option<Player>,
}

/// A fork that another thread has made ready, so that its first step copies nothing.
struct Prepared {
    fork: Scene,
    interpolation: Interpolation,
    /// Of the scene that it is a fork of.
    scene_revision: u64,
}

impl EditorSession {
    /// Whether the level is being edited or played.
    pub fn play_state(&self) -> PlayState {
        match &self.play {
            None => PlayState::Editing,
            Some(Play { is_paused: false, .. }) => PlayState::Playing,
            Some(Play { is_paused: true, .. }) => PlayState::Paused,
        }
    }

    /// The scene that is saved: in Play, the one that Stop will give back.
    pub fn authored_scene(&self) -> &Scene {
        self.play.as_ref().map_or(&self.scene, |play| &play.scene)
    }

    pub(crate) fn share_authored_scene(&mut self) -> Scene {
        self.play.as_mut().map_or(&mut self.scene, |play| &mut play.scene).share()
    }

    pub(crate) fn authored_history(&self) -> &History {
        self.play.as_ref().map_or(&self.history, |play| &play.history)
    }

    pub(crate) fn authored_history_mut(&mut self) -> &mut History {
        self.play.as_mut().map_or(&mut self.history, |play| &mut play.history)
    }

    /// Starts playing a copy of the scene, seen through the player's camera; or resumes. The copy can be edited, with
    /// an undo history of its own. Bodies that can't be simulated become notices.
    pub fn play(&mut self) -> Result<(), SessionError> {
        self.play_prepared(None)
    }

    fn play_prepared(&mut self, mut prepared: Option<Prepared>) -> Result<(), SessionError> {
        if let Some(play) = &mut self.play {
            play.is_paused = false;
            return Ok(());
        }
        self.end_interactions();
        self.end_previews();
        self.systems.restart()?;
        let copy = match prepared.take_if(|prepared| prepared.scene_revision == self.scene_revision) {
            Some(Prepared { fork, interpolation, .. }) => {
                self.interpolation = interpolation;
                fork
            }
            None => self.scene.fork(),
        };
        if let Some(outdated) = prepared {
            self.drop_aside(outdated);
        }

        let uuid = |id| self.scene.uuid(id);
        let (active, looking_through) =
            (self.selection.active(&self.scene).map(uuid), self.looking_through().map(uuid));
        let is_grid_selected = self.selection.is_grid_selected();
        self.play = Some(Play {
            before: Before { selected: self.selected(), active, is_grid_selected, looking_through },
            scene: std::mem::replace(&mut self.scene, copy),
            history: std::mem::take(&mut self.history),
            is_paused: false,
            player: None,
        });
        self.systems.animator_mut().play(&self.scene);
        self.scene_revision += 1;
        self.tick(Mode::Edit, false);
        self.systems.announce_entities(&self.scene);
        self.look_through_player();
        Ok(())
    }

    /// Plays, once a task has waited for whatever [`play`](Self::play) would hold up the window for.
    pub(crate) fn play_when_ready(&mut self) -> Result<(), SessionError> {
        if self.play.is_some() || !self.tasks.takes_commands {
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
        let (mut fork, scene_revision) = (self.scene.fork(), self.scene_revision);
        self.spawn_labeled(TaskKind::Compute, PREPARING.to_owned(), move |_| {
            fork.unshare();
            let prepared = Prepared { interpolation: Interpolation::of(&fork), fork, scene_revision };
            Ok(move |session: &mut Self| session.play_prepared(Some(prepared)))
        });
        Ok(())
    }

    /// Stops the clock, if the level is being played.
    pub fn pause(&mut self) {
        if let Some(play) = &mut self.play {
            play.is_paused = true;
            self.end_interpolation();
            self.sync_camera();
        }
    }

    /// Takes one fixed step, whether or not Play is paused.
    pub fn step(&mut self) -> Result<(), SessionError> {
        self.play.as_ref().ok_or(SessionError::NotPlaying)?;
        self.tick(Mode::Play, false);
        Ok(())
    }

    /// Ends Play, if it is on, and gives back the scene, the history and the selection as they were before it.
    pub fn stop(&mut self) {
        if self.play.is_some() {
            self.end_interactions();
        }
        let Some(before) = self.leave_play() else { return };
        let Before { selected, active, is_grid_selected, looking_through } = before;
        self.scene_revision += 1;
        self.propagate();
        let (scene, selection) = (&self.scene, &mut self.selection);
        if is_grid_selected {
            selection.select_grid(SelectMode::Replace);
        } else {
            selection.select_uuids(scene, selected, SelectMode::Replace);
        }
        active.and_then(|uuid| scene.find(uuid)).into_iter().for_each(|id| selection.set_active(scene, id));
        self.look_through(looking_through.and_then(|uuid| self.scene.find(uuid)));
    }

    /// Like [`stop`](Self::stop), and then puts `entities` where Play left them in the world, as one undo step, and
    /// selects them.
    pub fn stop_keeping(&mut self, entities: &[Uuid]) -> Result<Outcome, SessionError> {
        let authored = &self.play.as_ref().ok_or(SessionError::NotPlaying)?.scene;
        let (kept, new): (Vec<Uuid>, Vec<Uuid>) = entities.iter().partition(|&&uuid| authored.find(uuid).is_some());
        let transforms = kept_transforms(authored, &self.scene, &kept)?;
        let lost = new.iter().filter_map(|&uuid| self.scene.find(uuid)).map(|id| self.scene.name(id));
        let warnings: Vec<_> = lost.map(|name| format!("\"{name}\" was made in Play, so it can't be kept")).collect();
        self.stop();
        self.warn_all(warnings);
        self.selection.select_uuids(&self.scene, kept, SelectMode::Replace);
        let operations = vec![Operation::SetTransforms(transforms)];
        self.apply(Operation::Batch { label: "Keep simulated transforms".to_owned(), operations })
    }

    /// The first character that the [controls](Self::controls_mut) steer, in Play.
    pub fn player(&self) -> Option<Player> {
        self.play.as_ref()?.player.filter(|player| self.scene.is_alive(player.character))
    }

    /// The player's input for the coming steps, in Play.
    pub fn controls_mut(&mut self) -> Option<&mut Controls> {
        self.play.as_ref().and(self.systems.runtime.get_mut())
    }

    /// Shows the player's view, if it has a camera.
    pub fn look_through_player(&mut self) {
        if let Some(camera) = self.player().and_then(|player| player.camera) {
            self.look_through(Some(camera));
        }
    }

    /// Whether the level is running and seen as its player sees it, with no icons or gizmo.
    pub fn is_player_view(&self) -> bool {
        let camera = self.player().and_then(|player| player.camera);
        self.play_state() == PlayState::Playing && camera.is_some() && camera == self.looking_through()
    }

    /// The player's character, if the view is from within it.
    pub(crate) fn first_person(&self) -> Option<EntityId> {
        let Player { character, camera, .. } = self.player().filter(|_| self.is_player_view())?;
        camera
            .filter(|&camera| camera == character || self.scene.is_descendant_of(camera, character))
            .map(|_| character)
    }

    /// Takes the steps that `seconds` make due; or else lets the systems that run while editing catch up.
    pub(crate) fn run_systems(&mut self, seconds: f32) {
        if self.play_state() == PlayState::Playing {
            for _ in 0..self.systems.runtime.steps_due(seconds) {
                self.tick(Mode::Play, true);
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
            let warnings = self.systems.runtime.tick(&mut self.scene, Mode::Edit);
            // A body that is half set up is no fault until Play, whose fresh systems will say so again.
            if self.play.is_some() {
                self.warn_all(warnings);
            }
        }
    }

    fn tick(&mut self, mode: Mode, is_by_the_clock: bool) {
        let warnings = self.systems.runtime.tick(&mut self.scene, mode);
        self.warn_all(warnings);
        if is_by_the_clock {
            self.interpolate_step();
        } else {
            self.end_interpolation();
        }
        let player = PlayerController::players(&self.scene).first().copied();
        if let Some(play) = &mut self.play {
            play.player = player;
        }
        self.propagate();
    }

    /// Swaps the authored scene back in, under a new epoch, and drops the copy.
    pub(crate) fn leave_play(&mut self) -> Option<Before> {
        let Play { scene, history, before, .. } = self.play.take()?;
        self.scene.detach_actors();
        let mut played = std::mem::replace(&mut self.scene, scene);
        self.scene.take_over_from(&mut played);
        let leftovers =
            (played, std::mem::replace(&mut self.history, history), std::mem::take(&mut self.interpolation));
        self.drop_aside(leftovers);
        let restarted = self.systems.restart();
        self.report(restarted);
        Some(before)
    }

    /// Ends all that was begun on this scene and would otherwise finish on the other.
    fn end_interactions(&mut self) {
        self.cancel_gesture();
        self.cancel();
        self.placing = None;
        self.drain_tasks();
        self.cancel_picks();
    }
}

/// The local transforms in `authored` that put `kept` where they are in `played`, even if a parent moved and is not kept.
/// One that only rode on a kept parent stays as it is, so that a clip's pose is not baked into what it moves.
fn kept_transforms(authored: &Scene, played: &Scene, kept: &[Uuid]) -> Result<Vec<(Uuid, Transform)>, SceneError> {
    let mut ids = kept.iter().map(|&uuid| authored.require(uuid)).collect::<Result<Vec<_>, _>>()?;
    authored.sort_document_order(&mut ids);
    let mut new_worlds = HashMap::<EntityId, Affine3A>::default();
    let keep = |id: EntityId| {
        let (uuid, parent) = (authored.uuid(id), authored.parent(id));
        let played_id = played.require(uuid)?;
        let kept_above = authored.ancestors(id).find(|above| new_worlds.contains_key(above));
        let world_from_parent = match kept_above {
            Some(above) if kept_above == parent => new_worlds[&above],
            Some(above) => new_worlds[&above] * authored.world(above).inverse() * authored.parent_world(id),
            None => authored.parent_world(id),
        };
        let (local, played_parent) = (played.transform(played_id), played.parent_world(played_id));
        let has_ridden = local == authored.transform(id)
            && kept_above == parent
            && played.parent(played_id).map(|id| played.uuid(id)) == parent.map(|id| authored.uuid(id));
        let solved = (!has_ridden && !world_from_parent.abs_diff_eq(played_parent, 1e-4))
            .then(|| local.split(world_from_parent.inverse() * played_parent * local.matrix()).transform);
        let transform = solved.filter(Transform::is_finite).unwrap_or(local);
        new_worlds.insert(id, world_from_parent * transform.matrix());
        Ok((uuid, transform))
    };
    ids.into_iter().map(keep).collect()
}
