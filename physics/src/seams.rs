//! Makes flush tiles as smooth as one floor.
//!
//! Rapier meets each collider by itself, so a body that crosses from one tile to the next runs into the second one's
//! edge, which the first one hides. Such a contact lies on a flat face of its tile, and another surface carries that
//! face on, on the side that the contact's normal leans to. It is turned into a contact with the face.

use std::collections::BTreeSet;

use glam::Vec3;
use maquette_runtime::STEP;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::Bvh;
use rapier3d::prelude::{
    Aabb, ActiveHooks, Collider, ColliderHandle, ColliderSet, ContactModificationContext, PairFilterContext,
    PhysicsHooks, PhysicsWorld, Pose, Ray, RigidBody, RigidBodySet, ShapeType, SolverFlags, TypedShape,
};

use crate::impacts;

/// Faces that differ in height by less than this many metres are flush.
const FLUSH: f32 = 0.004;
/// How far from an edge its neighbour is looked for, in metres. It spans a narrower gap.
const PROBE: f32 = 0.01;
/// How far below a face a contact with its edge can be, in metres: a body sinks in a little as it lands.
const EDGE_DEPTH: f32 = 0.03;
/// The cosine of a quarter of a degree. A contact that leans less gives no bump worth the search.
const SAME_DIRECTION: f32 = 0.99999;
/// The cosine of two degrees, within which two faces are one plane.
const SAME_PLANE: f32 = 0.9994;
/// A body that goes less than this many metres deeper into a face in a step only slides along it.
const GRAZE: f32 = 0.005;

/// The *tiles*: solid colliders with flat faces that are not dynamic.
#[derive(Default)]
pub(crate) struct Seams {
    /// By the index of each one's handle. Rapier's own tree can't be read during a step.
    tiles: Bvh,
    stale: BTreeSet<u32>,
}

#[derive(Clone, Copy)]
struct Plane {
    point: Vec3,
    normal: Vec3,
}

impl Plane {
    fn height_of(&self, point: Vec3) -> f32 {
        (point - self.point).dot(self.normal)
    }
}

/// A dynamic body's collider, and a tile that it is near.
struct Encounter<'a> {
    tile: &'a Collider,
    mover: &'a Collider,
    body: &'a RigidBody,
    is_tile_first: bool,
}

impl<'a> Encounter<'a> {
    fn of(bodies: &'a RigidBodySet, first: &'a Collider, second: &'a Collider) -> Option<Self> {
        let dynamic_body = |collider: &Collider| Some(&bodies[collider.parent()?]).filter(|body| body.is_dynamic());
        match (dynamic_body(first), dynamic_body(second)) {
            (None, Some(body)) => Some(Self { tile: first, mover: second, body, is_tile_first: true }),
            (Some(body), None) => Some(Self { tile: second, mover: first, body, is_tile_first: false }),
            _ => None,
        }
    }
}

impl Seams {
    /// Notes that a collider has come, gone, moved or changed.
    pub fn note(&mut self, collider: ColliderHandle) {
        self.stale.insert(collider.into_raw_parts().0);
    }

    /// Brings the tiles up to date before a step, and has rapier ask about those that touch another.
    pub fn catch_up(&mut self, world: &mut PhysicsWorld) {
        for (_, platform) in world.active_bodies().filter(|(_, body)| body.is_kinematic()) {
            for &collider in platform.colliders() {
                self.note(collider);
            }
        }
        let mut with_seams = BTreeSet::new();
        for index in std::mem::take(&mut self.stale) {
            self.tiles.remove(index);
            let Some((collider, _)) = world.colliders.get_unknown_gen(index) else { continue };
            let body = &world.bodies[collider.parent().expect("each collider has a body")];
            let kind = collider.shape().shape_type();
            let has_faces = matches!(kind, ShapeType::Cuboid | ShapeType::ConvexPolyhedron | ShapeType::TriMesh);
            if !has_faces || body.is_dynamic() || collider.is_sensor() || !collider.is_enabled() {
                continue;
            }
            let bounds = collider.compute_aabb().loosened(PROBE + body.linvel().length() * STEP);
            // Asking costs rapier its reuse of contacts, so a lone floor is spared. One mesh may hold many tiles.
            if kind == ShapeType::TriMesh {
                with_seams.insert(index);
            }
            for neighbor in self.tiles.intersect_aabb(&bounds) {
                with_seams.extend([index, neighbor]);
            }
            self.tiles.insert(bounds, index);
        }
        for index in with_seams {
            if let Some((collider, handle)) = world.colliders.get_unknown_gen(index)
                && !collider.active_hooks().contains(ActiveHooks::FILTER_CONTACT_PAIRS)
            {
                let hooks = ActiveHooks::MODIFY_SOLVER_CONTACTS | ActiveHooks::FILTER_CONTACT_PAIRS;
                world.colliders[handle].set_active_hooks(hooks);
            }
        }
    }

