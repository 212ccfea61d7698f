//! The nodes of an export that is shaped for an engine.
//!
//! As in a plain export, each entity is a node, with its name and its data. What the engine can't take on that node
//! goes on a child: a body's shapes, a mesh that has lost its [seat](seats), or a light that Godot would drop.

mod game_data;
mod godot_names;
mod losses;
mod materials;
mod seats;
mod stand_ins;

use foldhash::HashSet;
use glam::{Affine3A, Vec3};
use maquette_scene::components::{
    Animation, Brush, Camera, Collider, DirectionalLight, MeshRenderer, Motion, PointLight, Shape, SpotLight,
};
use maquette_scene::{EntityId, Scene, SceneRead, Transform};
use serde_json::{Value, json};
use uuid::Uuid;

use self::losses::EngineLosses;
use self::seats::{Seat, Seats};
use super::physics::bodies::{ExportedBodies, ExportedBody};
use super::physics::shapes::{BakedForm, BakedShape};
use super::physics::{avian, omi};
use super::{GltfWriter, lens, lights, placed_node};
use crate::Engine;
use crate::checks::referred_entities;
use crate::gltf::bearing::rotation_of;

struct EngineExport<'w, 'a> {
    writer: &'w mut GltfWriter<'a>,
    scene: &'a Scene,
    engine: Engine,
    seats: Seats,
    /// Their nodes carry their UUIDs, so that a game can follow the references.
    referred: HashSet<Uuid>,
    losses: EngineLosses,
}

struct ShapeOfBody {
    /// The entity that has the collider.
    owner: EntityId,
    shape: BakedShape,
    /// Named and placed, but with no shape yet.
    node: Value,
}

/// Writes a node for every entity.
pub(super) fn add_entities(writer: &mut GltfWriter<'_>, engine: Engine) {
    let scene = writer.scene;
    if engine == Engine::Godot {
        writer.glb.rename = Some(godot_names::harmless_name);
    }
    let bodies = ExportedBodies::of(scene);
    let seats = Seats::of(scene, bodies.by_head.keys().copied());
    let referred = referred_entities(scene);
    let mut export = EngineExport { writer, scene, engine, seats, referred, losses: EngineLosses::default() };
    for id in scene.entities() {
        export.add_entity(id, bodies.by_head.get(&id));
    }
    for id in bodies.strays {
        export.losses.note(id, "a collider that is part of no body is left out");
    }
    export.losses.report(scene, &mut writer.losses);
    losses::report_environment(scene, engine, &mut writer.losses);
    materials::report(scene, engine, &mut writer.losses);

    // Last, when it is known which node each mesh is on.
    for (id, animation) in scene.entities().filter_map(|id| Some((id, scene.get::<Animation>(id)?))) {
        writer.clips(id, animation);
    }
}

impl EngineExport<'_, '_> {
    fn add_entity(&mut self, id: EntityId, body: Option<&ExportedBody>) {
        let scene = self.scene;
        let seat = self.seats.get(scene, id);
        let mut node = placed_node(scene.name(id), seat.transform);
        let (mut children, mut skein) = (Vec::new(), Vec::new());
        if !scene.flags(id).active {
            self.writer.glb.extend(&mut node, "KHR_node_visibility", json!({"visible": false}));
            if self.engine == Engine::Bevy {
                skein.push(avian::hidden());
            }
        }
        if let Some(body) = body {
            let shapes = self.bake_shapes(id, body, seat);
            match self.engine {
                Engine::Bevy => skein.extend(self.add_avian_body(id, body, &shapes, &mut children)),
                Engine::Godot => self.add_omi_body(body, &shapes, &mut node, &mut children),
            }
        }
        self.add_mesh_and_children(id, seat, body.is_some(), &mut node, &mut children);
        self.add_camera_and_lights(id, body.is_some(), &mut node, &mut children);
        self.add_extras(id, &mut node, skein);
        if !children.is_empty() {
            node["children"] = children.into();
        }
        self.writer.glb.push("nodes", &node);
    }

