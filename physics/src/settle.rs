//! Lets props fall onto what is under them, with or without colliders, and says where they come to rest.
//!
//! It plays a small scene of its own: the props as dynamic bodies, and all that is near them as static ones.

use foldhash::HashSet;
use glam::{Affine3A, Vec3};
use maquette_assets::Aabb;
use maquette_runtime::{Mode, Systems, WorldPose};
use maquette_scene::components::{Collider, MeshRenderer, Motion, RigidBody, Shape};
use maquette_scene::{EntityId, Place, Scene, SceneError, SceneRead, Transform};

use crate::Physics;
use crate::geometry::drawn_parts;

/// A minute, which is a fall of nearly 400 m.
const MAX_STEPS: usize = 3600;
/// How far sideways from the props something may be and still catch one, in metres.
const REACH: f32 = 20.0;

/// Where props came to rest.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Settled {
    /// The new local transform of each one that did.
    pub transforms: Vec<(EntityId, Transform)>,
    /// Which ones did not, and why.
    pub warnings: Vec<String>,
}

/// Drops each of `props` with all below it, as one body: its own collider, or else the hull of what it draws. Everything
/// else stands still, and is as solid as its collider or else its mesh. `scene` must be propagated, and is not changed.
pub fn settle(scene: &Scene, props: &[EntityId]) -> Result<Settled, SceneError> {
    if !props.iter().all(|&prop| scene.is_alive(prop)) {
        return Err(SceneError::Dead);
    }
    let mut props = props.to_vec();
    scene.reduce_to_roots(&mut props);
    props.retain(|&prop| scene.inherited_flags(prop).active);
    let mut stage = Scene::new();
    *stage.assets_mut() = scene.assets().clone();

    let stand_ins = props.iter().map(|&prop| add_prop(&mut stage, scene, prop)).collect::<Result<Vec<_>, _>>()?;
    let lowest = add_surroundings(&mut stage, scene, &props)?;
    stage.propagate();
    let starts: Vec<Affine3A> = stand_ins.iter().map(|&id| WorldPose::of(&stage, id).matrix()).collect();

    let mut systems = Systems::new();
    systems.add(Physics::new());
    let mut runtime = systems.build().expect("one system can't conflict");
    let mut settled = Settled::default();
    for _ in 0..MAX_STEPS {
        settled.warnings.extend(runtime.tick(&mut stage, Mode::Play));
        for &id in &stand_ins {
            if stage.is_alive(id) && stage.world(id).translation.y < lowest - REACH {
                stage.destroy(id)?;
            }
        }
        let changes = stage.take_changes();
        runtime.observe(&stage, &changes);
        if runtime.get::<Physics>().is_none_or(|physics| physics.awake_bodies() == 0) {
            break;
        }
    }

    for ((prop, stand_in), start) in props.into_iter().zip(stand_ins).zip(starts) {
        if !stage.is_alive(stand_in) {
            settled.warnings.push(format!("\"{}\" has nothing to land on, so it stays where it is", scene.name(prop)));
            continue;
        }
        let moved = WorldPose::of(&stage, stand_in).matrix() * start.inverse() * WorldPose::of(scene, prop).matrix();
        let local = WorldPose::of_matrix(moved).local_for(scene, prop);
        // One that was at rest already has only trembled.
        if local.is_finite() && !moved.abs_diff_eq(WorldPose::of(scene, prop).matrix(), 2e-3) {
            settled.transforms.push((prop, local));
        }
    }
    Ok(settled)
}

/// Adds an entity with `id`'s world transform, the meshes that make its shape, and a body.
fn add_body(
    stage: &mut Scene,
    scene: &Scene,
    id: EntityId,
    collider: Collider,
    body: RigidBody,
) -> Result<EntityId, SceneError> {
    let stand_in =
        stage.create_at(Place::ROOT, scene.name(id), Transform::IDENTITY.split(scene.world(id)).transform)?;
    if matches!(collider.shape, Shape::Hull { mesh: None } | Shape::Mesh { mesh: None }) {
        let is_separate = |below| body.motion == Motion::Static && scene.has::<Collider>(below);
        for part in drawn_parts(scene, id, is_separate, |_| {}) {
            let transform = Transform::IDENTITY.split(part.entity_from_mesh).transform;
            let child = stage.create_at(Place::under(stand_in), "Part", transform)?;
            stage.insert(child, MeshRenderer::new(part.id))?;
        }
    }
    stage.insert(stand_in, collider)?;
    stage.insert(stand_in, body)?;
    Ok(stand_in)
}

fn collider_of(shape: Shape) -> Collider {
    let mut collider = Collider::default();
    collider.shape = shape;
    collider
}

fn add_prop(stage: &mut Scene, scene: &Scene, prop: EntityId) -> Result<EntityId, SceneError> {
    let own = scene.get::<Collider>(prop).copied().filter(|collider| !matches!(collider.shape, Shape::Mesh { .. }));
    let mut body = RigidBody::default();
    // So that things land gently, and stop near where they land.
    (body.linear_damping, body.angular_damping) = (1.5, 2.0);
    add_body(stage, scene, prop, own.unwrap_or(collider_of(Shape::Hull { mesh: None })), body)
}

/// Adds what the props could land on, and gives the height of its lowest point.
fn add_surroundings(stage: &mut Scene, scene: &Scene, props: &[EntityId]) -> Result<f32, SceneError> {
    let falling: HashSet<EntityId> = props.iter().flat_map(|&prop| scene.subtree(prop)).collect();
    let near = Aabb::around(falling.iter().map(|&id| Vec3::from(scene.world(id).translation)));
    let (mut lowest, mut fixed) = (near.min.y, RigidBody::default());
    fixed.motion = Motion::Static;

    // Their colliders may have been fitted round the props.
    let mut above_props = HashSet::default();
    for &prop in props {
        scene.ancestors(prop).take_while(|&above| above_props.insert(above)).for_each(drop);
    }
    // The entities whose meshes an ancestor's collider stands for.
    let mut covered = HashSet::default();
    for id in scene.entities().filter(|id| !falling.contains(id) && scene.inherited_flags(*id).active) {
        if scene.get::<RigidBody>(id).is_some_and(|body| body.is_sensor) {
            continue;
        }
        let collider = scene.get::<Collider>(id).copied().filter(|_| !above_props.contains(&id));
        if collider.is_some() || scene.parent(id).is_some_and(|parent| covered.contains(&parent)) {
            covered.insert(id);
        }
        if let Some(collider) = collider {
            lowest = lowest.min(scene.world(id).translation.y);
            add_body(stage, scene, id, collider, fixed)?;
        } else if let Some(renderer) = scene.get::<MeshRenderer>(id).filter(|_| !covered.contains(&id)) {
            let drawn = scene.assets().drawn_mesh_id(renderer.mesh);
            let mesh = scene.assets().mesh_or_placeholder(drawn);
            let bounds = mesh.bounds().transformed(&scene.world(id));
            let gap = (bounds.min - near.max).max(near.min - bounds.max);
            if gap.x.max(gap.z) < REACH && bounds.min.y < near.max.y + REACH && mesh.triangle_count() > 0 {
                lowest = lowest.min(bounds.min.y);
                add_body(stage, scene, id, collider_of(Shape::Mesh { mesh: Some(drawn) }), fixed)?;
            }
        }
    }
    Ok(lowest)
}
