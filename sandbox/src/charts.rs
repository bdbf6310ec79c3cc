//! Small charts of our own that take the place of published ones.

use std::io;

use flate2::Compression;
use flate2::write::GzEncoder;
use include_dir::{Dir, DirEntry, File, include_dir};
use serde::{Deserialize, Serialize};
use serde_json::json;

static SOURCES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/charts");

/// Each stand-in, and the published version that it is modelled on.
const STAND_INS: [(&str, &str); 2] = [("workspace", "0.12.0"), ("gpu-provisioner", "0.4.2")];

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
pub fn stand_in_chart(name: &str, version: Option<&str>) -> Option<Vec<u8>> {
    let (_, modelled_on) = STAND_INS.into_iter().find(|(known, _)| *known == name)?;
    package(name, version.unwrap_or(modelled_on)).ok()
}

fn package(name: &str, version: &str) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    let mut add = |path: &str, contents: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_mode(0o644);
        header.set_size(contents.len() as u64);
        archive.append_data(&mut header, format!("{name}/{path}"), contents)
    };
    let version = json!(version);
    let metadata = format!(
        "apiVersion: v2\nname: {name}\nversion: {version}\nappVersion: {version}\n\
         description: A stand-in that works only in Hullform's sandbox\n"
    );
    add("Chart.yaml", metadata.as_bytes())?;
    for source in [name, "common"].into_iter().filter_map(|dir| SOURCES.get_dir(dir)) {
        for file in files_under(source) {
            let path = file.path().strip_prefix(source.path()).map_err(io::Error::other)?;
            add(&path.to_string_lossy(), file.contents())?;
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
