//! What the editor remembers between runs, in one JSON file of the user's. None of it belongs in a scene.
//!
//! Releases of any age share the file. A value that can't be read costs only itself, and what this release doesn't
//! know is left in the file.

use std::io::Write;
use std::path::{Path, PathBuf};

use maquette_session::commands::Commands;
use maquette_session::{EditorSession, Keymap, Preferences, ViewArrangement};
use maquette_viewport::CameraController;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::arrangement::Arrangement;
use super::key_caps::KeyCaps;

/// The menu shows the first few; the rest still keep their cameras.
const SCENES_REMEMBERED: usize = 50;

/// Where the editor keeps its own files. What is `None` is not kept.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Folders {
    /// For `settings.json`, and for what the user has hidden in each level.
    pub settings: Option<PathBuf>,
    /// For rendered thumbnails, if the session has no [cache](EditorSession::cache) of its own.
    pub thumbnails: Option<PathBuf>,
}

impl Folders {
    /// The platform's usual places.
    pub fn of_user() -> Self {
        Self {
            settings: dirs::config_dir().map(|folder| folder.join("maquette")),
            thumbnails: dirs::cache_dir().map(|folder| folder.join("maquette/derived")),
        }
    }

    fn settings_file(&self) -> Option<PathBuf> {
        Some(self.settings.as_ref()?.join("settings.json"))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct RecentScene {
    pub path: PathBuf,
    pub camera: CameraController,
    pub asset_folder: PathBuf,
    /// Whether the user chose that folder. The first release did not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_folder_chosen: Option<bool>,
}

impl RecentScene {
    /// The asset folder, if the user chose it and it is still there.
    pub fn chosen_folder(&self) -> Option<PathBuf> {
        // Left to itself, the first release took the scene's own folder.
        let is_chosen = self.is_folder_chosen.unwrap_or(self.path.parent() != Some(&self.asset_folder));
        (is_chosen && self.asset_folder.is_dir()).then(|| self.asset_folder.clone())
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// The user's preferences, keys, layout and recent files.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct UserSettings {
    /// The window's size in logical pixels, when it is not maximised.
    pub window_size: [f32; 2],
    /// Whether it is.
    pub maximized: bool,
    /// The name of the GPU to draw with; none for the best.
    pub gpu: Option<String>,
    /// Whether files are chosen in the system's dialog, where there is one.
    pub(super) system_dialogs: bool,
    pub(super) interface_scale: f32,
    /// In metres a second.
    pub(super) fly_speed: f32,
    pub(super) middle_button_pans: bool,
    pub(super) layout: Arrangement,
    /// The asset panel's folder for scenes that have no file.
    pub(super) asset_folder: Option<PathBuf>,
    /// The latest first.
    pub(super) recent: Vec<RecentScene>,
    pub(super) key_caps: KeyCaps,
    /// The levels in which linking the plain copies of models has been offered, the latest first.
    pub(super) offered_linking: Vec<PathBuf>,
    views: ViewArrangement,
    editing: Preferences,
    gizmo: maquette_gizmo::Settings,
    keys: Keymap,
}

impl Default for UserSettings {
    fn default() -> Self {
        Self {
            window_size: [1600.0, 940.0],
            maximized: false,
            gpu: None,
            system_dialogs: true,
            interface_scale: 1.0,
            fly_speed: 8.0,
            middle_button_pans: false,
            layout: Arrangement::default(),
            asset_folder: None,
            recent: Vec::new(),
            key_caps: KeyCaps::default(),
            offered_linking: Vec::new(),
            views: ViewArrangement::default(),
            editing: Preferences::default(),
            gizmo: Default::default(),
            keys: Keymap::default(),
        }
    }
}

impl UserSettings {
    pub(super) const SCALES: std::ops::RangeInclusive<f32> = 0.75..=2.0;
    pub(super) const FLY_SPEEDS: std::ops::RangeInclusive<f32> = 0.1..=1000.0;

    /// The settings, and what was wrong with their file if anything was.
    pub(super) fn load(folders: &Folders, has_tab: impl Fn(&str) -> bool) -> (Self, Option<String>) {
        let Some(path) = folders.settings_file().filter(|path| path.exists()) else { return (Self::default(), None) };
        let stored = match read_json(&path) {
            Ok(stored) => stored,
            // It is set aside, so that saving doesn't destroy what the user may want to mend.
            Err(error) => {
                let aside = path.with_extension("unreadable.json");
                let fate = std::fs::rename(&path, &aside).map(|()| format!(" It is now {}.", aside.display()));
                let problem = format!("The settings file can't be read ({error}), so the defaults are used.");
                return (Self::default(), Some(problem + &fate.unwrap_or_default()));
            }
        };
        let mut lost = Vec::new();
        let readable = readable_part(stored, "", &|whole| whole, &mut lost);
        let mut settings = readable.and_then(|value| Self::deserialize(value).ok()).unwrap_or_default();
        settings.interface_scale = settings.interface_scale.clamp(*Self::SCALES.start(), *Self::SCALES.end());
        settings.fly_speed = settings.fly_speed.clamp(*Self::FLY_SPEEDS.start(), *Self::FLY_SPEEDS.end());
        settings.window_size = settings.window_size.map(|side| side.clamp(400.0, 8192.0));
        if !has_tab(&settings.layout.tab) {
            // A game's editor shares this file, so one of its panels is no fault.
            if Commands::check_name(&settings.layout.tab).is_err() {
                lost.insert(0, "layout.tab".to_owned());
            }
            settings.layout.tab = Arrangement::default().tab;
        }
        let problem = || format!("These settings can't be read, so their defaults are used: {}.", lost.join(", "));
        (settings, (!lost.is_empty()).then(problem))
    }

    pub(super) fn save(&self, folders: &Folders) -> Result<(), String> {
        let (Some(folder), Some(path)) = (&folders.settings, folders.settings_file()) else { return Ok(()) };
        let write = || -> std::io::Result<()> {
            let mut stored = read_json(&path).unwrap_or_default();
            // Through text, which has each `f32` in its shortest form.
            overlay(&mut stored, serde_json::from_str(&serde_json::to_string(self)?)?);
            // A key that is absent from these has its default, and the keymap keeps unknown commands itself.
            stored["keys"] = json!(self.keys);
            let text = serde_json::to_vec_pretty(&stored)?;
            if std::fs::read(&path).is_ok_and(|present| present == text) {
                return Ok(());
            }
            std::fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&text)?;
            maquette_scene::system::rename(file.path(), &path)
        };
        write().map_err(|error| format!("The settings can't be saved to {}: {error}", path.display()))
    }

    pub(super) fn give_to(&self, session: &mut EditorSession) {
        *session.preferences_mut() = self.editing.clone();
        *session.keymap_mut() = self.keys.clone();
        session.set_gizmo_settings(self.gizmo);
        session.arrange_views(&self.views);
    }

    pub(super) fn take_from(&mut self, session: &EditorSession) {
        self.editing = session.preferences().clone();
        self.keys = session.keymap().clone();
        self.gizmo = session.gizmo_settings();
        self.views = session.view_arrangement();
    }

    pub(super) fn recall(&self, path: &Path) -> Option<&RecentScene> {
        self.recent.iter().find(|scene| scene.path == path)
    }

    pub(super) fn remember(&mut self, scene: RecentScene) {
        // JSON can't hold a path that isn't Unicode, and one such must not stop all the rest from being saved.
        if scene.path.to_str().is_some() && scene.asset_folder.to_str().is_some() {
            self.recent.retain(|other| other.path != scene.path);
            self.recent.insert(0, scene);
            self.recent.truncate(SCENES_REMEMBERED);
        }
    }
}

/// The GPU that the settings name. Unlike loading them, this leaves a damaged file where it is.
pub(crate) fn preferred_gpu(folders: &Folders) -> Option<String> {
    Some(read_json(&folders.settings_file()?).ok()?["gpu"].as_str()?.to_owned())
}

fn read_json(path: &Path) -> std::io::Result<Value> {
    let text = std::fs::read_to_string(path)?;
    Ok(Value::Object(serde_json::from_str(text.trim_start_matches('\u{feff}'))?))
}

/// `value` without the parts that can't be read, whose names go to `lost`. Each part is tried alone: `within` puts it
/// in its place in an otherwise empty file.
fn readable_part(value: Value, name: &str, within: &dyn Fn(Value) -> Value, lost: &mut Vec<String>) -> Option<Value> {
    let reads = |value: &Value| is_readable(within(value.clone()));
    let lost_before = lost.len();
    let rest = match value {
        value if reads(&value) => return Some(value),
        Value::Object(fields) => {
            let readable = fields.into_iter().filter_map(|(key, field)| {
                let name = if name.is_empty() { key.clone() } else { format!("{name}.{key}") };
                let field = readable_part(field, &name, &|field| within(json!({ &key: field })), lost)?;
                Some((key, field))
            });
            Some(Value::Object(readable.collect()))
        }
        Value::Array(mut items) => {
            items.retain(|item| reads(&json!([item])));
            lost.push(format!("part of {name}"));
            (!items.is_empty()).then_some(Value::Array(items))
        }
        _ => None,
    };
    rest.filter(reads).or_else(|| {
        lost.truncate(lost_before);
        lost.push(name.to_owned());
        None
    })
}

/// A number too large for an `f32` reads as infinity, which shows by being written as a null that can't be read.
fn is_readable(stored: Value) -> bool {
    let written = UserSettings::deserialize(stored).and_then(serde_json::to_value);
    written.and_then(UserSettings::deserialize).is_ok()
}

/// Writes `ours` over `stored`, leaving the fields that only `stored` has.
fn overlay(stored: &mut Value, ours: Value) {
    match (stored, ours) {
        (Value::Object(stored), Value::Object(ours)) => {
            for (key, field) in ours {
                overlay(stored.entry(key).or_insert(Value::Null), field);
            }
        }
        (stored, ours) => *stored = ours,
    }
}
