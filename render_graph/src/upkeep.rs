//! Decides when a swapchain is made anew, and when a frame is drawn again. Some drivers call every swapchain suboptimal,
//! or out of date, so each remedy is tried only so often at one size of the window.

/// How many frames in a row may fail to be shown before none is drawn again unasked.
const MOST_SETBACKS: u32 = 8;

/// What became of a try to show a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Showing {
    Shown,
    /// It was shown, but another swapchain might suit the window better.
    Suboptimal,
    /// The window system had no image to spare, as may be while the window is hidden.
    Busy,
    /// The swapchain was out of date, or an image was acquired and never presented.
    Spoilt,
    SurfaceLost,
}

/// What must be made anew before the next image is acquired.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Remedy {
    #[default]
    Nothing,
    Swapchain,
    Surface,
}

#[derive(Default)]
pub(crate) struct Upkeep {
    extent: [u32; 2],
    remedy: Remedy,
    has_met_suboptimal: bool,
    is_frame_owed: bool,
    setbacks: u32,
}

impl Upkeep {
    /// What a window of this size needs now. If making it fails, that must be noted.
    pub(crate) fn take_remedy(&mut self, extent: [u32; 2]) -> Remedy {
        if extent != self.extent {
            *self = Self { extent, remedy: self.remedy.max(Remedy::Swapchain), ..Self::default() };
        }
        self.is_frame_owed = false;
        std::mem::take(&mut self.remedy)
    }

    pub(crate) fn note(&mut self, showing: Showing) {
        let remedy = match showing {
            Showing::Suboptimal if !self.has_met_suboptimal => Remedy::Swapchain,
            Showing::Shown | Showing::Suboptimal | Showing::Busy => Remedy::Nothing,
            Showing::Spoilt => Remedy::Swapchain,
            Showing::SurfaceLost => Remedy::Surface,
        };
        self.remedy = self.remedy.max(remedy);
        self.has_met_suboptimal |= showing == Showing::Suboptimal;
        self.is_frame_owed = !matches!(showing, Showing::Shown | Showing::Suboptimal);
        match showing {
            Showing::Shown | Showing::Suboptimal => self.setbacks = 0,
            Showing::Spoilt | Showing::SurfaceLost => self.setbacks = self.setbacks.saturating_add(1),
            Showing::Busy => {}
        }
    }

    pub(crate) fn should_draw_again(&self) -> bool {
        self.is_frame_owed && self.setbacks < MOST_SETBACKS
    }

    /// Whether new surfaces are lost as soon as they are made.
    pub(crate) fn is_window_gone(&self) -> bool {
        self.remedy == Remedy::Surface && self.setbacks >= MOST_SETBACKS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shows a frame for each of these, and gives the remedy that came before each.
    fn remedies(upkeep: &mut Upkeep, side: u32, showings: &[Showing]) -> Vec<Remedy> {
        let show = |&showing| {
            let remedy = upkeep.take_remedy([side; 2]);
            upkeep.note(showing);
            remedy
        };
        showings.iter().map(show).collect()
    }

    #[test]
    fn a_swapchain_that_is_always_or_often_suboptimal_is_made_anew_once_at_each_size() {
        let mut upkeep = Upkeep::default();
        for (side, showings) in [(100, [Showing::Suboptimal; 2]), (200, [Showing::Shown, Showing::Suboptimal])] {
            let remedies = remedies(&mut upkeep, side, &showings.repeat(50));
            // One is for the new size.
            assert_eq!(remedies.iter().filter(|&&remedy| remedy == Remedy::Swapchain).count(), 2);
            assert!(!upkeep.should_draw_again());
        }
    }

    #[test]
    fn a_frame_that_is_never_shown_is_given_up_until_the_size_changes() {
        for (showing, remedy) in [(Showing::Spoilt, Remedy::Swapchain), (Showing::SurfaceLost, Remedy::Surface)] {
            let mut upkeep = Upkeep::default();
            remedies(&mut upkeep, 100, &[showing]);
            for _ in 1..MOST_SETBACKS {
                assert!(upkeep.should_draw_again() && !upkeep.is_window_gone());
                assert_eq!(remedies(&mut upkeep, 100, &[showing]), [remedy]);
            }
            assert!(!upkeep.should_draw_again());
            assert_eq!(upkeep.is_window_gone(), showing == Showing::SurfaceLost);
            assert_eq!(remedies(&mut upkeep, 200, &[showing]), [remedy]);
            assert!(upkeep.should_draw_again());
        }
    }

    #[test]
    fn a_hidden_window_keeps_its_swapchain_and_is_owed_its_frame() {
        let mut upkeep = Upkeep::default();
        remedies(&mut upkeep, 100, &[Showing::Shown]);
        assert_eq!(remedies(&mut upkeep, 100, &[Showing::Busy; 50]), [Remedy::Nothing; 50]);
        assert!(upkeep.should_draw_again());
        remedies(&mut upkeep, 100, &[Showing::Shown]);
        assert!(!upkeep.should_draw_again());
    }
}
