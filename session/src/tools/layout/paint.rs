//! The paint tool: a drag lays instances of a kit piece in a line or a rectangle of cells, or erases them.
//!
//! With the button up, it previews what a click would lay: a stroke that ends where it begins.

use std::path::PathBuf;

use foldhash::HashSet;
use glam::{IVec2, Vec2, Vec3Swizzles};
use maquette_assets::Aabb;
use maquette_history::{DeletePolicy, Operation};
use maquette_scene::{EntityId, SceneRead, Uuid};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::kit::Kit;
use crate::edit::numbering::Numbering;
use crate::layout::piece::{Piece, instances};
use crate::layout::tiling::{CellBlock, PaintPlane, TilingChoice};
use crate::{
    Chord, Interruption, Modifiers, Pointer, SessionError, Sketch, Tool, ToolContext, ToolControl, ToolError, ToolHint,
    ToolInput, ToolReply, TypedNumbers, read_settings,
};

/// A pointer near the horizon is very far away, and each change of a block lays all of it again.
const MOST_CELLS_A_SIDE: i32 = 128;

pub(super) struct PaintTool {
    settings: PaintSettings,
    kit: Kit,
    typed: TypedNumbers,
    /// Under the pointer, or being dragged.
    stroke: Option<PaintStroke>,
    is_dragging: bool,
    /// The cells that are previewed, and the instances in those that were free.
    shown: Option<CellBlock>,
    previewed: HashSet<EntityId>,
    /// What the eraser would take.
    doomed: Vec<(Uuid, Aabb)>,
}

#[derive(Default, Serialize, Deserialize)]
struct PaintSettings {
    path: Option<PathBuf>,
    shape: StrokeShape,
    /// Quarter turns.
    turns: u8,
    spacing: Option<f32>,
    lean: bool,
    erase: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StrokeShape {
    /// A line of a thin piece, and a rectangle of any other.
    #[default]
    Auto,
    Line,
    Rectangle,
}

#[derive(Clone, Copy)]
struct PaintStroke {
    plane: PaintPlane,
    /// In the plane.
    end: Vec2,
    pointer: Pointer,
}

impl Default for PaintTool {
    fn default() -> Self {
        Self {
            settings: PaintSettings::default(),
            kit: Kit::default(),
            typed: TypedNumbers::new(2),
            stroke: None,
            is_dragging: false,
            shown: None,
            previewed: HashSet::default(),
            doomed: Vec::new(),
        }
    }
}

impl Tool for PaintTool {
    fn name(&self) -> &'static str {
        "paint"
    }

