//! What solids promise, by example and on seeded random edits.

mod editing;
mod mapping;
mod random;

use std::collections::BTreeSet;

use glam::DVec3;
use maquette_brush::{Face, MIN_THICKNESS, Solid};

/// A material is a letter.
type Brush = Solid<char>;

fn cuboid(min: [f64; 3], max: [f64; 3]) -> Brush {
    Solid::cuboid(min.into(), max.into(), 'a').unwrap()
}

fn volume(solids: &[Brush]) -> f64 {
    solids.iter().map(Solid::volume).sum()
}

fn area(solid: &Brush) -> f64 {
    solid.polygons().map(|polygon| polygon.area()).sum()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

/// Holds that the solid is closed, convex and no sliver, and that it comes back from text exactly.
#[track_caller]
fn assert_sound(solid: &Brush) {
    let mut edges = BTreeSet::new();
    let mut outward = DVec3::ZERO;
    for polygon in solid.polygons() {
        let (plane, indices) = (polygon.face().plane, polygon.indices());
        for (index, &from) in indices.iter().enumerate() {
            assert!(edges.insert([from, indices[(index + 1) % indices.len()]]), "an edge is used twice");
        }
        assert!(polygon.area() > 0.0 && polygon.center().is_finite());
        assert!(polygon.corners().all(|corner| plane.height_of(corner).abs() < 5e-5), "a face is bent");
        let heights: Vec<f64> = solid.vertices().iter().map(|&vertex| plane.height_of(vertex)).collect();
        assert!(heights.iter().all(|&height| height < 5e-5), "it is not convex");
        assert!(heights.iter().any(|&height| height < -0.98 * MIN_THICKNESS), "it is a sliver");
        outward += plane.normal * polygon.area();
    }
    assert!(edges.iter().all(|&[from, to]| edges.contains(&[to, from])), "it is open");
    assert_eq!(solid.vertices().len() + solid.faces().len(), solid.edges().count() + 2);
    let [min, max] = solid.bounds();
    assert!(outward.length() < 1e-4 * min.distance(max), "its faces don't balance");
    assert!(solid.volume() > 0.0 && solid.contains(solid.center()));

    let text = serde_json::to_string(solid.faces()).unwrap();
    let faces: Vec<Face<char>> = serde_json::from_str(&text).unwrap();
    assert_eq!(&Solid::new(faces.into_iter().rev()).unwrap(), solid);
}
