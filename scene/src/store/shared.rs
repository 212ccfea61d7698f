//! A part of a scene that copies can share until one of them writes to it.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// Not simply an `Arc`, whose `make_mut` would cost every write an atomic exchange.
pub(super) enum Shared<T> {
    Owned(T),
    Lent(Arc<T>),
}

impl<T: Clone + Default> Shared<T> {
    /// A second handle to the same value.
    pub fn share(&mut self) -> Self {
        let value = match std::mem::take(self) {
            Self::Owned(value) => Arc::new(value),
            Self::Lent(value) => value,
        };
        *self = Self::Lent(Arc::clone(&value));
        Self::Lent(value)
    }

    /// Takes the value for this handle alone, which copies it if another still has it.
    #[cold]
    pub fn unshare(&mut self) {
        let value = match std::mem::take(self) {
            Self::Owned(value) => value,
            Self::Lent(value) => Arc::unwrap_or_clone(value),
        };
        *self = Self::Owned(value);
    }
}

impl<T: Default> Default for Shared<T> {
    fn default() -> Self {
        Self::Owned(T::default())
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        match self {
            Self::Owned(value) => value,
            Self::Lent(value) => value,
        }
    }
}

impl<T: Clone + Default> DerefMut for Shared<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        if let Self::Lent(_) = self {
            self.unshare();
        }
        match self {
            Self::Owned(value) => value,
            Self::Lent(_) => unreachable!("it was just unshared"),
        }
    }
}
