//! Ops that make, shape, paint and cut brushes. Each edit is one undo step, and all numbers are in world space.

use std::path::PathBuf;

use glam::{DAffine3, DVec3};
use maquette_assets::AssetId;
use maquette_history::{BrushEdit, ClipSide, FaceChange, HistoryError, brush_size};
use maquette_scene::brush::{BrushShape, BrushSolid, FaceId, Plane};
use maquette_scene::components::Brush;
use maquette_scene::{Anchor, EntityId, SceneRead};
use maquette_session::EditorSession;
use maquette_session::commands::{CommandEntry, Entities, EntityName, Refusal, Reply};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::choice::{Choice, Words, chosen};

/// How near to a vertex a script's point must be to name it, in metres.
const VERTEX_REACH: f64 = 1e-3;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("brush", brush),
        CommandEntry::op("faces", faces),
        CommandEntry::op("move_face", move_face),
        CommandEntry::op("extrude", extrude),
        CommandEntry::op("move_vertices", move_vertices),
        CommandEntry::op("resize_brush", resize_brush),
        CommandEntry::op("set_face", set_face),
        CommandEntry::op("choose_faces", choose_faces),
        CommandEntry::op("lock_textures", lock_textures),
        CommandEntry::op("clip", clip),
        CommandEntry::op("subtract", subtract),
        CommandEntry::op("hollow", hollow),
        CommandEntry::op("join", join),
    ]
}

/// In `f64`, unlike other ops' vectors, since planes are.
type Point = [f64; 3];

/// To the nanometre, without the noise that sums leave in the last digits.
fn tidy(number: f64) -> f64 {
    (number * 1e9).round() / 1e9 + 0.0
}

fn tidy_point(point: DVec3) -> Point {
    point.to_array().map(tidy)
}

fn solid_of(session: &EditorSession, id: EntityId) -> Result<BrushSolid, Refusal> {
    let scene = session.scene();
    let name = scene.name(id).to_owned();
    scene.brush_in_world(id).ok_or_else(|| match scene.brushes_in(&[id]).len() {
        _ if scene.has::<Brush>(id) => HistoryError::FlattenedBrush(name).into(),
        0 => HistoryError::NotABrush(name).into(),
        count => format!("\"{name}\" is a group of {count} brushes, so name one of its children").into(),
    })
}

/// Applies an edit that selects what it leaves, and replies with that.
fn cut(session: &mut EditorSession, edit: BrushEdit) -> Reply {
    let outcome = session.apply(edit.into())?;
    Ok(json!({ "roots": outcome.selection.unwrap_or_default() }))
}

#[derive(Clone, Copy)]
enum ShapeName {
    Box,
    Wedge,
    Cylinder,
    Stairs,
    Arch,
}

impl Words for ShapeName {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        [
            ("box", Self::Box),
            ("wedge", Self::Wedge),
            ("cylinder", Self::Cylinder),
            ("stairs", Self::Stairs),
            ("arch", Self::Arch),
        ]
    }
}

/// Fills the box from `min` to `max` with a shape, and leaves the selection alone. A wedge and stairs rise towards −Z.
/// Stairs and an arch are groups of brushes. Replies with `uuid`.
#[derive(Deserialize, JsonSchema)]
struct BrushOp {
    name: String,
    min: Point,
    max: Point,
    shape: Option<Choice<ShapeName>>,
    parent: Option<EntityName>,
    /// of a cylinder or an arch
    sides: Option<u32>,
    /// of stairs; enough for a player to climb
    steps: Option<u32>,
    /// of an arch
    thickness: Option<f64>,
    /// an id or a name; the grid
    material: Option<String>,
}

