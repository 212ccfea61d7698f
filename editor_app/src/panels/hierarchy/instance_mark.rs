//! How a row shows its part in an instance of a prefab.

use egui::accesskit::Role;
use egui::{Color32, Id, Pos2, Rect, Sense, Ui, WidgetInfo, vec2};
use maquette_scene::{EntityId, Scene, SceneRead};

use crate::panels::PREFAB;
use crate::theme;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum InstanceMark {
    Placeholder,
    AddedChild,
    Instance,
    Member,
    ChangedMember,
}

impl InstanceMark {
    pub fn of(scene: &Scene, id: EntityId) -> Option<Self> {
        if scene.is_placeholder(id) {
            Some(Self::Placeholder)
        } else if scene.is_member(id) {
            Some(if scene.patch(id).is_some() { Self::ChangedMember } else { Self::Member })
        } else if scene.parent(id).is_some_and(|parent| scene.instance_of(parent).is_some()) {
            Some(Self::AddedChild)
        } else {
            scene.link(id).map(|_| Self::Instance)
        }
    }

    pub fn text_color(self) -> Color32 {
        match self {
            Self::Placeholder => theme::ERROR,
            Self::AddedChild => theme::TEXT,
            Self::Instance => PREFAB,
            Self::Member | Self::ChangedMember => PREFAB.lerp_to_gamma(theme::TEXT_WEAK, 0.45),
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::Placeholder => "Its prefab is missing",
            Self::AddedChild => "Added to this instance",
            Self::Instance => "An instance of a prefab",
            Self::Member => "Part of a prefab",
            Self::ChangedMember => "Part of a prefab, with overrides",
        }
    }

    /// Explains the row's icon, which is at `center`, and gives its corner a plus or a dot.
    pub fn show(self, ui: &Ui, id: Id, center: Pos2, name: &str) {
        let response = ui.interact(Rect::from_center_size(center, vec2(16.0, 16.0)), id, Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("{name}: {}", self.meaning())));
        response.on_hover_text(self.meaning());

        let corner = center + vec2(5.0, 4.0);
        let painter = ui.painter();
        if self == Self::AddedChild {
            painter.circle_filled(corner, 4.5, theme::PANEL);
            painter.hline(corner.x - 3.0..=corner.x + 3.0, corner.y, (1.5, theme::SUCCESS));
            painter.vline(corner.x, corner.y - 3.0..=corner.y + 3.0, (1.5, theme::SUCCESS));
        } else if self == Self::ChangedMember {
            painter.circle(corner, 2.5, PREFAB, (1.5, theme::PANEL));
        }
    }
}
