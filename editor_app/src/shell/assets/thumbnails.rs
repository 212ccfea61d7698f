//! The tiles' pictures, as textures.
//!
//! One is asked for at a time, and only for a tile that is in view, so scrolling past a thousand files queues nothing.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use egui::{ColorImage, Context, TextureHandle};
use maquette_session::EditorSession;

use super::thumbnail_thread::{DrawnThumbnail, ThumbnailInputs, ThumbnailThread};

const MOST_KEPT: usize = 512;

pub(super) enum Thumbnail {
    Picture(TextureHandle),
    /// The file has nothing to draw, or too much.
    Blank,
    /// Why the file can't be read or drawn.
    Failed(String),
}

struct KeptThumbnail {
    thumbnail: Thumbnail,
    inputs: ThumbnailInputs,
    freshness: Freshness,
    /// The frame in which it was last shown.
    shown: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Freshness {
    Fresh,
    /// Some file has changed since its own were looked at.
    Doubted,
    /// It is shown until its successor comes.
    Stale,
}

pub(super) struct Thumbnails {
    cache: Option<PathBuf>,
    /// The name of the window's GPU. The user may have chosen it because another crashes.
    gpu: Option<String>,
    thread: Option<ThumbnailThread>,
    awaited: Option<PathBuf>,
    kept: HashMap<PathBuf, KeptThumbnail>,
}

impl Thumbnails {
    pub fn new(cache: Option<PathBuf>) -> Self {
        Self { cache, gpu: None, thread: None, awaited: None, kept: HashMap::new() }
    }

    pub fn draw_with(&mut self, gpu: &str) {
        if self.gpu.as_deref() != Some(gpu) {
            self.gpu = Some(gpu.to_owned());
            self.thread = None;
            self.awaited = None;
        }
    }

    /// Has the files behind each picture looked at when it is next shown.
    pub fn doubt_all(&mut self) {
        for kept in self.kept.values_mut() {
            kept.freshness = Freshness::Doubted;
        }
    }

    pub fn begin_frame(&mut self, context: &Context) {
        let frame = context.cumulative_frame_nr();
        if let Some(DrawnThumbnail { picture, inputs }) = self.thread.as_ref().and_then(ThumbnailThread::collect)
            && let Some(path) = self.awaited.take()
        {
            let thumbnail = match picture {
                Ok(Some(picture)) => {
                    let size = [picture.width() as usize, picture.height() as usize];
                    let image = ColorImage::from_rgba_premultiplied(size, &picture);
                    Thumbnail::Picture(context.load_texture(path.to_string_lossy(), image, Default::default()))
                }
                Ok(None) => Thumbnail::Blank,
                Err(problem) => Thumbnail::Failed(problem),
            };
            // Its file may have changed while it was being drawn.
            self.kept.insert(path, KeptThumbnail { thumbnail, inputs, freshness: Freshness::Doubted, shown: frame });
        }
        if self.kept.len() > MOST_KEPT {
            self.kept.retain(|_, kept| kept.shown + 1 >= frame);
        }
    }

    /// The latest picture of a file. If there is none, or the file has changed, one is asked for.
    pub fn get(&mut self, context: &Context, path: &Path, session: &EditorSession) -> Option<&Thumbnail> {
        let mut kept = self.kept.get_mut(path);
        if let Some(kept) = &mut kept {
            kept.shown = context.cumulative_frame_nr();
            if kept.freshness == Freshness::Doubted {
                kept.freshness = if kept.inputs.have_changed() { Freshness::Stale } else { Freshness::Fresh };
            }
        }
        if self.awaited.is_none() && kept.as_ref().is_none_or(|kept| kept.freshness == Freshness::Stale) {
            let spawn = || ThumbnailThread::spawn(self.cache.clone(), self.gpu.clone(), session, context.clone());
            let thread = self.thread.get_or_insert_with(spawn);
            thread.order(path);
            self.awaited = Some(path.to_owned());
        }
        kept.map(|kept| &kept.thumbnail)
    }
}
