//! The field `_game` of an entity: a map from the name of each of the game's types to its value.

use super::read::refused;
use super::syntax::{Parsed, Scanner, fault, parse, push_quoted, string};
use crate::reflect::MOST_ON_AN_ENTITY;
use crate::{ComponentValue, Registry};

/// None if a compiled type has since taken one of the names. Then the field can only be kept as it is.
pub(super) fn read_game_components<'a>(text: &'a str, registry: &Registry) -> Parsed<'a, Option<Vec<ComponentValue>>> {
    let mut values: Vec<ComponentValue> = Vec::new();
    Scanner::new(text).items(b'{', |scanner| {
        let key = scanner.value()?;
        scanner.expect(b':')?;
        let name = string(key)?;
        if values.iter().any(|value| value.name() == name) {
            return fault(key, format!("`{name}` is given twice"));
        }
        if values.len() == MOST_ON_AN_ENTITY {
            return fault(key, format!("there are more than {MOST_ON_AN_ENTITY} components here"));
        }
        values.push(ComponentValue::game(&name, parse(scanner.value()?)?).map_err(|error| refused(key, error))?);
        Ok(())
    })?;
    values.sort_unstable_by_key(ComponentValue::name);
    Ok(values.iter().all(|value| registry.type_of(value).is_ok()).then_some(values))
}

/// The field's text, from the name and the text of each component.
pub(super) fn write_game_components(mut components: Vec<(&str, &str)>) -> String {
    components.sort_unstable();
    let mut out = String::from("{");
    for (index, (name, text)) in components.into_iter().enumerate() {
        out += if index > 0 { ", " } else { "" };
        push_quoted(&mut out, name);
        out.extend([": ", text]);
    }
    out + "}"
}
