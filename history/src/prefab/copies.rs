//! Finds the plain copies of models in a scene, and turns them into instances that look the same.
//!
//! A copy carries no mark of where it came from, so it is known by its meshes. An entity that draws one of the model's
//! meshes points to a root as many levels above it as the model has. From there the two trees are paired, level by
//! level. Whatever then differs is written to the new members as any edit is, which makes it an override.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use maquette_assets::AssetId;
use maquette_scene::components::{Foreign, MeshRenderer};
use maquette_scene::prefab::{Link, MemberKey};
use maquette_scene::{Anchor, ComponentValue, EntityId, Place, Scene, SceneRead, Transform, Uuid};

use super::Result;
use super::make::retargeted_components;
use crate::edit::Edit;
use crate::operation::label;
use crate::step::Property;

pub(crate) fn link_copies(edit: &mut Edit<'_>, prefabs: &[AssetId]) -> Result {
    let copies = find_copies(edit.scene, prefabs)?;
    // All the new UUIDs are known first, so that a skeleton's joints come out as the model has them, with no override.
    let mut new_uuids = HashMap::default();
    for copy in &copies {
        for (id, key) in &copy.nodes {
            new_uuids.insert(edit.scene.uuid(*id), key.uuid_in(edit.scene.uuid(copy.root)));
        }
    }
    let renamed = |old: Uuid| new_uuids.get(&old).copied().filter(|&new| new != old);
    for copy in &copies {
        link_copy(edit, copy, &renamed)?;
    }
    for (id, value) in retargeted_components(edit.scene, renamed) {
        edit.set(id, Property::Component(value.name(), Some(value)))?;
    }

    let roots = Vec::from_iter(copies.iter().map(|copy| copy.root));
    label(edit, "Link", &roots);
    edit.done.outcome.created = roots.iter().map(|&root| edit.scene.uuid(root)).collect();
    Ok(())
}

/// Plain entities that came from a model.
struct PlainCopy {
    prefab: AssetId,
    root: EntityId,
    /// Each with the key of its node, parents first. The root is among them.
    nodes: Vec<(EntityId, MemberKey)>,
    /// The nodes that it has lost.
    missing: Vec<MemberKey>,
}

/// A model's entities, as the only instance in a scene of their own.
struct Original {
    prefab: AssetId,
    scene: Scene,
    root: EntityId,
    mesh_count: usize,
}

fn mesh_of(scene: &Scene, id: EntityId) -> Option<AssetId> {
    Some(scene.get::<MeshRenderer>(id)?.mesh)
}

/// Unknown components could not be saved as overrides, so what has them stays as it is.
fn can_be_linked(scene: &Scene, id: EntityId) -> bool {
    scene.instance_of(id).is_none() && !scene.has::<Foreign>(id)
}

/// A copy that was unpacked has the UUIDs of its members still. Those that have left it would stand for them.
fn has_free_uuids(level: &Scene, copy: &PlainCopy) -> bool {
    let paired = HashSet::from_iter(copy.nodes.iter().map(|(id, _)| *id));
    let keys = copy.nodes.iter().map(|(_, key)| key).chain(&copy.missing);
    keys.filter_map(|key| level.find(key.uuid_in(level.uuid(copy.root)))).all(|holder| paired.contains(&holder))
}

fn find_copies(level: &Scene, prefabs: &[AssetId]) -> Result<Vec<PlainCopy>> {
    let mut originals = Vec::new();
    // For each mesh: which originals draw it, and how far below their roots.
    let mut uses = HashMap::<AssetId, Vec<(usize, usize)>>::default();
    for &prefab in prefabs {
        let Some(data) = level.assets().prefab(prefab) else { continue };
        let mut scene = Scene::with_registry(Arc::clone(level.registry()));
        scene.assets_mut().insert(prefab, "", None, Arc::clone(data));
        let root = scene.instantiate(prefab, Place::ROOT, Transform::IDENTITY)?;
        let mut mesh_count = 0;
        for id in scene.descendants(root) {
            let Some(mesh) = mesh_of(&scene, id) else { continue };
            let place = (originals.len(), scene.ancestors(id).count());
            let places = uses.entry(mesh).or_default();
            if !places.contains(&place) {
                places.push(place);
            }
            mesh_count += 1;
        }
        originals.push(Original { prefab, scene, root, mesh_count });
    }

    let mut copies = Vec::new();
    let mut tried = HashSet::default();
    let mut claimed = HashSet::default();
    for id in level.entities().filter(|&id| can_be_linked(level, id)) {
        for &(index, depth) in mesh_of(level, id).and_then(|mesh| uses.get(&mesh)).into_iter().flatten() {
            let Some(root) = level.ancestors(id).nth(depth - 1) else { continue };
            if claimed.contains(&id) || claimed.contains(&root) || !tried.insert((root, index)) {
                continue;
            }
            let copy = originals[index].pair_with(level, root, &claimed);
            if can_be_linked(level, root) && originals[index].is_source_of(level, &copy) && has_free_uuids(level, &copy)
            {
                claimed.extend(copy.nodes.iter().map(|(node, _)| *node));
                copies.push(copy);
            }
        }
    }
    Ok(copies)
}

impl Original {
    fn key(&self, node: EntityId) -> MemberKey {
        self.scene.member_key(node).expect("the scene holds one instance and nothing else")
    }

