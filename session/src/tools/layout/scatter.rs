//! The scatter tool. It brushes props on, erases them, or covers the surfaces of the selection with them.
//!
//! Each frame of a stroke previews only that frame's props and keeps them, so it costs what it adds.

use glam::Vec2;
use maquette_history::{DeletePolicy, Operation};
use maquette_scene::Uuid;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::MOST_PREVIEWED;
use super::forms::{SEEDS, scale_control, yaw_control};
use super::kit::Kit;
use crate::commands::CommandEntry;
use crate::layout::scatter::stroke::ScatterStroke;
use crate::layout::scatter::{Recipe, ScatterStyle, SurfaceScatter};
use crate::{
    Chord, Interruption, Modifiers, Pointer, SessionError, Sketch, SurfacePoint, Tool, ToolContext, ToolControl,
    ToolError, ToolHint, ToolInput, ToolReply, TypedNumbers, WeightedFile, read_settings,
};

const NAME: &str = "scatter";
const RADII: [f64; 2] = [0.1, 100.0];
const MOST_COUNTED: i64 = 10_000_000;
/// What `[` and `]` do to the radius.
const RADIUS_FACTOR: f64 = 1.25;
/// A pointer that leaps to the horizon leaves gaps rather than hold up the window.
const MOST_DABS_A_MOVE: f32 = 32.0;

pub(super) fn selection_command() -> CommandEntry {
    CommandEntry::new("scatter_on_selection", "Scatter on Selection")
        .summary("Covers the surfaces of the selection with props")
        .icon("trees")
        .needs_selection()
        .run(|session| {
            session.set_tool(NAME).expect("it is built in");
            session.set_tool_settings(NAME, &json!({ "mode": ScatterMode::Selection })).expect("it has that mode");
        })
}

#[derive(Default)]
pub(super) struct ScatterTool {
    settings: ScatterSettings,
    kit: Kit,
    typed: TypedNumbers,
    /// The pointer, and the surface under it.
    aim: Option<(Pointer, SurfacePoint)>,
    brushing: Option<Brushing>,
    covering: Option<Covering>,
}

#[derive(Serialize, Deserialize)]
struct ScatterSettings {
    props: Vec<WeightedFile>,
    mode: ScatterMode,
    radius: f32,
    density: f32,
    count: u32,
    spacing: f32,
    keep_clear: bool,
    max_slope: f32,
    yaw: [f32; 2],
    scale: [f32; 2],
    lean: bool,
    sink: f32,
    seed: u32,
}

impl Default for ScatterSettings {
    fn default() -> Self {
        Self {
            props: Vec::new(),
            mode: ScatterMode::Brush,
            radius: 2.0,
            density: 0.5,
            count: 50,
            spacing: 0.5,
            keep_clear: true,
            max_slope: 30.0,
            yaw: [-180.0, 180.0],
            scale: [0.8, 1.2],
            lean: false,
            sink: 0.0,
            seed: 1,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ScatterMode {
    Brush,
    Erase,
    Selection,
}

/// A stroke that is under way.
struct Brushing {
    stroke: ScatterStroke,
    /// The dabs that have yet to be previewed.
    pending: Vec<SurfacePoint>,
    added: usize,
    /// What it has taken, if it is the eraser's.
    erased: Option<Vec<Uuid>>,
    /// Taking back a deletion selects what comes back, which the user did not ask for here.
    was_selected: Vec<Uuid>,
}

/// The preview over the selection.
struct Covering {
    /// The selection's revision, the count and the seed that it was made for.
    made_for: (u64, u32, u32),
    report: String,
}

impl Tool for ScatterTool {
    fn name(&self) -> &'static str {
        NAME
    }

    fn label(&self) -> &'static str {
        "Scatter"
    }

    fn icon(&self) -> &'static str {
        "spray-can"
    }

