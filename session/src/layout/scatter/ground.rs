//! Whole surfaces, from which spots are drawn evenly by their area in the world.
//!
//! Think of all the triangles that are level enough as laid end to end, each as long as its area. A spot is a random
//! place along that line. Only where each mesh ends is kept, since a table of triangles would grow with every copy of a
//! mesh. A batch of places is sorted, and found in one walk over the meshes that it falls in.

use glam::DVec3;
use maquette_scene::components::MeshRenderer;
use maquette_scene::{EntityId, Scene, SceneRead};
use rayon::prelude::*;

use super::Spot;
use crate::edit::landing::tidy;
use crate::layout::dice::Dice;
use crate::triangles::triangles_of;

pub(super) struct Ground<'a> {
    scene: &'a Scene,
    least_up: f64,
    /// In document order. Each has some area.
    stretches: Vec<Stretch>,
}

/// The part of the line that one entity's mesh takes.
struct Stretch {
    id: EntityId,
    start: f64,
    end: f64,
}

/// In world space.
struct Facet {
    corners: [DVec3; 3],
    normal: DVec3,
    area: f64,
}

/// A spot that has yet to be found.
struct Wanted {
    index: usize,
    along: f64,
    dice: Dice,
}

impl<'a> Ground<'a> {
    /// The surfaces of entities that are in document order, unless none has a normal whose Y is at least `least_up`.
    pub fn of(scene: &'a Scene, shown: Vec<EntityId>, least_up: f64) -> Option<Self> {
        // Each sum is made by one thread, so their number does not sway the rounding.
        let area_of = |&id: &EntityId| facets(scene, id, least_up).map(|facet| facet.area).sum::<f64>();
        let areas: Vec<f64> = shown.par_iter().map(area_of).collect();

        let mut stretches = Vec::new();
        let mut start = 0.0;
        for (id, area) in shown.into_iter().zip(areas).filter(|&(_, area)| area > 0.0) {
            stretches.push(Stretch { id, start, end: start + area });
            start += area;
        }
        (!stretches.is_empty()).then_some(Self { scene, least_up, stretches })
    }

    /// A spot for each of the dice.
    pub fn spots(&self, dice: impl Iterator<Item = Dice>) -> Vec<Spot> {
        let last = self.stretches.len() - 1;
        let throw = |(index, mut dice): (usize, Dice)| {
            let along = dice.fraction() * self.stretches[last].end;
            Wanted { index, along, dice }
        };
        let mut wanted = Vec::from_iter(dice.enumerate().map(throw));
        wanted.sort_unstable_by(|a, b| a.along.total_cmp(&b.along));

        let mut spots = vec![Spot::default(); wanted.len()];
        let mut wanted = wanted.into_iter().peekable();
        while let Some(next) = wanted.peek() {
            let place = self.stretches.partition_point(|stretch| stretch.end <= next.along).min(last);
            let Stretch { id, start, end } = self.stretches[place];
            let mut facets = facets(self.scene, id, self.least_up);
            let mut facet = facets.next().expect("it has some area");
            let mut covered = facet.area;
            while let Some(Wanted { index, along, dice }) = wanted.next_if(|next| next.along < end || place == last) {
                // Rounding can leave a place just past the last facet, which then takes it.
                while start + covered <= along
                    && let Some(later) = facets.next()
                {
                    covered += later.area;
                    facet = later;
                }
                spots[index] = facet.spot(id, dice);
            }
        }
        spots
    }
}

impl Facet {
    fn spot(&self, id: EntityId, mut dice: Dice) -> Spot {
        let [a, b, c] = self.corners;
        let mut shares = [dice.fraction(), dice.fraction()];
        // They choose a point of a parallelogram, whose far half is folded back onto the triangle.
        if shares[0] + shares[1] > 1.0 {
            shares = shares.map(|share| 1.0 - share);
        }
        let point = a + (b - a) * shares[0] + (c - a) * shares[1];
        Spot { point: tidy(point.as_vec3()), normal: self.normal, entity: Some(id) }
    }
}

/// The triangles of an entity's mesh that are level enough, in the mesh's order.
fn facets(scene: &Scene, id: EntityId, least_up: f64) -> impl Iterator<Item = Facet> {
    let world_from_mesh = scene.world(id).as_daffine3();
    // A mirror turns triangles inside out.
    let winding = world_from_mesh.matrix3.determinant().signum();
    scene.get::<MeshRenderer>(id).into_iter().flat_map(move |renderer| {
        let mesh = scene.assets().mesh_or_placeholder(renderer.mesh);
        mesh.parts.iter().flat_map(move |part| {
            let material = renderer.material.or(part.material).and_then(|id| scene.assets().material(id));
            let is_two_sided = material.is_some_and(|material| material.double_sided);
            triangles_of(mesh, part).iter().filter_map(move |triangle| {
                let corners =
                    triangle.map(|vertex| world_from_mesh.transform_point3(mesh.positions[vertex as usize].as_dvec3()));
                let across = (corners[1] - corners[0]).cross(corners[2] - corners[0]) * winding;
                let mut normal = across.try_normalize()?;
                if is_two_sided && normal.y < 0.0 {
                    normal = -normal;
                }
                (normal.y >= least_up).then(|| Facet { corners, normal, area: across.length() / 2.0 })
            })
        })
    })
}
