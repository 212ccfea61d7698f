//! A map's entities and brushes as a tree of ours.
//!
//! The file is flat. TrenchBroom writes a group or a layer as a `func_group` with an id, which its members name.

use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;
use glam::{DVec3, Vec3};
use maquette_scene::components::{Brush, Layer, Properties};
use maquette_scene::{ComponentValue, Flags, Row, SceneError, Subtrees, Transform, sanitize_name, validate_name};

use super::keys::NumberKeys;
use super::lights::{self, Light};
use super::materials::{Materials, TextureRole};
use super::parse::{MapBrush, MapEntity, MapFile, Remarks};
use super::solid::solid_of;
use super::space::{MapSpace, rotation_of};
use crate::error::{At, Flaw, Read, advance};
use crate::file_name::stem;
use crate::{Reading, parallel};

const BRUSHES_WORTH_A_THREAD: usize = 256;

/// A pivot that we choose is on a grid of this many metres, so that what is below it keeps round numbers.
const PIVOT_GRID: f32 = 0.25;

/// What an entity of the map is to TrenchBroom.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    World,
    Layer,
    Group,
    Plain,
}

impl Standing {
    fn of(entity: &MapEntity<'_>) -> Self {
        match (entity.class(), entity.get("_tb_type")) {
            ("worldspawn", _) => Self::World,
            (_, Some("_tb_layer")) => Self::Layer,
            (_, Some("_tb_group")) => Self::Group,
            _ => Self::Plain,
        }
    }
}

/// A brush that has been made, in the map's root's space.
struct MadeBrush {
    number: usize,
    position: Vec3,
    bounds: [Vec3; 2],
    is_pivot: bool,
    component: ComponentValue,
}

/// Row 0 is the root, which is named after the file.
pub fn arrange(
    map: &MapFile<'_>,
    materials: &Materials<'_>,
    space: MapSpace,
    reading: &Reading,
    remarks: &mut Remarks,
) -> Read<Subtrees> {
    let brushes = make_brushes(map, materials, space, reading, remarks)?;
    let order = tree_order(map, remarks);
    let pivots = pivots(map, &order, &brushes, space);
    let targets = map.entities.iter().filter_map(|entity| Some((entity.get("targetname")?, space.origin_of(entity)?)));
    let mut tree = MapTree { rows: Subtrees::new(), space, targets: targets.collect(), remarks };
    tree.rows.push(Row::new(&sanitize_name(&stem(reading.path()), "Map")))?;

    let mut rows = vec![0; map.entities.len()];
    for &(index, parent) in &order {
        let entity = &map.entities[index];
        let above = parent.map_or((0, Vec3::ZERO), |parent| (rows[parent], pivots[parent]));
        let row = tree.add(entity, above, pivots[index], &brushes[index]).map_err(Flaw::from);
        rows[index] = row.at(format_args!("line {}", entity.line))?;
    }
    Ok(tree.rows)
}

/// The sound brushes of each entity. This is most of the work, and is shared among the cores.
fn make_brushes(
    map: &MapFile<'_>,
    materials: &Materials<'_>,
    space: MapSpace,
    reading: &Reading,
    remarks: &mut Remarks,
) -> Read<Vec<Vec<MadeBrush>>> {
    let mut all = Vec::new();
    for (index, entity) in map.entities.iter().enumerate() {
        // Such an entity's brushes are not in the way in the game.
        let is_ghost = entity.class().starts_with("trigger_") || entity.class().contains("illusionary");
        all.extend(entity.brushes.iter().map(|brush| (index, is_ghost, brush)));
    }
    let done = AtomicUsize::new(0);
    let threads = parallel::threads_for(all.len() / BRUSHES_WORTH_A_THREAD);
    let made = parallel::try_map_on(threads, &all, |_, &(_, is_ghost, brush)| {
        advance(reading.progress(), 0.5 + 0.4 * done.fetch_add(1, Ordering::Relaxed) as f32 / all.len() as f32)?;
        Ok::<_, Flaw>(make_brush(brush, is_ghost, materials, space))
    })?;

    let mut brushes: Vec<Vec<MadeBrush>> = map.entities.iter().map(|_| Vec::new()).collect();
    for (&(index, _, brush), made) in all.iter().zip(made) {
        match made {
            Ok(made) => brushes[index].push(made),
            Err(cause) => remarks.note(brush.line, format_args!("a brush was left out: {cause}")),
        }
    }
    Ok(brushes)
}

