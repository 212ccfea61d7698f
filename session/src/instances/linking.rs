//! Linking the plain copies of models, which is all that levels had before there were prefabs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use foldhash::HashSet;
use maquette_assets::Hold;
use maquette_history::Operation;
use maquette_interchange::{Abilities, FileRequest, LoadedFiles, Progress};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{SceneRead, Uuid};

use crate::{EditorSession, Interruption, SessionError, Severity, TaskKind};

impl EditorSession {
    /// The model files whose meshes are drawn outside any instance, by what may be plain copies of them. This looks at
    /// every mesh in the scene.
    #[doc(hidden)]
    pub fn unlinked_models(&self) -> Vec<PathBuf> {
        let scene = self.scene();
        let mut meshes = HashSet::default();
        scene.for_each::<MeshRenderer>(|id, renderer| {
            // A copy has a root above its meshes.
            if scene.parent(id).is_some() && scene.instance_of(id).is_none() {
                meshes.insert(renderer.mesh);
            }
        });
        let loaded = meshes.into_iter().filter(|&mesh| scene.assets().get(mesh).is_some());
        let files = BTreeSet::from_iter(loaded.filter_map(|mesh| Some(&scene.assets().source(mesh)?.path)));
        files.into_iter().filter(|path| self.formats.supports(path, Abilities::IMPORT)).cloned().collect()
    }

    /// Turns the plain copies of models into instances that look the same, as one undo step, and returns their roots.
    /// What was changed in a copy, or added to it, becomes overrides.
    pub fn link_copies(&mut self) -> Result<Vec<Uuid>, SessionError> {
        let models = self.unlinked_models();
        let files = self.formats.load_files(&FileRequest::prefabs(self.scene(), &models), &Progress::new())?;
        self.link_copies_of(&models, files)
    }

    /// Like [`link_copies`](Self::link_copies), as a task that says what came of it.
    pub(crate) fn start_linking_copies(&mut self) {
        let models = self.unlinked_models();
        let request = FileRequest::prefabs(self.scene(), &models);
        let formats = self.formats.clone();
        self.spawn_labeled(TaskKind::Load, "Linking models".to_owned(), move |progress| {
            let files = formats.load_files(&request, progress)?;
            Ok(move |session: &mut Self| {
                let text = match session.link_copies_of(&models, files)?.len() {
                    0 => "There are no plain copies of models to link".to_owned(),
                    1 => "Linked 1 copy to its model".to_owned(),
                    count => format!("Linked {count} copies to their models"),
                };
                session.notify(Severity::Info, text);
                Ok(())
            })
        });
    }

    fn link_copies_of(&mut self, models: &[PathBuf], files: LoadedFiles) -> Result<Vec<Uuid>, SessionError> {
        self.interrupt(Interruption::Edit);
        let scene = self.document.scene_mut();
        let mut prefabs = Vec::new();
        for path in models {
            let prefab = scene.declare_prefab(path);
            prefabs.push(scene.assets().hold(prefab));
        }
        let warnings = self.document.take_in(files);
        self.warn_each(warnings);
        Ok(self.apply(Operation::LinkCopies(prefabs.iter().map(Hold::id).collect()))?.created)
    }
}
