//! Setting things down: a model that follows the pointer and is placed by each click.
//!
//! The model under the pointer is a *ghost*: real entities in an open transaction, so that it is lit and shadowed as it
//! will be. A click commits it. Anything else that wants to edit lifts it first, and the next update puts it back.

use std::path::{Path, PathBuf};

use glam::{Quat, Vec2, Vec3};
use maquette_assets::Aabb;
use maquette_history::Operation;
use maquette_interchange::Model;
use maquette_scene::{EntityId, SceneRead, Transform, Uuid};
use maquette_viewport::Ray;

use crate::surfaces::Contact;
use crate::tasks::aside::Pass;
use crate::{EditorSession, Input, Modifiers, SessionError, TaskKind};

/// A surface that is steeper than about 60° is a wall: things hang on it rather than stand.
const LEAST_FLOOR_NORMAL: f32 = 0.5;
/// With snapping on, a height this near a step goes to it. Kits sink their floor tiles and stand their walls that way.
const HEIGHT_SNAP_METRES: f32 = 0.15;

impl Contact {
    fn is_wall(self) -> bool {
        self.normal.y.abs() < LEAST_FLOOR_NORMAL
    }

    /// The way in which things stand off the surface: level from a wall, and straight up or down from the rest.
    pub(crate) fn outwards(self) -> Vec3 {
        if self.is_wall() { self.normal.with_y(0.0).normalize() } else { Vec3::Y * self.normal.y.signum() }
    }
}

pub(crate) struct Placing {
    path: PathBuf,
    /// `None` while it loads.
    model: Option<Model>,
    /// Clicks that wait for the model.
    clicks: Vec<Ray>,
    /// It ends once those are done.
    is_ending: bool,
    pointer: Option<Vec2>,
    yaw: f32,
    random_yaw: f32,
    ghost: Option<Ghost>,
    last_placed: Option<Uuid>,
}

struct Ghost {
    root: Uuid,
    /// In its root's space.
    bounds: Aabb,
    shown_at: Option<Transform>,
}

impl EditorSession {
    /// Starts placing a glTF model, which is read by a [task](Self::task). Until [`stop_placing`](Self::stop_placing)
    /// or Escape it follows the pointer, R turns it, and each click adds a copy as a group and as one undo step.
    pub fn start_placing(&mut self, path: &Path) {
        self.cancel_gesture();
        self.end_hover();
        self.pointer.is_over = false;
        self.placing = Some(Placing {
            path: path.to_owned(),
            model: None,
            clicks: Vec::new(),
            is_ending: false,
            pointer: None,
            yaw: 0.0,
            random_yaw: random_yaw(),
            ghost: None,
            last_placed: None,
        });
        self.measure_surfaces_ahead();
        let source = path.to_owned();
        self.spawn(TaskKind::Load, ("Loading", path), move |progress| {
            let model = Model::load(&source, progress)?;
            Ok(move |session: &mut Self| {
                if let Some(placing) =
                    session.placing.as_mut().filter(|placing| placing.path == source && placing.model.is_none())
                {
                    let warnings = model.file().warnings().to_vec();
                    placing.model = Some(model);
                    // The gizmo would only be in the way.
                    session.select(None);
                    session.warn_all(warnings);
                }
                Ok(())
            })
        });
    }

    /// The model that is being placed.
    pub fn placing(&self) -> Option<&Path> {
        self.placing.as_ref().filter(|placing| !placing.is_ending).map(|placing| placing.path.as_path())
    }

    /// Turns the model that is being placed about the vertical.
    pub fn turn_placing(&mut self, degrees: f32) {
        self.placing.iter_mut().for_each(|placing| placing.yaw += degrees);
    }

    /// Places a copy on whatever is at a window position, or else on the grid, once the model has loaded. A position
    /// outside the viewport's image is ignored.
    pub fn place_at(&mut self, at: Vec2) {
        let viewport = &self.view.viewport;
        if let Some(placing) = self.placing.as_mut().filter(|_| self.view.enabled && viewport.pixel_at(at).is_ok()) {
            placing.clicks.push(viewport.ray(at));
        }
    }

    /// Stops placing, and selects the last copy.
    pub fn stop_placing(&mut self) {
        self.placing.iter_mut().for_each(|placing| (placing.is_ending, placing.pointer) = (true, None));
        self.update_placing();
    }

