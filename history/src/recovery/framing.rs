//! Cuts the recovery log into records that can each be checked on their own.
//!
//! A record is its length (4 bytes, little-endian), a CRC-32 of that length and the payload (4 bytes), then the
//! payload. A crash can only damage the last one, so reading stops at the first that does not check out.

use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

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

/// Reads a log's records one at a time, so that it takes the memory of the largest and not of all.
pub(super) struct Reader<R> {
    source: BufReader<R>,
    payload: Vec<u8>,
    offset: u64,
    length: u64,
}

/// What a [`Reader`] comes to.
pub(super) enum Next<'a> {
    /// A sound record's payload.
    Record(&'a [u8]),
    /// Nothing more, or a record that was never finished. Its edit was not reported done.
    End,
    /// A record that was finished and has changed since. Whatever follows it is out of reach.
    Damage,
}

impl<R: Read + Seek> Reader<R> {
    /// Starts at the record that begins at `offset`.
    pub fn new(mut source: R, offset: u64) -> io::Result<Self> {
        let length = source.seek(SeekFrom::End(0))?;
        source.seek(SeekFrom::Start(offset))?;
        Ok(Self { source: BufReader::new(source), payload: Vec::new(), offset, length })
    }

    /// Where the next record begins.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn next(&mut self) -> io::Result<Next<'_>> {
        let Some(room) = self.length.checked_sub(self.offset + HEADER as u64) else { return Ok(Next::End) };
        let mut header = [[0; 4]; 2];
        self.source.read_exact(header.as_flattened_mut())?;
        let [length, sum] = header;
        let size = u32::from_le_bytes(length) as usize;
        if header == [[0; 4]; 2] {
            return Ok(Next::End);
        }
        if size as u64 > room {
            return self.judge_short_record(size);
        }
        self.payload.resize(size, 0);
        self.source.read_exact(&mut self.payload)?;
        if checksum(length, &hashed(&self.payload)) != sum {
            return Ok(Next::Damage);
        }
        self.offset += (HEADER + size) as u64;
        Ok(Next::Record(&self.payload))
    }

    /// A record that runs past the end was either cut off as it was written, or has a damaged length.
    fn judge_short_record(&mut self, size: usize) -> io::Result<Next<'_>> {
        // A large record gets its length only once it is whole.
        if size > BUFFERED {
            return Ok(Next::Damage);
        }
        self.payload.clear();
        self.source.read_to_end(&mut self.payload)?;
        // JSON has no zero bytes, and a small record's length does.
        let holds_another_header = self.payload.contains(&0);
        Ok(if holds_another_header { Next::Damage } else { Next::End })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sound records, each with the offset just past it, and whether damage ended them.
    fn read(log: &[u8]) -> (Vec<(Vec<u8>, usize)>, bool) {
        let (mut reader, mut records) = (Reader::new(io::Cursor::new(log), 0).unwrap(), Vec::new());
        loop {
            let payload = match reader.next().unwrap() {
                Next::Record(payload) => payload.to_vec(),
                end => return (records, matches!(end, Next::Damage)),
            };
            records.push((payload, reader.offset() as usize));
        }
    }

    #[test]
    fn damage_anywhere_gives_exactly_the_records_before_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let payloads: Vec<Vec<u8>> =
            (0..12).map(|_| (0..random.usize(..40)).map(|_| random.u8(1..)).collect()).collect();
        let mut log = io::Cursor::new(Vec::new());
        for bytes in &payloads {
            append(&mut log, |payload| bytes.chunks(5).try_for_each(|part| payload.write_all(part))).unwrap();
        }
        let log = log.into_inner();
        let ends: Vec<usize> = read(&log).0.into_iter().map(|(_, end)| end).collect();
        assert_eq!(ends.len(), payloads.len());
        for at in 0..log.len() {
            let mut flipped = log.clone();
            flipped[at] ^= 1 << random.u8(..8);
            let intact = &payloads[..ends.partition_point(|&end| end <= at)];
            for damaged in [&log[..at], &flipped] {
                assert!(read(damaged).0.iter().map(|(payload, _)| payload).eq(intact), "damage at byte {at}");
            }
            // Only the last record's length can't be told from a write that was cut off.
            assert!(read(&flipped).1 || intact.len() == payloads.len() - 1, "damage at byte {at} went unnoticed");
        }
    }

    #[test]
    fn a_large_record_that_is_never_finished_does_not_count() {
        let mut log = io::Cursor::new(Vec::new());
        append(&mut log, |payload| payload.write_all(b"whole")).unwrap();
        let killed = append(&mut log, |payload| payload.write_all(&[7; 100]).and(Err(io::ErrorKind::Other.into())));
        assert!(killed.is_err() && log.get_ref().len() > 100);
        assert_eq!(read(log.get_ref()), (vec![(b"whole".to_vec(), HEADER + 5)], false));
    }

    #[test]
    fn the_zeros_that_a_power_cut_can_leave_are_not_records() {
        assert_eq!(read(&[0; 64]), (vec![], false));
    }
}
