//! GPU picks against a plain ray cast over every triangle, on seeded random scenes.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::Vec3;
use maquette_scene::SceneRead;
use maquette_viewport::Ray;

use super::*;

/// How far from a pixel's centre an edge must be for every rasteriser to agree on the side, in pixels.
const EDGE: f32 = 0.02;

/// The front-facing triangles that a click can hit, in world space, by entity.
struct Soup(Vec<(String, Vec<[Vec3; 3]>)>);

impl Soup {
    fn of(scene: &Scene) -> Self {
        let clickable = scene.entities().filter(|&id| {
            scene.ancestors(id).chain([id]).map(|id| scene.flags(id)).all(|flags| flags.active && !flags.locked)
        });
        let triangles = |id| {
            let (mesh, world) =
                (scene.assets().mesh(scene.get::<MeshRenderer>(id).unwrap().mesh).unwrap(), scene.world(id));
            let corner = |index: u32| world.transform_point3(mesh.positions[index as usize]);
            let is_mirrored = world.matrix3.determinant() < 0.0;
            mesh.triangles().map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }.map(corner)).collect()
        };
        Self(clickable.map(|id| (scene.name(id).to_owned(), triangles(id))).collect())
    }

    /// Each entity that the ray meets, with the distance, front to back.
    fn cast(&self, ray: Ray) -> Vec<(&str, f32)> {
        let meet = |&[a, b, c]: &[Vec3; 3]| {
            let [a, b, c] = [a, b, c].map(|corner| corner - ray.origin);
            let is_inside =
                [(a, b), (b, c), (c, a)].iter().all(|(from, to)| from.cross(*to - *from).dot(ray.direction) <= 0.0);
            let normal = is_inside.then(|| (b - a).cross(c - a))?;
            Some(normal.dot(a) / normal.dot(ray.direction)).filter(|&distance| distance > 0.0)
        };
        let nearest = |triangles: &[[Vec3; 3]]| triangles.iter().filter_map(meet).min_by(f32::total_cmp);
        let mut hits =
            Vec::from_iter(self.0.iter().filter_map(|(name, triangles)| Some((&name[..], nearest(triangles)?))));
        hits.sort_by(|a, b| a.1.total_cmp(&b.1));
        hits
    }
}

fn scatter(editor: &mut Driver, random: &mut Rng) {
    for index in 0..24 {
        let mut vector = |reach: f32| [(); 3].map(|()| (random.f32() * 2.0 - 1.0) * reach);
        let (position, rotation, scale) =
            (vector(2.5), vector(180.0), vector(0.8).map(|side| side + 0.7 * side.signum()));
        let kind = ["cube", "cube", "plane", "cone", "cylinder"][random.usize(..5)];
        let (name, parent) = (index.to_string(), (index > 8).then(|| random.usize(..8).to_string()));
        op!(editor, "create", "name": name, "kind": kind, "parent": parent,
            "position": position, "rotation": rotation, "scale": scale);
        match random.u8(..12) {
            0 => editor.set(&name, "locked", true),
            1 => editor.set(&name, "active", false),
            _ => {}
        }
    }
}

#[test]
fn picks_and_stacks_agree_with_a_ray_cast() {
    let mut editor = stage();
    op!(editor, "view", "pick_tolerance": 0);
    let (mut compared, mut layered) = (0, 0);
    for seed in 0..6 {
        let mut random = Rng::with_seed(seed);
        op!(editor, "new");
        scatter(&mut editor, &mut random);
        let (lens, value) = if seed % 2 == 0 { ("fov", 35) } else { ("ortho_height", 7) };
        op!(editor, "camera", "eye": [seed * 2, 5, 11], "target": [0, 0, 0], lens: value);
        let (soup, viewport) = (Soup::of(editor.editor().session.scene()), *editor.editor().session.viewport());

        for _ in 0..40 {
            let at = vec2(random.u32(80..240) as f32, random.u32(40..200) as f32) + 0.5;
            let names_at = |at| Vec::from_iter(soup.cast(viewport.ray(at)).into_iter().map(|hit| hit.0));
            let (expected, corners) = (names_at(at), [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]);
            if corners.iter().any(|&corner| names_at(at + corner * EDGE) != expected) {
                continue;
            }
            let stack = op!(editor, "pick", "at": at, "all": true);
            let found = stack["all"].as_array().unwrap().iter().map(|hit| hit["entity"].clone()).collect();
            assert_eq!(editor.names(&found), expected, "seed {seed} at {at}");
            assert_eq!(editor.picked(at), expected.first().copied().unwrap_or_default());
            if let Some(&(_, distance)) = soup.cast(viewport.ray(at)).first() {
                let point: Vec3 = serde_json::from_value(stack["point"].clone()).unwrap();
                assert!(point.distance(viewport.ray(at).at(distance)) < 0.02, "seed {seed} at {at}: {point}");
            }
            compared += 1;
            layered += usize::from(expected.len() > 1);
        }
    }
    assert!(compared > 200 && layered > 20, "only {compared} picks were compared, {layered} of them with layers");
}

#[test]
fn marquees_agree_with_a_ray_cast_through_each_pixel() {
    let (mut editor, mut random) = (stage(), Rng::with_seed(7));
    scatter(&mut editor, &mut random);
    op!(editor, "viewport", "size": [64, 48]);
    op!(editor, "camera", "eye": [3, 5, 11], "target": [0, 0, 0], "fov": 35);
    let (soup, viewport) = (Soup::of(editor.editor().session.scene()), *editor.editor().session.viewport());

    let pixels = (20..44).flat_map(|x| (14..34).map(move |y| vec2(x as f32, y as f32) + 0.5));
    let stacks = Vec::from_iter(pixels.map(|at| soup.cast(viewport.ray(at))));
    let seen = |depth| {
        BTreeSet::from_iter(stacks.iter().flat_map(|stack| stack.iter().take(depth)).map(|hit| hit.0.to_owned()))
    };
    let sweep = |editor: &mut Driver| BTreeSet::from_iter(editor.marquee(vec2(20.5, 14.5), vec2(43.5, 33.5), &[]));
    assert_eq!(sweep(&mut editor), seen(1));
    op!(editor, "view", "xray": true);
    assert!(seen(usize::MAX).len() > 5 && sweep(&mut editor).is_superset(&seen(usize::MAX)));
}
