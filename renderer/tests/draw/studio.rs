//! A renderer, and a plain scene to feed it.

use std::collections::BTreeSet;
use std::ops::Index;
use std::time::Duration;

use glam::{Affine3A, Vec2, Vec3};
use maquette_assets::{
    Asset, AssetId, Assets, ColorSpace, Filter, Image, Material, Mesh, MeshData, Part, Sampler, Texture, TextureSlot,
    Topology,
};
use maquette_renderer::{Capture, Event, Inspection, Options, Renderer, Screenshot};
use maquette_snapshot::{
    Batch, Instance, Light, LightKind, Pending, Posed, Quality, Shading, Shape, Sky, Snapshot, Stamp, ToneMapping,
};
use maquette_viewport::{Camera, Placement, Projection, Viewport};

pub struct Studio {
    pub renderer: Renderer,
    /// All but its tables is sent as it is.
    pub snapshot: Snapshot,
    pub lights: Vec<Light>,
    pub poses: Vec<Posed>,
    pub warnings: Vec<String>,
    instances: Vec<Instance>,
    batches: Vec<Batch>,
    sent: (Vec<Batch>, Vec<Light>, Vec<Posed>),
    pending: [Pending; 4],
}

impl Studio {
    /// Looks down −Z at 8 × 6 metres, with 16 pixels to a metre, against black, with no light and no tone mapping.
    pub fn new() -> Self {
        Self::with(Options::default())
    }

    /// One that shades on the rasteriser, and one that shades in compute shaders.
    pub fn on_both_paths() -> impl Iterator<Item = Self> {
        [u64::MAX, 0].into_iter().map(|least_triangles| {
            let mut options = Options::default();
            options.culling.least_triangles = least_triangles;
            Self::with(options)
        })
    }

    pub fn with(mut options: Options<()>) -> Self {
        options.validation = true;
        let mut studio = Self {
            renderer: Renderer::spawn(options).unwrap(),
            snapshot: Snapshot::default(),
            lights: vec![sun(Vec3::NEG_Z, 0.0, false)],
            poses: Vec::new(),
            warnings: Vec::new(),
            instances: Vec::new(),
            batches: Vec::new(),
            sent: Default::default(),
            pending: Default::default(),
        };
        let assets = Assets::new();
        studio.renderer.send_assets(assets.ids().map(|id| (id, assets.get(id).cloned())).collect());
        studio.resize(128, 96);
        studio.look(Vec3::Z * 10.0, Vec3::ZERO, orthographic(6.0));
        studio.snapshot.options.grid = false;
        let shading = studio.shading();
        (shading.sky, shading.tone_mapping) = (Sky::uniform(Vec3::ZERO), ToneMapping::Linear);
        shading.quality = Some(Quality::FAST);
        studio
    }

    pub fn shading(&mut self) -> &mut Shading {
        &mut self.snapshot.options.shading
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        self.snapshot.viewport.set_placement(Placement::sized(width as f32, height as f32)).unwrap();
    }

    pub fn look(&mut self, eye: Vec3, target: Vec3, projection: Projection) {
        self.snapshot.viewport.set_camera(Camera::looking_at(eye, target, Vec3::Y, projection).unwrap());
    }

    pub fn asset(&mut self, asset: impl Into<Asset>) -> AssetId {
        let id = AssetId::random();
        self.renderer.send_assets(vec![(id, Some(asset.into()))]);
        id
    }

    pub fn texture(
        &mut self,
        width: u32,
        texels: &[[u8; 4]],
        color_space: ColorSpace,
        sampler: Sampler,
    ) -> TextureSlot {
        TextureSlot::new(self.asset(texture(width, texels, color_space, sampler)))
    }

    /// White, and clear on its left half.
    pub fn half_masked(&mut self) -> TextureSlot {
        self.texture(2, &[[255, 255, 255, 0], [255; 4]], ColorSpace::Srgb, nearest())
    }

    /// Adds a mesh with a material of its own, and returns its draw slot.
    pub fn add(&mut self, mesh: AssetId, material: Material, world_from_local: Affine3A) -> u32 {
        let material = self.asset(material);
        self.add_shape(shape(mesh, material), world_from_local)
    }

    pub fn add_shape(&mut self, shape: Shape, world_from_local: Affine3A) -> u32 {
        let slot = self.instances.len() as u32;
        self.instances.push(Instance::NONE);
        self.set(slot, Some((shape, world_from_local)));
        slot
    }