fn make_brush(
    brush: &MapBrush<'_>,
    is_ghost: bool,
    materials: &Materials<'_>,
    space: MapSpace,
) -> Result<MadeBrush, String> {
    let solid = solid_of(brush, materials, space).map_err(|error| error.to_string())?;
    let bounds = solid.bounds().map(DVec3::as_vec3);
    // A skipped face says nothing of what the brush is.
    let mut roles = brush.faces.iter().map(|face| TextureRole::of(face.texture));
    let role = roles.find(|&role| role != TextureRole::Skip).unwrap_or(TextureRole::Clip);

    let (transform, mut component) = Brush::placed(solid);
    component.collides = !is_ghost && matches!(role, TextureRole::Wall | TextureRole::Sky | TextureRole::Clip);
    Ok(MadeBrush {
        number: brush.number,
        position: transform.position,
        bounds,
        is_pivot: role == TextureRole::Origin,
        component: ComponentValue::new(component).map_err(|error| error.to_string())?,
    })
}

/// Each entity with its group or layer, depth first, and otherwise in the order of the file.
fn tree_order(map: &MapFile<'_>, remarks: &mut Remarks) -> Vec<(usize, Option<usize>)> {
    let mut containers = HashMap::default();
    for (index, entity) in map.entities.iter().enumerate() {
        if let (Some(kind), Some(id)) = (entity.get("_tb_type"), entity.get("_tb_id")) {
            containers.entry((kind, id)).or_insert(index);
        }
    }
    let mut children = vec![Vec::new(); map.entities.len()];
    let mut tops = Vec::new();
    for (index, entity) in map.entities.iter().enumerate() {
        // The key that names a container is also that container's type.
        let named = ["_tb_group", "_tb_layer"].into_iter().find_map(|kind| Some((kind, entity.get(kind)?)));
        match named.map(|named| containers.get(&named)) {
            Some(Some(&parent)) => children[parent].push(index),
            Some(None) => {
                remarks.note(entity.line, "this entity's group or layer is not in the file");
                tops.push(index);
            }
            None => tops.push(index),
        }
    }

    let mut order = Vec::with_capacity(map.entities.len());
    let mut is_placed = vec![false; map.entities.len()];
    // What no top leads to is in a ring of groups, or below one.
    let strays = (0..map.entities.len()).map(|index| (index, true));
    for (start, is_stray) in tops.into_iter().map(|index| (index, false)).chain(strays) {
        if is_stray && !is_placed[start] {
            remarks.note(map.entities[start].line, "this entity's group is inside itself");
        }
        let mut pending = vec![(start, None)];
        while let Some((index, parent)) = pending.pop() {
            if !std::mem::replace(&mut is_placed[index], true) {
                order.push((index, parent));
                pending.extend(children[index].iter().rev().map(|&child| (child, Some(index))));
            }
        }
    }
    order
}

