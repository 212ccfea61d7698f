//! What a tool says of its settings, so that a host can show them and the session can check them.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ToolError;

/// One of a tool's [settings](crate::Tool::settings), as the user sees it.
///
/// A change to the setting is checked against its control before the tool hears of it. Null is left to the tool.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ToolControl {
    /// The setting's key.
    pub name: &'static str,
    /// Its name for people.
    pub label: &'static str,
    /// The values that it takes.
    pub kind: ControlKind,
    /// What follows each number, such as ` m`.
    pub unit: &'static str,
    /// What it does, for a tooltip.
    pub help: &'static str,
    /// Whether it matters with the other settings as they are.
    pub is_shown: bool,
}

/// The values that a [`ToolControl`] takes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ControlKind {
    /// A number.
    Number(NumberLimits),
    /// An array of numbers, such as one for each axis.
    Numbers(NumberLimits),
    /// `[least, most]`.
    Range(NumberLimits),
    /// True or false.
    Switch,
    /// One of some words, each of which has a label.
    Choice(&'static [(&'static str, &'static str)]),
    /// The path of a scene or a model.
    File,
    /// An array of [`WeightedFile`]s.
    Files,
}

/// What a number of a [`ToolControl`] may be.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NumberLimits {
    /// The least and the most.
    pub range: RangeInclusive<f64>,
    /// Whether it must be a whole number.
    pub is_whole: bool,
}

/// A scene or a model that is one of several to choose from at random.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WeightedFile {
    /// The file.
    pub path: PathBuf,
    /// How often it is chosen, beside the others.
    pub weight: f32,
}

impl WeightedFile {
    /// The weights that a control takes.
    pub const WEIGHTS: RangeInclusive<f64> = 0.001..=1e6;

    /// A file with a weight.
    pub fn new(path: impl Into<PathBuf>, weight: f32) -> Self {
        Self { path: path.into(), weight }
    }
}

/// Reads the object that [`Tool::set_settings`](crate::Tool::set_settings) is given. An error names the setting.
pub fn read_settings<T: DeserializeOwned>(settings: Value) -> Result<T, ToolError> {
    serde_path_to_error::deserialize(settings).map_err(|error| match error.path().iter().next() {
        Some(name) => ToolError::BadSetting { name: name.to_string(), cause: error.inner().to_string() },
        None => ToolError::BadValue(error.into_inner()),
    })
}

impl ToolControl {
    fn new(name: &'static str, label: &'static str, kind: ControlKind) -> Self {
        Self { name, label, kind, unit: "", help: "", is_shown: true }
    }

    /// For a number.
    pub fn number(name: &'static str, label: &'static str, range: RangeInclusive<f64>) -> Self {
        Self::new(name, label, ControlKind::Number(NumberLimits::any(range)))
    }

    /// For a whole number.
    pub fn whole(name: &'static str, label: &'static str, range: RangeInclusive<i64>) -> Self {
        Self::new(name, label, ControlKind::Number(NumberLimits::whole(range)))
    }

    /// For an array of numbers, such as `[x, y, z]`.
    pub fn numbers(name: &'static str, label: &'static str, range: RangeInclusive<f64>) -> Self {
        Self::new(name, label, ControlKind::Numbers(NumberLimits::any(range)))
    }

    /// For an array of whole numbers.
    pub fn wholes(name: &'static str, label: &'static str, range: RangeInclusive<i64>) -> Self {
        Self::new(name, label, ControlKind::Numbers(NumberLimits::whole(range)))
    }

    /// For `[least, most]`, both within `range`.
    pub fn range(name: &'static str, label: &'static str, range: RangeInclusive<f64>) -> Self {
        Self::new(name, label, ControlKind::Range(NumberLimits::any(range)))
    }

    /// For true or false.
    pub fn switch(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, ControlKind::Switch)
    }

    /// For one of some words. Each comes with its label, as in `("box", "Box")`.
    pub fn choice(name: &'static str, label: &'static str, words: &'static [(&'static str, &'static str)]) -> Self {
        Self::new(name, label, ControlKind::Choice(words))
    }

    /// For an `Option<PathBuf>`. While the tool is active, a click in the Assets tab sets it.
    pub fn file(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, ControlKind::File)
    }

    /// For a `Vec<WeightedFile>`, in which a script may give a bare path for a weight of one. While the tool is active,
    /// a click in the Assets tab adds to it.
    pub fn files(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, ControlKind::Files)
    }

    /// Sets what follows each number.
    pub fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    /// Sets its tooltip.
    pub fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    /// Sets whether it is shown. A change to its setting is checked either way.
    pub fn shown(self, is_shown: bool) -> Self {
        Self { is_shown, ..self }
    }

    /// A value that is to replace `current`, in the form that serde reads.
    pub(super) fn accept(&self, value: &Value, current: &Value) -> Result<Value, ToolError> {
        if value.is_null() {
            return Ok(Value::Null);
        }
        let accepted = match &self.kind {
            ControlKind::Number(limits) => limits.accept(value),
            ControlKind::Numbers(limits) => limits.accept_each(value).map(Value::Array),
            ControlKind::Range(limits) => {
                let is_in_order = |ends: &Vec<Value>| ends.len() == 2 && ends[0].as_f64() <= ends[1].as_f64();
                limits.accept_each(value).filter(is_in_order).map(Value::Array)
            }
            ControlKind::Switch => value.as_bool().map(Value::Bool),
            ControlKind::Choice(words) => words.iter().any(|(word, _)| value == word).then(|| value.clone()),
            ControlKind::File => value.is_string().then(|| value.clone()),
            ControlKind::Files => value.as_array().and_then(|files| files.iter().map(accept_weighted).collect()),
        };
        let refusal = |cause| ToolError::BadSetting { name: self.name.to_owned(), cause };
        let accepted = accepted.ok_or_else(|| refusal(format!("it must be {}", self.allowed())))?;
        // A file that has gone since it was listed must not stand in the way of other changes to the list.
        let listed = self.paths_in(current);
        match self.paths_in(&accepted).into_iter().find(|path| !listed.contains(path) && !path.is_file()) {
            Some(missing) => Err(refusal(format!("there is no file {}", missing.display()))),
            None => Ok(accepted),
        }
    }

    fn paths_in<'a>(&self, value: &'a Value) -> Vec<&'a Path> {
        let paths: Vec<&Value> = match self.kind {
            ControlKind::File => vec![value],
            ControlKind::Files => value.as_array().into_iter().flatten().map(|file| &file["path"]).collect(),
            _ => Vec::new(),
        };
        paths.into_iter().filter_map(Value::as_str).map(Path::new).collect()
    }

    fn allowed(&self) -> String {
        match &self.kind {
            ControlKind::Number(limits) => limits.allowed(),
            ControlKind::Numbers(limits) => format!("an array, each {}", limits.allowed()),
            ControlKind::Range(limits) => format!("[least, most], each {}", limits.allowed()),
            ControlKind::Switch => "true or false".to_owned(),
            ControlKind::Choice(words) => {
                format!("one of {}", words.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", "))
            }
            ControlKind::File => "a path".to_owned(),
            ControlKind::Files => {
                let weight = NumberLimits::any(WeightedFile::WEIGHTS).allowed();
                format!("an array of paths, or of {{path, weight}} where the weight is {weight}")
            }
        }
    }
}

