//! Work grows with the number of files and materials, and no faster. Only debug builds count it.

use maquette_interchange::{Opened, faults, write};
use maquette_scene::Scene;
use serde_json::json;

use crate::support::*;

/// Checks that each count which `work` gives for eight times as many files is at most nine times as high.
#[track_caller]
fn assert_linear(work: impl Fn(u32) -> Vec<(&'static str, u64)>) {
    for ((case, few), (_, many)) in work(10).into_iter().zip(work(80)) {
        assert!(few > 0 && many <= few * 9, "{case}: {few} for 10 files, and {many} for 80");
    }
}

/// What validating a scene costs, and writing it in each format.
fn validate_and_write(folder: &Folder, scene: &Scene, counts: &mut Vec<(&'static str, u64)>) {
    let mut count = |case, work: &dyn Fn()| {
        let before = scene.assets().visited();
        work();
        counts.push((case, scene.assets().visited() - before));
    };
    count("validate", &|| assert_eq!(faults(scene), []));
    for name in ["out.scene.ron", "out.glb", "out.gltf", "out.luth"] {
        count(name, &|| _ = write(scene, &folder.path(name)).unwrap());
    }
}

#[test]
fn model_files() {
    assert_linear(|files| {
        let (folder, mut scene) = (Folder::new(), Scene::new());
        for number in 0..files {
            import(&mut scene, &folder.put(&format!("kit/{number}.glb"), kit(&[("Body", number as f32 + 1.0)])));
            scene.assets_mut().collect();
        }
        let mut counts = vec![("import", scene.assets().visited())];
        validate_and_write(&folder, &scene, &mut counts);
        counts.push(("open", open(&folder.path("out.scene.ron")).scene.assets().visited()));

        std::fs::rename(folder.path("kit"), folder.path("KIT")).unwrap();
        let Opened { scene, listed, .. } = open(&folder.path("out.scene.ron"));
        assert_eq!(faults(&scene), []);
        // Less the folders above, which others share.
        let above = folder.path("").ancestors().skip(1).map(|above| above.read_dir().unwrap().count()).sum::<usize>();
        assert!(listed < 2 * above + 2 * files as usize + 50, "{listed} entries were listed");
        counts
    });
}

#[test]
fn luth_materials_that_share_a_texture() {
    assert_linear(|files| {
        let folder = Folder::new();
        folder.put_asset(1, "assets/paint.png", picture([5; 4], image::ImageFormat::Png));
        folder.put_asset(2, "assets/prop.glb", Gltf::triangle().glb());
        let entity = |number| {
            let material = json!({"roughness": 0.25, "textures": [{"type": 0, "uuid": id(1)}]});
            folder.put_asset(number, &format!("assets/materials/{number}/paint.mat"), material.to_string());
            json!({"meshRenderer": {"modelUUID": id(2), "materialUUID": id(number)}})
        };
        let luth = open(&folder.put("assets/a.luth", luth_text(&(10..10 + files).map(entity).collect())));
        let mut counts = vec![("open", luth.scene.assets().visited()), ("search", luth.listed as u64)];
        validate_and_write(&folder, &luth.scene, &mut counts);

        let Opened { scene, listed, .. } = open(&folder.path("out.scene.ron"));
        counts.extend([("open again", scene.assets().visited()), ("search again", listed as u64)]);
        let images: Vec<_> = scene.assets().textures().map(|(_, texture)| &texture.image).collect();
        assert!(images.len() == files as usize && images.iter().all(|image| std::sync::Arc::ptr_eq(image, images[0])));
        counts
    });
}
