//! Selection, picking and outlines, on a stage that is seen from the front: 16 by 12 metres, 20 pixels to the metre.

mod delayed;
mod filtered;
mod framing;
mod input;
mod marquee;
mod model;
mod outlines;
mod picks;
mod rays;
mod reopened;

use glam::{Vec2, vec2};
use maquette_assets::{AlphaMode, AssetId, ColorSpace, Filter, Image, Material, Sampler, Texture, TextureSlot};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Place, Scene, Transform};
use maquette_session::EditorSession;
use serde_json::json;

use crate::driver::{Driver, op};

const NONE: [&str; 0] = [];

/// An empty stage, with no grid or gizmo in the way.
fn stage() -> Driver {
    stage_of(Scene::new())
}

fn stage_of(scene: Scene) -> Driver {
    let mut editor = Driver::of(EditorSession::new(scene));
    op!(editor, "camera", "eye": [0, 0, 20], "target": [0, 0, 0], "ortho_height": 12);
    op!(editor, "view", "grid": false, "gizmo": false);
    editor
}

/// Cubes A, B and C at x = −3, 0 and 3.
fn three_cubes() -> Driver {
    let mut editor = stage();
    for (name, x) in [("A", -3.0), ("B", 0.0), ("C", 3.0)] {
        editor.cube(name, [x, 0.0, 0.0]);
    }
    editor
}

/// A "Quad" of side 4 at z = 2, with one alpha on its left half and another on its right.
fn half_seen_quad(alpha_mode: AlphaMode, [left, right]: [u8; 2]) -> Driver {
    let (mut scene, [texture, material]) = (Scene::new(), [(); 2].map(|()| AssetId::random()));
    let image = Image::new(2, 1, vec![40, 40, 40, left, 40, 40, 40, right], None).unwrap().into();
    let sampler = Sampler { magnify: Filter::Nearest, ..Sampler::default() };
    scene.assets_mut().insert(texture, "Halves", None, Texture::new(image, sampler, ColorSpace::Srgb));
    let base_color_texture = Some(TextureSlot::new(texture));
    let halves = Material { alpha_mode, base_color_texture, unlit: true, ..Material::default() };
    scene.assets_mut().insert(material, "Halves", None, halves);

    let facing =
        Transform { position: [0.0, 0.0, 2.0].into(), rotation: [90.0, 0.0, 0.0].into(), scale: [4.0; 3].into() };
    let quad = scene.create_at(Place::ROOT, "Quad", facing).unwrap();
    scene.insert(quad, MeshRenderer::new(maquette_assets::Primitive::Plane.id()).with_material(material)).unwrap();
    stage_of(scene)
}

/// Where a point of the stage is in the window, at the middle of a pixel.
fn spot(x: f32, y: f32) -> Vec2 {
    (vec2(160.0, 120.0) + vec2(x, -y) * 20.0).floor() + 0.5
}

impl Driver {
    fn block(&mut self, name: &str, position: [f32; 3], scale: [f32; 3]) {
        op!(self, "create", "name": name, "kind": "cube", "position": position, "scale": scale);
    }

    fn set(&mut self, entity: &str, field: &str, value: impl serde::Serialize) {
        op!(self, "set", "entities": [entity], "field": field, "value": value);
    }

    /// Clicks, and returns what is then selected.
    fn click(&mut self, at: Vec2, modifiers: &[&str]) -> Vec<String> {
        op!(self, "click", "at": at, "modifiers": modifiers);
        self.selected()
    }

    /// Drags a marquee, and returns what is then selected.
    fn marquee(&mut self, from: Vec2, to: Vec2, modifiers: &[&str]) -> Vec<String> {
        for (action, at) in [("down", from), ("move", to), ("up", to)] {
            self.pointer(action, at, modifiers);
        }
        self.selected()
    }

    /// Runs a command, and returns what is then selected.
    fn after(&mut self, command: &str) -> Vec<String> {
        op!(self, "command", "name": command);
        self.selected()
    }

    /// The name of what a pick finds, which is empty for nothing.
    fn picked(&mut self, at: Vec2) -> String {
        self.name_in("entity", json!({"op": "pick", "at": at}))
    }

    /// The name of the `active` or `hovered` entity, which is empty for none.
    fn the(&mut self, role: &str) -> String {
        self.name_in(role, json!({"op": "selection"}))
    }

    fn name_in(&mut self, field: &str, request: serde_json::Value) -> String {
        let uuid = self.ok(request)[field].take();
        if uuid.is_null() { String::new() } else { self.names(&json!([uuid])).remove(0) }
    }
}
