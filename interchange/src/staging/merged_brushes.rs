//! Static brushes, drawn as one mesh with a part for each material, and colliding as one body.
//!
//! A game may move or hide any entity that means something to it, such as a door with properties. So brushes are merged
//! only up to the nearest such entity above them, which is their *owner*.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use glam::{Affine3A, Vec3};
use maquette_assets::{AssetId, Mesh, MeshData, Part, Topology};
use maquette_scene::components::{Brush, CharacterController, Collider, Layer, MeshRenderer, Motion, RigidBody};
use maquette_scene::{Anchor, Component, ComponentValue, EntityId, Row, Scene, SceneRead, Subtrees};
use uuid::Uuid;

use crate::checks::referred_entities;
use crate::error::Read;

const NAME: &str = "Brushes";

/// The brushes of one owner, each with its matrix in the owner's space.
struct Batch {
    owner: Option<EntityId>,
    brushes: Vec<(EntityId, Affine3A)>,
}

pub fn merge(scene: &mut Scene) -> Read<()> {
    let batches = batches(scene);
    // Before any edit, which may change the brushes' meshes.
    let meshes: Vec<_> = batches.iter().map(|batch| merged_mesh(scene, batch)).collect();
    for (batch, mesh) in batches.iter().zip(meshes) {
        let merged = add_entity(scene, batch.owner, mesh)?;
        for &(id, owner_from_brush) in &batch.brushes {
            keep_only_collider(scene, id, merged, owner_from_brush)?;
        }
    }
    scene.propagate();
    Ok(())
}

fn batches(scene: &Scene) -> Vec<Batch> {
    let referred = referred_entities(scene);
    let mut batches: Vec<Batch> = Vec::new();
    let mut batch_of_owner = HashMap::default();
    // What each entity hands down: the owner, and its own matrix in the owner's space. Within a body, nothing.
    let mut handed = vec![None; scene.slot_count() as usize];
    for id in scene.entities() {
        let from_above = match scene.parent(id) {
            Some(parent) => handed[parent.slot() as usize],
            None => Some((None, Affine3A::IDENTITY)),
        };
        let Some((owner, owner_from_parent)) = from_above.filter(|_| !has_own_physics(scene, id)) else { continue };
        if has_meaning(scene, id, &referred) {
            handed[id.slot() as usize] = Some((Some(id), Affine3A::IDENTITY));
            continue;
        }
        let owner_from_entity = owner_from_parent * scene.transform(id).matrix();
        handed[id.slot() as usize] = Some((owner, owner_from_entity));
        if scene.has::<Brush>(id) && scene.children(id).next().is_none() {
            let batch = *batch_of_owner.entry(owner).or_insert_with(|| {
                batches.push(Batch { owner, brushes: Vec::new() });
                batches.len() - 1
            });
            batches[batch].brushes.push((id, owner_from_entity));
        }
    }
    batches
}

fn has_own_physics(scene: &Scene, id: EntityId) -> bool {
    scene.has::<RigidBody>(id) || scene.has::<CharacterController>(id) || scene.get_stored::<Collider>(id).is_some()
}

fn has_meaning(scene: &Scene, id: EntityId, referred: &HashSet<Uuid>) -> bool {
    let mut kinds = scene.component_types(id).filter(|kind| !kind.is_internal());
    kinds.any(|kind| ![Brush::NAME, Layer::NAME].contains(&kind.name()))
        || !scene.flags(id).active
        || referred.contains(&scene.uuid(id))
}

/// `None` if none of them is drawn.
fn merged_mesh(scene: &Scene, batch: &Batch) -> Option<Mesh> {
    let mut parts_by_material = BTreeMap::<_, Vec<_>>::new();
    for (id, owner_from_brush) in &batch.brushes {
        let Some(mesh) = scene.get::<MeshRenderer>(*id).and_then(|drawn| scene.assets().mesh(drawn.mesh)) else {
            continue;
        };
        for part in &mesh.parts {
            parts_by_material.entry(part.material).or_default().push((mesh, part, owner_from_brush));
        }
    }
    let mut data = MeshData::default();
    for (material, parts) in parts_by_material {
        let first_index = data.indices.len() as u32;
        for (mesh, part, owner_from_brush) in parts {
            append_part(&mut data, mesh, part, owner_from_brush);
        }
        data.parts.push(Part::new(Topology::Triangles, first_index..data.indices.len() as u32, material));
    }
    Mesh::new(data).ok()
}

fn append_part(data: &mut MeshData, mesh: &Mesh, part: &Part, owner_from_brush: &Affine3A) {
    let indices = mesh.indices_of(part);
    // The parts of a brush share no vertices, so each has a run of its own.
    let (Some(&first), Some(&last)) = (indices.iter().min(), indices.iter().max()) else { return };
    let start = data.positions.len() as u32;
    let normal_matrix = owner_from_brush.matrix3.inverse().transpose();
    for vertex in first as usize..=last as usize {
        data.positions.push(owner_from_brush.transform_point3(mesh.positions[vertex]));
        data.normals.push((normal_matrix * mesh.normals[vertex]).normalize_or(Vec3::Y));
        data.uvs[0].push(mesh.uvs[0][vertex]);
    }
    // A mirror would turn the faces inwards.
    let is_mirrored = owner_from_brush.matrix3.determinant() < 0.0;
    for &[a, b, c] in indices.as_chunks().0 {
        let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
        data.indices.extend(corners.map(|corner| start + corner - first));
    }
}

/// Its UUID follows from its owner's, so that exporting twice gives the same bytes.
fn add_entity(scene: &mut Scene, owner: Option<EntityId>, mesh: Option<Mesh>) -> Read<EntityId> {
    let parent = owner.map(|owner| scene.uuid(owner));
    let mut row = Row::new(NAME);
    row.uuid = parent.unwrap_or_default();
    // An earlier export may have been opened, and have the first that is tried.
    while row.uuid.is_nil() || scene.find(row.uuid).is_some() {
        row.uuid = Uuid::new_v5(&row.uuid, NAME.as_bytes());
    }
    let mut record = Subtrees::new();
    record.push(row)?;
    record.set_anchors(|_| Anchor { parent, before: None });
    if let Some(mesh) = mesh {
        let mut drawn = MeshRenderer::default();
        drawn.mesh = AssetId::of_item(&row.uuid.to_string(), NAME);
        scene.assets_mut().insert(drawn.mesh, NAME, None, mesh);
        record.insert(0, ComponentValue::new(drawn)?);
    }
    scene.restore(&record)?;
    Ok(scene.require(row.uuid)?)
}

fn keep_only_collider(scene: &mut Scene, id: EntityId, merged: EntityId, owner_from_brush: Affine3A) -> Read<()> {
    if scene.get::<Brush>(id).is_some_and(|brush| !brush.collides) {
        return Ok(scene.destroy(id)?);
    }
    scene.update(id, |brush: &mut Brush| brush.drawn = false)?;
    let split = scene.transform(id).split(owner_from_brush);
    // One that owes shear to its parents stays under them, as a body by itself.
    if split.sheared {
        return Ok(());
    }
    if !scene.has::<RigidBody>(merged) {
        let mut body = RigidBody::default();
        body.motion = Motion::Static;
        scene.insert(merged, body)?;
    }
    scene.set_parent(id, Some(merged))?;
    Ok(scene.set_transform(id, split.transform)?)
}
