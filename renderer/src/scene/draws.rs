//! The batches, joined with their assets: a draw for each part of each batch's mesh, at each level of detail.
//!
//! A batch is joined again only when its shape or one of its own assets changes. How many instances it has is not in
//! the GPU's tables at all, since culling counts them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::{Rc, Weak};
use std::time::Instant;

use bytemuck::Zeroable;
use foldhash::{HashMap, HashSet};
use maquette_assets::{AssetId, Mesh, Topology};
use maquette_render_graph::{RenderGraph, Result};
use maquette_snapshot::{Batch, Icon, Shape, Updates, ViewOptions};
use range_alloc::RangeAllocator;

use super::buckets::{BucketKey, Buckets, Look};
use super::table::Mirrored;
use crate::records::{self, CullBatch};
use crate::resident::material_extensions::TRANSMISSION;
use crate::resident::{Enclosure, GpuMaterial, GpuMesh, Layer, ResidentAssets};

/// The flags of a batch, as in `draws.glsl`.
const DEFORMED: u32 = 1;
pub(super) const HAS_COMPUTED_PARTS: u32 = 2;
pub(super) const HAS_OTHER_PARTS: u32 = 4;
pub(super) const IS_ICON: u32 = 8;
pub(super) const IS_GRID_MARKER: u32 = 16;
/// Those of a draw.
const COMPUTED: u32 = 1;
const TWO_SIDED: u32 = 2;
const MIRRORED: u32 = 4;
const MASKED: u32 = 8;
const OPEN: u32 = 16;
const ICON_SHIFT: u32 = 8;

/// What there is to draw at full detail: of one instance, or of all.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    pub instances: u64,
    pub triangles: u64,
    pub computed_parts: u64,
}

impl Totals {
    fn add(&mut self, each: Self, instances: u32) {
        self.instances += each.instances * u64::from(instances);
        self.triangles += each.triangles * u64::from(instances);
        self.computed_parts += each.computed_parts * u64::from(instances);
    }

    fn subtract(&mut self, each: Self, instances: u32) {
        self.instances -= each.instances * u64::from(instances);
        self.triangles -= each.triangles * u64::from(instances);
        self.computed_parts -= each.computed_parts * u64::from(instances);
    }
}

#[derive(Default)]
struct JoinedBatch {
    batch: Batch,
    /// The assets whose changes it follows.
    assets: Vec<AssetId>,
    mesh: Option<Weak<GpuMesh>>,
    /// Empty while it draws nothing.
    draws: Range<u32>,
    /// The bucket and the place of each of those.
    places: Vec<(BucketKey, u32)>,
    each: Totals,
}

pub(crate) struct Draws {
    joined: Vec<JoinedBatch>,
    /// The batches whose draws no longer hold.
    outdated: BTreeSet<u32>,
    users: HashMap<AssetId, HashSet<u32>>,
    ranges: RangeAllocator<u32>,
    /// Whether icons and the grid were shown.
    shown: Option<(bool, bool)>,
    pub batches: Mirrored<CullBatch>,
    pub draws: Mirrored<records::Draw>,
    pub buckets: Buckets,
    pub totals: Totals,
    /// The batches whose draws have been taken away or made anew, since this was last emptied.
    pub rejoined: Vec<u32>,
    /// How many times a batch has been joined.
    pub joins: u64,
    /// Rises when an asset that some batch uses has changed on the GPU.
    pub asset_revision: u64,
}

impl Draws {
    pub fn new() -> Self {
        Self {
            joined: Vec::new(),
            outdated: BTreeSet::new(),
            users: HashMap::default(),
            ranges: RangeAllocator::new(0..u32::MAX),
            shown: None,
            batches: Mirrored::default(),
            draws: Mirrored::default(),
            buckets: Buckets::default(),
            totals: Totals::default(),
            rejoined: Vec::new(),
            joins: 0,
            asset_revision: 0,
        }
    }

    /// Takes in a snapshot's batches. It can be repeated.
    pub fn batches_changed(&mut self, updates: &Updates<Batch>, options: &ViewOptions) {
        let len = updates.len as usize;
        for index in len..self.joined.len() {
            self.release(index as u32);
        }
        self.outdated.split_off(&updates.len);
        self.joined.resize_with(len, JoinedBatch::default);
        self.batches.resize(len);
        for (index, &batch) in updates.indices().zip(&updates.values) {
            let joined = &mut self.joined[index as usize];
            let old = std::mem::replace(&mut joined.batch, batch);
            self.totals.subtract(joined.each, old.instances);
            self.totals.add(joined.each, batch.instances);
            if (old.shape, old.mirrored, old.instances == 0) != (batch.shape, batch.mirrored, batch.instances == 0) {
                self.outdated.insert(index);
            }
        }
        if self.shown.replace((options.icons, options.grid)) != Some((options.icons, options.grid)) {
            let icons = (0..).zip(&self.joined).filter(|(_, joined)| matches!(joined.batch.shape, Shape::Icon(_)));
            self.outdated.extend(icons.map(|(index, _)| index));
        }
    }

