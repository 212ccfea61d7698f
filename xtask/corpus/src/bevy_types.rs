//! Checks saved replies of Bevy's `registry.schema`, and the lists of values in Skein's form that lie beside them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use maquette_game_types::GameTypes;
use maquette_interchange::Progress;
use maquette_scene::{Place, Registry, Scene, SceneRead, Transform};
use serde_json::Value;

use crate::Result;

/// Checks each registry in a folder called `bevy`. Returns how many there are, and how many of them failed.
pub fn check_all(files: &[PathBuf], scratch: &Path) -> Result<(usize, usize)> {
    let is_wanted = |path: &&PathBuf| {
        path.extension().is_some_and(|it| it == "json") && path.parent().is_some_and(|it| it.ends_with("bevy"))
    };
    let mut read = Vec::new();
    for path in files.iter().filter(is_wanted) {
        read.push((path, serde_json::from_str::<Value>(&fs::read_to_string(path)?)?));
    }
    let (mut registries, mut failures) = (0, 0);
    for (path, registry) in read.iter().filter(|(_, json)| json["f32"]["typePath"].is_string()) {
        let beside = read.iter().filter(|(other, _)| other.parent() == path.parent());
        let values = beside.filter_map(|(_, json)| json.as_array()).flatten();
        let values = Vec::from_iter(values.filter_map(Value::as_object).flatten());
        registries += 1;
        if let Err(error) = check(path, registry, &values, scratch) {
            println!("FAILED {}: {error}", path.display());
            failures += 1;
        }
    }
    Ok((registries, failures))
}

fn check(path: &Path, registry: &Value, values: &[(&String, &Value)], scratch: &Path) -> Result {
    let types = GameTypes::read(path)?;
    // Few of the types are components, but any may be a field of one. So each is tried as one.
    let mut all = registry.clone();
    all.as_object_mut()
        .into_iter()
        .flatten()
        .for_each(|(_, described)| described["reflectTypes"] = ["Component"].into());
    let all = GameTypes::parse(&all.to_string(), "")?;
    if let Some(cause) = types.left_out.iter().chain(&all.left_out).next() {
        return Err(cause.as_str().into());
    }
    if all.components.len() != types.type_count {
        return Err(format!("only {} of {} types load", all.components.len(), types.type_count).into());
    }
    for kind in &all.components {
        if let Some(misfit) = kind.misfits(kind.default_value()).first() {
            return Err(format!("the default of {} does not fit it: {misfit}", kind.name()).into());
        }
    }

    let mut scene = Scene::new();
    scene.set_game_types(types.components.iter().cloned());
    for &(name, json) in values {
        let value = scene.registry().get(name)?.parse_json(json.clone())?;
        let id = scene.create_at(Place::ROOT, "Entity", Transform::IDENTITY)?;
        scene.insert_value(id, &value)?;
    }
    let file = scratch.join("types.scene.ron");
    maquette_interchange::write(&scene, &file)?;
    let reopened = maquette_interchange::open(&file, &Arc::new(Registry::new()), &Progress::new())?.scene;
    for (id, &(name, json)) in reopened.entities().zip(values) {
        let found = reopened.component(id, name).map(|value| value.to_json());
        if found.as_ref() != Some(json) {
            return Err(format!("{name} went in as {json}, and came back as {}", found.unwrap_or_default()).into());
        }
    }
    let (count, components) = (types.type_count, types.components.len());
    println!("{}: {count} types, {components} components, {} values", path.display(), reopened.len());
    Ok(())
}
