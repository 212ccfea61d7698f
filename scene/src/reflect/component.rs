//! What a game writes to make a type a component.

use maquette_assets::AssetKind;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// Data that an entity can carry. Once [registered](crate::Registry::register) it is saved, undone, duplicated,
/// scripted and shown in the inspector, all through its serde implementation.
///
/// Fields of type [`EntityRef`] are patched when their target is duplicated with them, and fields of type
/// [`AssetId`](maquette_assets::AssetId) keep their asset loaded. Every number must be finite.
pub trait Component: Serialize + DeserializeOwned + Default + Clone + PartialEq + Send + Sync + 'static {
    /// Its name in files and scripts, in `snake_case`.
    const NAME: &'static str;
    /// Limits and presentation for its fields.
    const HINTS: &'static [Hint] = &[];
    /// The names of components that can't share an entity with it.
    const EXCLUDES: &'static [&'static str] = &[];
    /// Bookkeeping that travels with the entity, but that editors neither list nor offer.
    const INTERNAL: bool = false;

    /// Checks rules that span fields. The message is shown to the user.
    fn validate(&self) -> Result<(), String> {
        Ok(())
    }
}

/// A component's reference to an entity. Use `Option<EntityRef>` for one that may be unset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EntityRef(pub Uuid);

/// Limits and presentation for the fields of one name, at any depth of a component.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hint {
    /// The field's serde name.
    pub field: &'static str,
    /// The least value of each number in the field. Less is refused.
    pub min: f32,
    /// The greatest value of each number in the field. More is refused.
    pub max: f32,
    /// What its numbers start as when an editor has to make the field up, as for another enum variant.
    pub initial: f32,
    /// Shown after the number.
    pub unit: &'static str,
    /// One sentence for a tooltip.
    pub help: &'static str,
    /// The field's three or four numbers are a linear colour.
    pub is_color: bool,
    /// The kind of asset that the field should point to.
    pub asset: Option<AssetKind>,
    pub(super) is_unwritten_when_off: bool,
}

impl Hint {
    /// A hint that says nothing yet about `field`.
    pub const fn new(field: &'static str) -> Self {
        let (min, max) = (f32::NEG_INFINITY, f32::INFINITY);
        Self {
            field,
            min,
            max,
            initial: 0.0,
            unit: "",
            help: "",
            is_color: false,
            asset: None,
            is_unwritten_when_off: false,
        }
    }

    /// Limits the field's numbers to `min..=max`.
    pub const fn range(self, min: f32, max: f32) -> Self {
        Self { min, max, initial: self.initial.clamp(min, max), ..self }
    }

    /// Gives the field's numbers a lower limit.
    pub const fn at_least(self, min: f32) -> Self {
        self.range(min, self.max)
    }

    /// Sets [`initial`](field@Self::initial).
    pub const fn initial(self, initial: f32) -> Self {
        Self { initial, ..self }
    }

    /// Sets [`unit`](field@Self::unit).
    pub const fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    /// Sets [`help`](field@Self::help).
    pub const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    /// Marks the field as a linear colour, which can't be negative.
    pub const fn color(self) -> Self {
        Self { is_color: true, ..self.at_least(0.0).initial(1.0) }
    }

    /// Sets [`asset`](field@Self::asset).
    pub const fn asset(self, kind: AssetKind) -> Self {
        Self { asset: Some(kind), ..self }
    }

    /// Leaves a flag out of files while it is false, so that those from before it existed keep their bytes. It must
    /// not be its component's first field.
    pub(crate) const fn unwritten_when_off(self) -> Self {
        Self { is_unwritten_when_off: true, ..self }
    }

    pub(super) fn find(hints: &[Self], field: &'static str) -> Self {
        hints.iter().copied().find(|hint| hint.field == field).unwrap_or(Self::new(field))
    }
}
