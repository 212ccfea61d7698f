//! The viewport's shading menu, and textures from files.

use egui::vec2;
use maquette_assets::{Asset, ColorSpace};
use maquette_scene::SceneRead;
use maquette_snapshot::{Shading, ToneMapping, ViewMode};

use super::{App, Project};

#[test]
fn the_shading_menu_sets_the_picture_and_neither_dirties_nor_selects() {
    let project = Project::new();
    let mut app = project.open();
    for label in ["Shading", "Filmic"] {
        app.click(label);
    }
    // Until a feature is chosen, the renderer still picks those that suit the device.
    assert_eq!(app.session().preferences().shading.quality, None);
    for label in ["High", "Anti-aliasing", "Wireframe"] {
        app.click(label);
    }

    let Shading { mode, tone_mapping, quality, .. } = app.session().preferences().shading;
    assert_eq!((mode, tone_mapping), (ViewMode::Wireframe, ToneMapping::Filmic));
    assert_eq!(quality.map(|quality| (quality.shadow_resolution, quality.anti_aliasing)), Some((4096, false)));
    assert!(!app.session().is_dirty() && !app.session().is_selecting());

    for label in ["Shading", "Reset Shading"] {
        app.click(label);
    }
    assert_eq!(app.session().preferences().shading, Shading::default());
}

#[test]
fn an_image_file_becomes_colours_or_data_as_its_slot_needs_and_is_saved() {
    fn spaces(app: &mut App) -> Vec<Option<ColorSpace>> {
        let assets = app.session().scene().assets();
        let (_, material) = assets.materials().find(|&(id, _)| assets.name(id) == Some("Material 1")).unwrap();
        Vec::from_iter(material.slots()[..3].iter().map(|slot| match assets.get(slot.as_ref()?.texture)? {
            Asset::Texture(texture) => Some(texture.color_space),
            _ => None,
        }))
    }
    let project = Project::new();
    image::RgbaImage::new(2, 2).save(project.path("brick.png")).unwrap();
    let mut app = project.open();
    app.0.set_size(vec2(1280.0, 1600.0));
    let table = app.session().scene().roots().next();
    app.session().select(table);
    app.settle();
    app.click("Edit a Copy");
    for slot in ["Use Base Color Texture", "Use Normal Texture"] {
        for label in [slot, "Texture", "Image File…"] {
            app.click(label);
        }
        app.enter("brick.png");
    }
    let expected = [Some(ColorSpace::Srgb), None, Some(ColorSpace::Linear)];
    assert_eq!(spaces(&mut app), expected);
    app.press("Ctrl+Z");
    assert_eq!(spaces(&mut app), [Some(ColorSpace::Srgb), None, None]);
    for chord in ["Ctrl+Shift+Z", "Ctrl+S"] {
        app.press(chord);
    }
    app.close();
    assert_eq!(spaces(&mut project.open()), expected);
}
