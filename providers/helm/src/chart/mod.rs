//! Finding a chart: on disk, in the mirror, among the substitutes, in the cache, on the network.

mod access;
mod dependencies;
mod download;
mod http;
mod package;
mod registry;
mod shelf;
mod source;
#[cfg(test)]
mod tests;
mod verify;
mod version;

use std::fs;
use std::path::{Path, PathBuf};

use hullform_kubernetes::text::digest;
use hullform_model::Diagnostic;
use hullform_model::host::Host;
use serde_json::json;

pub(crate) use self::access::{Access, Registry};
use self::package::provenance_path;
pub(crate) use self::package::{Chart, Metadata};
pub use self::shelf::PackedCharts;
pub(crate) use self::shelf::Shelf;
pub(crate) use self::source::Source;
pub(crate) use self::version::parse_version;
use self::version::{WITH_PRE_RELEASES, newest, satisfies};
use crate::HelmOptions;
use crate::program::{Program, write_private};

pub(crate) struct Charts<'a> {
    pub(crate) host: &'a Host,
    pub(crate) options: &'a HelmOptions,
    pub(crate) program: &'a Program,
    pub(crate) shelf: &'a Shelf,
    pub(crate) offline: bool,
    pub(crate) access: Access<'a>,
}

impl Charts<'_> {
    /// `wanted` is a version or a range. Without one, the newest stable version is meant.
    ///
    /// Passes over a cached copy that does not have the `pinned` digest. What it finds instead may
    /// not have it either, so the caller must still compare.
    pub(crate) async fn find(
        &self,
        source: &Source,
        wanted: Option<&str>,
        pinned: Option<&str>,
    ) -> Result<Chart, Diagnostic> {
        if let Some(chart) = pinned.map(|digest| self.shelf.brought(digest)).transpose()?.flatten()
        {
            let version = wanted.unwrap_or(&chart.version).to_owned();
            return Ok(chart.found_as(&version));
        }
        let found = self.search(source, wanted, pinned).await;
        found.inspect(|chart| self.shelf.note(chart)).map_err(|mut problem| {
            problem.path.get_or_insert_with(|| hullform_model::Path::attribute("chart"));
            problem
        })
    }

    async fn search(
        &self,
        source: &Source,
        wanted: Option<&str>,
        pinned: Option<&str>,
    ) -> Result<Chart, Diagnostic> {
        let chart = match source {
            Source::Local(path) => {
                if self.access.dependency_update && path.is_dir() {
                    dependencies::fetch_missing(self, path).await?;
                }
                self.verified(open_local(path)?).await?
            }
            _ => self.remote(source, wanted, pinned).await?,
        };
        // A substitute is of whatever version it is.
        if wanted.is_some() && chart.note.is_none() && !satisfies(&chart.version, wanted) {
            let name = source.name_and_version().0;
            return Err(Diagnostic::error("wrong chart version")
                .detail(format!("{name} is at version {} there.", chart.version))
                .argument("version"));
        }
        Ok(chart)
    }

    async fn remote(
        &self,
        source: &Source,
        wanted: Option<&str>,
        pinned: Option<&str>,
    ) -> Result<Chart, Diagnostic> {
        let (name, spelt) = source.name_and_version();
        let version = spelt.or(wanted);
        let range = version.or(self.access.devel.then_some(WITH_PRE_RELEASES));
        if let Some(mirror) = &self.options.mirror
            && let Some(chart) = from_mirror(mirror, name, range)?
        {
            return self.verified(chart).await;
        }
        if let Some(chart) = self.substitute(name, version)? {
            return Ok(chart);
        }
        let may_download = !self.offline && self.options.downloads;
        // A copy that is damaged, unsigned or not the pinned one is simply downloaded again.
        if let Some(cached) = version.and_then(|version| self.cached(source, version)) {
            let is_pinned = pinned.is_none_or(|digest| digest == cached.digest);
            let cached = self.verified(cached).await;
            if is_pinned && cached.is_ok() || !may_download {
                return cached;
            }
        }
        let chart = match source {
            Source::Archive(url) if may_download => download::from_url(self, url).await?,
            Source::Repository { url, name } if may_download => {
                download::from_repository(self, url, name, range).await?
            }
            Source::Oci(url) if may_download => registry::pull(self, url, range).await?,
            _ => return Err(self.not_at_hand(name, version)),
        };
        Ok(self.keep(source, self.verified(chart).await?))
    }

    async fn verified(&self, chart: Chart) -> Result<Chart, Diagnostic> {
        if let Some(keyring) = self.access.keyring {
            verify::signature(self.program, &chart, keyring).await?;
        }
        Ok(chart)
    }

    fn substitute(&self, name: &str, version: Option<&str>) -> Result<Option<Chart>, Diagnostic> {
        let substitutes = self.options.substitutes.as_ref();
        let Some(substitute) = substitutes.and_then(|all| all.find(name, version)) else {
            return Ok(None);
        };
        let mut chart = Chart::unpack(substitute.archive)?;
        let unsigned = self.access.keyring.map_or("", |_| "; `verify` does not apply to it");
        chart.note = Some(substitute.note + unsigned);
        Ok(Some(chart))
    }

    fn cached(&self, source: &Source, version: &str) -> Option<Chart> {
        Some(Chart::open(&self.cache_path(source, version)).ok()?.found_as(version))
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
            if let Some(provenance) = &chart.provenance {
                write_private(&provenance_path(&path), provenance).ok();
            }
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
    // It may be a URL that lacks its scheme, and has a login.
    let path = path.display().to_string();
    let shown = match path.rsplit_once('@') {
        Some((login, rest)) if login.contains(':') => format!("(sensitive)@{rest}"),
        _ => path,
    };
    Err(Diagnostic::error("chart not found")
        .detail(format!("There is no file or folder {shown}."))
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