    fn label(&self) -> &'static str {
        "Paint"
    }

    fn icon(&self) -> &'static str {
        "paint-roller"
    }

    fn default_keys(&self) -> &'static [&'static str] {
        &["Shift+P"]
    }

    fn hint(&self) -> ToolHint {
        if self.settings.path.is_none() {
            &[("Click a piece in Assets", "choose what to paint"), ("Esc", "stop")]
        } else if self.is_erasing() && self.is_dragging {
            &[("Release", "erase"), ("Esc", "cancel")]
        } else if self.is_erasing() {
            &[("Drag", "erase pieces of this size"), ("E", "paint or erase"), ("Esc", "stop")]
        } else if self.is_busy() {
            &[("Shift", "line or rectangle"), ("0–9, Tab", "type the counts"), ("R", "turn 90°"), ("Esc", "cancel")]
        } else {
            &[("Drag", "paint"), ("Ctrl+drag or E", "erase"), ("R", "turn 90°"), ("0–9", "counts"), ("Esc", "stop")]
        }
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        if self.settings.path.is_none() {
            return Ok(ToolReply::Passed);
        }
        match input {
            ToolInput::Press(press) => {
                self.forget_preview();
                context.discard();
                self.kit.measure_again(context)?;
                self.aim(Pointer::new(press.at, press.modifiers), context);
                self.is_dragging = self.stroke.is_some();
            }
            ToolInput::Move(pointer) => {
                if let Some(stroke) = self.stroke.as_mut().filter(|_| self.is_dragging) {
                    stroke.end = stroke.plane.point_along(context.viewport().ray(pointer.at)).unwrap_or(stroke.end);
                    stroke.pointer = *pointer;
                }
            }
            ToolInput::Release(_) if self.is_dragging => self.finish(context)?,
            ToolInput::Release(_) => {}
            ToolInput::Key(chord) => return self.key(chord, context),
        }
        Ok(ToolReply::Taken)
    }

    fn update(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        let wanted = Vec::from_iter(self.settings.path.as_deref());
        if !self.kit.follow(&wanted, |tool: &mut Self| &mut tool.kit, context).is_empty() {
            self.settings.path = None;
        }
        if !self.is_dragging {
            self.stroke = None;
            if let Some(pointer) = context.pointer().filter(|_| context.can_preview())
                && !context.is_measuring_surfaces()
            {
                self.aim(pointer, context);
            }
        }
        self.show(context)
    }

    fn draw(&self, _context: &ToolContext<'_>, sketch: &mut Sketch<'_>) {
        let Some(stroke) = self.stroke else { return };
        if self.is_erasing() {
            sketch.face(&stroke.plane.rectangle(stroke.plane.start.xz(), stroke.end), Sketch::REMOVED);
            for &(_, bounds) in &self.doomed {
                sketch.bounds(bounds, Sketch::REMOVED);
            }
            sketch.label_by_pointer(stroke.pointer.at, format!("Erase {}", self.doomed.len()));
        } else if let Some(block) = self.shown {
            let [from, to] = block.corners();
            sketch.outline(&stroke.plane.rectangle(from, to), Sketch::GUIDE);
            if self.is_busy() {
                sketch.label_by_pointer(stroke.pointer.at, self.readout(block));
            }
        }
    }

    fn cancel(&mut self, why: Interruption, context: &mut ToolContext<'_>) {
        self.forget_stroke();
        if matches!(why, Interruption::ToolChanged | Interruption::SceneReplaced) {
            self.kit = Kit::default();
            self.settings.erase = false;
            context.leave();
        }
    }

    fn is_busy(&self) -> bool {
        self.is_dragging || self.typed.is_active()
    }

    fn settings(&self) -> Option<Value> {
        serde_json::to_value(&self.settings).ok()
    }

    fn controls(&self) -> Vec<ToolControl> {
        vec![
            ToolControl::file("path", "Piece"),
            ToolControl::choice("shape", "Shape", &[("auto", "Auto"), ("line", "Line"), ("rectangle", "Rectangle")])
                .help("Auto is a line of walls, and a rectangle of anything else"),
            ToolControl::whole("turns", "Turns", 0..=3).help("Quarter turns"),
            ToolControl::number("spacing", "Spacing", 0.01..=1000.0)
                .unit(" m")
                .help("From one piece to the next. Auto is the piece's size"),
            ToolControl::switch("lean", "Lean").help("Follow the slope that a stroke begins on"),
            ToolControl::switch("erase", "Erase"),
        ]
    }

    fn set_settings(&mut self, settings: Value) -> Result<(), ToolError> {
        self.settings = read_settings(settings)?;
        Ok(())
    }
}

impl PaintTool {
    fn piece(&self) -> Option<&Piece> {
        self.kit.piece(self.settings.path.as_deref()?)
    }

    fn choice(&self, context: &ToolContext<'_>) -> TilingChoice {
        let PaintSettings { turns, spacing, lean, .. } = self.settings;
        TilingChoice { quarter_turns: turns, spacing, snap: context.snap(), lean, is_line: false }
    }

    fn is_erasing(&self) -> bool {
        self.settings.erase != self.stroke.is_some_and(|stroke| stroke.pointer.modifiers.ctrl)
    }

    fn forget_preview(&mut self) {
        self.shown = None;
        self.previewed.clear();
        self.doomed.clear();
    }

    fn forget_stroke(&mut self) {
        self.forget_preview();
        self.stroke = None;
        self.is_dragging = false;
        self.typed.clear();
    }

    fn key(&mut self, chord: &Chord, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        // During a drag the modifiers are held for the stroke's sake.
        if chord.modifiers() != Modifiers::NONE && !self.is_dragging {
            return Ok(ToolReply::Passed);
        }
        match chord.key() {
            "R" => self.settings.turns = (self.settings.turns + 1) % 4,
            "E" => self.settings.erase = !self.settings.erase,
            "Enter" if self.is_busy() => self.finish(context)?,
            "Backspace" if !self.is_busy() => return Ok(ToolReply::Passed),
            key if self.typed.type_key(key) => {}
            _ => return Ok(ToolReply::Passed),
        }
        Ok(ToolReply::Taken)
    }

    /// Begins a stroke under the pointer, once the piece has loaded.
    fn aim(&mut self, pointer: Pointer, context: &mut ToolContext<'_>) {
        self.stroke = self.piece().map(|piece| {
            let is_previewed = |id| self.previewed.contains(&id);
            let surface = context.landing(context.viewport().ray(pointer.at), is_previewed);
            let choice = self.choice(context);
            let plane = PaintPlane::on(context.session, surface, piece, choice, is_previewed);
            PaintStroke { plane, end: plane.start.xz(), pointer }
        });
    }

