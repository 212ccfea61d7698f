//! The views' own state: where each lies, which camera it shows, and which of them has the pointer and the commands.
//!
//! It knows no scene. There are always four views, and the layout says how many are shown, so a hidden one keeps its
//! direction and its look.

use glam::Vec2;
use maquette_runtime::CameraView;
use maquette_selection::EntityTarget;
use maquette_snapshot::ViewMode;
use maquette_viewport::{AxisView, CameraController, Placement, Split, ViewError, Viewport};
use serde::{Deserialize, Serialize};

use crate::Preferences;

/// The view that every layout has.
pub(crate) const MAIN_VIEW: usize = 0;
pub(super) const MOST_VIEWS: usize = 4;
/// Where the other views look from at first.
const SIDES: [AxisView; MOST_VIEWS - 1] = [AxisView::Top, AxisView::Front, AxisView::Right];

/// The settings of the picture that each view has of its own. The main view's are in the [`Preferences`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ViewLook {
    /// What surfaces show.
    pub mode: ViewMode,
    /// Draw the grid, and pick its marker.
    pub grid: bool,
}

impl Default for ViewLook {
    fn default() -> Self {
        Self { mode: ViewMode::default(), grid: true }
    }
}

/// The layout, and the direction and look of each view but the main one. Its serde form is for a settings file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewArrangement {
    split: Split,
    others: Vec<SavedView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedView {
    camera: CameraController,
    #[serde(default)]
    look: ViewLook,
}

#[derive(Clone, Copy, Default)]
struct OpenView {
    controller: CameraController,
    /// With the camera that is shown, which is the controller's unless the view looks through an entity.
    viewport: Viewport,
    looking_through: Option<EntityTarget>,
}

pub(crate) struct Views {
    views: [OpenView; MOST_VIEWS],
    /// Of the views after the main one.
    looks: [ViewLook; MOST_VIEWS - 1],
    /// What the host gave them to share.
    area: Placement,
    split: Split,
    active: usize,
    /// The view that the pointer is over, or that its press began in.
    pointed: Option<usize>,
    is_enabled: bool,
}

impl Default for Views {
    fn default() -> Self {
        let mut views = [OpenView::default(); MOST_VIEWS];
        for (view, side) in views[1..].iter_mut().zip(SIDES) {
            view.controller.set_orthographic(true);
            view.controller.view_from(side);
            view.controller.finish_easing();
        }
        Self {
            views,
            looks: Default::default(),
            area: Placement::default(),
            split: Split::default(),
            active: MAIN_VIEW,
            pointed: None,
            is_enabled: true,
        }
    }
}

impl Views {
    /// How many are shown.
    pub fn count(&self) -> usize {
        self.split.layout.view_count()
    }

    pub fn area(&self) -> &Placement {
        &self.area
    }

    /// Takes effect with the next [`show`](Self::show), as do all changes to the layout and the cameras.
    pub fn set_area(&mut self, area: Placement) -> Result<(), ViewError> {
        Viewport::default().set_placement(area)?;
        self.area = area;
        Ok(())
    }

    pub fn split(&self) -> Split {
        self.split
    }

    /// The views that appear show what the main view does.
    pub fn set_split(&mut self, split: Split) {
        let main = self.views[MAIN_VIEW].controller;
        for index in self.count()..split.layout.view_count() {
            self.controller_mut(index).center_on(&main);
        }
        if split.layout != self.split.layout {
            self.pointed = None;
        }
        self.split = split;
        if self.active >= self.count() {
            self.active = MAIN_VIEW;
        }
    }

    /// The view that commands act on.
    pub fn active(&self) -> usize {
        self.active
    }

    pub fn activate(&mut self, index: usize) {
        debug_assert!(index < self.count());
        self.active = index;
        // Or the next key would hand the commands back to wherever the pointer was left.
        self.pointed = self.pointed.filter(|&pointed| pointed == index);
    }

