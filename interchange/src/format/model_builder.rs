//! How a format outside this crate makes a [`Model`].
//!
//! An asset's lasting id depends on all the assets in its file, so it is not known until the end. Until then each has a
//! stand-in, which `finish` replaces wherever it was used.

use std::fmt::Display;

use foldhash::HashMap;
use maquette_assets::{Asset, AssetId};
use maquette_scene::{Component, ComponentValue, Row, Subtrees, sanitize_name};

use super::reading::Reading;
use crate::asset_file::AssetDraft;
use crate::file_name::stem;
use crate::{AssetFile, InterchangeError, Model, limits};

/// Gathers the assets and the entities of a file. It starts with one entity, the root, which is named after the file.
pub struct ModelBuilder<'a> {
    reading: &'a Reading<'a>,
    drafts: Vec<AssetDraft>,
    /// The place in `drafts` for each stand-in.
    places: HashMap<AssetId, usize>,
    entities: Subtrees,
    warnings: Vec<String>,
}

impl<'a> ModelBuilder<'a> {
    /// A model of the file that is being read.
    pub fn new(reading: &'a Reading<'a>) -> Self {
        // The format may read its file by means of its own.
        reading.watch(reading.path());
        let mut entities = Subtrees::new();
        entities.push(Row::new(&sanitize_name(&stem(reading.path()), "Model"))).expect("the name was made valid");
        Self { reading, drafts: Vec::new(), places: HashMap::default(), entities, warnings: Vec::new() }
    }

    /// Adds an asset, and returns the id by which later assets and components refer to it. A scene finds it again by
    /// its kind and its name. It is refused if it refers to an asset that was not added before it.
    pub fn add_asset(&mut self, name: &str, asset: impl Into<Asset>) -> Result<AssetId, InterchangeError> {
        let mut asset = asset.into();
        if let Some(unknown) = asset.dependencies().into_iter().find(|id| !self.places.contains_key(id)) {
            return Err(self
                .reading
                .error(name, format_args!("it uses the asset {unknown}, which is not in the file")));
        }
        asset.map_dependencies(|id| AssetDraft::id(self.places[&id]));
        let stand_in = AssetId::random();
        self.places.insert(stand_in, self.drafts.len());
        self.drafts.push(AssetDraft::new(name, asset));
        Ok(stand_in)
    }

    /// Adds an entity, and returns its row. With no parent it goes under the root. Its name is made valid.
    pub fn add_entity(&mut self, row: Row<'_>) -> Result<usize, InterchangeError> {
        let name = sanitize_name(row.name, "Entity");
        let parent = row.parent.unwrap_or(0);
        if parent >= self.entities.len() {
            return Err(self.reading.error(name, "its parent does not come before it"));
        }
        if self.entities.len() == limits::ENTRIES {
            return Err(self.reading.error("", format_args!("it has more than {} entities", limits::ENTRIES)));
        }
        let named = Row::with_uuid(row.uuid, &name).under(Some(parent)).at(row.transform).flagged(row.flags);
        self.entities.push(named).map_err(|error| self.reading.error(&name, error))
    }

    /// Gives the entity in a row a component, if its values are valid.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    pub fn insert(&mut self, row: usize, component: impl Component) -> Result<(), InterchangeError> {
        let name = self.entities.row(row).name;
        let value = ComponentValue::new(component).map_err(|error| self.reading.error(name, error))?;
        self.entities.insert(row, value);
        Ok(())
    }

    /// Tells the user of something in the file that was left out. The file's name is put before it.
    pub fn warn(&mut self, warning: impl Display) {
        self.warnings.push(warning.to_string());
    }

    /// The model. A format that has only assets implements [`read_model`](crate::FileFormat::read_model) too, adds no
    /// entities, and claims only [`ASSETS`](crate::Abilities::ASSETS).
    pub fn finish(mut self) -> Model {
        let assets = AssetFile::new(self.reading.path(), self.drafts, self.reading.stamps(), self.warnings);
        self.entities.patch_assets(|stand_in| Some(assets.items[*self.places.get(&stand_in)?].id));
        Model { assets, entities: self.entities }
    }
}
