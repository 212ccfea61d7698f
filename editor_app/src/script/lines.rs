//! Splits a script into lines, however it was saved, and reads each as soon as it has arrived.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use serde_json::Value;

/// Room for a million UUIDs in one line, several times over.
const MAX_LINE_BYTES: u64 = 256 << 20;

/// A line's text, or why it has none.
type ScriptLine = Result<String, String>;

/// The lines that are not blank. UTF-16, which Windows PowerShell writes, is read whole.
pub(super) fn read<'a>(mut input: impl BufRead + 'a) -> io::Result<impl Iterator<Item = io::Result<ScriptLine>> + 'a> {
    let input: Box<dyn Read> = match maquette_interchange::utf16_of(input.fill_buf()?) {
        None => Box::new(input),
        Some(encoding) => {
            let mut bytes = Vec::new();
            input.read_to_end(&mut bytes)?;
            let (text, _) = encoding.decode_with_bom_removal(&bytes);
            Box::new(Cursor::new(text.into_owned()))
        }
    };
    let mut input = BufReader::new(WithLineFeeds(input));
    let lines = std::iter::from_fn(move || next_line(&mut input).transpose());
    Ok(lines.filter(|line| !matches!(line, Ok(Ok(text)) if text.is_empty())))
}

/// Turns each CR into a LF, so that a line may end in either. CRLF then leaves a blank line, which is skipped.
struct WithLineFeeds<R>(R);

impl<R: Read> Read for WithLineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        for byte in &mut buffer[..length] {
            if *byte == b'\r' {
                *byte = b'\n';
            }
        }
        Ok(length)
    }
}

fn next_line(input: &mut dyn BufRead) -> io::Result<Option<ScriptLine>> {
    let mut bytes = Vec::new();
    let length = input.take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)?;
    if length as u64 == MAX_LINE_BYTES && !bytes.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Some(Err(format!("the line is longer than {} MiB", MAX_LINE_BYTES >> 20))));
    }
    let text = std::str::from_utf8(&bytes).map_err(|_| "the line is not UTF-8; save the script as UTF-8".to_owned());
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}');
    Ok((length > 0).then(|| text.map(|text| text.trim_matches(is_padding).to_owned())))
}

pub(super) fn parse(line: &str) -> Result<Value, String> {
    serde_json::from_str(line).map_err(|error| {
        let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
        let hint = match rest {
            _ if error.is_eof() => "; each request must be an object that is whole on one line",
            _ if rest.starts_with("NaN") || rest.starts_with("Infinity") => "; numbers must be finite",
            _ => "",
        };
        format!("the line is not JSON: {}{hint}", error.to_string().replace("line 1 column", "column"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_of(bytes: &[u8]) -> Vec<ScriptLine> {
        read(bytes).unwrap().map(Result::unwrap).collect()
    }

    #[test]
    fn any_encoding_line_ending_and_padding_gives_the_same_lines() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let lines: Vec<_> = (0..rng.usize(1..5))
                .map(|_| format!("{{\"name\": \"{}\"}}", ["Tür", "扉", "🚪"][rng.usize(..3)]))
                .collect();
            let (mark, ending) = (["", "\u{feff}"][rng.usize(..2)], ["\n", "\r\n", "\r", " \n\n\t"][rng.usize(..4)]);
            let text = format!("{mark}{}{}", lines.join(ending), ["", ending][rng.usize(..2)]);
            let bytes = match rng.u8(..3) {
                0 => text.into_bytes(),
                1 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                _ => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            };
            assert_eq!(lines_of(&bytes), lines.into_iter().map(Ok).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_line_in_another_encoding_fails_alone() {
        let lines = lines_of(b"{\"name\": \"T\xfcr\"}\n{}");
        assert!(lines[0].as_ref().unwrap_err().contains("UTF-8") && lines[1] == Ok("{}".into()));
    }
}