    /// The view that pointer input goes to.
    pub fn pointed(&self) -> usize {
        self.pointed.unwrap_or(self.active)
    }

    /// Gives the pointer to the view at a window position, or to none.
    pub fn point_at(&mut self, at: Option<Vec2>) {
        self.pointed = at.and_then(|at| self.index_at(at));
    }

    /// The view whose part of the window has this position, letterbox bars included.
    pub fn index_at(&self, at: Vec2) -> Option<usize> {
        self.shown().iter().position(|view| {
            let Placement { origin, size, .. } = *view.viewport.placement();
            at.cmpge(origin).all() && at.cmplt(origin + size).all()
        })
    }

    /// Whether they take pointer input.
    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    pub fn set_enabled(&mut self, is_enabled: bool) {
        self.is_enabled = is_enabled;
    }

    pub fn viewport(&self, index: usize) -> &Viewport {
        &self.views[index].viewport
    }

    /// The viewports of all views, of which the first [`count`](Self::count) are shown.
    pub fn viewports(&self) -> [Viewport; MOST_VIEWS] {
        self.views.each_ref().map(|view| view.viewport)
    }

    pub fn controller(&self, index: usize) -> &CameraController {
        &self.views[index].controller
    }

    /// Whoever moves a view's own camera wants to see it, so this ends looking through an entity.
    pub fn controller_mut(&mut self, index: usize) -> &mut CameraController {
        self.views[index].looking_through = None;
        &mut self.views[index].controller
    }

    pub fn looking_through(&self, index: usize) -> Option<EntityTarget> {
        self.views[index].looking_through
    }

    pub fn look_through(&mut self, index: usize, camera: Option<EntityTarget>) {
        self.views[index].looking_through = camera;
    }

    pub fn look(&self, index: usize, preferences: &Preferences) -> ViewLook {
        match index {
            MAIN_VIEW => ViewLook { mode: preferences.shading.mode, grid: preferences.grid },
            _ => self.looks[index - 1],
        }
    }

    pub fn set_look(&mut self, index: usize, look: ViewLook, preferences: &mut Preferences) {
        if index == MAIN_VIEW {
            preferences.shading.mode = look.mode;
            preferences.grid = look.grid;
        } else {
            self.looks[index - 1] = look;
        }
    }

    /// Has the other views' own cameras show what the active one's does.
    pub fn center_on_active(&mut self) {
        let leader = self.views[self.active].controller;
        for index in 0..self.count() {
            if index != self.active {
                self.views[index].controller.center_on(&leader);
            }
        }
    }

    /// Lets time pass for the cameras that are easing.
    pub fn ease(&mut self, seconds: f32) {
        for view in &mut self.views {
            view.controller.update(seconds);
        }
    }

    pub fn is_easing(&self) -> bool {
        self.shown().iter().any(|view| view.controller.is_easing())
    }

    pub fn stop_easing(&mut self, index: usize) {
        self.views[index].controller.stop_easing();
    }

    /// Gives a view's viewport its place, and its own camera or else `seen`. Revisions rise only if something differs.
    pub fn show(&mut self, index: usize, seen: Option<CameraView>) {
        let mut placement = self.split.placement(self.area, index);
        placement.aspect = seen.and_then(|seen| seen.aspect).or(placement.aspect);
        let view = &mut self.views[index];
        view.viewport.set_camera(seen.map_or(view.controller.camera(), |seen| seen.camera));
        // The area has been checked, so only one too far off to count its pixels gets here.
        if let Err(error) = view.viewport.set_placement(placement) {
            tracing::debug!(%error, "a view stays where it was");
        }
    }

    pub fn arrangement(&self) -> ViewArrangement {
        let others = self.views[1..].iter().zip(self.looks);
        let others = others.map(|(view, look)| SavedView { camera: view.controller, look });
        ViewArrangement { split: self.split, others: others.collect() }
    }

