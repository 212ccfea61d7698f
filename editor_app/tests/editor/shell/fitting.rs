//! The interface in the smallest window.

use egui::Rect;
use egui::accesskit::Role;
use egui_kittest::kittest::NodeT;
use maquette_session::{SessionError, Tool, ToolContext, ToolInput, ToolReply};

use super::*;
use crate::merging;

const SMALLEST: Rect = Rect::from_min_max(Pos2::ZERO, pos2(840.0, 480.0));

fn small(project: &Project) -> App {
    let mut app = project.open();
    app.0.set_size(SMALLEST.size());
    app.settle();
    app
}

impl App {
    /// Turns the wheel over `over`, so that a list which scrolls shows its end.
    fn scroll_to_end(&mut self, over: Pos2) {
        self.0.event(Event::PointerMoved(over));
        let (unit, phase, source) =
            (egui::MouseWheelUnit::Point, egui::TouchPhase::Move, egui::MouseWheelSource::Wheel);
        self.0.event(Event::MouseWheel { unit, delta: vec2(0.0, -5000.0), phase, source, modifiers: Modifiers::NONE });
        self.0.run_steps(60);
    }

    #[track_caller]
    fn assert_within_window(&self, label: &str) {
        let rect = self.0.get_all_by_label(label).last().unwrap().rect();
        assert!(SMALLEST.contains_rect(rect), "{label} is at {rect}");
    }
}

#[test]
fn the_bars_and_every_tab_of_the_dock_fit_with_no_control_over_another() {
    let project = Project::new();
    let mut app = small(&project);
    for tab in ["Layers", "History", "Compare", "Log", "Frame Debugger", "Assets"] {
        app.click(tab);
        let controls = app.0.query_all_by_role(Role::Button).chain(app.0.query_all_by_role(Role::TextInput));
        let controls = Vec::from_iter(controls.map(|node| (node.accesskit_node().label(), node.rect())));
        for (index, (label, rect)) in controls.iter().enumerate() {
            assert!(SMALLEST.contains_rect(*rect), "under {tab}, {label:?} is at {rect}");
            let covered = controls[..index].iter().find(|(_, other)| other.intersects(rect.shrink(1.0)));
            assert_eq!(covered, None, "under {tab}, {label:?} is at {rect}");
        }
    }
    for label in ["Search assets", "Asset folder", "Look for new models", "View options", "View axes"] {
        app.assert_within_window(label);
    }
}

#[test]
fn the_widest_toolbar_and_the_buttons_of_a_conflict_fit() {
    let (merged, project) = (merging::Project::with_conflicts(), Project::new());
    std::fs::copy(merged.path(merging::LEVEL), project.path(LEVEL)).unwrap();
    let mut app = small(&project);
    app.press("P");
    app.press("P");
    app.assert_within_window("Stop (F8)");
    let dock = app.0.get_by_label("Viewport").rect().x_range();
    for label in ["Previous Conflict", "Keep Ours", "Take Theirs", "All"] {
        app.assert_within_window(label);
        let button = app.0.get_by_label(label).rect();
        assert!(dock.contains(button.left()) && dock.contains(button.right()), "{label} is at {button}");
    }
}

#[test]
fn tools_that_the_toolbar_has_no_room_for_are_in_a_menu() {
    struct IdleTool(&'static str);

    impl Tool for IdleTool {
        fn name(&self) -> &'static str {
            self.0
        }

        fn label(&self) -> &'static str {
            self.0
        }

        fn input(&mut self, _: &ToolInput, _: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
            Ok(ToolReply::Passed)
        }
    }

    let project = Project::new();
    let mut app = small(&project);
    for name in ["game.dig", "game.fill", "game.paint", "game.plant"] {
        app.session().add_tool(IdleTool(name)).unwrap();
    }
    app.settle();
    app.assert_within_window("Stop (F8)");
    app.click("More tools");
    app.click("game.plant");
    assert_eq!(app.session().tool().name(), "game.plant");
}

#[test]
fn the_last_item_of_each_menu_can_be_reached() {
    let project = Project::new();
    let mut app = small(&project);
    let menus = [("File", "Quit"), ("Edit", "Preferences…"), ("View", "X-Ray"), ("Play", "Select by Collider")];
    for (menu, last) in menus {
        let at = app.find(menu);
        app.click_at(at);
        app.scroll_to_end(at + vec2(40.0, 40.0));
        app.assert_within_window(last);
        app.press("Escape");
    }
    let row = app.find("Table");
    app.drag(PointerButton::Secondary, row, row);
    app.scroll_to_end(app.find("Duplicate"));
    app.assert_within_window("Delete and Keep Children");
}

#[test]
fn dialogs_fit() {
    let project = Project::new();
    let mut app = small(&project);
    for (command, labels) in [("preferences", ["General", "Done"]), ("save as", ["Parent folder", "Cancel"])] {
        app.run_command(command);
        for label in labels {
            app.assert_within_window(label);
        }
        app.press("Escape");
    }
}

#[test]
fn an_interface_that_is_set_too_large_for_the_window_shrinks_to_fit() {
    let project = Project::new();
    std::fs::create_dir(project.path(".settings")).unwrap();
    std::fs::write(project.path(".settings/settings.json"), r#"{"interface_scale": 2}"#).unwrap();
    let app = project.open();
    let points = app.0.ctx.content_rect();
    assert!(points.expand(1.0).contains_rect(SMALLEST) && app.0.ctx.zoom_factor() > 1.0, "{points}");
}
