//! The FBX and OBJ fixtures in a folder, and a text FBX as a binary one.

use std::path::PathBuf;

use crate::support::*;

pub const WORKSHOP: &str = include_str!("fixtures/workshop.fbx");
pub const SHED: &str = include_str!("fixtures/shed.obj");
pub const SHED_MATERIALS: &str = include_str!("fixtures/shed.mtl");
pub const WOOD: [u8; 4] = [120, 80, 40, 255];

pub fn png(color: [u8; 4]) -> Vec<u8> {
    picture(color, image::ImageFormat::Png)
}

impl Folder {
    /// With the image and the list of materials that the fixtures name.
    pub fn with_wood() -> Self {
        let folder = Self::new();
        folder.put("maps/wood.png", png(WOOD));
        folder.put("shed.mtl", SHED_MATERIALS);
        folder
    }

    /// The workshop, with one piece of its text replaced.
    pub fn put_workshop(&self, old: &str, new: &str) -> PathBuf {
        assert!(WORKSHOP.contains(old), "{old}");
        self.put("workshop.fbx", WORKSHOP.replace(old, new))
    }
}

/// Takes a text that has one record on each line, as the fixture has.
pub fn binary_fbx(text: &str) -> Vec<u8> {
    const END_OF_LIST: [u8; 13] = [0; 13];
    let mut file = [b"Kaydara FBX Binary  \0\x1a\0".as_slice(), &7400_u32.to_le_bytes()].concat();
    let mut open_records = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with(';')) {
        if let Some((name, values)) = line.split_once(':') {
            open_records.push(file.len());
            let values = binary_values(values.trim_end_matches('{').trim());
            let header = [0, values.len() as u32, values.concat().len() as u32].map(u32::to_le_bytes);
            file.extend([header.as_flattened(), &[name.len() as u8], name.as_bytes(), &values.concat()].concat());
        } else {
            file.extend(END_OF_LIST);
        }
        // A record starts with the place where it ends.
        if !line.ends_with('{') {
            let (start, end) = (open_records.pop().unwrap(), file.len() as u32);
            file[start..start + 4].copy_from_slice(&end.to_le_bytes());
        }
    }
    file.extend(END_OF_LIST);
    file
}

fn binary_values(text: &str) -> Vec<Vec<u8>> {
    let number = |text: &str| match text.parse::<i64>() {
        Ok(whole) => (b'L', whole.to_le_bytes()),
        Err(_) => (b'D', text.parse::<f64>().unwrap().to_le_bytes()),
    };
    if let Some((_, list)) = text.split_once("{ a: ") {
        let numbers = Vec::from_iter(list.trim_end_matches(" }").split(',').map(number));
        let header = [numbers.len() as u32, 0, numbers.len() as u32 * 8].map(u32::to_le_bytes);
        let bytes = Vec::from_iter(numbers.iter().flat_map(|(_, bytes)| *bytes));
        return vec![[&[numbers[0].0.to_ascii_lowercase()], header.as_flattened(), &bytes].concat()];
    }
    let value = |text: &str| {
        let Some(text) = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) else {
            let (kind, bytes) = number(text);
            return [[kind].as_slice(), &bytes].concat();
        };
        let text = text.split_once("::").map_or(text.to_owned(), |(class, name)| format!("{name}\0\x01{class}"));
        [b"S".as_slice(), &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat()
    };
    text.split(", ").filter(|text| !text.is_empty()).map(value).collect()
}