    pub fn arrange(&mut self, arrangement: &ViewArrangement) {
        self.set_split(arrangement.split);
        for (index, saved) in (1..MOST_VIEWS).zip(&arrangement.others) {
            *self.controller_mut(index) = saved.camera;
            self.looks[index - 1] = saved.look;
        }
    }

    fn shown(&self) -> &[OpenView] {
        &self.views[..self.count()]
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec3, vec2};
    use maquette_viewport::ViewLayout;

    use super::*;

    fn lay_out(views: &mut Views, layout: ViewLayout) {
        let mut split = views.split();
        split.layout = layout;
        views.set_split(split);
        for index in 0..views.count() {
            views.show(index, None);
        }
    }

    fn quad() -> Views {
        let mut views = Views::default();
        lay_out(&mut views, ViewLayout::Quad);
        views
    }

    #[test]
    fn views_appear_from_the_top_front_and_side_of_what_the_main_view_shows() {
        let mut views = Views::default();
        views.controller_mut(MAIN_VIEW).frame(Vec3::splat(30.0), Vec3::splat(32.0), 1.0);
        lay_out(&mut views, ViewLayout::Quad);

        assert!(!views.viewport(MAIN_VIEW).camera().is_orthographic());
        let centres = [vec2(960.0, 180.0), vec2(320.0, 540.0), vec2(960.0, 540.0)];
        for (index, centre) in (1..).zip(centres) {
            let viewport = views.viewport(index);
            assert!(viewport.camera().is_orthographic());
            assert_eq!(viewport.camera().side(), Some(SIDES[index - 1]));
            assert!(viewport.project(Vec3::splat(31.0)).unwrap().abs_diff_eq(centre, 0.1));
        }
    }

    #[test]
    fn pointing_at_a_view_leaves_the_active_one_alone() {
        let mut views = quad();
        views.point_at(Some(vec2(640.0, 360.0)));
        assert_eq!((views.pointed(), views.active()), (3, MAIN_VIEW));
        views.activate(1);
        assert_eq!((views.pointed(), views.active()), (1, 1));
        views.point_at(Some(vec2(-1.0, 0.0)));
        assert_eq!(views.pointed(), 1);
    }

    #[test]
    fn a_hidden_view_is_never_active_or_pointed_at_and_keeps_its_direction() {
        let mut views = quad();
        views.activate(3);
        views.point_at(Some(vec2(1000.0, 700.0)));
        views.controller_mut(3).view_from(AxisView::Left);
        lay_out(&mut views, ViewLayout::SideBySide);
        assert_eq!((views.pointed(), views.active()), (MAIN_VIEW, MAIN_VIEW));
        assert_eq!(views.index_at(vec2(1000.0, 700.0)), Some(1));

        lay_out(&mut views, ViewLayout::Quad);
        assert_eq!(views.viewport(3).camera().side(), Some(AxisView::Left));
    }

    #[test]
    fn moving_one_camera_changes_no_other_viewport() {
        let mut views = quad();
        let before = views.viewports();
        views.controller_mut(2).fly(Vec3::X);
        lay_out(&mut views, ViewLayout::Quad);
        let is_same = [0, 1, 2, 3].map(|index| *views.viewport(index) == before[index]);
        assert_eq!(is_same, [true, true, false, true]);
    }

    #[test]
    fn an_arrangement_brings_back_the_layout_and_each_look() {
        let mut preferences = Preferences::default();
        let mut views = quad();
        let wires = ViewLook { mode: ViewMode::Wireframe, grid: false };
        views.set_look(2, wires, &mut preferences);
        assert_eq!(preferences, Preferences::default());

        let mut restored = Views::default();
        restored.arrange(&views.arrangement());
        assert_eq!(restored.count(), 4);
        assert_eq!([1, 2].map(|index| restored.look(index, &preferences)), [ViewLook::default(), wires]);
    }
}
