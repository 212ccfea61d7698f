//! The editor with a game's own tool, command, format, panel and render pass, all for guards' patrol routes.
//!
//! Run it with `cargo run -p editor_app --features unstable-egui --example patrol_routes`. Press Y and click the ground
//! to draw a route; Enter ends it. A route is an entity whose children are its waypoints, so the gizmo, undo, saving
//! and merging all work on it with no code here.

use std::fmt::Write;
use std::process::ExitCode;
use std::sync::Arc;

use editor_app::{Builder, Panel, egui};
use glam::Vec3;
use maquette_history::Operation;
use maquette_interchange::{Abilities, FileFormat, InterchangeError, Model, ModelBuilder, Reading, Writing};
use maquette_renderer::graph::vulkano::pipeline::GraphicsPipeline;
use maquette_renderer::graph::{self, Access, Blend, Frame, GraphicsDesc, Load};
use maquette_renderer::{Extension, Picture, SceneFrame, shaders};
use maquette_scene::{Anchor, Component, ComponentValue, EntityId, Row, Scene, SceneRead, Transform, Warning};
use maquette_selection::SelectionModel;
use maquette_session::commands::{CommandEntry, Entities, Reply};
use maquette_session::{EditorSession, SessionError, Sketch, Tool, ToolContext, ToolHint, ToolInput, ToolReply};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

fn editor() -> Builder {
    let reverse = CommandEntry::new("patrol.reverse", "Reverse Route")
        .summary("Makes the guard walk the other way")
        .keys(&["Shift+Y"])
        .menu("Patrol", 0)
        .icon("arrow-left-right")
        .enabled(|session| selected_route(session.scene(), session.selection()).is_some())
        .with_op(reverse);
    Builder::new()
        .component::<Route>()
        .tool(RouteTool)
        .command(reverse)
        .format(RouteFormat)
        .panel(RoutePanel)
        .render_pass(WalkablePass::default)
}

fn main() -> ExitCode {
    editor().run()
}

/// Marks an entity whose children are waypoints.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Route {}

impl Component for Route {
    const NAME: &'static str = "patrol_route";
}

/// The route that an entity is, or is a waypoint of.
fn route_of(scene: &Scene, id: EntityId) -> Option<EntityId> {
    [Some(id), scene.parent(id)].into_iter().flatten().find(|&id| scene.has::<Route>(id))
}

fn selected_route(scene: &Scene, selection: &SelectionModel) -> Option<EntityId> {
    route_of(scene, selection.active(scene)?)
}

fn waypoints(scene: &Scene, route: EntityId) -> Vec<Vec3> {
    scene.children(route).map(|id| scene.world(id).translation.into()).collect()
}

/// The tool: a click adds a waypoint to the selected route, or starts one.
struct RouteTool;

impl Tool for RouteTool {
    fn name(&self) -> &'static str {
        "patrol.draw"
    }

    fn label(&self) -> &'static str {
        "Patrol Route"
    }

    fn icon(&self) -> &'static str {
        "route"
    }

    fn default_keys(&self) -> &'static [&'static str] {
        &["Y"]
    }

    fn hint(&self) -> ToolHint {
        &[("Click", "add a waypoint"), ("Enter", "end the route")]
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        match input {
            ToolInput::Press(press) => {
                if let Some(spot) = context.spot_at(press.at) {
                    add_waypoint(context, spot)?;
                }
            }
            ToolInput::Key(chord) if chord.key() == "Enter" => context.select([]),
            _ => return Ok(ToolReply::Passed),
        }
        Ok(ToolReply::Taken)
    }

    fn draw(&self, context: &ToolContext<'_>, sketch: &mut Sketch<'_>) {
        const ORANGE: [u8; 4] = [255, 160, 40, 255];
        let Some(route) = selected_route(context.scene(), context.selection()) else { return };
        let points = waypoints(context.scene(), route);
        sketch.line(&points, ORANGE);
        for (index, &point) in points.iter().enumerate() {
            sketch.point(point, ORANGE);
            sketch.label(point, (index + 1).to_string());
        }
    }
}

/// Whatever is previewed and then committed is one undo step, so a new route goes with its first waypoint.
fn add_waypoint(context: &mut ToolContext<'_>, spot: Vec3) -> Result<(), SessionError> {
    let (route, local_spot) = match selected_route(context.scene(), context.selection()) {
        Some(id) => (context.scene().uuid(id), context.scene().world(id).inverse().transform_point3(spot)),
        None => {
            let name = context.numbered(None, "Route");
            let components = vec![ComponentValue::new(Route {})?];
            let made =
                context.preview(Operation::create_at(Anchor::default(), name, Transform::at(spot), components))?;
            context.keep_preview();
            (made.created[0], Vec3::ZERO)
        }
    };
    let at_end = Anchor { parent: Some(route), before: None };
    context.preview(Operation::create_at(at_end, "Waypoint", Transform::at(local_spot), Vec::new()))?;
    context.commit();
    context.select([route]);
    Ok(())
}

