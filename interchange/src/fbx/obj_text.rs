//! What we read in an OBJ's text ourselves: which lists of materials it names, and where it is broken.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::file_search::FileSearch;
use super::text::plain_text;
use crate::Reading;
use crate::error::{Flaw, Read, refuse};
use crate::input::read_binary;
use crate::limits::DecodeBudget;

/// What the numbers of a face's corner, as in `4/2/7`, count.
const CORNER_LISTS: [(&str, &str); 3] = [("v", "vertex"), ("vt", "texture coordinate"), ("vn", "normal")];
/// A file that is not text shows it within this many bytes.
const SNIFFED_BYTES: usize = 256;
/// Each is searched for, and real files name one or two.
const MOST_LISTS: usize = 1000;

/// Refuses what is not text, and what stops within a line. An OBJ has no end mark, so a cut between lines can't be seen.
pub fn require_whole(text: &[u8]) -> Read<()> {
    let text = &text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    if text[..text.len().min(SNIFFED_BYTES)].contains(&0) {
        refuse!("it is not text, so it is not an OBJ model");
    }
    let unfinished = String::from_utf8_lossy(text.rsplit(|&byte| byte == b'\n').next().unwrap_or_default());
    let words = Vec::from_iter(words_of(&unfinished));
    let numbers_in = |corner: &str| corner.split('/').filter(|number| !number.is_empty()).count();
    let is_cut = match words.as_slice() {
        ["f", first, _, .., last] => numbers_in(last) < numbers_in(first),
        // No face can use a vertex that comes last.
        ["f" | "v" | "vt" | "vn", ..] => true,
        _ => false,
    };
    if is_cut {
        refuse!("the file is cut short: it ends in `{:.60}`", unfinished.trim());
    }
    Ok(())
}

fn words_of(line: &str) -> impl Iterator<Item = &str> {
    line.split_ascii_whitespace().take_while(|word| !word.starts_with('#'))
}

/// The text of all the lists of materials, end to end. One that can't be read is a warning.
pub fn read_materials(
    text: &[u8],
    reading: &Reading,
    search: &mut FileSearch,
    budget: &DecodeBudget,
    warnings: &mut Vec<String>,
) -> Read<Vec<u8>> {
    let mut materials = Vec::new();
    for path in material_lists(text, reading.path(), search)? {
        reading.watch(&path);
        let bytes = read_binary(&path).map_err(Flaw::new);
        match bytes.and_then(|bytes| Ok(plain_text(&bytes)?.into_owned())) {
            Ok(list) => {
                budget.earn(list.len());
                budget.spend(list.len(), 1)?;
                warnings.extend(first_bad_factor(&list).map(|fault| format!("{}: {fault}", path.display())));
                materials.extend(list);
                materials.push(b'\n');
                // A list names its images from its own folder.
                search.look_first_beside(&path);
            }
            Err(flaw) => warnings.push(format!("its materials are plain grey: {}", flaw.in_file(&path))),
        }
    }
    Ok(materials)
}

fn material_lists(text: &[u8], model: &Path, search: &FileSearch) -> Read<BTreeSet<PathBuf>> {
    let mut lines = BTreeSet::new();
    for start in memmem::find_iter(text, b"mtllib") {
        let before = text[..start].iter().rfind(|byte| !b" \t".contains(byte));
        if matches!(before, None | Some(b'\n')) {
            let rest = text[start + "mtllib".len()..].split(|&byte| byte == b'\n').next().unwrap_or_default();
            lines.insert(String::from_utf8_lossy(rest.trim_ascii()));
        }
    }
    // A line is several names, or one with spaces in it.
    let mut names = Vec::new();
    for line in &lines {
        let is_several = words_of(line).all(|word| word.to_ascii_lowercase().ends_with(".mtl"));
        if is_several { names.extend(words_of(line)) } else { names.push(line.as_ref()) }
    }
    if names.len() > MOST_LISTS {
        refuse!("it names more than the limit of {MOST_LISTS} lists of materials");
    }

    // Renaming a model and its list leaves the old name in the model.
    let namesake = model.with_extension("mtl");
    let namesake = search.find(&[&namesake.file_name().unwrap_or_default().to_string_lossy()]).ok();
    let mut lists = BTreeSet::new();
    for name in names {
        lists.insert(search.find(&[name]).unwrap_or_else(|expected| namesake.clone().unwrap_or(expected)));
    }
    if lists.is_empty() && memmem::find(text, b"usemtl").is_some() {
        lists.extend(namesake);
    }
    Ok(lists)
}

/// Finds the fault in a text that could not be parsed.
pub fn first_bad_line(text: &[u8]) -> Option<Flaw> {
    let text = String::from_utf8_lossy(text);
    let counts = CORNER_LISTS.map(|(key, _)| text.lines().filter(|line| words_of(line).next() == Some(key)).count());
    for (index, line) in text.lines().enumerate() {
        // A backslash carries a line on to the next.
        if line.trim_end().ends_with('\\') {
            continue;
        }
        let cause = match Vec::from_iter(words_of(line)).as_slice() {
            ["v" | "vn", numbers @ ..] => fault_in_numbers(numbers, 3),
            ["vt", numbers @ ..] => fault_in_numbers(numbers, 2),
            ["f" | "l" | "p", corners @ ..] => corners.iter().find_map(|corner| fault_in_corner(corner, counts)),
            _ => None,
        };
        if let Some(cause) = cause {
            // It quotes the file, and may be shown in a terminal.
            let cause = cause.replace(char::is_control, "?");
            return Some(Flaw::Content { place: format!("line {}", index + 1), cause });
        }
    }
    None
}

/// The library takes a number in a list of materials as far as it can, so `0,5` would quietly be 0.
fn first_bad_factor(list: &[u8]) -> Option<String> {
    for (index, line) in String::from_utf8_lossy(list).lines().enumerate() {
        let cause = match Vec::from_iter(words_of(line)).as_slice() {
            [_, "spectral" | "xyz" | "-halo", ..] => None,
            ["Kd" | "Ke" | "Ks" | "Ns" | "d" | "Tr" | "Pr" | "Pm", numbers @ ..] => fault_in_numbers(numbers, 1),
            _ => None,
        };
        if let Some(cause) = cause {
            return Some(format!("line {}: {}", index + 1, cause.replace(char::is_control, "?")));
        }
    }
    None
}

fn fault_in_numbers(numbers: &[&str], needed: usize) -> Option<String> {
    if let Some(word) = numbers.iter().find(|word| word.parse::<f64>().is_err()) {
        let hint = if word.contains(',') { "; numbers have a decimal point, and spaces between them" } else { "" };
        return Some(format!("`{word:.40}` is not a number{hint}"));
    }
    (numbers.len() < needed).then(|| format!("it has {} numbers, and needs {needed}", numbers.len()))
}

fn fault_in_corner(corner: &str, counts: [usize; 3]) -> Option<String> {
    for ((word, count), (_, what)) in corner.split('/').zip(counts).zip(CORNER_LISTS) {
        match word.parse::<i64>() {
            // They count from 1, or backwards from -1.
            Ok(number) if (1..=count as u64).contains(&number.unsigned_abs()) => {}
            Ok(number) => return Some(format!("it uses {what} {number}, but the file has {count}")),
            Err(_) if word.is_empty() => {}
            Err(_) => return Some(format!("`{word:.40}` is not the number of a {what}")),
        }
    }
    None
}
