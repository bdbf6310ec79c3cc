//! Small charts of our own that take the place of published ones.

use std::io;

use flate2::Compression;
use flate2::write::GzEncoder;
use include_dir::{Dir, DirEntry, File, include_dir};
use serde::{Deserialize, Serialize};
use serde_json::json;

static SOURCES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/charts");

const METADATA: &str = "Chart.yaml";

/// As their published namesakes do, these all ship the NodeClaim CRD, which is in `common`.
const WITH_COMMON: [&str; 3] = ["workspace", "gpu-provisioner", "karpenter"];

/// Where a chart comes from when it is neither local nor mirrored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Charts {
    /// From [`stand_in_chart`], or not at all.
    StandIn,
    /// From its publisher.
    Upstream,
}

/// The stand-in for the chart called `name`, as a `.tgz` that claims to be `version`.
/// The same arguments always give the same bytes.
///
/// Every folder with a `Chart.yaml` is one. The version there is the one that it is modelled on,
/// and is what a range of versions gets.
pub fn stand_in_chart(name: &str, version: Option<&str>) -> Option<Vec<u8>> {
    let folder = SOURCES.dirs().find(|folder| folder.path().as_os_str() == name)?;
    let metadata = folder.get_file(folder.path().join(METADATA))?.contents_utf8()?;
    let modelled_on = metadata.lines().find_map(|line| line.strip_prefix("version:"))?;
    let version =
        json!(version.filter(|it| is_exact(it)).unwrap_or(modelled_on.trim().trim_matches('"')));
    let is_version = |line: &str| line.starts_with("version:") || line.starts_with("appVersion:");
    let rest: Vec<_> = metadata.lines().filter(|line| !is_version(line)).collect();
    package(name, &format!("{}\nversion: {version}\nappVersion: {version}\n", rest.join("\n"))).ok()
}

fn is_exact(version: &str) -> bool {
    let release = version.trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
    let numbers: Vec<_> = release.split('.').collect();
    numbers.len() == 3 && numbers.iter().all(|number| number.parse::<u32>().is_ok())
}

fn package(name: &str, metadata: &str) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    let mut add = |path: &str, contents: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_mode(0o644);
        header.set_size(contents.len() as u64);
        archive.append_data(&mut header, format!("{name}/{path}"), contents)
    };
    add(METADATA, metadata.as_bytes())?;
    let folders = [name].into_iter().chain(WITH_COMMON.contains(&name).then_some("common"));
    for source in folders.filter_map(|folder| SOURCES.get_dir(folder)) {
        for file in files_under(source) {
            let path = file.path().strip_prefix(source.path()).map_err(io::Error::other)?;
            if path.as_os_str() != METADATA {
                add(&path.to_string_lossy(), file.contents())?;
            }
        }
    }
    archive.into_inner()?.finish()
}

fn files_under<'a>(dir: &'a Dir<'a>) -> Vec<&'a File<'a>> {
    let files = dir.entries().iter().flat_map(|entry| match entry {
        DirEntry::Dir(dir) => files_under(dir),
        DirEntry::File(file) => vec![file],
    });
    files.collect()
}
