//! The selection and the hierarchy's rows, as panels and commands change them.

use foldhash::HashSet;
use maquette_hierarchy::{Hierarchy, Row, RowClick};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{EntityId, Scene, SceneRead, Uuid};
use maquette_selection::{SelectMode, SelectionModel};

use crate::{EditorSession, Interruption, Modifiers};

/// What the hierarchy's filter leaves for a command to act on.
pub(crate) struct FilteredRows(Option<Vec<bool>>);

impl FilteredRows {
    pub fn contains(&self, id: EntityId) -> bool {
        self.0.as_ref().is_none_or(|by_slot| by_slot[id.index()])
    }
}

impl EditorSession {
    /// What is selected and hovered.
    pub fn selection(&self) -> &SelectionModel {
        &self.selection
    }

    /// The hierarchy's rows.
    pub fn hierarchy(&self) -> &Hierarchy<Scene> {
        self.followers.hierarchy()
    }

    /// Changes the selection. This interrupts a tool, and overtakes clicks whose picks are still in flight.
    pub fn select_with<T>(&mut self, change: impl FnOnce(&mut SelectionModel, &Scene) -> T) -> T {
        self.with_rows(|_, selection, scene| change(selection, scene))
    }

    /// Makes these entities the selection, the last one active.
    pub fn select(&mut self, entities: impl IntoIterator<Item = EntityId>) {
        self.picks.cancel_selecting();
        self.select_with(|selection, scene| selection.select(scene, entities, SelectMode::Replace));
    }

    /// Changes the rows, and through them perhaps the selection or the hovered entity.
    pub fn with_rows<T>(&mut self, change: impl FnOnce(&mut Hierarchy<Scene>, &mut SelectionModel, &Scene) -> T) -> T {
        let revision = self.selection.revision();
        let result = change(self.followers.hierarchy_mut(), &mut self.selection, self.document.scene());
        // Hovering and folding rows come through here too, and disturb nothing.
        if self.selection.revision() != revision {
            self.picks.cancel_selecting();
            self.interrupt(Interruption::SelectionChanged);
        }
        result
    }

    /// Clicks an entity's row: Ctrl toggles it, and Shift adds the range up to it.
    pub fn click_row(&mut self, id: EntityId, modifiers: Modifiers) {
        let click = match modifiers {
            Modifiers { shift: true, .. } => RowClick::Range,
            Modifiers { ctrl: true, .. } => RowClick::Toggle,
            _ => RowClick::Replace,
        };
        self.picks.cancel_selecting();
        self.with_rows(|rows, selection, scene| rows.click(scene, selection, id, click));
    }

    /// The selected entities' UUIDs, in order, as operations want them.
    pub fn selected(&self) -> Vec<Uuid> {
        self.selection.uuids().collect()
    }

    /// Adds every entity that can be clicked, passes the hierarchy's filter and draws one of the selected meshes.
    pub(crate) fn select_same_mesh(&mut self) {
        let scene = self.document.scene();
        let mesh_of = |id| Some(scene.get::<MeshRenderer>(id)?.mesh);
        let is_group = |id: &EntityId| scene.flags(*id).group;
        let meshes: HashSet<_> = self.selection.entities(scene).filter_map(mesh_of).collect();
        // A selected group stands for its parts, and finds the groups that have such a part.
        let groups = self.selection.roots(scene).iter().copied().filter(is_group).collect::<Vec<_>>();
        let parts: HashSet<_> = groups.into_iter().flat_map(|id| scene.descendants(id)).filter_map(mesh_of).collect();
        let mut same = Vec::new();
        scene.for_each::<MeshRenderer>(|id, renderer| {
            if !self.followers.extractor().is_pickable(scene, id) {
                return;
            }
            if meshes.contains(&renderer.mesh) {
                same.push(id);
            } else if parts.contains(&renderer.mesh) {
                same.push(scene.ancestors(id).find(is_group).unwrap_or(id));
            }
        });
        let matches = self.filtered_rows(|row| row.matches);
        same.retain(|&id| matches.contains(id));
        scene.sort_document_order(&mut same);
        self.select_with(|selection, scene| {
            // Adding makes the last one active, which would move the gizmo away.
            let active = selection.active(scene);
            selection.select(scene, same, SelectMode::Add);
            if let Some(active) = active {
                selection.set_active(scene, active);
            }
        });
    }

    /// Leaves out what hiding, isolation and the hierarchy's filter do, so that nothing unseen is edited by accident.
    pub(crate) fn select_all(&mut self) {
        self.picks.cancel_selecting();
        let (scene, matches) = (self.document.scene(), self.filtered_rows(|row| row.matches));
        let is_offered = |id| matches.contains(id) && self.followers.extractor().is_pickable(scene, id);
        self.selection.select_all_where(scene, is_offered);
    }

    pub(crate) fn select_inverse(&mut self) {
        self.picks.cancel_selecting();
        let (scene, matches) = (self.document.scene(), self.filtered_rows(|row| row.matches));
        let is_offered = |id| matches.contains(id) && self.followers.extractor().is_pickable(scene, id);
        self.selection.invert_where(scene, is_offered);
    }

    /// Replaces each selected entity with those of its children that the filter lists. One that has none stays.
    pub(crate) fn select_children(&mut self) {
        let (scene, listed) = (self.document.scene(), self.filtered_rows(|_| true));
        let mut chosen = Vec::new();
        for id in self.selection.entities(scene) {
            let count = chosen.len();
            chosen.extend(scene.children(id).filter(|&child| listed.contains(child)));
            if chosen.len() == count {
                chosen.push(id);
            }
        }
        scene.sort_document_order(&mut chosen);
        self.select_with(|selection, scene| selection.select(scene, chosen, SelectMode::Replace));
    }

    /// The entities whose rows are wanted if the hierarchy is filtered, and otherwise all.
    pub(crate) fn filtered_rows(&self, is_wanted: impl Fn(Row) -> bool) -> FilteredRows {
        let hierarchy = self.hierarchy();
        if !hierarchy.is_filtered() {
            return FilteredRows(None);
        }
        let mut by_slot = vec![false; self.scene().slot_count() as usize];
        for row in hierarchy.rows(0..hierarchy.len()) {
            by_slot[row.entity.index()] = is_wanted(row);
        }
        FilteredRows(Some(by_slot))
    }

    /// Whether only part of the scene is shown.
    pub fn is_isolating(&self) -> bool {
        self.followers.extractor().is_isolating()
    }

    /// Unlike [`isolate`](Self::isolate), this lasts only for the epoch.
    pub(crate) fn toggle_isolation(&mut self) {
        if self.is_isolating() {
            return self.end_isolation();
        }
        let scene = self.document.scene();
        self.followers.extractor_mut().isolate(scene, self.selection.roots(scene).iter().copied());
        self.followers.note_change();
    }
}
