//! Prefabs by script: their own ops, and all else that must understand instances.

mod editing;
mod files;
mod linking;
mod ops;
mod spellings;
mod undoing_files;

use std::fs;
use std::path::{Path, PathBuf};

use maquette_scene::file::real_path;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::driver::{Driver, op};
use crate::workplace::Workplace;

const LEVEL: &str = "level.scene.ron";
const TORCH: &str = "torch.scene.ron";

/// A folder with a saved level that is open. It has two instances, A and B, of a Torch with a Stick and a Flame.
struct Studio {
    editor: Driver,
    folder: TempDir,
}

impl Workplace for Studio {
    fn folder(&self) -> &Path {
        self.folder.path()
    }
}

impl Studio {
    fn new() -> Self {
        let mut studio = Self { editor: Driver::new(), folder: tempfile::tempdir().unwrap() };
        let (torch, level) = (studio.path(TORCH), studio.path(LEVEL));
        let editor = &mut studio.editor;
        op!(editor, "create", "name": "Torch");
        op!(editor, "create", "name": "Stick", "kind": "cube", "parent": "Torch", "position": [0, 0.5, 0]);
        op!(editor, "create", "name": "Flame", "kind": "point_light", "parent": "Torch", "position": [0, 1.5, 0]);
        op!(editor, "set", "entities": ["Flame"], "field": "point_light.range", "value": 5);
        op!(editor, "save", "path": torch);
        op!(editor, "new");
        op!(editor, "instantiate", "path": torch, "name": "A");
        op!(editor, "instantiate", "path": torch, "name": "B", "position": [3, 0, 0]);
        op!(editor, "save", "path": level);
        op!(editor, "camera", "eye": [1, 5, 9], "target": [1, 0, 0]);
        studio
    }

    fn path(&self, name: &str) -> PathBuf {
        real_path(self.folder.path()).join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn get(&mut self, path: &str) -> Value {
        let mut names = path.split('/');
        let mut entity = op!(self.editor, "get", "entity": names.next());
        for name in names {
            let children = entity["children"].as_array().unwrap().iter();
            let found = children.map(|uuid| op!(self.editor, "get", "entity": uuid)).find(|it| it["name"] == name);
            entity = found.unwrap_or_else(|| panic!("there is no {path}"));
        }
        entity
    }

    /// Of an entity such as `A/Flame`.
    fn uuid(&mut self, path: &str) -> Value {
        self.get(path)["uuid"].take()
    }

    fn children(&mut self, path: &str) -> Vec<String> {
        let children = self.get(path)["children"].take();
        self.editor.names(&children)
    }

    fn set(&mut self, path: &str, field: &str, value: impl Into<Value>) {
        op!(self.editor, "set", "entities": [self.uuid(path)], "field": field, "value": value.into());
    }

    fn range(&mut self, root: &str) -> f64 {
        self.get(&format!("{root}/Flame"))["components"]["point_light"]["range"].as_f64().unwrap()
    }

    /// Each as its entity's name and its field or else its kind, with a mark on orphans.
    fn overrides(&mut self, root: &str) -> Vec<String> {
        let describe = |it: &Value| {
            let what = if it["field"] == "" { &it["kind"] } else { &it["field"] };
            let mark = if it["orphaned"] == true { "!" } else { "" };
            format!("{} {}{mark}", it["name"].as_str().unwrap(), what.as_str().unwrap())
        };
        op!(self.editor, "overrides", "entity": root)["overrides"].as_array().unwrap().iter().map(describe).collect()
    }

    /// Gives A an override of each kind.
    fn override_everything(&mut self) {
        self.set("A/Flame", "point_light.range", 9);
        op!(self.editor, "add_component", "entities": [self.uuid("A/Flame")], "component": "collider");
        op!(self.editor, "create", "name": "Smoke", "kind": "sphere", "parent": self.uuid("A/Flame"));
        op!(self.editor, "delete", "entities": [self.uuid("A/Stick")]);
    }

    /// Runs a request, which must be one step that undoes and redoes to the byte, in the level and in the torch's file.
    #[track_caller]
    fn one_step(&mut self, request: Value) -> Value {
        let state = |studio: &mut Self| (studio.editor.text(), studio.read(TORCH), op!(studio.editor, "list"));
        let before = state(self);
        let depth = self.editor.undo_depth();
        let reply = self.editor.ok(request.clone());
        let after = state(self);
        assert_eq!(self.editor.undo_depth(), depth + 1, "{request}");
        op!(self.editor, "undo");
        assert_eq!(state(self), before, "undoing {request}");
        op!(self.editor, "redo");
        assert_eq!(state(self), after, "redoing {request}");
        reply
    }

    fn reopen(&mut self) {
        op!(self.editor, "save");
        op!(self.editor, "open", "path": self.path(LEVEL));
    }

    /// Exports a model with a node for each (name, kind, x).
    fn export_model(&self, file: &str, nodes: &[(&str, &str, f32)]) -> PathBuf {
        let mut artist = Driver::new();
        for (name, kind, x) in nodes {
            op!(artist, "create", "name": name, "kind": kind, "position": [x, 0, 0]);
        }
        op!(artist, "save", "path": self.path(file), "overwrite": true);
        self.path(file)
    }
}

const EVERY_KIND: [&str; 4] = ["Stick deleted_child", "Flame collider", "Flame point_light.range", "Smoke added_child"];

fn on(op: &str, entity: impl Into<Value>) -> Value {
    json!({"op": op, "entities": [entity.into()]})
}
