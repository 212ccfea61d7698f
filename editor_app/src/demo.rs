//! The built-in level: a walled garden on a plinth, made only of the primitives. It is meant to be taken apart, so it
//! has a little of everything: groups, shared materials, lights, cameras, colliders, loose crates and a player.
//! In Play, walking into the pavilion sets off a fountain of glowing balls.

use std::sync::Arc;

use glam::{Vec3, vec3};
use maquette_assets::{AssetId, Material, Primitive};
use maquette_scene::components::{
    Camera, CharacterController, Collider, DirectionalLight, MeshRenderer, Motion, PointLight, RigidBody, SensorSwitch,
    Shape,
};
use maquette_scene::{Component, EntityId, EntityRef, Flags, Place, Registry, Scene, SceneRead, Transform};

/// Where the editor's camera starts.
pub const EYE: Vec3 = vec3(20.5, 16.0, 27.0);
/// What it looks at.
pub const TARGET: Vec3 = vec3(0.0, 0.9, 0.0);

/// Builds the level.
pub fn build(registry: Arc<Registry>) -> Scene {
    let mut level = LevelBuilder { scene: Scene::with_registry(registry), ..LevelBuilder::default() };
    level.sun_and_cameras();
    level.ground();
    level.walls();
    level.pavilion();
    level.pool();
    level.garden();
    level.yard();
    level.scene
}

#[derive(Clone, Copy)]
struct Paint {
    name: &'static str,
    srgb: u32,
    roughness: f32,
    metallic: f32,
    glow: f32,
}

const fn matt(name: &'static str, srgb: u32) -> Paint {
    Paint { name, srgb, roughness: 0.85, metallic: 0.0, glow: 0.0 }
}

const PLINTH: Paint = matt("Slate", 0x4a5160);
const PAVING: Paint = matt("Paving", 0xcdb994);
const STONE: Paint = matt("Limestone", 0xece2cf);
const PLASTER: Paint = matt("Ochre plaster", 0xdf9f68);
const TILE: Paint = matt("Terracotta", 0xb8492f);
const GRASS: Paint = matt("Grass", 0x76994a);
const CYPRESS: Paint = matt("Cypress", 0x2f6646);
const BLOSSOM: Paint = matt("Blossom", 0xee93a3);
const WOOD: Paint = matt("Wood", 0xb07d46);
const DARK_WOOD: Paint = matt("Dark wood", 0x5d4030);
const COPPER: Paint = Paint { roughness: 0.5, ..matt("Verdigris", 0x3d9c92) };
const WATER: Paint = Paint { roughness: 0.08, ..matt("Water", 0x2389ab) };
const IRON: Paint = Paint { roughness: 0.5, metallic: 0.6, ..matt("Iron", 0x33363d) };
const BRASS: Paint = Paint { roughness: 0.28, metallic: 1.0, ..matt("Brass", 0xf5c35a) };
const FLAME: Paint = Paint { glow: 4.0, ..matt("Lamp glass", 0xffc070) };
const SPARK: Paint = Paint { glow: 3.0, ..matt("Spark", 0x58d0ff) };

const VALID: &str = "the demo level's values are valid";

#[derive(Default)]
struct LevelBuilder {
    scene: Scene,
    materials: Vec<(&'static str, AssetId)>,
    parent: Option<EntityId>,
}

impl LevelBuilder {
    fn sun_and_cameras(&mut self) {
        let sun = self.empty("Sun", Transform::at(vec3(-6.0, 12.0, 8.0)).with_rotation(vec3(-42.0, -38.0, 0.0)));
        self.attach(sun, |light: &mut DirectionalLight| {
            light.color = vec3(1.0, 0.93, 0.82);
            light.shadow_distance = 80.0;
        });
        let overview = Transform::at(vec3(22.0, 11.0, 21.0)).with_rotation(vec3(-19.0, 46.0, 0.0));
        let camera = self.empty("Overview camera", overview);
        self.attach(camera, |lens: &mut Camera| lens.fov = 40.0);

        let player = self.shape(
            "Player",
            Primitive::Capsule,
            COPPER,
            Transform::at(vec3(0.0, 0.9, 8.5)).with_scale(Vec3::splat(0.85)),
        );
        self.attach(player, |collider: &mut Collider| {
            collider.shape = Shape::Capsule { radius: 0.5, half_height: 0.5 }
        });
        self.attach(player, |settings: &mut CharacterController| settings.max_strength = 400.0);
        let eyes =
            self.scene.create_at(Place::under(player), "Player camera", Transform::at(Vec3::Y * 0.8)).expect(VALID);
        self.attach(eyes, |lens: &mut Camera| lens.fov = 65.0);
    }

