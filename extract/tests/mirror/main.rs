//! The render thread's copy of a scene, fed through a real mailbox.

mod random_edits;

use glam::{Vec3, vec3};
use maquette_assets::{AssetId, Material, Primitive};
use maquette_extract::Extractor;
use maquette_mailbox::{Publisher, Subscriber, mailbox};
use maquette_scene::components::{MeshRenderer, PointLight};
use maquette_scene::{EntityId, Flags, Place, Scene, SceneRead, Transform};
use maquette_snapshot::{Batch, DrawSlots, Icon, Instance, Light, Shape, Snapshot, Stamp};

/// Both ends of the path, on one thread.
struct Rig {
    scene: Scene,
    extractor: Extractor,
    publisher: Publisher<Snapshot>,
    subscriber: Subscriber<Snapshot>,
    instances: Vec<Instance>,
    batches: Vec<Batch>,
    lights: Vec<Light>,
}

impl Rig {
    fn new() -> Self {
        let (publisher, subscriber) = mailbox(Snapshot::default);
        let (instances, batches, lights) = Default::default();
        Self { scene: Scene::new(), extractor: Extractor::default(), publisher, subscriber, instances, batches, lights }
    }

    fn publish(&mut self) {
        self.scene.propagate();
        let changes = self.scene.take_changes();
        self.extractor.update(&self.scene, &changes);
        let stamp = Stamp { sequence: self.publisher.next_sequence(), acknowledged: self.publisher.acknowledged() };
        self.publisher.slot().stamp = stamp;
        self.extractor.write(&self.scene, self.publisher.slot());
        self.publisher.publish();
    }

    fn receive(&mut self) {
        let snapshot = self.subscriber.take().expect("one was published");
        snapshot.instances.apply(&mut self.instances);
        snapshot.batches.apply(&mut self.batches);
        snapshot.lights.apply(&mut self.lights);
    }

    /// One frame that gets through. Returns how many instances it carried.
    fn frame(&mut self) -> usize {
        self.publish();
        self.receive();
        self.subscriber.acknowledge();
        self.subscriber.current().instances.values.len()
    }

    fn cube(&mut self, parent: Option<EntityId>) -> EntityId {
        let id =
            self.scene.create_at(parent.map_or(Place::default(), Place::under), "Cube", Transform::IDENTITY).unwrap();
        self.scene.insert(id, MeshRenderer::default()).unwrap();
        id
    }

    fn instance(&self, id: EntityId) -> Instance {
        self.instances[DrawSlots::of_entity(id.slot()) as usize]
    }

    fn batch(&self, id: EntityId) -> Option<Batch> {
        self.instance(id).batch().map(|batch| self.batches[batch as usize])
    }
}

#[test]
fn a_frame_carries_only_what_changed() {
    let mut rig = Rig::new();
    let roots: Vec<_> = (0..5_000).map(|_| rig.cube(None)).collect();
    let children: Vec<_> = roots.iter().map(|&root| rig.cube(Some(root))).collect();
    assert_eq!([rig.frame(), rig.frame()], [10_001, 0]);

    rig.scene.set_name(roots[7], "Renamed").unwrap();
    assert_eq!(rig.frame(), 0);
    rig.scene.set_transform(roots[7], Transform::at(Vec3::X)).unwrap();
    assert_eq!(rig.frame(), 2);
    assert!(rig.subscriber.current().batches.values.is_empty());

    for (index, &root) in roots.iter().enumerate() {
        rig.scene.set_transform(root, Transform::at(Vec3::Y * index as f32)).unwrap();
    }
    rig.frame();
    assert_eq!(rig.subscriber.current().instances.ranges.len(), 1);
    assert!(children.iter().all(|&child| rig.instance(child).matrix() == rig.scene.world(child)));
}

#[test]
fn winding_follows_the_world_determinant() {
    let mut rig = Rig::new();
    let parent = rig.cube(None);
    let child = rig.cube(Some(parent));
    let mut mirror = |id| {
        rig.scene.set_transform(id, Transform::IDENTITY.with_scale(vec3(-1.0, 1.0, 1.0))).unwrap();
        rig.frame();
        [parent, child].map(|id| rig.batch(id).unwrap().mirrored)
    };
    assert_eq!(mirror(child), [false, true]);
    assert_eq!(mirror(parent), [true, false]);
}