/// Reverses the routes that these entities are, or are waypoints of. Replies with `reversed`: how many.
#[derive(Deserialize, JsonSchema)]
struct Reverse {
    entities: Entities,
}

/// The command, which is a script op too.
fn reverse(session: &mut EditorSession, arguments: Reverse) -> Reply {
    let entities = arguments.entities.or_selection(session)?;
    let scene = session.scene();
    let mut routes = Vec::new();
    let mut operations = Vec::new();
    for route in entities.into_iter().filter_map(|uuid| route_of(scene, scene.find(uuid)?)) {
        if routes.contains(&route) {
            continue;
        }
        routes.push(route);
        // Each waypoint goes before the one that it came after.
        let mut to = Anchor { parent: Some(scene.uuid(route)), before: None };
        for waypoint in scene.children(route).map(|id| scene.uuid(id)) {
            operations.push(Operation::Reparent { entities: vec![waypoint], to, keep_world: false });
            to.before = Some(waypoint);
        }
    }
    session.apply(Operation::Batch { label: "Reverse route".into(), operations })?;
    Ok(json!({ "reversed": routes.len() }))
}

/// The format: a line of JSON for each route, as in `["Gate", [[0, 0, 0], [4, 0, 1]]]`.
struct RouteFormat;

impl FileFormat for RouteFormat {
    fn name(&self) -> &'static str {
        "Patrol routes"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".patrol"]
    }

    fn abilities(&self) -> Abilities {
        Abilities::OPEN | Abilities::IMPORT | Abilities::WRITE
    }

    fn read_model(&self, reading: &Reading) -> Result<Model, InterchangeError> {
        let mut model = ModelBuilder::new(reading);
        for (index, line) in reading.text()?.lines().enumerate() {
            let (name, points): (String, Vec<Vec3>) =
                serde_json::from_str(line).map_err(|error| reading.error(format!("line {}", index + 1), error))?;
            let route = model.add_entity(Row::new(&name))?;
            model.insert(route, Route {})?;
            for point in points {
                model.add_entity(Row::new("Waypoint").under(Some(route)).at(Transform::at(point)))?;
            }
        }
        Ok(model.finish())
    }

    fn write(&self, scene: &Scene, writing: &Writing) -> Result<Vec<Warning>, InterchangeError> {
        let mut text = String::new();
        for route in scene.entities().filter(|&id| scene.has::<Route>(id)) {
            let line = json!([scene.name(route), waypoints(scene, route)]);
            writeln!(text, "{line}").expect("a string takes any text");
        }
        writing.save(text.as_bytes())?;
        Ok(Vec::new())
    }
}

/// The panel: how long the selected route is.
struct RoutePanel;

impl Panel for RoutePanel {
    fn name(&self) -> &'static str {
        "patrol.route"
    }

    fn label(&self) -> &'static str {
        "Route"
    }

    fn icon(&self) -> &'static str {
        "route"
    }

    fn show(&mut self, ui: &mut egui::Ui, session: &mut EditorSession) {
        let Some(route) = selected_route(session.scene(), session.selection()) else {
            ui.weak("Select a route, or draw one with the Patrol Route tool.");
            return;
        };
        let points = waypoints(session.scene(), route);
        let length: f32 = points.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        ui.label(format!("{} waypoints over {:.1} m", points.len(), length.abs()));
        if ui.button("Reverse").clicked() {
            let result = session.run_named("patrol.reverse");
            session.report(result);
        }
    }
}

/// The render pass: it tints the ground that is flat enough for a guard.
#[derive(Default)]
struct WalkablePass {
    pipeline: Option<Arc<GraphicsPipeline>>,
}

impl Extension for WalkablePass {
    fn add_passes<'a>(
        &'a mut self,
        frame: &mut Frame<'a>,
        scene: &SceneFrame<'a>,
        picture: Option<&mut Picture>,
    ) -> graph::Result {
        let Some(picture) = picture else { return Ok(()) };
        let pipeline = match &mut self.pipeline {
            Some(pipeline) => pipeline,
            unbuilt => unbuilt.insert(frame.gpu().graphics_pipeline(&GraphicsDesc {
                vertex: shaders::fullscreen(),
                fragment: Some(include_bytes!("../shaders/spv/example_walkable.frag.spv")),
                colors: &[(Picture::COLOR, Blend::Alpha)],
                ..Default::default()
            })?),
        };
        let world_from_clip = scene.snapshot().viewport.clip_from_world().inverse();
        let depth = picture.depth;

        let mut pass = frame.pass("walkable ground");
        pass.read(depth, Access::GraphicsRead);
        picture.color = pass.color(picture.color, Load::Keep);
        pass.execute(move |commands| {
            commands.bind_graphics(pipeline)?;
            commands.bind(0, &[(0, depth.into())])?;
            commands.push(&world_from_clip);
            commands.draw(0..3, 0..1)
        });
        Ok(())
    }
}

#[cfg(test)]
#[path = "patrol_routes/tests.rs"]
mod tests;
