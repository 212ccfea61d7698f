//! A triple buffer between two threads, in which the latest value wins.
//!
//! The publisher, the subscriber and the mailbox between them each own one slot. Publishing and taking swap a slot with
//! the mailbox's, so neither side waits for the other's work, a slot can't change while it is held, and its allocations
//! are reused. A value that is not taken in time is dropped. Values are numbered from 1, and the subscriber
//! acknowledges those it has applied, so the publisher knows what it still has to repeat.
//!
//! ```
//! let (mut publisher, mut subscriber) = maquette_mailbox::mailbox(String::new);
//! for word in ["dropped", "seen"] {
//!     word.clone_into(publisher.slot());
//!     publisher.publish();
//! }
//!
//! assert_eq!(subscriber.take().map(|word| word.as_str()), Some("seen"));
//! subscriber.acknowledge();
//! assert_eq!(publisher.acknowledged(), 2);
//! ```

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

/// Makes a mailbox whose three slots start as `make_slot` returns them.
pub fn mailbox<T>(mut make_slot: impl FnMut() -> T) -> (Publisher<T>, Subscriber<T>) {
    let state = State { slot: Box::new(make_slot()), published: 0, taken: 0, acknowledged: 0, closed: false };
    let shared = Arc::new(Shared { state: Mutex::new(state), changed: Condvar::new() });
    let publisher = Publisher { shared: shared.clone(), slot: Box::new(make_slot()) };
    (publisher, Subscriber { shared, slot: Box::new(make_slot()) })
}

struct Shared<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T> {
    slot: Box<T>,
    published: u64,
    taken: u64,
    acknowledged: u64,
    closed: bool,
}

impl<T> Shared<T> {
    fn update<R>(&self, change: impl FnOnce(&mut State<T>) -> R) -> R {
        let result = change(&mut self.state.lock());
        self.changed.notify_all();
        result
    }

    fn wait(&self, timeout: Option<Duration>, ready: impl Fn(&State<T>) -> bool) -> Wait {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let mut state = self.state.lock();
        let pending = |state: &mut State<T>| !ready(state) && !state.closed;
        match deadline {
            Some(deadline) => _ = self.changed.wait_while_until(&mut state, pending, deadline),
            None => self.changed.wait_while(&mut state, pending),
        }
        match (ready(&state), state.closed) {
            (true, _) => Wait::Ready,
            (false, true) => Wait::Closed,
            (false, false) => Wait::TimedOut,
        }
    }
}

/// How a wait ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// What was waited for has happened.
    Ready,
    /// The time ran out first.
    TimedOut,
    /// The other end was dropped first.
    Closed,
}

/// The end that writes values.
pub struct Publisher<T> {
    shared: Arc<Shared<T>>,
    slot: Box<T>,
}

impl<T> Publisher<T> {
    /// The slot to fill. It still holds some earlier value, so overwrite all of it.
    pub fn slot(&mut self) -> &mut T {
        &mut self.slot
    }

    /// The sequence number that the next [`publish`](Self::publish) will give.
    pub fn next_sequence(&self) -> u64 {
        self.shared.state.lock().published + 1
    }

    /// Hands over the slot, replacing any value not yet taken, and returns its sequence number.
    pub fn publish(&mut self) -> u64 {
        self.shared.update(|state| {
            mem::swap(&mut state.slot, &mut self.slot);
            state.published += 1;
            state.published
        })
    }

    /// The sequence number of the last value that the subscriber acknowledged, or 0.
    pub fn acknowledged(&self) -> u64 {
        self.shared.state.lock().acknowledged
    }

    /// Sleeps until the value numbered `sequence`, or a later one, is acknowledged.
    pub fn wait_acknowledged(&self, sequence: u64, timeout: Option<Duration>) -> Wait {
        self.shared.wait(timeout, |state| state.acknowledged >= sequence)
    }

