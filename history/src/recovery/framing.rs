//! Cuts the recovery log into records that can each be checked on their own.
//!
//! A record is its length (4 bytes, little-endian), a CRC-32 of that length and the payload (4 bytes), then the
//! payload. A crash can only damage the last one, so reading stops at the first that does not check out.

use std::io;

const HEADER: usize = 8;

fn checksum(length: [u8; 4], payload: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&length);
    hasher.update(payload);
    hasher.finalize().to_le_bytes()
}

/// Wraps `payload` as one record.
pub(super) fn frame(payload: &[u8]) -> io::Result<Vec<u8>> {
    let length = u32::try_from(payload.len()).map_err(|_| io::ErrorKind::FileTooLarge)?.to_le_bytes();
    Ok([&length, &checksum(length, payload), payload].concat())
}

/// The payloads of the sound records that open `log`, each with the offset just past it.
pub(super) fn records(log: &[u8]) -> impl Iterator<Item = (&[u8], usize)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (length, rest) = log[end..].split_first_chunk()?;
        let (sum, rest) = rest.split_first_chunk()?;
        let payload = rest.get(..u32::from_le_bytes(*length) as usize)?;
        (checksum(*length, payload) == *sum).then(|| {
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
        let log: Vec<u8> = payloads.iter().flat_map(|payload| frame(payload).unwrap()).collect();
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
    fn the_zeros_that_a_power_cut_can_leave_are_not_records() {
        assert_eq!(records(&[0; 64]).count(), 0);
    }
}
