//! The plain data that crosses from the main thread to the render thread.
//!
//! A [`Snapshot`] owns all that it holds, and points into neither the scene nor the editor. The scene's large tables
//! live on the render thread; a snapshot carries the current value of whatever changed in them since the last snapshot
//! that was acknowledged, so any number may be dropped on the way.
//!
//! ```
//! use maquette_snapshot::{Light, Pending, Snapshot, Stamp};
//!
//! let (mut lights, mut pending) = (vec![Light::default(); 3], Pending::default());
//! let mut snapshot = Snapshot::default();
//! pending.write(&lights, Stamp { sequence: 1, acknowledged: 0 }, &mut snapshot.lights);
//!
//! // The first snapshot is dropped, so the second repeats it.
//! lights[1].intensity = 5.0;
//! pending.mark(1);
//! pending.write(&lights, Stamp { sequence: 2, acknowledged: 0 }, &mut snapshot.lights);
//!
//! let mut mirror = Vec::new();
//! snapshot.lights.apply(&mut mirror);
//! assert_eq!(mirror, lights);
//! ```

mod atmosphere;
mod draw;
mod feedback;
mod overlay;
mod pose;
mod records;
mod shading;
mod slots;
mod updates;
mod view;

pub use atmosphere::{Atmosphere, Fog, SkyImage};
pub use draw::{Batch, Icon, Light, LightKind, Shape};
pub use feedback::{OutlineStyle, PickQuery, PickRequest, Stroke, highlight};
pub use overlay::Overlay;
pub use pose::{Pose, Posed};
pub use records::{Instance, OverlayVertex};
pub use shading::{Quality, Shading, Sky, ToneMapping, ViewMode};
pub use slots::{DrawSlots, Tenant};
pub use updates::{Pending, Stamp, Updates};
pub use view::ViewSnapshot;

use glam::Affine3A;
use maquette_viewport::Viewport;

/// All that the render thread knows of one frame. Its `viewport`, `options`, `overlay` and `picks` are those of the
/// first view, which is numbered 0.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Snapshot {
    /// Its number, and that of the snapshot which its updates are relative to.
    pub stamp: Stamp,
    /// The scene instance that it was taken from.
    pub epoch: u64,
    /// The camera and the image's size, which may be zero.
    pub viewport: Viewport,
    /// What is switched on.
    pub options: ViewOptions,
    /// Places the grid, whose plane is its y = 0.
    pub world_from_grid: Affine3A,
    /// The image of the sky, fog and bloom.
    pub atmosphere: Atmosphere,
    /// By draw slot.
    pub instances: Updates<Instance>,
    /// By the index in [`Instance::binding`].
    pub batches: Updates<Batch>,
    /// In no particular order.
    pub lights: Updates<Light>,
    /// In no particular order.
    pub poses: Updates<Posed>,
    /// The instances from this draw slot on are of another scene, which only surrounds this one. They are drawn dimmed.
    pub first_dimmed_slot: Option<u32>,
    /// A byte of [`highlight`] bits for each draw slot, four to a word with the first slot lowest. Slots past the end
    /// have none.
    pub highlights: Updates<u32>,
    /// Whether any highlight bit is set. If none is, there are no outlines to draw.
    pub has_highlights: bool,
    /// How highlights are drawn.
    pub outline_style: OutlineStyle,
    /// Shapes over everything else.
    pub overlay: Overlay,
    /// The picks that no acknowledged snapshot carried, by rising id.
    pub picks: Vec<PickRequest>,
    /// How many screenshots were ever asked for. One is taken of each view in a frame in which this has risen.
    pub screenshots: u64,
    /// The views from number 1 on, which share the scene and its highlights with the first.
    pub other_views: Vec<ViewSnapshot>,
}

/// What the viewport shows besides the scene's meshes. What is switched off is neither drawn nor picked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViewOptions {
    /// The icons of entities that have no mesh.
    pub icons: bool,
    /// The grid and its marker.
    pub grid: bool,
    /// In an orthographic view, turns the grid to face the camera and puts its lines this many metres apart.
    pub grid_step: Option<f32>,
    /// Whether outlines, the overlay and the marquee reach through whatever is in front.
    pub xray: bool,
    /// How the picture is made.
    pub shading: Shading,
}

impl Default for ViewOptions {
    fn default() -> Self {
        Self { icons: true, grid: true, grid_step: None, xray: false, shading: Shading::default() }
    }
}

impl ViewOptions {
    /// Whether instances of a shape are drawn and picked.
    pub fn shows(&self, shape: Shape) -> bool {
        match shape {
            Shape::Mesh { .. } => true,
            Shape::Icon(Icon::GridOrigin) => self.grid,
            Shape::Icon(_) => self.icons,
        }
    }
}
