//! What a user can do to a scene, in their terms.

mod layers;
mod structure;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use maquette_assets::{AssetId, Material, Source};
use maquette_scene::components::Foreign;
use maquette_scene::environment::Environment;
use maquette_scene::prefab::Unpack;
use maquette_scene::{
    Anchor, ComponentValue, EntityId, Grid, Scene, SceneError, SceneRead, Subtrees, Transform, Uuid, Warning,
};
use serde_json::Value;

pub(crate) use self::layers::{own_layer, set_layer};
pub use self::structure::copy;
pub(crate) use self::structure::{group, move_all, select};
pub(crate) use self::values::TransformChange;
use crate::edit::Edit;
use crate::step::Property;
use crate::{BrushEdit, HistoryError, OverrideChoice, prefab};

/// One thing that a user does, which is one step to undo. Entities are named by UUID.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Operation {
    /// Makes one entity. See [`create_at`](Self::create_at).
    #[non_exhaustive]
    Create {
        /// Its name.
        name: String,
        /// Where it goes in the forest.
        at: Anchor,
        /// Its local transform.
        transform: Transform,
        /// Its components.
        components: Vec<ComponentValue>,
    },
    /// Adds subtrees at their anchors, as after an import. Their assets must be in the scene's table already.
    Add(Subtrees),
    /// Deletes entities. Undoing selects them.
    Delete {
        /// The entities.
        entities: Vec<Uuid>,
        /// What becomes of their children.
        policy: DeletePolicy,
    },
    /// Copies subtrees, each to just after its source, and selects the copies.
    Duplicate(Vec<Uuid>),
    /// Adds the entities in text from [`copy`] under new UUIDs, where they were in the world, and selects them.
    /// Assets that the scene lacks are declared, for an importer to load. See [`paste`](Self::paste).
    #[non_exhaustive]
    Paste {
        /// The text.
        text: String,
        /// Where they go in the forest.
        at: Anchor,
        /// The scene's own file, by which files in another clone of its project are taken from this one.
        scene_file: Option<PathBuf>,
    },
    /// Renames an entity.
    Rename {
        /// The entity.
        entity: Uuid,
        /// Its new name.
        name: String,
    },
    /// Moves subtrees to another parent or another place among their siblings, keeping their document order.
    Reparent {
        /// The entities. One that lies below another just goes along with it.
        entities: Vec<Uuid>,
        /// Where they go.
        to: Anchor,
        /// Whether they stay where they are in the world, or else keep their local transforms.
        keep_world: bool,
    },
    /// Puts subtrees under a new group, and selects it. See [`group`](Self::group).
    #[non_exhaustive]
    Group {
        /// The members.
        entities: Vec<Uuid>,
        /// The group's name.
        name: String,
        /// Its origin in the world. With none, that is the centre of the members' origins.
        origin: Option<Vec3>,
    },
    /// Lifts the children out of each entity and selects them. An entity left with no components is deleted.
    Ungroup(Vec<Uuid>),
    /// Sets local transforms.
    SetTransforms(Vec<(Uuid, Transform)>),
    /// Sets one field of several entities, and leaves their other fields as they each are.
    SetField {
        /// The entities.
        entities: Vec<Uuid>,
        /// The field: `name`, `position`, `position.y`, `active`, `point_light.range`, `point_light.color.r`.
        path: String,
        /// Its new value.
        value: Value,
    },
    /// Adds a component by name.
    AddComponent {
        /// The entities.
        entities: Vec<Uuid>,
        /// The component's name.
        component: String,
        /// Its fields; those left out take their defaults. With none, an entity that has the component keeps its own.
        value: Option<Value>,
    },
    /// Adds or replaces components, each entity's own.
    SetComponents(Vec<(Uuid, ComponentValue)>),
    /// Removes a component from those entities that have it.
    RemoveComponent {
        /// The entities.
        entities: Vec<Uuid>,
        /// The component's name.
        component: String,
    },
    /// Moves and turns the grid.
    SetGrid(Grid),
    /// Replaces the exposure, the sky, the fog and the bloom.
    SetEnvironment(Environment),
    /// Sets one field of the environment.
    SetEnvironmentField {
        /// The field: `exposure`, `fog.density`, `horizon.r`.
        path: String,
        /// Its new value.
        value: Value,
    },
    /// Makes a material that is saved in the scene for as long as something uses it.
    CreateMaterial {
        /// A fresh id for it, such as [`AssetId::random`].
        id: AssetId,
        /// Its name.
        name: String,
        /// Its value.
        material: Box<Material>,
        /// The entities whose meshes are to be drawn with it. A brush or a group of them gets it on every face.
        assign_to: Vec<Uuid>,
    },
    /// Sets one field of a material made in the editor.
    SetMaterialField {
        /// The material.
        id: AssetId,
        /// The field: `name`, `roughness`, `base_color.r`.
        path: String,
        /// Its new value.
        value: Value,
    },
    /// Gives entities the name, transform, flags and components of the row with their UUID, and leaves them in place.
    Overwrite(Subtrees),
    /// Replaces the name and the value of a material made in the editor.
    SetMaterial(AssetId, String, Arc<Material>),
    /// Says where an asset is. If that is somewhere new, it is missing until an importer loads it.
    SetSource(AssetId, Source),
    /// Replaces what the scene holds outside its entities that this release does not know.
    SetForeign(Foreign),
    /// Takes a merge conflict off the scene's list, by its index, and leaves the values as they are.
    RemoveConflict(usize),
    /// Several operations as one: all happen, or none.
    Batch {
        /// What the history calls it.
        label: String,
        /// The operations, in order.
        operations: Vec<Operation>,
    },
    /// Changes a number from what each entity has. A position, rotation or scale is changed only on the roots among
    /// them, since the rest go along. See [`adjust`](Self::adjust).
    #[non_exhaustive]
    AdjustField {
        /// The entities.
        entities: Vec<Uuid>,
        /// The field, which holds one number.
        path: String,
        /// What it is multiplied by.
        factor: f64,
        /// What is then added.
        offset: f64,
    },
    /// Adds an instance of a prefab. See [`instantiate`](Self::instantiate).
    #[non_exhaustive]
    Instantiate {
        /// The prefab, which the scene has loaded or at least declared.
        prefab: AssetId,
        /// Where it goes in the forest.
        at: Anchor,
        /// Its name, if not that of the prefab's root.
        name: Option<String>,
        /// Its local transform, if not that of the prefab's root.
        transform: Option<Transform>,
    },
    /// Writes subtrees to a scene file, and puts an instance of that in their place. See [`make_prefab`](Self::make_prefab).
    #[non_exhaustive]
    MakePrefab {
        /// The entities. Several are grouped first, and an instance gives a variant.
        entities: Vec<Uuid>,
        /// The file. Undoing puts back what it held, and leaves one that is new.
        path: PathBuf,
        /// The scene's own file, which is refused.
        scene_file: Option<PathBuf>,
    },
    /// Drops overrides: values and deleted members come back, and added children go.
    RevertOverrides(OverrideChoice),
    /// Moves overrides into the files of their prefabs. Undoing puts the files back, unless they have changed since.
    ApplyOverrides(OverrideChoice),
    /// Turns instances into plain entities with the same UUIDs.
    Unpack(Vec<Uuid>, Unpack),
    /// Puts an instance of a prefab in the place of each entity, and selects them. One that was an instance keeps its
    /// added children, and the overrides that fit.
    Replace(Vec<Uuid>, AssetId),
    /// Turns the plain copies of these loaded prefabs into instances that look the same. Their roots keep their UUIDs,
    /// and are what it has [created](Outcome::created).
    LinkCopies(Vec<AssetId>),
    /// Gives a prefab's file this text, as part of a [batch](Self::Batch) that changes the scene too. Undoing puts the
    /// file back, unless it has changed since.
    RewritePrefab(PathBuf, String),
    /// Adds an empty layer with this name.
    CreateLayer(String),
    /// Gives the layer with the first name the second.
    RenameLayer(String, String),
    /// Deletes a layer. Its entities stay, on their parents' layers or on none.
    DeleteLayer(String),
    /// Puts subtrees on a layer, which is made if it is new, or on none.
    MoveToLayer(Vec<Uuid>, Option<String>),
    /// Runs an operation, and puts what it has [created](Outcome::created) on this layer, unless that is on another.
    OnLayer(String, Box<Operation>),
    /// Makes, shapes, paints or cuts brushes. A [`BrushEdit`] turns into this with `into`.
    Brush(Box<BrushEdit>),
}

