//! The bar of a tool's settings, and the keys of a tool that is busy with no button down.

use editor_app::Builder;
use glam::Vec3;
use maquette_session::{Interruption, TypedNumbers, WeightedFile, read_settings};
use maquette_session::{SessionError, Tool, ToolContext, ToolControl, ToolError, ToolInput, ToolReply};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{App, Project};
use crate::driver::write_box_model;

#[derive(Default, Serialize, Deserialize)]
struct Sowing {
    count: u32,
    size: [f32; 2],
    is_wild: bool,
    pattern: String,
    seeds: Vec<WeightedFile>,
}

/// A click starts it taking two numbers.
#[derive(Default)]
struct SowTool {
    settings: Sowing,
    typed: Option<TypedNumbers>,
}

impl Tool for SowTool {
    fn name(&self) -> &'static str {
        "test.sow"
    }

    fn label(&self) -> &'static str {
        "Sow"
    }

    fn input(&mut self, input: &ToolInput, _: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        match (input, &mut self.typed) {
            (ToolInput::Release(_), _) => self.typed = Some(TypedNumbers::new(2)),
            (ToolInput::Key(chord), Some(typed)) => _ = typed.type_key(chord.key()),
            _ => {}
        }
        Ok(ToolReply::Taken)
    }

    fn cancel(&mut self, _: Interruption, _: &mut ToolContext<'_>) {
        self.typed = None;
    }

    fn is_busy(&self) -> bool {
        self.typed.is_some()
    }

    fn settings(&self) -> Option<Value> {
        serde_json::to_value(&self.settings).ok()
    }

    fn controls(&self) -> Vec<ToolControl> {
        vec![
            ToolControl::whole("count", "Count", 0..=100).shown(!self.settings.is_wild),
            ToolControl::range("size", "Size", 0.0..=10.0).unit(" m"),
            ToolControl::switch("is_wild", "Wild"),
            ToolControl::choice("pattern", "Pattern", &[("rows", "Rows"), ("rings", "Rings")]),
            ToolControl::files("seeds", "Seeds"),
        ]
    }

    fn set_settings(&mut self, settings: Value) -> Result<(), ToolError> {
        self.settings = read_settings(settings)?;
        Ok(())
    }
}

fn sowing() -> (Project, App) {
    let project = Project::new();
    write_box_model(&project.path("fern.glb"), [0.2; 3]);
    let mut app = project.open_built(Builder::new().tool(SowTool::default()));
    app.session().set_tool("test.sow").unwrap();
    app.run_until(|app| app.shows("fern"));
    app.settle();
    (project, app)
}

fn setting(app: &mut App, name: &str) -> Value {
    app.session().tool().settings().unwrap()[name].take()
}

#[test]
fn each_kind_of_control_changes_its_setting() {
    let (project, mut app) = sowing();
    app.click("Count");
    app.enter("12");
    app.click("Size");
    app.enter("2.5");
    app.click("Rings");
    app.click("Wild");
    app.click("fern");
    app.click("Weight of fern");
    app.enter("3");
    let seeds = json!([{ "path": project.path("fern.glb"), "weight": 3.0 }]);
    let expected = json!({ "count": 12, "size": [2.5, 2.5], "is_wild": true, "pattern": "rings", "seeds": seeds });
    assert_eq!(app.session().tool().settings(), Some(expected));
    assert!(!app.shows("Count"));

    app.click("Remove fern");
    assert_eq!(setting(&mut app, "seeds"), json!([]));
}

#[test]
fn tab_stays_with_a_busy_tool_and_the_right_button_backs_out() {
    let (_project, mut app) = sowing();
    let table = app.project(Vec3::Y);
    app.click_at(table);
    for key in ["4", "Tab", "Tab", "Tab", "7"] {
        app.press(key);
    }
    let typed = app.session().find_tool::<SowTool>().unwrap().typed.clone().unwrap();
    assert_eq!((typed.get(0), typed.get(1)), (Some(4.0), Some(7.0)));

    app.drag(egui::PointerButton::Secondary, table, table);
    assert!(!app.session().is_tool_busy() && !app.shows("Duplicate"));
}
