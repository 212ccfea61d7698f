//! What Play has changed, as a list to choose from. It compares only the slots that the copy has been written at.

use std::collections::BTreeSet;

use maquette_assets::AssetId;
use maquette_history::read_field;
use maquette_scene::components::Layer;
use maquette_scene::{Change, Component, EntityId, Scene, SceneRead, Uuid};
use serde_json::{Value, json};

use crate::{EditorSession, SessionError};

/// The fields that every entity has, and of them those that mean something else under another parent.
const OWN_FIELDS: [&str; 4] = ["name", "active", "locked", "group"];
const TRANSFORM_FIELDS: [&str; 3] = ["position", "rotation", "scale"];

/// One way in which the level that is being played differs from the one that Stop gives back.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayChange {
    /// What sort of difference it is.
    pub kind: PlayChangeKind,
    /// The entity's UUID, or the material's id. It is nil for the grid, the environment and the list of layers.
    pub subject: Uuid,
    /// What that is called in Play, or was before it was deleted.
    pub name: String,
    /// A path such as `position`, `point_light.range`, `point_light` or `roughness`; empty for a whole entity.
    pub field: String,
    /// The value before Play, or null.
    pub before: Value,
    /// The value now, or null.
    pub after: Value,
}

/// What sort of difference a [`PlayChange`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PlayChangeKind {
    /// A field of an entity or of one of its components has another value.
    Field,
    /// A component was added.
    AddedComponent,
    /// A component was removed.
    RemovedComponent,
    /// An entity has another place among its siblings; or another parent, and this then covers its transform too.
    Place,
    /// An entity was made, with all that is new below it.
    Created,
    /// An entity was deleted, with all that has gone below it.
    Deleted,
    /// A field of a material has another value.
    Material,
    /// The grid was moved or turned.
    Grid,
    /// Layers were made, renamed or deleted. Which layer an entity is on is a change of that entity's.
    Layers,
    /// A field of the environment has another value.
    Environment,
}

impl EditorSession {
    /// All that has changed since Play began, by hand or by the game: the entities in document order, then the deleted
    /// ones, the materials, the grid, the layers and the environment.
    /// [`stop_keeping_changes`](Self::stop_keeping_changes) takes any of them.
    pub fn play_changes(&mut self) -> Result<Vec<PlayChange>, SessionError> {
        if !self.play.is_on() {
            return Err(SessionError::NotPlaying);
        }
        self.lift_tool_preview();
        self.propagate();
        let (authored, played) = (self.authored_scene(), self.scene());
        let mut comparison = Comparison { authored, played, changes: Vec::new() };
        comparison.entities();
        comparison.materials();
        comparison.grid();
        comparison.layers();
        comparison.environment();
        Ok(comparison.changes)
    }
}

struct Comparison<'a> {
    authored: &'a Scene,
    played: &'a Scene,
    changes: Vec<PlayChange>,
}