    /// The face that hides a contact with a tile, if one does. `normal` points away from the tile.
    fn hiding_face(
        &self,
        colliders: &ColliderSet,
        encounter: &Encounter<'_>,
        points: &[Vec3],
        normal: Vec3,
    ) -> Option<Plane> {
        let &Encounter { tile, body, .. } = encounter;
        let center = body.center_of_mass();
        let mut faces = faces_near(tile, points[0], center);
        faces.retain(|&face| {
            face.normal.dot(normal) < SAME_DIRECTION
                && face.height_of(center) > 0.0
                && points.iter().all(|&point| face.height_of(point).abs() < EDGE_DEPTH)
                && points.iter().any(|&point| self.carries_on(colliders, encounter, face, point, normal))
                && points.iter().all(|&point| !rises_above(tile, face, point))
        });
        // Where four tiles meet, their buried sides carry each other on too. The body is over none of those.
        let is_under_body = |face: &&Plane| self.surfaces_at(colliders, encounter, **face, center).next().is_some();
        // One that bridges a hole is over no face at all, but is still best served by a floor.
        let is_more_level = |face: &&Plane| face.normal.y > normal.y;
        faces.iter().find(is_under_body).or_else(|| faces.iter().find(is_more_level)).copied()
    }

    /// Whether a surface goes on in the plane of `face`, from `point` the way that `normal` leans.
    fn carries_on(
        &self,
        colliders: &ColliderSet,
        encounter: &Encounter<'_>,
        face: Plane,
        point: Vec3,
        normal: Vec3,
    ) -> bool {
        let Some(outwards) = normal.reject_from_normalized(face.normal).try_normalize() else { return false };
        self.surfaces_at(colliders, encounter, face, point + outwards * PROBE).any(|(other, found)| {
            let is_own_face = std::ptr::eq(other, encounter.tile) && other.shape().is_convex();
            // On a gentle curve the contact may be with the very surface that is found here.
            !is_own_face && found.dot(face.normal) > found.dot(normal)
        })
    }

    /// The tiles that the mover could meet which lie in a plane below a point, each with its own normal there.
    fn surfaces_at<'a>(
        &self,
        colliders: &'a ColliderSet,
        encounter: &Encounter<'_>,
        plane: Plane,
        point: Vec3,
    ) -> impl Iterator<Item = (&'a Collider, Vec3)> {
        let start = point + plane.normal * (FLUSH - plane.height_of(point));
        // One ray would slip down the crack when a ball rolls along a seam. No grid is square to this line.
        let (u, v) = plane.normal.any_orthonormal_pair();
        let aside = (u * 0.8 + v * 0.6) * PROBE / 2.0;
        let rays = [start + aside, start - aside].map(|origin| Ray::new(origin, -plane.normal));

        let (near, groups) = (Aabb::from_half_extents(start, Vec3::splat(PROBE)), encounter.mover.collision_groups());
        self.tiles.leaves(move |node| node.aabb().intersects(&near)).filter_map(move |index| {
            let (tile, _) = colliders.get_unknown_gen(index).filter(|(it, _)| it.collision_groups().test(groups))?;
            let cast = |ray| tile.shape().cast_ray_and_get_normal(tile.position(), ray, 2.0 * FLUSH, true);
            let hit = rays.iter().filter_map(cast).find(|hit| hit.normal.dot(plane.normal) > SAME_PLANE)?;
            Some((tile, hit.normal))
        })
    }
}

impl PhysicsHooks for Seams {
    /// Rapier stops a fast body where it first comes near each collider, so a small box would lose part of a step at
    /// every seam. A body that only slides along a tile needs no such sweep.
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let (first, second) = (&context.colliders[context.collider1], &context.colliders[context.collider2]);
        // Rapier asks before it looks for contacts too, but only in a sweep has the body somewhere else to be.
        let is_needless_sweep = Encounter::of(context.bodies, first, second)
            .is_some_and(|it| it.body.next_position() != it.body.position() && only_grazes(&it));
        (!is_needless_sweep).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        self.flatten(context);
        impacts::stiffen(context);
    }
}

