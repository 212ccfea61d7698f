//! The geometry of [brushes](crate::components::Brush): all of the crate `maquette_brush`, which knows no scene.

pub use maquette_brush::*;

/// A solid whose faces have a scene's materials.
pub type BrushSolid = Solid<maquette_assets::AssetId>;

/// A word for the way that a face with this normal points: `top`, `+X`, `slope`.
#[doc(hidden)]
pub fn facing(normal: glam::DVec3) -> &'static str {
    /// The cosine of about a quarter of a degree.
    const ALONG: f64 = 0.99999;
    let axes = [(normal.y, ["top", "bottom"]), (normal.x, ["+X", "-X"]), (normal.z, ["+Z", "-Z"])];
    match axes.into_iter().find(|(part, _)| part.abs() > ALONG) {
        Some((part, names)) => names[usize::from(part < 0.0)],
        None if normal.y.abs() < 1e-3 => "side",
        None if normal.y > 0.0 => "slope",
        None => "overhang",
    }
}

/// A face's name for people: `face 3 (top)`.
#[doc(hidden)]
pub fn describe_face(id: FaceId, normal: glam::DVec3) -> String {
    format!("face {id} ({})", facing(normal))
}
