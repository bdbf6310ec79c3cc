//! An HTTPS server on loopback that expects a script of requests, in order.
//!
//! What the script does not expect is an error, or goes to a [`Store`] if the server has one.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, Method, Response, Uri};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use hullform_model::Json;
use rustls::pki_types::PrivatePkcs8KeyDer;
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::Instant;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use crate::store::Store;

pub(crate) const SECRET: &str = "right-secret";
const TOKEN_SECONDS: u64 = 3600;
const ASSERTION_SECONDS: u64 = 300;

pub(crate) struct Server {
    pub url: String,
    pub certificate: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    script: VecDeque<Step>,
    seen: Vec<Seen>,
    store: Option<Store>,
    /// When each token and assertion was issued.
    issued: BTreeMap<String, Instant>,
    sign_ins: usize,
}

pub(crate) struct Step {
    /// A method, and how the path ends.
    request: String,
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Json,
}

#[derive(Clone)]
pub(crate) struct Seen {
    pub method: Method,
    pub uri: String,
    pub headers: HeaderMap,
    pub body: Json,
}

pub(crate) fn on(request: &str, status: u16, body: Json) -> Step {
    Step { request: request.to_owned(), status, headers: Vec::new(), body }
}

pub(crate) fn refuse(request: &str, status: u16, code: &str) -> Step {
    on(request, status, json!({"error": {"code": code, "message": "No."}}))
}

pub(crate) fn absent(request: &str) -> Step {
    refuse(request, 404, "ResourceNotFound")
}

impl Step {
    pub(crate) fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}

impl Server {
    pub(crate) async fn start() -> Self {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let tls = rustls::ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![made.cert.der().clone()], key.into())
            .unwrap();
        let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("https://{}", socket.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State::default()));
        let shared = Arc::clone(&state);
        let app = Router::new().fallback(
            move |method: Method, uri: Uri, headers: HeaderMap, body: String| async move {
                let step = shared.lock().unwrap().answer(method, &uri, headers, &body);
                let response = Response::builder().status(step.status);
                let response = step.headers.iter().fold(response, |r, (k, v)| r.header(*k, v));
                let body = if step.body.is_null() { String::new() } else { step.body.to_string() };
                response.body(body).unwrap()
            },
        );
        tokio::spawn(axum::serve(TlsListener(socket, Arc::new(tls).into()), app).into_future());
        Self { url, certificate: made.cert.pem(), state }
    }

    pub(crate) fn expect(&self, steps: impl IntoIterator<Item = Step>) {
        self.state.lock().unwrap().script.extend(steps);
    }

    /// The requests since the last call, which must have used up the script.
    pub(crate) fn finish(&self) -> Vec<Seen> {
        let mut state = self.state.lock().unwrap();
        let left: Vec<_> = state.script.iter().map(|step| step.request.clone()).collect();
        assert!(left.is_empty(), "never asked for {left:?}");
        std::mem::take(&mut state.seen)
    }

    pub(crate) fn puts(&self) -> Vec<Seen> {
        self.finish().into_iter().filter(|seen| seen.method == Method::PUT).collect()
    }

    /// The method and last name of each write since the last call.
    pub(crate) fn writes(&self) -> Vec<String> {
        let writes = self.finish().into_iter().filter(|seen| seen.method != Method::GET);
        let name =
            |uri: &str| uri.split('?').next().unwrap().rsplit('/').next().unwrap().to_owned();
        writes.map(|seen| format!("{} {}", seen.method, name(&seen.uri))).collect()
    }

    /// Works on the server's store, which it has from the first call on.
    pub(crate) fn store<T>(&self, work: impl FnOnce(&mut Store) -> T) -> T {
        work(self.state.lock().unwrap().store.get_or_insert_default())
    }

    pub(crate) fn sign_ins(&self) -> usize {
        self.state.lock().unwrap().sign_ins
    }
}

impl State {
    fn answer(&mut self, method: Method, uri: &Uri, headers: HeaderMap, body: &str) -> Step {
        if uri.path() == "/tenant/oauth2/v2.0/token" {
            self.sign_ins += 1;
            return self.sign_in(body);
        }
        let expected = self.script.pop_front_if(|step| {
            let (verb, ending) = step.request.split_once(' ').unwrap();
            method == verb && uri.path().ends_with(ending)
        });
        let surprise = json!({"code": "Unscripted", "message": format!("{method} {uri}")});
        let body: Json = serde_json::from_str(body).unwrap_or_default();
        let token = headers
            .get("authorization")
            .map(|token| token.to_str().unwrap()["Bearer ".len()..].to_owned());
        self.seen.push(Seen {
            method: method.clone(),
            uri: uri.to_string(),
            headers,
            body: body.clone(),
        });
        if token.and_then(|token| self.age(&token)) > Some(TOKEN_SECONDS) {
            return refuse("", 401, "StaleToken");
        }
        match (expected, &mut self.store) {
            (Some(step), _) => step,
            _ if uri.path() == "/oidc" => {
                let assertion = self.issue("assertion".to_owned());
                on(
                    "",
                    200,
                    json!({ if method == Method::GET { "value" } else { "oidcToken" }: assertion }),
                )
            }
            (None, Some(store)) => store.answer(&method, uri.path(), body),
            (None, None) => on("", 418, surprise),
        }
    }

    fn sign_in(&mut self, form: &str) -> Step {
        let form: Json = url::form_urlencoded::parse(form.as_bytes()).into_owned().collect();
        let age = form["client_assertion"].as_str().and_then(|assertion| self.age(assertion));
        let is_fresh = age.is_some_and(|age| age < ASSERTION_SECONDS);
        if form["client_secret"] != SECRET && form["client_assertion"] != SECRET && !is_fresh {
            return on(
                "",
                401,
                json!({"error_description": "AADSTS7000215: Wrong.\r\nTrace ID: 1"}),
            );
        }
        let claims = json!({"oid": "me", "tid": "tenant", "appid": form["client_id"]});
        let claims = BASE64_URL_SAFE_NO_PAD.encode(claims.to_string());
        let token = self.issue(format!("e30.{claims}.{}", form["scope"].as_str().unwrap()));
        on(
            "",
            200,
            json!({"token_type": "Bearer", "expires_in": TOKEN_SECONDS, "access_token": token}),
        )
    }

    fn issue(&mut self, text: String) -> String {
        let unique = format!("{text}-{}", self.issued.len());
        self.issued.insert(unique.clone(), Instant::now());
        unique
    }

    fn age(&self, token: &str) -> Option<u64> {
        Some(self.issued.get(token)?.elapsed().as_secs())
    }
}

struct TlsListener(TcpListener, TlsAcceptor);

impl axum::serve::Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            let (stream, peer) = self.0.accept().await.unwrap();
            stream.set_nodelay(true).unwrap();
            if let Ok(stream) = self.1.accept(stream).await {
                return (stream, peer);
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.0.local_addr()
    }
}
