//! The editor's work on assets follows what changed, and not how many there are. Only debug builds count it.

use std::path::{Path, PathBuf};

use maquette_assets::{AssetId, Material};
use maquette_history::{Operation, copy};
use maquette_interchange::{Model, Progress};
use maquette_physics::FitShape;
use maquette_scene::SceneRead;
use maquette_scene::components::Motion;
use maquette_session::{EditorSession, ImportOptions};
use maquette_snapshot::{Snapshot, Stamp};
use serde_json::json;

/// A session with its recovery log on, beside a render thread that keeps up.
struct Desk {
    session: EditorSession,
    snapshot: Snapshot,
}

impl Desk {
    fn new(folder: &Path) -> Self {
        let mut session = EditorSession::default();
        session.keep_recovery_logs(folder.join("recovery"));
        session.new_scene();
        session.place_viewport(maquette_viewport::Placement::sized(64.0, 64.0)).unwrap();
        Self { session, snapshot: Snapshot::default() }
    }

    /// Runs a frame that starts with `edit`. Returns how often an asset was looked at, and how many were uploaded.
    fn frame(&mut self, edit: impl FnOnce(&mut EditorSession)) -> (u64, usize) {
        let before = self.session.scene().assets().visited();
        edit(&mut self.session);
        self.session.finish_tasks().unwrap();
        self.session.update(0.01);
        // A ray that misses every entity, so that it costs only the upkeep of what rays are cast against.
        self.session.spot_at(glam::Vec2::ONE);
        let last = self.snapshot.stamp.sequence;
        let uploads = self.session.write_snapshot(Stamp { sequence: last + 1, acknowledged: last }, &mut self.snapshot);
        (self.session.scene().assets().visited() - before, uploads.len())
    }

    /// Imports a model and fits it with a collider.
    fn import(&mut self, path: &Path) -> u64 {
        let model = Model::load(path, &Progress::new()).unwrap();
        let add = |session: &mut EditorSession| {
            let root = session.add_model(&model, ImportOptions::default()).unwrap();
            session.fit_colliders(&[root], FitShape::Mesh, Motion::Static).unwrap();
        };
        self.frame(add).0
    }
}

/// Files of one triangle each. It has a morph target, so that the animator follows it too.
fn write_models(folder: &Path, count: usize) -> Vec<PathBuf> {
    let corners: [f32; 9] = [0., 0., 0., 1., 0., 0., 0., 1., 0.];
    std::fs::write(folder.join("corners.bin"), corners.map(f32::to_le_bytes).as_flattened()).unwrap();
    let model = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 0}]}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "corners.bin", "byteLength": 36}],
    });
    let paths = Vec::from_iter((0..count).map(|number| folder.join(format!("{number}.gltf"))));
    for path in paths.iter() {
        std::fs::write(path, model.to_string()).unwrap();
    }
    paths
}

#[test]
fn the_last_of_many_imports_costs_what_an_early_one_did() {
    let folder = tempfile::tempdir().unwrap();
    let mut desk = Desk::new(folder.path());
    let costs = Vec::from_iter(write_models(folder.path(), 100).iter().map(|path| desk.import(path)));
    assert!(costs[99] > 0 && costs[90..].iter().max() <= costs[5..15].iter().max(), "{costs:?}");
}

#[test]
fn pasting_and_recovering_many_files_is_one_task_and_linear() {
    let [few, many] = [10, 80].map(|count| {
        let folder = tempfile::tempdir().unwrap();
        let mut desk = Desk::new(folder.path());
        for path in &write_models(folder.path(), count) {
            desk.import(path);
        }
        let scene = desk.session.scene();
        let text = copy(scene, &Vec::from_iter(scene.roots().map(|root| scene.uuid(root)))).unwrap();
        drop(desk);

        let mut session = EditorSession::default();
        session.keep_recovery_logs(folder.path().join("recovery"));
        session.find_unsaved();
        session.recover();
        session.finish_tasks().unwrap();
        assert_eq!((session.scene().len(), session.scene().assets().missing().count()), (2 * count, 0));

        let (pasting, uploads) = Desk::new(folder.path()).frame(|session| {
            session.paste(&text).unwrap();
            assert_eq!(session.task().unwrap().label(), format!("Loading {count} files"));
        });
        assert!(uploads >= 2 * count);
        [session.scene().assets().visited(), pasting]
    });
    assert!(many[0] <= 9 * few[0] && many[1] <= 9 * few[1], "{few:?} for 10 files, and {many:?} for 80");
}

#[test]
fn a_material_edit_and_its_undo_cost_one_material() {
    let [few, many] = [10, 400].map(|count| {
        let folder = tempfile::tempdir().unwrap();
        let mut desk = Desk::new(folder.path());
        let ids = Vec::from_iter((0..count).map(|_| AssetId::random()));
        for &id in &ids {
            let cube = maquette_scene::ComponentValue::new(maquette_scene::components::MeshRenderer::default());
            let create = Operation::create_at(Default::default(), "Cube", Default::default(), vec![cube.unwrap()]);
            let assign_to = desk.session.apply(create).unwrap().created;
            let material = Box::new(Material::default());
            desk.session.apply(Operation::CreateMaterial { id, name: "Paint".into(), material, assign_to }).unwrap();
        }
        desk.frame(|_| ());
        let edit = Operation::SetMaterialField { id: ids[0], path: "roughness".into(), value: json!(0.125) };
        [desk.frame(|session| _ = session.apply(edit).unwrap()), desk.frame(|session| _ = session.undo().unwrap())]
    });
    assert_eq!(many, few);
    assert_eq!(many.map(|(_, uploads)| uploads), [1, 1]);
}
