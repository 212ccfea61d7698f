//! Changes that wait until no system is looking.

use maquette_assets::AssetId;
use maquette_scene::{Actor, Anchor, Component, EntityId, Flags, Place, Scene, SceneError, Subtrees, Transform, Uuid};

type Command = Box<dyn FnOnce(&mut Scene) -> Result<(), SceneError> + Send>;

/// Structural changes, made once after a step's last wave. They never enter an undo history.
///
/// One whose entity has gone by then is dropped; any other that the scene refuses gives a warning.
#[derive(Default)]
pub struct WorldCommands(Vec<Command>);

impl WorldCommands {
    /// Adds subtrees at their anchors.
    pub fn spawn(&mut self, entities: Subtrees) {
        self.push(move |scene| scene.restore(&entities).map(drop));
    }

    /// Adds an instance of a prefab that the scene has loaded. Its root will have the UUID that this returns.
    pub fn instantiate(&mut self, prefab: AssetId, at: Anchor, transform: Transform) -> Uuid {
        let uuid = Uuid::new_v4();
        self.push(move |scene| {
            let mut record = scene.new_instance(prefab)?;
            record.replace_uuids(|_| uuid);
            record.set_transform(0, transform)?;
            record.set_anchors(|_| at);
            scene.restore(&record).map(drop)
        });
        uuid
    }

    /// Destroys an entity and all below it.
    pub fn destroy(&mut self, id: EntityId) {
        self.push(move |scene| scene.destroy(id));
    }

    /// Moves an entity to another place in the forest. It keeps its local transform.
    pub fn reorder(&mut self, id: EntityId, place: Place) {
        self.push(move |scene| scene.reorder(id, place));
    }

    /// Sets an entity's flags.
    pub fn set_flags(&mut self, id: EntityId, flags: Flags) {
        self.push(move |scene| scene.set_flags(id, flags));
    }

    /// Adds or replaces a component.
    pub fn insert<T: Component>(&mut self, id: EntityId, component: T) {
        self.push(move |scene| scene.insert(id, component));
    }

    /// Removes a component.
    pub fn remove<T: Component>(&mut self, id: EntityId) {
        self.push(move |scene| {
            scene.remove::<T>(id);
            Ok(())
        });
    }

    /// Gives an entity an actor.
    pub fn attach_actor(&mut self, id: EntityId, actor: impl Actor) {
        self.push(move |scene| scene.attach_actor(id, Box::new(actor)));
    }

    /// Makes any other change.
    pub fn push(&mut self, command: impl FnOnce(&mut Scene) -> Result<(), SceneError> + Send + 'static) {
        self.0.push(Box::new(command));
    }

    pub(crate) fn flush(&mut self, scene: &mut Scene, mut refused: impl FnMut(SceneError)) {
        self.0.drain(..).filter_map(|command| command(scene).err()).for_each(&mut refused);
    }
}

impl std::fmt::Debug for WorldCommands {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "WorldCommands({} waiting)", self.0.len())
    }
}
