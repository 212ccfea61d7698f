//! What the `frame` suite draws, and from where.

use std::path::Path;

use glam::{Quat, Vec3, vec3};
use maquette_assets::{AlphaMode, AssetId, Material, Primitive};
use maquette_interchange::{Model, Progress};
use maquette_scene::components::{DirectionalLight, MeshRenderer, PointLight};
use maquette_scene::{EntityId, Place, Scene, SceneRead, Transform};

use crate::city::City;
use crate::shapes::Shape;
use crate::{Result, ensure};

/// The side of a plot, in metres.
const PLOT: f32 = 4.0;
const PLOTS_BETWEEN_STREETS: usize = 8;
const EYE_HEIGHT: f32 = 1.7;

/// A scene's blocks, and the camera's first place.
pub struct Set {
    pub city: City,
    pub eye: Vec3,
    pub target: Vec3,
    shadow_distance: f32,
}

impl Set {
    /// Cubes, all in view.
    pub fn cubes(scene: &mut Scene, entities: usize, shape: Shape) -> Result<Self> {
        let city = shape.build(scene, entities, Some(MeshRenderer::default()))?;
        // The other shapes have a corner at the origin.
        let is_centred = matches!(shape, Shape::City | Shape::Churned);
        let target = if is_centred { Vec3::ZERO } else { vec3(0.5, 0.0, 0.5) * city.width };
        Ok(Self::from_above(city, target))
    }

    /// Point lights and empties by turns, over a floor that the lights fall on, all in view.
    pub fn icons(scene: &mut Scene, entities: usize) -> Result<Self> {
        let city = lay_out(scene, entities, |scene, index, at| {
            let id = scene.create_at(Place::ROOT, "Marker", Transform::at(at + Vec3::Y))?;
            if index % 2 == 0 {
                scene.insert(id, lamp(index, 1.5 * PLOT))?;
            }
            Ok(id)
        })?;
        Ok(Self::from_above(city, Vec3::ZERO))
    }

    /// The models of a folder, chosen and turned at random, seen along a street.
    pub fn street(scene: &mut Scene, instances: usize, folder: &Path) -> Result<Self> {
        let listing = folder.read_dir().map_err(|error| format!("{}: {error}", folder.display()))?;
        let mut paths = Vec::from_iter(listing.flatten().map(|entry| entry.path()));
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "glb" || extension == "gltf"));
        paths.sort();
        ensure(!paths.is_empty(), "the folder has no .glb or .gltf file")?;
        let models = paths.iter().map(|path| Ok(Model::load(path, &Progress::default())?));
        let (models, mut random) = (models.collect::<Result<Vec<_>>>()?, fastrand::Rng::with_seed(1));

        let city = lay_out(scene, instances, |scene, _, at| {
            let mut entities = models[random.usize(..models.len())].instantiate(scene.assets_mut());
            entities.set_transform(0, Transform::at(at).with_rotation(Vec3::Y * 90.0 * f32::from(random.u8(..4))))?;
            Ok(scene.restore(&entities)?[0])
        })?;
        let (eye, shadow_distance) = (Vec3::Y * EYE_HEIGHT, DirectionalLight::default().shadow_distance);
        Ok(Self { city, eye, target: eye + vec3(2.0, 0.0, -20.0), shadow_distance })
    }

    /// Adds the sun, and point lights round the camera's target, one to every four plots.
    pub fn light(&self, scene: &mut Scene, cast_shadows: bool, point_lights: usize, lamp_shadows: bool) -> Result {
        let (shining, light) = sun(cast_shadows, self.shadow_distance);
        let sun = scene.create_at(Place::ROOT, "Sun", shining)?;
        scene.insert(sun, light)?;

        let (side, mut random) = ((point_lights as f32).sqrt() * 2.0 * PLOT, fastrand::Rng::with_seed(2));
        for index in 0..point_lights {
            let at = self.target + vec3((random.f32() - 0.5) * side, 2.0, (random.f32() - 0.5) * side);
            let id = scene.create_at(Place::ROOT, "Lamp", Transform::at(at))?;
            let mut light = lamp(index, PointLight::default().range);
            light.cast_shadows = lamp_shadows;
            scene.insert(id, light)?;
        }
        Ok(())
    }

    /// Adds a lake with panes in it. The more there are, the smaller they are, and from 1,000 up they cross.
    pub fn flood(&self, scene: &mut Scene, panes: usize, has_glass: bool) -> Result {
        let materials = Vec::from_iter((0..8).map(|index| {
            let id = AssetId::random();
            scene.assets_mut().insert(id, "Pane", None, pane_material(index, has_glass && index % 2 == 1));
            id
        }));
        let (width, middle) = (self.city.width, self.target.with_y(0.0));
        let lake = scene.create_at(Place::ROOT, "Lake", Transform::at(middle).with_scale(Vec3::splat(width)))?;
        scene.insert(lake, MeshRenderer::new(Primitive::Plane.id()).with_material(materials[0]))?;

        let (side, mut random) = (3.0 * width / (panes.max(1000) as f32).sqrt(), fastrand::Rng::with_seed(3));
        for index in 0..panes {
            let at = middle + vec3(random.f32() - 0.5, 0.0, random.f32() - 0.5) * width;
            let place = Transform::at(at).with_rotation(Vec3::Y * 360.0 * random.f32());
            let id = scene.create_at(Place::ROOT, "Pane", place.with_scale(vec3(1.0, 1.0, 0.02) * side))?;
            scene.insert(id, MeshRenderer::new(Primitive::Cube.id()).with_material(materials[index % 8]))?;
        }
        Ok(())
    }

    fn from_above(city: City, target: Vec3) -> Self {
        Self { eye: target + vec3(0.0, 0.9, 1.1) * city.width, target, shadow_distance: 2.5 * city.width, city }
    }
}