impl Seams {
    /// Turns a contact with a hidden edge into one with the face that hides it.
    fn flatten(&self, context: &mut ContactModificationContext) {
        let colliders = context.colliders;
        let encounter = Encounter::of(context.bodies, &colliders[context.collider1], &colliders[context.collider2]);
        let (Some(encounter), Some(manifold)) = (encounter, context.rigid_mut()) else { return };
        if manifold.solver_contacts.is_empty() {
            return;
        }
        let is_tile_first = encounter.is_tile_first;
        let from_tile = if is_tile_first { 1.0 } else { -1.0 };
        let normal = *manifold.normal * from_tile;
        let contacts = manifold.solver_contacts.iter();
        let points: Vec<Vec3> = contacts.map(|it| if is_tile_first { it.anchor1 } else { it.anchor2 }).collect();
        let face = self.hiding_face(colliders, &encounter, &points, normal);

        let new_normal = face.map_or(normal, |face| face.normal);
        *manifold.normal = new_normal * from_tile;
        for contact in manifold.solver_contacts.iter_mut() {
            let (on_tile, on_mover) = match is_tile_first {
                true => (&mut contact.anchor1, &mut contact.anchor2),
                false => (&mut contact.anchor2, &mut contact.anchor1),
            };
            // A round shape meets the face at another point than it met the edge. That goes for the edges within a
            // mesh too, whose contacts rapier lumps in with the face's if they lean by only a few degrees.
            match encounter.mover.shape().as_typed_shape() {
                TypedShape::Ball(ball) => *on_mover = encounter.mover.translation() - new_normal * ball.radius,
                TypedShape::Capsule(capsule) => *on_mover += (normal - new_normal) * capsule.radius,
                _ => {}
            }
            if let Some(face) = face {
                contact.dist = face.height_of(*on_mover);
            }
            *on_tile = *on_mover - new_normal * contact.dist;
        }
    }
}

/// The planes of a tile's faces that pass near a point. A triangle has two sides, and faces `viewer`.
fn faces_near(tile: &Collider, point: Vec3, viewer: Vec3) -> Vec<Plane> {
    let pose = tile.position();
    let (point, viewer) = (pose.inverse_transform_point(point), pose.inverse_transform_point(viewer));
    let mut faces = Vec::new();
    let mut offer = |face: Plane| {
        if face.height_of(point).abs() < EDGE_DEPTH {
            faces.push(Plane { point: pose.transform_point(face.point), normal: pose.rotation * face.normal });
        }
    };
    match tile.shape().as_typed_shape() {
        TypedShape::Cuboid(cuboid) => {
            for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                offer(Plane { point: cuboid.half_extents * normal, normal });
            }
        }
        TypedShape::ConvexPolyhedron(hull) => {
            for face in hull.faces() {
                let corner = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
                offer(Plane { point: hull.points()[corner as usize], normal: face.normal });
            }
        }
        TypedShape::TriMesh(mesh) => {
            for index in mesh.bvh().intersect_aabb(&Aabb::from_half_extents(point, Vec3::splat(EDGE_DEPTH))) {
                let triangle = mesh.triangle(index);
                let Some(normal) = triangle.normal() else { continue };
                offer(Plane { point: triangle.a, normal: normal * normal.dot(viewer - triangle.a).signum() });
            }
        }
        _ => {}
    }
    faces
}

/// Whether a mesh has a wall or a ramp that stands up from one of its faces near `point`. A contact there may be real.
fn rises_above(tile: &Collider, face: Plane, point: Vec3) -> bool {
    let (Some(mesh), pose) = (tile.shape().as_trimesh(), tile.position()) else { return false };
    let near = Aabb::from_half_extents(pose.inverse_transform_point(point), Vec3::splat(PROBE));
    mesh.bvh().intersect_aabb(&near).any(|index| {
        mesh.triangle(index).vertices().iter().any(|&corner| face.height_of(pose.transform_point(corner)) > FLUSH)
    })
}

/// Whether the mover stays outside one side of the tile's bounds in this step, or is a little inside and stays so.
fn only_grazes(&Encounter { tile, mover, body, .. }: &Encounter<'_>) -> bool {
    let body_from_shape = *mover.position_wrt_parent().expect("it has a body");
    let solid = tile.shape().compute_local_aabb();
    let depths_at = |pose: &Pose| {
        let bounds = mover.shape().compute_aabb(&tile.position().inv_mul(&(*pose * body_from_shape)));
        [(bounds.maxs - solid.mins).to_array(), (solid.maxs - bounds.mins).to_array()].into_iter().flatten()
    };
    let deepest = EDGE_DEPTH.min(mover.shape().ccd_thickness() / 2.0);
    let mut sides = depths_at(body.position()).zip(depths_at(body.next_position()));
    !tile.is_sensor() && sides.any(|(start, end)| start.max(end) < deepest && end < start.max(0.0) + GRAZE)
}
