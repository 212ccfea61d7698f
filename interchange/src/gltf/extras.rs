//! What people attach to a glTF file and its objects: `extras`, and the copyright.

use std::collections::BTreeSet;
use std::sync::Arc;

use maquette_assets::{Asset, AssetNotes};
use maquette_scene::components::{Properties, Residue};
use maquette_scene::{Component, Scene, sanitize_name};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::record::{self, AssetRecord, SceneRecord};
use super::schema::Document;
use crate::AssetFile;

/// Marks a scene's residue as [`FileNotes`].
const RESIDUE_FORMAT: &str = "gltf";

/// An object's `extras` without our record of the kind `T`; `None` if that leaves nothing.
pub fn without_record<T: DeserializeOwned>(extras: Option<&RawValue>) -> Option<Value> {
    let mut value: Value = serde_json::from_str(extras?.get()).ok()?;
    let Some(fields) = value.as_object_mut() else { return Some(value).filter(|value| !value.is_null()) };
    if fields.get(record::KEY).is_some_and(|found| T::deserialize(found).is_ok()) {
        fields.shift_remove(record::KEY);
    }
    if fields.is_empty() { None } else { Some(value) }
}

/// Adds `extras` to some properties, over any of the same names.
pub fn add_properties(properties: &mut Properties, extras: Value, warnings: &mut BTreeSet<String>) {
    let fields = match extras {
        Value::Object(fields) => fields,
        // glTF allows any value, though it advises an object.
        other => [("extras".to_owned(), other)].into_iter().collect(),
    };
    for (key, value) in fields {
        let name = sanitize_name(&key, "property");
        if name != key {
            warnings.insert("a key of `extras` was renamed, since it was not one line of 1 to 256 characters".into());
        }
        let mut alone = Properties::from_iter([(&*name, value)]);
        match alone.validate() {
            Ok(()) => properties.insert(&*name, alone.remove(&name)),
            Err(cause) => _ = warnings.insert(format!("a property was left out: {cause}")),
        }
    }
}

/// Gives each asset the file's copyright, and these items their `extras`.
pub fn annotate(file: &mut AssetFile, extras: &[(usize, &RawValue)], notes: &FileNotes) {
    let mut common = AssetNotes::default();
    common.copyright = notes.copyright.as_deref().map(Arc::from);
    let shared = common.copyright.is_some().then(|| Arc::new(common.clone()));
    for item in &mut file.items {
        item.notes.clone_from(&shared);
    }
    for &(item, text) in extras {
        let item = &mut file.items[item];
        let Some(mut value) = without_record::<AssetRecord>(Some(text)) else { continue };
        // The mesh itself has these.
        if let (Some(Asset::Mesh(_)), Some(fields)) = (&item.asset, value.as_object_mut()) {
            fields.shift_remove("targetNames");
            if fields.is_empty() {
                continue;
            }
        }
        let mut notes = common.clone();
        notes.extras = Some(value.to_string());
        item.notes = Some(Arc::new(notes));
    }
}

/// What a file says about itself as a whole. A scene that was opened from it keeps this as its residue.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileNotes {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copyright: Option<String>,
    /// The `extras` of `asset`, where Sketchfab names the author and the licence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asset: Option<Value>,
    /// Those at the top of the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Value>,
    /// Those of the default scene.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scene: Option<Value>,
}

impl FileNotes {
    pub fn in_file(document: &Document) -> Self {
        let of = without_record::<SceneRecord>;
        Self {
            copyright: document.asset.copyright.as_str().filter(|text| !text.is_empty()).map(str::to_owned),
            asset: of(document.asset.extras.as_deref()),
            file: of(document.extras.as_deref()),
            scene: of(document.scene_extras()),
        }
    }

    /// Those that a scene keeps, if its residue is ours.
    pub fn in_scene(scene: &Scene) -> Option<Self> {
        let residue = scene.residue().filter(|residue| residue.format == RESIDUE_FORMAT)?;
        serde_json::from_str(&residue.data).ok()
    }

    pub fn keep_in(&self, scene: &mut Scene) {
        if *self != Self::default() {
            let mut residue = Residue::default();
            residue.format = RESIDUE_FORMAT.to_owned();
            residue.data = serde_json::to_string(self).expect("it was read from JSON");
            scene.set_residue(&residue);
        }
    }

    /// Puts them back in the top object of a file, and in its scene.
    pub fn write(&self, file: &mut Value, scene: &mut Value) {
        let put = |object: &mut Value, extras: &Option<Value>| {
            if let Some(extras) = extras {
                object["extras"] = extras.clone();
            }
        };
        put(file, &self.file);
        put(&mut file["asset"], &self.asset);
        put(scene, &self.scene);
        if let Some(copyright) = &self.copyright {
            file["asset"]["copyright"] = copyright.as_str().into();
        }
    }

    /// All the `extras`, as the properties of a model's root.
    pub fn to_properties(&self, warnings: &mut BTreeSet<String>) -> Properties {
        let mut properties = Properties::default();
        for extras in [&self.asset, &self.file, &self.scene].into_iter().flatten() {
            add_properties(&mut properties, extras.clone(), warnings);
        }
        properties
    }
}
