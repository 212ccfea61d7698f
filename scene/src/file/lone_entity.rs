//! One entity in the words of a scene file, for other formats to carry beside what they can say themselves.
//!
//! So they keep all that a scene file does, unknown components and fields included, and need no syntax of their own.

use super::entity::EntityReader;
use super::syntax::Scanner;
use super::write::{Latest, components, own_fields};
use crate::{ComponentValue, Flags, Registry, Row, SceneError, Transform, Uuid};

/// An entity with no parent and no prefab.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoneEntity {
    /// Its identity.
    pub uuid: Uuid,
    /// Its name.
    pub name: String,
    /// Its local transform.
    pub transform: Transform,
    /// Its own flags.
    pub flags: Flags,
    /// Its components, and its unknown data.
    pub components: Vec<ComponentValue>,
}

impl LoneEntity {
    /// The text of an entity, on one line.
    pub fn text(row: Row<'_>, values: &[ComponentValue]) -> Result<String, SceneError> {
        let mut line = String::new();
        own_fields(&mut line, row, None);
        components(&mut line, values.iter(), &mut Latest::default())?;
        Ok(format!("{})", line.trim_start()))
    }
}

/// Reads what [`LoneEntity::text`] wrote. A component that many entities have is parsed once.
pub struct LoneEntityReader<'r>(EntityReader<'r>);

impl<'r> LoneEntityReader<'r> {
    /// A reader that knows these types.
    pub fn new(registry: &'r Registry) -> Self {
        Self(EntityReader::new(registry))
    }

    /// The entity, or what is wrong with its text.
    pub fn read(&mut self, text: &str) -> Result<LoneEntity, String> {
        let entity = self.0.read(&mut Scanner::new(text)).map_err(|fault| fault.cause)?;
        Ok(LoneEntity {
            uuid: entity.uuid,
            name: entity.name.into_owned(),
            transform: entity.transform,
            flags: entity.flags,
            components: entity.components.into_iter().filter(|value| !value.is_structural()).collect(),
        })
    }
}
