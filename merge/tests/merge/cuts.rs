//! Brushes that one side cuts or joins with the editor's own operations, while the other side changes them.

use std::path::Path;

use glam::{DAffine3, DVec3, Vec3};
use maquette_assets::AssetId;
use maquette_history::{BrushEdit, ClipSide, DeletePolicy, FaceChange, History, Operation};
use maquette_merge::their_edits;
use maquette_scene::brush::{BrushShape, BrushSolid, FaceId, Plane};
use maquette_scene::{Anchor, Scene, SceneRead, Transform, Uuid};

use crate::{PATH, edited, merged, named, open, parse, text_of};

const TOP: FaceId = FaceId(3);

/// Where the Wall, 8 by 3 by 1 m, and the Wing that continues it stand.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Home {
    Plain,
    Group,
    Instance,
}

struct Level {
    scene: Scene,
    history: History,
}

type Deed = fn(&mut Level);

impl Level {
    fn open(text: &str, prefab: &str) -> Self {
        let mut scene = open(text);
        if text.contains("_prefab") {
            scene.set_prefab(Path::new("/game/levels/hall.scene.ron"), parse(prefab)).unwrap();
        }
        scene.propagate();
        Self { scene, history: History::default() }
    }

    fn apply(&mut self, operation: impl Into<Operation>) {
        self.history.apply(&mut self.scene, operation.into()).unwrap();
        self.scene.propagate();
    }

    fn uuid(&self, name: &str) -> Uuid {
        self.scene.uuid(named(&self.scene, name))
    }

    fn door(&mut self, left: f64) {
        let [min, max] = [DVec3::new(left, 0.0, -1.0), DVec3::new(left + 1.0, 2.0, 2.0)];
        let cutters = vec![BrushSolid::cuboid(min, max, AssetId::GRID_MATERIAL).unwrap()];
        self.apply(BrushEdit::Carve { entities: vec![self.uuid("Hall")], cutters });
    }

    fn clip(&mut self, name: &str) {
        let plane = Plane::through(DVec3::X * 4.5, DVec3::X);
        self.apply(BrushEdit::Clip { entities: vec![self.uuid(name)], plane, keep: ClipSide::Both });
    }

    fn raise(&mut self, name: &str) {
        self.apply(BrushEdit::MoveFaces { faces: vec![(self.uuid(name), TOP)], distance: 1.0 });
    }

    fn shift(&mut self, name: &str) {
        let id = named(&self.scene, name);
        let transform = self.scene.transform(id);
        let moved = Transform { position: transform.position + Vec3::Z * 9.0, ..transform };
        self.apply(Operation::SetTransforms(vec![(self.uuid(name), moved)]));
    }

    fn delete(&mut self, name: &str) {
        self.apply(Operation::Delete { entities: vec![self.uuid(name)], policy: DeletePolicy::Subtree });
    }

    fn rename(&mut self, name: &str, new: &str) {
        self.apply(Operation::Rename { entity: self.uuid(name), name: new.to_owned() });
    }

    /// Each brush's bounds and volume in the world, in millimetres and litres.
    fn geometry(&self) -> Vec<Vec<i64>> {
        let measure = |solid: BrushSolid| {
            let numbers = solid.bounds().into_iter().flat_map(|corner| corner.to_array()).chain([solid.volume()]);
            numbers.map(|number| (number * 1000.0).round() as i64).collect()
        };
        let solids = self.scene.entities().filter_map(|id| self.scene.brush_in_world(id));
        let mut all: Vec<Vec<i64>> = solids.map(measure).collect();
        all.sort();
        all
    }

    fn causes(&self) -> Vec<String> {
        self.scene.conflicts().map(|conflict| conflict.cause.clone()).collect()
    }

    fn take_theirs(&mut self) {
        let conflict = self.scene.remove_conflict(0).unwrap();
        for edit in their_edits(&self.scene, &conflict, Some(Path::new(PATH))).unwrap() {
            edit.apply(&mut self.scene).unwrap();
        }
        self.scene.propagate();
    }
}

