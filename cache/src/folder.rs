//! The entries on disk: a file for each, named after its key, that holds the value and then a checksum.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Key;

const EXTENSION: &str = "derived";
/// What even the smallest file takes on most disks.
const BLOCK_BYTES: u64 = 4096;
/// An entry's time of change stands for its last use. Setting it is a write, so it is only this exact.
const USE_RESOLUTION: Duration = Duration::from_secs(24 * 60 * 60);
/// The folder is measured again each time that this share of the limit has been written.
const TRIMS_PER_LIMIT: u64 = 8;

#[derive(Debug)]
pub(crate) struct Folder {
    path: PathBuf,
    limit: u64,
    written_bytes: AtomicU64,
}

struct Entry {
    last_used: SystemTime,
    bytes: u64,
    path: PathBuf,
}

impl Folder {
    pub fn new(path: PathBuf, limit: u64) -> Self {
        Self { path, limit, written_bytes: AtomicU64::new(0) }
    }

    /// Entries are spread over 256 subfolders, since a system makes the files of one folder one at a time.
    fn path_of(&self, Key(key): Key) -> PathBuf {
        self.path.join(format!("{:02x}", key >> 120)).join(format!("{key:032x}.{EXTENSION}"))
    }

    pub fn read(&self, key: Key) -> Option<Vec<u8>> {
        let path = self.path_of(key);
        let mut file = File::open(&path).ok()?;
        let metadata = file.metadata().ok().filter(|metadata| metadata.len() <= self.limit)?;
        let mut bytes = vec![0; metadata.len() as usize];
        file.read_exact(&mut bytes).ok()?;
        let (value, stored) = bytes.split_last_chunk()?;
        if *stored != checksum(key, value) {
            return None;
        }
        bytes.truncate(value.len());

        let age = metadata.modified().ok().and_then(|modified| modified.elapsed().ok());
        if age.is_some_and(|age| age > USE_RESOLUTION)
            && let Err(error) = set_last_use(&path, SystemTime::now())
        {
            tracing::debug!(%error, "an entry of the cache was not marked as used");
        }
        Some(bytes)
    }

    /// It is written in place and never synced: a reader takes half an entry for a damaged one.
    pub fn write(&self, key: Key, value: &[u8]) -> io::Result<()> {
        let path = self.path_of(key);
        let mut file = File::create(&path).or_else(|_| {
            fs::create_dir_all(path.parent().expect("it is in a subfolder"))?;
            File::create(&path)
        })?;
        file.write_all(value)?;
        file.write_all(&checksum(key, value))?;

        // The first write of a run trims too, or many short runs would never add up to a trim.
        let interval = (self.limit / TRIMS_PER_LIMIT).max(1);
        let bytes = size_on_disk(file.stream_position()?);
        let before = self.written_bytes.fetch_add(bytes, Ordering::Relaxed);
        if before.div_ceil(interval) != (before + bytes).div_ceil(interval) {
            self.trim();
        }
        Ok(())
    }

    /// Deletes the entries that have gone unused for longest, until the rest are within the limit.
    fn trim(&self) {
        let mut entries = self.entries();
        entries.sort_by_key(|entry| entry.last_used);
        let mut total: u64 = entries.iter().map(|entry| entry.bytes).sum();
        for entry in entries {
            if total <= self.limit {
                return;
            }
            total -= entry.bytes;
            // Another program may be trimming too.
            if let Err(error) = fs::remove_file(&entry.path) {
                tracing::debug!(%error, "an entry of the cache was not deleted");
            }
        }
    }

    /// Only our own files, in case the folder is not ours alone after all.
    fn entries(&self) -> Vec<Entry> {
        let list = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        let mut entries = Vec::new();
        for file in list(self.path.clone()).flat_map(|subfolder| list(subfolder.path())) {
            let path = file.path();
            if path.extension().is_some_and(|extension| extension == EXTENSION)
                && let Ok(metadata) = file.metadata()
                && let Ok(last_used) = metadata.modified()
            {
                entries.push(Entry { last_used, bytes: size_on_disk(metadata.len()), path });
            }
        }
        entries
    }
}

/// It depends on the key, so that a file under another's name counts as damaged.
fn checksum(Key(key): Key, value: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(value, key as u64).to_le_bytes()
}

fn size_on_disk(length: u64) -> u64 {
    length.next_multiple_of(BLOCK_BYTES)
}

fn set_last_use(path: &Path, time: SystemTime) -> io::Result<()> {
    File::options().write(true).open(path)?.set_modified(time)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(number: u8) -> Key {
        Key::of(&[&[number]])
    }

    #[test]
    fn an_entry_that_is_damaged_in_any_way_is_not_there_and_can_be_written_again() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = Folder::new(temporary.path().join("not yet made"), 1 << 20);
        let mut rng = fastrand::Rng::with_seed(1);
        folder.write(key(1), b"another").unwrap();
        for _ in 0..200 {
            let value = Vec::from_iter((0..rng.usize(..50)).map(|_| rng.u8(..)));
            folder.write(key(0), &value).unwrap();
            assert_eq!(folder.read(key(0)), Some(value));

            let mut bytes = fs::read(folder.path_of(key(0))).unwrap();
            let at = rng.usize(..bytes.len());
            match rng.u8(..4) {
                0 => bytes.truncate(at),
                1 => bytes[at] ^= 1 << rng.u8(..8),
                2 => bytes.insert(at, rng.u8(..)),
                _ => bytes = fs::read(folder.path_of(key(1))).unwrap(),
            }
            fs::write(folder.path_of(key(0)), bytes).unwrap();
            assert_eq!(folder.read(key(0)), None);
        }
    }

    #[test]
    fn past_the_limit_what_has_gone_unused_for_longest_goes_and_other_files_stay() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = Folder::new(temporary.path().to_owned(), 3 * BLOCK_BYTES);
        for number in 0..3 {
            folder.write(key(number), &[number]).unwrap();
            let long_ago = SystemTime::now() - USE_RESOLUTION * u32::from(9 - number);
            set_last_use(&folder.path_of(key(number)), long_ago).unwrap();
        }
        let notes = folder.path_of(key(0)).with_file_name("notes.txt");
        fs::write(&notes, "mine").unwrap();
        set_last_use(&notes, SystemTime::UNIX_EPOCH).unwrap();

        assert!(folder.read(key(0)).is_some());
        folder.write(key(3), &[3]).unwrap();
        assert_eq!([0, 1, 2, 3].map(|number| folder.read(key(number)).is_some()), [true, false, true, true]);
        assert!(notes.exists());
    }

    #[test]
    fn a_cache_that_cannot_be_written_only_misses() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = crate::Cache::open(file.path());
        cache.put(key(0), vec![1]);
        drop(cache);
        let cache = crate::Cache::open(file.path());
        assert_eq!((cache.get(key(0)), cache.lookups().misses), (None, 1));
    }
}
