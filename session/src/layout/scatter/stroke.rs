//! A stroke of the scatter brush: a row of *dabs*, each of which fills a ball with props.
//!
//! The seed fixes lines all through the world: one in each square of a lattice, for each direction along each axis. A
//! dab casts a ray down each line that crosses its ball, and a prop may stand where that meets a surface. So the props
//! don't depend on how fast the pointer moved, and going over a place again adds none.
//!
//! A slope meets fewer upright lines for its area than a floor does. So a surface only takes the lines of the axis that
//! it faces most, and of those a share that makes up for its slant.

use foldhash::HashSet;
use glam::{I64Vec2, Vec2, Vec3};
use maquette_assets::Aabb;
use maquette_history::Operation;
use maquette_scene::{EntityId, Scene, SceneRead, Uuid};
use maquette_viewport::Ray;

use super::spacing::Spacing;
use super::{Prop, Recipe, Spot};
use crate::edit::landing::tidy;
use crate::edit::numbering::Numbering;
use crate::layout::LayoutError;
use crate::layout::dice::Dice;
use crate::layout::piece::instances;
use crate::{EditorSession, SessionError, SurfacePoint};

const DIRECTIONS: [Vec3; 6] = [Vec3::NEG_Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::Y];
/// Past this a dab would hold up the window.
const MOST_PROPS_IN_A_DAB: u32 = 10_000;
/// The least that a surface can face the axis that it faces most: one over the root of three.
const LEAST_FACING: f32 = 0.577_350_26;
/// Props that are nearer than this are in the same place, whatever the spacing.
const SAME_PLACE_METRES: f32 = 0.01;
/// How far from its surface a dab looks round, so that it sees over bumps.
const EYE_HEIGHT_METRES: f32 = 1.0;
/// What lies this near in front of a spot does not hide it.
const SIGHT_SLACK_METRES: f32 = 0.25;

/// One of the six directions along the axes, and a square of its lattice.
type Line = (usize, I64Vec2);

pub(crate) struct ScatterStroke {
    recipe: Recipe,
    radius: f32,
    /// The side of a lattice's square.
    pitch: f32,
    /// The lines that have had their chance.
    spent: HashSet<Line>,
    numbering: Numbering,
}

impl ScatterStroke {
    /// `density` is in props for each square metre.
    pub fn new(recipe: Recipe, radius: f32, density: f32) -> Result<Self, LayoutError> {
        if std::f32::consts::PI * radius * radius * density > MOST_PROPS_IN_A_DAB as f32 {
            return Err(LayoutError::BrushTooFull(MOST_PROPS_IN_A_DAB));
        }
        let pitch = (LEAST_FACING / density).sqrt();
        Ok(Self { recipe, radius, pitch, spent: HashSet::default(), numbering: Numbering::default() })
    }

    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// The operation that adds the props of some dabs, and how many those are.
    pub fn dab(
        &mut self,
        session: &mut EditorSession,
        centers: &[SurfacePoint],
    ) -> Result<(Operation, usize), SessionError> {
        let Self { recipe, radius, pitch, spent, numbering } = self;
        // These are not in the scene yet, so they need keeping apart here.
        let largest = recipe.largest_room();
        let mut fresh = Spacing::new(largest);
        let mut props = Vec::new();
        for &center in centers {
            let dab = Dab { recipe, center, radius: *radius, pitch: *pitch };
            for line in dab.lines() {
                if spent.contains(&line) {
                    continue;
                }
                // A line that misses this ball may yet meet the next.
                let Some((spot, dice)) = dab.spot_on(session, line) else { continue };
                spent.insert(line);
                let Some(prop) = dab.prop_for(session, line, spot, dice) else { continue };
                let room = recipe.room_of(prop, largest);
                if fresh.is_free(spot.point, room) {
                    fresh.keep(spot.point, room);
                    props.push(recipe.stand(prop, spot));
                }
            }
        }
        let count = props.len();
        let record = instances(session.scene(), props, Some(numbering))?;
        Ok((Operation::Batch { label: "Scatter".to_owned(), operations: vec![Operation::Add(record)] }, count))
    }

