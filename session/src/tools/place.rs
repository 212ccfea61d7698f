//! The place tool: a model follows the pointer, and each click sets down a copy.
//!
//! The model under the pointer is a *stand-in*: real entities in a preview, so that it is lit and shadowed as it will
//! be. A click commits it. Anything else that wants to edit takes it back first, and the next update shows it again.

use std::path::{Path, PathBuf};

use glam::{Quat, Vec2, Vec3};
use maquette_assets::Aabb;
use maquette_history::Operation;
use maquette_interchange::Model;
use maquette_scene::{SceneRead, Transform, Uuid};
use maquette_viewport::Ray;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::edit::landing::tidy;
use crate::{
    EditorSession, Interruption, Modifiers, SessionError, Severity, SurfacePoint, Tool, ToolContext, ToolError,
    ToolHint, ToolInput, ToolReply,
};

const NAME: &str = "place";

#[derive(Default)]
pub(super) struct PlaceTool {
    settings: PlaceSettings,
    /// It outlasts a change of tool while clicks wait for the model.
    placing: Option<PlacingJob>,
}

#[derive(Default, Serialize, Deserialize)]
struct PlaceSettings {
    /// The model. It is remembered, so that taking the tool up again places more of the same.
    path: Option<PathBuf>,
    /// In degrees about the vertical.
    yaw: f32,
}

#[derive(Default)]
struct PlacingJob {
    /// `None` while it loads.
    model: Option<Model>,
    /// Those that have yet to place their copy.
    clicks: Vec<Ray>,
    /// For the next copy, if the preferences want one.
    random_yaw: f32,
    stand_in: Option<StandIn>,
    last_placed: Option<Uuid>,
}

struct StandIn {
    root: Uuid,
    /// In its root's space.
    bounds: Aabb,
    shown_at: Option<Transform>,
}

impl Tool for PlaceTool {
    fn name(&self) -> &'static str {
        NAME
    }

    fn label(&self) -> &'static str {
        "Place"
    }

    fn icon(&self) -> &'static str {
        "stamp"
    }

    fn hint(&self) -> ToolHint {
        match self.settings.path {
            Some(_) => &[("Click", "place"), ("R", "turn 90°"), ("Shift+R", "turn 15°"), ("Esc", "stop")],
            None => &[("Click a model in Assets", "choose what to place"), ("Esc", "stop")],
        }
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        if self.settings.path.is_none() {
            return Ok(ToolReply::Passed);
        }
        match input {
            ToolInput::Move(_) | ToolInput::Release(_) => {}
            ToolInput::Press(press) => self.click(press.at, context),
            ToolInput::Key(chord) => match (chord.key(), chord.modifiers()) {
                ("R", Modifiers::NONE) => self.settings.yaw += 90.0,
                ("R", Modifiers::SHIFT) => self.settings.yaw += 15.0,
                _ => return Ok(ToolReply::Passed),
            },
        }
        Ok(ToolReply::Taken)
    }

    fn update(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        self.start(context);
        let Some(placing) = &mut self.placing else { return Ok(()) };
        if placing.model.is_none() {
            // With no task left, the load has failed or been cancelled.
            if !context.has_tasks() {
                *self = Self::default();
                context.leave();
            }
            return Ok(());
        }
        if context.is_measuring_surfaces() {
            return Ok(());
        }
        placing.place_clicks(self.settings.yaw, context)?;
        match context.pointer().filter(|_| context.can_preview()) {
            Some(pointer) => {
                let ray = context.viewport().ray(pointer.at);
                placing.show_stand_in(ray, self.settings.yaw, context)?;
            }
            None => {
                placing.stand_in = None;
                context.discard();
            }
        }
        Ok(())
    }

    fn cancel(&mut self, why: Interruption, context: &mut ToolContext<'_>) {
        if let Some(placing) = &mut self.placing {
            placing.stand_in = None;
        }
        match why {
            Interruption::SceneReplaced => self.placing = None,
            Interruption::ToolChanged | Interruption::Failure => {
                if let Err(error) = self.finish(context) {
                    context.notify(Severity::Error, error);
                }
            }
            _ => return,
        }
        context.leave();
    }

    fn settings(&self) -> Option<Value> {
        serde_json::to_value(&self.settings).ok()
    }

    fn set_settings(&mut self, settings: Value) -> Result<(), ToolError> {
        let settings: PlaceSettings = serde_json::from_value(settings)?;
        if !settings.yaw.is_finite() {
            return Err(ToolError::OutOfRange { name: "yaw", allowed: "a smaller number" });
        }
        if settings.path != self.settings.path {
            self.placing = None;
        }
        self.settings = settings;
        Ok(())
    }
}

impl PlaceTool {
    /// Starts loading the model, unless that has been done.
    fn start(&mut self, context: &mut ToolContext<'_>) {
        let (None, Some(path)) = (&self.placing, &self.settings.path) else { return };
        let loaded = path.clone();
        context.load_model(path, move |tool: &mut Self, model, context| tool.take_model(&loaded, model, context));
        self.placing = Some(PlacingJob { random_yaw: random_yaw(), ..PlacingJob::default() });
    }

    fn take_model(&mut self, path: &Path, model: Model, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        // The user may have stopped, or gone on to another model.
        let Some(placing) = &mut self.placing else { return Ok(()) };
        if self.settings.path.as_deref() != Some(path) || placing.model.is_some() {
            return Ok(());
        }
        placing.model = Some(model);
        context.select(None);
        // A model that was dropped from its tile has stopped being placed before it has loaded.
        if !context.is_active() {
            self.finish(context)?;
        }
        Ok(())
    }

