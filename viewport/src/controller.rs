//! Orbit, pan, zoom and fly.
//!
//! The controller keeps the pose that is shown and the goal that it eases towards. Drags act at once, so that the view
//! stays under the hand; zooming, framing and axis views only set the goal.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::RangeInclusive;

use glam::{Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::camera::rotation_facing;
use crate::viewport::check_positive;
use crate::{Camera, Projection, ViewError, Viewport};

const RADIANS_PER_POINT: f32 = 0.006;
const ZOOM_PER_STEP: f32 = 0.85;
/// The metres from eye to target, or of orthographic height, that zooming stays within.
const ZOOM_RANGE: RangeInclusive<f32> = 1e-3..=1e6;
const EASING_SECONDS: f32 = 0.18;
/// Room left round a framed box.
const FRAMING_MARGIN: f32 = 1.1;
/// How deep an orthographic view is at least. Its depth is linear, and this still separates a tenth of a millimetre.
const ORTHOGRAPHIC_REACH: f32 = 1000.0;

/// The projection that [`CameraController::look_at`] should use. The controller chooses the near and far planes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Lens {
    /// Things shrink with distance.
    Perspective {
        /// The vertical field of view, in degrees.
        fov: f32,
    },
    /// Things keep their size.
    Orthographic {
        /// The metres between the image's top and bottom.
        height: f32,
    },
}

/// A view along a world axis, named for the side that it is seen from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AxisView {
    /// From +X.
    Right,
    /// From −X.
    Left,
    /// From +Y.
    Top,
    /// From −Y.
    Bottom,
    /// From +Z.
    Front,
    /// From −Z.
    Back,
}

impl AxisView {
    /// All six.
    pub const ALL: [Self; 6] = [Self::Right, Self::Left, Self::Top, Self::Bottom, Self::Front, Self::Back];

