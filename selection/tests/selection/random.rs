//! Random edits, against a plain list that keeps whole copies of itself for back and forward.

use std::collections::BTreeSet;

use maquette_scene::{Scene, SceneRead, Uuid};
use maquette_selection::SelectMode::{Add, Remove, Replace, Toggle};
use maquette_selection::SelectionModel;

#[derive(Default)]
struct Plain {
    now: Vec<Uuid>,
    back: Vec<Vec<Uuid>>,
    forward: Vec<Vec<Uuid>>,
}

#[test]
fn it_equals_a_plain_list_and_its_log_keeps_a_reader_right() {
    for seed in 0..150 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut scene, mut selection, mut plain) = (Scene::new(), SelectionModel::new(), Plain::default());
        let (mut reader, mut read_at) = (BTreeSet::new(), 0);
        (0..14).for_each(|_| _ = scene.create("entity"));
        for _ in 0..60 {
            let all: Vec<_> = scene.entities().collect();
            let (a, b) = (all[rng.usize(..all.len())], all[rng.usize(..all.len())]);
            match rng.u32(..12) {
                0 => {
                    scene.destroy(a).unwrap();
                    (0..2).for_each(|_| _ = scene.create("entity"));
                }
                1 => _ = scene.set_parent(a, Some(b)),
                2 => {
                    // As a delete and its undo within one frame: the same UUIDs under other ids.
                    let record = scene.capture(&[a]).unwrap();
                    scene.destroy(a).unwrap();
                    scene.restore(&record).unwrap();
                }
                3 => scene.raise_epoch(),
                4 | 5 => {
                    assert_eq!(selection.back(&scene), !plain.back.is_empty());
                    plain.forward.extend(plain.back.pop().map(|then| std::mem::replace(&mut plain.now, then)));
                }
                6 => {
                    assert_eq!(selection.forward(&scene), !plain.forward.is_empty());
                    plain.back.extend(plain.forward.pop().map(|then| std::mem::replace(&mut plain.now, then)));
                }
                _ => {
                    let mode = [Replace, Add, Toggle, Toggle, Remove][rng.usize(..5)];
                    let mut ids = all.clone();
                    rng.shuffle(&mut ids);
                    ids.truncate(rng.usize(..6));
                    let before = plain.now.clone();
                    plain.now.retain(|_| mode != Replace);
                    for uuid in ids.iter().map(|&id| scene.uuid(id)) {
                        match (plain.now.contains(&uuid), mode) {
                            (true, Toggle | Remove) => plain.now.retain(|&other| other != uuid),
                            (false, Replace | Add | Toggle) => plain.now.push(uuid),
                            _ => {}
                        }
                    }
                    if plain.now != before {
                        plain.back.push(before);
                        plain.forward.clear();
                    }
                    selection.select(&scene, ids, mode);
                }
            }
            crate::settle(&mut scene, &mut selection);
            plain.now.retain(|&uuid| scene.find(uuid).is_some());

            assert_eq!(selection.uuids().collect::<Vec<_>>(), plain.now, "seed {seed}");
            let ids: Vec<_> = plain.now.iter().map(|&uuid| scene.find(uuid).unwrap()).collect();
            assert!(scene.entities().all(|id| selection.contains(id) == ids.contains(&id)));
            assert!(selection.active(&scene).map_or(ids.is_empty(), |active| ids.contains(&active)));
            let roots = ids.iter().filter(|&&id| !scene.ancestors(id).any(|above| ids.contains(&above)));
            assert!(roots.eq(selection.roots(&scene).iter()));

            if rng.bool() {
                let is_set = |slot: &u32| selection.slots().contains(*slot as usize);
                let touched =
                    selection.changed_since(read_at).map_or_else(|| (0..scene.slot_count()).collect(), Vec::from);
                touched
                    .into_iter()
                    .for_each(|slot| _ = if is_set(&slot) { reader.insert(slot) } else { reader.remove(&slot) });
                read_at = selection.revision();
                assert_eq!(reader, ids.iter().map(|id| id.slot()).collect());
            }
        }
    }
}
