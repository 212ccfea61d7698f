use fastrand::Rng;
use glam::Vec3;
use maquette_assets::{AssetId, Joint, Material, Mesh, Primitive, Skin, Source, TextureSlot};
use maquette_history::{DeletePolicy, Operation};
use maquette_scene::components::{Binding, MeshRenderer, SensorSwitch, Skeleton};
use maquette_scene::file::Conflict;
use maquette_scene::{Anchor, Component, EntityRef, Place, Registry, Transform, Uuid, WarningKind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::*;

/// A game's component, with both kinds of reference.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Patrol {
    stops: Vec<EntityRef>,
    banner: Option<AssetId>,
}

impl Component for Patrol {
    const NAME: &'static str = "patrol";
}

fn all_problems(session: &mut EditorSession) -> Vec<Warning> {
    session.update(0.0);
    let listed = session.problems(0..usize::MAX);
    assert_eq!(listed.len(), session.problem_count());
    listed
}

fn kinds(session: &mut EditorSession) -> Vec<WarningKind> {
    all_problems(session).iter().map(|problem| problem.kind).collect()
}

fn add(entity: Uuid, component: &str, value: Value) -> Operation {
    Operation::AddComponent { entities: vec![entity], component: component.to_owned(), value: Some(value) }
}

fn delete(entity: Uuid) -> Operation {
    Operation::Delete { entities: vec![entity], policy: DeletePolicy::Subtree }
}

fn random_edit(rng: &mut Rng, scene: &Scene, assets: &[AssetId]) -> Operation {
    let entities: Vec<Uuid> = scene.entities().map(|id| scene.uuid(id)).collect();
    let (Some(&one), Some(&other)) = (rng.choice(&entities), rng.choice(&entities)) else {
        return Operation::create("First");
    };
    let asset = *rng.choice(assets).unwrap();
    let under = Anchor { parent: rng.bool().then_some(other), before: None };
    let motion = rng.choice(["static", "dynamic", "kinematic"]);
    let shapes = [
        json!({"box": {"half_extents": [1, 1, 1]}}),
        json!({"capsule": {"radius": 0.5, "half_height": 1}}),
        json!({"hull": {"mesh": null}}),
        json!({"mesh": {"mesh": asset}}),
    ];
    match rng.u8(..19) {
        0..3 => Operation::create("Thing"),
        3 => delete(one),
        4 if entities.len() < 30 => Operation::Duplicate(vec![one]),
        4 | 5 => Operation::Reparent { entities: vec![one], to: under, keep_world: false },
        6 => Operation::Rename { entity: one, name: format!("Thing {}", rng.u8(..)) },
        7 | 8 => add(one, "mesh", json!({"mesh": asset, "material": rng.choice(assets).filter(|_| rng.bool())})),
        9 => add(one, "patrol", json!({"stops": [other, one], "banner": rng.bool().then_some(asset)})),
        10 => add(one, "sensor_switch", json!({"target": other})),
        11 => add(one, "skeleton", json!({"skin": asset, "joints": [Binding::new("Hip", EntityRef(other))]})),
        12 => add(one, "rigid_body", json!({"motion": motion, "is_sensor": rng.bool()})),
        13 | 14 => add(one, "collider", json!({"shape": rng.choice(shapes)})),
        15 => add(one, "character_controller", json!({})),
        16 => {
            let mut transform = Transform::at(Vec3::X * rng.choice([0.0, 1.0, 3e6]).unwrap());
            transform.scale.y = rng.choice([0.0, 1.0, 2.0]).unwrap();
            Operation::SetTransforms(vec![(one, transform)])
        }
        _ => {
            let present: Vec<_> = scene.component_types(scene.find(one).unwrap()).map(|kind| kind.name()).collect();
            let component = rng.choice(present).unwrap_or(Skeleton::NAME).to_owned();
            Operation::RemoveComponent { entities: vec![one], component }
        }
    }
}

fn random_asset_write(rng: &mut Rng, scene: &mut Scene, ids: &[AssetId]) {
    let assets = scene.assets_mut();
    let id = *rng.choice(ids).unwrap();
    let source = Source::new(format!("/kit/{}.glb", rng.u8(..3)), id.to_string());
    match rng.u8(..7) {
        0 => assets.unload(id),
        1 => assets.declare(id, source),
        2 | 3 => assets.insert(id, "Mesh", Some(source), Mesh::clone(assets.mesh_or_placeholder(Primitive::Cube.id()))),
        4 | 5 => {
            let normal_texture = rng.choice(ids).filter(|_| rng.bool()).map(|&texture| TextureSlot::new(texture));
            assets.insert(id, "Material", Some(source), Material { normal_texture, ..Material::default() });
        }
        _ => {
            let joint = Joint::new(rng.choice(["Hip", "Knee"]).unwrap(), Default::default());
            assets.insert(id, "Skin", Some(source), Skin::new(vec![joint]));
        }
    }
}

