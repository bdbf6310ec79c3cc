//! Where a `module` block's `source` points.

use hullform_model::Diagnostic;
use sha2::{Digest, Sha256};
use url::form_urlencoded;

/// A repository at one revision. `init` fetches it; loading only looks in its folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitSource {
    /// May hold a credential, so it is never printed.
    pub url: String,
    /// A branch, tag or commit. With none, the default branch.
    pub revision: Option<String>,
}

impl GitSource {
    /// Holds the folders of all fetched modules.
    pub const FOLDER: &str = ".hullform/modules";

    /// The URL, fit to print.
    pub fn shown(&self) -> String {
        self.without_credentials(&self.url)
    }

    pub fn without_credentials(&self, text: &str) -> String {
        let authority = self.url.split_once("://").and_then(|(_, rest)| rest.split('/').next());
        match authority.and_then(|authority| authority.rsplit_once('@')) {
            Some((credentials, _)) => text.replace(&format!("{credentials}@"), ""),
            None => text.to_owned(),
        }
    }

    /// Where its files are kept, from the root module's folder.
    pub fn folder(&self) -> String {
        let name =
            Sha256::digest(format!("{}\n{}", self.url, self.revision.as_deref().unwrap_or("")));
        format!("{}/{}", Self::FOLDER, hex::encode(&name[..10]))
    }
}

/// The folder that `source` names when it is written in `caller`, and the repository it is in.
pub(super) fn resolve(
    source: &str,
    caller: &str,
) -> Result<(String, Option<GitSource>), Diagnostic> {
    let unsupported = |detail: &str| Diagnostic::error("unsupported module source").detail(detail);
    if ["./", "../", ".\\", "..\\"].iter().any(|prefix| source.starts_with(prefix)) {
        return Ok((join(caller, &source.replace('\\', "/")), None));
    } else if source.starts_with('/') {
        return Ok((source.to_owned(), None));
    }
    let (location, query) = source.split_once('?').unwrap_or((source, ""));
    let after_scheme = location.find("://").map_or(0, |at| at + 3);
    let (repository, inner) = match location[after_scheme..].find("//") {
        Some(at) => location.split_at(after_scheme + at),
        None => (location, ""),
    };
    let url = match repository.strip_prefix("git::") {
        Some(url) => url.to_owned(),
        None if repository.starts_with("git@") => repository.to_owned(),
        None if ["github.com/", "bitbucket.org/"]
            .iter()
            .any(|host| repository.starts_with(host)) =>
        {
            format!("https://{repository}")
        }
        None => {
            let error = unsupported(
                "Hullform reads modules from folders and from git, not from registries or archives.",
            );
            return Err(error.hint(
                "start a folder with ./, or write git::https://HOST/REPO.git//FOLDER?ref=TAG",
            ));
        }
    };
    let mut revision = None;
    // A plus sign is part of a tag such as `v1+build`, not a space.
    for (name, value) in form_urlencoded::parse(query.replace('+', "%2B").as_bytes()) {
        match &*name {
            // git would take it for an option.
            "ref" if value.starts_with('-') => {
                return Err(unsupported("A `ref` cannot start with a dash."));
            }
            "ref" => revision = Some(value.into_owned()),
            // It limits the history, of which none is kept.
            "depth" => {}
            _ => return Err(unsupported("A git source takes the parameters `ref` and `depth`.")),
        }
    }
    let inner = join(".", inner);
    if inner.split('/').next() == Some("..") {
        return Err(unsupported("The folder after // must be inside the repository."));
    }
    let git = GitSource { url, revision };
    Ok((join(&git.folder(), &inner), Some(git)))
}

/// Joins with `/`, and resolves `.` and `..` by the text alone.
pub(super) fn join(base: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in base.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    match (base.starts_with('/'), parts.is_empty()) {
        (true, _) => format!("/{}", parts.join("/")),
        (false, true) => ".".to_owned(),
        (false, false) => parts.join("/"),
    }
}
