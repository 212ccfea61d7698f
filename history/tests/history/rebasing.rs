//! Going from one version of a scene to another, against the plain way of loading that other version.

use fastrand::Rng;
use maquette_history::{History, Operation};
use maquette_scene::SceneRead;
use maquette_scene::file::Document;

use crate::recovery::work;
use crate::{Editor, text_of};

/// An editor on a copy of another's scene, which it takes as saved.
fn fork(editor: &Editor) -> Editor {
    let scene = Document::of(&editor.scene).into_scene(editor.scene.registry()).unwrap();
    Editor { history: History::starting_from(&scene), scene }
}

#[test]
fn reverting_gives_the_saved_bytes_and_undoing_that_gives_the_edits_back() {
    for seed in 0..150 {
        let (mut editor, mut random) = (Editor::default(), Rng::with_seed(seed));
        work(&mut editor, &mut random, 40);
        let mut editor = fork(&editor);
        let saved = text_of(&editor.scene);
        work(&mut editor, &mut random, 1 + seed as usize % 40);
        let edited = text_of(&editor.scene);

        let outcome = editor.history.revert(&mut editor.scene).unwrap();
        assert_eq!(text_of(&editor.scene), saved, "seed {seed}");
        assert!(!editor.history.is_dirty());
        if outcome.changed {
            editor.undo();
        }
        assert_eq!(text_of(&editor.scene), edited, "seed {seed}");
    }
}

#[test]
fn whatever_a_merge_gives_is_reached_and_undoing_leads_to_the_other_version_and_no_further() {
    for seed in 0..150 {
        let (mut base, mut random) = (Editor::default(), Rng::with_seed(seed));
        work(&mut base, &mut random, 30);
        let [mut ours, mut theirs] = [fork(&base), fork(&base)];
        work(&mut ours, &mut random, 8);
        work(&mut theirs, &mut random, 8);
        let mut merged = fork(if random.bool() { &ours } else { &theirs });
        work(&mut merged, &mut random, seed as usize % 3);

        let mut result = fork(&theirs);
        let rebase = ours.history.begin_rebase(&ours.scene).unwrap().unwrap();
        rebase.finish(&mut result.scene, &mut result.history, &Document::of(&merged.scene)).unwrap();
        assert_eq!(text_of(&result.scene), text_of(&merged.scene), "seed {seed}");
        result.history.jump_to(&mut result.scene, 0).unwrap();
        assert_eq!(text_of(&result.scene), text_of(&theirs.scene), "seed {seed}");
        assert!(!result.history.is_dirty());
    }
}

#[test]
fn moving_one_of_many_siblings_is_reverted_by_moving_only_that_one() {
    let mut editor = Editor::default();
    (0..500).for_each(|_| _ = editor.empties(None, ["Prop"]));
    let [last] = editor.empties(None, ["Last"]);
    let mut editor = fork(&editor);
    let first = editor.scene.roots().next().map(|id| editor.scene.uuid(id));
    let to = maquette_scene::Anchor { parent: None, before: first };
    editor.apply(Operation::Reparent { entities: vec![last], to, keep_world: false });
    let one_move = editor.history.size_in_bytes();
    editor.history.revert(&mut editor.scene).unwrap();
    assert!(editor.outline().ends_with("Last") && editor.history.size_in_bytes() < 3 * one_move);
}