    /// Whether the subscriber is gone.
    pub fn is_closed(&self) -> bool {
        self.shared.state.lock().closed
    }
}

impl<T> Drop for Publisher<T> {
    fn drop(&mut self) {
        self.shared.update(|state| state.closed = true);
    }
}

/// The end that reads values.
pub struct Subscriber<T> {
    shared: Arc<Shared<T>>,
    slot: Box<T>,
}

impl<T> Subscriber<T> {
    /// Takes the latest value, if one was published since the last call.
    pub fn take(&mut self) -> Option<&mut T> {
        let mut state = self.shared.state.lock();
        if state.taken == state.published {
            return None;
        }
        mem::swap(&mut state.slot, &mut self.slot);
        state.taken = state.published;
        Some(&mut self.slot)
    }

    /// The value last taken. It stays as it is until the next successful [`take`](Self::take).
    pub fn current(&self) -> &T {
        &self.slot
    }

    /// The sequence number of the value last taken, or 0.
    pub fn sequence(&self) -> u64 {
        self.shared.state.lock().taken
    }

    /// Tells the publisher that the value last taken has been applied.
    pub fn acknowledge(&self) {
        self.shared.update(|state| state.acknowledged = state.taken);
    }

    /// Sleeps until there is a value to take. A last value is reported before [`Wait::Closed`] is.
    pub fn wait(&self, timeout: Option<Duration>) -> Wait {
        self.shared.wait(timeout, |state| state.published > state.taken)
    }
}

impl<T> Drop for Subscriber<T> {
    fn drop(&mut self) {
        self.shared.update(|state| state.closed = true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_taken_once_and_acknowledged_only_on_request() {
        let (mut publisher, mut subscriber) = mailbox(|| 0);
        assert_eq!(subscriber.take(), None);
        *publisher.slot() = 7;
        assert_eq!((publisher.next_sequence(), publisher.publish()), (1, 1));
        assert_eq!(subscriber.take(), Some(&mut 7));
        assert_eq!(subscriber.take(), None);
        assert_eq!(publisher.wait_acknowledged(1, Some(Duration::ZERO)), Wait::TimedOut);

        publisher.publish();
        subscriber.acknowledge();
        assert_eq!(publisher.acknowledged(), 1, "the second value was never taken");
    }

    #[test]
    fn a_held_slot_outlasts_any_number_of_publications() {
        let (mut publisher, mut subscriber) = mailbox(|| 0);
        *publisher.slot() = 1;
        publisher.publish();
        subscriber.take();
        for value in 2..10 {
            *publisher.slot() = value;
            publisher.publish();
            assert_eq!((*subscriber.current(), subscriber.sequence()), (1, 1));
        }
        assert_eq!(subscriber.take(), Some(&mut 9));
    }

    #[test]
    fn either_end_notices_that_the_other_is_gone() {
        let (publisher, subscriber) = mailbox(|| ());
        assert!(!publisher.is_closed());
        drop(subscriber);
        assert!(publisher.is_closed());
        assert_eq!(publisher.wait_acknowledged(1, None), Wait::Closed);

        let (publisher, subscriber) = mailbox(|| ());
        drop(publisher);
        assert_eq!(subscriber.wait(None), Wait::Closed);
    }

    #[test]
    fn another_thread_sees_whole_values_in_order_ending_with_the_last() {
        const LAST: u64 = 5_000;
        let (mut publisher, mut subscriber) = mailbox(|| [0; 32]);
        let writer = std::thread::spawn(move || {
            for sequence in 1..=LAST {
                publisher.slot().fill(sequence);
                publisher.publish();
            }
        });
        let mut seen = 0;
        while subscriber.wait(None) == Wait::Ready {
            let value = *subscriber.take().unwrap();
            assert!(subscriber.sequence() > seen);
            seen = subscriber.sequence();
            assert_eq!(value, [seen; 32]);
        }
        assert_eq!(seen, LAST);
        writer.join().unwrap();
    }
}
