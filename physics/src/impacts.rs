//! Stops a bullet at the wall that it has hit.
//!
//! Rapier's sweep leaves a fast ball just inside what it meets, and a contact that overlaps is soft. A bullet would keep
//! enough of its speed to come out on the other side. A contact with a gap is rigid, so a bullet's are given one.

use rapier3d::prelude::{ActiveHooks, ContactModificationContext, PhysicsWorld, RigidBodyHandle};

/// In metres a second.
const BULLET_SPEED: f32 = 100.0;
const GAP: f32 = 1e-4;

/// Has rapier ask about the contacts of each body that has become a bullet.
pub(crate) fn watch_bullets(world: &mut PhysicsWorld) {
    let mut colliders = Vec::new();
    for (_, body) in world.active_bodies() {
        if body.is_dynamic() && body.linvel().length() > BULLET_SPEED {
            colliders.extend_from_slice(body.colliders());
        }
    }
    for handle in colliders {
        if world.colliders[handle].active_hooks().is_empty() {
            world.colliders[handle].set_active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
        }
    }
}

pub(crate) fn stiffen(context: &mut ContactModificationContext) {
    let velocity = |body: Option<RigidBodyHandle>| body.map(|body| context.bodies[body].linvel()).unwrap_or_default();
    let closing = velocity(context.rigid_body1) - velocity(context.rigid_body2);
    if let Some(manifold) = context.rigid_mut().filter(|manifold| closing.dot(*manifold.normal) > BULLET_SPEED) {
        for contact in manifold.solver_contacts.iter_mut() {
            contact.dist = contact.dist.max(GAP);
        }
    }
}
