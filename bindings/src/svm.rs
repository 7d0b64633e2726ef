use crate::workers::Workers;
use napi::bindgen_prelude::*;
use napi_derive::napi;
use tksvm_svm::{self as svm, Kernel, Status};

/// The features of one sample in each row.
#[napi(object, object_to_js = false)]
pub struct FeatureMatrix {
    pub values: Float32Array,
    pub dimension: u32,
}

impl FeatureMatrix {
    pub(crate) fn view(&self) -> svm::Features<'_> {
        let dimension = self.dimension as usize;
        assert!(dimension > 0 && dimension <= self.values.len(), "the features are not whole");
        svm::Features { values: &self.values, dimension }
    }
}

#[napi(object, object_to_js = false)]
pub struct Training {
    /// The rows of each class.
    pub classes: Vec<Uint32Array>,
    /// A and B of each pair.
    pub pairs: Uint32Array,
    pub linear: bool,
    pub nu: f64,
    pub tolerance: f64,
    /// Whether to return the support vectors.
    pub support: bool,
}

#[napi(object, object_from_js = false)]
pub struct Machine {
    #[napi(ts_type = "'resolved' | 'indistinguishable' | 'not converged'")]
    pub status: &'static str,
    pub rho: f64,
    pub norm: f64,
    pub rows: Option<Uint32Array>,
    pub coefficients: Option<Float64Array>,
}

#[napi]
impl Workers {
    #[napi(ts_return_type = "Promise<Machine[]>")]
    pub fn train<'env>(
        &self,
        env: &'env Env,
        features: FeatureMatrix,
        training: Training,
    ) -> Result<Object<'env>> {
        self.spawn(env, move |control| {
            let Training { nu, tolerance, support, .. } = training;
            let kernel = if training.linear { Kernel::Linear } else { Kernel::Quadratic };
            let classes: Vec<&[u32]> = training.classes.iter().map(|rows| &rows[..]).collect();
            let pairs: Vec<_> =
                training.pairs.chunks(2).map(|pair| [pair[0] as usize, pair[1] as usize]).collect();
            let machines = svm::train(
                features.view(),
                &classes,
                &pairs,
                svm::Settings { kernel, nu, tolerance, support },
                control,
            )?;
            let convert = |machine: svm::Machine| Machine {
                status: match machine.status {
                    Status::Resolved => "resolved",
                    Status::Indistinguishable => "indistinguishable",
                    Status::NotConverged => "not converged",
                },
                rho: machine.rho,
                norm: machine.norm,
                rows: (!machine.rows.is_empty()).then(|| Uint32Array::new(machine.rows)),
                coefficients: (!machine.coefficients.is_empty())
                    .then(|| Float64Array::new(machine.coefficients)),
            };
            Ok(machines.into_iter().map(convert).collect::<Vec<_>>())
        })
    }
}
