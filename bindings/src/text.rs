//! See `text` in the readers crate.

use crate::job::{Job, job};
use napi::bindgen_prelude::*;
use napi_derive::napi;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use tksvm_readers::text::{self, Block, Converter, Splitter};

#[napi(object, object_from_js = false)]
pub struct TextOutline {
    /// For each block: start, end, line, width and rows.
    pub blocks: Float64Array,
    pub texts: Vec<String>,
}

#[napi(ts_return_type = "Promise<TextOutline>")]
pub fn scan_text(path: String) -> AsyncTask<Job<TextOutline>> {
    job(move || {
        let outline = text::scan(File::open(path)?)?;
        let fields = |Block { start, end, line, width, rows }| [start, end, line, width as u64, rows as u64];
        let blocks = outline.blocks.into_iter().flat_map(fields).map(|field| field as f64).collect();
        Ok(TextOutline { blocks: Float64Array::new(blocks), texts: outline.texts })
    })
}

#[napi(object, object_from_js = false)]
pub struct TextFault {
    pub line: f64,
    pub column: u32,
    pub cell: String,
}

#[napi(object, object_from_js = false)]
pub struct TextRows {
    pub values: Float64Array,
    pub fault: Option<TextFault>,
}

/// `blocks` holds the start, end and line of some that lie close together. If the text `is_wrapped`, each is one row.
/// `spelled` is a cell and its length.
#[napi(ts_return_type = "Promise<TextRows>")]
pub fn convert_text(
    path: String,
    blocks: Vec<f64>,
    columns: Uint32Array,
    is_wrapped: bool,
    spelled: Option<(u32, u32)>,
) -> AsyncTask<Job<TextRows>> {
    job(move || {
        let (first, mut bytes, mut file) = (blocks[0], Vec::new(), File::open(path)?);
        let length = (blocks[blocks.len() - 2] - first) as u64;
        bytes.try_reserve(length as usize)?;
        file.seek(SeekFrom::Start(first as u64))?;
        file.take(length).read_to_end(&mut bytes)?;
        let mut converter =
            Converter::new(&columns, spelled.map(|(cell, length)| (cell as usize, length as usize)));
        let outcome = blocks.as_chunks().0.iter().try_for_each(|&[start, end, line]| {
            let block = &mut bytes[(start - first) as usize..(end - first) as usize];
            if is_wrapped {
                block.iter_mut().filter(|byte| matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
            }
            converter.convert(block, line as u64)
        });
        let fault = outcome.err().map(|at| TextFault {
            line: at.line as f64,
            column: at.column as u32,
            cell: at.cell,
        });
        Ok(TextRows { values: Float64Array::new(converter.values), fault })
    })
}

#[napi(catch_unwind)]
pub fn cells_of_lines(lines: Vec<String>) -> Vec<Vec<String>> {
    let mut splitter = Splitter::default();
    let cells_of = |line: &String| {
        let mut cells = Vec::new();
        splitter.split(line.as_bytes(), |cell| cells.push(String::from_utf8_lossy(cell).into()));
        cells
    };
    lines.iter().map(cells_of).collect()
}

/// The number in a cell, or NaN.
#[napi(catch_unwind)]
pub fn number_in(cell: String) -> f64 {
    text::number(cell.as_bytes()).unwrap_or(f64::NAN)
}

#[napi(ts_return_type = "Promise<Float64Array>")]
pub fn numbers_in(text: Uint8Array) -> AsyncTask<Job<Float64Array>> {
    job(move || Ok(Float64Array::new(text::numbers(&text))))
}