    pub fn set(&mut self, slot: u32, drawn: Option<(Shape, Affine3A)>) {
        if let Some(old) = self.instances[slot as usize].batch() {
            self.batches[old as usize].instances -= 1;
        }
        self.instances[slot as usize] = drawn.map_or(Instance::NONE, |(shape, world_from_local)| {
            let mirrored = world_from_local.matrix3.determinant() < 0.0;
            let known = self.batches.iter().position(|batch| (batch.shape, batch.mirrored) == (shape, mirrored));
            let batch = known.unwrap_or_else(|| {
                self.batches.push(Batch::new(shape, mirrored, 0));
                self.batches.len() - 1
            });
            self.batches[batch].instances += 1;
            Instance::new(&world_from_local, batch as u32)
        });
        self.pending[0].mark(slot);
    }

    /// Publishes the scene without waiting, so the snapshot may well be dropped.
    pub fn publish(&mut self) -> u64 {
        fn mark_changes<T: Clone + PartialEq>(sent: &mut Vec<T>, table: &[T], pending: &mut Pending) {
            (0..).zip(sent.iter().zip(table)).filter(|(_, (old, new))| old != new).for_each(|(at, _)| pending.mark(at));
            table.clone_into(sent);
        }
        let mailbox = self.renderer.mailbox();
        let stamp = Stamp { sequence: mailbox.next_sequence(), acknowledged: mailbox.acknowledged() };
        let [instances, batches, lights, poses] = &mut self.pending;
        mark_changes(&mut self.sent.0, &self.batches, batches);
        mark_changes(&mut self.sent.1, &self.lights, lights);
        mark_changes(&mut self.sent.2, &self.poses, poses);
        let snapshot = &mut mailbox.slot().snapshot;
        snapshot.clone_from(&self.snapshot);
        snapshot.stamp = stamp;
        instances.write(&self.instances, stamp, &mut snapshot.instances);
        batches.write(&self.batches, stamp, &mut snapshot.batches);
        lights.write(&self.lights, stamp, &mut snapshot.lights);
        poses.write(&self.poses, stamp, &mut snapshot.poses);
        mailbox.publish()
    }

    /// The next event that is not a warning. Those are kept.
    pub fn next_event(&mut self) -> Event {
        loop {
            match self.receive() {
                Event::Warning(warning) => self.warnings.push(warning),
                other => return other,
            }
        }
    }

    pub fn shoot(&mut self) -> Shot {
        self.shoot_views().remove(0)
    }

    pub fn shoot_views(&mut self) -> Vec<Shot> {
        self.snapshot.screenshots += 1;
        let sequence = self.publish();
        let mut viewports = vec![self.snapshot.viewport];
        viewports.extend(self.snapshot.other_views.iter().map(|view| view.viewport));
        let mut shots = Vec::new();
        for viewport in viewports {
            match self.next_event() {
                Event::Screenshot(screenshot) => shots.push(Shot { screenshot, viewport }),
                other => panic!("{other:?}"),
            }
        }
        self.renderer.mailbox().wait_acknowledged(sequence, None);
        shots
    }

    /// Draws a frame for the frame debugger.
    pub fn inspect(&mut self, image: Option<&str>) -> Capture {
        self.renderer.inspect(Some(Inspection { image: image.map(String::from), ..Inspection::default() }));
        let sequence = self.publish();
        let Event::Capture(capture) = self.receive() else { panic!("no capture") };
        self.renderer.mailbox().wait_acknowledged(sequence, None);
        self.renderer.inspect(None);
        *capture
    }

    /// The names of a frame's passes.
    pub fn passes(&mut self) -> BTreeSet<String> {
        self.inspect(None).report.passes.into_iter().map(|pass| pass.name).collect()
    }

    fn receive(&mut self) -> Event {
        match self.renderer.events().recv_timeout(Duration::from_secs(300)).unwrap() {
            Event::Validation(message) => panic!("{message}"),
            event => event,
        }
    }
}

pub struct Shot {
    pub screenshot: Screenshot,
    viewport: Viewport,
}

