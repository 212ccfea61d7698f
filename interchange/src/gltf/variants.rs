//! `KHR_materials_variants`: the file names its variants, and each primitive says which material it has in which.

use std::collections::BTreeMap;

use foldhash::HashSet;
use maquette_assets::{AssetId, MaterialVariant};
use maquette_scene::sanitize_name;

use super::schema;
use crate::error::{Read, refuse};
use crate::input::Int;

/// The names of a file's variants. They are chosen by name, so a repeated one gets its number.
pub fn names(document: &schema::Document) -> Vec<String> {
    let listed = document.extensions.as_ref().and_then(|all| all.variants.as_ref());
    let mut taken = HashSet::default();
    let mut names = Vec::new();
    for (number, variant) in (1..).zip(listed.into_iter().flat_map(|listed| listed.variants.iter())) {
        let mut name = sanitize_name(variant.name.as_deref().unwrap_or_default(), "Variant").into_owned();
        while !taken.insert(name.clone()) {
            name = format!("{name} {number}");
        }
        names.push(name);
    }
    names
}

/// Gathers the variants of one mesh, part by part.
pub struct MeshVariants<'a> {
    names: &'a [String],
    /// By the variant's index in the file.
    materials: BTreeMap<usize, Vec<(usize, AssetId)>>,
}

impl<'a> MeshVariants<'a> {
    pub fn new(names: &'a [String]) -> Self {
        Self { names, materials: BTreeMap::new() }
    }

    /// `material` gives the id for a material's index.
    pub fn add_part(
        &mut self,
        part: usize,
        primitive: &schema::Primitive,
        mut material: impl FnMut(Int) -> Read<AssetId>,
    ) -> Read<()> {
        let Some(described) = primitive.extensions.as_ref().and_then(|all| all.variants.as_ref()) else {
            return Ok(());
        };
        for mapping in described.mappings.iter() {
            let material = material(mapping.material)?;
            for variant in mapping.variants.iter().map(|variant| variant.get()) {
                if variant >= self.names.len() {
                    refuse!("it refers to variants[{variant}], but the file has {} variants", self.names.len());
                }
                self.materials.entry(variant).or_default().push((part, material));
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Vec<MaterialVariant> {
        let named = |(variant, materials): (usize, _)| MaterialVariant::new(&self.names[variant], materials);
        self.materials.into_iter().map(named).collect()
    }
}