    /// The cells that a stroke covers.
    fn block_of(&self, stroke: PaintStroke, piece: &Piece, mut choice: TilingChoice) -> CellBlock {
        let start = stroke.plane.start.xz();
        let dragged = stroke.end - start;
        let tiling = stroke.plane.tiling(piece, choice);
        let is_line = match self.settings.shape {
            StrokeShape::Auto => tiling.long_axis().is_some() && !stroke.plane.is_wall(),
            shape => shape == StrokeShape::Line,
        };
        let is_line = is_line != stroke.pointer.modifiers.shift;

        // A hand that slips during a click says nothing of the line's direction.
        let has_direction = dragged.abs().max_element() > tiling.longest_side() / 4.0;
        let along = if has_direction { dragged.abs().max_position() } else { tiling.long_axis().unwrap_or(0) };
        if is_line && !stroke.plane.is_wall() && tiling.long_axis().is_some_and(|axis| axis != along) {
            choice.quarter_turns = (choice.quarter_turns + 1) % 4;
        }
        choice.is_line = is_line && !stroke.plane.is_wall();
        let tiling = stroke.plane.tiling(piece, choice);

        let first = tiling.cell_at(start);
        let mut further = tiling.cell_at(stroke.end) - first;
        for axis in 0..2 {
            // A line has only the first number, whichever way it goes.
            if let Some(count) = self.typed.get(if is_line { 0 } else { axis }) {
                let is_backwards = (dragged[axis] < 0.0) != (count < 0.0);
                further[axis] = (count.abs().max(1.0) as i32 - 1) * if is_backwards { -1 } else { 1 };
            }
        }
        if is_line {
            further[1 - along] = 0;
        }
        let most = IVec2::splat(MOST_CELLS_A_SIDE - 1);
        CellBlock { tiling, first, last: first + further.clamp(-most, most) }
    }

    fn readout(&self, block: CellBlock) -> String {
        let counts = block.counts();
        let mut text = if counts.min_element() == 1 && !self.typed.is_active() {
            counts.max_element().to_string()
        } else {
            self.typed.readout(&[("", counts.x.into()), ("×", counts.y.into())], "").replace("   ", " ")
        };
        let taken = counts.element_product() as usize - self.previewed.len();
        if taken > 0 {
            text += &format!("   ({taken} taken)");
        }
        if counts.max_element() == MOST_CELLS_A_SIDE {
            text += &format!("   (at most {MOST_CELLS_A_SIDE} a side)");
        }
        text
    }

    /// Previews the stroke, unless it covers the cells that it did.
    fn show(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        let choice = self.choice(context);
        let painted = self.stroke.zip(self.piece()).filter(|_| !self.is_erasing());
        let block = painted.map(|(stroke, piece)| self.block_of(stroke, piece, choice));
        if block.is_some() && block == self.shown {
            return Ok(());
        }
        // The last preview would take the cells, and the names too.
        context.discard();
        self.forget_preview();
        let Some((stroke, piece)) = self.stroke.zip(self.piece()) else { return Ok(()) };

        let Some(block) = block else {
            let tiling = stroke.plane.tiling(piece, choice);
            let touched = stroke.plane.peers_touching(context.session, piece, &tiling, stroke.end);
            let erasable = touched.into_iter().filter(|&(id, _)| context.session.is_erasable(id));
            self.doomed = erasable.map(|(id, bounds)| (context.scene().uuid(id), bounds)).collect();
            return Ok(());
        };
        let poses = stroke.plane.free_poses(context.session, piece, &block);
        let label = format!("Paint {} × {}", poses.len(), piece.name());
        let placed = poses.into_iter().map(|pose| (piece, pose));
        let record = instances(context.scene(), placed, Some(&mut Numbering::default()))?;
        let outcome = context.preview(Operation::Batch { label, operations: vec![Operation::Add(record)] })?;
        self.previewed = outcome.created.iter().filter_map(|&uuid| context.scene().find(uuid)).collect();
        self.shown = Some(block);
        Ok(())
    }

    fn finish(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        self.show(context)?;
        context.commit();
        // The next stroke is likely to carry on the same wall.
        if let Some(block) = self.shown {
            self.settings.turns = block.tiling.quarter_turns;
        }
        if !self.doomed.is_empty() {
            let entities = self.doomed.iter().map(|&(uuid, _)| uuid).collect();
            context.apply(Operation::Delete { entities, policy: DeletePolicy::Subtree })?;
        }
        self.forget_stroke();
        Ok(())
    }
}
