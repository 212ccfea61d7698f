//! Collider wireframes, which the scene hides unless x-ray is on: the selection's, or on request all that are near the view.
//!
//! They show the shapes that are really simulated. Both lists are capped, so a frame's cost is too, and meshes are
//! thinned until all fit.

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use maquette_physics::{Physics, body_of};
use maquette_scene::SceneRead;
use maquette_scene::components::{Collider, MeshRenderer, Motion, RigidBody, Shape};
use maquette_snapshot::Overlay;
use maquette_viewport::Viewport;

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

/// How many logical pixels' worth a wire is brought towards the eye, so that the surface which it lies on can't hide it.
const LIFT: f32 = 3.0;

const STILL: [u8; 4] = [110, 230, 150, 190];
const MOVING: [u8; 4] = [90, 215, 255, 220];
const SENSOR: [u8; 4] = [255, 205, 80, 220];

impl EditorSession {
    pub(crate) fn draw_wireframes(&mut self, overlay: &mut Overlay) {
        if self.systems.runtime.get::<Physics>().is_none_or(|physics| physics.is_empty()) {
            return;
        }
        self.catch_up_systems();
        let (scene, Some(physics)) = (&self.scene, self.systems.runtime.get::<Physics>()) else { return };
        let mut shown = Vec::new();
        if self.preferences.colliders {
            let eye = self.looking_through().map(|camera| scene.world(camera).translation.into());
            shown = physics.nearest(eye.unwrap_or(self.view.controller.target()), MAX_NEARBY);
        } else if let Some(player) = self.player().filter(|_| self.is_player_view()) {
            // Or there would be nothing to steer.
            let is_unseen = |&character: &_| !scene.subtree(character).any(|id| scene.has::<MeshRenderer>(id));
            shown.extend(Some(player.character).filter(is_unseen));
        } else if self.preferences.icons {
            shown.extend(self.selection.entities(scene).flat_map(|id| scene.subtree(id)).take(MAX_SELECTED));
            shown.sort_unstable();
            shown.dedup();
        }

        let pen = Pen::new(&self.view.viewport);
        let own_capsule = self.first_person();
        let mut is_partial = self.preferences.colliders && shown.len() < physics.collider_count();
        shown.retain(|&id| scene.has::<Collider>(id) && self.extractor.is_shown(scene, id) && Some(id) != own_capsule);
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
                _ => MOVING,
            };
            // Between two steps it goes with its entity.
            let (drawn, stepped) = (self.drawn_world(id), scene.world(id));
            let drawn_from_stepped = if drawn == stepped { Affine3A::IDENTITY } else { drawn * stepped.inverse() };
            physics.sparse_wireframe(id, faces_each.max(MIN_FACES_EACH), |line| {
                for pair in line.windows(2) {
                    let [from, to] = [pair[0], pair[1]].map(|point| drawn_from_stepped.transform_point3(point));
                    if let Some(ends) = pen.project_with_depth(from, to) {
                        overlay.segment_in_scene(ends, pen.viewport.scale_factor(), color);
                    }
                }
            });
        }
        drop(physics);

        // Once for each time that it comes to this, and not in every frame.
        let was_partial = std::mem::replace(&mut self.systems.are_wireframes_partial, is_partial);
        if is_partial && !was_partial {
            let which =
                if self.preferences.colliders { "those nearest to the view" } else { "some of the selection's" };
            self.notify(Severity::Warning, format_args!("there are too many colliders to draw, so only {which} show"));
        }
    }
}

/// Projects lines of the world into the image.
pub(crate) struct Pen<'a> {
    viewport: &'a Viewport,
    clip_from_world: Mat4,
    clip_from_view: Mat4,
}

impl<'a> Pen<'a> {
    pub fn new(viewport: &'a Viewport) -> Self {
        let clip_from_view = viewport.camera().clip_from_view(viewport.aspect());
        Self { viewport, clip_from_world: viewport.clip_from_world(), clip_from_view }
    }

    /// The ends, in the image, of the part of a segment that is in view.
    pub fn project(&self, from: Vec3, to: Vec3) -> Option<[Vec2; 2]> {
        self.in_image(self.part_in_view(from, to)?)
    }

    /// Like [`project`](Self::project), with each end's value in the depth buffer as its z.
    fn project_with_depth(&self, from: Vec3, to: Vec3) -> Option<[Vec3; 2]> {
        let ends = self.part_in_view(from, to)?;
        let [first, last] = self.in_image(ends)?;
        Some([first.extend(self.lifted_depth(ends[0])), last.extend(self.lifted_depth(ends[1]))])
    }

    fn lifted_depth(&self, point: Vec3) -> f32 {
        let (camera, viewport) = (self.viewport.camera(), self.viewport);
        let metres = camera.depth(point);
        let logical_height = viewport.extent().y as f32 / viewport.scale_factor();
        let lifted = metres - LIFT * camera.projection.height_at(metres) / logical_height;
        let clip = self.clip_from_view * Vec4::new(0.0, 0.0, -lifted.max(camera.projection.near()), 1.0);
        (clip.z / clip.w).clamp(0.0, Overlay::IN_FRONT)
    }

    fn in_image(&self, [from, to]: [Vec3; 2]) -> Option<[Vec2; 2]> {
        let first = self.viewport.image_from_window(self.viewport.project(from)?);
        let last = self.viewport.image_from_window(self.viewport.project(to)?);
        (first != last).then_some([first, last])
    }

    fn part_in_view(&self, from: Vec3, to: Vec3) -> Option<[Vec3; 2]> {
        let camera = self.viewport.camera();
        let inside = |point: Vec3| {
            let clip = self.clip_from_world * point.extend(1.0);
            let beyond_near = camera.depth(point) - camera.projection.near();
            [beyond_near, clip.w - clip.x, clip.w + clip.x, clip.w - clip.y, clip.w + clip.y]
        };
        let (mut start, mut end) = (0.0_f32, 1.0_f32);
        for (a, b) in inside(from).into_iter().zip(inside(to)) {
            match (a < 0.0, b < 0.0) {
                (true, true) => return None,
                (true, false) => start = start.max(a / (a - b)),
                (false, true) => end = end.min(a / (a - b)),
                (false, false) => {}
            }
        }
        (start < end).then(|| [from.lerp(to, start), from.lerp(to, end)])
    }
}
