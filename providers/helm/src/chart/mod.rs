//! Finding a chart: on disk, in the mirror, among the substitutes, in the cache, on the network.

mod access;
mod download;
mod package;
mod source;
#[cfg(test)]
mod tests;
mod version;

use std::fs;
use std::path::{Path, PathBuf};

use hullform_kubernetes::text::digest;
use hullform_model::Diagnostic;
use hullform_model::host::Host;
use serde_json::json;

pub(crate) use self::access::{Access, Registry};
pub(crate) use self::package::{Chart, Metadata};
pub(crate) use self::source::Source;
pub(crate) use self::version::parse_version;
use self::version::{newest, satisfies};
use crate::HelmOptions;
use crate::program::{Program, write_private};

pub(crate) struct Charts<'a> {
    pub(crate) host: &'a Host,
    pub(crate) options: &'a HelmOptions,
    pub(crate) program: &'a Program,
    pub(crate) offline: bool,
    pub(crate) access: Access<'a>,
}

impl Charts<'_> {
    /// `wanted` is a version or a range. Without one, the newest stable version is meant.
    pub(crate) async fn find(
        &self,
        source: &Source,
        wanted: Option<&str>,
    ) -> Result<Chart, Diagnostic> {
        self.search(source, wanted).await.map_err(|mut problem| {
            problem.path.get_or_insert_with(|| hullform_model::Path::attribute("chart"));
            problem
        })
    }

    async fn search(&self, source: &Source, wanted: Option<&str>) -> Result<Chart, Diagnostic> {
        let (name, spelt) = source.name_and_version();
        let version = spelt.or(wanted);
        let chart = match source {
            Source::Local(path) => open_local(path)?,
            _ if let Some(chart) = self.at_hand(source, name, version)? => chart,
            _ if self.offline || !self.options.downloads => {
                return Err(self.not_at_hand(name, version));
            }
            Source::Archive(url) => self.keep(source, download::from_url(self.host, url).await?),
            Source::Repository { url, name } => {
                self.keep(source, download::from_repository(self.host, url, name, wanted).await?)
            }
            Source::Oci(url) => {
                let chart = download::from_registry(self.program, url, wanted).await?;
                match version.filter(|version| parse_version(version).is_some()) {
                    Some(tag) => self.keep(source, chart.found_as(tag)),
                    None => self.keep(source, chart),
                }
            }
        };
        // A substitute is of whatever version it is.
        if wanted.is_some() && chart.note.is_none() && !satisfies(&chart.version, wanted) {
            return Err(Diagnostic::error("wrong chart version")
                .detail(format!("{name} is at version {} there.", chart.version))
                .argument("version"));
        }
        Ok(chart)
    }

    /// A remote chart that can be had without the network.
    fn at_hand(
        &self,
        source: &Source,
        name: &str,
        version: Option<&str>,
    ) -> Result<Option<Chart>, Diagnostic> {
        if let Some(mirror) = &self.options.mirror
            && let Some(chart) = from_mirror(mirror, name, version)?
        {
            return Ok(Some(chart));
        }
        if let Some(substitute) =
            self.options.substitutes.as_ref().and_then(|s| s.find(name, version))
        {
            let mut chart = Chart::unpack(substitute.archive)?;
            chart.note = Some(substitute.note);
            return Ok(Some(chart));
        }
        // A damaged copy is simply downloaded again.
        let cached =
            |version| Some(Chart::open(&self.cache_path(source, version)).ok()?.found_as(version));
        Ok(version.and_then(cached))
    }

    fn not_at_hand(&self, name: &str, version: Option<&str>) -> Diagnostic {
        let why = if self.offline { "the plan is offline" } else { "downloads are turned off" };
        let file = format!("{name}-{}.tgz", version.unwrap_or("<version>"));
        Diagnostic::error("chart not available")
            .detail(format!("{file} is neither mirrored nor cached, and {why}."))
            .hint("put it in a folder that HULLFORM_CHART_MIRROR names")
    }

    /// A cache that cannot be written costs a download, and is no reason to fail.
    fn keep(&self, source: &Source, chart: Chart) -> Chart {
        if let Some(archive) = chart.archive() {
            let path = self.cache_path(source, &chart.version);
            fs::create_dir_all(self.cache_folder())
                .and_then(|()| write_private(&path, archive))
                .ok();
        }
        chart
    }

    fn cache_folder(&self) -> PathBuf {
        self.host.cache_dir.join("charts")
    }

    fn cache_path(&self, source: &Source, version: &str) -> PathBuf {
        let url = source.url().map(url::Url::as_str);
        let key = json!([url, source.name_and_version().0, version.trim_start_matches('v')]);
        self.cache_folder().join(format!("{}.tgz", digest(&key)))
    }
}

fn open_local(path: &Path) -> Result<Chart, Diagnostic> {
    if path.exists() {
        return Chart::open(path);
    }
    Err(Diagnostic::error("chart not found")
        .detail(format!("There is no file or folder {}.", path.display()))
        .hint("for a published chart, set `repository` to its URL: names from `helm repo add` are not used"))
}

fn from_mirror(
    mirror: &Path,
    name: &str,
    wanted: Option<&str>,
) -> Result<Option<Chart>, Diagnostic> {
    let files = fs::read_dir(mirror).map_err(|error| {
        Diagnostic::error("cannot read the chart mirror")
            .detail(format!("{}: {error}", mirror.display()))
    })?;
    let versions = files.flatten().filter_map(|file| {
        let file = file.file_name().into_string().ok()?;
        let version = file.strip_prefix(name)?.strip_prefix('-')?.strip_suffix(".tgz")?;
        parse_version(version).map(|_| version.to_owned())
    });
    let open = |version: String| {
        Ok(Chart::open(&mirror.join(format!("{name}-{version}.tgz")))?.found_as(&version))
    };
    newest(versions, String::as_str, wanted).map(open).transpose()
}
