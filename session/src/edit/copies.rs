//! Duplicating and pasting as the window does: copies are numbered, and pasted ones can be set down under the pointer.
//!
//! Both need to know what the copying made, so they follow it within one transaction, which is one undo step.

use glam::{Vec2, Vec3};
use maquette_assets::Aabb;
use maquette_history::{Operation, Outcome};
use maquette_scene::{Anchor, EntityId, SceneRead, Transform, Uuid};

use crate::edit::landing::tidy;
use crate::edit::numbering;
use crate::{EditorSession, Interruption, SessionError, SurfacePoint};

/// What [`EditorSession::paste_with`] does to the copies. By default they keep their names and places.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PasteOptions {
    /// Number each whose name one of its siblings has.
    pub numbered: bool,
    /// Set them down, together, on what is at this window position.
    pub at: Option<Vec2>,
}

impl EditorSession {
    /// Copies subtrees as one undo step, and selects the copies. A copy of `Torch` is called `Torch 2`.
    #[doc(hidden)]
    pub fn duplicate_numbered(&mut self, entities: Vec<Uuid>) -> Result<Outcome, SessionError> {
        let outcome = self.copy_as_one_step(Operation::Duplicate(entities), true, None)?;
        self.remember_duplicate(&outcome, true);
        Ok(outcome)
    }

    /// Adds the entities in clipboard text after the last root, and starts loading the assets that the scene lacks.
    pub fn paste(&mut self, text: &str) -> Result<Outcome, SessionError> {
        self.paste_with(text, PasteOptions::default())
    }

    /// Like [`paste`](Self::paste), and numbers or moves the copies in the same undo step.
    pub fn paste_with(&mut self, text: &str, options: PasteOptions) -> Result<Outcome, SessionError> {
        // This is found first, or the copies could land on themselves.
        self.interrupt(Interruption::Edit);
        let surface = options.at.map(|at| self.landing(self.viewport_at(at).ray(at), |_| false));
        let outcome = self.copy_as_one_step(
            Operation::paste_into(self.path(), text, Anchor::default()),
            options.numbered,
            surface,
        )?;
        self.load_missing_assets();
        Ok(outcome)
    }

    fn copy_as_one_step(
        &mut self,
        copying: Operation,
        numbered: bool,
        surface: Option<SurfacePoint>,
    ) -> Result<Outcome, SessionError> {
        self.interrupt(Interruption::Edit);
        self.rest_previews_for(&copying);
        self.document.begin()?;
        let result = self.preview_copies(copying, numbered, surface);
        match result {
            Ok(_) => self.commit(),
            Err(_) => self.cancel(),
        }
        result
    }

    /// Makes the copies within the open transaction, as part of what its later previews start from.
    pub(crate) fn preview_copies(
        &mut self,
        copying: Operation,
        numbered: bool,
        surface: Option<SurfacePoint>,
    ) -> Result<Outcome, SessionError> {
        // Its warnings are left for the commit to give, so that they come once.
        let outcome = self.document.preview(self.on_active_layer(copying))?;
        self.document.keep_preview();
        self.document.scene_mut().propagate();
        let copies = Vec::from_iter(outcome.created.iter().filter_map(|&uuid| self.document.scene().find(uuid)));

        let mut operations = if numbered { numbering::renames(self.document.scene(), &copies) } else { Vec::new() };
        if let Some(surface) = surface {
            // Measuring a skinned copy takes its pose.
            self.propagate();
            operations.push(self.setting_down(&copies, surface));
        }
        self.document.preview(Operation::Batch { label: String::new(), operations })?;
        self.document.keep_preview();
        self.propagate();
        if outcome.changed {
            self.select(copies);
        }
        Ok(outcome)
    }

    /// Moves subtrees, all by the same amount, so that the box round them rests on a surface.
    fn setting_down(&self, roots: &[EntityId], surface: SurfacePoint) -> Operation {
        let scene = self.scene();
        let origin_of = |id| Vec3::from(scene.world(id).translation);
        let bounds_of = |&id: &EntityId| self.drawn_bounds(id).unwrap_or(Aabb::around([origin_of(id)]));
        let bounds = roots.iter().map(bounds_of).fold(Aabb::EMPTY, Aabb::union);
        let Some(&first) = roots.first() else { return Operation::SetTransforms(Vec::new()) };

        let outwards = surface.outwards();
        let center = surface.point + outwards * bounds.half_extents().dot(outwards.abs());
        // It is an origin that snaps, as when a model is placed. The others keep their distance from it.
        let free = origin_of(first) + center - bounds.center();
        let shift = self.snapped_along(surface, free) - origin_of(first);
        let moved = |&id: &EntityId| {
            let present = scene.transform(id);
            let local_shift = scene.parent_world(id).inverse().transform_vector3(shift);
            (scene.uuid(id), Transform { position: tidy(present.position + local_shift), ..present })
        };
        Operation::SetTransforms(roots.iter().map(moved).collect())
    }
}
