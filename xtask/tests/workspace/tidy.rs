//! House rules that no lint holds.

use std::path::Path;

use crate::{files, read, root};

/// The anchor that GitHub gives a Markdown heading.
fn anchor(heading: &str) -> String {
    let kept = |character: &char| character.is_alphanumeric() || " -_".contains(*character);
    heading.trim_start_matches('#').trim().to_lowercase().chars().filter(kept).collect::<String>().replace(' ', "-")
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, section) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let is_section = |line: &str| line.starts_with('#') && anchor(line) == section;
    target.exists() && (section.is_empty() || read(&target).lines().any(is_section))
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let (mut links, mut broken) = (0, Vec::new());
    for page in files(root(), "md") {
        let text = read(&page);
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in targets.filter(|link| !link.contains("://")) {
            links += 1;
            if !leads_somewhere(&page, link) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(links > 5 && broken.is_empty(), "{broken:#?}");
}

#[test]
fn no_work_is_left_unfinished_and_no_test_is_switched_off() {
    let sources = files(root(), "rs");
    assert!(sources.len() > 100);
    for source in sources.iter().filter(|source| !source.ends_with(file!())) {
        let text = read(source);
        for mark in ["TODO", "FIXME", "todo!(", "unimplemented!(", "dbg!(", "#[ignore", "allow(dead_code"] {
            assert!(!text.contains(mark), "{} has {mark}", source.display());
        }
    }
}
