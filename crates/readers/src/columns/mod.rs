//! Arrow's two IPC formats, and Parquet. Only the columns that are asked for are decoded.

mod flatten;
mod ipc;

pub use flatten::{Flat, Numbers, flatten, side_by_side};

use arrow_array::RecordBatch;
use arrow_schema::{DataType, SchemaRef};
pub use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
pub type Batches = Box<dyn Iterator<Item = Result<RecordBatch>> + Send>;

enum Layout {
    Ipc(ipc::Messages),
    Parquet(ArrowReaderMetadata),
}

/// What is known of a file without its numbers.
pub struct Table {
    pub schema: SchemaRef,
    pub rows: usize,
    layout: Layout,
}

impl Table {
    pub fn new(file: &Bytes) -> Result<Self> {
        if file.starts_with(b"PAR1") {
            let metadata = ArrowReaderMetadata::load(file, Default::default())?;
            let rows = usize::try_from(metadata.metadata().file_metadata().num_rows())?;
            return Ok(Self { schema: metadata.schema().clone(), rows, layout: Layout::Parquet(metadata) });
        }
        let (schema, messages) = ipc::Messages::new(file)?;
        Ok(Self { schema, rows: messages.rows(), layout: Layout::Ipc(messages) })
    }

    /// The rows from `first` on, in batches of at most `most`. The `columns` are ascending.
    pub fn batches(&self, file: Bytes, columns: Vec<usize>, first: usize, most: usize) -> Result<Batches> {
        match &self.layout {
            Layout::Ipc(messages) => Ok(messages.batches(file, self.schema.clone(), columns, first, most)),
            Layout::Parquet(metadata) => {
                let mask = ProjectionMask::roots(metadata.parquet_schema(), columns);
                let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata.clone());
                let reader =
                    builder.with_projection(mask).with_offset(first).with_batch_size(most).build()?;
                Ok(Box::new(reader.map(|batch| Ok(batch?))))
            }
        }
    }
}

/// The type of a column's numbers, and its dimensions, with nothing for that of a list of any length.
pub fn numbers_in(kind: &DataType) -> Option<(String, Vec<Option<usize>>)> {
    let within = |size: Option<usize>, inner: &DataType| {
        numbers_in(inner).map(|(name, shape)| (name, [vec![size], shape].concat()))
    };
    match kind {
        DataType::FixedSizeList(item, size) => within(usize::try_from(*size).ok(), item.data_type()),
        DataType::List(item) | DataType::LargeList(item) => within(None, item.data_type()),
        DataType::Struct(fields) if fields.iter().all(|field| field.data_type().is_numeric()) => {
            within(Some(fields.len()), fields.first()?.data_type())
        }
        DataType::Dictionary(_, values) => numbers_in(values),
        _ => (kind.is_integer() || kind.is_floating() || *kind == DataType::Boolean)
            .then(|| (kind.to_string().to_lowercase(), Vec::new())),
    }
}
