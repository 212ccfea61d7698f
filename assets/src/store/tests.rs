use std::collections::BTreeMap;

use super::*;
use crate::{ColorSpace, Image, Primitive, Sampler, TextureSlot};

/// A mesh that uses a material that uses a texture.
fn chain(assets: &mut Assets) -> [AssetId; 3] {
    let [mesh, material, texture] = [(); 3].map(|()| AssetId::random());
    let image = Arc::new(Image::new(1, 1, vec![255; 4], None).unwrap());
    assets.insert(texture, "t", None, Texture { image, sampler: Sampler::default(), color_space: ColorSpace::Srgb });
    let base_color_texture = Some(TextureSlot::new(texture));
    assets.insert(material, "m", None, Material { base_color_texture, ..Material::default() });
    let mut cube = assets.get(AssetId::PLACEHOLDER_MESH).unwrap().clone();
    cube.map_dependencies(|_| material);
    assets.insert(mesh, "c", None, cube);
    [mesh, material, texture]
}

#[test]
fn a_hold_reaches_through_mesh_and_material_to_the_texture() {
    let mut assets = Assets::new();
    let [mesh, material, texture] = chain(&mut assets);
    let (mesh_hold, material_hold) = (assets.hold(mesh), assets.hold(material));
    let copy = mesh_hold.clone();
    drop(mesh_hold);
    assert_eq!(assets.collect(), 0);
    assets.take_changes();

    drop(copy);
    assert_eq!(assets.collect(), 1);
    assert_eq!(assets.take_changes(), [mesh]);
    assert!(assets.texture(texture).is_some());

    drop(material_hold);
    assert_eq!(assets.collect(), 2);
    assert!(!assets.contains(texture));
}

#[test]
fn built_in_assets_outlive_collection_and_refuse_writes() {
    let mut assets = Assets::new();
    let cube = Primitive::Cube.id();
    assets.declare(cube, Source::new("/a.glb", "mesh/Cube"));
    assets.remove(cube);
    assert_eq!(assets.collect(), 0);
    assert!(assets.mesh(cube).is_some() && assets.source(cube).is_none());
    assert!(assets.take_changes().contains(&cube));
}

#[test]
fn a_missing_mesh_keeps_its_source_and_draws_as_the_placeholder() {
    let mut assets = Assets::new();
    let (id, source) = (AssetId::random(), Source::new("/kit/wall.glb", "mesh/Wall"));
    assets.declare(id, source.clone());
    assert_eq!(assets.missing().collect::<Vec<_>>(), [id]);
    assert_eq!((assets.name(id), assets.id_for(&source)), (Some("Wall"), id));
    assert_eq!(assets.drawn_mesh_id(id), AssetId::PLACEHOLDER_MESH);
}

#[test]
fn clones_of_a_project_choose_the_same_id_and_namesakes_differ() {
    let mut assets = Assets::new();
    let [ours, theirs] = ["/ann", "/bo/work"].map(|root| Source::new(format!("{root}/kit/wall.glb"), "mesh/Wall"));
    let id = assets.id_for(&ours);
    assert_eq!(assets.id_for(&theirs), id);
    assets.declare(id, ours);
    assert_ne!(assets.id_for(&theirs), id);
}

#[test]
fn a_preferred_id_yields_to_the_one_that_the_source_has_and_to_another_asset() {
    let mut assets = Assets::new();
    let [tree, rock] = ["tree", "rock"].map(|name| Source::new(format!("/{name}/model.glb"), "mesh/Body"));
    let (stored, fresh) = (AssetId::random(), AssetId::random());
    assert_eq!(assets.id_preferring(&tree, fresh), fresh);
    assets.declare(stored, tree.clone());
    assert_eq!(assets.id_preferring(&tree, fresh), stored);
    assert_ne!(assets.id_preferring(&rock, stored), stored);

    // A merge can leave two ids for one source. Either may go.
    assets.declare(fresh, tree.clone());
    assets.remove(stored);
    assert_eq!(assets.id_for(&tree), fresh);
}

