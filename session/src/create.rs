//! The kinds of entity that a menu or a script can make.

use glam::Vec3;
use maquette_assets::Primitive;
use maquette_history::Operation;
use maquette_scene::components::{
    Camera, CharacterController, Collider, DirectionalLight, MeshRenderer, PointLight, Shape, SpotLight,
};
use maquette_scene::{Anchor, Component, ComponentValue, EntityId, Place, SceneRead, Transform};

use crate::surfaces::Contact;
use crate::{EditorSession, SessionError};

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
    /// A capsule that walks in Play.
    Player,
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
        fn only(component: impl Component) -> Vec<ComponentValue> {
            vec![ComponentValue::new(component).expect("built-in defaults are valid")]
        }
        let components = match self {
            Self::Empty => Vec::new(),
            Self::Mesh(primitive) => only(MeshRenderer::new(primitive.id())),
            Self::Camera => only(Camera::default()),
            Self::DirectionalLight => only(DirectionalLight::default()),
            Self::PointLight => only(PointLight::default()),
            Self::SpotLight => only(SpotLight::default()),
            Self::Player => {
                let mut collider = Collider::default();
                collider.shape = Shape::Capsule { radius: 0.5, half_height: 0.5 };
                let body = MeshRenderer::new(Primitive::Capsule.id());
                [only(body), only(collider), only(CharacterController::default())].concat()
            }
        };
        Operation::create_at(at, name, transform, components)
    }

    /// A pose at `spot` in which it is of use at once: a mesh stands on the spot, and a light shines on it.
    fn posed_at(self, spot: Vec3, session: &EditorSession) -> Transform {
        let above = |metres: f32| Transform::at(spot + Vec3::Y * metres);
        match self {
            Self::Empty => above(0.0),
            Self::Mesh(primitive) => above(-session.scene.assets().mesh_or_placeholder(primitive.id()).bounds().min.y),
            Self::Camera => Transform::IDENTITY.split(session.world_from_view()).transform,
            Self::DirectionalLight => above(4.0).with_rotation(Vec3::new(-50.0, -35.0, 0.0)),
            Self::PointLight => above(2.5),
            Self::Player => above(1.05),
            Self::SpotLight => above(4.0).with_rotation(Vec3::new(-90.0, 0.0, 0.0)),
        }
    }
}

impl EditorSession {
    /// Makes an entity at a world position, or else where the camera looks, and selects it.
    pub fn create(&mut self, kind: Kind, spot: Option<Vec3>) -> Result<(), SessionError> {
        let transform = kind.posed_at(spot.unwrap_or_else(|| self.spot_in_view()), self);
        let outcome = self.apply(kind.operation(self.numbered(None, kind.label()), Anchor::default(), transform))?;
        self.select(outcome.created.first().and_then(|&uuid| self.scene.find(uuid)));
        Ok(())
    }

    /// Makes an entity at the origin of `parent`, as its last child, and selects it.
    pub fn create_child(&mut self, kind: Kind, parent: EntityId) -> Result<(), SessionError> {
        let (name, at) = (self.numbered(Some(parent), kind.label()), self.scene.anchor(Place::under(parent)));
        let outcome = self.apply(kind.operation(name, at, Transform::IDENTITY))?;
        self.select(outcome.created.first().and_then(|&uuid| self.scene.find(uuid)));
        Ok(())
    }

    /// Where the middle of the view meets the grid, if that is near what the camera looks at; else that itself. It
    /// follows the gizmo's snapping.
    pub fn spot_in_view(&self) -> Vec3 {
        let (camera, world_from_grid) = (&self.view.controller, self.scene.grid().world_from_grid());
        let eye = camera.camera();
        let ray = maquette_viewport::Ray { origin: eye.position, direction: eye.forward() };
        let hit = ray.hit_plane(world_from_grid.translation.into(), world_from_grid.y_axis.into());
        let spot = hit
            .filter(|&distance| distance < camera.distance() * 3.0)
            .map_or(camera.target(), |distance| ray.at(distance));
        let spot = self.snapped_along(Contact { point: spot, normal: Vec3::Y }, spot);
        // Adding zero turns a negative zero into a plain one.
        (spot * 100.0).round() / 100.0 + 0.0
    }
}