    /// The direction from the target to the eye.
    pub fn direction(self) -> Vec3 {
        [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct CameraPose {
    eye: Vec3,
    rotation: Quat,
    /// From the eye to the target, which orbiting turns about.
    distance: f32,
    fov: f32,
    /// Set in an orthographic view.
    height: Option<f32>,
    /// An orthographic view that the user switched to has no eye that they know of, so nothing is cut off behind it.
    sees_behind: bool,
}

impl CameraPose {
    fn target(&self) -> Vec3 {
        self.eye - self.back()
    }

    fn back(&self) -> Vec3 {
        self.rotation * Vec3::Z * self.distance
    }

    fn aim_at(&mut self, target: Vec3) {
        self.eye = target + self.back();
    }

    fn height_per_metre(&self) -> f32 {
        2.0 * (self.fov.to_radians() / 2.0).tan()
    }

    fn camera(&self) -> Camera {
        let projection = match self.height {
            Some(height) => {
                let far = self.distance + ORTHOGRAPHIC_REACH.max(height * 8.0);
                Projection::Orthographic { height, near: if self.sees_behind { -far } else { 0.0 }, far }
            }
            None => {
                let near = (self.distance / 100.0).clamp(1e-5, 0.1);
                Projection::Perspective { fov: self.fov, near, far: f32::INFINITY }
            }
        };
        Camera { position: self.eye, rotation: self.rotation, projection }
    }

    /// Yaws about the world's up and pitches no further than straight up or down.
    fn turn(&mut self, drag: Vec2) {
        let pitch = (self.rotation * Vec3::NEG_Z).y.atan2((self.rotation * Vec3::Y).y);
        let wanted = (pitch - drag.y * RADIANS_PER_POINT).clamp(pitch.min(-FRAC_PI_2), pitch.max(FRAC_PI_2));
        let yaw = Quat::from_rotation_y(-drag.x * RADIANS_PER_POINT);
        self.rotation = (yaw * self.rotation * Quat::from_rotation_x(wanted - pitch)).normalize();
    }

    fn towards(&self, goal: &Self, share: f32) -> Self {
        let scale = |from: f32, to: f32| from + (to - from) * share;
        let mut pose = Self {
            rotation: self.rotation.slerp(goal.rotation, share),
            distance: scale(self.distance, goal.distance),
            height: goal.height.map(|height| scale(self.height.unwrap_or(height), height)),
            ..*goal
        };
        pose.aim_at(self.target().lerp(goal.target(), share));
        pose
    }
}

/// The editor's camera, driven by drags in points. Its serde form restores a view.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "CameraPose", into = "CameraPose")]
pub struct CameraController {
    shown: CameraPose,
    goal: CameraPose,
    seconds_left: f32,
}

impl Default for CameraController {
    fn default() -> Self {
        let rotation = Quat::from_rotation_y(PI / 5.0) * Quat::from_rotation_x(-PI / 7.0);
        let mut pose =
            CameraPose { eye: Vec3::ZERO, rotation, distance: 12.0, fov: 45.0, height: None, sees_behind: false };
        pose.aim_at(Vec3::ZERO);
        Self { shown: pose, goal: pose, seconds_left: 0.0 }
    }
}

impl From<CameraPose> for CameraController {
    /// A damaged pose gives the default view.
    fn from(pose: CameraPose) -> Self {
        let sound = pose.eye.is_finite()
            && pose.rotation.is_normalized()
            && check_fov(pose.fov).is_ok()
            && [pose.distance, pose.height.unwrap_or(1.0)].iter().all(|length| check_positive("", *length).is_ok());
        if sound { Self { shown: pose, goal: pose, seconds_left: 0.0 } } else { Self::default() }
    }
}

impl From<CameraController> for CameraPose {
    fn from(controller: CameraController) -> Self {
        controller.goal
    }
}

fn check_fov(fov: f32) -> Result<(), ViewError> {
    if fov > 0.0 && fov < 180.0 { Ok(()) } else { Err(ViewError::FieldOfView) }
}

impl CameraController {
    /// The camera to show now.
    pub fn camera(&self) -> Camera {
        self.shown.camera()
    }

    /// The point that orbiting turns about.
    pub fn target(&self) -> Vec3 {
        self.shown.target()
    }

    /// The metres from the eye to the target.
    pub fn distance(&self) -> f32 {
        self.shown.distance
    }

    /// Sets the whole view at once.
    pub fn look_at(&mut self, eye: Vec3, target: Vec3, up: Vec3, lens: Lens) -> Result<(), ViewError> {
        let rotation = rotation_facing(target - eye, up)?;
        let (fov, height) = match lens {
            Lens::Perspective { fov } => check_fov(fov).map(|()| (fov, None))?,
            Lens::Orthographic { height } => {
                check_positive("orthographic height", height).map(|()| (self.goal.fov, Some(height)))?
            }
        };
        self.goal = CameraPose { eye, rotation, distance: eye.distance(target), fov, height, sees_behind: false };
        self.finish_easing();
        Ok(())
    }

    /// Turns round the target, by a drag in points.
    pub fn orbit(&mut self, drag: Vec2) {
        self.act(|pose| {
            let target = pose.target();
            pose.turn(drag);
            pose.aim_at(target);
        });
    }

    /// Turns on the spot, by a drag in points.
    pub fn look(&mut self, drag: Vec2) {
        self.act(|pose| pose.turn(drag));
    }

    /// Slides the view so that the target follows a drag in points.
    pub fn pan(&mut self, drag: Vec2, viewport: &Viewport) {
        let metres = drag * self.viewing(viewport).meters_per_point(self.shown.distance);
        let offset = self.shown.rotation * Vec3::new(-metres.x, metres.y, 0.0);
        self.act(|pose| pose.eye += offset);
    }

    /// Moves by `metres`: right and back as the camera sees them, and up as the world does.
    pub fn fly(&mut self, metres: Vec3) {
        self.act(|pose| pose.eye += pose.rotation * metres.with_y(0.0) + Vec3::Y * metres.y);
    }

    /// Eases closer by wheel `steps`, or away if they are negative. What is under `pointer` at the target's depth
    /// stays there.
    pub fn zoom(&mut self, steps: f32, pointer: Option<Vec2>, viewport: &Viewport) {
        let mut goal = self.goal;
        let size = goal.height.unwrap_or(goal.distance);
        let factor = (size * ZOOM_PER_STEP.powf(steps)).clamp(*ZOOM_RANGE.start(), *ZOOM_RANGE.end()) / size;
        let at_goal = Self { shown: goal, ..*self }.viewing(viewport);
        let aside = pointer.map_or(Vec3::ZERO, |at| at_goal.offset_from_eye(at, goal.distance) + goal.back());
        let target = goal.target() + aside * (1.0 - factor);
        match &mut goal.height {
            Some(height) => *height *= factor,
            None => goal.distance *= factor,
        }
        goal.aim_at(target);
        self.ease_to(goal);
    }

    /// Eases to where the box from `min` to `max` fills an image of `aspect`, without turning. A box of no size is
    /// shown as if it were a metre wide.
    pub fn frame(&mut self, min: Vec3, max: Vec3, aspect: f32) {
        let radius = Some(min.distance(max) / 2.0).filter(|radius| *radius > 1e-6).unwrap_or(0.5) * FRAMING_MARGIN;
        let mut goal = self.goal;
        let half_angle = (goal.height_per_metre() / 2.0 * aspect.min(1.0)).atan();
        goal.distance = radius / half_angle.sin();
        goal.height = goal.height.map(|_| 2.0 * radius / aspect.min(1.0));
        goal.aim_at(min.midpoint(max));
        self.ease_to(goal);
    }

    /// Eases round the target to look along a world axis.
    pub fn view_from(&mut self, side: AxisView) {
        let rotation = rotation_facing(-side.direction(), Vec3::Y).expect("an axis is a direction");
        let mut goal = CameraPose { rotation, ..self.goal };
        goal.aim_at(self.goal.target());
        self.ease_to(goal);
    }

    /// Jumps to where it shows what `other` is heading for, at the same size, without turning or changing projection.
    pub fn center_on(&mut self, other: &Self) {
        let height = other.goal.height.unwrap_or(other.goal.distance * other.goal.height_per_metre());
        self.goal.distance = height / self.goal.height_per_metre();
        self.goal.height = self.goal.height.and(Some(height));
        self.goal.aim_at(other.goal.target());
        self.finish_easing();
    }

    /// Switches projection. Things at the target's depth keep their size on screen.
    pub fn set_orthographic(&mut self, orthographic: bool) {
        self.act(|pose| match (pose.height, orthographic) {
            (None, true) => {
                pose.height = Some(pose.distance * pose.height_per_metre());
                pose.sees_behind = true;
            }
            (Some(height), false) => {
                let target = pose.target();
                pose.height = None;
                pose.distance = height / pose.height_per_metre();
                pose.aim_at(target);
            }
            _ => {}
        });
    }

    /// Whether the camera is still on its way, and so needs more frames.
    pub fn is_easing(&self) -> bool {
        self.seconds_left > 0.0
    }

    /// Lets `seconds` pass.
    pub fn update(&mut self, seconds: f32) {
        if seconds >= self.seconds_left {
            self.finish_easing();
        } else if seconds > 0.0 {
            // A cubic ease-out: what is left of the way is the cube of what is left of the time.
            self.shown = self.shown.towards(&self.goal, 1.0 - (1.0 - seconds / self.seconds_left).powi(3));
            self.seconds_left -= seconds;
        }
    }

    /// Stays where the camera is now, so that a click is picked in the image that it was aimed at.
    pub fn stop_easing(&mut self) {
        self.goal = self.shown;
        self.seconds_left = 0.0;
    }

    /// Jumps to where the camera was going.
    pub fn finish_easing(&mut self) {
        self.shown = self.goal;
        self.seconds_left = 0.0;
    }

    fn viewing(&self, viewport: &Viewport) -> Viewport {
        let mut viewport = *viewport;
        viewport.set_camera(self.camera());
        viewport
    }

    fn act(&mut self, change: impl Fn(&mut CameraPose)) {
        let mut poses = [self.shown, self.goal];
        poses.iter_mut().for_each(change);
        if poses.iter().all(|pose| pose.target().is_finite()) {
            [self.shown, self.goal] = poses;
        }
    }

    fn ease_to(&mut self, goal: CameraPose) {
        if goal != self.goal && goal.target().is_finite() {
            self.goal = goal;
            self.seconds_left = EASING_SECONDS;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Placement;

    fn both_projections() -> [CameraController; 2] {
        let mut orthographic = CameraController::default();
        orthographic.set_orthographic(true);
        [CameraController::default(), orthographic]
    }

    fn on_screen(controller: &CameraController, point: Vec3) -> Vec2 {
        controller.viewing(&Viewport::default()).project(point).unwrap()
    }

    #[test]
    fn orbiting_keeps_the_target_and_stops_at_the_pole() {
        let mut controller = CameraController::default();
        controller.orbit(Vec2::new(300.0, 5000.0));
        assert!(controller.target().abs_diff_eq(Vec3::ZERO, 1e-4));
        assert!(controller.camera().forward().abs_diff_eq(Vec3::NEG_Y, 1e-4));
        controller.orbit(Vec2::new(0.0, -100.0));
        assert!(controller.camera().up().y > 0.5);
    }

    #[test]
    fn panning_keeps_the_target_under_the_pointer() {
        for mut controller in both_projections() {
            controller.pan(Vec2::new(40.0, -25.0), &Viewport::default());
            assert!(on_screen(&controller, Vec3::ZERO).abs_diff_eq(Vec2::new(680.0, 335.0), 0.01));
        }
    }

    #[test]
    fn zooming_keeps_the_point_under_the_pointer() {
        for mut controller in both_projections() {
            let point = controller.camera().right() * 3.0;
            let pointer = on_screen(&controller, point);
            controller.zoom(4.0, Some(pointer), &Viewport::default());
            controller.finish_easing();
            assert!(on_screen(&controller, point).abs_diff_eq(pointer, 0.01));
            assert!(on_screen(&controller, Vec3::ZERO).x < 500.0);
        }
    }

    #[test]
    fn flying_forward_follows_the_view() {
        let mut controller = CameraController::default();
        let before = controller.camera();
        controller.fly(Vec3::NEG_Z * 2.0);
        assert!(controller.camera().position.abs_diff_eq(before.position + before.forward() * 2.0, 1e-5));
    }

    #[test]
    fn a_framed_box_is_wholly_in_view() {
        let (min, max) = (Vec3::new(90.0, -3.0, 5.0), Vec3::new(140.0, 9.0, 6.0));
        for mut controller in both_projections() {
            let mut viewport = Viewport::default();
            viewport.set_placement(Placement::sized(300.0, 900.0)).unwrap();
            controller.frame(min, max, viewport.aspect());
            controller.finish_easing();
            let viewport = controller.viewing(&viewport);
            for corner in 0..8 {
                let corner =
                    Vec3::select(glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0), min, max);
                assert!(viewport.image_rect().contains(viewport.project(corner).unwrap()));
            }
        }
    }

    #[test]
    fn easing_arrives_and_can_be_stopped_on_the_way() {
        let mut controller = CameraController::default();
        controller.view_from(AxisView::Top);
        controller.update(0.05);
        let mut stopped = controller;
        stopped.stop_easing();
        stopped.update(1.0);
        assert_eq!(stopped.camera(), controller.camera());
        controller.update(1.0);
        assert!(!controller.is_easing());
        assert!(controller.camera().position.abs_diff_eq(Vec3::Y * 12.0, 1e-4));
    }

    #[test]
    fn switching_projection_keeps_sizes_at_the_target() {
        let [perspective, orthographic] = both_projections();
        let point = perspective.camera().up();
        assert!(on_screen(&perspective, point).abs_diff_eq(on_screen(&orthographic, point), 0.01));
    }

    #[test]
    fn centring_on_another_camera_shows_its_target_at_its_size_from_the_same_side() {
        let [mut main, mut top] = both_projections();
        top.view_from(AxisView::Top);
        main.frame(Vec3::splat(40.0), Vec3::splat(44.0), 1.0);
        top.center_on(&main);
        main.finish_easing();

        assert_eq!(top.camera().side(), Some(AxisView::Top));
        assert!(top.camera().is_orthographic());
        let one_metre_up = |view: &CameraController| on_screen(view, Vec3::splat(42.0) + view.camera().up());
        assert!(one_metre_up(&top).abs_diff_eq(one_metre_up(&main), 0.01));
    }

    #[test]
    fn bad_input_leaves_the_view_alone() {
        let mut controller = CameraController::default();
        let lens = Lens::Perspective { fov: 45.0 };
        assert_eq!(controller.look_at(Vec3::ONE, Vec3::ONE, Vec3::Y, lens), Err(ViewError::EyeAtTarget));
        let too_wide = Lens::Perspective { fov: 180.0 };
        assert_eq!(controller.look_at(Vec3::ONE, Vec3::ZERO, Vec3::Y, too_wide), Err(ViewError::FieldOfView));
        controller.fly(Vec3::NAN);
        controller.frame(Vec3::INFINITY, Vec3::NEG_INFINITY, 1.0);
        assert_eq!(controller, CameraController::default());
    }
}
