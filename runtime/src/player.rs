//! First-person controls for a level that has no game code yet.

use glam::{Quat, Vec2, Vec3};
use maquette_scene::components::{Camera, CharacterController};
use maquette_scene::{EntityId, Scene, SceneRead, Transform};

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

/// Steers the players by the [`Controls`]. They are the active characters that carry a camera, or all if none does.
#[derive(Clone, Copy, Debug, Default)]
pub struct PlayerController;

impl PlayerController {
    /// Each player, in document order, with the first camera that it carries.
    pub fn players(scene: &Scene) -> Vec<(EntityId, Option<EntityId>)> {
        let is_active = |id: &EntityId| scene.inherited_flags(*id).active;
        let mut characters = Vec::new();
        scene.for_each::<CharacterController>(|id, _| characters.extend(Some(id).filter(is_active)));
        scene.sort_document_order(&mut characters);
        let camera = |character| scene.subtree(character).filter(is_active).find(|&id| scene.has::<Camera>(id));
        let mut players: Vec<_> = characters.into_iter().map(|character| (character, camera(character))).collect();
        if players.iter().any(|(_, camera)| camera.is_some()) {
            players.retain(|(_, camera)| camera.is_some());
        }
        players
    }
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
        for (player, camera) in Self::players(scene) {
            let mut pose = WorldPose::of(scene, player);
            if look.x != 0.0 {
                pose.rotation = Quat::from_rotation_y(-look.x.to_radians()) * pose.rotation;
                tick.set_world_pose(player, pose);
            }
            // A camera on the character itself can't tilt without tilting the capsule.
            if let Some(camera) = camera.filter(|&camera| camera != player && look.y != 0.0) {
                let mut transform = scene.transform(camera);
                transform.rotation.x = (transform.rotation.x + look.y).clamp(-MAX_PITCH, MAX_PITCH);
                tick.set_transform(camera, transform);
            }
            let forward = (pose.rotation * Vec3::NEG_Z).with_y(0.0).normalize_or(Vec3::NEG_Z);
            let speed = scene.get::<CharacterController>(player).map_or(0.0, |character| character.move_speed);
            let motion = characters.get_mut(player);
            motion.desired_velocity = (forward.cross(Vec3::Y) * walk.x + forward * walk.y) * speed;
            motion.jump_queued |= jump;
        }
    }
}
