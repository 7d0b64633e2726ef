//! Finds the messages of an Arrow file or stream, so that either can be read from any row.

use super::{Batches, Bytes, Result};
use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{FileDecoder, read_footer_length};
use arrow_ipc::{Block, MetadataVersion, root_as_footer, root_as_message};
use arrow_schema::SchemaRef;
use std::sync::Arc;

const CUT: &str = "a message runs past the end";

/// In the order in which they apply, each with its rows, or with nothing if it is a dictionary.
pub struct Messages(Arc<[(Block, Option<usize>)]>);

/// The metadata of the message at `offset`, and where its body begins. A stream may end with or without a marker.
fn message_at(file: &[u8], offset: usize) -> Result<Option<(arrow_ipc::Message<'_>, usize)>> {
    let rest = file.get(offset..).ok_or(CUT)?;
    let rest = rest.strip_prefix(&[0xff; 4]).unwrap_or(rest);
    if offset == file.len() || rest.starts_with(&[0; 4]) {
        return Ok(None);
    }
    let (length, rest) = rest.split_first_chunk().ok_or(CUT)?;
    let (metadata, body) = rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or(CUT)?;
    let message = root_as_message(metadata).map_err(|error| error.to_string())?;
    body.get(..usize::try_from(message.bodyLength())?).ok_or(CUT)?;
    Ok(Some((message, file.len() - body.len())))
}

impl Messages {
    pub fn new(file: &[u8]) -> Result<(SchemaRef, Self)> {
        let mut found = Vec::new();
        // Returns where the next message begins.
        let mut add = |offset: usize| -> Result<Option<usize>> {
            let Some((message, body)) = message_at(file, offset)? else { return Ok(None) };
            let rows =
                message.header_as_record_batch().map(|batch| u32::try_from(batch.length())).transpose()?;
            let block = Block::new(offset as i64, i32::try_from(body - offset)?, message.bodyLength());
            found.push((block, rows.map(|rows| rows as usize)));
            Ok(Some(body + message.bodyLength() as usize))
        };
        let schema = if file.starts_with(b"ARROW1") {
            let (rest, tail) = file.split_last_chunk().ok_or(CUT)?;
            let start = rest.len().checked_sub(read_footer_length(*tail)?).ok_or(CUT)?;
            let footer = root_as_footer(&rest[start..]).map_err(|error| error.to_string())?;
            for block in [footer.dictionaries(), footer.recordBatches()].into_iter().flatten().flatten() {
                add(usize::try_from(block.offset())?)?.ok_or(CUT)?;
            }
            footer.schema()
        } else {
            let (message, mut offset) = message_at(file, 0)?.ok_or(CUT)?;
            while let Some(next) = add(offset)? {
                offset = next;
            }
            message.header_as_schema()
        };
        let schema = schema.filter(|schema| schema.endianness().equals_to_target_endianness());
        Ok((Arc::new(try_fb_to_schema(schema.ok_or("no schema in this byte order")?)?), Self(found.into())))
    }

    pub fn rows(&self) -> usize {
        self.0.iter().filter_map(|(_, rows)| *rows).sum()
    }

    pub fn batches(
        &self,
        file: Bytes,
        schema: SchemaRef,
        columns: Vec<usize>,
        first: usize,
        most: usize,
    ) -> Batches {
        // With the first version the decoder accepts any.
        let mut decoder = FileDecoder::new(schema, MetadataVersion::V1).with_projection(columns);
        let (file, messages, mut skip) = (Buffer::from(file), self.0.clone(), first);
        let mut decode = move |(block, rows): (Block, Option<usize>)| -> Result<Vec<RecordBatch>> {
            let length = block.metaDataLength() as usize + block.bodyLength() as usize;
            let bytes = file.slice_with_length(block.offset() as usize, length);
            let Some(rows) = rows else {
                return Ok(decoder.read_dictionary(&block, &bytes).map(|()| Vec::new())?);
            };
            let start = skip.min(rows);
            skip -= start;
            if start == rows {
                return Ok(Vec::new());
            }
            let batch = decoder.read_record_batch(&block, &bytes)?.ok_or(CUT)?;
            Ok((start..rows).step_by(most).map(|row| batch.slice(row, most.min(rows - row))).collect())
        };
        Box::new((0..messages.len()).flat_map(move |k| match decode(messages[k]) {
            Ok(batches) => batches.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }))
    }
}
