//! The place tool: a model or a prefab follows the pointer, and each click sets down a copy or an instance. With Shift,
//! an instance replaces what is under the pointer instead.
//!
//! The model under the pointer is a *stand-in*: real entities in a preview, so that it is lit and shadowed as it will
//! be. A click commits it. Anything else that wants to edit takes it back first, and the next update shows it again.

use std::path::{Path, PathBuf};

use glam::{Affine3A, Quat, Vec2, Vec3};
use maquette_assets::{Aabb, Hold};
use maquette_history::Operation;
use maquette_interchange::Model;
use maquette_scene::{SceneRead, Transform, Uuid};
use maquette_viewport::Ray;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::replacing::Replacement;
use crate::edit::landing::tidy;
use crate::{
    EditorSession, Interruption, Modifiers, SessionError, Severity, Sketch, SurfacePoint, Tool, ToolContext, ToolError,
    ToolHint, ToolInput, ToolReply, read_settings,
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
    /// Whether what is placed stays linked to its file.
    link: bool,
}

/// What a file has been read as.
enum Placeable {
    Model(Box<Model>),
    Prefab { prefab: Hold, is_linked: bool },
}

/// Where the user has clicked, and whether to replace what is there.
struct PlacingClick {
    ray: Ray,
    replaces: bool,
}

#[derive(Default)]
struct PlacingJob {
    /// `None` while it loads.
    model: Option<Placeable>,
    /// Those that have yet to place their copy.
    clicks: Vec<PlacingClick>,
    /// For the next copy, if the preferences want one.
    random_yaw: f32,
    stand_in: Option<StandIn>,
    last_placed: Option<Uuid>,
    /// Placing clears the selection. Replacing one of these replaces them all.
    was_selected: Vec<Uuid>,
    /// What a click would replace, while Shift is held.
    replacement: Option<Replacement>,
}