/// What becomes of the children of a deleted entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeletePolicy {
    /// They are deleted too.
    #[default]
    Subtree,
    /// They take its place under its parent, and stay where they are in the world.
    ReparentChildren,
}

/// What came of an operation, an undo or a redo.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether the scene is any different. If not, nothing was recorded.
    pub changed: bool,
    /// The roots of the subtrees that the operation made.
    pub created: Vec<Uuid>,
    /// What to select now. With none the selection stays, less the entities that are gone.
    pub selection: Option<Vec<Uuid>>,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// The same [`warnings`](Self::warnings), each with its kind and its entity.
    pub typed_warnings: Vec<Warning>,
    /// Whether an asset was given another source, which leaves it to be loaded.
    pub relinked: bool,
}

impl Outcome {
    pub(crate) fn warn(&mut self, warnings: impl IntoIterator<Item = Warning>) {
        for warning in warnings {
            self.warnings.push(warning.text.clone());
            self.typed_warnings.push(warning);
        }
    }
}

impl Operation {
    /// Makes an empty entity at the origin, after the last root.
    pub fn create(name: impl Into<String>) -> Self {
        Self::Create {
            name: name.into(),
            at: Anchor::default(),
            transform: Transform::IDENTITY,
            components: Vec::new(),
        }
    }

