//! Playing clips on a small skinned and morphed model.

use glam::{Affine3A, Quat, Vec3, Vec4};
use maquette_animation::Animator;
use maquette_assets::{
    AssetId, Channel, Clip, Interpolation, Joint, Mesh, MeshData, MorphTarget, Primitive, Property, Skin,
};
use maquette_scene::components::{Animation, Binding, MeshRenderer, Morph, Skeleton};
use maquette_scene::{EntityId, EntityRef, Place, Scene, SceneRead, Transform};

struct Stage {
    scene: Scene,
    animator: Animator,
    root: EntityId,
}

/// A unit cube whose top follows the joint Tip and whose bottom follows its parent Base. One morph target adds 1 to Z.
fn cube(scene: &Scene) -> Mesh {
    let mut data = MeshData::clone(scene.assets().mesh_or_placeholder(Primitive::Cube.id()));
    data.joints = data.positions.iter().map(|position| [u16::from(position.y > 0.0), 0, 0, 0]).collect();
    data.weights = vec![Vec4::X; data.joints.len()];
    data.morph_targets.push(MorphTarget { positions: vec![Vec3::Z; data.joints.len()], ..MorphTarget::default() });
    Mesh::new(data).unwrap()
}

impl Stage {
    /// The first clip moves Tip 4 along X in 2 s. The second turns Base a quarter about Y and morphs, in 1 s.
    fn new() -> Self {
        let mut scene = Scene::new();
        let root = scene.create("Root").unwrap();
        let body = scene.create_at(Place::under(root), "Body", Transform::at(Vec3::splat(9.0))).unwrap();
        let base = scene.create_at(Place::under(root), "Base", Transform::IDENTITY).unwrap();
        let tip = scene.create_at(Place::under(base), "Tip", Transform::at(Vec3::Y)).unwrap();
        let bindings = Vec::from([body, base, tip].map(|id| Binding::new(scene.name(id), EntityRef(scene.uuid(id)))));

        let [mesh, skin, lean, turn] = [(); 4].map(|()| AssetId::random());
        let joint = |node: &str, y: f32| Joint::new(node, Affine3A::from_translation(Vec3::Y * -y));
        let channel = |node: &str, property, end, values: &[f32]| {
            Channel::new(node, property, Interpolation::Linear, vec![0.0, end], values.into())
        };
        let quarter = [Quat::IDENTITY, Quat::from_rotation_y(90f32.to_radians())].map(|turn| turn.to_array());
        let turning = [
            channel("Base", Property::Rotation, 1.0, quarter.as_flattened()),
            channel("Body", Property::Weights, 1.0, &[0.0, 2.0]),
        ];
        let leaning = [channel("Tip", Property::Translation, 2.0, &[0.0, 1.0, 0.0, 4.0, 1.0, 0.0])];
        let cube = cube(&scene);
        let assets = scene.assets_mut();
        assets.insert(mesh, "Cube", None, cube);
        assets.insert(skin, "Skin", None, Skin::new(vec![joint("Base", 0.0), joint("Tip", 1.0)]));
        assets.insert(lean, "Lean", None, Clip::new(leaning.into()));
        assets.insert(turn, "Turn", None, Clip::new(turning.into()));

        let (mut skeleton, mut animation) = (Skeleton::default(), Animation::default());
        (skeleton.skin, skeleton.joints) = (Some(skin), bindings.clone());
        (animation.clip, animation.clips, animation.targets) = (Some(lean), vec![lean, turn], bindings);
        scene.insert(body, MeshRenderer::new(mesh)).unwrap();
        scene.insert(body, skeleton).unwrap();
        scene.insert(root, animation).unwrap();
        let mut stage = Self { scene, animator: Animator::default(), root };
        stage.frame();
        stage
    }

    /// Returns the entities whose deformation changed.
    fn frame(&mut self) -> Vec<EntityId> {
        let mut changed = Vec::new();
        loop {
            self.animator.pose(&mut self.scene);
            let changes = self.scene.take_changes();
            changed.extend(self.animator.update(&self.scene, &changes));
            if !self.animator.needs_posing() {
                return changed;
            }
        }
    }

    fn run(&mut self, seconds: f32) -> f32 {
        self.animator.advance(&self.scene, seconds);
        self.frame();
        self.animator.playhead(self.root).unwrap().time
    }

    fn edit(&mut self, change: impl FnOnce(&mut Animation)) {
        self.scene.update(self.root, change).unwrap();
        self.frame();
    }

    fn clip(&self, index: usize) -> AssetId {
        self.scene.get::<Animation>(self.root).unwrap().clips[index]
    }

