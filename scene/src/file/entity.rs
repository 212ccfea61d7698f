//! Reads one entity: its own fields, its components, and whatever is unknown.

use std::borrow::Cow;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::game::read_game_components;
use super::instance::{read_attachment, read_link};
use super::read::{distinct_fields, optional_uuid, refused, uuid};
use super::syntax::{Parsed, Scanner, fault, parse, string, tidy, vector};
use super::unknown::{self, Entries};
use crate::components::{Brush, Foreign};
use crate::prefab::{Attachment, Link};
use crate::{
    Component, ComponentType, ComponentValue, Flags, GAME_FIELD, Registry, SceneError, Transform, Uuid, validate_name,
};

/// How many distinct texts of a component are remembered, so that entities which share one parse it once.
const REMEMBERED: usize = 1024;

/// A valid entity that names its parent, and has no place in a forest yet.
pub(super) struct Unlinked<'a> {
    /// Where it starts in the file.
    pub at: &'a str,
    pub uuid: Uuid,
    pub name: Cow<'a, str>,
    pub parent: Option<Uuid>,
    pub transform: Transform,
    pub flags: Flags,
    /// The last holds its unknown data, if it has any.
    pub components: SmallVec<[ComponentValue; 2]>,
}

pub(super) struct EntityReader<'r> {
    registry: &'r Registry,
    /// For each type in the registry, what its texts came to.
    remembered: Vec<HashMap<Box<str>, (ComponentValue, Entries)>>,
}

impl<'r> EntityReader<'r> {
    pub fn new(registry: &'r Registry) -> Self {
        Self { registry, remembered: vec![HashMap::default(); registry.types().len()] }
    }

    pub fn read<'a>(&mut self, scanner: &mut Scanner<'a>) -> Parsed<'a, Unlinked<'a>> {
        let (at, registry) = (scanner.rest, self.registry);
        let (mut id, mut name, mut parent) = (None, "Entity".into(), None);
        let (mut transform, mut flags, mut foreign) = (Transform::IDENTITY, Flags::DEFAULT, Foreign::default());
        let (mut kinds, mut components) =
            (SmallVec::<[&ComponentType; 4]>::new(), SmallVec::<[ComponentValue; 2]>::new());
        distinct_fields(scanner, |field, scanner| {
            if field == Link::NAME {
                // An override may nest as deeply as the component that it is for.
                components.push(read_link(scanner.wrapped_value()?)?.into());
                return Ok(());
            }
            let value = scanner.value()?;
            match field {
                "uuid" => id = Some(uuid(value)?),
                "name" => name = string(value)?,
                "parent" => parent = optional_uuid(value)?,
                "position" => transform.position = vector(value)?,
                "rotation" => transform.rotation = vector(value)?,
                "scale" => transform.scale = vector(value)?,
                "active" => flags.active = parse(value)?,
                "locked" => flags.locked = parse(value)?,
                "group" => flags.group = parse(value)?,
                Attachment::NAME => components.push(read_attachment(value)?.into()),
                GAME_FIELD => match read_game_components(value, registry)? {
                    Some(values) => components.extend(values),
                    None => foreign.entries.push((field.to_owned(), tidy(value)?)),
                },
                Foreign::NAME => foreign.entries.extend(parse::<Entries>(value)?),
                _ => match registry.types().iter().enumerate().find(|(_, kind)| kind.name() == field) {
                    None => foreign.entries.push((field.to_owned(), tidy(value)?)),
                    Some((index, kind)) => {
                        if let Some(other) = kinds.iter().find(|other| other.conflicts_with(kind)) {
                            return Err(refused(field, SceneError::Excluded(other.name(), kind.name())));
                        }
                        match self.component(index, value, &mut foreign.entries) {
                            Ok(component) => {
                                kinds.push(kind);
                                components.push(component);
                            }
                            // One bad brush among thousands must not lock people out of a level, nor be lost.
                            Err(_) if field == Brush::NAME => foreign.entries.push((field.to_owned(), tidy(value)?)),
                            Err(fault) => return Err(fault),
                        }
                    }
                },
            }
            Ok(())
        })?;
        let Some(uuid) = id else { return fault(at, "this entity has no `uuid`") };
        validate_name(&name).map_err(|error| refused(at, error))?;
        if !foreign.entries.is_empty() {
            components.push(ComponentValue::trusted(foreign));
        }
        Ok(Unlinked { at, uuid, name, parent, transform, flags, components })
    }

    fn component<'a>(&mut self, index: usize, text: &'a str, foreign: &mut Entries) -> Parsed<'a, ComponentValue> {
        let (kind, remembered) = (&self.registry.types()[index], &mut self.remembered[index]);
        if let Some((value, unknown)) = remembered.get(text) {
            foreign.extend_from_slice(unknown);
            return Ok(value.clone());
        }
        let compiled = kind.compiled().expect("the registry lists only compiled types");
        let (value, mut unknown) = ((compiled.parse_ron)(text)?, Entries::new());
        unknown::collect(kind.schema(), text, kind.name(), &mut unknown)?;
        foreign.extend_from_slice(&unknown);
        if remembered.len() == REMEMBERED {
            remembered.clear();
        }
        remembered.insert(text.into(), (value.clone(), unknown));
        Ok(value)
    }
}
