//! Operations on brushes, under any transform.

use glam::{DAffine3, DVec3, Vec3, dvec3, vec3};
use maquette_assets::AssetId;
use maquette_history::{BrushEdit, ClipSide, FaceChange, brush_size};
use maquette_scene::brush::{BrushShape, BrushSolid, FaceId, Plane};
use maquette_scene::components::{Brush, MeshRenderer};
use maquette_scene::{Anchor, SceneRead, Transform, Uuid};

use crate::{Editor, text_of};

const TOP: FaceId = FaceId(3);

impl Editor {
    fn shape(&mut self, name: &str, parent: Option<Uuid>, shape: BrushShape, [min, max]: [[f64; 3]; 2]) -> Uuid {
        let create = BrushEdit::Create {
            name: name.into(),
            at: Anchor { parent, before: None },
            shape,
            min: min.into(),
            max: max.into(),
            world_from_shape: DAffine3::IDENTITY,
            material: AssetId::GRID_MATERIAL,
        };
        self.apply(create.into()).created[0]
    }

    fn block(&mut self, name: &str, bounds: [[f64; 3]; 2]) -> Uuid {
        self.shape(name, None, BrushShape::Box, bounds)
    }

    fn solid(&self, entity: Uuid) -> BrushSolid {
        self.scene.brush_in_world(self.id(entity)).unwrap()
    }

    /// Of all the brushes.
    fn volume(&self) -> f64 {
        self.scene.entities().filter_map(|id| self.scene.brush_in_world(id)).map(|solid| solid.volume()).sum()
    }

    /// The same, from the triangles that are drawn.
    fn drawn_volume(&self) -> f64 {
        let mut volume = 0.0;
        self.scene.for_each::<MeshRenderer>(|id, renderer| {
            let mesh = self.scene.assets().mesh(renderer.mesh).unwrap();
            let corners = mesh.triangles().map(|corners| corners.map(|at| mesh.positions[at as usize].as_dvec3()));
            let own: f64 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
            volume += own * f64::from(self.scene.world(id).matrix3.determinant().abs());
        });
        volume
    }

    fn brush_refusal(&mut self, edit: BrushEdit) -> String {
        let before = text_of(&self.scene);
        let error = self.history.apply(&mut self.scene, edit.into()).unwrap_err();
        assert_eq!(text_of(&self.scene), before);
        error.to_string()
    }
}

#[track_caller]
fn assert_near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-4 * expected.abs().max(1.0), "{actual} is not {expected}");
}

/// Plain, far off, turned, mirrored, and stretched so that its children are sheared.
fn parents() -> [Transform; 5] {
    [
        Transform::IDENTITY,
        Transform::at(vec3(10_000.1, 0.0, -3.3)),
        Transform::at(Vec3::X).with_rotation(vec3(0.0, 90.0, 0.0)),
        Transform::IDENTITY.with_scale(vec3(-2.0, 1.0, 1.0)),
        Transform::at(Vec3::ONE).with_rotation(vec3(10.0, 30.0, 0.0)).with_scale(vec3(1.0, 2.0, 0.5)),
    ]
}

