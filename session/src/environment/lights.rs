//! The two ways in which new lights can spoil the picture, and their remedies: physical ones may be far too bright for
//! the exposure, and the first of any kind puts out the default sun.

use std::iter::once;

use foldhash::HashSet;
use glam::Vec3;
use maquette_history::Operation;
use maquette_interchange::metering::{StrongLight, exposure_for, strong_lights};
use maquette_scene::components::DirectionalLight;
use maquette_scene::environment::Environment;
use maquette_scene::{Anchor, Changes, ComponentValue, Epoch, SceneRead, Transform, Uuid, Warning, WarningKind};

use crate::commands::CommandEntry;
use crate::{EditorSession, Notice, SessionError, Severity};

/// The share of the default sun that is left under the darkest sky, so that a box's faces can still be told apart.
const FAINTEST_SUN: f32 = 0.05;
/// What red, green and blue each add to how bright a colour looks.
const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

pub(crate) fn commands() -> Vec<CommandEntry> {
    vec![
        CommandEntry::new("fit_exposure", "Fit Exposure to Lights")
            .summary("Gives the environment the exposure that its physical lights need, and a sky to match")
            .icon("aperture")
            .menu("Edit/Lighting", 5)
            .enabled(|session| !session.is_editing_prefab())
            .try_run(fit_exposure),
        CommandEntry::new("dim_lights", "Dim Lights to Exposure")
            .summary("Scales the lights that are too bright for the exposure, all by one factor")
            .icon("sun-dim")
            .menu("Edit/Lighting", 5)
            .try_run(dim_lights),
        CommandEntry::new("keep_default_sun", "Add the Default Sun")
            .summary("Adds a light like the sun that shines on a level with no lights")
            .icon("sun")
            .menu("Edit/Lighting", 5)
            .try_run(add_default_sun),
    ]
}

fn fit_exposure(session: &mut EditorSession) -> Result<(), SessionError> {
    let scene = session.scene();
    let exposure = exposure_for(scene, &strong_lights(scene, 0.0), 0.0).unwrap_or(0.0);
    let fitted = session.environment().exposed_at(exposure);
    session.set_environment(fitted)?;
    session.notify(Severity::Info, format_args!("The exposure is {} stops", fitted.exposure));
    Ok(())
}

fn dim_lights(session: &mut EditorSession) -> Result<(), SessionError> {
    let (scene, present) = (session.scene(), session.environment().exposure);
    let lights = strong_lights(scene, present);
    let Some(needed) = exposure_for(scene, &lights, present) else {
        session.notify(Severity::Info, "No light is too bright for the exposure");
        return Ok(());
    };
    let factor = f64::from(needed - present).exp2();
    let dim = |light: &StrongLight| {
        Operation::adjust(vec![scene.uuid(light.entity)], format!("{}.intensity", light.component), factor, 0.0)
    };
    let operations = lights.iter().map(dim).collect();
    session.apply(Operation::Batch { label: "Dim the lights".to_owned(), operations }).map(drop)
}

/// The renderer's own has this colour, strength and direction.
fn add_default_sun(session: &mut EditorSession) -> Result<(), SessionError> {
    let mut sun = DirectionalLight::default();
    sun.color = Vec3::new(1.0, 0.95, 0.87);
    sun.intensity = 2.6 * session.default_sun_strength() * session.gain_of_new_lights();
    let pose = Transform::at(Vec3::Y * 4.0).with_rotation(Vec3::new(-53.0, -16.0, 0.0));
    let name = session.numbered(None, "Sun");
    session.apply(Operation::create_at(Anchor::default(), name, pose, vec![ComponentValue::new(sun)?])).map(drop)
}

/// The scene's epoch, if it had no lights when it was last looked at.
#[derive(Default)]
pub(crate) struct DefaultSun(Option<Epoch>);

impl EditorSession {
    /// What a new light's intensity is multiplied by, or it would not show among physical ones.
    pub(crate) fn gain_of_new_lights(&self) -> f32 {
        let exposure = self.environment().exposure;
        // A stop or two is a matter of taste, and says nothing of the lights.
        if exposure < -3.0 { (-exposure).exp2().round() } else { 1.0 }
    }

    /// The share of the default sun that shines. It fades under a sky whose colours are darker than the default.
    pub(crate) fn default_sun_strength(&self) -> f32 {
        let level = self.environment();
        if level.sky_image.is_some() {
            return 1.0;
        }
        // The sky's intensity is left out, since it also makes up for the exposure.
        let brightness = |sky: &Environment| (sky.zenith + sky.horizon).dot(LUMINANCE);
        (brightness(level) / brightness(&Environment::default())).clamp(FAINTEST_SUN, 1.0)
    }

    /// Tells when the first light has put out the default sun, unless it is a sun itself.
    pub(crate) fn follow_default_sun(&mut self, changes: &Changes) {
        // A preview may yet be taken back, a game makes lights as it likes, and a prefab is lit by its level too.
        if self.document.in_transaction() || self.play.is_on() || self.is_editing_prefab() {
            return;
        }
        let (scene, is_lit) = (self.document.scene(), self.followers.extractor().has_lights());
        let was_unlit =
            std::mem::replace(&mut self.default_sun.0, (!is_lit).then(|| scene.epoch())) == Some(scene.epoch());
        if !(was_unlit && is_lit) {
            return;
        }
        let mut has_sun = false;
        scene.for_each::<DirectionalLight>(|id, _| has_sun |= scene.inherited_flags(id).active);
        if has_sun {
            return;
        }
        let text = "The default sun has gone out, since it only shines on a level with no lights. \
                    Add the Default Sun brings it back";
        let mut notice = Notice::from(Warning::new(WarningKind::DefaultSun, text));
        // A model that brings its own lamps is meant to be lit by them.
        if changes.len() != 1 {
            notice.severity = Severity::Info;
        }
        self.outbox.tell(notice);
    }

    /// Warns if lights that have just come are too bright for the exposure.
    pub(crate) fn warn_of_glare(&mut self, created: &[Uuid]) {
        let (scene, present) = (self.scene(), self.environment().exposure);
        // Most edits make nothing, and most levels have no strong light.
        let lights = if created.is_empty() { Vec::new() } else { strong_lights(scene, present) };
        if lights.is_empty() {
            return;
        }
        let roots = HashSet::from_iter(created.iter().filter_map(|&uuid| scene.find(uuid)));
        let is_new =
            |light: &StrongLight| once(light.entity).chain(scene.ancestors(light.entity)).any(|id| roots.contains(&id));
        let (new, old): (Vec<_>, Vec<_>) = lights.into_iter().partition(is_new);
        // A copy of a light that the user has let be is no news.
        let is_known = |new: &StrongLight| old.iter().any(|old| old.intensity == new.intensity);
        let Some(strongest) = new.first().filter(|strongest| !is_known(strongest)) else { return };
        let Some(needed) = exposure_for(scene, &new, present) else { return };
        let text = format!(
            "\"{}\" is a physical light that needs an exposure of {needed} stops, and the level's is {present}, so it will \
             burn out to white. The commands Dim Lights to Exposure and Fit Exposure to Lights each mend that",
            scene.name(strongest.entity)
        );
        self.warn(Warning::new(WarningKind::Exposure, text).about(scene.uuid(strongest.entity)));
    }
}