struct StandIn {
    root: Uuid,
    /// The rotation and the scale of its root, which a prefab brings along.
    own: Transform,
    /// Round its root's origin, before any turn.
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
            Some(_) if self.settings.link => &[
                ("Click", "place"),
                ("Shift+click or drop", "replace what is there"),
                ("R", "turn 90°"),
                ("Shift+R", "turn 15°"),
                ("Esc", "stop"),
            ],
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
            ToolInput::Press(press) => self.click(press.at, press.modifiers.shift, context),
            ToolInput::Key(chord) => match (chord.key(), chord.modifiers()) {
                ("R", Modifiers::NONE) => self.settings.yaw += 90.0,
                ("R", Modifiers::SHIFT) => self.settings.yaw += 15.0,
                _ => return Ok(ToolReply::Passed),
            },
        }
        Ok(ToolReply::Taken)
    }

    fn update(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        // A level that has been reloaded has only the prefabs that its file uses.
        self.placing.take_if(|placing| placing.has_lost_its_prefab(context));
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
        placing.replacement = None;
        match context.pointer().filter(|_| context.can_preview()) {
            Some(pointer) if pointer.modifiers.shift && self.settings.link => {
                placing.stand_in = None;
                context.discard();
                let ray = context.viewport().ray(pointer.at);
                placing.replacement = Replacement::along(ray, &placing.was_selected, context);
            }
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

    fn draw(&self, _context: &ToolContext<'_>, sketch: &mut Sketch<'_>) {
        if let Some(replacement) = self.placing.as_ref().and_then(|placing| placing.replacement.as_ref()) {
            replacement.draw(sketch);
        }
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
        let settings: PlaceSettings = read_settings(settings)?;
        if !settings.yaw.is_finite() {
            return Err(ToolError::OutOfRange { name: "yaw", allowed: "a smaller number" });
        }
        // Loading would find this out too, but only after the tool before this one had been interrupted.
        if let Some(path) = &settings.path
            && settings.path != self.settings.path
            && !path.is_file()
        {
            return Err(ToolError::NoFile(path.clone()));
        }
        if settings.path != self.settings.path || settings.link != self.settings.link {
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
        let is_linked = self.settings.link;
        if is_linked || !context.is_model(path) {
            context.load_prefab(path, move |tool: &mut Self, prefab, context| {
                tool.take_model(&loaded, Placeable::Prefab { prefab, is_linked }, context)
            });
        } else {
            context.load_model(path, move |tool: &mut Self, model, context| {
                tool.take_model(&loaded, Placeable::Model(Box::new(model)), context)
            });
        }
        self.placing = Some(PlacingJob { random_yaw: random_yaw(), ..PlacingJob::default() });
    }

    fn take_model(&mut self, path: &Path, model: Placeable, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        // The user may have stopped, or gone on to another model.
        let Some(placing) = &mut self.placing else { return Ok(()) };
        if self.settings.path.as_deref() != Some(path) || placing.model.is_some() {
            return Ok(());
        }
        placing.model = Some(model);
        placing.was_selected = context.selection().uuids().collect();
        context.select(None);
        // A model that was dropped from its tile has stopped being placed before it has loaded.
        if !context.is_active() {
            self.finish(context)?;
        }
        Ok(())
    }

    fn click(&mut self, at: Vec2, has_shift: bool, context: &mut ToolContext<'_>) {
        self.start(context);
        if let Some(placing) = &mut self.placing
            && context.is_in_view(at)
        {
            placing
                .clicks
                .push(PlacingClick { ray: context.viewport().ray(at), replaces: has_shift && self.settings.link });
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
    fn has_lost_its_prefab(&self, context: &ToolContext<'_>) -> bool {
        let Some(Placeable::Prefab { prefab, .. }) = &self.model else { return false };
        context.scene().assets().prefab(prefab.id()).is_none()
    }

    fn replace_along(&mut self, ray: Ray, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        self.stand_in = None;
        context.discard();
        let Some(Placeable::Prefab { prefab, .. }) = &self.model else { return Ok(()) };
        if let Some(replacement) = Replacement::along(ray, &self.was_selected, context) {
            context.apply(Operation::Replace(replacement.entities, prefab.id()))?;
            // The replacements are selected now, and should stay so.
            self.last_placed = None;
        }
        Ok(())
    }

    fn place_clicks(&mut self, yaw: f32, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        for PlacingClick { ray, replaces } in std::mem::take(&mut self.clicks) {
            if replaces {
                self.replace_along(ray, context)?;
                continue;
            }
            let root = self.show_stand_in(ray, yaw, context)?;
            // With snapping on, a second click can land on the very same spot, and that copy would never be noticed.
            let scene = context.scene();
            let pose_of = |uuid| scene.find(uuid).map(|id| scene.transform(id));
            if self.last_placed.and_then(pose_of) == pose_of(root) {
                continue;
            }
            context.commit();
            if let Some(Placeable::Model(model)) = &self.model {
                context.watch_model(model);
            }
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
        let pose = stand_in.posed(resting_pose(stand_in.bounds, surface, yaw + turn, context));
        if stand_in.shown_at.replace(pose) != Some(pose) {
            let local = context.local_transform(root.and_then(|root| context.scene().parent(root)), pose);
            context.preview(Operation::SetTransforms(vec![(stand_in.root, local)]))?;
        }
        Ok(stand_in.root)
    }
}

impl StandIn {
    fn add(model: &Placeable, context: &mut ToolContext<'_>) -> Result<Self, SessionError> {
        let (root, mut own) = match model {
            Placeable::Model(model) => context.preview_model(model)?,
            Placeable::Prefab { prefab, is_linked } => context.preview_instance(prefab.id(), *is_linked)?,
        };
        let id = context.scene().require(root)?;
        // Which way it faced when it was made a prefab says nothing of where it goes now. A tilt is part of its look.
        if own.rotation.z == 0.0 && own.rotation.y != 0.0 {
            own.rotation.y = 0.0;
            let local = context.local_transform(context.scene().parent(id), own);
            context.preview(Operation::SetTransforms(vec![(root, local)]))?;
        }
        let origin = Vec3::from(context.scene().world(id).translation);
        let corners = context.drawn_bounds(id).map_or([origin; 2], |drawn| [drawn.min, drawn.max]);
        let bounds = Aabb::around(corners.map(|corner| corner - origin));
        Ok(Self { root, own, bounds, shown_at: None })
    }

    /// Its root's transform at the position of `pose`, and turned by that on top of its own rotation.
    fn posed(&self, pose: Transform) -> Transform {
        let mut rotation = pose.rotation;
        if self.own.rotation != Vec3::ZERO {
            let turned = Affine3A::from_quat(pose.quat() * self.own.quat());
            rotation = tidy(Transform::IDENTITY.with_rotation(self.own.rotation).split(turned).transform.rotation);
        }
        Transform { position: pose.position, rotation, scale: self.own.scale }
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
        self.start_placing_with(PlaceSettings { path: Some(path.to_owned()), yaw: 0.0, link: false });
    }

    /// Like [`start_placing`](Self::start_placing), for instances that stay linked to the scene or model file.
    pub fn start_placing_linked(&mut self, path: &Path) {
        self.start_placing_with(PlaceSettings { path: Some(path.to_owned()), yaw: 0.0, link: true });
    }

    fn start_placing_with(&mut self, settings: PlaceSettings) {
        self.set_tool(NAME).expect("it is built in");
        self.interrupt(Interruption::SettingsChanged);
        self.while_placing(|tool, context| {
            *tool = PlaceTool { settings, placing: None };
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
        self.while_placing(|tool, context| tool.click(at, false, context));
    }

    /// Like [`place_at`](Self::place_at) with Shift held: the instance replaces what is at a window position.
    #[doc(hidden)]
    pub fn replace_at(&mut self, at: Vec2) {
        self.point_at(Some(at));
        self.while_placing(|tool, context| tool.click(at, true, context));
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
