//! The cells in which kit pieces are painted.
//!
//! A stroke lies in a *plane*, whose Y points out of the surface. That is the grid's own frame, unless the stroke begins
//! on a wall or leans to a slope. The plane is cut into cells of the piece's size. Whether a cell is taken is asked of
//! the scene each time, so it holds across strokes, undo and reopening, and for pieces that were placed by hand.
//!
//! A kit has many floors of one size, and many walls of another. So a *peer* of a piece is any instance of about its size.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, IVec2, Mat3, Quat, Vec2, Vec3, Vec3Swizzles};
use maquette_assets::Aabb;
use maquette_gizmo::{Mode, Snap};
use maquette_scene::{EntityId, Scene, SceneRead, Transform};
use maquette_viewport::Ray;

use super::piece::Piece;
use crate::bounds::MeshBounds;
use crate::{EditorSession, SurfacePoint};

/// A piece that is thinner has no size to be spaced by, and gets a metre.
const LEAST_SIZE_METRES: f32 = 0.01;
/// A piece that is more than this many times as long as it is wide is a wall, or like one.
const THIN: f32 = 2.0;
/// Peers' widths and lengths differ by at most this share.
const PEER_SLACK: f32 = 0.15;
/// Peers' heights may differ by this much, or else by a factor of two.
const PEER_HEIGHT_METRES: f32 = 0.5;
/// Pieces whose heights differ by less are on one storey, however flat they are.
const SAME_LEVEL_METRES: f32 = 0.2;
/// A peer takes a cell if their middles are nearer than this share of its size.
const TAKEN_WITHIN: f32 = 0.75;
/// Kits sink their floor tiles and stand their walls that way: at most by this much, and by this share of their height.
const MOST_SUNK_METRES: f32 = 0.15;
const MOST_SUNK_SHARE: f32 = 0.7;
const ROUNDING_METRES: f32 = 1e-3;
/// The side of something lower is the edge of a floor, and no wall.
const LOWEST_WALL_METRES: f32 = 0.5;
/// An instance with this many more entities than the piece is a room, and is not worth measuring.
const MOST_EXTRA_ENTITIES: usize = 64;

/// What the user has chosen.
#[derive(Clone, Copy)]
pub(crate) struct TilingChoice {
    pub quarter_turns: u8,
    /// From one cell to the next, in place of the piece's size.
    pub spacing: Option<f32>,
    pub snap: Snap,
    pub lean: bool,
    /// Whether the pieces go in one row on the ground.
    pub is_line: bool,
}

/// The plane of a stroke, and where in it the stroke began.
#[derive(Clone, Copy)]
pub(crate) struct PaintPlane {
    world_from_plane: Affine3A,
    /// How a piece stands in the plane before it is turned. On a wall, its +Z side is outwards.
    posture: Quat,
    pub start: Vec3,
    /// From where a piece would just rest on the start to where it goes.
    rise: f32,
    /// The bounds of a peer by the start, whose rows the stroke carries on.
    neighbor: Option<Aabb>,
}

/// An instance of about the piece's size, in the plane's space.
struct Peer {
    root: EntityId,
    bounds: Aabb,
    origin: Vec3,
}

