//! What is known of a VM size with no network: what its name says, and its GPUs.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

/// The parts of a name such as `Standard_NC24ads_A100_v4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeName<'a> {
    /// `N`, in upper case.
    pub family: char,
    /// Some early series count sizes here instead, and have at least as many vCPUs.
    pub vcpus: u64,
    /// Whether only some of them can be used, as in `E16-4s_v5`.
    pub is_constrained: bool,
    pub accelerator: Option<&'a str>,
    pub version: u64,
}

#[derive(Debug)]
pub struct GpuSize {
    pub name: String,
    pub gpu: String,
    pub gpus: Option<u64>,
    /// The CUDA compute capability, which only NVIDIA's GPUs have.
    pub capability: Option<f64>,
    /// Of one GPU, where KAITO can size a model for it.
    pub memory_gib: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Series {
    gpu: String,
    capability: Option<f64>,
    memory_gib: Option<f64>,
    sizes: BTreeMap<String, u64>,
}

impl<'a> SizeName<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        const FORM: &str = r"(?i-u)^standard_([a-z])[a-z]*(\d+)(-\d+)?[a-z]*(?:_(\w+?))??(?:_v(\d{1,2}))?(?:_promo)?$";
        static NAME: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(FORM).ok());
        let parts = NAME.as_ref()?.captures(name)?;
        let part = |index| parts.get(index).map(|found| found.as_str());
        Some(Self {
            family: part(1)?.chars().next()?.to_ascii_uppercase(),
            vcpus: part(2)?.parse().ok().filter(|vcpus| *vcpus > 0)?,
            is_constrained: part(3).is_some(),
            accelerator: part(4).and_then(|words| words.rsplit('_').next()),
            version: part(5).map_or(Some(1), |digits| digits.parse().ok())?,
        })
    }
}

impl GpuSize {
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<GpuSize>> = LazyLock::new(|| {
            let table =
                serde_saphyr::from_str::<Vec<Series>>(include_str!("../facts/gpu_sizes.yaml"));
            table.unwrap_or_default().iter().flat_map(Series::sizes).collect()
        });
        &ALL
    }

    /// As Azure does, it ignores case.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|size| size.name.eq_ignore_ascii_case(name))
    }
}

impl Series {
    fn sizes(&self) -> impl Iterator<Item = GpuSize> {
        self.sizes.iter().map(|(name, gpus)| GpuSize {
            name: format!("Standard_{name}"),
            gpu: self.gpu.clone(),
            gpus: Some(*gpus).filter(|gpus| *gpus > 0),
            capability: self.capability,
            memory_gib: self.memory_gib,
        })
    }
}
