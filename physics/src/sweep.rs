//! Where a character's capsule can go, found with rapier's shape casts.
//!
//! Walking and falling are swept apart. A walk follows walkable ground and treats anything steeper as a wall, and a fall
//! stops on walkable ground and slides off the rest, so no amount of pushing climbs a slope beyond the limit. rapier's
//! own controller sweeps both at once: it drops whole steps of movement on large floors, and stalls on stairs.

use glam::Vec3;
use maquette_runtime::Ground;
use maquette_scene::components::CharacterController;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{self, ShapeCastHit, ShapeCastOptions};
use rapier3d::prelude::{Aabb, Collider, ColliderHandle, Cuboid, Pose, QueryPipeline, Ray, Shape};

/// How far beyond its padding the ground may be for a character to stand on it, in metres.
pub(crate) const GROUND_REACH: f32 = 0.03;
/// A cast needs some gap to be stable, in metres.
const MIN_PADDING: f32 = 0.002;
/// How far it backs off from what it meets, so that the next cast does not meet it at once, in metres.
const NUDGE: f32 = 2e-4;
/// So that a slope exactly at the limit can be walked, in radians.
const SLOPE_SLACK: f32 = 2e-3;
/// How far off a cast against a shape some hundreds of metres wide can be, in metres.
const CAST_ERROR: f32 = 0.03;
/// How much of a box is kept beyond all that a cast could touch, in metres.
const CROP_MARGIN: f32 = 0.25;
const MAX_SLIDES: usize = 6;
/// The normals of large shapes are inexact, so a slide may meet the same surface again. It then veers off by this share
/// of its length, and by more each time.
const VEER: f32 = 0.004;

/// What is under a character's feet.
#[derive(Clone, Copy)]
pub(crate) struct GroundContact {
    pub ground: Ground,
    pub collider: ColliderHandle,
    pub point: Vec3,
    /// How far the character must sink to touch it.
    pub drop: f32,
}

/// Something that a walk ran into, and its normal.
pub(crate) type Obstacle = (ColliderHandle, Vec3);

/// One character against everything that can block it. Places are offsets from `start`.
pub(crate) struct Sweep<'a> {
    pub queries: QueryPipeline<'a>,
    pub shape: &'a dyn Shape,
    pub start: Pose,
    pub settings: CharacterController,
}

