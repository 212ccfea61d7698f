//! The lamps' shadow maps are kept between frames: what is drawn again, and that the picture can't tell.

use glam::{Affine3A, Vec3};
use maquette_assets::{AlphaMode, Asset, AssetId, ColorSpace, Material, Primitive, TextureSlot};
use maquette_snapshot::{Light, LightKind, Posed, Shape, ViewSnapshot};

use crate::deformation::{posed, rigged};
use crate::lamp_shadows::lamp;
use crate::shadows::yard;
use crate::studio::*;

#[test]
fn only_the_faces_that_see_a_change_are_drawn_again() {
    let mut studio = yard(30.0);
    studio.lights = vec![lamp(-8.0, 1.0, 0.0, 5.0), lamp(8.0, 1.0, 0.0, 5.0)];
    let paint = studio.asset(Material::default());
    let block = shape(Primitive::Cube.id(), paint);
    let near = studio.add_shape(block, at(-5.0, 1.0, 0.0));
    let far = studio.add_shape(block, at(0.0, 1.0, 0.0));
    let mut total = 0;
    let mut drawn = |studio: &mut Studio| {
        let before = std::mem::replace(&mut total, studio.inspect(None).lamp_faces_drawn);
        total - before
    };
    assert_eq!([drawn(&mut studio), drawn(&mut studio)], [12, 0]);

    // The camera moves, looks away and comes back, and a second view joins it.
    for eye in [Vec3::new(3.0, 28.0, 5.0), Vec3::new(500.0, 30.0, 0.0), Vec3::new(0.0, 30.0, 1.0)] {
        studio.look(eye, eye.with_y(0.0), perspective());
        assert_eq!(drawn(&mut studio), 0);
    }
    let mut second = ViewSnapshot::default();
    (second.viewport, second.options) = (studio.snapshot.viewport, studio.snapshot.options);
    studio.snapshot.other_views.push(second);
    assert_eq!(drawn(&mut studio), 0);

    studio.set(far, Some((block, at(0.5, 1.0, 0.0))));
    studio.lights[0].color = Vec3::X;
    studio.renderer.send_assets(vec![(paint, Some(lit([0.5; 3], 1.0, 0.2).into()))]);
    assert_eq!(drawn(&mut studio), 0, "nothing that decides a shadow has changed");

    studio.set(near, Some((block, at(-5.2, 1.0, 0.0))));
    assert_eq!(drawn(&mut studio), 1, "a move within one face");
    studio.set(near, Some((block, at(5.0, 1.0, 0.0))));
    assert_eq!(drawn(&mut studio), 2, "a move from one lamp to the other");
    let masked = Material { alpha_mode: AlphaMode::Mask, ..Material::default() };
    studio.renderer.send_assets(vec![(paint, Some(masked.into()))]);
    assert_eq!(drawn(&mut studio), 1, "a mask");
    studio.set(near, None);
    assert_eq!(drawn(&mut studio), 1, "a removal");
    studio.lights[1].position.y = 2.0;
    assert_eq!(drawn(&mut studio), 6, "a lamp that moves");
}

/// All that has been given to a studio, so that a new one can be given the same.
struct Level {
    /// A mesh, a rigged mesh, a texture, and two materials.
    assets: [(AssetId, Option<Asset>); 5],
    things: Vec<Option<(Shape, Affine3A)>>,
    lights: Vec<Light>,
    poses: Vec<Posed>,
}

impl Level {
    fn new(random: &mut fastrand::Rng) -> Self {
        let mut level = Self {
            assets: std::array::from_fn(|_| (AssetId::random(), None)),
            things: vec![None; 12],
            lights: Vec::from_iter((0..3).map(|_| random_lamp(random))),
            poses: Vec::new(),
        };
        for index in 0..level.assets.len() {
            level.change_asset(random, index);
        }
        level.things = Vec::from_iter((0..12).map(|_| Some(level.random_thing(random))));
        level
    }

    fn random_thing(&self, random: &mut fastrand::Rng) -> (Shape, Affine3A) {
        let mesh = [Primitive::Sphere.id(), self.assets[0].0, self.assets[1].0][random.usize(..3)];
        let place =
            Affine3A::from_translation(random_spot(random) / 2.0) * Affine3A::from_rotation_y(random.f32() * 6.0);
        (shape(mesh, self.assets[random.usize(3..5)].0), place * scaled([1.0, -1.0][random.usize(..2)], 1.0, 1.0))
    }