impl PaintPlane {
    /// The plane for a stroke that begins on a surface. Instances for which `is_skipped` holds are not looked at.
    pub fn on(
        session: &mut EditorSession,
        surface: SurfacePoint,
        piece: &Piece,
        choice: TilingChoice,
        is_skipped: impl Fn(EntityId) -> bool,
    ) -> Self {
        let scene = session.scene();
        let world_from_grid = scene.grid().world_from_grid();
        let mut plane = Self::through(surface.point, world_from_grid, Quat::IDENTITY);
        // A stroke that begins on a peer goes on beside it, and not on top of it.
        let pointed_at = surface.entity.and_then(|id| plane.peer(scene, piece, scene.instance_of(id)?));
        if let Some(peer) = pointed_at {
            plane.follow(&peer, piece, choice);
            return plane;
        }

        let grid_up = Vec3::from(world_from_grid.y_axis);
        let is_level = surface.normal.abs_diff_eq(grid_up, 1e-4);
        let height_of =
            |id| Some(MeshBounds::default().of(scene, id)?.transformed(&scene.world(id)).half_extents().y * 2.0);
        let is_low = surface.entity.and_then(height_of).is_some_and(|height| height < LOWEST_WALL_METRES);
        if !is_level && !is_low && surface.is_wall() {
            let outwards = surface.outwards();
            let axes = Mat3::from_cols(Vec3::Y.cross(outwards), outwards, Vec3::NEG_Y);
            let world_from_wall = Affine3A::from_mat3_translation(axes, scene.grid().origin);
            plane = Self::through(surface.point, world_from_wall, Quat::from_rotation_x(-FRAC_PI_2));
        } else if !is_level && !surface.is_wall() && choice.lean {
            let axes = Quat::from_rotation_arc(grid_up, surface.normal) * scene.grid().transform().quat();
            let world_from_slope = Affine3A::from_rotation_translation(axes, scene.grid().origin);
            plane = Self::through(surface.point, world_from_slope, Quat::IDENTITY);
        } else if !surface.is_wall() && surface.normal.dot(grid_up) < 0.0 {
            // It hangs below a ceiling.
            plane.rise = -piece.bounds.half_extents().y * 2.0;
        } else {
            // Even with snapping off, or each bump in a floor would start a wall at another height.
            let above_step = (plane.start.y - piece.bounds.min.y + ROUNDING_METRES).rem_euclid(choice.snap.meters);
            let most = MOST_SUNK_METRES.min(piece.bounds.half_extents().y * 2.0 * MOST_SUNK_SHARE);
            if above_step <= most + 2.0 * ROUNDING_METRES {
                plane.rise = ROUNDING_METRES - above_step;
            }
        }

        let tiling = plane.tiling(piece, choice);
        let reach = tiling.pitch.max_element();
        let around = tiling.slab(plane.start.xz() - reach, plane.start.xz() + reach);
        let mut near = plane.peers_within(session, piece, around);
        near.retain(|peer| !is_skipped(peer.root) && (peer.origin.y - tiling.level).abs() < SAME_LEVEL_METRES);
        let distance = |peer: &Peer| peer.bounds.center().xz().distance(plane.start.xz());
        if let Some(nearest) = near.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            plane.follow(&nearest, piece, choice);
        }
        plane
    }

    fn through(point: Vec3, world_from_plane: Affine3A, posture: Quat) -> Self {
        let start = world_from_plane.inverse().transform_point3(point);
        Self { world_from_plane, posture, start, rise: 0.0, neighbor: None }
    }

    fn follow(&mut self, peer: &Peer, piece: &Piece, choice: TilingChoice) {
        self.rise = peer.origin.y - (self.start.y - self.bounds_of(piece, choice).min.y);
        self.neighbor = Some(peer.bounds);
    }

    fn of_world(&self, point: Vec3) -> Vec3 {
        self.world_from_plane.inverse().transform_point3(point)
    }

    pub fn is_wall(&self) -> bool {
        self.posture != Quat::IDENTITY
    }

    /// Where a ray crosses the plane at the height of the start.
    pub fn point_along(&self, ray: Ray) -> Option<Vec2> {
        let start = self.world_from_plane.transform_point3(self.start);
        let distance = ray.hit_plane(start, self.world_from_plane.y_axis.into())?;
        Some(self.of_world(ray.at(distance)).xz()).filter(|point| point.is_finite())
    }

    /// The corners in the world of a rectangle at the height of the start.
    pub fn rectangle(&self, from: Vec2, to: Vec2) -> [Vec3; 4] {
        let corners = [from, Vec2::new(to.x, from.y), to, Vec2::new(from.x, to.y)];
        corners.map(|corner| self.world_from_plane.transform_point3(Vec3::new(corner.x, self.start.y, corner.y)))
    }

    fn bounds_of(&self, piece: &Piece, choice: TilingChoice) -> Aabb {
        let turn = self.posture * Quat::from_rotation_y(f32::from(choice.quarter_turns) * FRAC_PI_2);
        piece.bounds.transformed(&Affine3A::from_quat(turn))
    }

    pub fn tiling(&self, piece: &Piece, choice: TilingChoice) -> Tiling {
        let bounds = self.bounds_of(piece, choice);
        let size = (bounds.half_extents().xz() * 2.0).map(|size| (size * 1e3).round() / 1e3);
        let size = size.map(|size| if size < LEAST_SIZE_METRES { 1.0 } else { size });
        let pitch = match (choice.spacing, choice.snap.step(Mode::Translate)) {
            (Some(spacing), _) => Vec2::splat(spacing),
            // Up to the next step, unless a bevel or a bump is all that sticks out.
            (None, Some(step)) => (size / step - PEER_SLACK).ceil().max(Vec2::ONE) * step,
            // A row of walls goes on the edges or the middles of the tiles, which saves careful aiming.
            (None, None) if choice.is_line => size.max(Vec2::splat(size.max_element() / THIN)),
            (None, None) => size,
        };
        let middle = bounds.center().xz();
        // A floor's edges go on whole multiples of its size, wherever its origin is. So small tiles fit between large
        // ones. A wall has its origin there instead, and so stands on the line between two tiles.
        let mut phase = pitch / 2.0 * (1.0 - (middle / pitch * 2.0).round());
        for axis in 0..2 {
            if size[axis] * THIN < size[1 - axis] {
                phase[axis] = 0.0;
            }
            // A neighbour that was placed by hand may be off those lines.
            if let Some(neighbor) = self.neighbor
                && is_about(neighbor.half_extents().xz()[axis] * 2.0, size[axis])
            {
                let cells_off = (neighbor.center().xz()[axis] - middle[axis] - phase[axis]) / pitch[axis];
                let share_off = cells_off - cells_off.round();
                if share_off.abs() > PEER_SLACK / 4.0 {
                    phase[axis] += share_off * pitch[axis];
                }
            }
        }
        let level = self.start.y - bounds.min.y + self.rise;
        Tiling { bounds, size, pitch, phase, level: (level * 1e4).round() / 1e4, quarter_turns: choice.quarter_turns }
    }

    /// The poses of pieces in those of a block's cells that no peer has taken, row by row.
    pub fn free_poses(&self, session: &mut EditorSession, piece: &Piece, block: &CellBlock) -> Vec<Transform> {
        let tiling = &block.tiling;
        let tilt = (Quat::from_mat3a(&self.world_from_plane.matrix3) * self.posture).as_dquat().normalize();
        let yaw = [0.0, 90.0, 180.0, -90.0][usize::from(tiling.quarter_turns % 4)];
        let near = tiling.pitch.min(tiling.size) * TAKEN_WITHIN;
        let near = Vec3::new(near.x, tiling.bounds.half_extents().y.max(SAME_LEVEL_METRES), near.y);

        let mut poses = Vec::new();
        for cell in block.cells() {
            let origin = tiling.origin_of(cell);
            let middle = origin + tiling.bounds.center();
            let peers = self.peers_within(session, piece, Aabb { min: middle - near, max: middle + near });
            if !peers.iter().any(|peer| (peer.bounds.center() - middle).abs().cmplt(near).all()) {
                poses.push(piece.pose(self.world_from_plane.transform_point3(origin), tilt, yaw, 1.0));
            }
        }
        poses
    }

    /// The peers on the stroke's level that a rectangle touches, each with its bounds in the world.
    pub fn peers_touching(
        &self,
        session: &mut EditorSession,
        piece: &Piece,
        tiling: &Tiling,
        to: Vec2,
    ) -> Vec<(EntityId, Aabb)> {
        // What draws nothing could never be hit exactly.
        let margin = if piece.bounds.min == piece.bounds.max { tiling.pitch / 2.0 } else { Vec2::splat(1e-3) };
        let slab = tiling.slab(self.start.xz().min(to) - margin, self.start.xz().max(to) + margin);
        let is_touched = |bounds: Aabb| {
            let is_level = (bounds.center().y - slab.center().y).abs() <= slab.half_extents().y;
            is_level && bounds.min.cmple(slab.max).all() && bounds.max.cmpge(slab.min).all()
        };
        let peers = self.peers_within(session, piece, slab).into_iter().filter(|peer| is_touched(peer.bounds));
        peers.map(|peer| (peer.root, peer.bounds.transformed(&self.world_from_plane))).collect()
    }

    fn peers_within(&self, session: &mut EditorSession, piece: &Piece, bounds: Aabb) -> Vec<Peer> {
        let roots = session.instances_within(bounds.transformed(&self.world_from_plane));
        roots.into_iter().filter_map(|root| self.peer(session.scene(), piece, root)).collect()
    }

    fn peer(&self, scene: &Scene, piece: &Piece, root: EntityId) -> Option<Peer> {
        let is_same = scene.prefab_of(root) == Some(piece.prefab.id());
        if !is_same && scene.subtree(root).nth(piece.size + MOST_EXTRA_ENTITIES).is_some() {
            return None;
        }
        let plane_from_world = self.world_from_plane.inverse();
        let origin = plane_from_world.transform_point3(scene.world(root).translation.into());
        let mut meshes = MeshBounds::default();
        // What was added to it, such as a torch on a wall, is no part of its size.
        let own = scene.subtree(root).filter(|&id| scene.instance_of(id) == Some(root));
        let boxes = own.filter_map(|id| Some(meshes.of(scene, id)?.transformed(&(plane_from_world * scene.world(id)))));
        let Some(bounds) = boxes.reduce(Aabb::union) else {
            return is_same.then(|| Peer { root, bounds: Aabb::around([origin]), origin });
        };
        let piece_bounds = piece.bounds.transformed(&Affine3A::from_quat(self.posture));
        (is_same || have_one_size(bounds, piece_bounds)).then_some(Peer { root, bounds, origin })
    }
}

