use maquette_assets::Hold;
use maquette_scene::Grid;

use super::*;
use crate::{SessionError, Tool, ToolContext, ToolInput, ToolReply};

const TILE: [f32; 3] = [4.0, 0.2, 4.0];

fn painting(name: &str, size: [f32; 3]) -> Workshop {
    let mut shop = Workshop::new();
    shop.tool("paint", json!({ "path": shop.prefab(name, size) }));
    shop
}

#[test]
fn one_drag_lays_a_floor_of_six_by_six_as_one_step_and_escape_takes_it_back() {
    let mut shop = painting("Tile", TILE);
    shop.pull([-11.0, 0.0, -9.0], [9.0, 0.0, 11.0], Modifiers::NONE);
    assert_eq!(shop.instances().len(), 36);
    shop.keys("Escape");
    shop.send(Input::PointerUp(shop.pointer(Vec3::ZERO, Modifiers::NONE)));
    shop.send(Input::PointerLeft);
    assert_eq!((shop.session.scene().len(), shop.undo_depth(), shop.session.tool().name()), (0, 0, "paint"));

    shop.drag([-11.0, 0.0, -9.0], [9.0, 0.0, 11.0], Modifiers::NONE);
    let tiles = shop.instances();
    let cells = (0..36).map(|cell| Vec3::new((cell % 6) as f32 * 4.0 - 10.0, 0.0, (cell / 6) as f32 * 4.0 - 10.0));
    assert_eq!(shop.positions(&tiles), Vec::from_iter(cells));
    assert_eq!((shop.name(tiles[0]), shop.name(tiles[35]), shop.undo_depth()), ("Tile", "Tile 36", 1));
}

#[test]
fn no_cell_is_painted_twice_across_strokes_pieces_and_reopening() {
    // The second draws nothing.
    for (size, cell) in [(TILE, 4.0), ([0.0; 3], 1.0)] {
        let mut shop = painting("Tile", size);
        let corner = |x: f32, z: f32| [(x + 0.5) * cell, 0.0, (z + 0.5) * cell];
        shop.drag(corner(0.0, 0.0), corner(1.0, 1.0), Modifiers::NONE);
        shop.drag(corner(1.0, 1.0), corner(2.0, 2.0), Modifiers::NONE);
        shop.drag(corner(0.0, 0.0), corner(1.0, 0.0), Modifiers::NONE);
        assert_eq!((shop.instances().len(), shop.undo_depth()), (7, 2));

        let level = shop.folder.path().join("level.scene.ron");
        shop.session.save(Some(&level)).unwrap();
        shop.session.finish_tasks().unwrap();
        shop.session.open(&level);
        shop.session.finish_tasks().unwrap();
        shop.look_down();
        let variant = if size == TILE { shop.prefab("Cracked", [4.0, 0.25, 4.0]) } else { shop.prefab("Tile", size) };
        shop.tool("paint", json!({ "path": variant }));
        shop.drag(corner(0.0, 0.0), corner(2.0, 2.0), Modifiers::NONE);
        let positions = shop.positions(&shop.instances());
        assert_eq!(positions[7..], [corner(2.0, 0.0), corner(0.0, 2.0)].map(Vec3::from));
    }
}

#[test]
fn walls_go_in_a_line_that_they_turn_to_and_stand_on_the_floor() {
    let mut shop = painting("Tile", TILE);
    shop.drag([1.0, 0.0, 1.0], [9.0, 0.0, 9.0], Modifiers::NONE);
    shop.tool("paint", json!({ "path": shop.prefab("Wall", [4.0, 3.0, 1.0]) }));
    shop.drag([1.0, 0.2, 0.2], [9.0, 0.2, 2.0], Modifiers::NONE);
    shop.drag([0.2, 0.2, 9.0], [1.0, 0.2, 1.5], Modifiers::NONE);
    let walls = Vec::from_iter(shop.instances()[9..].iter().map(|&wall| shop.local(wall)));
    let along_x = [2.0, 6.0, 10.0].map(|x| Transform::at(Vec3::new(x, 0.2, 0.0)));
    let along_z = [2.0, 6.0, 10.0].map(|z| Transform::at(Vec3::new(0.0, 0.2, z)).with_rotation(Vec3::Y * 90.0));
    assert_eq!(walls, [along_x, along_z].concat());
}

#[test]
fn walls_stand_at_one_height_and_on_one_line_wherever_a_bumpy_floor_is_pressed() {
    let mut shop = painting("Wall", [4.0, 3.0, 1.0]);
    shop.cube("Low", [-10.0, 0.0, 0.0], [8.0, 0.06, 8.0]);
    shop.cube("High", [10.0, 0.0, 0.0], [8.0, 0.2, 8.0]);
    // The second is on the edge of a floor.
    for point in [[-10.0, 0.03, 3.2], [10.0, 0.05, 4.0]] {
        shop.drag(point, point, Modifiers::NONE);
    }
    assert_eq!(shop.positions(&shop.instances()), [Vec3::new(-10.0, 0.0, 4.0), Vec3::new(10.0, 0.0, 4.0)]);
}

