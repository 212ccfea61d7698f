//! The frame debugger: the passes of the last frame that was shaded, their times on the GPU, and a view of each image.

use egui::{
    Align, Button, ColorImage, Grid, Image, Layout, ProgressBar, RichText, ScrollArea, TextureHandle, Ui, vec2,
};
use maquette_renderer::graph::{PassReport, Preview};
use maquette_renderer::{Capture, Inspection};
use maquette_session::EditorSession;

use crate::panels::Panel;
use crate::theme;
use crate::widgets::{Icon, count, empty_state, thousands};

const PASSES_WIDTH: f32 = 400.0;
const IMAGES_WIDTH: f32 = 220.0;
const LEAST_PREVIEW_WIDTH: f32 = 150.0;

#[derive(Default)]
pub(super) struct Debugger {
    capture: Option<Capture>,
    image: Option<String>,
    texture: Option<TextureHandle>,
}

impl Debugger {
    pub const NAME: &str = "frame";

    pub fn inspection(&self) -> Inspection {
        Inspection { image: self.image.clone(), ..Inspection::default() }
    }

    pub fn set_capture(&mut self, capture: Capture) {
        self.capture = Some(capture);
        self.texture = None;
    }
}

impl Panel for Debugger {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn label(&self) -> &'static str {
        "Frame Debugger"
    }

    fn icon(&self) -> &'static str {
        "activity"
    }

    fn show(&mut self, ui: &mut Ui, _: &mut EditorSession) {
        let Some(capture) = &mut self.capture else { return empty_state(ui, Icon::Activity, "Waiting for a frame…") };
        if let Some(Preview { extent, rgba, .. }) = capture.preview.take() {
            let image = thinned(ColorImage::from_rgba_premultiplied(extent.map(|side| side as usize), &rgba));
            self.texture = Some(ui.ctx().load_texture("frame debugger", image, Default::default()));
        }
        let total: f64 = capture.report.passes.iter().map(milliseconds).sum();
        ui.weak(format!(
            "{total:.2} ms on the GPU  ·  {} of {} instances drawn  ·  {} triangles  ·  {} meshes and {} textures in {} MiB",
            thousands(capture.visible_instances as usize),
            thousands(capture.instances as usize),
            thousands(capture.visible_triangles as usize),
            capture.meshes,
            capture.textures,
            capture.asset_bytes >> 20,
        ));
        let height = ui.available_height();
        let preview_width = (ui.available_width() - PASSES_WIDTH - IMAGES_WIDTH - 24.0).max(LEAST_PREVIEW_WIDTH);
        let columns = |ui: &mut Ui| {
            let column = |ui: &mut Ui, name: &str, width: f32, body: &mut dyn FnMut(&mut Ui)| {
                ui.allocate_ui_with_layout(vec2(width, height), Layout::top_down_justified(Align::Min), |ui| {
                    ui.spacing_mut().interact_size.y = 18.0;
                    ui.spacing_mut().item_spacing.y = 0.0;
                    ScrollArea::vertical().id_salt(name).auto_shrink(false).show(ui, body);
                });
            };
            column(ui, "passes", PASSES_WIDTH, &mut |ui| passes(ui, capture, total));
            column(ui, "images", IMAGES_WIDTH, &mut |ui| images(ui, capture, &mut self.image));
            match (&self.texture, &self.image) {
                (Some(texture), Some(_)) => ui.add(Image::new(texture).fit_to_exact_size(vec2(preview_width, height))),
                (None, Some(_)) => ui.weak("This image can't be read back."),
                (_, None) => ui.weak("Choose an image to see it."),
            };
        };
        // A narrow dock scrolls sideways to the images and the preview.
        ScrollArea::horizontal().show(ui, |ui| ui.horizontal_top(columns));
    }
}

/// Keeps every nth pixel of an image that is larger than a texture may be.
fn thinned(image: ColorImage) -> ColorImage {
    let step = image.width().max(image.height()).div_ceil(2048).max(1);
    let pixels = image.pixels().chunks(image.width()).step_by(step).flat_map(|row| row.iter().step_by(step).copied());
    ColorImage::new(image.resolution().map(|side| side.div_ceil(step)), pixels.collect())
}

fn milliseconds(pass: &PassReport) -> f64 {
    pass.gpu_time.map_or(0.0, |time| time.as_secs_f64() * 1000.0)
}

fn passes(ui: &mut Ui, capture: &Capture, total: f64) {
    Grid::new("passes").spacing([14.0, 0.0]).show(ui, |ui| {
        for pass in &capture.report.passes {
            ui.label(&pass.name);
            ui.add(
                ProgressBar::new((milliseconds(pass) / total.max(1e-9)) as f32)
                    .desired_width(70.0)
                    .desired_height(5.0)
                    .fill(theme::ACCENT),
            );
            ui.label(pass.gpu_time.map_or(String::new(), |_| format!("{:.2} ms", milliseconds(pass))));
            ui.weak(match (pass.draws, pass.dispatches) {
                (0, 0) => String::new(),
                (0, dispatches) => count(dispatches as usize, "dispatch", "dispatches"),
                (draws, _) => count(draws as usize, "draw", "draws"),
            });
            ui.end_row();
        }
        for name in &capture.report.culled {
            ui.weak(format!("{name} (culled)"));
            ui.end_row();
        }
    });
}

fn images(ui: &mut Ui, capture: &Capture, chosen: &mut Option<String>) {
    let mut listed = Vec::new();
    for image in
        capture.report.images.iter().filter(|image| !matches!(image.name.as_str(), "window" | "interface texture"))
    {
        if listed.contains(&&image.name) {
            continue;
        }
        listed.push(&image.name);
        let (is_chosen, [width, height]) = (chosen.as_ref() == Some(&image.name), image.desc.extent);
        let row =
            Button::selectable(is_chosen, &image.name).right_text(RichText::new(format!("{width}×{height}")).weak());
        let row = ui.add_enabled(Preview::supports(&image.desc), row).on_hover_text(format!("{:?}", image.desc.format));
        if row.on_disabled_hover_text("Its samples or its format can't be shown").clicked() {
            *chosen = (!is_chosen).then(|| image.name.clone());
        }
    }
}
