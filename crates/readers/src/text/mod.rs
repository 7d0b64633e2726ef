//! Tables as text. A scan finds the rows without converting them, so that any stretch can be converted later.

mod cells;
mod number;

pub use cells::Splitter;
pub use number::number;

use number::{is_signs, letter_value, looks_like_number};
use std::collections::HashMap;
use std::io::{self, Read};

/// A block ends after this many bytes.
const BLOCK: usize = 1 << 19;
/// A file with this many lines before its first row is no table.
const LONGEST_HEADING: usize = 10_000;

/// Rows of numbers that follow each other and have one width, or else one line of words.
pub struct Block {
    pub start: u64,
    pub end: u64,
    /// The number of its first line, from 1.
    pub line: u64,
    /// The cells of a row, or 0 for words.
    pub width: usize,
    /// For words, their place among the `texts`.
    pub rows: usize,
}

#[derive(Default)]
pub struct Outline {
    /// The first row of numbers is a block of its own, since it may be a header.
    pub blocks: Vec<Block>,
    pub texts: Vec<String>,
}

/// Each line, with the place of its first byte.
fn lines(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (next, bytes.get(next..).filter(|rest| !rest.is_empty())?);
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        next += length + if rest[length..].starts_with(b"\r\n") { 2 } else { 1 };
        Some((start, rest[..length].strip_prefix("\u{feff}".as_bytes()).unwrap_or(&rest[..length])))
    })
}

enum Kind {
    Blank,
    Words,
    Row(usize),
}

/// A line is a row if most of its cells are numbers, unless they just count the columns beside a name.
fn kind_of(splitter: &mut Splitter, line: &[u8]) -> Kind {
    if cells::is_comment(line) {
        return Kind::Words;
    }
    let (mut width, mut is_plain) = (0, true);
    splitter.split(line, |cell| {
        is_plain &= if width == 0 { number(cell).is_some() } else { looks_like_number(cell) };
        width += 1;
    });
    if is_plain {
        return if width == 0 { Kind::Blank } else { Kind::Row(width) };
    }
    let (mut filled, mut numbers, mut has_signs, mut is_counting) = (0, 0, false, true);
    splitter.split(line, |cell| {
        filled += usize::from(!cell.is_empty());
        has_signs |= is_signs(cell);
        if let Some(value) = number(cell) {
            is_counting &= value == numbers as f64 && cell[0].is_ascii_digit();
            numbers += 1;
        }
    });
    let is_header = is_counting && numbers < width && (numbers > 2 || filled < width);
    if 2 * (numbers + usize::from(has_signs)) > filled && !is_header { Kind::Row(width) } else { Kind::Words }
}

pub fn scan(mut source: impl Read) -> io::Result<Outline> {
    let (mut outline, mut splitter) = (Outline::default(), Splitter::default());
    let mut places = HashMap::<Vec<u8>, usize>::new();
    let (mut buffer, mut offset, mut line, mut rows) = (Vec::new(), 0, 0, 0);
    while rows > 0 || outline.blocks.len() < LONGEST_HEADING {
        let wanted = BLOCK.max(buffer.len());
        let is_last = source.by_ref().take(wanted as u64).read_to_end(&mut buffer)? < wanted;
        // A final \r may be half of a line's end.
        let settled = buffer.strip_suffix(b"\r").unwrap_or(&buffer);
        let whole =
            if is_last { buffer.len() } else { memchr::memrchr2(b'\n', b'\r', settled).map_or(0, |k| k + 1) };
        let mut found = lines(&buffer[..whole]).peekable();
        while let Some((start, text)) = found.next() {
            let (start, end) =
                (offset + start as u64, offset + found.peek().map_or(whole, |next| next.0) as u64);
            line += 1;
            match kind_of(&mut splitter, text) {
                Kind::Blank => {}
                Kind::Words => {
                    let place = *places.entry(text.to_vec()).or_insert_with(|| {
                        outline.texts.push(String::from_utf8_lossy(text).into_owned());
                        outline.texts.len() - 1
                    });
                    outline.blocks.push(Block { start, end, line, width: 0, rows: place });
                }
                Kind::Row(width) => {
                    rows += 1;
                    match outline.blocks.last_mut() {
                        Some(last) if last.width == width && rows > 2 && end - last.start < BLOCK as u64 => {
                            (last.end, last.rows) = (end, last.rows + 1);
                        }
                        _ => outline.blocks.push(Block { start, end, line, width, rows: 1 }),
                    }
                }
            }
        }
        drop(found);
        if is_last {
            break;
        }
        buffer.drain(..whole);
        offset += whole as u64;
    }
    Ok(outline)
}

/// A cell that holds no finite number. Its column counts from 1.
pub struct Fault {
    pub line: u64,
    pub column: usize,
    pub cell: String,
}

/// Converts some columns of rows.
pub struct Converter {
    /// For each column of the file, its place in a converted row.
    places: Vec<Option<usize>>,
    width: usize,
    /// The cell that spells a column with each of its letters, as 0110 does, and how many.
    spelled: Option<(usize, usize)>,
    splitter: Splitter,
    pub values: Vec<f64>,
}

impl Converter {
    /// No column may be wanted twice.
    pub fn new(columns: &[u32], spelled: Option<(usize, usize)>) -> Self {
        let mut places = vec![None; columns.iter().max().map_or(0, |&last| last as usize + 1)];
        for (place, &column) in columns.iter().enumerate() {
            places[column as usize] = Some(place);
        }
        Self { places, width: columns.len(), spelled, splitter: Splitter::default(), values: Vec::new() }
    }

    /// Appends the rows of a block, which begins at `first_line`.
    pub fn convert(&mut self, block: &[u8], first_line: u64) -> Result<(), Fault> {
        let Self { places, width, spelled, splitter, values } = self;
        for ((_, text), line) in lines(block).zip(first_line..) {
            let start = values.len();
            values.resize(start + *width, f64::NAN);
            let (row, mut fault, mut index, mut column) = (&mut values[start..], None, 0, 0);
            splitter.split(text, |cell| {
                let letters = spelled.filter(|&(at, _)| at == index).map(|(_, letters)| letters);
                for k in 0..letters.unwrap_or(1) {
                    if let Some(&Some(place)) = places.get(column + k) {
                        let value = match letters {
                            None => number(cell),
                            Some(letters) => (cell.len() == letters).then(|| letter_value(cell[k])).flatten(),
                        };
                        row[place] = value.unwrap_or(f64::NAN);
                        if !row[place].is_finite() && fault.is_none() {
                            fault = Some(Fault {
                                line,
                                column: index + 1,
                                cell: String::from_utf8_lossy(cell).into(),
                            });
                        }
                    }
                }
                (index, column) = (index + 1, column + letters.unwrap_or(1));
            });
            fault.map_or(Ok(()), Err)?;
            if index == 0 {
                values.truncate(start);
            }
        }
        Ok(())
    }
}

/// All numbers of a text, however they are spread over its lines. Anything else is NaN.
pub fn numbers(text: &[u8]) -> Vec<f64> {
    let (mut values, mut splitter) = (Vec::new(), Splitter::default());
    for (_, line) in lines(text).filter(|(_, line)| !cells::is_comment(line)) {
        splitter.split(line, |cell| values.push(number(cell).unwrap_or(f64::NAN)));
    }
    values
}
