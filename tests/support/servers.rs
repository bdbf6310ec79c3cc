//! Small web servers on loopback, for charts to come from.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use rcgen::generate_simple_self_signed;
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};

use super::Folder;

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) path: String,
    pub(crate) authorization: Option<String>,
}

pub(crate) struct Response {
    pub(crate) status: u16,
    pub(crate) headers: Vec<String>,
    pub(crate) body: Vec<u8>,
}

impl Response {
    pub(crate) fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }
    }

    pub(crate) fn with(mut self, header: impl Into<String>) -> Self {
        self.headers.push(header.into());
        self
    }
}

/// Stops listening when it is dropped.
pub(crate) struct WebServer {
    pub(crate) address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
    stopping: Arc<AtomicBool>,
    listener: Option<JoinHandle<()>>,
}

impl WebServer {
    pub(crate) fn start(
        tls: Option<Arc<ServerConfig>>,
        answer: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = socket.local_addr().unwrap();
        let (requests, stopping) = (Arc::<Mutex<Vec<_>>>::default(), Arc::<AtomicBool>::default());
        let (log, stop) = (requests.clone(), stopping.clone());
        let answer = Arc::new(move |request: &Request| {
            log.lock().unwrap().push(request.clone());
            answer(request)
        });
        let listener = thread::spawn(move || {
            for stream in socket.incoming().flatten().take_while(|_| !stop.load(Ordering::SeqCst)) {
                let (tls, answer) = (tls.clone(), answer.clone());
                thread::spawn(move || match tls {
                    Some(tls) => serve(
                        StreamOwned::new(ServerConnection::new(tls).unwrap(), stream),
                        &*answer,
                    ),
                    None => serve(stream, &*answer),
                });
            }
        });
        Self { address, requests, stopping, listener: Some(listener) }
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for WebServer {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::SeqCst);
        TcpStream::connect(self.address).unwrap();
        self.listener.take().unwrap().join().unwrap();
    }
}

fn serve(stream: impl Read + Write, answer: &dyn Fn(&Request) -> Response) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream);
    // A TLS greeting has no end of line to wait for.
    if !reader.fill_buf()?.first().is_some_and(u8::is_ascii_uppercase) {
        return reader.get_mut().write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n");
    }
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let mut headers = head.iter().filter_map(|line| line.split_once(": "));
    let authorization = headers.find(|(name, _)| name.eq_ignore_ascii_case("authorization"));
    let Response { status, headers, body } = answer(&Request {
        path: head[0].split(' ').nth(1).unwrap().to_owned(),
        authorization: authorization.map(|(_, value)| value.to_owned()),
    });
    let stream = reader.get_mut();
    write!(
        stream,
        "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {}\r\n",
        body.len()
    )?;
    headers.iter().try_for_each(|header| write!(stream, "{header}\r\n"))?;
    stream.write_all(b"\r\n")?;
    stream.write_all(if head[0].starts_with("HEAD") { &[] } else { &body })?;
    stream.flush()
}

/// Demands a client certificate. Writes `ca.pem`, `client.pem` and `client.key` for the client.
pub(crate) fn mutual_tls(folder: &Folder) -> Arc<ServerConfig> {
    let [server, client] =
        ["127.0.0.1", "client"].map(|name| generate_simple_self_signed([name.to_owned()]).unwrap());
    folder.write("ca.pem", server.cert.pem());
    folder.write("client.pem", client.cert.pem());
    folder.write("client.key", client.signing_key.serialize_pem());
    let mut clients = RootCertStore::empty();
    clients.add(client.cert.der().clone()).unwrap();
    let crypto = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let verifier = WebPkiClientVerifier::builder_with_provider(clients.into(), crypto.clone());
    let config =
        ServerConfig::builder_with_provider(crypto).with_safe_default_protocol_versions().unwrap();
    let config = config.with_client_cert_verifier(verifier.build().unwrap());
    config
        .with_single_cert(vec![server.cert.der().clone()], server.signing_key.into())
        .unwrap()
        .into()
}
