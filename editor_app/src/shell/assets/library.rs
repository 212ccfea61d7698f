//! The scenes and models below the asset folder, and which of them are shown. A frame in which nothing has changed
//! looks at none of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::Context;
use maquette_interchange::Formats;
use maquette_project::{Listing, LiveListing};

use crate::shell::file_names::has_ending;
use crate::shell::file_names::listed_endings;
use crate::shell::search;

#[derive(Default)]
pub(super) struct Library {
    root: PathBuf,
    /// Started when the panel is first shown.
    live: Option<LiveListing>,
    listing: Option<Arc<Listing>>,
    /// The folder that is picked in the tree. All below it is shown, unless there is a query.
    folder: PathBuf,
    pub query: String,
    /// Indices of the listing's files; for a query, the best first.
    shown: Vec<usize>,
}

impl Library {
    pub fn at(root: PathBuf) -> Self {
        Self { folder: root.clone(), root, ..Self::default() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// None until the first walk has ended.
    pub fn listing(&self) -> Option<&Arc<Listing>> {
        self.listing.as_ref()
    }

    pub fn look_again(&self) {
        if let Some(live) = &self.live {
            live.look_again();
        }
    }

    /// Takes in what has happened on the disk, and says whether any file may have changed.
    pub fn follow_disk(&mut self, context: &Context, formats: &Formats) -> bool {
        let live = self.live.get_or_insert_with(|| {
            let endings = listed_endings(formats);
            let context = context.clone();
            LiveListing::start(
                self.root.clone(),
                move |path| has_ending(path, &endings),
                move || context.request_repaint(),
            )
        });
        if !live.poll() {
            return false;
        }
        let latest = live.listing().cloned();
        if latest.as_ref().map(Arc::as_ptr) != self.listing.as_ref().map(Arc::as_ptr) {
            self.listing = latest;
            // The picked folder may have gone.
            while self.folder != self.root && !self.folder.is_dir() && self.folder.pop() {}
            self.filter();
        }
        true
    }

    pub fn pick_folder(&mut self, folder: &Path) {
        folder.clone_into(&mut self.folder);
        self.query.clear();
        self.filter();
    }

    pub fn is_searching(&self) -> bool {
        !self.query.trim().is_empty()
    }

    /// Works out what is shown, after a change to the query.
    pub fn filter(&mut self) {
        let files = self.listing.iter().flat_map(|listing| &listing.files).enumerate();
        if !self.is_searching() {
            self.shown = files.filter(|(_, file)| file.starts_with(&self.folder)).map(|(index, _)| index).collect();
            return;
        }
        let mut ranked = Vec::new();
        for (index, file) in files {
            let place = file.strip_prefix(&self.root).unwrap_or(file).to_string_lossy();
            if let Some(rank) = search::rank(&self.query, &place) {
                ranked.push((rank, index));
            }
        }
        ranked.sort_unstable();
        self.shown = ranked.into_iter().map(|(_, index)| index).collect();
    }

    pub fn shown_count(&self) -> usize {
        self.shown.len()
    }

    pub fn shown_file(&self, index: usize) -> Option<&Path> {
        Some(&self.listing.as_ref()?.files[*self.shown.get(index)?])
    }
}
