//! The kinds of entity that a menu or a script can make.

use glam::Vec3;
use maquette_assets::Primitive;
use maquette_history::Operation;
use maquette_scene::components::{
    Brush, Camera, CharacterController, Collider, DirectionalLight, MeshRenderer, PointLight, Shape, SpotLight,
};
use maquette_scene::{
    Anchor, Component, ComponentValue, EntityId, Flags, Place, Row, Scene, SceneRead, Subtrees, Transform, Uuid,
    sanitize_name,
};
use maquette_viewport::Ray;

use crate::{EditorSession, SessionError, SurfacePoint};

/// A new player's measures, in metres.
const PLAYER_HEIGHT: f32 = 1.8;
const PLAYER_RADIUS: f32 = 0.3;
/// Above its middle, and so 1.65 m above its feet.
const EYE_LEVEL: f32 = 0.75;
/// Kits are often chunkier than life, with stairs that rise half a metre.
const PLAYER_STEP: f32 = 0.55;

/// What a new entity starts as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Nothing but a transform.
    #[default]
    Empty,
    /// A built-in mesh.
    Mesh(Primitive),
    /// A camera.
    Camera,
    /// A sun.
    DirectionalLight,
    /// A point light.
    PointLight,
    /// A spot light.
    SpotLight,
    /// A character of a person's size that walks in Play, with a body and a camera as its children.
    Player,
}

/// Whether a new point or spot light casts shadows. Those from a menu do.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LampShadows {
    Off,
    On,
}

impl Kind {
    /// Every kind, in the order of the menu.
    pub fn all() -> impl Iterator<Item = Self> {
        let others = [Self::Camera, Self::DirectionalLight, Self::PointLight, Self::SpotLight, Self::Player];
        [Self::Empty].into_iter().chain(Primitive::ALL.iter().copied().map(Self::Mesh)).chain(others)
    }

    /// Its name for people.
    pub fn label(self) -> &'static str {
        match self {
            Self::Empty => "Empty",
            Self::Mesh(primitive) => primitive.name(),
            Self::Camera => "Camera",
            Self::DirectionalLight => "Directional Light",
            Self::PointLight => "Point Light",
            Self::SpotLight => "Spot Light",
            Self::Player => "Player",
        }
    }

    /// Its name for scripts, such as `point_light`.
    pub fn id(self) -> String {
        self.label().to_lowercase().replace(' ', "_")
    }

    /// The operation that makes one.
    pub fn operation(self, name: impl Into<String>, at: Anchor, transform: Transform) -> Operation {
        self.operation_with(name, at, transform, LampShadows::Off, 1.0)
    }

    /// `gain` multiplies a light's intensity.
    fn operation_with(
        self,
        name: impl Into<String>,
        at: Anchor,
        transform: Transform,
        shadows: LampShadows,
        gain: f32,
    ) -> Operation {
        let components = match self {
            Self::Empty => Vec::new(),
            Self::Mesh(primitive) => only(MeshRenderer::new(primitive.id())),
            Self::Camera => only(Camera::default()),
            Self::DirectionalLight => {
                let mut light = DirectionalLight::default();
                light.intensity *= gain;
                only(light)
            }
            Self::PointLight => {
                let mut light = PointLight::default();
                light.intensity *= gain;
                light.cast_shadows = shadows == LampShadows::On;
                only(light)
            }
            Self::SpotLight => {
                let mut light = SpotLight::default();
                light.intensity *= gain;
                light.cast_shadows = shadows == LampShadows::On;
                only(light)
            }
            Self::Player => return new_player(name.into(), at, transform),
        };
        Operation::create_at(at, name, transform, components)
    }

    /// The operation that makes one after a parent's other children. A character is seen through its first camera, so
    /// a new one goes before them; and if it is given no position, at the eyes.
    pub fn operation_under(
        self,
        scene: &Scene,
        parent: Option<Uuid>,
        name: impl Into<String>,
        transform: Transform,
    ) -> Operation {
        let (at, transform) = self.place_under(scene, parent, transform);
        self.operation(name, at, transform)
    }

    fn place_under(self, scene: &Scene, parent: Option<Uuid>, mut transform: Transform) -> (Anchor, Transform) {
        let mut at = Anchor { parent, before: None };
        let character = parent.and_then(|uuid| scene.find(uuid)).filter(|&id| scene.has::<CharacterController>(id));
        if let (Self::Camera, Some(character)) = (self, character) {
            at = scene.anchor(Place { parent: Some(character), before: scene.first_child(Some(character)) });
            if transform.position == Vec3::ZERO {
                transform.position = eyes_of(scene.get(character));
            }
        }
        (at, transform)
    }

    /// A pose at `spot` in which it is of use at once: a mesh stands on the spot, and a light shines on it.
    fn posed_at(self, spot: Vec3, session: &EditorSession) -> Transform {
        let above = |metres: f32| Transform::at(spot + Vec3::Y * metres);
        match self {
            Self::Empty => above(0.0),
            Self::Mesh(primitive) => {
                above(-session.document.scene().assets().mesh_or_placeholder(primitive.id()).bounds().min.y)
            }
            Self::Camera => Transform::IDENTITY.split(session.world_from_view()).transform,
            Self::DirectionalLight => above(4.0).with_rotation(Vec3::new(-50.0, -35.0, 0.0)),
            Self::PointLight => above(2.5),
            Self::Player => above(PLAYER_HEIGHT / 2.0 + CharacterController::default().padding),
            Self::SpotLight => above(4.0).with_rotation(Vec3::new(-90.0, 0.0, 0.0)),
        }
    }
}