impl BrushOp {
    fn shape(&mut self) -> Result<BrushShape, Refusal> {
        let size = DVec3::from(self.max) - DVec3::from(self.min);
        let mut shape = match chosen(self.shape.take()).unwrap_or(ShapeName::Box) {
            ShapeName::Box => BrushShape::Box,
            ShapeName::Wedge => BrushShape::Wedge,
            ShapeName::Cylinder => BrushShape::CYLINDER,
            ShapeName::Stairs => BrushShape::stairs_for(size.y),
            ShapeName::Arch => BrushShape::arch_for(size),
        };
        match &mut shape {
            BrushShape::Cylinder { sides } => *sides = self.sides.take().unwrap_or(*sides),
            BrushShape::Stairs { steps } => *steps = self.steps.take().unwrap_or(*steps),
            BrushShape::Arch { sides, thickness } => {
                *sides = self.sides.take().unwrap_or(*sides);
                *thickness = self.thickness.take().unwrap_or(*thickness);
            }
            _ => {}
        }
        let unused =
            [("sides", self.sides.is_some()), ("steps", self.steps.is_some()), ("thickness", self.thickness.is_some())];
        match unused.into_iter().find(|&(_, is_given)| is_given) {
            Some((name, _)) => Err(format!("that shape has no \"{name}\"").into()),
            None => Ok(shape),
        }
    }
}

fn brush(session: &mut EditorSession, mut op: BrushOp) -> Reply {
    let (min, max) = (DVec3::from(op.min), DVec3::from(op.max));
    if !min.cmplt(max).all() {
        return Err("each number of \"max\" must be greater than that of \"min\"".into());
    }
    let shape = op.shape()?;
    let material = op.material.map_or(Ok(AssetId::GRID_MATERIAL), |given| find_material(session, &given))?;
    let at = Anchor { parent: EntityName::optional_uuid(op.parent, session)?, before: None };
    let create =
        BrushEdit::Create { name: op.name, at, shape, min, max, world_from_shape: DAffine3::IDENTITY, material };
    Ok(json!({ "uuid": session.apply(create.into())?.created[0] }))
}

fn find_material(session: &EditorSession, given: &str) -> Result<AssetId, Refusal> {
    let assets = session.scene().assets();
    if let Some(id) =
        given.parse().ok().filter(|&id| assets.material(id).is_some() || assets.missing().any(|it| it == id))
    {
        return Ok(id);
    }
    let named =
        Vec::from_iter(assets.ids().filter(|&id| assets.material(id).is_some() && assets.name(id) == Some(given)));
    match named[..] {
        [only] => Ok(only),
        [] => Err(format!("unknown material \"{given}\"").into()),
        _ => Err(format!("the name \"{given}\" is ambiguous: {} materials have it, so give an id", named.len()).into()),
    }
}

/// Replies with a brush's `faces`: `[{id, normal, center, area, material, offset, rotation, scale, corners}]`, and its
/// `vertices`, `volume` and `size`.
#[derive(Deserialize, JsonSchema)]
struct FacesOp {
    entity: EntityName,
}

fn faces(session: &mut EditorSession, op: FacesOp) -> Reply {
    let id = op.entity.find(session)?;
    let solid = solid_of(session, id)?;
    let stored = session.scene().get::<Brush>(id).map_or(&[][..], Brush::faces);
    let mut faces = Vec::new();
    // The mappings are those that are stored, which `set_face` takes.
    for (face, polygon) in stored.iter().filter_map(|face| Some((face, solid.polygon(face.id).ok()?))) {
        faces.push(json!({
            "id": face.id,
            "normal": tidy_point(polygon.face().plane.normal),
            "center": tidy_point(polygon.center()),
            "area": tidy(polygon.area()),
            "material": face.material,
            "offset": face.mapping.offset,
            "rotation": face.mapping.rotation,
            "scale": face.mapping.scale,
            "corners": Vec::from_iter(polygon.corners().map(tidy_point)),
        }));
    }
    Ok(json!({
        "faces": faces,
        "vertices": Vec::from_iter(solid.vertices().iter().copied().map(tidy_point)),
        "volume": tidy(solid.volume()),
        "size": brush_size(session.scene(), id).map(tidy_point),
    }))
}

/// Moves a face outwards along its normal, or inwards for a negative `distance`.
#[derive(Deserialize, JsonSchema)]
struct MoveFaceOp {
    entity: EntityName,
    face: u32,
    distance: f64,
}