struct Start {
    level: String,
    prefab: String,
}

impl Start {
    fn new(home: Home) -> Self {
        let mut hall = Level::open(r#"(version: 1, entities: [(uuid: #1, name: "Hall", group: true)])"#, "");
        for (name, left, right) in [("Wall", 0.0, 8.0), ("Wing", 8.0, 12.0)] {
            hall.apply(BrushEdit::Create {
                name: name.into(),
                at: Anchor { parent: Some(hall.uuid("Hall")), before: None },
                shape: BrushShape::Box,
                min: DVec3::X * left,
                max: DVec3::new(right, 3.0, 1.0),
                world_from_shape: DAffine3::IDENTITY,
                material: AssetId::GRID_MATERIAL,
            });
        }
        let prefab = text_of(&hall.scene);
        let level = match home {
            Home::Plain => edited(&prefab, &[(", group: true", "")]),
            Home::Group => prefab.clone(),
            Home::Instance => r#"(version: 2, assets: {#9: (path: "hall.scene.ron", item: "prefab")},
                entities: [(uuid: #2, name: "Hall", group: true, _prefab: (source: #9))])"#
                .to_owned(),
        };
        Self { level, prefab }
    }

    fn after(&self, deed: Deed) -> Level {
        let mut level = Level::open(&self.level, &self.prefab);
        deed(&mut level);
        level
    }

    fn merge(&self, ours: Deed, theirs: Deed) -> Level {
        let [ours, theirs] = [ours, theirs].map(|deed| text_of(&self.after(deed).scene));
        Level::open(&merged([&self.level, &ours, &theirs]), &self.prefab)
    }

    /// Whichever side is ours, there is one conflict, and each answer to it gives that side's geometry.
    fn assert_conflict(&self, [first, second]: [Deed; 2], case: &str) {
        for (ours, theirs) in [(first, second), (second, first)] {
            let mut level = self.merge(ours, theirs);
            assert_eq!(level.causes().len(), 1, "{case}: {:?}", level.causes());
            assert_eq!(level.geometry(), self.after(ours).geometry(), "{case}: ours");
            level.take_theirs();
            assert_eq!(level.geometry(), self.after(theirs).geometry(), "{case}: theirs");
            let reopened = Level::open(&text_of(&level.scene), &self.prefab);
            assert_eq!(reopened.geometry(), level.geometry(), "{case}: saved");
        }
    }

    /// Whichever side is ours, the merge is clean and gives the geometry that `both` does.
    fn assert_clean(&self, [first, second]: [Deed; 2], both: Deed) {
        for level in [self.merge(first, second), self.merge(second, first)] {
            assert_eq!((level.causes(), level.geometry()), (Vec::new(), self.after(both).geometry()));
        }
    }
}

const HOMES: [Home; 3] = [Home::Plain, Home::Group, Home::Instance];
const DOOR: Deed = |level| level.door(1.0);
const JOIN: Deed = |level| level.apply(BrushEdit::Join(vec![level.uuid("Wall"), level.uuid("Wing")]));
const RAISE: Deed = |level| level.raise("Wall");
const SHIFT: Deed = |level| level.shift("Wall");
const PAINT: Deed = |level| {
    let mut change = FaceChange::default();
    change.rotation = Some(45.0);
    level.apply(BrushEdit::SetFaces { faces: vec![(level.uuid("Wall"), TOP)], change });
};
const CUTS: [(&str, Deed); 6] = [
    ("door", DOOR),
    ("two doors", |level| [2.0, 5.0].into_iter().for_each(|left| level.door(left))),
    ("hollow", |level| level.apply(BrushEdit::Hollow { entities: vec![level.uuid("Wall")], thickness: 0.1 })),
    ("clip", |level| level.clip("Wall")),
    ("clip of all", |level| level.clip("Hall")),
    ("join", JOIN),
];

#[test]
fn a_cut_against_a_new_shape_a_deletion_or_another_cut_is_one_conflict() {
    let others: [(&str, Deed); 2] = [("raise", RAISE), ("delete", |level| level.delete("Wall"))];
    for home in HOMES {
        let start = Start::new(home);
        for (index, (name, cut)) in CUTS.into_iter().enumerate() {
            // The two clips make the same cut in the wall.
            let earlier = CUTS[..index].iter().filter(|(other, _)| !name.starts_with(other));
            for &(other_name, other) in others.iter().chain(earlier) {
                let case = format!("{home:?}, {name}, {other_name}");
                start.assert_conflict([cut, other], &case);
            }
        }
    }
}

#[test]
fn a_move_takes_the_pieces_along_if_they_hang_from_the_brush_and_is_otherwise_a_conflict() {
    for home in HOMES {
        let start = Start::new(home);
        for (name, cut) in CUTS {
            if home != Home::Plain || name.starts_with("clip") || name == "join" {
                start.assert_conflict([cut, SHIFT], &format!("{home:?}, {name}"));
            }
        }
        start.assert_clean([DOOR, |level| level.shift("Hall")], |level| {
            DOOR(level);
            level.shift("Hall");
        });
    }
    Start::new(Home::Plain).assert_clean([DOOR, SHIFT], |level| [DOOR, SHIFT].iter().for_each(|deed| deed(level)));
}

#[test]
fn a_group_that_is_clipped_in_two_never_moves_by_half() {
    for home in [Home::Group, Home::Instance] {
        Start::new(home).assert_conflict([|level| level.clip("Hall"), |level| level.shift("Hall")], "");
    }
}

#[test]
fn a_brush_that_was_joined_to_another_never_comes_back_inside_it() {
    let changes: [Deed; 4] = [
        |level| level.raise("Wing"),
        |level| level.shift("Wing"),
        |level| level.rename("Wing", "Annex"),
        |level| level.door(10.0),
    ];
    for home in HOMES {
        for (index, change) in changes.into_iter().enumerate() {
            Start::new(home).assert_conflict([JOIN, change], &format!("{home:?}, {index}"));
        }
    }
}

#[test]
fn paint_follows_a_join_and_never_reaches_only_one_piece() {
    for home in HOMES {
        Start::new(home).assert_clean([JOIN, PAINT], JOIN);
        Start::new(home).assert_conflict([DOOR, PAINT], &format!("{home:?}"));
    }
}

#[test]
fn the_same_cut_and_edits_of_other_brushes_merge() {
    for home in HOMES {
        let start = Start::new(home);
        CUTS.into_iter().for_each(|(_, cut)| start.assert_clean([cut, cut], cut));
        start.assert_clean([DOOR, |level| level.raise("Wing")], |level| {
            DOOR(level);
            level.raise("Wing");
        });
    }
}

#[test]
fn the_conflict_says_what_happened_and_leaves_other_fields_to_merge() {
    for home in HOMES {
        let start = Start::new(home);
        let level = start.merge(DOOR, |level| {
            RAISE(level);
            level.rename("Wall", "Front");
        });
        assert_eq!(level.causes(), [r#"ours cut "Wall" into pieces, but theirs reshaped it"#]);
        named(&level.scene, "Front");
        assert_eq!(start.merge(DOOR, |level| level.door(5.0)).causes(), [r#"both sides cut "Wall" into pieces"#]);
    }
}

#[test]
fn pieces_are_known_after_the_one_that_they_were_cut_from_is_deleted() {
    let cut: Deed = |level| {
        [1.0, 5.0].into_iter().for_each(|left| level.door(left));
        level.delete("Wall.1");
    };
    for home in [Home::Group, Home::Instance] {
        Start::new(home).assert_conflict([cut, RAISE], &format!("{home:?}"));
    }
}

#[test]
fn a_door_that_is_filled_and_cut_elsewhere_is_one_conflict_with_a_change_to_its_pieces() {
    let mut start = Start::new(Home::Group);
    start.level = text_of(&start.after(DOOR).scene);
    let recut: Deed = |level| {
        level.apply(BrushEdit::Join(["Wall", "Wall.1", "Wall.2"].map(|name| level.uuid(name)).into()));
        level.door(5.0);
    };
    start.assert_conflict([recut, |level| level.raise("Wall.2")], "");
}

#[test]
fn a_cut_in_a_group_that_the_other_side_dissolves_or_deletes_is_one_conflict() {
    let ungroup: Deed = |level| {
        let entities = vec![level.uuid("Wall"), level.uuid("Wing")];
        level.apply(Operation::Reparent { entities, to: Anchor::default(), keep_world: true });
        level.delete("Hall");
    };
    Start::new(Home::Group).assert_conflict([DOOR, ungroup], "ungroup");
    for home in HOMES {
        Start::new(home).assert_conflict([DOOR, |level| level.delete("Hall")], &format!("{home:?}"));
    }
}

/// Cuts, joins, pulls, moves or deletes one of the brushes. What is refused changes nothing.
fn edit_at_random(level: &mut Level, random: &mut fastrand::Rng, kinds: std::ops::Range<u8>) {
    let scene = &level.scene;
    let brushes = Vec::from_iter(scene.entities().filter(|&id| scene.brush_in_world(id).is_some()));
    let [Some(&id), Some(&other)] = [(); 2].map(|()| random.choice(&brushes)) else { return };
    let (entities, middle) = (vec![scene.uuid(id)], scene.brush_in_world(id).unwrap().center());
    let point = middle + DVec3::X * random.f64() * 0.04;
    let operation = match random.u8(kinds) {
        0 => BrushEdit::Hollow { entities, thickness: 0.02 + random.f64() * 0.1 }.into(),
        1 => BrushEdit::Clip { entities, plane: Plane::through(point, DVec3::X), keep: ClipSide::Both }.into(),
        2 => {
            let cutter = BrushSolid::cuboid(point - 0.3, point + 0.3, AssetId::GRID_MATERIAL).unwrap();
            BrushEdit::Carve { entities, cutters: vec![cutter] }.into()
        }
        3 => BrushEdit::MoveFaces { faces: vec![(entities[0], TOP)], distance: random.f64() + 0.1 }.into(),
        4 => Operation::SetTransforms(vec![(entities[0], Transform::at(Vec3::Z * (1.0 + random.f32())))]),
        5 => BrushEdit::Join(vec![entities[0], scene.uuid(other)]).into(),
        _ => Operation::Delete { entities, policy: DeletePolicy::Subtree },
    };
    _ = level.history.apply(&mut level.scene, operation);
    level.scene.propagate();
}

#[test]
fn whatever_follows_a_cut_each_side_s_geometry_can_be_had() {
    for home in HOMES {
        let mut start = Start::new(home);
        start.level = text_of(&start.after(|level| level.delete("Wing")).scene);
        for seed in 0..12 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut sides = [0..3, 0..4].map(|first_kinds| {
                let mut level = start.after(|_| {});
                edit_at_random(&mut level, &mut random, first_kinds);
                (0..random.u8(0..4)).for_each(|_| edit_at_random(&mut level, &mut random, 0..7));
                level
            });
            // A cut of which one piece is left is a change of faces.
            if sides[0].geometry().len() < 2 {
                continue;
            }
            random.shuffle(&mut sides);
            let [ours, theirs] = sides.each_ref().map(|side| text_of(&side.scene));
            let mut level = Level::open(&merged([&start.level, &ours, &theirs]), &start.prefab);
            assert_eq!(level.causes().len(), 1, "{home:?}, seed {seed}: {:?}", level.causes());
            assert_eq!(level.geometry(), sides[0].geometry(), "{home:?}, seed {seed}");
            level.take_theirs();
            assert_eq!(level.geometry(), sides[1].geometry(), "{home:?}, seed {seed}");
        }
    }
}