impl Comparison<'_> {
    fn note(&mut self, kind: PlayChangeKind, (subject, name): (Uuid, &str), field: &str, [before, after]: [Value; 2]) {
        self.changes.push(PlayChange { kind, subject, name: name.to_owned(), field: field.to_owned(), before, after });
    }

    fn entities(&mut self) {
        let Self { authored, played, .. } = *self;
        let (mut present, mut gone, mut moved) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (slot, change) in played.strayed_slots().filter(|&(_, change)| change != Change::WORLD) {
            present.extend(played.entity_at(slot));
            gone.extend(authored.entity_at(slot).filter(|&id| played.find(authored.uuid(id)).is_none()));
            if change.intersects(Change::PLACE | Change::CREATED) {
                moved.insert(slot);
            }
        }
        played.sort_document_order(&mut present);
        authored.sort_document_order(&mut gone);

        for id in present {
            match authored.find(played.uuid(id)) {
                Some(original) => self.entity(original, id, &moved),
                None => self.whole_entity(PlayChangeKind::Created, played, id, authored),
            }
        }
        for id in gone {
            self.whole_entity(PlayChangeKind::Deleted, authored, id, played);
        }
    }

    /// Notes an entity that the `other` scene lacks, unless it merely came or went with its parent.
    fn whole_entity(&mut self, kind: PlayChangeKind, scene: &Scene, id: EntityId, other: &Scene) {
        if scene.parent(id).is_none_or(|parent| other.find(scene.uuid(parent)).is_some()) {
            self.note(kind, (scene.uuid(id), scene.name(id)), "", Default::default());
        }
    }

    /// `moved` has the slots of those that have been given a place in Play, if only the one that they had.
    fn entity(&mut self, original: EntityId, id: EntityId, moved: &BTreeSet<u32>) {
        let Self { authored, played, .. } = *self;
        let subject = (played.uuid(id), played.name(id));
        let sides = [(authored, original), (played, id)];
        let parents = sides.map(|(scene, id)| scene.parent(id).map(|parent| scene.uuid(parent)));
        let next_siblings = sides.map(|(scene, id)| scene.next_sibling(id).map(|next| scene.uuid(next)));
        // In the middle of a run that was moved together, an entity keeps its neighbours.
        let is_in_a_run = played.next_sibling(id).is_some_and(|next| moved.contains(&next.slot()));
        if parents[0] != parents[1] {
            let names = sides.map(|(scene, id)| json!(scene.parent(id).map(|parent| scene.name(parent))));
            self.note(PlayChangeKind::Place, subject, "parent", names);
        } else if moved.contains(&id.slot()) && (next_siblings[0] != next_siblings[1] || is_in_a_run) {
            self.note(PlayChangeKind::Place, subject, "order", Default::default());
        }

        let has_moved = parents[0] == parents[1] && authored.transform(original) != played.transform(id);
        let is_renamed_or_flagged =
            authored.name(original) != subject.1 || authored.flags(original) != played.flags(id);
        let transform_fields = TRANSFORM_FIELDS.into_iter().filter(|_| has_moved);
        for field in OWN_FIELDS.into_iter().filter(|_| is_renamed_or_flagged).chain(transform_fields) {
            let values = sides.map(|(scene, id)| read_field(scene, id, field).expect("every entity has it"));
            if values[0] != values[1] {
                self.note(PlayChangeKind::Field, subject, field, values);
            }
        }

        let kinds = authored.component_types(original).chain(played.component_types(id));
        // Of the bookkeeping components, only the layer is the user's to change.
        let kinds = kinds.filter(|kind| !kind.is_internal() || kind.name() == Layer::NAME);
        for name in BTreeSet::from_iter(kinds.map(|kind| kind.name())) {
            let values = sides.map(|(scene, id)| scene.component(id, name));
            let kind = match &values {
                [before, after] if before == after => continue,
                [None, _] => PlayChangeKind::AddedComponent,
                [_, None] => PlayChangeKind::RemovedComponent,
                _ => PlayChangeKind::Field,
            };
            let values = values.map(|value| value.map_or(Value::Null, |value| value.to_json()));
            match differing_fields(&values) {
                Some(fields) => {
                    for (field, values) in fields {
                        self.note(kind, subject, &format!("{name}.{field}"), values);
                    }
                }
                None => self.note(kind, subject, name, values),
            }
        }
    }

    /// A material that was made in Play is no change by itself. It comes along with whatever uses it.
    fn materials(&mut self) {
        let (old, new) = (self.authored.assets(), self.played.assets());
        let is_own = |id: &AssetId| !id.is_built_in() && new.source(*id).is_none();
        for id in BTreeSet::from_iter(new.materials().map(|(id, _)| id).filter(is_own)) {
            let (Some(before), Some(after), Some(name)) = (old.material(id), new.material(id), new.name(id)) else {
                continue;
            };
            if old.name(id) != Some(name) {
                self.note(PlayChangeKind::Material, (id.uuid(), name), "name", [json!(old.name(id)), json!(name)]);
            }
            if before != after {
                for (field, values) in differing_fields(&[shortest(&**before), shortest(&**after)]).unwrap_or_default()
                {
                    self.note(PlayChangeKind::Material, (id.uuid(), name), &field, values);
                }
            }
        }
    }

    fn layers(&mut self) {
        let lists = [self.authored.listed_layers(), self.played.listed_layers()];
        if lists[0] != lists[1] {
            self.note(PlayChangeKind::Layers, (Uuid::nil(), "Layers"), "layers", lists.map(|list| json!(list)));
        }
    }

    fn environment(&mut self) {
        let sides = [self.authored, self.played].map(|scene| shortest(scene.environment()));
        for (field, values) in differing_fields(&sides).unwrap_or_default() {
            self.note(PlayChangeKind::Environment, (Uuid::nil(), "Environment"), &field, values);
        }
    }

    fn grid(&mut self) {
        let grids = [self.authored.grid(), self.played.grid()];
        if grids[0] != grids[1] {
            let values =
                grids.map(|grid| json!({ "origin": shortest(&grid.origin), "rotation": shortest(&grid.rotation) }));
            self.note(PlayChangeKind::Grid, (Uuid::nil(), "Grid"), "grid", values);
        }
    }
}

/// The fields in which two structs differ. `None` unless both are objects with the same keys, as two variants are not.
fn differing_fields([before, after]: &[Value; 2]) -> Option<Vec<(String, [Value; 2])>> {
    let (before, after) = (before.as_object()?, after.as_object()?);
    let differing = before.iter().filter(|&(field, value)| after.get(field) != Some(value));
    let fields = differing.map(|(field, value)| Some((field.clone(), [value.clone(), after.get(field)?.clone()])));
    fields.collect::<Option<_>>().filter(|_| before.len() == after.len())
}

/// Through text, which has each `f32` in its shortest form.
fn shortest(value: &impl serde::Serialize) -> Value {
    serde_json::to_string(value).and_then(|text| serde_json::from_str(&text)).expect("it is plain data")
}