    fn change_asset(&mut self, random: &mut fastrand::Rng, index: usize) {
        self.assets[index].1 = Some(match index {
            0 => {
                let mut data = quad();
                data.positions[2] += random_spot(random) / 4.0;
                mesh(data).into()
            }
            1 => mesh(rigged()).into(),
            2 => {
                let texels = [(); 4].map(|()| [255, 255, 255, random.u8(..)]);
                texture(2, &texels, ColorSpace::Srgb, nearest()).into()
            }
            _ => {
                let mut material = lit([0.8; 3], 0.0, 1.0);
                material.alpha_mode = if random.bool() { AlphaMode::Mask } else { AlphaMode::Opaque };
                material.alpha_cutoff = random.f32();
                material.base_color_texture = Some(TextureSlot::new(self.assets[2].0));
                material.into()
            }
        });
    }

    /// Makes one change to itself and to the studio, whose first slot is the floor.
    fn edit(&mut self, random: &mut fastrand::Rng, studio: &mut Studio) {
        let (thing, light) = (random.usize(..self.things.len()), random.usize(..self.lights.len()));
        let slot = thing as u32 + 1;
        match random.u8(..12) {
            0..=2 => self.things[thing] = Some(self.random_thing(random)),
            3 => self.things[thing] = None,
            4..=6 => {
                let index = random.usize(..self.assets.len());
                self.change_asset(random, index);
                studio.renderer.send_assets(vec![self.assets[index].clone()]);
            }
            7..=8 => {
                self.poses.retain(|posed| posed.slot != slot);
                let shift = random_spot(random) / 3.0;
                self.poses.push(posed(slot, &[Affine3A::from_translation(shift); 2], &[0.0, 0.0], shift));
            }
            9 if !self.poses.is_empty() => _ = self.poses.swap_remove(random.usize(..self.poses.len())),
            10 => self.lights[light] = random_lamp(random),
            _ => self.lights.swap(0, light),
        }
        studio.set(slot, self.things[thing]);
        (studio.lights, studio.poses) = (self.lights.clone(), self.poses.clone());
    }

    fn open(&self) -> Studio {
        let mut studio = yard(14.0);
        studio.renderer.send_assets(self.assets.to_vec());
        for &thing in &self.things {
            let slot = studio.add_shape(Shape::default(), Affine3A::IDENTITY);
            studio.set(slot, thing);
        }
        (studio.lights, studio.poses) = (self.lights.clone(), self.poses.clone());
        studio
    }
}

fn random_spot(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(random.f32() * 16.0 - 8.0, 1.0 + random.f32() * 2.0, random.f32() * 16.0 - 8.0)
}

fn random_lamp(random: &mut fastrand::Rng) -> Light {
    let (range, outer_angle) = (6.0 + random.f32() * 8.0, 0.5 + random.f32());
    let spot = LightKind::Spot { range, inner_angle: 0.3, outer_angle };
    let kind = if random.bool() { LightKind::Point { range } } else { spot };
    let position = random_spot(random) * Vec3::new(0.6, 1.0, 0.6);
    light(kind, position, -position, 20.0).with_shadows(random.u8(..6) != 0)
}

#[test]
fn after_random_edits_and_other_cameras_a_screenshot_is_that_of_a_new_renderer() {
    let mut random = fastrand::Rng::with_seed(6);
    let mut level = Level::new(&mut random);
    let mut studio = level.open();
    let view = studio.snapshot.viewport;
    for round in 0..16 {
        for _ in 0..3 {
            level.edit(&mut random, &mut studio);
            if round % 4 == 3 {
                studio.look(random_spot(&mut random) * 5.0, random_spot(&mut random) * 3.0, perspective());
            }
            if random.bool() {
                studio.inspect(None);
            }
        }
        studio.snapshot.viewport = view;
        let (kept, new) = (studio.shoot(), level.open().shoot());
        let differing = kept.pixels().zip(new.pixels()).filter(|(kept, new)| kept != new).count();
        assert_eq!(differing, 0, "in round {round}");
    }
}
