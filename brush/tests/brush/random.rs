//! Seeded random edits, near the origin and 10 km from it. Most cuts are in, or all but in, a plane of the solid.

use glam::{DAffine3, DQuat, DVec3, dvec3};
use maquette_brush::{BrushError, BrushShape, Face, FaceId, Plane, Solid};

use crate::{Brush, area, assert_near, assert_sound, volume};

const SEEDS: u64 = 300;

pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(fastrand::Rng::with_seed(seed))
    }

    pub fn within(&mut self, reach: f64) -> f64 {
        (self.0.f64() * 2.0 - 1.0) * reach
    }

    pub fn point(&mut self, reach: f64) -> DVec3 {
        dvec3(self.within(reach), self.within(reach), self.within(reach))
    }

    /// Nothing, or anything from a rounding error to a centimetre.
    fn hair(&mut self) -> f64 {
        if self.0.u8(..5) == 0 { 0.0 } else { 10f64.powf(-2.0 - 11.0 * self.0.f64()) }
    }

    fn nudge(&mut self) -> DVec3 {
        let hair = self.hair();
        self.point(hair)
    }

    /// One about the origin, a few metres across.
    pub fn shape(&mut self) -> Brush {
        let shapes = [BrushShape::Box, BrushShape::Wedge, BrushShape::Cylinder { sides: self.0.u32(3..14) }];
        let half = self.point(1.0) + 1.25;
        shapes[self.0.usize(..3)].solids(-half, half, 'a').unwrap().remove(0)
    }

    pub fn placement(&mut self) -> DAffine3 {
        let turn = if self.0.bool() { DQuat::IDENTITY } else { DQuat::from_scaled_axis(self.point(3.0)) };
        let place = if self.0.bool() { DVec3::ZERO } else { self.point(1.0).signum() * 1e4 + self.point(1.0) };
        DAffine3::from_rotation_translation(turn, place)
    }

    fn solid(&mut self) -> Brush {
        self.shape().transformed(self.placement(), false).unwrap()
    }

    fn vertex(&mut self, solid: &Brush) -> DVec3 {
        solid.vertices()[self.0.usize(..solid.vertices().len())]
    }

    fn face(&mut self, solid: &Brush) -> FaceId {
        solid.faces()[self.0.usize(..solid.faces().len())].id
    }

    /// A plane anywhere through the solid, or within a hair of a face, of three vertices or of one.
    fn plane(&mut self, solid: &Brush) -> Plane {
        let polygon = solid.polygon(self.face(solid)).unwrap();
        let [a, b, c] = [(); 3].map(|()| self.vertex(solid));
        let (point, normal) = match self.0.u8(..5) {
            0 => (solid.center() + self.point(0.3), self.point(1.0)),
            1 => (a, self.point(1.0)),
            2 => (a, (b - a).cross(c - a).normalize_or(DVec3::Y)),
            _ => (polygon.center(), polygon.face().plane.normal),
        };
        Plane::through(point + self.nudge(), normal + self.nudge())
    }

    /// Another shape in the same place, or the solid itself, slid along an edge and turned by a hair.
    fn cutter(&mut self, solid: &Brush) -> Brush {
        let center = DAffine3::from_translation(solid.center());
        if self.0.u8(..3) == 0 {
            let pose = DAffine3::from_rotation_translation(DQuat::from_scaled_axis(self.point(3.0)), self.point(1.5));
            return self.shape().transformed(center * pose, false).unwrap();
        }
        let edges: Vec<_> = solid.edges().collect();
        let [from, to] = edges[self.0.usize(..edges.len())].map(|end| solid.vertices()[end]);
        let slide = (to - from) * f64::from(self.0.u8(..5)) / 4.0 + self.nudge();
        let pose = DAffine3::from_rotation_translation(DQuat::from_scaled_axis(self.nudge()), slide);
        solid.transformed(center * pose * center.inverse(), false).unwrap()
    }
}

/// Runs `check` on a solid for each seed. It says whether the edit was made, and at least `share` of them must be.
fn for_each_solid(share: f64, check: impl Fn(&mut Dice, Brush) -> Result<(), BrushError>) {
    let mut made = 0;
    for seed in 0..SEEDS {
        println!("seed {seed}");
        let mut dice = Dice::new(seed);
        let solid = dice.solid();
        match check(&mut dice, solid) {
            Ok(()) => made += 1,
            Err(error) => assert_eq!(error, BrushError::Sliver),
        }
    }
    assert!(f64::from(made) >= share * SEEDS as f64, "only {made} were made");
}

#[test]
fn the_two_sides_of_cut_after_cut_add_up() {
    for_each_solid(1.0, |dice, mut solid| {
        for _ in 0..12 {
            let plane = dice.plane(&solid);
            let sides = [plane, plane.flipped()].map(|plane| solid.clip(plane));
            assert!(sides.iter().all(|side| matches!(side, Ok(_) | Err(BrushError::Sliver))), "{sides:?}");
            let slack = if sides.iter().all(Result::is_ok) { 1e-5 } else { 1e-3 };
            let pieces: Vec<Brush> = sides.into_iter().flatten().flatten().collect();
            pieces.iter().for_each(assert_sound);
            let Some(biggest) = pieces.iter().max_by(|a, b| a.volume().total_cmp(&b.volume())) else { break };
            assert_near(volume(&pieces), solid.volume(), slack * area(&solid));
            solid = biggest.clone();
        }
        Ok(())
    });
}

