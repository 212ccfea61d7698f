//! Walking, jumping and looking about, for a level that has no game code yet.

use glam::{Quat, Vec2, Vec3};
use maquette_scene::components::{Camera, CharacterController};
use maquette_scene::{Component, EntityId, Scene, SceneRead, Transform};

use crate::{Access, Characters, Stage, System, WorldPose, WorldTick};

/// How far the view tilts up and down, in degrees.
const MAX_PITCH: f32 = 89.0;

/// The resource that holds the player's input. The host fills it; a step uses up `look` and `jump`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Controls {
    /// To the right and forward, each from −1 to 1.
    pub walk: Vec2,
    /// Degrees to turn to the right and to tilt up.
    pub look: Vec2,
    /// Whether to jump.
    pub jump: bool,
}

/// A character that the [`Controls`] steer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player {
    /// The entity with the [`CharacterController`].
    pub character: EntityId,
    /// The camera that it is seen through.
    pub camera: Option<EntityId>,
}

/// Steers the [players](Self::players) by the [`Controls`].
#[derive(Clone, Debug, Default)]
pub struct PlayerController {
    /// The character that a camera trails, and where it was at the last step.
    trailed: Option<(EntityId, Vec3)>,
}

impl PlayerController {
    /// The active characters that carry a camera, in document order. If none does, all are players, and the scene's
    /// first camera trails the first of them.
    pub fn players(scene: &Scene) -> Vec<Player> {
        let is_camera = |&id: &EntityId| scene.inherited_flags(id).active && scene.has::<Camera>(id);
        let player = |character| Player { character, camera: scene.subtree(character).find(is_camera) };
        let mut players: Vec<_> = active::<CharacterController>(scene).into_iter().map(player).collect();
        if players.iter().any(|player| player.camera.is_some()) {
            players.retain(|player| player.camera.is_some());
        } else if let Some(first) = players.first_mut() {
            let is_free = |&camera: &EntityId| !scene.is_descendant_of(first.character, camera);
            first.camera = active::<Camera>(scene).into_iter().find(is_free);
        }
        players
    }

    /// Moves a camera that the character does not carry along with it, and swings it round it.
    fn trail(&mut self, tick: &mut WorldTick<'_>, character: EntityId, camera: EntityId, turn: Quat, tilt: f32) {
        let (now, pose) = (WorldPose::of(tick.scene(), character).position, WorldPose::of(tick.scene(), camera));
        let before =
            self.trailed.replace((character, now)).filter(|(id, _)| *id == character).map_or(now, |(_, at)| at);
        if before != now || turn != Quat::IDENTITY || tilt != 0.0 {
            let pitch = (pose.rotation * Vec3::NEG_Z).y.clamp(-1.0, 1.0).asin().to_degrees();
            let tilt = Quat::from_rotation_x(((pitch + tilt).clamp(-MAX_PITCH, MAX_PITCH) - pitch).to_radians());
            let position = now + turn * (pose.position - before);
            tick.set_world_pose(camera, WorldPose { position, rotation: turn * pose.rotation * tilt });
        }
    }
}

/// The active entities that have a `T`, in document order.
fn active<T: Component>(scene: &Scene) -> Vec<EntityId> {
    let mut found = Vec::new();
    scene.for_each::<T>(|id, _| found.extend(scene.inherited_flags(id).active.then_some(id)));
    scene.sort_document_order(&mut found);
    found
}

/// The level direction in which something faces, even if it looks straight down.
fn heading(rotation: Quat) -> Vec3 {
    Vec3::Y.cross(rotation * Vec3::X).normalize_or(Vec3::NEG_Z)
}

impl System for PlayerController {
    fn access(&self) -> Access {
        let access = Access::new(Stage::Input).reads::<CharacterController>().reads::<Camera>();
        access.writes::<Transform>().writes::<Controls>().writes::<Characters>()
    }

    fn tick(&mut self, tick: &mut WorldTick<'_>) {
        let (Some(mut controls), Some(mut characters)) = (tick.write::<Controls>(), tick.write::<Characters>()) else {
            return;
        };
        let finite = |input: Vec2| if input.is_finite() { input } else { Vec2::ZERO };
        let (walk, look) = (finite(controls.walk).clamp_length_max(1.0), finite(std::mem::take(&mut controls.look)));
        let (jump, scene) = (std::mem::take(&mut controls.jump), tick.scene());
        let turn = Quat::from_rotation_y(-look.x.to_radians());
        for Player { character, camera } in Self::players(scene) {
            if look.x != 0.0 {
                let pose = WorldPose::of(scene, character);
                tick.set_world_pose(character, WorldPose { rotation: turn * pose.rotation, ..pose });
            }
            // A camera on the character itself can't tilt without tilting the capsule.
            match camera.filter(|&camera| camera != character) {
                Some(camera) if !scene.is_descendant_of(camera, character) => {
                    self.trail(tick, character, camera, turn, look.y)
                }
                Some(camera) if look.y != 0.0 => {
                    let mut transform = scene.transform(camera);
                    transform.rotation.x = (transform.rotation.x + look.y).clamp(-MAX_PITCH, MAX_PITCH);
                    tick.set_transform(camera, transform);
                }
                _ => {}
            }
            let forward = heading(turn * WorldPose::of(scene, camera.unwrap_or(character)).rotation);
            let speed = scene.get::<CharacterController>(character).map_or(0.0, |settings| settings.move_speed);
            let motion = characters.get_mut(character);
            motion.desired_velocity = (forward.cross(Vec3::Y) * walk.x + forward * walk.y) * speed;
            motion.jump_queued |= jump;
        }
    }
}
