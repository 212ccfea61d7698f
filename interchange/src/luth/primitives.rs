//! Luth's built-in models. Most are our primitives as they stand. Its plane is upright and its sphere larger, and
//! before 3.1.6 all were a hundred times the size: those become copies of ours, fitted so that entities keep their
//! transforms. The copies name the scene as their source, but are built without reading it.

use std::f32::consts::FRAC_PI_2;
use std::path::Path;

use glam::Quat;
use maquette_assets::{AssetId, Assets, Mesh, MeshData, Primitive};
use maquette_scene::Uuid;
use uuid::uuid;

use crate::AssetFile;
use crate::asset_file::AssetDraft;

const MODELS: [(Primitive, Uuid); 7] = [
    (Primitive::Cube, uuid!("fd7f6b5d-9d15-4112-9a9f-b682bf62ca40")),
    (Primitive::Plane, uuid!("d9399440-9110-4ed9-af43-d9ea2f98fdd3")),
    (Primitive::Sphere, uuid!("4c5ad301-7125-475e-954d-80c64c38a552")),
    (Primitive::Cone, uuid!("cd3453de-546f-44db-9066-446503e28c08")),
    (Primitive::Cylinder, uuid!("5acf366f-6dd9-443d-aa37-ddce12f498fd")),
    (Primitive::Icosphere, uuid!("86b3db68-0abb-437c-be5e-6d2e59f030c6")),
    (Primitive::Torus, uuid!("d63f191f-3f9c-4f90-af83-bbbd5984769f")),
];

/// The materials that ship with those models. Our default material stands for them.
pub const STOCK_MATERIALS: [Uuid; 3] = [
    uuid!("b6587418-9ae9-4f0b-9b64-cefa4e84e92c"),
    uuid!("049c5927-0d12-4c7b-b892-6194ccf00014"),
    uuid!("307481d1-7fd0-4b64-a9db-ebf1bb39b4f1"),
];

/// Which geometry a scene means by a built-in model.
#[derive(Clone, Copy, PartialEq)]
pub enum Era {
    Current,
    Before316,
}

pub fn from_model(model: Uuid) -> Option<Primitive> {
    MODELS.iter().find(|(_, known)| *known == model).map(|(primitive, _)| *primitive)
}

pub fn model_of(primitive: Primitive) -> Option<Uuid> {
    MODELS.iter().find(|(known, _)| *known == primitive).map(|(_, model)| *model)
}

/// Whether Luth's model is shaped otherwise than ours.
pub fn differs(primitive: Primitive, era: Era) -> bool {
    era == Era::Before316 || matches!(primitive, Primitive::Plane | Primitive::Sphere)
}

fn name(primitive: Primitive, era: Era) -> String {
    format!("{} ({})", primitive.name(), if era == Era::Current { "Luth" } else { "Luth before 3.1.6" })
}

pub fn fitted_item(primitive: Primitive, era: Era) -> String {
    format!("mesh/{}", name(primitive, era))
}

/// The primitive that a mesh is, or is a fitted copy of.
pub fn primitive_of(assets: &Assets, mesh: AssetId) -> Option<Primitive> {
    Primitive::from_id(mesh).or_else(|| {
        let source = assets.source(mesh).filter(|source| crate::file_name::extension(&source.path) == "luth")?;
        Primitive::from_name(source.name().split_once(' ')?.0)
    })
}

pub fn fitted_primitives(scene: &Path) -> AssetFile {
    let ours = Assets::new();
    let fit = |(primitive, era): (Primitive, Era)| {
        let scale =
            if differs(primitive, Era::Current) { 2.0 } else { 1.0 } * if era == Era::Current { 1.0 } else { 100.0 };
        let upright = primitive == Primitive::Plane && era == Era::Current;
        let mut data = MeshData::clone(ours.mesh_or_placeholder(primitive.id()));
        let turn = Quat::from_rotation_x(FRAC_PI_2);
        // Rounded, since a quarter turn should be exact and the plane has only halves and ones.
        let turned = |vector: glam::Vec3| if upright { (turn * vector * 2.0).round() / 2.0 } else { vector };
        for position in &mut data.positions {
            *position = turned(*position) * scale;
        }
        for normal in &mut data.normals {
            *normal = turned(*normal);
        }
        AssetDraft::new(&name(primitive, era), Mesh::new(data).expect("a scaled primitive is sound"))
    };
    let all = MODELS.iter().flat_map(|(primitive, _)| [(*primitive, Era::Current), (*primitive, Era::Before316)]);
    AssetFile::new(
        scene,
        all.filter(|(primitive, era)| differs(*primitive, *era)).map(fit).collect(),
        Vec::new(),
        Vec::new(),
    )
}
