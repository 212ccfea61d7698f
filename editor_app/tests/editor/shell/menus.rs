//! Menus, keys and tabs as they are made from the registry, a game's own included.

use editor_app::Builder;

use super::Project;
use crate::registry::hang_lamp;

#[test]
fn a_games_command_gets_its_menu_and_its_place_in_the_palette() {
    let project = Project::new();
    let mut app = project.open_built(Builder::new().command(hang_lamp()));
    app.click("Game");
    app.click_at(app.find_containing("Lights"));
    app.click("Hang Lamp");
    assert_eq!(app.session().scene().len(), 3);
    app.run_command("hang");
    assert_eq!(app.session().scene().len(), 4);
}

#[test]
fn keys_for_a_games_command_and_for_the_windows_own_are_kept_even_by_an_editor_that_lacks_one() {
    let project = Project::new();
    let game = || Builder::new().command(hang_lamp());
    let mut app = project.open_built(game());
    for (label, key) in [("Hang Lamp", "U"), ("Show or Hide Inspector", "F9")] {
        app.run_command("keyboard short");
        app.click("Search commands and keys");
        app.write(&label.to_lowercase());
        app.click(&format!("Key for {label}"));
        app.press(key);
        app.click("Done");
    }
    app.close();
    project.open().close();

    let mut app = project.open_built(game());
    app.press("J");
    app.press("U");
    assert_eq!(app.session().scene().len(), 3);
    assert!(app.shows("Inspector"));
    app.press("F9");
    assert!(!app.shows("Inspector"));
}
