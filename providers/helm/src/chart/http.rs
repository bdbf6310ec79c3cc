//! Downloads on behalf of one release, with its credentials and certificates.

use std::fs;
use std::time::Duration;

use hullform_model::Diagnostic;
use hullform_model::diagnostic::error_chain;
use hullform_model::host::Host;
use hullform_net::trace::Service;
use reqwest::header::LOCATION;
use reqwest::{Certificate, Client, ClientBuilder, Identity, StatusCode};
use url::{Origin, Url};

use super::Access;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(5 * 60);
const MOST_REDIRECTS: usize = 10;

pub(super) struct Http<'a> {
    client: Client,
    access: Access<'a>,
    /// Where the credentials belong.
    home: Origin,
}

impl<'a> Http<'a> {
    pub(super) fn new(host: &Host, access: Access<'a>, home: &Url) -> Result<Self, Diagnostic> {
        let (authorities, identity) = (authorities(access)?, identity(access)?);
        let client = hullform_net::client(host, |builder| {
            let builder = builder.connect_timeout(CONNECT_TIMEOUT).timeout(DOWNLOAD_TIMEOUT);
            let builder = authorities.into_iter().fold(builder, ClientBuilder::tls_certs_only);
            identity.into_iter().fold(builder, ClientBuilder::identity)
        })?;
        Ok(Self { client, access, home: home.origin() })
    }

    /// Follows redirects itself, to decide at each step who gets the credentials.
    pub(super) async fn get(&self, url: &Url) -> Result<Vec<u8>, Diagnostic> {
        let broken = |error: reqwest::Error| failed(url, &error_chain(&error.without_url()));
        let mut next = url.clone();
        for _ in 0..=MOST_REDIRECTS {
            // As in helm, `pass_credentials` covers the index's links and not where they redirect.
            let is_trusted = next.origin() == self.home
                || self.access.pass_credentials && next.origin() == url.origin();
            let request = match self.access.login().filter(|_| is_trusted) {
                Some((username, password)) => {
                    self.client.get(without_login(&next)).basic_auth(username, Some(password))
                }
                None => self.client.get(next.clone()),
            };
            let response = hullform_net::send(Service::Charts, request).await.map_err(broken)?;
            let location =
                response.headers().get(LOCATION).and_then(|to| next.join(to.to_str().ok()?).ok());
            match (response.status(), location) {
                (status, Some(location)) if status.is_redirection() => next = location,
                (status, _) if status.is_success() => {
                    return response.bytes().await.map(Vec::from).map_err(broken);
                }
                (status, _) => return Err(self.refusal(url, status, is_trusted)),
            }
        }
        Err(failed(url, "it redirects too often"))
    }

    fn refusal(&self, url: &Url, status: StatusCode, is_trusted: bool) -> Diagnostic {
        let problem = failed(url, &format!("the server answers {status}"));
        match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => problem.hint(match self.access.login() {
                None => "set `repository_username` and `repository_password`",
                Some(_) if is_trusted => "check `repository_username` and `repository_password`",
                Some(_) => "the credentials go only to the repository's own host, unless `pass_credentials` is set",
            }),
            _ => problem,
        }
    }
}

fn authorities(access: Access) -> Result<Option<Vec<Certificate>>, Diagnostic> {
    const ARGUMENT: &str = "repository_ca_file";
    let Some(path) = access.ca_file else { return Ok(None) };
    let found = Certificate::from_pem_bundle(&read(path, ARGUMENT)?).unwrap_or_default();
    if found.is_empty() {
        return Err(unusable(ARGUMENT, format!("{path} holds no PEM certificate.")));
    }
    Ok(Some(found))
}

fn identity(access: Access) -> Result<Option<Identity>, Diagnostic> {
    const CERTIFICATE: &str = "repository_cert_file";
    const KEY: &str = "repository_key_file";
    let (certificate, key) = match (access.cert_file, access.key_file) {
        (None, None) => return Ok(None),
        (Some(certificate), Some(key)) => (certificate, key),
        (Some(_), None) => return Err(unusable(CERTIFICATE, format!("It needs `{KEY}` too."))),
        (None, Some(_)) => return Err(unusable(KEY, format!("It needs `{CERTIFICATE}` too."))),
    };
    let pem = [read(certificate, CERTIFICATE)?, read(key, KEY)?].join(&b'\n');
    // The parser's own words could quote the key.
    Identity::from_pem(&pem).map(Some).map_err(|_| {
        unusable(
            CERTIFICATE,
            format!("{certificate} and {key} are not a PEM certificate and its key."),
        )
    })
}

fn read(path: &str, argument: &str) -> Result<Vec<u8>, Diagnostic> {
    // The mistake may be that the contents are given in place of the path.
    let name = if path.contains("-----BEGIN") { "It must be a path" } else { path };
    fs::read(path).map_err(|error| unusable(argument, format!("{name}: {error}")))
}

fn unusable(argument: &str, detail: String) -> Diagnostic {
    Diagnostic::error("unusable TLS file").detail(detail).argument(argument)
}

fn without_login(url: &Url) -> Url {
    let mut url = url.clone();
    // These fail only for a URL that cannot hold a login.
    url.set_password(None).and(url.set_username("")).ok();
    url
}

pub(super) fn failed(url: &Url, why: &str) -> Diagnostic {
    Diagnostic::error("cannot download the chart").detail(format!("{}: {why}", shown(url))).hint(
        hullform_net::advice(why).unwrap_or(
            "check the address, or put the chart in a folder that HULLFORM_CHART_MIRROR names",
        ),
    )
}

/// Without the password or signature that it may hold.
pub(super) fn shown(url: &Url) -> String {
    if may_have_split_login(url) {
        return format!("{}://(sensitive)", url.scheme());
    }
    format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPath])
}

/// An unescaped `/`, `?` or `#` in a password ends the authority early. The parts of the login
/// then pass for a host, a port and a path, and its `@` comes after them.
fn may_have_split_login(url: &Url) -> bool {
    let is_plain_host = url.authority().contains('.') && !url.authority().contains([':', '@']);
    // In a registry's reference, `@` starts a digest.
    !is_plain_host && url[url::Position::BeforePath..].replace("@sha256:", "").contains('@')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_shown_without_its_password() {
        for (written, expected) in [
            ("https://me:word@a.test/charts?sig=x", "https://a.test/charts"),
            ("https://me:pass@w/ord@a.test/charts", "https://(sensitive)"),
            ("https://me:/word@a.test/charts", "https://(sensitive)"),
            ("https://first.last:1234#word@a.test/charts", "https://(sensitive)"),
            ("https://a.test/charts@main", "https://a.test/charts@main"),
            ("oci://a.test:5000/app@sha256:00", "oci://a.test:5000/app@sha256:00"),
        ] {
            assert_eq!(shown(&Url::parse(written).unwrap()), expected);
        }
    }
}
