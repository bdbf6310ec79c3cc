//! One line for each request and each run of a program, once [`start`] has been called.
//!
//! Nothing here knows what is secret, so it shows only what cannot be: no header, no body, no
//! login and no query value but a few. An object's name can be made from a secret too, so each
//! is replaced by a number unless names are asked for.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use url::Url;

const HARMLESS_PARAMETERS: [&str; 7] =
    ["api-version", "comp", "dryRun", "fieldManager", "force", "limit", "restype"];

static TRACE: OnceLock<Trace> = OnceLock::new();

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Names {
    Numbered,
    Shown,
}

/// Turns the trace on for the rest of the process.
pub fn start(names: Names, write: fn(&str)) {
    TRACE.get_or_init(|| Trace::new(names, write));
}

pub fn is_on() -> bool {
    TRACE.get().is_some()
}

#[derive(Clone, Copy, Debug)]
pub enum Service {
    ResourceManager,
    SignIn,
    Prices,
    BlobStorage,
    Kubernetes,
    Charts,
}

impl Service {
    fn label(self) -> &'static str {
        match self {
            Self::ResourceManager => "azure",
            Self::SignIn => "sign-in",
            Self::Prices => "prices",
            Self::BlobStorage => "blob",
            Self::Kubernetes => "kubernetes",
            Self::Charts => "charts",
        }
    }

    /// Whether the segment `at` of a path may come from the configuration's values.
    fn is_name(self, path: &[&str], at: usize) -> bool {
        // In both APIs, each name follows the name of its collection.
        let is_second_after = |root| at.checked_sub(root).is_some_and(|at: usize| at % 2 == 1);
        match self {
            Self::ResourceManager => is_second_after(0) && path[at - 1] != "providers",
            Self::Kubernetes => match path.iter().position(|it| matches!(*it, "api" | "apis")) {
                Some(api) => {
                    at < api || is_second_after(api + 2 + usize::from(path[api] == "apis"))
                }
                None => true,
            },
            Self::Charts => path[at] != "index.yaml",
            Self::SignIn | Self::Prices | Self::BlobStorage => false,
        }
    }
}

/// Something that has begun. Its line is written when it is dropped.
pub struct Exchange(Option<Begun>);

struct Begun {
    trace: &'static Trace,
    what: String,
    since: Instant,
    result: String,
}

impl Exchange {
    pub fn request(service: Service, method: impl Display, url: &Url) -> Self {
        Self::begin(|trace| format!("{} {method} {}", service.label(), trace.url(service, url)))
    }

    /// Each flag is one word, as in `--name=value`.
    pub fn run(program: &str, command: &str, flags: &[String], operands: &[OsString]) -> Self {
        Self::begin(|trace| {
            let flags = flags.iter().map(|flag| match flag.split_once('=') {
                Some((name, value)) => format!(" {name}={}", trace.name(value)),
                None => format!(" {flag}"),
            });
            let operands =
                operands.iter().map(|it| format!(" {}", trace.name(&it.to_string_lossy())));
            format!("{program} {command}{}", flags.chain(operands).collect::<String>())
        })
    }

    fn begin(describe: impl FnOnce(&Trace) -> String) -> Self {
        Self(TRACE.get().map(|trace| Begun {
            what: describe(trace),
            since: Instant::now(),
            result: "no answer".to_owned(),
            trace,
        }))
    }

    pub fn ends(mut self, result: impl Display) {
        if let Some(begun) = &mut self.0 {
            begun.result = result.to_string();
        }
    }
}

impl Drop for Begun {
    fn drop(&mut self) {
        let Self { trace, what, since, result } = self;
        let (now, took) = (trace.since.elapsed().as_secs_f64(), since.elapsed().as_millis());
        (trace.write)(&format!("[{now:.3}] {what} -> {result} in {took} ms"));
    }
}

struct Trace {
    names: Names,
    numbers: Mutex<HashMap<String, usize>>,
    since: Instant,
    write: fn(&str),
}

impl Trace {
    fn new(names: Names, write: fn(&str)) -> Self {
        Self { names, numbers: Mutex::default(), since: Instant::now(), write }
    }

    fn name(&self, name: &str) -> String {
        if self.names == Names::Shown || name.is_empty() {
            return name.escape_debug().to_string();
        }
        let mut numbers = self.numbers.lock().unwrap_or_else(PoisonError::into_inner);
        let next = numbers.len() + 1;
        format!("<{}>", numbers.entry(name.to_owned()).or_insert(next))
    }

    fn url(&self, service: Service, url: &Url) -> String {
        let path: Vec<_> = url.path_segments().into_iter().flatten().collect();
        let segments =
            path.iter().enumerate().map(|(at, segment)| match service.is_name(&path, at) {
                true => format!("/{}", self.name(segment)),
                false => format!("/{segment}"),
            });
        let parameters = url.query().into_iter().flat_map(|query| query.split('&'));
        let (shown, hidden): (Vec<_>, Vec<_>) =
            parameters.filter(|it| !it.is_empty()).partition(|it| {
                it.split_once('=').is_some_and(|(name, _)| HARMLESS_PARAMETERS.contains(&name))
            });
        let query = [&shown[..], if hidden.is_empty() { &[] } else { &["…"] }].concat().join("&");
        let mark = if query.is_empty() { "" } else { "?" };
        let origin = url.origin().ascii_serialization();
        format!("{origin}{}{mark}{query}", segments.collect::<String>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(names: Names, service: Service, rest: &str, expected: &str) {
        let url = format!("https://me:password@a.test{rest}#part").parse().unwrap();
        assert_eq!(
            Trace::new(names, |_| ()).url(service, &url),
            format!("https://a.test{expected}")
        );
    }

    #[test]
    fn names_are_numbered_and_kinds_are_shown() {
        for (service, rest, expected) in [
            (
                Service::ResourceManager,
                "/subscriptions/s/resourceGroups/g/providers/A.B/things/g?api-version=1&c=signed",
                "/subscriptions/<1>/resourceGroups/<2>/providers/A.B/things/<2>?api-version=1&…",
            ),
            (
                Service::Kubernetes,
                "/api/v1/namespaces/n/pods/p/log",
                "/api/v1/namespaces/<1>/pods/<2>/log",
            ),
            (
                Service::Kubernetes,
                "/behind/apis/a.io/v1/things/api",
                "/<1>/apis/a.io/v1/things/<2>",
            ),
            (Service::Charts, "/token/index.yaml?token", "/<1>/index.yaml?…"),
        ] {
            check(Names::Numbered, service, rest, expected);
        }
    }

    #[test]
    fn a_login_or_signature_is_hidden_even_where_names_are_shown() {
        check(Names::Shown, Service::Charts, "/a/b.tgz?sig=1", "/a/b.tgz?…");
    }
}
