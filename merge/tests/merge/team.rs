//! A team that edits one level at random, merges in every pattern, and settles its conflicts either way.
//!
//! The level is read as *facts*, such as a prop's place in the world or the file of its model. Each branch remembers
//! which edit gave each fact its value, and which edits it has seen. After a merge, each side's value must be in the
//! scene, or be what taking theirs gives, unless the other side has seen it and decided otherwise.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use glam::Vec3;
use maquette_assets::{AssetId, Material, Source};
use maquette_merge::their_edits;
use maquette_scene::components::{MeshRenderer, PointLight};
use maquette_scene::file::{Document, Progress};
use maquette_scene::{EntityId, Grid, Place, Scene, SceneRead, Transform, Uuid};

/// Something that keeps the versions of one scene file.
pub trait Repository {
    /// Stores a version, and names it.
    fn commit(&mut self, parents: &[&str], text: &str) -> String;
    /// The merged text of two commits, and whether the merge reported conflicts.
    fn merge(&mut self, ours: &str, theirs: &str) -> (String, bool);
}

/// What a run has been through, to show that it tests something.
#[derive(Debug, Default)]
pub struct Tally {
    pub clean: usize,
    pub conflicted: usize,
    pub criss_crosses: usize,
}

const PAINT: AssetId = AssetId::from_uuid(Uuid::from_u128(0xb << 124));
const PROPS: usize = 4;

type Fact = (Option<Uuid>, &'static str);
/// A prop that is not there has no facts.
type Facts = BTreeMap<Fact, String>;

/// What gave a fact its value: an edit, or the choice in a conflict of what some edit wrote.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    number: u32,
    edit: u32,
}

#[derive(Clone, Default)]
struct Branch {
    commit: String,
    text: String,
    facts: Facts,
    causes: BTreeMap<Fact, BTreeSet<Event>>,
    seen: BTreeSet<u32>,
}

struct Team<'a> {
    repository: &'a mut dyn Repository,
    /// The scene's file, beside which the models are put.
    path: &'a Path,
    seed: u64,
    random: Rng,
    clock: u32,
    tally: &'a mut Tally,
}

/// Lets two people work for some rounds.
pub fn work(repository: &mut dyn Repository, path: &Path, seed: u64, rounds: usize, tally: &mut Tally) {
    let mut team = Team { repository, path, seed, random: Rng::with_seed(seed), clock: 0, tally };
    let start = team.start();
    let mut branches = [start.clone(), start];
    for _ in 0..rounds {
        for branch in &mut branches {
            team.edit(branch);
        }
        let [first, second] = &branches;
        match team.random.u8(..4) {
            0 => branches[0] = team.merge(first, second),
            1 => branches[1] = team.merge(second, first),
            _ => {
                branches = [team.merge(first, second), team.merge(second, first)];
                team.tally.criss_crosses += 1;
            }
        }
    }
}

