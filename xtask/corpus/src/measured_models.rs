//! An FBX or OBJ file against the figures that `measured.json` gives for it, which are another importer's.

use std::collections::BTreeMap;
use std::path::Path;

use maquette_animation::Animator;
use maquette_assets::Aabb;
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Scene, SceneRead};
use serde::Deserialize;
use serde_json::Value;

use crate::models::{Corners, bounds, compare_bounds};
use crate::{Result, open, reopen};

/// The figures are given to four decimals.
const ROUNDING: f32 = 1e-4;

#[derive(Deserialize)]
pub struct MeasuredModel {
    triangles: usize,
    /// With no clip playing.
    aabb: Corners,
}

/// The models in a list, which may have files of other kinds too.
pub fn measurements(list: &Path) -> Result<Vec<(String, MeasuredModel)>> {
    let in_list = |error: serde_json::Error| format!("{}: {error}", list.display());
    let files: BTreeMap<String, Value> = serde_json::from_slice(&std::fs::read(list)?).map_err(in_list)?;
    let is_model = |name: &str| [".fbx", ".obj"].iter().any(|ending| name.to_lowercase().ends_with(ending));
    let models = files.into_iter().filter(|(name, _)| is_model(name));
    models.map(|(name, figures)| Ok((name, serde_json::from_value(figures).map_err(in_list)?))).collect()
}

pub fn check(path: &Path, measured: &MeasuredModel, out: &Path) -> Result {
    let mut imported = open(path)?;
    let mut saved = reopen(&imported, &out.join("saved.scene.ron"))?;
    let mut exported = reopen(&saved, &out.join("export.glb"))?;
    let mut first_pose = None;
    for (stage, opened) in [("imported", &mut imported), ("saved", &mut saved), ("exported", &mut exported)] {
        let outcome = measure(&mut opened.scene, measured)
            .and_then(|pose| compare_bounds("bounds within the first clip", pose, *first_pose.get_or_insert(pose)));
        outcome.map_err(|error| format!("{stage}: {error}"))?;
    }
    Ok(())
}

/// Checks the figures, and returns the bounds a little way into the first clip.
fn measure(scene: &mut Scene, measured: &MeasuredModel) -> Result<Aabb> {
    if let Some(fault) = maquette_interchange::faults(scene).first() {
        return Err(fault.to_string().into());
    }
    let mut triangles = 0;
    scene.for_each::<MeshRenderer>(|_, renderer| {
        triangles += scene.assets().mesh_or_placeholder(renderer.mesh).triangle_count();
    });
    if triangles != measured.triangles {
        return Err(format!("{triangles} triangles, not {}", measured.triangles).into());
    }

    let mut animator = Animator::default();
    let (found, Corners { min, max }) = (bounds(scene, &mut animator)?, measured.aabb);
    if !found.min.abs_diff_eq(min, ROUNDING) || !found.max.abs_diff_eq(max, ROUNDING) {
        return Err(format!("the bounds are {found:?}, not {min} to {max}").into());
    }
    let root = scene.roots().next().ok_or("there is no root")?;
    animator.seek(scene, root, 0.3);
    bounds(scene, &mut animator)
}
