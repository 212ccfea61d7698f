//! Keeping points apart, at a cost that does not grow with their number.
//!
//! The points are kept in cubes whose side is twice the spacing. So all that can be too near a point lie in eight cubes.

use foldhash::HashMap;
use glam::{DVec3, I64Vec3, Vec3};

/// Keeps the cubes' numbers in range, however small the spacing.
const LEAST_SIDE_METRES: f64 = 1e-3;

pub(super) struct Spacing {
    metres: f64,
    side: f64,
    /// Indexes `points`.
    latest_in_cube: HashMap<I64Vec3, u32>,
    /// Each with the one before it in its cube.
    points: Vec<(Vec3, Option<u32>)>,
}

impl Spacing {
    pub fn new(metres: f32) -> Self {
        let metres = f64::from(metres);
        let side = (metres * 2.0).max(LEAST_SIDE_METRES);
        Self { metres, side, latest_in_cube: HashMap::default(), points: Vec::new() }
    }

    /// Keeps a point, unless one that was kept is too near. Says whether it did.
    pub fn claim(&mut self, point: Vec3) -> bool {
        if self.metres == 0.0 {
            return true;
        }
        if self.is_crowded(point.as_dvec3()) {
            return false;
        }
        let earlier = self.latest_in_cube.insert(self.cube_of(point.as_dvec3()), self.points.len() as u32);
        self.points.push((point, earlier));
        true
    }

    fn is_crowded(&self, point: DVec3) -> bool {
        let lowest = self.cube_of(point - self.metres);
        let cubes = (0..8).map(|bits| lowest.saturating_add(I64Vec3::new(bits & 1, bits >> 1 & 1, bits >> 2)));
        let mut near = cubes.flat_map(|cube| self.points_in(cube));
        near.any(|other| other.as_dvec3().distance_squared(point) < self.metres * self.metres)
    }

    fn points_in(&self, cube: I64Vec3) -> impl Iterator<Item = Vec3> {
        let latest = self.latest_in_cube.get(&cube).copied();
        let indices = std::iter::successors(latest, |&index| self.points[index as usize].1);
        indices.map(|index| self.points[index as usize].0)
    }

    fn cube_of(&self, point: DVec3) -> I64Vec3 {
        (point / self.side).floor().as_i64vec3()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_points_that_comparing_all_pairs_would() {
        let mut rng = fastrand::Rng::with_seed(5);
        for metres in [0.0, 1e-30, 0.3, 1.0, 1e30] {
            let mut spacing = Spacing::new(metres);
            let mut kept: Vec<Vec3> = Vec::new();
            for _ in 0..500 {
                let point = Vec3::from([(); 3].map(|()| rng.f32() * 6.0 - 3.0));
                let is_free = kept.iter().all(|other| other.distance(point) >= metres);
                assert_eq!(spacing.claim(point), is_free, "{metres}");
                kept.extend(is_free.then_some(point));
            }
        }
    }
}