    fn pair_with(&self, level: &Scene, root: EntityId, claimed: &HashSet<EntityId>) -> PlainCopy {
        let mut copy = PlainCopy { prefab: self.prefab, root, nodes: Vec::new(), missing: Vec::new() };
        let mut pairs = VecDeque::from([(self.root, root)]);
        while let Some((node, entity)) = pairs.pop_front() {
            copy.nodes.push((entity, self.key(node)));
            let mut nodes = Vec::from_iter(self.scene.children(node));
            if nodes.is_empty() {
                continue;
            }
            let is_free = |id: &EntityId| can_be_linked(level, *id) && !claimed.contains(id);
            let mut entities = Vec::from_iter(level.children(entity).filter(is_free));
            for clue in Clue::BEST_FIRST {
                pairs.extend(clue.pair(&self.scene, &mut nodes, level, &mut entities));
            }
            copy.missing.extend(nodes.into_iter().map(|node| self.key(node)));
        }
        copy
    }

    /// Tells a copy from a room into which the designer has moved some of a model's nodes.
    fn is_source_of(&self, level: &Scene, copy: &PlainCopy) -> bool {
        if level.name(copy.root).starts_with(self.scene.name(self.root)) {
            return true;
        }
        let paired = HashSet::from_iter(copy.nodes.iter().map(|(id, _)| *id));
        let draws_a_model = |id| mesh_of(level, id).is_some_and(|mesh| level.assets().source(mesh).is_some());
        let mesh_count = paired.iter().filter(|&&id| draws_a_model(id)).count();
        let has_other_models = level.descendants(copy.root).any(|id| !paired.contains(&id) && draws_a_model(id));
        mesh_count * 2 >= self.mesh_count && !has_other_models
    }
}

/// What a node and an entity can have in common.
#[derive(Clone, Copy)]
enum Clue {
    NameAndMesh,
    Mesh,
    Name,
}

impl Clue {
    const BEST_FIRST: [Self; 3] = [Self::NameAndMesh, Self::Mesh, Self::Name];

    fn of(self, scene: &Scene, id: EntityId) -> Option<(&str, Option<AssetId>)> {
        match self {
            Self::NameAndMesh => Some((scene.name(id), mesh_of(scene, id))),
            Self::Mesh => Some(("", Some(mesh_of(scene, id)?))),
            Self::Name => Some((scene.name(id), None)),
        }
    }

    /// Takes the pairs that it finds out of both lists. Twins are paired in their order.
    fn pair(
        self,
        model: &Scene,
        nodes: &mut Vec<EntityId>,
        level: &Scene,
        entities: &mut Vec<EntityId>,
    ) -> Vec<(EntityId, EntityId)> {
        let mut waiting = HashMap::<_, VecDeque<EntityId>>::default();
        for &entity in &*entities {
            if let Some(value) = self.of(level, entity) {
                waiting.entry(value).or_default().push_back(entity);
            }
        }
        let mut pairs = Vec::new();
        for node in std::mem::take(nodes) {
            match self.of(model, node).and_then(|value| waiting.get_mut(&value)?.pop_front()) {
                Some(entity) => pairs.push((node, entity)),
                None => nodes.push(node),
            }
        }
        let taken = HashSet::from_iter(pairs.iter().map(|&(_, entity)| entity));
        entities.retain(|entity| !taken.contains(entity));
        pairs
    }
}

fn link_copy(edit: &mut Edit<'_>, copy: &PlainCopy, renamed: &impl Fn(Uuid) -> Option<Uuid>) -> Result {
    let PlainCopy { prefab, root, nodes, missing } = copy;
    let components_of = |scene: &Scene, id| {
        let mut components = Vec::from_iter(scene.components(id));
        for value in &mut components {
            value.patch_entities(renamed);
        }
        components
    };

    let under = |scene: &Scene, parent| Property::Place(Anchor { parent: Some(scene.uuid(parent)), before: None });

    // The old nodes go first, since they may have the members' UUIDs. What was added to them waits below the root.
    let old_nodes = Vec::from_iter(nodes[1..].iter().map(|(id, _)| *id));
    let is_old = HashSet::from_iter(old_nodes.iter().copied());
    let mut inheritances = Vec::new();
    for (old, key) in &nodes[1..] {
        let scene = &*edit.scene;
        let own_fields = [
            Property::Name(scene.name(*old).to_owned()),
            Property::Transform(scene.transform(*old)),
            Property::Flags(scene.flags(*old)),
        ];
        let components = components_of(scene, *old);
        let added = Vec::from_iter(scene.children(*old).filter(|child| !is_old.contains(child)));
        for &child in &added {
            edit.set(child, under(edit.scene, *root))?;
        }
        inheritances.push((key, own_fields, components, added));
    }
    edit.remove(&old_nodes)?;

    // The root loses its components to the link.
    let root_components = components_of(edit.scene, *root);
    edit.set(*root, Property::Link(Some(Arc::new(Link::new(*prefab)))))?;
    set_components(edit, *root, root_components)?;

    for (key, own_fields, components, added) in inheritances {
        let member = edit.scene.member(*root, key).expect("the key is one of this prefab's, and its UUID is free");
        for field in own_fields {
            edit.set(member, field)?;
        }
        set_components(edit, member, components)?;
        for child in added {
            edit.set(child, under(edit.scene, member))?;
        }
    }
    let deleted = Vec::from_iter(missing.iter().filter_map(|key| edit.scene.member(*root, key)));
    if !deleted.is_empty() {
        edit.remove(&deleted)?;
    }
    Ok(())
}

/// Gives an entity just these components.
fn set_components(edit: &mut Edit<'_>, id: EntityId, components: Vec<ComponentValue>) -> Result {
    for name in Vec::from_iter(edit.scene.component_types(id).map(|kind| kind.name())) {
        if components.iter().all(|value| value.name() != name) {
            edit.set(id, Property::Component(name, None))?;
        }
    }
    for value in components {
        edit.set(id, Property::Component(value.name(), Some(value)))?;
    }
    Ok(())
}
