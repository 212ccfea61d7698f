//! Several views of one scene: what each shows, and when each is drawn.

use crossbeam_channel::{Receiver, Sender};
use glam::{Affine3A, UVec2, Vec2, Vec3};
use maquette_assets::Primitive;
use maquette_renderer::graph::{Frame, Result};
use maquette_renderer::{Event, Extension, Inspection, Options, Picture, SceneFrame};
use maquette_snapshot::{Icon, PickQuery, PickRequest, Pose, Posed, Shape, Updates, ViewMode, ViewSnapshot};
use maquette_viewport::{Camera, Placement};

use self::Work::{Feedback, Nothing, Shading};
use crate::studio::*;

/// How much of a view's picture a frame drew.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Work {
    Nothing,
    Feedback,
    Shading,
}

/// Reports each frame, with the number of its view.
struct Counter(Sender<(usize, Work)>);

impl Extension for Counter {
    fn add_passes<'a>(
        &'a mut self,
        frame: &mut Frame<'a>,
        scene: &SceneFrame<'a>,
        picture: Option<&mut Picture>,
    ) -> Result {
        let work = match (picture, frame.find_image("radiance")) {
            (None, _) => Nothing,
            (Some(_), None) => Feedback,
            (Some(_), Some(_)) => Shading,
        };
        self.0.send((scene.view_index(), work)).unwrap();
        Ok(())
    }
}

/// A studio with a second view from +X, and the frames that it draws.
fn two_views() -> (Studio, Receiver<(usize, Work)>) {
    let (sender, frames) = crossbeam_channel::unbounded();
    let mut options = Options::default();
    options.extensions.push(Box::new(Counter(sender)));
    let mut studio = Studio::with(options);
    let mut side = ViewSnapshot::default();
    side.options = studio.snapshot.options;
    side.viewport.set_placement(Placement::sized(96.0, 64.0)).unwrap();
    side.viewport.set_camera(Camera::looking_at(Vec3::X * 10.0, Vec3::ZERO, Vec3::Y, orthographic(6.0)).unwrap());
    studio.snapshot.other_views.push(side);
    (studio, frames)
}

#[test]
fn each_view_is_drawn_as_it_would_be_alone() {
    let (mut studio, _frames) = two_views();
    studio.add(Primitive::Cube.id(), unlit(1.0, 0.0, 0.0), at(2.0, 0.0, 0.0));
    studio.add(Primitive::Cube.id(), unlit(0.0, 1.0, 0.0), at(0.0, 0.0, 2.0));
    studio.add_shape(Shape::Icon(Icon::Camera), at(-1.0, 2.0, -1.0));
    studio.add_shape(Shape::Icon(Icon::GridOrigin), at(-1.0, -2.0, -1.0));
    studio.snapshot.options.icons = false;
    studio.snapshot.options.grid = true;
    let side = &mut studio.snapshot.other_views[0];
    side.options.shading.mode = ViewMode::Normals;
    side.overlay.line(&[Vec2::ZERO, Vec2::splat(20.0)], 2.0, [255; 4]);
    let together = studio.shoot_views();
    assert_eq!(together[0].at(2.0, 0.0, 0.0), RED);
    assert_eq!(together[1].screenshot.view, 1);

    let side = studio.snapshot.other_views.remove(0);
    // Another size has it drawn afresh, from tables that hold only what it shows.
    studio.resize(8, 8);
    studio.shoot();
    studio.resize(128, 96);
    assert!(studio.shoot().pixels().eq(together[0].pixels()));
    studio.snapshot = studio.snapshot.followed_by(&side);
    assert!(studio.shoot().pixels().eq(together[1].pixels()));
}

