//! The `export` suite: writing a level as `.glb`, beside a tenth of it, again after one edit, and for each engine.
//!
//! All of the level grows with its size. Of every ten entities one is a group, two are brushes of shapes of their own,
//! and seven are props with colliders and properties. Every thousand bring another mesh, with an image to compress.
//! Nearly all of that level's time goes on its entities, which are written anew each time. So what an export saves by
//! reusing meshes and images is measured on a gallery: few entities, and a large image for every ten.

use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use maquette_assets::{AssetId, ColorSpace, Image, Material, Mesh, MeshData, Primitive, Sampler, Texture, TextureSlot};
use maquette_interchange::{Engine, ExportOptions, Formats, Progress};
use maquette_scene::brush::BrushSolid;
use maquette_scene::components::{Brush, Collider, MeshRenderer, Properties};
use maquette_scene::{Place, Scene, SceneRead, Transform};

use crate::measure::{Report, middle_of, timed};
use crate::{Result, ensure};

const RUNS: usize = 3;

/// How much of a level is meshes and images.
#[derive(Clone, Copy)]
struct Furnishing {
    groups_for_a_model: usize,
    image_side: u32,
}

const TOWN: Furnishing = Furnishing { groups_for_a_model: 100, image_side: 256 };
const GALLERY: Furnishing = Furnishing { groups_for_a_model: 1, image_side: 1024 };

pub fn run(entities: usize) -> Result {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("level.glb");
    let groups = (entities / 10).max(10);
    let report = Report { suite: "export", entities: groups * 10 };

    let mut small = level(groups / 10, TOWN)?;
    let [tenth, _] = time_exports(&mut small, &path)?;
    let mut scene = level(groups, TOWN)?;
    let [whole, after_edit] = time_exports(&mut scene, &path)?;
    report.figure("tenth", tenth, "ms");
    report.figure("whole", whole, "ms");
    report.figure("whole_over_tenth", whole / tenth, "times");
    report.figure("after_one_edit", after_edit, "ms");
    report.figure("file_size", path.metadata()?.len() as f64 / f64::from(1 << 20), "MiB");

    let back = report.once("open", || Ok(Formats::new().open(&path, scene.registry(), &Progress::new())?))?;
    let is_back = |id| back.scene.find(scene.uuid(id)).is_some_and(|it| back.scene.get::<Brush>(it) == scene.get(id));
    ensure(back.scene.len() == scene.len() && scene.entities().all(is_back), "the export is not the level")?;

    for (name, engine, merge_brushes) in
        [("bevy", Engine::Bevy, false), ("godot", Engine::Godot, false), ("godot_merged", Engine::Godot, true)]
    {
        let mut options = ExportOptions::default();
        options.engine = Some(engine);
        options.merge_brushes = merge_brushes;
        let time = |scene: &Scene| timed(|| Ok(Formats::new().export(scene, &path, &options, &Progress::new())?));
        let ((_, tenth), (_, whole)) = (time(&small)?, time(&scene)?);
        report.figure(name, whole, "ms");
        report.figure(&format!("{name}_over_tenth"), whole / tenth, "times");
    }
    report.peak_memory();

    let [whole, after_edit] = time_exports(&mut level((groups / 200).clamp(1, 100), GALLERY)?, &path)?;
    report.figure("gallery_whole", whole, "ms");
    report.figure("gallery_after_one_edit", after_edit, "ms");
    Ok(())
}

/// The times of a first export, and of the next once a brush has been reshaped.
fn time_exports(scene: &mut Scene, path: &Path) -> Result<[f64; 2]> {
    let wall = scene.entities().find(|&id| scene.has::<Brush>(id)).ok_or("the level has no brush")?;
    let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
    for run in 0..RUNS {
        let formats = Formats::new();
        let export = |scene: &Scene| -> Result<f64> {
            let (warnings, time) = timed(|| Ok(formats.write(scene, path, &Progress::new())?))?;
            ensure(warnings.is_empty(), "the export left something out")?;
            Ok(time)
        };
        firsts.push(export(scene)?);
        scene.insert(wall, block(DVec3::splat(0.25 + run as f64))?)?;
        scene.propagate();
        seconds.push(export(scene)?);
    }
    Ok([middle_of(firsts), middle_of(seconds)])
}

fn level(groups: usize, furnishing: Furnishing) -> Result<Scene> {
    let (mut scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(1));
    let mut model = AssetId::NIL;
    for number in 0..groups {
        if number % furnishing.groups_for_a_model == 0 {
            model = add_model(&mut scene, furnishing.image_side, &mut random)?;
        }
        let place = Vec3::new(random.f32(), 0.0, random.f32()) * 1000.0;
        let group = scene.create_at(Place::ROOT, &format!("Room {number}"), Transform::at(place))?;
        for _ in 0..2 {
            let wall = scene.create_at(Place::under(group), "Wall", Transform::IDENTITY)?;
            scene.insert(wall, block(DVec3::new(random.f64(), random.f64(), random.f64()) * 4.0 + 0.2)?)?;
        }
        for _ in 0..7 {
            let pose = Transform::at(Vec3::X * random.f32() * 8.0).with_rotation(Vec3::Y * random.f32() * 360.0);
            let prop = scene.create_at(Place::under(group), "Prop", pose)?;
            scene.insert(prop, MeshRenderer::new(model))?;
            scene.insert(prop, Collider::default())?;
            scene.insert(prop, Properties::from_iter([("health", random.u32(1..100))]))?;
        }
    }
    scene.propagate();
    Ok(scene)
}

fn block(size: DVec3) -> Result<Brush> {
    Ok(Brush::placed(BrushSolid::cuboid(DVec3::ZERO, size, AssetId::GRID_MATERIAL)?).1)
}

/// A textured mesh. Its image came from no PNG or JPEG file, as those of WebP, TGA and WAD files don't.
fn add_model(scene: &mut Scene, side: u32, random: &mut fastrand::Rng) -> Result<AssetId> {
    let [texture, material, mesh] = [(); 3].map(|()| AssetId::random());
    let assets = scene.assets_mut();
    let pixels = (0..side * side).flat_map(|_| [random.u8(100..120), 90, 80, 255]).collect();
    let image = Image::new(side, side, pixels, None).ok_or("the image has the wrong size")?;
    assets.insert(texture, "Paint", None, Texture::new(Arc::new(image), Sampler::default(), ColorSpace::Srgb));
    let painted = Material { base_color_texture: Some(TextureSlot::new(texture)), ..Material::default() };
    assets.insert(material, "Paint", None, painted);
    let mut data = MeshData::clone(assets.mesh_or_placeholder(Primitive::Torus.id()));
    data.parts[0].material = Some(material);
    assets.insert(mesh, "Prop", None, Mesh::new(data)?);
    Ok(mesh)
}
