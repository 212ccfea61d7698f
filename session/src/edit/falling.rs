//! Letting things fall: straight down to the floor, or by simulation until they rest.
//!
//! Either can take long, so either can go on as a task. A prop that is moved meanwhile stays where the user put it.

use foldhash::{HashMap, HashSet};
use glam::{Affine3A, Vec3};
use maquette_assets::Aabb;
use maquette_history::{Operation, Outcome};
use maquette_physics::{Settled, Settling};
use maquette_scene::file::Progress;
use maquette_scene::{EntityId, Scene, SceneRead, Transform, Uuid};
use maquette_viewport::Ray;

use crate::edit::landing::tidy;
use crate::tasks::Sliced;
use crate::{EditorSession, Interruption, SessionError, TaskKind};

/// Where a prop was when its fall was asked for.
#[derive(PartialEq)]
struct Start {
    transform: Transform,
    world_from_parent: Affine3A,
}

impl Start {
    fn of(scene: &Scene, id: EntityId) -> Self {
        Self { transform: scene.transform(id), world_from_parent: scene.parent_world(id) }
    }
}

type Starts = HashMap<EntityId, Start>;

fn starts_of(scene: &Scene, props: &[EntityId]) -> Starts {
    props.iter().map(|&id| (id, Start::of(scene, id))).collect()
}

impl EditorSession {
    /// Lets entities fall onto whatever is under them until they rest, as one undo step. Neither needs a collider.
    pub fn settle(&mut self, entities: &[Uuid]) -> Result<Outcome, SessionError> {
        let (settling, starts) = self.prepare_to_settle(entities)?;
        let settled = settling.run(&Progress::new())?;
        self.land_settled(settled, &starts)
    }

    pub(crate) fn settle_selection(&mut self) -> Result<(), SessionError> {
        if !self.tasks.takes_commands() {
            return self.settle(&self.selected()).map(drop);
        }
        let (settling, starts) = self.prepare_to_settle(&self.selected())?;
        self.spawn_labeled(TaskKind::Compute, "Settling".to_owned(), move |progress| {
            let settled = settling.run(progress)?;
            Ok(move |session: &mut Self| session.land_settled(settled, &starts).map(drop))
        });
        Ok(())
    }

    fn prepare_to_settle(&mut self, entities: &[Uuid]) -> Result<(Settling, Starts), SessionError> {
        self.interrupt(Interruption::Edit);
        self.rest_previews();
        let (props, animator) = (self.ids_of(entities)?, self.play.animator());
        let mut settling = Settling::new(self.document.scene(), &props, |id, mesh| {
            let deformation = animator.deformation(id)?;
            Some((0..mesh.positions.len()).map(|vertex| deformation.position(mesh, vertex)).collect())
        })?;
        for outer in &self.in_place.outer {
            settling = settling.among(outer.scene())?;
        }
        Ok((settling, starts_of(self.document.scene(), &props)))
    }

    fn land_settled(&mut self, settled: Settled, starts: &Starts) -> Result<Outcome, SessionError> {
        let outcome = self.land("Settle", settled.transforms, starts)?;
        self.warn_each(settled.typed_warnings);
        Ok(outcome)
    }

    /// Moves each selected root straight down until it rests on something unselected, or else on the grid.
    pub(crate) fn drop_to_floor(&mut self) -> Result<(), SessionError> {
        self.rest_previews();
        let roots = self.selection.roots(self.document.scene()).to_vec();
        let dropping = Dropping {
            starts: starts_of(self.document.scene(), &roots),
            falling: roots.iter().copied().collect(),
            pending: roots.into_iter(),
            moves: Vec::new(),
        };
        self.run_in_slices("Dropping to the floor", dropping)
    }

    /// The transform that stands a root on what is below it. The search starts from its middle, so what is half sunk
    /// comes up.
    fn dropped(&mut self, root: EntityId, falling: &HashSet<EntityId>) -> Option<Transform> {
        let origin = Vec3::from(self.scene().world(root).translation);
        let bounds = self.drawn_bounds(root).unwrap_or(Aabb::around([origin]));
        // Short of its edges, so that it falls past a neighbour that it only touches.
        let feet = (0..9).map(|index| Vec3::new((index % 3 - 1) as f32, 0.0, (index / 3 - 1) as f32) * 0.9);
        let height_under = |foot: Vec3| {
            let down = Ray { origin: bounds.center() + foot * bounds.half_extents(), direction: Vec3::NEG_Y };
            Some(self.surface_along(down, |id| falling.contains(&id))?.point.y)
        };
        let highest = feet.filter_map(height_under).reduce(f32::max);
        let on_grid = |direction| self.grid_along(Ray { origin: bounds.center(), direction });
        let floor = match highest {
            Some(floor) => floor,
            None => on_grid(Vec3::NEG_Y).or_else(|| on_grid(Vec3::Y))?.point.y,
        };
        let scene = self.scene();
        let fall = tidy(scene.parent_world(root).inverse().transform_vector3(Vec3::Y * (floor - bounds.min.y)));
        let present = scene.transform(root);
        // Only what changes is rounded.
        let position = Vec3::select(fall.cmpeq(Vec3::ZERO), present.position, tidy(present.position + fall));
        position.is_finite().then_some(Transform { position, ..present })
    }

    /// Makes the moves as one undo step, but for the props that are no longer at their starts.
    fn land(
        &mut self,
        label: &str,
        moves: Vec<(EntityId, Transform)>,
        starts: &Starts,
    ) -> Result<Outcome, SessionError> {
        let scene = self.document.scene();
        let (mut transforms, mut overtaken) = (Vec::new(), Vec::new());
        for (id, transform) in moves.into_iter().filter(|&(id, _)| scene.is_alive(id)) {
            if starts[&id] == Start::of(scene, id) {
                transforms.push((scene.uuid(id), transform));
            } else {
                overtaken.push(id);
            }
        }
        self.warn_of(&overtaken, "was moved meanwhile, so it stays there", "were moved meanwhile, so they stay there");
        let operations = vec![Operation::SetTransforms(transforms)];
        self.apply(Operation::Batch { label: label.to_owned(), operations })
    }
}

struct Dropping {
    starts: Starts,
    falling: HashSet<EntityId>,
    pending: std::vec::IntoIter<EntityId>,
    moves: Vec<(EntityId, Transform)>,
}

impl Sliced for Dropping {
    fn advance(&mut self, session: &mut EditorSession) -> Option<f32> {
        let root = self.pending.next()?;
        if session.document.scene().is_alive(root) {
            let transform = session.dropped(root, &self.falling);
            self.moves.extend(transform.map(|transform| (root, transform)));
        }
        Some(1.0 - self.pending.len() as f32 / self.starts.len() as f32)
    }

    fn finish(self: Box<Self>, session: &mut EditorSession) -> Result<(), SessionError> {
        session.land("Drop to floor", self.moves, &self.starts).map(drop)
    }
}