    fn ground(&mut self) {
        self.folder("Ground", |level| {
            level.block("Plinth", PLINTH, [0.0, -0.9, 0.0], [23.4, 0.6, 21.4]);
            level.block("Courtyard", PAVING, [0.0, -0.3, 0.0], [24.0, 0.32, 22.0]);
            level.block("West lawn", GRASS, [-6.8, 0.0, 5.2], [8.0, 0.1, 9.2]);
            level.block("East lawn", GRASS, [8.4, 0.0, -5.4], [5.2, 0.1, 7.6]);
            level.folder("Bounds", |level| {
                for (name, x, z) in
                    [("East", 12.3, 0.0), ("West", -12.3, 0.0), ("South", 0.0, 11.3), ("North", 0.0, -11.3)]
                {
                    // Its origin is buried in the plinth, and its icon with it.
                    let fence = level.empty(&format!("{name} bound"), Transform::at(vec3(x * 0.7, -0.6, z * 0.7)));
                    let half_extents = if x == 0.0 { vec3(12.6, 5.0, 0.3) } else { vec3(0.3, 5.0, 11.6) };
                    level.make_body(fence, Shape::Box { half_extents }, Motion::Static);
                    level
                        .scene
                        .update(fence, |collider: &mut Collider| collider.offset = vec3(x * 0.3, 5.0, z * 0.3))
                        .expect(VALID);
                }
            });
            for step in 0..7 {
                let z = 9.9 - step as f32 * 1.45;
                level.ornament(
                    &format!("Flagstone {}", step + 1),
                    Primitive::Cube,
                    STONE,
                    [0.0, 0.0, z],
                    [2.4, 0.05, 1.2],
                );
            }
        });
    }

    fn walls(&mut self) {
        self.folder("Walls", |level| {
            level.wall("North wall", vec3(0.0, 0.0, -10.4), 0.0, 20.0);
            level.wall("West wall", vec3(-11.4, 0.0, 0.0), 90.0, 18.0);
            level.tower("Keep", vec3(-10.0, 0.0, -9.0), 3.8, 7.5);
            level.tower("East tower", vec3(10.5, 0.0, -9.5), 2.7, 4.8);
            level.tower("South tower", vec3(-10.5, 0.0, 9.5), 2.7, 4.2);
        });
    }

    fn wall(&mut self, name: &str, at: Vec3, yaw: f32, length: f32) {
        self.group(name, Transform::at(at).with_rotation(Vec3::Y * yaw), |level| {
            level.block("Masonry", PLASTER, [0.0; 3], [length, 2.8, 0.8]);
            level.ornament("Coping", Primitive::Cube, STONE, [0.0, 2.8, 0.0], [length, 0.2, 1.0]);
            let merlons = (length / 1.6) as u32;
            for index in 0..merlons {
                let x = (index as f32 + 0.5) * length / merlons as f32 - length / 2.0;
                level.ornament(
                    &format!("Merlon {}", index + 1),
                    Primitive::Cube,
                    STONE,
                    [x, 3.0, 0.0],
                    [0.8, 0.5, 0.7],
                );
                if index % 3 == 1 {
                    level.ornament("Banner", Primitive::Cube, TILE, [x, 1.0, 0.42], [0.8, 1.7, 0.05]);
                }
            }
        });
    }

    fn tower(&mut self, name: &str, at: Vec3, width: f32, height: f32) {
        self.group(name, Transform::at(at), |level| {
            level.drum("Footing", STONE, 0.0, width + 0.25, 0.6);
            level.drum("Shaft", PLASTER, 0.6, width, height - 0.6);
            level.drum("Cornice", STONE, height, width + 0.45, 0.35);
            level.ornament(
                "Roof",
                Primitive::Cone,
                TILE,
                [0.0, height + 0.35, 0.0],
                [width + 0.8, width * 0.9, width + 0.8],
            );
            level.ornament("Finial", Primitive::Sphere, BRASS, [0.0, height + 0.2 + width * 0.9, 0.0], [0.35; 3]);
            let reach = width / 2.0 - 0.1;
            for (x, z) in [(reach, 0.0), (0.0, reach)] {
                level.ornament("Window", Primitive::Cube, DARK_WOOD, [x, height - 1.4, z], [0.36, 0.9, 0.36]);
            }
        });
    }