#[test]
fn counts_can_be_typed_and_pieces_turned_on_a_turned_grid() {
    let mut shop = painting("Slab", [2.0, 0.2, 3.0]);
    shop.session.apply(Operation::SetGrid(Grid::new(Vec3::Y, Vec3::Y * 90.0))).unwrap();
    shop.keys("R");
    shop.pull([0.5, 1.0, -0.5], [0.6, 1.0, -0.6], Modifiers::NONE);
    shop.keys("2 Tab 3 Enter");
    shop.send(Input::PointerLeft);
    let slabs = shop.instances();
    assert_eq!(slabs.len(), 6);
    assert_near(shop.position(slabs[0]), [1.0, 1.0, -1.5]);
    assert_near(shop.position(slabs[5]), [5.0, 1.0, -4.5]);
    assert_eq!(shop.local(slabs[0]).rotation.abs(), Vec3::Y * 180.0);
}

#[test]
fn a_stroke_carries_on_the_rows_of_a_piece_that_was_placed_by_hand() {
    let mut shop = painting("Tile", TILE);
    shop.instance(&shop.prefab("Tile", TILE), Transform::at(Vec3::new(0.7, 3.0, 0.0)));
    shop.drag([0.0, 3.2, 0.0], [5.0, 3.2, 0.0], Modifiers::NONE);
    assert_eq!(shop.positions(&shop.instances()), [Vec3::new(0.7, 3.0, 0.0), Vec3::new(4.7, 3.0, 0.0)]);
}

#[test]
fn pieces_hang_on_a_wall_with_their_fronts_outwards() {
    let mut shop = painting("Panel", [2.0, 2.0, 0.2]);
    shop.cube("Cliff", [-6.0, 10.0, 0.0], [2.0, 20.0, 20.0]);
    shop.drag([-5.0, 3.0, 1.0], [-5.0, 5.0, 5.0], Modifiers::NONE);
    let panels = shop.instances();
    assert_eq!(panels.len(), 6);
    let all = panels.iter().map(|&panel| shop.bounds(panel)).fold(Aabb::EMPTY, Aabb::union);
    assert_near(all.min, [-5.0, 2.0, 0.0]);
    assert_near(all.max, [-4.8, 6.0, 6.0]);
    assert_eq!(shop.local(panels[0]).rotation, Vec3::Y * 90.0);
}

#[test]
fn the_eraser_takes_only_unlocked_pieces_of_its_size_on_its_storey() {
    let mut shop = painting("Tile", TILE);
    shop.drag([1.0, 0.0, 1.0], [9.0, 0.0, 9.0], Modifiers::NONE);
    let tiles = shop.instances();
    shop.session.apply(Operation::set([tiles[0]], "locked", true)).unwrap();
    let barrel = shop.instance(&shop.prefab("Barrel", [1.0; 3]), Transform::at(Vec3::new(3.0, 0.2, 3.0)));
    let cellar = shop.instance(&shop.prefab("Tile", TILE), Transform::at(Vec3::new(2.0, -3.0, 2.0)));
    let depth = shop.undo_depth();
    shop.drag([1.0, 0.2, 1.0], [9.0, 0.2, 6.0], Modifiers::CTRL);
    assert_eq!(shop.instances(), [&tiles[..1], &tiles[6..], &[barrel, cellar]].concat());
    assert_eq!(shop.undo_depth(), depth + 1);
}

#[test]
fn a_piece_that_cannot_be_read_is_reported_and_dropped() {
    let mut shop = Workshop::new();
    let broken = shop.folder.path().join("broken.scene.ron");
    std::fs::write(&broken, "not a scene").unwrap();
    shop.session.set_tool_settings("paint", &json!({ "path": broken })).unwrap();
    shop.keys("Shift+P");
    assert!(shop.session.finish_tasks().is_err());
    shop.session.update(0.0);
    assert_eq!(shop.session.tool().settings().unwrap()["path"], Value::Null);
    assert!(shop.session.task().is_none());
}

/// As a game would write it.
#[derive(Default)]
struct SentryTool(Option<Hold>);

impl Tool for SentryTool {
    fn name(&self) -> &'static str {
        "game.sentry"
    }

    fn label(&self) -> &'static str {
        "Sentry"
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        if let (ToolInput::Press(press), Some(prefab)) = (input, &self.0) {
            let pose = Transform::at(context.spot_at(press.at).unwrap());
            context.apply(context.instance_at(prefab.id(), pose)?)?;
        }
        Ok(ToolReply::Taken)
    }
}

#[test]
fn a_games_tool_can_load_and_place_a_prefab() {
    let mut shop = Workshop::new();
    let path = shop.prefab("Sentry", [1.0; 3]);
    shop.session.add_tool(SentryTool::default()).unwrap();
    shop.session.use_tool(|_: &mut SentryTool, context| {
        context.load_prefab(&path, |tool: &mut SentryTool, prefab, _| {
            tool.0 = Some(prefab);
            Ok(())
        });
        Ok(())
    });
    shop.tool("game.sentry", json!({}));
    for x in [0.0, 5.0] {
        shop.drag([x, 0.0, 0.0], [x, 0.0, 0.0], Modifiers::NONE);
    }
    let second = shop.instances()[1];
    assert_near(shop.position(second), [5.0, 0.0, 0.0]);
    assert!(shop.name(second) == "Sentry 2" && shop.session.scene().flags(shop.id(second)).group);
}
