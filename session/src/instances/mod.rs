//! Placing, making and replacing instances of prefabs.
//!
//! Each instance that the editor makes is flagged as a group, so a click takes all of it and a double click goes in.
//! Overrides need nothing here: every edit records its own, and reverting or applying them is one [`Operation`].

mod linking;

use std::path::Path;

use maquette_assets::{AssetId, Hold};
use maquette_history::{Operation, Outcome};
use maquette_interchange::{FileRequest, Formats, LoadedFiles, Progress};
use maquette_scene::file::{found_path, normalize, real_path};
use maquette_scene::{Anchor, EntityId, SceneError, SceneRead, Subtrees, Uuid};

use crate::tasks::file_name;
use crate::{EditorSession, ImportOptions, Interruption, SessionError, TaskKind};

/// A prefab that the scene has, or else its files: first to be read, and then read.
enum PrefabSource<F> {
    Loaded(Hold),
    Files(F),
}

impl PrefabSource<FileRequest> {
    fn read(self, formats: &Formats, progress: &Progress) -> Result<PrefabSource<LoadedFiles>, SessionError> {
        Ok(match self {
            Self::Loaded(prefab) => PrefabSource::Loaded(prefab),
            Self::Files(request) => PrefabSource::Files(formats.load_files(&request, progress)?),
        })
    }
}

impl EditorSession {
    /// The file of the prefab of which this entity is an instance's root.
    pub fn prefab_file(&self, root: EntityId) -> Option<&Path> {
        let scene = self.scene();
        Some(&scene.assets().source(scene.prefab_of(root)?)?.path)
    }

    /// Whether the overrides of the instance that this entity is part of can be applied now. A model's never can.
    #[doc(hidden)]
    pub fn can_apply_overrides(&self, id: EntityId) -> bool {
        let Some(root) = self.scene().instance_of(id) else { return false };
        let is_writable = self.prefab_file(root).is_some_and(|path| self.formats.is_scene_file(path));
        is_writable && !self.scene().is_placeholder(root) && !self.play.is_on()
    }

    /// Reads a scene or model file as a prefab of the open scene, and waits for it. It stays loaded while it has
    /// instances or the hold is kept. One that would come to contain itself is refused.
    pub fn load_prefab(&mut self, path: &Path) -> Result<Hold, SessionError> {
        let source = self.prefab_source(path);
        self.drain_tasks();
        let read = source.read(&self.formats, &Progress::new())?;
        self.take_in_prefab(read)
    }

    /// Like [`load_prefab`](Self::load_prefab), as a task that hands the prefab to `deliver`.
    pub(crate) fn start_loading_prefab(
        &mut self,
        path: &Path,
        deliver: impl FnOnce(&mut Self, Hold) -> Result<(), SessionError> + Send + 'static,
    ) {
        let source = self.prefab_source(path);
        let formats = self.formats.clone();
        self.spawn(TaskKind::Load, ("Loading", path), move |progress| {
            let read = source.read(&formats, progress)?;
            Ok(move |session: &mut Self| {
                let prefab = session.take_in_prefab(read)?;
                deliver(session, prefab)
            })
        });
    }

    /// Reading a prefab again would cost as much as it has instances, so one that is loaded is only brought up to date.
    fn prefab_source(&mut self, path: &Path) -> PrefabSource<FileRequest> {
        let scene = self.document.scene_mut();
        let prefab = scene.declare_prefab(path);
        if scene.assets().prefab(prefab).is_none() {
            return PrefabSource::Files(FileRequest::prefab(scene, path));
        }
        let held = scene.assets().hold(prefab);
        self.reload_changed_assets();
        PrefabSource::Loaded(held)
    }

    fn take_in_prefab(&mut self, source: PrefabSource<LoadedFiles>) -> Result<Hold, SessionError> {
        self.interrupt(Interruption::Edit);
        let (prefab, warnings) = match source {
            PrefabSource::Loaded(prefab) => (prefab, Vec::new()),
            PrefabSource::Files(files) => self.document.take_in_prefab(files)?,
        };
        // Placeholders that were waiting for this file have members now.
        self.propagate();
        // The level counts too, since what is saved of it may not have its instance of the open prefab yet.
        for open_file in self.open_scene_files() {
            self.scene().check_nesting([prefab.id()], open_file)?;
        }
        self.warn_each(warnings);
        Ok(prefab)
    }

