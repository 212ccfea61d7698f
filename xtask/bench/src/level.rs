//! The `level` suite: a glTF level is opened as the editor opens it, and drawn from the air and from the street.
//!
//! The cameras suit a level of about 400 m square round the origin, with a street along Z.

use std::path::PathBuf;

use glam::{Vec3, vec3};
use maquette_history::Operation;
use maquette_scene::{Anchor, ComponentValue, SceneRead};
use maquette_session::EditorSession;

use crate::measure::{Report, timed};
use crate::studio::{Settings, Studio};
use crate::{Result, sets};

/// Each one's name, eye and target.
const VIEWS: [(&str, Vec3, Vec3); 2] =
    [("aerial", vec3(0.0, 180.0, 260.0), Vec3::ZERO), ("street", vec3(0.0, 1.7, 0.0), vec3(2.0, 1.7, -20.0))];
const SHADOW_DISTANCE: f32 = 600.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb or .gltf file
    file: PathBuf,
    /// Adds four shadow cascades
    #[arg(value_parser = ["shadows"])]
    shadows: Option<String>,
    #[command(flatten)]
    settings: Settings,
    /// Saves each view as PREFIX-aerial.png and so on
    #[arg(long, value_name = "PREFIX")]
    screenshots: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result {
    let mut studio = Studio::new(EditorSession::default(), &arguments.settings)?;
    let ((), opening) = timed(|| open(&mut studio.editor.session, arguments))?;
    let (_, eye, target) = VIEWS[0];
    studio.aim(eye, target)?;
    let (_, drawing) = timed(|| Ok(studio.editor.screenshot()?))?;
    let report = Report { suite: "level", entities: studio.editor.session.scene().len() };
    report.figure("first_frame", opening + drawing, "ms");
    report.figure("first_frame/open", opening, "ms");

    for (name, eye, target) in VIEWS {
        studio.aim(eye, target)?;
        report.figure(name, studio.frame_time(&[])?, "ms");
        if arguments.settings.passes {
            studio.time_passes(&report, &format!("{name}/"))?;
        }
        if let Some(prefix) = &arguments.screenshots {
            studio.save_picture(format!("{prefix}-{name}.png").as_ref())?;
        }
    }
    report.peak_memory();
    Ok(())
}

/// Opens the level, gives it a sun, and selects one of its props so that there is an outline to draw.
fn open(session: &mut EditorSession, arguments: &Arguments) -> Result {
    session.open(&arguments.file);
    session.finish_tasks()?;
    let (transform, light) = sets::sun(arguments.shadows.is_some(), SHADOW_DISTANCE);
    session.apply(Operation::create_at(Anchor::default(), "Sun", transform, vec![ComponentValue::new(light)?]))?;
    let scene = session.scene();
    let prop = scene.entities().nth(scene.len() / 2);
    session.select(prop);
    Ok(())
}
