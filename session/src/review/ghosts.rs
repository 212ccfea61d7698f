//! A comparison in the viewport: a box round what was added or changed, and a see-through ghost where something was,
//! or where their side of a conflict would put it.
//!
//! They are projected here and drawn in the overlay, so they show through walls and are never picked. Every list is
//! capped, so a frame's cost is too.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine3A, BVec3, Vec3};
use maquette_assets::{Aabb, Mesh};
use maquette_merge::{Comparison, Edit, Mark, their_edits};
use maquette_scene::components::{Brush, MeshRenderer};
use maquette_scene::file::Conflict;
use maquette_scene::{EntityId, Scene, SceneRead, Subtrees, Uuid};
use maquette_snapshot::Overlay;
use maquette_viewport::Viewport;

use crate::EditorSession;
use crate::pen::Pen;

/// How many differences are marked at once.
const MAX_MARKS: usize = 300;
/// How many entities of a subtree, or values of a conflict, are looked at.
const MAX_PARTS: usize = 200;
/// How many entities all the marks of a frame may look at below their own.
const MAX_VISITS: usize = 3000;
/// Once ghosts have used up this many triangles, the rest are boxes.
const MAX_TRIANGLES: usize = 40_000;
/// The radius, in points, of what stands for an entity with no mesh.
const DIAMOND_RADIUS: f32 = 13.0;

const ADDED: [u8; 3] = [95, 207, 138];
const CHANGED: [u8; 3] = [242, 184, 75];
const REMOVED: [u8; 3] = [244, 106, 106];
const DISPUTED: [u8; 3] = [205, 130, 255];

/// One entity, somewhere that it is not.
pub(super) struct Ghost {
    world_from_local: Affine3A,
    mesh: Option<Arc<Mesh>>,
}

fn mesh_of(scene: &Scene, renderer: Option<&MeshRenderer>) -> Option<Arc<Mesh>> {
    renderer.map(|renderer| Arc::clone(scene.assets().mesh_or_placeholder(renderer.mesh)))
}

/// The mesh of a brush that is in no scene is made afresh, so its address says nothing.
fn have_one_shape(a: Option<&Arc<Mesh>>, b: Option<&Arc<Mesh>>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => Arc::ptr_eq(a, b) || a.positions == b.positions,
        _ => a.is_none() && b.is_none(),
    }
}

/// An entity at `world_from_root`, and the first of the meshes below it.
pub(super) fn of_subtree(scene: &Scene, root: EntityId, world_from_root: Affine3A) -> Vec<Ghost> {
    let mut worlds = HashMap::default();
    let ghost = |id: EntityId| {
        let above = scene.parent(id).and_then(|parent| worlds.get(&parent));
        let world_from_local = above.map_or(world_from_root, |&above| above * scene.transform(id).matrix());
        worlds.insert(id, world_from_local);
        let mesh = mesh_of(scene, scene.get(id));
        (id == root || mesh.is_some()).then_some(Ghost { world_from_local, mesh })
    };
    scene.subtree(root).take(MAX_PARTS).filter_map(ghost).collect()
}

/// What taking theirs would bring back, move or give another mesh.
pub(super) fn of_theirs(scene: &Scene, conflict: &Conflict) -> Vec<Ghost> {
    let values = conflict.values.iter().filter(|value| value.entity.is_some()).take(MAX_PARTS).cloned().collect();
    let mut theirs = HashMap::default();
    let mut note = |record: &Subtrees, row: usize, parent: Option<Uuid>| {
        let of_brush =
            record.components(row).find_map(|value| value.get::<Brush>()).map(|brush| Arc::new(brush.mesh()));
        let mesh = of_brush.or_else(|| mesh_of(scene, record.components(row).find_map(|value| value.get())));
        theirs.insert(record.row(row).uuid, (parent, record.row(row).transform, mesh));
    };
    let parent_now = |uuid| scene.parent(scene.find(uuid)?).map(|parent| scene.uuid(parent));
    let (mut order, mut moves) = (Vec::new(), HashMap::default());
    for edit in their_edits(scene, &Conflict::new("", "", values), None).unwrap_or_default() {
        match edit {
            Edit::Add(record) | Edit::Overwrite(record) => {
                let anchors: HashMap<_, _> = record.roots().collect();
                for (index, row) in (0..record.len()).map(|index| (index, record.row(index))) {
                    let above = row.parent.map(|parent| record.row(parent).uuid);
                    note(&record, index, above.or_else(|| anchors[&index].parent).or_else(|| parent_now(row.uuid)));
                    order.push(row.uuid);
                }
            }
            Edit::Move(uuid, to) => {
                moves.insert(uuid, to.parent);
            }
            _ => {}
        }
    }

    // Their parents, as far as those go, and then the scene as it is.
    let world = |uuid: Uuid| {
        let (mut above, mut above_from_local) = (Some(uuid), Affine3A::IDENTITY);
        for _ in 0..MAX_PARTS {
            let Some((uuid, (parent, transform, _))) = above.and_then(|uuid| theirs.get_key_value(&uuid)) else {
                break;
            };
            above = *moves.get(uuid).unwrap_or(parent);
            above_from_local = transform.matrix() * above_from_local;
        }
        above.and_then(|uuid| scene.find(uuid)).map_or(scene.world_from_scene(), |id| scene.world(id))
            * above_from_local
    };
    let mut ghosts = Vec::new();
    for uuid in order {
        let own = Ghost { world_from_local: world(uuid), mesh: theirs[&uuid].2.clone() };
        match scene.find(uuid) {
            Some(id) if !own.world_from_local.abs_diff_eq(scene.world(id), 1e-4) => {
                ghosts.extend(
                    of_subtree(scene, id, own.world_from_local)
                        .into_iter()
                        .skip(1)
                        .take(MAX_VISITS.saturating_sub(ghosts.len())),
                );
            }
            Some(id) if have_one_shape(own.mesh.as_ref(), mesh_of(scene, scene.get(id)).as_ref()) => continue,
            _ => {}
        }
        ghosts.push(own);
    }
    ghosts
}

