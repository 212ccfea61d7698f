//! Cuts the recovery log into records that can each be checked on their own.
//!
//! A record is its length (4 bytes, little-endian), a CRC-32 of that length and the payload (4 bytes), then the
//! payload. A crash can only damage the last one, so reading stops at the first that does not check out.

use std::io::{self, Seek, SeekFrom, Write};

use crc32fast::Hasher;

const HEADER: usize = 8;
/// A record up to this size takes one write. A larger one goes out in parts, and counts once its header is filled in.
const BUFFERED: usize = if cfg!(test) { 24 } else { 256 << 10 };

fn checksum(length: [u8; 4], payload: &Hasher) -> [u8; 4] {
    let mut hasher = Hasher::new();
    hasher.update(&length);
    hasher.combine(payload);
    hasher.finalize().to_le_bytes()
}

fn hashed(payload: &[u8]) -> Hasher {
    let mut hasher = Hasher::new();
    hasher.update(payload);
    hasher
}

/// A record on its way to a file.
pub(super) struct Payload<'a, F> {
    file: &'a mut F,
    /// At first it opens with room for the header.
    buffer: Vec<u8>,
    /// How much is in the file, header included.
    sent: usize,
    hasher: Hasher,
}

impl<F> Payload<'_, F> {
    fn hash_buffer(&mut self) {
        self.hasher.update(&self.buffer[HEADER.saturating_sub(self.sent)..]);
    }
}

impl<F: Write> Write for Payload<'_, F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() > BUFFERED { self.flush() } else { Ok(()) }
    }

    #[cold]
    fn flush(&mut self) -> io::Result<()> {
        self.hash_buffer();
        self.file.write_all(&self.buffer)?;
        self.sent += self.buffer.len();
        self.buffer.clear();
        Ok(())
    }
}

/// Appends one record, of what `write` writes.
pub(super) fn append<F: Write + Seek>(
    file: &mut F,
    write: impl FnOnce(&mut Payload<'_, F>) -> io::Result<()>,
) -> io::Result<()> {
    let mut payload = Payload { file, buffer: vec![0; HEADER], sent: 0, hasher: Hasher::new() };
    write(&mut payload)?;
    payload.hash_buffer();
    let Payload { file, mut buffer, sent, hasher } = payload;
    let size = sent + buffer.len();
    let length = u32::try_from(size - HEADER).map_err(|_| io::ErrorKind::FileTooLarge)?.to_le_bytes();
    let header = [length, checksum(length, &hasher)];
    if sent == 0 {
        buffer[..HEADER].copy_from_slice(header.as_flattened());
        return file.write_all(&buffer);
    }
    file.write_all(&buffer)?;
    let start = file.seek(SeekFrom::Current(-(size as i64)))?;
    file.write_all(header.as_flattened())?;
    file.seek(SeekFrom::Start(start + size as u64)).map(drop)
}

/// The payloads of the sound records that open `log`, each with the offset just past it.
pub(super) fn records(log: &[u8]) -> impl Iterator<Item = (&[u8], usize)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (length, rest) = log[end..].split_first_chunk()?;
        let (sum, rest) = rest.split_first_chunk()?;
        let payload = rest.get(..u32::from_le_bytes(*length) as usize)?;
        (checksum(*length, &hashed(payload)) == *sum).then(|| {
            end += HEADER + payload.len();
            (payload, end)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_anywhere_gives_exactly_the_records_before_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let payloads: Vec<Vec<u8>> =
            (0..12).map(|_| (0..random.usize(..40)).map(|_| random.u8(..)).collect()).collect();
        let mut log = io::Cursor::new(Vec::new());
        for bytes in &payloads {
            append(&mut log, |payload| bytes.chunks(5).try_for_each(|part| payload.write_all(part))).unwrap();
        }
        let log = log.into_inner();
        let ends: Vec<usize> = records(&log).map(|(_, end)| end).collect();
        assert_eq!(ends.len(), payloads.len());
        for at in 0..log.len() {
            let mut flipped = log.clone();
            flipped[at] ^= 1 << random.u8(..8);
            let intact = &payloads[..ends.partition_point(|&end| end <= at)];
            for damaged in [&log[..at], &flipped] {
                assert!(records(damaged).map(|(payload, _)| payload).eq(intact), "damage at byte {at}");
            }
        }
    }

    #[test]
    fn a_large_record_that_is_never_finished_does_not_count() {
        let mut log = io::Cursor::new(Vec::new());
        append(&mut log, |payload| payload.write_all(b"whole")).unwrap();
        let killed = append(&mut log, |payload| payload.write_all(&[7; 100]).and(Err(io::ErrorKind::Other.into())));
        assert!(killed.is_err() && log.get_ref().len() > 100);
        assert!(records(log.get_ref()).map(|(payload, _)| payload).eq([b"whole"]));
    }

    #[test]
    fn the_zeros_that_a_power_cut_can_leave_are_not_records() {
        assert_eq!(records(&[0; 64]).count(), 0);
    }
}
