//! GPU picking and outlines with no editor: clicks one of three crates, and saves a picture of it outlined.
//!
//! `cargo run --example pick_and_outline [OUT.png]`
//!
//! `App::frame` is all that a game's loop needs, and it never waits. Having no window to wake it, this program sleeps
//! on the render thread's channels instead.

use crossbeam_channel::{Receiver, select};
use glam::{Vec2, Vec3, vec3};
use maquette_extract::Extractor;
use maquette_outline::{Highlights, OutlinePasses};
use maquette_picking::{Answer, PickPasses, PickQuery, Picked, Picker};
use maquette_renderer::{Event, Options, Renderer, Screenshot};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Place, Scene, SceneRead, Transform};
use maquette_selection::{SelectMode, SelectionModel};
use maquette_snapshot::Stamp;
use maquette_viewport::{CameraController, Lens, Placement, Viewport};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

struct App {
    scene: Scene,
    viewport: Viewport,
    selection: SelectionModel,
    /// Each pick remembers how its click is to change the selection.
    picker: Picker<SelectMode>,
    extractor: Extractor,
    highlights: Highlights,
    renderer: Renderer,
    answers: Receiver<Answer>,
    screenshots: u64,
}

impl App {
    fn new(mut options: Options<()>) -> Result<Self> {
        let mut scene = Scene::new();
        for (name, x) in [("Left", -1.5), ("Middle", 0.0), ("Right", 1.5)] {
            let id = scene.create_at(Place::ROOT, name, Transform::at(vec3(x, 0.5, 0.0)))?;
            scene.insert(id, MeshRenderer::default())?;
        }
        let (mut camera, mut viewport) = (CameraController::default(), Viewport::default());
        camera.look_at(vec3(2.0, 3.0, 5.0), Vec3::ZERO, Vec3::Y, Lens::Perspective { fov: 45.0 })?;
        viewport.set_camera(camera.camera());
        viewport.set_placement(Placement::sized(480.0, 270.0))?;

        let (pick_passes, answers) = PickPasses::new();
        options.extensions = vec![Box::new(pick_passes), Box::new(OutlinePasses::default())];
        Ok(Self {
            scene,
            viewport,
            selection: SelectionModel::new(),
            picker: Picker::default(),
            extractor: Extractor::default(),
            highlights: Highlights::default(),
            renderer: Renderer::spawn(options)?,
            answers,
            screenshots: 0,
        })
    }

    fn click(&mut self, at: Vec2, mode: SelectMode) {
        if let Ok(pixel) = self.viewport.pixel_at(at) {
            self.picker.request(PickQuery::Point { pixel, tolerance: 3 }, self.scene.epoch(), &self.viewport, mode);
        }
    }

    fn frame(&mut self) {
        self.picker.poll(self.answers.try_iter());
        while let Some((mode, outcome)) = self.picker.consume(&self.scene, &self.viewport, self.extractor.draw_slots())
        {
            // A pick that has gone stale is an `Err`, and changes nothing.
            if let Ok(Picked::Point(hit)) = outcome {
                self.selection.select(&self.scene, hit.and_then(|hit| hit.target.entity()), mode);
            }
        }

        let changes = self.scene.take_changes();
        self.selection.repair(&self.scene, &changes);
        self.extractor.update(&self.scene, &changes);
        self.highlights.update(&self.scene, &changes, &self.selection);

        let mailbox = self.renderer.mailbox();
        let stamp = Stamp { sequence: mailbox.next_sequence(), acknowledged: mailbox.acknowledged() };
        let snapshot = &mut mailbox.slot().snapshot;
        (snapshot.stamp, snapshot.viewport, snapshot.screenshots) = (stamp, self.viewport, self.screenshots);
        self.extractor.write(&self.scene, snapshot);
        self.highlights.write(snapshot);
        self.picker.write(snapshot);
        self.renderer.send_assets(self.extractor.asset_updates(&mut self.scene));
        self.renderer.mailbox().publish();
    }

    /// Runs frames until every click has been answered, and takes a picture of the next.
    fn photograph(&mut self) -> Result<Screenshot> {
        self.frame();
        let mut has_asked = false;
        loop {
            if self.picker.is_idle() && !std::mem::replace(&mut has_asked, true) {
                self.screenshots += 1;
                self.frame();
            }
            select! {
                recv(self.answers) -> answer => self.picker.poll([answer?]),
                recv(self.renderer.events()) -> event => match event? {
                    Event::Screenshot(screenshot) => return Ok(screenshot),
                    Event::Skipped(failure) | Event::Stopped(failure) => return Err(failure.into()),
                    Event::Validation(message) => return Err(message.into()),
                    _ => {}
                },
            }
            self.frame();
        }
    }

    fn click_the_right_crate(&mut self) -> Result {
        let at = self.viewport.project(vec3(1.5, 0.5, 0.0)).ok_or("the crate is behind the camera")?;
        self.click(at, SelectMode::Replace);
        Ok(())
    }

    fn selected(&self) -> Vec<&str> {
        self.selection.entities(&self.scene).map(|id| self.scene.name(id)).collect()
    }
}

fn main() -> Result {
    let path = std::env::args().nth(1).unwrap_or_else(|| "outlined.png".into());
    let mut app = App::new(Options::default())?;
    app.click_the_right_crate()?;
    let Screenshot { extent: [width, height], rgba, .. } = app.photograph()?;
    image::save_buffer(&path, &rgba, width, height, image::ColorType::Rgba8)?;
    println!("Selected {:?}, and wrote {path}", app.selected());
    Ok(())
}

#[test]
fn the_clicked_crate_is_selected_and_outlined() -> Result {
    let mut options = Options::default();
    options.validation = true;
    let mut app = App::new(options)?;
    let color = maquette_outline::OutlineStyle::default().active.color;
    let is_outline = |pixel: &[u8]| pixel.iter().zip(color).all(|(channel, wanted)| channel.abs_diff(wanted) <= 6);
    assert!(!app.photograph()?.rgba.chunks(4).any(is_outline));

    app.click_the_right_crate()?;
    assert!(app.photograph()?.rgba.chunks(4).any(is_outline));
    assert_eq!(app.selected(), ["Right"]);
    Ok(())
}