    fn add_mesh_and_children(
        &mut self,
        id: EntityId,
        seat: Seat,
        is_body: bool,
        node: &mut Value,
        children: &mut Vec<usize>,
    ) {
        let scene = self.scene;
        let mut carried = Vec::new();
        for child in scene.children(id) {
            let list = if self.seats.get(scene, child).needs_carrier { &mut carried } else { &mut *children };
            list.push(self.writer.node(child));
        }
        // Godot drops the mesh of a node that has physics too.
        let mesh_must_move = seat.left_over.is_some() || (is_body && self.engine == Engine::Godot);
        if !mesh_must_move {
            return self.writer.add_mesh(id, node);
        }
        let has_mesh = scene.has::<MeshRenderer>(id);
        if !has_mesh && carried.is_empty() {
            return;
        }

        let split = seat.left_over.map(|left_over| Transform::IDENTITY.split(left_over));
        if split.as_ref().is_some_and(|split| split.sheared) {
            self.losses.note(id, "a body that is turned under an uneven scale is drawn without its shear");
        }
        let name = format!("{} {}", scene.name(id), if has_mesh { "mesh" } else { "scale" });
        let mut carrier = placed_node(&name, split.map_or(Transform::IDENTITY, |split| split.transform));
        self.writer.add_mesh(id, &mut carrier);
        if !carried.is_empty() {
            carrier["children"] = carried.into();
        }
        let index = self.writer.add_extra_node(carrier);
        self.writer.moved_meshes.insert(id, index);
        children.push(index);
    }

    fn add_camera_and_lights(&mut self, id: EntityId, is_body: bool, node: &mut Value, children: &mut Vec<usize>) {
        let scene = self.scene;
        // A node of Godot's is one thing only, and a camera or a light hands no scale down to its children.
        let is_godot = self.engine == Engine::Godot;
        let mut is_taken = is_godot && (is_body || node.get("mesh").is_some() || !children.is_empty());

        if let Some(camera) = scene.get::<Camera>(id) {
            if camera.aspect.is_some() {
                self.losses.note(id, format!("{} gives a camera the aspect of its window", self.engine));
            }
            let index = self.writer.glb.push("cameras", &lens(camera));
            // An engine would flip the picture of a mirrored camera. A second mirror, sideways, leaves its aim alone.
            let seat = self.seats.get(scene, id);
            let is_mirrored = self.world_from_node(id, seat).matrix3.determinant() < 0.0;
            // A mirror that was taken off a body may have been what aimed it.
            let turn =
                seat.left_over.map(|left_over| rotation_of(left_over.matrix3)).filter(|it| !it.is_near_identity());
            if is_taken || is_mirrored || turn.is_some() {
                let mut place = Transform::IDENTITY.with_quat(turn.unwrap_or_default());
                if is_mirrored {
                    place.scale.x = -1.0;
                }
                let mut child = placed_node(&format!("{} camera", scene.name(id)), place);
                child["camera"] = index.into();
                children.push(self.writer.add_extra_node(child));
            } else {
                node["camera"] = index.into();
                is_taken = is_godot;
            }
        }
        for light in lights(scene, id) {
            let reference = json!({"light": self.writer.glb.lights.len()});
            self.writer.glb.lights.push(light);
            if is_taken {
                let mut child = json!({"name": format!("{} light", scene.name(id))});
                self.writer.glb.extend(&mut child, "KHR_lights_punctual", reference);
                children.push(self.writer.add_extra_node(child));
            } else {
                self.writer.glb.extend(node, "KHR_lights_punctual", reference);
                is_taken = true;
            }
        }
        let casts_shadows = scene.get::<DirectionalLight>(id).is_some_and(|sun| sun.cast_shadows)
            || scene.get::<PointLight>(id).is_some_and(|lamp| lamp.cast_shadows)
            || scene.get::<SpotLight>(id).is_some_and(|lamp| lamp.cast_shadows);
        if casts_shadows {
            self.losses.note(id, format!("glTF can't say that a light casts shadows; turn them on in {}", self.engine));
        }
    }