impl Shot {
    pub fn pixels(&self) -> impl Iterator<Item = [u8; 3]> {
        self.screenshot.rgba.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue])
    }

    /// The pixel that shows a point of the world.
    pub fn at(&self, x: f32, y: f32, z: f32) -> [u8; 3] {
        let Vec2 { x, y } = self.viewport.project(Vec3::new(x, y, z)).unwrap();
        self[[x as u32, y as u32]]
    }

    /// The linear green there.
    pub fn light_at(&self, x: f32, y: f32, z: f32) -> f32 {
        linear(self.at(x, y, z)[1])
    }
}

/// Undoes sRGB.
pub fn linear(byte: u8) -> f32 {
    let encoded = f32::from(byte) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

impl Index<[u32; 2]> for Shot {
    type Output = [u8; 3];

    fn index(&self, [x, y]: [u32; 2]) -> &[u8; 3] {
        assert!(x < self.screenshot.extent[0]);
        self.screenshot.rgba[(y * self.screenshot.extent[0] + x) as usize * 4..].first_chunk().unwrap()
    }
}

pub const BLACK: [u8; 3] = [0; 3];
pub const WHITE: [u8; 3] = [255; 3];
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];

#[track_caller]
pub fn assert_color(actual: [u8; 3], expected: [u8; 3]) {
    assert!(actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2), "{actual:?} is not {expected:?}");
}

pub fn shape(mesh: AssetId, material: AssetId) -> Shape {
    Shape::Mesh { mesh: mesh.uuid(), material: Some(material.uuid()) }
}

pub fn orthographic(height: f32) -> Projection {
    Projection::Orthographic { height, near: 0.1, far: 1000.0 }
}

pub fn perspective() -> Projection {
    Projection::Perspective { fov: 45.0, near: 0.1, far: f32::INFINITY }
}

pub fn at(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(x, y, z))
}

pub fn scaled(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_scale(Vec3::new(x, y, z))
}

/// Stands the plane primitive up to face +Z, as a square of this side.
pub fn upright(side: f32) -> Affine3A {
    Affine3A::from_rotation_x(std::f32::consts::FRAC_PI_2) * scaled(side, side, side)
}

pub fn unlit(red: f32, green: f32, blue: f32) -> Material {
    Material { base_color: [red, green, blue, 1.0], unlit: true, ..Material::default() }
}

pub fn lit(color: [f32; 3], metallic: f32, roughness: f32) -> Material {
    Material { base_color: Vec3::from(color).extend(1.0).into(), metallic, roughness, ..Material::default() }
}

pub fn light(kind: LightKind, position: Vec3, direction: Vec3, intensity: f32) -> Light {
    Light::new(kind, position, direction.normalize(), Vec3::ONE, intensity)
}

pub fn sun(direction: Vec3, intensity: f32, cast_shadows: bool) -> Light {
    let kind = LightKind::Directional { cast_shadows, shadow_bias: 0.005, shadow_distance: 200.0, split_lambda: 0.5 };
    light(kind, Vec3::ZERO, direction, intensity)
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f32) {
    assert!((actual - expected).abs() <= 0.004 + expected * 0.025, "{actual} is not {expected}");
}

pub fn nearest() -> Sampler {
    Sampler { magnify: Filter::Nearest, minify: Filter::Nearest, mipmap: None, ..Sampler::default() }
}

pub fn texture(width: u32, texels: &[[u8; 4]], color_space: ColorSpace, sampler: Sampler) -> Texture {
    let image = Image::new(width, texels.len() as u32 / width, texels.concat(), None).unwrap();
    Texture::new(image.into(), sampler, color_space)
}

/// The square from −1 to 1, facing +Z, with a texture upright on it.
pub fn quad() -> MeshData {
    let corners = [Vec2::new(-1.0, -1.0), Vec2::new(1.0, -1.0), Vec2::ONE, Vec2::new(-1.0, 1.0)];
    MeshData {
        positions: corners.map(|corner| corner.extend(0.0)).into(),
        normals: vec![Vec3::Z; 4],
        uvs: [corners.map(|corner| corner * Vec2::new(0.5, -0.5) + 0.5).into(), Vec::new()],
        indices: vec![0, 1, 2, 0, 2, 3],
        parts: vec![Part::new(Topology::Triangles, 0..6, None)],
        ..MeshData::default()
    }
}

pub fn mesh(data: MeshData) -> Mesh {
    Mesh::new(data).unwrap()
}