    fn default_keys(&self) -> &'static [&'static str] {
        &["Shift+D"]
    }

    fn hint(&self) -> ToolHint {
        match self.settings.mode {
            _ if self.settings.props.is_empty() => {
                &[("Click props in Assets", "choose what to scatter"), ("Esc", "stop")]
            }
            _ if self.brushing.is_some() => &[("Release", "accept"), ("Esc", "cancel")],
            ScatterMode::Brush => &[
                ("Drag", "scatter"),
                ("Ctrl+drag or E", "erase"),
                ("[ ] or 0–9", "radius"),
                ("R", "roll again"),
                ("Esc", "stop"),
            ],
            ScatterMode::Erase => {
                &[("Drag", "erase these props"), ("E", "scatter"), ("[ ] or 0–9", "radius"), ("Esc", "stop")]
            }
            ScatterMode::Selection => &[
                ("Enter", "accept"),
                ("0–9", "type the count"),
                ("R", "roll again"),
                ("Click", "select surfaces"),
                ("Esc", "cancel"),
            ],
        }
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        match input {
            _ if self.settings.props.is_empty() => return Ok(ToolReply::Passed),
            ToolInput::Key(chord) => return self.key(chord, context),
            _ if self.settings.mode == ScatterMode::Selection => {
                if matches!(input, ToolInput::Press(_)) {
                    self.typed.clear();
                }
                return Ok(ToolReply::Passed);
            }
            ToolInput::Press(press) => self.begin_stroke(Pointer::new(press.at, press.modifiers), context)?,
            ToolInput::Move(pointer) => self.extend_stroke(*pointer, context),
            ToolInput::Release(_) => self.finish_stroke(context)?,
        }
        Ok(ToolReply::Taken)
    }

    fn update(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        if let Some(brushing) = &mut self.brushing {
            return brushing.show(context);
        }
        let wanted = Vec::from_iter(self.settings.props.iter().map(|file| file.path.as_path()));
        let failed = self.kit.follow(&wanted, |tool: &mut Self| &mut tool.kit, context);
        self.settings.props.retain(|file| !failed.contains(&file.path));

        self.aim = None;
        let Some(recipe) = self.recipe().filter(|_| context.can_preview()) else {
            context.discard();
            self.covering = None;
            return Ok(());
        };
        if self.settings.mode == ScatterMode::Selection {
            self.preview_covering(&recipe, context)?;
        } else if let Some(pointer) = context.pointer().filter(|_| !context.is_measuring_surfaces()) {
            self.aim = surface_under(pointer.at, &recipe, context).map(|surface| (pointer, surface));
        }
        Ok(())
    }

    fn draw(&self, context: &ToolContext<'_>, sketch: &mut Sketch<'_>) {
        if let Some(covering) = self.covering.as_ref().filter(|_| sketch.is_active_view()) {
            let count = self.typed.readout(&[("Count", self.settings.count.into())], "");
            let image = context.viewport().image_rect();
            let top_middle = Vec2::new(image.min.x.midpoint(image.max.x) - 60.0, image.min.y + 12.0);
            sketch.label_in_window(top_middle, format!("{count}{}", covering.report));
        }
        let Some((pointer, surface)) = self.aim else { return };
        let is_erasing = self.brushing.as_ref().map_or(self.erases_with(pointer), |brushing| brushing.erased.is_some());
        let color = if is_erasing { Sketch::REMOVED } else { Sketch::GUIDE };
        sketch.circle(surface.point, surface.normal, self.settings.radius, color);
        let text = match &self.brushing {
            Some(Brushing { erased: Some(erased), .. }) => format!("{} erased", erased.len()),
            Some(Brushing { added, .. }) => format!("{added} added"),
            None if self.typed.is_active() => self.typed.readout(&[("Radius", self.settings.radius.into())], " m"),
            None => return,
        };
        sketch.label_by_pointer(pointer.at, text);
    }

    fn cancel(&mut self, why: Interruption, context: &mut ToolContext<'_>) {
        if let Some(Brushing { erased: Some(_), was_selected, .. }) = self.brushing.take() {
            context.select(was_selected);
        }
        self.typed.clear();
        self.covering = None;
        self.aim = None;
        if matches!(why, Interruption::ToolChanged | Interruption::SceneReplaced) {
            self.kit = Kit::default();
            self.settings.mode = ScatterMode::Brush;
            context.leave();
        }
    }

    fn is_busy(&self) -> bool {
        self.brushing.is_some() || self.typed.is_active()
    }

    fn settings(&self) -> Option<Value> {
        serde_json::to_value(&self.settings).ok()
    }

    fn controls(&self) -> Vec<ToolControl> {
        let mode = self.settings.mode;
        let of_new_props = [
            ToolControl::number("spacing", "Spacing", 0.0..=1000.0).unit(" m").help("The least distance between two"),
            ToolControl::switch("keep_clear", "Keep clear").help("Keep them out of each other, walls and furniture"),
            ToolControl::number("max_slope", "Slope", 0.0..=180.0).unit("°").help("The steepest that gets any"),
            yaw_control(),
            scale_control(),
            ToolControl::number("sink", "Sink", -100.0..=100.0).unit(" m").help("How far into the surface they go"),
            ToolControl::switch("lean", "Lean").help("Tilt them with the surface"),
            ToolControl::whole("seed", "Seed", SEEDS),
        ];
        let mut controls = vec![
            ToolControl::files("props", "Props"),
            ToolControl::choice(
                "mode",
                "Mode",
                &[("brush", "Brush"), ("erase", "Erase"), ("selection", "On selection")],
            ),
            ToolControl::number("radius", "Radius", RADII[0]..=RADII[1])
                .unit(" m")
                .shown(mode != ScatterMode::Selection),
            ToolControl::number("density", "Density", 0.001..=1000.0).unit(" /m²").shown(mode == ScatterMode::Brush),
            ToolControl::whole("count", "Count", 1..=MOST_COUNTED).shown(mode == ScatterMode::Selection),
        ];
        controls.extend(of_new_props.map(|control| control.shown(mode != ScatterMode::Erase)));
        controls
    }

    fn set_settings(&mut self, settings: Value) -> Result<(), ToolError> {
        self.settings = read_settings(settings)?;
        Ok(())
    }
}

