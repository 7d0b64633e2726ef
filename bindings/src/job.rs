use crate::workers::caught;
use napi::bindgen_prelude::*;

type Work<T> = Box<dyn FnOnce() -> tksvm_readers::columns::Result<T> + Send>;

/// Work on a file. It runs on Node's own threads, as Node's reads do.
pub struct Job<T>(Option<Work<T>>);

pub fn job<T: ToNapiValue + TypeName + Send + 'static>(
    work: impl FnOnce() -> tksvm_readers::columns::Result<T> + Send + 'static,
) -> AsyncTask<Job<T>> {
    AsyncTask::new(Job(Some(Box::new(work))))
}

impl<T: ToNapiValue + TypeName + Send + 'static> Task for Job<T> {
    type Output = T;
    type JsValue = T;

    fn compute(&mut self) -> Result<T> {
        caught(self.0.take().expect("a job runs once"))?
            .map_err(|error| Error::from_reason(error.to_string()))
    }

    fn resolve(&mut self, _: Env, output: T) -> Result<T> {
        Ok(output)
    }
}
