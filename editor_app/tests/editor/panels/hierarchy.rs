use egui::{Key, Modifiers, PointerButton, vec2};
use maquette_history::Operation;
use maquette_scene::SceneRead;
use maquette_session::Command;
use serde_json::json;

use super::Desk;

fn numbered(count: usize) -> String {
    (0..count).map(|index| format!("n{index} ")).collect()
}

#[test]
fn clicks_replace_toggle_and_take_ranges_without_dirtying() {
    let mut desk = Desk::new("a -b c d");
    desk.click_row("d", Modifiers::NONE);
    desk.click_row("c", Modifiers::COMMAND);
    desk.click_row("a", Modifiers::SHIFT);
    assert_eq!((desk.selected().as_str(), desk.undo_depth()), ("d a b c", 0));
    desk.click_at(desk.row("d").center() + vec2(0.0, 100.0), PointerButton::Primary, Modifiers::NONE);
    assert_eq!(desk.selected(), "");
}

#[test]
fn deleting_a_filtered_range_spares_what_the_filter_hid() {
    let mut desk = Desk::new("rock1 tree1 rock2 tree2 rock3");
    desk.click("Filter");
    desk.write("rock");
    desk.click_row("rock1", Modifiers::NONE);
    desk.click_row("rock3", Modifiers::SHIFT);
    desk.press(Modifiers::NONE, Key::Delete);
    assert_eq!(desk.0.state().shortcuts, [Key::Delete], "the filter field has let go of the keyboard");
    desk.act(|session| session.run(Command::Delete).unwrap());
    assert_eq!(desk.outline(), "tree1 tree2");
}

#[test]
fn rows_can_be_filtered_by_component() {
    let mut desk = Desk::new("hall -gate wall");
    desk.add("gate", "door");
    desk.click("Filter by component");
    desk.click("Door");
    assert!(desk.has("hall") && desk.has("gate") && !desk.has("wall"));
    desk.click("Clear the filter");
    assert!(desk.has("wall"));
}

#[test]
fn arrow_keys_walk_and_fold_the_tree() {
    let mut desk = Desk::new("a -b c");
    desk.click_row("a", Modifiers::NONE);
    desk.press(Modifiers::NONE, Key::ArrowLeft);
    assert!(!desk.has("b"));
    desk.press(Modifiers::SHIFT, Key::ArrowDown);
    assert_eq!(desk.selected(), "a c");
    desk.click("Expand a");
    assert!(desk.has("b") && desk.0.state().shortcuts.is_empty());
}

#[test]
fn a_selection_made_elsewhere_is_revealed() {
    let mut desk = Desk::new(&(numbered(500) + "chair -leg"));
    desk.set("chair", "group", true);
    assert!(!desk.has("leg"));
    desk.select("leg");
    assert!(desk.node("Hierarchy").rect().contains_rect(desk.row("leg")));
}

#[test]
fn a_row_is_renamed_in_place_and_a_bad_name_is_refused() {
    let mut desk = Desk::new("a");
    let rename = |desk: &mut Desk, name: &str, key| {
        let panels = desk.0.state_mut();
        panels.hierarchy.begin_rename(&panels.session);
        desk.settle();
        desk.write(name);
        desk.press(Modifiers::NONE, key);
    };
    desk.select("a");
    rename(&mut desk, "Ворота", Key::Enter);
    rename(&mut desk, "never mind", Key::Escape);
    rename(&mut desk, "  ", Key::Enter);
    assert_eq!((desk.outline().as_str(), desk.undo_depth()), ("Ворота", 1));
    assert!(desk.notices().contains("empty") && desk.0.state().shortcuts.is_empty());
}

#[test]
fn a_double_click_starts_renaming() {
    let mut desk = Desk::new("a");
    desk.click_row("a", Modifiers::NONE);
    let at = desk.row("a").center();
    for pressed in [true, false] {
        desk.button(at, PointerButton::Primary, pressed, Modifiers::NONE);
    }
    desk.settle();
    assert_eq!(desk.shown("New Name"), "a");
}

#[test]
fn the_eye_is_no_edit_the_lock_is_one_and_neither_selects() {
    let mut desk = Desk::new("a b");
    desk.point(desk.row("b").center());
    desk.settle();
    desk.click("Hide b");
    desk.click("Lock b");
    assert_eq!([desk.get("b", "active"), desk.get("b", "locked"), desk.get("a", "active")], [true, true, true]);
    assert_eq!((desk.selected().as_str(), desk.undo_depth(), desk.0.state().session.hidden_count()), ("", 1, 1));
}

#[test]
fn the_context_menu_acts_on_the_row_that_opened_it() {
    let mut desk = Desk::new("a b");
    desk.select("a");
    desk.click_at(desk.row("b").center(), PointerButton::Secondary, Modifiers::NONE);
    let item = egui_kittest::kittest::Queryable::get_by_label_contains(&desk.0, "Delete and Keep").rect();
    desk.click_at(item.center(), PointerButton::Primary, Modifiers::NONE);
    assert_eq!(desk.outline(), "a");
}