    #[track_caller]
    fn assert_reach(&mut self, root: EntityId, expected: [f32; 3]) {
        self.frame();
        let max = self.animator.tight_bounds(&self.scene, self.scene.children(root).next().unwrap()).max;
        assert!(max.abs_diff_eq(expected.into(), 1e-4), "{max} is not {expected:?}");
    }
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_not_its_own_transform() {
    let mut stage = Stage::new();
    stage.assert_reach(stage.root, [0.5; 3]);
    let tip = stage.scene.entities().last().unwrap();
    stage.scene.set_transform(tip, Transform::at(Vec3::new(0.0, 3.0, 1.0))).unwrap();
    stage.assert_reach(stage.root, [0.5, 2.5, 1.5]);
}

#[test]
fn choosing_and_scrubbing_pose_the_model_and_change_nothing_that_is_saved() {
    let mut stage = Stage::new();
    let saved = stage.scene.capture(&[stage.root]).unwrap();
    stage.animator.seek(&stage.scene, stage.root, 0.5);
    stage.assert_reach(stage.root, [1.5, 0.5, 0.5]);
    // Morphed 2 along Z, and then turned from Z to X.
    stage.animator.choose(&stage.scene, stage.root, stage.clip(1));
    stage.animator.seek(&stage.scene, stage.root, 7.0);
    stage.assert_reach(stage.root, [2.5, 0.5, 0.5]);
    assert_eq!(stage.scene.capture(&[stage.root]).unwrap(), saved);
    stage.animator.rest(stage.root);
    stage.assert_reach(stage.root, [0.5; 3]);
}

#[test]
fn a_duplicate_animates_by_itself() {
    let mut stage = Stage::new();
    stage.animator.seek(&stage.scene, stage.root, 1.0);
    stage.frame();
    let copy = stage.scene.duplicate(stage.root).unwrap();
    stage.assert_reach(copy, [0.5; 3]);
    stage.animator.seek(&stage.scene, copy, 2.0);
    stage.assert_reach(copy, [4.5, 0.5, 0.5]);
    stage.assert_reach(stage.root, [2.5, 0.5, 0.5]);
}

#[test]
fn a_played_level_obeys_playing_looping_and_speed() {
    let mut stage = Stage::new();
    stage.animator.play(&stage.scene);
    assert!(!stage.animator.is_running());
    stage.edit(|animation| animation.playing = true);
    assert_eq!((stage.run(1.5), stage.run(1.0)), (1.5, 0.5));
    stage.edit(|animation| (animation.speed, animation.looping) = (-2.0, false));
    assert_eq!((stage.run(0.125), stage.run(5.0), stage.animator.is_running()), (0.25, 0.0, false));

    stage.edit(|animation| (animation.playing, animation.speed) = (false, 1.0));
    stage.edit(|animation| (animation.playing, animation.clip) = (true, Some(animation.clips[1])));
    assert_eq!(stage.run(5.0), 1.0);
    stage.animator.stop();
    stage.scene.raise_epoch();
    stage.assert_reach(stage.root, [0.5; 3]);
}

#[test]
fn only_the_meshes_whose_joints_moved_are_deformed_again() {
    let mut stage = Stage::new();
    let copies: Vec<_> = (0..20).map(|_| stage.scene.duplicate(stage.root).unwrap()).collect();
    assert_eq!((stage.frame().len(), stage.frame().len()), (20, 0));
    stage.animator.seek(&stage.scene, copies[7], 1.0);
    assert_eq!(stage.frame(), [stage.scene.children(copies[7]).next().unwrap()]);
}

#[test]
fn after_any_edits_poses_are_those_of_a_fresh_start_and_within_their_bounds() {
    for seed in 0..40 {
        let (mut rng, mut stage) = (fastrand::Rng::with_seed(seed), Stage::new());
        let (clips, mut removed) = ([stage.clip(0), stage.clip(1)], Vec::new());
        // What a renderer has been told.
        let mut told = std::collections::HashMap::new();
        told.extend(stage.scene.entities().filter_map(|id| Some((id, stage.animator.deformation(id)?.clone()))));
        for _ in 0..60 {
            let Stage { scene, animator, .. } = &mut stage;
            let Some(id) = rng.choice(scene.entities().collect::<Vec<_>>()) else { break };
            let mut vector = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) + 0.5;
            let transform = Transform::at(vector()).with_rotation(vector() * 90.0).with_scale(vector());
            match rng.u8(..10) {
                0 if scene.len() < 30 => _ = scene.duplicate(id).unwrap(),
                1 if scene.len() > 4 => {
                    removed.push(scene.capture(&[id]).unwrap());
                    scene.destroy(id).unwrap();
                }
                2 => _ = removed.pop().map(|record| scene.restore(&record)),
                3 => scene.set_transform(id, transform).unwrap(),
                4 => {
                    let mut morph = Morph::default();
                    morph.weights.push(rng.f32() * 4.0 - 2.0);
                    scene.insert(id, morph).unwrap();
                }
                5 => _ = scene.update(id, |animation: &mut Animation| animation.clip = rng.choice(clips)),
                6 => animator.rest(id),
                7 => animator.choose(scene, id, clips[rng.usize(..2)]),
                8 if rng.u8(..4) == 0 => _ = scene.remove::<Skeleton>(id),
                _ => animator.seek(scene, id, rng.f32() * 2.0),
            }
            for id in stage.frame() {
                match stage.animator.deformation(id) {
                    Some(deformation) => told.insert(id, deformation.clone()),
                    None => told.remove(&id),
                };
            }

            let mut scene = Scene::new();
            *scene.assets_mut() = stage.scene.assets().clone();
            scene.restore(&stage.scene.capture(&stage.scene.roots().collect::<Vec<_>>()).unwrap()).unwrap();
            let mut fresh = Stage { scene, animator: Animator::default(), root: stage.root };
            let pairs: Vec<_> = stage.scene.entities().zip(fresh.scene.entities()).collect();
            for (playhead, twin) in pairs.iter().filter_map(|(id, twin)| Some((stage.animator.playhead(*id)?, *twin))) {
                fresh.animator.choose(&fresh.scene, twin, playhead.clip);
                fresh.animator.seek(&fresh.scene, twin, playhead.time);
            }
            fresh.frame();
            for (id, twin) in pairs {
                assert_eq!(stage.scene.world(id), fresh.scene.world(twin), "seed {seed}");
                assert_eq!(told.get(&id), fresh.animator.deformation(twin), "seed {seed}");
                if let Some(loose) = told.get(&id).map(|told| told.bounds.transformed(&stage.scene.world(id))) {
                    let both = loose.union(stage.animator.tight_bounds(&stage.scene, id));
                    assert!(
                        both.min.abs_diff_eq(loose.min, 1e-3) && both.max.abs_diff_eq(loose.max, 1e-3),
                        "seed {seed}"
                    );
                }
            }
        }
    }
}
