//! Tests of the whole crate. They live inside it so that they run with tiny chunks.

use maquette_scene::{EntityId, Flags, Place, Scene, SceneRead, Transform};
use maquette_selection::SelectionModel;

use crate::{DropIndicator, DropRefusal, Hierarchy, Navigation, Row, RowClick};

#[derive(Default)]
struct Outliner {
    scene: Scene,
    tree: Hierarchy<Scene>,
    selection: SelectionModel,
}

impl Outliner {
    /// From names with a dash before them for each level of depth.
    fn new(outline: &str) -> Self {
        let mut this = Self::default();
        let mut path = Vec::new();
        for word in outline.split_whitespace() {
            let name = word.trim_start_matches('-');
            path.truncate(word.len() - name.len());
            path.push(this.create(name, path.last().copied()));
        }
        this.settle();
        this
    }

    fn create(&mut self, name: &str, parent: Option<EntityId>) -> EntityId {
        self.scene.create_at(Place { parent, before: None }, name, Transform::IDENTITY).unwrap()
    }

    fn settle(&mut self) {
        self.scene.propagate();
        let changes = self.scene.take_changes();
        self.selection.repair(&self.scene, &changes);
        self.tree.update(&self.scene, &changes);
    }

    fn id(&self, name: &str) -> EntityId {
        self.scene.entities().find(|&id| self.scene.name(id) == name).unwrap()
    }

    fn outline(&self) -> String {
        let word = |row: Row| "-".repeat(row.depth as usize) + self.scene.name(row.entity);
        self.tree.rows(0..self.tree.len()).map(word).collect::<Vec<_>>().join(" ")
    }

    fn selected(&self) -> String {
        self.selection.entities(&self.scene).map(|id| self.scene.name(id)).collect::<Vec<_>>().join(" ")
    }

    fn click(&mut self, name: &str, click: RowClick) {
        let id = self.id(name);
        self.tree.click(&self.scene, &mut self.selection, id, click);
    }

    fn press(&mut self, navigation: Navigation, extend: bool) -> String {
        self.tree.navigate(&self.scene, &mut self.selection, navigation, extend);
        self.selected()
    }
}

#[test]
fn groups_start_collapsed_and_revealing_opens_the_way() {
    let mut outliner = Outliner::new("room -chair --leg -rug");
    for name in ["room", "chair"] {
        outliner.scene.set_flags(outliner.id(name), Flags::DEFAULT.with_group(true)).unwrap();
    }
    outliner.settle();
    assert_eq!(outliner.outline(), "room");
    assert_eq!(outliner.tree.reveal(&outliner.scene, outliner.id("leg")), Some(2));
    assert_eq!(outliner.outline(), "room -chair --leg -rug");
}

#[test]
fn a_group_that_is_dissolved_as_it_gains_a_child_shows_them_all() {
    let mut outliner = Outliner::new("room -chair");
    let room = outliner.id("room");
    outliner.scene.set_flags(room, Flags::DEFAULT.with_group(true)).unwrap();
    outliner.settle();
    outliner.scene.set_flags(room, Flags::DEFAULT).unwrap();
    outliner.create("rug", Some(room));
    outliner.settle();
    assert_eq!(outliner.outline(), "room -chair -rug");
}

#[test]
fn a_fold_outlasts_deletion_and_a_new_epoch() {
    let mut outliner = Outliner::new("a -b c");
    let a = outliner.id("a");
    outliner.tree.set_expanded(&outliner.scene, a, false);
    let record = outliner.scene.capture(&[a]).unwrap();
    outliner.scene.destroy(a).unwrap();
    outliner.settle();
    outliner.scene.restore(&record).unwrap();
    outliner.scene.raise_epoch();
    outliner.settle();
    assert_eq!(outliner.outline(), "a c");
}

#[test]
fn a_range_under_a_filter_takes_only_the_matches() {
    let mut outliner = Outliner::new("rock1 tree1 hill -rock2 -tree2 rock3");
    outliner.tree.filter_by_name(&outliner.scene, "ROCK");
    assert_eq!(outliner.outline(), "rock1 hill -rock2 rock3");
    outliner.click("rock1", RowClick::Replace);
    outliner.click("rock3", RowClick::Range);
    assert_eq!(outliner.selected(), "rock1 rock2 rock3");
}

