//! The environment, and its section of the file.

use std::path::Path;

use glam::Vec3;
use maquette_scene::environment::{Environment, LevelFog, Preset, ToneCurve};
use maquette_scene::file::{Document, Progress};
use maquette_scene::{Registry, Scene};

/// Every later release must read it so.
const STORED: &str = include_str!("../fixtures/environment.scene.ron");
const PATH: &str = "/game/level.scene.ron";

fn open(text: &str) -> (Scene, Vec<String>) {
    let (document, warnings) = Document::parse(text, Path::new(PATH), &Registry::new(), &Progress::new()).unwrap();
    let mut scene = document.into_scene(&Default::default()).unwrap();
    scene.assets_mut().collect();
    (scene, warnings)
}

fn saved(scene: &Scene) -> String {
    Document::of(scene).to_text(Some(Path::new(PATH)), &Progress::new()).unwrap()
}

#[test]
fn the_stored_section_is_read_and_saves_to_the_same_bytes() {
    let (scene, warnings) = open(STORED);
    assert_eq!((saved(&scene).as_str(), warnings), (STORED, vec![]));
    let &Environment { exposure, tone_mapping, sky_image, horizon, fog, .. } = scene.environment();
    assert_eq!((exposure, tone_mapping, horizon), (-1.5, ToneCurve::Filmic, Vec3::new(1.0, 0.5, 0.25)));
    assert_eq!(fog.map(|fog| [fog.density, fog.falloff, fog.height]), Some([0.05, 0.2, -1.0]));
    assert!(scene.assets().source(sky_image.unwrap()).unwrap().path.ends_with("game/skies/dusk.hdr"));
}

#[test]
fn the_default_leaves_no_trace_and_lets_its_image_go() {
    let (mut scene, _) = open(STORED);
    let image = scene.environment().sky_image.unwrap();
    scene.set_environment(Environment::default()).unwrap();
    scene.assets_mut().collect();
    assert!(!scene.assets().contains(image));
    assert_eq!(saved(&scene), saved(&open(r#"(version: 1, layers: {"Walls": ()})"#).0));
    assert_eq!(saved(&open("(version: 1, environment: (exposure: -0, fog: None))").0), saved(&Scene::new()));
}

#[test]
fn numbers_out_of_range_are_refused_by_name() {
    type Spoil = fn(&mut Environment);
    let spoilers: [(&str, Spoil); 5] = [
        ("exposure", |it| it.exposure = 17.0),
        ("bloom", |it| it.bloom = f32::NAN),
        ("sky_turn", |it| it.sky_turn = f32::INFINITY),
        ("ground", |it| it.ground.y = -1.0),
        ("density", |it| it.fog.insert(LevelFog::default()).density = -0.1),
    ];
    for (name, spoil) in spoilers {
        let (mut scene, mut environment) = (Scene::new(), Environment::default());
        spoil(&mut environment);
        let error = scene.set_environment(environment).unwrap_err().to_string();
        assert!(error.contains(name), "{error}");
        assert_eq!(saved(&scene), saved(&Scene::new()));
    }
}

#[test]
fn fields_of_a_later_release_outlast_an_edit() {
    let (mut scene, warnings) = open("(version: 1, environment: (clouds: 3, fog: (density: 1, swirl: (a: 1))))");
    assert!(warnings.len() == 2 && warnings.concat().contains("`environment.fog.swirl`"), "{warnings:?}");
    scene.set_environment(scene.environment().exposed_at(1.0)).unwrap();
    let text = saved(&scene);
    assert!(["exposure: 1.0,\n", "clouds: 3,\n", "swirl: (a: 1)),\n"].iter().all(|kept| text.contains(kept)), "{text}");
}

#[test]
fn a_section_that_did_not_come_from_a_file_is_saved_as_if_it_had() {
    for section in ["(clouds: 3, bloom: 0.5, exposure: 1)", "(fog: (swirl: 2, density: 1))", "(exposure: 0.0)"] {
        let (mut scene, _) = open("(version: 1, weather: 1)");
        let mut sections = scene.foreign().clone();
        sections.entries.push(("environment".to_owned(), section.to_owned()));
        scene.set_foreign(sections);
        assert_eq!(saved(&scene), saved(&open(&format!("(version: 1, weather: 1, environment: {section})")).0));
        assert_eq!(saved(&open(&saved(&scene)).0), saved(&scene));
    }
}

#[test]
fn a_comma_for_a_decimal_point_is_named() {
    let refused = Document::parse(&STORED.replace("-1.5", "-1,5"), Path::new(PATH), &Registry::new(), &Progress::new());
    let (_, too_many) = open("(version: 1, environment: (zenith: (0,5, 1, 1)))");
    for message in [refused.map(drop).unwrap_err().to_string(), too_many.concat()] {
        assert!(message.contains("decimals follow a point") && !message.contains("r#"), "{message}");
    }
}

#[test]
fn a_damaged_section_is_kept_and_means_the_default() {
    for section in ["(exposure: 99)", "(tone_mapping: sepia)", "\"cave\"", "(bloom: NaN)"] {
        let (scene, warnings) = open(&format!("(version: 1, environment: {section})"));
        assert!(warnings.len() == 1 && warnings[0].starts_with("environment: "), "{warnings:?}");
        assert_eq!(*scene.environment(), Environment::default());
        assert!(saved(&scene).contains(&format!("environment: {section},")));
    }
}

#[test]
fn a_preset_is_valid_and_looks_the_same_at_any_exposure() {
    for &(preset, _) in Preset::ALL {
        let [plain, dim] = [0.0, -16.0].map(|stops| Environment::default().exposed_at(stops).with_preset(preset));
        assert_eq!((plain.check(), dim.check(), dim.exposure), (Ok(()), Ok(()), -16.0));
        assert_eq!(dim.exposed_at(0.0), plain);
    }
}