    /// Joins the batches that are out of date, and says whether the buckets have moved.
    ///
    /// With a `deadline` it takes a frame's share of the assets that are ready by then. A batch is left out until its
    /// mesh has come, and drawn without the textures that have not. With none, it waits for everything.
    pub fn update(
        &mut self,
        graph: &mut RenderGraph,
        resident: &mut ResidentAssets,
        options: &ViewOptions,
        deadline: Option<Instant>,
    ) -> Result<bool> {
        self.follow_assets(resident);
        for index in self.outdated.clone() {
            self.release(index);
            self.want_assets(resident, index);
        }
        resident.receive(graph, deadline)?;
        while deadline.is_none() && resident.awaited() > 0 {
            resident.receive(graph, None)?;
        }
        self.follow_assets(resident);
        // A batch stays out of date until it is joined, so a frame that fails half way can be tried again.
        while let Some(&index) = self.outdated.first() {
            self.release(index);
            self.want_assets(resident, index);
            self.join(resident, options, index)?;
            self.outdated.pop_first();
        }
        resident.flush(graph)?;
        Ok(self.buckets.lay_out())
    }

    fn follow_assets(&mut self, resident: &mut ResidentAssets) {
        for id in resident.take_outdated() {
            if let Some(users) = self.users.get(&id) {
                self.outdated.extend(users);
                self.asset_revision += 1;
            }
        }
    }

    /// Has a batch's mesh and textures prepared, and follows their changes.
    fn want_assets(&mut self, resident: &mut ResidentAssets, index: u32) {
        let Batch { shape: Shape::Mesh { mesh, material }, instances: 1.., .. } = self.joined[index as usize].batch
        else {
            return;
        };
        self.follow(index, AssetId::from_uuid(mesh));
        let Some(mesh) = resident.want_mesh(AssetId::from_uuid(mesh)) else { return };
        for id in materials_of(&mesh, material.map(AssetId::from_uuid)).flatten() {
            self.follow(index, id);
            resident.want_material(id);
        }
    }

    /// Tells one mesh on the GPU from another.
    pub(super) fn mesh(&self, batch: u32) -> Option<&Weak<GpuMesh>> {
        self.joined.get(batch as usize)?.mesh.as_ref()
    }

    /// The bucket of each of a batch's parts.
    pub(super) fn part_keys(&self, batch: u32) -> impl Iterator<Item = &BucketKey> {
        let places = self.joined.get(batch as usize).map_or(&[][..], |joined| &joined.places);
        let level_count = self.batches.values().get(batch as usize).map_or(0, |record| record.level_count);
        places.iter().step_by(level_count.max(1) as usize).map(|(key, _)| key)
    }

    fn release(&mut self, index: u32) {
        self.rejoined.push(index);
        let batch = self.joined[index as usize].batch;
        let old = std::mem::replace(&mut self.joined[index as usize], JoinedBatch { batch, ..JoinedBatch::default() });
        for id in old.assets {
            if self.users.get_mut(&id).is_some_and(|users| users.remove(&index) && users.is_empty()) {
                self.users.remove(&id);
            }
        }
        if !old.draws.is_empty() {
            self.ranges.free_range(old.draws);
        }
        for (key, place) in &old.places {
            self.buckets.free_place(key, *place);
        }
        self.totals.subtract(old.each, batch.instances);
        self.batches.set(index, CullBatch::zeroed());
    }

    fn join(&mut self, resident: &mut ResidentAssets, options: &ViewOptions, index: u32) -> Result {
        self.joins += 1;
        let batch = self.joined[index as usize].batch;
        match batch.shape {
            shape if batch.instances == 0 || !options.shows(shape) => Ok(()),
            Shape::Icon(icon) => match resident.icon(icon)? {
                Some(material) => self.add_draws(index, resident.meshes().icon_quad(), &[material], Some(icon)),
                None => Ok(()),
            },
            Shape::Mesh { mesh, material } => {
                let Some(mesh) = resident.meshes().get(AssetId::from_uuid(mesh)).cloned() else { return Ok(()) };
                let mut materials = Vec::new();
                for id in materials_of(&mesh.source, material.map(AssetId::from_uuid)) {
                    if let Some(id) = id {
                        self.follow(index, id);
                    }
                    materials.push(resident.material(id)?);
                }
                self.joined[index as usize].mesh = Some(Rc::downgrade(&mesh));
                self.add_draws(index, &mesh, &materials, None)
            }
            _ => Ok(()),
        }
    }

