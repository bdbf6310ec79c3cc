//! Chart versions and ranges, as helm spells them.

use semver::{BuildMetadata, Comparator, Version, VersionReq};

/// The range that `devel` stands for.
pub(super) const WITH_PRE_RELEASES: &str = ">=0.0.0-0";

/// Ignores a leading `v` and any build metadata.
pub(crate) fn parse_version(text: &str) -> Option<Version> {
    let text = text.strip_prefix('v').unwrap_or(text);
    // Some builds of helm give no patch number for themselves, as in `v3.14+unreleased`.
    let version =
        Version::parse(text).or_else(|_| Version::parse(&text.replacen('+', ".0+", 1))).ok()?;
    Some(Version { build: BuildMetadata::EMPTY, ..version })
}

/// Whether `version` is the one wanted or in the range wanted. With neither, any stable one is.
pub(crate) fn satisfies(version: &str, wanted: Option<&str>) -> bool {
    let Some(parsed) = parse_version(version) else { return wanted.is_none_or(|w| w == version) };
    let ranges = wanted.unwrap_or("*").split("||");
    ranges.filter_map(parse_range).any(|range| admits(range, &parsed))
}

/// For helm, a range that names any pre-release admits them all. For cargo, it admits only those
/// of the versions that it names, so this names the version in question.
fn admits(mut range: VersionReq, version: &Version) -> bool {
    if range.comparators.iter().any(|bound| !bound.pre.is_empty()) {
        range.comparators.extend(format!("={version}").parse::<Comparator>());
    }
    range.matches(version)
}

/// The newest of `candidates` that is wanted.
pub(super) fn newest<T>(
    candidates: impl IntoIterator<Item = T>,
    version: impl Fn(&T) -> &str,
    wanted: Option<&str>,
) -> Option<T> {
    let fitting = candidates.into_iter().filter(|candidate| satisfies(version(candidate), wanted));
    fitting.max_by_key(|candidate| parse_version(version(candidate)))
}

/// helm separates bounds with spaces too, and a bare version is exact where cargo's is a range.
fn parse_range(text: &str) -> Option<VersionReq> {
    if let Some((low, high)) = text.split_once(" - ") {
        return parse_range(&format!(">={low} <={high}"));
    }
    let (mut bounds, mut operator) = (Vec::new(), "");
    for word in text.split([' ', ',']).filter(|word| !word.is_empty()) {
        let version = word.trim_start_matches(['<', '>', '=', '~', '^']);
        if version.len() < word.len() {
            operator = &word[..word.len() - version.len()];
        }
        let sign = match operator {
            _ if version.is_empty() => continue,
            "" if matches!(version, "*" | "x" | "X") => "",
            "" => "=",
            "~>" => "~",
            other => other,
        };
        bounds.push(format!("{sign}{}", version.trim_start_matches('v')));
        operator = "";
    }
    VersionReq::parse(&bounds.join(",")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_numbers_are_a_range_unless_they_name_a_build() {
        assert_eq!(parse_version("v3.14+unreleased"), Some(Version::new(3, 14, 0)));
        assert_eq!(parse_version("3.14"), None);
    }

    #[test]
    fn the_newest_version_in_range_is_chosen() {
        let versions = ["1.2.3", "v1.2.10", "1.10.0", "2.0.0-rc.1", "0.9.0"];
        let choose = |wanted| newest(versions, |version| version, wanted);
        assert_eq!(choose(None), Some("1.10.0"));
        for (wanted, chosen) in [
            ("1.2.3", Some("1.2.3")),
            ("v1.2.3", Some("1.2.3")),
            ("1.2", Some("v1.2.10")),
            ("1.2.x", Some("v1.2.10")),
            ("~> 1.2.0", Some("v1.2.10")),
            (">= 1.0 < 1.2.5", Some("1.2.3")),
            ("0.1 - 1.0 || 3", Some("0.9.0")),
            ("2.0.0-rc.1", Some("2.0.0-rc.1")),
            (WITH_PRE_RELEASES, Some("2.0.0-rc.1")),
            (">=1.0.0-0 <1.5.0", Some("v1.2.10")),
            ("1.2.4", None),
            ("latest", None),
        ] {
            assert_eq!(choose(Some(wanted)), chosen, "{wanted}");
        }
    }
}
