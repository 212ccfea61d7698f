//! A material for each texture that a map names.
//!
//! A picture is sought as an image file, and then in the archives that `worldspawn` lists. Both are looked for from the
//! map's folder and from a few above it, since a game keeps `maps` beside `textures`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use glam::{DVec2, uvec2};
use maquette_assets::{AlphaMode, AssetId, ColorSpace, Filter, Image, Material, Sampler, Texture, TextureSlot};
use maquette_scene::WarningKind;
use maquette_scene::file::normalize;
use xxhash_rust::xxh3::xxh3_64;

use super::parse::MapFile;
use super::wad::{PALETTE_BYTES, Wad, WadPicture};
use crate::asset_file::AssetDraft;
use crate::error::{At, Read, advance, refuse};
use crate::input::read_binary;
use crate::limits::{self, DecodeBudget};
use crate::{AssetFile, Reading, parallel, picture};

/// The map's folder and those above it that are searched. It reaches the game's from `maps/episode/source`.
const FOLDERS_SEARCHED: usize = 4;
const IMAGE_ENDINGS: [&str; 6] = ["png", "tga", "jpg", "jpeg", "webp", "bmp"];
/// The size in texels that a picture is taken to have if it is not found. Most of Quake's do.
const USUAL_SIZE: f64 = 64.0;
/// Pictures up to this size are pixel art, and are not blurred when seen from near.
const PIXEL_ART_SIZE: u32 = 256;
/// What TrenchBroom writes for a face with no texture.
const NO_TEXTURE: &str = "__tb_empty";

/// What a texture's name tells Quake's compiler.
#[derive(Clone, Copy, PartialEq)]
pub enum TextureRole {
    Wall,
    Liquid,
    Sky,
    /// An unseen wall.
    Clip,
    Trigger,
    /// It marks an entity's pivot.
    Origin,
    /// It only guides the compiler.
    Hint,
    /// An unseen face of any brush.
    Skip,
}

impl TextureRole {
    pub fn of(texture: &str) -> Self {
        let name = texture.rsplit('/').next().unwrap_or(texture);
        let is = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known));
        match name.as_bytes() {
            [b'*' | b'!', ..] => Self::Liquid,
            [b's' | b'S', b'k' | b'K', b'y' | b'Y', ..] => Self::Sky,
            _ if is(&["clip", "playerclip", "monsterclip"]) => Self::Clip,
            _ if is(&["trigger", "aaatrigger"]) => Self::Trigger,
            _ if is(&["origin"]) => Self::Origin,
            _ if is(&["hint", "hintskip"]) => Self::Hint,
            _ if is(&["skip", "nodraw", "null", "caulk"]) => Self::Skip,
            _ => Self::Wall,
        }
    }

    /// For what the game never draws, the faint colour in which it is shown, so that it can be seen and edited.
    fn tint(self) -> Option<[f32; 4]> {
        match self {
            Self::Wall | Self::Liquid | Self::Sky => None,
            Self::Clip => Some([0.5, 0.1, 0.6, 0.15]),
            Self::Trigger => Some([0.8, 0.4, 0.05, 0.1]),
            Self::Origin | Self::Hint | Self::Skip => Some([0.4, 0.4, 0.4, 0.1]),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Look {
    pub material: AssetId,
    /// Of its picture, in texels.
    pub size: DVec2,
}

/// The look of each texture, by each spelling of its name.
pub struct Materials<'a>(HashMap<&'a str, Look>);

/// What the search for one picture gave.
enum Found<'a> {
    File(PathBuf, Vec<u8>),
    InWad(WadPicture<'a>),
    Nothing,
}

impl<'a> Materials<'a> {
    pub const UNTEXTURED: AssetId = AssetId::GRID_MATERIAL;

    /// `None` for a face that has no texture.
    pub fn get(&self, texture: &str) -> Option<Look> {
        self.0.get(texture).copied()
    }

    /// The materials, and the file that holds them and their textures.
    pub fn find(map: &MapFile<'a>, reading: &Reading) -> Read<(Self, AssetFile)> {
        let spellings = spellings_in(map);
        let names: Vec<&str> = spellings.keys().map(String::as_str).collect();
        let mut search = PictureSearch::around(reading);
        let pictures = search.pictures(map, &names)?;

        let mut drafts = Vec::new();
        let mut places = Vec::new();
        let mut missing = Vec::new();
        for (&name, (image, size)) in names.iter().zip(pictures) {
            let role = TextureRole::of(name);
            let mut material = material_for(name, role, image.is_some());
            if role.tint().is_none() {
                missing.extend(image.is_none().then_some(name));
                drafts.push(AssetDraft::new(name, texture_of(image.unwrap_or_else(checks))));
                material.base_color_texture = Some(TextureSlot::new(AssetDraft::id(drafts.len() - 1)));
            }
            places.push((drafts.len(), size));
            drafts.push(AssetDraft::new(name, material));
        }

        let mut file = AssetFile::new(reading.path(), drafts, reading.stamps(), Vec::new());
        for warning in search.warnings.into_iter().chain(describe_missing(&missing)) {
            file.warn(file.warning(WarningKind::MissingAsset, &warning));
        }
        let mut looks = HashMap::default();
        for (spellings, (place, size)) in spellings.values().zip(places) {
            let look = Look { material: file.items[place].id, size };
            looks.extend(spellings.iter().map(|&spelling| (spelling, look)));
        }
        Ok((Self(looks), file))
    }
}

/// The ways in which the map spells each texture's name, by that name in lower case.
fn spellings_in<'a>(map: &MapFile<'a>) -> BTreeMap<String, Vec<&'a str>> {
    let faces = map.entities.iter().flat_map(|entity| &entity.brushes).flat_map(|brush| &brush.faces);
    let mut spellings = BTreeMap::<String, Vec<&str>>::new();
    for spelling in faces.map(|face| face.texture).collect::<foldhash::HashSet<_>>() {
        spellings.entry(spelling.to_lowercase().replace('\\', "/")).or_default().push(spelling);
    }
    spellings.retain(|name, _| !name.is_empty() && name != NO_TEXTURE);
    spellings
}

