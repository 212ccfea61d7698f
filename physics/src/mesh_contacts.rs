//! Mends rapier's contacts with meshes, which have no inside to push a body back out of, and with the round ends of hulls.

use glam::Vec3;
use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier3d::parry::query::details::{
    NormalConstraints, contact_manifold_pfm_pfm, contact_manifolds_trimesh_shape_shapes,
};
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance, ShapeIntersection,
    Unsupported,
};
use rapier3d::parry::shape::{
    ConvexPolyhedron, PackedFeatureId, PolygonalFeature, PolygonalFeatureMap, Shape, ShapeType, SupportMap, TypedShape,
};
use rapier3d::parry::utils::point_cloud_support_point_id;
use rapier3d::prelude::Pose;

/// How much farther than usual a mesh's contacts are looked for, in metres.
///
/// Rapier's sweep stops a fast body 5 mm short of a mesh. If the body began just out of reach, that is too small a move
/// for rapier to look for contacts again, and it would take its next step with none.
const EXTRA_REACH: f32 = 0.01;

/// A hull whose face towards any direction has its farthest corner in that direction.
///
/// Rapier takes the first four corners of the face that is most nearly level, which may all be clear of a triangle that
/// the hull has sunk into. It adds the deepest point to make up for that, but not if smoothing the mesh's edges has
/// changed the normal by so much as a rounding error. On the end of a barrel, four corners in a row are no base to
/// stand on, and it would rock for ever.
struct Hull<'a>(&'a ConvexPolyhedron);

impl SupportMap for Hull<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        self.0.local_support_point(direction)
    }
}

impl PolygonalFeatureMap for Hull<'_> {
    fn local_support_feature(&self, direction: Vec3, feature: &mut PolygonalFeature) {
        let Self(hull) = self;
        let deepest = point_cloud_support_point_id(direction, hull.points());
        let vertex = &hull.vertices()[deepest];
        let around = &hull.faces_adj_to_vertex()[vertex.first_adj_face_or_edge as usize..];
        let around = &around[..vertex.num_adj_faces_or_edge as usize];
        let facing = |face: u32| hull.faces()[face as usize].normal.dot(direction);
        let Some(id) = around.iter().copied().max_by(|&a, &b| facing(a).total_cmp(&facing(b))) else {
            // The corner is in the middle of faces that were merged for being nearly level.
            return hull.local_support_feature(direction, feature);
        };
        let face = &hull.faces()[id as usize];
        let (first, count) = (face.first_vertex_or_edge as usize, face.num_vertices_or_edges as usize);
        let corners = &hull.vertices_adj_to_face()[first..][..count];
        let start = corners.iter().position(|&corner| corner as usize == deepest).expect("the face is around it");
        // There is room for four corners, so they are spread round the face.
        (feature.fid, feature.num_vertices) = (PackedFeatureId::face(id), count.min(4));
        for index in 0..feature.num_vertices {
            let at = (start + index * count / feature.num_vertices) % count;
            feature.vertices[index] = hull.points()[corners[at] as usize];
            feature.vids[index] = PackedFeatureId::vertex(corners[at]);
            feature.eids[index] = PackedFeatureId::edge(hull.edges_adj_to_face()[first + at]);
        }
    }
}

/// Finds the contacts of convex shapes with meshes and of hulls with boxes and hulls, and leaves all else to rapier.
pub(crate) struct Dispatcher;

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        if let (ShapeType::ConvexPolyhedron, ShapeType::ConvexPolyhedron | ShapeType::Cuboid)
        | (ShapeType::Cuboid, ShapeType::ConvexPolyhedron) = (a.shape_type(), b.shape_type())
        {
            manifolds.resize_with(1, ContactManifold::new);
            return self.contact_manifold_convex_convex(pose, a, b, None, None, prediction, &mut manifolds[0]);
        }
        if (a.shape_type() == ShapeType::TriMesh) == (b.shape_type() == ShapeType::TriMesh) {
            return DefaultQueryDispatcher.contact_manifolds(pose, a, b, prediction, manifolds, workspace);
        }
        contact_manifolds_trimesh_shape_shapes(self, pose, a, b, prediction + EXTRA_REACH, manifolds, workspace);
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        normals_a: Option<&dyn NormalConstraints>,
        normals_b: Option<&dyn NormalConstraints>,
        prediction: f32,
        manifold: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        let (a, b): (&dyn PolygonalFeatureMap, &dyn PolygonalFeatureMap) =
            match (a.as_typed_shape(), b.as_typed_shape()) {
                (TypedShape::Triangle(a), TypedShape::ConvexPolyhedron(b)) => (a, &Hull(b)),
                (TypedShape::ConvexPolyhedron(a), TypedShape::Triangle(b)) => (&Hull(a), b),
                (TypedShape::Cuboid(a), TypedShape::ConvexPolyhedron(b)) => (a, &Hull(b)),
                (TypedShape::ConvexPolyhedron(a), TypedShape::Cuboid(b)) => (&Hull(a), b),
                (TypedShape::ConvexPolyhedron(a), TypedShape::ConvexPolyhedron(b)) => (&Hull(a), &Hull(b)),
                _ => {
                    return DefaultQueryDispatcher
                        .contact_manifold_convex_convex(pose, a, b, normals_a, normals_b, prediction, manifold);
                }
            };
        contact_manifold_pfm_pfm(pose, a, 0.0, normals_a, b, 0.0, normals_b, prediction, manifold);
        Ok(())
    }
}

macro_rules! leave_to_rapier {
    ($($query:ident($($name:ident: $type:ty),*) -> $answer:ty;)*) => {$(
        fn $query(&self, $($name: $type),*) -> Result<$answer, Unsupported> {
            DefaultQueryDispatcher.$query($($name),*)
        }
    )*};
}

impl QueryDispatcher for Dispatcher {
    leave_to_rapier! {
        intersection_test(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeIntersection;
        distance(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeDistance;
        contact(pose: &Pose, a: &dyn Shape, b: &dyn Shape, prediction: f32) -> Option<Contact>;
        closest_points(pose: &Pose, a: &dyn Shape, b: &dyn Shape, reach: f32) -> ClosestPoints;
        cast_shapes(
            pose: &Pose, velocity: Vec3, a: &dyn Shape, b: &dyn Shape, options: ShapeCastOptions
        ) -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(
            motion_a: &NonlinearRigidMotion, a: &dyn Shape, motion_b: &NonlinearRigidMotion, b: &dyn Shape,
            start: f32, end: f32, stop_at_penetration: bool
        ) -> Option<ShapeCastHit>;
    }
}
