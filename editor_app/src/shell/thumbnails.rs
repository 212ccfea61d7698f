//! Pictures of models, drawn by the real renderer in a second, windowless editor on a thread of its own.
//!
//! One is asked for at a time, and only for a tile that is in view, so scrolling past a thousand models queues nothing.
//! Finished pictures are cached on disk by path and time of change. The thread lets go of its device when idle.

use std::collections::HashMap;
use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use egui::{ColorImage, Context, TextureHandle};
use glam::Vec3;
use image::RgbaImage;
use maquette_assets::Aabb;
use maquette_interchange::{Formats, Model, Progress};
use maquette_scene::SceneRead;
use maquette_session::{EditorSession, ImportOptions};
use maquette_snapshot::Quality;
use maquette_viewport::{Lens, Placement};

use super::library::ModelFile;
use crate::Editor;

/// Twice a tile's size, for dense screens; and on others, shrinking it smooths the edges.
const SIDE: u32 = 184;
const MOST_KEPT: usize = 512;
const IDLE: Duration = Duration::from_secs(10);

/// A picture, or why there is none.
pub(super) type Thumbnail = Result<TextureHandle, String>;

struct Worker {
    requests: Sender<ModelFile>,
    results: Receiver<Result<RgbaImage, String>>,
    progress: Arc<Progress>,
    thread: JoinHandle<()>,
}

pub(super) struct Thumbnails {
    cache: Option<PathBuf>,
    worker: Option<Worker>,
    awaited: Option<ModelFile>,
    /// With the frame in which each was last shown.
    ready: HashMap<ModelFile, (Thumbnail, u64)>,
}

impl Thumbnails {
    pub fn new(cache: Option<PathBuf>) -> Self {
        Self { cache, worker: None, awaited: None, ready: HashMap::new() }
    }

    pub fn begin_frame(&mut self, context: &Context) {
        let frame = context.cumulative_frame_nr();
        if let Some(result) = self.worker.as_ref().and_then(|worker| worker.results.try_recv().ok())
            && let Some(model) = self.awaited.take()
        {
            let load = |picture: RgbaImage| {
                let image = ColorImage::from_rgba_premultiplied(
                    [picture.width() as usize, picture.height() as usize],
                    &picture,
                );
                context.load_texture(&model.place, image, Default::default())
            };
            let thumbnail = result.map(load);
            self.ready.insert(model, (thumbnail, frame));
        }
        if self.ready.len() > MOST_KEPT {
            self.ready.retain(|_, (_, shown)| *shown + 1 >= frame);
        }
    }

    pub fn get(&mut self, context: &Context, model: &ModelFile, formats: &Formats) -> Option<&Thumbnail> {
        if self.awaited.is_none() && !self.ready.contains_key(model) {
            let worker =
                self.worker.get_or_insert_with(|| Worker::spawn(self.cache.clone(), formats.clone(), context.clone()));
            self.awaited = worker.requests.send(model.clone()).ok().map(|()| model.clone());
        }
        let (thumbnail, shown) = self.ready.get_mut(model)?;
        *shown = context.cumulative_frame_nr();
        Some(thumbnail)
    }
}

impl Drop for Thumbnails {
    /// A process that exits while a thread is inside the Vulkan driver can crash as the driver is torn down.
    fn drop(&mut self) {
        if let Some(Worker { requests, progress, thread, .. }) = self.worker.take() {
            progress.cancel();
            drop(requests);
            _ = thread.join();
        }
    }
}

impl Worker {
    fn spawn(cache: Option<PathBuf>, formats: Formats, context: Context) -> Self {
        let ((requests, inbox), (outbox, results)) = (channel::<ModelFile>(), channel());
        let progress = Arc::new(Progress::new());
        let shared = Arc::clone(&progress);
        let thread = std::thread::spawn(move || {
            let mut studio = None;
            loop {
                match if studio.is_some() { inbox.recv_timeout(IDLE) } else { inbox.recv().map_err(Into::into) } {
                    Ok(model) => {
                        let picture = cached(cache.as_deref(), &model, || {
                            draw(studio.get_or_insert_with(set_up), &formats.load_model(&model.path, &shared)?)
                        });
                        _ = outbox.send(picture.map_err(|error| error.to_string()));
                        context.request_repaint();
                    }
                    Err(RecvTimeoutError::Timeout) => studio = None,
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        Self { requests, results, progress, thread }
    }
}

type Picture = Result<RgbaImage, Box<dyn Error>>;

fn cached(folder: Option<&Path>, model: &ModelFile, draw: impl FnOnce() -> Picture) -> Picture {
    let Some(folder) = folder else { return draw() };
    let mut key = DefaultHasher::new();
    (&model.path, model.modified, env!("CARGO_PKG_VERSION")).hash(&mut key);
    let path = folder.join(format!("{:016x}.png", key.finish()));
    if let Some(picture) = image::open(&path).ok().filter(|picture| picture.width() == SIDE && picture.height() == SIDE)
    {
        return Ok(picture.into_rgba8());
    }
    let picture = draw()?;
    // A cache that can't be written only costs time.
    if let Err(error) = std::fs::create_dir_all(folder).map_err(Into::into).and_then(|()| picture.save(&path)) {
        tracing::debug!(%error, "a thumbnail was not cached");
    }
    Ok(picture)
}

fn set_up() -> Editor {
    let mut session = EditorSession::default();
    let preferences = session.preferences_mut();
    (preferences.grid, preferences.icons) = (false, false);
    preferences.shading.sky.ground = Vec3::splat(0.07);
    preferences.shading.quality.insert(Quality::FAST).shadow_resolution = 0;
    session.place_viewport(Placement::sized(SIDE as f32, SIDE as f32)).expect("the size is valid");
    Editor::new(session)
}

fn draw(studio: &mut Editor, model: &Model) -> Picture {
    let session = &mut studio.session;
    session.new_scene();
    let root = session.add_model(model, ImportOptions::default())?;
    let bounds = session.scene().find(root).and_then(|root| session.drawn_bounds(root));
    let bounds = bounds.unwrap_or(Aabb::around([Vec3::ZERO]));
    let (radius, fov) = (bounds.half_extents().length().max(1e-4), 24.0_f32);
    let eye = bounds.center() + Vec3::new(0.55, 0.5, 1.0).normalize() * radius / (fov / 2.0).to_radians().sin();
    session.move_camera(|camera, _| camera.look_at(eye, bounds.center(), Vec3::Y, Lens::Perspective { fov }))?;
    session.take_notices();
    let screenshot = studio.screenshot()?;
    Ok(RgbaImage::from_raw(screenshot.extent[0], screenshot.extent[1], screenshot.rgba).expect("four bytes a pixel"))
}
