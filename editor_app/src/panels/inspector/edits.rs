//! From what was done to a field to an operation, and from a drag's many operations to one undo step.

use egui::{Event, InputState, Key, Modifiers, Ui};
use maquette_assets::{AssetId, Assets, Material};
use maquette_history::{BrushEdit, FaceChange, FaceOf, Operation, OverrideChoice};
use maquette_scene::{Scene, SceneRead, Uuid};
use maquette_session::{EditorSession, Severity};
use serde_json::Value;

use super::brush_edits::BrushTargets;
use super::form::{FieldChange, FieldEdit};

/// Whose fields a form shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Entities,
    Grid,
    Environment,
    Material(AssetId),
    /// The brushes in and below the selection, and their chosen faces.
    Brushes,
}

/// What the user wants to choose an image file for.
#[derive(Clone)]
pub(crate) enum ImageWanted {
    /// A material, and its field.
    Texture(AssetId, String),
    Faces(Vec<FaceOf>),
    Sky,
}

#[derive(Default)]
enum FieldDrag {
    #[default]
    None,
    Previewing,
    /// The button is still down, and what it does is ignored.
    Cancelled,
}

#[derive(Default)]
pub(super) struct EditApplier {
    drag: FieldDrag,
    /// The entities that were selected when typing began, which the text is still meant for.
    pub addressed: Option<Vec<Uuid>>,
    /// The same for the brush card.
    pub addressed_brushes: Option<BrushTargets>,
    pub image_wanted: Option<ImageWanted>,
}

impl EditApplier {
    pub fn apply(&mut self, session: &mut EditorSession, owner: Owner, FieldEdit { path, action, live }: FieldEdit) {
        if matches!(self.drag, FieldDrag::Previewing) && !session.history().in_transaction() {
            self.drag = FieldDrag::Cancelled;
        }
        let scene = session.scene();
        let operation = match (action, owner) {
            _ if matches!(self.drag, FieldDrag::Cancelled) => return,
            (FieldChange::Refuse(reason), _) => return session.notify(Severity::Error, reason),
            (FieldChange::ChooseImage, Owner::Material(id)) => {
                self.image_wanted = Some(ImageWanted::Texture(id, path));
                return;
            }
            (FieldChange::ChooseImage, Owner::Environment) => {
                self.image_wanted = Some(ImageWanted::Sky);
                return;
            }
            (action, Owner::Brushes) => match self.edit_brushes(session, &path, action) {
                Some(operation) => operation,
                None => return,
            },
            (FieldChange::ChooseImage, _) => unreachable!("only materials, faces and the sky offer it"),
            (FieldChange::Settle(verdict), _) => verdict.operation(OverrideChoice::of(session.selected()).at(path)),
            (FieldChange::Set(value), Owner::Grid) => set_grid(scene, &path, &value),
            (FieldChange::Set(value), Owner::Environment) => Operation::SetEnvironmentField { path, value },
            (FieldChange::Set(value), Owner::Material(id)) => Operation::SetMaterialField { id, path, value },
            (FieldChange::Set(value), Owner::Entities) => Operation::set(self.holders(session, &path), path, value),
            (FieldChange::Adjust { factor, offset }, _) => {
                Operation::adjust(self.holders(session, &path), path, factor, offset)
            }
            (FieldChange::NewMaterial(like), _) => {
                let users = self.holders(session, &path);
                new_material(scene.assets(), like, |id| Operation::set(users, path, id.to_string()))
            }
        };
        if live {
            // A value that the component's own rules refuse leaves the last good one showing.
            _ = session.preview(operation);
            self.drag = FieldDrag::Previewing;
        } else {
            let result = session.apply(operation);
            session.report(result);
        }
    }

    fn edit_brushes(&mut self, session: &EditorSession, path: &str, action: FieldChange) -> Option<Operation> {
        let targets = self.addressed_brushes.clone().unwrap_or_else(|| BrushTargets::of(session));
        match action {
            FieldChange::Set(value) => targets.set(session, path, &value),
            FieldChange::Adjust { factor, offset } => targets.adjust(session, path, factor, offset),
            FieldChange::NewMaterial(like) => {
                let faces = targets.faces(session);
                let paint = |id| BrushEdit::SetFaces { faces, change: FaceChange::of_material(id) }.into();
                Some(new_material(session.scene().assets(), like, paint))
            }
            FieldChange::ChooseImage => {
                self.image_wanted = Some(ImageWanted::Faces(targets.faces(session)));
                None
            }
            FieldChange::Settle(_) | FieldChange::Refuse(_) => None,
        }
    }

    /// Ends a drag that has been let go. Escape cancels it, and so does the window losing the focus.
    pub fn settle(&mut self, ui: &Ui, session: &mut EditorSession) {
        let is_interrupted = |input: &mut InputState| {
            input.consume_key(Modifiers::NONE, Key::Escape) || input.events.contains(&Event::WindowFocused(false))
        };
        if matches!(self.drag, FieldDrag::Previewing) && ui.input_mut(is_interrupted) {
            session.cancel();
            self.drag = FieldDrag::Cancelled;
            ui.ctx().request_repaint();
        }
        if !ui.input(|input| input.pointer.primary_down())
            && matches!(std::mem::take(&mut self.drag), FieldDrag::Previewing)
        {
            session.commit();
            ui.ctx().request_repaint();
        }
    }

    /// The entities to edit that have the field. Past those that the sheet compared, some may not.
    fn holders(&self, session: &EditorSession, path: &str) -> Vec<Uuid> {
        let scene = session.scene();
        let component = path.split('.').next().filter(|name| scene.registry().get_for_data(name).is_ok());
        let holds = |id| component.is_none_or(|name| scene.component_types(id).any(|kind| kind.name() == name));
        let mut entities = self.addressed.clone().unwrap_or_else(|| session.selected());
        entities.retain(|&uuid| scene.find(uuid).is_some_and(holds));
        entities
    }
}

/// `path` is `origin` or `rotation`, and perhaps an axis.
fn set_grid(scene: &Scene, path: &str, value: &Value) -> Operation {
    let mut grid = scene.grid();
    let (field, letter) = path.split_once('.').unwrap_or((path, ""));
    let vector = if field == "origin" { &mut grid.origin } else { &mut grid.rotation };
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let given = if letter == name { value } else { &value[axis] };
        vector[axis] = given.as_f64().map_or(vector[axis], |number| number as f32);
    }
    Operation::SetGrid(grid)
}

fn new_material(assets: &Assets, like: Option<AssetId>, assign: impl FnOnce(AssetId) -> Operation) -> Operation {
    let material = like.and_then(|like| assets.material(like)).map_or_else(Material::default, |like| (**like).clone());
    let stem = like.filter(|like| !like.is_built_in()).and_then(|like| assets.name(like)).unwrap_or("Material");
    let stem = stem.trim_end_matches(|character: char| character.is_ascii_digit()).trim_end();
    let taken: std::collections::HashSet<_> = assets.materials().filter_map(|(id, _)| assets.name(id)).collect();
    let is_free = |name: &String| !taken.contains(name.as_str());
    let name = (1..).map(|number| format!("{stem} {number}")).find(is_free).expect("there are finitely many materials");
    let (id, label) = (AssetId::random(), format!("Create material {name}"));
    let create = Operation::CreateMaterial { id, name, material: Box::new(material), assign_to: Vec::new() };
    Operation::Batch { label, operations: vec![create, assign(id)] }
}
