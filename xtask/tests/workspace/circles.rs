//! Keeps import circles out of the crates that have been freed of them, so that their files can be read in some order.
//!
//! A file imports another if it names something of that file's by a path from `crate`, `super` or `self`, or by a
//! module that it declares. Re-exports are followed to the file that has the item. A file may name its parent's items
//! while the parent names its own, since that is how one type has its methods spread over a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::{files, read, root};

/// Each crate's folder, and the module below which there is no circle; `""` for all of it.
const FREE_OF_CIRCLES: &[(&str, &str)] = &[("editor_app", ""), ("interchange", ""), ("project", "")];

/// The names from the crate's root down to a module or an item.
type ItemPath = Vec<String>;

/// What one file names.
#[derive(Default)]
struct Module {
    imports: Vec<ItemPath>,
    /// Where each name that it re-exports comes from.
    reexports: BTreeMap<String, ItemPath>,
}

/// The words and punctuation of a file, without its comments and its unit tests.
fn tokens(source: &str) -> Vec<String> {
    let code = source.split("#[cfg(test)]\nmod ").next().unwrap();
    let mut tokens = Vec::new();
    for line in code.lines() {
        let mut rest = line.split("//").next().unwrap().trim_start();
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(rest.len());
            let length = if rest.starts_with("::") { 2 } else { word.max(first.len_utf8()) };
            tokens.push(rest[..length].to_owned());
            rest = rest[length..].trim_start();
        }
    }
    tokens
}

/// Reads `a::{b, c::d}` from `at` on, and adds each whole path in it to `paths`.
fn read_tree(tokens: &[String], at: &mut usize, mut prefix: ItemPath, paths: &mut Vec<ItemPath>) {
    while tokens[*at] != "{" {
        prefix.push(tokens[*at].clone());
        *at += 1;
        if tokens[*at] != "::" {
            return paths.push(prefix);
        }
        *at += 1;
    }
    while tokens[*at] != "}" {
        // Past the brace or the comma, which may be the last thing in the list.
        *at += 1;
        if tokens[*at] != "}" {
            read_tree(tokens, at, prefix.clone(), paths);
        }
        if tokens[*at] == "as" {
            *at += 2;
        }
    }
    *at += 1;
}

fn parse(own: &[String], source: &str) -> Module {
    let tokens = tokens(source);
    let children: Vec<_> = tokens.windows(2).filter(|pair| pair[0] == "mod").map(|pair| pair[1].as_str()).collect();
    let mut module = Module::default();
    let mut at = 0;
    while at + 1 < tokens.len() {
        let word = tokens[at].as_str();
        let is_ours = ["crate", "super", "self"].contains(&word) || children.contains(&word);
        let before = |back: usize| at.checked_sub(back).map_or("", |index| tokens[index].as_str());
        if !is_ours || tokens[at + 1] != "::" || ["::", "."].contains(&before(1)) {
            at += 1;
            continue;
        }
        let is_reexport = before(1) == "use" && ["pub", ")"].contains(&before(2));
        let mut paths = Vec::new();
        read_tree(&tokens, &mut at, Vec::new(), &mut paths);
        for path in paths.iter().map(|path| from_root(own, path)) {
            if is_reexport {
                module.reexports.insert(path.last().unwrap().clone(), path);
            } else {
                module.imports.push(path);
            }
        }
    }
    module
}

fn from_root(own: &[String], path: &[String]) -> ItemPath {
    let mut whole = own.to_vec();
    for name in path {
        match name.as_str() {
            "crate" => whole.clear(),
            "super" => whole.truncate(whole.len().saturating_sub(1)),
            "self" => {}
            _ => whole.push(name.clone()),
        }
    }
    whole
}

/// The file that has the item at `path`.
fn home(modules: &BTreeMap<ItemPath, Module>, path: &[String]) -> ItemPath {
    let depth = (0..=path.len()).rfind(|&depth| modules.contains_key(&path[..depth])).unwrap();
    match path.get(depth).and_then(|name| modules[&path[..depth]].reexports.get(name)) {
        Some(origin) => home(modules, origin),
        None => path[..depth].to_vec(),
    }
}

/// The files below `scope` that lead back to themselves, each with its imports that do.
fn circles(modules: &BTreeMap<ItemPath, Module>, scope: &[String]) -> Vec<String> {
    let mut imports = BTreeMap::<ItemPath, BTreeSet<ItemPath>>::new();
    for (own, module) in modules.iter().filter(|(own, _)| own.starts_with(scope)) {
        let homes = module.imports.iter().map(|path| home(modules, path));
        // Naming the parent's items is allowed, unless that parent is the scope, which ties everything together.
        let is_own_parent = |other: &ItemPath| other.len() > scope.len() && own[..own.len().max(1) - 1] == other[..];
        imports.insert(own.clone(), homes.filter(|other| other != own && !is_own_parent(other)).collect());
    }
    let leads_to = |from: &ItemPath, goal: &ItemPath| {
        let mut seen = BTreeSet::new();
        let mut pending = vec![from];
        while let Some(file) = pending.pop() {
            if seen.insert(file) {
                pending.extend(imports.get(file).into_iter().flatten());
            }
        }
        seen.contains(goal)
    };
    let mut found = Vec::new();
    for (own, others) in &imports {
        for other in others.iter().filter(|other| leads_to(other, own)) {
            found.push(format!("{} imports {}", own.join("::"), other.join("::")));
        }
    }
    found
}

fn modules_in(sources: &Path) -> BTreeMap<ItemPath, Module> {
    let mut modules = BTreeMap::new();
    for file in files(sources, "rs").iter().filter(|file| !file.ends_with("main.rs")) {
        let relative = file.strip_prefix(sources).unwrap().with_extension("");
        let names = relative.iter().map(|name| name.to_string_lossy().into_owned());
        let own: ItemPath = names.filter(|name| name != "mod" && name != "lib").collect();
        let module = parse(&own, &read(file));
        modules.insert(own, module);
    }
    modules
}

#[test]
fn no_file_imports_one_that_leads_back_to_it() {
    for (folder, scope) in FREE_OF_CIRCLES {
        let modules = modules_in(&root().join(folder).join("src"));
        let scope: ItemPath = scope.split_terminator("::").map(str::to_owned).collect();
        assert!(modules.contains_key(&scope), "{folder} has no module {scope:?}");
        let found = circles(&modules, &scope);
        assert!(found.is_empty(), "{folder} has import circles: {found:#?}");
    }
}

#[test]
fn a_circle_is_found_through_lists_reexports_and_paths_in_code() {
    let found_with = |second: &str| {
        let sources = [
            (vec![], "mod a; mod b; pub use b::{Other as Named, Thing};"),
            (vec!["a".to_owned()], "use crate::{self as ours, Thing,};"),
            (vec!["b".to_owned()], second),
        ];
        let modules = sources.into_iter().map(|(own, source)| (own.clone(), parse(&own, source))).collect();
        circles(&modules, &[])
    };
    assert_eq!(found_with("fn f() { super::a::g(); }"), ["a imports b", "b imports a"]);
    assert_eq!(found_with("/// Like [`crate::a::g`].\nfn f() {}"), [""; 0]);
}
