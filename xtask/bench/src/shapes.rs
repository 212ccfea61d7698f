//! Scenes other than the city, each chosen to be hard on some part of the editor.

use glam::{Vec3, vec3};
use maquette_scene::components::{MeshRenderer, PointLight};
use maquette_scene::{EntityId, Place, Scene, SceneRead, Transform};

use crate::Result;
use crate::city::City;

const CHAIN: usize = 1000;
const SPACING: f32 = 2.0;

/// The shape of the forest. Whatever the shape, the cases treat its [`City::roots`] as blocks.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Shape {
    /// Blocks of a root, 9 children and 90 grandchildren
    #[default]
    City,
    /// Nothing but roots
    Roots,
    /// One parent of all the rest
    Children,
    /// Chains 1,000 deep
    Chains,
    /// The city after a random reparent or delete for every tenth entity
    Churned,
    /// Roots that are by turns a point light and an empty
    Lights,
}

impl Shape {
    pub fn build(self, scene: &mut Scene, entities: usize, mesh: Option<MeshRenderer>) -> Result<City> {
        let width = match self {
            Self::City | Self::Churned => City::build(scene, entities, mesh)?.width,
            Self::Roots => scatter(scene, entities, mesh, |_, _| None)?,
            Self::Children => scatter(scene, entities, mesh, |_, earlier| earlier.first().copied())?,
            Self::Chains => {
                scatter(scene, entities, mesh, |index, earlier| earlier.last().copied().filter(|_| index % CHAIN > 0))?
            }
            Self::Lights => scatter(scene, entities, None, |_, _| None)?,
        };
        match self {
            Self::Churned => churn(scene, entities / 10)?,
            Self::Lights => {
                let lit = Vec::from_iter(scene.roots().step_by(2));
                lit.into_iter().try_for_each(|id| scene.insert(id, PointLight::default()))?;
            }
            _ => {}
        }
        Ok(City { roots: self.blocks(scene), width })
    }

    /// What the cases move, duplicate and delete.
    pub fn blocks(self, scene: &Scene) -> Vec<EntityId> {
        match self {
            Self::Children => scene.roots().flat_map(|parent| scene.children(parent)).collect(),
            _ => scene.roots().collect(),
        }
    }
}

/// Lays entities out on a square grid, each under the earlier one that `parent_of` names, and returns the grid's width.
fn scatter(
    scene: &mut Scene,
    entities: usize,
    mesh: Option<MeshRenderer>,
    parent_of: impl Fn(usize, &[EntityId]) -> Option<EntityId>,
) -> Result<f32> {
    let side = (entities as f32).sqrt().ceil() as usize;
    let spot = |index: usize| vec3((index % side) as f32, 0.0, (index / side) as f32) * SPACING;
    let mut ids = Vec::with_capacity(entities);
    for index in 0..entities {
        let parent = parent_of(index, &ids);
        let position = spot(index) - parent.map_or(Vec3::ZERO, |parent| spot(parent.index()));
        let place = Place { parent, before: None };
        let id = scene.create_at(place, &format!("Cube {}", index + 1), Transform::at(position))?;
        mesh.map_or(Ok(()), |mesh| scene.insert(id, mesh))?;
        ids.push(id);
    }
    Ok(side as f32 * SPACING)
}

fn churn(scene: &mut Scene, edits: usize) -> Result {
    let mut random = fastrand::Rng::with_seed(1);
    let mut anyone = |scene: &Scene| loop {
        if let Some(id) = scene.entity_at(random.u32(..scene.slot_count())) {
            return id;
        }
    };
    for edit in 0..edits {
        let (id, parent) = (anyone(scene), anyone(scene));
        if edit % 2 == 0 {
            scene.destroy(id)?;
        } else if scene.check_reorder(id, Place::under(parent)).is_ok() {
            scene.set_parent(id, Some(parent))?;
        }
    }
    Ok(())
}