/// The room that ghosts take in the world.
pub(super) fn bounds<'a>(ghosts: impl Iterator<Item = &'a Ghost>) -> Aabb {
    let room = |Ghost { world_from_local, mesh }: &Ghost| {
        mesh.as_ref().map_or(Aabb::around([Vec3::ZERO]), |mesh| mesh.bounds()).transformed(world_from_local)
    };
    ghosts.map(room).fold(Aabb::EMPTY, Aabb::union)
}

impl EditorSession {
    pub(crate) fn draw_review(&mut self, viewport: &Viewport, overlay: &mut Overlay) {
        self.refresh_their_side();
        if self.comparison().is_none() && self.current_conflict().is_none() {
            return;
        }
        let scene = self.document.scene();
        let mut marker =
            Marker { overlay, viewport, pen: Pen::new(viewport), triangles: MAX_TRIANGLES, visits: MAX_VISITS };
        for ghost in self.review.their_ghosts() {
            marker.ghost(ghost, DISPUTED);
        }
        let conflict = self.current_conflict().and_then(|index| scene.conflict(index));
        if let Some(id) = conflict.and_then(|conflict| scene.find(conflict.entity()?)) {
            marker.mark(scene, id, DISPUTED);
        }

        let Some(comparison) = self.comparison() else { return };
        let first = self.review.focus.saturating_sub(MAX_MARKS / 2).min(comparison.len().saturating_sub(MAX_MARKS));
        // What the user is looking at comes first, so that it is never left out.
        let active = self.selection.active(scene).map(|id| scene.uuid(id));
        let focused = comparison.get(self.review.focus).map(|(uuid, _)| uuid).filter(|&uuid| Some(uuid) != active);
        let others = (first..first + MAX_MARKS).map_while(|index| comparison.get(index)).map(|(uuid, _)| uuid);
        for uuid in
            active.into_iter().chain(focused).chain(others.filter(|&uuid| ![active, focused].contains(&Some(uuid))))
        {
            marker.difference(scene, comparison, uuid);
        }
    }
}

struct Marker<'a> {
    overlay: &'a mut Overlay,
    viewport: &'a Viewport,
    pen: Pen<'a>,
    /// What is left of each allowance.
    triangles: usize,
    visits: usize,
}

