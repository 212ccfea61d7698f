//! The values on the brush card, gathered from all the brushes in and below the selection.

use std::collections::HashSet;
use std::sync::LazyLock;

use glam::DVec3;
use maquette_assets::{AssetId, AssetKind};
use maquette_history::{FaceOf, brush_size};
use maquette_scene::brush::{Face, FaceId};
use maquette_scene::components::Brush;
use maquette_scene::{Component, EntityId, Hint, Scene, SceneRead, Uuid};
use maquette_session::EditorSession;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::form::uuid_in;
use super::shapes::FieldSet;
use super::sheet::{MOST_COMPARED, note_differences};

/// How many entities in and below the selection are looked at for brushes. Edits still reach them all.
const MOST_SEARCHED: usize = 4 * MOST_COMPARED;

#[derive(Serialize, Deserialize)]
struct SizeFields {
    size: DVec3,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Switches {
    texture_lock: bool,
    collides: bool,
    drawn: bool,
}

impl Switches {
    fn of(&Brush { texture_lock, collides, drawn, .. }: &Brush) -> Self {
        Self { texture_lock, collides, drawn }
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
struct FaceLook {
    material: AssetId,
    offset: [f64; 2],
    turn: f64,
    scale: [f64; 2],
}

impl FaceLook {
    fn of(face: &Face<AssetId>) -> Self {
        let mapping = face.mapping;
        Self {
            material: face.material,
            offset: mapping.offset.into(),
            turn: mapping.rotation,
            scale: mapping.scale.into(),
        }
    }
}

pub(super) static SIZE: LazyLock<FieldSet> = LazyLock::new(|| {
    let hint = Hint::new("size").at_least(0.0).unit("m").help("Along its own axes. It grows from its least corner.");
    FieldSet::of(SizeFields { size: DVec3::ONE }, &[hint])
});

pub(super) static SWITCHES: LazyLock<FieldSet> =
    LazyLock::new(|| FieldSet::of(Switches::of(&Brush::default()), Brush::HINTS));

pub(super) static LOOK: LazyLock<FieldSet> = LazyLock::new(|| {
    let hints = [
        Hint::new("material").asset(AssetKind::Material),
        Hint::new("offset").help("Slides the texture, in repeats."),
        Hint::new("turn").unit("°").help("Turns the texture anticlockwise."),
        Hint::new("scale").help("The size of one repeat, in metres. A negative one mirrors the texture."),
    ];
    FieldSet::of(FaceLook::of(&Brush::default().faces()[0]), &hints)
});

/// What the card shows. It is kept until the scene, the selection or the chosen faces change.
pub(super) struct BrushSheet {
    pub chosen: Vec<FaceOf>,
    /// How many brushes were found.
    count: usize,
    pub lone: Option<LoneBrush>,
    pub switches: Value,
    pub look: Value,
    pub mixed: HashSet<String>,
}

/// What is shown only while one brush is selected.
pub(super) struct LoneBrush {
    pub uuid: Uuid,
    pub size: Value,
    /// With the way that each faces in the world.
    pub faces: Vec<(FaceId, DVec3)>,
}

impl LoneBrush {
    fn of(scene: &Scene, id: EntityId) -> Option<Self> {
        let faces = scene.brush_in_world(id)?.faces().iter().map(|face| (face.id, face.plane.normal)).collect();
        let size = (brush_size(scene, id)? * 1e6).round() / 1e6;
        Some(Self { uuid: scene.uuid(id), size: json!(SizeFields { size }), faces })
    }
}

impl BrushSheet {
    pub fn new(session: &EditorSession, chosen: Vec<FaceOf>) -> Option<Self> {
        let scene = session.scene();
        let mut roots = Vec::from_iter(session.selection().entities(scene).take(MOST_SEARCHED));
        scene.reduce_to_roots(&mut roots);
        let below = roots.iter().flat_map(|&root| scene.subtree(root)).take(MOST_SEARCHED);
        let brushes = Vec::from_iter(below.filter_map(|id| Some((id, scene.get::<Brush>(id)?))).take(MOST_COMPARED));

        let mut mixed = HashSet::new();
        let switches = first_of(brushes.iter().map(|(_, brush)| Switches::of(brush)), &mut mixed)?;
        let stored =
            |&(entity, face): &FaceOf| scene.get::<Brush>(scene.find(entity)?)?.faces().iter().find(|it| it.id == face);
        let look = match chosen.is_empty() {
            true => first_of(brushes.iter().flat_map(|(_, brush)| brush.faces()).map(FaceLook::of), &mut mixed),
            false => first_of(chosen.iter().take(MOST_COMPARED).filter_map(stored).map(FaceLook::of), &mut mixed),
        }?;
        let lone = if let [(only, _)] = brushes[..] { LoneBrush::of(scene, only) } else { None };
        Some(Self { chosen, count: brushes.len(), lone, switches, look, mixed })
    }

    /// The material that all the faces to edit have, if they have the same.
    pub fn shared_material(&self) -> Option<AssetId> {
        uuid_in(&self.look["material"]).map(AssetId::from_uuid).filter(|_| !self.mixed.contains("material"))
    }

    pub fn caption(&self) -> String {
        match (self.chosen.len(), self.count) {
            (0, 1) => "All faces".to_owned(),
            (0, MOST_COMPARED) => "All faces of all the brushes".to_owned(),
            (0, count) => format!("All faces of {count} brushes"),
            (1, _) => "The chosen face".to_owned(),
            (count, _) => format!("{count} chosen faces"),
        }
    }
}

/// The first of some values as JSON. The paths at which others differ from it are added to `mixed`.
fn first_of<T: PartialEq + Serialize>(
    mut values: impl Iterator<Item = T>,
    mixed: &mut HashSet<String>,
) -> Option<Value> {
    /// A few that differ show nearly every field that does, and JSON is slow to make.
    const MOST_DISTINCT: usize = 64;
    let mut seen = vec![values.next()?];
    let first = json!(seen[0]);
    for value in values {
        if seen.len() < MOST_DISTINCT && !seen.contains(&value) {
            note_differences("", &first, &json!(value), mixed);
            seen.push(value);
        }
    }
    Some(first)
}
