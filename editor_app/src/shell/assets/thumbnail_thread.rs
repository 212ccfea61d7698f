//! Draws scenes and models with the real renderer, in a second, windowless editor on a thread of its own. The thread
//! lets go of its device when idle.
//!
//! A picture is cached under its file's path, with how each file that went into it looked. So it is drawn again when a
//! model's texture changes, or a scene's model.

use std::error::Error;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use egui::Context;
use glam::Vec3;
use image::{ImageFormat, RgbaImage};
use maquette_assets::{Aabb, AssetId, Material, Primitive};
use maquette_cache::{Cache, Key};
use maquette_interchange::{Abilities, AssetFile, Formats, Progress};
use maquette_renderer::Options;
use maquette_scene::components::MeshRenderer;
use maquette_scene::environment::Environment;
use maquette_scene::{Registry, Scene, SceneRead};
use maquette_session::EditorSession;
use maquette_snapshot::Quality;
use maquette_viewport::{Lens, Placement};
use serde::{Deserialize, Serialize};

use crate::Editor;

/// Twice a tile's size, for dense screens; and on others, shrinking it smooths the edges.
const SIDE: u32 = 184;
const IDLE: Duration = Duration::from_secs(10);
/// A scene file of about 40,000 entities. A larger one would take the editor's memory and cores, for a blur.
const LARGEST_SCENE_BYTES: u64 = 8 << 20;

/// A file's size and when it was last written; none if it is not there.
type SizeAndTime = Option<(u64, SystemTime)>;

/// The files that went into a picture, as they looked.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct ThumbnailInputs(Vec<(PathBuf, SizeAndTime)>);

impl ThumbnailInputs {
    fn add(&mut self, path: &Path) {
        self.0.push((path.to_owned(), size_and_time(path)));
    }

    pub fn have_changed(&self) -> bool {
        self.0.iter().any(|(path, seen)| size_and_time(path) != *seen)
    }
}