#[test]
fn a_range_is_in_document_order_skips_hidden_rows_and_can_be_reshaped() {
    let mut outliner = Outliner::new("a b -hidden c d e");
    outliner.tree.set_expanded(&outliner.scene, outliner.id("b"), false);
    outliner.click("e", RowClick::Replace);
    outliner.click("c", RowClick::Toggle);
    outliner.click("a", RowClick::Range);
    assert_eq!(outliner.selected(), "e a b c");
    assert_eq!(outliner.selection.active(&outliner.scene), Some(outliner.id("a")));
    outliner.click("d", RowClick::Range);
    assert_eq!(outliner.selected(), "e c d");
}

#[test]
fn keys_walk_fold_and_extend() {
    let mut outliner = Outliner::new("a -b -c d");
    assert_eq!(outliner.press(Navigation::Down(1), false), "a");
    assert_eq!(outliner.press(Navigation::In, false), "b");
    assert_eq!(outliner.press(Navigation::Down(9), true), "b c d");
    assert_eq!(outliner.press(Navigation::Up(1), true), "b c");
    assert_eq!(outliner.press(Navigation::Out, false), "a");
    outliner.press(Navigation::Out, false);
    assert_eq!(outliner.outline(), "a d");
    outliner.press(Navigation::In, false);
    assert_eq!(outliner.outline(), "a -b -c d");
    assert_eq!(outliner.press(Navigation::Last, false), "d");
}

#[test]
fn drops_land_before_after_or_into_and_never_make_a_cycle() {
    let outliner = Outliner::new("a -b --c d e -f");
    let [a, b, c, d, e] = ["a", "b", "c", "d", "e"].map(|name| Some(outliner.id(name)));
    let intent = |row, depth| outliner.tree.drop_intent(&outliner.scene, |id| Some(id) == e, row, depth);
    let place = |row, depth| intent(row, depth).map(|intent| (intent.parent, intent.before));
    assert_eq!(place(0.1, 0), Ok((None, a)));
    assert_eq!(place(0.9, 0), Ok((a, b)));
    assert_eq!(place(2.5, 0), Ok((c, None)));
    assert_eq!([9, 1, 0].map(|depth| place(2.9, depth)), [Ok((b, None)), Ok((a, None)), Ok((None, d))]);
    assert_eq!(intent(2.9, 1).unwrap().indicator, DropIndicator::Gap { above: 3, depth: 1 });
    assert_eq!(place(3.9, 0), Ok((None, None)), "a dragged row is no anchor");
    assert_eq!([4.5, 5.1, 5.5].map(|row| place(row, 1)), [Err(DropRefusal::Cycle); 3]);
    assert_eq!(place(40.0, 3), Ok((None, None)));
}

#[test]
fn one_edit_writes_a_few_rows_in_a_scene_of_any_shape() {
    const COUNT: usize = 20_000;
    type ParentOfNext = fn(&[EntityId]) -> Option<&EntityId>;
    let shapes: [ParentOfNext; 3] = [|_| None, <[_]>::first, <[_]>::last];
    for (parent_of_next, filter) in shapes.into_iter().flat_map(|shape| [(shape, ""), (shape, "leaf")]) {
        let mut outliner = Outliner::default();
        let mut ids = Vec::new();
        for index in 0..COUNT {
            ids.push(outliner.create(if index % 9999 == 1 { "leaf" } else { "node" }, parent_of_next(&ids).copied()));
        }
        outliner.tree.filter_by_name(&outliner.scene, filter);
        outliner.settle();
        let written = outliner.tree.rows_written();

        let leaf = outliner.create("leaf", outliner.scene.parent(ids[COUNT / 2]));
        outliner.settle();
        outliner.scene.reorder(leaf, outliner.scene.place_of(ids[COUNT / 3])).unwrap();
        outliner.scene.set_name(ids[COUNT / 4], "leaf too").unwrap();
        outliner.settle();
        outliner.scene.destroy(ids[COUNT - 2]).unwrap();
        outliner.settle();
        assert!(outliner.tree.index_of(leaf).is_some());
        assert!(outliner.tree.rows_written() - written <= 3);
    }
}

