//! Our light against what Blender's Cycles measured in the same scenes. `cargo xtask cycles` writes the folder `scenes`.
//!
//! Where the two follow different models on purpose, `differences.json` says by how much they may differ, and why.

use std::fs;
use std::path::{Path, PathBuf};

use glam::Vec3;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::driver::{Driver, op};

/// Glancing light aside, glTF and Cycles take Fresnel's 4% from the diffuse light in different ways, and a step of our
/// 8-bit picture is up to another 1%.
const USUAL_PERCENT: [f32; 2] = [-5.0, 5.0];
/// In the dark a step of that picture is a larger share. This is three of them, and below what an eye can tell.
const FAINTEST: f32 = 0.002;
/// A highlight that is too bright for the picture is read from one that is this many stops darker.
const DARKER_BY: i32 = 5;

/// The mean light in a box of Cycles' picture.
#[derive(Deserialize)]
struct Measurement {
    material: String,
    place: String,
    /// Left, top, width and height.
    r#box: [u32; 4],
    light: Vec3,
}

/// How far our light may be from Cycles' in some measurements. An empty list stands for all.
#[derive(Deserialize)]
struct KnownDifference {
    scenes: Vec<String>,
    materials: Vec<String>,
    places: Vec<String>,
    percent: [f32; 2],
}

impl KnownDifference {
    fn covers(&self, scene: &str, measured: &Measurement) -> bool {
        let has = |names: &[String], name: &str| names.is_empty() || names.iter().any(|listed| listed == name);
        has(&self.scenes, scene) && has(&self.materials, &measured.material) && has(&self.places, &measured.place)
    }
}

fn path_of(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/editor/cycles").join(name)
}

fn linear(encoded: u8) -> f32 {
    let encoded = f32::from(encoded) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// The light of each pixel, in rows.
fn light_in_view(editor: &mut Driver) -> Vec<Vec<Vec3>> {
    let [bright, dark] = [0, -DARKER_BY].map(|stops| {
        op!(editor, "shading", "exposure": stops);
        editor.editor().screenshot().unwrap()
    });
    let unclipped =
        |(&bright, &dark)| if bright < u8::MAX { linear(bright) } else { linear(dark) * 2_f32.powi(DARKER_BY) };
    let channels = Vec::from_iter(bright.rgba.iter().zip(dark.rgba.iter()).map(unclipped));
    let rows = channels.chunks(bright.extent[0] as usize * 4);
    rows.map(|row| row.chunks(4).map(Vec3::from_slice).collect()).collect()
}

/// Runs the ops at the top of a scene's file, and gives the measurements that follow them.
fn show(editor: &mut Driver, scene: &str) -> Vec<Measurement> {
    let mut measurements = Vec::new();
    for line in fs::read_to_string(path_of(&format!("scenes/{scene}.jsonl"))).unwrap().lines() {
        let mut line: Value = serde_json::from_str(line).unwrap();
        if line.get("op").is_none() {
            measurements.push(serde_json::from_value(line).unwrap());
            continue;
        }
        for key in ["path", "sky_image"] {
            if let Some(name) = line[key].as_str() {
                line[key] = json!(path_of("scenes").join(name));
            }
        }
        editor.ok(line);
    }
    measurements
}

fn assert_like_cycles(scene: &str) {
    let known: Vec<KnownDifference> = serde_json::from_slice(&fs::read(path_of("differences.json")).unwrap()).unwrap();
    let mut editor = Driver::new();
    let measurements = show(&mut editor, scene);
    assert!(!measurements.is_empty());
    let rows = light_in_view(&mut editor);

    let mut faults = Vec::new();
    for measured in &measurements {
        let [left, top, width, height] = measured.r#box.map(|pixels| pixels as usize);
        let inside = rows[top..top + height].iter().flat_map(|row| &row[left..left + width]);
        let ours = inside.sum::<Vec3>() / (width * height) as f32;
        let allowed = known.iter().find(|it| it.covers(scene, measured)).map_or(USUAL_PERCENT, |it| it.percent);
        let [least, most] = allowed.map(|percent| measured.light * (1.0 + percent / 100.0));
        if ours.cmplt(least - FAINTEST).any() || ours.cmpgt(most + FAINTEST).any() {
            let Measurement { material, place, light, .. } = measured;
            faults.push(format!("{material}, {place}: {ours:.4} is not within {allowed:?}% of {light}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_material_under_the_sun() {
    assert_like_cycles("sun");
}

#[test]
fn each_material_under_a_lamp() {
    assert_like_cycles("lamp");
}

#[test]
fn a_point_light_on_a_wall() {
    assert_like_cycles("point");
}

#[test]
fn a_spot_light_on_a_wall() {
    assert_like_cycles("spot");
}

#[test]
fn each_material_under_an_even_sky() {
    assert_like_cycles("sky");
}

#[test]
fn each_material_under_a_sky_image() {
    assert_like_cycles("sky_image");
}

#[test]
fn each_kind_of_glass_before_an_even_sky() {
    assert_like_cycles("glass");
}
