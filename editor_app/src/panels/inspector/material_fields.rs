//! The rows of a material: those of the core model, and then a group that folds for each kind of extension.

use std::sync::LazyLock;

use egui::{Align2, Color32, Sense, Ui, vec2};
use maquette_assets::{AssetKind, Material};
use maquette_scene::{Field, Hint, Schema};
use serde_json::{Value, json};

use super::form::{FieldSlot, Form, describe, well};
use crate::panels::{paint_chevron, paint_text};
use crate::theme;

/// Each group's title, and how the names of its fields start.
const GROUPS: [(&str, &[&str]); 4] = [
    ("Reflection", &["ior", "specular"]),
    ("Glass", &["transmission", "thickness", "attenuation"]),
    ("Clear Coat", &["clearcoat"]),
    ("Sheen", &["sheen"]),
];

/// A field that is not written at its default has that as its initial value.
static FIELDS: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let share = |field| Hint::new(field).range(0.0, 1.0);
    let hints = [
        Hint::new("base_color").color(),
        Hint::new("emissive_color").color().help("The light that the surface gives off."),
        Hint::new("emissive_strength").at_least(0.0),
        share("metallic"),
        share("roughness"),
        share("alpha_cutoff").help("With a mask, the surface is missing where its alpha is lower."),
        share("occlusion_strength"),
        Hint::new("unlit").help("Shows the base colour as it is, without lighting."),
        Hint::new("ior").at_least(0.0).initial(1.5).help(
            "The index of refraction: 1.33 for water, 1.5 for glass, 2.4 for diamond. With 0, Specular Color is the reflectance itself.",
        ),
        share("specular").initial(1.0).help("How much a surface that is not metal mirrors."),
        Hint::new("specular_color").color().initial(1.0).help("Tints what it mirrors straight on."),
        share("transmission").help("How much light passes through. Roughness frosts it, and the base colour tints it."),
        Hint::new("thickness").at_least(0.0).help("Of the solid, in the mesh's units. A thin wall has 0, and bends no light."),
        Hint::new("attenuation_color").color().initial(1.0).help("What is left of white light after that distance."),
        Hint::new("attenuation_distance").at_least(0.001).initial(1.0).unit("m"),
        share("clearcoat").help("A varnish over the rest, as on a car."),
        share("clearcoat_roughness"),
        Hint::new("clearcoat_normal_scale").initial(1.0),
        Hint::new("sheen_color").color().initial(0.0).help("The glow at the rim of cloth. Black is none."),
        share("sheen_roughness"),
        Hint::new("texture").asset(AssetKind::Texture),
        Hint::new("uv_set").range(0.0, 1.0),
        Hint::new("rotation").unit("rad"),
        Hint::new("scale").initial(1.0),
    ];
    let Schema::Struct(fields) = Schema::of::<Material>(&hints) else { unreachable!("a material is a struct") };
    fields
});

static DEFAULT: LazyLock<Value> = LazyLock::new(|| with_every_field(&Material::default()));

fn with_every_field(material: &Material) -> Value {
    let mut value = json!(material);
    for field in FIELDS.iter() {
        if value.get(field.name).is_none() {
            value[field.name] = field.blank();
        }
    }
    value
}

fn fields_in(group: Option<&str>) -> Vec<Field> {
    let group_of = |field: &Field| {
        let found = GROUPS.iter().find(|(_, starts)| starts.iter().any(|start| field.name.starts_with(start)));
        found.map(|&(title, _)| title)
    };
    FIELDS.iter().filter(|field| group_of(field) == group).cloned().collect()
}

pub(super) fn show(form: &mut Form, ui: &mut Ui, material: &Material) {
    let value = with_every_field(material);
    let slot = FieldSlot::root("", &value, Some(&DEFAULT));
    form.body(ui, &Schema::Struct(fields_in(None)), &slot);
    for (title, _) in GROUPS {
        let fields = fields_in(Some(title));
        let is_used = fields.iter().any(|field| value[field.name] != DEFAULT[field.name]);
        if group_header(form, ui, title, is_used) {
            form.body(ui, &Schema::Struct(fields), &FieldSlot { depth: 1, ..slot.clone() });
        }
    }
}

/// Says whether the group is unfolded. It starts so if the material uses it, and then stays as the user leaves it.
fn group_header(form: &mut Form, ui: &mut Ui, title: &str, is_used: bool) -> bool {
    let id = form.id.with(("group", title));
    let (_, row) = ui.allocate_space(vec2(ui.available_width(), theme::ROW_HEIGHT));
    let response = well(ui, row, id, Sense::click(), Color32::TRANSPARENT);
    let is_unfolded = form.state.unfolded.entry(id).or_insert(is_used);
    if response.clicked() {
        *is_unfolded = !*is_unfolded;
    }
    describe(&response, egui::accesskit::Role::DisclosureTriangle, title, if is_used { "in use" } else { "" });
    paint_chevron(ui, row.left_center() + vec2(9.0, 0.0), *is_unfolded, theme::TEXT_WEAK);
    let color = if is_used { theme::TEXT_STRONG } else { theme::TEXT_WEAK };
    paint_text(ui, row.with_min_x(row.left() + 20.0), Align2::LEFT_CENTER, title, color);
    *is_unfolded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fields_that_are_not_written_show_their_defaults() {
        assert_eq!(serde_json::from_value::<Material>(DEFAULT.clone()).unwrap(), Material::default());
    }
}
