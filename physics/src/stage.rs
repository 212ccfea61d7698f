//! The scene in which props are settled: the props as dynamic bodies, and all that is near them as static ones.

use foldhash::{HashMap, HashSet};
use glam::{Affine3A, Vec3};
use maquette_assets::{Aabb, AssetId, Mesh, MeshData};
use maquette_scene::components::{Brush, Collider, MeshRenderer, Motion, RigidBody, Shape};
use maquette_scene::{EntityId, Place, Scene, SceneError, SceneRead, Transform, Uuid};

use crate::geometry::{drawn_parts, rough_bounds};
use crate::membership::body_of;

/// How far sideways from the props something may be and still catch one, in metres.
pub(crate) const REACH: f32 = 20.0;

/// Gives the vertices of an entity's mesh, if a skin or a morph bends it.
type Bent<'a> = &'a dyn Fn(EntityId, &Mesh) -> Option<Vec<Vec3>>;

#[derive(Debug)]
pub(crate) struct Prop {
    pub original: EntityId,
    pub stand_in: EntityId,
}

#[derive(Debug)]
pub(crate) struct SettleStage {
    pub scene: Scene,
    pub props: Vec<Prop>,
    /// The height of the lowest thing that a prop could land on.
    pub lowest: f32,
    /// Round the origins of all that falls.
    near: Aabb,
    /// The entity that each stand-in with a body or a collider stands for, so that a warning can name that.
    pub originals: HashMap<Uuid, Uuid>,
}

impl SettleStage {
    /// No prop may be below another.
    pub fn new(scene: &Scene, originals: &[EntityId], bent: Bent<'_>) -> Result<Self, SceneError> {
        let mut builder = StageBuilder { stage: Scene::new(), scene, bent, originals: HashMap::default() };
        *builder.stage.assets_mut() = scene.assets().clone();
        let mut props = Vec::new();
        for &original in originals {
            props.push(Prop { original, stand_in: builder.add_prop(original)? });
        }
        let falling = originals.iter().flat_map(|&prop| scene.subtree(prop));
        let near = Aabb::around(falling.map(|id| Vec3::from(scene.world(id).translation)));
        let lowest = builder.add_surroundings(originals, near)?;
        builder.stage.propagate();
        Ok(Self { scene: builder.stage, props, lowest, near, originals: builder.originals })
    }

    /// Adds what the props could land on in another scene.
    pub fn add_scenery(&mut self, scene: &Scene) -> Result<(), SceneError> {
        let mut stage = std::mem::take(&mut self.scene);
        for (id, mesh) in scene.assets().meshes() {
            if stage.assets().get(id).is_none() {
                stage.assets_mut().insert(id, "Scenery", None, std::sync::Arc::clone(mesh));
            }
        }
        let mut builder = StageBuilder { stage, scene, bent: &|_, _| None, originals: HashMap::default() };
        self.lowest = self.lowest.min(builder.add_surroundings(&[], self.near)?);
        builder.stage.propagate();
        self.scene = builder.stage;
        Ok(())
    }
}

fn collider_of(shape: Shape) -> Collider {
    let mut collider = Collider::default();
    collider.shape = shape;
    collider
}

/// Fills the stage with stand-ins for entities of `scene`.
struct StageBuilder<'a> {
    stage: Scene,
    scene: &'a Scene,
    bent: Bent<'a>,
    originals: HashMap<Uuid, Uuid>,
}