#[test]
fn planes_that_all_but_coincide_still_close() {
    for_each_solid(0.9, |dice, solid| {
        let mut faces = solid.faces().to_vec();
        for id in 100..120 {
            let polygon = solid.polygon(dice.face(&solid))?;
            let plane = Plane::through(polygon.center() + dice.nudge(), polygon.face().plane.normal + dice.nudge());
            faces.push(Face::new(FaceId(id), plane, 'b'));
        }
        let shaved = Solid::new(faces)?;
        assert_sound(&shaved);
        assert_near(shaved.volume(), solid.volume(), 0.03 * area(&solid));
        Ok(())
    });
}

#[test]
fn subtracting_leaves_exactly_what_is_outside_the_cutter() {
    for_each_solid(0.8, |dice, solid| {
        let cutter = dice.cutter(&solid);
        let pieces = solid.subtract(&cutter)?.unwrap_or_else(|| vec![solid.clone()]);
        pieces.iter().for_each(assert_sound);

        let planes = solid.faces().iter().chain(cutter.faces()).map(|face| face.plane);
        let overlap = Solid::new(planes.zip(0..).map(|(plane, id)| Face::new(FaceId(id), plane, 'a')));
        let slack = if overlap == Err(BrushError::Sliver) { 1e-3 } else { 1e-4 };
        let expected = solid.volume() - overlap.map_or(0.0, |overlap| overlap.volume());
        assert_near(volume(&pieces), expected, slack * area(&solid));

        for _ in 0..30 {
            let point = solid.center() + dice.point(2.0);
            let mut faces = pieces.iter().chain([&solid, &cutter]).flat_map(Solid::faces);
            if faces.all(|face| face.plane.height_of(point).abs() > 1e-3) {
                let holders = pieces.iter().filter(|piece| piece.contains(point)).count();
                assert_eq!(holders, usize::from(solid.contains(point) && !cutter.contains(point)));
            }
        }
        Ok(())
    });
}

#[test]
fn the_walls_and_the_room_add_up() {
    for_each_solid(0.98, |dice, solid| {
        let thickness = 0.06 + dice.within(0.05);
        let walls = solid.hollow(thickness)?;
        walls.iter().for_each(assert_sound);
        let mut faces = solid.faces().to_vec();
        for face in &mut faces {
            face.plane.distance -= thickness;
        }
        let room = Solid::new(faces)?;
        assert_near(volume(&walls) + room.volume(), solid.volume(), 1e-5 * area(&solid));
        Ok(())
    });
}

/// Holds that `hull` is the convex hull of `points`: it holds them all, and each face rests on them.
fn assert_hull(hull: &Brush, points: &[DVec3]) {
    assert_sound(hull);
    for face in hull.faces() {
        let highest = points.iter().map(|&point| face.plane.height_of(point)).fold(f64::MIN, f64::max);
        assert_near(highest, 0.0, 2e-5);
    }
    // No corner sticks out in any of these directions.
    for direction in (0..27).map(|index| dvec3((index % 3).into(), (index / 3 % 3).into(), (index / 9).into()) - 1.0) {
        let reach = |points: &[DVec3]| points.iter().map(|point| point.dot(direction)).fold(f64::MIN, f64::max);
        assert_near(reach(hull.vertices()), reach(points), 2e-3);
    }
}

#[test]
fn moving_vertex_after_vertex_gives_their_hull() {
    for_each_solid(0.9, |dice, mut solid| {
        for _ in 0..5 {
            let index = dice.0.usize(..solid.vertices().len());
            let mut points = solid.vertices().to_vec();
            let by = match dice.0.u8(..3) {
                0 => dice.point(1.0),
                1 => dice.nudge(),
                _ => dice.vertex(&solid) - points[index] + dice.nudge(),
            };
            points[index] += by;
            solid = match solid.move_vertices(&[index], by) {
                Err(BrushError::Empty) => return Ok(()),
                moved => moved?,
            };
            assert_hull(&solid, &points);
        }
        Ok(())
    });
}

#[test]
fn joining_gives_the_hull_of_both() {
    for_each_solid(1.0, |dice, solid| {
        let both = [dice.cutter(&solid), solid];
        assert_hull(&Solid::join(&both)?, &[both[0].vertices(), both[1].vertices()].concat());
        Ok(())
    });
}

#[test]
fn an_extrusion_holds_its_area_times_its_height() {
    for_each_solid(1.0, |dice, solid| {
        let (face, distance) = (dice.face(&solid), dice.within(1.0).signum() * (1.0 + dice.within(0.9)));
        let prism = solid.extrude(face, distance)?;
        assert_sound(&prism);
        assert_near(prism.volume(), solid.polygon(face)?.area() * distance.abs(), 1e-6);
        Ok(())
    });
}
