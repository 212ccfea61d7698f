//! The scene as the GPU holds it.
//!
//! A frame has three steps. `prepare` updates the CPU's copies and makes room; it can be repeated. `upload` adds the
//! passes that write the tables. `commit` follows a successful submission, so a frame that fails loses nothing.

mod buckets;
mod cull;
mod draws;
mod frame;
mod lamps;
mod lights;
mod list;
mod occluders;
mod poses;
mod raster;
mod table;

use std::time::Instant;

use maquette_assets::{Asset, AssetId};
use maquette_cache::Cache;
use maquette_render_graph::{Frame, RenderGraph, Result};
use maquette_snapshot::{Instance, Snapshot, Updates};

pub(crate) use self::buckets::Look;
pub use self::cull::Filter;
pub(crate) use self::cull::Sight;
pub(crate) use self::draws::Draws;
pub use self::frame::SceneFrame;
use self::frame::{Buffers, view_record};
use self::lamps::LampShadows;
pub(crate) use self::lamps::{LampMaps, LampPlan};
use self::lights::SceneLights;
pub(crate) use self::list::{Binder, Tally};
pub use self::list::{DrawList, IconList};
use self::poses::ScenePoses;
pub(crate) use self::raster::{Keep, Rasterised};
use self::table::Table;
use crate::event::EventSender;
use crate::pipelines::Pipelines;
use crate::resident::ResidentAssets;
use crate::sky::ResidentSky;
use crate::{Culling, Memory, RenderError, records};

pub(crate) struct GpuScene {
    pub pipelines: Pipelines,
    pub resident: ResidentAssets,
    pub sky: ResidentSky,
    pub draws: Draws,
    pub lights: SceneLights,
    pub lamps: LampShadows,
    culling: Culling,
    poses: ScenePoses,
    tables: SceneTables,
    buckets_moved: bool,
    outbox: EventSender,
}

struct SceneTables {
    instances: Table,
    highlights: Table,
    batches: Table,
    draws: Table,
    buckets: Table,
    lights: Table,
    pose_starts: Table,
    poses: Table,
}

impl GpuScene {
    pub fn new(
        graph: &mut RenderGraph,
        culling: Culling,
        memory: Memory,
        cache: Option<Cache>,
        outbox: EventSender,
    ) -> Result<Self> {
        let table = |name| Table::new(graph.gpu(), name);
        let tables = SceneTables {
            instances: table("instances")?,
            highlights: table("highlights")?,
            batches: table("batches")?,
            draws: table("draws")?,
            buckets: table("buckets")?,
            lights: table("lights")?,
            pose_starts: table("posed instances")?,
            poses: table("pose rows")?,
        };
        Ok(Self {
            pipelines: Pipelines::default(),
            resident: ResidentAssets::new(graph, memory, cache, outbox.clone())?,
            sky: ResidentSky::new(outbox.clone()),
            draws: Draws::new(),
            lights: SceneLights::default(),
            lamps: LampShadows::default(),
            culling,
            poses: ScenePoses::default(),
            tables,
            buckets_moved: false,
            outbox,
        })
    }

    pub fn change_assets(&mut self, changes: Vec<(AssetId, Option<Asset>)>) {
        self.resident.change(changes);
    }

    /// How many meshes and textures are on their way to the GPU.
    pub fn loading(&self) -> usize {
        self.resident.awaited() + self.sky.awaited()
    }

    /// Whether another frame would show more of them.
    pub fn can_load_more(&self) -> bool {
        self.resident.has_arrivals() || self.sky.has_arrived()
    }

    /// Rises when a mesh, material or texture that is in use arrives, changes or goes.
    pub fn asset_revision(&self) -> u64 {
        self.draws.asset_revision + self.sky.revision
    }

    pub fn resident_counts(&self) -> (usize, usize) {
        self.resident.counts()
    }

    pub fn resident_bytes(&self) -> u64 {
        self.resident.bytes()
    }

