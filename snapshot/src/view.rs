//! Further views of the one scene that a snapshot carries.

use maquette_viewport::Viewport;

use crate::{Overlay, PickRequest, Snapshot, Updates, ViewOptions};

/// What each view has of its own. A [`Snapshot`] has the same fields for its first view.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewSnapshot {
    /// The camera and the image's size, which may be zero.
    pub viewport: Viewport,
    /// What is switched on.
    pub options: ViewOptions,
    /// Shapes over everything else.
    pub overlay: Overlay,
    /// The picks that no acknowledged snapshot carried, by rising id.
    pub picks: Vec<PickRequest>,
}

impl Snapshot {
    /// A snapshot that follows this one and shows only `view`. So whatever can draw one view can draw them all, and
    /// the scene's updates are applied once.
    #[doc(hidden)]
    pub fn followed_by(&self, view: &ViewSnapshot) -> Self {
        Self {
            stamp: self.stamp,
            epoch: self.epoch,
            viewport: view.viewport,
            options: view.options,
            world_from_grid: self.world_from_grid,
            atmosphere: self.atmosphere.clone(),
            instances: unchanged(&self.instances),
            batches: unchanged(&self.batches),
            lights: unchanged(&self.lights),
            poses: unchanged(&self.poses),
            first_dimmed_slot: self.first_dimmed_slot,
            highlights: unchanged(&self.highlights),
            has_highlights: self.has_highlights,
            outline_style: self.outline_style,
            overlay: view.overlay.clone(),
            picks: view.picks.clone(),
            screenshots: self.screenshots,
            other_views: Vec::new(),
        }
    }
}

fn unchanged<T>(table: &Updates<T>) -> Updates<T> {
    Updates { len: table.len, ranges: Vec::new(), values: Vec::new() }
}
