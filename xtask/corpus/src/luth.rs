//! A Luth scene through `.scene.ron` and back.

use std::path::Path;

use serde_json::Value;

use crate::{Result, open, reopen};

pub fn check(path: &Path, out: &Path) -> Result {
    let saved = reopen(&open(path)?, &out.join("saved.scene.ron"))?;
    let back = out.join("back.luth");
    let returned = reopen(&saved, &back)?;
    maquette_interchange::write(&returned.scene, &out.join("export.glb"))?;

    let read = |path: &Path| Result::<Value>::Ok(serde_json::from_slice(&std::fs::read(path)?)?);
    if let Some(place) = first_loss(&read(path)?, &read(&back)?) {
        return Err(format!("the value at {place} did not come back").into());
    }
    let loaded = |opened: &maquette_interchange::Opened| opened.scene.assets().materials().count();
    if loaded(&returned) != loaded(&saved) {
        return Err("the written scene does not find all its materials".into());
    }
    Ok(())
}

/// Where `after` first lacks a value of `before`. It may have more keys, and numbers count as `f32`.
fn first_loss(before: &Value, after: &Value) -> Option<String> {
    let within = |step: &dyn std::fmt::Display, before, after| Some(format!("/{step}{}", first_loss(before, after)?));
    match (before, after) {
        (Value::Object(before), _) => before.iter().find_map(|(key, value)| within(key, value, &after[key])),
        (Value::Array(before), Value::Array(after)) if before.len() == after.len() => {
            before.iter().zip(after).enumerate().find_map(|(index, (before, after))| within(&index, before, after))
        }
        (Value::Number(a), Value::Number(b)) if a.as_f64().map(|a| a as f32) == b.as_f64().map(|b| b as f32) => None,
        _ => (before != after).then(String::new),
    }
}