    /// The recipe's props that the eraser takes in some dabs.
    pub fn erased_by(&self, session: &mut EditorSession, centers: &[SurfacePoint]) -> Vec<Uuid> {
        let mut props = Vec::new();
        for center in centers {
            props.extend(self.recipe.props_near(session, center.point, center.normal, self.radius, self.radius));
        }
        props.retain(|&id| session.is_erasable(id));
        // One that was added below another goes with that.
        session.scene().reduce_to_roots(&mut props);
        props.into_iter().map(|id| session.scene().uuid(id)).collect()
    }
}

struct Dab<'a> {
    recipe: &'a Recipe,
    center: SurfacePoint,
    radius: f32,
    pitch: f32,
}

impl<'a> Dab<'a> {
    /// Those that may cross the ball, in the directions that can meet a surface which is level enough.
    fn lines(&self) -> Vec<Line> {
        // Down comes first, then the four level directions, and last up.
        let directions = match self.recipe.style.max_slope {
            ..45.0 => 1,
            ..125.0 => 5,
            _ => 6,
        };
        let mut lines = Vec::new();
        for direction in 0..directions {
            let [across, along] = lattice_axes(direction);
            let middle = Vec2::new(self.center.point[across], self.center.point[along]);
            let [first, last] = [-self.radius, self.radius].map(|reach| ((middle + reach) / self.pitch).floor());
            let (first, last) = (first.as_i64vec2(), last.as_i64vec2());
            for row in first.y..=last.y {
                lines.extend((first.x..=last.x).map(|column| (direction, I64Vec2::new(column, row))));
            }
        }
        lines
    }

    /// Where a line meets a surface inside the ball, and the line's dice.
    fn spot_on(&self, session: &mut EditorSession, (direction, square): Line) -> Option<(Spot, Dice)> {
        let dice = Dice::new(self.recipe.style.seed).branch(direction as u64);
        let mut dice = dice.branch(square.x as u64).branch(square.y as u64);
        let mut nearest = self.center.point;
        for (axis, index) in lattice_axes(direction).into_iter().zip(square.to_array()) {
            nearest[axis] = ((index as f64 + dice.fraction()) * f64::from(self.pitch)) as f32;
        }
        let half_chord_squared = self.radius * self.radius - nearest.distance_squared(self.center.point);
        if half_chord_squared <= 0.0 {
            return None;
        }
        let half_chord = half_chord_squared.sqrt();
        let ray = Ray { origin: nearest - DIRECTIONS[direction] * half_chord, direction: DIRECTIONS[direction] };
        let mut surface = self.recipe.surface_along(session, ray, half_chord * 2.0);
        // The grid only counts under a brush that is on it, or a stroke along a ledge would rain on the grid below.
        if surface.is_none() && self.center.entity.is_none() && direction == 0 {
            surface = session.grid_along(ray).filter(|grid| grid.point.distance(ray.origin) <= half_chord * 2.0);
        }
        let surface = surface.filter(|surface| self.is_in_sight(session, surface.point))?;
        let normal = surface.normal.as_dvec3().normalize();
        Some((Spot { point: tidy(surface.point), normal, entity: surface.entity }, dice))
    }

    /// Keeps the brush from reaching through a wall, or into one.
    fn is_in_sight(&self, session: &mut EditorSession, point: Vec3) -> bool {
        let eye = self.center.point + self.center.normal * EYE_HEIGHT_METRES.min(self.radius);
        let Some(direction) = (point - eye).try_normalize() else { return true };
        let reach = eye.distance(point) - SIGHT_SLACK_METRES;
        // The spot's own floor faces the same way as the brush's, and a wall does not.
        let obstacle = self.recipe.surface_along(session, Ray { origin: eye, direction }, eye.distance(point));
        obstacle.is_none_or(|obstacle| {
            obstacle.point.distance(eye) > reach && obstacle.normal.dot(self.center.normal) > LEAST_FACING
                || obstacle.point.distance(point) < SAME_PLACE_METRES
        })
    }