impl Sweep<'_> {
    /// The place near `at` that is clear of overlaps.
    pub fn way_out(&self, at: Vec3) -> Vec3 {
        let near = self.queries.intersect_aabb_conservative(self.shape.compute_aabb(&self.pose(at)));
        near.fold(at, |way, (_, other)| {
            match query::contact(&self.pose(way), self.shape, other.position(), other.shape(), 0.0) {
                Ok(Some(contact)) if contact.dist < 0.0 => way + contact.normal1 * (contact.dist - self.padding()),
                _ => way,
            }
        })
    }

    /// What the character would stand on if it sank by at most `reach`.
    pub fn footing(&self, at: Vec3, reach: f32) -> Option<GroundContact> {
        let floor = self.floor_by_ray(at, reach);
        let Some((collider, hit)) = self.cast(at, Vec3::NEG_Y * reach).filter(|(_, hit)| hit.normal1.y > 0.05) else {
            return floor.map(|(footing, _)| footing);
        };
        if let Some((footing, normal)) = floor
            && normal.dot(hit.normal1) > 0.995
            && (footing.drop - hit.time_of_impact).abs() < CAST_ERROR
        {
            return Some(footing);
        }
        // On the edge of a step the contact is slanted, but the surface just beyond it is not.
        let beyond = hit.witness1 - hit.normal1.with_y(0.0).normalize_or_zero() * 0.01 + Vec3::Y * 0.1;
        let is_on_a_ledge = || {
            let surface = self.queries.cast_ray_and_get_normal(&Ray::new(beyond, Vec3::NEG_Y), 0.11, true);
            surface.is_some_and(|(_, surface)| surface.time_of_impact > 0.0 && self.is_walkable(surface.normal))
        };
        let is_firm = self.is_walkable(hit.normal1) || is_on_a_ledge();
        let ground = if is_firm { Ground::OnGround } else { Ground::OnSteepGround };
        Some(GroundContact { ground, collider, point: hit.witness1, drop: hit.time_of_impact })
    }

    /// The firm ground that a character stays on after a `stride` from `floor`: it goes down whatever it could go up.
    pub fn ground_to_keep(&self, at: Vec3, stride: Vec3, floor: GroundContact) -> Option<GroundContact> {
        // A limit of 90° would reach for the bottom of any cliff.
        let steepest = self.settings.max_slope_angle.min(75.0).to_radians().tan();
        let reach = self.settings.step_height.max(stride.length() * steepest) + GROUND_REACH;
        let footing = self.footing(at, reach)?;
        // The capsule's round end has sunk some way by the time that it leaves a ledge.
        let is_a_step = footing.drop <= GROUND_REACH || floor.point.y - footing.point.y <= reach;
        (footing.ground == Ground::OnGround && is_a_step).then_some(footing)
    }

    /// Where the character must be for no wall to move into it in the coming step. It sees those within its predictive
    /// contact distance; a faster one overlaps it first. `motion_of` says how far a point of a collider will move.
    pub fn give_way(&self, mut at: Vec3, motion_of: impl Fn(ColliderHandle, Vec3) -> Vec3) -> Vec3 {
        let reach = self.padding() + self.settings.predictive_contact_distance;
        let near = self.shape.compute_aabb(&self.pose(at)).loosened(reach);
        for (handle, other) in self.queries.intersect_aabb_conservative(near) {
            if !other.parent().is_some_and(|body| self.queries.bodies[body].is_kinematic()) {
                continue;
            }
            let Ok(Some(contact)) = query::contact(&self.pose(at), self.shape, other.position(), other.shape(), reach)
            else {
                continue;
            };
            let away = contact.normal2;
            let approach = motion_of(handle, contact.point2).dot(away);
            // What it overlaps already is left to its recovery speed.
            let shortfall = (approach + self.padding() - contact.dist).min(approach);
            let is_wall = !self.is_walkable(away) && !self.is_walkable(-away);
            if is_wall && shortfall > 0.0 {
                let level = away.with_y(0.0);
                at = self.slide(at, level * shortfall / level.length_squared().max(0.1), &mut Vec::new());
            }
        }
        at
    }

    /// The walkable plane straight below the capsule, with its normal. A ray finds its height exactly, where a cast
    /// would leave the character trembling.
    fn floor_by_ray(&self, at: Vec3, reach: f32) -> Option<(GroundContact, Vec3)> {
        let capsule = self.shape.as_capsule()?.transform_by(&self.pose(at));
        let centre = if capsule.segment.a.y < capsule.segment.b.y { capsule.segment.a } else { capsule.segment.b };
        let (ray, gap) = (Ray::new(centre, Vec3::NEG_Y), capsule.radius + self.padding());
        let (collider, hit) = self.queries.cast_ray_and_get_normal(&ray, 2.0 * gap + reach, true)?;
        let (drop, point) = (hit.time_of_impact - gap / hit.normal.y, ray.point_at(hit.time_of_impact));
        let is_underfoot = self.is_walkable(hit.normal) && (-CAST_ERROR..=reach).contains(&drop);
        is_underfoot.then_some((GroundContact { ground: Ground::OnGround, collider, point, drop }, hit.normal))
    }

    /// Where a level move ends: along walls, up walkable slopes and, from a `floor`, up a step.
    pub fn walk(&self, from: Vec3, stride: Vec3, floor: Option<GroundContact>, obstacles: &mut Vec<Obstacle>) -> Vec3 {
        let walked = self.slide(from, stride, obstacles);
        let stepped = floor.filter(|_| !obstacles.is_empty()).and_then(|floor| self.step_up(from, stride, floor));
        stepped.filter(|&stepped| (stepped - walked).dot(stride.normalize_or_zero()) > NUDGE).unwrap_or(walked)
    }

    /// Where a rise or a fall ends.
    pub fn fall(&self, mut at: Vec3, height: f32) -> Vec3 {
        let (mut left, mut wall) = (Vec3::Y * height, None);
        for _ in 0..MAX_SLIDES {
            match self.advance(&mut at, &mut left) {
                Some((_, normal)) if height > 0.0 || !self.is_walkable(normal) => {
                    left = deflect(left, normal, &mut wall)
                }
                _ => break,
            }
        }
        at
    }

    fn slide(&self, mut at: Vec3, mut left: Vec3, obstacles: &mut Vec<Obstacle>) -> Vec3 {
        let mut wall = None;
        for slide in 0..MAX_SLIDES {
            let Some((collider, mut normal)) = self.advance(&mut at, &mut left) else { break };
            let level = left.with_y(0.0);
            if self.is_walkable(normal) {
                left = level.with_y(-level.dot(normal) / normal.y).normalize_or_zero() * left.length();
            } else {
                obstacles.push((collider, normal));
                normal = normal.with_y(0.0).normalize_or_zero();
                left = deflect(level, normal, &mut wall);
            }
            left += normal * left.length() * VEER * (slide * slide) as f32;
        }
        at
    }

    /// Up, across and down again, if that ends on firm ground no more than a step above `floor`.
    fn step_up(&self, from: Vec3, stride: Vec3, floor: GroundContact) -> Option<Vec3> {
        let height = self.settings.step_height;
        let rise = self.cast(from, Vec3::Y * height).map_or(height, |(_, hit)| hit.time_of_impact);
        let across = self.slide(from + Vec3::Y * rise, stride, &mut Vec::new());
        let tread = self.footing(across, across.y - from.y + NUDGE)?;
        let is_a_step = tread.ground == Ground::OnGround && tread.point.y - floor.point.y <= height + MIN_PADDING;
        is_a_step.then(|| across - Vec3::Y * tread.drop)
    }

    /// Spends as much of the move that is `left` as is free, and gives what stopped it.
    fn advance(&self, at: &mut Vec3, left: &mut Vec3) -> Option<Obstacle> {
        let Some((collider, hit)) = self.cast(*at, *left) else {
            *at += std::mem::take(left);
            return None;
        };
        let free = left.normalize_or_zero() * hit.time_of_impact;
        (*at, *left) = (*at + free + hit.normal1 * NUDGE, *left - free);
        Some((collider, hit.normal1))
    }

    fn cast(&self, at: Vec3, by: Vec3) -> Option<(ColliderHandle, ShapeCastHit)> {
        let options = ShapeCastOptions {
            max_time_of_impact: Some(by.length()).filter(|&length| length > 1e-6)?,
            target_distance: self.padding(),
            stop_at_penetration: false,
            compute_impact_geometry_on_penetration: true,
        };
        let (pose, margin) = (self.pose(at), Vec3::splat(self.padding() + CROP_MARGIN));
        let bounds = self.shape.compute_aabb(&pose);
        let near = Aabb::new(bounds.mins + by.min(Vec3::ZERO) - margin, bounds.maxs + by.max(Vec3::ZERO) + margin);
        let hits = self.queries.intersect_aabb_conservative(near).filter_map(|(handle, collider)| {
            let cropped = crop(collider, &near);
            let (place, other) = match &cropped {
                Some((place, cuboid)) => (place, cuboid as &dyn Shape),
                None => (collider.position(), collider.shape()),
            };
            let hit =
                query::cast_shapes(place, Vec3::ZERO, other, &pose, by.normalize(), self.shape, options).ok()??;
            Some((handle, hit.transform1_by(place)))
        });
        hits.min_by(|(_, a), (_, b)| a.time_of_impact.total_cmp(&b.time_of_impact))
    }

    fn pose(&self, at: Vec3) -> Pose {
        Pose::from_translation(at) * self.start
    }

    fn padding(&self) -> f32 {
        self.settings.padding.max(MIN_PADDING)
    }

    fn is_walkable(&self, normal: Vec3) -> bool {
        normal.y >= (self.settings.max_slope_angle.to_radians() + SLOPE_SLACK).cos().max(0.01)
    }
}

/// The part of a box that is near the character. Casts lose precision with size, and floors and walls are large.
fn crop(collider: &Collider, near: &Aabb) -> Option<(Pose, Cuboid)> {
    let whole = collider.shape().as_cuboid()?.local_aabb();
    let part = near.transform_by(&collider.position().inverse()).intersection(&whole)?;
    Some((*collider.position() * Pose::from_translation(part.center()), Cuboid::new(part.half_extents())))
}

/// Turns a move along a surface, or along the crease between that and the `earlier` one, which it replaces.
fn deflect(by: Vec3, normal: Vec3, earlier: &mut Option<Vec3>) -> Vec3 {
    let along = by - normal * by.dot(normal).min(0.0);
    match earlier.replace(normal) {
        Some(earlier) if along.dot(earlier) < 0.0 && earlier.dot(normal) < 0.99 => {
            by.project_onto_normalized(earlier.cross(normal).normalize_or(Vec3::Y))
        }
        _ => along,
    }
}
