//! Transforms in `f64`, for brushes, whose planes must stay exact however far from the origin they are.

use glam::{Affine3A, DAffine3, DMat3, DVec3, Vec3};

use crate::{Split, Transform};

/// The numbers that someone meant by these: the `f32` nearest to 0.1 becomes the `f64` nearest to 0.1.
pub(crate) fn widen(vector: Vec3) -> DVec3 {
    let widen_one = |value: f32| {
        if value.fract() == 0.0 { f64::from(value) } else { value.to_string().parse().unwrap_or(f64::NAN) }
    };
    DVec3::from_array(vector.to_array().map(widen_one))
}

/// Rounds to a nanometre, which takes away what sums leave in the last digits.
pub(crate) fn tidy_point(point: DVec3) -> DVec3 {
    // Adding zero turns a negative zero into a plain one.
    (point * 1e9).round() / 1e9 + 0.0
}

/// The matrix of a transform. That of a quarter turn holds only zeros and ones.
pub(crate) fn matrix_of(transform: Transform) -> DAffine3 {
    let [x, y, z] = widen(transform.rotation).to_array().map(f64::to_radians);
    let turn = DMat3::from_rotation_z(z) * DMat3::from_rotation_y(y) * DMat3::from_rotation_x(x);
    let exact = |value: f64| if (value - value.round()).abs() < 1e-14 { value.round() + 0.0 } else { value };
    let turn = DMat3::from_cols_array(&turn.to_cols_array().map(exact));
    DAffine3::from_mat3_translation(turn * DMat3::from_diagonal(widen(transform.scale)), widen(transform.position))
}

/// What a matrix that was worked out in `f32` was meant to be, if it is made of round numbers.
pub(crate) fn widen_matrix(matrix: Affine3A) -> DAffine3 {
    if matrix == Affine3A::IDENTITY {
        return DAffine3::IDENTITY;
    }
    // Splitting gives round angles and scales back.
    let Split { mut transform, sheared } = Transform::IDENTITY.split(matrix);
    if sheared {
        return matrix.as_daffine3();
    }
    let millimetres = (transform.position * 1e3).round() / 1e3;
    if millimetres.abs_diff_eq(transform.position, 1e-6 * millimetres.abs().max_element().max(1.0)) {
        transform.position = millimetres;
    }
    matrix_of(transform)
}
