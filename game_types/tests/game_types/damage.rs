//! Files that are recursive, huge or damaged.

use maquette_game_types::GameTypes;
use serde_json::{Map, Value, json};

use crate::{bevy, json_schema, load};

fn to(name: impl std::fmt::Display) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

/// A root that leads through `length` definitions, each made from a reference to the next.
fn chain(length: usize, link: impl Fn(Value) -> Value) -> Value {
    let mut definitions = Map::from_iter((0..length).map(|index| (index.to_string(), link(to(index + 1)))));
    definitions.insert(length.to_string(), json!({"type": "number"}));
    json!({"title": "Root", "properties": {"first": to(0)}, "$defs": definitions})
}

#[test]
fn each_kind_of_bad_file_is_refused_with_its_cause() {
    let field = |schema: Value| json!({"title": "A", "properties": {"a": schema}, "required": ["a"]});
    let mut broken_registry = bevy::registry();
    broken_registry["game::Foe"]["properties"]["hp"] = json!(3);
    let cases = [
        (json!({"title": "A", "$ref": "#"}), "recursive"),
        (json!({"$defs": {"A": to("B"), "B": to("A")}}), "recursive"),
        (json!({"$defs": {"A": {"anyOf": [to("A"), {"type": "number"}]}}}), "recursive"),
        (json!({"$defs": {"A": {"allOf": [to("A"), {}]}}}), "recursive"),
        (field(json!({"allOf": [{"$ref": "#"}, {}]})), "recursive"),
        (field(json!({"$ref": "#"})), "recursive"),
        (chain(5000, |next| next), "nests more than"),
        (chain(30, |next| json!({"items": next})), "nests more than"),
        (chain(18, |next| json!({"properties": {"a": next, "b": next, "c": next}})), "too large"),
        (chain(40, |next| json!({"anyOf": [next, next]})), "too large"),
        (field(json!({"type": "array", "minItems": 1e15})), "too large"),
        (field(json!({"type": "string", "minLength": 1e15})), "too large"),
        (field(json!({"enum": Vec::from_iter(0..5000)})), "too large"),
        (field(to("Gone")), "not in the file"),
        (field(json!({"$ref": "other.json#/A"})), "outside the file"),
        (field(json!({"type": "float"})), "a: \"float\" is not a type"),
        (field(json!({"type": "integer", "minimum": 3, "maximum": 2})), "no number lies"),
        (field(json!(7)), "7 is not a schema"),
        (json!({"title": "a.b", "type": "number"}), "no dot"),
        (json!({"name": "a package"}), "neither a JSON Schema"),
        (json!([1]), "neither a JSON Schema"),
        (broken_registry, "game::Foe is damaged"),
    ];
    for (file, cause) in cases {
        let error = load(&file).err().unwrap_or_else(|| panic!("{file} should be refused as: {cause}"));
        assert!(error.contains(cause), "{error} should say: {cause}");
    }
    let vast = " ".repeat(GameTypes::LARGEST_FILE as usize + 1);
    for (text, cause) in
        [("{\"a\": ", "JSON"), (&"[".repeat(100_000), "JSON"), ("{\n<<<<<<< HEAD\n", "line 2"), (&vast, "32 MiB")]
    {
        let error = GameTypes::parse(text, "A").err().unwrap().to_string();
        assert!(error.contains(cause), "{error} should say: {cause}");
    }
}

#[test]
fn one_bad_component_does_not_cost_the_others() {
    let types = load(&json!({"$defs": {"Good": {"type": "number"}, "Loop": to("Loop")}})).unwrap();
    assert_eq!(types.components.len(), 1);
    assert_eq!(types.left_out, ["Loop can't be used: it is recursive: it is defined as itself"]);
}

/// Every value in `whole`, as JSON Pointers.
fn pointers(whole: &Value, at: &str, found: &mut Vec<String>) {
    found.push(at.to_owned());
    match whole {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, it)| pointers(it, &format!("{at}/{index}"), found))
        }
        Value::Object(fields) => fields.iter().for_each(|(name, it)| pointers(it, &format!("{at}/{name}"), found)),
        _ => {}
    }
}

/// Replaces a few parts of `whole` by other parts of it, references to them, or values of the wrong kind.
fn mutate(whole: &mut Value, random: &mut fastrand::Rng) {
    for _ in 0..random.usize(1..4) {
        let mut all = Vec::new();
        pointers(whole, "", &mut all);
        let [victim, donor] = [(); 2].map(|()| random.choice(&all).unwrap());
        let odd =
            [json!(null), json!(false), json!(-1), json!(1e300), json!(u64::MAX), json!("é"), json!([]), json!({})];
        let replacement = match random.u8(..4) {
            0 => random.choice(odd).unwrap(),
            1 => json!({"$ref": format!("#{donor}")}),
            _ => whole.pointer(donor).cloned().unwrap_or_default(),
        };
        if let Some(part) = whole.pointer_mut(victim) {
            *part = replacement;
        }
    }
}

#[test]
fn a_mutated_file_is_refused_or_gives_types_whose_values_are_stable() {
    let (mut random, mut loaded) = (fastrand::Rng::with_seed(18), 0);
    for round in 0..3000 {
        let mut file = if round % 2 == 0 { bevy::registry() } else { json_schema::door() };
        mutate(&mut file, &mut random);
        let Ok(types) = load(&file) else { continue };
        loaded += 1;
        for kind in types.components {
            let default = kind.default_value();
            assert_eq!(kind.misfits(default), [""; 0], "{file}");
            assert_eq!(kind.parse_json(default.to_json()).as_ref(), Ok(default), "{file}");

            let mut json = default.to_json();
            mutate(&mut json, &mut random);
            if let Ok(value) = kind.parse_json(json) {
                assert_eq!(kind.parse_json(value.to_json()).as_ref(), Ok(&value), "{file}");
                assert_eq!(kind.parse_ron(&value.to_ron().unwrap()), Ok(value), "{file}");
            }
        }
    }
    assert!((500..2900).contains(&loaded), "both outcomes must be common, but {loaded} loaded");
}