#[test]
fn a_file_is_known_by_any_spelling_for_as_long_as_it_has_assets() {
    let mut assets = Assets::new();
    let [link, other_link, real] = ["/link.glb", "/other.glb", "/real.glb"].map(Path::new);
    let id = AssetId::random();
    assets.declare(id, Source::new(link, "mesh/Wall"));
    assets.note_real_path(link, real);
    assets.declare(id, Source::new(link, "mesh/Door"));
    assert_eq!([real, other_link].map(|path| assets.spelling_of(path, real)), [link; 2]);
    assets.remove(id);
    assert_eq!(assets.spelling_of(other_link, real), other_link);
}

/// Marks from the holds, and leaves the rest.
fn survivors(assets: &Assets, holds: &[Hold]) -> Vec<AssetId> {
    let live = assets.with_dependencies(holds.iter().map(Hold::id));
    assets.ids().filter(|id| id.is_built_in() || live.contains(id)).collect()
}

#[test]
fn collection_and_the_indices_agree_with_a_search_of_the_whole_table() {
    let mut random = fastrand::Rng::with_seed(5);
    let ids: Vec<_> = (0..24).map(|_| AssetId::random()).collect();
    let (mut tables, mut holds) = ([Assets::new(), Assets::new()], Vec::new());
    tables[1] = tables[0].clone();
    let mut mirrors = [(); 2].map(|()| (crate::Mirror::default(), BTreeMap::new()));
    for step in 0..20_000 {
        // The clone is left alone for so long that it misses some releases.
        let turn = usize::from(step % 10_000 > 9_900);
        let assets = &mut tables[turn];
        let index = random.usize(1..ids.len());
        let source = Source::new(format!("/{}.glb", random.u8(..3)), format!("material/{}", random.u8(..3)));
        let before = assets.revision();
        match random.u8(..9) {
            0 | 1 => {
                let normal_texture = Some(TextureSlot::new(ids[random.usize(..=index)]));
                assets.insert(ids[index], "m", Some(source), Material { normal_texture, ..Material::default() });
                assert_eq!(Vec::from_iter(assets.written_since(before).unwrap()), [ids[index]]);
            }
            2 => assets.declare(ids[index], source),
            3 => assets.unload(ids[index]),
            4 => assets.remove(ids[index]),
            5 | 6 if holds.len() < 6 => holds.push(assets.hold(ids[index])),
            5 | 6 => drop(holds.swap_remove(random.usize(..holds.len()))),
            _ => {
                let expected = survivors(assets, &holds);
                assets.collect();
                assert_eq!(Vec::from_iter(assets.ids()), expected);
            }
        }
        assert!(assets.missing().eq(assets.ids().filter(|&id| assets.get(id).is_none())));
        // Now often, and now too seldom to be told what was written.
        if random.u32(..if step % 4_000 < 2_000 { 3 } else { 600 }) == 0 {
            let (mirror, seen) = &mut mirrors[turn];
            let now = BTreeMap::from_iter(assets.ids().filter_map(|id| Some((id, Arc::clone(assets.material(id)?)))));
            let address = |all: &BTreeMap<AssetId, Arc<Material>>, id: &AssetId| all.get(id).map(Arc::as_ptr);
            let differing = now.keys().chain(seen.keys()).filter(|id| address(&now, id) != address(seen, id));
            let reported = mirror.update(assets, |asset| matches!(asset, Asset::Material(_)));
            assert_eq!(BTreeSet::from_iter(&reported), differing.collect());
            *seen = now;
        }
        let path = Path::new("/0.glb");
        let in_file = assets.ids().filter(|&id| assets.source(id).is_some_and(|source| source.path == path));
        assert_eq!(BTreeSet::from_iter(assets.ids_from(path)), in_file.collect());
    }
}
