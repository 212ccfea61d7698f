//! FBX and OBJ. The library ufbx parses both into one kind of scene, already in metres with Y up. That becomes a model
//! in stages: the images, the materials, the meshes with their skins, the clips, and last the entities.
//!
//! Saved scenes find assets and nodes by the names that are given here, so those must stay as they are.

mod clips;
mod entities;
mod file_search;
mod format;
mod images;
mod left_out;
mod lights;
mod material;
mod mesh;
mod numbers;
mod obj_text;
mod parse;
mod properties;
mod shapes;
mod skin;
mod text;
mod tree;

use std::collections::BTreeSet;

use maquette_assets::{Asset, AssetId};

pub use self::format::{FbxFile, ObjFile};
use self::parse::ParsedFile;
use self::tree::NodeTree;
use crate::error::{Flaw, Read, advance};
use crate::limits::DecodeBudget;
use crate::{InterchangeError, Model, ModelBuilder, Reading};

/// What every stage works with.
struct Import<'a> {
    reading: &'a Reading<'a>,
    scene: &'a ufbx::Scene,
    budget: &'a DecodeBudget,
    model: ModelBuilder<'a>,
    /// A set, since a thousand meshes may give the same one.
    warnings: BTreeSet<String>,
}

impl Import<'_> {
    fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.insert(warning.into());
    }

    fn add_asset(&mut self, name: &str, asset: impl Into<Asset>) -> AssetId {
        self.model.add_asset(name, asset).expect("each stage uses only the assets of those before it")
    }

    fn advance(&self, fraction: f32) -> Read<()> {
        advance(self.reading.progress(), fraction)
    }
}

/// Makes the model of a parsed file. Its entities are left out unless they are asked for.
fn build(reading: &Reading, file: &ParsedFile, with_entities: bool) -> Result<Model, InterchangeError> {
    let blame = |flaw: Flaw| flaw.in_file(reading.path());
    let mut import = Import {
        reading,
        scene: &file.scene,
        budget: &file.budget,
        model: ModelBuilder::new(reading),
        warnings: file.warnings.iter().cloned().collect(),
    };
    let tree = NodeTree::of(&file.scene).map_err(blame)?;
    let materials = material::add_all(&mut import, &file.search).map_err(blame)?;
    let shapes = shapes::add_all(&mut import, &tree, &materials).map_err(blame)?;
    let clips = clips::add_all(&mut import, &tree).map_err(blame)?;
    if with_entities {
        entities::add_all(&mut import, &tree, &shapes, &clips)?;
        left_out::warn_of_all(&mut import);
    }
    import.advance(1.0).map_err(blame)?;

    for warning in import.warnings {
        import.model.warn(warning);
    }
    let mut model = import.model.finish();
    model.assets.mesh_scale = file.scene.metadata.geometry_scale as f32;
    Ok(model)
}

/// An element's name, unless it has none.
fn name_of(element: &ufbx::Element) -> Option<&str> {
    Some(&*element.name).filter(|name| !name.trim().is_empty())
}