    /// Like [`import`](Self::import), for an instance that stays linked to its file, which may also be a scene's. Of
    /// the transform in `options` it takes the position, since a prefab's root has a rotation and a scale of its own.
    pub fn import_linked(&mut self, path: &Path, options: ImportOptions) {
        self.start_loading_prefab(path, move |session, prefab| {
            let mut instance = session.new_instance(prefab.id(), options.group)?;
            let mut transform = instance.row(0).transform;
            transform.position = options.transform.position;
            instance.set_transform(0, transform)?;
            instance.set_anchors(|_| Anchor { parent: options.parent, before: None });

            let root = instance.row(0).uuid;
            let mut name = instance.row(0).name.to_owned();
            if options.numbered {
                name = session.numbered(options.parent.and_then(|parent| session.scene().find(parent)), &name);
            }
            session.apply(placing(instance, name))?;
            if options.select {
                session.select(session.scene().find(root));
            }
            Ok(())
        });
    }

    /// An instance that is in no scene yet.
    pub(crate) fn new_instance(&self, prefab: AssetId, is_group: bool) -> Result<Subtrees, SessionError> {
        let mut instance = self.scene().new_instance(prefab)?;
        let flags = instance.row(0).flags;
        instance.set_flags(0, flags.with_group(flags.group || is_group));
        Ok(instance)
    }

    /// Writes entities to a scene file, over whatever is there, and puts an instance of it in their place, as one undo
    /// step. Several are grouped first, and a lone instance gives a variant. The outcome's selection is the instance.
    ///
    /// A lone entity is given `root_name` first, which new instances then start with.
    pub fn make_prefab(
        &mut self,
        entities: Vec<Uuid>,
        path: &Path,
        root_name: Option<String>,
    ) -> Result<Outcome, SessionError> {
        let target = real_path(found_path(self.scene().assets(), &normalize(path)));
        if self.open_scene_files().any(|open_file| real_path(open_file) == target) {
            let name = file_name(path);
            return Err(SceneError::PrefabCycle(format!("{name} > {name}")).into());
        }
        let mut roots = self.ids_of(&entities)?;
        self.scene().reduce_to_roots(&mut roots);
        let mut operations = Vec::new();
        if let [only] = roots[..] {
            let entity = self.scene().uuid(only);
            operations.push(Operation::set([entity], "group", true));
            operations.extend(root_name.map(|name| Operation::Rename { entity, name }));
        }
        operations.push(Operation::make_prefab(self.path(), entities, path));
        let label = format!("Make the prefab {}", file_name(path));
        let outcome = self.apply(Operation::Batch { label, operations })?;

        let root = outcome.selection.iter().flatten().find_map(|&uuid| self.scene().find(uuid));
        if let Some(file) = root.and_then(|root| self.prefab_file(root)).map(Path::to_owned) {
            self.document.track_written(&file);
        }
        Ok(outcome)
    }

    /// Starts a [task](Self::task) that reads a scene or model file, and puts an instance of it in the place of each
    /// entity, as one undo step.
    #[doc(hidden)]
    pub fn start_replacing(&mut self, entities: Vec<Uuid>, path: &Path) {
        self.start_loading_prefab(path, move |session, prefab| {
            session.apply(Operation::Replace(entities, prefab.id()))?;
            Ok(())
        });
    }

    /// Stop forgets whatever was done in Play, and could not forget what had been written to a file.
    pub(crate) fn refuse_writing_in_play(&self, operation: &Operation) -> Result<(), SessionError> {
        if self.play.is_on() && writes_a_file(operation) { Err(SessionError::WritesInPlay) } else { Ok(()) }
    }
}

/// Adds a subtree, and names its root.
pub(crate) fn placing(entities: Subtrees, name: String) -> Operation {
    let label = format!("Place {name}");
    let rename = Operation::Rename { entity: entities.row(0).uuid, name };
    Operation::Batch { label, operations: vec![Operation::Add(entities), rename] }
}

fn writes_a_file(operation: &Operation) -> bool {
    match operation {
        Operation::MakePrefab { .. } | Operation::ApplyOverrides(_) => true,
        Operation::Batch { operations, .. } => operations.iter().any(writes_a_file),
        _ => false,
    }
}
