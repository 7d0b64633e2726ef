//! Cuts a line into cells. Each line shows its own separator, so a title does not mislead.

use crate::text::number::is_bare_exponent;
use csv_core::{Reader, ReaderBuilder};
use memchr::{memchr, memchr_iter};

/// A spreadsheet's error is a faulty value, and no comment.
const ERRORS: [&str; 7] = ["#DIV/0", "#N/A", "#NUM!", "#VALUE!", "#REF!", "#NAME?", "#NULL!"];

pub fn is_comment(line: &[u8]) -> bool {
    match line.trim_ascii_start() {
        text @ [b'#', ..] => !ERRORS.iter().any(|error| text.starts_with(error.as_bytes())),
        [b'%' | b'!', ..] | [b'/', b'/', ..] => true,
        _ => false,
    }
}

/// Beside semicolons, tabs or spaces, a comma between digits is a decimal comma.
fn separator_of(line: &[u8]) -> u8 {
    let has = |byte: u8| memchr(byte, line).is_some();
    let is_spaced = || {
        memchr_iter(b' ', line.trim_ascii()).any(|k| {
            let text = line.trim_ascii();
            text[k - 1].is_ascii_digit()
                && matches!(text[k..].trim_ascii_start(), [b'0'..=b'9' | b'-' | b'+' | b'.', ..])
        })
    };
    let is_listed = || memchr_iter(b',', line).any(|k| line.get(k + 1).is_some_and(u8::is_ascii_whitespace));
    match (has(b';'), has(b'\t'), has(b',')) {
        (true, _, _) => b';',
        (_, _, true) if is_listed() => b',',
        (_, true, _) if !is_spaced() => b'\t',
        (_, false, true) if has(b'.') || !is_spaced() => b',',
        _ => b' ',
    }
}

/// Where a sign begins the next number, because Fortran's fields left no space for a blank.
#[inline]
fn touching(word: &[u8]) -> Option<usize> {
    let is_signed = |k: &usize| matches!(word[*k], b'-' | b'+') && word[k - 1].is_ascii_digit();
    let sign = (1..word.len()).filter(is_signed).find(|&k| !is_bare_exponent(word, k))?;
    // A date has several digits and no point.
    (word[..sign].contains(&b'.') || matches!(word[..sign], [_] | [b'-' | b'+', _])).then_some(sign)
}

#[derive(Default)]
pub struct Splitter {
    readers: Vec<(u8, Reader)>,
    unquoted: Vec<u8>,
    ends: Vec<usize>,
}

impl Splitter {
    /// Passes on each cell, trimmed. Empty cells at the end are left out, and so is a comment there.
    #[inline]
    pub fn split(&mut self, line: &[u8], mut each: impl FnMut(&[u8])) {
        let is_remark = |&k: &usize| k > 0 && line[k - 1] == b' ' && is_comment(&line[k..]);
        let is_quoted = memchr(b'"', line).is_some();
        let line =
            &line[..memchr_iter(b'#', line).find(is_remark).filter(|_| !is_quoted).unwrap_or(line.len())];
        let separator = if is_quoted {
            separator_of(&line.split(|&byte| byte == b'"').step_by(2).collect::<Vec<_>>().join(&b'0'))
        } else {
            separator_of(line)
        };
        if separator == b' ' && !is_quoted {
            for mut word in line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
                while let Some(sign) = touching(word) {
                    each(&word[..sign]);
                    word = &word[sign..];
                }
                each(word);
            }
            return;
        }
        let count = self.unquote(line, separator);
        let cell = |k: usize| {
            let cell = self.unquoted[if k == 0 { 0 } else { self.ends[k - 1] }..self.ends[k]].trim_ascii();
            // A quote after a blank is none to a CSV reader.
            if let [b'"', inner @ .., b'"'] = cell { inner.trim_ascii() } else { cell }
        };
        let filled = (0..count).rfind(|&k| !cell(k).is_empty()).map_or(0, |last| last + 1);
        (0..filled).map(cell).filter(|cell| separator != b' ' || !cell.is_empty()).for_each(each);
    }

    /// Fills `unquoted` and `ends`, and returns the number of cells.
    fn unquote(&mut self, line: &[u8], separator: u8) -> usize {
        let place = self.readers.iter().position(|(own, _)| *own == separator).unwrap_or_else(|| {
            self.readers.push((separator, ReaderBuilder::new().delimiter(separator).build()));
            self.readers.len() - 1
        });
        let reader = &mut self.readers[place].1;
        reader.reset();
        if self.ends.len() <= line.len() {
            self.unquoted.resize(line.len() + 1, 0);
            self.ends.resize(line.len() + 1, 0);
        }
        let (_, _, written, ended) = reader.read_record(line, &mut self.unquoted, &mut self.ends);
        // No more input ends the record.
        ended + reader.read_record(&[], &mut self.unquoted[written..], &mut self.ends[ended..]).3
    }
}
