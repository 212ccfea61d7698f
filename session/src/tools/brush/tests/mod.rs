//! The tools are worked as a hand works them: by the pointer at the places where points of the world are shown.

mod clipping;
mod drawing;
mod editing;

use glam::{DAffine3, DVec3, Vec2, Vec3};
use maquette_assets::AssetId;
use maquette_history::BrushEdit;
use maquette_scene::brush::{BrushShape, BrushSolid};
use maquette_scene::{Anchor, SceneRead, Uuid};
use maquette_viewport::{Lens, Placement, ViewLayout};
use serde_json::{Value, json};

use crate::{EditorSession, Input, Modifiers, Pointer};

struct Hand {
    session: EditorSession,
    modifiers: Modifiers,
    /// The view in which points are looked for.
    view: usize,
    at: Vec2,
}

impl Hand {
    /// An empty level, seen from above, the right and the front.
    fn with(tool: &str) -> Self {
        let mut session = EditorSession::default();
        session.place_viewport(Placement::sized(1280.0, 720.0)).unwrap();
        session.set_tool(tool).unwrap();
        let mut hand = Self { session, modifiers: Modifiers::NONE, view: 0, at: Vec2::ZERO };
        hand.look([7.0, 7.0, 11.0], [0.0, 1.0, 0.0]);
        hand
    }

    fn look(&mut self, eye: [f32; 3], target: [f32; 3]) {
        let lens = Lens::Perspective { fov: 45.0 };
        self.session.move_camera(|camera, _| camera.look_at(eye.into(), target.into(), Vec3::Y, lens)).unwrap();
    }

    /// Splits the viewport in four, and goes to the orthographic view that looks along `forward`.
    fn go_to_plan(&mut self, forward: Vec3) {
        self.session.set_view_layout(ViewLayout::Quad);
        self.session.update(10.0);
        let views = self.session.views();
        self.view = views.iter().position(|view| view.viewport.camera().forward().abs_diff_eq(forward, 1e-4)).unwrap();
    }

    fn set(&mut self, settings: Value) {
        self.session.set_tool_settings(self.session.tool().name(), &settings).unwrap();
    }

    fn snap(&mut self, step: f32) {
        let mut settings = self.session.gizmo_settings();
        settings.snap.set_step(maquette_gizmo::Mode::Translate, Some(step));
        self.session.set_gizmo_settings(settings);
    }

    fn snap_to_vertices(&mut self) {
        let mut settings = self.session.gizmo_settings();
        settings.snap.to = maquette_gizmo::SnapTo::Vertex;
        self.session.set_gizmo_settings(settings);
    }

    fn add(&mut self, shape: BrushShape, min: [f64; 3], max: [f64; 3]) -> Uuid {
        let create = BrushEdit::Create {
            name: "Block".to_owned(),
            at: Anchor::default(),
            shape,
            min: min.into(),
            max: max.into(),
            world_from_shape: DAffine3::IDENTITY,
            material: AssetId::GRID_MATERIAL,
        };
        self.session.apply(create.into()).unwrap().created[0]
    }

    fn add_box(&mut self, min: [f64; 3], max: [f64; 3]) -> Uuid {
        self.add(BrushShape::Box, min, max)
    }

    fn send(&mut self, event: fn(Pointer) -> Input) {
        self.session.input(event(Pointer::new(self.at, self.modifiers)));
        self.session.update(0.0);
    }

    fn move_to(&mut self, point: [f32; 3]) {
        self.at = self.session.views()[self.view].viewport.project(point.into()).unwrap();
        self.send(Input::PointerMove);
    }

    fn press(&mut self, point: [f32; 3]) {
        self.move_to(point);
        self.send(Input::PointerDown);
    }

    fn release(&mut self) {
        self.send(Input::PointerUp);
    }

    fn click(&mut self, point: [f32; 3]) {
        self.press(point);
        self.release();
    }

    fn drag(&mut self, from: [f32; 3], to: [f32; 3]) {
        self.press(from);
        self.move_to(to);
        self.release();
    }

    /// Presses each of the keys, which spaces set apart.
    fn keys(&mut self, keys: &str) {
        for key in keys.split(' ') {
            self.session.input(Input::Key(key.parse().unwrap()));
            self.session.update(0.0);
        }
    }

    fn solids(&self) -> Vec<BrushSolid> {
        let scene = self.session.scene();
        scene.entities().filter_map(|id| scene.brush_in_world(id)).collect()
    }

    fn solid(&self, brush: Uuid) -> BrushSolid {
        self.session.scene().brush_in_world(self.session.scene().find(brush).unwrap()).unwrap()
    }

    fn is_solid_at(&self, point: [f64; 3]) -> bool {
        self.solids().iter().any(|solid| solid.contains(point.into()))
    }

    #[track_caller]
    fn assert_volume(&self, expected: f64) {
        let volume: f64 = self.solids().iter().map(BrushSolid::volume).sum();
        assert!((volume - expected).abs() < 1e-4, "the volume is {volume}, not {expected}");
    }

    fn undo_depth(&self) -> usize {
        self.session.history().undo_depth()
    }

    fn labels(&mut self) -> Vec<String> {
        self.session.tool_labels().into_iter().map(|label| label.text).collect()
    }
}

#[track_caller]
fn assert_bounds(solid: &BrushSolid, min: [f64; 3], max: [f64; 3]) {
    let is_near = |(actual, expected): (DVec3, [f64; 3])| actual.abs_diff_eq(expected.into(), 1e-6);
    assert!(solid.bounds().into_iter().zip([min, max]).all(is_near), "{:?} is not {min:?} to {max:?}", solid.bounds());
}
