//! What the recovery log says: JSON records of the steps that ran, with only the side that they ended on.
//!
//! A record carries all that it needs, entities and asset paths included, so replaying one never runs an importer
//! and makes no new UUID.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use glam::Vec3;
use maquette_assets::{AssetId, Source};
use maquette_scene::components::Foreign;
use maquette_scene::file::{AssetTable, Conflict, Document, Fingerprint};
use maquette_scene::prefab::MemberKey;
use maquette_scene::{Anchor, Flags, Grid, Scene, Transform, Uuid};
use serde::{Deserialize, Serialize};

use super::home::Home;
use super::scene_text::SceneText;
use crate::HistoryError;
use crate::edit::{Done, Edit};
use crate::prefab::Rewrites;
use crate::step::{Direction, OwnMaterial, Property, Step, root_uuids};

/// Rises whenever an older release would misread a record; a field that it can ignore is no reason. Older logs must
/// stay readable, as those in `tests/fixtures` are. Newer ones are left alone.
pub(super) const FORMAT: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum LogAction {
    Do,
    Undo,
    Redo,
}

impl LogAction {
    /// The way in which its entry's steps run.
    pub fn direction(self) -> Direction {
        if self == Self::Undo { Direction::Backward } else { Direction::Forward }
    }
}

/// A record. Looking through a log reads its scenes and edits as smaller types, which skip what they don't need.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Record<Text = SceneText, Edit = LoggedEdit> {
    /// Opens every log.
    Start {
        format: u32,
        /// The file that the edits apply to; none for an untitled scene.
        fingerprint: Option<Fingerprint>,
        /// Where that file was. The first release did not say.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        home: Option<Home>,
        /// The scene that they apply to, where loading that file would not give it.
        scene: Option<Text>,
    },
    Edit(Edit),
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

/// An edit, an undo or a redo.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LoggedEdit {
    pub action: LogAction,
    pub label: String,
    pub assets: AssetTable,
    pub writes: Vec<Write>,
    /// What it did to prefabs' files. That is on the disk already, and is only needed to undo or redo it.
    #[serde(default, skip_serializing_if = "Rewrites::is_empty")]
    pub files: Rewrites,
    /// How many of the user's it stands for: more than one in a log that has been shortened.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub count: usize,
}

/// A [`LoggedEdit`] that is only being counted.
#[derive(Debug, Deserialize)]
pub(super) struct CountedEdit {
    #[serde(default = "one")]
    pub count: usize,
}

fn one() -> usize {
    1
}

fn is_one(count: &usize) -> bool {
    *count == 1
}