fn move_face(session: &mut EditorSession, op: MoveFaceOp) -> Reply {
    let faces = vec![(op.entity.uuid(session)?, FaceId(op.face))];
    session.apply(BrushEdit::MoveFaces { faces, distance: op.distance }.into())?;
    Ok(Value::Null)
}

/// Makes a new brush that reaches out from a face, and selects it. Replies with `uuid`.
#[derive(Deserialize, JsonSchema)]
struct ExtrudeOp {
    entity: EntityName,
    face: u32,
    distance: f64,
}

fn extrude(session: &mut EditorSession, op: ExtrudeOp) -> Reply {
    let faces = vec![(op.entity.uuid(session)?, FaceId(op.face))];
    let outcome = session.apply(BrushEdit::Extrude { faces, distance: op.distance }.into())?;
    Ok(json!({ "uuid": outcome.created[0] }))
}

/// Moves some of a brush's vertices `by` the same amount. An edge is moved by its two.
#[derive(Deserialize, JsonSchema)]
struct MoveVerticesOp {
    entity: EntityName,
    /// where each now is
    vertices: Vec<Point>,
    by: Point,
}

fn move_vertices(session: &mut EditorSession, op: MoveVerticesOp) -> Reply {
    let id = op.entity.find(session)?;
    let solid = solid_of(session, id)?;
    let mut indices = Vec::new();
    for point in op.vertices {
        let distances = solid.vertices().iter().map(|vertex| vertex.distance(point.into())).enumerate();
        match distances.min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, distance)) if distance <= VERTEX_REACH => indices.push(index),
            _ => return Err(format!("\"{}\" has no vertex at {point:?}", session.scene().name(id)).into()),
        }
    }
    let vertices = vec![(session.scene().uuid(id), indices)];
    session.apply(BrushEdit::MoveVertices { vertices, by: op.by.into() }.into())?;
    Ok(Value::Null)
}

/// Stretches a brush from its least corner to a `size` along its own axes. Its textures are not stretched.
#[derive(Deserialize, JsonSchema)]
struct ResizeBrushOp {
    entity: EntityName,
    size: Point,
}

fn resize_brush(session: &mut EditorSession, op: ResizeBrushOp) -> Reply {
    let entity = op.entity.uuid(session)?;
    session.apply(BrushEdit::Resize { entity, size: op.size.into() }.into())?;
    Ok(Value::Null)
}

/// One number for both axes of a texture, or one for each.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a number, or two")]
enum TextureScale {
    Even(f64),
    Each([f64; 2]),
}

/// Changes the look of a face, or with none named, of every face of a brush or a group of them.
#[derive(Deserialize, JsonSchema)]
struct SetFaceOp {
    entity: EntityName,
    face: Option<u32>,
    /// an id or a name
    material: Option<String>,
    /// the path of an image, from which a material is made
    image: Option<PathBuf>,
    /// in repeats
    offset: Option<[f64; 2]>,
    /// in degrees
    rotation: Option<f64>,
    /// metres a repeat: one number, or two
    scale: Option<TextureScale>,
    /// puts the mapping back to its default first
    reset: Option<bool>,
}

fn set_face(session: &mut EditorSession, op: SetFaceOp) -> Reply {
    let id = op.entity.find(session)?;
    let faces = match op.face {
        Some(face) => vec![(session.scene().uuid(id), FaceId(face))],
        None => session.faces_below(&[id]),
    };
    if faces.is_empty() {
        return Err(HistoryError::NotABrush(session.scene().name(id).to_owned()).into());
    }
    let mut change = FaceChange::default();
    change.material = op.material.map(|given| find_material(session, &given)).transpose()?;
    change.reset_mapping = op.reset.unwrap_or(false);
    change.offset = op.offset.map_or([None; 2], |offset| offset.map(Some));
    change.rotation = op.rotation;
    change.scale = match op.scale {
        Some(TextureScale::Even(both)) => [Some(both); 2],
        Some(TextureScale::Each(each)) => each.map(Some),
        None => [None; 2],
    };
    match op.image {
        Some(_) if change.material.is_some() => return Err("give \"material\" or \"image\", not both".into()),
        Some(image) => {
            session.paint_faces_with_image(&image, faces, change);
            session.finish_tasks()?;
        }
        None => _ = session.apply(BrushEdit::SetFaces { faces, change }.into())?,
    }
    Ok(Value::Null)
}

