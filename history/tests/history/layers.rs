//! Layers: their operations, their place in the file, and how they go along with entities.

use std::fs;
use std::path::Path;

use maquette_history::{HistoryError, Operation, OverrideChoice, copy};
use maquette_scene::file::{Document, Progress};
use maquette_scene::{Anchor, Registry, SceneRead, Transform, Uuid};

use crate::{Editor, text_of};

impl Editor {
    fn put_on(&mut self, entity: Uuid, layer: &str) {
        self.apply(Operation::MoveToLayer(vec![entity], Some(layer.to_owned())));
    }

    fn layer_of(&self, entity: Uuid) -> Option<&str> {
        self.scene.layer_of(self.id(entity))
    }

    fn layers(&self) -> Vec<String> {
        Vec::from_iter(self.scene.layers())
    }
}

#[test]
fn a_layer_is_made_renamed_and_deleted_and_then_the_file_is_as_it_was() {
    let mut editor = Editor::default();
    let [room] = editor.empties(None, ["Room"]);
    let [wall] = editor.empties(Some(room), ["Wall"]);
    let plain = text_of(&editor.scene);

    editor.apply(Operation::CreateLayer("Стены \"1\"".into()));
    let text = text_of(&editor.scene);
    let (document, warnings) = Document::parse(&text, Path::new("a.ron"), &Registry::new(), &Progress::new()).unwrap();
    let reopened = document.into_scene(editor.scene.registry()).unwrap();
    assert_eq!((reopened.layers(), text_of(&reopened), warnings), (editor.scene.layers(), text, vec![]));

    editor.put_on(room, "Стены \"1\"");
    editor.apply(Operation::RenameLayer("Стены \"1\"".into(), "Walls".into()));
    assert_eq!((editor.layer_of(wall), editor.layers()), (Some("Walls"), vec!["Walls".to_owned()]));
    editor.apply(Operation::DeleteLayer("Walls".into()));
    assert_eq!(text_of(&editor.scene), plain);
    editor.undo();
    assert_eq!(editor.layer_of(wall), Some("Walls"));
}

#[test]
fn a_name_that_is_taken_unknown_or_empty_is_refused() {
    let mut editor = Editor::default();
    let [wall] = editor.empties(None, ["Wall"]);
    editor.put_on(wall, "A");
    editor.apply(Operation::CreateLayer("B".into()));
    let before = text_of(&editor.scene);
    let mut refusal = |operation| editor.history.apply(&mut editor.scene, operation).unwrap_err();
    assert!(matches!(refusal(Operation::CreateLayer("A".into())), HistoryError::LayerTaken(_)));
    assert!(matches!(refusal(Operation::RenameLayer("A".into(), "B".into())), HistoryError::LayerTaken(_)));
    assert!(matches!(refusal(Operation::DeleteLayer("C".into())), HistoryError::UnknownLayer(_)));
    assert!(refusal(Operation::MoveToLayer(vec![wall], Some(" ".into()))).to_string().contains("empty"));
    assert_eq!(text_of(&editor.scene), before);
}

#[test]
fn an_entity_stays_on_its_layer_when_it_is_copied_ungrouped_or_grouped() {
    let mut editor = Editor::default();
    let [room] = editor.empties(None, ["Room"]);
    let [wall, lamp] = editor.empties(Some(room), ["Wall", "Lamp"]);
    editor.put_on(lamp, "Lights");
    editor.put_on(room, "Walls");
    assert_eq!(editor.layer_of(lamp), Some("Walls"), "all that is below goes along");

    let mut other = Editor::default();
    let paste = Operation::paste(copy(&editor.scene, &[wall]).unwrap(), Anchor::default());
    let pasted = other.apply(Operation::OnLayer("Active".into(), Box::new(paste))).created[0];
    assert_eq!((other.layer_of(pasted), other.layers()), (Some("Walls"), vec!["Walls".to_owned()]));

    editor.apply(Operation::Ungroup(vec![room]));
    assert_eq!((editor.outline().as_str(), editor.layer_of(wall)), ("Wall Lamp", Some("Walls")));
    let group = editor.apply(Operation::group([wall, lamp], "Group")).created[0];
    assert_eq!(editor.layer_of(group), Some("Walls"));
}

#[test]
fn an_instance_has_a_layer_of_its_own_and_its_members_those_of_the_prefab() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("torch.scene.ron");
    let mut editor = Editor::default();
    let torch = editor.create("Torch", None, Transform::IDENTITY);
    let [flame] = editor.empties(Some(torch), ["Flame"]);
    editor.put_on(torch, "Props");
    editor.put_on(flame, "Lights");
    editor.apply(Operation::make_prefab(None, [torch], &path));
    assert!(!fs::read_to_string(&path).unwrap().contains("Props"));
    assert_eq!(editor.layer_of(torch), Some("Props"));
    assert_eq!(editor.scene.overrides(editor.id(torch)), []);
    assert!(!editor.apply(Operation::RevertOverrides(OverrideChoice::below([torch]))).changed);

    let prefab = editor.scene.prefab_of(editor.id(torch)).unwrap();
    let place = Operation::instantiate(prefab, Anchor::default(), None, None);
    let second = editor.apply(Operation::OnLayer("Hall".into(), Box::new(place))).created[0];
    let layers = Vec::from_iter(editor.scene.subtree(editor.id(second)).map(|id| editor.scene.layer_of(id)));
    assert_eq!(layers, [Some("Hall"), Some("Lights")]);

    editor.apply(Operation::RenameLayer("Lights".into(), "Fire".into()));
    assert_eq!(editor.layers(), ["Fire", "Hall", "Props"]);
}
