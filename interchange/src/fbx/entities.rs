//! Nodes into entities: one for each, below the model's root.

use foldhash::HashMap;
use maquette_scene::components::{Animation, Binding, MeshRenderer, Morph, Skeleton};
use maquette_scene::{EntityRef, Flags, Row, Uuid};

use super::clips::ModelClips;
use super::mesh::morph_channels;
use super::shapes::NodeShape;
use super::tree::{NodeTree, node_name};
use super::{Import, lights, numbers, properties};
use crate::InterchangeError;
use crate::error::Flaw;

pub fn add_all(
    import: &mut Import,
    tree: &NodeTree,
    shapes: &HashMap<usize, NodeShape>,
    clips: &ModelClips,
) -> Result<(), InterchangeError> {
    let path = import.reading.path();
    let blame = |flaw: Flaw| flaw.in_file(path);
    // Made first, since a skin may follow a node that comes after its mesh.
    let uuids = Vec::from_iter(tree.nodes.iter().map(|_| Uuid::new_v4()));
    let binding = |&place: &usize| Binding::new(tree.key_at(place), EntityRef(uuids[place]));

    let mut rows = Vec::with_capacity(tree.nodes.len());
    for (place, node) in tree.nodes.iter().enumerate() {
        import.advance(0.95).map_err(blame)?;
        let parent = node.parent.as_ref().and_then(|parent| tree.place_of(parent)).map(|parent| rows[parent]);
        let flags = Flags::DEFAULT.with_active(node.visible && !is_coarser_level(node));
        let entity = Row::with_uuid(uuids[place], node_name(node)).at(numbers::transform(&node.local_transform));
        let row = import.model.add_entity(entity.flagged(flags).under(parent))?;
        rows.push(row);

        if let Some(properties) = properties::of_node(import, node).map_err(blame)? {
            import.model.insert(row, properties)?;
        }
        if let Some(camera) = &node.camera {
            import.model.insert(row, lights::camera(camera, &import.scene.metadata))?;
        }
        if let Some(light) = &node.light {
            lights::add_light(import, row, light)?;
        }
        let (Some(shape), Some(mesh)) = (shapes.get(&place), &node.mesh) else { continue };
        import.model.insert(row, MeshRenderer::new(shape.mesh))?;
        let mut morph = Morph::default();
        morph.weights = morph_channels(mesh).map(|channel| channel.weight as f32).collect();
        if !morph.weights.is_empty() {
            import.model.insert(row, morph)?;
        }
        if let Some((skin, joints)) = &shape.skin {
            import.budget.spend(joints.len(), size_of::<Binding>() * 2).map_err(blame)?;
            let mut skeleton = Skeleton::default();
            skeleton.skin = Some(*skin);
            skeleton.joints = joints.iter().map(binding).collect();
            import.model.insert(row, skeleton)?;
        }
    }

    if let Some(&first) = clips.ids.first() {
        let mut animation = Animation::default();
        animation.clip = Some(first);
        animation.clips = clips.ids.clone();
        animation.targets = clips.targets.iter().map(binding).collect();
        import.model.insert(0, animation)?;
    }
    Ok(())
}

/// Whether a node is a level of detail other than the finest. The renderer makes its own.
fn is_coarser_level(node: &ufbx::Node) -> bool {
    let Some(group) = node.parent.as_ref().filter(|parent| parent.attrib_type == ufbx::ElementType::LodGroup) else {
        return false;
    };
    let is_level = |child: &ufbx::Node| !child.is_geometry_transform_helper && !child.is_scale_helper;
    let finest = (&group.children).into_iter().find(|child| is_level(child));
    is_level(node) && finest.is_some_and(|finest| finest.element.element_id != node.element.element_id)
}
