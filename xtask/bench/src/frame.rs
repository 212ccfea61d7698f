//! The `frame` suite: the editor with its render thread, drawing a [`Set`] from an orbiting camera.
//!
//! Each snapshot waits until the one before has been submitted, so none is dropped, and the render thread keeps two
//! frames in flight at most; over a run of frames, the GPU's time therefore counts too. Unless they are asked for, there is
//! no anti-aliasing, ambient occlusion or icon; there is never a grid or gizmo.

use std::path::{Path, PathBuf};
use std::time::Duration;

use editor_app::Editor;
use glam::{Quat, Vec2, Vec3};
use maquette_renderer::{Inspection, Options, Renderer, Screenshot};
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_session::{Depth, EditorSession, Input, Severity};
use maquette_snapshot::{Quality, ViewMode};
use maquette_viewport::{Lens, Placement};

use crate::measure::{Report, median, timed};
use crate::sets::Set;
use crate::shapes::Shape;
use crate::{Result, city, ensure};

const SIZE: Vec2 = Vec2::new(1920.0, 1080.0);
const WARM_UP: usize = 6;
const RUNS: usize = 30;
const PHASES: [&str; 3] = ["edit", "wait", "update_and_publish"];

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_parser = city::parse_size)]
    entities: usize,
    /// Adds four shadow cascades
    #[arg(value_parser = ["shadows"])]
    shadows: Option<String>,
    #[arg(long, value_enum, default_value_t, conflicts_with_all = ["icons", "street"])]
    shape: Shape,
    /// Draws the icons of lights and empties instead of the city
    #[arg(long)]
    icons: bool,
    /// Draws the models of this folder from street level instead of the city
    #[arg(long, value_name = "FOLDER", conflicts_with = "icons")]
    street: Option<PathBuf>,
    /// Adds point lights
    #[arg(long, value_name = "COUNT", default_value_t)]
    lights: usize,
    /// Turns on anti-aliasing and ambient occlusion
    #[arg(long)]
    best: bool,
    /// Turns off kinds of culling
    #[arg(long, value_enum, value_delimiter = ',')]
    without: Vec<Lever>,
    /// Gives the GPU's time in each pass, and the main thread's in each part of a frame
    #[arg(long)]
    passes: bool,
    /// Stops after the first case
    #[arg(long)]
    idle: bool,
    /// Saves the first frame as a PNG
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// Saves the first frame as a PNG with a colour for each instance
    #[arg(long, value_name = "FILE")]
    ids: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Lever {
    Occlusion,
    Sifting,
}

struct Studio {
    editor: Editor,
    set: Set,
    /// The main thread's milliseconds in each of [`PHASES`], since they were last reset.
    phases: [f64; 3],
}

pub fn run(arguments: &Arguments) -> Result {
    let report = Report { suite: "frame", entities: arguments.entities };
    let mut studio = Studio::new(arguments)?;
    studio.editor.start_renderer()?;
    eprintln!("drawing on {}", studio.renderer()?.device_name());
    studio.orbit(&[], 0)?;
    for (path, mode) in [(&arguments.ids, ViewMode::Ids), (&arguments.screenshot, ViewMode::Lit)] {
        studio.editor.session.preferences_mut().shading.mode = mode;
        path.as_deref().map_or(Ok(()), |path| studio.save_picture(path))?;
    }
    if arguments.passes {
        studio.time_passes(&report)?;
    }

    let report_phases = |case: &str, studio: &Studio, runs: usize| {
        for (phase, time) in PHASES.iter().zip(studio.phases).filter(|_| arguments.passes) {
            report.figure(&format!("{case}/{phase}"), time / runs as f64, "ms");
        }
    };
    for (case, roots) in studio.set.city.moves() {
        report.figure(case, studio.frame_time(&roots)?, "ms");
        report_phases(case, &studio, RUNS);
        if arguments.idle {
            return Ok(());
        }
    }
    studio.editor.session.place_viewport(Placement::sized(0.0, 0.0))?;
    report.figure("move_one_minimised", studio.frame_time(&[studio.set.city.middle()])?, "ms");
    studio.editor.session.place_viewport(Placement::sized(SIZE.x, SIZE.y))?;
    report.once("restore_and_read_back", || Ok(studio.editor.screenshot()?))?;

    report.figure("pick_cpu", median(RUNS, |run| studio.probe(run))?, "ms");
    let clicks = (0..RUNS).map(|run| studio.click(run)).collect::<Result<Vec<_>>>()?;
    report.figure("click_to_selection", clicks.into_iter().max().unwrap_or_default() as f64, "frames");
    report.figure("marquee_all", median(5, |_| studio.marquee(false))?, "ms");
    report_phases("marquee_all", &studio, 1);
    report.figure("marquee_all_selected", studio.editor.session.selection().len() as f64, "entities");
    report.figure("marquee_all_xray", median(5, |_| studio.marquee(true))?, "ms");
    report_phases("marquee_all_xray", &studio, 1);
    report.figure("marquee_all_xray_selected", studio.editor.session.selection().len() as f64, "entities");
    studio.editor.session.preferences_mut().xray = false;
    report.figure("idle_all_selected", studio.frame_time(&[])?, "ms");
    report.figure("pick_cpu_all_selected", median(RUNS, |run| studio.probe(run))?, "ms");
    report.peak_memory();
    Ok(())
}

