//! The `frame` suite: a [`Set`] in the [`Studio`], drawn while it is edited, picked and selected.

use std::path::PathBuf;
use std::time::Duration;

use glam::Vec2;
use maquette_scene::environment::{Environment, LevelFog};
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_session::{Depth, EditorSession, Input};
use maquette_snapshot::ViewMode;
use maquette_viewport::Placement;

use crate::measure::{Report, median, timed};
use crate::sets::Set;
use crate::shapes::Shape;
use crate::studio::{PHASES, RUNS, SIZE, Settings, Studio};
use crate::{Result, city, ensure, lamps};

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
    /// Has those cast shadows, and adds the cases that redraw them
    #[arg(long, requires = "lights")]
    lamp_shadows: bool,
    /// Adds height fog and bloom
    #[arg(long)]
    fog_and_bloom: bool,
    /// Adds a lake, and blended panes that stand in it and cross each other
    #[arg(long, value_name = "COUNT", default_value_t)]
    panes: usize,
    /// Makes every second pane of rough, solid glass
    #[arg(long, requires = "panes")]
    glass: bool,
    #[command(flatten)]
    settings: Settings,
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

pub fn run(arguments: &Arguments) -> Result {
    let report = Report { suite: "frame", entities: arguments.entities };
    let (mut studio, set) = set_up(arguments)?;
    let blocks = &set.city.roots;
    if arguments.lamp_shadows {
        report.once("first_frame", || Ok(studio.editor.screenshot()?))?;
        report.figure("first_frame_faces", studio.lamp_faces_drawn()? as f64, "faces");
        lamps::run(&report, &mut studio, &set, arguments.settings.passes)?;
    }
    // Not where the cases start, or the first of them would have nothing new to pick after a screenshot.
    studio.orbit(&[], 1)?;
    for (path, mode) in [(&arguments.ids, ViewMode::Ids), (&arguments.screenshot, ViewMode::Lit)] {
        studio.editor.session.preferences_mut().shading.mode = mode;
        path.as_deref().map_or(Ok(()), |path| studio.save_picture(path))?;
    }
    if arguments.settings.passes {
        studio.time_passes(&report, "")?;
    }

    let report_phases = |case: &str, studio: &Studio, runs: usize| {
        for (phase, time) in PHASES.iter().zip(studio.phases).filter(|_| arguments.settings.passes) {
            report.figure(&format!("{case}/{phase}"), time / runs as f64, "ms");
        }
    };
    for (case, roots) in set.city.moves() {
        report.figure(case, studio.frame_time(&roots)?, "ms");
        report_phases(case, &studio, RUNS);
        if arguments.idle {
            return Ok(());
        }
    }
    studio.editor.session.place_viewport(Placement::sized(0.0, 0.0))?;
    report.figure("move_one_minimised", studio.frame_time(&[set.city.middle()])?, "ms");
    studio.editor.session.place_viewport(Placement::sized(SIZE.x, SIZE.y))?;
    report.once("restore_and_read_back", || Ok(studio.editor.screenshot()?))?;

    report.figure("pick_cpu", median(RUNS, |run| studio.probe(blocks, run))?, "ms");
    let clicks = (0..RUNS).map(|run| studio.click(blocks, run)).collect::<Result<Vec<_>>>()?;
    report.figure("click_to_selection", clicks.into_iter().max().unwrap_or_default() as f64, "frames");
    report.figure("marquee_all", median(5, |_| studio.marquee(false))?, "ms");
    report_phases("marquee_all", &studio, 1);
    report.figure("marquee_all_selected", studio.editor.session.selection().len() as f64, "entities");
    report.figure("marquee_all_xray", median(5, |_| studio.marquee(true))?, "ms");
    report_phases("marquee_all_xray", &studio, 1);
    report.figure("marquee_all_xray_selected", studio.editor.session.selection().len() as f64, "entities");
    studio.editor.session.preferences_mut().xray = false;
    report.figure("idle_all_selected", studio.frame_time(&[])?, "ms");
    report.figure("pick_cpu_all_selected", median(RUNS, |run| studio.probe(blocks, run))?, "ms");
    report.peak_memory();
    Ok(())
}

fn set_up(arguments: &Arguments) -> Result<(Studio, Set)> {
    let mut scene = Scene::new();
    let set = match &arguments.street {
        Some(folder) => Set::street(&mut scene, arguments.entities, folder)?,
        None if arguments.icons => Set::icons(&mut scene, arguments.entities)?,
        None => Set::cubes(&mut scene, arguments.entities, arguments.shape)?,
    };
    set.light(&mut scene, arguments.shadows.is_some(), arguments.lights, arguments.lamp_shadows)?;
    if arguments.fog_and_bloom {
        let (mut environment, mut fog) = (Environment::default(), LevelFog::default());
        fog.falloff = 0.1;
        (environment.fog, environment.bloom) = (Some(fog), 0.1);
        scene.set_environment(environment)?;
    }
    if arguments.panes > 0 {
        set.flood(&mut scene, arguments.panes, arguments.glass)?;
    }

    let mut session = EditorSession::new(scene);
    session.select([set.city.middle()]);
    let mut studio = Studio::new(session, &arguments.settings)?;
    studio.editor.session.preferences_mut().icons = arguments.icons || matches!(arguments.shape, Shape::Lights);
    studio.aim(set.eye, set.target)?;
    Ok((studio, set))
}

impl Studio {
    /// Where one of the blocks in view is, another for each run.
    fn spot(&self, roots: &[EntityId], run: usize) -> Result<Vec2> {
        let session = &self.editor.session;
        let spots = roots.iter().cycle().skip(run * 31 % roots.len()).take(roots.len());
        let mut spots =
            spots.filter_map(|&root| session.viewport().project(session.scene().world(root).translation.into()));
        Ok(spots.find(|&at| session.viewport().pixel_at(at).is_ok()).ok_or("no block is in view")?)
    }

    /// The milliseconds of the two main-thread frames that ask for a pick and take its answer.
    fn probe(&mut self, blocks: &[EntityId], run: usize) -> Result<f64> {
        let (at, editor) = (self.spot(blocks, run)?, &mut self.editor);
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
    fn click(&mut self, blocks: &[EntityId], run: usize) -> Result<usize> {
        let at = self.spot(blocks, run)?;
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