fn size_and_time(path: &Path) -> SizeAndTime {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

pub(super) struct DrawnThumbnail {
    /// None if there is nothing to draw.
    pub picture: Result<Option<RgbaImage>, String>,
    pub inputs: ThumbnailInputs,
}

impl DrawnThumbnail {
    /// A line of JSON, and then a PNG if there is a picture. A failure is not worth keeping.
    fn to_bytes(&self) -> Option<Vec<u8>> {
        let mut png = Cursor::new(Vec::new());
        if let Some(picture) = self.picture.as_ref().ok()? {
            picture.write_to(&mut png, ImageFormat::Png).ok()?;
        }
        Some([serde_json::to_vec(&self.inputs).ok()?, png.into_inner()].join(&b'\n'))
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (json, png) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n')?);
        let picture = match &png[1..] {
            [] => None,
            png => Some(image::load_from_memory_with_format(png, ImageFormat::Png).ok()?.into_rgba8()),
        };
        Some(Self { picture: Ok(picture), inputs: serde_json::from_slice(json).ok()? })
    }
}

/// The main thread's end.
pub(super) struct ThumbnailThread {
    /// None asks the thread to end.
    orders: Sender<Option<PathBuf>>,
    finished: Receiver<DrawnThumbnail>,
    progress: Arc<Progress>,
    thread: Option<JoinHandle<()>>,
}

impl ThumbnailThread {
    /// It reads files as `session` does, and shares its cache. If it has none, it keeps one in `cache_folder`.
    pub fn spawn(
        cache_folder: Option<PathBuf>,
        gpu: Option<String>,
        session: &EditorSession,
        context: Context,
    ) -> Self {
        let (orders, inbox) = channel::<Option<PathBuf>>();
        let (outbox, finished) = channel();
        let progress = Arc::new(Progress::new());
        let formats = session.formats().clone();
        let registry = Arc::clone(session.scene().registry());
        let cache = session.cache().cloned().or_else(|| cache_folder.map(Cache::open));
        let shared = Arc::clone(&progress);
        let thread = std::thread::spawn(move || {
            let mut painter = ThumbnailPainter { cache, formats, registry, gpu, editor: None };
            loop {
                let is_warm = painter.editor.is_some();
                match if is_warm { inbox.recv_timeout(IDLE) } else { inbox.recv().map_err(Into::into) } {
                    Ok(Some(path)) => {
                        outbox.send(painter.paint(&path, &shared)).ok();
                        context.request_repaint();
                    }
                    Err(RecvTimeoutError::Timeout) => painter.editor = None,
                    Ok(None) | Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        Self { orders, finished, progress, thread: Some(thread) }
    }

    pub fn order(&self, path: &Path) {
        self.orders.send(Some(path.to_owned())).ok();
    }

    pub fn collect(&self) -> Option<DrawnThumbnail> {
        self.finished.try_recv().ok()
    }
}

impl Drop for ThumbnailThread {
    /// A process that exits while a thread is inside the Vulkan driver can crash as the driver is torn down.
    fn drop(&mut self) {
        self.progress.cancel();
        self.orders.send(None).ok();
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}

/// The other thread's end.
struct ThumbnailPainter {
    cache: Option<Cache>,
    formats: Formats,
    registry: Arc<Registry>,
    gpu: Option<String>,
    editor: Option<Editor>,
}

impl ThumbnailPainter {
    fn paint(&mut self, path: &Path, progress: &Progress) -> DrawnThumbnail {
        let key = Key::of(&[b"thumbnail", env!("CARGO_PKG_VERSION").as_bytes(), path.as_os_str().as_encoded_bytes()]);
        let cached = self.cache.as_ref().and_then(|cache| DrawnThumbnail::from_bytes(&cache.get(key)?));
        if let Some(drawn) = cached.filter(|drawn| !drawn.inputs.have_changed()) {
            return drawn;
        }
        let mut inputs = ThumbnailInputs::default();
        let picture = self.draw(path, &mut inputs, progress).map_err(|error| error.to_string());
        let drawn = DrawnThumbnail { picture, inputs };
        if let Some(cache) = &self.cache
            && let Some(bytes) = drawn.to_bytes()
        {
            cache.put(key, bytes);
        }
        drawn
    }

    fn draw(
        &mut self,
        path: &Path,
        inputs: &mut ThumbnailInputs,
        progress: &Progress,
    ) -> Result<Option<RgbaImage>, Box<dyn Error>> {
        inputs.add(path);
        let Some(scene) = self.read(path, inputs, progress)? else { return Ok(None) };
        let editor = self.editor.get_or_insert_with(|| set_up(self.gpu.clone()));
        let session = &mut editor.session;
        session.open_untitled(scene);
        let bounds = session.scene().roots().filter_map(|root| session.drawn_bounds(root)).reduce(Aabb::union);
        let Some(bounds) = bounds else { return Ok(None) };

        let fov = 24.0_f32;
        let distance = bounds.half_extents().length().max(1e-4) / (fov / 2.0).to_radians().sin();
        let eye = bounds.center() + Vec3::new(0.55, 0.5, 1.0).normalize() * distance;
        session.move_camera(|camera, _| camera.look_at(eye, bounds.center(), Vec3::Y, Lens::Perspective { fov }))?;
        session.take_notices();
        let screenshot = editor.screenshot()?;
        Ok(RgbaImage::from_raw(screenshot.extent[0], screenshot.extent[1], screenshot.rgba))
    }

    /// The file as a scene, unless it is too large.
    fn read(
        &self,
        path: &Path,
        inputs: &mut ThumbnailInputs,
        progress: &Progress,
    ) -> Result<Option<Scene>, Box<dyn Error>> {
        if self.formats.supports(path, Abilities::IMPORT) && !self.formats.is_scene_file(path) {
            // First, since a fault may lie in one of these.
            for named in self.formats.named_files(path, &progress.part()).unwrap_or_default() {
                inputs.add(&named);
            }
            let mut scene = Scene::with_registry(Arc::clone(&self.registry));
            let entities = self.formats.load_model(path, &progress.part())?.instantiate(scene.assets_mut());
            scene.restore(&entities)?;
            maquette_interchange::metering::fit_model(&mut scene);
            return Ok(Some(scene));
        }
        if size_and_time(path).is_some_and(|(bytes, _)| bytes > LARGEST_SCENE_BYTES) {
            return Ok(None);
        }
        if self.formats.supports(path, Abilities::SKY) {
            return mirror_ball(&self.formats.load_assets(path, &progress.part())?).map(Some);
        }
        let opened = self.formats.open(path, &self.registry, &progress.part())?;
        for used in opened.watcher.files(opened.scene.assets()) {
            inputs.add(used);
        }
        Ok(Some(opened.scene))
    }
}

/// A sky is shown round a ball that reflects it.
fn mirror_ball(sky: &AssetFile) -> Result<Scene, Box<dyn Error>> {
    let mut scene = Scene::new();
    let mut environment = Environment::default();
    environment.sky_image = sky.add_to(scene.assets_mut()).pop();
    scene.set_environment(environment)?;

    let (chrome, mut ball) = (AssetId::random(), MeshRenderer::new(Primitive::Sphere.id()));
    scene.assets_mut().insert(
        chrome,
        "Chrome",
        None,
        Material { metallic: 1.0, roughness: 0.0, ..Material::default() },
    );
    ball.material = Some(chrome);
    let id = scene.create("Ball")?;
    scene.insert(id, ball)?;
    Ok(scene)
}

fn set_up(gpu: Option<String>) -> Editor {
    let mut session = EditorSession::default();
    let preferences = session.preferences_mut();
    preferences.grid = false;
    preferences.icons = false;
    preferences.shading.sky.ground = Vec3::splat(0.07);
    preferences.shading.quality.insert(Quality::FAST).shadow_resolution = 0;
    session.place_viewport(Placement::sized(SIDE as f32, SIDE as f32)).expect("the size is valid");
    let mut options = Options::default();
    options.gpu.preferred = gpu;
    Editor::with_options(session, options)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write_model(path: &Path, shape: Primitive) {
        let mut scene = Scene::new();
        let prop = scene.create("Prop").unwrap();
        let mut mesh = MeshRenderer::default();
        mesh.mesh = shape.id();
        scene.insert(prop, mesh).unwrap();
        maquette_interchange::write(&scene, path).unwrap();
    }

    #[test]
    fn a_scenes_picture_comes_from_the_cache_until_a_model_in_it_changes() {
        let folder = tempfile::tempdir().unwrap();
        let [model, level, cache] = ["prop.gltf", "level.scene.ron", "cache"].map(|name| folder.path().join(name));
        write_model(&model, Primitive::Cube);
        let registry = Arc::new(Registry::new());
        let mut session = EditorSession::default();
        session.import(&model, Default::default());
        session.finish_tasks().unwrap();
        maquette_interchange::write(session.scene(), &level).unwrap();
        // Each is another run of the editor. Also says whether it had to draw.
        let paint = || {
            let (formats, registry) = (Formats::new(), Arc::clone(&registry));
            let mut painter =
                ThumbnailPainter { cache: Some(Cache::open(&cache)), formats, registry, gpu: None, editor: None };
            (painter.paint(&level, &Progress::new()).picture.unwrap().unwrap(), painter.editor.is_some())
        };

        let (first, has_drawn) = paint();
        assert!(has_drawn && first[(SIDE / 2, SIDE / 2)] != first[(1, 1)]);
        assert!(paint() == (first.clone(), false));
        write_model(&model, Primitive::Sphere);
        let (second, has_drawn) = paint();
        assert!(has_drawn && second != first);
    }
}
