//! See `columns` in the readers crate.

use crate::job::{Job, job};
use crate::workers::writable;
use memmap2::Mmap;
use napi::bindgen_prelude::*;
use napi_derive::napi;
use std::collections::HashMap;
use std::fs::File;
use std::sync::{Arc, Mutex};
use tksvm_readers::columns::{self, Batches, Bytes, Flat, Numbers, Table, flatten, numbers_in, side_by_side};

/// A mapped file costs nothing for the columns that are not read.
#[derive(Clone)]
struct Mapped(Arc<Mmap>);

impl AsRef<[u8]> for Mapped {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Mapped {
    fn open(path: &str) -> std::io::Result<Self> {
        // SAFETY: the mapping is only read, and no program writes a file while it is an input.
        Ok(Self(Arc::new(unsafe { Mmap::map(&File::open(path)?) }?)))
    }

    /// Pages that were read would count as the process's memory until the end.
    fn release_pages(&self) {
        // SAFETY: nothing was written, so a page that is needed again comes back as it was.
        #[cfg(unix)]
        let _ = unsafe { self.0.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
    }
}

#[napi(object, object_from_js = false)]
pub struct ColumnInfo {
    pub name: String,
    /// Absent if the column holds no numbers.
    pub r#type: Option<String>,
    /// Of one row, with null for a list of any length.
    pub shape: Vec<Option<u32>>,
    pub metadata: HashMap<String, String>,
}

#[napi(object, object_from_js = false)]
pub struct ColumnPiece {
    pub shape: Vec<u32>,
    pub values: Either3<Float32Array, Float64Array, Uint32Array>,
}

impl ColumnPiece {
    /// Single precision goes into the start of `spare` if it fits, which saves the faults of fresh pages.
    fn new(Flat { shape, numbers }: Flat, spare: &mut Option<Float32Array>) -> Self {
        let values = match numbers {
            Numbers::Single(values) => Either3::A(match spare.take_if(|spare| spare.len() >= values.len()) {
                Some(mut spare) => {
                    writable(&mut spare)[..values.len()].copy_from_slice(&values);
                    spare
                }
                None => values.to_vec().into(),
            }),
            Numbers::Double(values) => Either3::B(values.into()),
            Numbers::Whole(values) => Either3::C(values.into()),
        };
        Self { shape: shape.iter().map(|&size| size as u32).collect(), values }
    }
}

/// Some rows, or what is wrong with them.
#[napi(object, object_from_js = false)]
pub struct TablePiece {
    pub rows: u32,
    pub columns: Vec<ColumnPiece>,
    pub fault: Option<String>,
}

/// An Arrow or Parquet file. It is open only while a cursor is.
#[napi]
pub struct ColumnFile {
    path: String,
    table: Table,
}

#[napi(ts_return_type = "Promise<ColumnFile>")]
pub fn open_columns(path: String) -> AsyncTask<Job<ColumnFile>> {
    job(move || Ok(ColumnFile { table: Table::new(&Bytes::from_owner(Mapped::open(&path)?))?, path }))
}

#[napi]
impl ColumnFile {
    #[napi(getter)]
    pub fn rows(&self) -> f64 {
        self.table.rows as f64
    }

    #[napi]
    pub fn metadata(&self) -> HashMap<String, String> {
        self.table.schema.metadata().iter().map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    #[napi]
    pub fn columns(&self) -> Vec<ColumnInfo> {
        let fields = self.table.schema.fields().iter();
        fields
            .map(|field| {
                let (kind, shape) = numbers_in(field.data_type()).unzip();
                ColumnInfo {
                    name: field.name().clone(),
                    r#type: kind,
                    shape: shape.into_iter().flatten().map(|size| size.map(|size| size as u32)).collect(),
                    metadata: field
                        .metadata()
                        .iter()
                        .map(|(key, value)| (key.clone(), value.clone()))
                        .collect(),
                }
            })
            .collect()
    }

    /// Reads from the row `first`, at most `most` rows at a time. If `is_joined`, the columns come as one, row by row.
    #[napi(catch_unwind)]
    pub fn cursor(&self, columns: Vec<u32>, first: f64, most: u32, is_joined: bool) -> Result<Cursor> {
        let mut ascending: Vec<_> = columns.iter().map(|&column| column as usize).collect();
        ascending.sort_unstable();
        ascending.dedup();
        let order =
            columns.iter().map(|&column| ascending.partition_point(|&k| k < column as usize)).collect();
        let file = Mapped::open(&self.path)?;
        let batches =
            self.table.batches(Bytes::from_owner(file.clone()), ascending, first as usize, most as usize);
        let batches = batches.map_err(|error| Error::from_reason(error.to_string()))?;
        Ok(Cursor(Arc::new(Mutex::new(Some(Reading { file, batches, order, is_joined })))))
    }
}

struct Reading {
    file: Mapped,
    batches: Batches,
    /// The place in a batch of each column that was asked for.
    order: Vec<usize>,
    is_joined: bool,
}

impl Reading {
    fn next(&mut self, mut spare: Option<Float32Array>) -> columns::Result<Option<TablePiece>> {
        let Some(batch) = self.batches.next().transpose()? else { return Ok(None) };
        let chosen: Vec<_> = self.order.iter().map(|&place| batch.column(place).clone()).collect();
        let flat: std::result::Result<Vec<_>, _> = if self.is_joined {
            side_by_side(&chosen).map(|flat| vec![flat])
        } else {
            chosen.iter().map(|column| flatten(column)).collect()
        };
        let fault = flat.as_ref().err().map(|fault| fault.to_string());
        let columns = flat.into_iter().flatten().map(|flat| ColumnPiece::new(flat, &mut spare)).collect();
        self.file.release_pages();
        Ok(Some(TablePiece { rows: batch.num_rows() as u32, columns, fault }))
    }
}

#[napi]
pub struct Cursor(Arc<Mutex<Option<Reading>>>);

#[napi]
impl Cursor {
    #[napi(ts_return_type = "Promise<TablePiece | null>")]
    pub fn next(&self, spare: Option<Float32Array>) -> AsyncTask<Job<Option<TablePiece>>> {
        let reading = self.0.clone();
        job(move || {
            reading
                .lock()
                .map_err(|_| "an earlier read failed")?
                .as_mut()
                .map_or(Ok(None), |own| own.next(spare))
        })
    }

    /// The file is closed once the last read has ended.
    #[napi]
    pub fn close(&mut self) {
        self.0 = Arc::default();
    }
}
