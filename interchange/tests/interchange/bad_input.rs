//! Broken and hostile files: each named fault gets its message, and no damage gets a panic.

use fastrand::Rng;
use maquette_interchange::{faults, write};
use serde_json::{Value, json};

use crate::compression::{DRACO, ETC1S, MESHOPT, UASTC};
use crate::support::*;

#[test]
fn each_fault_is_refused_with_its_file_place_and_cause() {
    for (pointer, value, words) in [
        ("/asset/version", json!("1.0"), ["glTF 1.0", "only glTF 2"]),
        ("/nodes/0/mesh", json!(7), ["nodes[0]", "meshes[7]"]),
        ("/nodes/0/mesh", json!(-1), ["line 1", "-1"]),
        ("/nodes/1/children", json!([2, 1]), ["nodes[1]", "cycle"]),
        ("/nodes/1/translation/0", json!(1e39), ["line 1 column", "out of range"]),
        ("/skins/0/joints", json!([1]), ["nodes[0]", "joint 1"]),
        ("/accessors/0/count", json!(2), ["meshes[0] > primitives[0] > indices", "index 2"]),
        ("/accessors/0/count", json!(4_000_000_000u32), ["POSITION > accessors[0]", "48000000000 bytes"]),
        ("/accessors/0/type", json!("VEC2"), ["accessors[0]", "VEC3 is needed"]),
        ("/accessors/3/count", json!(2), ["TEXCOORD_0 has 2", "POSITION has 3"]),
        ("/bufferViews/0/byteOffset", json!(9000), ["bufferViews[0]", "from byte 9000"]),
        ("/materials/0/pbrMetallicRoughness/baseColorTexture/index", json!(1), ["materials[0]", "textures[1]"]),
        ("/animations/0/samplers/1/interpolation", json!("WOBBLE"), ["animations[0] > channels[1]", "WOBBLE"]),
    ] {
        let mut file = Gltf::everything();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_mentions(file.try_open().unwrap_err(), &[&["model.glb"], &words[..]].concat());
    }
    let mut file = Gltf::everything();
    file.buffer[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_mentions(file.try_open().unwrap_err(), &["meshes[0]", "POSITION", "not finite"]);
}

#[test]
fn counts_and_sizes_that_no_data_backs_are_refused_before_they_are_allocated() {
    let nothing = |count: u32| json!({"componentType": 5126, "type": "VEC3", "count": count});
    let mut file = Gltf::triangle();
    file.json["accessors"][0] = nothing(u32::MAX);
    assert_mentions(file.try_open().unwrap_err(), &["meshes[0]", "limit"]);

    let mut file = Gltf::triangle();
    let places = file.add("accessors", nothing(3_000_000));
    file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"] = json!({"attributes": {"TRANSLATION": places}});
    assert_mentions(file.try_open().unwrap_err(), &["nodes[0]", "limit"]);

    let mut png = picture([0; 4], image::ImageFormat::Png);
    png[16..24].copy_from_slice([60_000u32.to_be_bytes(); 2].as_flattened());
    assert_mentions(Gltf::textured(&data_uri(&png)).try_open().unwrap_err(), &["images[0]", "60000×60000", "limit"]);
}

#[test]
fn network_uris_are_refused_and_never_fetched() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    for start in ["http://", "HTTPS://", "//", "\\\\", "file://"] {
        let uri = format!("{start}{}/a.bin", listener.local_addr().unwrap());
        assert_mentions(
            open_bytes("a.gltf", Gltf::triangle().text_with(&uri)).unwrap_err(),
            &["buffers[0]", "network"],
        );
        assert_mentions(Gltf::textured(&uri).try_open().unwrap_err(), &["images[0]", "network"]);
    }
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn files_that_are_not_models_say_what_they_are() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    for (bytes, cause) in
        [(pointer.as_bytes(), "git lfs pull"), (b"", "empty"), (b"{}", "not glTF"), (b"{\"a\xe9\":1}", "UTF-8")]
    {
        assert_mentions(open_bytes("a.glb", bytes).unwrap_err(), &[cause]);
    }
    assert_mentions(open_bytes("a.gltf", Gltf::triangle().text_with(".")).unwrap_err(), &["not an ordinary file"]);
}

