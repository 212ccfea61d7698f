//! Instances, their overrides, and the operations on them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use maquette_assets::{AssetId, Material, PrefabData};
use maquette_history::{DeletePolicy, Operation, OverrideChoice, copy};
use maquette_scene::components::MeshRenderer;
use maquette_scene::file::{self, Document, Progress};
use maquette_scene::prefab::Unpack;
use maquette_scene::{Anchor, Change, Registry, Scene, SceneRead, Transform, Uuid};
use serde_json::json;

use crate::{Editor, text_of, under};

pub fn read(path: &Path) -> Document {
    Document::parse(&fs::read_to_string(path).unwrap(), path, &Registry::new(), &Progress::new()).unwrap().0
}

pub fn load_prefabs(scene: &mut Scene) {
    let missing = |scene: &Scene| {
        let mut sources = scene.assets().missing().filter_map(|id| scene.assets().source(id));
        sources.find(|source| source.item == PrefabData::ITEM).map(|source| source.path.clone())
    };
    while let Some(path) = missing(scene) {
        scene.set_prefab(&path, read(&path)).unwrap();
    }
}

pub fn open(path: &Path) -> Scene {
    let mut scene = read(path).into_scene(&Arc::default()).unwrap();
    load_prefabs(&mut scene);
    scene
}

fn delete(entity: Uuid) -> Operation {
    Operation::Delete { entities: vec![entity], policy: DeletePolicy::Subtree }
}

impl Editor {
    fn place(&mut self, path: &Path) -> Uuid {
        let prefab = self.scene.declare_prefab(path);
        load_prefabs(&mut self.scene);
        self.apply(Operation::instantiate(prefab, Anchor::default(), None, None)).created[0]
    }

    fn below(&self, root: Uuid, name: &str) -> Uuid {
        let found = self.scene.subtree(self.id(root)).find(|&id| self.scene.name(id) == name);
        self.scene.uuid(found.unwrap_or_else(|| panic!("no {name} in {}", self.outline())))
    }

    /// Each override as `name field`, with a question mark if it is an orphan.
    fn overrides(&self, root: Uuid) -> Vec<String> {
        let found = self.scene.overrides(self.id(root)).into_iter();
        found.map(|it| format!("{} {}{}", it.name, it.field, if it.is_orphaned { "?" } else { "" })).collect()
    }

    fn refusal(&mut self, operation: Operation) -> String {
        let before = text_of(&self.scene);
        let error = self.history.apply(&mut self.scene, operation).unwrap_err();
        assert_eq!(text_of(&self.scene), before);
        error.to_string()
    }
}

/// A level with two instances of `Torch .Stick ..Flame .Switch`, whose flame has a light that its switch targets.
struct Workshop {
    folder: tempfile::TempDir,
    path: PathBuf,
    torch: Editor,
    parts: [Uuid; 4],
    level: Editor,
    first: Uuid,
    second: Uuid,
}

impl Workshop {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("torch.scene.ron");
        let mut torch = Editor::default();
        let [root] = torch.empties(None, ["Torch"]);
        let [stick, switch] = torch.empties(Some(root), ["Stick", "Switch"]);
        let [flame] = torch.empties(Some(stick), ["Flame"]);
        torch.add(flame, "point_light", json!({ "range": 5 }));
        torch.add(switch, "sensor_switch", json!({ "target": flame }));
        file::save(&torch.scene, &path).unwrap();
        let mut level = Editor::default();
        let [first, second] = [(); 2].map(|()| level.place(&path));
        Self { folder, path, torch, parts: [root, stick, flame, switch], level, first, second }
    }

    fn edit_torch(&mut self, operation: Operation) {
        self.torch.apply(operation);
        file::save(&self.torch.scene, &self.path).unwrap();
        self.level.scene.set_prefab(&self.path, read(&self.path)).unwrap();
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(format!("{name}.scene.ron"))
    }
}

