//! Godot's importer takes orders from names: `cart_wheel` becomes a vehicle's wheel, and `stone-col` gets a collider.

const NODE_ORDERS: &[&str] =
    &["col", "colonly", "convcol", "convcolonly", "navmesh", "noimp", "occ", "occonly", "rigid", "vehicle", "wheel"];
const MATERIAL_ORDERS: &[&str] = &["alpha", "vcol"];

/// Godot turns all but the first two into underscores before it looks.
const SEPARATORS: &[char] = &['-', '_', '.', ':', '@', '/', '"', '%', '$'];

/// Another name for an object in this list of the file, if Godot would take its own for an order. It has a space in
/// place of the mark before the word. A clip's `-loop` is left alone, as that is only ever meant.
pub fn harmless_name(list: &str, name: &str) -> Option<String> {
    let orders = match list {
        "nodes" | "meshes" => NODE_ORDERS,
        "materials" => MATERIAL_ORDERS,
        _ => return None,
    };
    // Godot looks past the numbers that copies get.
    let is_numbering = |letter: char| letter.is_ascii_digit() || letter <= ' ' || SEPARATORS[1..8].contains(&letter);
    let mut renamed = None;
    for (at, mark) in name.match_indices(SEPARATORS) {
        let rest = name[at + 1..].to_lowercase();
        let is_order = |order: &&str| match mark {
            "$" => rest.starts_with(order),
            _ => rest.trim_end_matches(is_numbering) == *order,
        };
        if orders.iter().any(is_order) {
            renamed.get_or_insert_with(|| name.to_owned()).replace_range(at..=at, " ");
        }
    }
    renamed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_godot_would_obey_are_changed() {
        let node = |name| harmless_name("nodes", name);
        assert_eq!(node("cart_wheel").unwrap(), "cart wheel");
        assert_eq!(node("Stone-COL.003").unwrap(), "Stone COL.003");
        assert_eq!(node("車.wheel_2").unwrap(), "車 wheel_2");
        assert_eq!(node("a$column b$rigid").unwrap(), "a column b rigid");
        assert_eq!(harmless_name("materials", "leaf_alpha").unwrap(), "leaf alpha");
        for name in ["wheel", "cart wheel", "stone_column", "wheel_front", "leaf_alpha", "_"] {
            assert_eq!(node(name), None);
        }
    }
}
