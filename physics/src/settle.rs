//! Lets props fall onto what is under them, with or without colliders, and says where they come to rest.
//!
//! It plays a small scene of its own: the props as dynamic bodies, and all that is near them as static ones. Under a
//! parent that is scaled unevenly a prop changes shape as it turns, so there its body is made anew as it goes.

use foldhash::HashSet;
use glam::{Affine3A, Mat3A, Vec3};
use maquette_assets::{Aabb, AssetId, Mesh, MeshData};
use maquette_runtime::{Mode, Systems, WorldPose};
use maquette_scene::components::{Collider, MeshRenderer, Motion, RigidBody, Shape};
use maquette_scene::{EntityId, Place, Scene, SceneError, SceneRead, Transform};

use crate::Physics;
use crate::geometry::drawn_parts;

/// A minute, which is a fall of nearly 400 m.
const MAX_STEPS: usize = 3600;
/// How far sideways from the props something may be and still catch one, in metres.
const REACH: f32 = 20.0;
/// A turn of fewer radians is not worth a new body, which would never fall asleep.
const TREMOR: f32 = 2e-3;
/// Ten seconds of tumbling. One that is still moving then only rocks, and each new hull takes milliseconds.
const MAX_REMAKES: u32 = 600;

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
///
/// If a skin or a morph bends an entity's mesh, `bent` gives the positions of its vertices, in that entity's space.
pub fn settle(
    scene: &Scene,
    props: &[EntityId],
    bent: impl Fn(EntityId, &Mesh) -> Option<Vec<Vec3>>,
) -> Result<Settled, SceneError> {
    if !props.iter().all(|&prop| scene.is_alive(prop)) {
        return Err(SceneError::Dead);
    }
    let mut props = props.to_vec();
    scene.reduce_to_roots(&mut props);
    props.retain(|&prop| scene.inherited_flags(prop).active && scene.parent_world(prop).inverse().is_finite());
    let mut builder = Builder { stage: Scene::new(), scene, bent: &bent };
    *builder.stage.assets_mut() = scene.assets().clone();
    let stand_ins = props.iter().map(|&prop| builder.add_prop(prop)).collect::<Result<Vec<_>, _>>()?;
    let lowest = builder.add_surroundings(&props)?;
    let mut stage = builder.stage;
    stage.propagate();
    let starts: Vec<Affine3A> = stand_ins.iter().map(|&id| WorldPose::of(&stage, id).matrix()).collect();
    // With the axes that each one's body was made for, and how often it has been made anew.
    let mut stretched = Vec::from_iter(stand_ins.iter().map(|&id| (id, stage.world(id).matrix3, 0)));
    stretched.retain(|&(id, ..)| is_uneven(stage.parent_world(id)));

    let mut systems = Systems::new();
    systems.add(Physics::new());
    let mut runtime = systems.build().expect("one system can't conflict");
    let mut settled = Settled::default();
    for _ in 0..MAX_STEPS {
        for warning in runtime.tick(&mut stage, Mode::Play) {
            if !settled.warnings.contains(&warning) {
                settled.warnings.push(warning);
            }
        }
        for &id in &stand_ins {
            if stage.is_alive(id) && stage.world(id).translation.y < lowest - REACH {
                stage.destroy(id)?;
            }
        }
        let changes = stage.take_changes();
        runtime.observe(&stage, &changes);
        let physics = runtime.get_mut::<Physics>().expect("it was added above");
        if physics.awake_bodies() == 0 {
            break;
        }
        for (id, made_for, remakes) in stretched.iter_mut().filter(|(id, ..)| stage.is_alive(*id)) {
            let axes = stage.world(*id).matrix3;
            if *remakes < MAX_REMAKES && !(axes * made_for.inverse()).abs_diff_eq(Mat3A::IDENTITY, TREMOR) {
                (*made_for, *remakes) = (axes, *remakes + 1);
                physics.bodies.queue.push(id.slot());
            }
        }
    }

    for ((prop, stand_in), start) in props.into_iter().zip(stand_ins).zip(starts) {
        if !stage.is_alive(stand_in) {
            settled.warnings.push(format!("\"{}\" has nothing to land on, so it stays where it is", scene.name(prop)));
            continue;
        }
        let end = WorldPose::of(&stage, stand_in);
        // One that was at rest already has only trembled.
        if !end.matrix().abs_diff_eq(start, 2e-3) {
            settled.transforms.push((prop, end.local_for(scene, prop)));
        }
    }
    Ok(settled)
}

/// Whether it scales some directions more than others.
fn is_uneven(world_from_local: Affine3A) -> bool {
    let products = world_from_local.matrix3.transpose() * world_from_local.matrix3;
    !(products * products.x_axis.x.recip()).abs_diff_eq(Mat3A::IDENTITY, 1e-3)
}

fn collider_of(shape: Shape) -> Collider {
    let mut collider = Collider::default();
    collider.shape = shape;
    collider
}

