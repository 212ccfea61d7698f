//! What to tell someone who brings a file that we don't read.

use std::path::Path;

use crate::error::{Read, refuse};
use crate::file_name::extension;

/// For a kind of file that we don't know of.
pub const ANY_MODEL: &str = "If this is a model, export it from its own program as glTF or FBX";

const UNPACK: &str = "This is an archive: unpack it, and open the model that is in it";

/// How to turn a file with this name into one that can be read, if it is of a kind that we know of.
pub fn advice(path: &Path) -> Option<&'static str> {
    Some(match extension(path).as_str() {
        "usd" | "usda" | "usdc" | "usdz" | "stl" | "ply" | "abc" => {
            "To convert this file, import it in Blender and export it as glTF (.glb)"
        }
        "dae" | "3ds" | "x3d" | "wrl" | "lwo" | "x" | "md2" | "md3" | "md5mesh" | "smd" | "3mf" | "off" | "dxf" => {
            "To convert this file, export it again as FBX or glTF, or run Assimp: `assimp export FILE model.glb`"
        }
        "max" => "Only 3ds Max reads this file: export it from there as FBX",
        "ma" | "mb" => "Only Maya reads this file: export it from there as FBX",
        "c4d" => "Only Cinema 4D reads this file: export it from there as FBX or glTF",
        "hip" | "hipnc" | "hiplc" => "Only Houdini reads this file: export it from there as FBX or glTF",
        "skp" => "To convert this file, export it from SketchUp as FBX, OBJ or glTF",
        "ztl" | "zpr" => "Only ZBrush reads this file: export it from there as FBX or OBJ",
        "vox" => "To convert this file, export it from MagicaVoxel as OBJ",
        "bbmodel" => "To convert this file, export it from Blockbench as glTF",
        "step" | "stp" | "iges" | "igs" | "3dm" => "To convert this file, export it from a CAD program as OBJ or glTF",
        "tscn" | "scn" | "escn" => "To convert this file, use Scene > Export As > glTF 2.0 Scene in Godot",
        "unity" | "prefab" | "unitypackage" => "To convert this file, export it from Unity with its FBX Exporter",
        "uasset" | "umap" => "To convert this file, export it from Unreal as FBX or glTF",
        "bsp" => "This is a compiled level: open the .map that it was made from",
        "vrm" => "This is glTF under another name: rename a copy to end in .glb",
        "mtl" => "This is a list of materials: open the .obj that names it",
        "blend1" | "blend2" => "This is one of Blender's backups: rename a copy to end in .blend",
        "zip" | "7z" | "rar" | "tar" | "gz" | "tgz" => UNPACK,
        // Only a program that was built without these formats gets here.
        "fbx" | "obj" => "This program was built without the feature `fbx`: convert the file to glTF (.glb)",
        "dds" | "tif" | "tiff" | "psd" | "exr" | "gif" => "To use this image, save it as PNG",
        _ => return None,
    })
}

/// Refuses an archive that has a model's name, as downloads often do.
pub fn refuse_archive(bytes: &[u8]) -> Read<()> {
    let signatures: [&[u8]; 3] = [b"PK\x03\x04", b"7z\xbc\xaf", b"Rar!\x1a"];
    if signatures.iter().any(|signature| bytes.starts_with(signature)) {
        refuse!("it is a zip file or the like. {UNPACK}");
    }
    Ok(())
}