pub fn sun(cast_shadows: bool, shadow_distance: f32) -> (Transform, DirectionalLight) {
    let shining = Transform::IDENTITY.with_quat(Quat::from_rotation_arc(Vec3::Z, vec3(1.0, 2.0, 0.5).normalize()));
    let mut light = DirectionalLight::default();
    (light.cast_shadows, light.shadow_distance) = (cast_shadows, shadow_distance);
    (shining, light)
}

fn pane_material(index: usize, is_glass: bool) -> Material {
    let color = Vec3::AXES[index % 3] * 0.5 + 0.5;
    let plain = Material { metallic: 0.0, roughness: 0.3, double_sided: true, ..Material::default() };
    if is_glass {
        Material { base_color: color.extend(1.0).into(), transmission: 1.0, thickness: 1.0, ..plain }
    } else {
        Material { base_color: color.extend(0.3).into(), alpha_mode: AlphaMode::Blend, ..plain }
    }
}

fn lamp(index: usize, range: f32) -> PointLight {
    let mut light = PointLight::default();
    (light.color, light.range) = (Vec3::AXES[index % 3] * 0.7 + 0.3, range);
    light
}

/// Puts one thing on each plot of a square grid with a floor. Streets run along Z, one of them through the origin.
fn lay_out(
    scene: &mut Scene,
    count: usize,
    mut add: impl FnMut(&mut Scene, usize, Vec3) -> Result<EntityId>,
) -> Result<City> {
    let side = (count as f32).sqrt().ceil() as usize;
    let spot = |index: usize| {
        let [column, row] = [index % side, index / side].map(|step| step as isize - side as isize / 2);
        let streets = column.div_euclid(PLOTS_BETWEEN_STREETS as isize) + 1;
        vec3((column + streets) as f32, 0.0, row as f32) * PLOT
    };
    let roots = (0..count).map(|index| add(scene, index, spot(index))).collect::<Result<Vec<_>>>()?;
    let width = 2.0 * (scene.transform(roots[side - 1]).position.x + PLOT);
    let floor = scene.create_at(Place::ROOT, "Floor", Transform::at(Vec3::Y * -0.2).with_scale(Vec3::splat(width)))?;
    scene.insert(floor, MeshRenderer::new(Primitive::Plane.id()))?;
    Ok(City { roots, width })
}