fn value(component: impl Component) -> ComponentValue {
    ComponentValue::new(component).expect("built-in defaults are valid")
}

fn only(component: impl Component) -> Vec<ComponentValue> {
    vec![value(component)]
}

/// Its mesh is a child, so that the player itself, and all that it is given to carry, need no uneven scale.
fn new_player(name: String, at: Anchor, transform: Transform) -> Operation {
    let mut collider = Collider::default();
    collider.shape = Shape::Capsule { radius: PLAYER_RADIUS, half_height: PLAYER_HEIGHT / 2.0 - PLAYER_RADIUS };
    let mut walk = CharacterController::default();
    walk.step_height = PLAYER_STEP;
    let mut lens = Camera::default();
    lens.fov = 65.0;
    // The built-in capsule is 1 m wide and 2 m high.
    let slim = Transform::IDENTITY.with_scale(Vec3::new(2.0 * PLAYER_RADIUS, PLAYER_HEIGHT / 2.0, 2.0 * PLAYER_RADIUS));
    let [body, eyes] = ["body", "eyes"].map(|part| sanitize_name(&format!("{name} {part}"), part).into_owned());

    let rows = [
        // As a group, so that a click on its body selects the whole player.
        (Row::new(&name).at(transform).flagged(Flags::DEFAULT.with_group(true)), vec![value(collider), value(walk)]),
        (Row::new(&body).under(Some(0)).at(slim), only(MeshRenderer::new(Primitive::Capsule.id()))),
        (Row::new(&eyes).under(Some(0)).at(Transform::at(eyes_of(Some(&collider)))), only(lens)),
    ];
    let mut record = Subtrees::new();
    for (row, components) in rows {
        // A bad name or transform is refused when the operation is applied, as for any other kind.
        let Ok(index) = record.push(row) else { return Operation::create_at(at, name.clone(), transform, Vec::new()) };
        for component in components {
            record.insert(index, component);
        }
    }
    record.set_anchors(|_| at);
    Operation::Batch { label: format!("Create {name}"), operations: vec![Operation::Add(record)] }
}

