//! The `level` suite: a glTF level is opened as the editor opens it, and drawn from the air and from the street.
//!
//! The cameras suit a level of about 400 m square round the origin, with a street along Z.

use std::path::PathBuf;

use glam::{Vec3, vec3};
use maquette_assets::AssetId;
use maquette_history::Operation;
use maquette_scene::{Anchor, ComponentValue, SceneRead};
use maquette_session::{Command, EditorSession, ImportOptions};
use serde_json::Value;

use crate::measure::{Report, timed};
use crate::studio::{RUNS, Settings, Studio};
use crate::{Result, ensure, sets};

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
    /// Also times the longest frame while this model is imported
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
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
    time_changes(&mut studio, &report, arguments)
}

/// Each but the last is the longest frame from the change until it is drawn.
fn time_changes(studio: &mut Studio, report: &Report, arguments: &Arguments) -> Result {
    let (_, eye, target) = VIEWS[0];
    studio.aim(eye, target)?;
    let (id, session) = (AssetId::random(), &mut studio.editor.session);
    let assign_to = session.selected();
    session.apply(Operation::CreateMaterial { id, name: "Own".into(), material: Box::default(), assign_to })?;
    let editing = longest_frame(studio, |session, run| {
        let value = Value::from(1.0 / (run + 1) as f32);
        session.apply(Operation::SetMaterialField { id, path: "metallic".into(), value })?;
        Ok(())
    })?;
    report.figure("edit_material", editing, "ms");

    if let Some(model) = &arguments.import {
        let entities = studio.editor.session.scene().len();
        studio.editor.session.import(model, ImportOptions::default());
        report.figure("import", longest_frame(studio, |_, _| Ok(()))?, "ms");
        ensure(studio.editor.session.scene().len() > entities, "nothing was imported")?;
    }
    studio.editor.session.run(Command::SelectAll)?;
    report.figure("aerial_all_selected", studio.frame_time(&[])?, "ms");
    Ok(())
}

/// Of a run of frames that lasts until a good while after the session's tasks have ended.
fn longest_frame(studio: &mut Studio, mut change: impl FnMut(&mut EditorSession, usize) -> Result) -> Result<f64> {
    let (mut longest, mut quiet_frames) = (0.0, 0);
    while quiet_frames < RUNS {
        let ((), time) = timed(|| {
            change(&mut studio.editor.session, quiet_frames)?;
            studio.orbit(&[], quiet_frames)
        })?;
        longest = time.max(longest);
        quiet_frames += usize::from(studio.editor.session.task().is_none());
    }
    Ok(longest)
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