fn is_about(a: f32, b: f32) -> bool {
    (a - b).abs() <= a.max(b) * PEER_SLACK + LEAST_SIZE_METRES
}

/// Whichever way each is turned.
fn have_one_size(a: Aabb, b: Aabb) -> bool {
    let [a, b] = [a, b].map(|bounds| bounds.max - bounds.min);
    let is_as_high = (a.y - b.y).abs() < PEER_HEIGHT_METRES.max(a.y.min(b.y));
    is_as_high && is_about(a.x.max(a.z), b.x.max(b.z)) && is_about(a.x.min(a.z), b.x.min(b.z))
}

/// The cells of a plane, for a piece at one turn. Pairs are along the plane's X and Z.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Tiling {
    /// Of the turned piece, round its origin.
    bounds: Aabb,
    size: Vec2,
    pitch: Vec2,
    /// The origin of the piece in cell zero, and the height of all origins.
    phase: Vec2,
    level: f32,
    pub quarter_turns: u8,
}

impl Tiling {
    /// The axis along which the piece is long, if it is thin.
    pub fn long_axis(&self) -> Option<usize> {
        (self.size.min_element() * THIN < self.size.max_element()).then(|| self.size.max_position())
    }

    pub fn longest_side(&self) -> f32 {
        self.size.max_element()
    }

    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        // Far enough for any level, and no sum of two can overflow.
        const FURTHEST: f32 = 1e9;
        let cell = ((point - self.bounds.center().xz() - self.phase) / self.pitch).round();
        cell.clamp(Vec2::splat(-FURTHEST), Vec2::splat(FURTHEST)).as_ivec2()
    }

    fn origin_of(&self, cell: IVec2) -> Vec3 {
        let origin = self.phase + cell.as_vec2() * self.pitch;
        Vec3::new(origin.x, self.level, origin.y)
    }

    /// The room that pieces would take over a rectangle.
    fn slab(&self, min: Vec2, max: Vec2) -> Aabb {
        let middle = self.level + self.bounds.center().y;
        let reach = self.bounds.half_extents().y.max(SAME_LEVEL_METRES);
        Aabb { min: Vec3::new(min.x, middle - reach, min.y), max: Vec3::new(max.x, middle + reach, max.y) }
    }
}

/// A rectangle of cells, from one corner to the other.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct CellBlock {
    pub tiling: Tiling,
    pub first: IVec2,
    pub last: IVec2,
}

impl CellBlock {
    pub fn counts(&self) -> IVec2 {
        (self.last - self.first).abs() + 1
    }

    /// Two opposite corners of its outline.
    pub fn corners(&self) -> [Vec2; 2] {
        let middle_of = |cell| (self.tiling.origin_of(cell) + self.tiling.bounds.center()).xz();
        let half = self.tiling.size / 2.0;
        [middle_of(self.first.min(self.last)) - half, middle_of(self.first.max(self.last)) + half]
    }

    fn cells(&self) -> impl Iterator<Item = IVec2> {
        let (min, max) = (self.first.min(self.last), self.first.max(self.last));
        (min.y..=max.y).flat_map(move |row| (min.x..=max.x).map(move |column| IVec2::new(column, row)))
    }
}