    /// The point of the surface at a window position, locked or not; or else of the grid's plane, if it is there.
    /// It follows the gizmo's snapping.
    pub fn spot_at(&mut self, at: Vec2) -> Option<Vec3> {
        let ray = self.view.viewport.ray(at);
        self.lift_ghost();
        self.surfaces.refresh(&self.scene);
        let contact = self.contact(ray, |_| false).or_else(|| self.contact_with_grid(ray))?;
        Some(tidy(self.snapped_along(contact, contact.point)))
    }

    /// Offers an event to the placing tool, and says whether it was taken.
    pub(crate) fn placing_takes(&mut self, input: &Input) -> bool {
        let Some(placing) = self.placing.as_mut().filter(|placing| !placing.is_ending) else { return false };
        match input {
            Input::PointerMove(pointer) | Input::PointerUp(pointer) => placing.pointer = Some(pointer.at),
            Input::PointerDown(pointer) | Input::PointerDownAgain(pointer) => self.place_at(pointer.at),
            Input::PointerLeft | Input::CaptureLost | Input::Focus(false) => placing.pointer = None,
            Input::Key(chord) if chord.key() == "Escape" => self.stop_placing(),
            Input::Key(chord) if chord.key() == "R" && chord.modifiers() == Modifiers::NONE => placing.yaw += 90.0,
            Input::Key(chord) if chord.key() == "R" && chord.modifiers() == Modifiers::SHIFT => placing.yaw += 15.0,
            _ => return false,
        }
        true
    }

    pub(crate) fn has_ghost(&self) -> bool {
        self.placing.as_ref().is_some_and(|placing| placing.ghost.is_some())
    }

    pub(crate) fn lift_ghost(&mut self) {
        if let Some(mut placing) = self.placing.take_if(|placing| placing.ghost.is_some()) {
            self.end_ghost(&mut placing, Self::cancel);
            self.placing = Some(placing);
        }
    }

    pub(crate) fn update_placing(&mut self) {
        let Some(mut placing) = self.placing.take() else { return };
        if placing.model.is_none() {
            // With no task left, the load has failed or been cancelled.
            let is_wanted = self.task().is_some() && !(placing.is_ending && placing.clicks.is_empty());
            self.placing = is_wanted.then_some(placing);
            return;
        }
        // Clicks wait for the surfaces too.
        if self.is_in_pass(Pass::Measuring) && !placing.is_ending {
            self.placing = Some(placing);
            return;
        }
        let result = self.advance(&mut placing);
        if self.report(result).is_some() && !placing.is_ending {
            self.placing = Some(placing);
            return;
        }
        self.end_ghost(&mut placing, Self::cancel);
        if let Some(last) = placing.last_placed.and_then(|uuid| self.scene.find(uuid)) {
            self.select([last]);
        }
    }

    fn advance(&mut self, placing: &mut Placing) -> Result<(), SessionError> {
        for ray in std::mem::take(&mut placing.clicks) {
            let root = self.show_ghost(placing, ray)?;
            // With snapping on, a second click can land on the very same spot, and that copy would never be noticed.
            let pose_of = |uuid| self.scene.find(uuid).map(|id| self.scene.transform(id));
            if placing.last_placed.and_then(pose_of) == pose_of(root) {
                continue;
            }
            self.end_ghost(placing, Self::commit);
            placing.model.iter().for_each(|model| self.document.watcher.track(model.file()));
            (placing.last_placed, placing.random_yaw) = (Some(root), random_yaw());
        }
        // Tasks wait for an open transaction, so the ghost makes way for them.
        let is_free =
            self.view.enabled && self.task().is_none() && (placing.ghost.is_some() || !self.history.in_transaction());
        match placing.pointer.filter(|&at| is_free && self.view.viewport.pixel_at(at).is_ok()) {
            Some(at) => _ = self.show_ghost(placing, self.view.viewport.ray(at))?,
            None => self.end_ghost(placing, Self::cancel),
        }
        Ok(())
    }

    fn show_ghost(&mut self, placing: &mut Placing, ray: Ray) -> Result<Uuid, SessionError> {
        let ghost = match &mut placing.ghost {
            Some(ghost) => ghost,
            absent => absent.insert(self.add_ghost(placing.model.as_ref().expect("it has loaded"))?),
        };
        let root = self.scene.find(ghost.root);
        let contact = self.landing(ray, |id| Some(id) == root);
        let extra_yaw = if self.preferences.random_yaw { placing.random_yaw } else { 0.0 };
        let pose = self.resting_pose(ghost.bounds, contact, placing.yaw, extra_yaw);
        if ghost.shown_at.replace(pose) != Some(pose) {
            self.edit(|history, scene| history.preview(scene, Operation::SetTransforms(vec![(ghost.root, pose)])))?;
        }
        Ok(ghost.root)
    }