    fn follow(&mut self, index: u32, asset: AssetId) {
        if self.users.entry(asset).or_default().insert(index) {
            self.joined[index as usize].assets.push(asset);
        }
    }

    /// `materials` has one for each part.
    fn add_draws(&mut self, index: u32, mesh: &GpuMesh, materials: &[Rc<GpuMaterial>], icon: Option<Icon>) -> Result {
        let joined = &mut self.joined[index as usize];
        let (part_count, is_deformed) = (materials.len() as u32, mesh.deformation.is_some());
        joined.draws = self.ranges.allocate_range(part_count * mesh.levels.len() as u32).expect("the range is vast");
        self.draws.resize(self.draws.len().max(joined.draws.end as usize));

        let (mut each, mut flags) = (Totals { instances: 1, ..Totals::default() }, flag(is_deformed, DEFORMED));
        // Light gets in through glass, or a part that has alpha, so only the others can close the mesh.
        let stops_light = |material: &GpuMaterial| !material.has_alpha && material.extensions & TRANSMISSION == 0;
        let opaque_parts = mesh.enclosures.iter().zip(materials).filter(|(_, material)| stops_light(material));
        let is_solid = opaque_parts.fold(Enclosure::default(), |all, (&part, _)| all.joined(part)).is_solid();
        for (part, (source, material)) in mesh.source.parts.iter().zip(materials).enumerate() {
            let mut look = look_of(material, source.topology, is_deformed, joined.batch.mirrored);
            let is_closed = stops_light(material) && (is_solid || mesh.enclosures[part].is_solid());
            look.is_open = !look.double_sided && !is_closed;
            let key = BucketKey { look, material: material.serial, owner: is_deformed.then_some(index) };
            let full = &mesh.levels[0].parts[part];
            for (draw, level) in joined.draws.clone().skip(part).step_by(materials.len()).zip(&mesh.levels) {
                let (bucket, place) = self.buckets.take_place(key, icon, || material.group_for(mesh))?;
                joined.places.push((key, place));
                let indices = &level.parts[part];
                let record = records::Draw {
                    first_index: indices.start,
                    index_count: indices.len() as u32,
                    bucket,
                    place,
                    material: material.index,
                    flags: draw_flags(look, icon),
                    error: level.error,
                    part_count,
                };
                self.draws.set(draw, record);
            }
            flags |= match icon {
                Some(Icon::GridOrigin) => IS_GRID_MARKER,
                Some(_) => IS_ICON,
                None if look.is_computed => HAS_COMPUTED_PARTS,
                None => HAS_OTHER_PARTS,
            };
            each.triangles += full.len() as u64 / 3;
            each.computed_parts += u64::from(look.is_computed);
        }
        joined.each = each;
        self.totals.add(each, joined.batch.instances);

        let bounds = mesh.source.bounds();
        let record = CullBatch {
            center: bounds.center().into(),
            first_draw: joined.draws.start,
            // An icon's box holds its wire shape.
            half_size: if icon.is_some() { [1.0; 3] } else { bounds.half_extents().into() },
            icon_size: icon.map_or(0.0, Icon::size),
            part_count,
            level_count: mesh.levels.len() as u32,
            flags,
            padding: 0,
        };
        self.batches.set(index, record);
        Ok(())
    }
}

/// The material of each part.
fn materials_of(mesh: &Mesh, replacement: Option<AssetId>) -> impl Iterator<Item = Option<AssetId>> {
    mesh.parts.iter().map(move |part| replacement.or(part.material))
}

fn look_of(material: &GpuMaterial, topology: Topology, is_deformed: bool, mirrored: bool) -> Look {
    let GpuMaterial { layer, has_alpha, double_sided, textures, extensions, is_indexed, .. } = *material;
    let is_computed = layer == Layer::Opaque && topology == Topology::Triangles && !is_deformed && is_indexed;
    Look {
        is_computed,
        layer,
        has_alpha,
        is_deformed,
        topology,
        double_sided,
        is_open: false,
        mirrored,
        textures,
        extensions,
    }
}

fn draw_flags(look: Look, icon: Option<Icon>) -> u32 {
    flag(look.is_computed, COMPUTED)
        | flag(look.double_sided, TWO_SIDED)
        | flag(look.mirrored, MIRRORED)
        | flag(look.has_alpha, MASKED)
        | flag(look.is_open, OPEN)
        | icon.map_or(0, |icon| (icon as u32 + 1) << ICON_SHIFT)
}

pub(super) fn flag(is_set: bool, bit: u32) -> u32 {
    if is_set { bit } else { 0 }
}
