//! A scene that waits behind the prefab which was entered from it.
//!
//! Two things are written to it meanwhile, and neither is an edit: the instance that was entered is hidden, and the
//! prefab is replaced. So its history, its log and its dirty mark are as they were when it comes back.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use glam::Affine3A;
use maquette_assets::Assets;
use maquette_interchange::FileRequest;
use maquette_scene::file::Document;
use maquette_scene::{EntityId, Scene, SceneError, SceneRead};
use maquette_snapshot::Snapshot;
use maquette_viewport::Ray;

use super::{Stop, is_instance_of};
use crate::SurfacePoint;
use crate::document::OpenDocument;
use crate::document::reload::share_loaded_assets;
use crate::followers::Followers;
use crate::problems::LiveProblems;
use crate::review::Review;
use crate::snapping::Solids;

pub(crate) struct OuterScene {
    pub(super) document: OpenDocument,
    pub(super) followers: Followers,
    pub(super) problems: LiveProblems,
    pub(super) review: Review,

    /// The instance that was entered.
    pub(super) stop: Stop,
    pub(super) world_from_instance: Affine3A,
    /// Its root, and whether that was active. Recovered edits may be for a prefab whose instance has gone.
    hidden: Option<(EntityId, bool)>,

    /// Whether any other instance has the open prefab in it, once that has been worked out.
    shows_prefab: Option<bool>,
    has_refused: bool,
    /// The files that are not to be asked for again.
    requested: BTreeSet<PathBuf>,
}

impl OuterScene {
    pub(super) fn new(
        document: OpenDocument,
        followers: Followers,
        problems: LiveProblems,
        review: Review,
        stop: Stop,
    ) -> Self {
        Self {
            world_from_instance: document.scene().world_from_scene(),
            requested: document.scene().assets().missing_files().into_iter().collect(),
            hidden: None,
            shows_prefab: None,
            has_refused: false,
            document,
            followers,
            problems,
            review,
            stop,
        }
    }

    pub fn scene(&self) -> &Scene {
        self.document.scene()
    }

    pub fn scene_mut(&mut self) -> &mut Scene {
        self.document.scene_mut()
    }

    /// Takes the instance out of sight with its overrides and its added children, since the prefab stands there.
    pub(super) fn hide_instance(&mut self) {
        let scene = self.document.scene_mut();
        let root = scene.find(self.stop.instance).filter(|&root| is_instance_of(scene, root, &self.stop.prefab));
        let Some(root) = root else { return };
        let flags = scene.flags(root);
        self.world_from_instance = scene.world(root);
        self.hidden = Some((root, flags.active));
        scene.set_flags(root, flags.with_active(false)).expect("it was just found");
    }

    /// Brings the instance back, and returns its root.
    pub(super) fn show_instance(&mut self) -> Option<EntityId> {
        let scene = self.document.scene_mut();
        let (root, was_active) = self.hidden.take().filter(|&(root, _)| scene.is_alive(root))?;
        scene.set_flags(root, scene.flags(root).with_active(was_active)).expect("it is alive");
        Some(root)
    }

    /// Drops what was known of the open prefab, when that becomes another.
    pub(super) fn forget_prefab(&mut self) {
        self.shows_prefab = None;
        self.has_refused = false;
    }

    /// Whether any instance but the hidden one has the open prefab in it.
    pub(super) fn shows_prefab(&mut self, prefab: &Path) -> bool {
        let scene = self.document.scene();
        let hidden = self.hidden.map(|(root, _)| root);
        *self.shows_prefab.get_or_insert_with(|| {
            let others = scene.instances().filter(|&root| Some(root) != hidden);
            scene.check_nesting(others.filter_map(|root| scene.prefab_of(root)), prefab).is_err()
        })
    }

    /// Has every instance follow `document`, whose assets are `loaded`. Returns a refusal that is news.
    pub(super) fn follow_prefab(&mut self, path: &Path, document: &Document, loaded: &Assets) -> Option<SceneError> {
        let scene = self.document.scene_mut();
        let mut result = scene.set_prefab(path, document.clone());
        let missing = scene.assets().missing().count();
        share_loaded_assets(loaded, scene.assets_mut());
        // A prefab that is new within it has been taken for a placeholder.
        if scene.assets().missing().count() != missing {
            result = scene.set_prefab(path, document.clone());
        }
        let had_refused = std::mem::replace(&mut self.has_refused, result.is_err());
        result.err().filter(|_| !had_refused)
    }

    /// The files that it lacks and has not asked for yet, if there are any.
    pub(super) fn request_new_files(&mut self) -> Option<FileRequest> {
        let mut files = self.scene().assets().missing_files();
        files.retain(|path| self.requested.insert(path.clone()));
        (!files.is_empty()).then(|| FileRequest::again(self.scene(), files))
    }

    /// Hands the scene's changes to all that follows it.
    pub(super) fn propagate(&mut self) {
        let scene = self.document.scene_mut();
        scene.assets_mut().collect();
        let changes = scene.take_changes();
        self.followers.update_behind(scene, &changes);
        self.review.update(scene, &changes);
        self.problems.follow(scene, &changes, None);
    }

    /// Adds its meshes and lights to a snapshot of the scenes in front of it.
    pub fn write(&mut self, snapshot: &mut Snapshot) {
        self.followers.extractor_mut().write_behind(self.document.scene(), snapshot);
    }

    /// Makes the next snapshot carry all of it.
    pub fn forget_renderer(&mut self) {
        self.followers.extractor_mut().resend();
    }

    /// All the meshes that it shows.
    pub fn solids(&mut self) -> Solids<'_> {
        self.followers.solids(self.document.scene(), &|_| false)
    }

    /// The first surface that it shows along a ray. That names no entity, as an id would be taken for the prefab's.
    pub fn surface_along(&mut self, ray: Ray) -> Option<SurfacePoint> {
        let surface = self.followers.surface_along(self.document.scene(), ray, |_| false)?;
        Some(SurfacePoint { entity: None, ..surface })
    }
}