#[test]
fn members_have_derived_uuids_and_refer_to_their_own_instance() {
    let Workshop { level, first, second, parts: [_, _, flame, _], .. } = Workshop::new();
    assert_eq!(level.outline(), "Torch .Stick ..Flame .Switch Torch .Stick ..Flame .Switch");
    for root in [first, second] {
        let member = Uuid::new_v5(&root, flame.as_bytes());
        assert_eq!(level.below(root, "Flame"), member);
        assert_eq!(level.field(level.below(root, "Switch"), "sensor_switch.target"), json!(member));
    }
    assert!(!text_of(&level.scene).contains("Flame"), "members are not saved");
}

#[test]
fn overrides_follow_a_child_that_is_renamed_and_moved_in_the_prefab() {
    let mut shop = Workshop::new();
    let [root, _, flame, _] = shop.parts;
    let member = shop.level.below(shop.first, "Flame");
    let id = shop.level.id(member);
    shop.level.apply(Operation::set([member], "point_light.range", 9));
    shop.edit_torch(Operation::Rename { entity: flame, name: "Fire".into() });
    shop.edit_torch(Operation::Reparent { entities: vec![flame], to: under(root), keep_world: true });
    shop.edit_torch(Operation::set([flame], "point_light.intensity", 2));
    assert_eq!(shop.level.id(shop.level.below(shop.first, "Fire")), id);
    assert_eq!(shop.level.scene.parent(id), Some(shop.level.id(shop.first)));
    assert_eq!(
        shop.level.field(member, "point_light"),
        json!({ "color": [1.0, 1.0, 1.0], "intensity": 2.0, "range": 9.0, "cast_shadows": false })
    );
    shop.level.undo();
    assert_eq!(shop.level.field(member, "point_light.intensity"), 2.0, "undo does not bring the old prefab back");
}

#[test]
fn an_override_outlasts_the_prefab_taking_its_value_and_none_is_one() {
    let mut shop = Workshop::new();
    let [member, switch] = ["Flame", "Switch"].map(|name| shop.level.below(shop.first, name));
    shop.level.apply(Operation::set([member], "point_light.range", 9));
    shop.level.apply(Operation::set([switch], "sensor_switch.target", json!(null)));
    for range in [9, 5] {
        shop.edit_torch(Operation::set([shop.parts[2]], "point_light.range", range));
        file::save(&shop.level.scene, &shop.file("level")).unwrap();
        shop.level.scene = open(&shop.file("level"));
    }
    assert_eq!(shop.level.overrides(shop.first), ["Flame point_light.range", "Switch sensor_switch.target"]);
    assert_eq!(shop.level.field(member, "point_light.range"), 9.0);
    assert_eq!(shop.level.field(switch, "sensor_switch.target"), json!(null));
    assert!(shop.level.scene.is_overridden(shop.level.id(member), "point_light"));
    assert!(!shop.level.scene.is_overridden(shop.level.id(member), "point_light.color.r"));
}

#[test]
fn a_component_that_gains_a_field_gives_no_instance_an_override() {
    let mut shop = Workshop::new();
    let older = fs::read_to_string(&shop.path).unwrap().replace("intensity: 30.0, ", "");
    fs::write(&shop.path, older).unwrap();
    shop.level.scene.set_prefab(&shop.path, read(&shop.path)).unwrap();
    shop.level.apply(Operation::set([shop.level.below(shop.first, "Flame")], "point_light.range", 9));
    assert_eq!(shop.level.overrides(shop.first), ["Flame point_light.range"]);
    assert_eq!(shop.level.overrides(shop.second), [""; 0]);
}

#[test]
fn what_has_lost_its_member_is_kept_and_comes_back_with_it() {
    let mut shop = Workshop::new();
    let member = shop.level.below(shop.first, "Flame");
    shop.level.apply(Operation::set([member], "position.y", 2));
    shop.level.empties(Some(member), ["Smoke"]);
    let saved = text_of(&shop.level.scene);
    shop.edit_torch(delete(shop.parts[1]));
    assert_eq!(shop.level.outline(), "Torch .Switch .Smoke Torch .Switch");
    assert_eq!(shop.level.overrides(shop.first), ["Flame position?", "Smoke ?"]);
    assert_eq!(text_of(&shop.level.scene), saved);

    shop.torch.undo();
    shop.level.scene.set_prefab(&shop.path, Document::of(&shop.torch.scene)).unwrap();
    assert!(shop.level.outline().starts_with("Torch .Stick ..Flame ...Smoke .Switch"));
    assert_eq!(shop.level.field(member, "position.y"), 2.0);
}

