//! The brush card: a brush's size, its faces, and the look of the chosen ones.
//!
//! It is for all the brushes in and below the selection, so a flight of stairs is painted like one brush. Its fields are
//! no paths into a component: each edit becomes a [`BrushEdit`], which keeps the solid sound.

use std::collections::HashSet;
use std::sync::LazyLock;

use egui::{Button, RichText, Ui};
use glam::DVec3;
use maquette_assets::{AssetId, AssetKind};
use maquette_history::{BrushEdit, FaceChange, FaceOf, Operation, brush_size};
use maquette_scene::brush::{Face, FaceId, describe_face, facing};
use maquette_scene::components::Brush;
use maquette_scene::{Component, EntityId, Hint, Scene, SceneRead, Uuid};
use maquette_session::EditorSession;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::edits::Owner;
use super::form::{FieldSlot, uuid_in};
use super::page::{Page, Wish};
use super::shapes::FieldSet;
use super::sheet::{MOST_COMPARED, note_differences};
use crate::panels::component_emblem;
use crate::theme;

/// How many entities in and below the selection are looked at for brushes. Edits still reach them all.
const MOST_SEARCHED: usize = 4 * MOST_COMPARED;
/// The faces of a brush with more are chosen in the viewport.
const MOST_LISTED: usize = 40;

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

static SIZE: LazyLock<FieldSet> = LazyLock::new(|| {
    let hint = Hint::new("size").at_least(0.0).unit("m").help("Along its own axes. It grows from its least corner.");
    FieldSet::of(SizeFields { size: DVec3::ONE }, &[hint])
});

static SWITCHES: LazyLock<FieldSet> = LazyLock::new(|| FieldSet::of(Switches::of(&Brush::default()), Brush::HINTS));

static LOOK: LazyLock<FieldSet> = LazyLock::new(|| {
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
    lone: Option<LoneBrush>,
    switches: Value,
    look: Value,
    mixed: HashSet<String>,
}

/// What is shown only while one brush is selected.
struct LoneBrush {
    uuid: Uuid,
    size: Value,
    /// With the way that each faces in the world.
    faces: Vec<(FaceId, DVec3)>,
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
        let roots = session.selection().roots(scene);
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

    fn caption(&self) -> String {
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

impl Page<'_> {
    /// `is_own` says that the selected entities have brushes themselves, and not only below them.
    pub(super) fn brush(&mut self, ui: &mut Ui, sheet: &BrushSheet, is_own: bool) {
        let marks = self.marks;
        let (mut verdict, mut resets, mut removes) = (None, false, false);
        let note = marks.touches(Brush::NAME).then_some("overridden");
        let open = self.state.cards.marked_header(ui, component_emblem(Brush::NAME), "Brush", note, |ui| {
            if note.is_some() {
                verdict = marks.menu_items(ui);
                ui.separator();
            }
            resets = ui.button("Reset Texture Mapping").clicked();
            removes = is_own && ui.button("Remove Component").clicked();
        });
        if let Some(verdict) = verdict {
            self.settle(verdict, Brush::NAME);
        }
        if resets {
            self.wishes.push(Wish::Command("reset_texture_mapping"));
        }
        if removes {
            self.run(|entities| Operation::RemoveComponent { entities, component: Brush::NAME.into() });
        }
        if !open {
            return;
        }

        let fields = |page: &mut Self, ui: &mut Ui, set: &FieldSet, value: &Value| {
            let slot = FieldSlot::root("", value, Some(&set.default));
            page.form(ui, Owner::Brushes, &sheet.mixed, None, |form, ui| form.body(ui, &set.schema, &slot));
        };
        if let Some(lone) = &sheet.lone {
            fields(self, ui, &SIZE, &lone.size);
        }
        fields(self, ui, &SWITCHES, &sheet.switches);
        ui.add_space(4.0);
        ui.label(RichText::new(sheet.caption()).font(theme::strong(12.5)).color(theme::TEXT_STRONG));
        self.face_buttons(ui, sheet);
        fields(self, ui, &LOOK, &sheet.look);
    }

    /// A click chooses one face, and with Ctrl or Shift adds it or takes it away.
    fn face_buttons(&mut self, ui: &mut Ui, sheet: &BrushSheet) {
        let listed = sheet.lone.as_ref().filter(|lone| lone.faces.len() <= MOST_LISTED);
        if listed.is_none() && sheet.chosen.is_empty() {
            return;
        }
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            if ui.add(Button::selectable(sheet.chosen.is_empty(), "All")).clicked() {
                self.wishes.push(Wish::ChooseFaces(Vec::new()));
            }
            let Some(lone) = listed else { return };
            for &(id, normal) in &lone.faces {
                let face = (lone.uuid, id);
                let is_chosen = sheet.chosen.contains(&face);
                let name = describe_face(id, normal);
                let button = ui.add(Button::selectable(is_chosen, facing(normal))).on_hover_text(&name);
                if button.accessible_name(&name).clicked() {
                    let adds = ui.input(|input| input.modifiers.command || input.modifiers.shift);
                    let mut faces = if adds { sheet.chosen.clone() } else { Vec::new() };
                    faces.retain(|&other| other != face);
                    if !(adds && is_chosen) {
                        faces.push(face);
                    }
                    self.wishes.push(Wish::ChooseFaces(faces));
                }
            }
        });
    }
}

