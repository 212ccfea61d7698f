//! Calling a function with arguments that came as JSON.
//!
//! The arguments are a serde struct. Its JSON Schema says which names are taken and which are needed, so that every
//! refusal can name the argument at fault, and the function is not entered until all of them have been read.

use std::any::Any;
use std::sync::OnceLock;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::EditorSession;

/// Why an op failed. Any error or text turns into one with `?` or `.into()`.
pub type Refusal = Box<dyn std::error::Error>;

/// The fields that an op adds to its reply: an object, or null for none.
pub type Reply = Result<Value, Refusal>;

/// What an op acts on: a session, or something that has one and more besides, such as a renderer.
pub trait OpHost: Any {
    /// The session.
    fn session(&mut self) -> &mut EditorSession;
}

impl OpHost for EditorSession {
    fn session(&mut self) -> &mut EditorSession {
        self
    }
}

type JsonFunction = Box<dyn Fn(&mut dyn OpHost, Value) -> Reply + Send + Sync>;

/// The side of a [`CommandEntry`](super::CommandEntry) that scripts call.
pub struct Op {
    name: String,
    /// Made when it is first needed, since the window needs few.
    schema: OnceLock<Value>,
    make_schema: fn() -> Value,
    function: JsonFunction,
}

impl Op {
    pub(super) fn new<H: OpHost, A: DeserializeOwned + JsonSchema + 'static>(
        name: String,
        function: impl Fn(&mut H, A) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let function: JsonFunction = Box::new(move |host, arguments| {
            let arguments = serde_path_to_error::deserialize(arguments).map_err(name_the_argument)?;
            function(narrow(host)?, arguments)
        });
        Self { name, schema: OnceLock::new(), make_schema: schema_of::<A>, function }
    }

    /// Its arguments, as a JSON Schema that refers to no other.
    pub fn schema(&self) -> &Value {
        self.schema.get_or_init(self.make_schema)
    }

    /// The names of its arguments.
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.schema()["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str)
    }

    /// Calls it, once its arguments have all been read.
    pub fn call(&self, host: &mut dyn OpHost, mut arguments: Map<String, Value>) -> Reply {
        self.check_names(&arguments)?;
        for (name, value) in &mut arguments {
            read_as_integer(value, &self.schema()["properties"][name]);
        }
        (self.function)(host, arguments.into())
    }

    /// Refuses arguments that it doesn't take, or that lack one which it needs.
    #[doc(hidden)]
    pub fn check_names(&self, arguments: &Map<String, Value>) -> Result<(), Refusal> {
        // serde would skip a misspelt `entities`, which would then quietly mean the selection.
        let taken: Vec<&str> = self.arguments().collect();
        if let Some(stray) = arguments.keys().find(|given| !taken.contains(&given.as_str())) {
            let name = &self.name;
            if taken.is_empty() {
                return Err(format!("{name} takes no arguments, so not \"{stray}\"").into());
            }
            return Err(format!("{name} takes no \"{stray}\"; it takes {}", taken.join(", ")).into());
        }
        for needed in self.schema()["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            if !arguments.contains_key(needed) {
                return Err(format!("\"{needed}\" is missing").into());
            }
        }
        Ok(())
    }
}

fn schema_of<A: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::draft2020_12();
    settings.inline_subschemas = true;
    let mut schema = settings.into_generator().into_root_schema_for::<A>();
    // The title is the name of a Rust type, which means nothing to a script.
    schema.remove("title");
    schema.insert("additionalProperties".to_owned(), false.into());
    let mut schema = Value::from(schema);
    // schemars takes every field but an `Option` for required, though a type such as `Entities` has its own default.
    let has_default =
        |name: &Value| name.as_str().is_some_and(|name| schema["properties"][name].get("default").is_some());
    let listed = schema["required"].as_array().into_iter().flatten();
    schema["required"] = listed.filter(|name| !has_default(name)).cloned().collect();
    schema
}

/// To JSON Schema 2.0 is an integer, and some languages write every number that way. serde would refuse it.
fn read_as_integer(value: &mut Value, schema: &Value) {
    for item in value.as_array_mut().into_iter().flatten() {
        read_as_integer(item, &schema["items"]);
    }
    let is_wanted = match &schema["type"] {
        Value::Array(types) => types.iter().any(|name| name == "integer"),
        name => name == "integer",
    };
    if is_wanted
        && value.is_f64()
        && let Some(number) = value.as_f64()
        && number as i64 as f64 == number
    {
        *value = Value::from(number as i64);
    }
}

fn name_the_argument(error: serde_path_to_error::Error<serde_json::Error>) -> Refusal {
    match error.path().iter().next() {
        Some(argument) => format!("\"{argument}\": {}", error.inner()).into(),
        None => error.into_inner().into(),
    }
}

/// The host as the type that an op asks for, which is either the host's own or that of its session.
fn narrow<H: OpHost>(host: &mut dyn OpHost) -> Result<&mut H, Refusal> {
    let wanted: &mut dyn Any = if (&*host as &dyn Any).is::<H>() { host } else { host.session() };
    Ok(wanted.downcast_mut().ok_or("this op can only be called by a script")?)
}
