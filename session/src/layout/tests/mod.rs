//! Laying out, through the ops and the tools of a session.

mod actions;
mod brushes;
mod painting;
mod repeating;
mod scattering;

use std::path::PathBuf;

use glam::{Affine3A, Vec3};
use maquette_assets::{Aabb, Primitive};
use maquette_history::Operation;
use maquette_scene::components::MeshRenderer;
use maquette_scene::file::{self, Document};
use maquette_scene::{Anchor, EntityId, Place, Scene, SceneRead, Transform, Uuid};
use maquette_viewport::{Lens, Placement};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{EditorSession, Input, Kind, Modifiers, Pointer};

/// A session that looks down on the origin from the south, and a folder for its files.
struct Workshop {
    session: EditorSession,
    folder: TempDir,
}

impl Workshop {
    fn new() -> Self {
        let mut workshop = Self { session: EditorSession::default(), folder: tempfile::tempdir().unwrap() };
        workshop.session.place_viewport(Placement::sized(1280.0, 960.0)).unwrap();
        workshop.look_down();
        workshop
    }

    fn look_down(&mut self) {
        let lens = Lens::Perspective { fov: 60.0 };
        self.session
            .move_camera(|camera, _| camera.look_at(Vec3::new(3.0, 50.0, 25.0), Vec3::ZERO, Vec3::Y, lens))
            .unwrap();
    }

    fn add(&mut self, kind: Kind, name: &str, parent: Option<Uuid>, transform: Transform) -> Uuid {
        self.session.apply(kind.operation(name, Anchor { parent, before: None }, transform)).unwrap().created[0]
    }

    fn cube(&mut self, name: &str, position: [f32; 3], size: [f32; 3]) -> Uuid {
        self.add(Kind::Mesh(Primitive::Cube), name, None, Transform::at(position.into()).with_scale(size.into()))
    }

    /// Writes a prefab of a box that stands on its origin, or of nothing to see if it has no size.
    fn prefab(&self, name: &str, size: [f32; 3]) -> PathBuf {
        let mut scene = Scene::new();
        let root = scene.create(name).unwrap();
        let pose = Transform::at(Vec3::Y * size[1] / 2.0).with_scale(size.into());
        let body = scene.create_at(Place::under(root), "Body", pose).unwrap();
        if size != [0.0; 3] {
            scene.insert(body, MeshRenderer::new(Primitive::Cube.id())).unwrap();
        }
        let path = self.folder.path().join(format!("{name}.scene.ron"));
        file::save(&scene, &path).unwrap();
        path
    }

    fn instance(&mut self, path: &std::path::Path, pose: Transform) -> Uuid {
        let prefab = self.session.load_prefab(path).unwrap();
        self.session.apply(Operation::instantiate(prefab.id(), Anchor::default(), None, Some(pose))).unwrap().created[0]
    }

    /// Calls an op, and gives its `roots`.
    #[track_caller]
    fn op(&mut self, name: &str, arguments: Value) -> Vec<Uuid> {
        let mut reply = self.session.call_op(name, arguments).unwrap();
        reply.get_mut("roots").map(|roots| serde_json::from_value(roots.take()).unwrap()).unwrap_or_default()
    }

    /// The error of an op that must fail, and change nothing.
    #[track_caller]
    fn refusal(&mut self, name: &str, arguments: Value) -> String {
        let before = (self.text(), self.undo_depth());
        let error = self.session.call_op(name, arguments).unwrap_err().to_string();
        assert_eq!((self.text(), self.undo_depth()), before);
        error
    }

    fn id(&self, uuid: Uuid) -> EntityId {
        self.session.scene().require(uuid).unwrap()
    }

    fn world(&self, uuid: Uuid) -> Affine3A {
        self.session.scene().world(self.id(uuid))
    }

    fn position(&self, uuid: Uuid) -> Vec3 {
        self.world(uuid).translation.into()
    }

    fn local(&self, uuid: Uuid) -> Transform {
        self.session.scene().transform(self.id(uuid))
    }

    fn name(&self, uuid: Uuid) -> &str {
        self.session.scene().name(self.id(uuid))
    }

    fn bounds(&self, uuid: Uuid) -> Aabb {
        self.session.drawn_bounds(self.id(uuid)).unwrap()
    }

    /// The roots of the instances, in document order.
    fn instances(&self) -> Vec<Uuid> {
        let scene = self.session.scene();
        scene.entities().filter(|&id| scene.link(id).is_some()).map(|id| scene.uuid(id)).collect()
    }

    fn positions(&self, entities: &[Uuid]) -> Vec<Vec3> {
        entities.iter().map(|&uuid| self.position(uuid)).collect()
    }

    fn select(&mut self, entities: &[Uuid]) {
        self.session.select(self.session.ids_of(entities).unwrap());
    }

    fn text(&self) -> String {
        Document::of(self.session.scene()).to_text(None, &Default::default()).unwrap()
    }

    fn undo_depth(&self) -> usize {
        self.session.history().undo_depth()
    }

    fn notices(&mut self) -> String {
        Vec::from_iter(self.session.take_notices().into_iter().map(|notice| notice.text)).join("\n")
    }

    /// Takes up a tool, and waits for what it loads.
    fn tool(&mut self, name: &str, settings: Value) {
        self.session.set_tool_settings(name, &settings).unwrap();
        self.session.set_tool(name).unwrap();
        self.session.update(0.0);
        self.session.finish_tasks().unwrap();
        self.session.update(0.0);
    }

    fn send(&mut self, input: Input) {
        self.session.input(input);
        self.session.update(0.0);
    }

    /// Presses some keys, which have spaces between them.
    fn keys(&mut self, chords: &str) {
        for chord in chords.split(' ') {
            self.send(Input::Key(chord.parse().unwrap()));
        }
    }

    fn pointer(&self, point: impl Into<Vec3>, modifiers: Modifiers) -> Pointer {
        Pointer::new(self.session.viewport().project(point.into()).unwrap(), modifiers)
    }

    /// Presses at one point of the world and moves to another, with the button still down.
    fn pull(&mut self, from: [f32; 3], to: [f32; 3], modifiers: Modifiers) {
        self.send(Input::PointerMove(self.pointer(from, modifiers)));
        self.send(Input::PointerDown(self.pointer(from, modifiers)));
        self.send(Input::PointerMove(self.pointer(to, modifiers)));
    }

    /// A whole drag. The pointer then leaves, so that nothing is previewed under it.
    fn drag(&mut self, from: [f32; 3], to: [f32; 3], modifiers: Modifiers) {
        self.pull(from, to, modifiers);
        self.send(Input::PointerUp(self.pointer(to, modifiers)));
        self.send(Input::PointerLeft);
    }
}

#[track_caller]
fn assert_near(actual: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(actual.abs_diff_eq(expected, 2e-3), "{actual} is not {expected}");
}

#[track_caller]
fn assert_same_pose(actual: Affine3A, expected: Affine3A) {
    assert!(actual.abs_diff_eq(expected, 2e-3), "{actual} is not {expected}");
}