impl Team<'_> {
    fn tick(&mut self) -> u32 {
        self.clock += 1;
        self.clock
    }

    fn open(&self, text: &str) -> Scene {
        let registry = Arc::default();
        let parsed = Document::parse(text, self.path, &registry, &Progress::new());
        let (document, _) = parsed.unwrap_or_else(|error| panic!("seed {}: {error}\n{text}", self.seed));
        document.into_scene(&registry).unwrap()
    }

    fn text_of(&self, scene: &Scene) -> String {
        Document::of(scene).to_text(Some(self.path), &Progress::new()).unwrap()
    }

    fn start(&mut self) -> Branch {
        let mut scene = Scene::new();
        scene.assets_mut().insert(PAINT, "Paint", None, Material::default());
        let floor = scene.create("Floor").unwrap();
        scene.insert(floor, MeshRenderer::default().with_material(PAINT)).unwrap();
        for _ in 0..PROPS {
            self.add_prop(&mut scene);
        }
        let text = self.text_of(&scene);
        Branch { commit: self.repository.commit(&[], &text), facts: facts(&mut scene), text, ..Branch::default() }
    }

    fn add_prop(&mut self, scene: &mut Scene) {
        let id = scene.create(&format!("Prop {}", self.tick())).unwrap();
        scene.insert(id, PointLight::default()).unwrap();
        self.give_new_model(scene, id);
    }

    /// Every file would get the same id, and takes the first that is free, as with the first release's imports.
    fn give_new_model(&mut self, scene: &mut Scene, id: EntityId) {
        let path = self.path.with_file_name(format!("models/{}/export/model.glb", self.tick()));
        let path = maquette_scene::file::normalize(&path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "").unwrap();
        scene.insert(id, MeshRenderer::default()).unwrap();
        let used: BTreeSet<AssetId> = scene.used_assets().collect();
        let mut ids = (1..).map(|attempt| AssetId::from_uuid(Uuid::from_u128(0xa << 124 | attempt)));
        let mesh = ids.find(|mesh| !used.contains(mesh)).unwrap();
        scene.assets_mut().declare(mesh, Source::new(path, "mesh/Body"));
        scene.insert(id, MeshRenderer::new(mesh)).unwrap();
    }

    /// Commits a few edits. Each writes a value that there has never been.
    fn edit(&mut self, branch: &mut Branch) {
        let mut scene = self.open(&branch.text);
        for _ in 0..self.random.usize(1..4) {
            self.edit_once(&mut scene);
        }
        let (before, number) = (std::mem::replace(&mut branch.facts, facts(&mut scene)), self.tick());
        for fact in before.keys().chain(branch.facts.keys()).filter(|fact| before.get(fact) != branch.facts.get(fact)) {
            branch.causes.insert(*fact, [Event { number, edit: number }].into());
        }
        branch.seen.insert(number);
        branch.text = self.text_of(&scene);
        branch.commit = self.repository.commit(&[&branch.commit], &branch.text);
    }

    fn edit_once(&mut self, scene: &mut Scene) {
        let props: Vec<EntityId> = scene.entities().filter(|&id| scene.has::<PointLight>(id)).collect();
        let Some(&id) = self.random.choice(&props) else { return self.add_prop(scene) };
        let value = self.tick() as f32;
        scene.propagate();
        let place = Vec3::from(scene.world(id).translation);
        match self.random.u8(..10) {
            0 => scene.set_name(id, &format!("Prop {value}")).unwrap(),
            1 | 2 => {
                let origin = place - scene.transform(id).position;
                scene.set_transform(id, Transform::at(Vec3::X * value - origin)).unwrap();
            }
            3 => scene.update(id, |light: &mut PointLight| light.range = value + 0.5).unwrap(),
            4 => self.give_new_model(scene, id),
            5 => scene.set_grid(Grid::new(Vec3::X * value, Vec3::ZERO)).unwrap(),
            6 => {
                let paint = Material { normal_scale: value, ..Material::default() };
                scene.assets_mut().insert(PAINT, "Paint", None, paint);
            }
            7 => {
                let origin = Vec3::Z * value;
                let group = scene.create_at(Place::ROOT, &format!("Group {value}"), Transform::at(origin)).unwrap();
                scene.set_parent(id, Some(group)).unwrap();
                scene.set_transform(id, Transform::at(place - origin)).unwrap();
            }
            8 => scene.destroy(id).unwrap(),
            _ => self.add_prop(scene),
        }
    }

    /// Merges, checks that nothing is lost, and commits with all conflicts settled one way.
    fn merge(&mut self, ours: &Branch, theirs: &Branch) -> Branch {
        let (text, has_conflicts) = self.repository.merge(&ours.commit, &theirs.commit);
        let mut outcomes = [self.open(&text), self.open(&text)];
        let [kept, taken] = &mut outcomes;
        assert_eq!(has_conflicts, kept.conflicts().len() > 0, "seed {}\n{text}", self.seed);
        while let Some(conflict) = kept.remove_conflict(0) {
            for edit in their_edits(taken, &conflict, Some(self.path)).unwrap() {
                edit.apply(taken).unwrap();
            }
            taken.remove_conflict(0);
        }
        *if has_conflicts { &mut self.tally.conflicted } else { &mut self.tally.clean } += 1;

        let (options, choice, number) = (outcomes.each_mut().map(facts), self.random.usize(..2), self.tick());
        let mut merged =
            Branch { seen: &ours.seen | &theirs.seen, facts: options[choice].clone(), ..Branch::default() };
        merged.seen.insert(number);
        let all_facts = [&ours.facts, &theirs.facts, &options[0], &options[1]];
        let all_facts: BTreeSet<Fact> = all_facts
            .into_iter()
            .flat_map(Facts::keys)
            .chain(ours.causes.keys())
            .chain(theirs.causes.keys())
            .copied()
            .collect();
        for fact in all_facts {
            let offered = options.each_ref().map(|facts| facts.get(&fact));
            let values = [ours, theirs].map(|side| side.facts.get(&fact));
            let context = || format!("seed {}: {fact:?} was {values:?}, and is {offered:?}\n{text}", self.seed);
            assert!(offered.iter().all(|value| values.contains(value)), "{}", context());
            for (side, other) in [(ours, theirs), (theirs, ours)] {
                assert!(!side.has_news(fact, other) || offered.contains(&side.facts.get(&fact)), "{}", context());
            }

            let winners = [ours, theirs].into_iter().filter(|side| side.facts.get(&fact) == offered[choice]);
            let mut causes: BTreeSet<Event> = winners.flat_map(|side| side.causes_of(fact)).collect();
            if offered[0] != offered[1] {
                causes = [Event { number, edit: causes.iter().map(|event| event.edit).max().unwrap_or(0) }].into();
            }
            merged.causes.insert(fact, causes);
        }
        merged.text = self.text_of(&outcomes[choice]);
        merged.commit = self.repository.commit(&[&ours.commit, &theirs.commit], &merged.text);
        merged
    }
}

impl Branch {
    fn causes_of(&self, fact: Fact) -> impl Iterator<Item = Event> {
        self.causes.get(&fact).into_iter().flatten().copied()
    }

    /// Whether its value of a fact is one that `other` has not knowingly replaced.
    fn has_news(&self, fact: Fact, other: &Self) -> bool {
        // To choose their value in a conflict is no objection to their editing it further.
        let has_moved_on = other.causes_of(fact).any(|event| !self.seen.contains(&event.edit));
        let is_overtaken = |event: &Event| has_moved_on && (event.edit == 0 || other.seen.contains(&event.edit));
        self.causes_of(fact).any(|event| !other.seen.contains(&event.number) && !is_overtaken(&event))
    }
}

fn facts(scene: &mut Scene) -> Facts {
    scene.propagate();
    let mut facts = Facts::new();
    facts.insert((None, "grid"), scene.grid().origin.to_string());
    facts.insert((None, "paint"), scene.assets().material(PAINT).unwrap().normal_scale.to_string());
    for id in scene.entities() {
        let Some(light) = scene.get::<PointLight>(id) else { continue };
        let model = scene.assets().source(scene.get::<MeshRenderer>(id).unwrap().mesh).unwrap();
        for (name, value) in [
            ("name", scene.name(id).to_owned()),
            ("parent", scene.parent(id).map_or("none", |parent| scene.name(parent)).to_owned()),
            ("place", (scene.world(id).translation + 0.0).to_string()),
            ("range", light.range.to_string()),
            ("model", model.to_string()),
        ] {
            facts.insert((Some(scene.uuid(id)), name), value);
        }
    }
    facts
}
