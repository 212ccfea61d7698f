//! Shares the atlas out among the lamps in view.
//!
//! Each would like texels about as large as the pixels that its light falls on. If that is too many, all shrink by one
//! factor. If there are too many lamps even at the smallest size, the least visible go without, and those just ahead
//! of them have fainter shadows. All of it follows from the cameras alone, and changes smoothly as they move.

use glam::{Vec2, Vec3};
use maquette_viewport::Viewport;

use super::atlas::AtlasSize;
use super::faces::Lamp;

/// A lamp asks for at most this many times the largest face, so that one at the camera's nose doesn't starve the rest.
const GREEDIEST: f32 = 3.0;
/// The share of the atlas that is handed out. Rounding to powers of two can double it; what it leaves keeps the
/// maps of lamps that have left the view.
const FILL: f32 = 0.5;

/// What a lamp in view is given.
#[derive(Clone, Copy, Debug)]
pub(super) struct Share {
    /// Its index among all the lights.
    pub light: u32,
    pub lamp: Lamp,
    /// Along a face's side, before rounding.
    pub texels: f32,
    /// How dark its shadows are, up to 1.
    pub strength: f32,
    visibility: f32,
}

/// The shares of those lamps that get one, the most visible first.
pub(super) fn share_out(lamps: &[(u32, Lamp)], views: &[&Viewport], size: AtlasSize) -> Vec<Share> {
    let mut shares = Vec::new();
    for &(light, lamp) in lamps {
        let mut share = Share { light, lamp, texels: 0.0, strength: 1.0, visibility: 0.0 };
        for (texels, presence) in views.iter().filter_map(|view| appearance(&lamp, view)) {
            share.texels = share.texels.max(texels.min(GREEDIEST * size.largest_face() as f32));
            share.visibility = share.visibility.max(texels * presence);
        }
        if share.visibility > 0.0 {
            shares.push(share);
        }
    }
    shares.sort_by(|a, b| b.visibility.total_cmp(&a.visibility));
    drop_least_visible(&mut shares, size.most_lamps());
    shrink_to_fit(&mut shares, size);
    shares
}

/// The texels that a view would like for a lamp, and a number that falls from 1 to 0 as its light leaves the view.
fn appearance(lamp: &Lamp, view: &Viewport) -> Option<(f32, f32)> {
    let camera = view.camera();
    let in_view: Vec3 = camera.rotation.conjugate() * (lamp.position - camera.position);
    let half_size_at = |depth| Vec2::new(view.aspect(), 1.0) * camera.projection.height_at(depth) / 2.0;
    let (aside, depth) = (in_view.truncate().abs(), -in_view.z);
    let (past_sides, height) = if camera.is_orthographic() {
        // The view's middle counts for more, or equal lamps would all rank alike.
        (aside - half_size_at(1.0), camera.projection.height_at(1.0) + aside.length() / 4.0)
    } else {
        let slopes = half_size_at(1.0);
        let past_sides = (aside - slopes * depth) / slopes.map(|slope| slope.hypot(1.0));
        (past_sides, camera.projection.height_at(in_view.length().max(lamp.range / 100.0)))
    };
    let past_ends = (camera.projection.near() - depth).max(depth - camera.projection.far());
    let outside = past_sides.max_element().max(past_ends) / lamp.range;
    // As many as its range spans pixels, which makes a texel a pixel half way out.
    let texels = lamp.range / height * view.extent().y as f32;
    (outside < 1.0).then_some((texels, (1.0 - outside).min(1.0)))
}

/// A lamp's shadow has faded to nothing by the time that another overtakes it for the last place.
fn drop_least_visible(shares: &mut Vec<Share>, most: usize) {
    let Some(cutoff) = shares.get(most).map(|first_dropped| first_dropped.visibility) else { return };
    shares.truncate(most);
    // At most the last quarter fades; and none of it while the first to be dropped is barely in view.
    let band = (shares[most * 3 / 4].visibility - cutoff).min(cutoff / 2.0);
    if band > 0.0 {
        for share in shares {
            share.strength = ((share.visibility - cutoff) / band).min(1.0);
        }
    }
}

fn shrink_to_fit(shares: &mut [Share], size: AtlasSize) {
    let (smallest, largest) = (size.smallest_face() as f32, size.largest_face() as f32);
    let scaled = |share: &Share, factor: f32| (share.texels * factor).clamp(smallest, largest);
    let room = FILL * (size.side() as f32).powi(2);
    let fits = |factor| shares.iter().map(|share| scaled(share, factor).powi(2)).sum::<f32>() <= room;
    // A search by halves, since sizes stop at both ends.
    let mut factor = 0.0;
    for halvings in 0..16 {
        let larger = factor + 0.5_f32.powi(halvings);
        if larger <= 1.0 && fits(larger) {
            factor = larger;
        }
    }
    for share in shares {
        share.texels = scaled(share, factor);
    }
}

#[cfg(test)]
pub(super) mod tests {
    use maquette_snapshot::{Light, LightKind};
    use maquette_viewport::{Camera, Projection};

    use super::*;

    /// Lamps strewn over 100 m square.
    pub fn field(count: u32) -> Vec<(u32, Lamp)> {
        let mut random = fastrand::Rng::with_seed(3);
        let mut lamp = || {
            let position = Vec3::new(random.f32() - 0.5, 0.02, random.f32() - 0.5) * 100.0;
            let light = Light::new(LightKind::Point { range: 10.0 }, position, Vec3::Y, Vec3::ONE, 1.0);
            Lamp::of(&light.with_shadows(true)).unwrap()
        };
        Vec::from_iter((0..count).map(|index| (index, lamp())))
    }

    /// The view after walking and turning for a time.
    pub fn walk(time: f32) -> Viewport {
        let eye = Vec3::new(0.0, 1.7, 40.0 - time * 4.0);
        let ahead = Vec3::new((time * 0.3).sin(), 0.0, -(time * 0.3).cos());
        let lens = Projection::Perspective { fov: 45.0, near: 0.1, far: f32::INFINITY };
        let mut view = Viewport::default();
        view.set_camera(Camera::looking_at(eye, eye + ahead, Vec3::Y, lens).unwrap());
        view
    }

    #[test]
    fn past_the_budget_shadows_fade_and_the_nearest_lamps_keep_theirs() {
        let (lamps, size) = (field(300), AtlasSize::new(1024, 4096));
        let mut last: Option<Vec<f32>> = None;
        let mut fading = 0;
        for step in 0..3000 {
            let view = walk(step as f32 * 0.002);
            let mut strengths = vec![0.0; lamps.len()];
            let shares = share_out(&lamps, &[&view], size);
            assert!(shares.len() <= size.most_lamps());
            for share in shares {
                strengths[share.light as usize] = share.strength;
                fading += usize::from(share.strength < 1.0);
            }
            for ((_, lamp), &strength) in lamps.iter().zip(&strengths) {
                assert!(strength == 1.0 || lamp.position.distance(view.camera().position) > 4.0);
            }
            for (before, now) in last.iter().flatten().zip(&strengths) {
                assert!((before - now).abs() < 0.2, "a shadow went from {before} to {now} in step {step}");
            }
            last = Some(strengths);
        }
        assert!(fading > 3000);
    }
}
