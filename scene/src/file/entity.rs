//! Reads one entity: its own fields, its components, and whatever is unknown.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::read::{distinct_fields, refused, uuid};
use super::syntax::{Parsed, Scanner, fault, parse, string, tidy, vector};
use super::unknown::{self, Entries};
use crate::components::Foreign;
use crate::{Component, ComponentType, ComponentValue, Flags, Registry, SceneError, Transform, Uuid, validate_name};

/// How many distinct component texts are remembered, so that entities which share one parse it once.
const REMEMBERED: usize = 4096;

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

pub(super) struct EntityReader<'a, 'r> {
    registry: &'r Registry,
    remembered: HashMap<(&'a str, &'a str), (ComponentValue, Entries)>,
}

impl<'a, 'r> EntityReader<'a, 'r> {
    pub fn new(registry: &'r Registry) -> Self {
        Self { registry, remembered: HashMap::default() }
    }

    pub fn read(&mut self, scanner: &mut Scanner<'a>) -> Parsed<'a, Unlinked<'a>> {
        let (at, registry) = (scanner.rest, self.registry);
        let (mut id, mut name, mut parent) = (None, "Entity".into(), None);
        let (mut transform, mut flags, mut foreign) = (Transform::IDENTITY, Flags::DEFAULT, Foreign::default());
        let (mut kinds, mut components) = (SmallVec::<[&ComponentType; 4]>::new(), SmallVec::new());
        distinct_fields(scanner, |field, scanner| {
            let value = scanner.value()?;
            match field {
                "uuid" => id = Some(uuid(value)?),
                "name" => name = string(value)?,
                "parent" => parent = if value.starts_with('"') { Some(uuid(value)?) } else { parse(value)? },
                "position" => transform.position = vector(value)?,
                "rotation" => transform.rotation = vector(value)?,
                "scale" => transform.scale = vector(value)?,
                "active" => flags.active = parse(value)?,
                "locked" => flags.locked = parse(value)?,
                "group" => flags.group = parse(value)?,
                Foreign::NAME => foreign.entries.extend(parse::<Entries>(value)?),
                _ => match registry.types().iter().find(|kind| kind.name() == field) {
                    None => foreign.entries.push((field.to_owned(), tidy(value)?)),
                    Some(kind) => {
                        if let Some(other) = kinds.iter().find(|other| other.conflicts_with(kind)) {
                            return Err(refused(field, SceneError::Excluded(other.name(), kind.name())));
                        }
                        kinds.push(kind);
                        components.push(self.component(kind, value, &mut foreign.entries)?);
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

    fn component(&mut self, kind: &ComponentType, text: &'a str, foreign: &mut Entries) -> Parsed<'a, ComponentValue> {
        if self.remembered.len() == REMEMBERED {
            self.remembered.clear();
        }
        let (value, unknown) = match self.remembered.entry((kind.name(), text)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(vacant) => {
                let (value, mut unknown) = ((kind.parse_ron)(text)?, Entries::new());
                unknown::collect(kind.schema(), text, kind.name(), &mut unknown)?;
                vacant.insert((value, unknown))
            }
        };
        foreign.extend_from_slice(unknown);
        Ok(value.clone())
    }
}
