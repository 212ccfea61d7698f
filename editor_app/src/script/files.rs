//! Ops that open, save and import.

use std::path::PathBuf;

use glam::Vec3;
use maquette_interchange::{Model, Progress};
use maquette_session::{ImportOptions, PlayState, Severity};
use maquette_viewport::Lens;
use serde_json::{Value, json};

use super::{Arguments, Op, Reply, Script};
use crate::demo;

pub(super) const OPS: &[Op] = &[
    ("new", &[], new),
    ("demo", &[], open_demo),
    ("open", &["path", "recover"], open),
    ("reload", &[], reload),
    ("save", &["path", "overwrite"], save),
    ("import", &["path", "parent", "group", "numbered"], import),
    ("place", &["path", "at", "yaw"], place),
];

fn new(script: &mut Script, _: &Arguments) -> Reply {
    script.session().new_scene();
    Ok(Value::Null)
}

fn open_demo(script: &mut Script, _: &Arguments) -> Reply {
    let level = demo::build(script.session().scene().registry().clone());
    script.session().open_untitled(level);
    script
        .session()
        .move_camera(|camera, _| camera.look_at(demo::EYE, demo::TARGET, Vec3::Y, Lens::Perspective { fov: 40.0 }))?;
    Ok(Value::Null)
}

fn open(script: &mut Script, arguments: &Arguments) -> Reply {
    let recover = arguments.get("recover")?.unwrap_or(false);
    // With no path there is only an untitled scene to recover.
    let path: Option<PathBuf> =
        if arguments.has("recover") { arguments.get("path")? } else { Some(arguments.need("path")?) };
    match path {
        Some(path) => {
            script.session().open(&path);
            script.session().finish_tasks()?;
        }
        None => {
            new(script, arguments)?;
            script.session().find_unsaved();
        }
    }
    let session = script.session();
    let recoverable = session.recoverable().map_or(0, |unsaved| unsaved.edits());
    if recover {
        session.recover();
    }
    session.postpone_recoverable();
    session.finish_tasks()?;
    Ok(json!({ "recoverable": recoverable }))
}

fn reload(script: &mut Script, _: &Arguments) -> Reply {
    let session = script.session();
    if session.play_state() != PlayState::Editing {
        session.notify(Severity::Warning, "changes to the files are taken in when Play stops");
    }
    session.reload();
    session.finish_tasks()?;
    Ok(Value::Null)
}

fn save(script: &mut Script, arguments: &Arguments) -> Reply {
    let (path, session) = (arguments.get::<PathBuf>("path")?, script.session());
    match arguments.get("overwrite")? {
        Some(true) => session.overwrite(path.as_deref())?,
        _ => session.save(path.as_deref())?,
    }
    session.finish_tasks()?;
    Ok(Value::Null)
}

fn place(script: &mut Script, arguments: &Arguments) -> Reply {
    let (path, at) = (arguments.need::<PathBuf>("path")?, arguments.pointer()?.at);
    let (yaw, session) = (arguments.get::<f32>("yaw")?.unwrap_or(0.0), script.session());
    session.viewport().pixel_at(at)?;
    if !yaw.is_finite() {
        return Err("\"yaw\" is too large".into());
    }
    session.start_placing(&path);
    session.finish_tasks().inspect_err(|_| session.stop_placing())?;
    session.turn_placing(yaw);
    session.place_at(at);
    session.stop_placing();
    Ok(json!({ "root": session.selected().first() }))
}

fn import(script: &mut Script, arguments: &Arguments) -> Reply {
    let session = script.session();
    let mut options = ImportOptions::default();
    options.parent = arguments.optional_uuid(session, "parent")?;
    options.group = arguments.get("group")?.unwrap_or(false);
    options.numbered = arguments.get("numbered")?.unwrap_or(false);
    let model = Model::load(&arguments.need::<PathBuf>("path")?, &Progress::new())?;
    Ok(json!({ "root": session.add_model(&model, options)? }))
}
