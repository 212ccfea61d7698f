//! `render`: a scene as a picture.

use std::path::PathBuf;

use maquette_viewport::{MAX_EXTENT, Placement};

use super::{Verdict, print_warnings};
use crate::{Editor, picture};

#[derive(clap::Args)]
pub(super) struct RenderArguments {
    /// A scene or a model
    file: PathBuf,
    /// The PNG to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: (u32, u32),
}

fn parse_size(text: &str) -> Result<(u32, u32), String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_EXTENT).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or_else(|| format!("give a width and a height from 1 to {MAX_EXTENT}, such as 1920x1080"))
}

pub(super) fn run(
    mut editor: Editor,
    RenderArguments { file, output, size: (width, height) }: &RenderArguments,
) -> Verdict {
    let session = &mut editor.session;
    session.open(file);
    session.finish_tasks()?;
    session.place_viewport(Placement::sized(*width as f32, *height as f32))?;
    let preferences = session.preferences_mut();
    preferences.icons = false;
    preferences.grid = false;
    session.frame_meshes();
    session.look_through(session.scene_camera());

    picture::save(&mut editor, output)?;
    print_warnings(editor.session.take_notices().into_iter().map(|notice| notice.text));
    Ok(editor.shut_down().is_empty())
}
