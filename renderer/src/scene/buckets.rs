//! Draws that need the same pipeline and descriptor set share a *bucket*, whose indirect commands lie side by side and
//! go to the GPU as one call. A draw keeps its place in its bucket, so adding one moves no other.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use maquette_assets::Topology;
use maquette_render_graph::{BindGroup, Result};
use maquette_snapshot::Icon;
use vulkano::pipeline::graphics::rasterization::{CullMode, FrontFace};

use crate::pipelines::Variant;
use crate::resident::Layer;
use crate::resident::material_extensions::TRANSMISSION;

/// The bits of the base colour, metallic-roughness and transmission textures.
const CLEARNESS_TEXTURES: u32 = 1 | 1 << 1 | 1 << 7;

/// How a draw is made. Buckets are drawn in the order of these fields, which puts side by side those that a pass with
/// no use for materials can take as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Look {
    /// Whether compute shaders can rasterise and shade it.
    pub is_computed: bool,
    pub layer: Layer,
    pub has_alpha: bool,
    pub is_deformed: bool,
    pub topology: Topology,
    pub double_sided: bool,
    /// Whether it is one-sided and no solid's skin, so that light can meet its back.
    pub is_open: bool,
    pub mirrored: bool,
    /// A bit for each texture that its material has.
    pub textures: u32,
    /// And one for each extension.
    pub extensions: u32,
}

impl Look {
    pub fn variant(&self) -> Variant {
        let Self { has_alpha, is_deformed, textures, extensions, topology, .. } = *self;
        Variant { is_icon: self.layer == Layer::Icon, has_alpha, is_deformed, textures, extensions, topology }
    }

    pub fn is_glass(&self) -> bool {
        self.extensions & TRANSMISSION != 0
    }

    /// Whether its material decides where it is, or where it casts a shadow.
    fn is_shaped_by_material(&self) -> bool {
        self.has_alpha || self.is_glass()
    }

    /// All that matters to where it is: of the textures, only the base colour's, and that only for its alpha. Glass also
    /// keeps what says where it casts a shadow.
    pub fn shape(&self) -> Self {
        if self.is_glass() {
            return Self { textures: self.textures & CLEARNESS_TEXTURES, extensions: TRANSMISSION, ..*self };
        }
        Self { textures: self.textures & u32::from(self.has_alpha), extensions: 0, ..*self }
    }

    pub fn casts_shadow(&self) -> bool {
        self.layer != Layer::Icon && self.topology == Topology::Triangles
    }

    /// How it is drawn into a shadow map.
    pub fn for_shadow(&self) -> Self {
        Self { is_computed: false, double_sided: self.double_sided || self.is_open, is_open: false, ..self.shape() }
    }

    pub fn cull_mode(&self) -> CullMode {
        if self.double_sided { CullMode::None } else { CullMode::Back }
    }

    pub fn front_face(&self) -> FrontFace {
        if self.mirrored { FrontFace::Clockwise } else { FrontFace::CounterClockwise }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BucketKey {
    pub look: Look,
    /// The material's serial.
    pub material: u64,
    /// A deformed mesh has a descriptor set of its own. This is its batch.
    pub owner: Option<u32>,
}

impl BucketKey {
    /// The key that it shares with all the buckets whose shadows can be drawn in one call.
    pub fn for_shadow(&self) -> Self {
        Self {
            look: self.look.for_shadow(),
            material: if self.look.is_shaped_by_material() { self.material } else { 0 },
            ..*self
        }
    }
}

/// Indirect commands that are drawn with one call.
#[derive(Clone)]
pub(crate) struct Run {
    pub look: Look,
    pub icon: Option<Icon>,
    pub group: Arc<BindGroup>,
    pub commands: Range<u32>,
}

struct Bucket {
    id: u32,
    icon: Option<Icon>,
    group: Arc<BindGroup>,
    /// How many places it has, of which `free` are not taken.
    places: u32,
    free: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Buckets {
    by_key: BTreeMap<BucketKey, Bucket>,
    free_ids: Vec<u32>,
    is_laid_out: bool,
    /// For each bucket's id, where its commands start.
    pub first_commands: Vec<u32>,
    pub command_count: u32,
    /// One for each bucket, with those that are computed last.
    pub runs: Vec<Run>,
    /// The same, joined wherever the material does not decide the shape.
    pub shape_runs: Vec<Run>,
    /// Whether compute shaders meet a material that has an extension.
    pub computes_extensions: bool,
}

impl Buckets {
    /// Returns a bucket's id and a place in it. `group` is only called for a new bucket.
    pub(super) fn take_place(
        &mut self,
        key: BucketKey,
        icon: Option<Icon>,
        group: impl FnOnce() -> Result<Arc<BindGroup>>,
    ) -> Result<(u32, u32)> {
        if !self.by_key.contains_key(&key) {
            let group = group()?;
            let id = self.free_ids.pop().unwrap_or(self.by_key.len() as u32);
            self.by_key.insert(key, Bucket { id, icon, group, places: 0, free: Vec::new() });
        }
        let bucket = self.by_key.get_mut(&key).expect("it has just been made");
        if let Some(place) = bucket.free.pop() {
            return Ok((bucket.id, place));
        }
        bucket.places += 1;
        self.is_laid_out = false;
        Ok((bucket.id, bucket.places - 1))
    }

    pub(super) fn free_place(&mut self, key: &BucketKey, place: u32) {
        let bucket = self.by_key.get_mut(key).expect("the place was taken");
        bucket.free.push(place);
        if bucket.free.len() == bucket.places as usize {
            self.free_ids.push(bucket.id);
            self.by_key.remove(key);
            self.is_laid_out = false;
        }
    }

    pub(super) fn group(&self, key: &BucketKey) -> &Arc<BindGroup> {
        &self.by_key[key].group
    }

    /// Gives each bucket its commands, if any has changed its size, and says whether one had.
    pub(super) fn lay_out(&mut self) -> bool {
        if std::mem::replace(&mut self.is_laid_out, true) {
            return false;
        }
        self.first_commands = vec![0; self.by_key.len() + self.free_ids.len()];
        self.command_count = 0;
        self.runs.clear();
        self.shape_runs.clear();
        self.computes_extensions = self.by_key.keys().any(|key| key.look.is_computed && key.look.extensions != 0);
        for (BucketKey { look, .. }, bucket) in &self.by_key {
            let commands = self.command_count..self.command_count + bucket.places;
            self.first_commands[bucket.id as usize] = commands.start;
            self.command_count = commands.end;
            let run = Run { look: *look, icon: bucket.icon, group: bucket.group.clone(), commands };
            match self.shape_runs.last_mut() {
                Some(last) if last.look == look.shape() && !look.is_shaped_by_material() && !look.is_deformed => {
                    last.commands.end = run.commands.end;
                }
                _ => self.shape_runs.push(Run { look: look.shape(), ..run.clone() }),
            }
            self.runs.push(run);
        }
        true
    }

    pub fn has_glass(&self) -> bool {
        self.shape_runs.iter().any(|run| run.look.is_glass())
    }

    pub fn has(&self, layer: Layer) -> bool {
        self.shape_runs.iter().any(|run| run.look.layer == layer)
    }
}
