use maquette_scene::SceneRead;
use maquette_scene::file::Document;

use super::*;

fn create(document: &mut OpenDocument, name: &str) {
    document.edit(|history, scene| history.apply(scene, Operation::create(name))).unwrap();
}

#[test]
fn nothing_done_to_a_copy_reaches_the_authored_scene_or_its_history() {
    let mut document = OpenDocument::untitled(Scene::new());
    create(&mut document, "Crate");
    let authored = Document::of(document.scene());

    let fork = document.scene_mut().fork();
    document.open_copy(fork);
    create(&mut document, "Bullet");
    create(&mut document, "Spark");
    assert_eq!((document.scene().len(), document.history().undo_depth()), (3, 2));
    assert!(Document::of(document.authored_scene()) == authored && document.is_in_use());

    assert_eq!(document.close_copy().unwrap().scene.len(), 3);
    assert!(Document::of(document.scene()) == authored && !document.is_in_use());
    assert_eq!((document.history().undo_depth(), document.is_dirty()), (1, true));
    assert!(document.close_copy().is_none());
}

#[test]
fn editing_a_copy_leaves_the_document_clean() {
    let mut document = OpenDocument::untitled(Scene::new());
    let fork = document.scene_mut().fork();
    document.open_copy(fork);
    create(&mut document, "Bullet");
    assert!(!document.is_dirty());
}

#[test]
fn another_scene_gets_a_new_epoch_and_keeps_only_what_the_host_has_set() {
    let mut document = OpenDocument::untitled(Scene::new());
    create(&mut document, "Crate");
    document.git_program = Some("editor".into());
    document.is_recovered = true;
    let epoch = document.scene().epoch();

    document.replace(Scene::new(), History::default(), Origin::Untitled, Watcher::default());
    assert!(document.scene().epoch() != epoch && document.scene().is_empty());
    assert!(!document.is_dirty() && !document.is_recovered && document.git_program.is_some());
}