fn has_holes(name: &str) -> bool {
    name.rsplit('/').next().is_some_and(|name| name.starts_with('{'))
}

fn material_for(name: &str, role: TextureRole, is_found: bool) -> Material {
    let mut material = Material { base_color: [1.0; 4], roughness: 0.9, ..Material::default() };
    if let Some(tint) = role.tint() {
        return Material { base_color: tint, alpha_mode: AlphaMode::Blend, unlit: true, ..material };
    }
    material.unlit = role == TextureRole::Sky;
    if has_holes(name) {
        material.alpha_mode = AlphaMode::Mask;
    }
    if !is_found {
        // A muted colour of its own, so that the map's trim can still be told from its walls.
        let [r, g, b, ..] = xxh3_64(name.as_bytes()).to_le_bytes().map(|byte| 0.25 + f32::from(byte) / 255.0 * 0.35);
        material.base_color = if role == TextureRole::Sky { [0.3, 0.45, 0.7, 1.0] } else { [r, g, b, 1.0] };
    }
    material
}

/// What stands in for a picture that is not found. It shows how the real one would lie.
fn checks() -> Image {
    let pixels = [255, 225, 225, 255].into_iter().flat_map(|grey| [grey, grey, grey, 255]).collect();
    Image::new(2, 2, pixels, None).expect("it has four pixels")
}

fn texture_of(image: Image) -> Texture {
    let magnify = if image.width().max(image.height()) <= PIXEL_ART_SIZE { Filter::Nearest } else { Filter::Linear };
    Texture::new(Arc::new(image), Sampler { magnify, ..Sampler::default() }, ColorSpace::Srgb)
}

fn describe_missing(names: &[&str]) -> Option<String> {
    const LISTED: usize = 5;
    let listed = names[..names.len().min(LISTED)].join(", ");
    let more = if names.len() > LISTED { format!(" and {} more", names.len() - LISTED) } else { String::new() };
    let advice = "put images in a folder called textures, beside the map or its folder";
    (!names.is_empty()).then(|| format!("no picture was found for {listed}{more}; {advice}"))
}

struct PictureSearch<'a> {
    reading: &'a Reading<'a>,
    /// The map's own, and then those above it.
    folders: Vec<&'a Path>,
    budget: DecodeBudget,
    warnings: Vec<String>,
}

impl<'a> PictureSearch<'a> {
    fn around(reading: &'a Reading<'a>) -> Self {
        let folders = reading.path().ancestors().skip(1).take(FOLDERS_SEARCHED).collect();
        Self { reading, folders, budget: DecodeBudget::default(), warnings: Vec::new() }
    }

    /// The picture for each name, and its size, which may be known even if its colours are not.
    fn pictures(&mut self, map: &MapFile<'_>, names: &[&str]) -> Read<Vec<(Option<Image>, DVec2)>> {
        let wads = self.wads(map);
        let found = self.locate(names, &wads)?;
        let palette = if wads.is_empty() { None } else { self.games_palette() };
        let cache = self.reading.survey.cache.as_ref();
        let decoded = parallel::map(&found, |index, found| match found {
            Found::File(path, bytes) => {
                picture::decode(bytes, cache).map(Some).map_err(|cause| format!("{}: {cause}", path.display()))
            }
            Found::InWad(picture) => match picture.image(palette.as_deref(), has_holes(names[index])) {
                None => Err("the pictures in its WAD2 files need the game's gfx/palette.lmp".to_owned()),
                image => Ok(image),
            },
            Found::Nothing => Ok(None),
        });

        let mut pictures = Vec::new();
        for (found, image) in found.iter().zip(decoded) {
            let image = image.unwrap_or_else(|warning| {
                self.warn(warning);
                None
            });
            let size = match (&image, found) {
                (Some(image), _) => uvec2(image.width(), image.height()).as_dvec2(),
                (None, Found::InWad(picture)) => uvec2(picture.width, picture.height).as_dvec2(),
                (None, _) => DVec2::splat(USUAL_SIZE),
            };
            pictures.push((image, size));
        }
        Ok(pictures)
    }

