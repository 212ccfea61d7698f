//! The mesh and the skin that each node shows. Nodes that share a mesh in the file share its asset.
//!
//! In FBX the materials belong to the node, and here to the mesh. So a node that shows a mesh in other materials gets a
//! copy, named after them: `Crate (Steel)`.

use std::rc::Rc;

use foldhash::HashMap;
use maquette_assets::{AssetId, Material, Mesh};

use super::material::{MaterialIds, material_name};
use super::mesh::{self, Geometry};
use super::tree::{NodeTree, artists_node, node_name};
use super::{Import, name_of, skin};
use crate::error::{At, Flaw, Read};

/// What a node draws.
#[derive(Clone)]
pub struct NodeShape {
    pub mesh: AssetId,
    /// With the place in the tree of each of its joints.
    pub skin: Option<(AssetId, Rc<[usize]>)>,
}

struct ShapeReader<'a, 'b> {
    import: &'b mut Import<'a>,
    tree: &'b NodeTree<'b>,
    materials: &'b MaterialIds,
    /// For the meshes that have vertex colours and no material, since the default one would darken them.
    white: Option<AssetId>,
}

/// Returns the shapes by their nodes' places in the tree.
pub fn add_all(import: &mut Import, tree: &NodeTree, materials: &MaterialIds) -> Read<HashMap<usize, NodeShape>> {
    // Each mesh with the nodes that show it, in the order of the tree.
    let (mut meshes, mut known) = (Vec::<(&ufbx::Mesh, Vec<usize>)>::new(), HashMap::default());
    for (place, node) in tree.nodes.iter().enumerate() {
        let Some(mesh) = &node.mesh else { continue };
        let index = *known.entry(mesh.element.typed_id).or_insert(meshes.len());
        if index == meshes.len() {
            meshes.push((mesh, Vec::new()));
        }
        meshes[index].1.push(place);
    }

    let mut reader = ShapeReader { import, tree, materials, white: None };
    let mut shapes = HashMap::default();
    for (index, (mesh, places)) in meshes.iter().enumerate() {
        reader.import.advance(0.7 + 0.2 * index as f32 / meshes.len() as f32)?;
        // A mesh without a name goes by that of a node that shows it: the least, since their order may change.
        let borrowed_name = places.iter().map(|&place| node_name(artists_node(tree.nodes[place]))).min();
        let name = name_of(&mesh.element).or(borrowed_name).unwrap_or("Mesh");
        shapes.extend(reader.add(mesh, name, places).at(format_args!("mesh {name}"))?);
    }
    Ok(shapes)
}

impl ShapeReader<'_, '_> {
    fn add(&mut self, mesh: &ufbx::Mesh, name: &str, places: &[usize]) -> Read<Vec<(usize, NodeShape)>> {
        let mut geometry = mesh::read(self.import, mesh)?;
        if geometry.data.parts.is_empty() {
            self.import.warn("a mesh with no faces was left out");
            return Ok(Vec::new());
        }
        let skin = skin::read(self.import, self.tree, mesh, places[0], &mut geometry)?;
        let skin = skin.map(|(skin, joints)| (self.import.add_asset(name, skin), Rc::from(joints)));

        let (mut shapes, mut copies) = (Vec::new(), HashMap::default());
        for &place in places {
            let node = self.tree.nodes[place];
            self.import.budget.spend(geometry.material_slots.len(), size_of::<AssetId>())?;
            let worn = Vec::from_iter(geometry.material_slots.iter().map(|&slot| node.materials.get(slot)));
            let ids = Vec::from_iter(worn.iter().map(|worn| worn.map(|worn| self.materials[&worn.element.typed_id])));
            if !copies.contains_key(&ids) {
                let mut name = name.to_owned();
                if !copies.is_empty() {
                    let names = Vec::from_iter(worn.iter().flatten().map(|material| material_name(material)));
                    name = format!("{name} ({})", names.join(", "));
                }
                let copy = self.in_materials(&geometry, &ids)?;
                copies.insert(ids.clone(), self.import.add_asset(&name, copy));
            }
            shapes.push((place, NodeShape { mesh: copies[&ids], skin: skin.clone() }));
        }
        Ok(shapes)
    }

    fn in_materials(&mut self, Geometry { data, .. }: &Geometry, materials: &[Option<AssetId>]) -> Read<Mesh> {
        /// A vertex with every attribute, and what each morph target adds to that.
        const VERTEX_BYTES: [usize; 2] = [80, 24];
        self.import.budget.spend(data.positions.len(), VERTEX_BYTES[0] + VERTEX_BYTES[1] * data.morph_targets.len())?;
        self.import.budget.spend(data.indices.len(), size_of::<u32>())?;
        let mut data = data.clone();
        for (part, &material) in data.parts.iter_mut().zip(materials) {
            part.material = material;
            if material.is_none() && !data.colors.is_empty() {
                let white = Material { base_color: [1.0; 4], ..Material::default() };
                part.material = Some(*self.white.get_or_insert_with(|| self.import.add_asset("Default", white)));
            }
        }
        Mesh::new(data).map_err(Flaw::new)
    }
}
