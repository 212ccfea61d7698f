//! Inter for text and Lucide for icons are built in. For any other script the system's fonts are searched, the first
//! time that one of its characters is shown.

use std::sync::{Arc, OnceLock};

use egui::epaint::text::{FallbackRequest, FontInsert};
use egui::{Context, FontData, FontDefinitions, FontFamily, FontTweak};
use skrifa::{FontRef, MetadataProvider};

pub(super) const STRONG: &str = "strong";

pub(super) fn install(context: &Context) {
    let icons = FontTweak { scale: 1.08, y_offset_factor: 0.17, ..Default::default() };
    let mut fonts = FontDefinitions::empty();
    for (name, data) in [
        ("regular", FontData::from_static(include_bytes!("../../fonts/Inter-Regular.otf"))),
        (STRONG, FontData::from_static(include_bytes!("../../fonts/Inter-SemiBold.otf"))),
        ("icons", FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES).tweak(icons)),
    ] {
        fonts.font_data.insert(name.to_owned(), Arc::new(data));
    }
    for (family, text) in [
        (FontFamily::Proportional, "regular"),
        (FontFamily::Monospace, "regular"),
        (FontFamily::Name(STRONG.into()), STRONG),
    ] {
        fonts.families.insert(family, vec![text.to_owned(), "icons".to_owned()]);
    }
    context.set_fonts(fonts);
    context.set_font_providers(vec![Arc::new(|request: &FallbackRequest<'_>| {
        system_font(request.cluster.chars().next()?)
    })]);
}

fn system_font(character: char) -> Option<FontInsert> {
    static SYSTEM: OnceLock<fontdb::Database> = OnceLock::new();
    let system = SYSTEM.get_or_init(|| {
        let mut system = fontdb::Database::new();
        system.load_system_fonts();
        system
    });
    let mut faces: Vec<_> = system.faces().collect();
    // The plainest first, as the best match for Inter.
    faces.sort_by_key(|face| {
        let is_sans = face.post_script_name.contains("Sans");
        (
            face.style != fontdb::Style::Normal,
            face.weight.0.abs_diff(400),
            face.monospaced,
            !is_sans,
            face.post_script_name.len(),
        )
    });
    faces.into_iter().find_map(|face| {
        let data = system.with_face_data(face.id, |bytes, index| {
            let font = FontRef::from_index(bytes, index).ok()?;
            // A font of bitmaps alone has nothing that we can draw.
            font.outline_glyphs().get(font.charmap().map(character)?)?;
            Some(FontData::from_blob(Arc::new(bytes.to_vec()), index))
        })??;
        Some(FontInsert::new(&face.post_script_name, data, Vec::new()))
    })
}
