//! Levels and models that move while the other side goes on using them.

use super::{Checkout, Edits, LEVEL, RENAME_LAMP, SET_UPS, SetUp, WALL};
use crate::workplace::Workplace;

const MOVED: &str = "levels/a level.scene.ron";
const ADD_JUG: Edits = &[
    ("    assets: {\n", "    assets: {\n        #7: (path: \"props/jug.glb\", item: \"mesh/Body\"),\n"),
    ("    ],\n", "        (uuid: #4, name: \"Jug\", mesh: (mesh: #7)),\n    ],\n"),
];
const ADD_WALL: Edits = &[("    ],\n", "        (uuid: #5, name: \"Second wall\", mesh: (mesh: #8)),\n    ],\n")];

/// As Save As does, and deleting the old file.
fn move_level(checkout: &Checkout) {
    checkout.write(MOVED, &checkout.read(LEVEL).replace(WALL, "../kit/wall.glb"));
    std::fs::remove_file(checkout.path(LEVEL)).unwrap();
}

fn add_jug(checkout: &Checkout) {
    checkout.write("props/jug.glb", "a jug");
    checkout.edit(LEVEL, ADD_JUG);
}

/// Does `one` on `theirs` and `other` on `main`, then brings them together in each way, from each side.
fn in_every_way(one: fn(&Checkout), other: fn(&Checkout), check: impl Fn(&Checkout, &str)) {
    for set_up in SET_UPS {
        let checkout = Checkout::new(set_up);
        checkout.on_theirs(|| one(&checkout));
        other(&checkout);
        checkout.commit();
        // A file that one side adds to a folder which the other has moved goes along without a question.
        checkout.configure("merge.directoryRenames", "true");
        for command in ["merge --no-edit", "rebase", "cherry-pick"] {
            for (here, there) in [("main", "theirs"), ("theirs", "main")] {
                checkout.git(&format!("checkout --detach {here}"));
                checkout.git(&format!("{command} {there}"));
                check(&checkout, &format!("{set_up:?}: {command} {there}"));
            }
        }
    }
}

#[test]
fn a_model_that_is_added_while_the_level_moves_to_a_subfolder_gets_the_right_path() {
    in_every_way(move_level, add_jug, |checkout, way| assert_eq!(checkout.models(MOVED), ["a jug", "a wall"], "{way}"));
}

#[test]
fn paths_that_the_move_left_broken_are_mended() {
    let move_file = |checkout: &Checkout| {
        checkout.edit(LEVEL, RENAME_LAMP);
        checkout.write(MOVED, &checkout.read(LEVEL));
        std::fs::remove_file(checkout.path(LEVEL)).unwrap();
    };
    in_every_way(move_file, add_jug, |checkout, way| assert_eq!(checkout.models(MOVED), ["a jug", "a wall"], "{way}"));
}

#[test]
fn a_moved_level_gets_the_right_paths_from_a_stash_and_when_a_merge_is_redone() {
    for set_up in SET_UPS {
        let checkout = Checkout::new(set_up);
        checkout.on_theirs(|| move_level(&checkout));
        add_jug(&checkout);
        checkout.git("stash");
        checkout.git("merge theirs");
        checkout.git("stash pop");
        assert_eq!(checkout.models(MOVED), ["a jug", "a wall"]);

        let checkout = Checkout::new(set_up);
        checkout.on_theirs(|| move_level(&checkout));
        checkout.on_theirs(|| checkout.edit(MOVED, RENAME_LAMP));
        add_jug(&checkout);
        checkout.edit(LEVEL, &[("\"Lamp\"", "\"Candle\"")]);
        checkout.commit();
        assert_eq!(checkout.try_git("merge theirs").0, 1);
        checkout.git("checkout --merge levels");
        assert_eq!(checkout.models(MOVED), ["a jug", "a wall"]);
    }
}

#[test]
fn a_level_that_moves_with_its_models_keeps_its_paths() {
    let move_all = |checkout: &Checkout| {
        checkout.edit(LEVEL, RENAME_LAMP);
        std::fs::create_dir(checkout.path("game")).unwrap();
        checkout.git(&format!("mv kit {LEVEL} game"));
    };
    let add_door = |checkout: &Checkout| {
        checkout.write("kit/door.glb", "a door");
        checkout.edit(LEVEL, &[ADD_JUG, ADD_WALL, &[("props/jug", "kit/door")]].concat());
    };
    in_every_way(move_all, add_door, |checkout, way| {
        assert_eq!(checkout.models("game/level.scene.ron"), ["a door", "a wall", "a wall"], "{way}");
    });
}

#[test]
fn a_new_use_follows_a_model_that_was_moved_and_relinked() {
    let relink = |checkout: &Checkout| {
        std::fs::create_dir(checkout.path("art")).unwrap();
        checkout.git("mv kit art");
        checkout.edit(LEVEL, &[(WALL, "art/kit/wall.glb")]);
    };
    let add_wall = |checkout: &Checkout| checkout.edit(LEVEL, ADD_WALL);
    in_every_way(relink, add_wall, |checkout, way| assert_eq!(checkout.models(LEVEL), ["a wall", "a wall"], "{way}"));
}

#[test]
fn a_new_use_keeps_its_model_when_another_file_takes_the_id() {
    let swap = |checkout: &Checkout| {
        checkout.write("ruins/kit/wall.glb", "a ruin");
        checkout.edit(LEVEL, &[(WALL, "ruins/kit/wall.glb")]);
    };
    let add_wall = |checkout: &Checkout| checkout.edit(LEVEL, ADD_WALL);
    in_every_way(swap, add_wall, |checkout, way| assert_eq!(checkout.models(LEVEL), ["a ruin", "a wall"], "{way}"));
}

#[test]
fn git_diff_shows_no_change_for_a_level_that_has_only_moved() {
    let checkout = Checkout::new(SetUp::Present);
    move_level(&checkout);
    checkout.commit();
    assert!(checkout.git("diff HEAD~1 HEAD").ends_with("no entity or setting differs\n"));
}