/// A parent and the sibling to go before.
pub(crate) type Position = (Option<Uuid>, Option<Uuid>);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Write {
    Place(Uuid, Position),
    Transform(Uuid, [Vec3; 3]),
    Name(Uuid, String),
    Flags(Uuid, [bool; 3]),
    /// The component's name and its RON.
    Component(Uuid, Cow<'static, str>, Option<String>),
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
    /// The place of a child that hangs from the member with this key.
    Attach(Uuid, Position, String),
    /// An instance, the key of a member, and the RON of its patch.
    Patch(Uuid, String, String),
    /// The RON of an instance's link.
    Link(Uuid, Option<String>),
}

impl LoggedEdit {
    /// The record of steps that have just run.
    pub fn of(action: LogAction, done: &Done, scene: &Scene) -> Result<Self, HistoryError> {
        let direction = action.direction();
        let steps = done.steps.in_order(direction).filter(|step| !matches!(step, Step::PrefabFile(_)));
        let writes = steps.map(|step| Write::of(step, direction, scene)).collect::<Result<_, _>>()?;
        // A material that the record itself writes must not be there beforehand, or undo would find it so.
        let written: HashSet<AssetId> = done.steps.list.iter().filter_map(Step::material).collect();
        let assets =
            AssetTable::of(scene.assets(), done.steps.holds.keys().copied().filter(|id| !written.contains(id)));
        let files = done.steps.rewrites(direction);
        Ok(Self { action, label: done.label.clone(), assets, writes, files, count: 1 })
    }

    /// Runs its writes, or none of them. No file is touched, and the result has no steps for its `files`.
    pub fn replay(self, scene: &mut Scene) -> Result<Done, HistoryError> {
        self.assets.declare(scene.assets_mut());
        let mut done = Edit::run(scene, |edit| self.writes.into_iter().try_for_each(|write| write.replay(edit)))?;
        done.label = self.label;
        Ok(done)
    }

    /// Replaces the path of each file that it names.
    pub fn map_paths(&mut self, map: impl Fn(&Path) -> PathBuf) {
        self.assets.map_paths(&map);
        self.files.follow_moved_files(&|path| Some(map(path)).filter(|new| new != path));
        for write in &mut self.writes {
            if let Write::Source(_, Some((path, _))) = write {
                *path = map(path);
            }
        }
    }

    /// Whether `scene` knows another file's asset by an id that this edit uses, as one that it was not made in may.
    pub fn misnames_an_asset(&self, scene: &Scene) -> bool {
        let differs =
            |id| self.assets.source(id).zip(scene.assets().source(id)).is_some_and(|(ours, its)| ours != *its);
        self.assets.ids().any(differs)
    }
}

impl Write {
    pub fn transform(entity: Uuid, to: Transform) -> Self {
        Self::Transform(entity, [to.position, to.rotation, to.scale])
    }

    pub fn flags(entity: Uuid, to: Flags) -> Self {
        Self::Flags(entity, [to.active, to.locked, to.group])
    }

    fn of(step: &Step, direction: Direction, scene: &Scene) -> Result<Self, HistoryError> {
        Ok(match step {
            &Step::Set { entity, ref before, ref after } => match direction.choose(before, after) {
                Property::Place(anchor) => Self::Place(entity, (anchor.parent, anchor.before)),
                Property::Attached(place) => {
                    Self::Attach(entity, (place.0.parent, place.0.before), place.1.to_string())
                }
                Property::Patch(key, patch) => Self::Patch(entity, key.to_string(), patch.to_string()),
                Property::Link(link) => Self::Link(entity, link.as_ref().map(ToString::to_string)),
                Property::Transform(to) => Self::transform(entity, *to),
                Property::Name(name) => Self::Name(entity, name.into()),
                Property::Flags(flags) => Self::flags(entity, *flags),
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
            Step::PrefabFile(_) => unreachable!("it is logged apart"),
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

    fn replay(self, edit: &mut Edit<'_>) -> Result<(), HistoryError> {
        let (entity, property) = match self {
            Self::Place(entity, (parent, before)) => (entity, Property::Place(Anchor { parent, before })),
            Self::Transform(entity, [position, rotation, scale]) => {
                (entity, Property::Transform(Transform { position, rotation, scale }))
            }
            Self::Name(entity, name) => (entity, Property::Name(name)),
            Self::Attach(entity, (parent, before), key) => {
                (entity, Property::place((Anchor { parent, before }, parse_key(&key)?)))
            }
            Self::Patch(entity, key, patch) => {
                (entity, Property::Patch(Box::new(parse_key(&key)?), Arc::new(patch.parse()?)))
            }
            Self::Link(entity, link) => {
                (entity, Property::Link(link.map(|link| link.parse().map(Arc::new)).transpose()?))
            }
            Self::Flags(entity, [active, locked, group]) => {
                (entity, Property::Flags(Flags::DEFAULT.with_active(active).with_locked(locked).with_group(group)))
            }
            Self::Component(entity, name, text) => {
                let kind = edit.scene.registry().get_for_data(&name)?;
                (entity, Property::Component(kind.name(), text.map(|text| kind.parse_ron(&text)).transpose()?))
            }
            Self::Insert(text, positions) => {
                let mut record = text.into_document(edit.scene.registry())?.entities;
                let mut anchors = positions.into_iter().map(|(parent, before)| Anchor { parent, before });
                record.set_stored_anchors(|_| anchors.next().unwrap_or_default());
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
            Self::Foreign(foreign) => return Ok(edit.set_foreign(foreign.tidied()?)?),
            Self::Conflict(index, Some(conflict)) => return Ok(edit.insert_conflict(index, conflict)?),
            Self::Conflict(index, None) => return Ok(edit.remove_conflict(index)?),
        };
        Ok(edit.set(edit.scene.require(entity)?, property)?)
    }
}

fn parse_key(text: &str) -> Result<MemberKey, HistoryError> {
    text.parse::<MemberKey>()
        .map_err(|error| HistoryError::InvalidValue { path: text.to_owned(), reason: error.to_string() })
}