impl Studio {
    fn new(arguments: &Arguments) -> Result<Self> {
        let mut scene = Scene::new();
        let set = match &arguments.street {
            Some(folder) => Set::street(&mut scene, arguments.entities, folder)?,
            None if arguments.icons => Set::icons(&mut scene, arguments.entities)?,
            None => Set::cubes(&mut scene, arguments.entities, arguments.shape)?,
        };
        set.light(&mut scene, arguments.shadows.is_some(), arguments.lights)?;

        let mut session = EditorSession::new(scene);
        session.place_viewport(Placement::sized(SIZE.x, SIZE.y))?;
        session.select([set.city.middle()]);
        let mut quality = Quality::BEST;
        (quality.anti_aliasing, quality.ambient_occlusion) = (arguments.best, arguments.best);
        let has_icons = arguments.icons || matches!(arguments.shape, Shape::Lights);
        let preferences = session.preferences_mut();
        (preferences.grid, preferences.gizmo, preferences.icons) = (false, false, has_icons);
        preferences.shading.quality = Some(quality);

        let mut options = Options::default();
        options.continuous = true;
        options.culling.occlusion = !arguments.without.contains(&Lever::Occlusion);
        options.culling.sifting = !arguments.without.contains(&Lever::Sifting);
        Ok(Self { editor: Editor::with_options(session, options), set, phases: [0.0; 3] })
    }

    fn renderer(&mut self) -> Result<&mut Renderer> {
        Ok(self.editor.renderer().ok_or("the renderer has not started")?)
    }

    fn save_picture(&mut self, path: &Path) -> Result {
        let Screenshot { extent: [width, height], rgba, .. } = self.editor.screenshot()?;
        Ok(image::save_buffer(path, &rgba, width, height, image::ColorType::Rgba8)?)
    }

    /// Reports the passes of one warm frame, those that share a name together.
    fn time_passes(&mut self, report: &Report) -> Result {
        self.renderer()?.inspect(Some(Inspection::default()));
        (0..WARM_UP).try_for_each(|run| self.orbit(&[], run))?;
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
        times.iter().for_each(|(name, time)| report.figure(&format!("pass/{name}"), time.as_secs_f64() * 1e3, "ms"));
        report.figure("drawn_instances", capture.visible_instances as f64, "instances");
        report.figure("drawn_triangles", capture.visible_triangles as f64, "triangles");
        Ok(())
    }

    fn frame(&mut self) -> Result {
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
    fn frame_time(&mut self, roots: &[EntityId]) -> Result<f64> {
        (0..WARM_UP).try_for_each(|run| self.orbit(roots, run))?;
        self.phases = [0.0; 3];
        let ((), time) = timed(|| (WARM_UP..WARM_UP + RUNS).try_for_each(|run| self.orbit(roots, run)))?;
        self.editor.session.cancel();
        Ok(time / RUNS as f64)
    }

    /// One frame in which the camera and the pointer move on, and `roots` are turned as a drag would turn them.
    fn orbit(&mut self, roots: &[EntityId], run: usize) -> Result {
        let (session, Set { eye, target, .. }) = (&mut self.editor.session, &self.set);
        let eye = target + Quat::from_rotation_y(0.001 * run as f32) * (eye - target);
        session.move_camera(|camera, _| camera.look_at(eye, *target, Vec3::Y, Lens::Perspective { fov: 45.0 }))?;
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

    /// Where one of the blocks in view is, another for each run.
    fn aim(&self, run: usize) -> Result<Vec2> {
        let (session, roots) = (&self.editor.session, &self.set.city.roots);
        let spots = roots.iter().cycle().skip(run * 31 % roots.len()).take(roots.len());
        let mut spots =
            spots.filter_map(|&root| session.viewport().project(session.scene().world(root).translation.into()));
        Ok(spots.find(|&at| session.viewport().pixel_at(at).is_ok()).ok_or("no block is in view")?)
    }

    /// The milliseconds of the two main-thread frames that ask for a pick and take its answer.
    fn probe(&mut self, run: usize) -> Result<f64> {
        let (at, editor) = (self.aim(run)?, &mut self.editor);
        editor.session.input(Input::PointerLeft);
        editor.settle()?;
        let (probe, asking) = timed(|| {
            let probe = editor.session.probe(at, Depth::Nearest)?;
            editor.publish(|()| {})?;
            Ok(probe)
        })?;
        loop {
            std::thread::sleep(Duration::from_micros(200));
            let (answer, taking) = timed(|| {
                editor.update(0.0);
                Ok(editor.session.take_probe(probe))
            })?;
            if let Some(hits) = answer {
                return ensure(!hits?.is_empty(), "a pick missed its block").map(|()| asking + taking);
            }
        }
    }

    /// How many frames after a click's own it is applied, with the pipeline full.
    fn click(&mut self, run: usize) -> Result<usize> {
        let at = self.aim(run)?;
        self.editor.session.select(None);
        (0..3).try_for_each(|_| self.frame())?;
        self.gesture(at, at)
    }

    /// The milliseconds from releasing a marquee over the whole image to publishing its selection.
    fn marquee(&mut self, xray: bool) -> Result<f64> {
        self.editor.session.preferences_mut().xray = xray;
        self.editor.session.select(None);
        (0..3).try_for_each(|_| self.frame())?;
        self.phases = [0.0; 3];
        Ok(timed(|| self.gesture(Vec2::ZERO, SIZE))?.1)
    }

    fn gesture(&mut self, from: Vec2, to: Vec2) -> Result<usize> {
        self.editor.session.input(Input::PointerDown(from.into()));
        self.editor.session.input(Input::PointerUp(to.into()));
        self.frame()?;
        let mut frames = 0;
        while self.editor.session.is_selecting() {
            self.frame()?;
            frames += 1;
        }
        ensure(!self.editor.session.selection().is_empty(), "the pointer selected nothing").map(|()| frames)
    }
}
