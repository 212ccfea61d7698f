//! The material that a brush has until it is given another: squares of a metre, by which the eye can measure a level.

use std::sync::Arc;

use crate::{AssetId, ColorSpace, Image, Material, Sampler, Texture, TextureSlot};

/// Texels along a metre. It is below the size at which textures are compressed, which would blur the lines.
const SIDE: u32 = 256;

/// Greys in sRGB. The checks still show the scale from afar, where mipmaps have blurred the lines away.
const METRE_LINE: u8 = 128;
const QUARTER_LINE: u8 = 200;
const CHECKS: [u8; 2] = [236, 222];

pub(crate) fn material() -> Material {
    Material {
        base_color: [0.66, 0.65, 0.62, 1.0],
        roughness: 0.9,
        base_color_texture: Some(TextureSlot::new(AssetId::GRID_TEXTURE)),
        ..Material::default()
    }
}

pub(crate) fn texture() -> Texture {
    let mut pixels = Vec::with_capacity((SIDE * SIDE * 4) as usize);
    for y in 0..SIDE {
        for x in 0..SIDE {
            let grey = grey_at(x, y);
            pixels.extend([grey, grey, grey, u8::MAX]);
        }
    }
    let image = Image::new(SIDE, SIDE, pixels, None).expect("each texel has four bytes");
    Texture::new(Arc::new(image), Sampler::default(), ColorSpace::Srgb)
}

fn grey_at(x: u32, y: u32) -> u8 {
    // A line lies half on each side of its place, so that an edge of a brush gets the same from both its faces.
    let is_on_line =
        |spacing: u32, half_width: u32| [x, y].iter().any(|at| (at + half_width) % spacing < 2 * half_width);
    if is_on_line(SIDE, 2) {
        METRE_LINE
    } else if is_on_line(SIDE / 4, 1) {
        QUARTER_LINE
    } else {
        let check = x / (SIDE / 2) + y / (SIDE / 2);
        CHECKS[check as usize % 2]
    }
}
