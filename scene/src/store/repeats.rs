//! Finds a UUID that occurs twice, without a hash table of them all: one of a million outgrows the cache.
//!
//! A first pass sets a bit for each UUID's hash, and notes the bits that are set twice. Only the few UUIDs that have
//! such a bit are then compared.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use uuid::Uuid;

/// At least this many, so that one UUID in sixteen at most shares its bit by chance.
const BITS_PER_UUID: usize = 16;

/// The indices of the first UUID that has come before, and of that earlier one.
pub(super) fn first_repeat(uuids: &[Uuid]) -> Option<[usize; 2]> {
    let words = (uuids.len() * BITS_PER_UUID).div_ceil(64).next_power_of_two();
    let hasher = RandomState::default();
    let locate = |uuid: &Uuid| {
        let hash = hasher.hash_one(uuid.as_u128());
        ((hash / 64) as usize & (words - 1), 1_u64 << (hash % 64))
    };
    let mut bits = vec![[0; 2]; words];
    for (word, bit) in uuids.iter().map(locate) {
        let [once, twice] = &mut bits[word];
        *twice |= *once & bit;
        *once |= bit;
    }
    let is_suspect = |(word, bit): (usize, u64)| bits[word][1] & bit != 0;
    let mut seen = HashMap::default();
    let mut suspects = uuids.iter().enumerate().filter(|(_, uuid)| is_suspect(locate(uuid)));
    suspects.find_map(|(index, uuid)| Some([index, seen.insert(uuid.as_u128(), index)?]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_repeat_is_the_one_that_a_plain_search_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..300 {
            let uuids = Vec::from_iter((0..length).map(|_| Uuid::from_u128(random.u128(..20_000))));
            let earlier = |index: usize| Some([index, uuids[..index].iter().position(|&uuid| uuid == uuids[index])?]);
            assert_eq!(first_repeat(&uuids), (0..length).find_map(earlier));
        }
    }
}