/// Where each entity stands in the root's space. A map gives that only for point entities, so a door or a group gets
/// the middle of its base, or else its gizmo would be far away at the map's origin.
fn pivots(
    map: &MapFile<'_>,
    order: &[(usize, Option<usize>)],
    brushes: &[Vec<MadeBrush>],
    space: MapSpace,
) -> Vec<Vec3> {
    let union = |[min, max]: [Vec3; 2], [low, high]: [Vec3; 2]| [min.min(low), max.max(high)];
    let mut bounds = vec![[Vec3::INFINITY, Vec3::NEG_INFINITY]; map.entities.len()];
    let mut pivots = vec![Vec3::ZERO; map.entities.len()];
    for &(index, parent) in order.iter().rev() {
        let entity = &map.entities[index];
        let origin = space.origin_of(entity).filter(|_| entity.brushes.is_empty());
        let own = brushes[index].iter().map(|brush| brush.bounds).chain(origin.map(|origin| [origin; 2]));
        let [min, max] = own.fold(bounds[index], union);
        if let Some(parent) = parent {
            bounds[parent] = union(bounds[parent], [min, max]);
        }

        let marked = brushes[index].iter().find(|brush| brush.is_pivot);
        let given = origin.or(marked.map(|brush| brush.bounds[0].midpoint(brush.bounds[1])));
        let base = (min.midpoint(max).with_y(min.y) / PIVOT_GRID).round() * PIVOT_GRID + 0.0;
        if matches!(Standing::of(entity), Standing::Group | Standing::Plain) && base.is_finite() {
            pivots[index] = given.unwrap_or(base);
        }
    }
    pivots
}

struct MapTree<'a> {
    rows: Subtrees,
    space: MapSpace,
    /// Where each entity that has a `targetname` stands.
    targets: HashMap<&'a str, Vec3>,
    remarks: &'a mut Remarks,
}

impl MapTree<'_> {
    /// Adds an entity with its brushes, under the row whose pivot is given, and returns its own row.
    fn add(
        &mut self,
        entity: &MapEntity<'_>,
        (parent, parents_pivot): (usize, Vec3),
        pivot: Vec3,
        brushes: &[MadeBrush],
    ) -> Result<usize, SceneError> {
        let standing = Standing::of(entity);
        let mut transform = Transform::at(pivot - parents_pivot);
        let mut light = None;
        // A door's angle is the way in which it opens, and a container's would turn its members.
        if standing == Standing::Plain && entity.brushes.is_empty() {
            let mut keys = NumberKeys { entity, remarks: self.remarks };
            // The pivot has come from it already, so this is only for the remark.
            keys.three("origin");
            if lights::is_light(entity) {
                let target = entity.get("target").and_then(|target| self.targets.get(target));
                match lights::light_of(&mut keys, target.map(|&target| target - pivot), self.space) {
                    Ok(made) => light = made,
                    Err(error) => keys.remarks.note(entity.line, format_args!("a light was left out: {error}")),
                }
            }
            transform.rotation = light.as_ref().map_or_else(|| rotation_of(&mut keys), |light| light.rotation);
        }

        let name = sanitize_name(entity.get("_tb_name").unwrap_or(entity.class()), "Entity");
        let flags = Flags::DEFAULT.with_group(standing == Standing::Group);
        let row = self.rows.push(Row::new(&name).under(Some(parent)).at(transform).flagged(flags))?;
        let properties = self.properties_of(entity);
        self.rows.insert(row, ComponentValue::new(properties)?);
        if standing == Standing::Layer {
            self.rows.insert(row, ComponentValue::new(Layer::new(&*name))?);
        }
        if let Some(light) = light {
            self.rows.insert(row, light.component);
        }

        if standing == Standing::World
            && let Some(Light { component, rotation }) =
                lights::sun_of(&mut NumberKeys { entity, remarks: self.remarks })?
        {
            let sun = Row::new("Sun").under(Some(row)).at(Transform::IDENTITY.with_rotation(rotation));
            let sun = self.rows.push(sun)?;
            self.rows.insert(sun, component);
        }
        for brush in brushes {
            let name = format!("Brush {}", brush.number);
            let child = self.rows.push(Row::new(&name).under(Some(row)).at(Transform::at(brush.position - pivot)))?;
            self.rows.insert(child, brush.component.clone());
        }
        Ok(row)
    }

    /// Its pairs as text, without TrenchBroom's own records.
    fn properties_of(&mut self, entity: &MapEntity<'_>) -> Properties {
        let mut properties = Properties::default();
        for (key, value) in entity.pairs.iter().filter(|(key, _)| !key.starts_with("_tb_")) {
            match validate_name(key) {
                Ok(()) => properties.insert(&**key, &**value),
                Err(_) => self.remarks.note(entity.line, "a property was left out: its name is empty or too long"),
            }
        }
        properties
    }
}
