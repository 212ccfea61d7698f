//! A prefab that has been measured, so that many instances of it can be set down without looking at any.

use glam::{DQuat, Vec3, Vec3Swizzles};
use maquette_assets::{Aabb, Hold};
use maquette_history::Operation;
use maquette_scene::{EntityId, Scene, SceneError, SceneRead, Subtrees, Transform, Uuid};

use crate::edit::landing::tidy;
use crate::edit::numbering::Numbering;
use crate::{EditorSession, SessionError};

#[derive(Clone)]
pub(crate) struct Piece {
    pub prefab: Hold,
    /// One instance at the origin, in its stored form.
    instance: Subtrees,
    /// Of what that draws, or else just the origin.
    pub bounds: Aabb,
    /// How many entities an instance has.
    pub size: usize,
}

impl Piece {
    pub fn name(&self) -> &str {
        self.instance.row(0).name
    }

    /// How far it reaches from its origin, along the ground.
    pub fn radius(&self) -> f32 {
        self.bounds.min.abs().max(self.bounds.max.abs()).xz().max_element()
    }

    /// The pose of an instance that is resized, turned by `yaw` degrees about its own vertical, and then tilted.
    pub fn pose(&self, position: Vec3, tilt: DQuat, yaw: f32, factor: f32) -> Transform {
        let own = self.instance.row(0).transform;
        let mut pose = Transform { position: tidy(position), rotation: Vec3::Y * yaw + 0.0, scale: own.scale * factor };
        if tilt != DQuat::IDENTITY || own.rotation != Vec3::ZERO {
            let turn = tilt * DQuat::from_rotation_y(f64::from(yaw).to_radians()) * own.quat().as_dquat();
            pose.rotation = tidy(pose.with_quat(turn.as_quat()).rotation);
        }
        pose
    }
}

/// New roots, each an instance of a piece at a pose in the world. With no `numbering` they have the piece's name.
pub(crate) fn instances<'a>(
    scene: &Scene,
    placed: impl IntoIterator<Item = (&'a Piece, Transform)>,
    mut numbering: Option<&mut Numbering>,
) -> Result<Subtrees, SceneError> {
    let mut record = Subtrees::new();
    for (piece, pose) in placed {
        let name = numbering.as_mut().map(|numbering| numbering.for_root(scene, piece.name()));
        let mut row = piece.instance.row(0).at(pose);
        row.uuid = Uuid::new_v4();
        row.name = name.as_deref().unwrap_or(row.name);
        let added = record.push(row)?;
        for link in piece.instance.components(0) {
            record.insert(added, link.clone());
        }
    }
    Ok(record)
}

impl EditorSession {
    /// Measures a prefab by adding an instance and taking it back. No transaction may be open.
    pub(crate) fn measure_piece(&mut self, prefab: Hold) -> Result<Piece, SessionError> {
        let mut instance = self.new_instance(prefab.id(), true)?;
        let mut own = Transform { position: Vec3::ZERO, ..instance.row(0).transform };
        // Which way it faced when it was made a prefab says nothing of where it goes now. A tilt is part of its look.
        if own.rotation.z == 0.0 {
            own.rotation.y = 0.0;
        }
        instance.set_transform(0, own)?;
        let mut adding = Operation::Add(instance.clone());
        self.localize(&mut adding);

        self.document.begin()?;
        let added = self.document.preview(adding);
        self.document.scene_mut().propagate();
        let measured = self.scene().find(instance.row(0).uuid).map(|root| {
            let bounds = self.drawn_bounds(root).unwrap_or(Aabb::around([Vec3::ZERO]));
            (Aabb { min: tidy(bounds.min), max: tidy(bounds.max) }, self.scene().subtree(root).count())
        });
        self.document.cancel();
        self.propagate();
        added?;
        let (bounds, size) = measured.expect("it was added");
        Ok(Piece { prefab, instance, bounds, size })
    }

    /// The roots of the instances that have their origin in a box, or a mesh whose bounds touch it.
    pub(crate) fn instances_within(&mut self, bounds: Aabb) -> Vec<EntityId> {
        let scene = self.document.scene();
        let slots = self.followers.surfaces_mut().slots_within(scene, bounds);
        let mut roots = Vec::from_iter(slots.into_iter().filter_map(|slot| scene.instance_of(scene.entity_at(slot)?)));
        roots.sort_unstable();
        roots.dedup();
        roots
    }

    /// Whether an eraser may take an entity.
    pub(crate) fn is_erasable(&self, id: EntityId) -> bool {
        let scene = self.scene();
        self.followers.extractor().is_pickable(scene, id) && scene.fixed_root() != Some(id)
    }
}
