//! Sorts systems into waves: each goes in the first wave after all that must come before it.

use crate::access::{Access, AccessKey};

/// Why some systems can't run together.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ScheduleError {
    /// One of two systems writes what the other touches, and neither says which comes first.
    #[error("the systems {first} and {second} both use {contested}, and one writes it: order them with `after`")]
    #[non_exhaustive]
    Conflict {
        /// The system that was added first.
        first: &'static str,
        /// The other.
        second: &'static str,
        /// What they both use.
        contested: &'static str,
    },
    /// A system would have to run before itself.
    #[error("the system {0} is ordered before itself, through `after`, `before` or the stages")]
    Cycle(&'static str),
    /// A type was added twice.
    #[error("{0} was added twice")]
    Duplicate(&'static str),
}

/// The indices of the systems in each wave.
pub(crate) fn waves(systems: &[(AccessKey, &Access)]) -> Result<Vec<Vec<usize>>, ScheduleError> {
    let all = || 0..systems.len();
    let is_stated = |first: usize, second: usize| {
        let ((first_key, first), (second_key, second)) = (systems[first], systems[second]);
        first.stage < second.stage || first.before.contains(&second_key) || second.after.contains(&first_key)
    };
    let mut precedes: Vec<Vec<bool>> =
        all().map(|first| all().map(|second| is_stated(first, second)).collect()).collect();
    for via in all() {
        let onward = precedes[via].clone();
        for row in precedes.iter_mut().filter(|row| row[via]) {
            row.iter_mut().zip(&onward).for_each(|(reaches, onward)| *reaches |= onward);
        }
    }

    for (first, &(key, access)) in systems.iter().enumerate() {
        if precedes[first][first] {
            return Err(ScheduleError::Cycle(key.name));
        }
        for second in (first + 1..systems.len()).filter(|&second| !precedes[first][second] && !precedes[second][first])
        {
            let (other_key, other) = systems[second];
            if let Some(contested) = access.conflict(other) {
                return Err(ScheduleError::Conflict {
                    first: key.name,
                    second: other_key.name,
                    contested: contested.name,
                });
            }
        }
    }

    let (mut waves, mut waiting) = (Vec::new(), all().collect::<Vec<_>>());
    while !waiting.is_empty() {
        let ready;
        (ready, waiting) = waiting.iter().partition(|&&system| waiting.iter().all(|&other| !precedes[other][system]));
        waves.push(ready);
    }
    Ok(waves)
}