/// What the card's fields edit.
#[derive(Clone)]
pub(super) struct BrushTargets {
    entities: Vec<Uuid>,
    chosen: Vec<FaceOf>,
}

impl BrushTargets {
    pub fn of(session: &EditorSession) -> Self {
        Self { entities: session.selected(), chosen: session.chosen_faces() }
    }

    fn living(&self, scene: &Scene) -> Vec<EntityId> {
        self.entities.iter().filter_map(|&uuid| scene.find(uuid)).collect()
    }

    pub fn faces(&self, session: &EditorSession) -> Vec<FaceOf> {
        if self.chosen.is_empty() { session.faces_below(&self.living(session.scene())) } else { self.chosen.clone() }
    }

    /// The operation that puts `value` at one of the card's paths.
    pub fn set(&self, session: &EditorSession, path: &str, value: &Value) -> Option<Operation> {
        let scene = session.scene();
        let brushes = scene.brushes_in(&self.living(scene));
        let entities = Vec::from_iter(brushes.iter().map(|&id| scene.uuid(id)));
        let (field, axis) = path.split_once('.').unwrap_or((path, ""));
        // A whole vector, or one number of it.
        let number = |index: usize| if axis == ["x", "y", "z"][index] { value.as_f64() } else { value[index].as_f64() };

        let mut change = FaceChange::default();
        match field {
            "size" => {
                let present = brush_size(scene, *brushes.first()?)?;
                let size = DVec3::from_array([0, 1, 2].map(|index| number(index).unwrap_or(present[index])));
                return Some(BrushEdit::Resize { entity: entities[0], size }.into());
            }
            "texture_lock" => return Some(BrushEdit::LockTextures { entities, locked: value.as_bool()? }.into()),
            "collides" | "drawn" => {
                return Some(Operation::set(entities, format!("{}.{field}", Brush::NAME), value.clone()));
            }
            "material" => change.material = Some(AssetId::from_uuid(uuid_in(value)?)),
            "offset" => change.offset = [0, 1].map(number),
            "turn" => change.rotation = value.as_f64(),
            _ => change.scale = [0, 1].map(number),
        }
        Some(BrushEdit::SetFaces { faces: self.faces(session), change }.into())
    }

    /// The operation that changes each face's own number at `path`.
    pub fn adjust(&self, session: &EditorSession, path: &str, factor: f64, offset: f64) -> Option<Operation> {
        let axis = usize::from(path.ends_with(".y"));
        let mut change = FaceChange::default();
        match path.split('.').next()? {
            "offset" => change.offset[axis] = Some(offset),
            "turn" => change.rotation = Some(offset),
            "scale" => change.scale[axis] = Some(offset),
            _ => return None,
        }
        change.kept_share = factor;
        Some(BrushEdit::SetFaces { faces: self.faces(session), change }.into())
    }
}
