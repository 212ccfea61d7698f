//! The keywords that offer a choice: `enum`, `const`, `oneOf` and `anyOf`.

use serde_json::Value;

use super::keywords::list;
use super::reader::Reader;
use crate::shape::Kind;

impl<'a> Reader<'a> {
    /// The choice that a schema offers, if it is one.
    pub(super) fn choice(&mut self, schema: &'a Value) -> Result<Option<Kind>, String> {
        if let Some(values) = constants(schema)? {
            return Ok(Some(self.one_of_constants(values)));
        }
        let branches = list(schema, if schema["oneOf"].is_null() { "anyOf" } else { "oneOf" })?;
        // Beside fields, the branches only say which of those may go together.
        if branches.is_empty() || !schema["properties"].is_null() {
            return Ok(None);
        }
        let others = Vec::from_iter(branches.iter().filter(|branch| branch["type"] != "null"));
        let kind = match others[..] {
            [only] if tagged(only).is_none() || branches.len() > 1 => Kind::Alias(self.inner(only)?),
            _ if let Some(kind) = self.variants(&others)? => kind,
            _ => Kind::AnyOf(others.iter().map(|&branch| self.inner(branch)).collect::<Result<_, _>>()?),
        };
        Ok(Some(self.optional_if(others.len() < branches.len(), kind)))
    }

    fn one_of_constants(&mut self, values: &[Value]) -> Kind {
        let names = Vec::from_iter(values.iter().filter_map(|value| Some((value.as_str()?.to_owned(), None))));
        if names.is_empty() || !values.iter().all(|value| value.is_string() || value.is_null()) {
            return Kind::Constant(values.to_vec());
        }
        self.optional_if(names.len() < values.len(), Kind::Enum(names))
    }

    /// An enum as serde writes one, if each branch is some names, or an object whose one field is named for it.
    fn variants(&mut self, branches: &[&'a Value]) -> Result<Option<Kind>, String> {
        let names_in = |branch| constants(branch).ok().flatten().filter(|values| values.iter().all(Value::is_string));
        if !branches.iter().all(|&branch| names_in(branch).is_some() || tagged(branch).is_some()) {
            return Ok(None);
        }
        let mut variants = Vec::new();
        for &branch in branches {
            let names = names_in(branch).into_iter().flatten().filter_map(Value::as_str);
            variants.extend(names.map(|name| (name.to_owned(), None)));
            if let Some((name, content)) = tagged(branch) {
                variants.push((name.clone(), Some(self.inner(content)?)));
            }
        }
        // Branches that share their one field differ in what it holds, which is no enum.
        let names = foldhash::HashSet::from_iter(variants.iter().map(|(name, _)| name));
        Ok((names.len() == variants.len()).then_some(Kind::Enum(variants)))
    }
}

fn constants(schema: &Value) -> Result<Option<&[Value]>, String> {
    match (schema.get("const"), schema.get("enum")) {
        (Some(only), _) => Ok(Some(std::slice::from_ref(only))),
        (_, Some(_)) => list(schema, "enum").map(Some),
        _ => Ok(None),
    }
}

/// The name and the schema of an object's only field.
fn tagged(branch: &Value) -> Option<(&String, &Value)> {
    branch["properties"].as_object().filter(|fields| fields.len() == 1)?.iter().next()
}