#[test]
fn a_view_is_drawn_again_for_each_cause_of_change_and_for_nothing_else() {
    let (mut studio, frames) = two_views();
    let material = studio.asset(unlit(1.0, 0.0, 0.0));
    let cube = shape(Primitive::Cube.id(), material);
    studio.add_shape(cube, Affine3A::IDENTITY);
    let work = |studio: &mut Studio| {
        studio.shoot_views();
        Vec::from_iter(frames.try_iter().map(|(_, work)| work))
    };
    assert_eq!(work(&mut studio), [Shading, Shading]);
    assert_eq!(work(&mut studio), [Nothing, Nothing]);

    // What one view has of its own.
    studio.look(Vec3::splat(5.0), Vec3::ZERO, perspective());
    assert_eq!(work(&mut studio), [Shading, Nothing]);
    studio.snapshot.options.icons = false;
    assert_eq!(work(&mut studio), [Shading, Nothing]);
    studio.snapshot.other_views[0].options.grid = true;
    assert_eq!(work(&mut studio), [Nothing, Shading]);
    studio.snapshot.other_views[0].options.shading.exposure = 1.0;
    assert_eq!(work(&mut studio), [Nothing, Shading]);
    studio.snapshot.other_views[0].viewport.set_placement(Placement::sized(50.0, 50.0)).unwrap();
    assert_eq!(work(&mut studio), [Nothing, Shading]);
    studio.snapshot.other_views[0].overlay.line(&[Vec2::ZERO, Vec2::X * 9.0], 1.0, [255; 4]);
    assert_eq!(work(&mut studio), [Nothing, Feedback]);

    // What they share.
    studio.set(0, Some((cube, at(1.0, 0.0, 0.0))));
    assert_eq!(work(&mut studio), [Shading, Shading]);
    studio.lights[0].intensity = 2.0;
    assert_eq!(work(&mut studio), [Shading, Shading]);
    let pose = Pose::new(Vec::new(), vec![0.5], [Vec3::NEG_ONE, Vec3::ONE]);
    studio.poses.push(Posed { slot: 0, pose: pose.into() });
    assert_eq!(work(&mut studio), [Shading, Shading]);
    studio.renderer.send_assets(vec![(material, Some(unlit(0.0, 1.0, 0.0).into()))]);
    assert_eq!(work(&mut studio), [Shading, Shading]);
    studio.snapshot.world_from_grid = at(0.0, 1.0, 0.0);
    assert_eq!(work(&mut studio), [Shading, Shading]);
    for word in [1, 8] {
        studio.snapshot.highlights = Updates { len: 1, ranges: std::iter::once(0..1).collect(), values: vec![word] };
        assert_eq!(work(&mut studio), [Feedback, Feedback]);
    }
    // Until it is acknowledged, an update comes again.
    assert_eq!(work(&mut studio), [Nothing, Nothing]);
    studio.snapshot.highlights = Updates { len: 1, ..Updates::default() };
    assert_eq!(work(&mut studio), [Nothing, Nothing]);
}

#[test]
fn another_view_gets_a_frame_only_for_a_pick_or_a_capture_and_catches_up_later() {
    let (mut studio, frames) = two_views();
    studio.shoot_views();
    frames.try_iter().count();
    let publish = |studio: &mut Studio| {
        let sequence = studio.publish();
        studio.renderer.mailbox().wait_acknowledged(sequence, None);
        Vec::from_iter(frames.try_iter())
    };
    studio.add(Primitive::Cube.id(), unlit(1.0, 0.0, 0.0), Affine3A::IDENTITY);
    assert_eq!(publish(&mut studio), [(0, Nothing)]);

    let query = PickQuery::Point { pixel: UVec2::ZERO, tolerance: 0 };
    studio.snapshot.other_views[0].picks.push(PickRequest { id: 1, query });
    assert_eq!(publish(&mut studio), [(0, Nothing), (1, Nothing)]);
    studio.snapshot.other_views[0].picks.clear();

    studio.renderer.inspect(Some(Inspection { view: 1, image: Some("viewport".into()), ..Inspection::default() }));
    assert_eq!(publish(&mut studio), [(0, Nothing), (1, Shading)]);
    let Event::Capture(capture) = studio.next_event() else { panic!("no capture") };
    assert_eq!(capture.preview.unwrap().extent, [96, 64]);

    let centres = Vec::from_iter(studio.shoot_views().iter().map(|shot| shot.at(0.0, 0.0, 0.0)));
    assert_eq!(centres, [RED, RED]);
}

#[test]
fn an_orthographic_grid_faces_the_view_and_has_a_line_at_each_step() {
    let mut studio = Studio::new();
    studio.snapshot.options.grid = true;
    // The lines run through the centres of pixels.
    let origin = Vec3::splat(1.0 / 32.0);
    studio.snapshot.world_from_grid = Affine3A::from_translation(origin);
    let sides = [(Vec3::Z, Vec3::X, Vec3::Y), (Vec3::X, Vec3::Z, Vec3::Y), (Vec3::Y, Vec3::X, Vec3::Z)];
    for (side, across, along) in sides {
        studio.look(side * 10.0, Vec3::ZERO, orthographic(6.0));
        // Steps of an eighth would be two pixels apart, so every fourth is shown.
        for (step, spacing) in [(0.75, 12), (1.0, 16), (0.125, 8)] {
            studio.snapshot.options.grid_step = Some(step);
            let shot = studio.shoot();
            // The axis is wider than the other lines.
            for pixel in 2..40 {
                let Vec3 { x, y, z } = origin + across * pixel as f32 / 16.0 + along * 0.25;
                assert_eq!(shot.at(x, y, z) != BLACK, pixel % spacing == 0, "from {side} by {step}, at {pixel}");
            }
        }
    }

    // It stays behind what is on the far side of its plane.
    studio.add(Primitive::Cube.id(), unlit(0.0, 1.0, 0.0), at(0.0, -3.0, 0.0));
    assert_eq!(studio.shoot().at(origin.x, 0.0, origin.z), GREEN);
}
