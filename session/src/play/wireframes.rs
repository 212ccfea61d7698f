//! Collider wireframes, which the scene hides unless x-ray is on: the selection's, or on request all that are near the view.
//!
//! They show the shapes that are really simulated. Both lists are capped, so a frame's cost is too, and meshes are
//! thinned until all fit.

use glam::Affine3A;
use maquette_physics::body_of;
use maquette_scene::SceneRead;
use maquette_scene::components::{Brush, Collider, MeshRenderer, Motion, RigidBody, Shape};
use maquette_snapshot::Overlay;

use crate::pen::Pen;
use crate::{EditorSession, Severity};

/// How many entities in and below the selection are looked at.
const MAX_SELECTED: usize = 2000;
const MAX_NEARBY: usize = 400;
/// The triangles that hulls and meshes share, which make about 20,000 line segments.
const MAX_FACES: usize = 7000;
/// Fewer would not show where a mesh is.
const MIN_FACES_EACH: usize = 12;
/// About 50,000 line segments, which is enough for all the nearby colliders of any shape.
const MAX_VERTICES: usize = 900_000;

const STILL: [u8; 4] = [110, 230, 150, 190];
const MOVING: [u8; 4] = [90, 215, 255, 220];
const SENSOR: [u8; 4] = [255, 205, 80, 220];

impl EditorSession {
    /// Draws them for one view, and says whether there was room for all.
    pub(crate) fn draw_wireframes(&mut self, view: usize, overlay: &mut Overlay) -> bool {
        if self.play.physics().is_none_or(|physics| physics.is_empty()) {
            return true;
        }
        self.catch_up_systems();
        let (scene, Some(physics)) = (self.document.scene(), self.play.physics()) else { return true };
        let mut shown = Vec::new();
        if self.preferences.colliders {
            let eye = self.looking_through_in(view).map(|camera| scene.world(camera).translation.into());
            shown = physics.nearest(eye.unwrap_or(self.views.controller(view).target()), MAX_NEARBY);
        } else if let Some(player) = self.player().filter(|_| self.is_player_view_in(view)) {
            // Or there would be nothing to steer.
            let is_unseen = |&character: &_| !scene.subtree(character).any(|id| scene.has::<MeshRenderer>(id));
            shown.extend(Some(player.character).filter(is_unseen));
        } else if self.preferences.icons {
            shown.extend(self.selection.entities(scene).flat_map(|id| scene.subtree(id)).take(MAX_SELECTED));
            shown.sort_unstable();
            shown.dedup();
        }

        let viewport = self.views.viewport(view);
        let pen = Pen::new(viewport);
        let own_capsule = self.first_person_in(view);
        let mut is_partial = self.preferences.colliders && shown.len() < physics.collider_count();
        shown.retain(|&id| scene.has::<Collider>(id) && self.followers.is_shown(scene, id) && Some(id) != own_capsule);
        let is_of_meshes =
            |id| matches!(scene.get::<Collider>(id).map(|it| it.shape), Some(Shape::Hull { .. } | Shape::Mesh { .. }));
        let faces_each = MAX_FACES / shown.iter().filter(|&&id| is_of_meshes(id)).count().max(1);
        for id in shown {
            if overlay.vertices.len() > MAX_VERTICES {
                is_partial = true;
                break;
            }
            let color = match body_of(scene, id).and_then(|head| scene.get::<RigidBody>(head)) {
                Some(RigidBody { is_sensor: true, .. }) => SENSOR,
                Some(RigidBody { motion: Motion::Static, .. }) => STILL,
                None if scene.has::<Brush>(id) => STILL,
                _ => MOVING,
            };
            // Between two steps it goes with its entity.
            let (drawn, stepped) = (self.drawn_world(id), scene.world(id));
            let drawn_from_stepped = if drawn == stepped { Affine3A::IDENTITY } else { drawn * stepped.inverse() };
            physics.sparse_wireframe(id, faces_each.max(MIN_FACES_EACH), |line| {
                for pair in line.windows(2) {
                    let [from, to] = [pair[0], pair[1]].map(|point| drawn_from_stepped.transform_point3(point));
                    if let Some(ends) = pen.project_with_depth(from, to) {
                        overlay.segment_in_scene(ends, viewport.scale_factor(), color);
                    }
                }
            });
        }
        !is_partial
    }

    /// Warns once for each time that it comes to this, and not in every frame.
    pub(crate) fn report_missing_wireframes(&mut self, is_partial: bool) {
        let was_partial = std::mem::replace(&mut self.play.are_wireframes_partial, is_partial);
        if is_partial && !was_partial {
            let which =
                if self.preferences.colliders { "those nearest to the view" } else { "some of the selection's" };
            self.notify(Severity::Warning, format_args!("there are too many colliders to draw, so only {which} show"));
        }
    }
}
