//! Writes what goes in `extras`: entities' properties, the file's notes and, in a plain export, our record.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use glam::Vec3;
use maquette_assets::{Asset, AssetId};
use maquette_scene::components::{Animation, Brush, MeshRenderer, Properties, Residue, Skeleton};
use maquette_scene::file::{Document, LoneEntity};
use maquette_scene::{Component, ComponentValue, EntityId, Row, Scene, SceneError, SceneRead, Transform};
use serde_json::Value;

use super::GltfWriter;
use crate::gltf::extras::FileNotes;
use crate::gltf::record::{self, NodeRecord, SceneRecord};
use crate::{kept_settings, parallel};

/// Fewer entities than this are not worth a thread.
const BATCH: usize = 1024;

pub struct Recorder {
    /// The file that is being written.
    path: PathBuf,
    /// The text of each entity that has no node yet, in document order.
    texts: VecDeque<Result<String, SceneError>>,
    /// What the recorded components use. The file must hold these though no node may show them.
    assets: BTreeSet<AssetId>,
}

impl Recorder {
    /// The texts are a third of an export's work and don't depend on the file, so they are made first, on every core.
    pub fn of(scene: &Scene, path: &Path) -> Self {
        let entities = Vec::from_iter(scene.entities());
        let batches = parallel::map(&Vec::from_iter(entities.chunks(BATCH)), |_, batch| {
            let mut assets = BTreeSet::new();
            let texts = Vec::from_iter(batch.iter().map(|&id| entity_text(scene, id, &mut assets)));
            (texts, assets)
        });
        let mut whole = Self { path: path.to_owned(), texts: VecDeque::new(), assets: BTreeSet::new() };
        for (texts, assets) in batches {
            whole.texts.extend(texts);
            whole.assets.extend(assets);
        }
        whole
    }
}

impl GltfWriter<'_> {
    /// Fills in the `extras` of an entity's node, and of the extra nodes from `first_part` on, which hold parts of it.
    pub(super) fn add_extras(&mut self, id: EntityId, node: &mut Value, first_part: usize) {
        let scene = self.scene;
        for (name, value) in scene.get::<Properties>(id).into_iter().flat_map(Properties::iter) {
            node["extras"][name] = value.clone();
        }
        let Some(recorder) = &mut self.recorder else { return };
        let text = recorder.texts.pop_front().expect("each entity gets its node once, in document order");
        for part in &mut self.extra_nodes[first_part..] {
            record::put(part, &NodeRecord::PartOf(scene.name(id).to_owned()));
        }
        let has_shape = scene.has::<Brush>(id) || scene.has::<MeshRenderer>(id);
        match text {
            Ok(text) if has_shape && node.get("mesh").is_none() => record::put(node, &NodeRecord::Undrawn(text)),
            Ok(text) => record::put(node, &NodeRecord::Entity(text)),
            Err(error) => self.losses.note(scene, id, format!("\"{}\" loses its components: {error}", scene.name(id))),
        }
    }

    /// Adds what is said of the file as a whole. It comes last, once every asset is known.
    pub(super) fn add_file_notes(&mut self) {
        let kept = FileNotes::in_scene(self.scene);
        if let Some(recorder) = self.recorder.take() {
            self.add_recorded_assets(recorder.assets);
            self.glb.scene_record = Some(SceneRecord { settings: self.settings_text(kept.is_some(), &recorder.path) });
        }
        let mut notes = kept.unwrap_or_default();
        notes.copyright = self.copyright(notes.copyright.unwrap_or_default());
        self.glb.notes = notes;
    }

    fn add_recorded_assets(&mut self, ids: BTreeSet<AssetId>) {
        let assets = self.scene.assets();
        for id in ids.into_iter().filter(|id| !id.is_built_in()) {
            match assets.get(id) {
                Some(Asset::Mesh(mesh)) => self.surfaces.hold_mesh(&mut self.glb, id, mesh),
                Some(Asset::Material(_)) => _ = self.surfaces.material(&mut self.glb, Some(id)),
                Some(Asset::Texture(_)) => _ = self.surfaces.texture(&mut self.glb, id),
                Some(other) if !self.written.clips.contains(&id) => {
                    let name = assets.name(id).unwrap_or_default();
                    self.losses.note_about_scene(format!(
                        "a component uses the {} \"{name}\", which is left out",
                        other.kind()
                    ));
                }
                _ => {}
            }
        }
    }

    /// `has_notes` says that the scene's residue goes back to where it came from, so the record needs no copy.
    fn settings_text(&self, has_notes: bool, path: &Path) -> String {
        let mut settings = Document::default();
        settings.grid = self.scene.grid();
        settings.foreign = self.scene.foreign().clone();
        settings.foreign.entries.retain(|(name, _)| !has_notes || name != Residue::NAME);
        kept_settings::to_text(settings, self.scene, path)
    }

    /// The scene's own, and then a line for each other that the files of its assets have.
    fn copyright(&self, own: String) -> Option<String> {
        let assets = self.scene.assets();
        let mut used = assets.with_dependencies(self.scene.used_assets());
        used.sort_unstable();
        let notices = used.into_iter().filter_map(|id| assets.notes(id)?.copyright.as_deref());
        let mut seen = HashSet::from_iter(own.lines());
        let mut text = own.clone();
        for line in notices.flat_map(str::lines).filter(|line| seen.insert(line)) {
            if !text.is_empty() {
                text.push('\n');
            }
            text.push_str(line);
        }
        Some(text).filter(|text| !text.is_empty())
    }
}

/// Adds the assets that its components use to `assets`.
fn entity_text(scene: &Scene, id: EntityId, assets: &mut BTreeSet<AssetId>) -> Result<String, SceneError> {
    let mut components = Vec::new();
    for value in scene.components(id) {
        if let Some(properties) = value.get::<Properties>() {
            // They are the node's `extras`, but for one whose name our record takes.
            let displaced = properties.iter().filter(|(name, _)| *name == record::KEY);
            let displaced = Properties::from_iter(displaced.map(|(name, value)| (name, value.clone())));
            if displaced.iter().len() > 0 || properties.iter().len() == 0 {
                components.push(ComponentValue::new(displaced)?);
            }
        } else if let Some(animation) = value.get::<Animation>() {
            // The file's clips say who plays them, and name their nodes anew.
            let mut settings = animation.clone();
            settings.clips.clear();
            settings.targets.clear();
            components.push(ComponentValue::new(settings)?);
        } else if value.get::<Skeleton>().is_none_or(|skeleton| skeleton.skin.is_none()) {
            value.for_each_asset(|asset| _ = assets.insert(asset));
            components.push(value);
        }
    }
    // The node's position and scale are exact, but a quaternion does not say which angles were typed.
    let angles = Transform::at(Vec3::ZERO).with_rotation(scene.transform(id).rotation);
    let row = Row::with_uuid(scene.uuid(id), scene.name(id)).at(angles).flagged(scene.flags(id));
    LoneEntity::text(row, &components)
}