#[test]
fn copying_and_deleting_many_subtrees_writes_only_their_rows() {
    let mut outliner = Outliner::default();
    let roots = Vec::from_iter((0..200).map(|_| outliner.create("house", None)));
    roots.iter().for_each(|&root| (0..49).for_each(|_| _ = outliner.create("brick", Some(root))));
    outliner.settle();
    let written = outliner.tree.rows_written();
    roots.iter().step_by(10).for_each(|&root| _ = outliner.scene.duplicate(root).unwrap());
    outliner.settle();
    roots.iter().step_by(10).for_each(|&root| outliner.scene.destroy(root).unwrap());
    outliner.settle();
    assert_eq!(outliner.tree.rows_written() - written, 20 * 50);
    assert_eq!(outliner.tree.rows(0..usize::MAX).collect::<Vec<_>>(), plain_rows(&outliner));

    // So many lone rows are quicker to list afresh, which starts when some are already gone.
    let bricks = Vec::from_iter(outliner.scene.entities().filter(|&id| outliner.scene.parent(id).is_some()));
    bricks.into_iter().step_by(2).for_each(|id| outliner.scene.destroy(id).unwrap());
    outliner.settle();
    assert_eq!(outliner.tree.rows_written() - written, 20 * 50 + outliner.scene.len() as u64);
    assert_eq!(outliner.tree.rows(0..usize::MAX).collect::<Vec<_>>(), plain_rows(&outliner));
}

/// The rows by their definition.
fn plain_rows(Outliner { scene, tree, .. }: &Outliner) -> Vec<Row> {
    let matches = |id| !tree.is_filtered() || scene.name(id) == "rock";
    let shows =
        |&id: &EntityId| scene.subtree(id).any(matches) && scene.ancestors(id).all(|id| tree.is_expanded(scene, id));
    let row = |entity| Row { entity, depth: scene.ancestors(entity).count() as u32, matches: matches(entity) };
    scene.entities().filter(shows).map(row).collect()
}

#[test]
fn random_edits_leave_the_rows_as_a_plain_listing_would() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut outliner = Outliner::new(&"tree -rock -tree --tree ".repeat(rng.usize(1..16)));
        for _ in 0..80 {
            for _ in 0..rng.usize(1..6) {
                let Outliner { scene, tree, .. } = &mut outliner;
                let all: Vec<_> = scene.entities().collect();
                let name = ["rock", "tree", "tree"][rng.usize(..3)];
                let (Some(&a), Some(&b)) = (rng.choice(&all), rng.choice(&all)) else {
                    scene.create(name).unwrap();
                    continue;
                };
                let place = if rng.bool() { scene.place_of(b) } else { Place { parent: Some(b), before: None } };
                match rng.u32(..40) {
                    0..9 => _ = scene.create_at(place, name, Transform::IDENTITY).unwrap(),
                    9..12 => scene.destroy(a).unwrap(),
                    12..20 => _ = scene.reorder(a, place),
                    20..26 => scene.set_name(a, name).unwrap(),
                    26..28 if all.len() < 100 => _ = scene.duplicate(a).unwrap(),
                    28..31 => scene.set_flags(a, Flags::DEFAULT.with_group(rng.bool())).unwrap(),
                    31..34 => tree.set_expanded(scene, a, rng.bool()),
                    34 => tree.set_subtree_expanded(scene, a, rng.bool()),
                    35 => _ = tree.reveal(scene, a),
                    36 => tree.filter_by_name(scene, if rng.bool() { "rock" } else { "" }),
                    37 if rng.u32(..8) == 0 => tree.set_all_expanded(scene, rng.bool()),
                    _ => {}
                }
            }
            outliner.settle();
            let expected = plain_rows(&outliner);
            assert_eq!(outliner.tree.rows(0..usize::MAX).collect::<Vec<_>>(), expected, "seed {seed}");
            for id in outliner.scene.entities() {
                assert_eq!(outliner.tree.index_of(id), expected.iter().position(|row| row.entity == id));
            }
        }
    }
}
