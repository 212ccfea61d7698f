//! Skins and animations. Both name nodes by their keys, which outlast a change in the order of a file's nodes.

use std::collections::BTreeSet;

use glam::{Affine3A, Mat4};
use maquette_assets::{Channel, Clip, Interpolation, Joint, Property, Skin};

use super::buffers::GltfBuffers;
use super::codes::{INTERPOLATIONS, PROPERTIES};
use super::schema;
use crate::error::{At, Read, refuse};

pub fn read_skin(described: &schema::Skin, buffers: &GltfBuffers, node_keys: &[String]) -> Read<Skin> {
    let matrices = described.inverse_bind_matrices.map(|accessor| buffers.numbers(accessor, 16));
    let matrices = matrices.transpose().at("inverseBindMatrices")?;
    let count = described.joints.len();
    if let Some(given) = matrices.as_ref().map(|numbers| numbers.len() / 16).filter(|given| *given < count) {
        refuse!("it has {count} joints, but {given} inverse bind matrices");
    }
    let joint = |(index, &node)| {
        buffers.document.nodes.item("nodes", node).at_index("joints", index)?;
        let key = &node_keys[node.get()];
        buffers.budget.spend(key.len(), 1)?;
        let matrix = matrices.as_ref().map_or(Mat4::IDENTITY, |numbers| Mat4::from_cols_slice(&numbers[index * 16..]));
        Ok(Joint::new(key.clone(), Affine3A::from_mat4(matrix)))
    };
    Ok(Skin::new(described.joints.iter().enumerate().map(joint).collect::<Read<_>>()?))
}

pub fn read_clip(
    described: &schema::Animation,
    buffers: &GltfBuffers,
    node_keys: &[String],
    warn: &mut impl FnMut(&str),
) -> Read<Clip> {
    let mut clip = Clip::default();
    let mut taken = BTreeSet::new();
    for (index, channel) in described.channels.iter().enumerate() {
        let (Some(node), Some(property)) = (channel.target.node, PROPERTIES.meaning(channel.target.path.as_str()))
        else {
            warn("a channel that animates no node's translation, rotation, scale or weights was left out");
            continue;
        };
        let mut read = || {
            buffers.document.nodes.item("nodes", node)?;
            let key = &node_keys[node.get()];
            buffers.budget.spend(key.len(), 1)?;
            let keys = read_keys(described.samplers.item("samplers", channel.sampler)?, key, property, buffers)?;
            if keys.width() > 0 && taken.insert((node.get(), property)) {
                clip.channels.push(keys);
            }
            Ok(())
        };
        read().at_index("channels", index)?;
    }
    Ok(clip)
}

fn read_keys(
    sampler: &schema::AnimationSampler,
    node: &str,
    property: Property,
    buffers: &GltfBuffers,
) -> Read<Channel> {
    let interpolation = sampler.interpolation.as_deref().unwrap_or("LINEAR");
    let Some(interpolation) = INTERPOLATIONS.meaning(interpolation) else {
        refuse!("{interpolation:.20} is not an interpolation");
    };
    let times = buffers.numbers(sampler.input, 1).at("input")?;
    if let Some(key) = times.windows(2).position(|pair| pair[1] < pair[0]) {
        refuse!("time runs backwards after key {key}");
    }
    let width = match property {
        Property::Translation | Property::Scale => 3,
        Property::Rotation => 4,
        _ => 1,
    };
    let values = buffers.numbers(sampler.output, width).at("output")?;
    let (given, needed) =
        (values.len() / width, times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 });
    if if property == Property::Weights { !given.is_multiple_of(needed) } else { given != needed } {
        refuse!("its {} keys don't match its {given} values", times.len());
    }
    Ok(Channel::new(node, property, interpolation, times, values))
}
