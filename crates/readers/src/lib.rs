//! Numbers from the bytes of tables. Nothing here opens a file, or knows what the numbers mean.

pub mod columns;
pub mod text;
pub mod vectors;