#[test]
fn a_lights_wire_is_its_range_whatever_its_scale() {
    let mut rig = Rig::new();
    let lamp = rig.scene.create_at(Place::default(), "Lamp", Transform::at(Vec3::Y).with_scale(Vec3::ZERO)).unwrap();
    rig.scene.insert(lamp, PointLight::default()).unwrap();
    rig.scene.update(lamp, |light: &mut PointLight| light.range = 4.0).unwrap();
    rig.frame();
    assert_eq!(rig.batch(lamp).unwrap().shape, Shape::Icon(Icon::PointLight));
    assert_eq!(rig.instance(lamp).matrix().transform_point3(Vec3::X).distance(Vec3::Y), 4.0);
}

#[test]
fn a_light_knows_its_own_draw_slot_and_whether_it_casts_shadows() {
    let mut rig = Rig::new();
    let [_, lamp] = ["Other", "Lamp"].map(|name| rig.scene.create(name).unwrap());
    rig.scene.insert(lamp, PointLight::default()).unwrap();
    rig.scene.update(lamp, |light: &mut PointLight| light.cast_shadows = true).unwrap();
    rig.frame();
    assert_eq!((rig.lights[0].cast_shadows, rig.lights[0].own_slot), (true, Some(DrawSlots::of_entity(lamp.slot()))));
}

#[test]
fn isolation_keeps_the_lights_and_shows_new_work() {
    let mut rig = Rig::new();
    let [kept, other, moved_in] = [(); 3].map(|()| rig.cube(None));
    let [kept_child, moved_child] = [kept, moved_in].map(|parent| rig.cube(Some(parent)));
    rig.scene.insert(other, PointLight::default()).unwrap();
    rig.scene.set_flags(other, Flags::DEFAULT.with_active(false)).unwrap();
    rig.extractor.isolate(&rig.scene, [kept]);
    rig.frame();
    assert_eq!([kept, kept_child, moved_child].map(|id| rig.batch(id).is_some()), [true, true, false]);

    rig.scene.set_flags(other, Flags::DEFAULT).unwrap();
    rig.scene.set_parent(moved_in, Some(kept_child)).unwrap();
    let new = rig.cube(None);
    rig.frame();
    assert_eq!([new, moved_child, other].map(|id| rig.batch(id).is_some()), [true, true, false]);
    assert_eq!(rig.lights.len(), 1);

    rig.extractor.end_isolation();
    rig.frame();
    assert!(rig.batch(other).is_some() && !rig.extractor.is_isolating());
}

#[test]
fn a_slot_is_stamped_when_its_tenant_changes_and_only_then() {
    let mut rig = Rig::new();
    let first = rig.cube(None);
    rig.frame();
    rig.scene.remove::<MeshRenderer>(first);
    rig.frame();
    assert_eq!(rig.extractor.draw_slots().tenant(first.slot()).unwrap().since, 1);
    rig.scene.destroy(first).unwrap();
    let second = rig.cube(None);
    rig.frame();
    let tenant = rig.extractor.draw_slots().tenant(first.slot()).unwrap();
    assert_eq!((tenant.generation, tenant.since), (second.generation(), 3));
}

#[test]
fn a_missing_mesh_is_a_placeholder_until_it_arrives() {
    let mut rig = Rig::new();
    let (id, mesh) = (rig.cube(None), AssetId::random());
    rig.scene.insert(id, MeshRenderer::new(mesh)).unwrap();
    rig.frame();
    assert_eq!(rig.batch(id).unwrap().shape, Shape::Mesh { mesh: AssetId::PLACEHOLDER_MESH.uuid(), material: None });

    let cone = rig.scene.assets().get(Primitive::Cone.id()).unwrap().clone();
    rig.scene.assets_mut().insert(mesh, "Cone", None, cone);
    assert_eq!(rig.frame(), 0);
    assert_eq!(rig.batch(id).unwrap().shape, Shape::Mesh { mesh: mesh.uuid(), material: None });
}

#[test]
fn assets_are_sent_once_and_freed_with_their_scene() {
    let mut rig = Rig::new();
    let material = AssetId::random();
    rig.scene.assets_mut().insert(material, "Paint", None, Material::default());
    let first = rig.extractor.asset_updates(&mut rig.scene);
    assert!(
        [material, Primitive::Cube.id()].iter().all(|id| first.iter().any(|sent| sent.0 == *id && sent.1.is_some()))
    );
    assert_eq!(rig.extractor.asset_updates(&mut rig.scene), []);
    rig.scene.raise_epoch();
    assert_eq!(rig.extractor.asset_updates(&mut rig.scene), []);
    assert!(rig.extractor.asset_updates(&mut Scene::new()).contains(&(material, None)));
}
