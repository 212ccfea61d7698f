//! Each crate is whole once it is packaged, and explains itself.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::{cargo, files, folder, name, published, read, root};

/// The files that the code in `source` includes by a literal path. Its unit tests may read the checkout.
fn includes(source: &Path) -> Vec<PathBuf> {
    let text = read(source);
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let calls = ["include_bytes!(", "include_str!(", "include!(", "#[path ="].map(|call| code.split(call).skip(1));
    let literals =
        calls.into_iter().flatten().filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next());
    literals.map(|literal| source.with_file_name(literal).canonicalize().unwrap()).collect()
}

#[test]
fn each_package_holds_its_licences_its_readme_and_every_file_that_it_includes() {
    let mut included = 0;
    for package in published() {
        let (name, folder) = (name(&package), folder(&package).canonicalize().unwrap());
        let list = cargo(&["package", "--list", "--allow-dirty", "--package", name]);
        let packed: BTreeSet<PathBuf> = list.lines().map(|line| folder.join(line)).collect();

        let sources = files(&folder.join("src"), "rs");
        let embedded = sources.iter().flat_map(|source| includes(source)).chain(files(&folder, "spv"));
        let papers = ["README.md", "LICENSE-MIT", "LICENSE-APACHE"].map(|paper| folder.join(paper));
        for needed in embedded.inspect(|_| included += 1).chain(papers).chain(sources.clone()) {
            assert!(packed.contains(&needed), "the package {name} lacks {}", needed.display());
        }
        for licence in ["LICENSE-MIT", "LICENSE-APACHE"] {
            assert!(read(folder.join(licence)) == read(root().join(licence)), "{name} has another {licence}");
        }
    }
    assert!(included > 20, "the shaders and fonts were not found");
}

#[test]
fn each_package_has_the_metadata_that_a_registry_wants() {
    for package in published() {
        for field in ["description", "license", "readme", "rust_version"] {
            assert!(package[field].is_string(), "{} has no {field}", name(&package));
        }
        for field in ["keywords", "categories"] {
            let count = package[field].as_array().unwrap().len();
            assert!((1..=5).contains(&count), "{} has {count} {field}", name(&package));
        }
        for dependency in package["dependencies"].as_array().unwrap() {
            assert!(dependency["req"] != "*", "{} gives no version for {}", name(&package), name(dependency));
        }
    }
}

#[test]
fn each_crates_docs_open_with_an_example_that_is_run() {
    for package in published() {
        let library = read(folder(&package).join("src/lib.rs"));
        let first_block = library.lines().take(20).find(|line| line.starts_with("//! ```"));
        assert_eq!(first_block, Some("//! ```"), "in {}", name(&package));
    }
}