    /// Finds each picture, and refuses too many pixels before any is decoded.
    fn locate<'w>(&mut self, names: &[&str], wads: &'w [Wad]) -> Read<Vec<Found<'w>>> {
        let mut homes: Vec<PathBuf> = self.folders.iter().filter_map(|folder| self.find(folder, "textures")).collect();
        homes.extend(self.folders.first().map(PathBuf::from));

        let mut all = Vec::new();
        let mut pixels = 0;
        for name in names {
            advance(self.reading.progress(), 0.3)?;
            let found = if TextureRole::of(name).tint().is_some() {
                Found::Nothing
            } else if let Some((path, bytes)) = self.image_file(&homes, name) {
                pixels += picture::claimed_pixels(&bytes).at(path.display())?;
                Found::File(path, bytes)
            } else if let Some(picture) = wads.iter().find_map(|wad| wad.picture(name)) {
                let own = u64::from(picture.width) * u64::from(picture.height);
                if own > limits::IMAGE_PIXELS {
                    refuse!(
                        "the picture {name} has more pixels than the limit of {0}×{0}",
                        limits::IMAGE_PIXELS.isqrt()
                    );
                }
                pixels += own;
                Found::InWad(picture)
            } else {
                Found::Nothing
            };
            all.push(found);
        }
        if pixels > self.budget.pixels() {
            refuse!(
                "its pictures have {pixels} pixels, and the limit for files of their size is {}",
                self.budget.pixels()
            );
        }
        Ok(all)
    }

    fn image_file(&mut self, homes: &[PathBuf], name: &str) -> Option<(PathBuf, Vec<u8>)> {
        // Windows allows no `*` in a file's name, so a liquid's has `#`.
        let stem = name.trim_start_matches('/').replace('*', "#");
        let mut places = homes.iter().flat_map(|home| IMAGE_ENDINGS.map(|ending| (home, format!("{stem}.{ending}"))));
        let path = places.find_map(|(home, file)| self.find(home, &file))?;
        let bytes = self.read(&path)?;
        Some((path, bytes))
    }

    /// The archives that the map lists and that are there. Their paths are often those of the author's own machine.
    fn wads(&mut self, map: &MapFile<'_>) -> Vec<Wad> {
        let listed = map.world().and_then(|world| world.get("wad")).unwrap_or_default().replace('\\', "/");
        let mut paths = Vec::new();
        for given in listed.split(';').map(str::trim).filter(|given| !given.is_empty()) {
            let name = given.rsplit('/').next().unwrap_or(given);
            let guesses = [given.to_owned(), name.to_owned(), format!("wads/{name}"), format!("textures/{name}")];
            let found = guesses.iter().find_map(|guess| self.find_nearest(guess));
            paths.extend(found.filter(|path| !paths.contains(path)));
        }
        let mut wads = Vec::new();
        for path in paths {
            match self.read(&path).map(Wad::new) {
                Some(Ok(wad)) => wads.push(wad),
                Some(Err(cause)) => self.warn(format!("{}: {cause}", path.display())),
                None => {}
            }
        }
        wads
    }

    /// Quake's palette is not ours to ship, so it is read from the game.
    fn games_palette(&mut self) -> Option<Vec<u8>> {
        let mut guesses = ["gfx/palette.lmp", "palette.lmp", "id1/gfx/palette.lmp"].into_iter();
        let path = guesses.find_map(|guess| self.find_nearest(guess))?;
        self.read(&path).filter(|palette| palette.len() >= PALETTE_BYTES)
    }

    fn find_nearest(&self, path: &str) -> Option<PathBuf> {
        self.folders.iter().find_map(|folder| self.find(folder, path).filter(|found| found.is_file()))
    }

    fn find(&self, folder: &Path, path: &str) -> Option<PathBuf> {
        self.reading.survey.find_in_any_spelling(folder, Path::new(path)).map(|found| normalize(&found))
    }

    fn read(&mut self, path: &Path) -> Option<Vec<u8>> {
        self.reading.watch(path);
        let bytes = read_binary(path).inspect_err(|cause| self.warn(format!("{}: {cause}", path.display()))).ok()?;
        self.budget.earn(bytes.len());
        Some(bytes)
    }

    fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}
