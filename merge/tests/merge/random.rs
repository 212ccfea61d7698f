//! Random scenes and edits. Every value that an edit writes is new, so a test can look for it afterwards.

use fastrand::Rng;
use glam::Vec3;
use maquette_assets::{AssetId, Material, Source};
use maquette_scene::components::{CharacterController, Foreign, MeshRenderer, PointLight, RigidBody};
use maquette_scene::{Anchor, EntityId, Grid, Place, Row, Scene, SceneRead, Subtrees, Transform, Uuid};

/// An edit that can be made to any scene that has its entities.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edit {
    pub kind: Kind,
    pub entity: Uuid,
    pub other: Uuid,
    pub number: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Rename,
    Position,
    Scale,
    Lock,
    Range,
    Intensity,
    UnknownField,
    UnknownComponent,
    NewMesh,
    Glow,
    Bumps,
    GridOrigin,
    GridRotation,
    AddChild,
    Refer,
    Body,
    Character,
    RemoveLight,
    Reparent,
    Reorder,
    Delete,
}
use Kind::*;

/// Edits that leave their number in the file, each in a field of its own.
pub const TRACEABLE: [Kind; 14] = [
    Rename,
    Position,
    Scale,
    Range,
    Intensity,
    UnknownField,
    UnknownComponent,
    NewMesh,
    Glow,
    Bumps,
    GridOrigin,
    GridRotation,
    AddChild,
    Refer,
];
pub const OTHERS: [Kind; 10] =
    [Lock, Body, Character, RemoveLight, Reparent, Reparent, Reorder, Reorder, Delete, Delete];
const MATERIAL: AssetId = AssetId::from_uuid(Uuid::from_u128(0xb << 124));

/// Entities that each have a light, an unknown component, and a mesh with a shared material.
pub fn scene(random: &mut Rng, size: usize) -> Scene {
    let (mut scene, mut ids) = (Scene::new(), vec![None; 3]);
    scene.assets_mut().insert(MATERIAL, "Paint", None, Material::default());
    for index in 0..size {
        let parent = random.choice(&ids).copied().flatten();
        let id = add(&mut scene, parent, Uuid::from_u128(random.u128(..)), &format!("Thing {index}"));
        scene.insert(id, PointLight::default()).unwrap();
        scene.insert(id, MeshRenderer::default().with_material(MATERIAL)).unwrap();
        set_unknown(&mut scene, id, "point_light.hum", "0".into());
        set_unknown(&mut scene, id, "quest", "(stage: 0, giver: None)".into());
        ids.push(Some(id));
    }
    scene
}

fn add(scene: &mut Scene, parent: Option<EntityId>, uuid: Uuid, name: &str) -> EntityId {
    let mut record = Subtrees::new();
    record.push(Row::with_uuid(uuid, name)).unwrap();
    record.set_anchors(|_| Anchor { parent: parent.map(|id| scene.uuid(id)), before: None });
    scene.restore(&record).unwrap()[0]
}

fn set_unknown(scene: &mut Scene, id: EntityId, path: &str, text: String) {
    let mut unknown = scene.get::<Foreign>(id).cloned().unwrap_or_default();
    unknown.entries.retain(|(known, _)| known != path);
    unknown.entries.push((path.to_owned(), text));
    scene.insert(id, unknown).unwrap();
}

impl Edit {
    pub fn random(random: &mut Rng, scene: &Scene, kinds: &[Kind]) -> Option<Self> {
        let all: Vec<Uuid> = scene.entities().map(|id| scene.uuid(id)).collect();
        let (entity, other) = (*random.choice(&all)?, *random.choice(&all)?);
        Some(Self { kind: *random.choice(kinds)?, entity, other, number: random.u32(1_000_000..9_000_000) })
    }

    /// Makes the edit, unless the scene's rules forbid it.
    pub fn apply(self, scene: &mut Scene) -> Option<()> {
        let (id, other, number) = (scene.find(self.entity)?, scene.find(self.other)?, self.number);
        let (value, transform, grid) = (number as f32, scene.transform(id), scene.grid());
        let mut material = scene.assets().material(MATERIAL).map(|material| Material::clone(material));
        let new_uuid = Uuid::from_u128(0xc << 124 | u128::from(number) << 64);
        let quest =
            scene.get::<Foreign>(id).and_then(|unknown| unknown.entries.iter().find(|(name, _)| name == "quest"));
        let quest = quest
            .and_then(|(_, text)| text.split_once(", "))
            .map(|(stage, giver)| (stage.to_owned(), giver.to_owned()));
        match self.kind {
            Rename => scene.set_name(id, &format!("Named {number}")).ok()?,
            Position => scene.set_transform(id, Transform { position: Vec3::X * value, ..transform }).ok()?,
            Scale => scene.set_transform(id, transform.with_scale(Vec3::splat(value))).ok()?,
            Lock => scene.set_flags(id, scene.flags(id).with_locked(true)).ok()?,
            Range => scene.update(id, |light: &mut PointLight| light.range = value).ok()?,
            Intensity => scene.update(id, |light: &mut PointLight| light.intensity = value).ok()?,
            UnknownField => set_unknown(scene, id, "point_light.hum", number.to_string()),
            UnknownComponent => set_unknown(scene, id, "quest", format!("(stage: {number}, {}", quest?.1)),
            Refer => set_unknown(scene, id, "quest", format!("{}, giver: ({number}, \"{}\"))", quest?.0, self.other)),
            NewMesh => {
                let mesh = AssetId::from_uuid(new_uuid);
                let path = maquette_scene::file::normalize(format!("/game/kit/{number}.glb").as_ref());
                scene.assets_mut().declare(mesh, Source::new(path, "mesh/Prop"));
                scene.update(id, |renderer: &mut MeshRenderer| renderer.mesh = mesh).ok()?;
            }
            Glow | Bumps => {
                let edited = material.as_mut()?;
                *if self.kind == Glow { &mut edited.emissive_strength } else { &mut edited.normal_scale } = value;
                scene.assets_mut().insert(MATERIAL, "Paint", None, material?);
            }
            GridOrigin => scene.set_grid(Grid::new(Vec3::X * value, grid.rotation)).ok()?,
            GridRotation => scene.set_grid(Grid::new(grid.origin, Vec3::Y * value)).ok()?,
            AddChild => _ = add(scene, Some(id), new_uuid, &format!("New {number}")),
            Body => scene.insert(id, RigidBody::default()).ok()?,
            Character => scene.insert(id, CharacterController::default()).ok()?,
            RemoveLight => _ = scene.remove::<PointLight>(id)?,
            Reparent => scene.reorder(id, Place::under(other)).ok()?,
            Reorder => {
                let siblings: Vec<_> =
                    std::iter::successors(scene.first_child(scene.parent(id)), |&id| scene.next_sibling(id)).collect();
                let before = siblings.get(number as usize % (siblings.len() + 1)).copied();
                scene.reorder(id, Place { parent: scene.parent(id), before }).ok()?;
            }
            Delete => scene.destroy(id).ok()?,
        }
        Some(())
    }
}

/// Makes up to `most` edits of any kind, and returns them.
pub fn edit_freely(random: &mut Rng, scene: &mut Scene, most: usize) -> Vec<Edit> {
    let edit = |_| {
        let kinds: &[Kind] = if random.bool() { &TRACEABLE } else { &OTHERS };
        Edit::random(random, scene, kinds).filter(|edit| edit.apply(scene).is_some())
    };
    (0..most).filter_map(edit).collect()
}
