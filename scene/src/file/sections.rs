//! Checks a scene's unknown sections when they come from elsewhere than a scene file. They are saved as they are, so one
//! that is no value would give a file that does not open.

use foldhash::HashSet;

use super::syntax::{Scanner, is_identifier, tidy};
use crate::components::Foreign;
use crate::{Component, SceneError};

impl Foreign {
    /// These [sections](crate::Scene::foreign) as reading a file would give them, unless no file could hold them.
    #[doc(hidden)]
    pub fn tidied(mut self) -> Result<Self, SceneError> {
        let mut seen = HashSet::default();
        for (path, text) in &mut self.entries {
            let refused = |cause: String| SceneError::InvalidComponent {
                component: Self::NAME,
                reason: format!("`{path}`: {cause}"),
            };
            if is_identifier(path) && !seen.insert(path.clone()) {
                return Err(refused("it is given twice".to_owned()));
            }
            let mut scanner = Scanner::new(text);
            let value = scanner.value().and_then(|value| match scanner.peek()? {
                None => tidy(value),
                Some(_) => scanner.unexpected("the end of the value"),
            });
            *text = value.map_err(|fault| refused(fault.cause))?;
        }
        Ok(self)
    }
}
