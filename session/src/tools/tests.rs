use glam::Vec3;
use maquette_assets::Primitive;
use maquette_history::Operation;
use maquette_scene::{Anchor, SceneRead, Transform, Uuid};
use maquette_snapshot::Overlay;
use maquette_viewport::Placement;
use serde_json::json;

use super::*;
use crate::{Command, Input, Kind, Severity};

const MIDDLE: Vec2 = Vec2::new(160.0, 120.0);

/// Previews a post where it is pressed, and commits it on release. With `follows`, it previews one under the pointer.
#[derive(Default)]
struct PostTool {
    follows: bool,
    is_held: bool,
    /// It is valid while this is in the scene.
    needs: Option<Uuid>,
    interruptions: Vec<Interruption>,
}

fn post(name: &str, spot: Vec3) -> Operation {
    Kind::Empty.operation(name, Anchor::default(), Transform::at(spot))
}

impl Tool for PostTool {
    fn name(&self) -> &'static str {
        "test.post"
    }

    fn label(&self) -> &'static str {
        "Post"
    }

    fn hint(&self) -> ToolHint {
        &[("Click", "add a post")]
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        match input {
            ToolInput::Press(press) if press.modifiers == Modifiers::NONE => {
                let spot = context.spot_at(press.at).unwrap();
                context.preview(post("Post", spot))?;
                self.is_held = true;
            }
            ToolInput::Release(_) if self.is_held => {
                context.commit();
                self.is_held = false;
            }
            ToolInput::Key(chord) if chord.key() == "G" => {}
            ToolInput::Key(chord) if chord.key() == "E" => return Err(SessionError::NoCamera),
            _ => return Ok(ToolReply::Passed),
        }
        Ok(ToolReply::Taken)
    }

    fn update(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        if self.follows && context.pointer().is_some() {
            context.preview(post("Following", Vec3::ZERO))?;
        }
        Ok(())
    }

    fn draw(&self, _context: &ToolContext<'_>, sketch: &mut Sketch<'_>) {
        sketch.line(&[Vec3::ZERO, Vec3::Y], [255; 4]);
        sketch.label(Vec3::ZERO, "in view");
        sketch.label(Vec3::X * 1e4, "out of view");
    }

    fn cancel(&mut self, why: Interruption, _context: &mut ToolContext<'_>) {
        if std::mem::take(&mut self.is_held) {
            self.interruptions.push(why);
        }
    }

    fn is_busy(&self) -> bool {
        self.is_held
    }

    fn is_valid(&self, scene: &Scene) -> bool {
        !self.is_held || self.needs.is_none_or(|uuid| scene.find(uuid).is_some())
    }

    fn settings(&self) -> Option<Value> {
        Some(json!({ "follows": self.follows }))
    }

    fn set_settings(&mut self, mut settings: Value) -> Result<(), ToolError> {
        self.follows = serde_json::from_value(settings["follows"].take())?;
        Ok(())
    }
}

/// A cube at the origin, in the middle of the view, with the post tool active.
fn session() -> EditorSession {
    let mut session = EditorSession::default();
    session.place_viewport(Placement::sized(320.0, 240.0)).unwrap();
    session.apply(Kind::Mesh(Primitive::Cube).operation("Cube", Anchor::default(), Transform::IDENTITY)).unwrap();
    session.frame_meshes();
    session.add_tool(PostTool::default()).unwrap();
    session.set_tool("test.post").unwrap();
    session
}

fn send(session: &mut EditorSession, input: Input) {
    session.input(input);
    session.update(0.0);
}

fn key(session: &mut EditorSession, chord: &str) {
    send(session, Input::Key(chord.parse().unwrap()));
}

fn has(session: &mut EditorSession, name: &str) -> bool {
    !session.find_by_name(name).is_empty()
}

fn interruptions(session: &EditorSession) -> &[Interruption] {
    &session.tools.find::<PostTool>().unwrap().interruptions
}

#[test]
fn a_preview_that_is_committed_is_one_undo_step_on_the_surface_under_the_pointer() {
    let mut session = session();
    send(&mut session, Input::PointerDown(MIDDLE.into()));
    assert!(has(&mut session, "Post") && !session.can_run(Command::Undo));
    send(&mut session, Input::PointerUp(MIDDLE.into()));

    let post = session.find_by_name("Post")[0];
    assert_eq!(session.scene().transform(post).position.abs().max_element(), 0.5);
    assert_eq!(session.history().undo_depth(), 2);
    assert!(!session.is_selecting(), "the click went no further");
}

