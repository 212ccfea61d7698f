//! A prefab with its nested instances expanded: the table that each of its instances is a copy of.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use maquette_assets::AssetId;
use smallvec::SmallVec;
use uuid::Uuid;

use super::key::member_uuid;
use super::{Likeness, Link, MemberKey, Values};
use crate::ComponentValue;
use crate::components::MeshRenderer;

/// The row of the instance's root.
pub(crate) const ROOT: u32 = 0;

#[derive(Debug)]
pub(crate) struct TemplateRow {
    pub values: Values,
    pub parent: u32,
    /// The row whose key this one's continues, and the step that it adds. Whole keys would take the square of the depth.
    pub owner: u32,
    pub step: Uuid,
    /// Its UUID when the prefab's own file is open, which is how the components here refer to it.
    pub uuid: Uuid,
    pub likeness: Likeness,
    /// Whether its components refer to rows, so that they differ in each instance.
    pub refers_to_rows: bool,
    /// The prefab of which it is an instance's root, however deeply nested.
    pub prefab: Option<AssetId>,
    /// The prefab for which it is a placeholder: that one, or the base of which that one is a variant.
    pub missing: Option<AssetId>,
    /// Its link, if the prefab's own file has it as an instance.
    pub link: Option<Box<Link>>,
    /// The row with the link that it is a member of, unless it is the file's own.
    pub linked_by: Option<u32>,
}

impl TemplateRow {
    pub fn new(values: Values, uuid: Uuid) -> Self {
        Self {
            values,
            parent: ROOT,
            owner: ROOT,
            step: uuid,
            uuid,
            likeness: Likeness::default(),
            refers_to_rows: false,
            prefab: None,
            missing: None,
            link: None,
            linked_by: None,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Template {
    /// In document order.
    pub rows: Vec<TemplateRow>,
    /// Whether it stands in for a prefab that is not loaded.
    pub is_placeholder: bool,
    by_uuid: HashMap<Uuid, u32>,
    by_step: HashMap<(u32, Uuid), u32>,
    by_name: HashMap<(u32, u32), u32>,
    by_contents: HashMap<(u32, u32), u32>,
    by_place: HashMap<(u32, u32), u32>,
}

impl Template {
    /// One entity that is drawn as a missing mesh is.
    pub fn placeholder() -> Arc<Self> {
        static PLACEHOLDER: LazyLock<Arc<Template>> = LazyLock::new(|| {
            let mut values = Values::named("Missing prefab");
            values.components.push(ComponentValue::trusted(MeshRenderer::new(AssetId::PLACEHOLDER_MESH)));
            let rows = vec![TemplateRow::new(values, Uuid::nil())];
            Arc::new(Template { rows, is_placeholder: true, ..Template::default() })
        });
        Arc::clone(&PLACEHOLDER)
    }

    /// Adds a row after its parent and its owner. The first is the root.
    pub fn push(&mut self, mut row: TemplateRow) -> u32 {
        let index = self.rows.len() as u32;
        // A variant shares its keys with its base, and a hand may have copied an entity from the one to the other.
        while self.by_step.contains_key(&(row.owner, row.step)) {
            row.step = member_uuid(row.step, row.step);
        }
        if index != ROOT {
            self.by_step.insert((row.owner, row.step), index);
        }
        if !row.uuid.is_nil() {
            self.by_uuid.insert(row.uuid, index);
        }
        if row.likeness.name != 0 {
            self.by_name.insert((row.owner, row.likeness.name), index);
        }
        if row.likeness.contents != 0 {
            self.by_contents.insert((row.owner, row.likeness.contents), index);
        }
        if row.likeness.place != 0 {
            self.by_place.insert((row.owner, row.likeness.place), index);
        }
        self.rows.push(row);
        index
    }

    /// Finds the references between the rows, once all are there.
    pub fn finish(mut self) -> Self {
        for row in &mut self.rows {
            for value in &row.values.components {
                value.for_each_entity(|target| row.refers_to_rows |= self.by_uuid.contains_key(&target));
            }
        }
        self
    }

    #[inline]
    pub fn row(&self, row: u32) -> &TemplateRow {
        &self.rows[row as usize]
    }

    pub fn len(&self) -> u32 {
        self.rows.len() as u32
    }

    pub fn key(&self, mut row: u32) -> MemberKey {
        let mut steps = SmallVec::<[Uuid; 4]>::new();
        while row != ROOT {
            steps.push(self.row(row).step);
            row = self.row(row).owner;
        }
        steps.into_iter().rev().collect()
    }

    /// The UUID of a row in an instance where its owner has the UUID `owner`.
    pub fn uuid_below(&self, row: u32, owner: Uuid) -> Uuid {
        member_uuid(owner, self.row(row).step)
    }

    /// The row with exactly this key.
    pub fn find(&self, steps: &[Uuid]) -> Option<u32> {
        steps.iter().try_fold(ROOT, |owner, &step| self.by_step.get(&(owner, step)).copied())
    }

    /// The row that the components here mean by `uuid`.
    pub fn find_uuid(&self, uuid: Uuid) -> Option<u32> {
        self.by_uuid.get(&uuid).copied()
    }

    /// The node of a model that looks like the one which had this key.
    pub fn find_like(&self, key: &MemberKey, likeness: Likeness) -> Option<u32> {
        let owner = self.find(key.steps().split_last()?.1)?;
        let by_name = self.by_name.get(&(owner, likeness.name));
        by_name.or_else(|| self.by_contents.get(&(owner, likeness.contents))).copied()
    }

    /// The node of a model that stands where the one with this key stood.
    pub fn find_successor(&self, key: &MemberKey, likeness: Likeness) -> Option<u32> {
        let owner = self.find(key.steps().split_last()?.1)?;
        self.by_place.get(&(owner, likeness.place)).copied()
    }

    /// The rows whose values differ in `newer`, if that has the same keys in the same places.
    pub fn changed_rows(&self, newer: &Self) -> Option<Vec<u32>> {
        let shape = |row: &TemplateRow| (row.parent, row.owner, row.step, row.uuid);
        if !self.rows.iter().map(shape).eq(newer.rows.iter().map(shape)) {
            return None;
        }
        Some((0..self.len()).filter(|&row| self.row(row).values != newer.row(row).values).collect())
    }
}
