//! The runtime through its public API.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use glam::{Quat, Vec2, Vec3};
use maquette_runtime::{
    Access, Characters, Controls, Mode, PlayerController, Runtime, STEP, ScheduleError, Stage, System, Systems,
    WorldPose, WorldTick,
};
use maquette_scene::components::{Camera, CharacterController, PointLight};
use maquette_scene::{Actor, Change, Entity, EntityMut, Place, Scene, SceneRead, Transform};

/// A system made of a closure. The number makes each a type of its own.
struct Rule<const N: usize>(Access, Box<dyn FnMut(&mut WorldTick<'_>) + Send + Sync>);

impl<const N: usize> System for Rule<N> {
    fn access(&self) -> Access {
        self.0.clone()
    }

    fn tick(&mut self, tick: &mut WorldTick<'_>) {
        self.1(tick);
    }
}

fn rule<const N: usize>(access: Access, tick: impl FnMut(&mut WorldTick<'_>) + Send + Sync + 'static) -> Rule<N> {
    Rule(access, Box::new(tick))
}

fn idle<const N: usize>(access: Access) -> Rule<N> {
    rule(access, |_| {})
}

fn gameplay() -> Access {
    Access::new(Stage::Gameplay)
}

fn build(fill: impl FnOnce(&mut Systems) -> &mut Systems) -> Result<Runtime, ScheduleError> {
    let mut systems = Systems::new();
    fill(&mut systems);
    systems.build()
}

#[test]
fn waves_follow_stages_and_stated_order_and_readers_share_one() {
    let runtime = build(|systems| {
        systems.add(idle::<0>(Access::new(Stage::Late).writes::<Transform>()));
        systems.add(idle::<1>(gameplay().reads::<Transform>().after::<Rule<3>>()));
        systems.add(idle::<2>(gameplay().reads::<Transform>().writes::<PointLight>()));
        systems.add(idle::<3>(gameplay().writes::<Transform>().before::<Rule<2>>()));
        systems.add(idle::<4>(Access::new(Stage::Input).writes::<Transform>()))
    });
    let number = |name: &&str| name.chars().find(char::is_ascii_digit).unwrap();
    let waves: Vec<String> = runtime.unwrap().waves().iter().map(|wave| wave.iter().map(number).collect()).collect();
    assert_eq!(waves, ["4", "3", "12", "0"]);
}

#[test]
fn a_conflict_with_no_order_a_cycle_and_a_duplicate_are_errors_that_name_the_systems() {
    let message = |result: Result<Runtime, ScheduleError>| result.unwrap_err().to_string();
    let conflict = message(build(|systems| {
        systems.add(idle::<0>(gameplay().reads::<PointLight>())).add(idle::<1>(gameplay().writes::<PointLight>()))
    }));
    assert!(["Rule<0>", "Rule<1>", "PointLight"].iter().all(|name| conflict.contains(name)), "{conflict}");
    let peeking = build(|systems| systems.add(idle::<0>(gameplay())).add(idle::<1>(gameplay().reads::<Rule<0>>())));
    assert!(matches!(peeking, Err(ScheduleError::Conflict { .. })), "a system writes itself");
    let cycle =
        build(|systems| systems.add(idle::<0>(gameplay().after::<Rule<1>>())).add(idle::<1>(Access::new(Stage::Late))));
    assert!(message(cycle).contains("before itself"));
    assert!(message(build(|systems| systems.add(idle::<0>(gameplay())).add(idle::<0>(gameplay())))).contains("twice"));
}

#[test]
fn a_write_shows_in_the_next_wave_and_in_the_journal_and_a_command_only_after_the_last() {
    let mut scene = Scene::new();
    let [lamp, moth] = ["Lamp", "Moth"].map(|name| scene.create(name).unwrap());
    scene.insert(lamp, PointLight::default()).unwrap();
    scene.take_changes();
    let mut dark = PointLight::default();
    dark.intensity = 0.0;

    let writer = rule::<0>(gameplay().writes::<Transform>().writes::<PointLight>(), move |tick| {
        tick.set_transform(lamp, Transform::at(Vec3::Y));
        tick.set(lamp, dark);
        tick.commands().destroy(moth);
        tick.commands().destroy(moth);
        assert_eq!(tick.scene().transform(lamp), Transform::IDENTITY);
    });
    let reader = rule::<1>(Access::new(Stage::Late).writes::<Vec<f32>>(), move |tick| {
        let scene = tick.scene();
        let seen =
            [scene.world(lamp).translation.y, scene.get::<PointLight>(lamp).unwrap().intensity, scene.len() as f32];
        tick.write::<Vec<f32>>().unwrap().extend(seen);
        assert!(tick.read::<Controls>().is_none(), "it is not declared");
    });
    let mut runtime = build(|systems| systems.add(reader).add(writer).add_resource(Vec::<f32>::new())).unwrap();
    assert_eq!(runtime.tick(&mut scene, Mode::Play), [""; 0]);
    assert_eq!(*runtime.get::<Vec<f32>>().unwrap(), [1.0, 0.0, 2.0]);
    assert!(scene.take_changes().kinds().contains(Change::TRANSFORM | Change::COMPONENTS | Change::DESTROYED));
}

#[test]
fn an_undeclared_or_invalid_write_is_dropped_with_one_warning() {
    let mut scene = Scene::new();
    let id = scene.create("Prop").unwrap();
    let mut runtime = build(|systems| {
        systems.add(rule::<0>(gameplay(), move |tick| tick.set_transform(id, Transform::at(Vec3::X))));
        systems.add(rule::<1>(gameplay().writes::<Transform>(), move |tick| {
            tick.set_transform(id, Transform::at(Vec3::NAN))
        }))
    })
    .unwrap();
    let warnings = runtime.tick(&mut scene, Mode::Play);
    assert!(warnings[0].contains("without declaring") && warnings[1].contains("finite"), "{warnings:?}");
    assert_eq!((runtime.tick(&mut scene, Mode::Play), scene.transform(id)), (vec![], Transform::IDENTITY));
}

#[test]
fn while_editing_only_the_systems_that_ask_run_and_nothing_changes() {
    struct Hooks(Arc<Mutex<Vec<&'static str>>>);
    impl Actor for Hooks {
        fn tick(&mut self, _: EntityMut<'_>, _: f32) {
            self.0.lock().unwrap().push("tick");
        }

        fn destroy(&mut self, _: Entity<'_>) {
            self.0.lock().unwrap().push("destroy");
        }
    }
    let (mut scene, calls, ticks) = (Scene::new(), Arc::default(), Arc::new(AtomicUsize::new(0)));
    let id = scene.create("Prop").unwrap();
    scene.attach_actor(id, Box::new(Hooks(Arc::clone(&calls)))).unwrap();
    let (gated, ungated) = (ticks.clone(), ticks.clone());
    let mut runtime = build(|systems| {
        systems.add(rule::<0>(gameplay(), move |_| _ = gated.fetch_add(10, Ordering::Relaxed)));
        systems.add(rule::<1>(gameplay().while_editing(), move |tick| {
            ungated.fetch_add(1, Ordering::Relaxed);
            tick.commands().destroy(id);
        }))
    })
    .unwrap();
    runtime.tick(&mut scene, Mode::Edit);
    assert_eq!((ticks.load(Ordering::Relaxed), scene.len()), (1, 1));
    runtime.tick(&mut scene, Mode::Play);
    assert_eq!((ticks.load(Ordering::Relaxed), calls.lock().unwrap().clone()), (12, vec!["tick", "destroy"]));
}

#[test]
fn the_clock_gives_sixty_steps_a_second_at_any_frame_rate_and_caps_a_late_frame() {
    for rate in [24, 60, 144] {
        let mut runtime = Systems::new().build().unwrap();
        assert_eq!((0..rate * 10).map(|_| runtime.steps_due(1.0 / rate as f32)).sum::<u32>(), 600, "at {rate}");
        assert_eq!((runtime.steps_due(30.0), runtime.steps_due(0.0)), (6, 0));
        assert_eq!((runtime.steps_due(f32::NAN), runtime.steps_due(STEP)), (0, 1));
    }
}

#[test]
fn world_poses_hold_under_mirrored_stretched_and_moving_parents() {
    let mut scene = Scene::new();
    let odd = Transform::at(Vec3::X).with_rotation(Vec3::new(20.0, 50.0, 0.0));
    let top = scene.create_at(Place::ROOT, "Top", odd.with_scale(Vec3::new(2.0, -1.0, 3.0))).unwrap();
    let middle = scene.create_at(Place::under(top), "Middle", odd).unwrap();
    let bottom = scene.create_at(Place::under(middle), "Bottom", odd).unwrap();
    let pose = |angle: f32| WorldPose { position: Vec3::splat(angle), rotation: Quat::from_rotation_z(angle) };
    let wanted = [(bottom, pose(1.0)), (top, pose(2.0)), (middle, pose(3.0))];
    let poser = rule::<0>(gameplay().writes::<Transform>(), move |tick| {
        wanted.into_iter().for_each(|(id, pose)| tick.set_world_pose(id, pose))
    });
    build(|systems| systems.add(poser)).unwrap().tick(&mut scene, Mode::Play);
    for (id, pose) in wanted {
        assert!(WorldPose::of(&scene, id).matrix().abs_diff_eq(pose.matrix(), 1e-4), "{}", scene.name(id));
    }
    assert_eq!(scene.transform(top).scale, Vec3::new(2.0, -1.0, 3.0));
}

#[test]
fn the_controls_turn_the_player_tilt_its_camera_and_leave_other_characters_alone() {
    let mut scene = Scene::new();
    let [guard, player] = ["Guard", "Player"].map(|name| scene.create(name).unwrap());
    let eye = scene.create_at(Place::under(player), "Eye", Transform::at(Vec3::Y)).unwrap();
    scene.insert(eye, Camera::default()).unwrap();
    [guard, player].into_iter().for_each(|id| scene.insert(id, CharacterController::default()).unwrap());
    let mut runtime = build(|systems| systems.add(PlayerController::default())).unwrap();
    let controls = runtime.get_mut::<Controls>().unwrap();
    (controls.walk, controls.look, controls.jump) = (Vec2::Y * 3.0, Vec2::new(90.0, 200.0), true);
    for _ in 0..2 {
        runtime.tick(&mut scene, Mode::Play);
    }
    let characters = runtime.get::<Characters>().unwrap();
    assert!(
        characters.get(player).desired_velocity.abs_diff_eq(Vec3::X * 5.0, 1e-4) && characters.get(player).jump_queued
    );
    assert_eq!((scene.transform(player).rotation.y, scene.transform(eye).rotation.x), (-90.0, 89.0));
    assert_eq!((characters.get(guard), scene.transform(guard)), (Default::default(), Transform::IDENTITY));
}

#[test]
fn a_camera_that_no_character_carries_trails_the_first_and_sets_its_heading() {
    let mut scene = Scene::new();
    let player = scene.create("Player").unwrap();
    let beside = Transform::at(Vec3::X * 4.0).with_rotation(Vec3::Y * 90.0);
    let camera = scene.create_at(Place::ROOT, "Camera", beside).unwrap();
    scene.insert(camera, Camera::default()).unwrap();
    scene.insert(player, CharacterController::default()).unwrap();
    let mut runtime = build(|systems| systems.add(PlayerController::default())).unwrap();
    runtime.get_mut::<Controls>().unwrap().walk = Vec2::Y;
    runtime.tick(&mut scene, Mode::Play);
    assert!(runtime.get::<Characters>().unwrap().get(player).desired_velocity.abs_diff_eq(Vec3::X * -5.0, 1e-4));
    assert_eq!(scene.transform(camera), beside);

    scene.set_transform(player, Transform::at(Vec3::Y)).unwrap();
    runtime.get_mut::<Controls>().unwrap().look = Vec2::new(90.0, -30.0);
    runtime.tick(&mut scene, Mode::Play);
    let Transform { position, rotation, .. } = scene.transform(camera);
    assert!(position.abs_diff_eq(Vec3::new(0.0, 1.0, 4.0), 1e-4), "{position}");
    assert!(rotation.abs_diff_eq(Vec3::X * -30.0, 0.05), "{rotation}");
}

#[test]
fn an_entity_has_its_actor_in_play_for_as_long_as_it_has_the_component() {
    struct Flicker(f32, Arc<Mutex<Vec<String>>>);
    impl Actor for Flicker {
        fn create(&mut self, entity: EntityMut<'_>) {
            self.1.lock().unwrap().push(format!("+{} {}", entity.read().name(), self.0));
        }

        fn destroy(&mut self, entity: Entity<'_>) {
            self.1.lock().unwrap().push(format!("-{}", entity.name()));
        }
    }
    let (mut scene, calls) = (Scene::new(), Arc::<Mutex<Vec<String>>>::default());
    let [early, late] = ["Early", "Late"].map(|name| scene.create(name).unwrap());
    let mut light = PointLight::default();
    light.range = 3.0;
    scene.insert(early, light).unwrap();
    let log = Arc::clone(&calls);
    let mut runtime =
        build(|systems| systems.add_actor(move |light: &PointLight| Flicker(light.range, log.clone()))).unwrap();
    let mut tick = |scene: &mut Scene, mode| {
        runtime.tick(scene, mode);
        let changes = scene.take_changes();
        runtime.observe(scene, &changes);
        std::mem::take(&mut *calls.lock().unwrap())
    };
    assert_eq!(tick(&mut scene, Mode::Edit), [""; 0]);
    assert_eq!(tick(&mut scene, Mode::Play), ["+Early 3"]);
    scene.insert(late, light).unwrap();
    scene.insert(early, Camera::default()).unwrap();
    assert_eq!(tick(&mut scene, Mode::Play), ["+Late 3"]);
    scene.remove::<PointLight>(early);
    assert_eq!(tick(&mut scene, Mode::Play), ["-Early"]);
    scene.detach_actors();
    assert_eq!(tick(&mut scene, Mode::Play), ["-Late"]);
}

#[test]
fn the_systems_of_one_wave_run_at_the_same_time() {
    let barrier = Arc::new(std::sync::Barrier::new(2));
    let (first, second, met) = (barrier.clone(), barrier, Arc::new(AtomicUsize::new(0)));
    let count = met.clone();
    let mut runtime = build(|systems| {
        systems.add(rule::<0>(gameplay(), move |_| _ = first.wait()));
        systems.add(rule::<1>(gameplay(), move |_| {
            second.wait();
            count.fetch_add(1, Ordering::Relaxed);
        }))
    })
    .unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    pool.install(|| runtime.tick(&mut Scene::new(), Mode::Play));
    assert_eq!(met.load(Ordering::Relaxed), 1);
}

#[test]
fn thousands_of_poses_each_reach_their_own_entity() {
    let mut scene = Scene::new();
    let parents = [1.0, 2.0].map(|x| scene.create_at(Place::ROOT, "Parent", Transform::at(Vec3::X * x)).unwrap());
    let pose =
        |index: usize| WorldPose { position: Vec3::Y * index as f32, rotation: Quat::from_rotation_x(index as f32) };
    let child =
        |index: usize| scene.create_at(Place::under(parents[index / 700 % 2]), "Child", Transform::IDENTITY).unwrap();
    let wanted: Vec<_> = (0..2000).map(child).zip((0..).map(pose)).collect();
    let given = wanted.clone();
    let poser = rule::<0>(gameplay().writes::<Transform>(), move |tick| {
        given.iter().for_each(|&(id, pose)| tick.set_world_pose(id, pose))
    });
    build(|systems| systems.add(poser)).unwrap().tick(&mut scene, Mode::Play);
    assert!(wanted.iter().all(|(id, pose)| scene.world(*id).abs_diff_eq(pose.matrix(), 1e-4)));
}

#[test]
fn a_system_spawns_a_prefab() {
    let mut arrow = Scene::new();
    let shaft = arrow.create("Arrow").unwrap();
    arrow.create_at(Place::under(shaft), "Tip", Transform::at(Vec3::Z)).unwrap();
    let mut scene = Scene::new();
    let prefab = scene.set_prefab("arrow.scene.ron".as_ref(), maquette_scene::file::Document::of(&arrow)).unwrap();

    let archer = rule::<0>(gameplay(), move |tick| {
        tick.commands().instantiate(prefab, Default::default(), Transform::at(Vec3::X));
    });
    let mut runtime = build(|systems| systems.add(archer)).unwrap();
    runtime.tick(&mut scene, Mode::Play);
    runtime.tick(&mut scene, Mode::Play);
    scene.propagate();
    assert!(scene.entities().map(|id| scene.name(id)).eq(["Arrow", "Tip", "Arrow", "Tip"]));
    assert_eq!(Vec3::from(scene.world(scene.entities().last().unwrap()).translation), Vec3::X + Vec3::Z);
}