/// Fills the stage with stand-ins for entities of `scene`.
struct Builder<'a> {
    stage: Scene,
    scene: &'a Scene,
    bent: &'a dyn Fn(EntityId, &Mesh) -> Option<Vec<Vec3>>,
}

impl Builder<'_> {
    /// Adds a root that is posed at a world matrix, since a transform could not hold its shear.
    fn add_at(&mut self, name: &str, world_from_local: Affine3A) -> Result<EntityId, SceneError> {
        let id = self.stage.create_at(Place::ROOT, name, Transform::IDENTITY)?;
        self.stage.set_pose(id, Some(world_from_local))?;
        Ok(id)
    }

    fn add_prop(&mut self, prop: EntityId) -> Result<EntityId, SceneError> {
        let scene = self.scene;
        let own = scene.get::<Collider>(prop).copied().filter(|collider| !matches!(collider.shape, Shape::Mesh { .. }));
        let mut body = RigidBody::default();
        // So that things land gently, and stop near where they land.
        (body.linear_damping, body.angular_damping) = (1.5, 2.0);
        let parent = self.add_at("Parent", scene.parent_world(prop))?;
        let stand_in = self.stage.create_at(Place::under(parent), scene.name(prop), scene.transform(prop))?;
        self.add_body(stand_in, prop, own.unwrap_or(collider_of(Shape::Hull { mesh: None })), body)?;
        Ok(stand_in)
    }

    fn add_fixed(&mut self, id: EntityId, collider: Collider) -> Result<(), SceneError> {
        let mut body = RigidBody::default();
        body.motion = Motion::Static;
        let stand_in = self.add_at(self.scene.name(id), self.scene.world(id))?;
        self.add_body(stand_in, id, collider, body)
    }

    /// Gives the stand-in for `id` a body, and the meshes that make its shape.
    fn add_body(
        &mut self,
        stand_in: EntityId,
        id: EntityId,
        collider: Collider,
        body: RigidBody,
    ) -> Result<(), SceneError> {
        let scene = self.scene;
        if matches!(collider.shape, Shape::Hull { mesh: None } | Shape::Mesh { mesh: None }) {
            let is_separate = |below| body.motion == Motion::Static && scene.has::<Collider>(below);
            for part in drawn_parts(scene, id, is_separate, |_| {}) {
                let split = Transform::IDENTITY.split(part.entity_from_mesh);
                let shear = split.sheared.then_some(part.entity_from_mesh);
                let mesh = self.baked(part.entity, &part.mesh, shear).unwrap_or(part.id);
                let transform = if split.sheared { Transform::IDENTITY } else { split.transform };
                let child = self.stage.create_at(Place::under(stand_in), "Part", transform)?;
                self.stage.insert(child, MeshRenderer::new(mesh))?;
            }
        }
        self.stage.insert(stand_in, collider)?;
        self.stage.insert(stand_in, body)?;
        Ok(())
    }

    /// A copy of an entity's mesh as it is bent and then moved by `matrix`, unless there is neither to do.
    fn baked(&mut self, id: EntityId, mesh: &Mesh, matrix: Option<Affine3A>) -> Option<AssetId> {
        let mut positions = (self.bent)(id, mesh).or_else(|| matrix.map(|_| mesh.positions.clone()))?;
        if let Some(matrix) = matrix {
            positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
        }
        let (baked, mut data) = (AssetId::random(), MeshData::clone(mesh));
        data.positions = positions;
        self.stage.assets_mut().insert(baked, "Baked", None, Mesh::new(data).ok()?);
        Some(baked)
    }

    /// Adds what the props could land on, and gives the height of its lowest point.
    fn add_surroundings(&mut self, props: &[EntityId]) -> Result<f32, SceneError> {
        let scene = self.scene;
        let falling: HashSet<EntityId> = props.iter().flat_map(|&prop| scene.subtree(prop)).collect();
        let near = Aabb::around(falling.iter().map(|&id| Vec3::from(scene.world(id).translation)));
        let mut lowest = near.min.y;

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
                self.add_fixed(id, collider)?;
            } else if let Some(renderer) = scene.get::<MeshRenderer>(id).filter(|_| !covered.contains(&id)) {
                let own = scene.assets().drawn_mesh_id(renderer.mesh);
                let mesh = scene.assets().mesh_or_placeholder(own);
                let bounds = (self.bent)(id, mesh).map_or(mesh.bounds(), Aabb::around).transformed(&scene.world(id));
                let gap = (bounds.min - near.max).max(near.min - bounds.max);
                if gap.x.max(gap.z) < REACH && bounds.min.y < near.max.y + REACH && mesh.triangle_count() > 0 {
                    lowest = lowest.min(bounds.min.y);
                    let drawn = self.baked(id, mesh, None).unwrap_or(own);
                    self.add_fixed(id, collider_of(Shape::Mesh { mesh: Some(drawn) }))?;
                }
            }
        }
        Ok(lowest)
    }
}
