//! What holds for every merge, on seeded random edits.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;
use maquette_scene::{Scene, SceneRead, Uuid};

use crate::random::{self, Edit, Kind, OTHERS, TRACEABLE, edit_freely};
use crate::{merged, open, take_theirs, text_of};

/// A base, and two sides with their edits.
fn fork(random: &mut Rng) -> (String, [(Scene, Vec<Edit>); 2]) {
    let base = text_of(&random::scene(random, 9));
    let sides = [(); 2].map(|()| {
        let mut scene = open(&base);
        let edits = edit_freely(random, &mut scene, 8);
        (scene, edits)
    });
    (base, sides)
}

#[test]
fn merging_with_an_unchanged_side_gives_the_other_side_byte_for_byte() {
    for seed in 0..80 {
        let (base, sides) = fork(&mut Rng::with_seed(seed));
        let [side, other] = sides.map(|(scene, _)| text_of(&scene));
        // A side that holds conflicts is a side like any other.
        for side in [merged([&base, &side, &other]), side] {
            for texts in [[&base, &base, &side], [&base, &side, &base], [&base, &side, &side]] {
                assert_eq!(merged(texts.map(String::as_str)), side, "seed {seed}");
            }
        }
    }
}

#[test]
fn edits_to_different_fields_merge_to_what_one_person_would_get_by_making_them_all() {
    let kinds = [&TRACEABLE[..], &[Kind::Lock, Kind::Body]].concat();
    for seed in 0..100 {
        let mut random = Rng::with_seed(seed);
        let base = text_of(&random::scene(&mut random, 4));
        let (mut sides, mut both, mut taken) = ([open(&base), open(&base)], open(&base), HashSet::new());
        for side in &mut sides {
            for _ in 0..10 {
                let edit = Edit::random(&mut random, side, &kinds).unwrap();
                let is_shared = matches!(edit.kind, Kind::Glow | Kind::Bumps | Kind::GridOrigin | Kind::GridRotation);
                if edit.kind == Kind::AddChild || taken.insert((edit.kind, (!is_shared).then_some(edit.entity))) {
                    assert_eq!(edit.apply(side), edit.apply(&mut both));
                }
            }
        }
        assert_eq!(merged([&base, &text_of(&sides[0]), &text_of(&sides[1])]), text_of(&both), "seed {seed}");
    }
}

#[test]
fn edits_of_any_kind_in_different_subtrees_merge_to_the_same() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let base = text_of(&random::scene(&mut random, 16));
        let (mut sides, mut both) = ([open(&base), open(&base)], open(&base));
        let roots: Vec<_> = both.roots().collect();
        let areas = [0, 1].map(|side| -> HashSet<Uuid> {
            roots
                .iter()
                .skip(side)
                .step_by(2)
                .flat_map(|&root| both.descendants(root))
                .map(|id| both.uuid(id))
                .collect()
        });
        for (side, area) in sides.iter_mut().zip(areas) {
            for _ in 0..60 {
                let edit =
                    Edit::random(&mut random, side, &[&OTHERS[..], &[Kind::AddChild, Kind::Refer]].concat()).unwrap();
                if area.contains(&edit.entity) && area.contains(&edit.other) {
                    assert_eq!(edit.apply(side), edit.apply(&mut both));
                }
            }
        }
        assert_eq!(merged([&base, &text_of(&sides[0]), &text_of(&sides[1])]), text_of(&both), "seed {seed}");
    }
}

#[test]
fn moves_of_different_siblings_merge_with_additions_among_them() {
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let base: Vec<u8> = (0..8).collect();
        let mut movers = base.clone();
        random.shuffle(&mut movers);
        let sides = [0, 1].map(|side| {
            let mut list = base.clone();
            // A swap of neighbours could as well be a move of the other one.
            let far = |to: &usize| to.abs_diff(movers[side].into()) > 1;
            let to = std::iter::repeat_with(|| random.usize(..8)).find(far).unwrap();
            list.retain(|&item| item != movers[side]);
            list.insert(to, movers[side]);
            list.insert(random.usize(..=8), 8 + side as u8);
            list
        });
        let text = |list: &[u8]| {
            let lines: String = list.iter().map(|item| format!("(uuid: #{item}, name: \"{item}\"),")).collect();
            format!("(version: 1, entities: [{lines}])")
        };
        let scene = open(&merged([&text(&base), &text(&sides[0]), &text(&sides[1])]));
        assert_eq!((scene.len(), scene.conflicts().len()), (10, 0), "{sides:?}");
        let order: Vec<u8> = scene.roots().map(|id| scene.name(id).parse().unwrap()).collect();
        for (side, other) in [(0, 1), (1, 0)] {
            let own = |list: &[u8]| -> Vec<u8> {
                list.iter().copied().filter(|&item| item != movers[other] && item < 8).collect()
            };
            assert_eq!(own(&order), own(&sides[side]), "{sides:?} gave {order:?}");
        }
    }
}

#[test]
fn every_result_loads_and_holds_the_work_of_both_sides() {
    let (mut causes, mut blocked) = (BTreeSet::<&str>::new(), 0);
    let kinds = [
        "both sides changed",
        "ours deleted",
        "theirs deleted",
        "added",
        "refer to",
        "placed",
        "below it",
        "moved it",
        "reordered",
        "excludes",
        "removed",
    ];
    for seed in 0..500 {
        let (base, sides) = fork(&mut Rng::with_seed(seed));
        let texts = sides.each_ref().map(|(scene, _)| text_of(scene));
        let text = merged([&base, &texts[0], &texts[1]]);
        let mut scene = open(&text);
        causes.extend(kinds.iter().filter(|&kind| scene.conflicts().any(|conflict| conflict.cause.contains(kind))));

        // What a side wrote and did not itself overwrite, as text that no UUID can hold by chance.
        let traces = |side: usize, text: &str| -> Vec<u32> {
            let is_in = |number: &u32| {
                [" {}", "({}", "/{}"].iter().any(|form| text.contains(&form.replace("{}", &number.to_string())))
            };
            sides[side]
                .1
                .iter()
                .filter(|edit| TRACEABLE.contains(&edit.kind))
                .map(|edit| edit.number)
                .filter(is_in)
                .collect()
        };
        for side in [0, 1] {
            assert_eq!(traces(side, &text), traces(side, &texts[side]), "seed {seed}, side {side}\n{text}");
        }

        // A material that nothing uses is only kept by its conflict.
        if scene.conflicts().any(|conflict| conflict.name == "Paint") {
            continue;
        }
        let mut kept = open(&text);
        while kept.remove_conflict(0).is_some() {}
        assert_eq!(traces(0, &text_of(&kept)), traces(0, &texts[0]), "seed {seed}: ours stands\n{text}");
        // Their parent for an entity may lie below it by now, and then the user has to move one of them first.
        let count = scene.conflicts().len();
        if let Err(error) = (0..count).try_for_each(|_| take_theirs(&mut scene)) {
            assert!(error.to_string().contains("cycle"), "seed {seed}: {error}\n{text}");
            blocked += 1;
            continue;
        }
        assert_eq!(traces(1, &text_of(&scene)), traces(1, &texts[1]), "seed {seed}: theirs can be taken\n{text}");
    }
    assert!(blocked < 10, "{blocked}");
    assert_eq!(causes.len(), kinds.len(), "the edits only led to {causes:?}");
}
