//! Unsaved edits as they were made, kept while their file passes through other versions.
//!
//! A stash, a rebase or a visit to another branch changes the file and then changes it back. A merge with the passing
//! version drops the edits that it happens to hold, and adds conflicts that mean nothing once it has gone. So the next
//! merge starts again from the edits, and not from that result.

use std::sync::Arc;

use maquette_history::Rebase;
use maquette_merge::merge;
use maquette_scene::Registry;
use maquette_scene::file::{Conflict, Document};

use crate::SessionError;

/// The edits made between two merges.
struct Stretch {
    before: Document,
    after: Document,
    resolved: Vec<Arc<Conflict>>,
}

impl Stretch {
    /// The merge's own conflicts are left out, since the next merge finds those that still hold.
    fn since_merge(merged: &Document, present: &Document) -> Self {
        let (mut before, mut after) = (merged.clone(), present.clone());
        let mut resolved = std::mem::take(&mut before.conflicts);
        resolved.retain(|conflict| !after.conflicts.contains(conflict));
        after.conflicts.clear();
        Self { before, after, resolved }
    }
}

#[derive(Clone)]
pub(crate) struct CarriedEdits {
    stretches: Vec<Arc<Stretch>>,
    /// What the last merge made of them.
    merged: Arc<Document>,
}

impl CarriedEdits {
    /// Merges `edits`, and those that were `carried` before them, with a new version of the file. Also returns what
    /// the next merge will need, if the result alone would not do.
    pub fn merge(
        carried: Option<Self>,
        edits: &Rebase,
        theirs: &Document,
        registry: &Registry,
    ) -> Result<(Arc<Document>, Option<Self>), SessionError> {
        let Some(Self { mut stretches, merged: last }) = carried else {
            let merged = Arc::new(merge(edits.base(), edits.ours(), theirs, registry)?.document);
            // If changing the file back would give the same edits, the result has lost nothing.
            let after_changing_back = merge(theirs, &merged, edits.base(), registry)?.document;
            if after_changing_back == *edits.ours() {
                return Ok((merged, None));
            }
            let first = Stretch { before: edits.base().clone(), after: edits.ours().clone(), resolved: Vec::new() };
            return Ok((merged.clone(), Some(Self { stretches: vec![Arc::new(first)], merged })));
        };
        // The user has edited since the last merge.
        if *last != *edits.ours() {
            stretches.push(Arc::new(Stretch::since_merge(&last, edits.ours())));
        }
        let mut merged = theirs.clone();
        for stretch in &stretches {
            merged = merge(&stretch.before, &stretch.after, &merged, registry)?.document;
            // What the user has settled once is not asked again.
            merged.conflicts.retain(|conflict| !stretch.resolved.contains(conflict));
        }
        let merged = Arc::new(merged);
        Ok((merged.clone(), Some(Self { stretches, merged })))
    }
}
