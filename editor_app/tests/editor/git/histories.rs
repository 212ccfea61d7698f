//! Criss-cross merges, and random histories.

use super::team::{self, Repository, Tally};
use super::{Checkout, Edits, LEVEL, SET_UPS};
use crate::workplace::Workplace;

#[test]
fn what_two_branches_settled_differently_is_a_conflict_when_they_merge_again() {
    let ours: Edits =
        &[("origin: (0", "origin: (1"), ("0.9", "0.1"), ("(uuid: #2", "//"), ("position: (0", "position: (1")];
    let theirs: Edits = &[("origin: (0", "origin: (2"), ("0.9", "0.2"), ("range: 8", "range: 9"), ("(uuid: #3", "//")];
    for set_up in SET_UPS {
        let checkout = Checkout::new(set_up);
        checkout.diverge(ours, theirs);
        for (here, there) in [("main", "theirs"), ("theirs", "main~1")] {
            checkout.git(&format!("checkout {here}"));
            assert_eq!(checkout.try_git(&format!("merge {there}")).0, 1);
            checkout.git(&format!("checkout --ours {LEVEL}"));
            checkout.commit();
        }
        for (here, there) in [("main", "theirs"), ("theirs", "main")] {
            checkout.git(&format!("checkout {here}"));
            assert_eq!(checkout.try_git(&format!("merge {there}")).0, 1);
            let mut names: Vec<_> = checkout.scene(LEVEL).conflicts().map(|conflict| conflict.name.clone()).collect();
            names.sort();
            assert_eq!(names, ["Brick", "Crate", "Lamp", "grid"]);
            checkout.git("merge --abort");
        }
    }
}

impl Repository for Checkout {
    fn commit(&mut self, parents: &[&str], text: &str) -> String {
        self.write(LEVEL, text);
        self.git(&format!("add {LEVEL}"));
        let parents: String = parents.iter().map(|parent| format!(" -p {parent}")).collect();
        let tree = self.git("write-tree");
        self.git(&format!("commit-tree {} -m Edit{parents}", tree.trim_end())).trim_end().to_owned()
    }

    fn merge(&mut self, ours: &str, theirs: &str) -> (String, bool) {
        self.git(&format!("reset --hard {ours}"));
        let (status, text) = self.try_git(&format!("merge --no-commit {theirs}"));
        assert!(status <= 1, "{text}");
        (self.read(LEVEL), status == 1)
    }
}

#[test]
fn every_edit_of_a_random_history_ends_up_in_the_result_or_in_a_conflict() {
    let mut tally = Tally::default();
    for (seed, set_up) in (100..106).zip(SET_UPS.into_iter().cycle()) {
        let mut checkout = Checkout::new(set_up);
        let path = checkout.path(LEVEL);
        team::work(&mut checkout, &path, seed, 5, &mut tally);
    }
    assert!(tally.clean > 5 && tally.conflicted > 5 && tally.criss_crosses > 5, "{tally:?}");
}
