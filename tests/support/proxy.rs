//! A company's network: a proxy that is the only way out, and a private CA behind every host.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::ServerConfig;

use super::servers::{Request, Response, WebServer};

pub(crate) struct Proxy {
    pub(crate) address: SocketAddr,
    pub(crate) ca_pem: String,
    heads: Arc<Mutex<Vec<String>>>,
    _server: WebServer,
}

impl Proxy {
    /// Every tunnel leads to one server, which has a certificate for each of `hosts`.
    pub(crate) fn start(hosts: &[&str], answer: fn(&Request) -> Response) -> Self {
        let (ca_pem, tls) = private_ca(hosts);
        let server = WebServer::start(Some(tls), answer);
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, behind) = (socket.local_addr().unwrap(), server.address);
        let heads = Arc::<Mutex<Vec<_>>>::default();
        let log = Arc::clone(&heads);
        thread::spawn(move || {
            for client in socket.incoming().flatten() {
                let log = Arc::clone(&log);
                thread::spawn(move || tunnel(&client, behind, &log));
            }
        });
        Self { address, ca_pem, heads, _server: server }
    }

    /// The request line and headers of the first tunnel to `host`.
    #[track_caller]
    pub(crate) fn tunnel_to(&self, host: &str) -> String {
        let heads = self.heads.lock().unwrap().clone();
        let found = heads.iter().find(|head| head.starts_with(&format!("CONNECT {host}:443 ")));
        found.unwrap_or_else(|| panic!("no tunnel to {host} in {heads:?}")).clone()
    }
}

fn tunnel(mut client: &TcpStream, behind: SocketAddr, log: &Mutex<Vec<String>>) -> io::Result<()> {
    let lines = BufReader::new(client).lines().map_while(Result::ok);
    let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    log.lock().unwrap().push(head);
    let server = &TcpStream::connect(behind)?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    let pass = |mut from: &TcpStream, mut to: &TcpStream| {
        io::copy(&mut from, &mut to).and(to.shutdown(Shutdown::Write))
    };
    thread::scope(|scope| {
        scope.spawn(|| pass(client, server));
        pass(server, client)
    })
}

fn private_ca(hosts: &[&str]) -> (String, Arc<ServerConfig>) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "A private CA");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let names = Vec::from_iter(hosts.iter().map(ToString::to_string));
    let certificate = CertificateParams::new(names).unwrap().signed_by(&key, &authority).unwrap();
    let crypto = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = ServerConfig::builder_with_provider(crypto).with_safe_default_protocol_versions();
    let config = config.unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![certificate.der().clone()], key.into());
    (authority.pem(), config.unwrap().into())
}
