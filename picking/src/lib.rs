//! Asynchronous GPU picking that never selects the wrong thing.
//!
//! A [`Picker`] on the main thread puts requests into snapshots. Some frames later the render thread sends an
//! [`Answer`] of tokens, and the picker checks that the scene, the viewport, the camera and each token's draw slot are
//! still what the user clicked on. With the feature `vulkan`, `PickPasses` is the renderer extension that answers.
//!
//! ```
//! use glam::uvec2;
//! use maquette_picking::{Answer, Found, Picked, Picker};
//! use maquette_scene::{Scene, SceneRead};
//! use maquette_snapshot::{DrawSlots, PickQuery, Snapshot};
//!
//! let (scene, slots, mut snapshot) = (Scene::new(), DrawSlots::default(), Snapshot::default());
//! let viewport = snapshot.viewport;
//! let mut picker = Picker::default();
//! picker.request(PickQuery::Point { pixel: uvec2(40, 30), tolerance: 3 }, scene.epoch(), &viewport, "Ctrl was held");
//! snapshot.stamp.sequence = 1;
//! picker.write(&mut snapshot);
//! assert_eq!(picker.consume(&scene, &viewport, &slots), None);
//!
//! picker.poll([Answer { id: snapshot.picks[0].id, found: Found::Samples(Vec::new()) }]);
//! assert_eq!(picker.consume(&scene, &viewport, &slots), Some(("Ctrl was held", Ok(Picked::Point(None)))));
//! ```

mod answer;
#[cfg(feature = "vulkan")]
mod gpu;
mod outcome;
mod patch;
mod picker;
mod table;

pub use answer::{Answer, Found, Sample, Token};
#[cfg(feature = "vulkan")]
pub use gpu::PickPasses;
pub use maquette_snapshot::PickQuery;
pub use outcome::{Discarded, Hit, Outcome, Pickable, Picked};
pub use patch::{MAX_TOLERANCE, Patch};
pub use picker::Picker;
