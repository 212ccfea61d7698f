//! Tree rows, selection and the gizmo over an engine's own scene: here, a plain `Vec`.
//!
//! `cargo run --example vec_scene`
//!
//! All three need only [`SceneRead`], and a [`Changes`] that says which slots the engine has written.

use glam::{Affine3A, Vec3};
use maquette_gizmo::{Drag, Handle, Locator, Settings};
use maquette_hierarchy::{Hierarchy, Row, RowClick};
use maquette_scene::{Change, Changes, EntityId, Epoch, Flags, Grid, SceneRead, Transform, Uuid};
use maquette_selection::SelectionModel;
use maquette_viewport::Viewport;

struct Node {
    name: &'static str,
    parent: Option<u32>,
    transform: Transform,
}

/// Nodes are never removed or reordered, so a node's index serves as its slot, its identity and its order.
struct Level {
    epoch: Epoch,
    nodes: Vec<Node>,
}

impl Level {
    fn first_under(&self, parent: Option<u32>, mut slots: impl Iterator<Item = u32>) -> Option<EntityId> {
        self.entity_at(slots.find(|&slot| self.nodes[slot as usize].parent == parent)?)
    }
}

impl SceneRead for Level {
    fn epoch(&self) -> Epoch {
        self.epoch
    }

    fn hierarchy_version(&self) -> u64 {
        self.nodes.len() as u64
    }

    fn slot_count(&self) -> u32 {
        self.nodes.len() as u32
    }

    fn entity_at(&self, slot: u32) -> Option<EntityId> {
        (slot < self.slot_count()).then_some(EntityId::new(slot, 0))
    }

    fn find(&self, uuid: Uuid) -> Option<EntityId> {
        self.entity_at(uuid.as_u128().try_into().ok()?)
    }

    fn uuid(&self, id: EntityId) -> Uuid {
        Uuid::from_u128(id.slot().into())
    }

    fn name(&self, id: EntityId) -> &str {
        self.nodes[id.index()].name
    }

    fn flags(&self, _: EntityId) -> Flags {
        Flags::DEFAULT
    }

    fn parent(&self, id: EntityId) -> Option<EntityId> {
        self.entity_at(self.nodes[id.index()].parent?)
    }

    fn first_child(&self, parent: Option<EntityId>) -> Option<EntityId> {
        self.first_under(parent.map(EntityId::slot), 0..self.slot_count())
    }

    fn next_sibling(&self, id: EntityId) -> Option<EntityId> {
        self.first_under(self.nodes[id.index()].parent, id.slot() + 1..self.slot_count())
    }

    fn previous_sibling(&self, id: EntityId) -> Option<EntityId> {
        self.first_under(self.nodes[id.index()].parent, (0..id.slot()).rev())
    }

    fn sibling_key(&self, id: EntityId) -> u64 {
        id.slot().into()
    }

    fn transform(&self, id: EntityId) -> Transform {
        self.nodes[id.index()].transform
    }

    fn world(&self, id: EntityId) -> Affine3A {
        self.ancestors(id).fold(self.transform(id).matrix(), |below, above| self.transform(above).matrix() * below)
    }
}

/// Selects and drags in a small level, and returns the lines that an outliner would then show.
fn edit() -> Vec<String> {
    let node = |name, parent, position| Node { name, parent, transform: Transform::at(position) };
    let nodes = vec![node("Table", None, Vec3::ZERO), node("Lamp", Some(0), Vec3::Y), node("Chair", None, Vec3::Z)];
    let mut level = Level { epoch: Epoch::next(), nodes };

    let (mut rows, mut selection) = (Hierarchy::new(), SelectionModel::new());
    rows.update(&level, &Changes::from_iter((0..level.slot_count()).map(|slot| (slot, Change::CREATED))));

    // Click the first row, and Shift-click the second.
    for (index, click) in [(0, RowClick::Replace), (1, RowClick::Range)] {
        let row = rows.row(index).expect("there are three rows");
        rows.click(&level, &mut selection, row.entity, click);
    }

    // Drag the X handle two metres. Only the table is moved, and its lamp goes along.
    let viewport = Viewport::default();
    let gizmo = Locator::default().locate(&level, &selection, Grid::default(), Settings::default());
    let gizmo = gizmo.expect("something is selected");
    let grip = gizmo.grip(&viewport, Handle::X).expect("the handle is in view");
    let mut drag = Drag::begin(&gizmo, &level, &selection, &viewport, grip.at).expect("a grip grabs its handle");
    drag.move_to(&viewport, viewport.project(grip.world + Vec3::X * 2.0).expect("it is before the camera"));
    for (uuid, transform) in drag.transforms() {
        let id = level.find(uuid).expect("nothing is removed");
        level.nodes[id.index()].transform = transform;
    }

    let line = |row: Row| {
        let mark = if selection.contains(row.entity) { '*' } else { ' ' };
        let name = "  ".repeat(row.depth as usize) + level.name(row.entity);
        format!("{mark} {name:8} x = {:.1}", level.world(row.entity).translation.x)
    };
    rows.rows(0..rows.len()).map(line).collect()
}

fn main() {
    println!("{}", edit().join("\n"));
}

#[test]
fn the_table_and_its_lamp_are_selected_and_move_once() {
    assert_eq!(edit(), ["* Table    x = 2.0", "*   Lamp   x = 2.0", "  Chair    x = 0.0"]);
}