#[test]
fn a_deleted_member_hides_the_children_that_the_prefab_later_gives_it() {
    let mut shop = Workshop::new();
    let stick = shop.level.below(shop.first, "Stick");
    shop.level.apply(delete(stick));
    shop.edit_torch(Operation::create_at(under(shop.parts[1]), "Grip", Transform::IDENTITY, Vec::new()));
    assert_eq!(shop.level.outline(), "Torch .Switch Torch .Stick ..Flame ..Grip .Switch");
    shop.level.apply(Operation::RevertOverrides(OverrideChoice::of([stick])));
    assert!(shop.level.outline().starts_with("Torch .Stick ..Flame ..Grip .Switch"));
}

#[test]
fn a_change_to_a_base_reaches_a_level_through_a_variant_and_reverting_leaves_the_placement() {
    let mut shop = Workshop::new();
    let variant = shop.file("blue");
    shop.level.apply(Operation::set([shop.level.below(shop.first, "Flame")], "point_light.color.r", 0));
    shop.level.apply(Operation::set([shop.first], "position.x", 7));
    shop.level.apply(Operation::make_prefab(None, [shop.first], &variant));
    let flame = shop.level.below(shop.first, "Flame");
    shop.level.apply(Operation::set([flame], "point_light.range", 9));
    shop.edit_torch(Operation::set([shop.parts[2]], "point_light.range", 6));
    shop.level.apply(Operation::RevertOverrides(OverrideChoice::below([shop.first])));
    assert_eq!(
        shop.level.field(flame, "point_light"),
        json!({ "color": [0.0, 1.0, 1.0], "intensity": 30.0, "range": 6.0, "cast_shadows": false })
    );
    assert_eq!(shop.level.field(shop.first, "position.x"), 7.0);

    shop.level.apply(Operation::Unpack(vec![shop.first], Unpack::OneLevel));
    assert_eq!(shop.level.overrides(shop.first), ["Flame point_light.color"]);
}

#[test]
fn making_a_prefab_keeps_references_in_and_out_and_its_materials() {
    let mut shop = Workshop::new();
    let path = shop.file("props/trap");
    let level = &mut shop.level;
    let [trap, lever] = level.empties(None, ["Trap", "Lever"]);
    let [plate] = level.empties(Some(trap), ["Plate"]);
    level.apply(Operation::Reparent { entities: vec![shop.second], to: under(trap), keep_world: true });
    level.add(plate, "sensor_switch", json!({ "target": lever }));
    level.add(plate, "mesh", json!({}));
    level.add(lever, "sensor_switch", json!({ "target": level.below(trap, "Flame") }));
    let material = Box::new(Material { metallic: 0.25, ..Material::default() });
    level.apply(Operation::CreateMaterial {
        id: AssetId::random(),
        name: "Rust".into(),
        material,
        assign_to: vec![plate],
    });
    let (before, outline) = (text_of(&level.scene), level.outline());

    assert_eq!(level.apply(Operation::make_prefab(None, [trap], &path)).created, [trap]);
    assert_eq!(level.outline(), outline);
    assert_eq!(level.field(lever, "sensor_switch.target"), json!(level.below(trap, "Flame")));
    assert_eq!(level.field(level.below(trap, "Plate"), "sensor_switch.target"), json!(lever));
    assert_eq!(level.overrides(trap), ["Plate sensor_switch.target"]);
    assert!(!fs::read_to_string(&path).unwrap().contains(&lever.to_string()));
    level.scene.assets_mut().collect();
    let renderer = level.scene.get::<MeshRenderer>(level.id(level.below(trap, "Plate"))).unwrap();
    assert_eq!(level.scene.assets().material(renderer.material.unwrap()).unwrap().metallic, 0.25);
    level.undo();
    assert_eq!(text_of(&level.scene), before);
}

