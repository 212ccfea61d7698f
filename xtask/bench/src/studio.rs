//! The editor with its render thread at 1920×1080, and a camera that orbits.
//!
//! Each snapshot waits until the one before has been submitted, so none is dropped, and the render thread keeps two
//! frames in flight at most; over a run of frames, the GPU's time therefore counts too. Unless they are asked for, there is
//! no anti-aliasing, ambient occlusion or icon; there is never a grid or gizmo.

use std::path::Path;
use std::time::Duration;

use editor_app::Editor;
use glam::{Quat, Vec2, Vec3};
use maquette_renderer::{Inspection, Options, Renderer, Screenshot};
use maquette_scene::EntityId;
use maquette_session::{EditorSession, Input, Severity};
use maquette_snapshot::Quality;
use maquette_viewport::{Lens, Placement};

use crate::measure::{Report, timed};
use crate::{Result, city, ensure};

pub const SIZE: Vec2 = Vec2::new(1920.0, 1080.0);
const WARM_UP: usize = 6;
const LENS: Lens = Lens::Perspective { fov: 45.0 };
pub const RUNS: usize = 30;
pub const PHASES: [&str; 3] = ["edit", "wait", "update_and_publish"];

#[derive(clap::Args)]
pub struct Settings {
    /// Turns on anti-aliasing and ambient occlusion, as the editor does by default
    #[arg(long)]
    best: bool,
    /// Turns off ways of drawing less
    #[arg(long, value_enum, value_delimiter = ',')]
    without: Vec<Lever>,
    /// Gives the GPU's time in each pass, and the main thread's in each part of a frame
    #[arg(long)]
    pub passes: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Lever {
    Occlusion,
    /// Rasterising in compute shaders
    Sifting,
    /// Levels of detail
    Levels,
}

pub struct Studio {
    pub editor: Editor,
    eye: Vec3,
    target: Vec3,
    /// The main thread's milliseconds in each of [`PHASES`], since they were last reset.
    pub phases: [f64; 3],
}

impl Studio {
    pub fn new(mut session: EditorSession, settings: &Settings) -> Result<Self> {
        session.place_viewport(Placement::sized(SIZE.x, SIZE.y))?;
        let mut quality = Quality::BEST;
        (quality.anti_aliasing, quality.ambient_occlusion) = (settings.best, settings.best);
        let preferences = session.preferences_mut();
        (preferences.grid, preferences.gizmo, preferences.icons) = (false, false, false);
        preferences.shading.quality = Some(quality);
        preferences.shading.full_detail = settings.without.contains(&Lever::Levels);

        let mut options = Options::default();
        options.continuous = true;
        options.culling.occlusion = !settings.without.contains(&Lever::Occlusion);
        options.culling.sifting = !settings.without.contains(&Lever::Sifting);
        let mut editor = Editor::with_options(session, options);
        editor.start_renderer()?;
        let mut studio = Self { editor, eye: Vec3::Z, target: Vec3::ZERO, phases: [0.0; 3] };
        eprintln!("drawing on {}", studio.renderer()?.device_name());
        Ok(studio)
    }

    /// Puts the camera where its orbit starts.
    pub fn aim(&mut self, eye: Vec3, target: Vec3) -> Result {
        (self.eye, self.target) = (eye, target);
        Ok(self.editor.session.move_camera(|camera, _| camera.look_at(eye, target, Vec3::Y, LENS))?)
    }

    pub fn renderer(&mut self) -> Result<&mut Renderer> {
        Ok(self.editor.renderer().ok_or("the renderer has not started")?)
    }

    pub fn save_picture(&mut self, path: &Path) -> Result {
        let Screenshot { extent: [width, height], rgba, .. } = self.editor.screenshot()?;
        Ok(image::save_buffer(path, &rgba, width, height, image::ColorType::Rgba8)?)
    }

    /// Reports the passes of one warm frame, those that share a name together.
    pub fn time_passes(&mut self, report: &Report, prefix: &str) -> Result {
        self.time_passes_of(report, prefix, |studio, run| studio.orbit(&[], run))
    }

    /// The same, for the frames that `step` draws.
    pub fn time_passes_of(
        &mut self,
        report: &Report,
        prefix: &str,
        step: impl Fn(&mut Self, usize) -> Result,
    ) -> Result {
        self.renderer()?.inspect(Some(Inspection::default()));
        (0..WARM_UP).try_for_each(|run| step(self, run))?;
        let capture = self.editor.take_capture().ok_or("no frame was captured")?;
        self.renderer()?.inspect(None);
        let mut times = Vec::<(&str, Duration)>::new();
        for pass in &capture.report.passes {
            let time = pass.gpu_time.ok_or("this GPU can't time passes")?;
            match times.iter_mut().find(|(name, _)| *name == pass.name) {
                Some((_, total)) => *total += time,
                None => times.push((&pass.name, time)),
            }
        }
        times
            .iter()
            .for_each(|(name, time)| report.figure(&format!("{prefix}pass/{name}"), time.as_secs_f64() * 1e3, "ms"));
        let draws: u32 = capture.report.passes.iter().map(|pass| pass.draws).sum();
        report.figure(&format!("{prefix}draw_calls"), draws.into(), "calls");
        report.figure(&format!("{prefix}drawn_instances"), capture.visible_instances as f64, "instances");
        report.figure(&format!("{prefix}drawn_triangles"), capture.visible_triangles as f64, "triangles");
        Ok(())
    }

    pub fn frame(&mut self) -> Result {
        let mailbox = self.renderer()?.mailbox();
        let (_, waiting) = timed(|| Ok(mailbox.wait_acknowledged(mailbox.next_sequence() - 1, None)))?;
        let ((), working) = timed(|| {
            self.editor.update(1.0 / 60.0);
            Ok(self.editor.publish(|()| {})?)
        })?;
        self.phases[1] += waiting;
        self.phases[2] += working;
        match self.editor.session.take_notices().into_iter().find(|notice| notice.severity > Severity::Info) {
            Some(notice) => Err(notice.text.into()),
            None => Ok(()),
        }
    }

    /// The steady milliseconds of a frame of [`orbit`](Self::orbit).
    pub fn frame_time(&mut self, roots: &[EntityId]) -> Result<f64> {
        (0..WARM_UP).try_for_each(|run| self.orbit(roots, run))?;
        self.phases = [0.0; 3];
        let ((), time) = timed(|| (WARM_UP..WARM_UP + RUNS).try_for_each(|run| self.orbit(roots, run)))?;
        self.editor.session.cancel();
        Ok(time / RUNS as f64)
    }

    /// One frame in which the camera and the pointer move on, and `roots` are turned as a drag would turn them.
    pub fn orbit(&mut self, roots: &[EntityId], run: usize) -> Result {
        let (session, eye, target) = (&mut self.editor.session, self.eye, self.target);
        let eye = target + Quat::from_rotation_y(0.001 * run as f32) * (eye - target);
        session.move_camera(|camera, _| camera.look_at(eye, target, Vec3::Y, LENS))?;
        session.input(Input::PointerMove((SIZE / 2.0 + run as f32).into()));
        if !roots.is_empty() {
            let (outcome, time) = timed(|| Ok(session.preview(city::turning(session.scene(), roots, run))?))?;
            ensure(outcome.changed, "nothing was moved")?;
            self.phases[0] += time;
        }
        self.frame()?;
        let session = &self.editor.session;
        ensure(session.is_picking() || session.viewport().is_empty(), "the frame has no hover pick")?;
        ensure(!session.selection().is_empty(), "the frame has nothing to outline")
    }
}