#[test]
fn many_rows_drop_into_before_and_after() {
    let mut desk = Desk::new("a b c d");
    desk.select("c a");
    desk.drag(desk.row("a").center(), desk.row("d").center());
    assert_eq!(desk.outline(), "b d -a -c");
    desk.drag(desk.row("c").center(), desk.row("b").center_top() + vec2(0.0, 2.0));
    assert_eq!(desk.outline(), "a c b d");
    desk.drag(desk.row("b").center(), desk.row("d").center_bottom() - vec2(0.0, 2.0));
    assert_eq!((desk.outline().as_str(), desk.selected().as_str(), desk.undo_depth()), ("a c d b", "b", 3));
}

#[test]
fn a_drop_that_makes_a_cycle_or_is_escaped_changes_nothing() {
    let mut desk = Desk::new("a -b --c d");
    desk.drag(desk.row("a").center(), desk.row("c").center());
    assert!(desk.notices().contains("inside itself"));
    let target = desk.row("d").center();
    desk.carry(desk.row("b").center(), target, 6);
    desk.press(Modifiers::NONE, Key::Escape);
    desk.release(target);
    assert_eq!((desk.outline().as_str(), desk.undo_depth()), ("a -b --c d", 0));
}

#[test]
fn a_drop_that_needs_shear_keeps_the_position_warns_and_undoes_exactly() {
    let mut desk = Desk::new("stretched cube");
    desk.set("stretched", "scale", json!([2, 1, 1]));
    desk.set("cube", "rotation.z", 45);
    desk.set("cube", "position", json!([3, 1, 0]));
    let (cube, scene) = (desk.id("cube"), desk.session().scene());
    let before = scene.transform(cube);
    desk.drag(desk.row("cube").center(), desk.row("stretched").center());
    assert_eq!(desk.session().scene().world(cube).translation, before.position.into());
    assert!(desk.notices().contains("shear"));
    desk.act(|session| session.undo().unwrap());
    assert_eq!((desk.outline().as_str(), desk.session().scene().transform(cube)), ("stretched cube", before));
}

#[test]
fn dragging_to_the_edge_scrolls_and_resting_on_a_row_opens_it() {
    let mut desk = Desk::new(&("a box -lid ".to_owned() + &numbered(60)));
    desk.click("Collapse box");
    desk.carry(desk.row("a").center(), desk.row("box").center(), 6);
    desk.0.run_steps(50);
    assert!(desk.has("lid") && !desk.has("n25"));
    desk.point(desk.node("Hierarchy").rect().center_bottom() - vec2(0.0, 2.0));
    desk.0.run_steps(50);
    assert!(desk.has("n25") && !desk.has("a"));
}

#[test]
fn hover_and_the_inspector_drop_a_target_that_undo_or_another_scene_takes_away() {
    let mut desk = Desk::new("");
    desk.act(|session| session.apply(Operation::create("ghost")).unwrap());
    desk.click_row("ghost", Modifiers::NONE);
    assert_eq!(desk.session().selection().hovered_entity(desk.session().scene()), Some(desk.id("ghost")));
    desk.act(|session| session.undo().unwrap());
    assert!(desk.session().selection().hovered().is_none() && !desk.has("Position X"));

    desk.act(|session| session.redo().unwrap());
    desk.add("ghost", "camera");
    desk.click_row("ghost", Modifiers::NONE);
    assert!(desk.has("FOV"));
    desk.act(|session| session.new_scene());
    assert!(desk.session().selection().hovered().is_none() && !desk.has("FOV"));
}

#[test]
fn editing_one_leaf_lays_out_and_lists_as_many_rows_among_50_000_as_among_1_000() {
    let work = |count: usize| {
        let mut desk = Desk::new(&numbered(count));
        let leaf = format!("n{}", count / 2);
        desk.select(&leaf);
        let listed = desk.session().hierarchy().rows_written();
        desk.enter("Name", "leaf");
        desk.drag(desk.row("leaf").center(), desk.row(&format!("n{}", count / 2 + 3)).center());
        desk.act(|session| session.run(Command::Delete).unwrap());
        assert_eq!((desk.session().scene().len(), desk.undo_depth()), (count - 1, 3));
        (desk.0.state().hierarchy.rows_laid_out(), desk.session().hierarchy().rows_written() - listed)
    };
    assert_eq!(work(50_000), work(1000));
}

#[test]
fn shift_folds_a_whole_subtree_and_space_leaves_the_selection_alone() {
    let mut desk = Desk::new("house -room --chair");
    desk.click_at(desk.node("Collapse house").rect().center(), PointerButton::Primary, Modifiers::SHIFT);
    desk.click("Expand house");
    assert!(desk.has("Expand room"));

    desk.click_row("room", Modifiers::NONE);
    desk.press(Modifiers::NONE, Key::Space);
    assert_eq!(desk.selected(), "room");
}