    /// Makes an entity with a place, a local transform and components.
    pub fn create_at(
        at: Anchor,
        name: impl Into<String>,
        transform: Transform,
        components: Vec<ComponentValue>,
    ) -> Self {
        Self::Create { name: name.into(), at, transform, components }
    }

    /// Pastes text from [`copy`] at a place in the forest.
    pub fn paste(text: impl Into<String>, at: Anchor) -> Self {
        Self::paste_into(None, text, at)
    }

    /// Like [`paste`](Self::paste), for a scene that may have a file. Where the text names a file in another clone of
    /// that file's project, and this clone has the same, this one's is used.
    pub fn paste_into(scene_file: Option<&Path>, text: impl Into<String>, at: Anchor) -> Self {
        Self::Paste { text: text.into(), at, scene_file: scene_file.map(Path::to_owned) }
    }

    /// Puts entities under a new group.
    pub fn group(entities: impl Into<Vec<Uuid>>, name: impl Into<String>) -> Self {
        Self::Group { entities: entities.into(), name: name.into(), origin: None }
    }

    /// Puts entities under a new group whose origin is at a world position.
    pub fn group_at(entities: impl Into<Vec<Uuid>>, name: impl Into<String>, origin: Vec3) -> Self {
        Self::Group { entities: entities.into(), name: name.into(), origin: Some(origin) }
    }

    /// Multiplies each entity's own number by `factor`, and adds `offset`.
    pub fn adjust(entities: impl Into<Vec<Uuid>>, path: impl Into<String>, factor: f64, offset: f64) -> Self {
        Self::AdjustField { entities: entities.into(), path: path.into(), factor, offset }
    }

    /// Adds an instance of a prefab, with the name and the transform of its root unless others are given.
    pub fn instantiate(prefab: AssetId, at: Anchor, name: Option<String>, transform: Option<Transform>) -> Self {
        Self::Instantiate { prefab, at, name, transform }
    }

    /// Makes a prefab of entities in a scene that may have a file. References to and from them are kept.
    pub fn make_prefab(scene_file: Option<&Path>, entities: impl Into<Vec<Uuid>>, path: impl Into<PathBuf>) -> Self {
        Self::MakePrefab { entities: entities.into(), path: path.into(), scene_file: scene_file.map(Path::to_owned) }
    }

    /// Short for [`SetField`](Self::SetField).
    pub fn set(entities: impl Into<Vec<Uuid>>, path: impl Into<String>, value: impl Into<Value>) -> Self {
        Self::SetField { entities: entities.into(), path: path.into(), value: value.into() }
    }

