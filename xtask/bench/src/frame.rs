//! The `frame` suite: the editor with its render thread, drawing the whole city from an orbiting camera.
//!
//! Each snapshot waits until the one before has been submitted, so none is dropped, and the render thread keeps two
//! frames in flight at most; over a run of frames, the GPU's time therefore counts too. There is no anti-aliasing,
//! ambient occlusion, grid, gizmo or icon.

use std::path::PathBuf;
use std::time::Duration;

use editor_app::{Editor, Script};
use glam::{Quat, Vec2, Vec3, vec3};
use maquette_renderer::Options;
use maquette_scene::components::{DirectionalLight, MeshRenderer};
use maquette_scene::{EntityId, Place, Scene, SceneRead, Transform};
use maquette_session::{Depth, EditorSession, Input, Severity};
use maquette_snapshot::Quality;
use maquette_viewport::{Lens, Placement};

use crate::city::{self, City};
use crate::measure::{Report, median, timed};
use crate::{Result, ensure};

const SIZE: Vec2 = Vec2::new(1920.0, 1080.0);
const WARM_UP: usize = 6;
const RUNS: usize = 30;

struct Studio {
    editor: Editor,
    city: City,
}

pub fn run(entities: usize, shadows: bool, screenshot: Option<PathBuf>) -> Result {
    let report = Report { suite: "frame", entities };
    let mut studio = Studio::new(entities, shadows)?;
    studio.editor.start_renderer()?;
    eprintln!("drawing on {}", studio.editor.renderer().ok_or("it has started")?.device_name());

    for (case, roots) in studio.city.moves() {
        (0..WARM_UP).try_for_each(|run| studio.orbit(&roots, run))?;
        let ((), time) = timed(|| (WARM_UP..WARM_UP + RUNS).try_for_each(|run| studio.orbit(&roots, run)))?;
        report.figure(case, time / RUNS as f64, "ms");
        studio.editor.session.cancel();
    }

    report.figure("pick_cpu", median(RUNS, |run| studio.probe(run))?, "ms");
    let clicks = (0..RUNS).map(|run| studio.click(run)).collect::<Result<Vec<_>>>()?;
    report.figure("click_to_selection", clicks.into_iter().max().unwrap_or_default() as f64, "frames");
    report.figure("marquee_all", median(5, |_| studio.marquee(false))?, "ms");
    report.figure("marquee_all_selected", studio.editor.session.selection().len() as f64, "entities");
    report.figure("marquee_all_xray", median(5, |_| studio.marquee(true))?, "ms");
    report.figure("marquee_all_xray_selected", studio.editor.session.selection().len() as f64, "entities");
    report.peak_memory();

    if let Some(path) = screenshot {
        studio.editor.session.select([studio.city.middle()]);
        let reply = Script::new(studio.editor).execute(serde_json::json!({"op": "screenshot", "path": path}));
        ensure(reply["ok"] == true, reply["error"].as_str().unwrap_or_default())?;
    }
    Ok(())
}

impl Studio {
    fn new(entities: usize, shadows: bool) -> Result<Self> {
        let mut scene = Scene::new();
        let city = City::build(&mut scene, entities, Some(MeshRenderer::default()))?;
        let shining = Transform::IDENTITY.with_quat(Quat::from_rotation_arc(Vec3::Z, vec3(1.0, 2.0, 0.5).normalize()));
        let mut light = DirectionalLight::default();
        (light.cast_shadows, light.shadow_distance) = (shadows, 2.5 * city.width);
        let sun = scene.create_at(Place::ROOT, "Sun", shining)?;
        scene.insert(sun, light)?;

        let mut session = EditorSession::new(scene);
        session.place_viewport(Placement::sized(SIZE.x, SIZE.y))?;
        session.select([city.middle()]);
        let mut quality = Quality::BEST;
        (quality.anti_aliasing, quality.ambient_occlusion) = (false, false);
        let preferences = session.preferences_mut();
        (preferences.grid, preferences.gizmo, preferences.icons) = (false, false, false);
        preferences.shading.quality = Some(quality);

        let mut options = Options::default();
        options.continuous = true;
        Ok(Self { editor: Editor::with_options(session, options), city })
    }

    fn frame(&mut self) -> Result {
        let mailbox = self.editor.renderer().ok_or("it has started")?.mailbox();
        mailbox.wait_acknowledged(mailbox.next_sequence() - 1, None);
        self.editor.update(1.0 / 60.0);
        self.editor.publish(|()| {})?;
        match self.editor.session.take_notices().into_iter().find(|notice| notice.severity > Severity::Info) {
            Some(notice) => Err(notice.text.into()),
            None => Ok(()),
        }
    }

    /// One frame in which the camera and the pointer move on, and `roots` are turned as a drag would turn them.
    fn orbit(&mut self, roots: &[EntityId], run: usize) -> Result {
        let (session, width) = (&mut self.editor.session, self.city.width);
        let eye = Quat::from_rotation_y(0.001 * run as f32) * vec3(0.0, 0.9 * width, 1.1 * width);
        session.move_camera(|camera, _| camera.look_at(eye, Vec3::ZERO, Vec3::Y, Lens::Perspective { fov: 45.0 }))?;
        session.input(Input::PointerMove((SIZE / 2.0 + run as f32).into()));
        if !roots.is_empty() {
            session.preview(city::turning(session.scene(), roots, run))?;
        }
        self.frame()
    }

    /// Where one of the blocks in view is, another for each run.
    fn aim(&self, run: usize) -> Result<Vec2> {
        let (session, roots) = (&self.editor.session, &self.city.roots);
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
