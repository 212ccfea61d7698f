//! The history through its public API.

mod brushes;
mod layers;
mod model;
mod operations;
mod prefab_model;
mod prefabs;
mod rebasing;
mod recovery;
mod stored_logs;
mod transactions;

use maquette_history::{History, Operation, Outcome};
use maquette_scene::file::{Document, Progress};
use maquette_scene::{Anchor, EntityId, Scene, SceneRead, Transform, Uuid};

/// The bytes that saving would write.
fn text_of(scene: &Scene) -> String {
    Document::of(scene).to_text(None, &Progress::new()).unwrap()
}

fn under(parent: Uuid) -> Anchor {
    Anchor { parent: Some(parent), before: None }
}

#[derive(Default)]
struct Editor {
    scene: Scene,
    history: History,
}

impl Editor {
    fn apply(&mut self, operation: Operation) -> Outcome {
        let outcome = self.history.apply(&mut self.scene, operation).unwrap();
        self.scene.propagate();
        outcome
    }

    fn create(&mut self, name: &str, parent: Option<Uuid>, transform: Transform) -> Uuid {
        let at = Anchor { parent, before: None };
        self.apply(Operation::create_at(at, name, transform, Vec::new())).created[0]
    }

    fn empties<const N: usize>(&mut self, parent: Option<Uuid>, names: [&str; N]) -> [Uuid; N] {
        names.map(|name| self.create(name, parent, Transform::IDENTITY))
    }

    fn add(&mut self, entity: Uuid, component: &str, value: serde_json::Value) {
        self.apply(Operation::AddComponent { entities: vec![entity], component: component.into(), value: Some(value) });
    }

    fn undo(&mut self) -> Outcome {
        self.history.undo(&mut self.scene).unwrap()
    }

    fn redo(&mut self) -> Outcome {
        self.history.redo(&mut self.scene).unwrap()
    }

    fn id(&self, entity: Uuid) -> EntityId {
        self.scene.find(entity).unwrap()
    }

    fn field(&self, entity: Uuid, path: &str) -> serde_json::Value {
        maquette_history::read_field(&self.scene, self.id(entity), path).unwrap()
    }

    /// The names in document order, with a dot for each level of depth.
    fn outline(&self) -> String {
        let line = |id| ".".repeat(self.scene.ancestors(id).count()) + self.scene.name(id);
        self.scene.entities().map(line).collect::<Vec<_>>().join(" ")
    }
}