    fn add_ghost(&mut self, model: &Model) -> Result<Ghost, SessionError> {
        self.history.begin()?;
        let mut entities = model.instantiate(self.scene.assets_mut());
        let (root, flags) = (entities.row(0).uuid, entities.row(0).flags);
        entities.set_flags(0, flags.with_group(true));
        let name = self.numbered(None, entities.row(0).name);
        let label = format!("Place {name}");
        let operations = vec![Operation::Add(entities), Operation::Rename { entity: root, name }];
        self.edit(|history, scene| history.preview(scene, Operation::Batch { label, operations }))
            .inspect_err(|_| self.cancel())?;
        self.history.keep_preview();
        let bounds = self.scene.find(root).and_then(|id| self.drawn_bounds(id)).unwrap_or(Aabb::around([Vec3::ZERO]));
        Ok(Ghost { root, bounds, shown_at: None })
    }

    fn end_ghost(&mut self, placing: &mut Placing, end_transaction: fn(&mut Self)) {
        if placing.ghost.take().is_some() {
            end_transaction(self);
        }
    }

    /// Stands a box on a floor, or hangs it on a wall with its +Z side outwards.
    fn resting_pose(&self, bounds: Aabb, contact: Contact, yaw: f32, extra_yaw: f32) -> Transform {
        let (Contact { point, normal }, outwards) = (contact, contact.outwards());
        let yaw = yaw + if contact.is_wall() { normal.x.atan2(normal.z).to_degrees() } else { extra_yaw };
        let local = Quat::from_rotation_y(-yaw.to_radians()) * outwards;
        let free = point + outwards * (bounds.half_extents().dot(local.abs()) - bounds.center().dot(local));
        let position = self.snapped_along(contact, free);
        let yaw = 180.0 - (180.0 - yaw).rem_euclid(360.0);
        Transform::at(tidy(position)).with_rotation(tidy(Vec3::Y * yaw))
    }

    /// With snapping on, slides a position along a surface to the nearest step of the grid.
    pub(crate) fn snapped_along(&self, surface: Contact, position: Vec3) -> Vec3 {
        let Some(step) = self.gizmo_settings.snap.step(maquette_gizmo::Mode::Translate) else { return position };
        let world_from_grid = self.scene.grid().world_from_grid();
        let free = world_from_grid.inverse().transform_point3(position);
        let mut snapped = (free / step).round() * step;
        if surface.is_wall() {
            let slide = world_from_grid.transform_point3(snapped) - position;
            return position + slide.reject_from_normalized(surface.outwards());
        }
        if (snapped.y - free.y).abs() > HEIGHT_SNAP_METRES {
            snapped.y = free.y;
        }
        world_from_grid.transform_point3(snapped)
    }

    /// Where something lands that is set down along a ray: on a surface, on the grid, or failing both in mid-air.
    pub(crate) fn landing(&mut self, ray: Ray, is_moving: impl Fn(EntityId) -> bool) -> Contact {
        self.surfaces.refresh(&self.scene);
        let in_the_air = Contact { point: ray.at(self.view.controller.distance()), normal: Vec3::Y };
        self.contact(ray, is_moving).or_else(|| self.contact_with_grid(ray)).unwrap_or(in_the_air)
    }

    pub(crate) fn contact_with_grid(&self, ray: Ray) -> Option<Contact> {
        let world_from_grid = self.scene.grid().world_from_grid();
        let normal = Vec3::from(world_from_grid.y_axis);
        ray.hit_plane(world_from_grid.translation.into(), normal)
            .map(|distance| Contact { point: ray.at(distance), normal })
    }

    /// The first surface that is shown along a ray, apart from the subtrees that are being moved.
    pub(crate) fn contact(&self, ray: Ray, is_moving: impl Fn(EntityId) -> bool) -> Option<Contact> {
        let scene = &self.scene;
        let is_solid =
            |id| self.extractor.is_shown(scene, id) && !is_moving(id) && !scene.ancestors(id).any(&is_moving);
        self.surfaces.cast(scene, &self.triangles, ray, is_solid)
    }
}

fn random_yaw() -> f32 {
    fastrand::u32(..360) as f32
}

/// To a tenth of a millimetre, so that the inspector and the file show 2 rather than 1.9999998.
pub(crate) fn tidy(value: Vec3) -> Vec3 {
    ((value.as_dvec3() * 1e4).round() / 1e4).as_vec3() + 0.0
}
