//! Skins: which joints a mesh follows, and how much each vertex follows each.

use glam::{Affine3A, Vec4};
use maquette_assets::{Joint, Skin};

use super::Import;
use super::mesh::Geometry;
use super::numbers::affine;
use super::tree::NodeTree;
use crate::error::{Read, refuse, require_finite};

/// Gives the vertices their joints and weights. Returns the skin, and the place in the tree of each of its joints.
/// `own_place` is that of a node which shows the mesh.
pub fn read(
    import: &mut Import,
    tree: &NodeTree,
    mesh: &ufbx::Mesh,
    own_place: usize,
    geometry: &mut Geometry,
) -> Read<Option<(Skin, Vec<usize>)>> {
    let Some(deformer) = mesh.skin_deformers.first().filter(|deformer| !deformer.clusters.is_empty()) else {
        return Ok(None);
    };
    if mesh.skin_deformers.len() > 1 {
        import.warn("of several skins on one mesh, only the first is read");
    }
    if matches!(deformer.skinning_method, ufbx::SkinningMethod::DualQuaternion | ufbx::SkinningMethod::BlendedDqLinear)
    {
        import.warn("skins that blend by dual quaternions blend linearly here");
    }
    let Ok(own_joint) = u16::try_from(deformer.clusters.len()) else {
        refuse!("its skin has more than the limit of {} joints", u16::MAX);
    };

    let (mut joints, mut places) = (Vec::new(), Vec::new());
    let mut add_joint = |place: usize, joint_from_mesh: Affine3A| {
        import.budget.spend(tree.key_at(place).len() + size_of::<Joint>(), 1)?;
        require_finite("its bind pose", &joint_from_mesh.to_cols_array())?;
        joints.push(Joint::new(tree.key_at(place), joint_from_mesh));
        places.push(place);
        Read::Ok(())
    };
    for cluster in &deformer.clusters {
        match cluster.bone_node.as_ref().and_then(|bone| tree.place_of(bone)) {
            Some(place) => add_joint(place, affine(&cluster.geometry_to_bone))?,
            None => add_joint(own_place, Affine3A::IDENTITY)?,
        }
    }

    let (mut has_loose_vertices, mut has_lost_joints) = (false, false);
    for &point in &geometry.points {
        // The library has sorted them, strongest first.
        let given = deformer.vertices.get(point as usize).map_or(&[][..], |vertex| {
            &(*deformer.weights)[vertex.weight_begin as usize..][..vertex.num_weights as usize]
        });
        has_lost_joints |= given.len() > 4;
        let (mut joints, mut weights) = ([0; 4], Vec4::ZERO);
        for (at, influence) in given.iter().take(4).filter(|influence| influence.weight as f32 > 0.0).enumerate() {
            joints[at] = influence.cluster_index as u16;
            weights[at] = influence.weight as f32;
        }
        // A vertex that follows no joint stays with the mesh's node, which becomes one more joint.
        if weights == Vec4::ZERO {
            has_loose_vertices = true;
            joints[0] = own_joint;
            weights = Vec4::X;
        }
        geometry.data.joints.push(joints);
        geometry.data.weights.push(weights / weights.element_sum());
    }
    if has_loose_vertices {
        add_joint(own_place, Affine3A::IDENTITY)?;
    }
    if has_lost_joints {
        import.warn("some vertices follow more than four joints; the four strongest were kept");
    }
    Ok(Some((Skin::new(joints), places)))
}