/// Where a character with this collider has its eyes, in its own space.
fn eyes_of(collider: Option<&Collider>) -> Vec3 {
    match collider {
        Some(&Collider { shape: Shape::Capsule { radius, half_height }, offset, .. }) => {
            // In the same proportion as a new player's, to the centimetre.
            let height = (radius + half_height) * EYE_LEVEL / (PLAYER_HEIGHT / 2.0);
            offset + Vec3::Y * (height * 100.0).round() / 100.0
        }
        _ => Vec3::ZERO,
    }
}

impl EditorSession {
    /// Makes an entity at a world position, or else where the camera looks, and selects it.
    pub fn create(&mut self, kind: Kind, spot: Option<Vec3>) -> Result<(), SessionError> {
        self.create_with(kind, spot, LampShadows::Off)
    }

    pub(crate) fn create_with(
        &mut self,
        kind: Kind,
        spot: Option<Vec3>,
        shadows: LampShadows,
    ) -> Result<(), SessionError> {
        let spot = spot.or_else(|| self.brush_floor_in_view()).unwrap_or_else(|| self.spot_in_view());
        let transform = self.local_transform(None, kind.posed_at(spot, self));
        let name = self.numbered(None, kind.label());
        self.create_and_select(kind.operation_with(
            name,
            Anchor::default(),
            transform,
            shadows,
            self.gain_of_new_lights(),
        ))
    }

    /// Makes an entity [under `parent`](Kind::operation_under), at its origin, and selects it.
    pub(crate) fn create_child(
        &mut self,
        kind: Kind,
        parent: EntityId,
        shadows: LampShadows,
    ) -> Result<(), SessionError> {
        let name = self.numbered(Some(parent), kind.label());
        let scene = self.document.scene();
        let (at, transform) = kind.place_under(scene, Some(scene.uuid(parent)), Transform::IDENTITY);
        self.create_and_select(kind.operation_with(name, at, transform, shadows, self.gain_of_new_lights()))
    }

    fn create_and_select(&mut self, operation: Operation) -> Result<(), SessionError> {
        let outcome = self.apply(operation)?;
        self.select(outcome.created.first().and_then(|&uuid| self.document.scene().find(uuid)));
        Ok(())
    }

    /// Where the middle of the view meets the top of a brush. A floor that is built on the grid lies above it, and
    /// would bury what was put there.
    fn brush_floor_in_view(&mut self) -> Option<Vec3> {
        // The first ray after a bulk edit measures all that it changed, which is not worth it when none can succeed.
        let mut has_brushes = false;
        self.scene().for_each::<Brush>(|_, _| has_brushes = true);
        if !has_brushes {
            return None;
        }
        let eye = self.camera().camera();
        let surface = self.surface_along(Ray { origin: eye.position, direction: eye.forward() }, |_| false)?;
        let is_floor = surface.normal.y > 0.7 && self.scene().has::<Brush>(surface.entity?);
        is_floor.then(|| to_centimetres(self.snapped_along(surface, surface.point)))
    }

    /// Where the middle of the view meets the grid, if that is near what the camera looks at; else that itself. It
    /// follows the gizmo's snapping.
    pub fn spot_in_view(&self) -> Vec3 {
        let camera = self.camera();
        let eye = camera.camera();
        let on_grid = self.grid_along(Ray { origin: eye.position, direction: eye.forward() });
        // Near the horizon, the grid is too far off for a new thing to be seen there.
        let near = on_grid.filter(|surface| surface.point.distance(eye.position) < camera.distance() * 3.0);
        let spot = near.map_or(camera.target(), |surface| surface.point);
        to_centimetres(self.snapped_along(SurfacePoint::level(spot), spot))
    }
}

fn to_centimetres(spot: Vec3) -> Vec3 {
    // Adding zero turns a negative zero into a plain one.
    (spot * 100.0).round() / 100.0 + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_to_a_level_with_no_brushes_measures_no_surfaces() {
        let mut session = EditorSession::default();
        for _ in 0..5 {
            session.create(Kind::Mesh(Primitive::Cube), None).unwrap();
        }
        let still_unmeasured = session.followers.surfaces_mut().refresh(session.document.scene());
        assert_eq!(still_unmeasured, 5);
    }
}
