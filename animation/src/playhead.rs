//! One entity's place in its clip, and posing its targets there.

use foldhash::HashMap;
use glam::{Affine3A, Quat, Vec3};
use maquette_assets::{AssetId, Clip, Property};
use maquette_scene::components::Animation;
use maquette_scene::{EntityId, Scene, SceneRead};

use crate::deformed::Deformed;
use crate::sample::sample;

/// Where an entity is in its clip.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Playhead {
    /// The clip: the one in the entity's component, unless another was [chosen](crate::Animator::choose).
    pub clip: AssetId,
    /// Seconds from the start of the clip.
    pub time: f32,
    /// Whether [`Animator::advance`](crate::Animator::advance) moves it.
    pub running: bool,
}

impl Playhead {
    /// A clip that does not loop stops at its end, which is its start if it runs backwards.
    pub(crate) fn advance(&mut self, seconds: f32, animation: &Animation, duration: f32) {
        let step = seconds * animation.speed;
        let time = self.time + step;
        if !time.is_finite() || duration <= 0.0 {
            (self.time, self.running) = (0.0, false);
        } else if animation.looping {
            self.time = time.rem_euclid(duration);
        } else {
            self.time = time.clamp(0.0, duration);
            self.running &= if step < 0.0 { time > 0.0 } else { time < duration };
        }
    }
}

/// A playhead, and what it has posed.
#[derive(Default)]
pub(crate) struct ClipPlayer {
    pub playhead: Playhead,
    /// The component's clip as last seen. When that changes, the playhead moves to it.
    pub saved_clip: Option<AssetId>,
    /// Each entity that the clip moves, with the indices of its channels.
    pub targets: Vec<(EntityId, Vec<usize>)>,
    pub is_bound: bool,
    pub is_posed: bool,
}

impl ClipPlayer {
    /// Finds the entities that the clip moves; `None` if there is nothing left to play.
    pub fn bind(&mut self, scene: &Scene, id: EntityId) -> Option<()> {
        let animation = scene.get::<Animation>(id)?;
        if std::mem::replace(&mut self.saved_clip, animation.clip) != animation.clip {
            (self.playhead.clip, self.playhead.time) = (animation.clip?, 0.0);
        }
        let clip = scene.assets().clip(self.playhead.clip)?;
        let named: HashMap<_, _> = animation.targets.iter().map(|binding| (&binding.node, binding.entity.0)).collect();
        let mut targets = HashMap::<_, Vec<_>>::default();
        for (index, channel) in clip.channels.iter().enumerate() {
            if let Some(entity) = named.get(&channel.node).and_then(|uuid| scene.find(*uuid)) {
                targets.entry(entity).or_default().push(index);
            }
        }
        (self.targets, self.is_bound, self.is_posed) = (targets.into_iter().collect(), true, false);
        Some(())
    }

    /// What no channel sets comes from the entity's own transform.
    pub fn pose(
        &self,
        scene: &Scene,
        clip: &Clip,
        deformed: &mut Deformed,
        mut set_pose: impl FnMut(EntityId, Option<Affine3A>),
    ) {
        let mut value = Vec::new();
        for (entity, channels) in &self.targets {
            if !scene.is_alive(*entity) {
                continue;
            }
            let (mut position, mut rotation, mut scale) = (None, None, None);
            for channel in channels.iter().filter_map(|&index| clip.channels.get(index)) {
                sample(channel, self.playhead.time, &mut value);
                match (channel.property, value.len()) {
                    (Property::Translation, 3) => position = Some(Vec3::from_slice(&value)),
                    (Property::Rotation, 4) => rotation = Some(Quat::from_slice(&value)),
                    (Property::Scale, 3) => scale = Some(Vec3::from_slice(&value)),
                    (Property::Weights, _) => deformed.play_weights(*entity, Some(&value)),
                    _ => {}
                }
            }
            let own = scene.transform(*entity);
            let pose = (position.is_some() || rotation.is_some() || scale.is_some()).then(|| {
                let rotation = rotation.unwrap_or_else(|| own.quat());
                Affine3A::from_scale_rotation_translation(
                    scale.unwrap_or(own.scale),
                    rotation,
                    position.unwrap_or(own.position),
                )
            });
            set_pose(*entity, pose.filter(Affine3A::is_finite));
        }
    }
}
