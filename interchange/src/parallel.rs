//! Slow jobs on every core.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

/// What `work` makes of each item and its index, in order.
///
/// The threads are our own, since a long job in the shared pool would hold up the frame that waits on that pool.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(usize, &T) -> R + Sync) -> Vec<R> {
    map_on(threads_for(items.len()), items, work)
}

/// How many threads to give this many jobs, each of which is worth one.
pub fn threads_for(jobs: usize) -> usize {
    // Asking for the number of cores reads several files, which is most of what a small model costs.
    if jobs > 1 { thread::available_parallelism().map_or(1, usize::from).min(jobs) } else { 1 }
}

/// Like [`map_on`], but no item is begun after one has failed. The error is that of the first item that fails.
pub fn try_map_on<T: Sync, R: Send, E: Send>(
    threads: usize,
    items: &[T],
    work: impl Fn(usize, &T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let first_failed = AtomicUsize::new(usize::MAX);
    let outcomes = map_on(threads, items, |index, item| {
        if index > first_failed.load(Ordering::Relaxed) {
            return None;
        }
        let outcome = work(index, item);
        if outcome.is_err() {
            first_failed.fetch_min(index, Ordering::Relaxed);
        }
        Some(outcome)
    });
    outcomes.into_iter().flatten().collect()
}

/// Does two jobs, side by side if they are large enough for that.
pub fn join<A: Send, B>(is_large: bool, a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B) -> (A, B) {
    if !is_large {
        return (a(), b());
    }
    thread::scope(|scope| {
        let helper = scope.spawn(a);
        let b = b();
        (helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload)), b)
    })
}

/// Like [`map`], on at most this many threads.
pub fn map_on<T: Sync, R: Send>(threads: usize, items: &[T], work: impl Fn(usize, &T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            done.push((index, work(index, item)));
        }
    };
    let mut done = thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads.min(items.len())).map(|_| scope.spawn(take_turns)).collect();
        let mut done = take_turns();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        }
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_any_number_of_threads_the_results_are_in_order_and_the_error_is_the_first() {
        let items = Vec::from_iter(0..1000);
        for threads in [1, 2, 7] {
            assert_eq!(try_map_on(threads, &items, |_, &item| Ok::<_, ()>(item)), Ok(items.clone()));
            let fail_from_300 = |_, &item: &usize| if item < 300 { Ok(item) } else { Err(item) };
            assert_eq!(try_map_on(threads, &items, fail_from_300), Err(300));
        }
    }
}