    fn pavilion(&mut self) {
        self.folder("Terrace", |level| {
            level.block("Podium", STONE, [0.0, 0.0, -5.4], [9.0, 1.2, 8.0]);
            level.group("Stairs", Transform::at(vec3(0.0, 0.0, -1.4)), |level| {
                for step in 0..5 {
                    let (z, height) = (0.2 + step as f32 * 0.4, 1.0 - step as f32 * 0.2);
                    level.block(&format!("Step {}", 5 - step), STONE, [0.0, 0.0, z], [3.6, height, 0.4]);
                }
            });
            let centre = vec3(0.0, 1.2, -5.4);
            level.group("Pavilion", Transform::at(centre), |level| {
                level.drum("Floor", TILE, 0.0, 6.6, 0.12);
                for index in 0..8 {
                    let (sin, cos) = ((index as f32 + 0.5) * std::f32::consts::TAU / 8.0).sin_cos();
                    let at = Transform::at(vec3(sin * 2.7, 0.12, cos * 2.7));
                    level.within(&format!("Column {}", index + 1), at, |level| {
                        level.drum("Base", STONE, 0.0, 0.64, 0.2);
                        level.drum("Shaft", STONE, 0.2, 0.42, 3.5);
                        level.drum("Capital", STONE, 3.7, 0.64, 0.2);
                    });
                }
                level.drum("Entablature", STONE, 4.0, 6.3, 0.5);
                level.ornament("Roof", Primitive::Cone, COPPER, [0.0, 4.5, 0.0], [7.0, 2.0, 7.0]);
                level.ornament("Finial", Primitive::Sphere, BRASS, [0.0, 6.35, 0.0], [0.5; 3]);
            });
            level.group("Orrery", Transform::at(centre), |level| {
                level.drum("Pedestal", PLINTH, 0.12, 0.9, 0.7);
                let heart = Transform::at(Vec3::Y * 1.6);
                level.shape(
                    "Ring",
                    Primitive::Torus,
                    BRASS,
                    heart.with_rotation(vec3(65.0, 30.0, 0.0)).with_scale(vec3(1.6, 0.6, 1.6)),
                );
                let star = level.shape("Star", Primitive::Sphere, FLAME, heart.with_scale(Vec3::splat(0.5)));
                level.attach(star, |light: &mut PointLight| {
                    light.color = vec3(1.0, 0.7, 0.4);
                    light.intensity = 12.0;
                    light.range = 6.0;
                });
            });
            let trigger = level.empty("Pavilion trigger", Transform::at(centre + vec3(0.0, 1.0, 2.0)));
            level.attach(trigger, |collider: &mut Collider| collider.shape = Shape::Box { half_extents: Vec3::ONE });
            level.attach(trigger, |body: &mut RigidBody| {
                body.motion = Motion::Static;
                body.is_sensor = true;
            });
            let surprise = level.surprise(centre);
            let target = Some(EntityRef(level.scene.uuid(surprise)));
            level.attach(trigger, |switch: &mut SensorSwitch| {
                switch.target = target;
                switch.once = true;
            });
        });
    }

    /// Hidden until the trigger shows it: a light, and a ring of balls that leap from the orrery.
    fn surprise(&mut self, centre: Vec3) -> EntityId {
        const BALLS: usize = 16;
        let surprise = self.within("Surprise", Transform::at(centre + Vec3::Y * 1.6), |level| {
            let glow = level.empty("Glow", Transform::at(Vec3::Y * 1.4));
            level.attach(glow, |light: &mut PointLight| {
                light.color = vec3(0.3, 0.8, 1.0);
                light.intensity = 40.0;
                light.range = 9.0;
            });
            for index in 0..BALLS {
                let (sin, cos) = (index as f32 * std::f32::consts::TAU / BALLS as f32).sin_cos();
                let at = Transform::at(vec3(sin, 0.0, cos) * 0.65).with_scale(Vec3::splat(0.22));
                let ball = level.shape(&format!("Spark {}", index + 1), Primitive::Sphere, SPARK, at);
                level.attach(ball, |collider: &mut Collider| collider.shape = Shape::Sphere { radius: 0.5 });
                level.attach(ball, |body: &mut RigidBody| {
                    body.linear_velocity = vec3(sin * 0.7, 2.0 + (index % 3) as f32 * 0.5, cos * 0.7);
                    body.mass = 0.3;
                    body.gravity_factor = 0.25;
                    body.angular_damping = 1.5;
                    body.material.restitution = 0.8;
                });
            }
        });
        self.scene.set_flags(surprise, Flags::DEFAULT.with_group(true).with_active(false)).expect(VALID);
        surprise
    }