fn accept_weighted(file: &Value) -> Option<Value> {
    let Some(fields) = file.as_object() else {
        return Some(json!({ "path": file.as_str()?, "weight": 1.0 }));
    };
    if fields.keys().any(|key| key != "path" && key != "weight") {
        return None;
    }
    let weight = NumberLimits::any(WeightedFile::WEIGHTS).accept(fields.get("weight").unwrap_or(&json!(1.0)))?;
    Some(json!({ "path": fields.get("path")?.as_str()?, "weight": weight }))
}

impl NumberLimits {
    fn any(range: RangeInclusive<f64>) -> Self {
        Self { range, is_whole: false }
    }

    fn whole(range: RangeInclusive<i64>) -> Self {
        Self { range: *range.start() as f64..=*range.end() as f64, is_whole: true }
    }

    fn accept(&self, value: &Value) -> Option<Value> {
        let number = value.as_f64()?;
        if self.is_whole {
            // Some languages write every number as 2.0, which serde would refuse.
            let whole = value.as_i64().unwrap_or(number as i64);
            return (number.fract() == 0.0 && self.range.contains(&number)).then(|| whole.into());
        }
        // A tool that keeps a limit such as 0.01 in an `f32` gives it back a little outside the range.
        let rounded = *self.range.start() as f32..=*self.range.end() as f32;
        rounded.contains(&(number as f32)).then(|| value.clone())
    }

    fn accept_each(&self, values: &Value) -> Option<Vec<Value>> {
        values.as_array()?.iter().map(|value| self.accept(value)).collect()
    }

    fn allowed(&self) -> String {
        let noun = if self.is_whole { "a whole number" } else { "a number" };
        format!("{noun} from {} to {}", self.range.start(), self.range.end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accept(control: &ToolControl, value: Value) -> Result<Value, String> {
        control.accept(&value, &Value::Null).map_err(|error| error.to_string())
    }

    #[test]
    fn a_value_that_does_not_fit_is_refused_with_its_setting_and_what_would() {
        let cases = [
            (ToolControl::number("gap", "", 0.5..=2.0), json!(3), "a number from 0.5 to 2"),
            (ToolControl::number("gap", "", 0.5..=2.0), json!("1"), "a number from 0.5 to 2"),
            (ToolControl::whole("gap", "", 1..=9), json!(1.5), "a whole number from 1 to 9"),
            (ToolControl::wholes("gap", "", 1..=9), json!([1, 0]), "an array, each a whole number from 1 to 9"),
            (ToolControl::range("gap", "", 0.0..=9.0), json!([2, 1]), "[least, most], each a number from 0 to 9"),
            (ToolControl::switch("gap", ""), json!(1), "true or false"),
            (ToolControl::choice("gap", "", &[("a", "A"), ("b", "B")]), json!("B"), "one of a, b"),
        ];
        for (control, value, allowed) in cases {
            assert_eq!(accept(&control, value), Err(format!("the tool's setting \"gap\": it must be {allowed}")));
        }
    }

    #[test]
    fn numbers_are_taken_as_scripts_and_tools_write_them() {
        assert_eq!(accept(&ToolControl::whole("count", "", 1..=9), json!(2.0)), Ok(json!(2)));
        assert!(accept(&ToolControl::range("size", "", 0.01..=0.1), json!([0.01_f32, 0.1_f32])).is_ok());
    }

    #[test]
    fn new_files_must_exist_and_weigh_one_unless_they_say() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let control = ToolControl::files("props", "");
        assert_eq!(accept(&control, json!([file.path()])), Ok(json!([{ "path": file.path(), "weight": 1.0 }])));
        assert!(accept(&control, json!([{ "path": file.path(), "weight": 0 }])).is_err());
        assert!(accept(&control, json!([{ "path": file.path(), "wieght": 2 }])).is_err());

        let gone = json!([{ "path": "gone.glb", "weight": 2 }]);
        assert!(accept(&control, gone.clone()).unwrap_err().ends_with("\"props\": there is no file gone.glb"));
        assert!(control.accept(&gone, &gone).is_ok());
    }
}
