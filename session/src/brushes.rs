//! What the session adds to brushes: which faces are chosen, painting them with an image, and finding what a cutter cuts.

use std::path::Path;

use glam::Vec3;
use maquette_assets::{Aabb, AssetId, ColorSpace, Material, TextureSlot};
use maquette_history::{BrushEdit, FaceChange, FaceOf, Operation, Outcome};
use maquette_scene::components::{Brush, MeshRenderer};
use maquette_scene::{EntityId, Scene, SceneRead, sanitize_name};

use crate::{EditorSession, SessionError, Sketch};

/// More would hide the level, and cost the frame.
const MOST_TINTED: usize = 256;
const TINT: [u8; 3] = [255, 150, 60];
/// Brushes that overlap by less than this many metres only touch.
const TOUCHING: f32 = 1e-4;

#[derive(Default)]
pub(crate) struct ChosenFaces {
    faces: Vec<FaceOf>,
    /// Of the selection, when the faces were last checked against it.
    selection_revision: u64,
}

impl EditorSession {
    /// The faces that the inspector edits. One drops out when its brush is no longer selected, or below what is.
    pub fn chosen_faces(&self) -> Vec<FaceOf> {
        let scene = self.scene();
        let is_there = |&(entity, face): &FaceOf| {
            let Some(id) = scene.find(entity) else { return false };
            scene.get::<Brush>(id).is_some_and(|brush| brush.faces().iter().any(|it| it.id == face))
                && [id].into_iter().chain(scene.ancestors(id)).any(|above| self.selection.contains(above))
        };
        self.chosen_faces.faces.iter().copied().filter(is_there).collect()
    }

    /// Replaces the [chosen faces](Self::chosen_faces). Like selecting, that is no undo step.
    pub fn choose_faces(&mut self, mut faces: Vec<FaceOf>) {
        let mut seen = foldhash::HashSet::default();
        faces.retain(|&face| seen.insert(face));
        self.chosen_faces.faces = faces;
    }

    /// The chosen faces, or with none, every face of the brushes in and below the selection.
    #[doc(hidden)]
    pub fn faces_to_edit(&self) -> Vec<FaceOf> {
        let chosen = self.chosen_faces();
        if !chosen.is_empty() {
            return chosen;
        }
        self.faces_below(&self.selection.roots(self.scene()))
    }

    /// Every face of the brushes among these living entities and below them.
    #[doc(hidden)]
    pub fn faces_below(&self, entities: &[EntityId]) -> Vec<FaceOf> {
        let scene = self.scene();
        let mut faces = Vec::new();
        for id in scene.brushes_in(entities) {
            let own = scene.get::<Brush>(id).into_iter().flat_map(Brush::faces);
            faces.extend(own.map(|face| (scene.uuid(id), face.id)));
        }
        faces
    }

    /// So that selecting a brush again does not bring back faces that were chosen long ago.
    pub(crate) fn forget_deselected_faces(&mut self) {
        let revision = self.selection.revision();
        if std::mem::replace(&mut self.chosen_faces.selection_revision, revision) != revision {
            self.chosen_faces.faces = self.chosen_faces();
        }
    }

    pub(crate) fn tint_chosen_faces(&self, sketch: &mut Sketch<'_>) {
        let (scene, [red, green, blue]) = (self.scene(), TINT);
        let mut chosen = self.chosen_faces();
        chosen.truncate(MOST_TINTED);
        for of_one_brush in chosen.chunk_by(|a, b| a.0 == b.0) {
            let Some(solid) = scene.find(of_one_brush[0].0).and_then(|id| scene.brush_in_world(id)) else { continue };
            for polygon in of_one_brush.iter().filter_map(|&(_, face)| solid.polygon(face).ok()) {
                let mut corners = Vec::from_iter(polygon.corners().map(|corner| corner.as_vec3()));
                // Faint, since the point of choosing a face is often to look at its texture.
                sketch.polygon(&corners, [red, green, blue, 28]);
                corners.push(corners[0]);
                sketch.line(&corners, [red, green, blue, 255]);
            }
        }
    }

    /// Starts a [task](Self::task) that reads an image and, as one undo step, gives faces a material that shows it, and
    /// makes the rest of `change`. The material is made unless the scene has one of its own with that image already.
    #[doc(hidden)]
    pub fn paint_faces_with_image(&mut self, path: &Path, faces: Vec<FaceOf>, mut change: FaceChange) {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.import_image(path, ColorSpace::Srgb, move |scene, texture| {
            let (material, creation) = material_showing(scene, texture, &name);
            change.material = Some(material);
            let operations = creation.into_iter().chain([BrushEdit::SetFaces { faces, change }.into()]).collect();
            Operation::Batch { label: format!("Paint with {name}"), operations }
        });
    }

    /// Subtracts the selected brushes from all the others that they overlap, but for those that are hidden or locked.
    pub(crate) fn subtract_selection(&mut self) -> Result<Outcome, SessionError> {
        let scene = self.scene();
        let cutters = scene.brushes_in(&self.selection.roots(scene));
        let bounds_of = |id| scene.brush_in_world(id).map(|solid| Aabb::around(solid.bounds().map(|at| at.as_vec3())));
        let reaches = Vec::from_iter(cutters.iter().filter_map(|&id| bounds_of(id)));

        let mut overlapped = Vec::new();
        scene.for_each::<Brush>(|id, _| {
            // The mesh's bounds are at hand, where the solid would have to be worked out.
            let drawn = scene.get::<MeshRenderer>(id).map(|drawn| scene.assets().mesh_or_placeholder(drawn.mesh));
            let bounds = drawn.map(|mesh| mesh.bounds().transformed(&scene.world(id))).or_else(|| bounds_of(id));
            let is_met = bounds.is_some_and(|bounds| reaches.iter().any(|&reach| overlap(bounds, reach)));
            if is_met && self.followers.extractor().is_pickable(scene, id) {
                overlapped.push(scene.uuid(id));
            }
        });
        self.apply(BrushEdit::Subtract { entities: overlapped, cutters: self.selected() }.into())
    }
}

fn overlap(a: Aabb, b: Aabb) -> bool {
    (a.max.min(b.max) - a.min.max(b.min)).cmpgt(Vec3::splat(TOUCHING)).all()
}

/// A material of the scene's own whose colour is this texture, and the operation that makes it if there is none yet.
fn material_showing(scene: &Scene, texture: AssetId, name: &str) -> (AssetId, Option<Operation>) {
    let assets = scene.assets();
    let shows_it = |material: &Material| material.base_color_texture.is_some_and(|slot| slot.texture == texture);
    if let Some((id, _)) = assets.materials().find(|(id, material)| shows_it(material) && assets.source(*id).is_none())
    {
        return (id, None);
    }
    let material = Material {
        base_color: [1.0; 4],
        roughness: 0.9,
        base_color_texture: Some(TextureSlot::new(texture)),
        ..Material::default()
    };
    let (id, name) = (AssetId::random(), sanitize_name(name, "Material").into_owned());
    (id, Some(Operation::CreateMaterial { id, name, material: Box::new(material), assign_to: Vec::new() }))
}
