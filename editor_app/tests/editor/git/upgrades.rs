//! Opening a scene brings the drivers of its repository up to date.

use serde_json::json;

use super::{Checkout, LEVEL, RENAME_CRATE, RENAME_LAMP, SetUp, lfs};
use crate::driver::{program, run_script};
use crate::workplace::{Workplace, isolated};

/// What opening the level says about git.
fn open(checkout: &Checkout) -> Vec<String> {
    let mut editor = program(checkout.0.path());
    isolated(&mut editor, checkout.0.path()).env("MAQUETTE_STATE_DIR", checkout.path(".git/state"));
    let (replies, _) = run_script(editor, &[json!({"op": "open", "path": LEVEL})]);
    assert_eq!(replies[0]["ok"], true);
    let warnings =
        replies[0]["warnings"].as_array().into_iter().flatten().map(|text| text.as_str().unwrap().to_owned());
    warnings.filter(|text| text.contains("this clone")).collect()
}

fn drivers(checkout: &Checkout) -> String {
    checkout.git("config merge.maquette.driver") + &checkout.git("config diff.maquette.command")
}

#[test]
fn the_first_releases_line_and_a_program_that_is_gone_are_replaced_once() {
    let checkout = Checkout::new(SetUp::Present);
    let present = drivers(&checkout);
    for (program, words) in [(super::PROGRAM.into(), "still uses"), (checkout.path("moved away"), "is gone")] {
        checkout.set_up_as_first_release(&program);
        let told = open(&checkout);
        assert!(told.len() == 1 && told[0].contains(words), "{told:?}");
        assert_eq!((drivers(&checkout), open(&checkout)), (present.clone(), vec![]));
    }
}

#[test]
fn a_program_that_is_still_there_stays_the_driver() {
    let checkout = Checkout::new(SetUp::First);
    checkout.write("game editor", "");
    checkout.set_up_as_first_release(&checkout.path("game editor"));
    assert_eq!(open(&checkout).len(), 1);
    let drivers = drivers(&checkout);
    assert!(drivers.contains("-o %A") && drivers.matches("game editor'").count() == 2, "{drivers}");
}

#[test]
fn a_repository_that_was_not_set_up_or_has_a_driver_of_its_own_is_left_alone() {
    let checkout = Checkout::new(SetUp::First);
    for change in ["config merge.maquette.driver our-own-script", "config --remove-section merge.maquette"] {
        checkout.git(change);
        let before = checkout.read(".git/config");
        assert_eq!((open(&checkout), checkout.read(".git/config")), (vec![], before));
        assert!(!checkout.path(".git/info/attributes").exists());
    }
}

#[test]
fn scenes_that_lfs_has_taken_over_merge_again() {
    let checkout = lfs::tracked(SetUp::First);
    checkout.diverge(RENAME_LAMP, RENAME_CRATE);
    assert_eq!(open(&checkout).len(), 1);
    checkout.git("merge --no-edit theirs");
    assert_eq!(checkout.names(), "Wall Torch Barrel");
}
