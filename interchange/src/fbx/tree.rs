//! The nodes in the order in which they become entities, with their names.

use super::name_of;
use crate::error::{Read, refuse};
use crate::{limits, model_nodes};

pub struct NodeTree<'a> {
    /// Depth first, without the file's own root.
    pub nodes: Vec<&'a ufbx::Node>,
    /// The place in `nodes` of each of the library's nodes.
    places: Vec<Option<usize>>,
    /// For each of `nodes`, a name that no other has, by which skins and clips refer to it.
    keys: Vec<String>,
}

impl<'a> NodeTree<'a> {
    pub fn of(scene: &'a ufbx::Scene) -> Read<Self> {
        if scene.nodes.len() > limits::ENTRIES {
            refuse!("it has more than the limit of {} nodes", limits::ENTRIES);
        }
        let (mut nodes, mut places) = (Vec::new(), vec![None; scene.nodes.len()]);
        let mut pending = Vec::from_iter(scene.root_node.children.iter().rev());
        while let Some(node) = pending.pop() {
            let place = &mut places[node.element.typed_id as usize];
            if place.is_none() {
                *place = Some(nodes.len());
                nodes.push(&**node);
                pending.extend(node.children.iter().rev());
            }
        }
        let keys = model_nodes::unique_keys(nodes.iter().map(|node| node_name(node)));
        Ok(Self { nodes, places, keys })
    }

    pub fn place_of(&self, node: &ufbx::Node) -> Option<usize> {
        self.places[node.element.typed_id as usize]
    }

    pub fn key_at(&self, place: usize) -> &str {
        &self.keys[place]
    }
}

pub fn node_name(node: &ufbx::Node) -> &str {
    // The library can name the nodes that it adds, but then no longer knows those words when it meets them in a file.
    if node.is_geometry_transform_helper {
        return "Geometry";
    }
    if node.is_scale_helper {
        return "Scale";
    }
    name_of(&node.element).unwrap_or(if node.mesh.is_some() { "Mesh" } else { "Node" })
}

/// The node as the artist knows it, for one that may have been added below that to hold its mesh.
pub fn artists_node(mut node: &ufbx::Node) -> &ufbx::Node {
    while let Some(parent) = node.parent.as_ref().filter(|_| node.is_geometry_transform_helper || node.is_scale_helper)
    {
        node = parent;
    }
    node
}
