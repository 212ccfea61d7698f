//! Previewing clips, and handing the poses of skinned and morphed meshes to the renderer.
//!
//! A preview is editor state, like the camera: it is not saved, not undone, and does not dirty the scene.

use maquette_animation::Playhead;
use maquette_assets::AssetId;
use maquette_history::{DeletePolicy, Operation};
use maquette_scene::EntityId;
use maquette_scene::components::Animation;

use crate::{EditorSession, SessionError};

/// A change to the preview of an entity's clip.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Preview {
    /// Show the start of this clip.
    Choose(AssetId),
    /// Show this time, in seconds.
    Seek(f32),
    /// Move on as if it ran for this many seconds.
    Advance(f32),
    /// Run with the clock, or pause.
    Run(bool),
    /// Show the model as it is saved.
    Rest,
}

impl EditorSession {
    /// Where the entity is in its clip; `None` if it shows as it is saved.
    pub fn playhead(&self, id: EntityId) -> Option<Playhead> {
        self.play.animator().playhead(id)
    }

    /// Changes what is shown of an entity's [`Animation`].
    pub fn preview_clip(&mut self, id: EntityId, change: Preview) -> Result<(), SessionError> {
        let scene = self.document.scene();
        let animator = self.play.systems.animator_mut();
        let saved = scene.get::<Animation>(id).ok_or(SessionError::NoClip)?.clip;
        // A clip that is showing already wins over the one that is saved.
        let clip = match change {
            Preview::Choose(clip) => Some(clip),
            _ => animator.playhead(id).map(|playhead| playhead.clip).or(saved),
        };
        match change {
            Preview::Rest => animator.rest(id),
            _ if clip.and_then(|clip| scene.assets().clip(clip)).is_none() => return Err(SessionError::NoClip),
            Preview::Choose(clip) => animator.choose(scene, id, clip),
            Preview::Seek(time) => animator.seek(scene, id, time),
            Preview::Advance(seconds) => animator.advance_one(scene, id, seconds),
            Preview::Run(running) => animator.set_running(scene, id, running),
        }
        self.propagate();
        Ok(())
    }

    /// Ends the previews before an edit that keeps world transforms, which would otherwise save a pose for good.
    pub(crate) fn rest_previews_for(&mut self, operation: &Operation) {
        if keeps_world(operation) {
            self.rest_previews();
        }
    }

    /// Ends the previews before world matrices are read for something that is saved. In Play the clips run on.
    pub(crate) fn rest_previews(&mut self) {
        if !self.play.is_on() {
            self.end_previews();
        }
    }

    pub(crate) fn end_previews(&mut self) {
        self.play.systems.animator_mut().stop();
        self.propagate();
    }

    /// Ends the previews that pose the selection, since they would hide a drag. Says whether there were any.
    pub(crate) fn rest_previews_of_selection(&mut self) -> bool {
        if self.play.is_on() {
            return false;
        }
        let roots = self.selection.roots(self.document.scene());
        let animator = self.play.systems.animator_mut();
        let posers: Vec<_> = roots.iter().filter_map(|&id| animator.poser(id)).collect();
        for &poser in &posers {
            animator.rest(poser);
        }
        self.propagate();
        !posers.is_empty()
    }
}

fn keeps_world(operation: &Operation) -> bool {
    match operation {
        Operation::Reparent { keep_world, .. } => *keep_world,
        Operation::Group { .. } | Operation::Ungroup(_) | Operation::MakePrefab { .. } => true,
        Operation::Delete { policy, .. } => *policy == DeletePolicy::ReparentChildren,
        Operation::Paste { at, .. } => at.parent.is_some(),
        Operation::Batch { operations, .. } => operations.iter().any(keeps_world),
        _ => false,
    }
}