#[test]
fn every_interruption_takes_the_preview_back_and_says_why() {
    type Cause = fn(&mut EditorSession);
    let causes: [(Interruption, Cause); 15] = [
        (Interruption::Escape, |session| key(session, "Escape")),
        (Interruption::PointerLost, |session| send(session, Input::Focus(false))),
        (Interruption::PointerLost, |session| send(session, Input::CaptureLost)),
        (Interruption::PointerLost, |session| session.enable_viewport(false)),
        (Interruption::Edit, |session| assert!(session.undo().unwrap().changed)),
        (Interruption::Edit, |session| assert!(session.apply(Operation::create("Other")).unwrap().changed)),
        (Interruption::Edit, EditorSession::reload),
        (Interruption::Edit, EditorSession::cancel),
        (Interruption::SelectionChanged, |session| session.select(session.scene().first_child(None))),
        (Interruption::Reloaded, EditorSession::resend_scene),
        (Interruption::SceneReplaced, EditorSession::new_scene),
        (Interruption::SceneReplaced, |session| session.play().unwrap()),
        (Interruption::ToolChanged, |session| session.set_tool("select").unwrap()),
        (Interruption::SettingsChanged, |session| {
            session.set_tool_settings("test.post", &json!({"follows": true})).unwrap()
        }),
        (Interruption::Failure, |session| key(session, "E")),
    ];
    for (why, cause) in causes {
        let mut session = session();
        send(&mut session, Input::PointerDown(MIDDLE.into()));
        cause(&mut session);
        assert_eq!(interruptions(&session), [why]);
        assert!(!session.history().in_transaction() && !session.is_tool_busy(), "{why:?}");
        send(&mut session, Input::PointerUp(MIDDLE.into()));
        assert!(!has(&mut session, "Post"), "{why:?}");
    }
}

#[test]
fn a_tool_is_interrupted_when_what_it_needs_goes_without_an_edit() {
    let mut session = session();
    let cube = session.find_by_name("Cube")[0];
    session.tools.find_mut::<PostTool>().unwrap().needs = Some(session.scene().uuid(cube));
    send(&mut session, Input::PointerDown(MIDDLE.into()));
    // As a game's system would.
    session.document.scene_mut().destroy(cube).unwrap();
    session.update(0.0);
    assert_eq!(interruptions(&session), [Interruption::Invalid]);
    assert!(session.scene().is_empty());
}

#[test]
fn a_panel_can_not_commit_a_tools_preview_and_a_tool_does_not_lose_a_panels() {
    let mut session = session();
    session.preview(Operation::create("Typed")).unwrap();
    send(&mut session, Input::PointerDown(MIDDLE.into()));
    session.commit();
    key(&mut session, "Escape");
    assert!(has(&mut session, "Typed") && !has(&mut session, "Post"));
}

#[test]
fn what_a_tool_passes_on_selects_or_runs_a_command_and_what_it_takes_does_not() {
    let mut session = session();
    key(&mut session, "G");
    key(&mut session, "X");
    assert!(session.preferences().grid && session.preferences().xray);

    let pointer = Pointer::new(MIDDLE, Modifiers::SHIFT);
    send(&mut session, Input::PointerDown(pointer));
    send(&mut session, Input::PointerUp(pointer));
    assert!(session.is_selecting() && !has(&mut session, "Post"));
}

#[test]
fn the_preview_of_an_idle_tool_makes_way_for_commands_tasks_and_saving() {
    let mut session = session();
    session.set_tool_settings("test.post", &json!({"follows": true})).unwrap();
    send(&mut session, Input::PointerMove(MIDDLE.into()));
    assert!(has(&mut session, "Following"));
    session.run(Command::SelectAll).unwrap();
    assert_eq!(session.selection().len(), 1);

    session.update(0.0);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.scene.ron");
    session.save(Some(&path)).unwrap();
    while session.task().is_some() {
        session.update(0.0);
    }
    assert!(has(&mut session, "Following") && !session.is_dirty());
    assert!(!std::fs::read_to_string(path).unwrap().contains("Following"));
}

#[test]
fn escape_ends_the_interaction_then_puts_the_tool_down_and_then_deselects() {
    let mut session = session();
    session.run(Command::SelectAll).unwrap();
    send(&mut session, Input::PointerDown(MIDDLE.into()));
    for expected in [("test.post", 1), ("transform", 1), ("transform", 0)] {
        key(&mut session, "Escape");
        assert_eq!((session.tool().name(), session.selection().len()), expected);
    }
}

#[test]
fn placing_returns_to_the_tool_before_it_and_is_never_returned_to() {
    let mut session = session();
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("cube.glb");
    maquette_interchange::write(session.scene(), &model).unwrap();

    // As when a tile is dropped: the click and the end both come before the model has loaded.
    session.start_placing(&model);
    session.place_at(MIDDLE);
    session.stop_placing();
    assert_eq!((session.tool().name(), session.placing()), ("test.post", None));
    session.finish_tasks().unwrap();
    assert_eq!((session.history().undo_depth(), session.selection().len()), (2, 1));

    session.set_tool("place").unwrap();
    assert_eq!(session.placing(), Some(model.as_path()));
    session.set_tool("test.post").unwrap();
    key(&mut session, "Escape");
    assert_eq!(session.tool().name(), "transform");
}