#[test]
fn a_file_cut_anywhere_says_that_it_is_cut() {
    let file = Gltf::everything();
    for whole in [file.glb(), file.text().into_bytes()] {
        for length in (4..whole.len()).step_by(23) {
            assert_mentions(open_bytes("cut.glb", &whole[..length]).unwrap_err(), &["cut.glb", "cut short"]);
        }
    }
}

/// Opens a damaged file. What still opens must be a scene that can be checked, written and opened again.
/// Returns whether it opened.
fn survive(folder: &Folder, name: &str, bytes: &[u8]) -> bool {
    let Ok(opened) = try_open(&folder.put(name, bytes)) else { return false };
    faults(&opened.scene);
    let out = folder.path(&format!("out-{name}"));
    write(&opened.scene, &out).unwrap();
    assert!(open(&out).scene.len() >= opened.scene.len());
    true
}

/// Runs seeded rounds, of which some must open and some be refused, or the damage tests nothing.
fn fuzz(name: &str, rounds: u64, damaged: impl Fn(&mut Rng) -> Vec<u8>) {
    let folder = Folder::new();
    let opened = (0..rounds).filter(|seed| survive(&folder, name, &damaged(&mut Rng::with_seed(*seed)))).count();
    assert!(opened > 0 && opened < rounds as usize, "{opened} of {rounds} opened");
}

/// Replaces or removes a few values anywhere in a document.
fn mutate(json: &mut Value, rng: &mut Rng) {
    for _ in 0..rng.usize(1..4) {
        let mut place = &mut *json;
        while place.as_array().is_some_and(|items| !items.is_empty())
            || place.as_object().is_some_and(|keys| !keys.is_empty())
        {
            place = match place {
                Value::Array(items) => rng.choice(items.iter_mut()).unwrap(),
                other => rng.choice(other.as_object_mut().unwrap().values_mut()).unwrap(),
            };
            if rng.u8(..8) == 0 {
                break;
            }
        }
        let odd = [
            json!(null),
            json!([]),
            json!({}),
            json!(""),
            json!("VEC4"),
            json!(-1),
            json!(1e-40),
            json!(3e38),
            json!(u32::MAX),
            json!(5121),
        ];
        *place = if rng.bool() { rng.u8(..12).into() } else { rng.choice(odd).unwrap() };
    }
}

fn flip(bytes: &mut [u8], rng: &mut Rng) {
    for _ in 0..rng.usize(1..4) {
        bytes[rng.usize(..bytes.len())] = *rng.choice(&[0, 1, 0x7f, 0xff, rng.clone().u8(..)]).unwrap();
    }
}

#[test]
fn damaged_gltf_never_panics() {
    let sound = Gltf::everything();
    fuzz("a.glb", 600, |rng| {
        let mut file = sound.clone();
        if rng.u8(..4) == 0 {
            flip(&mut file.buffer, rng)
        } else {
            mutate(&mut file.json, rng)
        }
        file.glb()
    });
}

#[test]
fn damaged_compressed_data_never_panics() {
    fuzz("a.glb", 400, |rng| {
        let mut bytes = rng.choice([MESHOPT, DRACO, ETC1S, UASTC]).unwrap().to_vec();
        if !bytes.starts_with(b"glTF") {
            flip(&mut bytes, rng);
            return Gltf::textured(&data_uri(&bytes)).glb();
        }
        let binary = 28 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        flip(&mut bytes[binary * usize::from(rng.u8(..4) > 0)..], rng);
        bytes
    });
}

#[test]
fn damaged_luth_never_panics() {
    fuzz("a.luth", 400, |rng| {
        let mut entities = crate::luth::sample();
        mutate(&mut entities, rng);
        json!({"entities": entities}).to_string().into_bytes()
    });
}
