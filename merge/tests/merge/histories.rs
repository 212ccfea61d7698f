//! Random histories, in a repository that merges as git does but needs no processes.

use std::collections::BTreeSet;
use std::path::Path;

use maquette_scene::Registry;
use maquette_scene::file::{Document, Progress};

use crate::team::{self, Repository, Tally};

struct InMemory<'a> {
    path: &'a Path,
    registry: Registry,
    /// Each commit's scene, and its ancestors with itself.
    commits: Vec<(Document, BTreeSet<usize>)>,
}

impl InMemory<'_> {
    /// Where there are several latest common ancestors, their merge is the base, conflicts and all.
    fn merge_commits(&self, ours: usize, theirs: usize) -> maquette_merge::Merged {
        let common = &self.commits[ours].1 & &self.commits[theirs].1;
        let is_latest =
            |&one: &usize| common.iter().all(|&other| other == one || !self.commits[other].1.contains(&one));
        let base = match common.iter().copied().filter(is_latest).collect::<Vec<_>>()[..] {
            [only] => self.commits[only].0.clone(),
            [first, second] => self.merge_commits(first, second).document,
            _ => unreachable!("two branches have at most two"),
        };
        maquette_merge::merge(&base, &self.commits[ours].0, &self.commits[theirs].0, &self.registry).unwrap()
    }
}

impl Repository for InMemory<'_> {
    fn commit(&mut self, parents: &[&str], text: &str) -> String {
        let mut ancestors = BTreeSet::from([self.commits.len()]);
        for parent in parents {
            ancestors.extend(&self.commits[parent.parse::<usize>().unwrap()].1);
        }
        let (document, _) = Document::parse(text, self.path, &self.registry, &Progress::new()).unwrap();
        self.commits.push((document, ancestors));
        (self.commits.len() - 1).to_string()
    }

    fn merge(&mut self, ours: &str, theirs: &str) -> (String, bool) {
        let merged = self.merge_commits(ours.parse().unwrap(), theirs.parse().unwrap());
        (merged.document.to_text(Some(self.path), &Progress::new()).unwrap(), !merged.conflicts().is_empty())
    }
}

#[test]
fn every_edit_of_a_random_history_ends_up_in_the_result_or_in_a_conflict() {
    let (folder, mut tally) = (tempfile::tempdir().unwrap(), Tally::default());
    let path = folder.path().join("level.scene.ron");
    for seed in 0..60 {
        let mut repository = InMemory { path: &path, registry: Registry::new(), commits: Vec::new() };
        team::work(&mut repository, &path, seed, 6, &mut tally);
    }
    assert!(tally.clean > 100 && tally.conflicted > 100 && tally.criss_crosses > 100, "{tally:?}");
}