#[test]
fn every_operation_gives_the_same_solids_under_any_parent_and_is_one_step() {
    for transform in parents() {
        let mut editor = Editor::default();
        let parent = editor.create("Parent", None, transform);
        let wall = editor.shape("Wall", Some(parent), BrushShape::Box, [[0.0; 3], [6.0, 3.0, 0.5]]);
        let cutter = editor.block("Door", [[2.0, 0.0, -1.0], [3.0, 2.0, 1.0]]);
        let faces = vec![(wall, TOP)];
        let (entities, plane) = (vec![wall], Plane::through(DVec3::X * 2.0, DVec3::X));
        let top_edge = |editor: &Editor| {
            let solid = editor.solid(wall);
            let is_on_edge = |&index: &usize| solid.vertices()[index].y > 2.9 && solid.vertices()[index].x > 5.9;
            vec![(wall, (0..8).filter(is_on_edge).collect())]
        };
        let cases = [
            (BrushEdit::MoveFaces { faces: faces.clone(), distance: 1.0 }, 12.0 + 4.0),
            (BrushEdit::Extrude { faces, distance: 2.0 }, 15.0 + 4.0),
            (BrushEdit::MoveVertices { vertices: top_edge(&editor), by: DVec3::NEG_Y }, 7.5 + 4.0),
            (BrushEdit::Clip { entities: entities.clone(), plane, keep: ClipSide::Back }, 3.0 + 4.0),
            (BrushEdit::Clip { entities: entities.clone(), plane, keep: ClipSide::Front }, 6.0 + 4.0),
            (BrushEdit::Clip { entities: entities.clone(), plane, keep: ClipSide::Both }, 9.0 + 4.0),
            (BrushEdit::Subtract { entities: entities.clone(), cutters: vec![cutter] }, 8.0),
            (BrushEdit::Hollow { entities, thickness: 0.1 }, 9.0 - 5.8 * 2.8 * 0.3 + 4.0),
        ];
        let before = text_of(&editor.scene);
        for (edit, volume) in cases {
            editor.apply(edit.into());
            assert_near(editor.volume(), volume);
            assert_near(editor.drawn_volume(), volume);
            editor.undo();
            editor.scene.propagate();
            assert_eq!(text_of(&editor.scene), before);
            assert_near(editor.drawn_volume(), 13.0);
        }
    }
}

#[test]
fn moving_a_face_of_a_brush_that_was_turned_changes_no_other_number() {
    for transform in parents() {
        let mut editor = Editor::default();
        let column = editor.shape("Column", None, BrushShape::CYLINDER, [[0.1; 3], [1.3, 2.7, 1.3]]);
        editor.apply(maquette_history::Operation::SetTransforms(vec![(column, transform)]));
        let stored = |editor: &Editor| editor.scene.get::<Brush>(editor.id(column)).unwrap().faces().to_vec();
        let before = stored(&editor);
        let top = before.iter().find(|face| face.plane.normal == DVec3::Y).unwrap().id;

        editor.apply(BrushEdit::MoveFaces { faces: vec![(column, top)], distance: 0.2 }.into());
        let changed = Vec::from_iter(stored(&editor).into_iter().filter(|face| !before.contains(face)));
        let distance = if transform.scale.y == 2.0 { 2.8 } else { 2.9 };
        assert_eq!(Vec::from_iter(changed.iter().map(|face| (face.id, face.plane.distance))), [(top, distance)]);
    }
}

#[test]
fn a_cut_brush_becomes_a_group_that_later_cuts_add_to_and_an_emptied_group_goes() {
    let mut editor = Editor::default();
    let wall = editor.block("Wall", [[0.0; 3], [8.0, 3.0, 0.5]]);
    for left in [1.0, 5.0] {
        let door = editor.block("Door", [[left, 0.0, -1.0], [left + 1.0, 2.0, 1.0]]);
        let outcome = editor.apply(BrushEdit::Subtract { entities: vec![wall, door], cutters: vec![door] }.into());
        assert_eq!((outcome.selection, outcome.created), (Some(vec![wall]), vec![]));
    }
    assert!(editor.scene.flags(editor.id(wall)).group);
    assert!(editor.scene.descendants(editor.id(wall)).all(|id| editor.scene.has::<Brush>(id)), "{}", editor.outline());
    assert_near(editor.volume(), 10.0);

    let all = editor.block("All", [[-1.0; 3], [9.0; 3]]);
    let outcome = editor.apply(BrushEdit::Subtract { entities: vec![wall], cutters: vec![all] }.into());
    assert_eq!((outcome.selection, editor.scene.len()), (Some(vec![]), 0));
}