#[test]
fn applying_writes_the_file_and_undoing_puts_it_back_unless_it_has_changed() {
    let mut shop = Workshop::new();
    let original = format!("// By hand.\n{}", fs::read_to_string(&shop.path).unwrap());
    fs::write(&shop.path, &original).unwrap();
    let level = &mut shop.level;
    let [flame, switch] = ["Flame", "Switch"].map(|name| level.below(shop.first, name));
    let [smoke] = level.empties(Some(flame), ["Smoke"]);
    level.add(smoke, "sensor_switch", json!({ "target": shop.second }));
    level.add(flame, "sensor_switch", json!({ "target": smoke }));
    level.apply(Operation::set([flame], "point_light.range", 9));
    level.apply(delete(switch));
    let before = text_of(&level.scene);

    level.apply(Operation::ApplyOverrides(OverrideChoice::of([flame]).at("point_light.range")));
    assert_eq!(level.field(level.below(shop.second, "Flame"), "point_light.range"), 9.0);
    level.apply(Operation::ApplyOverrides(OverrideChoice::below([shop.first])));
    assert_eq!(level.outline(), "Torch .Stick ..Flame ...Smoke Torch .Stick ..Flame ...Smoke");
    assert_eq!(level.overrides(shop.first), ["Smoke sensor_switch.target"]);
    for root in [shop.first, shop.second] {
        assert_eq!(level.field(level.below(root, "Flame"), "sensor_switch.target"), json!(level.below(root, "Smoke")));
    }
    level.undo();
    level.undo();
    assert_eq!((text_of(&level.scene), fs::read_to_string(&shop.path).unwrap()), (before, original));

    level.redo();
    let theirs = fs::read_to_string(&shop.path).unwrap().replace("Stick", "Pole");
    fs::write(&shop.path, &theirs).unwrap();
    assert!(level.undo().warnings[0].contains("has been changed since"));
    assert_eq!(fs::read_to_string(&shop.path).unwrap(), theirs);
}

#[test]
fn applying_to_a_nested_member_overrides_it_in_the_outer_prefab() {
    let mut shop = Workshop::new();
    let (path, inner) = (shop.file("pair"), fs::read_to_string(&shop.path).unwrap());
    let level = &mut shop.level;
    let pair = level.apply(Operation::make_prefab(None, [shop.first, shop.second], &path)).created[0];
    let [flame, switch] = ["Flame", "Switch"].map(|name| level.below(pair, name));
    level.apply(Operation::set([flame], "point_light.range", 9));
    level.apply(Operation::set([level.below(pair, "Torch")], "position.y", 1));
    level.empties(Some(flame), ["Smoke"]);
    level.apply(delete(switch));
    let outline = level.outline();
    level.apply(Operation::ApplyOverrides(OverrideChoice::below([pair])));
    assert_eq!((level.outline(), level.overrides(pair)), (outline, Vec::new()));
    assert_eq!(level.field(flame, "point_light.range"), 9.0);
    assert_eq!(level.field(level.below(pair, "Torch"), "position.y"), 1.0);
    assert_eq!(fs::read_to_string(&shop.path).unwrap(), inner);
}

#[test]
fn copies_of_an_instance_refer_to_their_own_members_even_where_the_prefab_is_not_loaded() {
    let Workshop { mut level, first, folder: _folder, .. } = Workshop::new();
    let [smoke] = level.empties(Some(level.below(first, "Flame")), ["Smoke"]);
    level.add(smoke, "sensor_switch", json!({ "target": level.below(first, "Stick") }));
    let mut other = Editor::default();
    let pasted = other.apply(Operation::paste(copy(&level.scene, &[first]).unwrap(), Anchor::default())).created[0];
    assert!(other.scene.is_placeholder(other.id(pasted)));
    load_prefabs(&mut other.scene);
    let twin = level.apply(Operation::Duplicate(vec![first])).created[0];
    for (editor, root) in [(&other, pasted), (&level, twin)] {
        assert_eq!(
            editor.field(editor.below(root, "Smoke"), "sensor_switch.target"),
            json!(editor.below(root, "Stick"))
        );
        assert_eq!(editor.overrides(root), ["Smoke "]);
    }
}

