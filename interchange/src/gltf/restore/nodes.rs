//! The records of a file's nodes. They are read before any entity is made, since those refer to each other by UUID.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use glam::{Quat, Vec3};
use maquette_scene::components::Animation;
use maquette_scene::file::{LoneEntity, LoneEntityReader};
use maquette_scene::{Registry, Uuid};

use super::assets::RecordedAssets;
use crate::error::{Read, advance};
use crate::gltf::record::{self, NodeRecord};
use crate::gltf::schema::{Document, Node};
use crate::gltf::tree::Tree;
use crate::{Progress, parallel};

/// Enough to be worth a thread, and for a reader to meet again the components that neighbours share.
const NODES_PER_BATCH: usize = 256;

pub struct RecordedEntity {
    pub entity: LoneEntity,
    pub is_undrawn: bool,
}

/// What one node's record says.
enum Parsed {
    NoRecord,
    Entity(RecordedEntity),
    Part,
    /// With the cause.
    Damaged(String),
}

#[derive(Default)]
pub struct NodeRecords {
    entities: HashMap<usize, RecordedEntity>,
    /// The node that has each UUID. A node that was duplicated in another program has its original's record.
    owners: HashMap<Uuid, usize>,
    parts: HashSet<usize>,
    /// The first node that had an animation.
    first_player: Option<usize>,
}

impl NodeRecords {
    pub fn read(
        document: &Document,
        tree: &Tree,
        assets: &RecordedAssets,
        registry: &Registry,
        progress: &Progress,
        warnings: &mut BTreeSet<String>,
    ) -> Read<Self> {
        let batches = Vec::from_iter(tree.order.chunks(NODES_PER_BATCH));
        let parsed_batches = parallel::try_map_on(parallel::threads_for(batches.len()), &batches, |_, batch| {
            advance(progress, 0.92)?;
            let mut reader = LoneEntityReader::new(registry);
            let parsed = batch.iter().map(|&index| parse(&document.nodes[index], assets, &mut reader));
            parsed.collect::<Read<Vec<_>>>()
        })?;

        let mut records = Self::default();
        for (&index, parsed) in tree.order.iter().zip(parsed_batches.into_iter().flatten()) {
            match parsed {
                Parsed::NoRecord => {}
                Parsed::Entity(recorded) => records.add(document, index, recorded),
                Parsed::Part => {
                    let has_owner = tree.parents[index].is_some_and(|parent| records.entities.contains_key(&parent));
                    if has_owner && is_still_a_part(&document.nodes[index]) {
                        records.parts.insert(index);
                    }
                }
                Parsed::Damaged(cause) => {
                    let text = format!("nodes[{index}] comes without its UUID and components: {cause:.200}");
                    super::warn(warnings, text);
                }
            }
        }
        Ok(records)
    }

    fn add(&mut self, document: &Document, index: usize, recorded: RecordedEntity) {
        // Among duplicates, the original is the first that still has its name.
        let has_old_name = |node: usize| document.nodes[node].name.as_ref() == Some(&recorded.entity.name);
        let owner = self.owners.entry(recorded.entity.uuid).or_insert(index);
        if has_old_name(index) && !has_old_name(*owner) {
            *owner = index;
        }
        if super::find::<Animation>(&recorded.entity.components).is_some() {
            self.first_player.get_or_insert(index);
        }
        self.entities.insert(index, recorded);
    }

    pub fn is_empty(&self) -> bool {
        self.entities.is_empty()
    }

    /// Whether a node is no entity, but was only written to hold a part of its parent.
    pub fn is_part_of_parent(&self, node: usize) -> bool {
        self.parts.contains(&node)
    }

    pub fn uuid(&self, node: usize) -> Option<Uuid> {
        Some(self.entities.get(&node)?.entity.uuid).filter(|uuid| self.owners[uuid] == node && !uuid.is_nil())
    }

    pub fn take(&mut self, node: usize) -> Option<RecordedEntity> {
        self.entities.remove(&node)
    }

    /// Takes away the animation, if only one node had any.
    pub fn take_only_animation(&mut self) -> Option<Animation> {
        let animation_of = |recorded: &RecordedEntity| super::find::<Animation>(&recorded.entity.components).cloned();
        if self.entities.values().filter_map(animation_of).count() != 1 {
            return None;
        }
        let player = self.entities.get_mut(&self.first_player.take()?)?;
        let animation = animation_of(player);
        super::remove::<Animation>(&mut player.entity.components);
        animation
    }

    /// The file's clips, by the node that plays them. Blender drops a clip's record, and then it goes to the nearest
    /// player above what it moves. Failing that it goes to the first player, or else to `None`.
    pub fn clips_by_player(
        &self,
        document: &Document,
        tree: &Tree,
        assets: &RecordedAssets,
        clips: &[usize],
    ) -> HashMap<Option<usize>, Vec<usize>> {
        let plays = |node: &usize| {
            self.entities.get(node).is_some_and(|it| super::find::<Animation>(&it.entity.components).is_some())
        };
        let mut nearest = HashMap::default();
        for &node in tree.order.iter().filter(|_| self.first_player.is_some()) {
            let above = tree.parents[node].and_then(|parent| nearest.get(&parent).copied());
            nearest.extend(Some(node).filter(plays).or(above).map(|player| (node, player)));
        }

        let mut by_player = HashMap::<_, Vec<_>>::default();
        for (&clip, described) in clips.iter().zip(document.animations.iter()) {
            let named = assets.player_of(clip).and_then(|uuid| self.owners.get(&uuid).copied()).filter(plays);
            let mut moved = described.channels.iter().filter_map(|channel| channel.target.node);
            let player = named.or_else(|| moved.find_map(|node| nearest.get(&node.get()).copied()));
            by_player.entry(player.or(self.first_player)).or_default().push(clip);
        }
        by_player
    }
}

/// False if somebody has made something of it: given it more to hold, or moved its light.
fn is_still_a_part(node: &Node) -> bool {
    let is_in_place = node.matrix.is_none()
        && node.translation.is_none_or(|moved| Vec3::from(moved).length() < 1e-5)
        && node.rotation.is_none_or(|turn| Quat::from_array(turn).xyz().length() < 1e-5);
    node.children.is_empty() && node.mesh.is_none() && node.camera.is_none() && (node.light().is_none() || is_in_place)
}

fn parse(node: &Node, assets: &RecordedAssets, reader: &mut LoneEntityReader<'_>) -> Read<Parsed> {
    let (text, is_undrawn) = match record::find(node.extras.as_deref()) {
        None => return Ok(Parsed::NoRecord),
        Some(NodeRecord::PartOf(_)) => return Ok(Parsed::Part),
        Some(NodeRecord::Entity(text)) => (text, false),
        Some(NodeRecord::Undrawn(text)) => (text, true),
    };
    let mut entity = match reader.read(&assets.rename_in(&text)) {
        Ok(entity) => entity,
        Err(cause) => return Ok(Parsed::Damaged(cause)),
    };
    for value in &mut entity.components {
        assets.follow_edits(value)?;
    }
    Ok(Parsed::Entity(RecordedEntity { entity, is_undrawn }))
}
