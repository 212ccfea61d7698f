//! Scenes in Git LFS.

use serde_json::json;

use super::{Checkout, LEVEL, RENAME_CRATE, RENAME_LAMP, SET_UPS, SetUp};
use crate::driver::{program, run_script};
use crate::workplace::{Workplace, isolated};

const POINTER: &str = "version https://git-lfs";

/// Both branches have the level in Git LFS, which has taken over our line of `.gitattributes`.
pub fn tracked(set_up: SetUp) -> Checkout {
    let checkout = Checkout::new(set_up);
    checkout.git("lfs install --local");
    track(&checkout);
    checkout.git("branch --force theirs");
    checkout
}

fn track(checkout: &Checkout) {
    checkout.git("lfs track *.scene.ron");
    checkout.git("add --renormalize .");
    checkout.commit();
    assert!(checkout.git(&format!("cat-file blob HEAD:{LEVEL}")).starts_with(POINTER));
}

/// The first release's `git-setup` is run again, so that its line comes last.
fn tracked_with_our_driver(set_up: SetUp) -> Checkout {
    let checkout = tracked(set_up);
    if set_up == SetUp::First {
        checkout
            .write(".gitattributes", &(checkout.read(".gitattributes") + "*.scene.ron merge=maquette diff=maquette\n"));
        checkout.commit();
        checkout.git("branch --force theirs");
    }
    checkout
}

#[test]
fn they_merge_and_compare_and_stay_in_lfs() {
    for set_up in SET_UPS {
        let checkout = tracked_with_our_driver(set_up);
        checkout.diverge(RENAME_LAMP, RENAME_CRATE);
        checkout.git("merge --no-edit theirs");
        assert_eq!((checkout.names(), checkout.git("status --short")), ("Wall Torch Barrel".to_owned(), String::new()));
        assert!(checkout.git(&format!("cat-file blob HEAD:{LEVEL}")).starts_with(POINTER));
        assert!(checkout.git("diff HEAD~1 HEAD").contains("renamed \"Barrel\""));

        let mut editor = program(checkout.0.path());
        isolated(&mut editor, checkout.0.path());
        let (replies, _) =
            run_script(editor, &[json!({"op": "open", "path": LEVEL}), json!({"op": "compare", "commit": "HEAD~1"})]);
        assert_eq!(replies[1]["changes"][0]["name"], "Barrel", "{replies:?}");
    }
}

#[test]
fn a_conflict_gives_a_scene_that_opens() {
    let checkout = tracked(SetUp::Present);
    checkout.diverge(RENAME_LAMP, &[("\"Lamp\"", "\"Candle\"")]);
    assert_eq!(checkout.try_git("merge theirs").0, 1);
    assert_eq!(checkout.scene(LEVEL).conflicts().len(), 1);
}

#[test]
fn one_side_may_have_moved_the_scene_there() {
    let checkout = Checkout::new(SetUp::Present);
    checkout.git("lfs install --local");
    checkout.diverge(RENAME_LAMP, RENAME_CRATE);
    track(&checkout);
    checkout.git("merge --no-edit theirs");
    assert_eq!(checkout.names(), "Wall Torch Barrel");
    assert!(checkout.git(&format!("cat-file blob HEAD:{LEVEL}")).starts_with(POINTER));
}

#[test]
fn a_version_that_lfs_can_not_supply_leaves_both_sides_between_markers() {
    for set_up in SET_UPS {
        let checkout = tracked_with_our_driver(set_up);
        checkout.diverge(RENAME_LAMP, RENAME_CRATE);
        let pointer = checkout.git(&format!("cat-file blob theirs:{LEVEL}"));
        let hash = pointer.lines().find_map(|line| line.strip_prefix("oid sha256:")).unwrap();
        std::fs::remove_file(checkout.path(&format!(".git/lfs/objects/{}/{}/{hash}", &hash[..2], &hash[2..4])))
            .unwrap();
        let (status, text) = checkout.try_git("merge theirs");
        assert!(status == 1 && text.contains("Git LFS"), "{text}");
        checkout.assert_shows_both_sides(["Torch", hash]);
    }
}