    /// The prop that a line gives, if the surface takes one there.
    fn prop_for(
        &self,
        session: &mut EditorSession,
        (direction, _): Line,
        spot: Spot,
        mut dice: Dice,
    ) -> Option<Prop<'a>> {
        let normal = spot.normal.as_vec3();
        let facing = -normal.dot(DIRECTIONS[direction]);
        // Y is first, so that it wins a tie.
        let faced_most = [1, 0, 2][Vec3::new(normal.y.abs() + 1e-4, normal.x.abs(), normal.z.abs()).max_position()];
        let is_taken = DIRECTIONS[direction][faced_most] != 0.0 && (dice.fraction() as f32) * facing < LEAST_FACING;
        if !is_taken || spot.normal.y < self.recipe.style.least_up() {
            return None;
        }
        let (up, spacing) = (self.recipe.up_at(spot).as_vec3(), self.recipe.style.spacing.max(SAME_PLACE_METRES));
        if !self.recipe.props_near(session, spot.point, up, spacing, spacing).is_empty() {
            return None;
        }
        // The search for near props has brought the surfaces up to date.
        let (scene, surfaces) = (session.document.scene(), session.followers.surfaces_mut());
        let prop = self.recipe.roll(dice);
        (!self.recipe.style.keep_clear || prop.is_clear_at(spot, scene, surfaces)).then_some(prop)
    }
}

/// The two axes that are square to a direction.
fn lattice_axes(direction: usize) -> [usize; 2] {
    let axis = DIRECTIONS[direction].abs().max_position();
    [(axis + 1) % 3, (axis + 2) % 3]
}

impl Recipe {
    fn has_prop(&self, scene: &Scene, root: EntityId) -> bool {
        scene.prefab_of(root).is_some_and(|prefab| self.pieces.iter().any(|(piece, _)| piece.prefab.id() == prefab))
    }

    /// The first surface within `reach` along a ray that is not of the recipe's own props, which never pile up.
    pub fn surface_along(&self, session: &mut EditorSession, ray: Ray, reach: f32) -> Option<SurfacePoint> {
        let mut passed = HashSet::default();
        loop {
            let surface = session.surface_along(ray, |id| passed.contains(&id))?;
            if surface.point.distance(ray.origin) > reach {
                return None;
            }
            let scene = session.scene();
            match surface.entity.and_then(|id| scene.instance_of(id)).filter(|&root| self.has_prop(scene, root)) {
                Some(prop) => passed.insert(prop),
                None => return Some(surface),
            };
        }
    }

    /// The recipe's props that stand in a cylinder round a point, which reaches `height` both ways along `up`.
    fn props_near(
        &self,
        session: &mut EditorSession,
        point: Vec3,
        up: Vec3,
        radius: f32,
        height: f32,
    ) -> Vec<EntityId> {
        // A prop's origin need not be at its foot.
        let lifts = self.pieces.iter().map(|(piece, _)| piece.bounds.min.y.abs() * self.style.scale[1]);
        let height = height + lifts.fold(0.0, f32::max) + self.style.sink.abs();
        let reach = up.abs() * height + radius;
        let mut props = session.instances_within(Aabb { min: point - reach, max: point + reach });
        let scene = session.scene();
        props.retain(|&root| {
            let offset = Vec3::from(scene.world(root).translation) - point;
            let is_inside = offset.reject_from_normalized(up).length() < radius && offset.dot(up).abs() <= height;
            is_inside && self.has_prop(scene, root)
        });
        props
    }
}