impl ScatterTool {
    /// Once there are props, and all have loaded.
    fn recipe(&self) -> Option<Recipe> {
        let ScatterSettings { spacing, keep_clear, max_slope, yaw, scale, lean, sink, seed, .. } = self.settings;
        let piece_of = |file: &WeightedFile| Some((self.kit.piece(&file.path)?.clone(), file.weight));
        let pieces: Vec<_> = self.settings.props.iter().map(piece_of).collect::<Option<_>>()?;
        let style = ScatterStyle { seed: seed.into(), spacing, keep_clear, max_slope, yaw, scale, lean, sink };
        (!pieces.is_empty()).then_some(Recipe { pieces, style })
    }

    fn erases_with(&self, pointer: Pointer) -> bool {
        (self.settings.mode == ScatterMode::Erase) != pointer.modifiers.ctrl
    }

    fn key(&mut self, chord: &Chord, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        if chord.modifiers() != Modifiers::NONE || self.brushing.is_some() {
            return Ok(ToolReply::Passed);
        }
        let (mode, radius) = (self.settings.mode, f64::from(self.settings.radius));
        match (chord.key(), mode) {
            ("Enter", ScatterMode::Selection) => self.cover(context)?,
            ("Enter", _) => self.typed.clear(),
            ("R", _) => self.settings.seed = self.settings.seed.wrapping_add(1),
            ("E", ScatterMode::Brush) => self.settings.mode = ScatterMode::Erase,
            ("E", ScatterMode::Erase) => self.settings.mode = ScatterMode::Brush,
            ("[", ScatterMode::Brush | ScatterMode::Erase) => self.set_radius(radius / RADIUS_FACTOR),
            ("]", ScatterMode::Brush | ScatterMode::Erase) => self.set_radius(radius * RADIUS_FACTOR),
            (key, _) if self.typed.type_key(key) => match self.typed.get(0) {
                Some(count) if mode == ScatterMode::Selection => {
                    self.settings.count = (count as i64).clamp(1, MOST_COUNTED) as u32;
                }
                Some(radius) => self.set_radius(radius),
                None => {}
            },
            _ => return Ok(ToolReply::Passed),
        }
        Ok(ToolReply::Taken)
    }

    fn set_radius(&mut self, metres: f64) {
        self.settings.radius = ((metres * 100.0).round() / 100.0).clamp(RADII[0], RADII[1]) as f32;
    }

    fn begin_stroke(&mut self, pointer: Pointer, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        self.typed.clear();
        self.kit.measure_again(context)?;
        let Some(recipe) = self.recipe() else { return Ok(()) };
        let erased = self.erases_with(pointer).then(Vec::new);
        // The density is nothing to the eraser, and must not limit its size.
        let density = if erased.is_some() { f32::EPSILON } else { self.settings.density };
        let stroke = ScatterStroke::new(recipe, self.settings.radius, density)?;
        let was_selected = if erased.is_some() { context.selection().uuids().collect() } else { Vec::new() };
        context.begin()?;
        self.brushing = Some(Brushing { stroke, pending: Vec::new(), added: 0, erased, was_selected });
        self.aim = None;
        self.extend_stroke(pointer, context);
        Ok(())
    }

