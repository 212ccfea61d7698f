//! Whatever stops the merge, git never shows a sound file that lacks one side's work.

use super::{Checkout, LEVEL, RENAME_CRATE, RENAME_LAMP, SET_UPS, SetUp};
use crate::workplace::Workplace;

#[test]
fn a_side_that_can_not_be_read_leaves_both_sides_between_markers() {
    for set_up in SET_UPS {
        for (fault, cause) in [(("version: 1", "version: 9"), "update Maquette"), (("    ],\n)", ""), "cut short")] {
            let checkout = Checkout::new(set_up);
            checkout.diverge(RENAME_LAMP, &[RENAME_CRATE[0], fault]);
            let (status, text) = checkout.try_git("merge theirs");
            assert!(status == 1 && text.contains("their version") && text.contains(cause), "{text}");
            checkout.assert_shows_both_sides(["Torch", "Barrel"]);
        }
    }
}

#[test]
fn so_does_a_base_with_markers_in_it() {
    for set_up in SET_UPS {
        let (checkout, marker) = (Checkout::new(set_up), "<<<<<<< HEAD\n    entities");
        checkout.edit(LEVEL, &[("    entities", marker)]);
        checkout.commit();
        checkout.git("branch --force theirs");
        checkout.diverge(&[(marker, "entities"), RENAME_LAMP[0]], &[(marker, "entities"), RENAME_CRATE[0]]);
        let (status, text) = checkout.try_git("merge theirs");
        assert!(status == 1 && text.contains("the common ancestor"), "{text}");
        checkout.assert_shows_both_sides(["Torch", "Barrel"]);
    }
}

#[test]
fn so_does_a_missing_program_and_the_merge_can_be_redone_once_it_is_back() {
    let checkout = Checkout::new(SetUp::Present);
    checkout.diverge(RENAME_LAMP, RENAME_CRATE);
    checkout.write(".git/config", &checkout.read(".git/config").replace("editor_app", "gone"));
    assert_eq!(checkout.try_git("merge theirs").0, 1);
    checkout.assert_shows_both_sides(["Torch", "Barrel"]);

    assert_eq!(checkout.run(&["git-setup"]).0, 0);
    checkout.git(&format!("checkout --merge {LEVEL}"));
    assert_eq!(checkout.names(), "Wall Torch Barrel");
}

/// Puts a shell script in the place of the program.
#[cfg(unix)]
fn replace_program(checkout: &Checkout, script: &str) {
    // Through `sh`, since a file that was just written can't always be run while other threads start processes.
    checkout.write(".git/stand-in", script);
    let line =
        checkout.git("config merge.maquette.driver").replace(&format!("'{}'", super::PROGRAM), "sh .git/stand-in");
    checkout.configure("merge.maquette.driver", line.trim_end());
}

#[cfg(unix)]
#[test]
fn so_does_a_program_that_dies_or_ends_with_any_status_and_no_result() {
    let checkout = Checkout::new(SetUp::Present);
    checkout.diverge(RENAME_LAMP, RENAME_CRATE);
    for script in ["kill -KILL $$", "exit 101", "exit 1", "exit 0"] {
        replace_program(&checkout, script);
        assert_eq!(checkout.try_git("merge theirs").0, 1, "{script}");
        checkout.assert_shows_both_sides(["Torch", "Barrel"]);
        checkout.git("merge --abort");
    }
}

#[cfg(unix)]
#[test]
fn with_no_room_to_write_git_gives_up_the_merge() {
    for set_up in SET_UPS {
        let checkout = Checkout::new(set_up);
        checkout.diverge(RENAME_LAMP, RENAME_CRATE);
        let line = checkout.git("config merge.maquette.driver");
        checkout.configure("merge.maquette.driver", &format!("ulimit -f 0; {}", line.trim_end()));
        let (status, text) = checkout.try_git("merge theirs");
        assert!(status > 1 && text.contains("can't save"), "{set_up:?}: {text}");
        assert_eq!((checkout.git("status --short"), checkout.names()), (String::new(), "Wall Torch Crate".to_owned()));
        assert!(!checkout.path(".git/MERGE_HEAD").exists());
    }
}
