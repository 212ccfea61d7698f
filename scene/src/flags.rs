//! The switches that every entity has.

/// An entity's saved switches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Flags {
    /// When false, the entity and its descendants are neither drawn nor simulated.
    pub active: bool,
    /// The entity and its descendants are drawn, but clicks pass through them.
    pub locked: bool,
    /// A click on a descendant selects this entity instead.
    pub group: bool,
}

impl Flags {
    /// Active, unlocked and not a group.
    pub const DEFAULT: Self = Self { active: true, locked: false, group: false };

    /// These flags with `active` replaced.
    pub const fn with_active(self, active: bool) -> Self {
        Self { active, ..self }
    }

    /// These flags with `locked` replaced.
    pub const fn with_locked(self, locked: bool) -> Self {
        Self { locked, ..self }
    }

    /// These flags with `group` replaced.
    pub const fn with_group(self, group: bool) -> Self {
        Self { group, ..self }
    }

    /// What these flags amount to below a parent with the given inherited flags.
    #[inline]
    pub const fn under(self, parent: Self) -> Self {
        Self { active: self.active && parent.active, locked: self.locked || parent.locked, group: self.group }
    }
}

impl Default for Flags {
    fn default() -> Self {
        Self::DEFAULT
    }
}