    fn click(&mut self, at: Vec2, context: &mut ToolContext<'_>) {
        self.start(context);
        if let Some(placing) = &mut self.placing
            && context.is_in_view(at)
        {
            placing.clicks.push(context.viewport().ray(at));
        }
    }

    /// Sets down what has been clicked for and selects the last copy, now or else when the model has loaded.
    fn finish(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        let can_finish = |placing: &mut PlacingJob| placing.model.is_some() || placing.clicks.is_empty();
        let Some(mut placing) = self.placing.take_if(can_finish) else { return Ok(()) };
        let result = placing.place_clicks(self.settings.yaw, context);
        context.discard();
        // It may have been undone.
        if let Some(last) = placing.last_placed.filter(|&uuid| context.scene().find(uuid).is_some()) {
            context.select([last]);
        }
        result
    }
}

impl PlacingJob {
    fn place_clicks(&mut self, yaw: f32, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        for ray in std::mem::take(&mut self.clicks) {
            let root = self.show_stand_in(ray, yaw, context)?;
            // With snapping on, a second click can land on the very same spot, and that copy would never be noticed.
            let scene = context.scene();
            let pose_of = |uuid| scene.find(uuid).map(|id| scene.transform(id));
            if self.last_placed.and_then(pose_of) == pose_of(root) {
                continue;
            }
            context.commit();
            context.watch_model(self.model.as_ref().expect("clicks wait for it"));
            self.stand_in = None;
            self.last_placed = Some(root);
            self.random_yaw = random_yaw();
        }
        Ok(())
    }

    /// Sets the stand-in down along a ray, and gives its root.
    fn show_stand_in(&mut self, ray: Ray, yaw: f32, context: &mut ToolContext<'_>) -> Result<Uuid, SessionError> {
        let stand_in = match &mut self.stand_in {
            Some(stand_in) => stand_in,
            absent => absent.insert(StandIn::add(self.model.as_ref().expect("it has loaded"), context)?),
        };
        let root = context.scene().find(stand_in.root);
        let surface = context.landing(ray, |id| Some(id) == root);
        let turn = if surface.is_wall() {
            // It hangs with its +Z side outwards.
            surface.normal.x.atan2(surface.normal.z).to_degrees()
        } else if context.preferences().random_yaw {
            self.random_yaw
        } else {
            0.0
        };
        let pose = resting_pose(stand_in.bounds, surface, yaw + turn, context);
        if stand_in.shown_at.replace(pose) != Some(pose) {
            context.preview(Operation::SetTransforms(vec![(stand_in.root, pose)]))?;
        }
        Ok(stand_in.root)
    }
}

impl StandIn {
    fn add(model: &Model, context: &mut ToolContext<'_>) -> Result<Self, SessionError> {
        let root = context.preview_model(model)?;
        let drawn = context.scene().find(root).and_then(|id| context.drawn_bounds(id));
        Ok(Self { root, bounds: drawn.unwrap_or(Aabb::around([Vec3::ZERO])), shown_at: None })
    }
}

/// The pose in which a box that is turned by `yaw` just touches a surface.
fn resting_pose(bounds: Aabb, surface: SurfacePoint, yaw: f32, context: &ToolContext<'_>) -> Transform {
    let outwards = surface.outwards();
    let local_outwards = Quat::from_rotation_y(-yaw.to_radians()) * outwards;
    let clearance = bounds.half_extents().dot(local_outwards.abs()) - bounds.center().dot(local_outwards);
    let position = context.snapped_along(surface, surface.point + outwards * clearance);
    // Above −180° and up to 180°, as someone would type it.
    let yaw = 180.0 - (180.0 - yaw).rem_euclid(360.0);
    Transform::at(tidy(position)).with_rotation(tidy(Vec3::Y * yaw))
}

fn random_yaw() -> f32 {
    fastrand::u32(..360) as f32
}

impl EditorSession {
    /// Starts placing a model, which is read by a [task](Self::task). Until [`stop_placing`](Self::stop_placing)
    /// or Escape it follows the pointer, R turns it, and each click adds a copy as a group and as one undo step.
    pub fn start_placing(&mut self, path: &Path) {
        self.set_tool(NAME).expect("it is built in");
        self.interrupt(Interruption::SettingsChanged);
        self.while_placing(|tool, context| {
            *tool = PlaceTool::default();
            tool.settings.path = Some(path.to_owned());
            tool.start(context);
        });
    }

    /// The model that is being placed.
    pub fn placing(&self) -> Option<&Path> {
        self.tools.active_as::<PlaceTool>()?.settings.path.as_deref()
    }

    /// Turns the model that is being placed about the vertical.
    pub fn turn_placing(&mut self, degrees: f32) {
        self.while_placing(|tool, _| tool.settings.yaw += degrees);
    }

    /// Places a copy on whatever is at a window position, or else on the grid, once the model has loaded. A position
    /// outside the viewport's image is ignored.
    pub fn place_at(&mut self, at: Vec2) {
        self.point_at(Some(at));
        self.while_placing(|tool, context| tool.click(at, context));
    }

    /// Stops placing, and selects the last copy.
    pub fn stop_placing(&mut self) {
        self.while_placing(|_, context| context.leave());
    }

    fn while_placing(&mut self, work: impl FnOnce(&mut PlaceTool, &mut ToolContext<'_>)) {
        if self.tools.active_as::<PlaceTool>().is_some() {
            self.use_tool(|tool: &mut PlaceTool, context| {
                work(tool, context);
                Ok(())
            });
        }
    }
}
