//! The benchmark scene: blocks on a square grid, each a root with nine towers of a base and ten floors.

use glam::{Vec3, vec3};
use maquette_history::Operation;
use maquette_scene::components::MeshRenderer;
use maquette_scene::{EntityId, Place, Scene, SceneRead, Transform};

use crate::Result;

const ENTITIES_PER_BLOCK: usize = 100;
const METRES_PER_BLOCK: f32 = 8.0;
const STOREY: f32 = 1.5;

/// A number of entities that makes whole blocks, and enough of them to reparent between.
pub fn parse_size(text: &str) -> std::result::Result<usize, &'static str> {
    let size = text.replace(['_', ','], "").parse().ok();
    size.filter(|size| size % ENTITIES_PER_BLOCK == 0 && *size >= 3 * ENTITIES_PER_BLOCK)
        .ok_or("give a multiple of 100, from 300 up")
}

pub struct City {
    pub roots: Vec<EntityId>,
    /// The side of the grid, in metres.
    pub width: f32,
}

impl City {
    pub fn build(scene: &mut Scene, entities: usize, mesh: Option<MeshRenderer>) -> Result<Self> {
        let blocks = entities / ENTITIES_PER_BLOCK;
        let side = (blocks as f32).sqrt().ceil() as usize;
        let width = side as f32 * METRES_PER_BLOCK;
        let mut add = |place: Place, position: Vec3| -> Result<EntityId> {
            let id = scene.create_at(place, &format!("Cube {}", scene.len() + 1), Transform::at(position))?;
            mesh.map_or(Ok(()), |mesh| scene.insert(id, mesh))?;
            Ok(id)
        };
        let mut roots = Vec::with_capacity(blocks);
        for block in 0..blocks {
            let [x, z] = [block % side, block / side].map(|step| step as f32 * METRES_PER_BLOCK - width / 2.0);
            let root = add(Place::ROOT, vec3(x, 0.5, z))?;
            for tower in 0..9 {
                let [x, z] = [tower % 3, tower / 3].map(|step| (step - 1) as f32 * 2.0);
                let base = add(Place::under(root), vec3(x, STOREY, z))?;
                for floor in 1..=10 {
                    add(Place::under(base), Vec3::Y * STOREY * floor as f32)?;
                }
            }
            roots.push(root);
        }
        Ok(Self { roots, width })
    }

    pub fn middle(&self) -> EntityId {
        self.roots[self.roots.len() / 2]
    }

    pub fn every(&self, nth: usize) -> Vec<EntityId> {
        self.roots.iter().copied().step_by(nth).collect()
    }

    /// The cases that move things, each with the roots that it turns.
    pub fn moves(&self) -> [(&'static str, Vec<EntityId>); 4] {
        [
            ("idle", vec![]),
            ("move_one", vec![self.middle()]),
            ("move_1pct", self.every(100)),
            ("move_all", self.every(1)),
        ]
    }
}

/// A root's transform in the `run`th run of a case that moves it.
fn turned(scene: &Scene, root: EntityId, run: usize) -> Transform {
    scene.transform(root).with_rotation(Vec3::Y * (0.01 * (run + 1) as f32).to_degrees())
}

pub fn turn(scene: &mut Scene, roots: &[EntityId], run: usize) -> Result {
    Ok(roots.iter().try_for_each(|&root| scene.set_transform(root, turned(scene, root, run)))?)
}

/// [`turn`] as the editor does it.
pub fn turning(scene: &Scene, roots: &[EntityId], run: usize) -> Operation {
    Operation::SetTransforms(roots.iter().map(|&root| (scene.uuid(root), turned(scene, root, run))).collect())
}
