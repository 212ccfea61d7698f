//! The level's environment: editing it, and laying the user's own shading over it for the renderer.

pub(crate) mod lights;

use std::path::Path;
use std::sync::Arc;

use maquette_history::Operation;
use maquette_interchange::Abilities;
use maquette_scene::Scene;
use maquette_scene::environment::{Environment, ToneCurve};
use maquette_snapshot::{Atmosphere, Fog, Shading, SkyImage, ToneMapping};

use crate::{EditorSession, Interruption, SessionError, TaskKind};

impl EditorSession {
    /// The environment that is shown. While a prefab is edited in place, that is the level's.
    pub fn environment(&self) -> &Environment {
        self.level().environment()
    }

    /// The file of its sky image, whether or not that could be read.
    #[doc(hidden)]
    pub fn sky_image_file(&self) -> Option<&Path> {
        Some(&self.level().assets().source(self.environment().sky_image?)?.path)
    }

    /// Replaces the environment, as one undo step.
    pub fn set_environment(&mut self, environment: Environment) -> Result<(), SessionError> {
        self.refuse_environment_in_prefab()?;
        if environment != *self.environment() {
            self.apply(Operation::SetEnvironment(environment))?;
        }
        Ok(())
    }

    /// Starts a [task](Self::task) that reads an `.hdr` or `.exr` file and makes it the sky, as one undo step. That step
    /// also replaces the rest of the environment, if `rest` is given. A file that can't be read changes nothing.
    pub fn import_sky(&mut self, path: &Path, rest: Option<Environment>) -> Result<(), SessionError> {
        self.refuse_environment_in_prefab()?;
        self.formats.find(path, Abilities::SKY)?;
        let (source, formats) = (path.to_owned(), self.formats.clone());
        self.spawn(TaskKind::Load, ("Importing", path), move |progress| {
            let file = formats.load_assets(&source, progress)?;
            Ok(move |session: &mut Self| {
                // Ending a drag collects the assets that nothing holds.
                session.interrupt(Interruption::Edit);
                let mut environment = rest.unwrap_or(*session.environment());
                environment.sky_image = file.add_to(session.document.scene_mut().assets_mut()).pop();
                session.set_environment(environment)?;
                session.document.track(&file);
                session.warn_each(file.typed_warnings().to_vec());
                Ok(())
            })
        });
        Ok(())
    }

    /// The edit would go to the prefab, whose environment does not show.
    fn refuse_environment_in_prefab(&self) -> Result<(), SessionError> {
        if self.is_editing_prefab() { Err(SessionError::PrefabIsOpen("changing the environment")) } else { Ok(()) }
    }

    fn level(&self) -> &Scene {
        self.in_place.outer.first().map_or(self.scene(), |level| level.scene())
    }

    /// The user's shading, acting on the level's environment.
    pub(crate) fn shading_in_level(&self) -> Shading {
        let (mut shading, level) = (self.preferences.shading, self.environment());
        shading.exposure += level.exposure;
        shading.sky.intensity *= level.sky_intensity;
        // A curve or a colour can't be added to another, so a choice wins over a default.
        if shading.tone_mapping == ToneMapping::default() {
            shading.tone_mapping = match level.tone_mapping {
                ToneCurve::Filmic => ToneMapping::Filmic,
                ToneCurve::Linear => ToneMapping::Linear,
                _ => ToneMapping::Neutral,
            };
        }
        let colors = |of: &Environment| [of.zenith, of.horizon, of.ground];
        if colors(level) != colors(&Environment::default()) {
            [shading.sky.zenith, shading.sky.horizon, shading.sky.ground] = colors(level);
        }
        shading
    }

    /// The rest of the environment, as the renderer takes it.
    pub(crate) fn atmosphere(&self) -> Atmosphere {
        let level = self.environment();
        let panorama = level.sky_image.and_then(|id| self.level().assets().panorama(id));
        let mut atmosphere = Atmosphere::default();
        atmosphere.sky_image = panorama.and_then(|image| SkyImage::new(image.extent(), Arc::clone(image.rgb())));
        atmosphere.sky_turn = level.sky_turn.to_radians();
        atmosphere.bloom = level.bloom;
        atmosphere.default_sun_dimming = 1.0 - self.default_sun_strength();
        atmosphere.fog = level.fog.map(|given| {
            // So that the colour looks as it was picked, at any exposure of the level's.
            let mut fog = Fog::even(given.color / level.exposure.exp2(), given.density);
            fog.base_height = given.height;
            fog.falloff = given.falloff;
            fog
        });
        atmosphere
    }
}
