use napi::bindgen_prelude::*;
use napi_derive::napi;
use std::fs::{File, TryLockError};

/// A lock that the operating system holds, so that it ends with its process. Node has none.
#[napi]
pub struct FileLock(Option<File>);

#[napi]
impl FileLock {
    #[napi]
    pub fn release(&mut self) {
        self.0.take();
    }
}

/// Returns nothing if someone else holds the lock.
#[napi]
pub fn try_lock(path: String, shared: bool) -> Result<Option<FileLock>> {
    let file = File::options().read(true).append(true).create(true).open(path)?;
    match if shared { file.try_lock_shared() } else { file.try_lock() } {
        Ok(()) => Ok(Some(FileLock(Some(file)))),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}
