use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use fastrand::Rng;
use glam::{Affine3A, Vec3};
use maquette_assets::Primitive;
use maquette_history::{DeletePolicy, Operation};
use maquette_scene::components::{MeshRenderer, PointLight};
use maquette_scene::file::real_path;
use maquette_scene::{Anchor, Transform};
use maquette_snapshot::{Batch, DrawSlots, Instance, Light, Snapshot, Stamp};
use tempfile::TempDir;

use super::*;
use crate::Kind;

const CUBE: Kind = Kind::Mesh(Primitive::Cube);

/// A torch with one root, a room with two of which one is a torch, and a level with two of each.
struct Project {
    folder: TempDir,
    session: EditorSession,
}

impl Project {
    fn new() -> Self {
        let mut project = Self { folder: tempfile::tempdir().unwrap(), session: EditorSession::default() };
        let torch = project.create(Kind::Empty, "Torch", None, Transform::IDENTITY.with_rotation(Vec3::Y * 20.0));
        project.create(CUBE, "Stick", Some(torch), Transform::at(Vec3::Y));
        project.create(Kind::PointLight, "Flame", Some(torch), Transform::at(Vec3::Y * 2.0));
        project.save_as("torch");
        project.session.new_scene();
        project.create(CUBE, "Wall", None, Transform::at(Vec3::X));
        project.place("torch", "Sconce", Transform::at(Vec3::Z));
        project.save_as("room");

        project.session.new_scene();
        let askew = |x| Transform::at(Vec3::X * x).with_rotation(Vec3::Y * 70.0).with_scale(Vec3::splat(2.0));
        project.create(CUBE, "Floor", None, Transform::at(Vec3::NEG_Y));
        for (file, name, x) in
            [("torch", "A", 3.0), ("torch", "B", 6.0), ("room", "North", 9.0), ("room", "South", 20.0)]
        {
            project.place(file, name, askew(x));
        }
        project.save_as("level");
        project.session = project.reopened();
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        real_path(self.folder.path()).join(format!("{name}.scene.ron"))
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn reopened(&self) -> EditorSession {
        let mut session = EditorSession::default();
        session.keep_recovery_logs(self.folder.path().join("logs"));
        session.open(&self.path("level"));
        session.finish_tasks().unwrap();
        session
    }

    fn save_as(&mut self, name: &str) {
        self.session.save(Some(&self.path(name))).unwrap();
        self.session.finish_tasks().unwrap();
    }

    fn create(&mut self, kind: Kind, name: &str, parent: Option<Uuid>, transform: Transform) -> Uuid {
        self.session.apply(kind.operation(name, Anchor { parent, before: None }, transform)).unwrap().created[0]
    }

    fn place(&mut self, file: &str, name: &str, transform: Transform) {
        let path = self.path(file);
        let scene = self.session.document.scene_mut();
        let (prefab, _) = self.session.formats.load_prefab(scene, &path, &Default::default()).unwrap();
        let placing = Operation::instantiate(prefab.id(), Anchor::default(), Some(name.into()), Some(transform));
        self.session.apply(placing).unwrap();
    }

    /// The entity at a path of names.
    fn find(&self, path: &str) -> EntityId {
        entities_by_path(self.session.scene()).get(path).copied().unwrap_or_else(|| panic!("there is no {path}"))
    }

    fn uuid(&self, path: &str) -> Uuid {
        self.session.scene().uuid(self.find(path))
    }

    fn world(&self, path: &str) -> Affine3A {
        self.session.scene().world(self.find(path))
    }

    fn set(&mut self, path: &str, field: &str, value: impl Into<serde_json::Value>) {
        self.session.apply(Operation::set([self.uuid(path)], field, value)).unwrap();
    }

    fn enter(&mut self, path: &str) {
        self.session.edit_prefab(self.uuid(path)).unwrap();
        self.session.finish_tasks().unwrap();
    }

    fn close(&mut self, save: bool) {
        self.session.close_prefab(save).unwrap();
        self.session.finish_tasks().unwrap();
    }

    /// The range of a light in the level, while that waits behind a prefab or not.
    fn range_in_level(&mut self, path: &str) -> f32 {
        self.session.update(0.0);
        let level = self.session.in_place.outer.first().map_or(self.session.scene(), OuterScene::scene);
        level.get::<PointLight>(entities_by_path(level)[path]).unwrap().range
    }
}

fn entities_by_path(scene: &Scene) -> BTreeMap<String, EntityId> {
    let path_of = |id| {
        let mut names = Vec::from_iter([id].into_iter().chain(scene.ancestors(id)).map(|id| scene.name(id)));
        names.reverse();
        names.join("/")
    };
    scene.entities().map(|id| (path_of(id), id)).collect()
}

/// Every entity with all its values, the members of instances included.
fn expansion(scene: &Scene) -> BTreeSet<String> {
    let describe = |id| {
        let parent = scene.parent(id).map(|parent| scene.uuid(parent));
        // Added children that have lost their member have no order among those that have not.
        let previous = match scene.is_member(id) {
            true => scene.previous_sibling(id).map(|sibling| scene.uuid(sibling)),
            false => scene.stored_previous(id),
        };
        let mut components = Vec::from_iter(scene.components(id).map(|value| format!("{value:?}")));
        components.sort();
        format!(
            "{:?}",
            (scene.uuid(id), parent, previous, scene.name(id), scene.flags(id), scene.world(id), components)
        )
    };
    scene.entities().map(describe).collect()
}

#[test]
fn a_prefab_stands_where_its_instance_does_and_keeps_its_own_values() {
    let mut project = Project::new();
    let (flame, wall) = (project.world("A/Flame"), project.world("South/Wall"));
    let (torch_file, room_file) = (project.read("torch"), project.read("room"));
    project.enter("A/Flame");
    assert!(project.world("Torch/Flame").abs_diff_eq(flame, 1e-5));
    assert_eq!(project.session.scene().len(), 3);
    project.save_as("torch");
    project.close(true);

    project.enter("South");
    assert!(project.world("Wall").abs_diff_eq(wall, 1e-5));
    project.save_as("room");
    assert_eq!((project.read("torch"), project.read("room")), (torch_file, room_file));
}

#[test]
fn other_instances_follow_and_overrides_stay_out_of_the_prefab() {
    let mut project = Project::new();
    let usual = project.range_in_level("B/Flame");
    project.set("A/Flame", "point_light.range", 77);
    project.enter("A");
    assert_eq!(project.session.scene().get::<PointLight>(project.find("Torch/Flame")).unwrap().range, usual);
    assert!(!project.session.is_dirty() && project.session.history().undo_depth() == 0);

    project.session.preview(Operation::set([project.uuid("Torch/Flame")], "point_light.range", 3)).unwrap();
    assert_eq!(["B/Flame", "North/Sconce/Flame"].map(|path| project.range_in_level(path)), [3.0; 2]);
    project.session.commit();
    project.close(true);

    assert_eq!(["A/Flame", "B/Flame"].map(|path| project.range_in_level(path)), [77.0, 3.0]);
    assert!(!project.read("torch").contains("77.0") && project.session.is_dirty());
    assert_eq!(project.session.selected(), [project.uuid("A")]);
    project.session.undo().unwrap();
    assert!(project.range_in_level("A/Flame") == 3.0 && !project.session.is_dirty());
}

#[test]
fn the_level_follows_a_prefab_that_was_made_and_then_changed_within_the_open_one() {
    let mut project = Project::new();
    project.enter("A");
    let (flame, fire) = (project.uuid("Torch/Flame"), project.path("fire"));
    project.session.make_prefab(vec![flame], &fire, None).unwrap();
    project.session.update(0.0);
    project.set("Torch/Flame", "point_light.range", 3.0);
    project.session.apply(Operation::ApplyOverrides(maquette_history::OverrideChoice::of([flame]))).unwrap();
    project.close(true);
    assert_eq!(project.range_in_level("B/Flame"), 3.0);
}

#[test]
fn a_selected_member_is_still_selected_in_its_prefab() {
    for member in ["A/Flame", "North/Sconce/Flame"] {
        let mut project = Project::new();
        project.session.select([project.find(member)]);
        project.enter(member);
        assert_eq!(project.session.selected(), [project.uuid("Torch/Flame")]);
    }
}

#[test]
fn what_is_added_at_the_top_goes_under_a_single_root_and_that_root_stays() {
    let mut project = Project::new();
    project.enter("A");
    project.session.create(Kind::Empty, Some(Vec3::new(1.0, 2.0, 3.0))).unwrap();
    assert!(project.world("Torch/Empty").abs_diff_eq(Affine3A::from_translation(Vec3::new(1.0, 2.0, 3.0)), 1e-3));
    assert_eq!(project.session.history().undo_depth(), 1);

    let root = vec![project.uuid("Torch")];
    let deleting = Operation::Delete { entities: root.clone(), policy: DeletePolicy::Subtree };
    for operation in [deleting, Operation::Ungroup(root.clone()), Operation::group(root, "Group")] {
        assert!(project.session.apply(operation).unwrap_err().to_string().contains("root of the prefab"));
    }
    let stood_at = project.world("Torch/Stick");
    project.set("Torch", "position.x", 5);
    assert!(project.world("Torch/Stick").abs_diff_eq(stood_at, 1e-4));
    project.close(true);
    assert!(project.world("A/Stick").abs_diff_eq(stood_at, 1e-4));
}

#[test]
fn a_prefab_of_several_roots_that_is_left_with_one_does_not_jump() {
    let mut project = Project::new();
    let wall = project.world("South/Wall");
    project.enter("North");
    let sconce = vec![project.uuid("Sconce")];
    project.session.apply(Operation::Delete { entities: sconce, policy: DeletePolicy::Subtree }).unwrap();
    project.close(true);
    assert_eq!(project.world("South/Wall"), wall);
}

#[test]
fn a_prefab_opens_within_another_and_each_is_saved_or_dropped_by_itself() {
    let mut project = Project::new();
    let flame = project.world("North/Sconce/Flame");
    project.enter("North");
    project.set("Wall", "name", "Screen");
    project.enter("Sconce");
    assert!(project.world("Torch/Flame").abs_diff_eq(flame, 1e-4));
    project.set("Torch/Flame", "point_light.range", 4);
    assert_eq!(project.range_in_level("South/Sconce/Flame"), 4.0);
    assert_eq!(Vec::from_iter(project.session.open_scenes().iter().map(|scene| scene.is_dirty)), [false, true, true]);
    project.close(true);
    project.close(false);
    assert_eq!(expansion(project.session.scene()), expansion(project.reopened().scene()));
    assert!(project.range_in_level("A/Flame") == 4.0 && !project.read("room").contains("Screen"));
}

#[test]
fn the_level_is_not_worked_out_again_and_a_part_with_no_other_instance_is_handed_over_once() {
    let mut project = Project::new();
    let south = vec![project.uuid("South")];
    project.session.apply(Operation::Delete { entities: south, policy: DeletePolicy::Subtree }).unwrap();
    let (epoch, rows) = (project.session.scene().epoch(), project.session.hierarchy().rows_written());
    project.enter("North");
    let revision = project.session.in_place.outer[0].scene().assets().revision();
    project.set("Wall", "position.y", 1);
    project.session.update(0.0);
    assert_eq!(project.session.in_place.outer[0].scene().assets().revision(), revision);
    project.close(true);
    assert_eq!((project.session.scene().epoch(), project.session.hierarchy().rows_written()), (epoch, rows));
    assert_eq!(project.session.scene().transform(project.find("North/Wall")).position.y, 1.0);
}

#[test]
fn edits_to_the_level_and_to_prefabs_within_prefabs_are_all_recovered() {
    let mut project = Project::new();
    // So that the route leads through an instance which only the level's log has.
    project.place("room", "East", Transform::at(Vec3::Z * 9.0));
    project.enter("East");
    project.enter("Sconce");
    project.set("Torch/Flame", "point_light.range", 4);
    let flame = project.world("Torch/Flame");

    // Twice, since what was recovered must be recoverable.
    for _ in 0..2 {
        project.session = EditorSession::default();
        project.session = project.reopened();
        let files = Vec::from_iter(project.session.recoverables().map(|(file, _)| file.unwrap().to_owned()));
        assert_eq!(files, [project.path("level"), project.path("torch")]);
        project.session.recover();
        project.session.finish_tasks().unwrap();
        let dirty = Vec::from_iter(project.session.open_scenes().iter().map(|scene| scene.is_dirty));
        assert_eq!(dirty, [true, false, true]);
        assert_eq!((project.range_in_level("B/Flame"), project.world("Torch/Flame")), (4.0, flame));
    }
    project.session = EditorSession::default();
    project.reopened().discard_recoverable();
    assert!(project.reopened().recoverable().is_none());
}

/// The render thread's copy of the tables, over a mailbox that drops frames.
#[derive(Default)]
struct Mirror {
    snapshot: Snapshot,
    applied: u64,
    instances: Vec<Instance>,
    batches: Vec<Batch>,
    lights: Vec<Light>,
}

impl Mirror {
    /// Checks that it has the meshes and the lights of all the open scenes, and nothing else.
    fn frame(&mut self, session: &mut EditorSession, is_delivered: bool) {
        let stamp = Stamp { sequence: self.snapshot.stamp.sequence + 1, acknowledged: self.applied };
        session.write_snapshot(stamp, &mut self.snapshot);
        if !is_delivered {
            return;
        }
        self.applied = stamp.sequence;
        self.snapshot.instances.apply(&mut self.instances);
        self.snapshot.batches.apply(&mut self.batches);
        self.snapshot.lights.apply(&mut self.lights);

        let (mut meshes, mut lights) = (Vec::new(), Vec::new());
        let outer = session.in_place.outer.iter().map(|outer| (outer.scene(), true));
        for (scene, is_dimmed) in outer.chain([(session.scene(), false)]) {
            for id in scene.entities().filter(|&id| scene.inherited_flags(id).active) {
                let mesh = scene.get::<MeshRenderer>(id).map(|renderer| renderer.mesh.uuid());
                meshes.extend(mesh.map(|mesh| format!("{:?}", (mesh, scene.world(id), is_dimmed, is_dimmed))));
                lights.extend(scene.has::<PointLight>(id).then(|| Vec3::from(scene.world(id).translation).to_string()));
            }
        }
        let mut drawn = Vec::new();
        for (slot, instance) in (0..).zip(&self.instances).filter(|&(slot, _)| slot != DrawSlots::GRID) {
            let is_dimmed = self.snapshot.first_dimmed_slot.is_some_and(|first| slot >= first);
            match instance.batch().map(|batch| self.batches[batch as usize].shape) {
                Some(maquette_snapshot::Shape::Mesh { mesh, .. }) => {
                    drawn.push(format!("{:?}", (mesh, instance.matrix(), is_dimmed, instance.is_locked())));
                }
                icon => assert!(icon.is_none() || !is_dimmed),
            }
        }
        let mut shining = Vec::from_iter(self.lights.iter().map(|light| light.position.to_string()));
        for list in [&mut meshes, &mut drawn, &mut lights, &mut shining] {
            list.sort();
        }
        assert_eq!((drawn, shining), (meshes, lights));
    }
}

#[test]
fn a_prefab_that_outgrows_its_room_in_the_snapshot_moves_the_level_along() {
    let (mut project, mut mirror) = (Project::new(), Mirror::default());
    project.enter("North");
    mirror.frame(&mut project.session, true);
    let first = mirror.snapshot.first_dimmed_slot;
    let operations = vec![CUBE.operation("Crate", Anchor::default(), Transform::IDENTITY); 5000];
    project.session.apply(Operation::Batch { label: String::new(), operations }).unwrap();
    mirror.frame(&mut project.session, false);
    mirror.frame(&mut project.session, true);
    assert!(mirror.snapshot.first_dimmed_slot > first);
    mirror.frame(&mut project.session, true);
    assert!(mirror.snapshot.instances.values.is_empty(), "a frame in which nothing changed carries nothing");
}

fn edit_at_random(project: &mut Project, random: &mut Rng) {
    let scene = project.session.scene();
    let all = Vec::from_iter(scene.entities().map(|id| scene.uuid(id)));
    let [Some(one), other] = [(); 2].map(|()| random.choice(all.iter().copied())) else { return };
    let at = Anchor { parent: other.filter(|_| random.bool()), before: None };
    let spot = Transform::at(Vec3::new(random.f32(), random.f32(), random.f32()));
    let kind = [CUBE, Kind::PointLight, Kind::Mesh(Primitive::Sphere)][random.usize(..3)];
    let operation = match random.u8(..9) {
        0 | 1 => kind.operation(format!("Thing {}", random.u16(..)), at, spot),
        2 => Operation::SetTransforms(vec![(one, spot)]),
        3 => Operation::set([one], "point_light.range", random.u8(1..)),
        4 => Operation::set([one], "active", random.bool()),
        5 => Operation::Delete { entities: vec![one], policy: DeletePolicy::Subtree },
        6 => Operation::Reparent { entities: vec![one], to: at, keep_world: random.bool() },
        7 => Operation::Duplicate(vec![one]),
        _ => return drop(project.session.undo().unwrap()),
    };
    // Many are refused, as for a cycle or a missing component.
    project.session.apply(operation).ok();
}

#[test]
fn after_random_edits_at_any_depth_the_level_is_what_its_files_give() {
    for seed in 0..12 {
        let (mut project, mut mirror, mut random) = (Project::new(), Mirror::default(), Rng::with_seed(seed));
        let mut level = Document::of(project.session.scene());
        for _ in 0..90 {
            let scene = project.session.scene();
            let inside = Vec::from_iter(scene.entities().filter(|&id| scene.instance_of(id).is_some()));
            match (random.u8(..10), random.choice(inside)) {
                (0 | 1, Some(id)) => {
                    if !project.session.is_editing_prefab() {
                        level = Document::of(scene);
                    }
                    project.session.edit_prefab(scene.uuid(id)).unwrap();
                    project.session.finish_tasks().unwrap();
                }
                (2, _) if project.session.is_editing_prefab() => {
                    project.close(random.bool());
                    let is_as_it_was = Document::of(project.session.scene()) == level;
                    assert!(project.session.is_editing_prefab() || is_as_it_was, "seed {seed}");
                }
                _ => edit_at_random(&mut project, &mut random),
            }
            mirror.frame(&mut project.session, random.bool());
        }
        while project.session.is_editing_prefab() {
            project.close(random.bool());
        }
        mirror.frame(&mut project.session, true);
        project.save_as("level");
        assert_eq!(expansion(project.session.scene()), expansion(project.reopened().scene()), "seed {seed}");
    }
}
