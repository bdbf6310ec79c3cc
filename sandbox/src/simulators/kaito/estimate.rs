//! How many nodes a model needs under vLLM, for the few presets that the sandbox knows.

use crate::machines::Size;

pub(super) const DEFAULT_CONTEXT: u32 = 2048;

/// The name, GiB of weights, layers, key-value heads and the size of a head.
const MODELS: [(&str, f64, u32, u32, u32); 3] = [
    ("phi-4-mini-instruct", 7.15, 32, 8, 128),
    ("phi-4", 27.31, 40, 10, 128),
    ("llama-3.3-70b-instruct", 131.42, 80, 8, 128),
];

/// None for a preset that is not listed. `preset` is an alias or a Hugging Face ID.
pub(super) fn nodes(preset: &str, size: Size, context: u32) -> Option<Result<usize, String>> {
    let name = preset.rsplit('/').next()?;
    let (_, weights, layers, heads, head_size) =
        MODELS.into_iter().find(|(known, ..)| known.eq_ignore_ascii_case(name))?;
    let gpus = f64::from(size.gpus);
    let bytes_per_token = f64::from(2 * layers * 2 * heads * head_size);
    let cache = f64::from(context) * bytes_per_token / f64::from(1 << 30) / gpus;
    let room = (0.84 * f64::from(size.gib_per_gpu) - 2.3 - cache) / 1.05;
    if room <= 0.0 {
        return Some(Err(format!(
            "a context of {context} tokens leaves a GPU no room for weights"
        )));
    }
    Some(Ok((((1.02 * weights / room).floor() + 1.0) / gpus).ceil() as usize))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_size_buys_more_nodes() {
        let estimate = |preset, size, context| nodes(preset, Size::of(size).unwrap(), context);
        for (preset, size, expected) in [
            ("phi-4-mini-instruct", "Standard_NC24ads_A100_v4", 1),
            ("microsoft/phi-4", "Standard_NV36ads_A10_v5", 2),
            ("llama-3.3-70b-instruct", "Standard_NC24ads_A100_v4", 3),
            ("meta-llama/Llama-3.3-70B-Instruct", "Standard_NC48ads_A100_v4", 2),
        ] {
            assert_eq!(estimate(preset, size, DEFAULT_CONTEXT), Some(Ok(expected)), "{preset}");
        }
        assert!(matches!(estimate("phi-4", "Standard_NV36ads_A10_v5", 100_000), Some(Err(_))));
        assert_eq!(estimate("other", "Standard_NV36ads_A10_v5", DEFAULT_CONTEXT), None);
    }
}
