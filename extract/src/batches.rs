//! Gives each combination of shape and winding a batch, for as long as it has instances.

use std::collections::BTreeSet;

use foldhash::HashMap;
use maquette_assets::{AssetId, Assets};
use maquette_snapshot::{Batch, Pending, Shape, Stamp, Updates};

#[derive(Debug, Default)]
pub(crate) struct Batches {
    /// With the meshes that entities name, which may be missing.
    table: Vec<Batch>,
    by_key: HashMap<(Shape, bool), u32>,
    /// The batches that name each mesh, to find those that its coming or going affects.
    by_mesh: BTreeSet<(AssetId, u32)>,
    /// Neighbours often look alike, and a shape is slow to hash.
    last_joined: Option<u32>,
    free: Vec<u32>,
    pending: Pending,
    /// The revision of the assets that the written batches were resolved against.
    resolved: Option<u64>,
    /// The mesh that each batch was last written with.
    written: Vec<Shape>,
}

impl Batches {
    /// Counts one more instance, and returns its batch.
    pub fn join(&mut self, shape: Shape, mirrored: bool) -> u32 {
        let is_current = |&index: &u32| self.table[index as usize].instances > 0 && self.is(index, shape, mirrored);
        let index = self.last_joined.filter(is_current).unwrap_or_else(|| self.find_or_add(shape, mirrored));
        self.last_joined = Some(index);
        self.table[index as usize].instances += 1;
        self.pending.mark(index);
        index
    }

    fn find_or_add(&mut self, shape: Shape, mirrored: bool) -> u32 {
        *self.by_key.entry((shape, mirrored)).or_insert_with(|| {
            let index = self.free.pop().unwrap_or_else(|| {
                self.table.push(Batch::default());
                self.table.len() as u32 - 1
            });
            self.table[index as usize] = Batch::new(shape, mirrored, 0);
            self.by_mesh.extend(mesh_of(shape).map(|mesh| (mesh, index)));
            index
        })
    }

    /// Counts one instance less.
    pub fn leave(&mut self, index: u32) {
        let batch = &mut self.table[index as usize];
        batch.instances -= 1;
        if batch.instances == 0 {
            self.by_key.remove(&(batch.shape, batch.mirrored));
            if let Some(mesh) = mesh_of(batch.shape) {
                self.by_mesh.remove(&(mesh, index));
            }
            self.free.push(index);
        }
        self.pending.mark(index);
    }

    pub fn is(&self, index: u32, shape: Shape, mirrored: bool) -> bool {
        let batch = &self.table[index as usize];
        (batch.shape, batch.mirrored) == (shape, mirrored)
    }

    pub fn is_mesh(&self, index: u32) -> bool {
        mesh_of(self.table[index as usize].shape).is_some()
    }

    /// Makes the next write carry all of them.
    pub fn resend(&mut self) {
        self.pending = Pending::default();
    }

    /// Makes the next write look at every mesh, since revisions of another table of assets mean nothing.
    pub fn forget_assets(&mut self) {
        self.resolved = None;
    }

    /// Writes the batches with the placeholder in place of each missing mesh.
    pub fn write(&mut self, assets: &Assets, stamp: Stamp, updates: &mut Updates<Batch>) {
        let users = |mesh| self.by_mesh.range((mesh, 0)..=(mesh, u32::MAX)).map(|(_, index)| *index);
        let resolved = self.resolved.replace(assets.revision());
        let suspects: Vec<u32> = match resolved.and_then(|revision| assets.written_since(revision)) {
            Some(written) => written.flat_map(users).collect(),
            None => (0..self.table.len() as u32).collect(),
        };
        for index in suspects {
            let shape = drawn(self.table[index as usize].shape, assets);
            if self.written.get(index as usize) != Some(&shape) {
                self.pending.mark(index);
            }
        }
        self.pending.write(&self.table, stamp, updates);
        self.written.resize(self.table.len(), Shape::default());
        for (index, batch) in updates.ranges.iter().cloned().flatten().zip(&mut updates.values) {
            batch.shape = drawn(batch.shape, assets);
            self.written[index as usize] = batch.shape;
        }
    }
}

fn mesh_of(shape: Shape) -> Option<AssetId> {
    match shape {
        Shape::Mesh { mesh, .. } => Some(AssetId::from_uuid(mesh)),
        _ => None,
    }
}

fn drawn(shape: Shape, assets: &Assets) -> Shape {
    match shape {
        Shape::Mesh { mesh, .. } if assets.mesh(AssetId::from_uuid(mesh)).is_none() => {
            Shape::Mesh { mesh: AssetId::PLACEHOLDER_MESH.uuid(), material: None }
        }
        shape => shape,
    }
}
