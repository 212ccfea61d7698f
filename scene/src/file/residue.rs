//! The section `residue`. We never look inside it, so it travels with the sections that we don't know.

use super::syntax::{parse, print};
use crate::components::Residue;
use crate::{Component, Scene};

impl Scene {
    /// What another program's file held outside its entities, for an export to the same format.
    pub fn residue(&self) -> Option<Residue> {
        self.foreign.entries.iter().find(|(name, _)| name == Residue::NAME).and_then(|(_, text)| parse(text).ok())
    }

    /// Replaces the scene's [`residue`](Self::residue). This is for importers: it is saved, but not journalled.
    pub fn set_residue(&mut self, residue: &Residue) {
        let mut text = String::new();
        print(&mut text, residue).expect("two strings can be written");
        self.foreign.entries.retain(|(name, _)| name != Residue::NAME);
        self.foreign.entries.push((Residue::NAME.to_owned(), text));
    }
}
