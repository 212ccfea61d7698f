//! A command for each kind of entity that can be added.

use maquette_assets::Primitive;

use crate::commands::entry::{CommandEntry, Site};
use crate::commands::menu;
use crate::edit::create::LampShadows;
use crate::{EditorSession, Kind, SessionError};

pub(super) fn entries() -> Vec<CommandEntry> {
    Kind::all().map(entry).collect()
}

fn entry(kind: Kind) -> CommandEntry {
    let group = if matches!(kind, Kind::Empty | Kind::Mesh(_)) { 0 } else { 1 };
    CommandEntry::new(format!("add_{}", kind.id()), format!("Add {}", kind.label()))
        .summary("Adds one where the camera looks")
        .menu_label(kind.label())
        .icon(icon(kind))
        .menu("Add", group)
        .menu(format!("{}/Add Here", menu::VIEWPORT), group)
        .menu(format!("{}/Add Here", menu::VIEWPORT_BACKGROUND), group)
        .menu(format!("{}/Add Child", menu::HIERARCHY), group)
        .menu(format!("{}/Add", menu::HIERARCHY_BACKGROUND), group)
        .try_run_at(move |session, site| add(session, kind, site))
}

fn add(session: &mut EditorSession, kind: Kind, site: Site) -> Result<(), SessionError> {
    match site {
        Site::Anywhere => session.create_with(kind, None, LampShadows::On),
        Site::Viewport(at) => {
            let spot = session.spot_at(at);
            session.create_with(kind, spot, LampShadows::On)
        }
        Site::Row(parent) => session.create_child(kind, parent, LampShadows::On),
    }
}

fn icon(kind: Kind) -> &'static str {
    match kind {
        Kind::Empty => "axis-3d",
        Kind::Mesh(Primitive::Cube) => "box",
        Kind::Mesh(Primitive::Plane) => "square",
        Kind::Mesh(Primitive::Cylinder) => "cylinder",
        Kind::Mesh(Primitive::Capsule) => "pill",
        Kind::Mesh(Primitive::Cone) => "cone",
        Kind::Mesh(Primitive::Torus) => "torus",
        Kind::Mesh(Primitive::Icosphere) => "hexagon",
        Kind::Mesh(_) => "circle",
        Kind::Camera => "video",
        Kind::DirectionalLight => "sun",
        Kind::PointLight => "lightbulb",
        Kind::SpotLight => "lamp-ceiling",
        Kind::Player => "person-standing",
    }
}
