//! A model against the figures that `expected.json` gives for it.

use std::collections::BTreeMap;
use std::path::Path;

use glam::Vec3;
use maquette_animation::Animator;
use maquette_assets::Aabb;
use maquette_scene::components::{Animation, MeshRenderer};
use maquette_scene::{Scene, SceneRead};
use serde::Deserialize;

use crate::{Result, open, reopen};

#[derive(Deserialize)]
pub struct Expected {
    nodes: usize,
    mesh_nodes: usize,
    triangles: Option<usize>,
    aabb: Option<Corners>,
    posed_aabb: Option<Corners>,
    animations: Vec<ExpectedClip>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Corners {
    pub min: Vec3,
    pub max: Vec3,
}

#[derive(Deserialize)]
struct ExpectedClip {
    name: Option<String>,
    duration: f32,
}

pub fn expectations(list: &Path) -> Result<BTreeMap<String, Expected>> {
    serde_json::from_slice(&std::fs::read(list)?).map_err(|error| format!("{}: {error}", list.display()).into())
}

pub fn check(path: &Path, expected: &Expected, out: &Path) -> Result {
    let mut imported = open(path)?;
    let mut saved = reopen(&imported, &out.join("saved.scene.ron"))?;
    let mut exported = reopen(&saved, &out.join("export.glb"))?;
    let stages = [("imported", &mut imported), ("saved", &mut saved), ("exported", &mut exported)];
    let mut first_pose = None;
    for (stage, opened) in stages {
        let mut check = || {
            if let Some(fault) = maquette_interchange::faults(&opened.scene).first() {
                return Err(fault.to_string().into());
            }
            let pose = measure(&mut opened.scene, expected)?;
            compare_bounds("bounds within the first clip", pose, *first_pose.get_or_insert(pose))
        };
        check().map_err(|error| format!("{stage}: {error}"))?;
    }
    Ok(())
}

/// Checks the figures, and returns the bounds part of the way through the first clip.
fn measure(scene: &mut Scene, expected: &Expected) -> Result<Aabb> {
    let (mut mesh_nodes, mut triangles) = (0, 0);
    scene.for_each::<MeshRenderer>(|_, renderer| {
        mesh_nodes += 1;
        triangles += scene.assets().mesh_or_placeholder(renderer.mesh).triangle_count();
    });
    let root = scene.roots().next().ok_or("there is no root")?;
    let clips = scene.get::<Animation>(root).map_or(Vec::new(), |animation| animation.clips.clone());
    for (what, found, wanted) in [
        // The import adds a root, which its export keeps.
        ("nodes", scene.len() - 1, expected.nodes),
        ("mesh nodes", mesh_nodes, expected.mesh_nodes),
        ("triangles", triangles, expected.triangles.unwrap_or(triangles)),
        ("clips", clips.len(), expected.animations.len()),
    ] {
        if found != wanted {
            return Err(format!("{found} {what}, not {wanted}").into());
        }
    }
    for (&id, wanted) in clips.iter().zip(&expected.animations) {
        let (name, duration) =
            (scene.assets().name(id), scene.assets().clip(id).ok_or("a clip is missing")?.duration());
        let is_misnamed = wanted.name.as_deref().is_some_and(|wanted| !wanted.is_empty() && Some(wanted) != name);
        if is_misnamed || (duration - wanted.duration).abs() > 1e-4 {
            return Err(format!("clip {name:?} of {duration} s, not {:?} of {} s", wanted.name, wanted.duration).into());
        }
    }

    let mut animator = Animator::default();
    let at_rest = bounds(scene, &mut animator)?;
    if let Some(Corners { min, max }) = expected.posed_aabb.or(expected.aabb) {
        compare_bounds("bounds", at_rest, Aabb { min, max })?;
    }
    animator.seek(scene, root, expected.animations.first().map_or(0.0, |clip| clip.duration * 0.37));
    bounds(scene, &mut animator)
}

pub fn bounds(scene: &mut Scene, animator: &mut Animator) -> Result<Aabb> {
    animator.pose(scene);
    let changes = scene.take_changes();
    animator.update(scene, &changes);
    let mut all = Aabb::EMPTY;
    for id in scene.entities() {
        let tight = animator.tight_bounds(scene, id);
        if let Some(culled_by) = animator.deformation(id).map(|shape| shape.bounds.transformed(&scene.world(id))) {
            compare_bounds("culling bounds with the vertices", culled_by.union(tight), culled_by)?;
        }
        all = all.union(tight);
    }
    Ok(all)
}

pub fn compare_bounds(what: &str, found: Aabb, wanted: Aabb) -> Result {
    let tolerance = 1e-4 * wanted.min.abs().max(wanted.max.abs()).max_element();
    let is_near = found.min.abs_diff_eq(wanted.min, tolerance) && found.max.abs_diff_eq(wanted.max, tolerance);
    if found == wanted || is_near { Ok(()) } else { Err(format!("{what} are {found:?}, not {wanted:?}").into()) }
}
