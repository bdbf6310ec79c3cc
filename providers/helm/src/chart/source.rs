//! Where `repository` and `chart` say that a chart is.

use std::path::{Path, PathBuf};

use hullform_model::Diagnostic;
use url::Url;

use super::parse_version;

/// Not `Debug`: a URL may hold a password or a signature.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Source {
    /// A folder or a packaged chart.
    Local(PathBuf),
    Archive(Url),
    Repository {
        url: Url,
        name: String,
    },
    Oci(Url),
}

impl Source {
    pub(crate) fn parse(repository: Option<&str>, chart: &str) -> Result<Self, Diagnostic> {
        if chart.contains("://") {
            let url = parse_url(chart, "chart")?;
            return Ok(if url.scheme() == "oci" { Self::Oci(url) } else { Self::Archive(url) });
        }
        let repository = repository.unwrap_or_default();
        if !repository.contains("://") {
            return Ok(Self::Local(Path::new(repository).join(chart)));
        }
        let mut url = parse_url(repository, "repository")?;
        let folder = format!("{}/", url.path().trim_end_matches('/'));
        if url.scheme() == "oci" {
            url.set_path(&format!("{folder}{chart}"));
            return Ok(Self::Oci(url));
        }
        url.set_path(&folder);
        Ok(Self::Repository { url, name: chart.to_owned() })
    }

    /// The chart's name, and its version if the source spells that out.
    pub(crate) fn name_and_version(&self) -> (&str, Option<&str>) {
        fn last_segment(url: &Url) -> &str {
            url.path().rsplit('/').next().unwrap_or_default()
        }
        let file = match self {
            Self::Repository { name, .. } => return (name, None),
            Self::Oci(url) => {
                let reference = last_segment(url).split('@').next().unwrap_or_default();
                return reference
                    .split_once(':')
                    .map_or((reference, None), |(n, tag)| (n, Some(tag)));
            }
            Self::Archive(url) => last_segment(url),
            Self::Local(path) => {
                path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
            }
        };
        let stem = file.strip_suffix(".tgz").unwrap_or(file);
        let mut splits = stem.match_indices('-').map(|(at, _)| (&stem[..at], &stem[at + 1..]));
        let versioned = splits.find(|(_, version)| parse_version(version).is_some());
        versioned.map_or((stem, None), |(name, version)| (name, Some(version)))
    }

    pub(super) fn url(&self) -> Option<&Url> {
        match self {
            Self::Local(_) => None,
            Self::Archive(url) | Self::Oci(url) | Self::Repository { url, .. } => Some(url),
        }
    }
}

fn parse_url(text: &str, argument: &str) -> Result<Url, Diagnostic> {
    let invalid = Diagnostic::error("invalid chart address").argument(argument);
    match Url::parse(text) {
        // helm would get it on its command line.
        Ok(url) if url.scheme() == "oci" && url.authority().contains('@') => Err(invalid
            .detail("A registry's address cannot hold a login.")
            .hint("set `repository_username` and `repository_password`")),
        Ok(url) if matches!(url.scheme(), "https" | "http" | "oci") => Ok(url),
        Ok(_) => Err(invalid.detail("It must start with https://, http:// or oci://.")),
        Err(error) => Err(invalid.caused_by(&error)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_source_tells_its_chart_name() {
        for (repository, chart, expected) in [
            (Some("https://a.test/charts"), "workspace", ("workspace", None)),
            (
                None,
                "https://a.test/gpu-2-go-0.4.2-rc.1.tgz?sig=x",
                ("gpu-2-go", Some("0.4.2-rc.1")),
            ),
            (Some("oci://a.test/aks/"), "karpenter", ("karpenter", None)),
            (None, "oci://a.test:5000/karpenter:1.2.3", ("karpenter", Some("1.2.3"))),
            (Some("charts"), "my-app", ("my-app", None)),
        ] {
            assert_eq!(Source::parse(repository, chart).unwrap().name_and_version(), expected);
        }
    }
}
