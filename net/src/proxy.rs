//! Which proxy a URL goes through. The rules are those of helm and kubectl.

use hullform_model::Diagnostic;
use hullform_model::host::Host;
use hyper_util::client::proxy::matcher::Matcher;
use url::Url;

/// Not `Debug`: a proxy's URL may hold a password.
pub struct Proxies {
    http: Option<Url>,
    https: Option<Url>,
    /// It intercepts whatever `NO_PROXY` does not list.
    unlisted: Matcher,
}

impl Proxies {
    pub fn of(host: &Host) -> Result<Self, Diagnostic> {
        let var = |name: &str| host.var(name).or_else(|| host.var(&name.to_lowercase()));
        let proxy = |name| var(name).map(|text| parse(name, text.trim())).transpose();
        let listed = var("NO_PROXY").unwrap_or_default().replace("*.", ".");
        Ok(Self {
            http: proxy("HTTP_PROXY")?,
            https: proxy("HTTPS_PROXY")?,
            unlisted: Matcher::builder().all("proxy").no(listed).build(),
        })
    }

    pub fn for_url(&self, url: &Url) -> Option<&Url> {
        let proxy = if url.scheme() == "https" { &self.https } else { &self.http }.as_ref()?;
        self.unlisted.intercept(&url.origin().ascii_serialization().parse().ok()?)?;
        (!is_loopback(url)).then_some(proxy)
    }
}

fn parse(variable: &str, text: &str) -> Result<Url, Diagnostic> {
    let whole = if text.contains("://") { text.to_owned() } else { format!("http://{text}") };
    Url::parse(&whole).map_err(|error| {
        Diagnostic::error(format!("invalid {variable}"))
            .caused_by(&error)
            .hint("write it as http://USER:PASSWORD@HOST:PORT, with any login percent-encoded")
    })
}

/// Whether it names this machine, in any scheme.
pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_counts_as_loopback() {
        let verdict = |host: &str| is_loopback(&format!("oci://{host}/app").parse().unwrap());
        assert_eq!(["localhost:5000", "127.0.0.2", "[::1]:5000"].map(verdict), [true; 3]);
        assert_eq!(["localhost.a.test", "127.0.0.1.a.test", "192.0.2.1"].map(verdict), [false; 3]);
    }

    #[test]
    fn what_no_proxy_lists_is_reached_directly() {
        let env = [("https_proxy", "p.test:3128"), ("NO_PROXY", ",a.test, *.b.test,192.0.2.0/24")];
        let env = env.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let proxies = Proxies::of(&Host { env, ..Host::default() }).unwrap();
        let proxy = |url: &str| proxies.for_url(&url.parse().unwrap()).map(Url::as_str);
        for host in ["a.test", "x.a.test:8443", "x.b.test", "192.0.2.7", "127.0.0.1"] {
            assert_eq!(proxy(&format!("https://{host}")), None, "{host}");
        }
        assert_eq!(proxy("https://xa.test"), Some("http://p.test:3128/"));
        assert_eq!(proxy("http://xa.test"), None);
    }
}
