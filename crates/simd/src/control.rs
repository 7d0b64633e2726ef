use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The work was stopped through its [`Control`].
#[derive(Debug, PartialEq)]
pub struct Cancelled;

/// Lets another thread stop long work.
#[derive(Default)]
pub struct Control(AtomicBool);

impl Control {
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.0.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }
}
