//! What git can leave in place of a file's contents, which every reader should name rather than stumble over.

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
/// The specification of LFS promises that a pointer is shorter.
const LFS_POINTER_BYTES: usize = 1024;

/// If `bytes` are a Git LFS pointer, a sentence that says so and what to do.
pub fn explain_lfs_pointer(bytes: &[u8]) -> Option<&'static str> {
    if bytes.len() >= LFS_POINTER_BYTES || memchr::memmem::find(bytes, LFS_POINTER).is_none() {
        return None;
    }
    // Both sides of an LFS file were changed, and git merged the two pointers as text.
    if find_conflict_marker(bytes).is_some() {
        return Some("this is a Git LFS pointer with conflict markers left by a merge; check out one side of the file");
    }
    let is_pointer = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).starts_with(LFS_POINTER);
    is_pointer.then_some("this is a Git LFS pointer and not the file itself; run `git lfs pull`")
}

/// The offset of the first line that is a conflict marker, and a sentence that says so. Ask only once the text has
/// been refused, since a comment may hold such a line.
pub fn find_conflict_marker(text: &[u8]) -> Option<(usize, &'static str)> {
    const MARKERS: [&[u8]; 4] = [b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>"];
    let mut line_starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text).map(|end| end + 1));
    let start = line_starts.find(|&start| MARKERS.iter().any(|marker| text[start..].starts_with(marker)))?;
    Some((start, CONFLICT_MARKER))
}

pub(super) const CONFLICT_MARKER: &str = "this is a conflict marker left by a merge; resolve the conflict first";
