//! Archives of textures: Quake's WAD2, whose pictures share the game's palette, and Half-Life's WAD3, where each has its own.

use foldhash::HashMap;
use maquette_assets::Image;

/// 256 colours of three bytes.
pub const PALETTE_BYTES: usize = 768;

const ENTRY_BYTES: usize = 32;
const PALETTE_LUMP: u8 = b'@';
/// WAD3 and WAD2 each have their own letter for a wall texture.
const TEXTURE_LUMPS: [u8; 2] = [b'C', b'D'];

pub struct Wad {
    bytes: Vec<u8>,
    /// Where each texture starts, by its name in lower case.
    textures: HashMap<String, usize>,
    /// Where its palette starts, if it brings one.
    palette: Option<usize>,
}

/// A picture as indices of a palette.
pub struct WadPicture<'a> {
    pub width: u32,
    pub height: u32,
    indices: &'a [u8],
    palette: Option<&'a [u8]>,
}

fn word_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

impl Wad {
    pub fn new(bytes: Vec<u8>) -> Result<Self, &'static str> {
        if !bytes.starts_with(b"WAD2") && !bytes.starts_with(b"WAD3") {
            return Err("it is not a WAD2 or WAD3 file");
        }
        let directory = || bytes.get(word_at(&bytes, 8)?..)?.get(..word_at(&bytes, 4)?.checked_mul(ENTRY_BYTES)?);
        let mut textures = HashMap::default();
        let mut palette = None;
        for entry in directory().ok_or("it is cut short")?.chunks(ENTRY_BYTES) {
            let start = word_at(entry, 0).unwrap_or_default();
            let name = entry[16..].split(|&byte| byte == 0).next().unwrap_or_default();
            if entry[12] == PALETTE_LUMP {
                palette = Some(start);
            } else if TEXTURE_LUMPS.contains(&entry[12]) {
                textures.insert(String::from_utf8_lossy(name).to_lowercase(), start);
            }
        }
        Ok(Self { bytes, textures, palette })
    }

    /// The picture called `name`, which is in lower case, if it is there and whole.
    pub fn picture(&self, name: &str) -> Option<WadPicture<'_>> {
        // A name of 16 bytes, the size, and where each of four mip levels starts.
        let lump = self.bytes.get(*self.textures.get(name)?..)?;
        let (width, height) = (word_at(lump, 16)?, word_at(lump, 20)?);
        let texels = width.checked_mul(height).filter(|&texels| texels > 0)?;
        let indices = lump.get(word_at(lump, 24)?..)?.get(..texels)?;

        let palette = if self.bytes.starts_with(b"WAD3") {
            // It follows the last mip level and a count of two bytes.
            Some(lump.get(word_at(lump, 36)? + texels / 64 + 2..)?.get(..PALETTE_BYTES)?)
        } else {
            self.palette.and_then(|start| self.bytes.get(start..)?.get(..PALETTE_BYTES))
        };
        Some(WadPicture { width: width as u32, height: height as u32, indices, palette })
    }
}

impl WadPicture<'_> {
    /// Its pixels, if it has a palette or is given the game's. In a picture with holes, the last colour is none.
    pub fn image(&self, games_palette: Option<&[u8]>, has_holes: bool) -> Option<Image> {
        let (colors, _) = self.palette.or(games_palette)?.as_chunks::<3>();
        let pixel = |&index: &u8| match colors[usize::from(index)] {
            _ if has_holes && index == u8::MAX => [0; 4],
            [r, g, b] => [r, g, b, u8::MAX],
        };
        Image::new(self.width, self.height, self.indices.iter().flat_map(pixel).collect(), None)
    }
}