    fn pool(&mut self) {
        self.group("Fountain", Transform::at(vec3(-6.4, 0.1, 5.4)), |level| {
            level.drum("Basin", STONE, 0.0, 4.4, 0.4);
            level.ornament("Water", Primitive::Cylinder, WATER, [0.0, 0.3, 0.0], [3.8, 0.12, 3.8]);
            level.drum("Stem", STONE, 0.4, 0.45, 0.9);
            level.drum("Bowl", STONE, 1.3, 1.7, 0.18);
            level.ornament("Upper water", Primitive::Cylinder, WATER, [0.0, 1.4, 0.0], [1.4, 0.1, 1.4]);
            level.ornament("Orb", Primitive::Sphere, BRASS, [0.0, 1.45, 0.0], [0.6; 3]);
        });
    }

    fn garden(&mut self) {
        self.folder("Garden", |level| {
            for (index, (x, z, height)) in
                [(-6.2, -8.0, 5.0), (-6.2, -5.2, 4.4), (-6.2, -2.4, 3.8), (6.4, -8.2, 4.6)].into_iter().enumerate()
            {
                level.group(&format!("Cypress {}", index + 1), Transform::at(vec3(x, 0.0, z)), |level| {
                    level.drum("Trunk", DARK_WOOD, 0.0, 0.28, 0.8);
                    level.ornament("Lower crown", Primitive::Cone, CYPRESS, [0.0, 0.7, 0.0], [1.8, height * 0.62, 1.8]);
                    level.ornament(
                        "Upper crown",
                        Primitive::Cone,
                        CYPRESS,
                        [0.0, height * 0.42, 0.0],
                        [1.35, height * 0.58, 1.35],
                    );
                });
            }
            for (index, (x, z, yaw)) in [(8.8, -4.2, 20.0), (-9.0, 1.6, 140.0)].into_iter().enumerate() {
                let at = Transform::at(vec3(x, 0.1, z)).with_rotation(Vec3::Y * yaw);
                level.group(&format!("Cherry tree {}", index + 1), at, |level| {
                    level.drum("Trunk", DARK_WOOD, 0.0, 0.34, 2.0);
                    for (base, size) in [([0.0, 1.8, 0.0], 2.3), ([0.95, 1.6, 0.3], 1.5), ([-0.7, 1.6, 0.6], 1.4)] {
                        level.ornament("Crown", Primitive::Icosphere, BLOSSOM, base, [size, size * 0.85, size]);
                    }
                });
            }
            for (index, (x, z)) in [(-2.3, 1.2), (2.3, 1.2), (-2.0, 9.4), (2.0, 9.4)].into_iter().enumerate() {
                level.group(&format!("Lantern {}", index + 1), Transform::at(vec3(x, 0.0, z)), |level| {
                    level.drum("Foot", IRON, 0.0, 0.32, 0.25);
                    level.drum("Post", IRON, 0.25, 0.11, 1.75);
                    level.ornament("Cap", Primitive::Cone, IRON, [0.0, 2.34, 0.0], [0.55, 0.25, 0.55]);
                    let glass = level.ornament("Glass", Primitive::Cylinder, FLAME, [0.0, 2.0, 0.0], [0.3, 0.34, 0.3]);
                    level.attach(glass, |light: &mut PointLight| {
                        light.color = vec3(1.0, 0.7, 0.4);
                        light.intensity = 4.0;
                        light.range = 4.0;
                    });
                });
            }
        });
    }

    fn yard(&mut self) {
        self.folder("Yard", |level| {
            level.block("Loading dock", DARK_WOOD, [9.6, 0.0, 1.8], [3.4, 1.0, 3.0]);
            let slope =
                Transform::at(vec3(9.6, 0.42, 5.0)).with_rotation(Vec3::X * 16.0).with_scale(vec3(2.0, 0.16, 3.65));
            let ramp = level.shape("Ramp", Primitive::Cube, WOOD, slope);
            level.make_body(ramp, Shape::default(), Motion::Static);
            let crates = [
                ([5.4, 0.52, 6.6], 8.0),
                ([6.55, 0.52, 6.5], -6.0),
                ([5.95, 1.52, 6.55], 24.0),
                ([9.0, 1.5, 1.4], 15.0),
                ([4.6, 0.52, 3.6], 35.0),
            ];
            for (index, (at, yaw)) in crates.into_iter().enumerate() {
                let at = Transform::at(at.into()).with_rotation(Vec3::Y * yaw);
                let body = level.group(&format!("Crate {}", index + 1), at, |level| {
                    level.shape("Boards", Primitive::Cube, WOOD, Transform::IDENTITY.with_scale(Vec3::splat(0.96)));
                    for y in [-0.36, 0.26] {
                        level.ornament("Batten", Primitive::Cube, DARK_WOOD, [0.0, y, 0.0], [1.0, 0.1, 1.0]);
                    }
                });
                level.make_body(body, Shape::default(), Motion::Dynamic);
            }
            let ball = level.shape(
                "Ball",
                Primitive::Sphere,
                TILE,
                Transform::at(vec3(10.4, 1.4, 2.4)).with_scale(Vec3::splat(0.8)),
            );
            level.make_body(ball, Shape::Sphere { radius: 0.5 }, Motion::Dynamic);
        });
    }