    /// Meshes that are not ready by `deadline` are left out of this frame. With none, it waits for them all.
    pub fn prepare(
        &mut self,
        graph: &mut RenderGraph,
        snapshot: &Snapshot,
        deadline: Option<Instant>,
    ) -> Result<(), RenderError> {
        let Snapshot { instances, batches, lights, poses, highlights, .. } = snapshot;
        // The tables hold what any view shows, and each view's culling leaves out the rest.
        let mut options = snapshot.options;
        for view in &snapshot.other_views {
            options.icons |= view.options.icons;
            options.grid |= view.options.grid;
        }
        self.draws.batches_changed(batches, &options);
        self.buckets_moved |= self.draws.update(graph, &mut self.resident, &options, deadline)?;
        self.sky.update(graph, &self.pipelines, snapshot.atmosphere.sky_image.as_ref(), deadline)?;
        self.lights.apply(lights);
        self.poses.apply(poses);
        self.follow_casters(graph, snapshot)?;

        let (gpu, tables) = (graph.gpu(), &mut self.tables);
        tables.instances.reserve::<Instance>(gpu, instances.len as usize)?;
        tables.highlights.reserve::<u32>(gpu, highlights.len as usize)?;
        tables.batches.reserve::<records::CullBatch>(gpu, self.draws.batches.len())?;
        tables.draws.reserve::<records::Draw>(gpu, self.draws.draws.len())?;
        tables.buckets.reserve::<u32>(gpu, self.draws.buckets.first_commands.len())?;
        tables.lights.reserve::<records::Light>(gpu, lights.len as usize)?;
        tables.pose_starts.reserve::<u32>(gpu, self.poses.starts.len())?;
        tables.poses.reserve::<[f32; 4]>(gpu, self.poses.records.len())
    }

    pub fn upload<'a>(
        &'a self,
        frame: &mut Frame<'a>,
        snapshot: &'a Snapshot,
        view_index: usize,
    ) -> Result<SceneFrame<'a>> {
        let Self { tables, pipelines, poses, draws, .. } = self;
        let Snapshot { instances, highlights, lights, .. } = snapshot;
        let light_records: Vec<_> = lights.values.iter().map(lights::record).collect();
        let buffers = Buffers {
            instances: tables.instances.upload(frame, pipelines, &instances.ranges, &instances.values)?,
            highlights: tables.highlights.upload(frame, pipelines, &highlights.ranges, &highlights.values)?,
            lights: tables.lights.upload(frame, pipelines, &lights.ranges, &light_records)?,
            batches: draws.batches.upload(&tables.batches, frame, pipelines)?,
            draws: draws.draws.upload(&tables.draws, frame, pipelines)?,
            buckets: tables.buckets.replace(frame, pipelines, &draws.buckets.first_commands, self.buckets_moved)?,
            pose_starts: tables.pose_starts.replace(frame, pipelines, &poses.starts, poses.starts_changed)?,
            poses: tables.poses.replace(frame, pipelines, &poses.records, poses.records_changed)?,
        };
        let view = view_record(frame.gpu(), snapshot, poses.starts.len() as u32);
        Ok(SceneFrame { stored: self, snapshot, view_index, buffers, view: frame.stage(&[view])?, shown: None })
    }

    pub fn commit(&mut self) {
        let SceneTables { instances, highlights, batches, draws, buckets, lights, pose_starts, poses } =
            &mut self.tables;
        for table in [instances, highlights, batches, draws, buckets, lights, pose_starts, poses] {
            table.commit();
        }
        self.lamps.commit();
        self.draws.batches.commit();
        self.draws.draws.commit();
        self.buckets_moved = false;
        self.poses.starts_changed = false;
        self.poses.records_changed = false;
    }
}

/// Whether updates would change a table of this length.
fn changes<T>(updates: &Updates<T>, len: usize) -> bool {
    !updates.ranges.is_empty() || updates.len as usize != len
}
