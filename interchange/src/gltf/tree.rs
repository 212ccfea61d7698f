//! The node hierarchy: checked to be a forest, and put in the order in which its nodes become entities.

use super::schema::Document;
use crate::error::{At, Flaw, Read, refuse};
use crate::model_nodes;

pub struct Tree {
    /// The nodes to import, depth first.
    pub order: Vec<usize>,
    pub parents: Vec<Option<usize>>,
    /// For each node, a name that no other has. Empty if there are no skins or clips to use them.
    pub keys: Vec<String>,
}

impl Tree {
    pub fn new(document: &Document, warnings: &mut Vec<String>) -> Read<Self> {
        let parents = parents(document)?;
        let roots: Vec<_> = (0..parents.len()).filter(|&node| parents[node].is_none()).collect();
        let mut walk = Walk { document, order: Vec::new(), seen: vec![false; parents.len()] };
        for &root in &roots {
            walk.add(root);
        }
        if let Some(stray) = walk.seen.iter().position(|seen| !seen) {
            return Err(Flaw::cycle("nodes", &parents, stray));
        }
        let order = if document.scenes.is_empty() { walk.order } else { default_scene(walk, &parents)? };
        if document.scenes.len() > 1 {
            warnings.push(format!("the file has {} scenes; only the default one was read", document.scenes.len()));
        }
        let keys =
            if document.skins.is_empty() && document.animations.is_empty() { Vec::new() } else { keys(document) };
        Ok(Self { order, parents, keys })
    }
}

fn parents(document: &Document) -> Read<Vec<Option<usize>>> {
    let mut parents = vec![None; document.nodes.len()];
    for (index, node) in document.nodes.iter().enumerate() {
        let adopt = |&child| {
            document.nodes.item("nodes", child)?;
            if let Some(other) = parents[child.get()].replace(index).filter(|other| *other != index) {
                refuse!(
                    "node {} is a child of node {other} too: a node has one parent, and is on no cycle",
                    child.get()
                );
            }
            Ok(())
        };
        node.children.iter().try_for_each(adopt).at_index("nodes", index)?;
    }
    Ok(parents)
}

struct Walk<'a> {
    document: &'a Document,
    order: Vec<usize>,
    seen: Vec<bool>,
}

impl Walk<'_> {
    fn add(&mut self, root: usize) {
        let mut stack = vec![root];
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut self.seen[node], true) {
                self.order.push(node);
                stack.extend(self.document.nodes[node].children.iter().rev().map(|child| child.get()));
            }
        }
    }
}

/// The default scene's nodes, given a walk of them all.
fn default_scene(all: Walk, parents: &[Option<usize>]) -> Read<Vec<usize>> {
    let document = all.document;
    let index = document.scene.unwrap_or_default();
    let listed = &document.scenes.item("scenes", index).at("scene")?.nodes;
    listed.iter().try_for_each(|&node| document.nodes.item("nodes", node).map(drop)).at_index("scenes", index.get())?;

    // Some exporters list children beside their parents, or leave a skeleton out of the scene.
    let mut inside = vec![false; parents.len()];
    let mut root_of: Vec<_> = (0..parents.len()).collect();
    for node in listed.iter() {
        inside[node.get()] = true;
    }
    for (node, parent) in all.order.iter().filter_map(|&node| Some((node, parents[node]?))) {
        inside[node] |= inside[parent];
        root_of[node] = root_of[parent];
    }
    let mut walk = Walk { document, order: Vec::new(), seen: vec![false; parents.len()] };
    let is_top = |node: &usize| parents[*node].is_none_or(|parent| !inside[parent]);
    for node in listed.iter().map(|node| node.get()).filter(is_top) {
        walk.add(node);
    }

    let skins: std::collections::BTreeSet<_> =
        walk.order.iter().filter_map(|&node| Some(document.nodes[node].skin?.get())).collect();
    let joints = skins.into_iter().filter_map(|skin| document.skins.get(skin)).flat_map(|skin| skin.joints.iter());
    for joint in joints.map(|joint| joint.get()).filter(|&joint| inside.get(joint) == Some(&false)) {
        walk.add(root_of[joint]);
    }
    Ok(walk.order)
}

fn keys(document: &Document) -> Vec<String> {
    model_nodes::unique_keys(document.nodes.iter().map(|node| node.name.as_deref().unwrap_or_default()))
}