#[test]
fn the_live_list_is_what_checking_the_whole_scene_finds() {
    let mut registry = Registry::new();
    registry.register::<Patrol>().unwrap();
    let registry = std::sync::Arc::new(registry);
    let mut kinds_seen = std::collections::BTreeSet::new();
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let mut session = EditorSession::new(Scene::with_registry(registry.clone()));
        let mut assets = Vec::from_iter((0..4).map(|_| AssetId::from_uuid(Uuid::from_u128(rng.u128(..)))));
        assets.push(Primitive::Cube.id());
        for step in 0..300 {
            match rng.u8(..24) {
                0 | 1 => drop(session.undo().unwrap()),
                2 => drop(session.redo().unwrap()),
                3..7 => random_asset_write(&mut rng, session.document.scene_mut(), &assets),
                7 => session.resend_scene(),
                8 => {
                    session.play().unwrap();
                    let edit = random_edit(&mut rng, session.scene(), &assets);
                    session.apply(edit).ok();
                    session.stop();
                }
                _ => {
                    // Some are refused, as a cycle is.
                    let edit = random_edit(&mut rng, session.scene(), &assets);
                    session.apply(edit).ok();
                }
            }
            // Several edits may come between two frames.
            if rng.bool() {
                let live = all_problems(&mut session);
                assert_eq!(live, find_problems(session.scene()), "seed {seed}, step {step}");
                assert_eq!(session.problems(1..3), Vec::from_iter(live.iter().skip(1).take(2).cloned()));
                kinds_seen.extend(live.iter().map(|problem| problem.kind));
            }
        }
    }
    assert_eq!(kinds_seen.len(), 5, "{kinds_seen:?}");
}

#[test]
fn opening_moving_and_editing_check_only_the_entities_that_can_have_a_problem() {
    let mut scene = Scene::new();
    let city = scene.create("City").unwrap();
    let mut houses = Vec::new();
    for _ in 0..5000 {
        let house = scene.create_at(Place::under(city), "House", Transform::IDENTITY).unwrap();
        scene.insert(house, MeshRenderer::default()).unwrap();
        houses.push(scene.uuid(house));
    }
    let guard = scene.create_at(Place::under(city), "Guard", Transform::IDENTITY).unwrap();
    let mut switch = SensorSwitch::default();
    switch.target = Some(EntityRef(houses[0]));
    scene.insert(guard, switch).unwrap();
    let [city, guard] = [city, guard].map(|id| scene.uuid(id));

    let mut session = EditorSession::new(scene);
    assert_eq!(kinds(&mut session), [WarningKind::BadBody]);
    assert_eq!(session.entities_checked(), 1);
    session.apply(add(guard, "rigid_body", json!({"motion": "static", "is_sensor": true}))).unwrap();
    session.apply(add(guard, "collider", json!({}))).unwrap();
    assert_eq!(kinds(&mut session), []);

    let before = session.entities_checked();
    session.apply(Operation::SetTransforms(vec![(city, Transform::at(Vec3::X))])).unwrap();
    session.apply(Operation::Duplicate(houses[..1000].to_vec())).unwrap();
    session.apply(Operation::Rename { entity: houses[0], name: "Inn".to_owned() }).unwrap();
    session.apply(delete(houses[1])).unwrap();
    // More writes than the table remembers, as when a large model comes and goes.
    for _ in 0..1000 {
        session.document.scene_mut().assets_mut().insert(AssetId::random(), "Spare", None, Material::default());
    }
    assert_eq!(kinds(&mut session), []);
    assert_eq!(session.entities_checked(), before);

    session.apply(delete(houses[0])).unwrap();
    let found = all_problems(&mut session);
    assert_eq!((found.len(), found[0].kind, found[0].entity), (1, WarningKind::DanglingReference, Some(guard)));
    session.undo().unwrap();
    assert_eq!(kinds(&mut session), []);
    assert_eq!(session.entities_checked(), before + 2);
}

#[test]
fn a_missing_asset_is_one_problem_which_passes_to_its_next_user() {
    let mut scene = Scene::new();
    let mesh = AssetId::random();
    scene.assets_mut().declare(mesh, Source::new("/kit/wall.glb", "mesh/Wall"));
    let walls = ["A", "B", "C"].map(|name| {
        let wall = scene.create(name).unwrap();
        scene.insert(wall, MeshRenderer::new(mesh)).unwrap();
        scene.uuid(wall)
    });
    scene.insert_conflict(0, Conflict::new("Grid", "both sides moved it", Vec::new()).into());
    let mut session = EditorSession::new(scene);
    let before = session.entities_checked();
    session.apply(delete(walls[0])).unwrap();
    assert_eq!(kinds(&mut session), [WarningKind::MissingAsset, WarningKind::Conflict]);
    assert_eq!(session.entities_checked(), before);
    let missing = session.problems(0..1).remove(0);
    assert_eq!((missing.entity, missing.file), (Some(walls[1]), Some("/kit/wall.glb".into())));
}

#[test]
fn what_reading_the_file_mended_is_listed_until_it_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.scene.ron");
    let [orphan, parent] = [Uuid::new_v4(), Uuid::new_v4()];
    let text = format!(r#"(version: 1, entities: [(uuid: "{orphan}", name: "Orphan", parent: "{parent}")])"#);
    std::fs::write(&path, text).unwrap();
    let mut session = EditorSession::default();
    session.open(&path);
    session.finish_tasks().unwrap();
    let notice = session.take_notices().remove(0);
    assert_eq!((notice.entity, notice.file), (Some(orphan), Some(path)));
    assert_eq!(kinds(&mut session), [WarningKind::DanglingReference]);

    session.save(None).unwrap();
    session.finish_tasks().unwrap();
    assert_eq!(kinds(&mut session), []);
}
