//! The gizmo over a real scene, driven by pointer positions.

mod handles;
mod resizing;
mod translating;
mod turning;

use glam::{Quat, Vec2, Vec3};
use maquette_gizmo::{Drag, Gizmo, Grip, Handle, Locator, Mode, Settings};
use maquette_scene::{EntityId, Place, Scene, SceneRead, Transform};
use maquette_selection::{SelectMode, SelectionModel};
use maquette_viewport::{CameraController, Lens, Viewport};

const PERSPECTIVE: Lens = Lens::Perspective { fov: 45.0 };
const ORTHOGRAPHIC: Lens = Lens::Orthographic { height: 12.0 };
const EYE: Vec3 = Vec3::new(7.0, 6.0, 11.0);

#[derive(Default)]
struct Bench {
    scene: Scene,
    selection: SelectionModel,
    viewport: Viewport,
    settings: Settings,
    locator: Locator,
}

impl Bench {
    fn new(mode: Mode) -> Self {
        let mut bench = Self::default();
        bench.settings.mode = mode;
        bench.look(EYE, Vec3::ZERO, PERSPECTIVE);
        bench
    }

    fn look(&mut self, eye: Vec3, target: Vec3, lens: Lens) {
        let mut controller = CameraController::default();
        controller.look_at(eye, target, Vec3::Y, lens).unwrap();
        self.viewport.set_camera(controller.camera());
    }

    /// Adds a root to the scene and to the selection.
    fn add(&mut self, transform: Transform) -> EntityId {
        self.add_under(None, transform)
    }

    fn add_under(&mut self, parent: Option<Transform>, transform: Transform) -> EntityId {
        let parent = parent.map(|parent| self.scene.create_at(Place::default(), "parent", parent).unwrap());
        let id = self.scene.create_at(Place { parent, before: None }, "entity", transform).unwrap();
        self.selection.select(&self.scene, [id], SelectMode::Add);
        self.settle();
        id
    }

    fn settle(&mut self) {
        self.scene.propagate();
        self.locator.update(&self.selection, &self.scene.take_changes());
    }

    fn locate(&mut self) -> Option<Gizmo> {
        self.locator.locate(&self.scene, &self.selection, self.scene.grid(), self.settings)
    }

    fn grab(&mut self, handle: Handle) -> (Drag, Grip) {
        let gizmo = self.locate().unwrap();
        let grip = gizmo.grip(&self.viewport, handle).unwrap();
        (Drag::begin(&gizmo, &self.scene, &self.selection, &self.viewport, grip.at).unwrap(), grip)
    }

    /// Drags a handle through `path`, which takes a share of the way and the grip's offset from the gizmo to where that
    /// offset should then be.
    fn drag(&mut self, handle: Handle, path: impl Fn(f32, Vec3) -> Vec3) -> Drag {
        let origin = self.locate().unwrap().origin();
        let (mut drag, grip) = self.grab(handle);
        for step in 1..=16 {
            let point = origin + path(step as f32 / 16.0, grip.world - origin);
            drag.move_to(&self.viewport, self.on_screen(point));
            self.apply(&drag);
        }
        drag
    }

    fn slide(&mut self, handle: Handle, by: Vec3) -> Drag {
        self.drag(handle, |share, grip| grip + by * share)
    }

    fn turn(&mut self, handle: Handle, axis: Vec3, degrees: f32) -> Drag {
        self.drag(handle, |share, grip| Quat::from_axis_angle(axis, degrees.to_radians() * share) * grip)
    }

    fn resize(&mut self, handle: Handle, factor: f32) -> Drag {
        self.drag(handle, |share, grip| grip.lerp(grip * factor, share))
    }

    fn type_amount(&mut self, handle: Handle, text: &str) -> Drag {
        let (mut drag, _) = self.grab(handle);
        assert!(text.chars().all(|character| drag.type_character(character)));
        self.apply(&drag);
        drag
    }

    fn apply(&mut self, drag: &Drag) {
        for (uuid, transform) in drag.transforms() {
            self.scene.set_transform(self.scene.find(uuid).unwrap(), transform).unwrap();
        }
        self.scene.set_grid(drag.grid().unwrap_or(self.scene.grid())).unwrap();
        self.settle();
    }

    fn on_screen(&self, point: Vec3) -> Vec2 {
        self.viewport.project(point).unwrap()
    }

    fn world_position(&self, id: EntityId) -> Vec3 {
        self.scene.world(id).translation.into()
    }
}

#[track_caller]
fn assert_near(actual: Vec3, expected: Vec3) {
    assert!(actual.abs_diff_eq(expected, 2e-3), "{actual} is not {expected}");
}

/// Any pose, with scales that may be negative but not zero.
fn random_transform(rng: &mut fastrand::Rng) -> Transform {
    let mut vector = |size: f32| Vec3::from_array([(); 3].map(|()| (rng.f32() - 0.5) * size));
    let (position, rotation, scale) = (vector(2.0), vector(360.0), vector(3.0));
    Transform { position, rotation, scale: scale + scale.signum() * 0.3 }
}
