use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use maquette_assets::{AssetId, Material};
use maquette_scene::components::*;
use maquette_scene::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Door {
    hinge: Option<EntityRef>,
    switches: Vec<EntityRef>,
    note: String,
    speed: f32,
}

impl Component for Door {
    const NAME: &'static str = "door";
    const HINTS: &'static [Hint] = &[Hint::new("speed").range(0.0, 10.0)];
}

fn scene_with_doors() -> Scene {
    let mut registry = Registry::new();
    registry.register::<Door>().unwrap();
    assert_eq!(registry.register::<Door>().err(), Some(RegisterError::NameTaken("door")));
    Scene::with_registry(Arc::new(registry))
}

#[test]
fn components_are_added_read_changed_and_removed_with_each_write_journalled() {
    let mut scene = Scene::new();
    let id = scene.create("Lamp").unwrap();
    let writes: [fn(&mut EntityMut<'_>); 4] = [
        |lamp| lamp.insert(PointLight::default()).unwrap(),
        |lamp| lamp.insert(Camera::default()).unwrap(),
        |lamp| lamp.update(|light: &mut PointLight| light.range = 0.1).unwrap(),
        |lamp| assert!(lamp.remove::<Camera>().is_some()),
    ];
    for write in writes {
        scene.take_changes();
        write(&mut scene.entity_mut(id).unwrap());
        assert_eq!(scene.take_changes().entries(), [(id.slot(), Change::COMPONENTS)]);
    }
    assert_eq!(scene.component_types(id).map(ComponentType::name).collect::<Vec<_>>(), ["point_light"]);
    assert_eq!(scene.component(id, "point_light").unwrap().to_json()["range"], json!(0.1));

    scene.destroy(id).unwrap();
    let tenant = scene.create("Next").unwrap();
    assert!(!scene.has::<PointLight>(tenant));
}

#[test]
fn bad_values_are_refused_with_the_field_and_the_reason() {
    let mut scene = scene_with_doors();
    let id = scene.create("Door").unwrap();
    let refusal =
        |name, value| scene.registry().get(name).and_then(|kind| kind.parse_json(value)).unwrap_err().to_string();
    assert_eq!(refusal("door", json!({"speed": 11})), "door: speed must be at most 10, not 11");
    assert_eq!(refusal("point_light", json!({"color": [1, 1e99, 1]})), "point_light: color must be finite, not inf");
    assert!(refusal("rigid_body", json!({"material": {"grip": 1}})).contains("unknown field \"grip\""));
    assert!(refusal("camera", json!({"far": 0.01})).contains("must be beyond near"));
    assert_eq!(refusal("fog", json!({})), "unknown component \"fog\"");

    scene.insert(id, RigidBody::default()).unwrap();
    assert!(matches!(scene.insert(id, CharacterController::default()), Err(SceneError::Excluded(..))));
    assert!(matches!(Scene::new().insert(id, Door::default()), Err(SceneError::UnknownComponent(_))));
}

#[test]
fn a_duplicate_refers_to_its_own_children_and_the_same_outsiders() {
    let mut scene = scene_with_doors();
    let [door, hinge, switch] = ["Door", "Hinge", "Switch"].map(|name| scene.create(name).unwrap());
    scene.set_parent(hinge, Some(door)).unwrap();
    let [hinge, switch] = [hinge, switch].map(|id| EntityRef(scene.uuid(id)));
    let original = Door { hinge: Some(hinge), switches: vec![switch], note: hinge.0.to_string(), speed: 0.3 };
    scene.insert(door, original.clone()).unwrap();

    let copy = scene.duplicate(door).unwrap();
    let own_hinge = EntityRef(scene.uuid(scene.first_child(Some(copy)).unwrap()));
    assert_eq!(scene.get(door), Some(&original));
    assert_eq!(scene.get(copy), Some(&Door { hinge: Some(own_hinge), ..original }));
}

#[test]
fn the_scene_holds_an_asset_for_as_long_as_a_component_uses_it() {
    let (mut scene, brass) = (Scene::new(), AssetId::random());
    scene.assets_mut().insert(brass, "Brass", None, Material::default());
    let first = scene.create("Knob").unwrap();
    scene.insert(first, MeshRenderer::default().with_material(brass)).unwrap();
    let second = scene.duplicate(first).unwrap();
    assert!(scene.capture(&[second]).unwrap().assets().contains(&brass));

    scene.insert(first, MeshRenderer::default()).unwrap();
    assert_eq!(scene.assets_mut().collect(), 0);
    scene.destroy(second).unwrap();
    assert_eq!(scene.assets_mut().collect(), 1);
}

#[test]
fn a_record_that_does_not_fit_adds_nothing() {
    let mut scene = Scene::new();
    let taken = scene.create("Taken").map(|id| scene.uuid(id)).unwrap();
    let mut record = Subtrees::new();
    record.push(Row::new("Fine")).unwrap();
    record.push(Row::with_uuid(taken, "Twin")).unwrap();
    assert_eq!(scene.restore(&record), Err(SceneError::DuplicateUuid(taken)));
    assert_eq!(scene.len(), 1);
}

#[test]
fn every_variant_of_a_built_in_enum_can_be_made_up_from_the_schema() {
    let registry = Registry::new();
    let collider = registry.get("collider").unwrap();
    let Schema::Enum(shapes) = &collider.schema().field("shape").unwrap().schema else { panic!() };
    assert_eq!(shapes.len(), 5);
    for shape in shapes {
        collider.parse_json(json!({"shape": shape.blank_variant()})).unwrap();
    }
    assert_eq!(shapes[1].blank_variant(), json!({"sphere": {"radius": 0.5}}));
    assert_eq!(shapes[3].schema.field("mesh").unwrap().schema, Schema::Optional(Box::new(Schema::Asset)));
}

#[test]
fn tracing_gets_past_fields_that_refuse_it_and_types_that_recur() {
    #[derive(Serialize, Deserialize)]
    struct Awkward {
        address: std::net::Ipv4Addr,
        anything: serde_json::Value,
        children: Vec<Awkward>,
        lookup: BTreeMap<String, Vec3>,
        last: bool,
    }
    let schema = Schema::of::<Awkward>(&[]);
    let field = |name| schema.field(name).unwrap().schema.clone();
    assert_eq!([field("address"), field("anything"), field("last")], [Schema::Text, Schema::Opaque, Schema::Bool]);
    assert_eq!(field("lookup"), Schema::Map(Box::new(Schema::Tuple(vec![Schema::Number; 3]))));
}

#[test]
fn a_large_mixed_record_is_restored_into_used_slots_with_its_components_and_asset_holds() {
    let (mut scene, mut random) = (scene_with_doors(), fastrand::Rng::with_seed(4));
    let meshes = [(); 3].map(|()| AssetId::from_uuid(Uuid::new_v4()));
    let mut ids = Vec::new();
    for index in 0..20_000 {
        let parent = ids.get(random.usize(..=2 * index)).copied();
        let id = scene.create_at(Place { parent, before: None }, "Prop", Transform::IDENTITY).unwrap();
        let dice = random.u8(..);
        (dice & 1 == 0).then(|| scene.insert(id, Door { note: index.to_string(), ..Door::default() }).unwrap());
        (dice & 6 != 0).then(|| scene.insert(id, MeshRenderer::new(meshes[index / 7000])).unwrap());
        (dice & 56 == 0).then(|| scene.insert(id, PointLight::default()).unwrap());
        ids.push(id);
    }
    let roots = |scene: &Scene| scene.roots().collect::<Vec<_>>();
    let record = scene.capture(&roots(&scene)).unwrap();
    for _ in 0..2 {
        scene.clear();
        assert_eq!((scene.used_assets().count(), scene.ecs().len()), (0, 0));
        scene.restore(&record).unwrap();
        assert!(scene.capture(&roots(&scene)).unwrap() == record);
        assert_eq!(scene.used_assets().count(), meshes.len());

        let mut doors = 0;
        scene.for_each::<Door>(|id, door| doors += usize::from(scene.get(id) == Some(door)));
        assert_eq!(doors, scene.entities().filter(|&id| scene.has::<Door>(id)).count());
        assert!(scene.entities().all(|id| scene.find(scene.uuid(id)) == Some(id)));
    }
}

#[test]
fn a_refusal_names_its_component_once() {
    let scene = scene_with_doors();
    for text in ["(speed: true)", "(hinge: None, switches: [], note: \"\", speed: 11.0)"] {
        let message = scene.registry().get("door").unwrap().parse_ron(text).unwrap_err().to_string();
        assert_eq!(message.matches("door").count(), 1, "{message}");
    }
}
