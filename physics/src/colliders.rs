//! Makes, tunes and places rapier's colliders, each on the body that it is part of.

use maquette_runtime::WorldPose;
use maquette_scene::components::{CharacterController, Collider, RigidBody, Shape};
use maquette_scene::{EntityId, Scene, SceneRead};
use rapier3d::prelude::{
    ActiveCollisionTypes, ActiveEvents, CoefficientCombineRule, ColliderBuilder, ColliderHandle, Group,
    InteractionGroups, InteractionTestMode, Pose, RigidBodyType,
};

use crate::Physics;
use crate::bodies::{PhysicsRole, SimulatedBody};
use crate::geometry::{ShapeFingerprint, to_rapier};
use crate::membership::Owners;
use crate::shapes::Unbuilt;

/// An entity's collider, as rapier has it.
pub(crate) struct Piece {
    pub handle: ColliderHandle,
    pub fingerprint: ShapeFingerprint,
    /// Its body, with the values that it was last tuned to.
    body: SimulatedBody,
    frame_from_shape: Pose,
}

impl Physics {
    /// Gives a tracked entity the collider that it should have, if any. Its body is in step already.
    pub(crate) fn sync_collider(&mut self, scene: &Scene, id: EntityId) {
        let tracked = self.tracker.get_mut(id).expect("it is tracked");
        let is_wanted = (tracked.was_active || self.builds_hidden) && tracked.body_fault.is_none();
        let head = tracked.head;
        let mut old = tracked.piece.take();
        self.awaited_shapes.remove(&id);

        let mut piece = None;
        let mut fault = None;
        if is_wanted && let (Some(&collider), Some(body)) = (scene.get::<Collider>(id), self.tracker.body(head)) {
            match self.piece_for(scene, Owners { collider: id, body: head }, collider, body, &mut old) {
                Ok(made) => piece = Some(made),
                Err(Unbuilt::Faulty(reason)) => fault = Some(reason),
                Err(Unbuilt::Deferred(shape)) => _ = self.awaited_shapes.insert(id, shape),
            }
        }
        if let Some(old) = old {
            self.remove_piece(&old);
        }
        let tracked = self.tracker.get_mut(id).expect("it is tracked");
        tracked.piece = piece;
        tracked.collider_fault = fault;
    }

    /// It takes `old` if that will do.
    fn piece_for(
        &mut self,
        scene: &Scene,
        owners: Owners,
        mut collider: Collider,
        body: SimulatedBody,
        old: &mut Option<Piece>,
    ) -> Result<Piece, Unbuilt> {
        let id = owners.collider;
        if let (RigidBodyType::Dynamic, Shape::Mesh { mesh }) = (body.role.body_type(), collider.shape) {
            collider.shape = Shape::Hull { mesh };
        }
        // A child's shape is made in a frame of its own, so that moving it within the body keeps the shape.
        let body_pose = body.role.pose(scene, owners.body);
        let (frame, body_from_frame) = if id == owners.body {
            (body_pose, Pose::IDENTITY)
        } else {
            let frame = WorldPose::of_matrix(scene.world(id));
            (frame, to_rapier(body_pose).inv_mul(&to_rapier(frame)))
        };
        let shape_owners = &mut self.tracker.shape_owners;
        let fingerprint = ShapeFingerprint::of(scene, id, collider, frame, |part| {
            if part == id || !scene.has::<Collider>(part) {
                shape_owners.insert(part.slot(), id.slot());
            }
        });

        let will_do = |old: &mut Piece| old.body.handle == body.handle && old.fingerprint.matches(&fingerprint);
        if let Some(kept) = old.take_if(will_do) {
            self.shift(kept.handle, body_from_frame * kept.frame_from_shape);
            if kept.body.role != body.role || self.layers_changed {
                self.tune_collider(kept.handle, body.role);
            }
            return Ok(Piece { body, ..kept });
        }

        let (shape, frame_from_shape) = self.shapes.build(&fingerprint)?;
        let builder = ColliderBuilder::new(shape)
            .position(body_from_frame * frame_from_shape)
            .user_data(owners.user_data())
            .density(0.0)
            .active_events(ActiveEvents::COLLISION_EVENTS)
            .friction_combine_rule(CoefficientCombineRule::GeometricMean)
            .restitution_combine_rule(CoefficientCombineRule::Max);
        let handle = self.world.insert_collider(builder, Some(body.handle));
        self.world.bodies[body.handle].wake_up(true);
        self.statistics.bodies_built += 1;
        self.tune_collider(handle, body.role);
        self.follow_body(handle);
        Ok(Piece { handle, fingerprint, body, frame_from_shape })
    }

    /// Moves a collider within its body, unless it is there but for rounding.
    fn shift(&mut self, handle: ColliderHandle, body_from_shape: Pose) {
        let collider = &self.world.colliders[handle];
        let present = collider.position_wrt_parent().expect("each collider has a body");
        // It comes from two world positions, which are the coarser the farther they are from the origin.
        let rounding = 1e-6 * collider.translation().abs().max_element().max(10.0);
        if present.translation.abs_diff_eq(body_from_shape.translation, rounding)
            && present.rotation.abs_diff_eq(body_from_shape.rotation, 1e-5)
        {
            return;
        }
        let body = collider.parent().expect("each collider has a body");
        self.world.bodies[body].wake_up(true);
        self.world.colliders[handle].set_position_wrt_parent(body_from_shape);
        self.follow_body(handle);
    }

    fn tune_collider(&mut self, handle: ColliderHandle, role: PhysicsRole) {
        self.seams.note(handle);
        let collider = &mut self.world.colliders[handle];
        let (PhysicsRole::Body(RigidBody { layer, .. }) | PhysicsRole::Character(CharacterController { layer, .. })) =
            role
        else {
            return collider.set_collision_groups(InteractionGroups::none());
        };
        let layer = usize::from(layer).min(self.layers.len() - 1);
        let groups = [1 << layer, self.layers[layer]].map(Group::from_bits_retain);
        collider.set_collision_groups(InteractionGroups::new(groups[0], groups[1], InteractionTestMode::And));

        // Characters are kinematic, and rapier pairs those with nothing but dynamic bodies unless it is asked to.
        let mut pairs = ActiveCollisionTypes::default();
        if !matches!(role, PhysicsRole::Body(RigidBody { is_sensor: false, .. })) {
            pairs |= ActiveCollisionTypes::KINEMATIC_FIXED | ActiveCollisionTypes::KINEMATIC_KINEMATIC;
        }
        collider.set_active_collision_types(pairs);

        if let PhysicsRole::Body(values) = role {
            collider.set_sensor(values.is_sensor);
            collider.set_friction(values.material.friction);
            collider.set_restitution(values.material.restitution);
        }
    }

    /// Puts a collider where its body has it. Queries would otherwise not find it there until after the next step.
    pub(crate) fn follow_body(&mut self, handle: ColliderHandle) {
        let world = &mut self.world;
        let collider = &mut world.colliders[handle];
        let body = &world.bodies[collider.parent().expect("each collider has a body")];
        let body_from_shape = *collider.position_wrt_parent().expect("each collider has a body");
        collider.set_position(*body.position() * body_from_shape);
        let bounds = collider.compute_broad_phase_aabb(&world.integration_parameters, &world.bodies);
        world.broad_phase.set_aabb(&world.integration_parameters, handle, bounds);
        self.seams.note(handle);
    }

    pub(crate) fn remove_piece(&mut self, piece: &Piece) {
        self.seams.note(piece.handle);
        self.world.remove_collider(piece.handle);
    }
}