#[test]
fn what_cannot_be_stored_is_refused_by_name() {
    let mut shop = Workshop::new();
    let flame = shop.level.below(shop.first, "Flame");
    let moving = Operation::Reparent { entities: vec![flame], to: Anchor::default(), keep_world: true };
    for operation in [moving, Operation::group([flame], "Group"), Operation::Ungroup(vec![shop.first])] {
        assert!(shop.level.refusal(operation).contains("is part of a prefab"));
    }
    let ring = "torch.scene.ron > torch.scene.ron";
    assert!(shop.level.refusal(Operation::make_prefab(None, [shop.first], &shop.path)).contains(ring));
    assert!(file::save(&shop.level.scene, &shop.path).unwrap_err().to_string().contains(ring));
    let job = shop.level.history.begin_save(&shop.level.scene, &shop.path, None).unwrap();
    assert!(job.run(&Progress::new()).unwrap_err().to_string().contains(ring));
    shop.level.apply(Operation::Reparent { entities: vec![shop.second], to: under(flame), keep_world: true });
    assert!(shop.level.refusal(Operation::ApplyOverrides(OverrideChoice::below([shop.first]))).contains(ring));
    assert_eq!(read(&shop.path).entities.len(), 4);
}

#[test]
fn a_drag_of_a_member_is_one_override_and_cancelling_leaves_none() {
    let Workshop { mut level, first, folder: _folder, .. } = Workshop::new();
    let flame = level.below(first, "Flame");
    for is_kept in [false, true] {
        level.history.begin().unwrap();
        for height in [1.0, 2.0] {
            let operation = Operation::SetTransforms(vec![(flame, Transform::at(Vec3::Y * height))]);
            level.history.preview(&mut level.scene, operation).unwrap();
        }
        if is_kept {
            level.history.commit(&level.scene);
        } else {
            level.history.cancel(&mut level.scene);
        }
        assert_eq!(level.overrides(first).concat(), if is_kept { "Flame position" } else { "" });
        assert_eq!(level.field(flame, "position.y"), if is_kept { 2.0 } else { 0.0 });
    }
}

#[test]
fn a_changed_field_touches_one_entity_of_each_instance_that_does_not_override_it() {
    let mut shop = Workshop::new();
    shop.level.place(&shop.path);
    shop.level.apply(Operation::set([shop.level.below(shop.first, "Flame")], "point_light.range", 9));
    shop.level.scene.take_changes();
    shop.edit_torch(Operation::set([shop.parts[2]], "point_light.range", 6));
    let changes = shop.level.scene.take_changes();
    assert_eq!((changes.len(), changes.kinds()), (2, Change::COMPONENTS));
}

#[test]
fn replacing_keeps_the_place_the_uuid_and_what_was_added() {
    let mut shop = Workshop::new();
    let path = shop.file("lamp");
    let level = &mut shop.level;
    let [lamp, block] = level.empties(None, ["Lamp", "Block"]);
    level.apply(Operation::make_prefab(None, [lamp], &path));
    let flame = level.below(shop.first, "Flame");
    level.apply(Operation::set([flame, block], "position.x", 3));
    level.empties(Some(flame), ["Smoke"]);
    let prefab = level.scene.declare_prefab(&path);
    assert_eq!(level.apply(Operation::Replace(vec![shop.first, block], prefab)).created, [shop.first, block]);
    assert_eq!(level.outline(), "Lamp .Smoke Torch .Stick ..Flame .Switch Lamp Lamp");
    assert_eq!((level.overrides(shop.first).concat(), level.field(block, "position.x")), ("Smoke ".into(), json!(3.0)));
}
