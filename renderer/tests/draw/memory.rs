//! What assets take of the GPU's memory: compressed textures, and a budget that is too small.

use maquette_assets::{AlphaMode, AssetId, ColorSpace, Material, Sampler, TextureSlot};
use maquette_cache::Cache;
use maquette_renderer::Options;
use maquette_snapshot::ViewMode;

use crate::culling::differences;
use crate::detail::hills;
use crate::studio::*;

fn studio_with(budget: Option<u64>, compress_textures: bool) -> Studio {
    let mut options = Options::default();
    (options.memory.budget, options.memory.compress_textures) = (budget, Some(compress_textures));
    let mut studio = Studio::with(options);
    studio.shading().mode = ViewMode::Lit;
    studio
}

/// Waves that run a different way in each channel, with hard edges in blue and discs cut out of alpha. Its sides are
/// no multiple of a block's.
fn waves() -> (u32, Vec<[u8; 4]>) {
    let (width, height) = (518, 514);
    let texel = |at: u32| {
        let (x, y) = ((at % width) as f32, (at / width) as f32);
        let wave = |phase: f32| (127.5 + 127.5 * phase.sin()) as u8;
        let is_hole = (x % 64.0 - 32.0).hypot(y % 64.0 - 32.0) < 15.0;
        let blue = if (x + y) % 90.0 < 45.0 { 200 } else { 20 };
        [wave(x / 40.0), wave(y / 55.0), blue, if is_hole { 0 } else { 255 }]
    };
    (width, (0..width * height).map(texel).collect())
}

#[test]
fn a_compressed_texture_takes_far_less_memory_and_looks_the_same_from_near_and_far() {
    let (width, texels) = waves();
    for space in [ColorSpace::Srgb, ColorSpace::Linear] {
        let [plain, compressed] = [false, true].map(|compress| {
            let mut studio = studio_with(None, compress);
            studio.resize(512, 384);
            let empty = studio.inspect(None).asset_bytes;
            let base_color_texture = Some(studio.texture(width, &texels, space, Sampler::default()));
            let material = Material { base_color_texture, alpha_mode: AlphaMode::Mask, ..unlit(1.0, 1.0, 1.0) };
            let square = studio.asset(mesh(quad()));
            studio.add(square, material.clone(), scaled(3.0, 3.0, 1.0));
            studio.add(square, material, at(3.5, 0.0, 0.0) * scaled(0.4, 0.4, 1.0));
            (studio.shoot(), studio.inspect(None).asset_bytes - empty)
        });
        // A driver pads an image of such a size.
        assert!(compressed.1 * 2 < plain.1, "{} bytes against {}", compressed.1, plain.1);
        let covered = plain.0.pixels().filter(|&pixel| pixel != BLACK).count();
        assert!((110_000..140_000).contains(&covered), "{covered}");
        // The far square is a fiftieth of that, and there each block holds a good part of all three waves.
        let [slightly, badly] = [12, 64].map(|tolerance| differences(&plain.0, &compressed.0, tolerance));
        assert!(slightly < covered / 50 && badly < covered / 1000, "{slightly} and {badly} differ in {space:?}");
    }
}

fn add_tile(studio: &mut Studio, index: u8) -> AssetId {
    let texels = vec![[index * 40, 255, 0, 255]; 256 * 256];
    let id = studio.asset(texture(256, &texels, ColorSpace::Srgb, Sampler::default()));
    let material = Material { base_color_texture: Some(TextureSlot::new(id)), ..unlit(1.0, 1.0, 1.0) };
    let square = studio.asset(mesh(quad()));
    studio.add(square, material, at(f32::from(index) - 3.0, 0.0, 0.0) * scaled(0.4, 0.4, 1.0));
    id
}

#[test]
fn textures_past_the_budget_are_all_drawn_smaller_with_one_warning_and_grow_back() {
    const BUDGET: u64 = 600_000;
    let mut studio = studio_with(Some(BUDGET), false);
    let empty = studio.inspect(None).asset_bytes;
    let mut textures = Vec::new();
    for count in 1..=7 {
        textures.push(add_tile(&mut studio, count - 1));
        let shot = studio.shoot();
        for index in 0..count {
            assert_color(shot.at(f32::from(index) - 3.0, 0.0, 0.0), [index * 40, 255, 0]);
        }
        assert!(studio.inspect(None).asset_bytes - empty <= BUDGET * 5 / 4, "with {count}");
        assert_eq!(studio.warnings.len(), usize::from(count > 1), "{:?}", studio.warnings);
    }
    assert!(studio.warnings[0].contains("less detail"));

    studio.renderer.send_assets(textures[1..].iter().map(|&id| (id, None)).collect());
    assert_color(studio.shoot().at(-3.0, 0.0, 0.0), GREEN);
    assert!(studio.inspect(None).asset_bytes - empty > 256 * 256 * 4);
}

#[test]
fn meshes_past_the_budget_lose_their_finest_levels_and_keep_their_shape() {
    let [roomy, short] = [None, Some(200_000)].map(|budget| {
        let mut studio = studio_with(budget, false);
        studio.shading().full_detail = true;
        for x in [-2.0, 0.0, 2.0] {
            let ground = studio.asset(mesh(hills(60)));
            studio.add(ground, unlit(1.0, 0.0, 0.0), at(x, 0.0, 0.0));
        }
        (studio.shoot(), studio.inspect(None).visible_triangles, studio.warnings.len())
    });
    assert_eq!((roomy.1, roomy.2, short.2), (3 * 60 * 60 * 2, 0, 1));
    assert!((100..roomy.1 / 4).contains(&short.1), "{}", short.1);
    assert_eq!(differences(&roomy.0, &short.0, 0), 0);
}

#[test]
fn a_second_run_takes_textures_and_levels_from_the_cache_and_a_damaged_one_draws_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let (width, texels) = waves();
    let run = || {
        let cache = Cache::open(folder.path());
        let mut options = Options::default();
        options.memory.compress_textures = Some(true);
        options.cache = Some(cache.clone());
        let mut studio = Studio::with(options);
        // The same pixels make other blocks as colour than as data.
        for (x, space) in [(-2.0, ColorSpace::Srgb), (2.0, ColorSpace::Linear)] {
            let base_color_texture = Some(studio.texture(width, &texels, space, Sampler::default()));
            let square = studio.asset(mesh(quad()));
            studio.add(square, Material { base_color_texture, ..unlit(1.0, 1.0, 1.0) }, at(x, 0.0, 0.0));
        }
        let ground = studio.asset(mesh(hills(60)));
        studio.add(ground, unlit(1.0, 0.0, 0.0), at(0.0, 2.0, 0.0));
        (studio.shoot(), studio.inspect(None).visible_triangles, cache.lookups().hits)
    };
    let (first, second) = (run(), run());
    for subfolder in std::fs::read_dir(folder.path()).unwrap() {
        for entry in std::fs::read_dir(subfolder.unwrap().path()).unwrap() {
            std::fs::File::options().write(true).open(entry.unwrap().path()).unwrap().set_len(100).unwrap();
        }
    }
    let (damaged, mended) = (run(), run());
    assert_eq!([first.2, second.2, damaged.2, mended.2], [0, 3, 0, 3]);
    assert!(first.1 < 60 * 60 * 2, "the ground is drawn at a coarser level");
    for later in [second, damaged, mended] {
        assert_eq!((differences(&first.0, &later.0, 0), later.1), (0, first.1));
    }
}
