//! Keeps work that covers a whole large scene off the main thread.
//!
//! Another thread gets a [share](Scene::share) of the scene, which costs nothing for each entity, and its answer is taken
//! in as a task's is. Only a host with a window asks for this. For any other, each call does all its work at once.

use maquette_scene::{Scene, SceneRead};

use crate::{EditorSession, SessionError, TaskKind};

/// A pass over fewer slots than this takes a millisecond or two, which is sooner than a task could answer.
const LARGE_SCENE: u32 = 1 << 15;

/// A pass over the scene that takes a few frames, and that the user is waiting for.
#[derive(Clone, Copy)]
pub(crate) enum Pass {
    Filtering,
    Framing,
    Measuring,
}

impl Pass {
    fn label(self) -> &'static str {
        match self {
            Self::Filtering => "Filtering",
            Self::Framing => "Framing",
            Self::Measuring => "Measuring surfaces",
        }
    }
}

pub(crate) fn is_large(scene: &Scene) -> bool {
    scene.slot_count() >= LARGE_SCENE
}

impl EditorSession {
    /// Whether to give a pass to another thread. A write to a shared scene copies what it writes to, which is a longer
    /// pause than any pass. So the answer is no while every frame writes.
    pub(crate) fn works_aside(&self) -> bool {
        let is_moving = self.play.is_moving() || self.document.in_transaction();
        self.tasks.takes_commands() && is_large(self.scene()) && !is_moving
    }

    /// Runs `work` on the scene as it is now, in place of any such pass that is under way, and what it returns on this
    /// thread. A new epoch cancels it.
    pub(crate) fn begin_pass<F>(&mut self, pass: Pass, work: impl FnOnce(&Scene) -> F + Send + 'static)
    where
        F: FnOnce(&mut Self) + Send + 'static,
    {
        self.cancel_pass(pass);
        let scene = self.document.scene_mut().share();
        self.spawn_labeled(TaskKind::Derive, pass.label().to_owned(), move |_| {
            let finish = work(&scene);
            Ok(move |session: &mut Self| -> Result<(), SessionError> {
                finish(session);
                Ok(())
            })
        });
    }

    pub(crate) fn cancel_pass(&self, pass: Pass) {
        self.tasks.cancel(|task| task.label() == pass.label());
    }

    pub(crate) fn is_in_pass(&self, pass: Pass) -> bool {
        self.tasks.any(|task| task.label() == pass.label())
    }

    pub(crate) fn is_in_any_pass(&self) -> bool {
        [Pass::Filtering, Pass::Framing, Pass::Measuring].into_iter().any(|pass| self.is_in_pass(pass))
    }

    /// Frees something that is about as large as the scene.
    pub(crate) fn drop_aside(&self, value: impl Send + 'static) {
        if is_large(self.scene()) {
            std::thread::spawn(move || drop(value));
        }
    }
}