impl Marker<'_> {
    fn difference(&mut self, scene: &Scene, comparison: &Comparison, uuid: Uuid) {
        let baseline = comparison.baseline();
        // Each entity of a subtree that was added or removed has a mark of its own.
        let is_seen = |scene: &Scene, id| scene.has::<MeshRenderer>(id) || scene.first_child(Some(id)).is_none();
        let own = |scene: &Scene, id| Ghost { world_from_local: scene.world(id), mesh: mesh_of(scene, scene.get(id)) };
        match (comparison.mark(uuid), baseline.find(uuid), scene.find(uuid)) {
            (Some(Mark::Added), _, Some(id)) if is_seen(scene, id) => self.outline(&own(scene, id), ADDED, 255),
            (Some(Mark::Removed), Some(old), _) if is_seen(baseline, old) => self.ghost(&own(baseline, old), REMOVED),
            (Some(Mark::Changed), Some(old), Some(id)) => {
                self.mark(scene, id, CHANGED);
                let (was, is) = (baseline.world(old), scene.world(id));
                let parent = |scene: &Scene, id| scene.parent(id).map(|parent| scene.uuid(parent));
                let has_moved =
                    baseline.transform(old) != scene.transform(id) || parent(baseline, old) != parent(scene, id);
                if has_moved && !was.abs_diff_eq(is, 1e-4) {
                    let ghosts = if self.visit(baseline, old) {
                        of_subtree(baseline, old, was)
                    } else {
                        vec![own(baseline, old)]
                    };
                    let has_shape = ghosts.iter().any(|ghost| ghost.mesh.is_some());
                    // A group is shown by its meshes, and needs no diamond beside them.
                    for ghost in ghosts.iter().filter(|ghost| ghost.mesh.is_some() == has_shape) {
                        self.ghost(ghost, CHANGED);
                    }
                    self.line(was.translation.into(), is.translation.into(), CHANGED, 170);
                } else if let (Some(before), Some(now)) = (baseline.get::<Brush>(old), scene.get::<Brush>(id))
                    && !before.faces().iter().map(|face| face.plane).eq(now.faces().iter().map(|face| face.plane))
                {
                    self.ghost(&own(baseline, old), CHANGED);
                }
                self.changed_faces(scene, id, baseline.get(old));
            }
            _ => {}
        }
    }

    /// Crosses each face of a brush that is not as it was `before`.
    fn changed_faces(&mut self, scene: &Scene, id: EntityId, before: Option<&Brush>) {
        let (Some(before), Some(now)) = (before, scene.get::<Brush>(id)) else { return };
        let Some(solid) = (before != now).then(|| scene.brush_in_world(id)).flatten() else { return };
        let changed = now.faces().iter().filter(|face| !before.faces().contains(face));
        for polygon in changed.filter_map(|face| solid.polygon(face.id).ok()) {
            let center = polygon.center().as_vec3();
            for corner in polygon.corners() {
                self.line(center, corner.as_vec3(), CHANGED, 255);
            }
        }
    }

    /// Whether there is the allowance to look below `root`.
    fn visit(&mut self, scene: &Scene, root: EntityId) -> bool {
        self.visits -= scene.descendants(root).take(MAX_PARTS.min(self.visits)).count();
        self.visits > 0
    }

    /// A box round the entity's mesh, or else round those below it.
    fn mark(&mut self, scene: &Scene, id: EntityId, color: [u8; 3]) {
        let own = Ghost { world_from_local: scene.world(id), mesh: mesh_of(scene, scene.get(id)) };
        let below = (own.mesh.is_none() && self.visit(scene, id)).then(|| of_subtree(scene, id, Affine3A::IDENTITY));
        match below.filter(|parts| parts.len() > 1) {
            Some(parts) => self.cuboid(bounds(parts.iter().skip(1)), own.world_from_local, color, 255),
            None => self.outline(&own, color, 255),
        }
    }

    fn outline(&mut self, Ghost { world_from_local, mesh }: &Ghost, color: [u8; 3], alpha: u8) {
        if let Some(mesh) = mesh {
            return self.cuboid(mesh.bounds(), *world_from_local, color, alpha);
        }
        let (camera, centre) = (self.viewport.camera(), Vec3::from(world_from_local.translation));
        let [right, up] = [camera.right(), camera.up()]
            .map(|axis| axis * DIAMOND_RADIUS * self.viewport.meters_per_point(camera.depth(centre)));
        for ends in [right, up, -right, -up, right].windows(2) {
            self.line(centre + ends[0], centre + ends[1], color, alpha);
        }
    }

    fn cuboid(&mut self, local: Aabb, world_from_local: Affine3A, color: [u8; 3], alpha: u8) {
        let corner = |bits: u8| {
            let is_far = BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
            world_from_local.transform_point3(Vec3::select(is_far, local.max, local.min))
        };
        if local.is_empty() {
            return;
        }
        // An edge joins two corners whose numbers differ in one bit.
        for from in 0..8 {
            for axis in [1, 2, 4].into_iter().filter(|axis| from & axis == 0) {
                self.line(corner(from), corner(from | axis), color, alpha);
            }
        }
    }

    /// The faces that look at the camera, the brighter the more they slant, like glass.
    fn ghost(&mut self, ghost: &Ghost, color @ [red, green, blue]: [u8; 3]) {
        let Some(mesh) = ghost.mesh.as_ref().filter(|mesh| (1..=self.triangles).contains(&mesh.triangle_count()))
        else {
            return self.outline(ghost, color, 200);
        };
        self.triangles -= mesh.triangle_count();
        let (viewport, handedness) = (self.viewport, ghost.world_from_local.matrix3.determinant().signum());
        let (camera, clip_from_world) = (viewport.camera(), viewport.clip_from_world());
        let half = viewport.extent().as_vec2() / 2.0;
        for corners in mesh.triangles() {
            let [a, b, c] =
                corners.map(|index| ghost.world_from_local.transform_point3(mesh.positions[index as usize]));
            let facing = -handedness * (b - a).cross(c - a).normalize_or_zero().dot(camera.direction_to(a));
            if facing > 0.0 && [a, b, c].iter().all(|&corner| camera.depth(corner) > camera.projection.near()) {
                let image = [a, b, c].map(|corner| (clip_from_world.project_point3(corner).truncate() + 1.0) * half);
                self.overlay.polygon(&image, [red, green, blue, (130.0 - 80.0 * facing) as u8]);
            }
        }
    }

    fn line(&mut self, from: Vec3, to: Vec3, [red, green, blue]: [u8; 3], alpha: u8) {
        if let Some(ends) = self.pen.project(from, to) {
            self.overlay.line(&ends, 1.5 * self.viewport.scale_factor(), [red, green, blue, alpha]);
        }
    }
}
