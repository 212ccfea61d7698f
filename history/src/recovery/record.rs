//! What the recovery log says: JSON records of the steps that ran, with only the side that they ended on.
//!
//! A record carries all that it needs, entities and asset paths included, so replaying one never runs an importer
//! and makes no new UUID.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec3;
use maquette_assets::{AssetId, Source};
use maquette_scene::components::Foreign;
use maquette_scene::file::{AssetTable, Conflict, Document, Fingerprint};
use maquette_scene::{Anchor, Flags, Grid, Scene, Transform, Uuid};
use serde::{Deserialize, Serialize};

use super::scene_text::SceneText;
use crate::HistoryError;
use crate::edit::{Done, Edit};
use crate::step::{Direction, OwnMaterial, Property, Step, root_uuids};

/// Rises whenever a record changes shape. Older logs must stay readable, as the one in `tests/fixtures` is; newer
/// ones are left alone.
pub(super) const FORMAT: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Action {
    Do,
    Undo,
    Redo,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Record<'a> {
    /// Opens every log.
    Start {
        format: u32,
        /// The file that the edits apply to; none for an untitled scene.
        fingerprint: Option<Fingerprint>,
        /// The scene that they apply to, where loading that file would not give it.
        scene: Option<SceneText>,
    },
    Edit {
        action: Action,
        label: Cow<'a, str>,
        assets: AssetTable,
        writes: Vec<Write<'a>>,
    },
    /// The file is about to be replaced by one that holds all edits up to the byte `offset` of the log.
    Saving {
        fingerprint: Fingerprint,
        offset: u64,
    },
    /// The file, which is of another format, has been replaced by an export with the edits up to the byte `offset`.
    /// All edits still apply to the scene in `Start`, which may hold more than that format can.
    Exported {
        fingerprint: Fingerprint,
        offset: u64,
    },
}

/// A parent and the sibling to go before.
type Position = (Option<Uuid>, Option<Uuid>);

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Write<'a> {
    Place(Uuid, Position),
    Transform(Uuid, [Vec3; 3]),
    Name(Uuid, Cow<'a, str>),
    Flags(Uuid, [bool; 3]),
    /// The component's name and its RON.
    Component(Uuid, Cow<'a, str>, Option<String>),
    /// Entities as in a scene file, and where each root goes.
    Insert(SceneText, Vec<Position>),
    Remove(Vec<Uuid>),
    Grid(Vec3, Vec3),
    Material(AssetId, OwnMaterial),
    /// An asset's file and item.
    Source(AssetId, Option<(PathBuf, String)>),
    Foreign(Foreign),
    /// The conflict to put at a place in the list; with none, the one there goes.
    Conflict(usize, Option<Arc<Conflict>>),
}

impl<'a> Record<'a> {
    /// The record of steps that have just run.
    pub fn of(action: Action, done: &'a Done, scene: &Scene) -> Result<Self, HistoryError> {
        let direction = if action == Action::Undo { Direction::Backward } else { Direction::Forward };
        let writes =
            done.steps.in_order(direction).map(|step| Write::of(step, direction, scene)).collect::<Result<_, _>>()?;
        // A material that the record itself writes must not be there beforehand, or undo would find it so.
        let written: Vec<AssetId> = done.steps.list.iter().filter_map(Step::material).collect();
        let assets =
            AssetTable::of(scene.assets(), done.steps.holds.keys().copied().filter(|id| !written.contains(id)));
        Ok(Self::Edit { action, label: (&done.label).into(), assets, writes })
    }
}

impl<'a> Write<'a> {
    fn of(step: &'a Step, direction: Direction, scene: &Scene) -> Result<Self, HistoryError> {
        Ok(match step {
            &Step::Set { entity, ref before, ref after } => match direction.choose(before, after) {
                Property::Place(anchor) => Self::Place(entity, (anchor.parent, anchor.before)),
                Property::Transform(to) => Self::Transform(entity, [to.position, to.rotation, to.scale]),
                Property::Name(name) => Self::Name(entity, name.into()),
                Property::Flags(flags) => Self::Flags(entity, [flags.active, flags.locked, flags.group]),
                Property::Component(name, value) => {
                    Self::Component(entity, (*name).into(), value.as_ref().map(|value| value.to_ron()).transpose()?)
                }
            },
            Step::Entities { record, appear } if *appear == direction => {
                let positions = record.roots().map(|(_, anchor)| (anchor.parent, anchor.before));
                let text = SceneText::of(Document::of_entities((**record).clone(), scene.assets()));
                Self::Insert(text, positions.collect())
            }
            Step::Entities { record, .. } => Self::Remove(root_uuids(record).collect()),
            Step::Grid { before, after } => {
                let grid = direction.choose(before, after);
                Self::Grid(grid.origin, grid.rotation)
            }
            Step::Material { id, before, after } => Self::Material(*id, direction.choose(before, after).clone()),
            Step::Source { id, before, after } => {
                let source = direction.choose(before, after).as_ref();
                Self::Source(*id, source.map(|source| (source.path.clone(), source.item.clone())))
            }
            Step::Foreign { before, after } => Self::Foreign(Foreign::clone(direction.choose(before, after))),
            Step::Conflict { index, conflict, appear } => {
                Self::Conflict(*index, (*appear == direction).then(|| Arc::clone(conflict)))
            }
        })
    }

    pub fn replay(self, edit: &mut Edit<'_>) -> Result<(), HistoryError> {
        let (entity, property) = match self {
            Self::Place(entity, (parent, before)) => (entity, Property::Place(Anchor { parent, before })),
            Self::Transform(entity, [position, rotation, scale]) => {
                (entity, Property::Transform(Transform { position, rotation, scale }))
            }
            Self::Name(entity, name) => (entity, Property::Name(name.into_owned())),
            Self::Flags(entity, [active, locked, group]) => {
                (entity, Property::Flags(Flags::DEFAULT.with_active(active).with_locked(locked).with_group(group)))
            }
            Self::Component(entity, name, text) => {
                let kind = edit.scene.registry().get(&name)?;
                (entity, Property::Component(kind.name(), text.map(|text| kind.parse_ron(&text)).transpose()?))
            }
            Self::Insert(text, positions) => {
                let mut record = text.into_document(edit.scene)?.entities;
                let mut anchors = positions.into_iter().map(|(parent, before)| Anchor { parent, before });
                record.set_anchors(|_| anchors.next().unwrap_or_default());
                return Ok(edit.insert(record).map(drop)?);
            }
            Self::Remove(roots) => {
                let ids: Result<Vec<_>, _> = roots.into_iter().map(|root| edit.scene.require(root)).collect();
                return Ok(edit.remove(&ids?)?);
            }
            Self::Grid(origin, rotation) => return Ok(edit.set_grid(Grid::new(origin, rotation))?),
            Self::Material(id, material) => return Ok(edit.set_material(id, material)?),
            Self::Source(id, source) => {
                return Ok(edit.set_source(id, source.map(|(path, item)| Source::new(path, item)))?);
            }
            Self::Foreign(foreign) => return Ok(edit.set_foreign(foreign)?),
            Self::Conflict(index, Some(conflict)) => return Ok(edit.insert_conflict(index, conflict)?),
            Self::Conflict(index, None) => return Ok(edit.remove_conflict(index)?),
        };
        Ok(edit.set(edit.scene.require(entity)?, property)?)
    }
}
