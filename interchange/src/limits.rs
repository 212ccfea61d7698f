//! What a file may ask of us. `docs/import-export.md` lists the same numbers.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::error::{Read, refuse};

/// The size of any one file; a `.glb` can't be larger.
pub const FILE_BYTES: u64 = 4 << 30;
/// The length of any list in a file, and the entities that one file makes.
pub const ENTRIES: usize = 4_000_000;
/// How many files and folders one search looks at, nearest first. A stray scene may lie at the top of a whole disk.
pub const SEARCHED: usize = 200_000;
/// How long Blender may take to convert one file.
pub const CONVERSION_TIME: Duration = Duration::from_secs(10 * 60);
/// The pixels of one image: 16384 by 16384.
pub const IMAGE_PIXELS: u64 = 1 << 28;
/// The width and the height of a sky image. One of this size takes 1.5 GiB.
pub const SKY_EXTENT: [u32; 2] = [16_384, 8192];
/// The size of its file: enough for that many pixels with no compression.
pub const SKY_FILE_BYTES: u64 = 3 << 30;
/// A model's images may have this many pixels in all, plus [`PIXELS_PER_BYTE`] for each byte that was read.
const FREE_PIXELS: u64 = 1 << 29;
const PIXELS_PER_BYTE: u64 = 64;
const MODEL_PIXELS: u64 = 1 << 32;

/// Geometry and keys may decode to this much, plus [`EXPANSION`] times the bytes that were read.
const FREE_BYTES: u64 = 256 << 20;
/// Compressed meshes expand by up to about fifty, and the best-packed morph targets by somewhat more.
const EXPANSION: u64 = 200;
const DECODED_BYTES: u64 = 16 << 30;

/// Stops a small file from asking for much memory or time, by huge counts or by naming the same data many times.
#[derive(Default)]
pub struct DecodeBudget {
    read: AtomicU64,
    spent: AtomicU64,
}

impl DecodeBudget {
    pub fn earn(&self, bytes_read: usize) {
        self.read.fetch_add(bytes_read as u64, Relaxed);
    }

    fn allowed(&self) -> u64 {
        (FREE_BYTES + self.read.load(Relaxed) * EXPANSION).min(DECODED_BYTES)
    }

    pub fn pixels(&self) -> u64 {
        (FREE_PIXELS + self.read.load(Relaxed) * PIXELS_PER_BYTE).min(MODEL_PIXELS)
    }

    pub fn left(&self) -> u64 {
        self.allowed().saturating_sub(self.spent.load(Relaxed))
    }

    /// Call it before allocating.
    pub fn spend(&self, count: usize, bytes_each: usize) -> Read<()> {
        let bytes = (count as u64).saturating_mul(bytes_each as u64);
        let allowed = self.allowed();
        let add = |spent: u64| spent.checked_add(bytes).filter(|total| *total <= allowed);
        if self.spent.fetch_update(Relaxed, Relaxed, add).is_err() {
            refuse!("{count} elements would pass the limit of {} MiB decoded for a file of this size", allowed >> 20);
        }
        Ok(())
    }
}
