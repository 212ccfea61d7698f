//! Interactions that last.

use glam::Vec3;
use maquette_history::{HistoryError, Operation};
use maquette_scene::Transform;
use serde_json::json;

use crate::{Editor, text_of};

#[test]
fn a_scrub_is_one_entry() {
    let mut editor = Editor::default();
    let props = [Vec3::X, Vec3::new(5.0, 0.0, 2.0)].map(|at| editor.create("Prop", None, Transform::at(at)));
    let before = text_of(&editor.scene);
    editor.history.begin().unwrap();
    for frame in 1..=60 {
        editor
            .history
            .preview(&mut editor.scene, Operation::set(props, "position.y", f64::from(frame) / 20.0))
            .unwrap();
    }
    assert!(editor.history.preview(&mut editor.scene, Operation::set(props, "position.y", 1e39)).is_err());
    assert!(matches!(editor.history.undo(&mut editor.scene), Err(HistoryError::Busy)));
    assert!(editor.history.commit(&editor.scene).changed);
    assert_eq!(props.map(|prop| editor.field(prop, "position")), [json!([1.0, 3.0, 0.0]), json!([5.0, 3.0, 2.0])]);
    editor.undo();
    assert_eq!(text_of(&editor.scene), before);
}

#[test]
fn a_drag_that_ends_where_it_began_records_nothing() {
    let mut editor = Editor::default();
    let [prop] = editor.empties(None, ["Prop"]);
    editor.history.begin().unwrap();
    for x in [2, 0] {
        editor.history.preview(&mut editor.scene, Operation::set([prop], "position.x", x)).unwrap();
        editor.history.keep_preview();
    }
    assert!(!editor.history.commit(&editor.scene).changed);
    assert_eq!(editor.history.undo_depth(), 1);
}

#[test]
fn duplicating_by_dragging_is_one_entry_and_cancels_whole() {
    let mut editor = Editor::default();
    let [prop] = editor.empties(None, ["Prop"]);
    let drag = |Editor { scene, history }: &mut Editor| {
        history.begin().unwrap();
        let copy = history.preview(scene, Operation::Duplicate(vec![prop])).unwrap().created[0];
        history.keep_preview();
        for x in [1.0, 2.0] {
            history.preview(scene, Operation::SetTransforms(vec![(copy, Transform::at(Vec3::X * x))])).unwrap();
        }
        copy
    };
    drag(&mut editor);
    assert_eq!(editor.history.cancel(&mut editor.scene).selection, Some(vec![prop]));
    assert_eq!((editor.scene.len(), editor.history.undo_depth()), (1, 1));

    let copy = drag(&mut editor);
    editor.history.commit(&editor.scene);
    editor.undo();
    assert_eq!((editor.scene.len(), editor.redo().selection), (1, Some(vec![copy])));
    assert_eq!((editor.field(copy, "position.x"), editor.history.label(1)), (json!(2.0), Some("Duplicate Prop")));
}

#[test]
fn cancelling_restores_the_rest_when_a_target_has_died() {
    let mut editor = Editor::default();
    let [a, b] = editor.empties(None, ["A", "B"]);
    editor.history.begin().unwrap();
    editor.history.preview(&mut editor.scene, Operation::set([a, b], "position.x", 4)).unwrap();
    editor.scene.destroy(editor.id(b)).unwrap();
    editor.history.cancel(&mut editor.scene);
    assert_eq!(editor.field(a, "position.x"), 0.0);
}

#[test]
fn a_drag_ends_as_its_last_preview_alone_would() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut editor = Editor::default();
        let props = editor.empties(None, ["A", "B", "C"]);
        let (before, depth) = (text_of(&editor.scene), editor.history.undo_depth());
        let mut previews = Vec::new();
        editor.history.begin().unwrap();
        for _ in 0..6 {
            let count = random.usize(2..=3);
            let mut coin = || Vec3::Y * f32::from(random.u8(..2));
            let mut pose = |&prop| (prop, Transform::at(coin()).with_rotation(coin()));
            let transforms = Vec::from_iter(props[..count].iter().map(&mut pose));
            editor.history.preview(&mut editor.scene, Operation::SetTransforms(transforms.clone())).unwrap();
            previews.push(transforms);
        }
        let refused = props.map(|prop| (prop, Transform::at(Vec3::NAN))).to_vec();
        assert!(editor.history.preview(&mut editor.scene, Operation::SetTransforms(refused)).is_err());
        let changed = editor.history.commit(&editor.scene).changed;
        let dragged = (changed, text_of(&editor.scene), editor.history.label(depth).map(str::to_owned));

        editor.history.jump_to(&mut editor.scene, depth).unwrap();
        assert_eq!(text_of(&editor.scene), before);
        let last = Operation::SetTransforms(previews.pop().unwrap());
        let changed = editor.history.apply(&mut editor.scene, last).unwrap().changed;
        assert_eq!(dragged, (changed, text_of(&editor.scene), editor.history.label(depth).map(str::to_owned)));
    }
}
