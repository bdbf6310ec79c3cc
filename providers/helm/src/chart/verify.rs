//! Checking a chart's signature, wherever the chart came from.

use hullform_model::Diagnostic;

use super::Chart;
use crate::program::{Invocation, Program, Scratch};

/// An empty `keyring` means helm's default one.
pub(super) async fn signature(
    program: &Program,
    chart: &Chart,
    keyring: &str,
) -> Result<(), Diagnostic> {
    // The signature covers this name too.
    let name = chart.file_name();
    let archive =
        chart.archive().ok_or_else(|| unverified("A folder has no signature.".to_owned()))?;
    let provenance = chart
        .provenance
        .as_ref()
        .ok_or_else(|| unverified(format!("There is no {name}.prov with the chart.")))?;
    let scratch = Scratch::new()?;
    scratch.write(&format!("{name}.prov"), provenance)?;
    let mut verify = Invocation::new("verify");
    verify.operands.push(scratch.write(&name, archive)?.into());
    verify.flags.extend((!keyring.is_empty()).then(|| format!("--keyring={keyring}")));
    program.version().await?;
    program
        .run(verify)
        .await
        .map(drop)
        .map_err(|error| unverified(format!("{name}: {}", error.detail)))
}

pub(super) fn unverified(detail: String) -> Diagnostic {
    Diagnostic::error("cannot verify the chart").detail(detail).argument("verify")
}
