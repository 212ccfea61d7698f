//! A Quake map against the figures that `measured.json` gives for it.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{DVec3, Vec3};
use maquette_assets::Aabb;
use maquette_scene::components::{Brush, MeshRenderer, Properties};
use maquette_scene::{Scene, SceneRead, WarningKind};
use serde::Deserialize;
use serde_json::Value;

use crate::models::{Corners, compare_bounds};
use crate::{Result, open, reopen};

#[derive(Deserialize)]
pub struct Measured {
    entities: usize,
    brushes: usize,
    /// The sum over the brushes, in cubic metres, to two decimals.
    volume: f64,
    aabb: Corners,
}

/// The maps in a list, which may have files of other kinds too.
pub fn measurements(list: &Path) -> Result<Vec<(String, Measured)>> {
    let in_list = |error: serde_json::Error| format!("{}: {error}", list.display());
    let files: BTreeMap<String, Value> = serde_json::from_slice(&std::fs::read(list)?).map_err(in_list)?;
    let maps = files.into_iter().filter(|(name, _)| name.to_lowercase().ends_with(".map"));
    maps.map(|(name, figures)| Ok((name, serde_json::from_value(figures).map_err(in_list)?))).collect()
}

pub fn check(path: &Path, measured: &Measured, out: &Path) -> Result {
    let imported = open(path)?;
    // A map may come without its textures.
    if let Some(warning) = imported.typed_warnings.iter().find(|warning| warning.kind != WarningKind::MissingAsset) {
        return Err(warning.to_string().into());
    }
    let saved = reopen(&imported, &out.join("saved.scene.ron"))?;
    for (stage, opened) in [("imported", &imported), ("saved", &saved)] {
        check_brushes(&opened.scene, measured).map_err(|error| format!("{stage}: {error}"))?;
    }
    let exported = reopen(&saved, &out.join("export.glb"))?;
    for (stage, opened) in [("imported", &imported), ("saved", &saved), ("exported", &exported)] {
        check_triangles(&opened.scene, measured).map_err(|error| format!("{stage}: {error}"))?;
    }
    Ok(())
}

fn check_brushes(scene: &Scene, measured: &Measured) -> Result {
    if let Some(fault) = maquette_interchange::faults(scene).first() {
        return Err(fault.to_string().into());
    }
    let entities = scene.entities().filter(|&id| scene.has::<Properties>(id)).count();
    let brushes = scene.entities().filter(|&id| scene.has::<Brush>(id)).count();
    for (what, found, wanted) in [("entities", entities, measured.entities), ("brushes", brushes, measured.brushes)] {
        if found != wanted {
            return Err(format!("{found} {what}, not {wanted}").into());
        }
    }
    let solids = scene.entities().filter_map(|id| scene.brush_in_world(id));
    compare_volume(solids.map(|solid| solid.volume()).sum(), measured)
}

/// The triangles enclose the right volume only if each brush's mesh is closed and faces out.
fn check_triangles(scene: &Scene, measured: &Measured) -> Result {
    let mut volume = 0.0;
    let mut bounds = Aabb::EMPTY;
    scene.for_each::<MeshRenderer>(|id, renderer| {
        let mesh = scene.assets().mesh_or_placeholder(renderer.mesh);
        let points: Vec<Vec3> = mesh.positions.iter().map(|&point| scene.world(id).transform_point3(point)).collect();
        for &point in &points {
            bounds = bounds.union(Aabb { min: point, max: point });
        }
        for triangle in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c]: [DVec3; 3] = triangle.map(|index| points[index as usize].as_dvec3());
            volume += a.dot(b.cross(c)) / 6.0;
        }
    });
    compare_volume(volume, measured)?;
    compare_bounds("bounds", bounds, Aabb { min: measured.aabb.min, max: measured.aabb.max })
}

fn compare_volume(found: f64, measured: &Measured) -> Result {
    if (found - measured.volume).abs() > 0.005 + 1e-6 * measured.volume {
        return Err(format!("the volume is {found}, not {}", measured.volume).into());
    }
    Ok(())
}