    pub(crate) fn run(self, edit: &mut Edit<'_>) -> Result<(), HistoryError> {
        match self {
            Self::Create { name, at, transform, components } => {
                structure::create(edit, &name, at, transform, components)
            }
            Self::Add(record) => structure::add(edit, record),
            Self::Delete { entities, policy } => structure::delete(edit, entities, policy),
            Self::Duplicate(entities) => structure::duplicate(edit, entities),
            Self::Paste { text, at, scene_file } => structure::paste(edit, &text, at, scene_file.as_deref()),
            Self::Reparent { entities, to, keep_world } => structure::reparent(edit, &entities, to, keep_world),
            Self::Group { entities, name, origin } => structure::group(edit, entities, &name, origin),
            Self::Ungroup(entities) => structure::ungroup(edit, entities),
            Self::Rename { entity, name } => {
                let id = edit.scene.require(entity)?;
                edit.done.label = format!("Rename {} to {name}", edit.scene.name(id));
                Ok(edit.set(id, Property::Name(name))?)
            }
            Self::SetTransforms(transforms) => values::set_transforms(edit, transforms),
            Self::SetField { entities, path, value } => values::set_field(edit, &entities, &path, &value),
            Self::AdjustField { entities, path, factor, offset } => {
                values::adjust_field(edit, &entities, &path, factor, offset)
            }
            Self::AddComponent { entities, component, value } => {
                values::add_component(edit, &entities, &component, value)
            }
            Self::SetComponents(components) => values::set_components(edit, components),
            Self::RemoveComponent { entities, component } => values::remove_component(edit, &entities, &component),
            Self::SetGrid(grid) => {
                edit.done.label = "Move the grid".to_owned();
                Ok(edit.set_grid(grid)?)
            }
            Self::CreateMaterial { id, name, material, assign_to } => {
                values::create_material(edit, id, name, *material, &assign_to)
            }
            Self::SetMaterialField { id, path, value } => values::set_material_field(edit, id, &path, &value),
            Self::Overwrite(record) => values::overwrite(edit, &record),
            Self::SetMaterial(id, name, material) => {
                edit.own_material(id).ok_or(HistoryError::NotEditable(id))?;
                edit.done.label = format!("Edit {name}");
                Ok(edit.set_material(id, Some((name, material)))?)
            }
            Self::SetSource(id, source) => {
                edit.done.label = format!("Relink {}", source.name());
                Ok(edit.set_source(id, Some(source))?)
            }
            Self::SetEnvironment(environment) => {
                edit.done.label = "Edit the environment".to_owned();
                Ok(edit.set_environment(environment)?)
            }
            Self::SetEnvironmentField { path, value } => values::set_environment_field(edit, &path, &value),
            Self::SetForeign(foreign) => {
                edit.done.label = "Edit the scene's settings".to_owned();
                Ok(edit.set_foreign(foreign)?)
            }
            Self::RemoveConflict(index) => {
                edit.done.label = "Dismiss a conflict".to_owned();
                Ok(edit.remove_conflict(index)?)
            }
            Self::Instantiate { prefab, at, name, transform } => prefab::instantiate(edit, prefab, at, name, transform),
            Self::MakePrefab { entities, path, scene_file } => {
                prefab::make(edit, entities, &path, scene_file.as_deref())
            }
            Self::RevertOverrides(choice) => prefab::revert(edit, &choice),
            Self::ApplyOverrides(choice) => prefab::apply(edit, &choice),
            Self::Unpack(entities, depth) => prefab::unpack(edit, &entities, depth),
            Self::Replace(entities, prefab) => prefab::replace(edit, entities, prefab),
            Self::LinkCopies(prefabs) => prefab::link_copies(edit, &prefabs),
            Self::RewritePrefab(path, text) => Ok(prefab::rewrite(edit, path, text)?),
            Self::CreateLayer(name) => layers::create(edit, &name),
            Self::RenameLayer(from, to) => layers::rename(edit, &from, &to),
            Self::DeleteLayer(name) => layers::delete(edit, &name),
            Self::MoveToLayer(entities, layer) => layers::move_to(edit, &entities, layer.as_deref()),
            Self::OnLayer(layer, operation) => layers::run_on(edit, &layer, *operation),
            Self::Brush(brush_edit) => brush_edit.run(edit),
            Self::Batch { label, operations } => {
                operations.into_iter().try_for_each(|operation| operation.run(edit))?;
                edit.done.label = label;
                Ok(())
            }
        }
    }
}

pub(crate) fn resolve<'a>(
    scene: &Scene,
    entities: impl IntoIterator<Item = &'a Uuid>,
) -> Result<Vec<EntityId>, SceneError> {
    entities.into_iter().map(|&uuid| scene.require(uuid)).collect()
}

pub(crate) fn label(edit: &mut Edit<'_>, action: &str, ids: &[EntityId]) {
    edit.done.label = labelled(edit.scene, action, ids);
}

/// `action`, followed by the entity's name or by how many there are.
pub(crate) fn labelled(scene: &Scene, action: &str, ids: &[EntityId]) -> String {
    match ids {
        [only] => format!("{action} {}", scene.name(*only)),
        _ => format!("{action} {} entities", ids.len()),
    }
}
