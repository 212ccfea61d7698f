//! Keeping balls apart, at a cost that does not grow with their number.
//!
//! Their centres are kept in cubes whose side is twice the largest diameter. So all that can touch a ball lie in eight cubes.

use foldhash::HashMap;
use glam::{DVec3, I64Vec3, Vec3};

/// Keeps the cubes' numbers in range, however small the balls.
const LEAST_SIDE_METRES: f64 = 1e-3;

pub(super) struct Spacing {
    side: f64,
    /// Indexes `balls`.
    latest_in_cube: HashMap<I64Vec3, u32>,
    balls: Vec<Ball>,
}

struct Ball {
    center: Vec3,
    radius: f32,
    /// The one before it in its cube.
    earlier: Option<u32>,
}

impl Spacing {
    pub fn new(largest_radius: f32) -> Self {
        let side = (f64::from(largest_radius) * 4.0).max(LEAST_SIDE_METRES);
        Self { side, latest_in_cube: HashMap::default(), balls: Vec::new() }
    }

    /// Whether a ball would overlap none that is kept.
    pub fn is_free(&self, center: Vec3, radius: f32) -> bool {
        let lowest = self.cube_of(center.as_dvec3() - self.side / 2.0);
        let cubes = (0..8).map(|bits| lowest.saturating_add(I64Vec3::new(bits & 1, bits >> 1 & 1, bits >> 2)));
        cubes.flat_map(|cube| self.balls_in(cube)).all(|ball| {
            let least = f64::from(radius) + f64::from(ball.radius);
            ball.center.as_dvec3().distance_squared(center.as_dvec3()) >= least * least
        })
    }

    /// One with no size is not kept, since then none has any.
    pub fn keep(&mut self, center: Vec3, radius: f32) {
        if radius > 0.0 {
            let earlier = self.latest_in_cube.insert(self.cube_of(center.as_dvec3()), self.balls.len() as u32);
            self.balls.push(Ball { center, radius, earlier });
        }
    }

    fn balls_in(&self, cube: I64Vec3) -> impl Iterator<Item = &Ball> {
        let ball_at = |index: u32| &self.balls[index as usize];
        let latest = self.latest_in_cube.get(&cube).copied().map(ball_at);
        std::iter::successors(latest, move |ball| ball.earlier.map(ball_at))
    }

    fn cube_of(&self, point: DVec3) -> I64Vec3 {
        (point / self.side).floor().as_i64vec3()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_balls_that_comparing_all_pairs_would() {
        let mut rng = fastrand::Rng::with_seed(5);
        for largest in [0.0, 1e-30, 0.2, 0.7, 1e30] {
            let mut spacing = Spacing::new(largest);
            let mut kept: Vec<(Vec3, f32)> = Vec::new();
            for _ in 0..500 {
                let center = Vec3::from([(); 3].map(|()| rng.f32() * 6.0 - 3.0));
                let radius = largest * (0.1 + 0.9 * rng.f32());
                let is_free = kept.iter().all(|&(other, its_radius)| other.distance(center) >= radius + its_radius);
                assert_eq!(spacing.is_free(center, radius), is_free, "{largest}");
                if is_free {
                    spacing.keep(center, radius);
                    kept.push((center, radius));
                }
            }
        }
    }
}