    fn empty(&mut self, name: &str, transform: Transform) -> EntityId {
        self.scene.create_at(self.parent.map_or(Place::ROOT, Place::under), name, transform).expect(VALID)
    }

    fn attach<T: Component + Default>(&mut self, entity: EntityId, set_up: impl FnOnce(&mut T)) {
        let mut component = T::default();
        set_up(&mut component);
        self.scene.insert(entity, component).expect(VALID);
    }

    fn within(&mut self, name: &str, transform: Transform, fill: impl FnOnce(&mut Self)) -> EntityId {
        let entity = self.empty(name, transform);
        let outer = self.parent.replace(entity);
        fill(self);
        self.parent = outer;
        entity
    }

    /// A parent that only keeps the hierarchy tidy.
    fn folder(&mut self, name: &str, fill: impl FnOnce(&mut Self)) {
        self.within(name, Transform::IDENTITY, fill);
    }

    /// A parent that a click on any part selects.
    fn group(&mut self, name: &str, transform: Transform, fill: impl FnOnce(&mut Self)) -> EntityId {
        let entity = self.within(name, transform, fill);
        self.scene.set_flags(entity, Flags::DEFAULT.with_group(true)).expect(VALID);
        entity
    }

    fn shape(&mut self, name: &str, primitive: Primitive, paint: Paint, transform: Transform) -> EntityId {
        let (entity, material) = (self.empty(name, transform), self.material(paint));
        self.attach(entity, |mesh| *mesh = MeshRenderer::new(primitive.id()).with_material(material));
        entity
    }

    /// A shape with no collider, placed by the middle of its underside.
    fn ornament(&mut self, name: &str, primitive: Primitive, paint: Paint, base: [f32; 3], size: [f32; 3]) -> EntityId {
        let centre = Vec3::from(base) + Vec3::Y * size[1] / 2.0;
        self.shape(name, primitive, paint, Transform::at(centre).with_scale(size.into()))
    }

    /// A solid box, placed by the middle of its underside.
    fn block(&mut self, name: &str, paint: Paint, base: [f32; 3], size: [f32; 3]) {
        let entity = self.ornament(name, Primitive::Cube, paint, base, size);
        self.make_body(entity, Shape::default(), Motion::Static);
    }

    /// A solid cylinder on its parent's axis.
    fn drum(&mut self, name: &str, paint: Paint, base: f32, diameter: f32, height: f32) {
        let entity = self.ornament(name, Primitive::Cylinder, paint, [0.0, base, 0.0], [diameter, height, diameter]);
        self.make_body(entity, Shape::Hull { mesh: None }, Motion::Static);
    }

    fn make_body(&mut self, entity: EntityId, shape: Shape, motion: Motion) {
        let mass = if motion == Motion::Dynamic { 12.0 } else { 0.0 };
        self.attach(entity, |collider: &mut Collider| collider.shape = shape);
        self.attach(entity, |body: &mut RigidBody| {
            body.motion = motion;
            body.mass = mass;
        });
    }

    fn material(&mut self, paint: Paint) -> AssetId {
        if let Some(&(_, id)) = self.materials.iter().find(|(name, _)| *name == paint.name) {
            return id;
        }
        let [_, red, green, blue] = paint.srgb.to_be_bytes().map(egui::ecolor::linear_f32_from_gamma_u8);
        let material = Material {
            base_color: [red, green, blue, 1.0],
            roughness: paint.roughness,
            metallic: paint.metallic,
            emissive_color: if paint.glow > 0.0 { [red, green, blue] } else { [0.0; 3] },
            emissive_strength: paint.glow.max(1.0),
            ..Material::default()
        };
        let id = AssetId::random();
        self.scene.assets_mut().insert(id, paint.name, None, material);
        self.materials.push((paint.name, id));
        id
    }
}