impl StageBuilder<'_> {
    /// Adds an entity that is posed at a matrix, since a transform could not hold its shear.
    fn add_at(&mut self, place: Place, name: &str, parent_from_local: Affine3A) -> Result<EntityId, SceneError> {
        let id = self.stage.create_at(place, name, Transform::IDENTITY)?;
        self.stage.set_pose(id, Some(parent_from_local))?;
        Ok(id)
    }

    fn add_prop(&mut self, prop: EntityId) -> Result<EntityId, SceneError> {
        let scene = self.scene;
        let parent = self.add_at(Place::ROOT, "Parent", scene.parent_world(prop))?;
        let stand_in = self.stage.create_at(Place::under(parent), scene.name(prop), scene.transform(prop))?;
        self.originals.insert(self.stage.uuid(stand_in), scene.uuid(prop));
        let mut body = RigidBody::default();
        // So that things land gently, and stop near where they land.
        body.linear_damping = 1.5;
        body.angular_damping = 2.0;
        self.stage.insert(stand_in, body)?;

        let mut has_child_colliders = false;
        let mut pending: Vec<_> = scene.children(prop).map(|child| (child, Affine3A::IDENTITY)).collect();
        while let Some((id, prop_from_parent)) = pending.pop() {
            if !scene.flags(id).active {
                continue;
            }
            let prop_from_local = prop_from_parent * scene.transform(id).matrix();
            pending.extend(scene.children(id).map(|child| (child, prop_from_local)));
            if let Some(&collider) = scene.get::<Collider>(id).filter(|_| !self.is_sensor(id)) {
                let child = self.add_at(Place::under(stand_in), scene.name(id), prop_from_local)?;
                self.add_collider(child, id, made_convex(collider))?;
                has_child_colliders = true;
            }
        }

        let draws_more = || !drawn_parts(scene, prop, |below| scene.has::<Collider>(below), |_| {}).is_empty();
        match scene.get::<Collider>(prop) {
            Some(&own) => self.add_collider(stand_in, prop, made_convex(own))?,
            // A body is its colliders, here as in Play.
            None if has_child_colliders && (scene.has::<RigidBody>(prop) || !draws_more()) => {}
            None => self.add_collider(stand_in, prop, collider_of(Shape::Hull { mesh: None }))?,
        }
        Ok(stand_in)
    }

    fn add_fixed(&mut self, id: EntityId, collider: Collider) -> Result<(), SceneError> {
        let mut body = RigidBody::default();
        body.motion = Motion::Static;
        let stand_in = self.add_at(Place::ROOT, self.scene.name(id), self.scene.world(id))?;
        self.stage.insert(stand_in, body)?;
        self.add_collider(stand_in, id, collider)
    }

    /// Gives the stand-in for `id` a collider, and the meshes that make its shape.
    fn add_collider(&mut self, stand_in: EntityId, id: EntityId, collider: Collider) -> Result<(), SceneError> {
        let scene = self.scene;
        self.originals.insert(self.stage.uuid(stand_in), scene.uuid(id));
        if matches!(collider.shape, Shape::Hull { mesh: None } | Shape::Mesh { mesh: None }) {
            for part in drawn_parts(scene, id, |below| scene.has::<Collider>(below), |_| {}) {
                let split = Transform::IDENTITY.split(part.entity_from_mesh);
                let shear = split.sheared.then_some(part.entity_from_mesh);
                let mesh = self.baked(part.entity, &part.mesh, shear).unwrap_or(part.id);
                let transform = if split.sheared { Transform::IDENTITY } else { split.transform };
                let child = self.stage.create_at(Place::under(stand_in), "Part", transform)?;
                self.stage.insert(child, MeshRenderer::new(mesh))?;
            }
        }
        self.stage.insert(stand_in, collider)
    }

    /// A copy of an entity's mesh as it is bent and then moved by `matrix`, unless there is neither to do.
    fn baked(&mut self, id: EntityId, mesh: &Mesh, matrix: Option<Affine3A>) -> Option<AssetId> {
        let mut positions = (self.bent)(id, mesh).or_else(|| matrix.map(|_| mesh.positions.clone()))?;
        if let Some(matrix) = matrix {
            for position in &mut positions {
                *position = matrix.transform_point3(*position);
            }
        }
        let (baked, mut data) = (AssetId::random(), MeshData::clone(mesh));
        data.positions = positions;
        self.stage.assets_mut().insert(baked, "Baked", None, Mesh::new(data).ok()?);
        Some(baked)
    }

    /// Whether the entity is a sensor, or has one of a sensor's colliders.
    fn is_sensor(&self, id: EntityId) -> bool {
        let head = if self.scene.has::<Collider>(id) { body_of(self.scene, id) } else { Some(id) };
        head.and_then(|head| self.scene.get::<RigidBody>(head)).is_some_and(|body| body.is_sensor)
    }

    /// Adds what the props could land on, and gives the height of its lowest point.
    fn add_surroundings(&mut self, props: &[EntityId], near: Aabb) -> Result<f32, SceneError> {
        let scene = self.scene;
        let falling: HashSet<EntityId> = props.iter().flat_map(|&prop| scene.subtree(prop)).collect();
        let is_in_reach = |bounds: Aabb| {
            let gap = (bounds.min - near.max).max(near.min - bounds.max);
            gap.x.max(gap.z) < REACH && bounds.min.y < near.max.y + REACH
        };
        let mut lowest = near.min.y;

        // Their colliders may have been fitted round the props.
        let mut above_props = HashSet::default();
        for &prop in props {
            for above in scene.ancestors(prop) {
                if !above_props.insert(above) {
                    break;
                }
            }
        }
        // The entities whose meshes an ancestor's collider stands for.
        let mut covered = HashSet::default();
        for id in scene.entities() {
            if falling.contains(&id) || !scene.inherited_flags(id).active || self.is_sensor(id) {
                continue;
            }
            let may_hold_props = above_props.contains(&id) && !scene.has::<Brush>(id);
            let collider = scene.get::<Collider>(id).copied().filter(|_| !may_hold_props);
            // A brush's collider is for itself alone.
            let covers_children = collider.is_some() && scene.get_stored::<Collider>(id).is_some();
            if covers_children || scene.parent(id).is_some_and(|parent| covered.contains(&parent)) {
                covered.insert(id);
            }
            if let Some(collider) = collider {
                let bounds = rough_bounds(scene, id, collider);
                if is_in_reach(bounds) {
                    lowest = lowest.min(bounds.min.y);
                    self.add_fixed(id, collider)?;
                }
            } else if let Some(renderer) = scene.get_stored::<MeshRenderer>(id).filter(|_| !covered.contains(&id)) {
                let own = scene.assets().drawn_mesh_id(renderer.mesh);
                let mesh = scene.assets().mesh_or_placeholder(own);
                let bounds = (self.bent)(id, mesh).map_or(mesh.bounds(), Aabb::around).transformed(&scene.world(id));
                if is_in_reach(bounds) && mesh.triangle_count() > 0 {
                    lowest = lowest.min(bounds.min.y);
                    let drawn = self.baked(id, mesh, None).unwrap_or(own);
                    self.add_fixed(id, collider_of(Shape::Mesh { mesh: Some(drawn) }))?;
                }
            }
        }
        Ok(lowest)
    }
}

/// What falls can't have a mesh collider.
fn made_convex(mut collider: Collider) -> Collider {
    if let Shape::Mesh { mesh } = collider.shape {
        collider.shape = Shape::Hull { mesh };
    }
    collider
}