#[test]
fn stairs_are_clipped_into_two_groups_and_joined_into_a_ramp() {
    let mut editor = Editor::default();
    let stairs = editor.shape("Stairs", None, BrushShape::Stairs { steps: 4 }, [[0.1, 0.0, 0.0], [2.1, 1.0, 4.0]]);
    assert_eq!(editor.outline(), "Stairs .Stairs.1 .Stairs.2 .Stairs.3 .Stairs.4");
    let plane = Plane::through(DVec3::X * 0.6, DVec3::X);
    let halves = editor.apply(BrushEdit::Clip { entities: vec![stairs], plane, keep: ClipSide::Both }.into());
    assert_eq!((halves.selection.as_ref().unwrap().len(), editor.scene.len()), (2, 10));
    assert_near(editor.volume(), 5.0);

    let joined = editor.apply(BrushEdit::Join(halves.selection.unwrap()).into()).selection.unwrap();
    assert_eq!(editor.outline(), "Stairs .Stairs.1");
    assert_near(editor.solid(joined[0]).volume(), 2.0 * (4.0 - 3.0 * 0.75 / 2.0));
}

#[test]
fn what_would_leave_no_sound_solid_is_refused_with_the_reason() {
    let mut editor = Editor::default();
    let block = editor.block("Block", [[0.0; 3], [1.0; 3]]);
    let empty = editor.create("Empty", None, Transform::IDENTITY);
    let faces = vec![(block, TOP)];
    let sliver = editor.brush_refusal(BrushEdit::MoveFaces { faces: faces.clone(), distance: -0.9999 });
    assert_eq!(sliver, "\"Block\": that would leave a sliver, thinner than 1 mm");
    assert!(
        editor.brush_refusal(BrushEdit::MoveFaces { faces: faces.clone(), distance: f64::NAN }).contains("not finite")
    );
    assert!(editor.brush_refusal(BrushEdit::Hollow { entities: vec![block], thickness: 0.5 }).contains("no room"));
    assert!(editor.brush_refusal(BrushEdit::Hollow { entities: vec![empty], thickness: 0.1 }).contains("not a brush"));
    assert!(
        editor.brush_refusal(BrushEdit::Subtract { entities: vec![block], cutters: vec![block] }).contains("no other")
    );
    let change = FaceChange::of_material(AssetId::random());
    assert!(editor.brush_refusal(BrushEdit::SetFaces { faces, change }).contains("no material"));
    let unknown = BrushEdit::SetFaces { faces: vec![(block, FaceId(9))], change: FaceChange::default() };
    assert!(editor.brush_refusal(unknown).contains("no face 9"));
}

#[test]
fn the_texture_lock_is_switched_and_a_brush_is_resized_with_no_texture_moving() {
    let mut editor = Editor::default();
    let block = editor.block("Block", [[0.0; 3], [1.0; 3]]);
    let transform = Transform::at(vec3(0.25, 0.0, 0.5)).with_rotation(Vec3::Y * 30.0).with_scale(Vec3::splat(2.0));
    editor.apply(maquette_history::Operation::SetTransforms(vec![(block, transform)]));
    let uv_at_a_corner = |editor: &Editor| {
        let solid = editor.solid(block);
        solid.polygon(TOP).unwrap().face().mapping.uv(dvec3(0.25, 2.0, 0.5), DVec3::Y)
    };
    let before = uv_at_a_corner(&editor);
    for locked in [false, true] {
        editor.apply(BrushEdit::LockTextures { entities: vec![block], locked }.into());
        assert_eq!(editor.field(block, "_brush.texture_lock"), locked);
        assert!(uv_at_a_corner(&editor).abs_diff_eq(before, 1e-9));
    }
    editor.apply(BrushEdit::Resize { entity: block, size: dvec3(5.0, 2.0, 3.0) }.into());
    assert!(brush_size(&editor.scene, editor.id(block)).unwrap().abs_diff_eq(dvec3(5.0, 2.0, 3.0), 1e-9));
    assert!(uv_at_a_corner(&editor).abs_diff_eq(before, 1e-9));
}
