//! Material variants: other sets of materials for a mesh's parts, each with a name.
//!
//! A mesh that shows a variant is an asset of its own, made when it is first asked for. So an entity chooses a variant
//! by naming that mesh, and whatever draws, saves or exports meshes needs to know no more.

use crate::{AssetId, Assets, MeshData, Source};

/// What the item of a mesh that shows a variant has before that variant's name.
const ITEM_MARK: &str = " [variant ";

/// A named choice of materials for some parts of a mesh.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MaterialVariant {
    /// The same in all the meshes of a model that it changes.
    pub name: String,
    /// The parts that it changes, by index, each with its material.
    pub materials: Vec<(usize, AssetId)>,
    /// While it is shown, what those parts had before. The nil id stands for none.
    replaced: Option<Vec<(usize, AssetId)>>,
}

impl MaterialVariant {
    /// A variant that is not shown.
    pub fn new(name: impl Into<String>, materials: Vec<(usize, AssetId)>) -> Self {
        Self { name: name.into(), materials, replaced: None }
    }

    /// Whether the mesh's parts have its materials.
    pub fn is_shown(&self) -> bool {
        self.replaced.is_some()
    }

    /// For importers: the plain mesh's item and the variant's name, from the item of a mesh that shows a variant.
    #[doc(hidden)]
    pub fn split_item(item: &str) -> Option<(&str, &str)> {
        item.strip_suffix(']')?.split_once(ITEM_MARK)
    }

    pub(crate) fn used(&self) -> impl Iterator<Item = AssetId> {
        self.materials
            .iter()
            .chain(self.replaced.iter().flatten())
            .map(|&(_, material)| material)
            .filter(|id| !id.is_nil())
    }

    pub(crate) fn used_mut(&mut self) -> impl Iterator<Item = &mut AssetId> {
        let pairs = self.materials.iter_mut().chain(self.replaced.iter_mut().flatten());
        pairs.map(|(_, material)| material).filter(|id| !id.is_nil())
    }
}

impl MeshData {
    /// Gives the parts the materials of the variant with this name, or else their own.
    pub(crate) fn show_variant(&mut self, name: Option<&str>) {
        for variant in &mut self.variants {
            // Backwards, so that a part which was changed twice ends with what it had first.
            for (part, own) in variant.replaced.take().into_iter().flatten().rev() {
                self.parts[part].material = Some(own).filter(|own| !own.is_nil());
            }
        }
        let Some(variant) = self.variants.iter_mut().find(|variant| Some(&*variant.name) == name) else { return };
        let mut replaced = Vec::new();
        for &(index, material) in &variant.materials {
            if let Some(part) = self.parts.get_mut(index) {
                replaced.push((index, part.material.replace(material).unwrap_or(AssetId::NIL)));
            }
        }
        variant.replaced = Some(replaced);
    }
}

impl Assets {
    /// The mesh that is `mesh` with the materials of the variant called `name`, or with its own if it has no such
    /// variant. It is added if need be, so hold it before the next [`collect`](Self::collect).
    ///
    /// `None` for a mesh that has no variants, or is from no file.
    pub fn mesh_in_variant(&mut self, mesh: AssetId, name: Option<&str>) -> Option<AssetId> {
        let (present, source) = (self.mesh(mesh)?, self.source(mesh)?);
        if present.variants.is_empty() {
            return None;
        }
        let name = name.filter(|name| present.variants.iter().any(|variant| variant.name == *name));
        let plain = MaterialVariant::split_item(&source.item).map_or(&*source.item, |(plain, _)| plain);
        let item = name.map_or_else(|| plain.to_owned(), |name| format!("{plain}{ITEM_MARK}{name}]"));
        let source = Source::new(&source.path, item);

        // Made from the mesh's id, so that two branches which make the same choice agree.
        let id = self.id_preferring(&source, AssetId::of_item(&mesh.to_string(), &source.item));
        if self.mesh(id).is_none() {
            let chosen = present.in_variant(name);
            let (title, notes) = (self.name(mesh)?.to_owned(), self.notes(mesh).cloned());
            self.insert(id, title, Some(source), chosen);
            self.set_notes(id, notes.map(Into::into));
        }
        Some(id)
    }
}
