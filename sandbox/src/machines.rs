//! What Azure and the simulators both know about virtual machines.

use serde::Serialize;

/// GPUs per node, their model, the GiB of each, and whether KAITO can size a model for it.
const GPU_SIZES: [(&str, u32, &str, u32, bool); 21] = [
    ("NV36ads_A10_v5", 1, "A10", 24, true),
    ("NV72ads_A10_v5", 2, "A10", 24, true),
    ("NC24ads_A100_v4", 1, "A100", 80, true),
    ("NC48ads_A100_v4", 2, "A100", 80, true),
    ("NC96ads_A100_v4", 4, "A100", 80, true),
    ("ND96asr_v4", 8, "A100", 40, false),
    ("ND96amsr_A100_v4", 8, "A100", 80, true),
    ("NC40ads_H100_v5", 1, "H100", 94, true),
    ("NC80adis_H100_v5", 2, "H100", 94, true),
    ("NCC40ads_H100_v5", 1, "H100", 94, true),
    ("ND96isr_H100_v5", 8, "H100", 80, true),
    ("ND96isr_H200_v5", 8, "H200", 141, true),
    ("NC4as_T4_v3", 1, "T4", 16, false),
    ("NC8as_T4_v3", 1, "T4", 16, false),
    ("NC16as_T4_v3", 1, "T4", 16, false),
    ("NC64as_T4_v3", 4, "T4", 16, false),
    ("NC6s_v3", 1, "V100", 16, false),
    ("NC12s_v3", 2, "V100", 16, false),
    ("NC24s_v3", 4, "V100", 16, false),
    ("NV24s_v3", 2, "M60", 8, false),
    ("NV48s_v3", 4, "M60", 8, false),
];

/// Quota families whose names do not follow from their sizes' names, by series and version.
const IRREGULAR_FAMILIES: [(&str, &str); 10] = [
    ("NVADS_A10_v5", "StandardNVADSA10v5Family"),
    ("NCADS_A100_v4", "StandardNCADSA100v4Family"),
    ("NDASR_v4", "Standard NDASv4_A100 Family"),
    ("NDAMSR_A100_v4", "standard NDAMSv4_A100Family"),
    ("NCADS_H100_v5", "StandardNCadsH100v5Family"),
    ("NCADIS_H100_v5", "StandardNCadsH100v5Family"),
    ("NCCADS_H100_v5", "StandardNCCads2023Family"),
    ("NDISR_H100_v5", "standardNDSH100v5Family"),
    ("NDISR_H200_v5", "standardNDISRH200V5Family"),
    ("NCAS_T4_v3", "Standard NCASv3_T4 Family"),
];

/// What a spot machine costs, next to a regular one.
pub(crate) const SPOT_PERCENT: u32 = 20;

/// Series with no GPU, with `#` for the number of vCPUs.
const PLAIN_SERIES: &str = "D#s_v3 D#s_v4 D#s_v5 D#ds_v5 D#as_v5 D#ls_v5 D#s_v6 E#s_v5 F#s_v2";

/// The sizes that Azure lists. Any other well-formed name can be used too.
pub(crate) fn catalog() -> impl Iterator<Item = String> {
    let plain = PLAIN_SERIES.split(' ').flat_map(|series| {
        ["2", "4", "8", "16", "32", "48", "64"].map(|cpus| series.replace('#', cpus))
    });
    let others = GPU_SIZES.map(|(name, ..)| name).into_iter().chain(["DS2_v2", "B2s"]);
    plain.chain(others.map(str::to_owned)).map(|name| format!("Standard_{name}"))
}

/// The quota that a size draws on: `standardDSv5Family` for `Standard_D4s_v5`.
pub(crate) fn family(size: &str) -> String {
    let size = size.to_ascii_uppercase();
    let mut parts = size.split('_').skip(1);
    let series = parts.next().unwrap_or_default().replace(|c: char| !c.is_ascii_alphabetic(), "");
    let key = parts.fold(series, |key, part| format!("{key}_{}", part.replace('V', "v")));
    match IRREGULAR_FAMILIES.into_iter().find(|(known, _)| *known == key) {
        Some((_, family)) => family.to_owned(),
        None => format!("standard{}Family", key.replace('_', "")),
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub(crate) cpus: u32,
    pub(crate) gpus: u32,
    /// None if it has no GPU, or is not listed.
    pub(crate) gpu_model: Option<&'static str>,
    pub(crate) gib_per_gpu: u32,
    pub(crate) known_to_kaito: bool,
}

impl Size {
    /// Any well-formed name is a size. An unlisted one of the N series has one GPU.
    pub(crate) fn of(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let name = name.strip_prefix("standard_")?;
        let digits = name.split(|c: char| !c.is_ascii_digit()).find(|run| !run.is_empty())?;
        let cpus = digits.parse::<u16>().ok().filter(|cpus| *cpus > 0)?.into();
        let listed = GPU_SIZES.into_iter().find(|(known, ..)| known.eq_ignore_ascii_case(name));
        let (_, gpus, _, gib_per_gpu, known_to_kaito) =
            listed.unwrap_or((name, name.starts_with('n').into(), "", 0, false));
        let gpu_model = listed.map(|(_, _, model, ..)| model);
        Some(Self { cpus, gpus, gpu_model, gib_per_gpu, known_to_kaito })
    }

    /// Made up.
    pub(crate) fn cents_per_hour(self) -> u32 {
        self.cpus * 5 + self.gpus * 200
    }

    pub(crate) fn spot_cents_per_hour(self) -> u32 {
        self.cents_per_hour() * SPOT_PERCENT / 100
    }

    /// An approximation.
    pub(crate) fn memory_gib(self) -> u32 {
        self.cpus * if self.gpus > 0 { 8 } else { 4 }
    }
}

#[derive(Serialize)]
pub(crate) struct Taint<'a> {
    key: &'a str,
    value: &'a str,
    effect: &'a str,
}

impl<'a> Taint<'a> {
    /// Reads AKS's spelling, `key=value:Effect`.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let (pair, effect) = text.rsplit_once(':')?;
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        let valid =
            !key.is_empty() && matches!(effect, "NoSchedule" | "PreferNoSchedule" | "NoExecute");
        valid.then_some(Self { key, value, effect })
    }
}