    fn world_from_node(&self, id: EntityId, seat: Seat) -> Affine3A {
        self.scene.world(id) * seat.left_over.map_or(Affine3A::IDENTITY, |it| it.inverse())
    }

    /// The scale that a body's node has in the world. It is 1, unless a clip or a skin has kept it from being taken off.
    fn node_scale(&self, id: EntityId, seat: Seat) -> Vec3 {
        let axes = self.world_from_node(id, seat).matrix3;
        let scale = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        if scale.is_finite() && !scale.abs_diff_eq(Vec3::ONE, 1e-4) { scale } else { Vec3::ONE }
    }

    fn bake_shapes(&mut self, id: EntityId, body: &ExportedBody, seat: Seat) -> Vec<ShapeOfBody> {
        let scene = self.scene;
        let scale = self.node_scale(id, seat);
        let body_from_head = Affine3A::from_scale(scale) * seat.left_over.unwrap_or_default();
        let is_dynamic = body.settings.motion == Motion::Dynamic;
        let mut shapes = Vec::new();
        for &(owner, head_from_owner) in &body.colliders {
            if is_dynamic && scene.get::<Collider>(owner).is_some_and(|it| matches!(it.shape, Shape::Mesh { .. })) {
                self.losses.note(owner, "a mesh collider on a dynamic body is written as its hull");
            }
            match self.writer.shapes.bake(scene, owner, body_from_head * head_from_owner, is_dynamic) {
                Ok(mut shape) => {
                    if let BakedForm::Hull(mesh) = &shape.form
                        && self.needs_triangles(owner, body)
                    {
                        shape.form = BakedForm::Triangles(mesh.clone());
                    }
                    let node = shape.node(scene.name(owner), scale);
                    shapes.push(ShapeOfBody { owner, shape, node });
                }
                Err(fault) => self.losses.note(owner, format!("a collider that {fault} is left out")),
            }
        }
        if body.colliders.is_empty() {
            self.losses.note(id, "a body with no collider is left out");
        }
        shapes
    }

    /// Avian heeds only four corners of a hull's face, so things rock on a round floor. They rest on its triangles.
    fn needs_triangles(&self, owner: EntityId, body: &ExportedBody) -> bool {
        if self.engine != Engine::Bevy || body.settings.motion != Motion::Static || body.settings.is_sensor {
            return false;
        }
        let Some(brush) = self.scene.get::<Brush>(owner) else { return false };
        brush.solid().polygons().any(|polygon| polygon.indices().len() > 4)
    }

    /// Returns the components of the body's own node.
    fn add_avian_body(
        &mut self,
        id: EntityId,
        body: &ExportedBody,
        shapes: &[ShapeOfBody],
        children: &mut Vec<usize>,
    ) -> Vec<Value> {
        let is_active = |id| self.scene.inherited_flags(id).active;
        for ShapeOfBody { owner, shape, node } in shapes {
            let mut node = node.clone();
            self.writer.shapes.add_avian_shape(
                &mut self.writer.glb,
                &mut node,
                shape,
                &body.settings,
                is_active(*owner),
            );
            children.push(self.writer.add_extra_node(node));
        }
        if shapes.is_empty() { Vec::new() } else { avian::body(&body.settings, is_active(id)) }
    }

    fn add_omi_body(
        &mut self,
        body: &ExportedBody,
        shapes: &[ShapeOfBody],
        body_node: &mut Value,
        children: &mut Vec<usize>,
    ) {
        let (mut written, mut indices) = (Vec::new(), Vec::new());
        for ShapeOfBody { owner, shape, node } in shapes {
            if !self.scene.inherited_flags(*owner).active {
                self.losses.note(*owner, "Godot would simulate a hidden collider, so it is left out");
                continue;
            }
            let mut node = node.clone();
            self.writer.shapes.add_omi_shape(&mut self.writer.glb, &mut node, shape, body.settings.is_sensor);
            indices.push(self.writer.add_extra_node(node));
            written.push(shape);
        }
        if !written.is_empty() {
            self.writer.glb.extend(body_node, omi::BODY, omi::body(body, &written, &indices));
        }
        children.extend(indices);
    }
}
