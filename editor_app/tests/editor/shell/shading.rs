//! The viewport's shading menu.

use maquette_snapshot::{Shading, ToneMapping, ViewMode};

use super::Project;

#[test]
fn the_shading_menu_sets_the_picture_and_neither_dirties_nor_selects() {
    let project = Project::new();
    let mut app = project.open();
    ["Shading", "Filmic"].into_iter().for_each(|label| app.click(label));
    // Until a feature is chosen, the renderer still picks those that suit the device.
    assert_eq!(app.session().preferences().shading.quality, None);
    ["High", "Anti-aliasing", "Wireframe"].into_iter().for_each(|label| app.click(label));

    let Shading { mode, tone_mapping, quality, .. } = app.session().preferences().shading;
    assert_eq!((mode, tone_mapping), (ViewMode::Wireframe, ToneMapping::Filmic));
    assert_eq!(quality.map(|quality| (quality.shadow_resolution, quality.anti_aliasing)), Some((4096, false)));
    assert!(!app.session().is_dirty() && !app.session().is_selecting());

    ["Shading", "Reset Shading"].into_iter().for_each(|label| app.click(label));
    assert_eq!(app.session().preferences().shading, Shading::default());
}
