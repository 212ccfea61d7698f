//! Reads a request's arguments, with errors that name them.

use glam::Vec2;
use maquette_scene::{EntityId, SceneRead, Uuid};
use maquette_session::{EditorSession, Modifiers, Pointer, Severity};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Refusal;

type Result<T> = std::result::Result<T, Refusal>;

pub(super) struct Arguments(Map<String, Value>);

impl Arguments {
    pub fn new(request: Value) -> Result<Self> {
        match request {
            Value::Object(fields) => Ok(Self(fields)),
            _ => Err("a request must be an object, such as {\"op\": \"status\"}".into()),
        }
    }

    /// A misspelt `entities` must not quietly mean the selection.
    pub fn refuse_others(&self, op: &str, accepted: &[&str]) -> Result<()> {
        match self.0.keys().find(|name| !["op", "wait"].iter().chain(accepted).any(|known| known == name)) {
            None => Ok(()),
            Some(name) if accepted.is_empty() => Err(format!("{op} takes no arguments, so not \"{name}\"").into()),
            Some(name) => Err(format!("{op} takes no \"{name}\"; it takes {}", accepted.join(", ")).into()),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// An optional argument. Null counts as left out.
    pub fn get<'a, T: Deserialize<'a>>(&'a self, name: &str) -> Result<Option<T>> {
        if self.has(name) { self.need(name) } else { Ok(None) }
    }

    pub fn need<'a, T: Deserialize<'a>>(&'a self, name: &str) -> Result<T> {
        let value = self.0.get(name).ok_or_else(|| format!("\"{name}\" is missing"))?;
        Ok(T::deserialize(value).map_err(|error| format!("\"{name}\": {error}"))?)
    }

    /// An optional argument that names one of `choices`, in any letter case.
    pub fn choice<T>(&self, name: &str, choices: impl IntoIterator<Item = (impl AsRef<str>, T)>) -> Result<Option<T>> {
        let Some(given) = self.get::<&str>(name)? else { return Ok(None) };
        let mut known = Vec::new();
        for (word, choice) in choices {
            if word.as_ref().eq_ignore_ascii_case(given) {
                return Ok(Some(choice));
            }
            known.push(word.as_ref().to_owned());
        }
        Err(format!("\"{name}\" can't be \"{given}\"; it is one of {}", known.join(", ")).into())
    }

    pub fn need_choice<T>(&self, name: &str, choices: impl IntoIterator<Item = (impl AsRef<str>, T)>) -> Result<T> {
        self.choice(name, choices)?.ok_or_else(|| format!("\"{name}\" is missing").into())
    }

    pub fn modifiers(&self) -> Result<Modifiers> {
        self.get::<Vec<&str>>("modifiers")?.into_iter().flatten().try_fold(Modifiers::NONE, |held, name| {
            Ok(held
                | Modifiers::named(name)
                    .ok_or_else(|| format!("\"{name}\" is no modifier; they are ctrl, shift and alt"))?)
        })
    }

    pub fn pointer(&self) -> Result<Pointer> {
        let at = Some(self.need::<Vec2>("at")?).filter(|at| at.is_finite()).ok_or("\"at\" must be finite")?;
        Ok(Pointer::new(at, self.modifiers()?))
    }

    pub fn entity(&self, session: &mut EditorSession) -> Result<EntityId> {
        find(session, self.need("entity")?)
    }

    pub fn optional_uuid(&self, session: &mut EditorSession, name: &str) -> Result<Option<Uuid>> {
        self.get(name)?.map(|text| find_uuid(session, text)).transpose()
    }

    /// The argument `entities`, if it is given.
    pub fn listed(&self, session: &mut EditorSession) -> Result<Option<Vec<Uuid>>> {
        let listed = self.get::<Vec<&str>>("entities")?;
        listed.map(|listed| listed.into_iter().map(|text| find_uuid(session, text)).collect()).transpose()
    }

    /// The argument `entities`, or else the selection.
    pub fn entities(&self, session: &mut EditorSession) -> Result<Vec<Uuid>> {
        Ok(self.listed(session)?.unwrap_or_else(|| {
            if session.selection().is_empty() {
                session.notify(Severity::Warning, "no entity is selected, and \"entities\" names none");
            }
            session.selected()
        }))
    }
}

fn find_uuid(session: &mut EditorSession, text: &str) -> Result<Uuid> {
    find(session, text).map(|id| session.scene().uuid(id))
}

/// The entity with this UUID, or the only one with this name.
fn find(session: &mut EditorSession, text: &str) -> Result<EntityId> {
    if let Some(id) = Uuid::try_parse(text).ok().and_then(|uuid| session.scene().find(uuid)) {
        return Ok(id);
    }
    match session.find_by_name(text)[..] {
        [only] => Ok(only),
        [] => Err(format!("unknown entity \"{text}\"").into()),
        ref several => {
            Err(format!("the name \"{text}\" is ambiguous: {} entities have it, so give a UUID", several.len()).into())
        }
    }
}