    /// Adds dabs from the last one up to the pointer, half a radius apart.
    fn extend_stroke(&mut self, pointer: Pointer, context: &mut ToolContext<'_>) {
        let Some(Brushing { stroke, pending, .. }) = &mut self.brushing else { return };
        let reached = surface_under(pointer.at, stroke.recipe(), context);
        if let Some(((from, start), end)) = self.aim.zip(reached) {
            if from.at == pointer.at {
                return;
            }
            let dabs = (start.point.distance(end.point) * 2.0 / self.settings.radius).ceil().min(MOST_DABS_A_MOVE);
            for dab in 1..dabs as u32 {
                pending.extend(surface_under(from.at.lerp(pointer.at, dab as f32 / dabs), stroke.recipe(), context));
            }
        }
        pending.extend(reached);
        self.aim = reached.map(|surface| (pointer, surface));
    }

    fn finish_stroke(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        let Some(mut brushing) = self.brushing.take() else { return Ok(()) };
        brushing.show(context)?;
        if let Some(entities) = brushing.erased.filter(|erased| !erased.is_empty()) {
            // As one deletion, so that undoing it selects them all.
            context.apply(Operation::Delete { entities, policy: DeletePolicy::Subtree })?;
            context.select(brushing.was_selected);
        }
        context.commit();
        Ok(())
    }

    fn preview_covering(&mut self, recipe: &Recipe, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        let ScatterSettings { count, seed, .. } = self.settings;
        if self.covering.as_ref().is_some_and(|shown| shown.made_for == (context.selection().revision(), count, seed)) {
            return Ok(());
        }
        context.discard();
        context.session.rest_previews();
        // The first props are the same whatever the count, so a part of them is a true preview.
        let shown = u64::from(count).min(MOST_PREVIEWED);
        let selected = context.session.selected();
        let plan = context.session.plan_scatter(&selected, recipe, shown, true)?;
        let report = if context.selection().is_empty() {
            "   Select the surfaces to cover".to_owned()
        } else if !plan.has_ground {
            "   No surface is level enough".to_owned()
        } else if plan.count < shown {
            format!("   Only {} fit", plan.count)
        } else if shown < u64::from(count) {
            format!("   Showing {shown}")
        } else {
            String::new()
        };
        context.begin()?;
        // Its transforms are local already, which the context's own preview would not expect.
        context.session.preview(plan.operation)?;
        self.covering = Some(Covering { made_for: (context.selection().revision(), count, seed), report });
        Ok(())
    }

    /// Covers the selection for good, and selects the props.
    fn cover(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        let Some(recipe) = self.recipe().filter(|_| !context.selection().is_empty()) else { return Ok(()) };
        context.discard();
        let (files, count) = (self.settings.props.clone(), self.settings.count.into());
        let scatter = SurfaceScatter { files, count, style: recipe.style, is_numbered: true };
        let outcome = context.session.scatter_pieces_over(&context.session.selected(), &recipe, scatter)?;
        if !outcome.created.is_empty() {
            context.select(outcome.created);
        }
        context.leave();
        Ok(())
    }
}

impl Brushing {
    fn show(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        let dabs = std::mem::take(&mut self.pending);
        let (operation, count) = match &mut self.erased {
            Some(erased) => {
                let entities = self.stroke.erased_by(context.session, &dabs);
                erased.extend(&entities);
                let count = entities.len();
                (Operation::Delete { entities, policy: DeletePolicy::Subtree }, count)
            }
            None => self.stroke.dab(context.session, &dabs)?,
        };
        if count > 0 {
            context.preview(operation)?;
            context.keep_preview();
            self.added += count;
        }
        Ok(())
    }
}

/// It looks through the recipe's own props, and falls back on the grid.
fn surface_under(at: Vec2, recipe: &Recipe, context: &mut ToolContext<'_>) -> Option<SurfacePoint> {
    let ray = context.viewport().ray(at);
    recipe.surface_along(context.session, ray, f32::INFINITY).or_else(|| context.session.grid_along(ray))
}