/// Selects a brush and chooses some of its `faces`, for the inspector and `reset_texture_mapping`. Replies with all that
/// are `chosen`: `[{entity, face}]`.
#[derive(Deserialize, JsonSchema)]
struct ChooseFacesOp {
    /// with none, nothing changes
    entity: Option<EntityName>,
    faces: Option<Vec<u32>>,
}

fn choose_faces(session: &mut EditorSession, op: ChooseFacesOp) -> Reply {
    match op.entity {
        Some(entity) => {
            let id = entity.find(session)?;
            let (solid, uuid) = (solid_of(session, id)?, session.scene().uuid(id));
            let mut faces = Vec::new();
            for face in op.faces.unwrap_or_default() {
                faces.push((uuid, solid.polygon(FaceId(face))?.face().id));
            }
            session.select([id]);
            session.choose_faces(faces);
        }
        None if op.faces.is_some() => return Err("\"entity\" is missing".into()),
        None => {}
    }
    let describe = |(entity, face)| json!({ "entity": entity, "face": face });
    Ok(json!({ "chosen": Value::from_iter(session.chosen_faces().into_iter().map(describe)) }))
}

/// Sets whether brushes' textures go along when they move. The textures stay where they now are.
#[derive(Deserialize, JsonSchema)]
struct LockTexturesOp {
    entities: Entities,
    /// true
    locked: Option<bool>,
}

fn lock_textures(session: &mut EditorSession, op: LockTexturesOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    session.apply(BrushEdit::LockTextures { entities, locked: op.locked.unwrap_or(true) }.into())?;
    Ok(Value::Null)
}

impl Words for ClipSide {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        [("back", Self::Back), ("front", Self::Front), ("both", Self::Both)]
    }
}

/// Cuts brushes along the plane through `point`, whose `normal` points to the front. Selects what is left, and replies
/// with that as `roots`.
#[derive(Deserialize, JsonSchema)]
struct ClipOp {
    entities: Entities,
    point: Point,
    normal: Point,
    keep: Option<Choice<ClipSide>>,
}

fn clip(session: &mut EditorSession, op: ClipOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    let plane = Plane::through(op.point.into(), op.normal.into());
    cut(session, BrushEdit::Clip { entities, plane, keep: chosen(op.keep).unwrap_or_default() })
}

/// Takes a brush or a group of them out of other brushes, and deletes it. Selects what is left, and replies with that
/// as `roots`.
#[derive(Deserialize, JsonSchema)]
struct SubtractOp {
    entities: Entities,
    cutter: EntityName,
}

fn subtract(session: &mut EditorSession, op: SubtractOp) -> Reply {
    let cutters = vec![op.cutter.uuid(session)?];
    let entities = op.entities.or_selection(session)?;
    cut(session, BrushEdit::Subtract { entities, cutters })
}

/// Turns each brush into walls, which grow inwards. Selects them, and replies with `roots`.
#[derive(Deserialize, JsonSchema)]
struct HollowOp {
    entities: Entities,
    thickness: f64,
}

fn hollow(session: &mut EditorSession, op: HollowOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    cut(session, BrushEdit::Hollow { entities, thickness: op.thickness })
}

/// Makes the first brush the least convex solid that holds them all, and deletes the others. Selects it, and replies
/// with `roots`.
#[derive(Deserialize, JsonSchema)]
struct JoinOp {
    entities: Entities,
}

fn join(session: &mut EditorSession, op: JoinOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    cut(session, BrushEdit::Join(entities))
}
