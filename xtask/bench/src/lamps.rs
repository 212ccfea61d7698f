//! The `frame` suite's cases for lamps that cast shadows: a walk among them, and a prop that is dragged past them.

use glam::{Quat, Vec3};
use maquette_history::Operation;
use maquette_renderer::Inspection;
use maquette_scene::SceneRead;

use crate::measure::{Report, timed};
use crate::sets::Set;
use crate::studio::Studio;
use crate::{Result, ensure};

/// Four seconds at 60 frames a second.
const FRAMES: usize = 240;
/// In a frame: a run of 6 m/s, and a turn of a radian in two seconds.
const STRIDE: f32 = 0.1;
const TURN: f32 = 1.0 / 120.0;

pub fn run(report: &Report, studio: &mut Studio, set: &Set, times_passes: bool) -> Result {
    let (ahead, prop) = ((set.target - set.eye).normalize(), set.city.middle());
    let walk = |studio: &mut Studio, frame: usize| {
        let eye = set.eye + ahead * STRIDE * frame as f32;
        studio.aim(eye, eye + Quat::from_rotation_y((TURN * frame as f32).sin()) * ahead)?;
        // The pointer keeps moving, so that each frame has a pick.
        studio.orbit(&[], frame % 2)
    };
    // From 16 m before the lamps' middle to 8 m past it, with the camera moving too.
    let drag = |studio: &mut Studio, frame: usize| {
        let session = &mut studio.editor.session;
        let mut transform = session.scene().transform(prop);
        transform.position = set.target.with_y(0.0) + ahead * (STRIDE * frame as f32 - 16.0) + Vec3::X;
        let outcome = session.preview(Operation::SetTransforms(vec![(session.scene().uuid(prop), transform)]))?;
        ensure(outcome.changed, "the prop was not moved")?;
        studio.orbit(&[], frame)
    };
    time_case(report, "walk", studio, walk)?;
    studio.aim(set.eye, set.target)?;
    time_case(report, "drag_prop", studio, drag)?;
    if times_passes {
        studio.time_passes_of(report, "drag_prop/", |studio, frame| drag(studio, FRAMES / 2 + frame))?;
    }
    studio.editor.session.cancel();
    Ok(())
}

fn time_case(report: &Report, case: &str, studio: &mut Studio, step: impl Fn(&mut Studio, usize) -> Result) -> Result {
    step(studio, 0)?;
    let faces_before = studio.lamp_faces_drawn()?;
    let mut times = Vec::new();
    for frame in 1..=FRAMES {
        times.push(timed(|| step(studio, frame))?.1);
    }
    let faces = studio.lamp_faces_drawn()? - faces_before;
    report.figure(case, times.iter().sum::<f64>() / FRAMES as f64, "ms");
    report.figure(&format!("{case}_longest"), times.into_iter().fold(0.0, f64::max), "ms");
    report.figure(&format!("{case}_faces"), faces as f64 / FRAMES as f64, "faces a frame");
    Ok(())
}

impl Studio {
    /// How many faces of the lamps' shadow maps have been drawn so far. It draws a frame to find out.
    pub fn lamp_faces_drawn(&mut self) -> Result<u64> {
        self.renderer()?.inspect(Some(Inspection::default()));
        // The last of these waits for the one before it, which is captured.
        (0..3).try_for_each(|_| self.frame())?;
        self.renderer()?.inspect(None);
        (0..2).try_for_each(|_| self.frame())?;
        Ok(self.editor.take_capture().ok_or("no frame was captured")?.lamp_faces_drawn)
    }
}