#[test]
fn a_model_that_is_missing_ends_placing_with_an_error() {
    let mut session = session();
    let folder = tempfile::tempdir().unwrap();
    session.start_placing(&folder.path().join("gone.glb"));
    while session.placing().is_some() {
        session.update(0.0);
    }
    assert_eq!(session.tool().name(), "test.post");
    assert_eq!(session.take_notices().pop().unwrap().severity, Severity::Error);
}

#[test]
fn only_the_active_tool_draws_and_hints() {
    let mut session = session();
    session.run(Command::SelectAll).unwrap();
    let mut overlay = Overlay::default();
    session.draw_tools(*session.viewport(), true, &mut overlay);
    let labels: Vec<_> = session.tool_labels().into_iter().map(|label| label.text).collect();
    assert!(!overlay.vertices.is_empty() && session.gizmo().is_none());
    assert_eq!((labels, session.tool_hint()), (vec!["in view".to_owned()], &[("Click", "add a post")][..]));

    session.set_tool("transform").unwrap();
    assert!(session.tool_labels().is_empty() && session.gizmo().is_some());
}

#[test]
fn bad_names_and_settings_are_refused_and_change_nothing() {
    let mut session = session();
    assert!(matches!(session.add_tool(PostTool::default()), Err(ToolError::NameTaken("test.post"))));
    let unknown = session.set_tool("brush").unwrap_err().to_string();
    assert!(unknown.contains("\"brush\"") && unknown.contains("transform"), "{unknown}");

    let before = session.gizmo_settings();
    let mut refusal = |name, changes| session.set_tool_settings(name, &changes).unwrap_err();
    assert!(matches!(refusal("transform", json!({"mode": "rotate", "size": 2})), ToolError::UnknownSetting { .. }));
    let named = |error| match error {
        ToolError::BadSetting { name, .. } => name,
        other => panic!("{other}"),
    };
    assert_eq!(named(refusal("transform", json!({"mode": "rotate", "space": 2}))), "space");
    assert_eq!(named(refusal("test.post", json!({"follows": 2}))), "follows");
    assert!(matches!(refusal("transform", json!(["rotate"])), ToolError::NotAnObject));
    assert!(matches!(refusal("select", json!({"mode": "rotate"})), ToolError::NoSettings("select")));
    assert!(matches!(refusal("place", json!({"yaw": 1e99})), ToolError::OutOfRange { .. }));
    assert!(matches!(refusal("place", json!({"path": "gone.glb"})), ToolError::NoFile(_)));
    assert_eq!((session.gizmo_settings(), session.tool().name()), (before, "test.post"));

    session.set_tool_settings("transform", &json!({"mode": "rotate"})).unwrap();
    assert_eq!(session.gizmo_settings().mode, maquette_gizmo::Mode::Rotate);
}

/// The tool in the manual.
#[derive(Default)]
struct RouteTool {
    points: Vec<Vec3>,
}

impl Tool for RouteTool {
    fn name(&self) -> &'static str {
        "patrol.route"
    }
    fn label(&self) -> &'static str {
        "Patrol Route"
    }
    fn hint(&self) -> ToolHint {
        &[("Click", "add a point"), ("Enter", "finish"), ("Esc", "cancel")]
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext) -> Result<ToolReply, SessionError> {
        match input {
            ToolInput::Press(press) => self.points.extend(context.spot_at(press.at)),
            ToolInput::Key(chord) if chord.key() == "Enter" && self.is_busy() => {
                let waypoint = |point| Kind::Empty.operation("Waypoint", Anchor::default(), Transform::at(point));
                let operations = self.points.drain(..).map(waypoint).collect();
                context.apply(Operation::Batch { label: "Draw route".into(), operations })?;
            }
            _ => return Ok(ToolReply::Passed),
        }
        Ok(ToolReply::Taken)
    }

    fn draw(&self, _: &ToolContext, sketch: &mut Sketch) {
        sketch.line(&self.points, [255, 200, 80, 255]);
        for (number, &point) in (1..).zip(&self.points) {
            sketch.point(point, [255, 200, 80, 255]);
            sketch.label(point, format!("{number}"));
        }
    }

    fn cancel(&mut self, _: Interruption, _: &mut ToolContext) {
        self.points.clear()
    }
    fn is_busy(&self) -> bool {
        !self.points.is_empty()
    }
}

#[test]
fn a_tool_can_stay_busy_over_several_clicks() {
    let mut session = session();
    session.add_tool(RouteTool::default()).unwrap();
    session.set_tool("patrol.route").unwrap();
    for (last_key, waypoints) in [("Escape", 0), ("Enter", 2)] {
        for at in [MIDDLE, MIDDLE + 20.0] {
            send(&mut session, Input::PointerDown(at.into()));
            send(&mut session, Input::PointerUp(at.into()));
        }
        assert_eq!(session.tool_labels().len(), 2);
        key(&mut session, last_key);
        assert_eq!(session.find_by_name("Waypoint").len(), waypoints);
    }
    assert_eq!((session.history().undo_depth(), session.tool().name()), (2, "patrol.route"));
}
